//! Claude Code's hook payloads and replies.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{SPEC, attachments, cursor, settings, transcript, workspace};
use crate::agents::adapter::context_files::Search;
use crate::agents::adapter::{
    self, Action, Attachment, Guest, HookAdapter, Output, Payload, Stage, results,
};
use crate::agents::conventions::folder_pattern;
use crate::agents::copilot;
use crate::event::Status;

const CONTEXT_FILES: [&str; 5] =
    ["CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", ".claude/CLAUDE.md", ".claude/rules"];

pub struct ClaudeCode;

impl HookAdapter for ClaudeCode {
    fn provider(&self) -> Option<&'static str> {
        Some("anthropic")
    }

    fn guest(&self, payload: &Payload) -> Option<Guest> {
        cursor::as_guest(payload).or_else(|| copilot::as_guest(payload))
    }

    fn workspace(&self, payload: &Payload) -> Option<String> {
        workspace::of(payload)?.into_os_string().into_string().ok()
    }

    fn tools_with_workdir(&self) -> &'static [&'static str] {
        &["Bash", "Monitor", "Glob", "Grep"]
    }

    fn attachments(&self, payload: &Payload) -> Vec<Attachment> {
        attachments::of_prompt(payload)
    }

    fn disables_hooks(&self, file: &Path) -> Option<String> {
        // The same hook reports a changed skill.
        if file.extension()? != "json" || !file.is_file() {
            return None;
        }
        let bytes = std::fs::read(file).ok()?;
        match settings::parse(&bytes) {
            Ok(settings) if settings["disableAllHooks"] == true => {
                Some("it sets `disableAllHooks`".into())
            }
            Ok(_) => None,
            Err(error) => {
                let text = String::from_utf8_lossy(&bytes).replace('\0', "");
                let registers = text.contains(&format!(" hook {}", SPEC.name));
                registers.then(|| format!("Claude Code cannot use the file, because {error:#}"))
            }
        }
    }

    fn plan_folder(&self, workspace: Option<&Path>) -> Option<PathBuf> {
        settings::plan_folder(workspace)
    }

    /// This list has those of the settings, of `--add-dir` and of `/add-dir`.
    fn added_folders(&self, row: &Value) -> Option<Vec<String>> {
        let list = row.pointer("/attachment/snapshot/additionalWorkingDirectories")?;
        Some(adapter::transcript::texts(list).collect())
    }

    fn folders_marker(&self) -> Option<&'static str> {
        Some("\"additionalWorkingDirectories\"")
    }

    fn configured_folders(&self, workspace: &Path) -> Vec<String> {
        settings::added_folders(workspace)
    }

    fn memory_notes(&self, workspace: Option<&Path>) -> Option<String> {
        Some(match settings::memory_folder(workspace) {
            Some(folder) => format!("{}/*.md", folder_pattern(&folder)),
            None => format!("{}/projects/*/memory/*.md", folder_pattern(&SPEC.folder.path().ok()?)),
        })
    }

    fn context_files(&self, workspace: &Path) -> Vec<(PathBuf, String)> {
        let own_folder = SPEC.folder.path().ok();
        let mut search = Search::following(imports);
        for name in CONTEXT_FILES {
            for folder in workspace.ancestors() {
                search.add(&folder.join(name));
            }
            if let Some(folder) = &own_folder {
                search.add(&folder.join(name.trim_start_matches(".claude/")));
            }
        }
        if let Some(folder) = settings::memory_folder(Some(workspace)) {
            search.add(&folder.join("MEMORY.md"));
        } else if let Some(folder) = own_folder {
            // Claude Code's memory file, which it keeps for each repository, or else for each
            // folder.
            let repository = workspace.ancestors().find(|folder| folder.join(".git").exists());
            for project in repository.into_iter().chain([workspace]) {
                let name = workspace::storage_name(project);
                search.add(&folder.join("projects").join(name).join("memory/MEMORY.md"));
            }
        }
        search.files
    }

    fn fork_parent(&self, payload: &Payload) -> Option<String> {
        adapter::transcript::other_session(payload, &["/forkedFrom/sessionId", "/requestSessionId"])
    }

    fn infer_fork_parent(&self, payload: &Payload) -> Option<String> {
        transcript::parent_by_last_answer(payload)
    }

    fn status(&self, payload: &Payload) -> Status {
        let response = &payload.tool_response;
        if results::has_failed(payload) || response["interrupted"] == true {
            Status::Error
        } else if response["backgroundTaskId"].is_string() {
            Status::Unknown
        } else {
            Status::Ok
        }
    }

    fn result_text(&self, payload: &Payload) -> String {
        // An edit's result holds the whole file, and an image's holds base64. The model reads
        // neither as text.
        let is_edit = matches!(payload.tool(), "Edit" | "Write" | "NotebookEdit");
        let is_image = payload.tool_response.pointer("/file/base64").is_some();
        if payload.stage() == Stage::PostToolUse && (is_edit || is_image) {
            return String::new();
        }
        results::text(payload)
    }

    fn session_model<'a>(&self, payload: &'a Payload) -> Option<&'a str> {
        payload.model().filter(|_| payload.agent_id.is_none())
    }

    fn default_model(&self) -> Option<&'static str> {
        Some("claude")
    }

    fn scheduled_prompt<'a>(&self, payload: &'a Payload) -> Option<&'a str> {
        let schedules = matches!(payload.tool(), "ScheduleWakeup" | "CronCreate");
        payload.tool_input["prompt"].as_str().filter(|_| schedules)
    }

    fn dialog_command(&self, payload: &Payload) -> Option<&'static str> {
        // This tool succeeds only when the user accepts the plan.
        let accepts_plan = payload.stage() == Stage::PostToolUse
            && payload.tool() == "ExitPlanMode"
            && payload.agent_id.is_none()
            && payload.tool_response["awaitingLeaderApproval"] != true;
        accepts_plan.then_some("/plan approve")
    }

    /// With no decision beside it: `allow` would skip the user's permission rules.
    fn encode_arguments(&self, arguments: Value, output: &mut Output) {
        output.set_for_stage("updatedInput", arguments);
    }

    fn encode(&self, action: Action, output: &mut Output) {
        match action {
            Action::Ask(reason) => output.permission("ask", &reason),
            Action::Deny(reason) => output.permission("deny", &reason),
            // A blocked prompt would go back into the input box, in front of the user's next one.
            Action::Answer(text) => output.stop(&text),
            Action::Revise(text) | Action::KeepSettings(text) => {
                output.block(output.for_display(&text))
            }
            Action::Replace { text, response } => match reshape(response, &text) {
                Some(response) => output.set_for_stage("updatedToolOutput", response),
                None => output.add_beside_result(&text, "Claude Code"),
            },
        }
    }
}

/// The tool's response with `text` in place of its own. Claude Code ignores any other shape.
fn reshape(mut response: Value, text: &str) -> Option<Value> {
    let Some(pointer) = results::text_pointer(&response) else {
        // Guards were given the whole response as JSON.
        let keys = |value: &Value| value.as_object().map(|all| Vec::from_iter(all.keys().cloned()));
        let new = serde_json::from_str(text).ok()?;
        return (response.is_object() && keys(&new) == keys(&response)).then_some(new);
    };
    let slot = response.pointer_mut(pointer)?;
    *slot = if slot.is_array() { json!([{ "type": "text", "text": text }]) } else { json!(text) };
    if let Some(errors) = response.get_mut("stderr") {
        *errors = json!("");
    }
    Some(response)
}

/// The files that a context file imports with `@path`.
fn imports(file: &Path, text: &str) -> Vec<PathBuf> {
    let import = |word: &str| {
        let name = word.strip_prefix('@')?.split('#').next()?;
        match name.strip_prefix("~/") {
            Some(rest) => Some(std::env::home_dir()?.join(rest)),
            None => Some(file.parent()?.join(name)),
        }
    };
    text.split_whitespace().filter_map(import).filter(|path| path.is_file()).collect()
}
