//! What happened in a conversation, in the same terms for every agent.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::Timestamp;
use serde_json::Value;

use crate::event::{Checkout, MAX_EVENT_BYTES, Origin, Role, Status};
use crate::text;

pub enum Step {
    Prompt {
        text: String,
        role: Role,
    },
    /// A chat command that the owner gave through one of the agent's own dialogs.
    Command(&'static str),
    Call(Call),
    Result {
        id: String,
        text: String,
        status: Status,
    },
    /// The model's last words in a turn.
    Answer(String),
    /// The history was discarded, and a new conversation starts under the same id.
    Reset,
}

/// A tool call, as the agent would have reported it to a hook.
pub struct Call {
    pub id: String,
    pub tool: String,
    pub args: Value,
    /// False for one that hookgate learns of only after it has run.
    pub is_hooked: bool,
}

/// The circumstances of a step.
#[derive(Clone, Default)]
pub struct Context {
    pub session: String,
    /// The session that this one was forked or spawned from.
    pub parent: Option<String>,
    pub is_subagent: bool,
    pub time: Option<Timestamp>,
    pub origin: Origin,
    pub checkout: Checkout,
}

pub struct Entry {
    pub context: Context,
    pub step: Step,
    /// Equal for a step and its copy in a fork or a resumed session.
    pub key: Option<u64>,
}

/// Collects the steps that a reader finds. It keeps `context` and `row` up to date.
#[derive(Default)]
pub struct Steps {
    pub context: Context,
    /// Names the current row, in the same way in every copy of it. Empty if nothing does.
    pub row: String,
    ready: VecDeque<Entry>,
    /// The model's latest words, which are its answer if no call follows.
    said: Option<Entry>,
    lacks_prompt: bool,
}

impl Steps {
    pub(super) fn take(&mut self) -> Option<Entry> {
        self.ready.pop_front()
    }

    /// Takes the time from an RFC 3339 text, if it is one.
    pub fn set_time(&mut self, time: &Value) {
        self.context.time = time.as_str().and_then(|time| time.parse().ok()).or(self.context.time);
    }

    /// Takes the time from milliseconds since 1970, if it is that.
    pub fn set_millis(&mut self, time: &Value) {
        let time = time.as_i64().and_then(|time| Timestamp::from_millisecond(time).ok());
        self.context.time = time.or(self.context.time);
    }

    /// If no prompt follows, the agent has begun this turn by itself.
    pub fn begin_turn(&mut self) {
        self.end_turn();
        self.lacks_prompt = true;
    }

    pub fn end_turn(&mut self) {
        self.ready.extend(self.said.take());
    }

    /// The turn has ended without an answer.
    pub fn abort_turn(&mut self) {
        self.said = None;
    }

    pub fn prompt(&mut self, text: &str, role: Role) {
        self.end_turn();
        self.lacks_prompt = false;
        self.ready.push_back(self.entry(text, Step::Prompt { text: fitted(text), role }));
    }

    pub fn command(&mut self, command: &'static str) {
        self.ready.push_back(self.entry(command, Step::Command(command)));
    }

    pub fn reset(&mut self) {
        self.end_turn();
        self.ready.push_back(self.entry("", Step::Reset));
    }

    pub fn say(&mut self, text: &str) {
        if !text.trim().is_empty() {
            self.supply_prompt();
            self.said = Some(self.entry(text, Step::Answer(fitted(text))));
        }
    }

    pub fn call(&mut self, id: &str, tool: &str, args: Value) {
        self.add_call(Call { id: id.into(), tool: tool.into(), args, is_hooked: true });
    }

    pub fn add_call(&mut self, call: Call) {
        self.supply_prompt();
        self.said = None;
        // A reader adds `workdir` from its surroundings, which may differ in a copy.
        let given =
            call.args.as_object().into_iter().flatten().filter(|(name, _)| *name != "workdir");
        let given: String = given.map(|(name, value)| format!(" {name} {value}")).collect();
        let content = format!("{} {}{given}", call.id, call.tool);
        self.ready.push_back(self.entry(&content, Step::Call(call)));
    }

    pub fn result(&mut self, id: &str, text: &str, status: Status) {
        let step = Step::Result { id: id.into(), text: fitted(text), status };
        self.ready.push_back(Entry { context: self.context.clone(), step, key: None });
    }

    fn supply_prompt(&mut self) {
        if self.lacks_prompt {
            self.prompt("", Role::Agent);
        }
    }

    fn entry(&self, content: &str, step: Step) -> Entry {
        let mut hasher = DefaultHasher::new();
        (&self.row, std::mem::discriminant(&step), content).hash(&mut hasher);
        let key = (!self.row.is_empty()).then(|| hasher.finish());
        Entry { context: self.context.clone(), step, key }
    }
}

/// As much of a text as a hook is given.
fn fitted(text: &str) -> String {
    text::ends(text, MAX_EVENT_BYTES / 4).into_owned()
}
