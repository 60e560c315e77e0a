//! Whether OpenClaw runs its agents' tools in a container.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use super::homes;
use crate::agents::setup::sandbox::{Sandbox, State};
use crate::agents::setup::{files, json};

pub fn inspect() -> Result<Sandbox> {
    let mut all = Vec::new();
    for home in homes::find()?.into_iter().filter(|home| home.is_chosen && home.folder.exists()) {
        let config = files::parse(&home.config, json::parse)?;
        let agents = &config["agents"];
        let defaults = &agents["defaults"]["sandbox"];
        let entries =
            agents["entries"].as_object().into_iter().flat_map(|entries| entries.values());
        let mut own: Vec<_> =
            entries.chain(agents["list"].as_array().into_iter().flatten()).collect();
        if own.is_empty() {
            own.push(&Value::Null);
        }
        all.extend(
            own.into_iter().map(|agent| of_agent([&agent["sandbox"], defaults], &home.config)),
        );
    }
    Ok(Sandbox::weakest(all))
}

/// `layers` are the agent's own settings, and the defaults.
fn of_agent(layers: [&Value; 2], file: &Path) -> Sandbox {
    let get = |pointer| layers.iter().find_map(|layer| layer.pointer(pointer)?.as_str());
    let file = file.display();
    let fix =
        format!("set agents.defaults.sandbox.mode, and any agent's own, to \"all\" in {file}");
    match (get("/mode"), get("/docker/network")) {
        (Some("all"), None | Some("none")) => {
            Sandbox::on(format!("sandbox.mode is \"all\" in {file}"))
        }
        (Some("all"), Some(_)) => {
            let fix = format!("set it to \"none\" in {file}");
            Sandbox::weak(
                State::Partial,
                "sandbox.docker.network lets commands use the network",
                fix,
            )
        }
        (Some("non-main"), _) => {
            Sandbox::weak(State::Partial, "the main session runs outside it", fix)
        }
        _ => Sandbox::weak(State::Off, "sandbox.mode is \"off\" or not set", fix),
    }
}
