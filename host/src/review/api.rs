//! The review page's API. Only the page uses these routes, so they may change with it.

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

struct Api {
    runtime: Arc<Runtime>,
    home: Home,
    /// Counting scans the log, so counts are kept until there is a new reply or mark.
    counts: Mutex<Option<(Vec<i64>, Counts)>>,
}

type Shared = State<Arc<Api>>;

#[derive(Deserialize)]
struct Params {
    #[serde(default)]
    tier: String,
    #[serde(default)]
    all: bool,
    before: Option<i64>,
    days: Option<u8>,
}

pub(super) fn router(runtime: Arc<Runtime>, home: Home) -> Router {
    Router::new()
        .route("/summary", get(|api: Shared| blocking(api, Api::summary)))
        .route(
            "/replies",
            get(|api: Shared, Query(params)| blocking(api, move |api| api.replies(&params))),
        )
        .route(
            "/runs",
            get(|api: Shared, Query(params)| blocking(api, move |api| api.runs(&params))),
        )
        .route(
            "/runs/{entry}",
            get(|api: Shared, Path(id)| blocking(api, move |api| api.timeline(id))),
        )
        .route(
            "/guards",
            get(|api: Shared, Query(params)| blocking(api, move |api| api.guards(&params))),
        )
        .route(
            "/pending",
            get(|api: Shared| blocking(api, |api| pending::list(&api.runtime).map(Json)))
                .post(|api: Shared, Json(answer)| blocking(api, move |api| api.answer(&answer))),
        )
        .route(
            "/marks",
            get(|api: Shared| blocking(api, |api| api.runtime.store().problem_marks().map(Json)))
                .post(|api: Shared, Json(mark)| blocking(api, move |api| api.mark(&mark))),
        )
        .route(
            "/marks/{id}",
            delete(|api: Shared, Path(id)| blocking(api, move |api| api.unmark(id))),
        )
        .route(
            "/marks/{id}/case",
            get(|api: Shared, Path(id)| blocking(api, move |api| case::export(&api.runtime, id))),
        )
        .with_state(Arc::new(Api { runtime, home, counts: Mutex::default() }))
}

/// Runs a job that blocks. Its error goes to the reviewer as plain text.
async fn blocking<T: IntoResponse>(
    State(api): Shared,
    job: impl FnOnce(&Api) -> Result<T> + Send + 'static,
) -> Response {
    let done = tokio::task::spawn_blocking(move || job(&api).map(T::into_response)).await;
    done.unwrap_or_else(|panic| Err(panic.into()))
        .unwrap_or_else(|error| (StatusCode::CONFLICT, format!("{error:#}")).into_response())
}

fn replies() -> Filter {
    Filter::default().hook(Some(Hook::MessageSending))
}

/// The replies of one tier. The tier `none` holds those that have no tier but were flagged.
fn queue(tier: &str) -> Filter {
    match tier {
        "none" => replies().flagged().without_fact(TIER),
        tier => replies().fact(TIER, Some(tier)),
    }
}

impl Api {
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

    fn replies(&self, params: &Params) -> Result<Json<Value>> {
        let filter = queue(&params.tier).before(params.before);
        let filter = if params.all { filter } else { filter.unreviewed() };
        let mut entries = self.runtime.store().newest(&filter, PAGE + 1)?;
        let next = (entries.len() > PAGE).then(|| entries[PAGE - 1].id);
        entries.truncate(PAGE);
        let entries: Vec<_> =
            entries.iter().map(|entry| self.present_with_prompt(entry)).collect::<Result<_>>()?;
        Ok(Json(json!({ "entries": entries, "next": next })))
    }

    fn runs(&self, params: &Params) -> Result<Json<Value>> {
        let summaries = self.runtime.store().runs(params.before.unwrap_or(i64::MAX), PAGE + 1)?;
        let next = (summaries.len() > PAGE).then(|| summaries[PAGE - 1].first.id);
        let mut runs = Vec::new();
        for summary in summaries.iter().take(PAGE) {
            let mut run = json!(summary);
            run["first"] = self.present_with_prompt(&summary.first)?;
            runs.push(run);
        }
        Ok(Json(json!({ "runs": runs, "next": next })))
    }

    fn timeline(&self, id: i64) -> Result<Json<Value>> {
        let store = self.runtime.store();
        let entries = store.oldest(&Filter::run_of(&store.entry(id)?), MAX_TIMELINE)?;
        let first = entries.first().context("this run has just expired")?;
        let earlier = Filter::session_tree_of(first).before(Some(first.id)).fact(TAINT, None);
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

    fn guards(&self, params: &Params) -> Result<Json<report::Report>> {
        report::build(&self.runtime, params.days.unwrap_or(7)).map(Json)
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
