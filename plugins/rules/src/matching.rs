//! Which rules fire on an event, and where.

use std::cell::LazyCell;
use std::ops::Range;

use hookgate_sdk::patterns::{self, Hit};
use hookgate_sdk::serde_json::Value;
use hookgate_sdk::text::Prose;
use hookgate_sdk::{Access, Finding, ToolCall, context, ledger, state};

use crate::rule::{Field, Hook, Rule};

/// How many findings one rule reports on one event. A rewrite still replaces every match.
const MAX_FINDINGS: usize = 20;
/// The host ends a search at this many matches.
const HOST_LIMIT: usize = 10_000;
const MAX_EXCERPT_BYTES: usize = 200;

/// A rule that fired.
pub struct Fired<'r> {
    pub rule: &'r Rule,
    /// Its matches in the text, in bytes.
    pub spans: Vec<Range<usize>>,
}

/// Reports and returns the rules that fire, in the order of the settings.
pub fn fire<'r>(
    rules: &'r [Rule],
    hook: Hook,
    text: &str,
    call: Option<&ToolCall>,
) -> Vec<Fired<'r>> {
    let rules: Vec<&Rule> =
        rules.iter().filter(|rule| rule.hook == hook && applies(rule, call)).collect();
    let mut text_hits = search_text(&rules, text).into_iter();
    let prose = LazyCell::new(|| Prose::new(text));
    let mut fired = Vec::new();
    for rule in rules {
        let mut hits = text_hits.next().unwrap_or_default();
        match (&rule.pattern, call) {
            (None, _) => {
                let subject =
                    if hook == Hook::BeforeToolCall { arguments().join("\n") } else { text.into() };
                let is_excused = rule
                    .unless_near
                    .as_ref()
                    .is_some_and(|near| patterns::any(&[&near.pattern], &subject));
                if !is_excused && !has_run(rule) && finding(rule).report() {
                    fired.push(Fired { rule, spans: Vec::new() });
                }
                continue;
            }
            (Some(pattern), Some(call)) if rule.field() != Field::Text => {
                hits = values(rule.field(), call)
                    .iter()
                    .flat_map(|value| unexcused(rule, patterns::find(&[pattern], value), value))
                    .collect();
            }
            _ => {
                hits.retain(|hit| !rule.prose || is_prose(&prose, hit));
                hits = unexcused(rule, hits, text);
            }
        }
        if hits.is_empty() || has_run(rule) {
            continue;
        }
        let mut reported = 0;
        hits.retain(|hit| {
            let counts = reported == MAX_FINDINGS || report(rule, hit);
            reported = MAX_FINDINGS.min(reported + usize::from(counts));
            counts
        });
        if !hits.is_empty() {
            fired.push(Fired { rule, spans: hits.iter().map(span).collect() });
        }
    }
    fired
}

fn applies(rule: &Rule, call: Option<&ToolCall>) -> bool {
    let holds = |(name, wanted): (&String, &Value)| match state::fact::<Value>(name) {
        Some(Value::Array(items)) if !wanted.is_array() => items.contains(wanted),
        fact => fact.as_ref() == Some(wanted),
    };
    rule.tool.as_ref().is_none_or(|kind| call.is_some_and(|call| is_kind(call, kind)))
        && rule.when.iter().all(holds)
}

fn is_kind(call: &ToolCall, kind: &str) -> bool {
    is_named(&call.tool, kind) || call.has_tag(kind)
}

/// In `name`, one `*` stands for any text.
pub fn is_named(tool: &str, name: &str) -> bool {
    match name.split_once('*') {
        Some((head, tail)) => tool.strip_prefix(head).is_some_and(|rest| rest.ends_with(tail)),
        None => tool == name,
    }
}

/// In an unknown run the ledger may lack the call. Assume that it ran when judging a reply, but not
/// when judging a call, which cannot be undone.
fn has_run(rule: &Rule) -> bool {
    let Some(kind) = &rule.unless_ran else { return false };
    let counts = |call: &ledger::Call| is_kind(&call.facts, kind) && call.may_have_succeeded();
    (!context::run_known() && rule.hook != Hook::BeforeToolCall)
        || ledger::run().tagged(kind).calls().iter().any(counts)
        || ledger::run().calls().iter().any(counts)
}

/// Each rule's matches in the text, from one search for all of them.
fn search_text(rules: &[&Rule], text: &str) -> Vec<Vec<Hit>> {
    let on_text = rules.iter().enumerate().filter(|(_, rule)| rule.field() == Field::Text);
    let (owners, sources): (Vec<usize>, Vec<&String>) =
        on_text.filter_map(|(at, rule)| Some((at, rule.pattern.as_ref()?))).unzip();
    let mut hits = vec![Vec::new(); rules.len()];
    let found = patterns::find(&sources, text);
    if found.len() < HOST_LIMIT {
        found.into_iter().for_each(|hit| hits[owners[hit.pattern as usize]].push(hit));
    } else {
        // One rule's flood of matches must not hide another's.
        owners.iter().zip(sources).for_each(|(&at, source)| hits[at] = find_all(source, text));
    }
    hits
}

/// Searches on past the host's limit, so that a rewrite leaves nothing behind.
fn find_all(pattern: &str, text: &str) -> Vec<Hit> {
    let (mut hits, mut offset, mut lines) = (Vec::new(), 0, 0);
    loop {
        let page = patterns::find(&[pattern], &text[offset..]);
        let read =
            page.last().filter(|_| page.len() == HOST_LIMIT).map_or(0, |last| span(last).end);
        hits.extend(page.into_iter().map(|hit| Hit {
            start: hit.start + offset as u32,
            line: hit.line + lines,
            ..hit
        }));
        if read == 0 {
            return hits;
        }
        lines += text[offset..offset + read].matches('\n').count() as u32;
        offset += read;
    }
}

fn unexcused(rule: &Rule, mut hits: Vec<Hit>, text: &str) -> Vec<Hit> {
    if let Some(near) = rule.unless_near.as_ref().filter(|_| !hits.is_empty()) {
        let excuses = find_all(&near.pattern, text);
        hits.retain(|hit| {
            let next =
                excuses.partition_point(|excuse| excuse.line < hit.line.saturating_sub(near.lines));
            excuses.get(next).is_none_or(|excuse| excuse.line > hit.line.saturating_add(near.lines))
        });
    }
    hits
}

fn span(hit: &Hit) -> Range<usize> {
    hit.start as usize..hit.start as usize + hit.text.len()
}

/// Whether the match touches one of the writer's own words.
fn is_prose(prose: &Prose, hit: &Hit) -> bool {
    let (words, span) = (prose.words(), span(hit));
    words
        .get(words.partition_point(|word| word.end() <= span.start))
        .is_some_and(|word| word.start < span.end)
}

/// The values of a field, each matched by itself so that `^` and `$` mean its ends.
fn values(field: Field, call: &ToolCall) -> Vec<String> {
    let paths = |all: bool| {
        call.paths
            .iter()
            .filter(|used| all || used.access() != Access::Read)
            .map(|used| used.path.clone())
            .collect()
    };
    match field {
        Field::Text | Field::Args => arguments(),
        Field::Tool => vec![call.tool.clone()],
        // A command that could not be parsed must not slip past a rule about commands.
        Field::Command if call.has_tag("unparsed") => {
            arguments().into_iter().chain(commands(call)).collect()
        }
        Field::Command => commands(call).collect(),
        Field::Path => paths(true),
        Field::WrittenPath => paths(false),
        Field::Host => call.hosts.clone(),
        Field::Control => call.controls.iter().map(|control| control.value.clone()).collect(),
        Field::Effect => vec![call.effect.clone()],
        Field::Tag => call.tags.clone(),
    }
}

fn commands(call: &ToolCall) -> impl Iterator<Item = String> {
    call.segments.iter().map(|segment| segment.argv.join(" "))
}

/// Every value in the call's arguments, free of JSON's escapes.
fn arguments() -> Vec<String> {
    let (mut pending, mut leaves) = (vec![context::args()], Vec::new());
    while let Some(value) = pending.pop() {
        match value {
            Value::Null => {}
            Value::String(text) => leaves.push(text),
            Value::Array(items) => pending.extend(items.into_iter().rev()),
            Value::Object(fields) => {
                pending.extend(fields.into_iter().map(|(_, value)| value).rev())
            }
            scalar => leaves.push(scalar.to_string()),
        }
    }
    leaves
}

fn finding(rule: &Rule) -> Finding {
    Finding { fix: rule.fix.clone(), ..Finding::new(&rule.name, &rule.message) }
}

fn report(rule: &Rule, hit: &Hit) -> bool {
    let mut finding = finding(rule);
    if rule.field() == Field::Text {
        finding = finding.line(hit.line);
    }
    // What a rule rewrites is often a secret, which a finding would carry on.
    if rule.replacement.is_none() {
        finding = finding.excerpt(&hit.text[..hit.text.floor_char_boundary(MAX_EXCERPT_BYTES)]);
    }
    finding.report()
}
