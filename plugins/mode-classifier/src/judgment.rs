//! Signs that a request needs judgment: how it asks, and what it is about.

use hookgate_sdk::inbound::after_preamble;
use hookgate_sdk::text::{Phrases, Prose, Sentence, Word};
use hookgate_sdk::{exceptions, phrase_lists, word_is};

use crate::reception;
use crate::routine::Strength;

phrase_lists!("words/judgment.txt");

/// The words that ask for an opinion, a choice or an idea.
pub fn asked_for<'a>(prose: &Prose<'a>) -> Option<&'a str> {
    prose.sentences().find_map(|sentence| {
        let words = sentence.words;
        find_sign(prose, &DELIBERATION, words)
            .or_else(|| choice(prose, &sentence))
            .or_else(|| open_infinitive(words))
            .or_else(|| appraisal(words))
            .map(|words| prose.quote(words))
    })
}

/// The words that name a subject for judgment. A concrete request may mention a customer or a price,
/// and work on code anything of the kind.
pub fn subject<'a>(prose: &Prose<'a>, strength: Strength, is_on_code: bool) -> Option<&'a str> {
    if strength == Strength::Recall {
        return None;
    }
    let words = prose.words();
    let is_loose = strength == Strength::Loose;
    let named = || {
        [&WORLDLY, &CRAFT, &DELIVERABLE]
            .iter()
            .find_map(|list| find_sign(prose, list, words))
            .or_else(|| {
                let range = COMMERCE.find(words).or_else(|| OFFERING.find(words))?;
                STAKE.occurs_in(words).then(|| &words[range])
            })
            .or_else(|| is_loose.then(|| find_sign(prose, &BUSINESS_OR_PEOPLE, words))?)
    };
    (!is_on_code)
        .then(named)
        .flatten()
        .map(|words| prose.quote(words))
        .or_else(|| reception::at_stake(prose, strength == Strength::Exercise))
}

/// Whether the words name a matter that is for judgment in itself, and not only a text to write.
pub fn names_a_matter(words: &[Word]) -> bool {
    WORLDLY.occurs_in(words) || CRAFT.occurs_in(words)
}

/// Whether they name a text that is written for others.
pub fn names_a_text(words: &[Word]) -> bool {
    DELIVERABLE.occurs_in(words) || reception::names_a_document(words)
}

/// Whether the sender speaks for a team.
pub fn has_stake(words: &[Word]) -> bool {
    STAKE.occurs_in(words)
}

/// How strongly the words speak of markets, money and people.
pub fn worldliness(words: &[Word]) -> usize {
    let count = |list: &Phrases| list.find_all(words).count();
    3 * (count(&WORLDLY) + count(&DELIVERABLE) + count(&COMMERCE)) + count(&OFFERING)
}

/// The first phrase from `list` that is no part of an idiom.
fn find_sign<'a>(prose: &Prose, list: &Phrases, words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    list.find_all(words).find_map(|range| {
        prose.unless(sign_exception(words, range.start), &words[range.clone()])?;
        Some(&words[range])
    })
}

exceptions! {
    tested with crate::tests::mode;

    fn sign_exception(words: &[Word], at: usize) {
        "idiom", "Implement the strategy pattern in Java." => IDIOM.starts(&words[at..]).is_some()
            || (at > 0 && IDIOM_FROM_SECOND_WORD.starts(&words[at - 1..]).is_some());
    }

    fn choice_exception(words: &[Word]) {
        "factual-choice", "Is nginx running or not?" => FACTUAL.occurs_in(words);
    }
}

/// "Postgres or Mongo?", "Do I stay or go?", "REST vs gRPC for this".
fn choice<'a>(prose: &Prose, sentence: &Sentence<'a>) -> Option<&'a [Word<'a>]> {
    let words = sentence.words;
    let is_order = after_preamble(words).len() + 1 < words.len();
    let is_question = sentence.is_question() || ASKING.starts(after_preamble(words)).is_some();
    let alternative = ALTERNATIVE.find(words).filter(|_| is_question && !is_order);
    // "Why a method and not a function" asks for a design's reasons.
    let contrast = CONTRAST
        .find(words)
        .filter(|_| after_preamble(words).first().is_some_and(|word| word_is!(word, "why")));
    let range = VERSUS.find(words).or(alternative).or(contrast)?;
    prose.unless(choice_exception(words), words)?;
    Some(&words[range.start.saturating_sub(1)..words.len().min(range.end + 1)])
}

/// "Which region to drop", "whom to ask": the choice is left to the reader.
fn open_infinitive<'a>(words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    WHICH.find_all(words).find_map(|which| {
        let phrase = &words[which.start..words.len().min(which.start + 5)];
        let to =
            phrase.windows(2).position(|pair| word_is!(pair[0], "to") && CHOOSING.has(&pair[1]))?;
        Some(&phrase[..to + 2])
    })
}

/// An order to pass judgment.
fn appraisal<'a>(words: &'a [Word<'a>]) -> Option<&'a [Word<'a>]> {
    let request = after_preamble(words);
    match request {
        // An expression is evaluated too, but never one in -ing.
        [verb, course, ..] if word_is!(verb, "evaluate") && course.ends_with("ing") => {
            Some(&request[..2])
        }
        _ => APPRAISE.starts(request).map(|length| &request[..length]),
    }
}
