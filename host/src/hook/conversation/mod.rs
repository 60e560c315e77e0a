//! Turns one native hook call into events, and their outcomes into a reply.
//!
//! Nothing here sends `session_end`: a cleared conversation gets a new id, and the old one can
//! still be resumed with its history.

mod calls;
mod session;
mod turn;

use super::HookAgent;
use super::memo::{Memo, Memos};
use crate::agents::adapter::{HookAdapter, Payload, Reply, Stage};
use crate::event::{Event, Hook};
use crate::home::Home;
use crate::outcome::{Finding, Outcome};
use crate::runtime::Runtime;

pub struct Conversation<'a> {
    agent: &'static str,
    adapter: &'static dyn HookAdapter,
    runtime: &'a Runtime,
    payload: &'a Payload,
    memos: Memos,
    memo: Memo,
    reply: Reply,
}

impl<'a> Conversation<'a> {
    pub fn open(agent: HookAgent, home: &Home, runtime: &'a Runtime, payload: &'a Payload) -> Self {
        let HookAgent { name: agent, adapter } = agent;
        let memos = Memos::of(agent, home);
        let memo = payload.session_id.as_ref().map(|id| memos.read(id)).unwrap_or_default();
        let reply = Reply { commands: runtime.generation().commands.clone(), ..Reply::default() };
        Conversation { agent, adapter, runtime, payload, memos, memo, reply }
    }

    pub fn answer(mut self) -> Reply {
        let stage = self.payload.stage();
        if self.memo.orphan {
            self.find_parent();
        }
        if let Some(model) = self.adapter.session_model(self.payload)
            && self.memo.model.as_deref() != Some(model)
        {
            self.remember(|memo| memo.model = Some(model.to_owned()));
        }
        if matches!(stage, Stage::PreToolUse | Stage::Stop) {
            self.record_unhooked_calls();
        }
        match stage {
            Stage::SessionStart => self.session_start(),
            Stage::InstructionsLoaded => self.instructions_loaded(),
            Stage::UserPromptSubmit => self.prompt(),
            Stage::SubagentStart => self.repeat_stable_sections(),
            Stage::PreToolUse => self.before_tool(),
            Stage::PostToolUse | Stage::PostToolUseFailure => self.after_tool(),
            Stage::Stop => self.stop(),
            Stage::Other => {}
        }
        if matches!(stage, Stage::PreToolUse | Stage::PostToolUse | Stage::Stop) {
            let warnings = self.memo.warnings.clone();
            if !warnings.is_empty() {
                self.remember(|memo| memo.warnings.retain(|warning| !warnings.contains(warning)));
                warnings.into_iter().for_each(|warning| self.warn(warning));
            }
        }
        self.reply
    }

    fn remember(&mut self, change: impl Fn(&mut Memo)) {
        change(&mut self.memo);
        if let Some(session) = &self.payload.session_id
            && let Err(error) = self.memos.update(session, change)
        {
            self.reply.notify(format!("hookgate: {error:#}"));
        }
    }

    fn workspace(&self) -> Option<String> {
        let cwd = self.payload.cwd.as_ref()?;
        self.adapter.workspace(self.payload).or_else(|| Some(cwd.clone()))
    }

    fn event(&self, hook: Hook) -> Event {
        let mut event = Event::new(hook);
        event.agent = Some(self.agent.into());
        event.session = self.memo.root.clone().or_else(|| self.payload.session_id.clone());
        if let Some(subagent) = self.adapter.subagent_session(self.payload) {
            event.parent_session = event.session.replace(subagent.into());
        }
        event.run = self.payload.turn().map(String::from);
        event.origin.cwd = self.workspace();
        event.origin.provider = Some(self.adapter.provider().into());
        let model = self.payload.model().or(self.memo.model.as_deref());
        event.origin.model = model.or(self.adapter.default_model()).map(String::from);
        event
    }

    fn dispatch(&mut self, event: Event) -> Outcome {
        let outcome = self.runtime.dispatch(event);
        self.report_faults(&outcome);
        outcome
    }

    /// A guard that did not run is never kept quiet. What is wrong with the host itself lasts, so
    /// it is said with each prompt and answer, not with each tool call.
    fn report_faults(&mut self, outcome: &Outcome) {
        let mid_turn = self.payload.tool_name.is_some();
        for finding in outcome.findings.iter().filter(|finding| is_fault(finding)) {
            if finding.plugin != Finding::HOST {
                self.reply.notify(format!("hookgate: {}: {}", finding.plugin, finding.message));
            } else if !mid_turn {
                self.reply.notify(format!("hookgate: {}", finding.message));
            }
        }
        if let Some(error) = &outcome.error {
            self.reply.notify(format!("hookgate: {error}"));
        }
    }
}

fn is_fault(finding: &Finding) -> bool {
    finding.plugin == Finding::HOST || finding.rule == Finding::PLUGIN_ERROR
}
