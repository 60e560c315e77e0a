//! What the hooks return.

pub use crate::bindings::before_finalize::Revision;
pub use crate::bindings::before_prompt_build::{Placement, Section};
pub use crate::bindings::before_tool_call::Permission;
pub use crate::bindings::command::Reply;
pub use crate::bindings::message_sending::{Action, Delivery};
pub use crate::bindings::wit::types::Objection;

impl Objection {
    /// An objection under `rule`, with a message for the user. The host reports it as a finding,
    /// unless the guard has already reported that rule.
    pub fn new(rule: &str, message: impl Into<String>) -> Self {
        Objection { rule: rule.into(), message: message.into(), fix: None }
    }

    /// Says how to go on.
    #[must_use]
    pub fn fix(self, fix: impl Into<String>) -> Self {
        Objection { fix: Some(fix.into()), ..self }
    }

    /// Lets the call run only if the owner agrees.
    pub fn ask(self) -> Permission {
        Permission::Ask(self)
    }

    /// Stops the call.
    pub fn deny(self) -> Permission {
        Permission::Deny(self)
    }

    /// Sends the model back with `instruction`.
    pub fn revise(self, instruction: impl Into<String>) -> Revision {
        Revision { objection: self, instruction: instruction.into(), budget: None }
    }

    /// Withholds the message.
    pub fn withhold(self) -> Delivery {
        Delivery { action: Action::Deny(self), ..Delivery::keep() }
    }
}

impl Revision {
    /// Lets this run use `retries` in place of the usual budget.
    #[must_use]
    pub fn budget(self, retries: u32) -> Self {
        Revision { budget: Some(retries), ..self }
    }
}

impl Section {
    /// A section that has the same bytes each turn.
    pub fn stable(id: &str, text: impl Into<String>) -> Self {
        Section { id: id.into(), text: text.into(), placement: Placement::Stable }
    }

    /// A section for this turn.
    pub fn turn(id: &str, text: impl Into<String>) -> Self {
        Section { id: id.into(), text: text.into(), placement: Placement::Turn }
    }
}

impl Delivery {
    /// The message goes out as it is.
    pub fn keep() -> Self {
        Delivery { action: Action::Keep, notes: Vec::new(), resume: None }
    }

    /// `text` goes out in its place.
    pub fn rewrite(text: impl Into<String>) -> Self {
        Delivery { action: Action::Rewrite(text.into()), ..Self::keep() }
    }

    /// Adds a short line to the footer. The host puts it in brackets.
    #[must_use]
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    /// Asks the agent to start a new turn with `prompt`.
    #[must_use]
    pub fn resume(self, prompt: impl Into<String>) -> Self {
        Delivery { resume: Some(prompt.into()), ..self }
    }
}

impl Reply {
    /// What the owner reads.
    pub fn new(text: impl Into<String>) -> Self {
        Reply { text: text.into(), resume: None }
    }

    /// Asks the agent to go on with `prompt`.
    #[must_use]
    pub fn resume(self, prompt: impl Into<String>) -> Self {
        Reply { resume: Some(prompt.into()), ..self }
    }
}
