//! Cursor, which runs the hooks in Claude Code's settings with payloads and replies of its own. Its
//! calls are put into Claude Code's terms. This follows its documentation: no test runs Cursor.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::SPEC;
use crate::agents::adapter::{Action, Guest, HookAdapter, Output, Payload, Stage, results};
use crate::agents::history::{owned, unquoted};
use crate::agents::setup::Inspection;
use crate::event::Status;

const STAGES: [(&str, Stage); 5] = [
    ("sessionStart", Stage::SessionStart),
    ("beforeSubmitPrompt", Stage::UserPromptSubmit),
    ("preToolUse", Stage::PreToolUse),
    ("postToolUse", Stage::PostToolUse),
    ("stop", Stage::Stop),
];

pub fn as_guest(payload: &Payload) -> Option<Guest> {
    let is_cursor = payload.field("cursor_version").is_string()
        || STAGES.iter().any(|(name, _)| *name == payload.hook_event_name);
    is_cursor.then_some(Guest::Judged(SPEC.name, &Cursor))
}

/// Tells somebody who has Cursor how little of it is guarded.
pub fn inspect(found: &mut Inspection) {
    if std::env::home_dir().is_some_and(|home| home.join(".cursor").is_dir()) {
        found.warning(
            "Cursor may run these hooks too. Its prompts and tool calls are then checked, but its \
             answers are not, and a call that needs you is refused with an approval code",
            "to see whether it does, look in this report for hooks that fired on cursor",
        );
    }
}

struct Cursor;

impl HookAdapter for Cursor {
    fn channel(&self) -> Option<&'static str> {
        Some("cursor")
    }

    fn translate(&self, payload: &mut Payload) {
        if let Some((_, stage)) = STAGES.iter().find(|(name, _)| *name == payload.hook_event_name) {
            payload.hook_event_name = stage.as_str().into();
        }
        payload.session_id = owned(payload.field("conversation_id")).or(payload.session_id.take());
        // It runs a call that a hook asks about.
        payload.permission_mode = Some("dontAsk".into());
        payload.tool_name = payload.tool_name.take().map(|tool| match tool.as_str() {
            "Shell" => "Bash".into(),
            "List" => "LS".into(),
            // It does not name the server.
            _ => tool.strip_prefix("MCP:").map_or(tool.clone(), |name| format!("mcp__any__{name}")),
        });
        payload.tool_input = unquoted(&payload.tool_input);
        payload.tool_response = unquoted(payload.field("tool_output"));
        let of_shell = ["working_directory", "cwd"].iter().filter(|_| payload.tool() == "Bash");
        payload.cwd = (of_shell.filter_map(|name| owned(&payload.tool_input[name])).next())
            .or(payload.cwd.clone().filter(|cwd| !cwd.is_empty()))
            .or(self.workspace(payload));
    }

    fn workspace(&self, payload: &Payload) -> Option<String> {
        owned(&payload.field("workspace_roots")[0])
    }

    fn tools_with_workdir(&self) -> &'static [&'static str] {
        &["Bash"]
    }

    /// A file tool's path is found under either name.
    fn arguments(&self, payload: &Payload) -> Value {
        let mut arguments = payload.tool_input.clone();
        let (from, to) = match payload.tool() {
            "Read" | "Write" | "Delete" => ("path", "file_path"),
            "Grep" | "LS" => ("file_path", "path"),
            _ => return arguments,
        };
        if let Some(all) = arguments.as_object_mut()
            && let Some(path) = all.get(from).cloned()
        {
            all.entry(to).or_insert(path);
        }
        arguments
    }

    fn can_change(&self, payload: &Payload, argument: &str) -> bool {
        !matches!(argument, "path" | "file_path") || payload.tool_input.get(argument).is_some()
    }

    /// It would not show the user a warning about one.
    fn context_files(&self, _: &Path) -> Vec<(PathBuf, String)> {
        Vec::new()
    }

    fn status(&self, payload: &Payload) -> Status {
        match payload.tool_response["exitCode"].as_i64() {
            _ if results::has_failed(payload) => Status::Error,
            None if payload.tool() == "Bash" => Status::Unknown,
            None | Some(0) => Status::Ok,
            Some(_) => Status::Error,
        }
    }

    fn result_text(&self, payload: &Payload) -> String {
        match payload.tool_response["output"].as_str() {
            Some(output) => results::fitted(output),
            None => results::text(payload),
        }
    }

    /// Only a hook that Claude Code's settings cannot name gets the answer.
    fn answer(&self, _: &Payload) -> Option<String> {
        None
    }

    fn encode_arguments(&self, arguments: Value, output: &mut Output) {
        output.set("updated_input", arguments);
    }

    fn encode(&self, action: Action, output: &mut Output) {
        match action {
            Action::Ask(reason) | Action::Deny(reason) => {
                let reason = Value::from(output.for_display(&reason));
                output.set("permission", "deny".into());
                output.set("user_message", reason.clone());
                output.set("agent_message", reason);
            }
            Action::Answer(text) => {
                output.set("continue", false.into());
                output.set("user_message", output.for_display(&text).into());
            }
            Action::Replace { text, .. } => output.add_beside_result(&text, "Cursor"),
            Action::Revise(_) | Action::KeepSettings(_) => {}
        }
    }

    /// It shows the user nothing but a refusal, so the model is asked to pass a notice on.
    fn print(&self, reply: Value, stage: Stage) -> Option<String> {
        let mut reply: Map<String, Value> = serde_json::from_value(reply).ok()?;
        let notes =
            reply.remove("hookSpecificOutput").and_then(|it| owned(&it["additionalContext"]));
        let notice = reply.remove("systemMessage").as_ref().and_then(owned);
        let notice = notice.map(|notice| format!("Tell the user: {notice}"));
        let context: Vec<_> = notes.into_iter().chain(notice).collect();
        if !context.is_empty() {
            reply.insert("additional_context".into(), context.join("\n\n").into());
        }
        if stage == Stage::UserPromptSubmit {
            reply.entry("continue").or_insert(true.into());
        }
        (stage != Stage::Stop && !reply.is_empty()).then(|| Value::from(reply).to_string())
    }
}
