//! The table of agents. All that hookgate knows of one is in its folder, and the rest of the host
//! learns it here. `docs/architecture.md` says what adding one takes.

pub mod adapter;
mod claude_code;
mod codex;
mod generic;
mod hermes;
mod openclaw;
pub mod setup;
mod spec;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::LazyLock;

use hookgate_tools::Environment;
use serde::Serialize;
use serde_json::{Map, Value};

pub use self::spec::{AgentSpec, Capabilities};
use self::spec::{Markers, Paths};
use crate::commands::CommandTable;
use crate::event::Role;

/// Every agent that hookgate can be installed into. An unknown agent gets the tools of the first.
pub static ALL: [&AgentSpec; 4] =
    [&openclaw::SPEC, &claude_code::SPEC, &codex::SPEC, &hermes::SPEC];

/// The agent whose reply format is used when a hook call names none. The other agents read that
/// format safely.
pub static FALLBACK: &AgentSpec = &codex::SPEC;

pub fn find(name: &str) -> Option<&'static AgentSpec> {
    ALL.into_iter().find(|agent| agent.name == name)
}

pub fn capabilities(name: &str) -> &'static Capabilities {
    find(name).map_or(&generic::CAPABILITIES, |agent| &agent.capabilities)
}

/// The known agent that `name` is a misspelling of. Any other name may be a user's own agent.
pub fn misspelt(name: &str) -> Option<&'static str> {
    let letters = |name: &str| name.to_ascii_lowercase().replace(['-', '_', ' '], "");
    let is_meant = |known: &&str| {
        *known != name
            && (letters(known) == letters(name) || known.starts_with(&(letters(name) + "-")))
    };
    [generic::NAME].into_iter().chain(ALL.map(|agent| agent.name)).find(is_meant)
}

/// What the tool catalogue works with. `own_paths` are hookgate's config, state and guards.
pub fn environment(own_paths: &[PathBuf], commands: &CommandTable) -> Environment {
    let commands = commands.clone();
    Environment {
        agents: ALL.map(AgentSpec::for_catalogue).into(),
        home: std::env::home_dir().map(|home| home.to_string_lossy().into_owned()),
        own_paths: own_paths.into(),
        is_owner_command: Box::new(move |text| commands.is_protected(text)),
    }
}

// Paths and markers count whichever agent sent the event: one agent can edit another's files, and
// relay its messages.

fn all_paths() -> impl Iterator<Item = &'static Paths> {
    ALL.into_iter().map(|agent| &agent.paths).chain([&generic::PATHS])
}

fn all_markers() -> impl Iterator<Item = &'static Markers> {
    ALL.into_iter().map(|agent| &agent.markers).chain([&generic::MARKERS])
}

/// The arguments of a shell call that do not change what it does. A model words them anew when it
/// repeats a command, so two calls that differ only in these are the same call.
pub fn incidental_arguments() -> impl Iterator<Item = &'static str> {
    ALL.into_iter().flat_map(|agent| agent.incidental_arguments).copied()
}

/// The fields of the contract that describe the agents.
pub fn field(name: &str) -> Option<String> {
    static PATHS: LazyLock<String> = LazyLock::new(|| joined(all_paths()));
    static MARKERS: LazyLock<String> = LazyLock::new(|| joined(all_markers()));
    match name {
        "agent_paths" => Some(PATHS.clone()),
        "agent_markers" => Some(MARKERS.clone()),
        "incidental_arguments" => Some(Value::from_iter(incidental_arguments()).to_string()),
        _ => None,
    }
}

/// Merges JSON objects of lists, by concatenating the lists under each key.
fn joined(parts: impl Iterator<Item = impl Serialize>) -> String {
    let mut all = Map::new();
    for part in parts {
        let Ok(Value::Object(lists)) = serde_json::to_value(part) else { continue };
        for (key, list) in lists {
            let (Value::Array(items), Value::Array(kept)) =
                (list, all.entry(key).or_insert(Value::Array(Vec::new())))
            else {
                continue;
            };
            kept.extend(items);
        }
    }
    Value::Object(all).to_string()
}

/// Whether some agent takes this answer to mean "send nothing".
pub fn is_silent_reply(text: &str) -> bool {
    all_markers().any(|markers| markers.silent_replies.contains(&text))
}

/// Who wrote a prompt that an agent has wrapped in one of its tags.
pub fn tagged_role(prompt: &str) -> Option<Role> {
    let mut tags = all_markers().flat_map(|markers| markers.prompt_tags);
    tags.find(|(tag, _)| prompt.trim_start().starts_with(tag)).map(|(_, role)| *role)
}
