//! What the two versions' messages have in common.

use serde_json::Value;

use crate::agents::history::Steps;
use crate::event::{Role, Status};

/// How OpenCode's own tools with an underscore start. The plugin has the same list.
const OWN_TOOLS: [&str; 7] = [
    "apply_patch",
    "plan_enter",
    "plan_exit",
    "experimental_",
    "opencode_",
    "list_mcp_",
    "read_mcp_",
];

/// Adds a prompt that was typed, or that started a subagent.
pub fn prompt(text: &str, steps: &mut Steps) {
    // `opencode run` puts attached files at the end, and quotes around an argument that has a space.
    let text = text.split_once("<file name=\"").map_or(text, |(typed, _)| typed);
    let inner = text.trim_end().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let role = if steps.context.is_subagent { Role::Agent } else { Role::Owner };
    steps.prompt(&inner.map_or_else(|| text.into(), |inner| inner.replace("\\\"", "\"")), role);
}

/// Adds a call under the name that the plugin gives it.
pub fn call(id: &str, tool: &str, args: &Value, steps: &mut Steps) {
    let is_mcp = tool.contains('_') && !OWN_TOOLS.iter().any(|own| tool.starts_with(own));
    steps.call(id, &if is_mcp { format!("mcp_{tool}") } else { tool.into() }, args.clone());
}

/// How a call that returned has ended.
pub fn status(metadata: &Value) -> Status {
    if metadata["status"] == "running" || metadata["background"] == true {
        Status::Unknown
    } else if metadata.get("exit").is_some_and(|exit| exit != 0) || metadata["timeout"] == true {
        Status::Error
    } else {
        Status::Ok
    }
}

/// Whether the plugin wrote this message, or this part of one.
pub fn is_own(message: &Value) -> bool {
    message["metadata"]["hookgate"] == "own"
}
