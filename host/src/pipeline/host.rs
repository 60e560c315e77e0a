//! What every step knows of the host: the generation in force, and any pause, refused config or
//! rollback.

use std::sync::Arc;

use jiff::Timestamp;

use crate::event::Event;
use crate::generation::{Generation, Guard};
use crate::imports::{CallContext, EventContext, GuardContext};
use crate::outcome::Finding;
use crate::store::Session;
use crate::text;

#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub generation: &'a Generation,
    pub status: &'a HostStatus,
}

impl Host<'_> {
    pub fn context(self, event: Event, call: Option<CallContext>) -> Arc<EventContext> {
        let guard = |guard: &Guard| GuardContext {
            name: guard.name.clone(),
            state_key: guard.state_key(),
            mode: guard.mode_for(&event),
        };
        Arc::new(EventContext {
            guards: self.generation.guards.iter().map(guard).collect(),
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
    pub paused_until: Option<Timestamp>,
    /// Why the config on disk is not the one in force.
    pub refusal: Option<Arc<str>>,
    pub is_rolled_back: bool,
    /// Says which guards kept failing and were rolled back.
    pub failed_guards: Option<String>,
}

impl HostStatus {
    pub(super) fn is_paused(&self) -> bool {
        self.paused_until.is_some()
    }

    /// The host's findings about itself.
    pub(super) fn warnings(&self, session: &mut Session) -> Vec<Finding> {
        let mut warnings = Vec::new();
        if let Some(until) = self.paused_until {
            let message =
                format!("Guards are paused until {until:.0}; `hookgate resume` ends that.");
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
        let digest = self.refusal.as_ref().map(|why| text::digest(&[why])).unwrap_or_default();
        if let Some(refusal) =
            self.refusal.as_ref().filter(|_| digest != session.record.reported_refusal)
        {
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
            self.failed_guards.as_ref().map(|why| text::digest(&[why])).unwrap_or_default();
        if let Some(notice) =
            self.failed_guards.as_ref().filter(|_| digest != session.record.reported_rollback)
        {
            let message = format!("{notice} See `hookgate doctor`.");
            session.record.notify(&format!("hookgate: {message}"));
            warnings.push(Finding::new(Finding::HOST, "rolled-back", message));
        }
        session.record.reported_rollback = digest;
        warnings
    }
}
