//! What every step knows of the host: the generation in force, and any pause, refused config or
//! rollback.

use std::sync::Arc;

use super::allowance::Allowance;
use crate::event::Event;
use crate::generation::{Generation, Guard};
use crate::imports::{CallContext, EventContext, GuardContext};
use crate::outcome::Finding;
use crate::pause::Pause;
use crate::store::Session;
use crate::text;

#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub generation: &'a Generation,
    pub status: &'a HostStatus,
    /// The guards of the event's repository, which run after the generation's.
    pub repository: &'a [Guard],
    pub allowance: &'a Allowance,
}

impl<'a> Host<'a> {
    pub fn guards(self) -> impl Iterator<Item = &'a Guard> {
        self.generation.guards.iter().chain(self.repository)
    }

    pub fn guard(self, index: usize) -> &'a Guard {
        self.guards().nth(index).expect("an index from `guards`")
    }

    /// "until …", if the owner has paused the guards.
    pub fn pause_in_words(self) -> Option<String> {
        Some(self.status.pause?.in_words(self.generation.pause_cap()))
    }

    pub fn context(self, event: Event, call: Option<CallContext>) -> Arc<EventContext> {
        let guard = |guard: &Guard| GuardContext {
            name: guard.name.clone(),
            state_key: guard.state_key(),
            mode: guard.mode_for(&event),
            is_managed: guard.is_managed(),
            is_locked: self.generation.is_locked(guard),
            is_built_in: guard.path.is_none(),
        };
        Arc::new(EventContext {
            guards: self.guards().map(guard).collect(),
            event,
            call,
            limits: self.generation.limits.clone(),
            given_facts: self.generation.given_facts.clone(),
        })
    }
}

/// What the owner should know about the host itself.
#[derive(Clone, Debug, Default)]
pub struct HostStatus {
    pub pause: Option<Pause>,
    /// Whether the pause holds for the managed guards too.
    pub is_all_paused: bool,
    /// False for a guard's cases, which must not depend on the files around them.
    pub reads_repositories: bool,
    /// Why the config on disk is not the one in force.
    pub refusal: Option<Arc<str>>,
    pub is_rolled_back: bool,
    /// Says which guards kept failing and were rolled back.
    pub failed_guards: Option<String>,
}

impl HostStatus {
    pub fn new(
        generation: &Generation,
        pause: Option<Pause>,
        refusal: Option<Arc<str>>,
        is_rolled_back: bool,
    ) -> HostStatus {
        let is_all_paused = pause.and_then(|it| it.for_all_until(generation.pause_cap())).is_some();
        HostStatus {
            pause,
            is_all_paused,
            reads_repositories: !generation.skips_repositories,
            refusal,
            is_rolled_back,
            failed_guards: None,
        }
    }

    pub(super) fn is_paused(&self, guard: &Guard) -> bool {
        self.is_all_paused || (self.pause.is_some() && !guard.is_managed())
    }
}

impl Host<'_> {
    /// The host's findings about itself.
    pub(super) fn warnings(self, session: &mut Session) -> Vec<Finding> {
        let mut warnings = Vec::new();
        if let Some(until) = self.pause_in_words() {
            let message = format!("Guards are paused {until}; `hookgate resume` ends that.");
            warnings.push(Finding::new(Finding::HOST, "paused", message));
        }
        if std::mem::take(&mut session.record.was_restored) {
            let message = "The store lost part of this conversation. Taint and plan mode were \
                           restored from a copy, but you may be asked again. See `hookgate doctor`.";
            warnings.push(Finding::new(Finding::HOST, "state-lost", message));
            session.record.notify(&format!("hookgate: {message}"));
        }
        // Once for each session and cause: people stop reading a warning that comes with every
        // reply.
        let refusal = self.status.refusal.as_ref();
        let digest = refusal.map(|why| text::digest(&[why])).unwrap_or_default();
        if let Some(refusal) = refusal.filter(|_| digest != session.record.reported_refusal) {
            let message =
                format!("A change was refused, and the last good guards still serve: {refusal}");
            warnings.push(Finding::new(Finding::HOST, "reload-failed", message));
            session.record.notify(
                "hookgate: a config change was refused, so the last good guards still serve. \
                 See `hookgate doctor`.",
            );
        }
        session.record.reported_refusal = digest;
        let digest =
            self.status.failed_guards.as_ref().map(|why| text::digest(&[why])).unwrap_or_default();
        if let Some(notice) = self
            .status
            .failed_guards
            .as_ref()
            .filter(|_| digest != session.record.reported_rollback)
        {
            let message = format!("{notice} See `hookgate doctor`.");
            session.record.notify(&format!("hookgate: {message}"));
            warnings.push(Finding::new(Finding::HOST, "rolled-back", message));
        }
        session.record.reported_rollback = digest;
        warnings
    }
}
