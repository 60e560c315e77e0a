//! OpenClaw, which loads the JavaScript plugin in `plugin/`.

mod history;
mod homes;
mod runtimes;
mod sandbox;
mod setup;

use hookgate_tools::LazyTables;

use super::setup::Folder;
use super::spec::{AgentSpec, Capabilities};
use crate::event::Hook;

pub static SPEC: AgentSpec = AgentSpec {
    name: "openclaw",
    about: "OpenClaw, through a plugin",
    folder: Folder { name: ".openclaw", variable: "OPENCLAW_STATE_DIR" },
    registrations: &[homes::CONFIG, homes::PLUGIN, homes::ENV_FILE],
    capabilities: Capabilities {
        ask: true,
        resume: true,
        commands: true,
        own_heartbeat: true,
        retries: 3,
        rewrites: &[Hook::ContextFile, Hook::AfterToolCall, Hook::MessageSending],
    },
    limitations: &[(
        Hook::BeforeFinalize,
        "cannot send an answer back after a side effect; it gets a note",
    )],
    tools: LazyTables::new(&[include_str!("tools.toml")]),
    programs: LazyTables::new(&[include_str!("programs.toml")]),
    shell_tool: "exec",
    incidental_arguments: &["timeout", "yieldMs"],
    conventions: include_str!("conventions.toml"),
    integration: &setup::OpenClaw,
    history: &history::Sessions,
    adapter: None,
};
