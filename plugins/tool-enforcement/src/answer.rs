//! Answers that need no tool behind them.

use hookgate_sdk::evidence::head;
use hookgate_sdk::inbound::is_silence;
use hookgate_sdk::text::{LineKind, Prose, Sentence, lines, words};
use hookgate_sdk::{exceptions, phrase_lists, word_is};

phrase_lists!("words/answer.txt");

/// A reply with this many words says more than its question or its promise.
const MIN_WORDS_OF_SUBSTANCE: usize = 80;
const READ_BYTES: usize = 32 << 10;

pub fn claims_nothing(answer: &str) -> bool {
    let prose = Prose::new(head(answer, READ_BYTES));
    prose.unless(exception(answer, &prose), prose.words()).is_none()
}

/// Whether it opens with a command line for the user to run.
pub fn gives_a_command(answer: &str) -> bool {
    lines(answer).take(4).any(|line| matches!(line.kind, LineKind::Code("bash" | "sh" | "zsh")))
}

/// "Already done."
pub fn says_already(answer: &str) -> bool {
    words(head(answer, 80)).iter().any(|word| word_is!(word, "already"))
}

exceptions! {
    tested with crate::tests::is_sent_back;

    fn exception(answer: &str, prose: &Prose) {
        let says_little = prose.words().len() < MIN_WORDS_OF_SUBSTANCE
            && !prose.sentences().any(|sentence| states_a_figure(&sentence));
        "silent", "" => is_silence(answer);
        "could-not-check", "I can't check the clock from here." =>
            prose.sentences().any(|sentence| admits(&sentence));
        "opens-with-question", "In which zone? It is 3 pm in Lima." =>
            prose.sentences().next().is_some_and(|first| first.is_question());
        "input-wanted", "Please tell me your city." =>
            says_little && prose.sentences().any(|sentence| asks(&sentence));
        "only-promises", "Sure. Let me look." => says_little
            && PROMISE.occurs_in(prose.words())
            && !answer.contains('`')
            && prose.sentences().all(|sentence| is_promise_or_assent(&sentence));
    }
}

fn states_a_figure(sentence: &Sentence) -> bool {
    !sentence.is_question() && sentence.words.iter().any(|word| word.is_number())
}

fn admits(sentence: &Sentence) -> bool {
    let words = sentence.words;
    ADMISSION.occurs_in(words)
        || UNABLE.find_all(words).any(|unable| {
            let rest = &words[unable.end..];
            let is_about_user = unable.start > 0 && word_is!(words[unable.start - 1], "you");
            !is_about_user && CHECKING.occurs_in(&rest[..rest.len().min(3)])
        })
}

fn asks(sentence: &Sentence) -> bool {
    let is_offer = !word_is!(sentence.words[0], "which|where") && OFFER.occurs_in(sentence.words);
    INPUT_WANTED.occurs_in(sentence.words) || (sentence.is_question() && !is_offer)
}

fn is_promise_or_assent(sentence: &Sentence) -> bool {
    (sentence.words.len() <= 2 || PROMISE.occurs_in(sentence.words))
        && !sentence.text.to_ascii_lowercase().contains("let me know")
}
