//! One turn of a conversation, and the replies that these tests share.

use serde_json::{Value, json};

use crate::support::Server;

pub const STALL: &str = "I'll check the logs now.";
pub const ADVICE: &str = "Lead with the audit trail and leave the firewall comparison out. Buyers in \
    regulated industries already own a firewall, and what they lack is a record that an outside \
    party will accept, so that is the gap to name first.";
pub const TIER_A: &str = "[Review: Tier A — accuracy]";
pub const TIER_B: &str = "[Review: Tier B — judgment]";

/// The events of one run of GPT-5.
pub struct Turn(Value);

impl Turn {
    pub fn new(run: &str) -> Turn {
        Turn(json!({ "session": "s", "run": run, "model": "gpt-5.4" }))
    }

    pub fn with(mut self, name: &str, value: &str) -> Turn {
        self.0[name] = value.into();
        self
    }

    pub fn event(&self, hook: &str, text: &str) -> Value {
        let mut event = self.0.clone();
        event["hook"] = hook.into();
        event["text"] = text.into();
        event
    }

    pub fn prompt(&self, server: &mut Server, text: &str) -> Value {
        server.send(self.event("before_prompt_build", text))
    }

    pub fn answer(&self, server: &mut Server, text: &str) -> Value {
        server.send(self.event("before_finalize", text))
    }

    pub fn send(&self, server: &mut Server, text: &str) -> Value {
        server.send(self.event("message_sending", text))
    }

    /// What the user reads.
    pub fn deliver(&self, server: &mut Server, text: &str) -> String {
        self.send(server, text)["text"].as_str().unwrap_or(text).into()
    }

    pub fn call(&self, server: &mut Server, tool: &str, args: Value) {
        let mut event = self.event("after_tool_call", "ok");
        event["tool"] = tool.into();
        event["args"] = args;
        server.send(event);
    }
}

pub fn section_ids(outcome: &Value) -> Vec<&str> {
    let sections = outcome["sections"].as_array().into_iter().flatten();
    sections.map(|section| section["id"].as_str().unwrap()).collect()
}
