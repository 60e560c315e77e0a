//! Work whose success lies in how people take it. No look-up settles that, whatever file or
//! technology the request names.

use hookgate_sdk::phrase_lists;
use hookgate_sdk::text::{Prose, Word};

phrase_lists!("words/reception.txt");

/// The words that make people's response the measure of the work.
pub fn at_stake<'a>(prose: &Prose<'a>, is_exercise: bool) -> Option<&'a str> {
    let words = prose.words();
    // A program that posts a tweet is still a program.
    let lists =
        if is_exercise { &[&REACTION][..] } else { &[&REACTION, &TASTE, &GENRE, &AUDIENCE] };
    let listed = lists.iter().find_map(|list| list.find(words)).map(|range| &words[range]);
    listed.or_else(|| composition(words).filter(|_| !is_exercise)).map(|words| prose.quote(words))
}

pub fn names_a_document(words: &[Word]) -> bool {
    DOCUMENT.occurs_in(words) || GENRE.occurs_in(words)
}

/// "Draft a short letter", on whatever technology.
fn composition<'w, 't>(words: &'w [Word<'t>]) -> Option<&'w [Word<'t>]> {
    COMPOSE.find_all(words).find_map(|verb| {
        let phrase = &words[verb.start..words.len().min(verb.end + 4)];
        Some(&phrase[..DOCUMENT.find(phrase)?.end])
    })
}
