//! Prompts to which a promise is the right answer.

use hookgate_sdk::inbound::{Message, after_preamble};
use hookgate_sdk::text::{Prose, Sentence};
use hookgate_sdk::{exceptions, phrase_lists, word_is};

phrase_lists!("words/prompt.txt");

/// Whether the prompt asks for no work now.
pub fn wants_no_work(message: &Message) -> bool {
    let prose = message.prose();
    prose.unless(exception(message, &prose), prose.words()).is_none()
}

/// "Draft a short reply to Mia"
pub fn wants_a_letter(message: &Message) -> bool {
    message.prose().sentences().any(|sentence| {
        let request = after_preamble(sentence.words);
        request.first().is_some_and(|verb| word_is!(verb, "write|draft|compose"))
            && request
                .iter()
                .take(5)
                .any(|word| word_is!(word, "reply|response|message|email|note|to"))
    })
}

exceptions! {
    tested with crate::tests::sends_a_stall_back;

    fn exception(message: &Message, prose: &Prose) {
        "small-talk", "Good morning!" => message.is_small_talk();
        "plan-wanted", "What is your plan?" => PLAN_WANTED.occurs_in(prose.words());
        "standing-order", "Always run the tests first." => only_sets_rules(prose);
    }
}

fn only_sets_rules(prose: &Prose) -> bool {
    let sentences = prose.sentences();
    let mut orders =
        sentences.filter(|sentence| !after_preamble(sentence.words).is_empty()).peekable();
    orders.peek().is_some() && orders.all(|sentence| is_standing(&sentence))
}

/// "Always run the tests", "Use tabs from now on", but not "Why does it always fail?"
fn is_standing(sentence: &Sentence) -> bool {
    let request = after_preamble(sentence.words);
    let is_dismissal = matches!(request, [_, mind, ..] if word_is!(mind, "mind"));
    // "Make it easier to extend in the future" is work for now.
    let is_later = LATER.find(request).is_some_and(|later| {
        let is_one_order = !request.iter().any(|word| word_is!(word, "and|future"));
        later.start == 0 || later.end == request.len() && is_one_order
    });
    !is_dismissal && (STANDING_ORDER.starts(request).is_some() || is_later)
}
