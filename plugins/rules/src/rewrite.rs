//! What rules with the verdict `rewrite` make of a text or a call.

use hookgate_sdk::patterns::Hit;
use hookgate_sdk::serde_json::Value;

use crate::field::Field;
use crate::matching::Matched;
use crate::rule::{Rule, Verdict};
use crate::script::Script;
use crate::subject::Subject;
use crate::{forms, search, template, with};

/// The subject's text with every match replaced, if there is any.
pub fn text(matched: &[Matched], text: &str) -> Option<String> {
    let hits = with(matched, Verdict::Rewrite).flat_map(|Matched { rule, matches }| {
        matches.iter().filter_map(|found| Some((*rule, found.hit.as_ref()?)))
    });
    replace(hits.collect(), text)
}

/// The call's new arguments, or the rule whose change cannot be made safely. Where several
/// rules match, the first one makes its change, and the others get their turn when the host asks again.
pub fn call<'r>(matched: &[Matched<'r>], subject: &Subject) -> Result<Value, &'r Rule> {
    let mut args = subject.args().clone();
    let Some(&Matched { rule, .. }) = with(matched, Verdict::Rewrite).next() else {
        return Ok(args);
    };
    if let Field::Argument(names) = rule.field() {
        change_argument(&mut args, names, rule);
        return if args == *subject.args() { Err(rule) } else { Ok(args) };
    }
    let line = subject.command_argument().and_then(|name| args.get_mut(name));
    let Some(Value::String(line)) = line else { return Err(rule) };
    let commands = subject.commands();
    let mut script = Script::new(line, commands);
    for Matched { rule, matches } in
        with(matched, Verdict::Rewrite).filter(|it| *it.rule.field() == Field::Command)
    {
        let chosen = Vec::from_iter(matches.iter().filter_map(|found| found.command));
        // A wrapper holds the words of what it runs, so the change is made there.
        let wraps = |at: usize| chosen.iter().any(|inner| commands[*inner].wrapper == Some(at));
        for &at in chosen.iter().filter(|at| !wraps(**at)) {
            let forms = [
                commands[at].segment.argv.join(" "),
                forms::without_folder(&commands[at]).join(" "),
            ];
            let new = forms.iter().find_map(|form| in_value(rule, form)).ok_or(*rule)?;
            script.change(at, new);
        }
    }
    *line = script.finish().ok_or(rule)?;
    if args == *subject.args() { Err(rule) } else { Ok(args) }
}

fn change_argument(value: &mut Value, names: &[String], rule: &Rule) {
    match (value, names) {
        (Value::Array(items), _) => {
            items.iter_mut().for_each(|item| change_argument(item, names, rule));
        }
        (value, [name, rest @ ..]) => {
            value.get_mut(name).into_iter().for_each(|inner| change_argument(inner, rest, rule));
        }
        (Value::Object(fields), []) => {
            fields.values_mut().for_each(|field| change_argument(field, names, rule));
        }
        (Value::String(text), []) => {
            if let Some(new) = in_value(rule, text).filter(|_| rule.allows(rule.field(), text)) {
                *text = new;
            }
        }
        // A number or a flag keeps its type.
        (scalar, []) => {
            let text = scalar.to_string();
            let new = in_value(rule, &text).filter(|_| rule.allows(rule.field(), &text));
            if let Some(new) = new.and_then(|new| new.parse().ok()).filter(|_| !scalar.is_null()) {
                *scalar = new;
            }
        }
    }
}

fn in_value(rule: &Rule, value: &str) -> Option<String> {
    let hits = search::unexcused(rule, search::find_all(rule.pattern.as_ref()?, value), value);
    replace(hits.iter().map(|hit| (rule, hit)).collect(), value)
}

/// Matches that overlap are replaced as one, so no part of either survives.
fn replace(mut hits: Vec<(&Rule, &Hit)>, text: &str) -> Option<String> {
    hits.sort_by_key(|(_, hit)| hit.start);
    hits.first()?;
    let (mut rewritten, mut done) = (String::with_capacity(text.len()), 0);
    for (rule, hit) in hits {
        let span = search::span(hit);
        if span.start >= done {
            rewritten += &text[done..span.start];
            rewritten += &match (&rule.template, &rule.pattern) {
                (Some(new), Some(old)) => template::fill(new, old, text, span.start, &hit.text),
                _ => rule.replacement.clone().unwrap_or_default(),
            };
        }
        done = done.max(span.end);
    }
    Some(rewritten + &text[done..])
}
