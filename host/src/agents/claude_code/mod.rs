//! Claude Code, which starts `hookgate hook claude-code` at each event.

mod adapter;
mod attachments;
mod cursor;
mod history;
mod sandbox;
mod settings;
mod setup;
mod transcript;
mod workspace;

use hookgate_tools::LazyTables;

use super::setup::Folder;
use super::spec::{AgentSpec, Capabilities};
use crate::event::Hook;

pub static SPEC: AgentSpec = AgentSpec {
    name: "claude-code",
    about: "Claude Code, through command hooks",
    folder: Folder { name: ".claude", variable: "CLAUDE_CONFIG_DIR" },
    registrations: &[
        settings::SETTINGS,
        settings::LOCAL_SETTINGS,
        settings::REMOTE_SETTINGS,
        settings::MANAGED_ON_LINUX,
        settings::DROP_INS_ON_LINUX,
        settings::MANAGED_ON_MACOS,
        settings::DROP_INS_ON_MACOS,
    ],
    capabilities: Capabilities {
        ask: true,
        resume: false,
        commands: false,
        own_heartbeat: false,
        // It ends the turn with no answer when a Stop hook keeps blocking past its limit of 8.
        retries: 7,
        rewrites: &[Hook::AfterToolCall],
    },
    limitations: &[],
    tools: LazyTables::new(&[include_str!("tools.toml")]),
    programs: LazyTables::new(&[include_str!("programs.toml")]),
    shell_tool: "Bash",
    incidental_arguments: &["description", "timeout"],
    conventions: include_str!("conventions.toml"),
    integration: &setup::ClaudeCode,
    history: &history::Transcripts,
    adapter: Some(&adapter::ClaudeCode),
};
