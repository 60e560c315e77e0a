//! A model that sees heartbeat instructions on a user's turn answers "nothing to report", which
//! agents do not deliver. So only a heartbeat gets them, and that answer to a person is sent back.

use hookgate_sdk::context::Trigger;
use hookgate_sdk::inbound::Message;
use hookgate_sdk::text::Sentence;
use hookgate_sdk::{
    Finding, Guard, Objection, Revision, Section, agents, context, guard, ledger, phrase_lists,
    settings,
};

phrase_lists!("words/prompt.txt");

const RULE: &str = "heartbeat-leak";

const INSTRUCTIONS: &str = "## Heartbeat
A timer started this turn, not a person. Go through HEARTBEAT.md if there is one, and do not revive \
tasks from earlier conversations. If something needs attention, report just that. If nothing does, \
answer with exactly HEARTBEAT_OK.";

#[settings]
struct Heartbeat {
    /// The section that a heartbeat gets.
    text: String,
    /// More answers that mean "nothing to report".
    tokens: Vec<String>,
}

impl Default for Heartbeat {
    fn default() -> Self {
        Heartbeat { text: INSTRUCTIONS.into(), tokens: Vec::new() }
    }
}

#[guard]
impl Guard for Heartbeat {
    const RULES: &'static [&'static str] = &[RULE];

    fn before_prompt_build(&self, _text: &str) -> Vec<Section> {
        if context::started_by() != Trigger::Heartbeat || context::holds("own-heartbeat") {
            return Vec::new();
        }
        // Never stable: an agent would keep it for the user's next turn.
        vec![Section::turn("heartbeat", &self.text)]
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        let answer = bare(text);
        let is_short = answer.len() <= agents::MAX_REPLY_BYTES;
        let of_agents = is_short.then(|| &agents::markers().heartbeat_replies);
        let mut tokens = self.tokens.iter().chain(of_agents.into_iter().flatten());
        let token = tokens.find(|token| answer.eq_ignore_ascii_case(bare(token)))?;
        if !context::attended() || was_asked_for(token) {
            return None;
        }
        let message = "The agent answered as if this were a heartbeat.";
        let fix = "Send the message again.";
        Finding::new(RULE, message).excerpt(text.trim()).fix(fix).report().then(|| {
            Objection::new(RULE, message).fix(fix).revise(
                "This turn is no heartbeat: a person wrote to you, and your reply would reach them \
                 as silence. Give the whole answer to their message.",
            )
        })
    }
}

/// Without the emphasis and punctuation that models add.
fn bare(text: &str) -> &str {
    text.trim_matches(|c: char| !c.is_alphanumeric())
}

/// Agents with no heartbeat of their own are polled by an ordinary prompt that names the answer.
fn was_asked_for(token: &str) -> bool {
    ledger::prompt().is_some_and(|prompt| {
        let message = Message::new(&prompt.text);
        let orders = |s: Sentence| !s.is_question() && ANSWER_VERB.occurs_in(s.words);
        message.text().contains(token) && message.prose().sentences().any(orders)
    })
}
