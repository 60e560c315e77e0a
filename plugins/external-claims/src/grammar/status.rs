//! What a product holds for its user just now. "Acme has no unread mail" is no verdict on Acme.

use hookgate_sdk::text::{Clauses, Token};
use hookgate_sdk::{exceptions, is, starts};

use crate::words::*;

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    pub fn exception(sentence: &Clauses, at: usize) {
        let is_negation = sentence.at(at).is_in(NOT) || is!(sentence.at(at), "no");
        "users-data", "Gmail has no unread mail." => is_negation && is_about_contents(sentence, at);
        "users-setup", "Jira is not configured, and cannot file the ticket." =>
            is_negation && is_about_setup(sentence);
    }
}

fn is_about_setup(sentence: &Clauses) -> bool {
    (0..sentence.tokens.len()).any(|at| {
        let next = sentence.at(at + 1);
        is!(sentence.before(at), "not|isn't")
            && sentence.at(at).is_in(SET_UP)
            && (next.is_break() || is!(next, "yet|and|so|here"))
    })
}

/// Whether the negation at `at` reports on the user's own data.
fn is_about_contents(sentence: &Clauses, at: usize) -> bool {
    const HOLDS: &str =
        "?yet|currently have|report|show|list|find|contain|return|see|flag ?any|an|a";
    let object =
        if is!(sentence.at(at), "no") { Some(at + 1) } else { starts!(sentence, at + 1, HOLDS) };
    let Some(object) = object else { return false };
    let (first, second) = (sentence.at(object), sentence.at(object + 1));
    let mut rest = (object..sentence.clause(at).end).map(|at| sentence.at(at));
    let is_dated = rest.any(|token| is!(token, "today|tomorrow|tonight"));
    (first.is_in(CONTENTS) && (ends_noun(second) || is_dated))
        || (first.is_in(STATE)
            && (second.is_in(CONTENTS) || sentence.at(object + 2).is_in(CONTENTS)))
        || ((is!(first, "that|this") || first.is_in(OWN)) && second.is_in(USER_ARTIFACT))
}

/// A noun that goes on names a feature: "no email integration".
fn ends_noun(next: &Token) -> bool {
    next.is_break()
        || next.is_in(FUNCTION | ADVERB)
        || next.text.ends_with("ed")
        || is!(next, "running|waiting|pending|matching|failing|remaining")
}
