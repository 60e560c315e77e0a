//! What must be known of an agent.

use hookgate_tools::{LazyTables, Program, ToolEntry};
use serde::Serialize;

use super::adapter::HookAdapter;
use super::setup::{Folder, Inspection, Integration, Launch, reinstall};
use crate::event::{Event, Hook, Role};

pub struct AgentSpec {
    /// Its name in events and on the command line.
    pub name: &'static str,
    /// One line of help.
    pub about: &'static str,
    pub folder: Folder,
    /// The files that can switch its hooks off: absolute, or relative to its folder.
    pub registrations: &'static [&'static str],
    pub capabilities: Capabilities,
    /// What else guards cannot do at a hook, in the words that `doctor` prints.
    pub limitations: &'static [(Hook, &'static str)],
    pub tools: LazyTables<ToolEntry>,
    /// Its own command line.
    pub programs: LazyTables<Program>,
    /// Arguments of its shell tool that do not change what a command does.
    pub incidental_arguments: &'static [&'static str],
    pub paths: Paths,
    pub markers: Markers,
    pub integration: &'static dyn Integration,
    /// For an agent that starts `hookgate hook` at each event. Any other has a plugin.
    pub adapter: Option<&'static dyn HookAdapter>,
}

impl AgentSpec {
    /// What the agent's settings say about hookgate. A file that cannot be read is reported as a
    /// problem.
    pub fn inspect(&self, launch: &Launch) -> Inspection {
        let mut found = Inspection::default();
        if let Err(error) = self.integration.inspect(launch, &mut found) {
            let fix = format!("repair that file, then {}", reinstall(self.name));
            found.problem(format!("{error:#}"), fix);
        }
        found
    }

    pub(super) fn for_catalogue(&'static self) -> hookgate_tools::Agent {
        hookgate_tools::Agent {
            name: self.name,
            tools: &self.tools,
            programs: &self.programs,
            folder: self.folder.name,
            folder_variable: self.folder.variable,
            registrations: self.registrations,
        }
    }
}

/// What an agent can do with an outcome.
pub struct Capabilities {
    /// It can put a question about a call to the user.
    pub ask: bool,
    /// It can start a new turn.
    pub resume: bool,
    /// It has a command hook. Without one, commands arrive as prompts.
    pub commands: bool,
    /// It supplies its own heartbeat instructions.
    pub own_heartbeat: bool,
    /// How often it sends the model back in one run.
    pub retries: u32,
    /// The hooks whose new text it applies.
    pub rewrites: &'static [Hook],
}

impl Capabilities {
    /// Whether a question about this event would reach a person.
    pub fn can_ask(&self, event: &Event) -> bool {
        event.can_ask.unwrap_or(self.ask) && event.is_attended()
    }
}

/// An agent's files, for guards. The contract documents the lists under `agent_paths`.
#[derive(Serialize)]
pub struct Paths {
    pub steering: &'static [&'static str],
    pub steering_at_root: &'static [&'static str],
    pub memory: &'static [&'static str],
    pub memory_in_prompt: &'static [&'static str],
    pub inboxes: &'static [&'static str],
}

impl Paths {
    pub const NONE: Paths = Paths {
        steering: &[],
        steering_at_root: &[],
        memory: &[],
        memory_in_prompt: &[],
        inboxes: &[],
    };
}

/// What an agent adds to messages. The contract documents the lists under `agent_markers`.
#[derive(Serialize)]
pub struct Markers {
    /// The tags with which it starts prompts that no user typed, each with the author's role.
    /// Guards get only the role.
    #[serde(skip)]
    pub prompt_tags: &'static [(&'static str, Role)],
    pub silent_replies: &'static [&'static str],
    pub heartbeat_replies: &'static [&'static str],
    pub external: &'static [Span],
    pub history: &'static [&'static str],
    pub message_starts: &'static [&'static str],
    pub message_ends: &'static [&'static str],
    pub added_lines: &'static [&'static str],
    pub line_labels: &'static [&'static str],
    pub metadata_headers: &'static [Header],
    pub added_blocks: &'static [Span],
}

impl Markers {
    pub const NONE: Markers = Markers {
        prompt_tags: &[],
        silent_replies: &[],
        heartbeat_replies: &[],
        external: &[],
        history: &[],
        message_starts: &[],
        message_ends: &[],
        added_lines: &[],
        line_labels: &[],
        metadata_headers: &[],
        added_blocks: &[],
    };
}

/// Text between two markers. With no `close`, it runs to the end.
#[derive(Serialize)]
pub struct Span {
    pub open: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub close: Option<&'static str>,
    /// A line that contains this does not open the span.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unless: Option<&'static str>,
}

impl Span {
    pub const fn new(open: &'static str, close: &'static str) -> Span {
        Span { open, close: Some(close), unless: None }
    }

    pub const fn to_end(open: &'static str) -> Span {
        Span { open, close: None, unless: None }
    }
}

/// A line that heads a block of metadata.
#[derive(Serialize)]
pub struct Header {
    pub end: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contains: Option<&'static str>,
}
