//! What hookgate wants of the agent, and the JSON that says so.

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::HookAdapter;
use super::payload::Stage;
use crate::commands::CommandTable;
use crate::text::printable;

/// What should happen to the prompt, call, result or answer.
#[derive(Debug)]
pub enum Action {
    /// Put this question about the call to the user.
    Ask(String),
    /// Refuse the call.
    Deny(String),
    /// Start no turn for the prompt, and show the user this.
    Answer(String),
    /// Send the model back with this instruction.
    Revise(String),
    /// Keep the settings that the session has, for this reason.
    KeepSettings(String),
    /// Give the model `text` in place of the tool's `response`.
    Replace { text: String, response: Value },
}

/// The answer to one hook call.
#[derive(Debug, Default)]
pub struct Reply {
    /// There is none for "allow", which would skip the user's own permission rules.
    pub action: Option<Action>,
    /// The arguments with which the call is to run.
    pub arguments: Option<Value>,
    /// For the model.
    pub context: Vec<String>,
    /// For the user.
    pub notices: Vec<String>,
    /// The slash is removed from these commands in all text, since the agents' terminals refuse
    /// slash commands that they do not know.
    pub commands: CommandTable,
}

impl Reply {
    /// The reply when hookgate itself has failed.
    pub fn failure(stage: Stage, cause: &str) -> Self {
        let advice = "In a terminal, `hookgate doctor` finds the fault, and `hookgate pause` \
                       lets you work on.";
        Reply::unguarded(stage, &format!("{}. {advice}", cause.trim_end().trim_end_matches('.')))
    }

    /// The reply when no guard has seen the event. A tool call gets a question. Anything else goes
    /// ahead, with a notice.
    pub fn unguarded(stage: Stage, explanation: &str) -> Self {
        let mut reply = Reply::default();
        if stage.is_before_call() {
            reply.action =
                Some(Action::Ask(format!("hookgate could not check this call: {explanation}")));
        } else {
            reply.notify(format!("hookgate is not guarding this turn: {explanation}"));
        }
        reply
    }

    /// The reply while the owner has paused hookgate.
    pub fn paused(stage: Stage, until: Timestamp) -> Self {
        let mut reply = Reply::default();
        if stage == Stage::UserPromptSubmit {
            reply.notify(format!(
                "hookgate is paused until {until:.0}; `hookgate resume` ends that."
            ));
        }
        reply
    }

    pub fn notify(&mut self, notice: String) {
        if !self.notices.contains(&notice) {
            self.notices.push(notice);
        }
    }

    /// The JSON to print, or nothing if there is nothing to say.
    pub fn into_json(mut self, stage: Stage, adapter: &dyn HookAdapter) -> Option<Value> {
        let (action, arguments) = (self.action.take(), self.arguments.take());
        let mut output = Output { reply: self, top: Map::new(), for_stage: Map::new() };
        // First, so that an action's decision replaces any that the change needs.
        if let Some(arguments) = arguments {
            adapter.encode_arguments(arguments, &mut output);
        }
        if let Some(action) = action {
            adapter.encode(action, &mut output);
        }
        let context = output.reply.commands.strip_slashes(&output.reply.context.join("\n\n"));
        if !output.reply.context.is_empty() {
            output.set_for_stage("additionalContext", context.into());
        }
        if !output.for_stage.is_empty() {
            output.set_for_stage("hookEventName", stage.as_str().into());
            let for_stage = std::mem::take(&mut output.for_stage);
            output.top.insert("hookSpecificOutput".into(), for_stage.into());
        }
        if !output.reply.notices.is_empty() && stage != Stage::Other {
            let notices = output.for_display(&output.reply.notices.join("\n"));
            output.top.insert("systemMessage".into(), notices.into());
        }
        (!output.top.is_empty()).then(|| output.top.into())
    }
}

/// A reply's JSON, while an adapter writes its action into it.
pub struct Output {
    reply: Reply,
    top: Map<String, Value>,
    for_stage: Map<String, Value>,
}

impl Output {
    /// Escapes text for the terminal, since reasons quote the model and third parties.
    pub fn for_display(&self, text: &str) -> String {
        self.reply.commands.strip_slashes(&printable(text))
    }

    pub fn permission(&mut self, decision: &str, reason: &str) {
        self.set_for_stage("permissionDecision", decision.into());
        self.set_for_stage("permissionDecisionReason", self.for_display(reason).into());
    }

    pub fn block(&mut self, reason: String) {
        self.top.insert("decision".into(), "block".into());
        self.top.insert("reason".into(), reason.into());
    }

    pub fn stop(&mut self, reason: &str) {
        self.top.insert("continue".into(), false.into());
        self.top.insert("stopReason".into(), self.for_display(reason).into());
    }

    pub fn set(&mut self, key: &str, value: Value) {
        self.top.insert(key.into(), value);
    }

    pub fn set_for_stage(&mut self, key: &str, value: Value) {
        self.for_stage.insert(key.into(), value);
    }

    /// Gives the model a guard's text beside a result that `agent` cannot replace, and says so.
    pub fn add_beside_result(&mut self, text: &str, agent: &str) {
        self.reply.context.push(format!("Use this in place of the tool's result:\n{text}"));
        self.reply.notify(format!(
            "hookgate: a guard rewrote this result, but {agent} cannot replace it. The model was \
             given both."
        ));
    }
}
