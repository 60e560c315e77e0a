//! The `call` import.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::HostImports;
use crate::contract::Response;
use crate::event::{Hook, MAX_EVENT_BYTES};

const MAX_NOTES: usize = 16;
const MAX_NOTE_BYTES: usize = 8 << 10;

#[derive(Default)]
pub struct PendingActions {
    args: Option<Value>,
    model_notes: Vec<String>,
}

impl HostImports {
    pub fn change_arguments(&mut self, json: &str) -> Result<()> {
        let event = &self.context.event;
        ensure!(
            event.hook == Hook::BeforeToolCall,
            "it can change arguments only in before_tool_call"
        );
        ensure!(
            json.len() <= MAX_EVENT_BYTES,
            "its new arguments are over {} MiB",
            MAX_EVENT_BYTES >> 20
        );
        let args = serde_json::from_str(json).ok().filter(Value::is_object);
        let args = args.context("its new arguments are no JSON object")?;
        self.actions.args = Some(args).filter(|args| *args != event.args);
        Ok(())
    }

    pub fn tell_model(&mut self, note: String) -> Result<()> {
        ensure!(self.context.call.is_some(), "it can tell the model only in the tool hooks");
        ensure!(
            note.len() <= MAX_NOTE_BYTES,
            "its note for the model is over {} KiB",
            MAX_NOTE_BYTES >> 10
        );
        let notes = &mut self.actions.model_notes;
        if !note.trim().is_empty() && !notes.contains(&note) {
            ensure!(notes.len() < MAX_NOTES, "it gave the model more than {MAX_NOTES} notes");
            notes.push(note);
        }
        Ok(())
    }

    /// The response, with what the guard asked for through this import.
    pub fn with_actions(&mut self, response: Response) -> Response {
        let PendingActions { args, model_notes } = std::mem::take(&mut self.actions);
        Response { args, model_notes, ..response }
    }
}
