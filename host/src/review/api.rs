//! What the page asks for. These routes are the page's own, and may change with it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::builtin_guards::{TAINT, TIER};
use super::{case, pending, report};
use crate::event::Hook;
use crate::home::Home;
use crate::runtime::Runtime;
use crate::store::decisions::{Entry, Filter};
use crate::store::marks::NewMark;
use crate::sync::Unpoisoned;
use crate::text;

const PAGE: usize = 20;
const MAX_TIMELINE: usize = 1000;

/// By tier.
#[derive(Clone, Default)]
struct Counts {
    unreviewed: BTreeMap<&'static str, usize>,
    newest: BTreeMap<&'static str, Option<i64>>,
}

struct Desk {
    runtime: Arc<Runtime>,
    home: Home,
    /// Counting scans the log, so counts are kept until there is a new reply or mark.
    counts: Mutex<Option<(Vec<i64>, Counts)>>,
}

type Shared = State<Arc<Desk>>;

#[derive(Deserialize)]
struct Choice {
    #[serde(default)]
    tier: String,
    #[serde(default)]
    all: bool,
    before: Option<i64>,
    days: Option<u8>,
}

pub(super) fn router(runtime: Arc<Runtime>, home: Home) -> Router {
    Router::new()
        .route("/summary", get(|desk: Shared| work(desk, Desk::summary)))
        .route(
            "/replies",
            get(|desk: Shared, Query(choice)| work(desk, move |desk| desk.replies(&choice))),
        )
        .route(
            "/runs",
            get(|desk: Shared, Query(choice)| work(desk, move |desk| desk.runs(&choice))),
        )
        .route(
            "/runs/{entry}",
            get(|desk: Shared, Path(id)| work(desk, move |desk| desk.timeline(id))),
        )
        .route(
            "/guards",
            get(|desk: Shared, Query(choice)| work(desk, move |desk| desk.guards(&choice))),
        )
        .route(
            "/pending",
            get(|desk: Shared| work(desk, |desk| pending::list(&desk.runtime).map(Json)))
                .post(|desk: Shared, Json(answer)| work(desk, move |desk| desk.answer(&answer))),
        )
        .route(
            "/marks",
            get(|desk: Shared| work(desk, |desk| desk.runtime.store().complaints().map(Json)))
                .post(|desk: Shared, Json(mark)| work(desk, move |desk| desk.mark(&mark))),
        )
        .route(
            "/marks/{id}",
            delete(|desk: Shared, Path(id)| work(desk, move |desk| desk.unmark(id))),
        )
        .route(
            "/marks/{id}/case",
            get(|desk: Shared, Path(id)| work(desk, move |desk| case::export(&desk.runtime, id))),
        )
        .with_state(Arc::new(Desk { runtime, home, counts: Mutex::default() }))
}

/// Runs a job that blocks. Its error goes to the reviewer as plain text.
async fn work<T: IntoResponse>(
    State(desk): Shared,
    job: impl FnOnce(&Desk) -> Result<T> + Send + 'static,
) -> Response {
    let done = tokio::task::spawn_blocking(move || job(&desk).map(T::into_response)).await;
    done.unwrap_or_else(|panic| Err(panic.into()))
        .unwrap_or_else(|error| (StatusCode::CONFLICT, format!("{error:#}")).into_response())
}

fn replies() -> Filter {
    Filter::default().hook(Some(Hook::MessageSending))
}

/// Without a tier, a reply is worth reading only if a guard flagged it.
fn queue(tier: &str) -> Filter {
    match tier {
        "none" => replies().flagged().without_fact(TIER),
        tier => replies().fact(TIER, Some(tier)),
    }
}

impl Desk {
    fn counts(&self) -> Result<Counts> {
        let store = self.runtime.store();
        let mut kept = self.counts.lock().unpoisoned();
        let latest = store.newest_ids(&replies(), 1)?;
        if let Some((_, counts)) = kept.as_ref().filter(|(counted, _)| *counted == latest) {
            return Ok(counts.clone());
        }
        let mut counts = Counts::default();
        for tier in ["A", "B", "none"] {
            let ids = store.newest_ids(&queue(tier).unreviewed(), usize::MAX)?;
            counts.unreviewed.insert(tier, ids.len());
            counts.newest.insert(tier, ids.first().copied());
        }
        *kept = Some((latest, counts.clone()));
        Ok(counts)
    }

    fn summary(&self) -> Result<Json<Value>> {
        let paused = self.home.paused_until().map(|until| {
            let until = until.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%F %R");
            format!("Every guard is paused until {until}. `hookgate resume` ends the pause.")
        });
        let refused = self.runtime.refusal().map(|why| {
            format!("The last good config is serving, because the new one was refused: {why}")
        });
        let generation = self.runtime.generation();
        let guards = generation
            .guards
            .iter()
            .map(|guard| json!({ "name": guard.name, "rules": guard.description.rules }));
        let counts = self.counts()?;
        Ok(Json(json!({
            "queue": counts.unreviewed,
            "newest": counts.newest,
            "pending": pending::list(&self.runtime)?.len(),
            "notices": Vec::from_iter(paused.into_iter().chain(refused)),
            "guards": Vec::from_iter(guards),
        })))
    }

    /// An entry as the page shows it, with its marks.
    fn present(&self, entry: &Entry) -> Result<Value> {
        let mut shown = json!(entry);
        shown["marks"] = json!(self.runtime.store().marks_between(entry.id, entry.id)?);
        Ok(shown)
    }

    fn present_with_prompt(&self, entry: &Entry) -> Result<Value> {
        let prompts =
            Filter::run_of(entry).hook(Some(Hook::BeforePromptBuild)).before(Some(entry.id + 1));
        let prompt = self.runtime.store().newest(&prompts, 1)?.pop();
        let mut shown = self.present(entry)?;
        shown["prompt"] = json!(prompt.map(|prompt| text::one_line(prompt.event.text(), 400)));
        Ok(shown)
    }

    fn replies(&self, choice: &Choice) -> Result<Json<Value>> {
        let filter = queue(&choice.tier).before(choice.before);
        let filter = if choice.all { filter } else { filter.unreviewed() };
        let mut entries = self.runtime.store().newest(&filter, PAGE + 1)?;
        let next = (entries.len() > PAGE).then(|| entries[PAGE - 1].id);
        entries.truncate(PAGE);
        let entries: Vec<_> =
            entries.iter().map(|entry| self.present_with_prompt(entry)).collect::<Result<_>>()?;
        Ok(Json(json!({ "entries": entries, "next": next })))
    }

    fn runs(&self, choice: &Choice) -> Result<Json<Value>> {
        let tallies = self.runtime.store().runs(choice.before.unwrap_or(i64::MAX), PAGE + 1)?;
        let next = (tallies.len() > PAGE).then(|| tallies[PAGE - 1].first.id);
        let mut runs = Vec::new();
        for tally in tallies.iter().take(PAGE) {
            let mut run = json!(tally);
            run["first"] = self.present_with_prompt(&tally.first)?;
            runs.push(run);
        }
        Ok(Json(json!({ "runs": runs, "next": next })))
    }

    fn timeline(&self, id: i64) -> Result<Json<Value>> {
        let store = self.runtime.store();
        let entries = store.oldest(&Filter::run_of(&store.entry(id)?), MAX_TIMELINE)?;
        let first = entries.first().context("this run has just expired")?;
        let earlier = Filter::family_of(first).before(Some(first.id)).fact(TAINT, None);
        let is_tainted = |entry: &Entry| {
            !matches!(entry.outcome.facts.get(TAINT), None | Some(Value::Null | Value::Bool(false)))
        };
        Ok(Json(json!({
            "entries": entries.iter().map(|entry| self.present(entry)).collect::<Result<Vec<_>>>()?,
            "truncated": entries.len() == MAX_TIMELINE,
            "taint_fact": TAINT,
            "tainted_by": store.newest(&earlier, 1)?.pop().filter(is_tainted),
        })))
    }

    fn guards(&self, choice: &Choice) -> Result<Json<report::Report>> {
        report::build(&self.runtime, choice.days.unwrap_or(7)).map(Json)
    }

    fn answer(&self, answer: &pending::Answer) -> Result<Json<Value>> {
        Ok(Json(json!({ "reply": pending::answer(&self.runtime, answer)? })))
    }

    fn mark(&self, mark: &NewMark) -> Result<Json<Value>> {
        let mark = self.runtime.store().add_mark(mark)?;
        *self.counts.lock().unpoisoned() = None;
        Ok(Json(json!(mark)))
    }

    fn unmark(&self, id: i64) -> Result<Json<bool>> {
        let store = self.runtime.store();
        let (mark, _) = store.marked_history(id)?;
        let removed = store.remove_mark(mark.entry, mark.finding)?;
        *self.counts.lock().unpoisoned() = None;
        Ok(Json(removed))
    }
}
