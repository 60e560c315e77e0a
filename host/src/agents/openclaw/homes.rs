//! Where OpenClaw keeps its settings: `.openclaw` in its home folder, and `.openclaw-NAME` for each
//! profile.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::Value;

use super::SPEC;
use crate::agents::setup::{Inspection, expand, profiles};

pub const CONFIG: &str = "openclaw.json";
pub const PLUGIN: &str = "extensions/hookgate";
pub const ENV_FILE: &str = ".env";

const HOME: &str = "OPENCLAW_HOME";
const CONFIG_PATH: &str = "OPENCLAW_CONFIG_PATH";

pub struct Home {
    /// Holds the plugins.
    pub folder: PathBuf,
    pub config: PathBuf,
    pub is_chosen: bool,
}

/// A variable's value, unless OpenClaw takes it for unset.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?.trim().to_owned();
    (!["", "undefined", "null"].contains(&&*value)).then_some(value)
}

/// What `~` is to OpenClaw.
fn base() -> Result<PathBuf> {
    let moved = variable(HOME).and_then(|path| expand(path.into(), std::env::home_dir()));
    let base = moved.or_else(std::env::home_dir);
    base.with_context(|| format!("cannot find the home folder: set HOME or {HOME}"))
}

/// The default profile and every named one. All are chosen unless a variable names a folder or a
/// config. If that is no profile's, `--profile` cannot leave it, and it is the only one.
pub fn find() -> Result<Vec<Home>> {
    let path = |name| expand(variable(name)?.into(), base().ok());
    let config = path(CONFIG_PATH);
    let folder = path(SPEC.folder.variable).or_else(|| Some(config.as_ref()?.parent()?.into()));
    let named = folder.map(|folder| {
        let config = config.unwrap_or_else(|| folder.join(CONFIG));
        Home { folder, config, is_chosen: true }
    });
    let folders = match (profile_folders(), named.as_ref()) {
        (Ok(folders), Some(named)) if folders.contains(&named.folder) => folders,
        (_, Some(_)) => Vec::new(),
        (folders, None) => folders?,
    };
    let is_other = |folder: &PathBuf| named.as_ref().is_none_or(|named| named.folder != *folder);
    let home =
        |folder: PathBuf| Home { config: folder.join(CONFIG), folder, is_chosen: named.is_none() };
    let others: Vec<_> = folders.into_iter().filter(is_other).map(home).collect();
    Ok(named.into_iter().chain(others).collect())
}

fn profile_folders() -> Result<Vec<PathBuf>> {
    let (base, prefix) = (base()?, format!("{}-", SPEC.folder.name));
    let mut folders = profiles::folders(&base, &prefix)?;
    folders.retain(|folder| folder.join(CONFIG).exists());
    folders.insert(0, base.join(SPEC.folder.name));
    // The profile that the environment names need not have been set up yet.
    let name = variable("OPENCLAW_PROFILE").filter(|name| !name.eq_ignore_ascii_case("default"));
    let named = name.map(|name| base.join(prefix + &name));
    folders.extend(named.filter(|named| !folders.contains(named)));
    Ok(folders)
}

impl Home {
    /// A config under OpenClaw's former name, which it reads while there is no other.
    pub fn legacy_config(&self) -> Option<PathBuf> {
        let former = self.folder.with_file_name(".clawdbot");
        let mut old = vec![self.folder.join("clawdbot.json")];
        if self.folder.ends_with(SPEC.folder.name) {
            old.extend([former.join(CONFIG), former.join("clawdbot.json")]);
        }
        old.into_iter().find(|old| old.exists() && !self.config.exists())
    }

    /// Reports the variables in this profile's own files that send the gateway to other settings.
    pub fn inspect_moves(&self, config: &Value, found: &mut Inspection) -> Result<()> {
        let file = self.folder.join(ENV_FILE);
        let places =
            [(HOME, &base()?), (SPEC.folder.variable, &self.folder), (CONFIG_PATH, &self.config)];
        // These files only fill in what the environment lacks.
        for (name, here) in places.into_iter().filter(|(name, _)| variable(name).is_none()) {
            let in_config = config["env"][name].as_str().or(config["env"]["vars"][name].as_str());
            let value = profiles::env_value(&file, name)?.or(in_config.map(String::from));
            if let Some(moved) = value.and_then(|path| expand(path.into(), base().ok()))
                && moved != *here
            {
                found.problem(
                    format!("{name} in {ENV_FILE} or {CONFIG} sends the gateway to other settings"),
                    format!("set it to {} for `install` and `doctor` too", moved.display()),
                );
            }
        }
        Ok(())
    }
}
