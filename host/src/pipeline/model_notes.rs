//! Guards' notes for the model. Where the agent cannot pass one on, it waits for the next prompt.

use crate::event::Event;
use crate::outcome::{Finding, Outcome, Placement, Section};
use crate::store::Session;
use crate::text;

const MAX_WAITING: usize = 16;

/// Puts the notes into the outcome, or keeps them and says so there.
pub fn add(
    mut outcome: Outcome,
    notes: Vec<String>,
    event: &Event,
    session: &mut Session,
) -> Outcome {
    if notes.is_empty() || event.can_tell_model() {
        return Outcome { model_notes: notes, ..outcome };
    }
    let fate = if session.is_durable() {
        "It waits for the next prompt"
    } else {
        "There is no stored session to keep it in"
    };
    let waiting = &mut session.record.model_notes;
    for note in notes {
        let message = format!("The agent cannot give the model a note here. {fate}: {note}");
        outcome.findings.push(Finding::new(Finding::HOST, "note-delayed", message));
        waiting.retain(|earlier| *earlier != note);
        waiting.push(note);
    }
    waiting.drain(..waiting.len().saturating_sub(MAX_WAITING));
    outcome
}

/// The notes that have been waiting, as a section.
pub fn take_waiting(session: &mut Session) -> Option<Section> {
    let notes = std::mem::take(&mut session.record.model_notes);
    let text = format!("Notes on your earlier tool calls:\n{}", text::printable(&notes.join("\n")));
    let section = Section { id: "tool_notes".into(), text, placement: Placement::Turn };
    (!notes.is_empty()).then_some(section)
}
