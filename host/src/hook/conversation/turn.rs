//! The two ends of a turn: the prompt, and the answer.

use std::collections::{BTreeMap, BTreeSet};

use super::Conversation;
use crate::agents;
use crate::agents::adapter::{Action, Stage};
use crate::event::{Hook, Role};
use crate::hook::state::digest;
use crate::outcome::{Outcome, Placement, Verdict};

/// Stands for the prompt of a turn that the agent began by itself. The goal is not quoted, since
/// the model may have written it.
const CONTINUATION: &str = "Finish the task that is under way.";
const MAX_BRIEFED: usize = 32;

impl Conversation<'_> {
    pub(super) fn prompt(&mut self) {
        if self.state.root.is_none()
            && let Some(parent) = self.adapter.parent_at_prompt(self.payload)
        {
            self.adopt(parent);
        }
        let prompt = self.payload.prompt.clone();
        let outcome = self.dispatch_prompt(prompt.clone());
        match (&outcome.text, &outcome.resume) {
            (Some(answer), None) => {
                self.reply.action = Some(Action::Answer(answer.clone()));
                return;
            }
            (Some(answer), Some(_)) => self.reply.notify(answer.clone()),
            (None, _) if self.state.orphan => {
                self.remember(|state| state.orphan_prompt = prompt.clone());
            }
            (None, _) => {}
        }
        if self.payload.agent_id.is_none() {
            self.remember_turn(self.author(&prompt.unwrap_or_default()));
        }
        self.record_attachments();
        self.add_sections(outcome);
    }

    /// Gives a turn that had no prompt hook its prompt. Without one, the guards that judge an
    /// answer against its run would pass it unchecked.
    pub(super) fn begin_continuation(&mut self) {
        if self.payload.agent_id.is_some()
            || self.payload.run_id() == self.state.turn.as_deref()
            || !self.adapter.is_continuation(self.payload)
        {
            return;
        }
        let outcome = self.dispatch_prompt_of(Role::Agent, Some(CONTINUATION.into()));
        self.remember_turn(Role::Agent);
        if self.payload.stage() != Stage::Stop {
            self.add_sections(outcome);
        }
    }

    fn remember_turn(&mut self, author: Role) {
        let turn = self.payload.run_id().map(String::from);
        self.remember(|state| {
            state.turn = turn.clone();
            if author == Role::Owner {
                state.left_running = state.running.clone();
            }
        });
    }

    /// A stable section is added only if the model does not have it yet.
    fn add_sections(&mut self, outcome: Outcome) {
        // A subagent has a history of its own.
        let subagent = self.payload.agent_id.as_ref();
        let has_stable = subagent.is_none_or(|id| self.state.briefed.contains(id));
        let mut stable = BTreeMap::new();
        for section in outcome.sections {
            if section.placement == Placement::Stable {
                stable.insert(section.id.clone(), section.text.clone());
                if has_stable && self.state.stable.get(&section.id) == Some(&section.text) {
                    continue;
                }
            }
            self.reply.context.push(section.text);
        }
        if subagent.is_none() && outcome.error.is_none() && stable != self.state.stable {
            self.remember(|state| state.stable = stable.clone());
        }
        self.reply.context.extend(outcome.resume);
    }

    /// Under some models a prompt hook follows, and under others none does.
    pub(super) fn subagent_start(&mut self) {
        self.repeat_stable_sections();
        if let Some(subagent) = self.adapter.subagent_session(self.payload) {
            self.remember(|state| {
                state.briefed.insert(0, subagent.into());
                state.briefed.truncate(MAX_BRIEFED);
            });
        }
    }

    pub(super) fn dispatch_prompt(&mut self, prompt: Option<String>) -> Outcome {
        self.dispatch_prompt_of(self.author(prompt.as_deref().unwrap_or_default()), prompt)
    }

    fn dispatch_prompt_of(&mut self, author: Role, prompt: Option<String>) -> Outcome {
        let mut event = self.event(Hook::BeforePromptBuild);
        event.origin.sender_role = Some(author);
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
        let Some(answer) = self.adapter.answer(self.payload) else {
            self.reply
                .notify("hookgate could not read this answer, so no guard checked it.".into());
            self.dispatch(self.event(Hook::RunEnd));
            return;
        };
        let mut event = self.event(Hook::BeforeFinalize);
        event.text = Some(answer.clone());
        let running: BTreeSet<_> = self.payload.background_tasks().map(String::from).collect();
        event.awaits_work = (!running.is_subset(&self.state.left_running)).then_some(true);
        if running != self.state.running {
            self.remember(|state| state.running = running.clone());
        }
        // Without these ids nothing counts the retries.
        let uncounted =
            event.session.is_none() || event.run.is_none() && !self.adapter.sends_back_as_prompt();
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
        if outcome.text.as_deref().is_some_and(|text| !text.starts_with(answer.trim_end())) {
            let notice = "hookgate: a guard would have rewritten this answer, but it was already \
                          shown. See `hookgate log`.";
            self.reply.notify(notice.into());
        }
        self.reply.notices.extend(outcome.footer.map(|footer| footer.trim().to_owned()));
        self.dispatch(self.event(Hook::RunEnd));
    }
}
