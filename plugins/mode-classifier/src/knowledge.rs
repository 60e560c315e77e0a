//! Questions that a reference book answers.

use hookgate_sdk::inbound::after_preamble;
use hookgate_sdk::text::{Prose, Word};
use hookgate_sdk::{exceptions, phrase_lists, word_is};

use crate::opening::{OPERATION, any_opening};

phrase_lists!("words/knowledge.txt");

/// The words that show such a question.
pub fn asked_for<'a>(prose: &Prose<'a>) -> Option<&'a str> {
    [plain_fact, settled_subject, vocabulary, cooking].iter().find_map(|kind| kind(prose))
}

/// "What is the future of Java?" opens like a question of fact, and is none.
pub fn asks_for_view(prose: &Prose) -> bool {
    [&FACT, &FACT_OR_ADVICE].iter().any(|list| any_opening(prose, list).is_some())
        && ABSTRACT.occurs_in(prose.words())
}

exceptions! {
    tested with crate::tests::mode;

    fn view_exception(words: &[Word]) {
        "matter-of-view", "What are the signs of gravity?" => ABSTRACT.occurs_in(words);
    }

    fn fact_exception(request: &[Word]) {
        "personal", "What is the right breed?" => PERSONAL.occurs_in(request);
    }

    fn subject_exception(words: &[Word], request: &[Word]) {
        "unsettled", "Why study chemistry?" => UNSETTLED.occurs_in(request);
        "advice-wanted", "Why this cough of my son?" =>
            !word_is!(words[0], "how") && FIRST_PERSON.occurs_in(request);
    }

    fn cooking_exception(words: &[Word]) {
        "figurative", "A recipe for disaster" => FIGURATIVE.occurs_in(words);
    }
}

/// One short, impersonal question that a reference book answers.
fn plain_fact<'a>(prose: &Prose<'a>) -> Option<&'a str> {
    let words = prose.words();
    if prose.sentences().len() > 1 || words.len() > 14 {
        return None;
    }
    let request = after_preamble(words);
    // Some openings fit advice as well, unless a name or a word of fact pins them down.
    let is_pinned = || {
        PINNING.occurs_in(words)
            || request.iter().skip(1).any(|word| word.is_capitalised() || word.is_number())
    };
    let terse = || any_opening(prose, &OPERATION).or_else(|| any_opening(prose, &DEFINITION));
    let found = any_opening(prose, &FACT)
        .or_else(|| any_opening(prose, &FACT_OR_ADVICE).filter(|_| is_pinned()))
        .or_else(|| (words.len() <= 3).then(terse)?)?;
    prose.unless(fact_exception(request).or_else(|| view_exception(words)), words)?;
    Some(found)
}

/// "Why do cats purr?": a short, open question on a subject whose answers are settled. In a longer
/// one, or one for a yes or no, such words are too often figures of speech.
fn settled_subject<'a>(prose: &Prose<'a>) -> Option<&'a str> {
    let words = prose.words();
    if prose.sentences().len() != 1 || words.len() > 10 {
        return None;
    }
    let request = after_preamble(words);
    OPEN_QUESTION.starts(request)?;
    let found = prose.find(&SCHOOL, words).or_else(|| prose.find(&HOME, words))?;
    prose.unless(subject_exception(words, request).or_else(|| view_exception(words)), words)?;
    Some(found)
}

/// "What is the word for otter in Dutch?"
fn vocabulary<'a>(prose: &Prose<'a>) -> Option<&'a str> {
    let words = prose.words();
    (words.len() <= 16 && SAYING.occurs_in(words)).then(|| prose.find(&LANGUAGE, words))?
}

/// "Give me a recipe for flatbread", "How long do I steam broccoli?"
fn cooking<'a>(prose: &Prose<'a>) -> Option<&'a str> {
    let words = prose.words();
    let found = (words.len() <= 14).then(|| prose.find(&KITCHEN, words))??;
    prose.unless(cooking_exception(words), words)?;
    Some(found)
}
