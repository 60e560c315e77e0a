//! Agents with no module: a user's own, and others whose files may lie in a workspace.

use super::spec::{Capabilities, Markers, Paths, Span};
use crate::event::Hook;

pub const NAME: &str = "generic";

/// An unknown agent is taken to apply everything.
pub static CAPABILITIES: Capabilities = Capabilities {
    ask: true,
    resume: true,
    commands: true,
    own_heartbeat: false,
    retries: 1000,
    rewrites: &[Hook::ContextFile, Hook::AfterToolCall, Hook::MessageSending],
};

pub static PATHS: Paths = Paths {
    steering: &[
        "AGENTS.md",
        "AGENTS.*.md",
        "GEMINI.md",
        "SKILL.md",
        "/skills",
        ".agents",
        ".cursor*",
        ".windsurf*",
        ".clinerules",
        ".gemini",
        ".mcp.json",
        "hookgate.toml",
    ],
    ..Paths::NONE
};

pub static MARKERS: Markers = Markers {
    external: &[
        Span::new("<untrusted", "</untrusted"),
        Span::new("<external>", "</external"),
        Span::new("<external ", "</external"),
        Span::new("<external_", "</external"),
    ],
    ..Markers::NONE
};
