//! Where the answer to a request is to be found: in the project's code, or out in the world.

use std::collections::BTreeSet;

use hookgate_sdk::inbound::{Message, after_preamble, clauses, topic};
use hookgate_sdk::serde::{Deserialize, Serialize};
use hookgate_sdk::text::{Prose, Word};
use hookgate_sdk::{phrase_lists, word_is};

use crate::opening::any_opening;
use crate::{following, judgment, routine};

phrase_lists!("words/subject.txt");

/// A longer account of one's affairs is told to get advice.
const MAX_CHAT_WORDS: usize = 12;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(crate = "hookgate_sdk::serde", rename_all = "lowercase")]
pub enum Subject {
    Code,
    /// Markets, money and people.
    World,
    /// Chat, or a text to make up. No source holds the answer.
    Wording,
    #[default]
    Unclear,
}

impl Subject {
    /// Weighs the signs of each. The project's own `terms` are about its code: a "strategy" may be
    /// one of its modules.
    pub fn of(message: &Message, prose: &Prose, terms: &BTreeSet<String>) -> Self {
        let mut others = prose.words().to_vec();
        others.retain(|word| !topic(word).is_some_and(|stem| terms.contains(&stem)));
        let has_term = others.len() < prose.words().len();
        let code = routine::technical_words(&others)
            + usize::from(has_term)
            + 2 * usize::from(message.has_code());
        let worldliness = judgment::worldliness(&others);
        if worldliness > code.max(1) || asks_for_research(prose) {
            Subject::World
        } else if worldliness == 0
            && (asks_to_make_up(prose)
                || (code == 0 && (only_tells(prose) || asks_for_a_message(prose))))
        {
            Subject::Wording
        } else if code > usize::from(names_an_outsider(prose)) {
            Subject::Code
        } else {
            Subject::Unclear
        }
    }
}

/// "Look up what Initech offers"
pub fn asks_for_research(prose: &Prose) -> bool {
    any_opening(prose, &RESEARCH).is_some() && names_an_outsider(prose)
}

/// "Write a toast", "give me five names for a kitten"
fn asks_to_make_up(prose: &Prose) -> bool {
    prose.sentences().flat_map(|sentence| clauses(prose, sentence.words)).any(|clause| {
        let request = after_preamble(clause);
        MAKING
            .starts(request)
            .is_some_and(|verb| MADE_UP.occurs_in(&request[verb..request.len().min(verb + 6)]))
    })
}

/// "Tell Mia that I am late", "draft a reply", "make this sound kinder"
fn asks_for_a_message(prose: &Prose) -> bool {
    let Some(sentence) = prose.sentences().next() else { return false };
    let request = after_preamble(sentence.words);
    let is_addressed = ADDRESSING
        .starts(request)
        .is_some_and(|verb| request.get(verb).is_some_and(|whom| !word_is!(whom, "me|us")));
    let is_passed_on = request.first().is_some_and(|verb| word_is!(verb, "let"))
        && request.iter().take(4).any(|word| word_is!(word, "know"))
        && !request.iter().take(2).any(|word| word_is!(word, "me|us"));
    let is_composed = MAKING
        .starts(request)
        .is_some_and(|verb| MESSAGE.occurs_in(&request[verb..request.len().min(verb + 5)]));
    (is_addressed || is_passed_on || is_composed || REWORDING.starts(request).is_some())
        && judgment::asked_for(prose).is_none()
}

/// Whether the sender tells of themselves, and asks for nothing.
fn only_tells(prose: &Prose) -> bool {
    let words = prose.words();
    let requests = prose.sentences().map(|sentence| after_preamble(sentence.words));
    let mut requests = requests.filter(|request| !request.is_empty()).peekable();
    words.len() <= MAX_CHAT_WORDS
        && requests.peek().is_some()
        && requests.all(|request| TELLING.starts(request).is_some())
        && !NEED.occurs_in(words)
        && !names_an_outsider(prose)
        && !following::has_question(prose)
        && judgment::asked_for(prose).is_none()
}

/// A name within a sentence, other than a technology's. "Our CLI" beside one may be a product.
fn names_an_outsider(prose: &Prose) -> bool {
    let is_name = |word: &Word| {
        word.is_capitalised()
            && word.text.ends_with(char::is_lowercase)
            && topic(word).is_some()
            && routine::technical_words(&[*word]) == 0
    };
    prose.sentences().any(|sentence| sentence.words[1..].iter().any(is_name))
}
