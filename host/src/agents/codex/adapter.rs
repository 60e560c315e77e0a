//! Codex's hook payloads and replies.

use std::path::{Path, PathBuf};

use super::{SPEC, transcript};
use crate::agents::adapter::context_files::Search;
use crate::agents::adapter::transcript::{UnhookedCalls, other_session};
use crate::agents::adapter::{Action, HookAdapter, Output, Payload, results};
use crate::event::Status;

pub struct Codex;

impl HookAdapter for Codex {
    fn provider(&self) -> &'static str {
        "openai"
    }

    fn workspace(&self, payload: &Payload) -> Option<String> {
        payload.workspace_cwd.clone()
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

    /// Its web search runs at the provider and fires no hook, but the results reach the model.
    fn unhooked_calls(&self, transcript: &Path, start: u64) -> Option<UnhookedCalls> {
        transcript::searches(transcript, start).ok()
    }

    /// If a reply has one key that Codex does not expect, it discards the reply and runs the call.
    fn encode(&self, action: Action, output: &mut Output) {
        match action {
            Action::Ask(reason) | Action::Deny(reason) => output.permission("deny", &reason),
            Action::Answer(text) | Action::Revise(text) => output.block(output.for_display(&text)),
            Action::Replace { text, .. } if text.trim().is_empty() => {
                output.block("[hookgate removed this result]".into());
            }
            Action::Replace { text, .. } => output.block(text),
        }
    }
}
