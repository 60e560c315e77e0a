//! What a tool call does, and what a guard can do about it beside its verdict.

pub use crate::bindings::wit::types::{Control, PathUse, Segment, ToolCall};
use crate::{Access, Effect, context, host};

/// Has the call run with these arguments in place of [`context::args`]. Only in `before_tool_call`.
///
/// Every guard then judges the changed call afresh, this one too, and only that round's state is
/// kept. If the agent cannot change a call, it is denied and the model is told what to use.
///
/// ```
/// # extern crate hookgate_sdk_core as hookgate_sdk;
/// use hookgate_sdk::{call, context, testing};
///
/// testing::set_field("args", r#"{"command": "npm install"}"#);
/// testing::set_field("command_argument", "command");
///
/// let mut args = context::args();
/// args[call::command_argument().unwrap()] = "pnpm install".into();
/// call::change_arguments(&args);
/// call::tell_model("This project uses pnpm.");
///
/// assert_eq!(testing::changed_arguments().unwrap()["command"], "pnpm install");
/// assert_eq!(testing::model_notes(), ["This project uses pnpm."]);
/// ```
pub fn change_arguments(args: &(impl serde::Serialize + ?Sized)) {
    host::change_arguments(&serde_json::to_string(args).expect("arguments are JSON"));
}

/// Gives the model a note with the call or its result. Only in the two tool hooks.
pub fn tell_model(note: &str) {
    host::tell_model(note);
}

/// The name of the argument that holds a shell call's command line.
pub fn command_argument() -> Option<String> {
    context::field("command_argument")
}

/// Lines that a call puts into a file.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[non_exhaustive]
pub struct AddedText {
    /// As in the call's paths.
    pub path: String,
    /// The new lines. Those that an edit only repeats are left out.
    pub text: String,
}

impl ToolCall {
    /// A call with no other facts, for tests.
    pub fn new(tool: &str, effect: &str) -> Self {
        ToolCall {
            tool: tool.into(),
            effect: effect.into(),
            external: false,
            intent: None,
            tags: Vec::new(),
            paths: Vec::new(),
            hosts: Vec::new(),
            controls: Vec::new(),
            segments: Vec::new(),
        }
    }

    /// Adds a tag, for tests.
    #[must_use]
    pub fn tagged(mut self, tag: &str) -> Self {
        self.tags.push(tag.into());
        self
    }

    /// What it does.
    pub fn effect(&self) -> Effect {
        Effect::parse(&self.effect)
    }

    /// Whether the call has this tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }

    /// What it adds to files, as far as its arguments show. Only the event's own call has this, and
    /// not one from the ledger.
    pub fn added_text(&self) -> Vec<AddedText> {
        context::json("added_text").unwrap_or_default()
    }

    /// Whether it only fetches a URL.
    pub fn is_fetch(&self) -> bool {
        self.effect() == Effect::Send && self.intent.as_deref() == Some("fetch")
    }

    /// Whether it may change something: anything but a read, a search or a fetch.
    pub fn has_side_effect(&self) -> bool {
        self.effect() != Effect::Read && !self.is_fetch()
    }
}

impl PathUse {
    /// What the call does to it.
    pub fn access(&self) -> Access {
        Access::parse(&self.access)
    }
}

impl Segment {
    /// What this command does.
    pub fn effect(&self) -> Effect {
        Effect::parse(&self.effect)
    }

    /// The program's name without its folder. A bare redirection has none.
    pub fn program(&self) -> Option<&str> {
        self.argv.first()?.rsplit('/').next()
    }

    /// Whether its options say to only list or compile what it would do.
    pub fn is_rehearsal(&self) -> bool {
        const OPTIONS: [&str; 6] =
            ["--dry-run", "--collect-only", "--co", "--no-run", "--list", "--listTests"];
        self.argv.iter().any(|word| OPTIONS.contains(&word.as_str()))
    }

    /// Whether the command has this tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| own == tag)
    }
}
