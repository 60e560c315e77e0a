//! The review page's API. Only the page uses these routes, so they may change with it.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::audit::Audit;
use super::entries::{self, Queue};
use super::{allowed, case, pending, report, runs};
use crate::agents;
use crate::home::Home;
use crate::runtime::Runtime;
use crate::store::marks::{Mark, NewMark, RemovedMark};
use crate::sync::Unpoisoned;

/// How many removals of marks can be undone.
const MAX_REMOVED: usize = 16;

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
    removed: Mutex<VecDeque<RemovedMark>>,
    audit: Audit,
}

type Shared = State<Arc<Api>>;

#[derive(Deserialize)]
struct Params {
    before: Option<i64>,
    days: Option<u8>,
    only: Option<runs::Only>,
    #[serde(default)]
    timed_out: bool,
    /// The time of the mark that the page shows. A mark that replaces another keeps its id.
    time: Option<Timestamp>,
}

pub(super) fn router(runtime: Arc<Runtime>, home: Home) -> Router {
    let (counts, removed, audit) = Default::default();
    Router::new()
        .route("/summary", get(|api: Shared| blocking(api, Api::summary)))
        .route(
            "/replies",
            get(|api: Shared, Query(queue): Query<Queue>| {
                blocking(api, move |api| queue.page(&api.runtime.store()).map(Json))
            }),
        )
        .route(
            "/runs",
            get(|api: Shared, Query(Params { before, only, .. })| {
                blocking(api, move |api| runs::list(&api.runtime.store(), before, only).map(Json))
            }),
        )
        .route(
            "/runs/{entry}",
            get(|api: Shared, Path(id)| {
                blocking(api, move |api| runs::timeline(&api.runtime.store(), id).map(Json))
            }),
        )
        .route(
            "/guards",
            get(|api: Shared, Query(params)| blocking(api, move |api| api.guards(&params))),
        )
        .route(
            "/pending",
            get(|api: Shared, Query(Params { timed_out, .. })| {
                blocking(api, move |api| pending::list(&api.runtime, timed_out).map(Json))
            })
            .post(|api: Shared, Json(answer)| blocking(api, move |api| api.answer(&answer))),
        )
        .route(
            "/marks",
            get(|api: Shared| blocking(api, |api| api.runtime.store().problem_marks().map(Json)))
                .post(|api: Shared, Json(mark)| blocking(api, move |api| api.mark(&mark))),
        )
        .route(
            "/marks/{id}",
            delete(|api: Shared, Path(id), Query(Params { time, .. })| {
                blocking(api, move |api| api.unmark(id, time))
            }),
        )
        .route(
            "/marks/{id}/restore",
            post(|api: Shared, Path(id)| blocking(api, move |api| api.restore(id))),
        )
        .route(
            "/marks/{id}/ignore",
            delete(|api: Shared, Path(id)| blocking(api, move |api| api.stop_ignoring(id))),
        )
        .route(
            "/marks/{id}/case",
            get(|api: Shared, Path(id)| blocking(api, move |api| api.case(id))),
        )
        .route(
            "/allowed",
            get(|api: Shared| blocking(api, |api| allowed::list(&api.runtime).map(Json))),
        )
        .route(
            "/allowed/{code}",
            delete(|api: Shared, Path(code): Path<String>| {
                blocking(api, move |api| allowed::revoke(&api.runtime, &code).map(Json))
            }),
        )
        .route(
            "/audit",
            get(|api: Shared| blocking(api, |api| Ok(Json(api.audit.status())))).post(
                |api: Shared, Json(request)| {
                    blocking(api, move |api| api.audit.start(&api.home, request).map(Json))
                },
            ),
        )
        .with_state(Arc::new(Api { runtime, home, counts, removed, audit }))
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

impl Api {
    fn counts(&self) -> Result<Counts> {
        let store = self.runtime.store();
        let mut kept = self.counts.lock().unpoisoned();
        let latest = store.newest_ids(&entries::replies(), 1)?;
        if let Some((_, counts)) = kept.as_ref().filter(|(counted, _)| *counted == latest) {
            return Ok(counts.clone());
        }
        let mut counts = Counts::default();
        for tier in ["A", "B", "none"] {
            let ids = store.newest_ids(&entries::of_tier(tier).unreviewed(), usize::MAX)?;
            counts.unreviewed.insert(tier, ids.len());
            counts.newest.insert(tier, ids.first().copied());
        }
        *kept = Some((latest, counts.clone()));
        Ok(counts)
    }

    fn summary(&self) -> Result<Json<Value>> {
        let paused = self.home.pause_in_force().map(|pause| {
            let cap = self.runtime.generation().pause_cap();
            let which = if pause.is_for_all(cap) { "Every guard is" } else { "Guards are" };
            format!("{which} paused {}. `hookgate resume` ends the pause.", pause.in_words(cap))
        });
        let refused = self.runtime.refusal().map(|why| {
            format!("The last good config is serving, because the new one was refused: {why}")
        });
        let generation = self.runtime.generation();
        let guards = generation.guards.iter().map(|guard| {
            let locked = generation.is_locked(guard);
            json!({ "name": guard.name, "rules": guard.description.rules, "locked": locked })
        });
        let counts = self.counts()?;
        Ok(Json(json!({
            "queue": counts.unreviewed,
            "newest": counts.newest,
            "pending": pending::count(&self.runtime)?,
            "latest": self.runtime.store().latest_id()?,
            "agents": agents::ALL.map(|agent| agent.name),
            "notices": Vec::from_iter(paused.into_iter().chain(refused)),
            "guards": Vec::from_iter(guards),
        })))
    }

    fn guards(&self, params: &Params) -> Result<Json<report::Report>> {
        report::build(&self.runtime, &self.home, params.days.unwrap_or(7)).map(Json)
    }

    fn answer(&self, answer: &pending::Answer) -> Result<Json<Value>> {
        Ok(Json(json!({ "reply": pending::answer(&self.runtime, answer)? })))
    }

    fn mark(&self, mark: &NewMark) -> Result<Json<Value>> {
        let mark = self.runtime.add_mark(mark)?;
        *self.counts.lock().unpoisoned() = None;
        Ok(Json(json!(mark)))
    }

    fn stored_mark(&self, id: i64) -> Result<Mark> {
        Ok(self.runtime.store().marked_history(id)?.0)
    }

    fn unmark(&self, id: i64, time: Option<Timestamp>) -> Result<Json<bool>> {
        let mark = self.stored_mark(id)?;
        ensure!(
            time.is_none_or(|time| time == mark.time),
            "This mark has been changed since, so it was kept. Reload the page."
        );
        let Some(mark) = self.runtime.store().remove_mark(mark.entry, mark.finding)? else {
            return Ok(Json(false));
        };
        *self.counts.lock().unpoisoned() = None;
        let mut removed = self.removed.lock().unpoisoned();
        removed.push_front(mark);
        removed.truncate(MAX_REMOVED);
        Ok(Json(true))
    }

    fn restore(&self, id: i64) -> Result<Json<Mark>> {
        let mut removed = self.removed.lock().unpoisoned();
        let at = removed.iter().position(|mark| mark.id == id);
        let at = at.context("That removal can no longer be undone.")?;
        self.runtime.store().restore_mark(&removed[at])?;
        removed.remove(at);
        *self.counts.lock().unpoisoned() = None;
        self.stored_mark(id).map(Json)
    }

    fn stop_ignoring(&self, id: i64) -> Result<Json<Mark>> {
        self.runtime.store().stop_ignoring(&self.stored_mark(id)?)?;
        self.stored_mark(id).map(Json)
    }

    fn case(&self, id: i64) -> Result<Response> {
        let case = case::export(&self.runtime, id)?;
        let warning = case.warning.map(|warning| ("hookgate-warning", warning));
        Ok((AppendHeaders(warning), case.text).into_response())
    }
}
