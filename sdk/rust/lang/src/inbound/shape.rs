//! The shape of a sentence: where its clauses and its request start.

use super::musing::is_undertaking;
use super::needs::words::{ASKS, AUTHORING, EDIT_VERB, GIT_COMMAND};
use crate::phrase_lists;
use crate::text::{Prose, Word, phrase_at};

phrase_lists!("words/shape.txt");

/// `words` from the request itself on, without "hey, could you please quickly".
pub fn after_preamble<'w, 't>(mut words: &'w [Word<'t>]) -> &'w [Word<'t>] {
    loop {
        let is_adverb =
            |word: &Word| word.text.len() > 6 && word.ends_with("ly") && !word.ends_with("ply");
        match PREAMBLE.starts(words).or(words.first().filter(|w| is_adverb(w)).map(|_| 1)) {
            Some(length) => words = &words[length..],
            None => return words,
        }
    }
}

/// Whether `words` open with a common verb of a request, or with a question's first word.
pub(super) fn opens_request(words: &[Word]) -> bool {
    [&ASKS, &AUTHORING, &GIT_COMMAND, &EDIT_VERB].iter().any(|list| list.starts(words).is_some())
        || is_undertaking(words)
}

/// A sentence's `words`, split at commas, colons, semicolons and dashes.
pub fn clauses<'w, 't>(
    prose: &'w Prose<'t>,
    words: &'w [Word<'t>],
) -> impl Iterator<Item = &'w [Word<'t>]> {
    words.chunk_by(|left, right| {
        let gap = &prose.quote(&[*left, *right])[left.text.len()..right.start - left.start];
        !(gap.contains([',', ';', ':', '—', '–', '…']) || gap.contains(" - ") || gap.contains("--"))
    })
}

/// The first of `phrases`, a list from settings, that occurs in `words`.
pub fn find_phrase<'p>(phrases: &'p [String], words: &[Word]) -> Option<&'p str> {
    let occurs =
        |phrase: &&String| (0..words.len()).any(|at| phrase_at(phrase, &words[at..]).is_some());
    phrases.iter().find(occurs).map(String::as_str)
}
