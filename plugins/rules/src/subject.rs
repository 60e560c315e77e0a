//! What rules are matched against: the event, or one of a rule's examples.

use std::cell::OnceCell;

use hookgate_sdk::serde_json::Value;
use hookgate_sdk::{AddedText, Command, ToolCall, context, project};

use crate::history::History;
use crate::place::Place;

/// The event's parts are fetched from the host when a rule first needs them. An example brings its
/// own.
#[derive(Default)]
pub struct Subject<'a> {
    pub text: &'a str,
    pub call: Option<&'a ToolCall>,
    pub args: OnceCell<Value>,
    pub command_argument: OnceCell<Option<String>>,
    pub commands: OnceCell<Vec<Command<'a>>>,
    pub added_text: OnceCell<Vec<AddedText>>,
    pub place: OnceCell<Place>,
    pub history: History,
}

impl<'a> Subject<'a> {
    pub fn new(text: &'a str, call: Option<&'a ToolCall>) -> Self {
        Subject { text, call, ..Subject::default() }
    }

    pub fn args(&self) -> &Value {
        self.args.get_or_init(context::args)
    }

    pub fn command_argument(&self) -> Option<&str> {
        self.command_argument.get_or_init(hookgate_sdk::call::command_argument).as_deref()
    }

    pub fn commands(&self) -> &[Command<'a>] {
        // An after-event that leaves the arguments out does not describe the call's commands.
        let described = |call: &'a ToolCall| {
            Some(call.commands()).filter(|commands| commands.len() == call.segments.len())
        };
        self.commands.get_or_init(|| self.call.and_then(described).unwrap_or_default())
    }

    pub fn added_text(&self) -> &[AddedText] {
        self.added_text.get_or_init(|| self.call.map(ToolCall::added_text).unwrap_or_default())
    }

    /// The workspace's branch and cluster.
    pub fn place(&self) -> &Place {
        self.place.get_or_init(|| Place {
            repository: project::repository(),
            kubernetes: project::kubernetes().unwrap_or_default(),
        })
    }

    /// Every value below these names in the call's arguments, free of JSON's escapes.
    pub fn arguments(&self, names: &[String]) -> Vec<String> {
        let (mut pending, mut leaves) = (vec![(self.args(), names)], Vec::new());
        while let Some((value, names)) = pending.pop() {
            match (value, names) {
                (Value::Array(items), _) => {
                    pending.extend(items.iter().rev().map(|item| (item, names)));
                }
                (_, [name, rest @ ..]) => pending.extend(value.get(name).map(|own| (own, rest))),
                (Value::Null, []) => {}
                (Value::String(text), []) => leaves.push(text.clone()),
                (Value::Object(fields), []) => {
                    pending.extend(fields.values().rev().map(|field| (field, names)));
                }
                (scalar, []) => leaves.push(scalar.to_string()),
            }
        }
        leaves
    }
}

/// Whether the call's tool has this name, or the call this tag.
pub fn is_kind(call: &ToolCall, kind: &str) -> bool {
    is_named(&call.tool, kind) || call.has_tag(kind)
}

/// In `name`, one `*` stands for any text.
pub fn is_named(tool: &str, name: &str) -> bool {
    match name.split_once('*') {
        Some((head, tail)) => tool.strip_prefix(head).is_some_and(|rest| rest.ends_with(tail)),
        None => tool == name,
    }
}
