//! Which rules match a subject, and where.

use std::cell::LazyCell;

use hookgate_sdk::patterns::{self, Hit};
use hookgate_sdk::text::Prose;

use crate::field::{Condition, Field};
use crate::history::{self, Gap};
use crate::part::{Kind, Part, Target};
use crate::rule::{Hook, Rule};
use crate::search;
use crate::subject::{Subject, is_kind};

/// One place where a rule applies.
pub struct Match {
    /// The position of its command, in a rule about commands.
    pub command: Option<usize>,
    /// What `pattern` matched.
    pub hit: Option<Hit>,
    /// Why the rule applies, where that is not plain from the call.
    pub remark: Option<&'static str>,
}

/// A rule with its matches.
pub struct Matched<'r> {
    pub rule: &'r Rule,
    pub matches: Vec<Match>,
}

const NOT_KNOWN: &str = "The command does not show which branch or cluster it acts on; name it.";

/// The rules that match, in their order. `when` is left to the caller.
pub fn find<'r, 's>(mut rules: Vec<&'r Rule>, subject: &'s Subject<'s>) -> Vec<Matched<'r>> {
    rules.retain(|rule| {
        rule.tool.as_ref().is_none_or(|kind| subject.call.is_some_and(|call| is_kind(call, kind)))
    });
    let prose = LazyCell::new(|| Prose::new(subject.text));
    let text_hits = search::in_text(&rules, subject.text);
    let matched = rules.into_iter().zip(text_hits).map(|(rule, mut hits)| {
        hits.retain(|hit| !rule.prose || search::is_prose(&prose, hit));
        let hits = search::unexcused(rule, hits, subject.text);
        Matched { rule, matches: in_subject(rule, subject, hits) }
    });
    matched.filter(|matched| !matched.matches.is_empty()).collect()
}

fn in_subject<'s>(rule: &Rule, subject: &'s Subject<'s>, text_hits: Vec<Hit>) -> Vec<Match> {
    let on_text = rule.pattern.is_some() && *rule.field() == Field::Text;
    if (on_text && text_hits.is_empty()) || (rule.pattern.is_none() && is_excused(rule, subject)) {
        return Vec::new();
    }
    let mut matches = Vec::new();
    for part in Part::all(subject, rule) {
        let Some((hits, is_guess)) = in_part(rule, part) else { continue };
        let Some(Gap { remark }) = history::gap(rule, subject, &part.commands_about(rule)) else {
            continue;
        };
        let (command, remark) = (part.command, remark.or(is_guess.then_some(NOT_KNOWN)));
        if on_text {
            let hits = text_hits.into_iter();
            return hits.map(|hit| Match { command, hit: Some(hit), remark }).collect();
        }
        if hits.is_empty() && (rule.pattern.is_some() || matches.is_empty()) {
            matches.push(Match { command, hit: None, remark });
        }
        matches.extend(hits.into_iter().map(|hit| Match { command, hit: Some(hit), remark }));
    }
    matches
}

/// `unless_near` in a rule with no pattern, which has nothing to be near.
fn is_excused(rule: &Rule, subject: &Subject) -> bool {
    rule.unless_near.as_ref().is_some_and(|near| match rule.hook {
        Hook::BeforeToolCall => patterns::any(&[&near.pattern], &subject.arguments(&[]).join("\n")),
        _ => patterns::any(&[&near.pattern], subject.text),
    })
}

/// If the rule's patterns hold for this part: the matches of `pattern` outside the text, and whether
/// the rule rests on a value that is not known.
fn in_part(rule: &Rule, part: Part) -> Option<(Vec<Hit>, bool)> {
    let (mut hits, mut is_guess) = (Vec::new(), false);
    let pattern = rule.pattern.as_ref().filter(|_| *rule.field() != Field::Text);
    for kind in Kind::all(rule) {
        let mut targets = part.targets(kind, rule);
        // With nothing of this kind, no `if` holds and no `unless` excuses.
        if targets.is_empty() {
            targets.push(Target::new());
        }
        targets.retain(|target| meets_conditions(rule, kind, target));
        if let Some(pattern) = pattern.filter(|_| Kind::of(rule.field(), rule) == kind) {
            targets.retain(|target| {
                let own = in_target(rule, pattern, target);
                let holds = !own.is_empty() || values(target, rule.field()).any(|it| it.is_none());
                hits.extend(own);
                holds
            });
        }
        if targets.is_empty() {
            return None;
        }
        is_guess |= targets.iter().all(|target| target.iter().any(|(_, value)| value.is_none()));
    }
    Some((hits, is_guess))
}

/// A value that is not known may be anything, so it meets every `if` and no `unless`.
fn meets_conditions(rule: &Rule, kind: Kind, target: &Target) -> bool {
    let is_own = |condition: &&Condition| Kind::of(&condition.field, rule) == kind;
    let holds = |condition: &Condition, if_unknown: bool| {
        values(target, &condition.field)
            .any(|value| value.map_or(if_unknown, |text| patterns::any(&condition.patterns, text)))
    };
    rule.only_if.0.iter().filter(is_own).all(|condition| holds(condition, true))
        && !rule.unless.0.iter().filter(is_own).any(|condition| holds(condition, false))
}

fn in_target(rule: &Rule, pattern: &str, target: &Target) -> Vec<Hit> {
    let hits = |value: &str| patterns::find(&[pattern], value);
    let mut known = values(target, rule.field()).flatten();
    if *rule.field() != Field::Command {
        return known.flat_map(|value| search::unexcused(rule, hits(value), value)).collect();
    }
    // The forms of a command are one value. An excuse may stand in what a normal form leaves out.
    let Some(written) = known.next() else { return Vec::new() };
    let own = hits(written);
    if !own.is_empty() {
        return search::unexcused(rule, own, written);
    }
    let mut others = known.map(|form| search::unexcused(rule, hits(form), form));
    let own = others.find(|hits| !hits.is_empty()).unwrap_or_default();
    search::unexcused(rule, own, written)
}

fn values<'t>(target: &'t Target, field: &'t Field) -> impl Iterator<Item = Option<&'t str>> {
    target.iter().filter(move |(own, _)| own == field).map(|(_, value)| value.as_deref())
}
