//! Messages that ask for nothing new.

use hookgate_sdk_core::agents;

use super::shape::opens_request;
use crate::text::{Phrases, Word, words};
use crate::{phrase_lists, word_is};

phrase_lists!("words/chat.txt");

/// Whether `words` are made wholly of phrases from `lists`.
fn made_of(mut words: &[Word], lists: &[&Phrases]) -> bool {
    while let Some(length) = lists.iter().filter_map(|list| list.starts(words)).max() {
        words = &words[length..];
    }
    words.is_empty()
}

pub(super) fn is_acknowledgement(text: &str) -> bool {
    if text.len() > 120 || text.contains(['?', '？', '\n']) {
        return false;
    }
    // East Asian keyboards type full-width Latin letters.
    let narrow = |c| match c {
        '！'..='～' => char::from_u32(c as u32 - 0xfee0).unwrap_or(c),
        _ => c,
    };
    let text = text.chars().map(narrow).collect::<String>().to_lowercase();
    let mut words = words(&text);
    // "Do it, thanks" is a go-ahead, but "ok thanks" closes the conversation.
    if words.len() > 2 && words.last().is_some_and(|word| word_is!(word, "thanks")) {
        words.pop();
    }
    GO_AHEAD.occurs_in(&words) && made_of(&words, &[&GO_AHEAD, &ASSENT])
}

pub(super) fn is_small_talk(text: &str) -> bool {
    if text.is_empty() || text.len() > 200 {
        return false;
    }
    let mut words = words(text);
    if let Some(at) = (0..words.len()).find(|at| is_name(text, &words, *at)) {
        words.remove(at);
    }
    let is_emoji = words.is_empty() && !text.is_ascii();
    is_emoji
        || ((GREETING.occurs_in(&words) || PLEASANTRY.occurs_in(&words))
            && made_of(&words, &[&GREETING, &PLEASANTRY, &PADDING]))
}

/// The name in "thanks robin", "Robin, thanks" or "nice work robin".
fn is_name(text: &str, words: &[Word], at: usize) -> bool {
    let (before, rest) = words.split_at(at);
    let follows = |list: &Phrases, least: usize| {
        list.find_all(before).any(|phrase| phrase.end == at && phrase.len() >= least)
    };
    let is_addressed = (follows(&GREETING, 1) && !text[rest[0].end()..].starts_with('?'))
        || follows(&PLEASANTRY, 2)
        || (at == 0
            && text[rest[0].end()..].starts_with(',')
            && GREETING.starts(&rest[1..]).is_some());
    let lists = [&GREETING, &PLEASANTRY, &PADDING, &GO_AHEAD, &TERSE_REQUEST];
    is_addressed
        && !rest[0].is_number()
        && !opens_request(rest)
        && lists.iter().all(|list| list.starts(rest).is_none())
}

/// Whether an answer is one of those by which an agent says nothing.
pub fn is_silence(answer: &str) -> bool {
    let answer = answer.trim();
    answer.is_empty()
        || (answer.len() <= agents::MAX_REPLY_BYTES
            && agents::markers().silent_replies.iter().any(|reply| reply == answer))
}
