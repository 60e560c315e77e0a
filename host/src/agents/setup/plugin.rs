//! The plugin folder of an agent that keeps one `hookgate serve --stdio` child.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use serde_json::{Value, json};

use super::files::{self, Change};
use super::launch::{Launch, Loaded};
use super::{Inspection, json, reinstall};

/// What every JavaScript plugin gets beside its own files.
pub static JS_CLIENT: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/agents/js");

/// Tells the plugin how to start hookgate, and what the guards were at `install`.
const LAUNCH_FILE: &str = "hookgate.json";

pub struct Plugin {
    pub agent: &'static str,
    pub folder: PathBuf,
    pub sources: Vec<&'static Dir<'static>>,
}

impl Plugin {
    pub fn install(&self, launch: &Launch) -> Result<Vec<Change>> {
        let mut changes = self.outdated()?;
        let path = self.folder.join(LAUNCH_FILE);
        let text = format!("{:#}\n", launch_file(launch));
        if files::read(&path).ok().flatten().as_ref() != Some(&text) {
            changes.push(Change::Write(path, text));
        }
        Ok(changes)
    }

    pub fn uninstall(self) -> Option<Change> {
        self.folder.exists().then_some(Change::Remove(self.folder))
    }

    /// When `install` last wrote how to start hookgate.
    pub fn installed(&self) -> Option<SystemTime> {
        self.folder.join(LAUNCH_FILE).metadata().ok()?.modified().ok()
    }

    /// The files that differ from those in this binary.
    fn outdated(&self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for file in self.sources.iter().flat_map(|source| source.files()) {
            let text = file.contents_utf8().context("an embedded plugin file is not UTF-8")?;
            let path = self.folder.join(file.path());
            if files::read(&path).ok().flatten().as_deref() != Some(text) {
                changes.push(Change::Write(path, text.to_owned()));
            }
        }
        Ok(changes)
    }

    pub fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()> {
        let agent = self.agent;
        if !self.outdated()?.is_empty() {
            found.problem(
                format!(
                    "the plugin in {} is missing, changed or out of date",
                    self.folder.display()
                ),
                reinstall(agent),
            );
        }
        let written = files::parse(&self.folder.join(LAUNCH_FILE), json::parse)?;
        let program = written["command"][0].as_str().unwrap_or("hookgate");
        let wanted = launch_file(launch);
        let is_current = ["command", "env"].iter().all(|key| written[key] == wanted[key]);
        Launch::check(agent, program, is_current, found);
        found.registrations.insert(serde_json::from_value(written.clone()).unwrap_or_default());
        let mut names = launch.loaded.menu.keys();
        if let Some(name) = names
            .find(|name| written["menu"].as_object().is_some_and(|menu| !menu.contains_key(*name)))
        {
            found.warning(format!("/{name} is not in the agent's command menu"), reinstall(agent));
        }
        Ok(())
    }
}

fn launch_file(launch: &Launch) -> Value {
    let mut command = vec![&launch.program, "serve", "--stdio"];
    command.extend(launch.options.iter().map(String::as_str));
    let Loaded { menu, guards } = &launch.loaded;
    json!({ "command": command, "env": launch.env, "menu": menu, "guards": guards })
}
