//! Routes each reply to a kind of review: Tier A checks facts, Tier B checks judgment.

use hookgate_sdk::inbound::{Message, is_silence};
use hookgate_sdk::state::{self, Scope};
use hookgate_sdk::{Delivery, Guard, Mode, context, findings_so_far, guard, settings};

#[settings]
struct ReviewTier {
    /// The note for Tier A. If empty, the tier is published and the reply is left alone.
    note_a: String,
    /// The same for Tier B.
    note_b: String,
    /// More rules, of earlier guards, whose finding makes a reply Tier B.
    judgment_rules: Vec<String>,
}

impl Default for ReviewTier {
    fn default() -> Self {
        ReviewTier {
            note_a: "Review: Tier A — accuracy".into(),
            note_b: "Review: Tier B — judgment".into(),
            judgment_rules: Vec::new(),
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
        let (tier, note) = match mode.as_deref() {
            Some("library" | "directed") if !is_flagged => ("A", &self.note_a),
            _ => ("B", &self.note_b),
        };
        Scope::Run.publish("tier", tier);
        if note.is_empty() { Delivery::keep() } else { Delivery::keep().note(note) }
    }
}
