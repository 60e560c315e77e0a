//! OpenCode, in its versions 1 and 2. Both load the JavaScript plugin in `plugin/`.

mod folders;
mod history;
mod messages;
mod setup;
mod version1;
mod version2;

use hookgate_tools::LazyTables;

use super::setup::Folder;
use super::spec::{AgentSpec, Capabilities};
use crate::event::Hook;

pub static SPEC: AgentSpec = AgentSpec {
    name: "opencode",
    about: "OpenCode 1 or 2, through a plugin",
    // That is a project's folder. `setup` finds the user's own.
    folder: Folder { name: ".opencode", variable: "OPENCODE_CONFIG_DIR" },
    // A config at the top of a project counts too. Any plugin or tool runs inside OpenCode, beside hookgate's.
    registrations: &[
        "../opencode.json",
        "../opencode.jsonc",
        "config.json",
        "plugin",
        "plugins",
        "tool",
        "tools",
        setup::PLUGIN,
    ],
    capabilities: Capabilities {
        // Version 1 has no way to. The dialog of version 2 hides the reason, and can answer itself.
        ask: false,
        resume: true,
        commands: true,
        own_heartbeat: false,
        // It sets no limit of its own.
        retries: 12,
        rewrites: &[Hook::ContextFile, Hook::AfterToolCall],
    },
    limitations: &[
        (Hook::BeforeToolCall, "cannot ask, so it denies with an approval code"),
        (Hook::AfterToolCall, "cannot replace the result of a call that failed, in version 1"),
        (Hook::BeforeFinalize, "cannot send an answer back under `opencode run`, in version 1"),
    ],
    tools: LazyTables::new(&[include_str!("tools.toml")]),
    programs: LazyTables::new(&[include_str!("programs.toml")]),
    shell_tool: "bash",
    incidental_arguments: &[],
    conventions: include_str!("conventions.toml"),
    integration: &setup::OpenCode,
    history: &history::Sessions,
    adapter: None,
};
