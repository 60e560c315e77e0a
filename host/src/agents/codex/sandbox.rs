//! Whether Codex confines its commands, in the project that `doctor` runs in.

use std::path::{Path, PathBuf};

use anyhow::Result;
use toml::Value;

use crate::agents::setup::files;
use crate::agents::setup::sandbox::{Sandbox, State};

/// `user` and `system` are config files. `in_project` is the name of a project's, below its root.
pub fn inspect(user: &Path, system: &Path, in_project: &Path) -> Result<Sandbox> {
    let read = |path: &Path| {
        anyhow::Ok((path.to_owned(), files::parse(path, |text| Ok(Value::Table(text.parse()?)))?))
    };
    let mut layers: Vec<(PathBuf, Value)> = vec![read(user)?, read(system)?];
    let cwd = std::env::current_dir()?;
    let trust =
        |folder: &Path| at(&layers[0].1, &["projects", folder.to_str()?, "trust_level"])?.as_str();
    if let Some(project) = cwd.ancestors().find(|folder| trust(folder) == Some("trusted")) {
        layers.insert(0, read(&project.join(in_project))?);
    }
    // In one file, a permission profile wins over the older `sandbox_mode`.
    let chosen = layers.iter().find_map(|(path, config)| {
        let mut keys = ["default_permissions", "sandbox_mode"].into_iter();
        keys.find_map(|key| Some((key, config.get(key)?.as_str()?, path.display())))
    });
    let (mode, cause) = match &chosen {
        Some((key, mode, file)) => (*mode, format!("{key} is \"{mode}\" in {file}")),
        // A trusted project gets this one, and any other a stricter one.
        None => ("workspace-write", "that is Codex's default".into()),
    };
    let network: &[&str] = match mode {
        "danger-full-access" | ":danger-full-access" => {
            return Ok(Sandbox::weak(State::Off, cause, "remove that line"));
        }
        "workspace-write" => &["sandbox_workspace_write", "network_access"],
        profile => &["permissions", profile, "network", "enabled"],
    };
    Ok(
        match layers.iter().find_map(|(path, config)| Some((at(config, network)?.as_bool()?, path)))
        {
            Some((true, path)) => {
                let cause = format!("{} lets commands use the network", network.join("."));
                Sandbox::weak(State::Partial, cause, format!("remove it from {}", path.display()))
            }
            _ => Sandbox::on(cause),
        },
    )
}

fn at<'a>(config: &'a Value, keys: &[&str]) -> Option<&'a Value> {
    keys.iter().try_fold(config, |value, key| value.get(key))
}
