//! The table of agents. All that hookgate knows of one is in its folder, and the rest of the host
//! learns it here. `docs/architecture.md` says what adding one takes.

pub mod adapter;
mod claude_code;
mod codex;
mod conventions;
mod copilot;
mod hermes;
pub mod history;
mod openclaw;
mod opencode;
mod pi;
pub mod setup;
mod spec;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use hookgate_tools::Environment;
use serde_json::json;

use self::conventions::Conventions;
pub use self::spec::{AgentSpec, Capabilities};
use crate::commands::CommandTable;
use crate::event::{Hook, Role};

/// Every agent that hookgate can be installed into. An unknown agent gets the tools of the first.
pub static ALL: [&AgentSpec; 7] = [
    &openclaw::SPEC,
    &claude_code::SPEC,
    &codex::SPEC,
    &hermes::SPEC,
    &pi::SPEC,
    &opencode::SPEC,
    &copilot::SPEC,
];

/// The agent whose reply format is used when a hook call names none. The other agents read that
/// format safely.
pub static FALLBACK: &AgentSpec = &codex::SPEC;

/// An unknown agent is taken to apply everything.
static GENERIC: Capabilities = Capabilities {
    ask: true,
    resume: true,
    commands: true,
    own_heartbeat: false,
    retries: 1000,
    rewrites: &[Hook::ContextFile, Hook::AfterToolCall, Hook::MessageSending],
};

static CONVENTIONS: LazyLock<Conventions> = LazyLock::new(|| {
    let agents = ALL.into_iter().map(|agent| agent.conventions);
    Conventions::join(agents.chain([include_str!("generic.toml")]))
});

pub fn find(name: &str) -> Option<&'static AgentSpec> {
    ALL.into_iter().find(|agent| agent.name == name)
}

pub fn capabilities(name: &str) -> &'static Capabilities {
    find(name).map_or(&GENERIC, |agent| &agent.capabilities)
}

/// The known agent that `name` is a misspelling of. Any other name may be a user's own agent.
pub fn misspelt(name: &str) -> Option<&'static str> {
    let letters = |name: &str| name.to_ascii_lowercase().replace(['-', '_', ' '], "");
    let is_meant = |known: &&str| {
        *known != name
            && (letters(known) == letters(name) || known.starts_with(&(letters(name) + "-")))
    };
    ["generic"].into_iter().chain(ALL.map(|agent| agent.name)).find(is_meant)
}

/// What the tool catalogue works with. `own_paths` are hookgate's config, state and guards.
pub fn environment(own_paths: &[PathBuf], commands: &CommandTable) -> Environment {
    let commands = commands.clone();
    let registrations = ALL.into_iter().flat_map(|agent| agent.integration.registrations());
    Environment {
        agents: ALL.map(AgentSpec::for_catalogue).into(),
        home: std::env::home_dir().map(|home| home.to_string_lossy().into_owned()),
        own_paths: own_paths.iter().cloned().chain(registrations).collect(),
        plan_folder,
        is_owner_command: Box::new(move |text| commands.is_protected(text)),
    }
}

/// Where the agent writes its plans, if it has such a folder.
pub fn plan_folder(agent: &str, workspace: Option<&str>) -> Option<String> {
    let folder = find(agent)?.adapter?.plan_folder(workspace.map(Path::new))?;
    folder.into_os_string().into_string().ok()
}

/// The arguments of a shell call that do not change what it does. A model words them anew when it
/// repeats a command, so two calls that differ only in these are the same call.
pub fn incidental_arguments() -> impl Iterator<Item = &'static str> {
    ALL.into_iter().flat_map(|agent| agent.incidental_arguments).copied()
}

/// The fields of the contract that describe the agents.
pub fn field(name: &str) -> Option<String> {
    static PATHS: LazyLock<String> = LazyLock::new(|| json!(CONVENTIONS.paths).to_string());
    static MARKERS: LazyLock<String> = LazyLock::new(|| json!(CONVENTIONS.markers).to_string());
    match name {
        "agent_paths" => Some(PATHS.clone()),
        "agent_markers" => Some(MARKERS.clone()),
        "incidental_arguments" => Some(json!(Vec::from_iter(incidental_arguments())).to_string()),
        _ => None,
    }
}

/// The field `agent_paths`, with the notes that this agent's settings keep in an unusual place.
pub fn paths_for(agent: &str, workspace: Option<&str>) -> Option<String> {
    let notes = find(agent).and_then(|agent| agent.adapter?.memory_notes(workspace.map(Path::new)));
    let Some(notes) = notes.map(Into::into).filter(|it| !CONVENTIONS.paths["memory"].contains(it))
    else {
        return field("agent_paths");
    };
    let mut paths = CONVENTIONS.paths.clone();
    paths.get_mut("memory")?.push(notes);
    Some(json!(paths).to_string())
}

/// The files that instruct an agent, as `.gitignore` patterns from the top of a workspace.
pub fn steering_patterns() -> impl Iterator<Item = String> {
    let list = |name| CONVENTIONS.paths[name].iter().filter_map(|pattern| pattern.as_str());
    let at_root = list("steering_at_root").map(|name| format!("/{name}"));
    list("steering").map(String::from).chain(at_root)
}

/// Whether some agent takes this answer to mean "send nothing".
pub fn is_silent_reply(text: &str) -> bool {
    CONVENTIONS.markers["silent_replies"].iter().any(|reply| reply == text)
}

/// Who wrote a prompt that an agent has wrapped in one of its tags.
pub fn tagged_role(prompt: &str) -> Option<Role> {
    let mut roles = CONVENTIONS.prompt_roles.iter();
    roles.find(|(tag, _)| prompt.trim_start().starts_with(*tag)).map(|(_, role)| *role)
}
