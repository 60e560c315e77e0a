//! Agents that start a process at each event. They share a payload format, but fill it in
//! differently, and the same reply means different things to them: an adapter holds the
//! differences.

pub mod context_files;
mod payload;
mod reply;
pub mod results;
pub mod transcript;

use std::path::{Path, PathBuf};

use serde_json::Value;

pub use self::payload::{Input, Payload, Stage};
pub use self::reply::{Action, Output, Reply};
use crate::event::Status;

/// How many seconds a hook call may take. `install` gives the agent a longer timeout.
pub const DEADLINE_SECONDS: u64 = 20;

/// The text that an agent's hook prints for `reply`, if any.
pub fn encode(adapter: &dyn HookAdapter, reply: Reply, stage: Stage) -> Option<String> {
    adapter.print(reply.into_json(stage, adapter)?, stage)
}

/// Another program that runs the hooks in an agent's settings.
pub enum Guest {
    /// Its calls are read by this adapter, and judged as those of the agent with this name.
    Judged(&'static str, &'static dyn HookAdapter),
    /// It calls hookgate through hooks of its own too, and no call must count twice.
    Covered,
}

/// Something that the agent read for the model, as the call that would have read it.
pub struct Attachment {
    pub tool: &'static str,
    pub args: Value,
    pub text: String,
}

/// Reads one agent's payloads, and writes its replies. The defaults suit an agent without the
/// quirk.
pub trait HookAdapter: Sync {
    /// The provider of its models, if it has just one.
    fn provider(&self) -> Option<&'static str> {
        None
    }

    /// Who sent this payload, if the agent itself did not.
    fn guest(&self, _: &Payload) -> Option<Guest> {
        None
    }

    /// Puts into the shared fields what the agent states in another way.
    fn translate(&self, _: &mut Payload) {}

    /// What to print for a reply in the shared format.
    fn print(&self, reply: Value, _: Stage) -> Option<String> {
        Some(reply.to_string())
    }

    /// The channel of its events.
    fn channel(&self) -> Option<&'static str> {
        None
    }

    /// The answer with which the model has stopped, unless it cannot be had.
    fn answer(&self, payload: &Payload) -> Option<String> {
        Some(payload.last_assistant_message.clone().unwrap_or_default())
    }

    /// Whether a send-back returns as a prompt, which ties the next answer to its run without an id.
    fn sends_back_as_prompt(&self) -> bool {
        false
    }

    /// The project's folder, if the agent states it. A call's `cwd` is only where that call runs.
    fn workspace(&self, payload: &Payload) -> Option<String>;

    /// The tools whose relative paths start at the payload's `cwd`.
    fn tools_with_workdir(&self) -> &'static [&'static str];

    /// The path and text of each file that the agent puts into the prompt when it starts.
    fn context_files(&self, workspace: &Path) -> Vec<(PathBuf, String)>;

    /// The session that this one's transcript says it was forked from.
    fn fork_parent(&self, _: &Payload) -> Option<String> {
        None
    }

    /// How a call ended.
    fn status(&self, payload: &Payload) -> Status;

    /// Writes `action` in the agent's reply format.
    fn encode(&self, action: Action, output: &mut Output);

    /// The folders that the user has added to the project, if this row of a transcript lists them.
    fn added_folders(&self, _row: &Value) -> Option<Vec<String>> {
        None
    }

    /// Text that every such row holds, if the agent writes any.
    fn folders_marker(&self) -> Option<&'static str> {
        None
    }

    /// The added folders, for a session whose transcript does not list them.
    fn configured_folders(&self, _workspace: &Path) -> Vec<String> {
        Vec::new()
    }

    /// Has the call run with these arguments. The agent's own permission rules must still apply.
    fn encode_arguments(&self, arguments: Value, output: &mut Output);

    /// Whether the agent takes a new value for this argument of the call.
    fn can_change(&self, _: &Payload, _argument: &str) -> bool {
        true
    }

    /// Whether new arguments still apply when the user is asked about the call.
    fn changes_asked_calls(&self) -> bool {
        true
    }

    /// A call's arguments, as the tool will take them.
    fn arguments(&self, payload: &Payload) -> Value {
        payload.tool_input.clone()
    }

    /// What the agent adds to a prompt by itself.
    fn attachments(&self, _: &Payload) -> Vec<Attachment> {
        Vec::new()
    }

    /// Whether the agent began this turn by itself, with no prompt hook.
    fn is_continuation(&self, _: &Payload) -> bool {
        false
    }

    /// Why a changed settings file would end the hooks of the running session, if it would.
    fn disables_hooks(&self, _file: &Path) -> Option<String> {
        None
    }

    /// Where it writes its plans, if the user's settings may have moved that.
    fn plan_folder(&self, _workspace: Option<&Path>) -> Option<PathBuf> {
        None
    }

    /// A pattern for its memory notes, if the user's settings may have moved them.
    fn memory_notes(&self, _workspace: Option<&Path>) -> Option<String> {
        None
    }

    /// What the model reads of a call's result.
    fn result_text(&self, payload: &Payload) -> String {
        results::text(payload)
    }

    /// The model, if later payloads of this session will not name it.
    fn session_model<'a>(&self, _: &'a Payload) -> Option<&'a str> {
        None
    }

    /// The model to assume until a payload names one.
    fn default_model(&self) -> Option<&'static str> {
        None
    }

    /// The session of a subagent that has turns of its own.
    fn subagent_session<'a>(&self, _: &'a Payload) -> Option<&'a str> {
        None
    }

    /// The parent of a fork whose transcript is not written yet.
    fn infer_fork_parent(&self, _: &Payload) -> Option<String> {
        None
    }

    /// The parent of a fork, for an agent whose prompt hook may overtake the one for the start.
    fn parent_at_prompt(&self, _: &Payload) -> Option<String> {
        None
    }

    /// The text of a call that will later arrive as if the user had typed it.
    fn scheduled_prompt<'a>(&self, _: &'a Payload) -> Option<&'a str> {
        None
    }

    /// The chat command that the user has given through one of the agent's own dialogs.
    fn dialog_command(&self, _: &Payload) -> Option<&'static str> {
        None
    }

    /// The calls that fired no hook, from byte `start` of the transcript on.
    fn unhooked_calls(&self, _transcript: &Path, _start: u64) -> Option<transcript::UnhookedCalls> {
        None
    }
}
