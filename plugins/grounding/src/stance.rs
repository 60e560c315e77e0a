//! Whether an answer gives something as a fact that it found.

use std::ops::Range;

use hookgate_sdk::claims::stance;
use hookgate_sdk::text::{Clauses, Token};
use hookgate_sdk::{ends, exceptions, is, starts, word_classes};

use crate::turn::Turn;

word_classes!(pub Words in "words/stance.txt");

/// The position of the token at this byte of the text, or of the first after it.
pub fn token_at(sentence: &Clauses, byte: usize) -> usize {
    sentence.tokens.partition_point(|token| token.start + token.text.len() <= byte)
}

/// Where the sentence lies in the text, with any currency sign before it.
pub fn bytes(sentence: &Clauses, text: &str) -> Range<usize> {
    let last = sentence.before(sentence.tokens.len());
    let start = text[..sentence.at(0).start].trim_end_matches(['$', '€', '£', '¥', '₹', '~']).len();
    start..last.start + last.text.len()
}

/// Whether the value at this position is stated as one that a tool found. A quoted one, such
/// as a price, is so even if it lies ahead or is a limit.
pub fn is_finding(sentence: &Clauses, at: usize, is_quoted: bool, turn: &Turn) -> bool {
    // "The tool says" makes it a finding all the more.
    let general = stance::exception(sentence, at).filter(|exception| exception.0 != "reported");
    sentence
        .unless(general.or_else(|| exception(sentence, at, is_quoted, turn)), at..at + 1)
        .is_some()
}

pub fn is_unreal(token: &Token) -> bool {
    token.is_in(UNREAL) && token.text != "May"
}

/// Whether the sentence names a tool or a page as its source.
pub fn names_source(sentence: &Clauses, at: usize) -> bool {
    (0..at).any(|verb| {
        (sentence.at(verb).is_in(SAYS) && has_speaker(sentence, verb))
            || starts!(sentence, verb, "according to").is_some()
    })
}

/// Whether a document, or a command in backticks, is the subject of this verb.
pub fn has_speaker(sentence: &Clauses, verb: usize) -> bool {
    let clause = &sentence.tokens[sentence.clause(verb).start.max(verb.saturating_sub(7))..verb];
    clause.iter().any(|token| token.is_in(DOCUMENT))
}

exceptions! {
    tested with crate::tests::flags_after_df;

    fn exception(sentence: &Clauses, at: usize, is_quoted: bool, turn: &Turn) {
        let lead = &sentence.tokens[..at];
        let clause = &sentence.tokens[sentence.clause(at)];
        let is_outlook = |token: &Token| {
            is_quoted && token.is_in(OUTLOOK) && !lead.iter().any(|word| is!(word, "i|we"))
        };
        // What a page gives as a product's limit is a finding.
        let is_looked_up = |token: &Token| turn.has_lookup && !turn.has_code && token.is_in(LIMIT);
        "proposal", "A bigger disk would have 500 GB." =>
            lead.iter().chain(clause).any(|token| is_unreal(token) && !is_outlook(token));
        "example", "Disks vary, e.g. 500 GB." => lead.iter().any(|token| token.is_in(EXAMPLE));
        "setting", "The target is 500 GB." =>
            clause.iter().any(|token| token.is_in(SETTING) && !is_outlook(token) && !is_looked_up(token));
        "general", "Such disks typically hold 500 GB." =>
            sentence.tokens.iter().any(|token| token.is_in(GENERAL));
        "denied", "It is not 500 GB." => stance::is_negated(sentence, at)
            || ends!(sentence, at, "instead|rather of|than").is_some();
        "bound", "You have less than 500 GB." => is!(sentence.before(at), "than|under|over|below|above|within|past|beyond|exceeds|least|most")
            || ends!(sentence, at, "up to").is_some()
            || sentence.at(at).text.ends_with('+');
    }
}
