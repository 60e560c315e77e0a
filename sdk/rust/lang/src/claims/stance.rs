//! Whether the writer stands behind some words, or only asks, supposes, doubts or reports them.

use std::ops::Range;

use crate::exceptions::Exception;
use crate::text::{Clauses, Cues, Token};
use crate::{cues, ends, exceptions, is, starts, word_classes};

word_classes!(Stance in "words/stance.txt");

/// Whether the words at this position are the writer's own statement, made in English: outside
/// quotations, questions and conditions, and neither hedged nor put in somebody else's mouth.
pub fn asserts(sentence: &Clauses, position: usize) -> bool {
    exception(sentence, position).is_none()
}

/// As [`asserts`], for words that count even though they are quoted.
pub fn states(sentence: &Clauses, position: usize) -> bool {
    unstated(sentence, position).is_none()
}

/// Why [`asserts`] does not hold.
pub fn exception(sentence: &Clauses, position: usize) -> Option<Exception> {
    quoted(sentence, position).or_else(|| unstated(sentence, position))
}

exceptions! {
    tested with tests::asserts_that_it_works;

    fn quoted(sentence: &Clauses, position: usize) {
        "quoted", "The label reads \"it works\"." => sentence.at(position).quoted;
    }

    fn unstated(sentence: &Clauses, position: usize) {
        let lead = sentence.clause(position).start..position;
        // A mark is in no clause.
        let clause_start = if sentence.at(position).is_break() { position } else { lead.start };
        let scope = scope(sentence, position);
        "question", "So it works?" => sentence.is_question();
        "open-task", "- [ ] The export works" => sentence.is_open_task();
        "condition", "Ship it if it works." => lead.clone().any(|at| {
            sentence.at(at).is_in(CONDITION) || starts!(sentence, at, "in case").is_some()
        });
        "goal", "Verify that it works." => lead.clone().any(|at| sets_goal(sentence, at));
        "hedged", "Perhaps it works." =>
            scope.clone().any(|at| hedges(sentence, at, clause_start));
        "opinion", "I think it works." => scope.clone().any(|at| {
            sentence.at(at).is_in(OPINION)
                && ends!(sentence, at, "i|we ?'d|'ve|do|don't|would|really").is_some()
        });
        "reported", "Dana says it works." =>
            scope.clone().any(|at| at >= clause_start && reports(sentence, at));
        "not-known", "I am not sure that it works." =>
            scope.clone().any(|at| at >= clause_start && denies_knowing(sentence, at));
        "disclaimed", "It works, as far as I know." => DISCLAIMERS.find(sentence).next().is_some();
        "not-english", "Das ist ein Test mit works." => !sentence.is_english();
    }
}

/// Where a hedge or a speaker can govern `position` from: back to a "but" or a semicolon.
fn scope(sentence: &Clauses, position: usize) -> Range<usize> {
    let is_contrast = |token: &Token| token.is_in(CONTRAST) || token.text == ";";
    let contrast = (0..position).rfind(|&at| is_contrast(sentence.at(at)));
    contrast.map_or(0, |at| at + 1)..position
}

fn sets_goal(sentence: &Clauses, at: usize) -> bool {
    let is_verb = || {
        !is!(sentence.at(at + 1), "is|was|will")
            && ends!(sentence, at, "can|the|a|this|that|our|your|i|we").is_none()
    };
    (sentence.at(at).is_in(GOAL) && is_verb())
        || starts!(sentence, at, "make|making|be sure").is_some()
}

/// A hedge covers its own clause, and later ones if it opens a clause: "Perhaps, with luck, …".
fn hedges(sentence: &Clauses, at: usize, clause_start: usize) -> bool {
    let token = sentence.at(at);
    let before = sentence.before(at);
    // "Their likely objections" describes a noun.
    let is_adjective = || is!(token, "likely") && is!(before, "their|your|its|our|his|her");
    token.is_in(HEDGE)
        && token.text != "May"
        && !is_adjective()
        && (at >= clause_start || before.is_break())
}

fn reports(sentence: &Clauses, verb: usize) -> bool {
    sentence.at(verb).is_in(SAYING)
        && !sentence.tokens[verb.saturating_sub(3)..verb].iter().any(|word| word.is_in(CROWD))
}

/// "Not sure", "hard to say", "no test can guarantee".
fn denies_knowing(sentence: &Clauses, verb: usize) -> bool {
    let nobody_can = || {
        let earlier = &sentence.tokens[sentence.clause(verb).start..verb];
        ends!(sentence, verb, "can|could *").is_some()
            && earlier.iter().any(|token| is!(token, "no|nobody|nothing"))
    };
    sentence.at(verb).is_in(KNOWING)
        && (is_negated(sentence, verb)
            || ends!(sentence, verb, "hard|difficult|tough ?for ?me|us to").is_some()
            || nobody_can())
}

/// These say that the whole sentence is unchecked.
static DISCLAIMERS: Cues<()> = cues!("words/cues/disclaimers.txt");

/// Whether the token is `not`, `never`, `isn't` or their like.
pub fn is_negation(token: &Token) -> bool {
    token.is_in(NEGATION)
}

/// Whether a negation stands among the three words before this position, in its clause.
pub fn is_negated(sentence: &Clauses, position: usize) -> bool {
    let words = sentence.tokens.iter().take(position).rev().take(3);
    words.take_while(|token| !token.is_break() && !is!(token, "and|but")).any(is_negation)
}

/// Whether the sentence holds a condition, such as "if" or "as long as".
pub fn has_condition(sentence: &Clauses) -> bool {
    let mut tokens = sentence.tokens.iter().enumerate();
    tokens.any(|(at, token)| {
        (token.is_in(CONDITION) && ends!(sentence, at + 1, "at once").is_none())
            || is!(token, "provided")
            || starts!(sentence, at, "long as").is_some()
    })
}

/// Whether the sentence argues for the words at this position: "because" anywhere, or "therefore"
/// before them. A later "so" only draws a consequence.
pub fn gives_reason(sentence: &Clauses, position: usize) -> bool {
    const ANYWHERE: bool = true;
    const BEFORE: bool = false;
    static REASONS: Cues<bool> = cues!("words/cues/reasons.txt");
    REASONS.find(sentence).any(|hit| *hit.value == ANYWHERE || hit.anchor < position)
}

#[cfg(test)]
mod tests {
    pub fn asserts_that_it_works(text: &str) -> bool {
        let mut asserted = false;
        crate::text::scan(text, |sentence| {
            let at = sentence.tokens.iter().position(|token| token.text == "works").unwrap();
            asserted = sentence.unless(super::exception(sentence, at), at..at + 1).is_some();
        });
        asserted
    }
}
