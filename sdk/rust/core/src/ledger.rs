//! What happened so far, as the host recorded it.
//!
//! An empty answer means "nothing happened" only if [`context::run_known`](crate::context::run_known).

use crate::bindings::wit::ledger::Query;
pub use crate::bindings::wit::ledger::{Call, Prompt, Sighting};
pub use crate::vocabulary::{Approval, Origin, Verdict};
use crate::{Role, Status, host};

/// The most entries that one query returns.
pub const PAGE: u32 = 256;

/// A choice of entries; the newest [`PAGE`] unless narrowed.
#[derive(Clone, Debug)]
#[must_use]
pub struct Entries<'a> {
    query: Query,
    tag: Option<&'a str>,
}

/// The entries of the whole session.
pub fn session() -> Entries<'static> {
    let query = Query { this_run: false, changed_after: 0, oldest: false, limit: PAGE };
    Entries { query, tag: None }
}

/// The entries of this run.
pub fn run() -> Entries<'static> {
    let mut entries = session();
    entries.query.this_run = true;
    entries
}

/// The prompt that started this run, and not a later one of its subagents.
pub fn prompt() -> Option<Prompt> {
    run().after(0).last(1).prompts().pop()
}

/// Where a normalised value was seen in the session: one entry per origin.
pub fn sightings(kind: &str, value: &str) -> Vec<Sighting> {
    host::sightings(kind, value)
}

/// The highest revision that has expired. A guard that has not read this far has missed entries.
pub fn horizon() -> u64 {
    host::horizon()
}

impl Entries<'_> {
    /// Only calls with this tag.
    pub fn tagged(self, tag: &str) -> Entries<'_> {
        Entries { query: self.query, tag: Some(tag) }
    }

    /// Only the newest `count`.
    pub fn last(mut self, count: u32) -> Self {
        self.query.limit = count;
        self
    }

    /// The next page of entries that changed after `revision`, for a guard that keeps a cursor.
    pub fn after(mut self, revision: u64) -> Self {
        self.query.changed_after = revision;
        self.query.oldest = true;
        self
    }

    /// Only those that changed after `revision`. Unlike [`after`](Self::after), it keeps the newest.
    pub fn since(mut self, revision: u64) -> Self {
        self.query.changed_after = revision;
        self
    }

    /// The calls, oldest change first.
    pub fn calls(&self) -> Vec<Call> {
        host::calls(self.query, self.tag)
    }

    /// The prompts, oldest first.
    pub fn prompts(&self) -> Vec<Prompt> {
        host::prompts(self.query)
    }
}

impl Call {
    /// How far it has got.
    pub fn status(&self) -> Status {
        Status::parse(&self.status)
    }

    /// What the guards said to it.
    pub fn verdict(&self) -> Verdict {
        Verdict::parse(&self.verdict)
    }

    /// The owner's answer, if they were asked and have given one.
    pub fn approval(&self) -> Option<Approval> {
        self.approval.as_deref().map(Approval::parse)
    }

    /// Whether it is known to have succeeded.
    pub fn succeeded(&self) -> bool {
        self.status() == Status::Ok
    }

    /// Whether it ran or may have: anything but a call known to be blocked.
    pub fn may_have_run(&self) -> bool {
        self.status() != Status::Blocked
    }

    /// Whether it succeeded or may have: it is not known to be blocked or to have failed.
    pub fn may_have_succeeded(&self) -> bool {
        !matches!(self.status(), Status::Blocked | Status::Error)
    }
}

impl Prompt {
    /// Who wrote it.
    pub fn role(&self) -> Role {
        Role::parse(&self.role)
    }

    /// Whether its sender can vouch for a value: the owner or a schedule.
    pub fn vouches(&self) -> bool {
        matches!(self.role(), Role::Owner | Role::System)
    }
}

impl Sighting {
    /// Where the value stood.
    pub fn origin(&self) -> Origin {
        Origin::parse(&self.origin)
    }
}
