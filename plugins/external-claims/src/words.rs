//! The word classes that the grammar reads.

use hookgate_sdk::text::{Classes, Token, Vocabulary};
use hookgate_sdk::word_classes;

word_classes!(pub Grammar in "words/grammar.txt");

/// The words that a rule can start from. Every other word costs one look-up.
pub const CUE: Classes<Grammar> = Classes::union(&[
    NOT, FAULT_VERB, FLAW, BLAME, RANKING, BETTER, BEST, PIVOT, DEFECT, CENSURE, GRIEVANCE,
    CONCESSION,
]);

/// Words that only build the sentence.
pub const FUNCTION: Classes<Grammar> = Classes::union(&[
    NOT,
    PIVOT,
    COPULA,
    AUXILIARY,
    DETERMINER,
    OWN,
    PREPOSITION,
    CONJUNCTION,
    PRONOUN,
]);

/// Words that pass a verdict or build the sentence, and do not say on what.
pub const JUDGING: Classes<Grammar> = Classes::union(&[
    CUE, FUNCTION, ADVERB, MERIT, SCANT, MARKET, SERVES, HAS, RIVAL, WARE, DEGREE,
]);

pub fn is_adverb(token: &Token) -> bool {
    let is_factor = token.is_number() && token.text.ends_with(['x', '%']);
    token.is_in(ADVERB)
        || is_factor
        || (token.text.ends_with("ly") && !token.is_capitalised() && token.is_word())
}

/// A listed merit, or one made on the spot: `developer-friendly`, `privacy-focused`.
pub fn is_merit(token: &Token) -> bool {
    const ENDINGS: [&str; 5] = ["-friendly", "-focused", "-efficient", "-oriented", "-rich"];
    token.is_in(MERIT) || ENDINGS.iter().any(|ending| token.text.ends_with(ending))
}

pub fn is_rival(word: &str) -> bool {
    Grammar::of_word(word).has(RIVAL)
}
