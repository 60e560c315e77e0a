//! The protocol over HTTP: `POST /v1/hooks`, `/healthz` and `/metrics`.
//!
//! Every refusal carries an outcome too, so a client that reads only the verdict fails closed.

mod connections;
pub(crate) mod listener;
mod metrics;
mod queue;
pub(crate) mod token;

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde_json::json;
use tokio::task::spawn_blocking;

use self::connections::Authenticated;
use self::listener::Listener;
use self::metrics::Metrics;
use self::queue::{Queue, Refusal};
use self::token::Token;
use crate::outcome::Outcome;
use crate::runtime::Runtime;
use crate::sync::Unpoisoned;

/// `/healthz` needs no token, so it must not cost a query each time.
const HEALTH_LIFETIME: Duration = Duration::from_secs(1);

struct Service {
    runtime: Arc<Runtime>,
    token: Token,
    queue: Queue,
    metrics: Mutex<Metrics>,
    /// When the store was last tried, and whether it answered.
    health: Mutex<(Option<Instant>, bool)>,
}

/// Serves until SIGINT or SIGTERM, then answers the requests in hand and returns.
pub fn serve(runtime: Arc<Runtime>, address: SocketAddr) -> Result<()> {
    let service = Arc::new(Service {
        runtime,
        token: Token::from_env()?,
        queue: Queue::new(),
        metrics: Mutex::default(),
        health: Mutex::new((None, true)),
    });
    let router = Router::new()
        .route("/v1/hooks", post(hooks))
        .route("/metrics", get(metrics))
        .fallback(|| async { StatusCode::NOT_FOUND })
        .layer(from_fn_with_state(service.clone(), authenticate))
        .route("/healthz", get(health))
        .with_state(service);
    let listener = Listener::bind(address)?;
    let address = listener.address()?;
    listener.serve(router, || eprintln!("hookgate is serving on http://{address}"))
}

impl Service {
    fn refuse(&self, status: StatusCode, outcome: Outcome) -> Response {
        self.metrics.lock().unpoisoned().count_refusal(status);
        let mut response = (status, Json(outcome)).into_response();
        let advice = match status {
            StatusCode::UNAUTHORIZED => {
                Some((WWW_AUTHENTICATE, HeaderValue::from_static("Bearer")))
            }
            StatusCode::SERVICE_UNAVAILABLE => Some((RETRY_AFTER, HeaderValue::from(1))),
            _ => None,
        };
        response.headers_mut().extend(advice);
        response
    }

    fn answer(&self, body: &[u8]) -> Response {
        let event = match self.runtime.read(body) {
            Ok(event) => event,
            Err(outcome) => return self.refuse(StatusCode::BAD_REQUEST, *outcome),
        };
        let started = Instant::now();
        let decision = self.runtime.decide(event);
        self.metrics.lock().unpoisoned().count(&decision, started.elapsed());
        Json(decision.outcome).into_response()
    }

    fn store_is_up(&self) -> bool {
        {
            let (tried, is_up) = &mut *self.health.lock().unpoisoned();
            if tried.is_some_and(|tried| tried.elapsed() < HEALTH_LIFETIME) {
                return *is_up;
            }
            *tried = Some(Instant::now());
        }
        let is_up = self.runtime.store().ping().is_ok();
        self.health.lock().unpoisoned().1 = is_up;
        is_up
    }
}

async fn authenticate(
    State(service): State<Arc<Service>>,
    request: Request,
    next: Next,
) -> Response {
    if service.token.admits(request.headers()) {
        let mut response = next.run(request).await;
        response.extensions_mut().insert(Authenticated);
        return response;
    }
    let advice = "send the service's HOOKGATE_TOKEN as `Authorization: Bearer TOKEN`";
    service.refuse(StatusCode::UNAUTHORIZED, Outcome::refusal(None, advice))
}

async fn hooks(State(service): State<Arc<Service>>, body: Body) -> Response {
    let ticket = match service.queue.admit(body).await {
        Ok(ticket) => ticket,
        Err(Refusal(status, why)) => return service.refuse(status, Outcome::refusal(None, why)),
    };
    // The worker holds the ticket, so the event counts against the queue even if the client hangs
    // up.
    let worker = service.clone();
    spawn_blocking(move || worker.answer(ticket.body())).await.unwrap_or_else(|error| {
        service.refuse(StatusCode::INTERNAL_SERVER_ERROR, Outcome::refusal(None, error.to_string()))
    })
}

/// Always answers 200. Replicas share one store, so if it failed a load balancer would drop them
/// all, and agents would get no answer at all in place of a cautious one.
async fn health(State(service): State<Arc<Service>>) -> Response {
    let runtime = service.runtime.clone();
    let is_up = spawn_blocking(move || service.store_is_up()).await.unwrap_or(false);
    let mut health = json!({ "status": if is_up { "ok" } else { "degraded" } });
    if runtime.refusal().is_some() {
        health["config"] = "refused".into();
    } else if runtime.is_rolled_back() {
        health["config"] = "rolled-back".into();
    }
    Json(health).into_response()
}

async fn metrics(State(service): State<Arc<Service>>) -> Response {
    let mut metrics = service.metrics.lock().unpoisoned();
    metrics.queued = service.queue.len();
    metrics.is_refused = service.runtime.refusal().is_some();
    metrics.is_rolled_back = service.runtime.is_rolled_back();
    ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], metrics.to_string())
        .into_response()
}
