//! Codex, which starts `hookgate hook codex` at each event.

mod adapter;
mod history;
mod hooks_file;
mod past_calls;
mod sandbox;
mod setup;
mod transcript;

use hookgate_tools::LazyTables;

use super::setup::Folder;
use super::spec::{AgentSpec, Capabilities};
use crate::event::Hook;

pub static SPEC: AgentSpec = AgentSpec {
    name: "codex",
    about: "Codex, through command hooks",
    folder: Folder { name: ".codex", variable: "CODEX_HOME" },
    registrations: &[setup::HOOKS, setup::CONFIG, setup::SYSTEM_CONFIG, setup::REQUIREMENTS],
    capabilities: Capabilities {
        // If a hook answers `ask`, Codex just runs the call.
        ask: false,
        resume: false,
        commands: false,
        own_heartbeat: false,
        // It sets no limit of its own.
        retries: 12,
        rewrites: &[Hook::AfterToolCall],
    },
    limitations: &[(
        Hook::BeforeToolCall,
        "cannot ask, so it denies with an approval code; never fires for write_stdin, or for \
         a web search that the provider runs",
    )],
    tools: LazyTables::new(&[include_str!("tools.toml")]),
    programs: LazyTables::new(&[include_str!("programs.toml")]),
    shell_tool: "Bash",
    incidental_arguments: &["justification", "timeout_ms", "yield_time_ms"],
    conventions: include_str!("conventions.toml"),
    integration: &setup::Codex,
    history: &history::Rollouts,
    adapter: Some(&adapter::Codex),
};
