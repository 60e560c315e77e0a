//! Made-up calls, so that a guard can try its settings in [`Guard::check`](crate::Guard::check).
//!
//! The host describes them as in an empty workspace, with no repository and no cluster. It does so
//! only while a whole config loads: a guard that is checked alone gets `None`.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::command::{Stated, StatedControl, StatedPath};
use crate::{AddedText, Command, Segment, ToolCall, context};

/// A made-up call, with what the event's fields would say of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Example {
    /// What it does.
    pub call: ToolCall,
    /// Its arguments.
    pub args: Value,
    /// The name of the argument that holds its command line.
    pub command_argument: Option<String>,
    /// What it adds to files.
    pub added_text: Vec<AddedText>,
    commands: Vec<Value>,
}

#[derive(Deserialize)]
struct Described {
    tool: String,
    effect: String,
    external: bool,
    intent: Option<String>,
    tags: Vec<String>,
    paths: Vec<StatedPath>,
    hosts: Vec<String>,
    controls: Vec<StatedControl>,
    segments: Vec<StatedSegment>,
    args: Value,
    command_argument: Option<String>,
    added_text: Vec<AddedText>,
    commands: Vec<Value>,
}

#[derive(Deserialize)]
struct StatedSegment {
    argv: Vec<String>,
    effect: String,
    tags: Vec<String>,
}

impl Example {
    /// A call of this tool, by an agent that has it.
    pub fn of_call(tool: &str, args: &Value) -> Option<Example> {
        Example::describe(&json!({ "tool": tool, "args": args }))
    }

    /// A shell call. Its tool is `shell` if some agent's shell has that name.
    pub fn of_command(command: &str, shell: Option<&str>) -> Option<Example> {
        Example::describe(&json!({ "tool": shell, "command": command }))
    }

    /// As [`ToolCall::commands`].
    pub fn commands(&self) -> Vec<Command<'_>> {
        let stated = self.commands.iter().map(|it| Stated::deserialize(it).expect("a command"));
        self.call.segments.iter().zip(stated).map(|(own, it)| Command::new(own, it)).collect()
    }

    fn describe(call: &Value) -> Option<Example> {
        let it: Described = context::json(&format!("example:{call}"))?;
        let segment = |StatedSegment { argv, effect, tags }| Segment { argv, effect, tags };
        let call = ToolCall {
            tool: it.tool,
            effect: it.effect,
            external: it.external,
            intent: it.intent,
            tags: it.tags,
            paths: it.paths.into_iter().map(Into::into).collect(),
            hosts: it.hosts,
            controls: it.controls.into_iter().map(Into::into).collect(),
            segments: it.segments.into_iter().map(segment).collect(),
        };
        let Described { args, command_argument, added_text, commands, .. } = it;
        Some(Example { call, args, command_argument, added_text, commands })
    }
}
