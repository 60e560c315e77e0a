//! Copilot's settings files, as Copilot reads them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::SPEC;
use crate::agents::adapter::context_files;
use crate::agents::setup::json;

pub const HOOKS: &str = "hooks/hookgate.json";
pub const SETTINGS: &str = "settings.json";
/// Its own state. Settings in it are moved to the other file at the next start.
pub const STATE: &str = "config.json";
pub const POLICY: &str = "/etc/github-copilot";

/// A project's settings, strongest first. Copilot reads Claude Code's too.
const IN_PROJECT: [&str; 4] = [
    ".github/copilot/settings.local.json",
    ".github/copilot/settings.json",
    ".claude/settings.local.json",
    ".claude/settings.json",
];

/// A file of hooks, or why Copilot ignores it.
pub fn parse_hooks(bytes: &[u8]) -> Result<Value> {
    let file: Value = serde_json::from_slice(bytes)
        .context("it is not plain JSON in UTF-8, with no comments or byte-order mark")?;
    ensure!(file.get("version").is_none_or(|version| version == 1), "`version` is not 1");
    for (stage, hooks) in file["hooks"].as_object().into_iter().flatten() {
        ensure!(hooks.is_array(), "`hooks.{stage}` is not a list");
    }
    Ok(file)
}

/// A settings file's value; null if it cannot be read.
pub fn read(path: &Path) -> Value {
    context_files::read(path).and_then(|text| json::parse(&text).ok()).unwrap_or_default()
}

/// The top of the repository that holds `folder`, or else the folder itself.
pub fn project(folder: &Path) -> &Path {
    folder.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(folder)
}

/// The user's settings files, strongest first.
pub fn of_user() -> Result<Vec<PathBuf>> {
    let folder = SPEC.folder.path()?;
    Ok([STATE, SETTINGS].map(|name| folder.join(name)).into())
}

pub fn of_project(folder: &Path) -> Vec<PathBuf> {
    IN_PROJECT.map(|name| project(folder).join(name)).into()
}

/// The value in force at a JSON pointer, and the file that sets it.
pub fn find<'a>(files: &'a [PathBuf], pointer: &str) -> Option<(Value, &'a Path)> {
    files.iter().find_map(|file| Some((read(file).pointer_mut(pointer)?.take(), &**file)))
}
