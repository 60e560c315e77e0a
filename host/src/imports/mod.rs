//! The host's side of the contract's imports, for one call of one guard. An error traps the guard.
//!
//! The sandbox must own whatever its imports touch, so the session moves in here for the call.
//! What the guard reports and writes is held back, and counts only if the call returns.

mod call;
mod context;
mod example;
mod findings;
mod project;
mod secrets;
mod state;

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;

use self::call::PendingActions;
pub use self::context::{CallContext, EventContext, GuardContext};
pub use self::example::load_context;
use self::findings::PendingFindings;
use self::state::PendingWrites;
use crate::config::Policy;
use crate::outcome::Finding;
use crate::store::Session;

pub struct HostImports {
    pub context: Arc<EventContext>,
    pub session: Session,
    /// The guard's settings, as JSON.
    pub settings: String,
    /// What earlier guards have reported.
    pub earlier_findings: Arc<Vec<Finding>>,
    /// The guard's index in the context.
    guard: usize,
    actions: PendingActions,
    findings: PendingFindings,
    writes: PendingWrites,
}

/// What a guard reported and published in a call that returned.
#[derive(Default)]
pub struct Reported {
    pub findings: Vec<Finding>,
    pub facts: BTreeMap<String, Value>,
}

impl HostImports {
    /// `text` is what the guard is given to judge.
    pub fn new(
        context: Arc<EventContext>,
        session: Session,
        (guard, policy): (usize, &Policy),
        text: Arc<str>,
        earlier_findings: Arc<Vec<Finding>>,
    ) -> Box<HostImports> {
        Box::new(HostImports {
            context,
            session,
            settings: policy.settings.clone(),
            earlier_findings,
            guard,
            actions: PendingActions::default(),
            findings: PendingFindings::new(text, policy.disabled_rules.clone()),
            writes: PendingWrites::default(),
        })
    }

    /// The contract's `context.field`, with those that differ from guard to guard.
    pub fn field(&self, name: &str) -> Option<String> {
        match name {
            "secrets" => Some(self.secrets()),
            "locked" => Some(self.guard().is_locked.to_string()),
            _ => self.context.field(name),
        }
    }

    pub fn guard(&self) -> &GuardContext {
        &self.context.guards[self.guard]
    }

    /// Gives the session back after a call that returned, with the guard's writes.
    pub fn commit(mut self: Box<Self>, session: &mut Session) -> Reported {
        let facts = self.commit_writes();
        *session = self.session;
        Reported { findings: self.findings.reported, facts }
    }

    /// Gives the session back after a call that failed. Nothing that the guard did counts.
    pub fn abandon(self: Box<Self>, session: &mut Session) {
        *session = self.session;
    }
}
