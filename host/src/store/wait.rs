//! How long an event waits for its turn at the store.

use std::fmt;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

/// Shorter than any plugin's deadline, so that a stuck store degrades before the agent gives up.
const USUAL: Duration = Duration::from_secs(4);

/// Even a process that has used up its time lets a commit in progress finish.
const SHORTEST: Duration = Duration::from_millis(250);

static LATEST: OnceLock<Instant> = OnceLock::new();

/// For a process that must answer within `deadline`, and then exits. All its waits together may take
/// most of that, since a slow answer is better than an unchecked one.
pub fn fit_waits_to(deadline: Duration) {
    if let Some(latest) = Instant::now().checked_add(deadline / 5 * 3) {
        LATEST.get_or_init(|| latest);
    }
}

/// Whether this process answers one event, and then exits.
pub fn is_one_shot() -> bool {
    LATEST.get().is_some()
}

/// What remains of a wait that began at `start`.
pub fn left(start: Instant) -> Duration {
    let end = LATEST.get().map_or(start + USUAL, |latest| (start + SHORTEST).max(*latest));
    end.saturating_duration_since(Instant::now())
}

/// The error of a wait that ran out.
#[derive(Debug)]
pub struct Busy;

impl fmt::Display for Busy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("another event is holding its lock")
    }
}

impl std::error::Error for Busy {}
