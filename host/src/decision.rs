//! An outcome with how it came about, as the decision log keeps it.

use hookgate_tools::CallFacts;
use serde::{Deserialize, Serialize};

use crate::event::{Event, words};
use crate::outcome::Outcome;

words! {
    /// How far a guard may act. Each mode allows what those before it do.
    Mode {
        /// It does not run.
        Off = "off",
        /// Its findings are logged, with what it would have done.
        Observe = "observe",
        /// Its facts, sections and notes take effect.
        Annotate = "annotate",
        /// It may also rewrite, ask, deny and revise.
        Enforce = "enforce",
    }
}

words! {
    /// What a guard does to an event.
    Action {
        /// Adds to the prompt.
        Section = "section",
        /// Adds to the footer, or tells the model something.
        Note = "note",
        /// Starts a new turn.
        Resume = "resume",
        /// Changes the text, or a call's arguments.
        Rewrite = "rewrite",
        /// Sends the answer back.
        Revise = "revise",
        /// Puts the call to the owner.
        Ask = "ask",
        /// Stops the call, or withholds the message.
        Deny = "deny",
        /// Fails.
        Error = "error",
    }
}

impl Action {
    /// Whether it changes or stops the event, and does not merely add to it.
    pub fn intervenes(self) -> bool {
        matches!(self, Action::Rewrite | Action::Revise | Action::Ask | Action::Deny)
    }
}

/// One guard's part in a decision.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Step {
    pub plugin: String,
    pub mode: Mode,
    pub micros: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub did: Option<Action>,
    /// What it would have done in `enforce`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub would: Option<Action>,
    /// What it printed or logged.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub output: String,
}

#[derive(Clone, Debug)]
pub struct Decision {
    /// With its time, and with the run and the fields that it inherited.
    pub event: Event,
    /// Whether the event itself named its run.
    pub run_was_given: bool,
    pub outcome: Outcome,
    pub call: Option<CallFacts>,
    pub steps: Vec<Step>,
    pub policy: Stamp,
}

/// Which policy was in force.
#[derive(Clone, Debug)]
pub struct Stamp {
    pub generation: String,
    pub hash: String,
    pub managed_hash: Option<String>,
}

impl Decision {
    /// One in which no guard had a part.
    pub fn unjudged(event: Event, outcome: Outcome, policy: Stamp) -> Decision {
        Decision { event, run_was_given: false, outcome, call: None, steps: Vec::new(), policy }
    }
}
