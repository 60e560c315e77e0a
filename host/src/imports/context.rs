//! What is known of an event once its run has been found. Nothing here changes while the guards
//! run.

use std::collections::BTreeMap;

use hookgate_tools::CallFacts;
use serde_json::json;

use super::{project, secrets};
use crate::agents::{self, Capabilities};
use crate::config::Limits;
use crate::decision::Mode;
use crate::event::Event;
use crate::store::Session;

pub struct EventContext {
    /// With what it inherited from its run.
    pub event: Event,
    pub call: Option<CallContext>,
    /// In the same order as the generation's guards.
    pub guards: Vec<GuardContext>,
    pub limits: Limits,
    /// Facts that a guard's cases supply in place of other guards, as JSON.
    pub given_facts: BTreeMap<String, String>,
}

/// The tool call that an event is about.
pub struct CallContext {
    pub facts: CallFacts,
    /// Equal for the same call. After a call, it is that of the call as it was judged.
    pub fingerprint: String,
    /// What an ignored finding about this call is stored under.
    pub ignore_key: String,
}

/// One guard, with its mode for this event.
pub struct GuardContext {
    pub name: String,
    pub state_key: String,
    pub mode: Mode,
    pub is_managed: bool,
    /// Whether the user's ignores and exemptions do not apply to it.
    pub is_locked: bool,
    pub is_built_in: bool,
}

impl EventContext {
    pub fn capabilities(&self) -> &'static Capabilities {
        agents::capabilities(self.event.agent())
    }

    /// The contract's `context.field`.
    pub fn field(&self, name: &str) -> Option<String> {
        let event = &self.event;
        let origin = &event.origin;
        match name {
            "agent" => Some(event.agent().into()),
            "session" => event.session.clone(),
            "run" => event.run.clone(),
            "parent_session" => event.parent_session.clone(),
            "trigger" => origin.trigger.clone(),
            "job" => origin.job.clone(),
            "sender" => origin.sender.clone(),
            "sender_role" => Some(event.role().as_str().into()),
            "channel" => origin.channel.clone(),
            "provider" => origin.provider.clone(),
            "model" => origin.model.clone(),
            "cwd" => origin.cwd.clone(),
            "call_id" => event.call_id.clone(),
            "source" => event.source.map(|source| source.as_str().into()),
            "reasoning" => event.reasoning.clone(),
            "message_kind" => event.message_kind.map(|kind| kind.as_str().into()),
            "args" => self.call.as_ref().map(|_| event.args.to_string()),
            "call_fingerprint" => self.call.as_ref().map(|call| call.fingerprint.clone()),
            "git_ignores" => self.call.as_ref().map(|call| secrets::git_ignores(&call.facts)),
            "new_files" => secrets::new_files(
                self.call.as_ref().map(|call| &call.facts),
                origin.cwd.as_deref(),
            ),
            "home" => std::env::home_dir().map(|home| home.to_string_lossy().into()),
            "agent_paths" => agents::paths_for(event.agent(), origin.cwd.as_deref()),
            "commands" => self.call.as_ref().map(|call| project::commands(&call.facts, event)),
            "command_argument" => self.call.as_ref()?.facts.details.command_argument.clone(),
            "kubernetes" => project::kubernetes(self.call.as_ref().map(|call| &call.facts)),
            "added_text" => {
                self.call.as_ref().map(|call| json!(call.facts.details.added_text).to_string())
            }
            "losses" => self.call.as_ref().map(|call| json!(call.facts.details.losses).to_string()),
            "made" => self.call.as_ref().map(|call| json!(call.facts.details.made).to_string()),
            "repository" => project::repository(event),
            "folders" => Some(project::folders(event)),
            _ => agents::field(name),
        }
    }

    /// The contract's `context.holds`.
    pub fn holds(&self, condition: &str, session: &Session) -> bool {
        let run = session.run.as_ref();
        match condition {
            "run-known" => run.is_some_and(|run| run.has_prompt),
            "attended" => self.event.is_attended(),
            "can-ask" => self.capabilities().can_ask(&self.event),
            "can-revise" => {
                self.can_revise(session, run.map(|run| run.budget.max(self.limits.retries)))
            }
            "can-resume" => self.can_resume(session),
            "can-rewrite" => self.capabilities().rewrites.contains(&self.event.hook),
            "can-change-arguments" => self.event.can_change_args(),
            "can-tell-model" => self.event.can_tell_model(),
            "own-heartbeat" => self.capabilities().own_heartbeat,
            "awaits-work" => self.event.awaits_work == Some(true),
            _ => false,
        }
    }

    /// Whether the answer can be sent back under this retry budget, or else under the default one.
    /// It never can without a stored run: nothing would count the retries, and the agent might
    /// loop.
    pub fn can_revise(&self, session: &Session, budget: Option<u32>) -> bool {
        let Limits { retries, max_retries, .. } = self.limits;
        let cap = match (self.event.can_revise, self.capabilities().retries) {
            (Some(false), _) => 0,
            (Some(true), 0) => u32::MAX,
            (_, cap) => cap,
        };
        let budget = budget.unwrap_or(retries).min(max_retries.max(retries)).min(cap);
        session.is_durable() && session.run.as_ref().is_some_and(|run| run.attempts < budget)
    }

    pub fn can_resume(&self, session: &Session) -> bool {
        let is_first = session.run.as_ref().is_some_and(|run| !run.resumed);
        let has_room = session.record.resumes < self.limits.max_resumes;
        self.capabilities().resume && session.is_durable() && is_first && has_room
    }
}
