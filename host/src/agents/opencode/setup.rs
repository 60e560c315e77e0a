//! OpenCode: one file among its plugins, which leads to a folder of hookgate's own.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use include_dir::{Dir, include_dir};

use super::folders::xdg_folder;
use super::{SPEC, history};
use crate::agents::history::{items, owned, word};
use crate::agents::setup::sandbox::{Sandbox, State};
use crate::agents::setup::{
    Change, Folder, Inspection, Integration, JS_CLIENT, Launch, Plugin, Settings, files, json,
    path_from_env, reinstall,
};

/// OpenCode takes every file in `plugins` for a plugin, so the other files are elsewhere.
const ENTRY: &str = "plugins/hookgate.js";
pub const PLUGIN: &str = "hookgate";
const CONFIGS: [&str; 2] = ["opencode.json", "opencode.jsonc"];

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/agents/opencode/plugin");
const ENTRY_TEXT: &str = include_str!("entry.js");

fn user_folder() -> Result<PathBuf> {
    path_from_env(SPEC.folder.variable).map_or_else(|| xdg_folder("XDG_CONFIG_HOME", ".config"), Ok)
}

fn plugin() -> Result<Plugin> {
    let folder = user_folder()?.join(PLUGIN);
    Ok(Plugin { agent: SPEC.name, folder, sources: vec![&SOURCE, &JS_CLIENT] })
}

fn is_current(entry: &Path) -> bool {
    files::read(entry).ok().flatten().as_deref() == Some(ENTRY_TEXT)
}

/// Beside the plugin's folder, even a damaged entry counts, so that `install` can repair it.
fn is_ours(entry: &Path) -> bool {
    let has_folder = plugin().is_ok_and(|plugin| plugin.folder.exists());
    entry.exists() && (has_folder || is_current(entry))
}

pub struct OpenCode;

impl Integration for OpenCode {
    fn settings(&self, _: &Launch) -> Result<Vec<Settings>> {
        Ok(Vec::new())
    }

    fn plugins(&self) -> Result<Vec<Plugin>> {
        Ok(vec![plugin()?])
    }

    fn registrations(&self) -> Vec<PathBuf> {
        let Ok(folder) = user_folder() else { return Vec::new() };
        SPEC.registrations.iter().map(|file| folder.join(file.trim_start_matches("../"))).collect()
    }

    fn is_present(&self, _: &Folder) -> bool {
        user_folder().is_ok_and(|folder| folder.exists())
    }

    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        let (folder, plugin) = (user_folder()?, plugin()?);
        let entry = folder.join(ENTRY);
        found.registered = entry.exists() || plugin.folder.exists();
        if !found.registered {
            return Ok(());
        }
        plugin.inspect(launch, found)?;
        if !is_current(&entry) {
            found.problem(
                format!("{} is missing or changed", entry.display()),
                reinstall(SPEC.name),
            );
        }
        for place in [&folder, Path::new(""), Path::new(SPEC.folder.name)] {
            for file in CONFIGS.map(|name| place.join(name)) {
                // OpenCode fills in `{env:NAME}` first, so it reads files that are not JSON.
                let config = files::parse(&file, json::parse).unwrap_or_else(|error| {
                    found.warning(format!("{error:#}"), "see that its plugins include hookgate");
                    Default::default()
                });
                found.model = owned(&config["model"]).or(found.model.take());
                let listed = items(&config["plugins"]).chain(items(&config["plugin"]));
                for entry in listed.map(word).filter(|entry| matches!(*entry, "-*" | "-hookgate")) {
                    found.problem(
                        format!("\"{entry}\" keeps OpenCode 2 from loading hookgate"),
                        format!("take it out of the plugins in {}", file.display()),
                    );
                }
            }
        }
        if std::env::var("OPENCODE_PURE")
            .is_ok_and(|it| it == "1" || it.eq_ignore_ascii_case("true"))
        {
            found.problem("OPENCODE_PURE keeps OpenCode 1 from loading any plugin", "unset it");
        }
        match plugin.installed().map(history::latest_if_unguarded).transpose() {
            Ok(Some(Some(session))) => found.problem(
                format!(
                    "OpenCode did not load the plugin for its latest prompt, in session {session}"
                ),
                "start OpenCode again without `--pure`, and send it a message; if this stays, look \
                 for `hookgate` in OpenCode's log",
            ),
            Ok(_) => {}
            Err(error) => found.warning(
                format!("nothing shows whether OpenCode loads the plugin: {error:#}"),
                "give `/hookgate status` in OpenCode",
            ),
        }
        Ok(())
    }

    fn sandbox(&self) -> Result<Sandbox> {
        Ok(Sandbox::weak(State::Off, "OpenCode has none", "run OpenCode in a container"))
    }

    fn next_step(&self) -> &'static str {
        "Restart OpenCode, send it a message, and run `hookgate doctor`."
    }

    fn install(&self, launch: &Launch) -> Result<Vec<Change>> {
        let mut changes = plugin()?.install(launch)?;
        let entry = user_folder()?.join(ENTRY);
        ensure!(
            !entry.exists() || is_ours(&entry),
            "{} is not hookgate's; give it another name",
            entry.display()
        );
        changes.extend((!is_current(&entry)).then(|| Change::Write(entry, ENTRY_TEXT.into())));
        Ok(changes)
    }

    fn uninstall(&self, _: &Launch) -> Result<Vec<Change>> {
        let entry = Some(user_folder()?.join(ENTRY)).filter(|entry| is_ours(entry));
        Ok(entry.map(Change::Remove).into_iter().chain(plugin()?.uninstall()).collect())
    }
}
