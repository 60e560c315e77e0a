//! Requests that go to the server together, so that they cost one round trip.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use anyhow::Result;

use crate::store::sql::{Later, Row};

pub type Request = Pin<Box<dyn Future<Output = Result<()>> + Send>>;

/// A request is sent when it is first polled. Returns its result, if it has one already.
pub fn start(request: &mut Request) -> Poll<Result<()>> {
    request.as_mut().poll(&mut Context::from_waker(Waker::noop()))
}

#[derive(Default)]
pub struct Queue(Vec<Request>);

impl Queue {
    pub fn push(&mut self, rows: impl Future<Output = Result<Vec<Row>>> + Send + 'static) -> Later {
        let later = Later::default();
        let answer = later.clone();
        self.0.push(Box::pin(async move { rows.await.map(|rows| answer.set(rows)) }));
        later
    }

    /// Sends them all, and then has `wait` wait for each in turn. Fails as the first one does.
    pub fn run(self, mut wait: impl FnMut(Request) -> Result<()>) -> Result<()> {
        let mut sent = Vec::new();
        let mut refusal = Ok(());
        for mut request in self.0 {
            match start(&mut request) {
                Poll::Pending => sent.push(request),
                Poll::Ready(result) => refusal = result,
            }
            // The server may not know of this failure, so a COMMIT after it would succeed.
            if refusal.is_err() {
                break;
            }
        }
        sent.into_iter().try_for_each(&mut wait).and(refusal)
    }
}

#[test]
fn nothing_is_sent_after_a_request_that_could_not_be() {
    let mut queue = Queue::default();
    let before = queue.push(async { Ok(Vec::new()) });
    queue.push(async { anyhow::bail!("it cannot be encoded") });
    let after = queue.push(async { Ok(Vec::new()) });
    assert_eq!(queue.run(|_| Ok(())).unwrap_err().to_string(), "it cannot be encoded");
    assert!(before.rows().is_ok() && after.rows().is_err());
}
