//! The list of runs, and one run's timeline.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::builtin_guards::TAINT;
use super::entries::{PAGE, present, present_with_prompt};
use super::subjects::Subjects;
use crate::outcome::Verdict;
use crate::store::Store;
use crate::store::decisions::{Entry, Filter};
use crate::store::overview::RunTotals;
use crate::summary::question::Question;

const MAX_TIMELINE: usize = 1000;

/// Which runs to list.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Only {
    Asked,
    Stopped,
}

#[derive(Default, Serialize)]
struct Run {
    first: Value,
    calls: i64,
    /// The calls that were put to the owner, and those of them with a known answer.
    asked: i64,
    approved: i64,
    rejected: i64,
    /// What was asked about or denied, less what the owner approved.
    stopped: i64,
    retries: i64,
    findings: usize,
}

impl Run {
    /// Nothing, if it is not among the `only` ones.
    fn of(store: &Store, totals: &RunTotals, only: Option<Only>) -> Result<Option<Run>> {
        let RunTotals { first, calls, stops, retries } = *totals;
        let first = store.entry(first)?;
        let mut run = Run { calls, retries, ..Run::default() };
        for verdict in [Verdict::Ask, Verdict::Deny].into_iter().filter(|_| stops > 0) {
            for stop in
                store.oldest(&Filter::run_of(&first).verdict(Some(verdict)), MAX_TIMELINE)?
            {
                let Some(question) = Question::of(store, &stop)? else { continue };
                run.asked += 1;
                run.approved += i64::from(question.is_approved() == Some(true));
                run.rejected += i64::from(question.is_approved() == Some(false));
            }
        }
        run.stopped = stops - run.approved;
        if let (Some(Only::Asked), 0, _) | (Some(Only::Stopped), _, 0) =
            (only, run.asked, run.stopped)
        {
            return Ok(None);
        }
        let flagged = Filter::run_of(&first).after(Some(first.id - 1)).flagged();
        let subjects = Subjects::read(store, &flagged, |_| {})?;
        run.findings = subjects.all.iter().map(|subject| subject.flags.len()).sum();
        run.first = present_with_prompt(store, &first)?;
        Ok(Some(run))
    }
}

pub(super) fn list(store: &Store, before: Option<i64>, only: Option<Only>) -> Result<Value> {
    let limit = if only.is_some() { usize::MAX } else { PAGE + 1 };
    let mut candidates = store.runs(before.unwrap_or(i64::MAX), limit)?;
    candidates.retain(|totals| only.is_none() || totals.stops > 0);
    let (mut runs, mut last) = (Vec::new(), None);
    for totals in &candidates {
        let Some(run) = Run::of(store, totals, only)? else { continue };
        if runs.len() == PAGE {
            return Ok(json!({ "runs": runs, "next": last }));
        }
        runs.push(run);
        last = Some(totals.first);
    }
    Ok(json!({ "runs": runs, "next": null }))
}

/// The run of entry `id`. Of a very long one, the part around that entry.
pub(super) fn timeline(store: &Store, id: i64) -> Result<Value> {
    let entry = match store.entry(id) {
        Ok(entry) => entry,
        Err(error) => return kept_by_mark(store, id)?.ok_or(error),
    };
    let run = Filter::run_of(&entry);
    let mut entries = store.newest(&run.clone().before(Some(id)), MAX_TIMELINE / 2)?;
    let mut truncated = entries.len() == MAX_TIMELINE / 2;
    entries.reverse();
    entries.extend(store.oldest(&run.after(Some(id - 1)), MAX_TIMELINE - entries.len())?);
    truncated |= entries.len() == MAX_TIMELINE;
    let first = entries.first().unwrap_or(&entry);
    let earlier = Filter::session_tree_of(first).before(Some(first.id)).fact(TAINT, None);
    let is_tainted = |entry: &Entry| {
        !matches!(entry.outcome.facts.get(TAINT), None | Some(Value::Null | Value::Bool(false)))
    };
    Ok(json!({
        "entries": entries.iter().map(|entry| present(store, entry)).collect::<Result<Vec<_>>>()?,
        "truncated": truncated,
        "taint_fact": TAINT,
        "tainted_by": store.newest(&earlier, 1)?.pop().filter(is_tainted),
    }))
}

/// The run up to entry `id`, from the copy that a mark on it keeps.
fn kept_by_mark(store: &Store, id: i64) -> Result<Option<Value>> {
    for mark in store.marks_between(id, id)? {
        let (_, mut entries) = store.marked_history(mark.id)?;
        let Some(marked) = entries.last().map(|entry| entry.event.clone()) else { continue };
        entries.retain(|it| it.event.session == marked.session && it.event.run == marked.run);
        let with_marks = |entry: &Entry| {
            let mut shown = json!(entry);
            shown["marks"] = json!(store.marks_between(entry.id, entry.id)?);
            Ok(shown)
        };
        return Ok(Some(json!({
            "entries": entries.iter().map(with_marks).collect::<Result<Vec<_>>>()?,
            "truncated": false,
            "expired": true,
            "taint_fact": TAINT,
        })));
    }
    Ok(None)
}
