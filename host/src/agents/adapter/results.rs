//! A tool's result as text. Each tool gives it a shape of its own.

use serde_json::Value;

use super::payload::{Payload, Stage};
use crate::event::MAX_EVENT_BYTES;

/// Where results keep what the model reads: those of a shell, a file, a fetch, a search or an MCP
/// server, and plain text.
const TEXT_POINTERS: [&str; 5] = ["/stdout", "/file/content", "/result", "/content", ""];

/// The JSON pointer to the result's text.
pub fn text_pointer(response: &Value) -> Option<&'static str> {
    let holds_text = |value: &Value| match value {
        Value::Array(blocks) => blocks.iter().all(|block| block["type"].is_string()),
        other => other.is_string(),
    };
    TEXT_POINTERS.into_iter().find(|at| response.pointer(at).is_some_and(holds_text))
}

/// What the model reads, shortened to fit an event.
pub fn text(payload: &Payload) -> String {
    let failed = payload.stage() == Stage::PostToolUseFailure;
    let response = if failed { &payload.error } else { &payload.tool_response };
    if response.is_null() {
        return String::new();
    }
    let mut text = match text_pointer(response).and_then(|at| response.pointer(at)) {
        Some(Value::String(text)) => text.clone(),
        Some(Value::Array(blocks)) => blocks
            .iter()
            .filter_map(|block| block["text"].as_str().or(block["resource"]["text"].as_str()))
            .collect::<Vec<_>>()
            .join("\n"),
        _ => response.to_string(),
    };
    if let Some(errors) = response["stderr"].as_str().filter(|errors| !errors.is_empty()) {
        text.extend(["\n", errors]);
    }
    fitted(&text)
}

/// As much of a result as fits an event.
pub fn fitted(text: &str) -> String {
    crate::text::ends(text, MAX_EVENT_BYTES / 4).into_owned()
}

/// Whether the agent or an MCP server says that the call failed.
pub fn has_failed(payload: &Payload) -> bool {
    payload.stage() == Stage::PostToolUseFailure || payload.tool_response["isError"] == true
}
