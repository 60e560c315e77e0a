//! Registers hookgate in an agent's settings, takes it out again, and inspects what is there.

pub mod command_hooks;
pub mod files;
pub mod json;
mod launch;
mod plugin;
pub mod profiles;
mod runner_cache;
pub mod sandbox;

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Serialize;

pub use self::files::{Change, Settings};
pub use self::launch::{Launch, Loaded, Registration, on_path};
pub use self::plugin::{JS_CLIENT, Plugin};

/// An agent's settings folder.
pub struct Folder {
    /// Its name in the home folder.
    pub name: &'static str,
    /// The environment variable that moves it.
    pub variable: &'static str,
}

impl Folder {
    pub fn path(&self) -> Result<PathBuf> {
        path_from_env(self.variable)
            .or_else(|| Some(std::env::home_dir()?.join(self.name)))
            .with_context(|| format!("cannot find the home folder: set HOME or {}", self.variable))
    }
}

/// The path that an environment variable names, made absolute.
pub fn path_from_env(variable: &str) -> Option<PathBuf> {
    expand(std::env::var_os(variable)?.into(), std::env::home_dir())
}

/// `path` made absolute, with `home` for `~`.
pub fn expand(path: PathBuf, home: Option<PathBuf>) -> Option<PathBuf> {
    match path.strip_prefix("~") {
        Ok(rest) => Some(home?.join(rest)),
        Err(_) => std::path::absolute(path).ok(),
    }
}

/// Something that keeps guards from running, or may.
#[derive(Debug, Serialize)]
pub struct Problem {
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}

/// What an agent's settings say about hookgate.
#[derive(Debug, Default, Serialize)]
pub struct Inspection {
    /// Whether hookgate is in them at all.
    pub registered: bool,
    /// What keeps guards from running.
    pub problems: Vec<Problem>,
    /// What may not be as the user intends.
    pub warnings: Vec<Problem>,
    /// The distinct commands that start hookgate. `doctor` runs them, so none may come from a
    /// project's files.
    #[serde(skip)]
    pub registrations: BTreeSet<Registration>,
    /// The model that they name.
    #[serde(skip)]
    pub model: Option<String>,
}

impl Inspection {
    pub fn problem(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.problems.push(Problem { message: message.into(), fix: fix.into() });
    }

    pub fn warning(&mut self, message: impl Into<String>, fix: impl Into<String>) {
        self.warnings.push(Problem { message: message.into(), fix: fix.into() });
    }
}

/// How hookgate is registered with one agent.
pub trait Integration: Sync {
    /// The user's files that hookgate edits.
    fn settings(&self, launch: &Launch) -> Result<Vec<Settings>>;

    /// The files that are hookgate's own, once for each profile.
    fn plugins(&self) -> Result<Vec<Plugin>> {
        Ok(Vec::new())
    }

    /// The files that can switch its hooks off and that have no fixed place, such as a profile's.
    fn registrations(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether the agent has been used on this machine. `folder` is the one in its `AgentSpec`.
    fn is_present(&self, folder: &Folder) -> bool {
        folder.path().is_ok_and(|folder| folder.exists())
    }

    /// Reads the agent's settings as the agent would.
    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()>;

    /// Whether the agent confines the commands that it runs.
    fn sandbox(&self) -> Result<sandbox::Sandbox>;

    /// What the user must know or do after installing.
    fn next_step(&self) -> &'static str;

    /// The changes that would install hookgate, in the order to make them. Nothing is written.
    fn install(&self, launch: &Launch) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for plugin in self.plugins()? {
            changes.extend(plugin.install(launch)?);
        }
        for settings in self.settings(launch)? {
            changes.extend(settings.install()?);
        }
        Ok(changes)
    }

    /// The changes that would remove it.
    fn uninstall(&self, launch: &Launch) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for settings in self.settings(launch)? {
            changes.extend(settings.uninstall()?);
        }
        changes.extend(self.plugins()?.into_iter().filter_map(Plugin::uninstall));
        Ok(changes)
    }
}

/// The usual fix for a problem.
pub fn reinstall(agent: &str) -> String {
    format!("run `hookgate install {agent}`")
}
