//! How an agent starts this very hookgate, whatever its own PATH and environment are.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Deserialize;

use super::{Inspection, reinstall, runner_cache};
use crate::event::Hook;
use crate::home::Home;

const FOLDER_VARIABLES: [&str; 3] = ["HOOKGATE_HOME", "HOOKGATE_CONFIG", "HOOKGATE_CACHE"];

/// The program, options and environment that start this hookgate with this config.
#[derive(Clone, Debug)]
pub struct Launch {
    pub(super) program: String,
    pub(super) options: Vec<String>,
    pub(super) env: BTreeMap<&'static str, String>,
    pub loaded: Loaded,
}

/// A command in an agent's settings, as the agent starts it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(default)]
pub struct Registration {
    pub command: Vec<String>,
    pub env: BTreeMap<String, String>,
}

/// What a plugin must know of the guards before hookgate has started.
#[derive(Clone, Debug, Default)]
pub struct Loaded {
    /// The chat commands to register, each with its description.
    pub menu: BTreeMap<String, String>,
    /// The guards that use each hook, to name them if the agent drops it.
    pub guards: BTreeMap<Hook, Vec<String>>,
}

impl Launch {
    /// As this process was started.
    pub fn current(home: &Home) -> Result<Self> {
        let running = std::env::current_exe().context("cannot find hookgate's own path")?;
        // Prefer a package manager's link on the PATH, which survives an upgrade of the file behind
        // it.
        let linked = on_path("hookgate").filter(|link| same_file(link, &running));
        let mut env = BTreeMap::new();
        for variable in FOLDER_VARIABLES {
            if let Some(path) = std::env::var_os(variable).filter(|path| !path.is_empty()) {
                env.insert(variable, absolute(Path::new(&path))?);
            }
        }
        let options = match Home::find(None) {
            Ok(usual) if usual.config == home.config => Vec::new(),
            _ => vec!["--config".into(), absolute(&home.config)?],
        };
        Ok(Launch {
            program: absolute(&linked.unwrap_or(running))?,
            options,
            env,
            loaded: Loaded::default(),
        })
    }

    /// Refuses a program that may vanish, as the agent would then have no guards.
    pub fn ensure_lasting(&self) -> Result<()> {
        if let Some((runner, installer)) = runner_cache::find(Path::new(&self.program)) {
            bail!(
                "this hookgate is in the cache of {runner}, which may be cleared at any time, so it \
                 was not registered. Install the package with `{installer}`, and run `hookgate \
                 install` from there"
            );
        }
        Ok(())
    }

    /// Reports a registered program that cannot start, or that is not set up as this one is.
    pub(super) fn check(agent: &str, program: &str, is_current: bool, found: &mut Inspection) {
        let is_path = program.contains('/');
        let runs =
            if is_path { is_executable(Path::new(program)) } else { on_path(program).is_some() };
        if !runs {
            found.problem(format!("{program} is missing or not executable"), reinstall(agent));
        } else if !is_current {
            found.warning(
                "hookgate was registered by hand, or with another binary, config or folder than \
                 this command uses, so this report may not be about it",
                reinstall(agent),
            );
        }
    }
}

fn absolute(path: &Path) -> Result<String> {
    let text = std::path::absolute(path)?.into_os_string().into_string().ok();
    text.with_context(|| {
        format!("{} is not UTF-8, so no settings file can name it", path.display())
    })
}

fn same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

fn is_executable(path: &Path) -> bool {
    #[cfg(unix)]
    if !path.metadata().is_ok_and(|file| std::os::unix::fs::MetadataExt::mode(&file) & 0o111 != 0) {
        return false;
    }
    path.is_file()
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .map(|folder| folder.join(program))
        .find(|path| path.is_absolute() && is_executable(path))
}
