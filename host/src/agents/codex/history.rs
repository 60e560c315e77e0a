//! Codex's past conversations: a rollout file for each session and each subagent.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::adapter::Codex;
use super::past_calls::PastCalls;
use super::{SPEC, transcript};
use crate::agents::adapter::HookAdapter;
use crate::agents::history::{History, Reader, Steps, items, owned, text_of, word};
use crate::event::Role;

pub struct Rollouts;

impl History for Rollouts {
    fn places(&self) -> Result<Vec<PathBuf>> {
        let folder = SPEC.folder.path()?;
        Ok(["sessions", "archived_sessions"].map(|name| folder.join(name)).into())
    }

    fn recognises(&self, row: &Value) -> bool {
        matches!(word(&row["type"]), "session_meta" | "turn_context" | "response_item")
            && row["payload"].is_object()
    }

    fn reader(&self, file: &Path) -> Box<dyn Reader> {
        Box::new(Rollout { file: file.into(), ..Rollout::default() })
    }
}

#[derive(Default)]
struct Rollout {
    file: PathBuf,
    is_fork: bool,
    turn: Option<String>,
    /// For releases that give turns no id: the first session of the history, and how often each
    /// prompt has come. A fork's copy has the same.
    first_session: String,
    prompts: BTreeMap<String, usize>,
    calls: PastCalls,
}

impl Reader for Rollout {
    fn read(&mut self, row: &Value, steps: &mut Steps) {
        let payload = &row["payload"];
        steps.set_time(&row["timestamp"]);
        if steps.context.session.is_empty() {
            self.start(Some(payload).filter(|_| row["type"] == "session_meta"), steps);
        }
        match (word(&row["type"]), word(&payload["type"])) {
            ("session_meta", _) => self.first_session = word(&payload["id"]).into(),
            ("turn_context", _) => {
                let origin = &mut steps.context.origin;
                origin.cwd = owned(&payload["cwd"]).or(origin.cwd.take());
                origin.model = owned(&payload["model"]);
                origin.folders = transcript::writable_roots(row);
            }
            ("event_msg", "task_started") => {
                steps.begin_turn();
                self.turn = owned(&payload["turn_id"]);
                steps.row = self.turn.clone().unwrap_or_default();
            }
            ("event_msg", "task_complete") => steps.end_turn(),
            ("event_msg", "turn_aborted") => steps.abort_turn(),
            ("event_msg", _) => self.calls.event(payload, steps),
            ("response_item", "message") => self.message(payload, steps),
            ("response_item", _) => self.calls.item(payload, steps),
            _ => {}
        }
    }
}

impl Rollout {
    /// Only the first description is the file's own. Any other came with a fork's history.
    fn start(&mut self, description: Option<&Value>, steps: &mut Steps) {
        let meta = description.unwrap_or(&Value::Null);
        let context = &mut steps.context;
        let subagent = &meta["source"]["subagent"];
        let spawner = &subagent["thread_spawn"]["parent_thread_id"];
        context.session = owned(&meta["id"]).unwrap_or_else(|| self.file.display().to_string());
        context.parent = [spawner, &meta["parent_thread_id"], &meta["forked_from_id"]]
            .into_iter()
            .find_map(owned);
        context.is_subagent = !subagent.is_null();
        context.origin.cwd = owned(&meta["cwd"]);
        context.origin.provider = Codex.provider().map(String::from);
        context.checkout.branch = owned(&meta["git"]["branch"]);
        context.checkout.remote = owned(&meta["git"]["repository_url"]);
        self.is_fork = meta["forked_from_id"].is_string();
    }

    fn message(&mut self, message: &Value, steps: &mut Steps) {
        if message["role"] == "assistant" && message["phase"] != "commentary" {
            steps.say(&text_of(&message["content"]));
        } else if message["role"] == "user" {
            let text = typed_text(message);
            if text.trim().is_empty() {
                return;
            }
            if self.turn.is_none() {
                let digest = crate::text::digest(&[&text]);
                let count = self.prompts.entry(digest.clone()).or_default();
                *count += 1;
                steps.row = format!("{} {digest} {count}", self.first_session);
            }
            // Ids rise with time, so a turn below the session's own came with the owner's history.
            let is_copy = self.is_fork
                && self.turn.as_ref().is_some_and(|turn| *turn < steps.context.session);
            let is_brief = steps.context.is_subagent && !is_copy;
            steps.prompt(&text, if is_brief { Role::Agent } else { Role::Owner });
        }
    }
}

/// A user's message without the parts that Codex wrote. Later releases label each part. In earlier
/// ones, Codex's are an element such as `<environment_context>`, or the text of AGENTS.md.
fn typed_text(message: &Value) -> String {
    let kinds = &message["internal_chat_message_metadata_passthrough"]["content_item_kinds"];
    let is_element = |text: &str| {
        let name = text.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
        let name = name.filter(|name| name.contains('_') || *name == "skill");
        name.is_some_and(|name| text.ends_with(&format!("</{name}>")))
    };
    let parts = items(&message["content"]).enumerate().filter_map(|(at, part)| {
        let text = part["text"].as_str()?;
        let is_typed = match kinds[at].as_str().filter(|kind| *kind != "unknown") {
            Some(kind) => kind.starts_with("user."),
            None => !is_element(text.trim()) && !text.starts_with("# AGENTS.md instructions"),
        };
        is_typed.then_some(text)
    });
    parts.collect::<Vec<_>>().join("\n")
}
