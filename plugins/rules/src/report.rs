//! Turns matches into findings. One that the owner has dismissed no longer counts.

use hookgate_sdk::Finding;

use crate::field::Field;
use crate::matching::{Match, Matched};
use crate::rule::{Rule, Verdict};

/// How many findings one rule reports on one event. A rewrite still replaces every match.
const MAX_FINDINGS: usize = 20;
const MAX_EXCERPT_BYTES: usize = 200;

/// Returns the rules that still have a match.
pub fn all(mut matched: Vec<Matched>) -> Vec<Matched> {
    matched.retain_mut(|Matched { rule, matches }| {
        let mut reported = 0;
        matches.retain(|found| {
            let counts = reported == MAX_FINDINGS || finding(rule, found).report();
            reported = MAX_FINDINGS.min(reported + usize::from(counts));
            counts
        });
        !matches.is_empty()
    });
    matched
}

fn finding(rule: &Rule, found: &Match) -> Finding {
    let mut finding = Finding { fix: rule.fix.clone(), ..Finding::new(&rule.name, &rule.message) };
    let Some(hit) = &found.hit else { return finding };
    if *rule.field() == Field::Text {
        finding = finding.line(hit.line);
    }
    // What a rule rewrites is often a secret, which a finding would carry on.
    if rule.verdict() != Verdict::Rewrite {
        finding = finding.excerpt(&hit.text[..hit.text.floor_char_boundary(MAX_EXCERPT_BYTES)]);
    }
    finding
}
