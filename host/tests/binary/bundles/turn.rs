//! One turn of a conversation.

use serde_json::{Value, json};

use crate::support::{Server, with};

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
        with(self.0.clone(), json!({ "hook": hook, "text": text }))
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

    pub fn call(&self, server: &mut Server, tool: &str, args: Value) {
        server.call(tool, args, self.event("after_tool_call", "ok"));
    }
}
