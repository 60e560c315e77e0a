//! Bounds how many events, and how many of their bytes, the service holds at once.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::event::MAX_EVENT_BYTES;

const MAX_EVENTS: usize = 512;
const MAX_BYTES: usize = 8 * MAX_EVENT_BYTES;
const BODY_TIMEOUT: Duration = Duration::from_secs(30);
/// An agent that has waited this long is better off with a refusal than with a late answer.
const WAIT_TIMEOUT: Duration = Duration::from_secs(10);

/// Why a request never reached the guards.
#[derive(Debug, PartialEq)]
pub(super) struct Refusal(pub StatusCode, pub String);

fn busy() -> Refusal {
    Refusal(StatusCode::SERVICE_UNAVAILABLE, "the queue is full; try again".into())
}

pub(super) struct Queue {
    events: Arc<Semaphore>,
    bytes: Arc<Semaphore>,
    workers: Arc<Semaphore>,
}

/// An event's bytes, with the queue's permits for it, which are released on drop.
pub(super) struct Ticket {
    body: Vec<u8>,
    permits: Vec<OwnedSemaphorePermit>,
}

impl Ticket {
    pub(super) fn body(&self) -> &[u8] {
        &self.body
    }
}

impl Queue {
    pub(super) fn new() -> Self {
        // More than the cores, because a worker spends much of its time waiting for the store.
        let workers = std::thread::available_parallelism().map_or(1, usize::from).clamp(4, 8) * 2;
        let [events, bytes, workers] =
            [MAX_EVENTS, MAX_BYTES, workers].map(|permits| Arc::new(Semaphore::new(permits)));
        Queue { events, bytes, workers }
    }

    /// Events being received, waiting or running.
    pub(super) fn len(&self) -> usize {
        MAX_EVENTS - self.events.available_permits()
    }

    /// Receives an event and waits for a worker.
    pub(super) async fn admit(&self, body: Body) -> Result<Ticket, Refusal> {
        let late = format!("the body did not arrive within {} s", BODY_TIMEOUT.as_secs());
        let mut ticket = timeout(BODY_TIMEOUT, self.receive(body))
            .await
            .map_err(|_| Refusal(StatusCode::REQUEST_TIMEOUT, late))??;
        let worker = timeout(WAIT_TIMEOUT, self.workers.clone().acquire_owned()).await;
        ticket.permits.push(worker.ok().and_then(Result::ok).ok_or_else(busy)?);
        Ok(ticket)
    }

    async fn receive(&self, mut body: Body) -> Result<Ticket, Refusal> {
        let slot = self.events.clone().try_acquire_owned().map_err(|_| busy())?;
        let take = |bytes: usize| {
            self.bytes.clone().try_acquire_many_owned(bytes as u32).map_err(|_| busy())
        };
        let mut received = Vec::new();
        let mut permits = take(0)?;
        loop {
            if body.size_hint().lower().saturating_add(received.len() as u64)
                > MAX_EVENT_BYTES as u64
            {
                let limit = format!("the event is over the limit of {} MiB", MAX_EVENT_BYTES >> 20);
                return Err(Refusal(StatusCode::PAYLOAD_TOO_LARGE, limit));
            }
            let Some(frame) = poll_fn(|cx| Pin::new(&mut body).poll_frame(cx)).await else {
                return Ok(Ticket { body: received, permits: vec![slot, permits] });
            };
            let frame = frame.map_err(|error| {
                Refusal(StatusCode::BAD_REQUEST, format!("cannot read the body: {error}"))
            })?;
            if let Some(data) = frame.data_ref() {
                permits.merge(take(data.len())?);
                received.extend_from_slice(data);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_full_queue_refuses_at_once_and_admits_again_when_there_is_room() {
        for (size, capacity) in [(10, MAX_EVENTS), (MAX_EVENT_BYTES, MAX_BYTES / MAX_EVENT_BYTES)] {
            let queue = Queue::new();
            let body = || Body::from(vec![b' '; size]);
            let mut held = Vec::new();
            for _ in 0..capacity {
                held.push(queue.receive(body()).await.unwrap());
            }
            assert_eq!(queue.admit(body()).await.err(), Some(busy()));
            assert_eq!(queue.len(), capacity);
            held.pop();
            assert_eq!(queue.admit(body()).await.unwrap().body.len(), size);
        }
    }
}
