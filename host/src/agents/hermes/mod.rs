//! Hermes Agent, which loads the Python plugin in `plugin/`.

mod history;
mod homes;
mod sandbox;
mod setup;
mod yaml;

use hookgate_tools::LazyTables;

use super::setup::Folder;
use super::spec::{AgentSpec, Capabilities};
use crate::event::Hook;

pub static SPEC: AgentSpec = AgentSpec {
    name: "hermes",
    about: "Hermes Agent, through a plugin",
    folder: Folder { name: ".hermes", variable: "HERMES_HOME" },
    registrations: &[
        setup::CONFIG,
        setup::PLUGIN,
        setup::ENV_FILES[0],
        setup::ENV_FILES[1],
        homes::ACTIVE_PROFILE,
        homes::MANAGED,
    ],
    capabilities: Capabilities {
        ask: true,
        resume: false,
        // `hermes chat -q` hands slash commands to the model, so a prompt can be a command too.
        commands: false,
        own_heartbeat: false,
        // Only in a turn that edited a file. In any other, the plugin sends `can_revise = false`.
        retries: 3,
        rewrites: &[Hook::ContextFile, Hook::AfterToolCall, Hook::MessageSending],
    },
    limitations: &[(
        Hook::BeforeFinalize,
        "can send an answer back only after a file edit; otherwise it gets a note",
    )],
    tools: LazyTables::new(&[include_str!("tools.toml")]),
    programs: LazyTables::new(&[include_str!("programs.toml")]),
    shell_tool: "terminal",
    incidental_arguments: &["timeout"],
    conventions: include_str!("conventions.toml"),
    integration: &setup::Hermes,
    history: &history::Sessions,
    adapter: None,
};
