//! What a call would destroy for good, and what it creates.

use serde::Deserialize;

use crate::{ToolCall, context};

/// Something that a call would destroy. A dry run has none.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Loss {
    /// The position in [`ToolCall::commands`] of the command that does it, or that hands it on.
    pub position: Option<usize>,
    /// The start of the command or statement.
    pub command: String,
    /// An open-ended word, such as `files`, `branch` or `data`.
    pub kind: String,
    /// What the command does, as the rest of a sentence about it.
    pub what: String,
    /// A safer way, as a sentence.
    pub safer: String,
    /// The branches, tables or resources that it names.
    pub names: Vec<String>,
    /// The files that it names. `**` stands for what a search finds.
    pub paths: Vec<String>,
    /// Where it runs, if that is known.
    pub folder: Option<String>,
    /// Whether it runs on another machine or in a container.
    pub is_remote: bool,
}

/// Something that a call creates, if it succeeds.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Made {
    /// As in a [`Loss`].
    pub position: Option<usize>,
    /// The kind of loss that would destroy it.
    pub kind: String,
    /// Its name. For `files`, a path that does not exist yet, so ask before the call runs.
    pub name: String,
}

impl ToolCall {
    /// What it would destroy, as far as the catalogue knows. Only the event's own call has this.
    /// None if the host is too old to say.
    pub fn losses(&self) -> Option<Vec<Loss>> {
        context::json("losses")
    }

    /// The files, branches, tables and containers that it creates. Only the event's own call has
    /// this.
    pub fn made(&self) -> Vec<Made> {
        context::json("made").unwrap_or_default()
    }
}
