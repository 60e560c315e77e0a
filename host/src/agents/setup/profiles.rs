//! Agents that keep several sets of settings on one machine. Each loads its own plugins, so each
//! must have hookgate.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Folder, Inspection, Launch, reinstall};

pub trait Profile {
    fn folder(&self) -> &Path;

    /// Whether `install` and `uninstall` change it. The agent's variable can single one out.
    fn is_chosen(&self) -> bool;

    fn is_registered(&self) -> Result<bool>;

    /// Reads the settings of a profile that has hookgate.
    fn inspect(&self, launch: &Launch, found: &mut Inspection) -> Result<()>;
}

/// Once one profile has hookgate, any other that lacks it is a problem.
pub fn inspect(
    agent: &str,
    settings: &Folder,
    profiles: &[impl Profile],
    launch: &Launch,
    found: &mut Inspection,
) -> Result<()> {
    let registered: Vec<bool> =
        profiles.iter().map(Profile::is_registered).collect::<Result<_>>()?;
    found.registered = registered.contains(&true);
    for (profile, is_registered) in profiles.iter().zip(registered) {
        let (problems, warnings) = (found.problems.len(), found.warnings.len());
        if is_registered {
            profile.inspect(launch, found)?;
        } else if found.registered && profile.folder().exists() {
            found.problem("this profile runs without hookgate", reinstall(agent));
        }
        let folder = profile.folder().display();
        for new in found.problems[problems..].iter_mut().chain(&mut found.warnings[warnings..]) {
            if profiles.len() > 1 {
                new.message = format!("{folder}: {}", new.message);
            }
            if !profile.is_chosen() && new.fix == reinstall(agent) {
                new.fix += &format!(" with {} set to that folder", settings.variable);
            }
        }
    }
    Ok(())
}

/// The folders in `parent` whose names are `prefix` and a profile's name, in order.
pub fn folders(parent: &Path, prefix: &str) -> Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(parent) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.with_context(|| format!("cannot list {}", parent.display()))?,
    };
    let is_name = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
    };
    let is_profile = |entry: &fs::DirEntry| {
        entry.file_name().to_str().and_then(|name| name.strip_prefix(prefix)).is_some_and(is_name)
    };
    let paths = entries.flatten().filter(is_profile).map(|entry| entry.path());
    let mut folders: Vec<_> = paths.filter(|path| path.is_dir()).collect();
    folders.sort();
    Ok(folders)
}

/// The last value that a `.env` file gives a variable. The agents skip the lines that they cannot
/// read and take any encoding, so this does too.
pub fn env_value(file: &Path, variable: &str) -> Result<Option<String>> {
    let bytes = match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        bytes => bytes.with_context(|| format!("cannot read {}", file.display()))?,
    };
    let text = String::from_utf8_lossy(&bytes).replace(['\0', '\u{feff}', '\u{fffd}'], "");
    Ok(text.lines().rev().find_map(|line| {
        let (name, value) = line.split_once('=')?;
        let name = name.trim().trim_start_matches("export ").trim().trim_matches('\'');
        let value = value.split(" #").next()?.trim().trim_matches(['"', '\'']);
        (name == variable).then(|| value.to_owned())
    }))
}
