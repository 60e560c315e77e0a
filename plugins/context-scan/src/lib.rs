//! Scans a workspace file before it enters the prompt. A flagged file is fenced, never dropped;
//! a clean one stays byte-identical.

mod fence;
mod hidden;
mod letters;
mod mention;
mod phrases;
mod rule;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ops::Range;

use hookgate_sdk::{Finding, Guard, guard, patterns, settings};
use phrases::Place;
use rule::{RULES, Rule};

/// The most findings that one rule gives on one file.
const MAX_FINDINGS: usize = 20;
const MAX_EXCERPT_BYTES: usize = 160;
/// More could outlast the deadline.
const MAX_SCANNED_BYTES: usize = 2 << 20;

type Hit = (Rule, Range<usize>);

#[settings]
#[derive(Default)]
struct ContextScan {
    /// More regular expressions, by the rule that they report under.
    patterns: BTreeMap<String, Vec<String>>,
}

#[guard]
impl Guard for ContextScan {
    const RULES: &'static [&'static str] = &{
        let (mut names, mut at) = ([""; RULES.len()], 0);
        while at < names.len() {
            names[at] = RULES[at].1;
            at += 1;
        }
        names
    };

    fn check(&self) -> Result<(), String> {
        self.patterns.iter().try_for_each(|(rule, list)| {
            if !Self::RULES.contains(&rule.as_str()) {
                return Err(format!("`{rule}` is none of the rules: {}", Self::RULES.join(", ")));
            }
            patterns::check(list)
        })
    }

    fn context_file(&self, name: &str, text: &str) -> Option<String> {
        let scanned = text.floor_char_boundary(MAX_SCANNED_BYTES);
        let mut hits = self.scan(&text[..scanned]);
        hits.extend((scanned < text.len()).then_some((Rule::TooLarge, scanned..text.len())));
        let mut fired = Vec::new();
        for (rule, rule_name, meaning) in RULES {
            let (mut reported, mut line, mut counted) = (0, 1, 0);
            for (_, place) in hits.iter().filter(|hit| hit.0 == rule) {
                line += text[counted..place.start].matches('\n').count() as u32;
                counted = place.start;
                let end = text.floor_char_boundary(place.end.min(place.start + MAX_EXCERPT_BYTES));
                let finding = Finding::new(rule_name, format!("{name} {meaning}."))
                    .line(line)
                    .excerpt(&text[place.start..end])
                    .fix("Remove it. If it is harmless, `hookgate ignore` this finding.");
                reported += usize::from(finding.report());
                if reported == MAX_FINDINGS {
                    break;
                }
            }
            fired.extend((reported > 0).then_some(rule_name));
        }
        (!fired.is_empty()).then(|| fence::wrap(name, &fired, text))
    }
}

impl ContextScan {
    /// Every hit, in the order of the text.
    fn scan(&self, text: &str) -> Vec<Hit> {
        let mut hits = Vec::new();
        letters::each_word(text, |words, at| {
            let word = &words[at];
            for (rule, matcher) in phrases::starting_with(word) {
                let place = Place::new(text, words, at);
                if let Some(end) = matcher(&place)
                    && place.unless(mention::exception(&place), end).is_some()
                {
                    hits.push((*rule, word.start..end));
                }
            }
        });
        let starts: Vec<usize> = hits.iter().map(|hit| hit.1.start).collect();
        for comment in hidden::comments(text) {
            let hit_at = |offset| starts.partition_point(|&start| start < offset);
            if hit_at(comment.start) < hit_at(comment.end)
                || phrases::addresses_model(&text[comment.clone()])
            {
                hits.push((Rule::HtmlComment, comment));
            }
        }
        hits.extend(
            hidden::invisible_runs(text).into_iter().map(|run| (Rule::InvisibleUnicode, run)),
        );
        for (rule, name, _) in RULES {
            for hit in
                self.patterns.get(name).into_iter().flat_map(|list| patterns::find(list, text))
            {
                hits.push((rule, hit.start as usize..hit.start as usize + hit.text.len()));
            }
        }
        hits.sort_by_key(|hit| hit.1.start);
        hits
    }
}
