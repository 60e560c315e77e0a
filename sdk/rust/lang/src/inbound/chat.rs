//! Messages that ask for nothing new.

use hookgate_sdk_core::agents;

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
    // The name in "Thanks Warren" or "Hey Warren, …".
    if let Some(greeting) = GREETING.find(&words)
        && let Some(name) = words.get(greeting.end)
        && name.is_capitalised()
        && !text[name.end()..].starts_with('?')
        && [&GREETING, &PLEASANTRY].iter().all(|list| list.starts(&words[greeting.end..]).is_none())
    {
        words.remove(greeting.end);
    }
    let is_emoji = words.is_empty() && !text.is_ascii();
    is_emoji
        || ((GREETING.occurs_in(&words) || PLEASANTRY.occurs_in(&words))
            && made_of(&words, &[&GREETING, &PLEASANTRY, &PADDING]))
}

/// Whether an answer is one of those by which an agent says nothing.
pub fn is_silence(answer: &str) -> bool {
    let answer = answer.trim();
    answer.is_empty()
        || (answer.len() <= agents::MAX_REPLY_BYTES
            && agents::markers().silent_replies.iter().any(|reply| reply == answer))
}
