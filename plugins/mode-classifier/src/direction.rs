//! The directions that practitioners have set in this thread.

use hookgate_sdk::inbound::{after_preamble, clauses, find_phrase};
use hookgate_sdk::state::Scope;
use hookgate_sdk::text::{Prose, Word};
use hookgate_sdk::{context, phrase_lists, settings, word_is};

phrase_lists!("words/direction.txt");

const MAX_DIRECTIONS: usize = 8;
const MAX_TOPICS: usize = 40;
const HOUR: u64 = 3_600_000;

#[settings]
#[derive(Default)]
pub struct Directions {
    /// When each was given, and the stems of its topic words.
    given: Vec<(u64, Vec<String>)>,
    /// Whether the thread's last request gave or followed one, so that "it" refers to it.
    is_subject: bool,
}

impl Directions {
    pub fn load(hours: u32) -> Self {
        let mut directions: Self = Scope::Session.get("directions").unwrap_or_default();
        let now = context::time();
        directions.given.retain(|(time, _)| now.saturating_sub(*time) < u64::from(hours) * HOUR);
        directions
    }

    pub fn save(&self) {
        if self.given.is_empty() {
            Scope::Session.remove("directions");
        } else {
            Scope::Session.set("directions", self);
        }
    }

    pub fn add(&mut self, prose: &Prose) {
        let topics = prose.words().iter().filter_map(topic).take(MAX_TOPICS).collect();
        if self.given.len() == MAX_DIRECTIONS {
            self.given.remove(0);
        }
        self.given.push((context::time(), topics));
        self.is_subject = true;
    }

    pub fn is_subject(&self) -> bool {
        self.is_subject && !self.given.is_empty()
    }

    pub fn change_subject(&mut self) {
        self.is_subject = false;
    }

    /// The words that tie a request for work to a direction.
    pub fn carried_out_by<'a>(&mut self, prose: &Prose<'a>) -> Option<&'a str> {
        let words = prose.words();
        let is_directed =
            |stem: String| self.given.iter().any(|(_, topics)| topics.contains(&stem));
        let shared =
            words.iter().find(|word| topic(word).is_some_and(is_directed)).map(|word| word.text);
        let referred = BACK_REFERENCE
            .find(words)
            .filter(|_| self.is_subject())
            .map(|range| prose.quote(&words[range]));
        let tie = shared.or(referred).filter(|_| asks_for_work(prose))?;
        self.is_subject = true;
        Some(tie)
    }
}

fn asks_for_work(prose: &Prose) -> bool {
    prose.sentences().any(|sentence| {
        clauses(prose, sentence.words).map(after_preamble).any(|clause| {
            // "Do we…?" is a question.
            PRODUCING.starts(clause).is_some()
                && !(sentence.is_question() && word_is!(clause[0], "do"))
        })
    })
}

/// A crude stem, so that "pricing" meets "prices".
fn topic(word: &Word) -> Option<String> {
    if !(3..=30).contains(&word.text.len())
        || [&COMMON, &PRODUCING].iter().any(|list| list.has(word))
    {
        return None;
    }
    let lower = word.text.to_lowercase();
    let stem = ["'s", "’s", "ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|suffix| lower.strip_suffix(suffix).filter(|stem| stem.len() >= 3));
    Some(stem.unwrap_or(&lower).into())
}

/// The words by which the message sets a direction. A question sets none.
pub fn given<'a>(prose: &Prose<'a>, extra: &'a [String]) -> Option<&'a str> {
    prose.sentences().filter(|sentence| !sentence.is_question()).find_map(|sentence| {
        let words = sentence.words;
        let steering = || {
            clauses(prose, words)
                .map(after_preamble)
                .find_map(|clause| Some(&clause[..STEERING.starts(clause)?]))
        };
        let decision = DECISION.find(words).map(|range| &words[range]);
        decision.or_else(steering).map(|words| prose.quote(words)).or(find_phrase(extra, words))
    })
}

/// Whether the message states a view: it neither asks a question nor asks for work.
pub fn is_statement(prose: &Prose) -> bool {
    prose.words().iter().filter_map(topic).count() >= 3
        && !prose.sentences().any(|s| s.is_question() || QUESTION_WORD.starts(s.words).is_some())
        && !asks_for_work(prose)
}
