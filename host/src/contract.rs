//! The contract in the host's own types: what a guard is asked, and what it answers.

use std::time::Duration;

use hookgate_tools::CallFacts;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::decision::Mode;
use crate::event::{Status, words};
use crate::outcome::{Finding, Section, Verdict};

/// The newest version of `hookgate:guard` that this host implements.
pub const CONTRACT: (u32, u32) = (1, 1);

/// The ids of the sections that come first in a prompt, in this order, whichever guard wrote them.
pub const LEADING_SECTIONS: [&str; 5] =
    ["interaction_style", "tool_call_style", "execution_bias", "tool_enforcement", "stable_prefix"];

/// The most memory that any guard can be given.
pub const MAX_MEMORY_MB: u32 = 1024;

words! {
    /// What a guard's failure means for the event.
    OnError {
        /// The event goes on without that guard.
        Open = "open",
        /// The call is denied, or the text withheld.
        Closed = "closed",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub name: String,
    pub version: String,
    pub summary: String,
    pub default_mode: Mode,
    pub rules: Vec<String>,
    pub commands: Vec<CommandHelp>,
    pub state_version: u32,
    pub default_settings: Value,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_error: Option<OnError>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandHelp {
    pub usage: String,
    pub summary: String,
}

/// What one call may use.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CallLimits {
    pub deadline: Duration,
    pub memory_mb: u32,
}

#[derive(Clone, Copy)]
pub enum Request<'a> {
    Prompt(&'a str),
    ContextFile { name: &'a str, text: &'a str },
    ToolCall(&'a CallFacts),
    ToolResult { call: &'a CallFacts, status: Status, text: &'a str },
    Answer(&'a str),
    Message(&'a str),
    Command { usage: &'a str, argument: &'a str },
}

#[derive(Clone, Debug, Default)]
pub struct Objection {
    pub verdict: Verdict,
    pub rule: String,
    pub message: String,
    pub fix: Option<String>,
    /// For the verdict `revise`: what the model is told, and how many retries the run may use.
    pub instruction: String,
    pub budget: Option<u32>,
}

impl Objection {
    pub fn to_finding(&self, guard: &str) -> Finding {
        Finding { fix: self.fix.clone(), ..Finding::new(guard, &self.rule, &self.message) }
    }

    /// The reason to show: the guard, the rule, and what to do about it.
    pub fn reason(&self, guard: &str) -> String {
        let Objection { rule, message, instruction, .. } = self;
        // An agent shows a question among its own, so it says who is asking.
        let asker = if self.verdict == Verdict::Ask { "hookgate's " } else { "" };
        match (self.verdict, &self.fix) {
            (Verdict::Revise, _) => format!("{guard} ({rule}): {instruction}"),
            (_, Some(fix)) => format!("{asker}{guard} ({rule}): {message} {fix}"),
            (_, None) => format!("{asker}{guard} ({rule}): {message}"),
        }
    }
}

/// Every hook's result in one shape. Each hook's own type decides which parts can be set.
#[derive(Debug, Default)]
pub struct Response {
    pub objection: Option<Objection>,
    pub sections: Vec<Section>,
    pub rewrite: Option<String>,
    pub notes: Vec<String>,
    pub resume: Option<String>,
    pub reply: String,
    /// The arguments with which the call is to run.
    pub args: Option<Value>,
    pub model_notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Run,
    Session,
    Store,
}

type DescribeExample = dyn Fn(&str) -> Option<String> + Send + Sync;

/// What a guard can learn about the config that loads it, so that it can refuse settings that could
/// never match.
pub struct LoadContext {
    /// The guards whose facts can be read.
    pub guards: Vec<String>,
    pub tags: Vec<String>,
    pub tools: Vec<String>,
    /// Describes a made-up call, from JSON to JSON.
    pub example: Box<DescribeExample>,
}

impl LoadContext {
    pub fn field(&self, name: &str) -> Option<String> {
        let list = match name {
            "guards" => &self.guards,
            "tags" => &self.tags,
            "tools" => &self.tools,
            _ => return (self.example)(name.strip_prefix("example:")?),
        };
        serde_json::to_string(list).ok()
    }
}
