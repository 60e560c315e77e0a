//! Codex: command hooks in `hooks.json`, and the trust in `config.toml` without which Codex skips
//! them and says nothing.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use super::{SPEC, adapter, hooks_file};
use crate::agents::adapter::Stage;
use crate::agents::setup::command_hooks::{CommandHooks, Handler, HookFormat};
use crate::agents::setup::sandbox::Sandbox;
use crate::agents::setup::{Inspection, Integration, Launch, Settings, files, json, reinstall};

pub const HOOKS: &str = "hooks.json";
pub const CONFIG: &str = "config.toml";
pub const SYSTEM_CONFIG: &str = "/etc/codex/config.toml";
pub const REQUIREMENTS: &str = "/etc/codex/requirements.toml";

static FORMAT: HookFormat = HookFormat {
    agent: SPEC.name,
    adapter: &adapter::Codex,
    stages: &[
        Stage::SessionStart,
        Stage::UserPromptSubmit,
        Stage::SubagentStart,
        Stage::PreToolUse,
        Stage::PostToolUse,
        Stage::Stop,
    ],
    location: "the hooks.json of Codex",
    parse: hooks_file::parse,
    runs_call_on_timeout: true,
    needs_clean_output: false,
    call_keys: &[],
};

fn folder() -> Result<PathBuf> {
    let folder = SPEC.folder.path()?;
    // Trust is keyed by path, and Codex resolves symlinks only if the variable names the folder.
    let given = std::env::var_os(SPEC.folder.variable).is_some_and(|folder| !folder.is_empty());
    Ok(folder.canonicalize().ok().filter(|_| given).unwrap_or(folder))
}

pub struct Codex;

impl Integration for Codex {
    fn settings(&self, launch: &Launch) -> Result<Vec<Settings>> {
        let hooks = CommandHooks::new(&FORMAT, launch)?;
        let path = folder()?.join(HOOKS);
        let [now, added, removed] = files::parse(&path, |text| {
            let handlers = |text: &str| json::parse(text).map(|settings| hooks.handlers(&settings));
            Ok([handlers(text)?, handlers(&hooks.add(text)?)?, handlers(&hooks.remove(text)?)?])
        })?;
        let adding = Trust::between(&path, &now, &added);
        let removing = Trust::between(&path, &now, &removed);
        let trust = Settings {
            path: folder()?.join(CONFIG),
            add: Box::new(move |text| adding.apply(text)),
            remove: Box::new(move |text| removing.apply(text)),
        };
        Ok(vec![hooks.settings(path), trust])
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        let path = folder()?.join(HOOKS);
        let config_path = folder()?.join(CONFIG);
        let hooks = CommandHooks::new(&FORMAT, launch)?;
        let handlers = hooks.inspect_file(&path, found)?;
        if !found.registered {
            return Ok(());
        }
        let config: DocumentMut = files::parse(&config_path, |text| Ok(text.parse()?))?;
        let at = |keys: &[&str]| keys.iter().try_fold(config.as_item(), |item, key| item.get(key));
        found.model = at(&["model"]).and_then(Item::as_str).map(String::from);
        for handler in &handlers {
            let state = |field| at(&["hooks", "state", &key(&path, handler), field]);
            let fault = if state("trusted_hash").and_then(Item::as_str) != Some(&hash(handler)) {
                "does not trust"
            } else if state("enabled").and_then(Item::as_bool) == Some(false) {
                "has disabled"
            } else {
                continue;
            };
            found.problem(
                format!("Codex {fault} the {} hook, and skips it", handler.stage),
                format!("{}, or review it under /hooks in Codex", reinstall(SPEC.name)),
            );
        }
        inspect_switches([REQUIREMENTS.as_ref(), &config_path, SYSTEM_CONFIG.as_ref()], found);
        Ok(())
    }

    fn sandbox(&self) -> Result<Sandbox> {
        let in_project = Path::new(SPEC.folder.name).join(CONFIG);
        super::sandbox::inspect(&folder()?.join(CONFIG), SYSTEM_CONFIG.as_ref(), &in_project)
    }

    fn next_step(&self) -> &'static str {
        "Start a new Codex session; hookgate's hooks are marked as trusted. \
         Type commands without a slash: `plan on`, `hookgate status`."
    }
}

/// Reports the settings that keep trusted hooks from running. `layers` are strongest first, and
/// start with the administrator's requirements.
fn inspect_switches(layers: [&Path; 3], found: &mut Inspection) {
    for (key, off, layers) in [
        ("features.hooks", false, &layers[..]),
        ("features.codex_hooks", false, &layers[..]),
        ("allow_managed_hooks_only", true, &layers[..1]),
    ] {
        let decided = layers.iter().find_map(|path| {
            let file: DocumentMut = files::parse(path, |text| Ok(text.parse()?)).ok()?;
            let item = key.split('.').try_fold(file.as_item(), |item, key| item.get(key))?;
            Some((path, item.as_bool()?))
        });
        if let Some((path, _)) = decided.filter(|(_, value)| *value == off) {
            found.problem(
                format!("`{key} = {off}` keeps Codex from running hookgate's hooks"),
                format!("remove it from {}", path.display()),
            );
        }
    }
}

/// `PreToolUse` as `pre_tool_use`.
fn snake_case(stage: &str) -> String {
    let mut name = String::new();
    for letter in stage.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

fn key(path: &Path, handler: &Handler) -> String {
    format!("{}:{}:{}:{}", path.display(), snake_case(&handler.stage), handler.group, handler.index)
}

/// Codex's fingerprint of a hook: its definition with defaults filled in, as JSON with sorted keys.
fn hash(handler: &Handler) -> String {
    let mut definition = json!({ "async": false, "timeout": 600 });
    for (key, value) in handler.definition.as_object().into_iter().flatten() {
        definition[key] = value.clone();
    }
    let mut identity = json!({ "event_name": snake_case(&handler.stage), "hooks": [definition] });
    if let Some(matcher) = &handler.matcher {
        identity["matcher"] = json!(matcher);
    }
    identity.sort_all_objects();
    format!("sha256:{}", crate::text::sha256(identity.to_string().as_bytes()))
}

/// What `hooks.state` needs when `hooks.json` changes. Only hookgate's own hooks gain trust.
struct Trust {
    revoked: Vec<String>,
    /// The old and new keys of the user's hooks that change position. They keep their state.
    moved: Vec<(String, String)>,
    granted: Vec<(String, String)>,
}

impl Trust {
    fn between(path: &Path, before: &[Handler], after: &[Handler]) -> Self {
        let keys = |handlers: &[Handler], is_hookgate: bool| -> Vec<(String, String)> {
            let chosen = handlers.iter().filter(|handler| handler.program.is_some() == is_hookgate);
            chosen.map(|handler| (key(path, handler), hash(handler))).collect()
        };
        let granted = keys(after, true);
        let revoked = keys(before, true).into_iter().map(|(key, _)| key);
        let moved = keys(before, false).into_iter().zip(keys(after, false));
        Trust {
            revoked: revoked.filter(|key| granted.iter().all(|(kept, _)| kept != key)).collect(),
            moved: moved.map(|(old, new)| (old.0, new.0)).filter(|(old, new)| old != new).collect(),
            granted,
        }
    }

    fn apply(&self, text: &str) -> Result<String> {
        let mut config: DocumentMut = text.parse()?;
        let untouched = config.to_string();
        let hooks = table(config.as_table_mut(), "hooks")?;
        let state = table(hooks, "state")?;
        for key in &self.revoked {
            state.remove(key);
        }
        let moved: Vec<_> = self.moved.iter().map(|(old, new)| (new, state.remove(old))).collect();
        for (key, entry) in moved {
            match entry {
                Some(entry) => state.insert(key, entry),
                None => state.remove(key),
            };
        }
        for (key, hash) in &self.granted {
            let entry = table(state, key)?;
            if entry.get("trusted_hash").and_then(Item::as_str) != Some(hash) {
                entry.insert("trusted_hash", toml_edit::value(hash));
            }
            if entry.get("enabled").and_then(Item::as_bool) == Some(false) {
                entry.remove("enabled");
            }
        }
        // `toml_edit` writes LF line ends, so a file's CRLF is restored.
        Ok(match config.to_string() {
            edited if edited == untouched => text.to_owned(),
            edited if text.contains("\r\n") => edited.replace("\r\n", "\n").replace('\n', "\r\n"),
            edited => edited,
        })
    }
}

/// The table under `key`. A new one gets no header until it holds a value.
fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut table = Table::new();
        table.set_implicit(true);
        parent.insert(key, Item::Table(table));
    }
    let table = parent.get_mut(key).and_then(Item::as_table_like_mut);
    table.with_context(|| format!("`{key}` is not a table"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_strongest_file_that_sets_a_switch_decides_it() {
        let folder = tempfile::tempdir().unwrap();
        let paths = ["required", "user", "system"].map(|name| folder.path().join(name));
        let (on, off) = ("features.hooks = true", "features.hooks = false");
        let managed_only = "allow_managed_hooks_only = true";
        for (texts, problems) in [
            (["", "", off], 1),
            (["", on, off], 0),
            ([off, on, ""], 1),
            ([managed_only, "", ""], 1),
            (["", managed_only, ""], 0),
        ] {
            paths.iter().zip(texts).for_each(|(path, text)| std::fs::write(path, text).unwrap());
            let mut found = Inspection::default();
            inspect_switches(paths.each_ref().map(PathBuf::as_path), &mut found);
            assert_eq!(found.problems.len(), problems, "{texts:?}");
        }
    }
}
