//! The host's stand-in outside the sandbox, for unit tests. Each thread has its own, so each test
//! starts with an empty one, in a known and attended run.
//!
//! ```
//! # extern crate hookgate_sdk_core as hookgate_sdk;
//! use hookgate_sdk::{Finding, ToolCall, context, ledger, state, testing};
//!
//! testing::set_field("model", "gpt-5.4");
//! testing::set_fact("mode-classifier.mode", "practice");
//! testing::add_call(ToolCall::new("web_search", "read").tagged("search"), "ok");
//!
//! assert_eq!(context::model().unwrap(), "gpt-5.4");
//! assert_eq!(state::fact::<String>("mode-classifier.mode").unwrap(), "practice");
//! assert_eq!(ledger::run().tagged("search").calls().len(), 1);
//! Finding::new("rule", "Message.").report();
//! assert_eq!(testing::findings()[0].rule, "rule");
//! ```

use crate::double::DOUBLE;
use crate::ledger::{Call, Prompt, Sighting};
use crate::{Finding, ToolCall, agents};

/// Starts again with an empty host.
pub fn reset() {
    DOUBLE.take();
    agents::clear_cache();
}

/// Sets a field of the event, such as `trigger`.
pub fn set_field(name: &str, value: &str) {
    DOUBLE.with_borrow_mut(|d| d.fields.insert(name.into(), value.into()));
    agents::clear_cache();
}

/// Sets a condition, such as `run-known`.
pub fn set_condition(name: &str, holds: bool) {
    DOUBLE.with_borrow_mut(|d| d.conditions.insert(name.into(), holds));
}

/// Sets the event's time, in milliseconds since 1970.
pub fn set_time(time: u64) {
    DOUBLE.with_borrow_mut(|d| d.time = time);
}

/// Sets how often the answer has been sent back.
pub fn set_attempt(attempt: u32) {
    DOUBLE.with_borrow_mut(|d| d.attempt = attempt);
}

/// Publishes another guard's fact.
pub fn set_fact(name: &str, value: impl serde::Serialize) {
    let json = serde_json::to_string(&value).expect("a fact is JSON");
    DOUBLE.with_borrow_mut(|d| d.facts.insert(name.into(), json));
}

/// Adds a prompt to this run's ledger.
pub fn add_prompt(text: &str, role: &str) {
    DOUBLE.with_borrow_mut(|d| {
        let (revision, time) = (d.next_revision(), d.time);
        d.prompts.push(Prompt {
            revision,
            text: text.into(),
            role: role.into(),
            sender: d.fields.get("sender").cloned(),
            time,
        });
    });
}

/// Adds an allowed call to this run's ledger.
pub fn add_call(facts: ToolCall, status: &str) {
    DOUBLE.with_borrow_mut(|d| {
        let position = d.next_revision();
        d.calls.push(Call {
            position,
            revision: position,
            facts,
            summary: String::new(),
            verdict: "allow".into(),
            status: status.into(),
            approval: None,
            time: d.time,
        });
    });
}

/// Records where a value was seen.
pub fn add_sighting(kind: &str, value: &str, origin: &str) {
    let sighting = Sighting { origin: origin.into(), tool: None, position: 0 };
    DOUBLE.with_borrow_mut(|d| d.sightings.push((kind.into(), value.into(), sighting)));
}

/// What the guard has reported.
pub fn findings() -> Vec<Finding> {
    DOUBLE.with_borrow(|d| d.findings.clone())
}

/// The arguments that the guard last gave the call.
pub fn changed_arguments() -> Option<serde_json::Value> {
    DOUBLE.with_borrow(|d| d.changed_arguments.clone())
}

/// What the guard has told the model.
pub fn model_notes() -> Vec<String> {
    DOUBLE.with_borrow(|d| d.model_notes.clone())
}

/// What the guard has written with [`log`](crate::log).
pub fn logged() -> Vec<String> {
    DOUBLE.with_borrow(|d| d.log.clone())
}
