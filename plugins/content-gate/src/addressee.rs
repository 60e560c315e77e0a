//! Verbs that ask for a message only when it is for somebody else. "Write to Bo" does; "write a
//! summary" and "respond in one sentence" are about the answer that the owner will read.

use hookgate_sdk::text::Word;
use hookgate_sdk::{phrase_lists, word_is};

phrase_lists!("words/addressee.txt");

/// Whether `words`, the rest of a sentence of `prompt`, open with such a request.
pub fn asks_for_message(prompt: &str, words: &[Word]) -> bool {
    let Some((verb, rest)) = words.split_first() else { return false };
    if word_is!(verb, "let") {
        return OWNER.starts(rest).is_none()
            && rest.iter().skip(1).take(5).any(|word| word_is!(word, "know"));
    }
    let replies = word_is!(verb, "reply|respond");
    if !(replies || word_is!(verb, "write|answer")) {
        return false;
    }
    let clause = clause(prompt, words);
    match clause {
        // A quotation has no words here, and may be what the answer has to be.
        [] => replies && !prompt[verb.end()..].trim_start().starts_with(['"', '“', '\'', '‘', '`']),
        [to, whom @ ..] if word_is!(to, "to") => is_recipient(prompt, whom),
        [first, ..] if word_is!(first, "back") => OWNER.find(clause).is_none(),
        _ if OWNER.starts(clause).is_some() => false,
        _ => {
            (replies && SAYING.starts(clause).is_some())
                || opens_with_person(prompt, clause)
                || (!replies && has_message_as_object(clause))
                || clause.windows(2).any(|two| word_is!(two[0], "to") && is_person(prompt, &two[1]))
        }
    }
}

/// The words after the verb, up to the next request or pause.
fn clause<'w, 'a>(prompt: &str, words: &'w [Word<'a>]) -> &'w [Word<'a>] {
    let ends = |two: &[Word]| {
        let gap = &prompt[two[0].end()..two[1].start];
        gap.contains([',', ';', ':', '—']) || word_is!(two[1], "and|then")
    };
    &words[1..=words.windows(2).position(ends).unwrap_or(words.len() - 1)]
}

/// Straight after "write to" or "reply to", anybody but the owner or a file.
fn is_recipient(prompt: &str, whom: &[Word]) -> bool {
    let is_place = |word: &Word| PLACES.has(word) || is_in_path(prompt, word);
    whom.first().is_some_and(|first| {
        is_address(prompt, first)
            || (OWNER.starts(whom).is_none() && !whom.iter().take(2).any(is_place))
    })
}

fn opens_with_person(prompt: &str, clause: &[Word]) -> bool {
    let [first, rest @ ..] = clause else { return false };
    is_address(prompt, first)
        || (is_person(prompt, first) && (rest.is_empty() || AFTER_NAME.starts(rest).is_some()))
}

fn has_message_as_object(clause: &[Word]) -> bool {
    let object =
        &clause[..clause.iter().position(|own| OBJECT_ENDS.has(own)).unwrap_or(clause.len())];
    MESSAGES.occurs_in(object) && !UNSENT.occurs_in(object)
}

fn is_person(prompt: &str, word: &Word) -> bool {
    // "OK" and "JSON" are no names.
    let is_name = word.is_capitalised() && word.text.contains(char::is_lowercase);
    OTHERS.has(word) || is_address(prompt, word) || (is_name && !is_in_path(prompt, word))
}

/// An email address, a handle or a channel.
fn is_address(prompt: &str, word: &Word) -> bool {
    token(prompt, word).contains(['@', '#'])
}

fn is_in_path(prompt: &str, word: &Word) -> bool {
    token(prompt, word).contains(['.', '/', '\\', '_'])
}

/// The word with all that is joined to it, as far as an address can reach.
fn token<'p>(prompt: &'p str, word: &Word) -> &'p str {
    let joined = |chars: &mut dyn Iterator<Item = char>| -> usize {
        chars.take(64).take_while(|own| !own.is_whitespace()).map(char::len_utf8).sum()
    };
    let start = word.start - joined(&mut prompt[..word.start].chars().rev());
    let end = word.end() + joined(&mut prompt[word.end()..].chars());
    prompt[start..end].trim_end_matches(|own: char| !own.is_alphanumeric())
}
