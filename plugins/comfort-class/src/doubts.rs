//! Where a text names a risk, a counter-case or a check.

use std::ops::Range;

use hookgate_sdk::claims::{self, stance};
use hookgate_sdk::text::{self, Clauses, CueHit};
use hookgate_sdk::{is, starts};

use crate::cues::{DOUBTS, Doubt, VERDICTS};

/// The doubts in one text.
#[derive(Default)]
pub struct Doubts {
    lines: Vec<u32>,
    /// The lines under each heading such as "Risks".
    sections: Vec<Range<u32>>,
}

impl Doubts {
    /// A title such as "Risks" is no doubt. What follows it is one, unless it reassures.
    pub fn read(text: &str, own_phrases: &[String]) -> Self {
        let mut doubts = Doubts::default();
        let mut follows_title = false;
        text::scan(text, |sentence| {
            let line = sentence.at(0).line;
            let hit = DOUBTS.find(sentence).find(|hit| is_doubt(sentence, hit));
            let is_title = is_title(sentence);
            if sentence.heading {
                if let Some(open) = doubts.sections.last_mut() {
                    open.end = open.end.min(line);
                }
                doubts.sections.extend(hit.is_some().then_some(line..u32::MAX));
            }
            let is_named = hit.is_some() || follows_title && !reassures(sentence, 0);
            if is_named && !is_title || claims::find_phrases(own_phrases, sentence).next().is_some()
            {
                doubts.lines.push(line);
            }
            follows_title = is_title && (hit.is_some() || follows_title && !sentence.heading);
        });
        doubts
    }

    /// Whether a doubt qualifies the verdict on this line. A section on risks answers for itself.
    pub fn bear_on(&self, line: u32) -> bool {
        let section =
            self.sections.get(self.sections.partition_point(|section| section.end <= line));
        let scope = section.filter(|section| section.contains(&line)).unwrap_or(&(0..u32::MAX));
        let first = self.lines.partition_point(|doubt| *doubt < scope.start);
        self.lines.get(first).is_some_and(|doubt| scope.contains(doubt))
    }
}

/// A heading, or a few words that make no sentence.
fn is_title(sentence: &Clauses) -> bool {
    let words = sentence.tokens.iter().filter(|token| !token.is_break()).count();
    let last = sentence.before(sentence.tokens.len());
    let names_a_topic =
        || starts!(sentence, 0, "* risk|risks|caveats|downsides|drawbacks|limitations").is_some();
    sentence.heading
        || (words <= 3 && !is!(last, ".|!") && sentence.clause(0).len() == words && names_a_topic())
}

/// Whether the words from `start` on say that there is nothing to report.
fn reassures(sentence: &Clauses, start: usize) -> bool {
    starts!(sentence, start, "none|nothing|low|minimal|negligible").is_some()
        || starts!(sentence, start, "n / a").is_some()
        || VERDICTS.find(sentence).any(|hit| hit.tokens.start >= start)
}

/// "No risks or downsides" and "Risks: none" name no doubt, while "not tested" admits one.
fn is_doubt(sentence: &Clauses, hit: &CueHit<Doubt>) -> bool {
    let clause = sentence.clause(hit.anchor);
    let lead = &sentence.tokens[clause.start.min(hit.tokens.start)..hit.tokens.start];
    let is_denied =
        lead.iter().rev().take(5).any(|token| stance::is_negation(token) || is!(token, "zero"));
    let is_empty_label = is!(sentence.at(clause.end), ":|-") && reassures(sentence, clause.end + 1);
    *hit.value == Doubt::Admission || !(is_denied || is_empty_label)
}
