//! How a request opens.

use hookgate_sdk::inbound::{after_preamble, clauses};
use hookgate_sdk::phrase_lists;
use hookgate_sdk::text::{Phrases, Prose, Sentence};

phrase_lists!(pub in "words/opening.txt");

pub fn any_opening<'a>(prose: &Prose<'a>, list: &Phrases) -> Option<&'a str> {
    prose.sentences().find_map(|sentence| opening(prose, &sentence, list))
}

/// The phrase from `list` with which one of the sentence's clauses opens, courtesies aside.
pub fn opening<'a>(prose: &Prose<'a>, sentence: &Sentence, list: &Phrases) -> Option<&'a str> {
    clauses(prose, sentence.words)
        .flat_map(|clause| [after_preamble(clause), clause])
        .find_map(|words| Some(prose.quote(&words[..list.starts(words)?])))
}
