//! Claude Code's settings files, as Claude Code reads them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::SPEC;
use crate::agents::adapter::transcript::texts;
use crate::agents::setup::path_from_env;
use crate::text;

pub const SETTINGS: &str = "settings.json";
pub const LOCAL_SETTINGS: &str = "settings.local.json";
/// Its copy of the managed settings that an organisation serves.
pub const REMOTE_SETTINGS: &str = "remote-settings.json";
pub const MANAGED_ON_LINUX: &str = "/etc/claude-code/managed-settings.json";
pub const DROP_INS_ON_LINUX: &str = "/etc/claude-code/managed-settings.d";
pub const MANAGED_ON_MACOS: &str = "/Library/Application Support/ClaudeCode/managed-settings.json";
pub const DROP_INS_ON_MACOS: &str = "/Library/Application Support/ClaudeCode/managed-settings.d";

type Type = (&'static str, fn(&Value) -> bool);
const TEXT: Type = ("text", Value::is_string);
const LIST: Type = ("a list", Value::is_array);
const OBJECT: Type = ("an object", Value::is_object);

/// One value of the wrong type makes Claude Code ignore the whole file. These are the settings that
/// people most often write by hand.
const TYPES: [(&str, Type); 11] = [
    ("model", TEXT),
    ("env", OBJECT),
    ("permissions", OBJECT),
    ("permissions/allow", LIST),
    ("permissions/ask", LIST),
    ("permissions/deny", LIST),
    ("permissions/additionalDirectories", LIST),
    ("statusLine", OBJECT),
    ("enabledPlugins", OBJECT),
    ("disableAllHooks", ("true or false", Value::is_boolean)),
    ("cleanupPeriodDays", ("a number", Value::is_number)),
];

/// A file's settings, or why Claude Code ignores it.
pub fn parse(bytes: &[u8]) -> Result<Value> {
    let is_readable =
        bytes.starts_with(b"\xff\xfe") || !bytes.iter().take(4).any(|&byte| byte == 0);
    ensure!(is_readable, "it is not UTF-8");
    let settings: Value = serde_json::from_str(&text::decode(bytes)?)
        .context("it is not plain JSON, which has no comments or trailing commas")?;
    for (key, (name, has_type)) in TYPES {
        let value = settings.pointer(&format!("/{key}"));
        ensure!(value.is_none_or(has_type), "`{}` is not {name}", key.replace('/', "."));
    }
    Ok(settings)
}

/// Settings files, strongest first. One that Claude Code ignores is left out.
pub struct Layers(Vec<(PathBuf, Value)>);

impl Layers {
    pub fn read(paths: impl IntoIterator<Item = PathBuf>) -> Layers {
        let read = |path: PathBuf| {
            // Opening a pipe would hang.
            let bytes = fs::read(Some(&path).filter(|path| path.is_file())?).ok()?;
            Some((path, parse(&bytes).ok()?))
        };
        Layers(paths.into_iter().filter_map(read).collect())
    }

    /// The value in force at a JSON pointer, and the file that sets it.
    pub fn get(&self, pointer: &str) -> Option<(&Value, &Path)> {
        self.0.iter().find_map(|(path, settings)| Some((settings.pointer(pointer)?, &**path)))
    }
}

/// The files of an organisation's managed settings, strongest first.
pub fn managed() -> Vec<PathBuf> {
    let (file, drop_ins) = if cfg!(target_os = "macos") {
        (MANAGED_ON_MACOS, DROP_INS_ON_MACOS)
    } else {
        (MANAGED_ON_LINUX, DROP_INS_ON_LINUX)
    };
    let remote = SPEC.folder.path().map(|folder| folder.join(REMOTE_SETTINGS));
    remote.into_iter().chain(json_files(Path::new(drop_ins))).chain([file.into()]).collect()
}

/// Later names override earlier ones, so they come first.
fn json_files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .map(|entry| entry.path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "json"))
        .collect();
    files.sort_by(|one, other| other.cmp(one));
    files
}

/// The managed files, these of the project's, and the user's.
pub fn files(project: Option<&Path>, names: &[&str]) -> Vec<PathBuf> {
    let mut files = managed();
    files.extend(names.iter().filter_map(|name| Some(project?.join(SPEC.folder.name).join(name))));
    files.extend(SPEC.folder.path().map(|folder| folder.join(SETTINGS)));
    files
}

/// The file of its own state, which can set environment variables too.
pub fn state_file() -> Option<PathBuf> {
    Some(path_from_env(SPEC.folder.variable).or_else(std::env::home_dir)?.join(".claude.json"))
}

/// Where it writes its plans.
pub fn plan_folder(project: Option<&Path>) -> Option<PathBuf> {
    let layers = Layers::read(files(project, &[LOCAL_SETTINGS, SETTINGS]));
    let chosen = layers.get("/plansDirectory").and_then(|(folder, _)| {
        let folder = project?.join(folder.as_str()?);
        // It refuses a folder outside the project.
        let is_inside = folder.starts_with(project?) && folder.iter().all(|part| part != "..");
        // Writing there passes every guard, so it must not be `.`, `.claude` or `docs`.
        let name = folder.strip_prefix(project?).ok()?.file_name()?.to_str()?.to_lowercase();
        (is_inside && name.contains("plan")).then_some(folder)
    });
    chosen.or_else(|| Some(SPEC.folder.path().ok()?.join("plans")))
}

/// The folders that the user's own settings add. A project's shared ones may be a stranger's.
pub fn added_folders(project: &Path) -> Vec<String> {
    let Layers(layers) = Layers::read(files(Some(project), &[LOCAL_SETTINGS]));
    let lists = layers.iter().map(|(_, all)| &all["permissions"]["additionalDirectories"]);
    lists.flat_map(texts).collect()
}

/// The folder that the user has chosen for its memory. A project's shared settings cannot set it.
pub fn memory_folder(project: Option<&Path>) -> Option<PathBuf> {
    let layers = Layers::read(files(project, &[LOCAL_SETTINGS]));
    let folder = layers.get("/autoMemoryDirectory")?.0.as_str()?;
    match folder.strip_prefix("~/") {
        Some(rest) => Some(std::env::home_dir()?.join(rest)),
        None => Some(PathBuf::from(folder)).filter(|folder| folder.is_absolute()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_with_other_files_is_no_plan_folder() {
        let project = tempfile::tempdir().unwrap();
        let own = project.path().join(SPEC.folder.name);
        fs::create_dir(&own).unwrap();
        for (folder, counts) in [(".", false), (".claude", false), ("docs/plans", true)] {
            fs::write(own.join(SETTINGS), format!(r#"{{"plansDirectory": "{folder}"}}"#)).unwrap();
            let found = plan_folder(Some(project.path()));
            assert_eq!(found == Some(project.path().join(folder)), counts, "{folder}");
        }
    }

    #[test]
    fn the_last_drop_in_that_claude_code_reads_decides() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("10-base.json", r#"{"a": 1, "b": 1}"#),
            ("20-team.json", r#"{"a": 2}"#),
            ("30-draft.json", r#"{"a": 3,}"#),
            ("40-old.bak", r#"{"a": 4}"#),
            (".hidden.json", r#"{"c": 5}"#),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let layers = Layers::read(json_files(folder.path()));
        let values = ["/a", "/b", "/c"].map(|key| layers.get(key)?.0.as_i64());
        assert_eq!(values, [Some(2), Some(1), None]);
    }
}
