//! The time that guards get in one event. Past the hook's deadline the agent goes on unguarded, so
//! the user's guards must not be able to use up the time in which the managed ones are answered.

use std::cell::Cell;
use std::time::Duration;

use anyhow::{Result, anyhow};

use crate::contract::CallLimits;
use crate::generation::{Generation, Guard};

/// For all guards that are not managed. A hook call can be three events, and has 20 s.
const SHARED: Duration = Duration::from_secs(5);

/// The error of a guard that was stopped, or not called, for want of shared time.
pub const TIME_IS_UP: &str = "the guards that are not managed have had their 5 s for this event";

/// What is left of the shared time. Nothing if no guard is managed.
pub struct Allowance(Cell<Option<Duration>>);

impl Allowance {
    pub fn new(generation: &Generation) -> Allowance {
        Allowance(Cell::new(generation.guards.iter().any(Guard::is_managed).then_some(SHARED)))
    }

    fn left_for(&self, guard: &Guard) -> Option<Duration> {
        self.0.get().filter(|_| !guard.is_managed())
    }

    /// The guard's limits for its next call. Fails if it has no time left.
    pub fn limits(&self, guard: &Guard) -> Result<CallLimits> {
        let own = guard.policy.limits;
        match self.left_for(guard) {
            Some(Duration::ZERO) => Err(anyhow!(TIME_IS_UP)),
            Some(left) => Ok(CallLimits { deadline: own.deadline.min(left), ..own }),
            None => Ok(own),
        }
    }

    /// Takes a call's time off, and names that as the cause if the call failed as it ran out.
    pub fn charge<T>(&self, guard: &Guard, took: Duration, result: Result<T>) -> Result<T> {
        let Some(left) = self.left_for(guard) else { return result };
        self.0.set(Some(left.saturating_sub(took)));
        result.map_err(|error| if took >= left { anyhow!(TIME_IS_UP) } else { error })
    }
}
