//! Log entries as the page shows them, and the queues in which they wait to be read.

use std::cmp::Reverse;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::builtin_guards::TIER;
use super::report;
use super::subjects::{Flag, Subject, Subjects};
use crate::event::Hook;
use crate::store::Store;
use crate::store::decisions::{Entry, Filter};
use crate::summary::question::Question;
use crate::text;

pub(super) const PAGE: usize = 20;

/// A tier's replies, or else whatever `guard` has flagged, which need not be a reply.
#[derive(Deserialize)]
pub(super) struct Queue {
    #[serde(default)]
    tier: String,
    guard: Option<String>,
    rule: Option<String>,
    days: Option<u8>,
    /// Whether to include what has been read.
    #[serde(default)]
    all: bool,
    before: Option<i64>,
}

pub(super) fn replies() -> Filter {
    Filter::default().hook(Some(Hook::MessageSending))
}

/// The tier `none` holds the replies that have no tier but were flagged.
pub(super) fn of_tier(tier: &str) -> Filter {
    match tier {
        "none" => replies().flagged().without_fact(TIER),
        tier => replies().fact(TIER, Some(tier)),
    }
}

impl Queue {
    pub fn page(&self, store: &Store) -> Result<Value> {
        let mut ids = match &self.guard {
            Some(guard) => self.flagged_by(guard, store)?,
            None => {
                let filter = of_tier(&self.tier).before(self.before);
                store.newest_ids(&if self.all { filter } else { filter.unreviewed() }, PAGE + 1)?
            }
        };
        let next = (ids.len() > PAGE).then(|| ids[PAGE - 1]);
        ids.truncate(PAGE);
        let entries = ids.into_iter().map(|id| present_with_prompt(store, &store.entry(id)?));
        Ok(json!({ "entries": entries.collect::<Result<Vec<_>>>()?, "next": next }))
    }

    /// One entry for each thing that the guard's figures count as flagged, newest first.
    fn flagged_by(&self, guard: &str, store: &Store) -> Result<Vec<i64>> {
        let since = self.days.map(report::start).transpose()?;
        let filter = Filter::default().since(since).flagged_stopped_or_answer();
        let entry = |subject: &Subject| {
            let is_wanted = |flag: &&Flag| {
                flag.guard == guard
                    && self.rule.as_ref().is_none_or(|rule| flag.rule == *rule)
                    && (self.all || !subject.is_read(flag))
            };
            subject.flags.iter().filter(is_wanted).map(|flag| flag.entry).max()
        };
        let mut ids =
            Vec::from_iter(Subjects::read(store, &filter, |_| {})?.all.iter().flat_map(entry));
        ids.retain(|id| self.before.is_none_or(|before| *id < before));
        ids.sort_unstable_by_key(|id| Reverse(*id));
        Ok(ids)
    }
}

/// An entry with its marks, and the owner's answer if it asked them.
pub(super) fn present(store: &Store, entry: &Entry) -> Result<Value> {
    let mut shown = json!(entry);
    shown["marks"] = json!(store.marks_between(entry.id, entry.id)?);
    shown["question"] = json!(Question::of(store, entry)?);
    Ok(shown)
}

pub(super) fn present_with_prompt(store: &Store, entry: &Entry) -> Result<Value> {
    let prompts =
        Filter::run_of(entry).hook(Some(Hook::BeforePromptBuild)).before(Some(entry.id + 1));
    let prompt = store.newest(&prompts, 1)?.pop();
    let mut shown = present(store, entry)?;
    shown["prompt"] = json!(prompt.map(|prompt| text::one_line(prompt.event.text(), 400)));
    Ok(shown)
}
