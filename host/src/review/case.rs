//! Turns a reviewer's mark into a case that fails in `plugin test` until the guard is right.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use toml_edit::visit_mut::VisitMut;
use toml_edit::{DocumentMut, Formatted};

use super::builtin_guards::{CLASSIFIER, RULES_GUARD, WORK_MODE, WORK_MODES};
use crate::cases;
use crate::event::Hook;
use crate::outcome::Finding;
use crate::runtime::Runtime;
use crate::store::decisions::Entry;
use crate::store::marks::{MAX_HISTORY, Mark, MarkKind};
use crate::text;

/// What should have happened: for which guard, and at which of the events.
struct Expectation<'a> {
    guard: &'a str,
    step: usize,
    expect: Value,
    advice: &'static str,
}

fn rules<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> BTreeSet<&'a str> {
    findings.into_iter().map(|finding| finding.rule.as_str()).collect()
}

fn without_false_alarms<'a>(
    guard: &'a str,
    history: &[Entry],
    marks: &[Mark],
) -> Option<Expectation<'a>> {
    let step = history.len().checked_sub(1)?;
    let is_dismissed = |number| marks.iter().any(|mark| mark.finding == Some(number));
    let findings =
        (1..).zip(&history[step].outcome.findings).filter(|(_, finding)| finding.plugin == guard);
    let kept: Vec<_> =
        findings.filter(|(number, _)| !is_dismissed(*number)).map(|(_, finding)| finding).collect();
    let mut expect = json!({ "rules": rules(kept.iter().copied()) });
    // A rule may have been right on one line and wrong on another.
    let lines: BTreeSet<u32> = kept.iter().filter_map(|finding| finding.line).collect();
    if !lines.is_empty() {
        expect["lines"] = json!(lines);
        expect["findings"] = json!(kept.len());
    }
    Some(Expectation { guard, step, expect, advice: "" })
}

fn with_rule<'a>(guard: &'a str, rule: &str, history: &[Entry]) -> Option<Expectation<'a>> {
    let ran = |entry: &Entry| entry.steps.iter().any(|step| step.plugin == guard);
    let step = history.iter().rposition(ran).or(history.len().checked_sub(1))?;
    let mut rules =
        rules(history[step].outcome.findings.iter().filter(|finding| finding.plugin == guard));
    rules.insert(rule);
    let advice = "# Check that `expect` names the right rule, on the step where it should fire.\n";
    Some(Expectation { guard, step, expect: json!({ "rules": rules }), advice })
}

fn with_other_work_mode(history: &[Entry]) -> Option<Expectation<'static>> {
    let step = history.iter().position(|entry| entry.outcome.facts.contains_key(WORK_MODE))?;
    let other = WORK_MODES.iter().find(|mode| history[step].outcome.facts[WORK_MODE] != **mode)?;
    Some(Expectation {
        guard: CLASSIFIER,
        step,
        expect: json!({ "facts": { WORK_MODE: other } }),
        advice: "",
    })
}

/// TOML has no null.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => {
            items.retain(|item| !item.is_null());
            items.iter_mut().for_each(drop_nulls);
        }
        _ => {}
    }
}

fn escaped(toml: &str) -> String {
    text::escape_hidden(toml, |c| format!("\\U{:08X}", u32::from(c))).into_owned()
}

/// Puts each string that has hidden characters in double quotes, since only those take escapes.
struct AllowEscapes;

impl VisitMut for AllowEscapes {
    fn visit_string_mut(&mut self, string: &mut Formatted<String>) {
        let json = Value::from(string.value().as_str()).to_string();
        let quoted = escaped(&json);
        if quoted != json
            && let Ok(toml_edit::Value::String(quoted)) = quoted.parse()
        {
            *string = quoted;
        }
    }
}

const PASSES: &str = "This case already passes, so it cannot show a fix. Either the guard has been \
                      fixed since, or the case lacks something that the decision rested on.";
const SHORTENED: &str = "# The conversation was long. Of its earlier events, only the last prompts, \
                         commands and fetches are here.\n";

pub(crate) struct Case {
    /// A cases file with the one case.
    pub text: String,
    /// Why it cannot show whether the guard is right. The file says so too.
    pub warning: Option<&'static str>,
}

/// The case for mark `id`.
pub(crate) fn export(runtime: &Runtime, id: i64) -> Result<Case> {
    let store = runtime.store();
    let (mark, history) = store.marked_history(id)?;
    let expected = match (mark.kind, &mark.plugin, &mark.rule) {
        (MarkKind::FalseAlarm, Some(guard), _) => {
            without_false_alarms(guard, &history, &store.marks_between(mark.entry, mark.entry)?)
        }
        (_, Some(guard), Some(rule)) => with_rule(guard, rule, &history),
        (MarkKind::PatternMismatch, ..) => with_other_work_mode(&history),
        _ => None,
    };
    // If the mark names no guard, the case is written for a new rule of the user's.
    let expected = expected.or_else(|| with_rule(RULES_GUARD, mark.kind.as_str(), &history));
    let Expectation { guard, step, expect, advice } =
        expected.context("this mark keeps no events")?;
    let shortened = if history.len() >= MAX_HISTORY { SHORTENED } else { "" };
    let history = &history[..=step];
    ensure!(
        history[step].whole || history[step].only_masked,
        "the log did not keep this event's whole text, so it cannot become a case"
    );

    let mut steps = Vec::new();
    let mut facts = Map::new();
    for Entry { event, outcome, .. } in history
        .iter()
        .filter(|entry| entry.event.hook != Hook::ContextFile || entry.id == mark.entry)
    {
        let mut event = event.clone();
        event.id = None;
        event.time = None;
        steps.push(serde_json::to_value(event)?);
        facts.extend(
            outcome
                .facts
                .clone()
                .into_iter()
                .filter(|(name, _)| name.split('.').next() != Some(guard)),
        );
    }
    if let Some(last) = steps.last_mut() {
        last["expect"] = expect;
    }
    let about = mark.note.or(mark.excerpt).unwrap_or_default();
    let mut case =
        json!({ "name": format!("{} {}: {}", mark.kind, mark.entry, text::one_line(&about, 120)) });
    let generation = runtime.generation();
    let configured = generation.guards.iter().find(|candidate| candidate.name == guard);
    let settings = configured
        .map(|guard| serde_json::from_str::<Map<_, _>>(&guard.policy.settings))
        .transpose()?;
    for (name, table) in [("settings", settings.unwrap_or_default()), ("facts", facts)] {
        if !table.is_empty() {
            case[name] = table.into();
        }
    }
    case["step"] = steps.into();
    drop_nulls(&mut case);
    let guard = text::printable(&text::one_line(guard, 80)).into_owned();
    let copied = match case.get("settings") {
        Some(_) => {
            "# The case runs with its own copy of your settings: make any fix to them here too.\n"
        }
        None => "",
    };
    let mut document: DocumentMut = toml::to_string(&json!({ "case": [case] }))?.parse()?;
    AllowEscapes.visit_document_mut(&mut document);
    let case = escaped(&document.to_string());
    // A case that cannot run says why in `plugin test`.
    let results = configured.and_then(|guard| {
        let compiled = generation.compiled(guard).ok()?;
        cases::run_loaded(&generation.sandbox, &compiled, &case, "the case".as_ref()).ok()
    });
    let passes = results.is_some_and(|all| all.iter().all(|result| result.failures.is_empty()));
    let warning = passes.then_some(PASSES);
    let warned = warning.map(|warning| format!("# Warning: {warning}\n")).unwrap_or_default();
    let head = format!("# hookgate plugin test {guard} --cases THIS_FILE\n{warned}{shortened}");
    Ok(Case { text: format!("{head}{advice}{copied}{case}"), warning })
}
