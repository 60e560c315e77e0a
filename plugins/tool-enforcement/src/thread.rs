//! What a request inherits from the one before it.

use hookgate_sdk::context::Trigger;
use hookgate_sdk::inbound::{Message, after_preamble};
use hookgate_sdk::state::Scope;
use hookgate_sdk::text::Word;
use hookgate_sdk::{Role, context, phrase_lists, word_is};

use crate::Cues;

phrase_lists!("words/thread.txt");

/// What the last request asked for, what it still needs, and whether its answer was a question.
const ASKED: &str = "asked";
const OWED: &str = "owed";
const WAS_QUESTION: &str = "was_question";

/// The request's `own` cues, or those of the request that it goes on with. A resumed turn always
/// does, and another only if it may `look_back`.
pub fn carry_over(message: &Message, own: Cues, look_back: bool) -> Cues {
    if !is_threads_own() {
        return own;
    }
    // The prompt is built again after a revision, when the last request is this one.
    if let Some(cues) = Scope::Run.get("cues") {
        return cues;
    }
    let (mut asked, owed): (Cues, Cues) = (take(ASKED), take(OWED));
    let was_question: bool = take(WAS_QUESTION);
    let declines = || message.prose().words().first().is_some_and(|word| word_is!(word, "no|nope"));
    let cues = if context::started_by() == Trigger::Resume {
        owed
    } else if !own.is_empty() || !look_back {
        own
    } else if asks_for_a_fresh_look(message) {
        asked.retain(|category, _| !matches!(category.as_str(), "arithmetic" | "hash"));
        asked
    } else if asks_again(message) {
        // A branch or a file that is named next is as often other work.
        asked.retain(|category, _| !matches!(category.as_str(), "git" | "file"));
        asked
    } else if was_question && message.is_follow_up() && !declines() {
        owed
    } else {
        own
    };
    if !cues.is_empty() {
        Scope::Session.set(ASKED, &cues);
    }
    cues
}

/// "Check again", "how about now?"
fn asks_for_a_fresh_look(message: &Message) -> bool {
    let prose = message.prose();
    let request = after_preamble(prose.words());
    let is_bare_now = request.is_empty()
        && prose.words().last().is_some_and(|word| word_is!(word, "now"))
        && message.text().ends_with('?');
    is_bare_now
        || FRESH_LOOK.starts(request).is_some_and(|end| after_preamble(&request[end..]).is_empty())
}

/// "And in Tokyo?" does. "Now a poem" moves on, and "and in miles?" wants the same value.
fn asks_again(message: &Message) -> bool {
    let moves_on = |word: &Word| word_is!(word, "now|then|next|a|an");
    let prose = message.prose();
    let names_a_thing = prose.words().get(1).is_some_and(|word| word_is!(word, "the"));
    message.is_elliptical()
        && !prose.words().last().is_some_and(|word| UNIT.has(word))
        && !prose.words().iter().any(moves_on)
        && (!names_a_thing || message.text().ends_with('?'))
}

/// Keeps what is still `owed` after this answer.
pub fn leave(owed: &Cues, answer: &str) {
    if is_threads_own() {
        Scope::Session.set(OWED, owed);
        let is_question =
            !owed.is_empty() && answer.len() < 200 && answer.trim_end().ends_with('?');
        Scope::Session.set(WAS_QUESTION, &is_question);
    }
}

fn take<T: Default + hookgate_sdk::serde::de::DeserializeOwned>(key: &str) -> T {
    Scope::Session.get(key).inspect(|_| Scope::Session.remove(key)).unwrap_or_default()
}

/// A subagent or a schedule shares the thread's state, but is no part of its conversation.
fn is_threads_own() -> bool {
    context::attended() && context::role() != Role::Agent
}
