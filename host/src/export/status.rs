//! How the export is doing: what this machine remembers of its tries, and what `doctor` shows.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::receiver::RetryAfter;
use super::{Exporter, Report};
use crate::home::{Home, write_private};
use crate::text;

/// The wait after a failure doubles up to this.
const LONGEST_WAIT: Duration = Duration::from_secs(300);
/// How long a loss is worth a warning.
const RECENT: jiff::SignedDuration = jiff::SignedDuration::from_hours(7 * 24);

#[derive(Clone, Serialize, Deserialize)]
struct Failure {
    time: Timestamp,
    message: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Attempts {
    last_sent: Option<Timestamp>,
    /// Of the last try, if that failed.
    last_error: Option<Failure>,
    failures: u32,
    wait: Duration,
    /// The last time that entries were given up.
    last_loss: Option<Failure>,
    /// The loss of the store that the receiver was last told of.
    announced: Option<Timestamp>,
}

/// A file for each endpoint. Without it, the worst case is a try too early.
pub struct LocalState(PathBuf);

impl LocalState {
    pub fn of(home: &Home, key: &str) -> LocalState {
        LocalState(home.state.join("export").join(format!("{key}.json")))
    }

    fn read(&self) -> Attempts {
        serde_json::from_slice(&std::fs::read(&self.0).unwrap_or_default()).unwrap_or_default()
    }

    fn write(&self, attempts: &Attempts) {
        let written = serde_json::to_vec(attempts).map_err(Into::into);
        if let Err(error) = written.and_then(|json| write_private(&self.0, &json)) {
            tracing::warn!("the state of the export was not saved: {error:#}");
        }
    }

    pub fn note_attempt(&self, report: &Report, error: Option<&anyhow::Error>) {
        let now = Timestamp::now();
        let mut attempts = self.read();
        if report.sent > 0 {
            attempts.last_sent = Some(now);
        }
        if let Some(message) = report.losses() {
            attempts.last_loss = Some(Failure { time: now, message });
        }
        attempts.last_error =
            error.map(|error| Failure { time: now, message: format!("{error:#}") });
        attempts.failures = error.map_or(0, |_| attempts.failures.saturating_add(1));
        let backoff = Duration::from_secs(1 << attempts.failures.min(16)).min(LONGEST_WAIT);
        let asked = error.and_then(anyhow::Error::downcast_ref).map(|RetryAfter(rest)| *rest);
        // Spread out, so that a team's machines do not all come back at once.
        let backoff = backoff.mul_f64(0.75 + fastrand::f64() / 4.0);
        attempts.wait = backoff.max(asked.unwrap_or_default().min(6 * LONGEST_WAIT));
        self.write(&attempts);
    }

    /// Whether the wait after a failure is over. A clock that was set back ends it.
    pub fn may_try(&self) -> bool {
        let Attempts { last_error, wait, .. } = self.read();
        let since = |failure: Failure| Timestamp::now().duration_since(failure.time).unsigned_abs();
        last_error.is_none_or(|failure| since(failure) >= wait)
    }

    pub fn has_announced(&self, loss: Timestamp) -> bool {
        self.read().announced == Some(loss)
    }

    pub fn note_announced(&self, loss: Timestamp) {
        self.write(&Attempts { announced: Some(loss), ..self.read() });
    }
}

fn entries(count: i64) -> String {
    format!("{count} {}", if count == 1 { "entry" } else { "entries" })
}

impl Report {
    pub fn successes(&self) -> String {
        format!("Sent {}", entries(self.sent))
    }

    /// What will never arrive, if anything.
    pub fn losses(&self) -> Option<String> {
        let expired =
            (self.expired > 0).then(|| format!("{} expired unsent", entries(self.expired)));
        let refused =
            self.refusal.as_ref().map(|why| format!("{} given up: {why}", entries(self.refused)));
        expired.into_iter().chain(refused).reduce(|a, b| format!("{a}; {b}"))
    }
}

#[derive(Serialize)]
pub struct Status {
    endpoint: String,
    text: bool,
    /// How many entries wait, and how many never arrived.
    backlog: i64,
    expired: i64,
    refused: i64,
    last_sent: Option<Timestamp>,
    last_error: Option<Failure>,
    last_loss: Option<Failure>,
}

impl Exporter<'_> {
    /// It sends nothing.
    pub fn status(&self) -> Result<Status> {
        let (progress, backlog) = self.outbox.backlog()?;
        let Attempts { last_sent, last_error, last_loss, .. } = self.local.read();
        let unannounced =
            Report { expired: progress.expired - progress.announced, ..Report::default() };
        let loss = unannounced.losses().map(|message| Failure { time: Timestamp::now(), message });
        Ok(Status {
            endpoint: self.settings.endpoint.to_string(),
            text: self.settings.text,
            backlog,
            expired: progress.expired,
            refused: progress.refused,
            last_sent,
            last_error,
            last_loss: loss.or(last_loss),
        })
    }
}

impl Status {
    /// Each a message and its fix.
    pub fn warnings(&self) -> Vec<(String, String)> {
        // Another machine may have sent it all since.
        let error = self.last_error.iter().filter(|_| self.backlog > 0);
        let error = error.map(|Failure { time, message }| {
            let fix = "correct what this names, and run `hookgate export`";
            (format!("the export failed at {time:.0}: {message}"), fix.into())
        });
        let loss = self.last_loss.iter();
        let loss = loss.filter(|loss| Timestamp::now().duration_since(loss.time) < RECENT);
        let loss = loss.map(|Failure { message, .. }| {
            let fix =
                "check the receiver, and the limits in `[log]`; this warning ends after a week";
            (format!("the export is incomplete: {message}"), fix.into())
        });
        error.chain(loss).collect()
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = if self.text { "with" } else { "without" };
        let endpoint = text::printable(&self.endpoint);
        write!(f, "to {endpoint}, {text} text; {} waiting", entries(self.backlog))?;
        self.last_sent.iter().try_for_each(|time| write!(f, "; last sent {time:.0}"))
    }
}
