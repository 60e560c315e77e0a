//! OpenClaw, which loads the JavaScript plugin in `plugin/`.

mod setup;

use hookgate_tools::LazyTables;

use super::setup::Folder;
use super::spec::{AgentSpec, Capabilities, Header, Markers, Paths, Span};
use crate::event::Hook;

const EXTERNAL_START: &str = "<<<EXTERNAL_UNTRUSTED_CONTENT";
const EXTERNAL_END: &str = "<<<END_EXTERNAL_UNTRUSTED_CONTENT";

pub static SPEC: AgentSpec = AgentSpec {
    name: "openclaw",
    about: "OpenClaw, through a plugin",
    folder: Folder { name: ".openclaw", variable: "OPENCLAW_STATE_DIR" },
    registrations: &[setup::CONFIG, setup::PLUGIN],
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
    incidental_arguments: &["timeout", "yieldMs"],
    paths: Paths {
        steering: &["SOUL.md", "HOOK.md", ".openclaw", "openclaw.json"],
        steering_at_root: &[
            "IDENTITY.md",
            "USER.md",
            "TOOLS.md",
            "HEARTBEAT.md",
            "BOOT.md",
            "BOOTSTRAP.md",
        ],
        memory: &["MEMORY.md", "memory/**/*.md"],
        memory_in_prompt: &["MEMORY.md"],
        inboxes: &["media/inbound"],
    },
    markers: Markers {
        prompt_tags: &[],
        silent_replies: &["NO_REPLY", "HEARTBEAT_OK"],
        heartbeat_replies: &["HEARTBEAT_OK"],
        external: &[
            Span::new("SECURITY NOTICE: The following content", EXTERNAL_END),
            Span::new(EXTERNAL_START, EXTERNAL_END),
            Span::new(
                "[Chat messages since your last reply",
                "[Current message - respond to this]",
            ),
            Span::to_end("Forwarded message context:"),
            Span::to_end("[Forwarded from"),
        ],
        history: &[
            "Chat history since last reply",
            "Recent chat history",
            "(untrusted, for context)",
        ],
        message_starts: &["[Current message", "[Subagent Task]"],
        message_ends: &["Context: ⟦openclaw:ctx⟧"],
        added_lines: &[
            "[message_id:",
            "[media attached",
            "[Forwarded from",
            "[Replying to",
            "[Quoting",
            "[Queued ",
            "[Subagent Context]",
            "[cron:",
            "System: [",
            "System (untrusted):",
            "Current time: ",
            "Reference UTC: ",
        ],
        line_labels: &["cron:"],
        metadata_headers: &[
            Header { end: "⟦openclaw:ctx⟧", contains: None },
            Header { end: "):", contains: Some("(untrusted") },
        ],
        added_blocks: &[
            Span { unless: Some(": \""), ..Span::new("[Replying", "[/Replying]") },
            Span { unless: Some(": \""), ..Span::new("[Quoting", "[/Quoting]") },
            Span::new(EXTERNAL_START, EXTERNAL_END),
        ],
    },
    integration: &setup::OpenClaw,
    adapter: None,
};
