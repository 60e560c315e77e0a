//! The two ends of a turn: the prompt, and the answer.

use std::collections::BTreeMap;

use super::Conversation;
use crate::agents;
use crate::agents::adapter::Action;
use crate::event::{Hook, Role};
use crate::hook::state::digest;
use crate::outcome::{Outcome, Placement, Verdict};

impl Conversation<'_> {
    pub(super) fn prompt(&mut self) {
        let outcome = self.dispatch_prompt(self.payload.prompt.clone());
        match (outcome.text, &outcome.resume) {
            (Some(answer), None) => {
                self.reply.action = Some(Action::Answer(answer));
                return;
            }
            (Some(answer), Some(_)) => self.reply.notify(answer),
            (None, _) if self.state.orphan => {
                let prompt = self.payload.prompt.clone();
                self.remember(|state| state.orphan_prompt = prompt.clone());
            }
            (None, _) => {}
        }
        // A subagent has a history of its own.
        let in_subagent = self.payload.agent_id.is_some();
        let mut stable = BTreeMap::new();
        for section in outcome.sections {
            if section.placement == Placement::Stable && !in_subagent {
                stable.insert(section.id.clone(), section.text.clone());
                if self.state.stable.get(&section.id) == Some(&section.text) {
                    continue;
                }
            }
            self.reply.context.push(section.text);
        }
        if !in_subagent && outcome.error.is_none() && stable != self.state.stable {
            self.remember(|state| state.stable = stable.clone());
        }
        self.reply.context.extend(outcome.resume);
    }

    pub(super) fn dispatch_prompt(&mut self, prompt: Option<String>) -> Outcome {
        let mut event = self.event(Hook::BeforePromptBuild);
        event.origin.sender_role = Some(self.author(prompt.as_deref().unwrap_or_default()));
        // Whoever wrote it, the user is at the terminal and can be asked.
        event.origin.trigger = Some("user".into());
        event.text = prompt;
        self.dispatch(event)
    }

    /// Only what the user typed may give commands or vouch for a value.
    fn author(&self, prompt: &str) -> Role {
        let is_scheduled = self.state.scheduled.contains(&digest(prompt));
        agents::tagged_role(prompt).unwrap_or(self.payload.author(is_scheduled))
    }

    /// Repeats the stable sections for a model that has lost them to compaction, or a subagent that
    /// never had them.
    pub(super) fn repeat_stable_sections(&mut self) {
        self.reply.context.extend(self.state.stable.values().cloned());
    }

    /// The user has seen the answer by now, so notes go beside it and nothing can be withheld.
    pub(super) fn stop(&mut self) {
        let mut event = self.event(Hook::BeforeFinalize);
        event.text = Some(self.payload.last_assistant_message.clone().unwrap_or_default());
        // Without these ids nothing counts the retries.
        let uncounted = event.session.is_none() || event.run.is_none();
        if self.payload.is_planning() || uncounted && self.payload.stop_hook_active == Some(true) {
            event.can_revise = Some(false);
        }
        let outcome = self.dispatch(event.clone());
        if let (Verdict::Revise, Some(reason), None) =
            (outcome.verdict, outcome.reason, outcome.error)
        {
            self.reply.action = Some(Action::Revise(reason));
            return;
        }
        event.hook = Hook::MessageSending;
        let outcome = self.dispatch(event);
        if let (Verdict::Deny, Some(reason)) = (outcome.verdict, outcome.reason) {
            self.reply.notify(format!("hookgate would have withheld this answer: {reason}"));
        }
        self.reply.notices.extend(outcome.footer.map(|footer| footer.trim().to_owned()));
        self.dispatch(self.event(Hook::RunEnd));
    }
}
