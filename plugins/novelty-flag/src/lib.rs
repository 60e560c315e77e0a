//! Flags a substantial answer to a request for judgment, if no recent research bears on it.

mod market;
mod research;
mod restatement;
mod seen;
mod topics;

use hookgate_sdk::text::{self, Prose};
use hookgate_sdk::{
    Delivery, Finding, Guard, Mode, Section, ToolCall, context, conversation, guard, ledger,
    settings, state,
};

use research::Exchange;

const RULE: &str = "no-investigation";

#[settings]
struct NoveltyFlag {
    /// How many words of statements make an answer substantial.
    min_words: usize,
    /// More tags of calls that count as investigation, whatever they found.
    tags: Vec<String>,
    /// For how many turns research counts, its own included.
    recent_turns: u32,
    /// Whether only a search or a page counts, and no other call.
    web_only: bool,
}

impl Default for NoveltyFlag {
    fn default() -> Self {
        NoveltyFlag {
            min_words: 25,
            tags: Vec::new(),
            recent_turns: conversation::TURNS,
            web_only: false,
        }
    }
}

#[guard]
impl Guard for NoveltyFlag {
    const MODE: Mode = Mode::Annotate;
    const RULES: &'static [&'static str] = &[RULE];

    fn check(&self) -> Result<(), String> {
        conversation::check_turns(self.recent_turns)
    }

    fn before_prompt_build(&self, _: &str) -> Vec<Section> {
        seen::note_prompt();
        Vec::new()
    }

    fn after_tool_call(&self, call: &ToolCall, status: &str, text: &str) -> Option<String> {
        research::record(call, status, text);
        None
    }

    fn message_sending(&self, text: &str) -> Delivery {
        let fact = |name: &str| state::fact::<String>(name);
        if !context::run_known() || !context::is_reply() || !self.is_substantial(text) {
            return Delivery::keep();
        }
        let subject = fact("mode-classifier.subject");
        // Small talk is library work.
        let is_backed =
            matches!(fact("mode-classifier.mode").as_deref(), Some("library" | "directed"))
                || subject.as_deref() == Some("wording")
                || self.has_investigated(text, subject.as_deref());
        restatement::remember(is_backed);
        if is_backed {
            return Delivery::keep();
        }
        let lack = if research::has_searched() {
            "no search found anything on this subject"
        } else if subject.as_deref() == Some("code") && !self.web_only {
            "no code was read and no search was made for this answer"
        } else {
            "no search was made for this answer"
        };
        let finding = Finding::new(RULE, format!("This request needs judgment, and {lack}."));
        if finding.fix("Look into it first, or have a person review the answer.").report() {
            return Delivery::keep().note(format!("Not researched: {lack}"));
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
            let statements =
                prose.sentences().filter(|s| !s.is_question() && !s.text.starts_with('#'));
            let stated: usize = statements.map(|s| s.words.len()).sum();
            stated >= self.min_words && stated > asked
        };
        let (short, long) = (opening(12), opening(40));
        (!long.contains('?') && says_much(short) || says_much(long)) && is_english(short)
    }

    fn has_investigated(&self, answer: &str, subject: Option<&str>) -> bool {
        let mut listed = self.tags.iter().flat_map(|tag| ledger::run().tagged(tag).calls());
        let prompt = ledger::prompt().map(|prompt| prompt.text).unwrap_or_default();
        let exchange = Exchange::new(&prompt, answer, self.recent_turns);
        listed.any(|call| call.may_have_succeeded())
            || seen::is_request_unknown(&exchange)
            || (self.recent_turns > 1 && restatement::reworks_backed_answer(&exchange))
            || restatement::retells(&prompt, answer)
            || (!self.web_only
                && (exchange.rests_on_workspace(subject) || exchange.rests_on_results()))
            || exchange.rests_on_web()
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
