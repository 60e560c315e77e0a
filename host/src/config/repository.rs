//! A repository's `.hookgate/rules.toml`. Anybody may have written it, so it is read with care, and
//! comes out as settings for the `rules` guard that can only ask, deny or report.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hookgate_tools::REPOSITORY_RULES;
use serde::Deserialize;
use serde_json::json;

use super::toml_file;
use crate::event::Hook;
use crate::text;

const MAX_FILES: usize = 8;
const MAX_BYTES: u64 = 256 << 10;
const MAX_NAME_BYTES: usize = 64;
const MAX_MESSAGE_BYTES: usize = 300;

pub struct RulesFile {
    pub path: PathBuf,
    /// The top folder of its checkout.
    root: PathBuf,
    /// How many such files lie in the folders above it.
    depth: usize,
}

pub struct Rules {
    /// For the guard, as JSON.
    pub settings: String,
    pub names: Vec<String>,
    pub hooks: Vec<Hook>,
    /// Of the file's text.
    pub sha256: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Contents {
    #[serde(default)]
    rules: Vec<toml::Table>,
}

impl RulesFile {
    /// The files from the top of the checkout down to `workspace`. Outside a checkout only the
    /// workspace's own counts, since anybody may be able to write to a folder above it.
    pub fn find(workspace: &Path) -> Vec<RulesFile> {
        let real = workspace.canonicalize().ok().filter(|_| workspace.is_absolute());
        let Some(workspace) = real else { return Vec::new() };
        RulesFile::between(checkout(&workspace).unwrap_or(&workspace), &workspace)
    }

    /// The files above `path` in its checkout, if it is in one. It need not exist yet.
    pub fn above(path: &Path) -> Vec<RulesFile> {
        let mut existing = path.ancestors().filter(|_| path.is_absolute());
        let Some(real) = existing.find_map(|path| path.canonicalize().ok()) else {
            return Vec::new();
        };
        checkout(&real).map(|root| RulesFile::between(root, &real)).unwrap_or_default()
    }

    fn between(root: &Path, bottom: &Path) -> Vec<RulesFile> {
        let folders = bottom.ancestors().take_while(|folder| folder.starts_with(root));
        let paths = folders.map(|folder| folder.join(REPOSITORY_RULES));
        let paths = Vec::from_iter(paths.filter(|path| may_be_there(path)));
        let file = |(depth, path)| RulesFile { path, root: root.into(), depth };
        // One more than may load, so that it is reported.
        paths.into_iter().rev().enumerate().take(MAX_FILES + 1).map(file).collect()
    }

    pub fn read(&self) -> Result<Rules> {
        let shown = self.path.display();
        let source = self.text().with_context(|| shown.to_string())?;
        let Contents { mut rules } = toml_file::parse(&source, &self.path)?;
        let (mut names, mut hooks) = (Vec::new(), Vec::new());
        for (number, rule) in (1..).zip(&mut rules) {
            hooks.extend(check(rule).with_context(|| format!("{shown}: rule {number}"))?);
            names.extend(rule.get("name").and_then(toml::Value::as_str).map(String::from));
            self.attribute(rule);
        }
        let rules = Vec::from_iter(rules.iter().map(toml_file::table_to_json));
        hooks.sort();
        hooks.dedup();
        let settings = json!({ "rules": rules }).to_string();
        Ok(Rules { settings, names, hooks, sha256: text::sha256(source.as_bytes()) })
    }

    fn text(&self) -> Result<String> {
        ensure!(self.depth < MAX_FILES, "only {MAX_FILES} such files are read for one workspace");
        let real = match self.path.canonicalize() {
            Err(error) if error.kind() == ErrorKind::NotFound => bail!("it is a link to nothing"),
            real => real?,
        };
        // An error quotes a line, which must not come from a private file.
        ensure!(real.starts_with(&self.root), "it is a link to a place outside the repository");
        ensure!(fs::metadata(&real)?.is_file(), "it is not a regular file");
        let mut options = File::options();
        // In case it has just become a pipe.
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NONBLOCK);
        let mut bytes = Vec::new();
        options.read(true).open(&real)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is over {} KiB", MAX_BYTES >> 10);
        text::decode(&bytes)
    }

    /// Turns the rule's message and fix into one short quotation, so that neither the user nor the
    /// model takes them for hookgate's words.
    fn attribute(&self, rule: &mut toml::Table) {
        let words = |key: &str| {
            let words = rule.get(key)?.as_str()?.replace(['"', '“', '”'], "'");
            Some(text::one_line(&words, MAX_MESSAGE_BYTES)).filter(|words| !words.is_empty())
        };
        // The guard refuses a rule that has no message.
        let Some(mut said) = words("message") else { return };
        if let Some(fix) = words("fix") {
            said = format!("{said} {fix}");
        }
        if rule.get("fix").is_some_and(toml::Value::is_str) {
            rule.remove("fix");
        }
        let name = self.path.strip_prefix(&self.root).unwrap_or(&self.path).to_string_lossy();
        let name = text::one_line(&text::ends(&name, 80), 100);
        rule.insert("message".into(), format!("The repository's {name} says: \"{said}\"").into());
    }
}

fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// Also if its folder is there and cannot be entered, which is reported and not taken for no file.
fn may_be_there(path: &Path) -> bool {
    let Err(error) = path.symlink_metadata() else { return true };
    error.kind() == ErrorKind::PermissionDenied && path.parent().is_some_and(is_there)
}

fn checkout(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_there(&folder.join(".git")))
}

/// Refuses what a repository may not do, and returns the rule's hook. The guard checks the rest.
fn check(rule: &toml::Table) -> Result<Option<Hook>> {
    let word = |key: &str| rule.get(key).and_then(toml::Value::as_str);
    let is_short = word("name").is_none_or(|name| name.len() <= MAX_NAME_BYTES);
    ensure!(is_short, "its name is over {MAX_NAME_BYTES} characters");
    let hook = word("hook").and_then(Hook::from_word);
    let verdict = word("verdict").unwrap_or(match hook {
        Some(Hook::BeforePromptBuild) => "section",
        Some(Hook::BeforeFinalize) => "revise",
        Some(Hook::MessageSending) => "note",
        _ => "report",
    });
    ensure!(
        ["ask", "deny", "report"].contains(&verdict),
        "its verdict is `{}`, and a repository's rule can only ask, deny or report",
        text::one_line(verdict, 40)
    );
    // The guard would also take a table, such as `{ rewrite = {} }`, for one of these words.
    for key in ["hook", "verdict"] {
        ensure!(rule.get(key).is_none_or(toml::Value::is_str), "`{key}` must be a word in quotes");
    }
    Ok(hook)
}
