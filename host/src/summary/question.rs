//! Whether a logged call was put to the owner, and what they answered.

use anyhow::Result;
use serde::Serialize;

use super::causes;
use crate::event::{Approval, Hook, Role, Status};
use crate::outcome::Verdict;
use crate::store::Store;
use crate::store::contents::Contents;
use crate::store::decisions::{Entry, Filter};

/// How many entries that hold a call's id or code are looked at for its answer.
const MAX_CANDIDATES: usize = 16;

#[derive(Serialize)]
pub struct Question {
    /// Missing if it was not answered, or the agent did not say how.
    pub answer: Option<Answer>,
}

#[derive(Serialize)]
pub struct Answer {
    pub approved: bool,
    /// The entry that tells it.
    entry: i64,
    time: jiff::Timestamp,
}

impl Question {
    pub fn of(store: &Store, entry: &Entry) -> Result<Option<Question>> {
        if entry.event.hook != Hook::BeforeToolCall || entry.outcome.verdict == Verdict::Allow {
            return Ok(None);
        }
        let Entry { event, outcome, call, steps, .. } = entry.clone();
        if !causes::is_question(&Contents { event, outcome, call, steps }) {
            return Ok(None);
        }
        let later = Filter::session_tree_of(entry).after(Some(entry.id));
        let answer = if entry.outcome.verdict == Verdict::Ask { by_result } else { by_code };
        Ok(Some(Question { answer: answer(store, entry, later)? }))
    }

    pub fn is_approved(&self) -> Option<bool> {
        self.answer.as_ref().map(|answer| answer.approved)
    }
}

/// An agent that asks by itself tells the answer with the call's end.
fn by_result(store: &Store, question: &Entry, later: Filter) -> Result<Option<Answer>> {
    let asked = &question.event;
    let ends = later.hook(Some(Hook::AfterToolCall)).tool(asked.tool.as_deref());
    let ends = store.oldest(&ends.event_holds(asked.call_id.as_deref()), MAX_CANDIDATES)?;
    let end = ends.into_iter().find(|Entry { event: end, .. }| {
        let is_same = asked.call_id.is_some() || end.args.is_null() || end.args == asked.args;
        end.call_id == asked.call_id && is_same
    });
    Ok(end.and_then(|end| {
        let approved = match (end.event.approval, end.event.status) {
            (Some(Approval::Refused), _) | (_, Some(Status::Blocked)) => false,
            (Some(_), _) | (None, None | Some(Status::Ok)) => true,
            // A question that timed out looks like an error.
            _ => return None,
        };
        Some(Answer { approved, entry: end.id, time: end.time })
    }))
}

/// Otherwise the owner answers with a command that names the call's code.
fn by_code(store: &Store, question: &Entry, later: Filter) -> Result<Option<Answer>> {
    let reason = question.outcome.reason.as_deref().unwrap_or_default();
    let Some(code) = reason.rsplit_once("hookgate approve ").and_then(|(_, rest)| rest.get(..6))
    else {
        return Ok(None);
    };
    let entries = store.oldest(&later.event_holds(Some(code)), MAX_CANDIDATES)?;
    Ok(entries.iter().find_map(|Entry { id, time, event, outcome, .. }| {
        let is_command = matches!(event.hook, Hook::Command | Hook::BeforePromptBuild);
        let approved = outcome.resume.is_some();
        let is_answer = approved || outcome.text.as_ref()?.starts_with("Rejected");
        (is_command && event.role() == Role::Owner && is_answer).then_some(Answer {
            approved,
            entry: *id,
            time: *time,
        })
    }))
}
