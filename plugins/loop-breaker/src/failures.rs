//! The calls that have failed in this run, and how often each has since anything changed.

use hookgate_sdk::state::Scope;
use hookgate_sdk::{ToolCall, context};
use serde::{Deserialize, Serialize};

const KEY: &str = "failures";
/// A loop goes round a few calls at most.
const MAX_CALLS: usize = 32;

#[derive(Clone, Deserialize, PartialEq, Serialize)]
struct Failure {
    call: String,
    result: u64,
    count: u32,
    /// Of the latest one, in milliseconds.
    time: u64,
    is_edit: bool,
}

pub struct Failures {
    stored: Vec<Failure>,
    all: Vec<Failure>,
    /// The event's own call.
    call: String,
}

impl Failures {
    pub fn load() -> Failures {
        let stored: Vec<Failure> = Scope::Run.get(KEY).unwrap_or_default();
        // Subagents share the run, and each may try the same call once.
        let call =
            ["session", "call_fingerprint"].map(|name| context::field(name).unwrap_or_default());
        Failures { all: stored.clone(), stored, call: call.join(" ") }
    }

    pub fn save(self) {
        if self.all != self.stored {
            Scope::Run.set(KEY, &self.all);
        }
    }

    pub fn has_this_call(&self) -> bool {
        self.own().is_some()
    }

    pub fn count(&self) -> u32 {
        self.own().map_or(0, |own| own.count)
    }

    /// Returns how often the call has now failed with this result.
    pub fn add(&mut self, call: &ToolCall, result: u64) -> u32 {
        let count = self.own().filter(|own| own.result == result).map_or(0, |own| own.count) + 1;
        let is_edit = call.has_tag("file-edit") && call.segments.is_empty();
        self.remove_this_call();
        self.all.push(Failure {
            call: self.call.clone(),
            result,
            count,
            time: context::time(),
            is_edit,
        });
        self.all.drain(..self.all.len().saturating_sub(MAX_CALLS));
        count
    }

    pub fn remove_this_call(&mut self) {
        self.all.retain(|failure| failure.call != self.call);
    }

    /// The calls stay known, so that two which fail in turn do not pass for each other's change.
    pub fn restart(&mut self) {
        self.all.iter_mut().for_each(|failure| failure.count = 0);
    }

    pub fn allow_edits_once_more(&mut self, limit: u32) {
        let edits = self.all.iter_mut().filter(|failure| failure.is_edit);
        edits.for_each(|failure| failure.count = failure.count.min(limit - 1));
    }

    pub fn forget_older_than(&mut self, seconds: u32) {
        let oldest = context::time().saturating_sub(u64::from(seconds) * 1000);
        self.all.retain(|failure| failure.time >= oldest);
    }

    fn own(&self) -> Option<&Failure> {
        self.all.iter().find(|failure| failure.call == self.call)
    }
}
