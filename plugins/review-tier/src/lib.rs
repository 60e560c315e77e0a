//! Routes each reply to a kind of review: Tier A checks facts, Tier B checks judgment.

use hookgate_sdk::conversation::{self, Recent};
use hookgate_sdk::inbound::{Message, is_silence};
use hookgate_sdk::state::{self, Scope};
use hookgate_sdk::text::Prose;
use hookgate_sdk::{
    Delivery, Guard, Mode, context, evidence, findings_so_far, guard, ledger, phrase_lists,
    settings,
};

phrase_lists!("words/view.txt");

/// How much of a reply is read for advice.
const READ_BYTES: usize = 8192;
/// A shorter reply has no room for an argument.
const MIN_ARGUMENT_BYTES: usize = 200;

#[settings]
struct ReviewTier {
    /// The note for Tier A. If empty, the tier is published and the reply is left alone.
    note_a: String,
    /// The same for Tier B.
    note_b: String,
    /// More rules, of earlier guards, whose finding makes a reply Tier B.
    judgment_rules: Vec<String>,
    /// Whether every reply to `practice` work is Tier B, even a report or an explanation.
    practice_is_b: bool,
}

impl Default for ReviewTier {
    fn default() -> Self {
        ReviewTier {
            note_a: "Review: Tier A — accuracy".into(),
            note_b: "Review: Tier B — judgment".into(),
            judgment_rules: Vec::new(),
            practice_is_b: false,
        }
    }
}

#[guard]
impl Guard for ReviewTier {
    const MODE: Mode = Mode::Annotate;

    fn message_sending(&self, text: &str) -> Delivery {
        let mode = state::fact::<String>("mode-classifier.mode");
        let is_small_talk = match mode {
            Some(_) => state::fact("mode-classifier.small_talk") == Some(true),
            // With no prompt to go by, the reply has to show it.
            None => text.len() < 200 && Message::new(text).is_small_talk(),
        };
        if is_small_talk || is_silence(text) || !context::is_reply() {
            return Delivery::keep();
        }
        let is_flagged = findings_so_far().iter().any(|(_, finding)| {
            finding.rule == "no-investigation" || self.judgment_rules.contains(&finding.rule)
        });
        let needs_judgment = match mode.as_deref() {
            Some("library" | "directed") => false,
            Some(_) => self.practice_is_b || gives_a_view(text),
            None => true,
        };
        let (tier, note) =
            if is_flagged || needs_judgment { ("B", &self.note_b) } else { ("A", &self.note_a) };
        Scope::Run.publish("tier", tier);
        if note.is_empty() { Delivery::keep() } else { Delivery::keep().note(note) }
    }
}

/// Whether a reply to `practice` work gives a view, and not a report or an explanation.
fn gives_a_view(reply: &str) -> bool {
    let is_unsure = state::fact("mode-classifier.unsure") == Some(true);
    let subject = state::fact::<String>("mode-classifier.subject");
    if subject.as_deref() == Some("world") {
        return true;
    }
    if subject.as_deref() == Some("wording") {
        return !is_unsure;
    }
    let mut calls = ledger::run().calls();
    calls.retain(ledger::Call::may_have_succeeded);
    let is_on_code = subject.as_deref() == Some("code")
        || calls.iter().any(|call| conversation::is_on_code(&call.facts))
        || calls.iter().any(|call| conversation::inspects_a_system(&call.facts))
        || (Message::new(reply).has_code() && Recent::load().is_on_code());
    if !is_on_code {
        return !is_unsure || reply.len() >= MIN_ARGUMENT_BYTES;
    }
    let has_changed = |tag| calls.iter().any(|call| call.facts.has_tag(tag));
    !is_unsure
        && !["file-edit", "git-commit", "git-push"].into_iter().any(has_changed)
        && ADVICE.occurs_in(Prose::new(evidence::head(reply, READ_BYTES)).words())
}
