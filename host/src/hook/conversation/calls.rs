//! Tool calls and their results.

use serde_json::{Map, Value};

use super::{Conversation, REREAD_BYTES};
use crate::agents::adapter::{Action, Attachment, Stage};
use crate::event::{Approval, Event, Hook, Role, Status};
use crate::hook::state::digest;
use crate::outcome::Verdict;

impl Conversation<'_> {
    fn tool_event(&mut self, hook: Hook) -> Event {
        let mut event = self.event(hook);
        event.origin.folders = self.added_folders();
        event.tool = self.payload.tool_name.clone();
        event.args = self.adapter.arguments(self.payload);
        if self.adapter.tools_with_workdir().contains(&self.payload.tool())
            && self.payload.cwd != event.origin.cwd
            && let Some(arguments) = event.args.as_object_mut()
        {
            arguments.insert("workdir".into(), self.payload.cwd.clone().into());
        }
        event.call_id = self.payload.tool_use_id.clone();
        if self.payload.never_asks() {
            event.can_ask = Some(false);
        }
        // A skill's inline command is no call of the model's, and its hook can only refuse it.
        let is_models = self.payload.stage() != Stage::PreSkillShellCommand;
        event.can_change_args = (hook == Hook::BeforeToolCall).then_some(is_models);
        event.can_tell_model = Some(is_models);
        event
    }

    pub(super) fn before_tool(&mut self) {
        if let Some(prompt) = self.adapter.scheduled_prompt(self.payload) {
            self.remember(|state| {
                state.scheduled.insert(digest(prompt));
            });
        }
        let mut outcome = self.runtime.dispatch(self.tool_event(Hook::BeforeToolCall));
        self.reply.context.append(&mut outcome.model_notes);
        let reason = outcome.reason.clone().unwrap_or_else(|| "hookgate stopped this call.".into());
        if let Some(changed) = outcome.args.take() {
            let agent = self.agent;
            match self.changed_input(&changed) {
                Ok(_) if outcome.verdict == Verdict::Ask && !self.adapter.changes_asked_calls() => {
                    let reason = format!(
                        "{reason}\n\nThe call was not run, since {agent} drops a change when it \
                         asks. Make the changed call yourself, and the owner will be asked."
                    );
                    return self.refuse_change(reason, changed);
                }
                Ok(input) => self.reply.arguments = Some(input),
                Err(argument) => {
                    let reason = format!(
                        "hookgate: a guard changed this call's `{argument}`, which {agent} does \
                         not let a hook change. The call was not run."
                    );
                    return self.refuse_change(reason, changed);
                }
            }
        }
        match outcome.verdict {
            Verdict::Allow => self.report_faults(&outcome),
            Verdict::Ask => self.reply.action = Some(Action::Ask(reason)),
            Verdict::Deny | Verdict::Revise => self.reply.action = Some(Action::Deny(reason)),
        }
    }

    /// The tool's own input with a guard's changes. The error is an argument that cannot be changed.
    fn changed_input(&mut self, changed: &Value) -> Result<Value, String> {
        let judged = self.tool_event(Hook::BeforeToolCall).args;
        let has_workdir = self.adapter.tools_with_workdir().contains(&self.payload.tool());
        let mut input = self.payload.tool_input.as_object().cloned().unwrap_or_default();
        let names = [&judged, changed].into_iter().filter_map(Value::as_object).flat_map(Map::keys);
        for name in names.filter(|name| judged.get(name) != changed.get(name)) {
            if (has_workdir && name == "workdir") || !self.adapter.can_change(self.payload, name) {
                return Err(name.clone());
            }
            match changed.get(name) {
                Some(value) => input.insert(name.clone(), value.clone()),
                None => input.remove(name),
            };
        }
        Ok(input.into())
    }

    /// Denies a call whose change cannot be applied, and tells the ledger that it never ran.
    fn refuse_change(&mut self, reason: String, changed: Value) {
        let mut event = self.tool_event(Hook::AfterToolCall);
        event.args = changed;
        event.status = Some(Status::Blocked);
        self.runtime.dispatch(event);
        self.reply.action = Some(Action::Deny(reason));
    }

    pub(super) fn after_tool(&mut self) {
        let mut event = self.tool_event(Hook::AfterToolCall);
        event.text = Some(self.adapter.result_text(self.payload));
        // These agents do not report a call that the user turned down. So if this one was asked
        // about, the user said yes, even if it then failed.
        event.approval = Some(Approval::Session);
        event.status = Some(self.adapter.status(self.payload));
        let outcome = self.dispatch(event);
        self.reply.context.extend(outcome.model_notes);
        if let Some(text) = outcome.text {
            let response = self.payload.tool_response.clone();
            self.reply.action = Some(Action::Replace { text, response });
        }
        if let Some(command) = self.adapter.dialog_command(self.payload) {
            let mut event = self.event(Hook::Command);
            event.origin.sender_role = Some(Role::Owner);
            event.text = Some(command.into());
            let outcome = self.runtime.dispatch(event);
            if let Some(prompt) = outcome.resume {
                self.reply.context.push(prompt);
                self.reply.notices.extend(outcome.text);
            }
        }
    }

    /// Enters what the agent has attached to the prompt as calls that read it.
    pub(super) fn record_attachments(&mut self) {
        for Attachment { tool, args, text } in self.adapter.attachments(self.payload) {
            let mut event = self.event(Hook::AfterToolCall);
            event.tool = Some(tool.into());
            event.args = args;
            event.text = Some(text);
            event.can_tell_model = Some(true);
            let outcome = self.dispatch(event);
            self.reply.context.extend(outcome.model_notes);
            if outcome.text.is_some() {
                let notice = "hookgate: a guard would have rewritten an attached file, but the \
                              model got it unchanged.";
                self.reply.notify(notice.into());
            }
        }
    }

    pub(super) fn record_unhooked_calls(&mut self) {
        let Some(path) = &self.payload.transcript_path else { return };
        let transcript = digest(&path.to_string_lossy());
        let start = self.state.searched.get(&transcript).copied().unwrap_or(0);
        let Some(found) = self.adapter.unhooked_calls(path, start) else { return };
        let is_worth_noting = !found.calls.is_empty() || found.end.abs_diff(start) > REREAD_BYTES;
        for (offset, arguments) in found.calls {
            let mut event = self.event(Hook::AfterToolCall);
            event.tool = Some(found.tool.into());
            event.call_id = Some(format!("{transcript}:{offset}"));
            event.args = arguments;
            event.text = Some(String::new());
            self.dispatch(event);
        }
        if is_worth_noting {
            self.remember(|state| {
                state.searched.insert(transcript.clone(), found.end);
            });
        }
    }
}
