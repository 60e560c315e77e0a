//! Codex's hook payloads and replies.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{SPEC, transcript};
use crate::agents::adapter::context_files::Search;
use crate::agents::adapter::transcript::{UnhookedCalls, other_session};
use crate::agents::adapter::{Action, HookAdapter, Output, Payload, results};
use crate::event::Status;

pub struct Codex;

impl HookAdapter for Codex {
    fn provider(&self) -> Option<&'static str> {
        Some("openai")
    }

    fn workspace(&self, payload: &Payload) -> Option<String> {
        payload.workspace_cwd.clone()
    }

    fn tools_with_workdir(&self) -> &'static [&'static str] {
        &["Bash", "apply_patch"]
    }

    /// The web tool opens a page by its address, or by an id from an earlier result. Whatever is no
    /// such id is written as a URL, so that leaving out `https://` does not hide it.
    fn arguments(&self, payload: &Payload) -> Value {
        let mut arguments = payload.tool_input.clone();
        let actions = arguments.as_object_mut().filter(|_| payload.tool() == "webrun");
        let lists = actions.into_iter().flat_map(|actions| actions.values_mut());
        for request in lists.filter_map(Value::as_array_mut).flatten() {
            if let Some(Value::String(page)) = request.get_mut("ref_id")
                && !page.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
                && !page.starts_with("http://")
                && !page.starts_with("https://")
            {
                page.insert_str(0, "https://");
            }
        }
        arguments
    }

    fn added_folders(&self, row: &Value) -> Option<Vec<String>> {
        transcript::writable_roots(row)
    }

    fn folders_marker(&self) -> Option<&'static str> {
        Some("\"turn_context\"")
    }

    fn is_continuation(&self, payload: &Payload) -> bool {
        transcript::turn_trigger(payload).is_some_and(|trigger| trigger == "goal")
    }

    fn context_files(&self, workspace: &Path) -> Vec<(PathBuf, String)> {
        let repository = workspace.ancestors().position(|folder| folder.join(".git").exists());
        let settings = SPEC.folder.path().ok();
        let mut search = Search::following(|_, _| Vec::new());
        for name in ["AGENTS.override.md", "AGENTS.md"] {
            let project = workspace.ancestors().take(repository.unwrap_or(0) + 1);
            for folder in project.chain(settings.as_deref()) {
                search.add(&folder.join(name));
            }
        }
        search.files
    }

    fn fork_parent(&self, payload: &Payload) -> Option<String> {
        other_session(payload, &["/payload/forked_from_id"])
    }

    fn status(&self, payload: &Payload) -> Status {
        let exit_code = match payload.tool() {
            _ if results::has_failed(payload) => Some(1),
            "Bash" => transcript::exit_code(payload),
            "apply_patch" => (payload.tool_response.as_str())
                .and_then(|text| text.strip_prefix("Exit code: ")?.lines().next()?.parse().ok()),
            _ => Some(0),
        };
        match exit_code {
            Some(0) => Status::Ok,
            Some(_) => Status::Error,
            None => Status::Unknown,
        }
    }

    fn subagent_session<'a>(&self, payload: &'a Payload) -> Option<&'a str> {
        payload.agent_id.as_deref()
    }

    /// An older model's web search runs at the provider and fires no hook.
    fn unhooked_calls(&self, transcript: &Path, start: u64) -> Option<UnhookedCalls> {
        transcript::searches(transcript, start).ok()
    }

    /// Codex takes new arguments only with `allow`, which skips neither its sandbox nor its
    /// approvals.
    fn encode_arguments(&self, arguments: Value, output: &mut Output) {
        output.set_for_stage("permissionDecision", "allow".into());
        output.set_for_stage("updatedInput", arguments);
    }

    fn can_change(&self, payload: &Payload, argument: &str) -> bool {
        argument == "command" || !matches!(payload.tool(), "Bash" | "apply_patch")
    }

    /// If a reply has one key that Codex does not expect, it discards the reply and runs the call.
    fn encode(&self, action: Action, output: &mut Output) {
        match action {
            Action::Ask(reason) | Action::Deny(reason) => output.permission("deny", &reason),
            Action::Answer(text) | Action::Revise(text) | Action::KeepSettings(text) => {
                output.block(output.for_display(&text))
            }
            Action::Replace { text, .. } if text.trim().is_empty() => {
                output.block("[hookgate removed this result]".into());
            }
            Action::Replace { text, .. } => output.block(text),
        }
    }
}
