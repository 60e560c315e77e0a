//! The contract between hookgate and a guard, as Rust. Guards use it through `hookgate-sdk`, which
//! re-exports all of it.

pub mod agents;
#[doc(hidden)]
pub mod bindings;
pub mod call;
mod command;
pub mod context;
pub mod credentials;
#[cfg(not(target_family = "wasm"))]
mod double;
pub mod example;
#[doc(hidden)]
pub mod export;
mod finding;
pub mod ledger;
mod loss;
pub mod patterns;
pub mod project;
pub mod state;
#[cfg(not(target_family = "wasm"))]
pub mod testing;
mod verdict;
mod vocabulary;

#[cfg(target_family = "wasm")]
use bindings::host;
#[cfg(not(target_family = "wasm"))]
use double as host;

pub use call::{AddedText, Control, PathUse, Segment, ToolCall};
pub use command::Command;
pub use finding::{Finding, findings_so_far};
pub use loss::{Loss, Made};
pub use verdict::{Action, Delivery, Objection, Permission, Placement, Reply, Revision, Section};
pub use vocabulary::{Access, Effect, Role, Status};
pub use {serde, serde_json};

/// How far the host lets a guard act.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Its findings are logged, and nothing else.
    Observe,
    /// Its facts, sections and notes take effect too.
    Annotate,
    /// It may also rewrite, ask, deny and revise.
    Enforce,
}

/// What happens to an event when the guard fails on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnError {
    /// A tool call is denied, and anything else passes.
    Default,
    /// It passes.
    Open,
    /// A call is denied, and a text is withheld.
    Closed,
}

/// A guard. `Self` holds its settings (see `#[settings]`); define only the hooks that it uses.
#[allow(unused_variables)]
pub trait Guard: Default + serde::Serialize + serde::de::DeserializeOwned {
    /// Its mode, unless a bundle or the config gives another.
    const MODE: Mode = Mode::Enforce;
    /// What happens when it fails, unless a bundle or the config says otherwise.
    const ON_ERROR: OnError = OnError::Default;
    /// The rules that it reports. If listed, the host can catch a typo in `disabled_rules`.
    const RULES: &'static [&'static str] = &[];
    /// The chat commands that it answers, as `("plan reject [FEEDBACK]", "one line of help")`.
    const COMMANDS: &'static [(&'static str, &'static str)] = &[];
    /// Raise this when stored state changes shape: the guard then starts with empty state.
    const STATE_VERSION: u32 = 1;

    /// Checks the settings at load, beyond their types. An error keeps the guard from serving.
    fn check(&self) -> Result<(), String> {
        Ok(())
    }

    /// A message has arrived. Returns the sections to add to the prompt.
    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        Vec::new()
    }

    /// A workspace file is about to enter the prompt. Returns the text to use in its place.
    fn context_file(&self, name: &str, text: &str) -> Option<String> {
        None
    }

    /// The model wants to call a tool.
    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        Permission::Allow
    }

    /// A call has ended with `status`. Returns the text that the model reads in place of `text`.
    fn after_tool_call(&self, call: &ToolCall, status: &str, text: &str) -> Option<String> {
        None
    }

    /// The model has answered. Returns a demand for another answer.
    fn before_finalize(&self, text: &str) -> Option<Revision> {
        None
    }

    /// A message is about to be delivered.
    fn message_sending(&self, text: &str) -> Delivery {
        Delivery::keep()
    }

    /// The owner typed the command whose entry in [`Guard::COMMANDS`] is `usage`.
    fn command(&self, usage: &str, argument: &str) -> Reply {
        Reply::new("")
    }
}

/// Writes a line to the decision log, for the guard's author.
pub fn log(message: &str) {
    host::write(message);
}
