//! Flags a substantial answer to a request for judgment, if the run made no search or fetch.

use hookgate_sdk::text::{self, Prose};
use hookgate_sdk::{Delivery, Finding, Guard, Mode, context, guard, ledger, settings, state};

const RULE: &str = "no-investigation";

#[settings]
struct NoveltyFlag {
    /// How many words of statements make an answer substantial.
    min_words: usize,
    /// More tags of calls that count as investigation, beside `search` and `fetch`.
    tags: Vec<String>,
}

impl Default for NoveltyFlag {
    fn default() -> Self {
        NoveltyFlag { min_words: 25, tags: Vec::new() }
    }
}

#[guard]
impl Guard for NoveltyFlag {
    const MODE: Mode = Mode::Annotate;
    const RULES: &'static [&'static str] = &[RULE];

    fn message_sending(&self, text: &str) -> Delivery {
        // Small talk is library work.
        let is_unchecked = context::run_known()
            && state::fact::<String>("mode-classifier.mode").as_deref() != Some("library")
            && context::is_reply()
            && self.is_substantial(text)
            && !self.has_investigated();
        let finding = Finding::new(
            RULE,
            "This request needs judgment, and the answer rests on no search or fetch.",
        )
        .fix("Search first, or have a person review the answer.");
        if is_unchecked && finding.report() {
            return Delivery::keep().note("Not researched: no search was made for this answer");
        }
        Delivery::keep()
    }
}

impl NoveltyFlag {
    /// Whether it says much, and is not mainly a question back.
    fn is_substantial(&self, text: &str) -> bool {
        // Only the opening is read, so a long answer costs no more than a short one.
        let opening = |bytes_a_word: usize| {
            let limit = self.min_words.max(25).saturating_mul(bytes_a_word);
            &text[..text.floor_char_boundary(limit)]
        };
        let says_much = |opening| {
            let prose = Prose::new(opening);
            let asked: usize =
                prose.sentences().filter(|s| s.is_question()).map(|s| s.words.len()).sum();
            let stated = prose.words().len() - asked;
            stated >= self.min_words && stated > asked
        };
        let (short, long) = (opening(12), opening(40));
        (!long.contains('?') && says_much(short) || says_much(long)) && is_english(short)
    }

    fn has_investigated(&self) -> bool {
        let tags = ["search", "fetch"].into_iter().chain(self.tags.iter().map(String::as_str));
        let mut calls = tags.flat_map(|tag| ledger::run().tagged(tag).calls());
        calls.any(|call| call.may_have_succeeded())
    }
}

/// In another language routine work goes unrecognised, so every long answer would be flagged.
fn is_english(answer: &str) -> bool {
    let mut lead = 0;
    text::scan(&answer[..answer.floor_char_boundary(200)], |sentence| {
        let length = sentence.tokens.len() as isize;
        lead += if sentence.is_english() { length } else { -length };
    });
    lead >= 0
}
