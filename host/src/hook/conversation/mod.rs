//! Turns one native hook call into events, and their outcomes into a reply.
//!
//! Nothing here sends `session_end`: a cleared conversation gets a new id, and the old one can
//! still be resumed with its history.

mod calls;
mod folders;
mod session;
mod turn;

use super::HookAgent;
use super::state::{AdapterState, StateFiles};
use crate::agents::adapter::{HookAdapter, Payload, Reply, Stage};
use crate::event::{Event, Hook};
use crate::home::Home;
use crate::outcome::{Finding, Outcome};
use crate::runtime::Runtime;

/// The position in a transcript is saved only once it has moved this far. Rereading less is cheaper
/// than a write.
const REREAD_BYTES: u64 = 256 << 10;

/// The host's findings that do not recur at every event.
const GIVEN_ONCE: [&str; 3] =
    [Finding::TAINT_UNSAVED, Finding::CHANGE_IGNORED, Finding::RULES_SKIPPED];

pub struct Conversation<'a> {
    agent: &'static str,
    adapter: &'static dyn HookAdapter,
    runtime: &'a Runtime,
    home: &'a Home,
    payload: &'a Payload,
    state_files: StateFiles,
    state: AdapterState,
    reply: Reply,
}

impl<'a> Conversation<'a> {
    pub fn open(
        agent: HookAgent,
        home: &'a Home,
        runtime: &'a Runtime,
        payload: &'a Payload,
    ) -> Self {
        let HookAgent { name: agent, adapter } = agent;
        let state_files = StateFiles::of(agent, home);
        let state = payload.session_id.as_ref().map(|id| state_files.read(id)).unwrap_or_default();
        let reply = Reply { commands: runtime.generation().commands.clone(), ..Reply::default() };
        Conversation { agent, adapter, runtime, home, payload, state_files, state, reply }
    }

    pub fn answer(mut self) -> Reply {
        let stage = self.payload.stage();
        self.remember_workspace();
        if self.state.orphan {
            self.find_parent();
        }
        if let Some(model) = self.adapter.session_model(self.payload)
            && self.state.model.as_deref() != Some(model)
        {
            self.remember(|state| state.model = Some(model.to_owned()));
        }
        if stage.is_before_call() || stage == Stage::Stop {
            self.begin_continuation();
            self.record_unhooked_calls();
        }
        match stage {
            Stage::SessionStart => self.session_start(),
            Stage::InstructionsLoaded => self.instructions_loaded(),
            Stage::UserPromptSubmit => self.prompt(),
            Stage::SubagentStart => self.subagent_start(),
            Stage::PreToolUse | Stage::PreSkillShellCommand => self.before_tool(),
            Stage::PostToolUse | Stage::PostToolUseFailure => self.after_tool(),
            Stage::Stop => self.stop(),
            Stage::ConfigChange => self.config_change(),
            // The next prompt gives them again.
            Stage::PreCompact => self.remember(|state| state.stable.clear()),
            Stage::Other => {}
        }
        if matches!(stage, Stage::PreToolUse | Stage::PostToolUse | Stage::Stop) {
            let warnings = self.state.warnings.clone();
            if !warnings.is_empty() {
                self.remember(|state| state.warnings.retain(|warning| !warnings.contains(warning)));
                warnings.into_iter().for_each(|warning| self.warn(warning));
            }
        }
        self.reply
    }

    /// Changes the session's state, both here and on disk.
    fn remember(&mut self, change: impl Fn(&mut AdapterState)) {
        change(&mut self.state);
        if let Some(session) = &self.payload.session_id
            && let Err(error) = self.state_files.update(session, change)
        {
            self.reply.notify(format!("hookgate: {error:#}"));
        }
    }

    /// The workspace is the `cwd` in which the user started the session or the turn.
    fn remember_workspace(&mut self) {
        let Payload { cwd, agent_id, .. } = self.payload;
        if matches!(self.payload.stage(), Stage::SessionStart | Stage::UserPromptSubmit)
            && agent_id.is_none()
            && cwd.is_some()
            && *cwd != self.workspace()
            && self.adapter.workspace(self.payload).is_none()
        {
            self.remember(|state| state.workspace = cwd.clone());
        }
    }

    /// Never a call's own `cwd`, which the model chooses. With none, an event has its run's.
    fn workspace(&self) -> Option<String> {
        self.adapter.workspace(self.payload).or_else(|| self.state.workspace.clone())
    }

    fn event(&self, hook: Hook) -> Event {
        let mut event = Event::new(hook);
        event.agent = Some(self.agent.into());
        event.session = self.state.root.clone().or_else(|| self.payload.session_id.clone());
        if let Some(subagent) = self.adapter.subagent_session(self.payload) {
            event.parent_session = event.session.replace(subagent.into());
        }
        event.run = self.payload.run_id().map(String::from);
        event.origin.cwd = self.workspace();
        event.origin.provider = self.adapter.provider().map(String::from);
        event.origin.channel = self.adapter.channel().map(String::from);
        let model = self.payload.model().or(self.state.model.as_deref());
        event.origin.model = model.or(self.adapter.default_model()).map(String::from);
        event
    }

    fn dispatch(&mut self, event: Event) -> Outcome {
        let outcome = self.runtime.dispatch(event);
        self.report_faults(&outcome);
        outcome
    }

    /// Tells the user of failures. A guard's is always shown. The host's own recur at every event,
    /// so they are shown with prompts and answers, but not with each tool call.
    fn report_faults(&mut self, outcome: &Outcome) {
        let mid_turn = self.payload.tool_name.is_some();
        for finding in outcome.findings.iter().filter(|finding| is_fault(finding)) {
            if finding.plugin != Finding::HOST {
                self.reply.notify(format!("hookgate: {}: {}", finding.plugin, finding.message));
            } else if !mid_turn || GIVEN_ONCE.contains(&&*finding.rule) {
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
