//! Whether Hermes runs its commands in a container or on another machine.

use std::path::Path;

use anyhow::Result;

use super::{homes, yaml};
use crate::agents::setup::sandbox::{Sandbox, State};
use crate::agents::setup::{files, profiles};

const BACKEND: &str = "TERMINAL_ENV";

/// `config` and `env_file` are the names of a profile's files.
pub fn inspect(config: &str, env_file: &str) -> Result<Sandbox> {
    let homes = homes::find()?.into_iter().filter(|home| home.is_chosen);
    let all = homes.map(|home| of_profile(&home.folder, config, env_file));
    Ok(Sandbox::weakest(all.collect::<Result<_>>()?))
}

fn of_profile(folder: &Path, config: &str, env_file: &str) -> Result<Sandbox> {
    let path = folder.join(config);
    let layers = [
        files::parse(&homes::managed().join(config), yaml::parse)?,
        files::parse(&path, yaml::parse)?,
    ];
    let get =
        |key: &str| layers.iter().map(|layer| &layer["terminal"][key]).find(|it| !it.is_badvalue());
    let configured = get("backend").and_then(|name| name.as_str()).map(String::from);
    let backend = configured.or(profiles::env_value(&folder.join(env_file), BACKEND)?);
    let backend = backend.or(std::env::var(BACKEND).ok()).unwrap_or_default().trim().to_lowercase();
    let is_offline = get("docker_network").is_some_and(|network| network.as_bool() == Some(false));
    let fix = format!(
        "set terminal.backend to docker and terminal.docker_network to false in {}",
        path.display()
    );
    Ok(match &*backend {
        "" | "local" => Sandbox::weak(State::Off, "terminal.backend is local", fix),
        "docker" if is_offline => Sandbox::on("terminal.backend is docker, with no network"),
        other => {
            let cause = format!("terminal.backend is {other}, where commands can use the network");
            Sandbox::weak(State::Partial, cause, fix)
        }
    })
}
