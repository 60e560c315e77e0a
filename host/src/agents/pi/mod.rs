//! pi, which loads the JavaScript extension in `plugin/`.

mod history;
mod setup;

use std::path::PathBuf;

use anyhow::Result;
use hookgate_tools::LazyTables;

use super::setup::{Folder, path_from_env};
use super::spec::{AgentSpec, Capabilities};
use crate::event::Hook;

const SETTINGS: &str = "settings.json";
const PLUGIN: &str = "extensions/hookgate";

pub static SPEC: AgentSpec = AgentSpec {
    name: "pi",
    about: "pi, through an extension",
    folder: Folder { name: ".pi", variable: "PI_CODING_AGENT_DIR" },
    // The user's files are in `~/.pi/agent`, which is what the variable moves. A project's are in `.pi`.
    // Any extension runs inside pi, beside hookgate's, and an `index.js` among them hides all the others.
    registrations: &["agent/settings.json", "agent/extensions", SETTINGS, "extensions"],
    capabilities: Capabilities {
        ask: true,
        resume: true,
        commands: true,
        own_heartbeat: false,
        // It sets no limit of its own.
        retries: 12,
        rewrites: &[Hook::ContextFile, Hook::AfterToolCall, Hook::MessageSending],
    },
    limitations: &[(
        Hook::MessageSending,
        "changes or withholds an answer only once the terminal has streamed it",
    )],
    tools: LazyTables::new(&[include_str!("tools.toml")]),
    programs: LazyTables::new(&[include_str!("programs.toml")]),
    shell_tool: "bash",
    incidental_arguments: &[],
    conventions: include_str!("conventions.toml"),
    integration: &setup::Pi,
    history: &history::Sessions,
    adapter: None,
};

/// The folder with the user's own settings.
fn user_folder() -> Result<PathBuf> {
    path_from_env(SPEC.folder.variable).map_or_else(|| Ok(SPEC.folder.path()?.join("agent")), Ok)
}
