//! The summary of the decision log, which also knows what the owner answered.

use anyhow::Result;

use super::{Answered, Summary, causes};
use crate::event::{Approval, Hook, Role, Status};
use crate::outcome::Verdict;
use crate::store::Store;
use crate::store::contents::Contents;
use crate::store::decisions::{Entry, Filter};

const PAGE: usize = 256;
/// How many entries that hold a call's id or code are looked at for its answer.
const MAX_CANDIDATES: usize = 16;

impl Summary {
    /// Adds the entries that match. Their answers count whether or not those match too.
    pub fn add_log(&mut self, store: &Store, filter: &Filter) -> Result<()> {
        let mut answered = Answered::default();
        let mut after = None;
        loop {
            let page =
                store.oldest(&filter.clone().flagged_stopped_or_answer().after(after), PAGE)?;
            let Some(last) = page.last() else { break };
            after = Some(last.id);
            for entry in page {
                let Entry { event, outcome, call, steps, .. } = entry.clone();
                let decision = Contents { event, outcome, call, steps };
                let is_stop = entry.event.hook == Hook::BeforeToolCall
                    && entry.outcome.verdict != Verdict::Allow;
                if is_stop && causes::is_question(&decision) {
                    *match is_approved(store, &entry)? {
                        Some(true) => &mut answered.yes,
                        Some(false) => &mut answered.no,
                        None => &mut answered.unknown,
                    } += 1;
                }
                self.add(decision);
            }
        }
        // Most calls pass, and are counted without being read.
        self.calls =
            store.newest_ids(&filter.clone().hook(Some(Hook::BeforeToolCall)), usize::MAX)?.len();
        self.answered = Some(answered);
        Ok(())
    }
}

fn is_approved(store: &Store, question: &Entry) -> Result<Option<bool>> {
    let later = Filter::session_tree_of(question).after(Some(question.id));
    if question.outcome.verdict == Verdict::Ask {
        by_result(store, question, later)
    } else {
        by_code(store, question, later)
    }
}

/// An agent that asks by itself tells the answer with the call's end.
fn by_result(store: &Store, question: &Entry, later: Filter) -> Result<Option<bool>> {
    let asked = &question.event;
    let ends = later.hook(Some(Hook::AfterToolCall)).tool(asked.tool.as_deref());
    let ends = store.oldest(&ends.event_holds(asked.call_id.as_deref()), MAX_CANDIDATES)?;
    let end = ends.into_iter().map(|entry| entry.event).find(|end| {
        let is_same = asked.call_id.is_some() || end.args.is_null() || end.args == asked.args;
        end.call_id == asked.call_id && is_same
    });
    Ok(end.and_then(|end| match (end.approval, end.status) {
        (Some(Approval::Refused), _) | (_, Some(Status::Blocked)) => Some(false),
        (Some(_), _) | (None, None | Some(Status::Ok)) => Some(true),
        // A question that timed out looks like an error.
        _ => None,
    }))
}

/// Otherwise the owner answers with a command that names the call's code.
fn by_code(store: &Store, question: &Entry, later: Filter) -> Result<Option<bool>> {
    let reason = question.outcome.reason.as_deref().unwrap_or_default();
    let Some(code) = reason.rsplit_once("hookgate approve ").and_then(|(_, rest)| rest.get(..6))
    else {
        return Ok(None);
    };
    let entries = store.oldest(&later.event_holds(Some(code)), MAX_CANDIDATES)?;
    Ok(entries.iter().find_map(|Entry { event, outcome, .. }| {
        let is_command = matches!(event.hook, Hook::Command | Hook::BeforePromptBuild);
        if !is_command || event.role() != Role::Owner {
            None
        } else if outcome.resume.is_some() {
            Some(true)
        } else {
            outcome.text.as_ref()?.starts_with("Rejected").then_some(false)
        }
    }))
}
