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

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::ledger::{Call, Prompt, Sighting};
use crate::{Finding, ToolCall, agents};

#[derive(Default)]
struct Double {
    fields: BTreeMap<String, String>,
    conditions: BTreeMap<String, bool>,
    time: u64,
    attempt: u32,
    values: BTreeMap<(u8, String), String>,
    facts: BTreeMap<String, String>,
    prompts: Vec<Prompt>,
    calls: Vec<Call>,
    sightings: Vec<(String, String, Sighting)>,
    findings: Vec<Finding>,
}

impl Double {
    fn next_revision(&self) -> u64 {
        (self.prompts.len() + self.calls.len() + 1) as u64
    }
}

thread_local!(static DOUBLE: RefCell<Double> = RefCell::default());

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
            sender: None,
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

/// The contract's imports, with the signatures of the generated ones.
pub(crate) mod host {
    use regex::Regex;

    use super::DOUBLE;
    use crate::Finding;
    use crate::bindings::wit::ledger::Query;
    use crate::ledger::{Call, Prompt, Sighting};
    use crate::patterns::Hit;
    use crate::state::Scope;

    pub fn field(name: &str) -> Option<String> {
        DOUBLE.with_borrow(|d| d.fields.get(name).cloned())
    }

    pub fn holds(condition: &str) -> bool {
        let usual = ["run-known", "attended", "can-ask", "can-revise", "can-resume", "can-rewrite"];
        DOUBLE
            .with_borrow(|d| d.conditions.get(condition).copied())
            .unwrap_or(usual.contains(&condition))
    }

    pub fn time() -> u64 {
        DOUBLE.with_borrow(|d| d.time)
    }

    pub fn settings() -> String {
        "{}".into()
    }

    pub fn mode() -> String {
        "enforce".into()
    }

    pub fn attempt() -> u32 {
        DOUBLE.with_borrow(|d| d.attempt)
    }

    pub fn report(finding: &Finding) -> bool {
        DOUBLE.with_borrow_mut(|d| d.findings.push(finding.clone()));
        true
    }

    pub fn so_far() -> Vec<(String, Finding)> {
        Vec::new()
    }

    pub fn get(scope: Scope, key: &str) -> Option<String> {
        DOUBLE.with_borrow(|d| d.values.get(&(scope as u8, key.into())).cloned())
    }

    pub fn set(scope: Scope, key: &str, value: Option<&str>) {
        DOUBLE.with_borrow_mut(|d| match value {
            Some(value) => d.values.insert((scope as u8, key.into()), value.into()),
            None => d.values.remove(&(scope as u8, key.into())),
        });
    }

    pub fn keys(scope: Scope) -> Vec<String> {
        DOUBLE.with_borrow(|d| {
            d.values.keys().filter(|key| key.0 == scope as u8).map(|key| key.1.clone()).collect()
        })
    }

    pub fn publish(scope: Scope, key: &str, value: &str) {
        assert!(!key.contains('.'), "a guard publishes only under its own name, not `{key}`");
        set(scope, key, Some(value));
    }

    pub fn fact(name: &str) -> Option<String> {
        DOUBLE.with_borrow(|d| d.facts.get(name).cloned())
    }

    fn page<T>(mut entries: Vec<T>, query: Query) -> Vec<T> {
        let count = entries.len().min(query.limit as usize);
        if !query.oldest {
            entries.drain(..entries.len() - count);
        }
        entries.truncate(count);
        entries
    }

    pub fn prompts(query: Query) -> Vec<Prompt> {
        let mut prompts = DOUBLE.with_borrow(|d| d.prompts.clone());
        prompts.retain(|prompt| prompt.revision > query.changed_after);
        page(prompts, query)
    }

    pub fn calls(query: Query, tag: Option<&str>) -> Vec<Call> {
        let mut calls = DOUBLE.with_borrow(|d| d.calls.clone());
        calls
            .retain(|c| c.revision > query.changed_after && tag.is_none_or(|t| c.facts.has_tag(t)));
        page(calls, query)
    }

    pub fn sightings(kind: &str, value: &str) -> Vec<Sighting> {
        DOUBLE.with_borrow(|d| {
            d.sightings
                .iter()
                .filter(|s| s.0 == kind && s.1 == value)
                .map(|s| s.2.clone())
                .collect()
        })
    }

    pub fn horizon() -> u64 {
        0
    }

    fn compile(pattern: &str) -> Result<Regex, String> {
        Regex::new(pattern).map_err(|error| format!("pattern `{pattern}`: {error}"))
    }

    pub fn find(patterns: &[String], text: &str, limit: u32) -> Result<Vec<Hit>, String> {
        let mut hits = Vec::new();
        for (pattern, source) in (0..).zip(patterns) {
            hits.extend(compile(source)?.find_iter(text).take(limit as usize).map(|found| Hit {
                pattern,
                start: found.start() as u32,
                line: text[..found.start()].matches('\n').count() as u32 + 1,
                text: found.as_str().into(),
            }));
        }
        hits.sort_by_key(|hit| hit.start);
        Ok(hits)
    }

    pub fn captures(pattern: &str, text: &str) -> Result<Vec<Option<String>>, String> {
        let groups = compile(pattern)?.captures(text);
        Ok(groups.iter().flat_map(|all| all.iter()).map(|g| Some(g?.as_str().into())).collect())
    }

    pub fn write(message: &str) {
        eprintln!("{message}");
    }
}
