//! Whether a prompt asks for a kind of effect: it has a fitting verb, where a request would stand.

use hookgate_sdk::inbound::has_order;
use hookgate_sdk::phrase_lists;
use hookgate_sdk::text::{Phrases, Word, phrase_at};

use crate::settings::{Policy, Settings};
use crate::{addressee, comment, languages};

phrase_lists!("words/verbs.txt");

pub fn is_requested(settings: &Settings, intent: &str, prompt: &str) -> bool {
    let added = settings.intents.get(intent).map_or(&[][..], Vec::as_slice);
    let starts_with_verb = |words: &[Word]| {
        let is_built_in = match (intent, verbs(intent)) {
            ("comment", _) => comment::is_requested(words),
            ("message" | "draft", Some(own)) => own.starts(words).is_some(),
            // "Add a comment" asks for that alone, though "add" asks for much else.
            (_, Some(own)) => own.starts(words).is_some() && !comment::is_requested(words),
            (_, None) => phrase_at(intent, words).is_some(),
        };
        is_built_in || added.iter().any(|verb| phrase_at(verb, words).is_some())
    };
    let is_in_english = has_order(prompt, |order| {
        starts_with_verb(order)
            || (intent == "message" && addressee::asks_for_message(prompt, order))
    });
    is_in_english || (settings.policy == Policy::Balanced && languages::asks_for(intent, prompt))
}

/// An intent with no list has its own name for a verb.
fn verbs(intent: &str) -> Option<&'static Phrases> {
    Some(match intent {
        "message" => &MESSAGE,
        "publish" => &PUBLISH,
        "draft" => &DRAFT,
        "calendar" => &CALENDAR,
        "invite" => &INVITE,
        "write" => &WRITE,
        "update" => &UPDATE,
        "share" => &SHARE,
        "delete" => &DELETE,
        "pay" => &PAY,
        "commit" => &COMMIT,
        "book" => &BOOK,
        _ => return None,
    })
}
