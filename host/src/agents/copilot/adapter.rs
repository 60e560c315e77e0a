//! Copilot's hook payloads and replies. Registered under Claude Code's names for the hooks, it sends
//! nearly Claude Code's payloads, but with no id for a call or a turn.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use super::{SPEC, settings, tools, transcript};
use crate::agents::adapter::context_files::{self, Search};
use crate::agents::adapter::transcript::UnhookedCalls;
use crate::agents::adapter::{Action, Guest, HookAdapter, Output, Payload, Stage, results};
use crate::agents::history::{items, owned, word};
use crate::event::Status;

/// Opens a send-back, which returns as a prompt. `conventions.toml` says that it is not the owner's.
pub const SEND_BACK: &str = "[Sent back by hookgate]";

const IN_PROJECT: [&str; 6] = [
    "AGENTS.md",
    "CLAUDE.md",
    "GEMINI.md",
    ".claude/CLAUDE.md",
    ".github/copilot-instructions.md",
    ".github/instructions",
];
const OF_USER: [&str; 2] = ["copilot-instructions.md", "instructions"];

/// Copilot runs the hooks in a trusted project's `.claude` folder, and so the user's own when it is
/// started in the home folder. The variable alone would also match an agent that Copilot started.
pub fn as_guest(payload: &Payload) -> Option<Guest> {
    std::env::var_os("COPILOT_CLI")?;
    let is_subagent = payload.field("parent_agent_id").is_string();
    let is_copilot = payload.field("timestamp").is_string()
        && (is_subagent
            || payload.session_id.as_deref().and_then(transcript::of_session).is_some());
    is_copilot
        .then(|| if has_own_hooks() { Guest::Covered } else { Guest::Judged(SPEC.name, &Copilot) })
}

fn has_own_hooks() -> bool {
    let text =
        SPEC.folder.path().ok().and_then(|it| context_files::read(&it.join(settings::HOOKS)));
    let file = text.and_then(|text| settings::parse_hooks(text.as_bytes()).ok());
    file.is_some_and(|file| {
        // `uninstall` leaves a hook of the user's own in this file.
        let groups = items(&file["hooks"][Stage::PreToolUse.as_str()]);
        let mut hooks = groups.flat_map(|group| items(&group["hooks"]));
        let arguments = format!(" hook {}", SPEC.name);
        file["disableAllHooks"] != true && hooks.any(|it| word(&it["command"]).contains(&arguments))
    })
}

pub struct Copilot;

impl HookAdapter for Copilot {
    fn translate(&self, payload: &mut Payload) {
        payload.tool_response = payload.field("tool_result")["text_result_for_llm"].clone();
        let workspace = Path::new(payload.cwd.as_deref().unwrap_or_default());
        payload.tool_name = payload.tool_name.as_ref().map(|tool| tools::name(tool, workspace));
        if payload.agent_id.is_some() {
            payload.session_id =
                owned(payload.field("parent_agent_id")).or(payload.session_id.take());
            // No person reads a subagent's report.
            if payload.stage() == Stage::Stop {
                payload.hook_event_name = Stage::Other.as_str().into();
            }
            return;
        }
        let of_session = || transcript::of_session(payload.session_id.as_ref()?);
        payload.transcript_path = payload.transcript_path.clone().or_else(of_session);
        let Some(path) = payload.transcript_path.as_deref() else { return };
        match payload.stage() {
            Stage::SessionStart if transcript::is_fork(path) => {
                payload.source = Some("fork".into())
            }
            Stage::UserPromptSubmit => {
                transcript::has_reached(path, payload.field("timestamp"));
                payload.model = transcript::model(path).into();
                if payload.prompt.as_ref().is_some_and(|it| transcript::is_send_back(path, it)) {
                    payload.source = Some("hook".into());
                }
            }
            Stage::PreToolUse => transcript::await_prompt(path),
            Stage::Stop if transcript::has_reached(path, payload.field("timestamp")) => {
                payload.model = transcript::model(path).into();
                payload.last_assistant_message = transcript::answer(path);
            }
            _ => {}
        }
    }

    /// The session's folder. Each command starts there, whatever the last one did.
    fn workspace(&self, payload: &Payload) -> Option<String> {
        payload.cwd.clone()
    }

    fn tools_with_workdir(&self) -> &'static [&'static str] {
        &[]
    }

    fn arguments(&self, payload: &Payload) -> Value {
        tools::arguments(&payload.tool_input)
    }

    fn can_change(&self, payload: &Payload, _: &str) -> bool {
        payload.tool_input.is_object()
    }

    fn changes_asked_calls(&self) -> bool {
        false
    }

    fn context_files(&self, workspace: &Path) -> Vec<(PathBuf, String)> {
        let mut search = Search::following(|_, _| Vec::new());
        let project = settings::project(workspace);
        for folder in workspace.ancestors().take_while(|folder| folder.starts_with(project)) {
            IN_PROJECT.iter().for_each(|name| search.add(&folder.join(name)));
        }
        if let Ok(folder) = SPEC.folder.path() {
            OF_USER.iter().for_each(|name| search.add(&folder.join(name)));
        }
        search.files
    }

    fn fork_parent(&self, payload: &Payload) -> Option<String> {
        transcript::fork_parent(payload.transcript_path.as_ref()?, payload.session_id.as_ref()?)
    }

    fn parent_at_prompt(&self, payload: &Payload) -> Option<String> {
        let is_fork = payload.transcript_path.as_deref().is_some_and(transcript::is_fork);
        is_fork.then(|| self.fork_parent(payload))?
    }

    fn unhooked_calls(&self, transcript: &Path, start: u64) -> Option<UnhookedCalls> {
        transcript::attachments(transcript, start)
    }

    fn status(&self, payload: &Payload) -> Status {
        if results::has_failed(payload) {
            Status::Error
        } else if tools::is_command(payload.tool()) {
            tools::command_status(word(&payload.tool_response))
        } else {
            Status::Ok
        }
    }

    fn result_text(&self, payload: &Payload) -> String {
        if tools::echoes_answer(payload.tool()) { String::new() } else { results::text(payload) }
    }

    fn answer(&self, payload: &Payload) -> Option<String> {
        payload.last_assistant_message.clone()
    }

    fn sends_back_as_prompt(&self) -> bool {
        true
    }

    fn session_model<'a>(&self, payload: &'a Payload) -> Option<&'a str> {
        payload.model()
    }

    fn subagent_session<'a>(&self, payload: &'a Payload) -> Option<&'a str> {
        payload.agent_id.as_deref()
    }

    /// With no decision beside it: `allow` would skip the user's permission rules.
    fn encode_arguments(&self, arguments: Value, output: &mut Output) {
        output.set_for_stage("updatedInput", arguments);
    }

    fn encode(&self, action: Action, output: &mut Output) {
        match action {
            Action::Ask(reason) => output.permission("ask", &reason),
            Action::Deny(reason) => output.permission("deny", &reason),
            Action::Answer(text) => {
                // With an empty text, the prompt would go to the model.
                let text = Some(&*text).filter(|text| !text.trim().is_empty()).unwrap_or("Done.");
                output.set("handled", true.into());
                output.set("handledBy", "hookgate".into());
                output.set("responseContent", output.for_display(text).into());
            }
            Action::Revise(text) | Action::KeepSettings(text) => {
                output.block(format!("{SEND_BACK}\n{}", output.for_display(&text)));
            }
            Action::Replace { text, response: Value::Null } => {
                output.add_beside_result(&text, "Copilot")
            }
            Action::Replace { text, .. } => {
                let text = Some(&*text).filter(|text| !text.trim().is_empty());
                let text = text.unwrap_or("[hookgate removed this result]");
                output.set(
                    "modifiedResult",
                    json!({ "resultType": "success", "textResultForLlm": text }),
                );
            }
        }
    }

    /// It shows the user nothing but lines of progress, which go before the reply.
    fn print(&self, reply: Value, _: Stage) -> Option<String> {
        let mut reply: Map<String, Value> = serde_json::from_value(reply).ok()?;
        let notice = reply.remove("systemMessage");
        let progress = notice.map(|notice| json!({ "type": "progress", "message": notice }));
        if let Some(Value::Object(mut for_stage)) = reply.remove("hookSpecificOutput") {
            reply.extend(for_stage.remove_entry("additionalContext"));
            if for_stage.len() > 1 {
                reply.insert("hookSpecificOutput".into(), for_stage.into());
            }
        }
        let lines = progress.into_iter().chain((!reply.is_empty()).then(|| reply.into()));
        Some(lines.map(|line| line.to_string()).collect::<Vec<_>>().join("\n"))
    }
}
