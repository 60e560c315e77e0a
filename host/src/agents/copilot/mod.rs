//! GitHub Copilot CLI, which starts `hookgate hook copilot` at each event.

mod adapter;
mod history;
mod settings;
mod setup;
mod tools;
mod transcript;

use hookgate_tools::LazyTables;

pub(super) use self::adapter::as_guest;
use super::setup::Folder;
use super::spec::{AgentSpec, Capabilities};
use crate::event::Hook;

pub static SPEC: AgentSpec = AgentSpec {
    name: "copilot",
    about: "GitHub Copilot CLI, through command hooks",
    folder: Folder { name: ".copilot", variable: "COPILOT_HOME" },
    registrations: &[
        // Another file's hook could change a call after hookgate has judged it.
        "hooks",
        settings::SETTINGS,
        settings::STATE,
        settings::POLICY,
        "../.github/hooks",
        "../.github/extensions",
        "../.github/copilot/settings.json",
        "../.github/copilot/settings.local.json",
    ],
    capabilities: Capabilities {
        ask: true,
        resume: false,
        commands: false,
        own_heartbeat: false,
        // After 8 it ends the turn, whatever the hook says.
        retries: 7,
        rewrites: &[Hook::AfterToolCall],
    },
    limitations: &[(
        Hook::AfterToolCall,
        "cannot replace the result of a tool that failed; the model gets both texts",
    )],
    tools: LazyTables::new(&[include_str!("tools.toml")]),
    programs: LazyTables::new(&[include_str!("programs.toml")]),
    shell_tool: "Bash",
    incidental_arguments: &["description", "initial_wait"],
    conventions: include_str!("conventions.toml"),
    integration: &setup::Copilot,
    history: &history::Sessions,
    adapter: Some(&adapter::Copilot),
};
