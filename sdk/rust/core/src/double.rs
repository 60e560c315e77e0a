//! The contract's imports outside the sandbox, with the signatures of the generated ones.

use std::cell::RefCell;
use std::collections::BTreeMap;

use regex::Regex;

use crate::bindings::wit::findings::Finding;
use crate::bindings::wit::ledger::{Call, Prompt, Query, Sighting};
use crate::bindings::wit::patterns::Hit;
use crate::bindings::wit::state::Scope;

#[derive(Default)]
pub struct Double {
    pub fields: BTreeMap<String, String>,
    pub conditions: BTreeMap<String, bool>,
    pub time: u64,
    pub attempt: u32,
    pub values: BTreeMap<(u8, String), String>,
    pub facts: BTreeMap<String, String>,
    pub prompts: Vec<Prompt>,
    pub calls: Vec<Call>,
    pub sightings: Vec<(String, String, Sighting)>,
    pub findings: Vec<Finding>,
    pub changed_arguments: Option<serde_json::Value>,
    pub model_notes: Vec<String>,
    pub log: Vec<String>,
}

impl Double {
    pub fn next_revision(&self) -> u64 {
        (self.prompts.len() + self.calls.len() + 1) as u64
    }
}

thread_local!(pub static DOUBLE: RefCell<Double> = RefCell::default());

pub fn field(name: &str) -> Option<String> {
    DOUBLE.with_borrow(|d| d.fields.get(name).cloned())
}

pub fn holds(condition: &str) -> bool {
    let usual = [
        "run-known",
        "attended",
        "can-ask",
        "can-revise",
        "can-resume",
        "can-rewrite",
        "can-change-arguments",
        "can-tell-model",
    ];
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

pub fn change_arguments(args: &str) {
    let args = serde_json::from_str(args).ok().filter(serde_json::Value::is_object);
    assert!(args.is_some(), "a call's arguments are a JSON object");
    DOUBLE.with_borrow_mut(|d| d.changed_arguments = args);
}

pub fn tell_model(note: &str) {
    DOUBLE.with_borrow_mut(|d| d.model_notes.push(note.into()));
}

pub fn on_error(_policy: &str) {}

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
    calls.retain(|c| c.revision > query.changed_after && tag.is_none_or(|t| c.facts.has_tag(t)));
    page(calls, query)
}

pub fn sightings(kind: &str, value: &str) -> Vec<Sighting> {
    DOUBLE.with_borrow(|d| {
        d.sightings.iter().filter(|s| s.0 == kind && s.1 == value).map(|s| s.2.clone()).collect()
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
    DOUBLE.with_borrow_mut(|d| d.log.push(message.into()));
}
