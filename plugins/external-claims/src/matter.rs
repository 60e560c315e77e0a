//! What a claim is about, so that a source can be held against it.

use hookgate_sdk::claims::{self, stance};
use hookgate_sdk::is;
use hookgate_sdk::text::{Clauses, Token};

use crate::grammar::claim::{Claim, Shape};
use crate::{names, words};

const MAX_TOPICS: usize = 8;

/// What a claim needs a source for.
pub struct Matter<'a> {
    /// The products that it names. With none, it is about the whole market.
    pub names: Vec<&'a str>,
    /// The words that say what is claimed of them, such as a feature.
    pub topics: Vec<&'a str>,
    /// Whether it is about prices or rivals, which no code shows.
    pub is_commercial: bool,
    /// Whether it says that a product lacks what the topics name.
    pub is_denial: bool,
    /// The lines near which a source counts.
    pub lines: Vec<u32>,
}

impl<'a> Matter<'a> {
    pub fn of(claim: &Claim<'a>, sentence: &Clauses<'a, '_>, line: u32) -> Self {
        let words = sentence.tokens.get(claim.tokens.clone()).unwrap_or(sentence.tokens);
        let mut names: Vec<&str> = claim.names.iter().map(|name| name.text).collect();
        match claim.shape {
            Shape::Negative => {}
            Shape::Sweeping => names.clear(),
            // A rule may stop at the first of the two sides.
            Shape::Comparative => {
                for word in words.iter().filter(|word| names::listed(word.text, false).is_some()) {
                    if !names.iter().any(|name| name.contains(word.text)) {
                        names.push(word.text);
                    }
                }
            }
        }
        let denies = |word: &Token| stance::is_negation(word) || is!(word, "no|lacks|lack|unable");
        let is_denial = matches!(claim.shape, Shape::Negative) && words.iter().any(denies);
        Matter { is_denial, ..Self::new(names, words, &[line]) }
    }

    pub fn new(mut names: Vec<&'a str>, words: &[Token<'a>], lines: &[u32]) -> Self {
        names.retain(|name| !words::is_rival(name));
        let is_named = |word: &str| names.iter().any(|name| name.split(' ').any(|own| own == word));
        // A source need not share the claim's verdict, only its subject.
        let topics = words.iter().filter(|word| {
            claims::is_subject_word(word) && !word.is_in(words::JUDGING) && !is_named(word.text)
        });
        let topics = topics.take(MAX_TOPICS).map(|word| word.text).collect();
        let is_commercial = names.is_empty() || words.iter().any(|word| word.is_in(words::MARKET));
        Matter { names, topics, is_commercial, is_denial: false, lines: lines.into() }
    }
}
