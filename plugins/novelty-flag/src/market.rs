//! A short question amid work on code, such as "who would want this?", may be about the market. Its
//! answer shows that.

use std::collections::BTreeSet;

use hookgate_sdk::inbound::topic;
use hookgate_sdk::text::Prose;
use hookgate_sdk::{evidence, phrase_lists};

phrase_lists!("words/market.txt");

const READ_BYTES: usize = 2000;
/// How many different words of the market it takes, and at least one for so many words.
const MIN_SIGNS: usize = 3;
const WORDS_PER_SIGN: usize = 40;

/// The project's own `terms` do not count, since a shop's code has prices and customers.
pub fn is_subject_of(answer: &str, terms: &BTreeSet<String>) -> bool {
    let prose = Prose::new(evidence::head(answer, READ_BYTES));
    let words = prose.words();
    let signs: BTreeSet<String> =
        MARKET.find_all(words).filter_map(|sign| topic(&words[sign.start])).collect();
    signs.difference(terms).count() >= MIN_SIGNS.max(words.len() / WORDS_PER_SIGN)
}
