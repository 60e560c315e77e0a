//! The field `example:CALL`, with which a guard tries its settings on a made-up call at load.

use hookgate_tools::{Catalogue, Kubeconfig};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::agents;
use crate::contract::LoadContext;

/// No such folder is expected to exist, so an example gives the same on every machine.
const WORKSPACE: &str = "/example-workspace";

#[derive(Deserialize)]
struct Example {
    tool: Option<String>,
    command: Option<String>,
    #[serde(default)]
    args: Value,
}

/// `guards` are those whose facts can be read.
pub fn load_context(catalogue: Catalogue, guards: Vec<String>) -> LoadContext {
    LoadContext {
        guards,
        tags: catalogue.tags(),
        tools: catalogue.tool_names(),
        example: Box::new(move |call| describe_example(&catalogue, call)),
    }
}

/// The call's facts, with the fields that describe it, as one JSON object.
fn describe_example(catalogue: &Catalogue, example: &str) -> Option<String> {
    let Example { tool, command, args } = serde_json::from_str(example).ok()?;
    let (tool, args) = match command {
        Some(command) => {
            let is_shell = |tool: &String| agents::ALL.iter().any(|it| it.shell_tool == tool);
            let shell = tool.filter(is_shell).unwrap_or(agents::ALL[0].shell_tool.into());
            (shell, json!({ "command": command }))
        }
        None => (tool?, args),
    };
    let agent = agents::ALL.into_iter().find(|agent| catalogue.knows(agent.name, &tool));
    let agent = agent.unwrap_or(agents::ALL[0]).name;
    let facts = catalogue.describe(agent, &tool, &args, Some(WORKSPACE));
    let mut fields = json!(facts);
    fields["args"] = args;
    fields["command_argument"] = json!(facts.details.command_argument);
    fields["added_text"] = json!(facts.details.added_text);
    fields["commands"] = json!(facts.details.commands);
    for (at, cluster) in Kubeconfig::new(None, None).of_commands(&facts).into_iter().enumerate() {
        fields["commands"][at]["kubernetes"] = json!(cluster);
    }
    Some(fields.to_string())
}
