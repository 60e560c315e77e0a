//! Answers that say nothing new: they put the last answer, or the sender's own text, in other words.

use std::collections::BTreeSet;

use hookgate_sdk::inbound::topic;
use hookgate_sdk::state::{self, Scope};
use hookgate_sdk::text::words;
use hookgate_sdk::{Role, context, evidence};

use crate::research::Exchange;
use crate::topics::Topics;

/// Whether the conversation's last substantial answer needed no research, or had it.
const WAS_BACKED: &str = "was_backed";
const MIN_TEXT_BYTES: usize = 300;
const READ_BYTES: usize = 8 << 10;

pub fn remember(is_backed: bool) {
    // A subagent shares the conversation's state, and a schedule is no part of it.
    let is_threads_own = context::attended() && context::role() != Role::Agent;
    if is_threads_own && was_backed() != is_backed {
        Scope::Session.set(WAS_BACKED, &is_backed);
    }
}

fn was_backed() -> bool {
    Scope::Session.get(WAS_BACKED) == Some(true)
}

/// "Put that in a table" is as well researched as what it reworks.
pub fn reworks_backed_answer(exchange: &Exchange) -> bool {
    state::fact("mode-classifier.follow_up") == Some(true)
        && was_backed()
        && exchange.request().is_revision()
}

/// Whether the prompt itself holds most of what the answer speaks of, as a pasted text or a
/// subagent's report does.
pub fn retells(prompt: &str, answer: &str) -> bool {
    // A short question shares its words with any answer.
    if prompt.len() * 2 < answer.len().max(2 * MIN_TEXT_BYTES) {
        return false;
    }
    let given: BTreeSet<String> =
        words(evidence::head(prompt, READ_BYTES)).iter().filter_map(topic).collect();
    let answered = Topics::of(answer);
    answered.stems().filter(|stem| given.contains(*stem)).count() * 5 > answered.count() * 3
}
