//! `hooks.json`, as Codex reads it. One mistake anywhere in it drops every hook.

#![expect(dead_code, reason = "the fields are only there to be checked")]

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct HooksFile {
    description: Option<String>,
    #[serde(default)]
    hooks: BTreeMap<String, Vec<Group>>,
}

#[derive(Deserialize)]
struct Group {
    matcher: Option<String>,
    #[serde(default)]
    hooks: Vec<Handler>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Handler {
    Command { command: String, timeout: Option<u64> },
    McpTool {},
    Prompt {},
    Agent {},
}

/// The file's value, or why Codex ignores it.
pub fn parse(bytes: &[u8]) -> Result<Value> {
    ensure!(!bytes.starts_with(b"\xef\xbb\xbf"), "it starts with a byte-order mark");
    ensure!(str::from_utf8(bytes).is_ok() && !bytes.contains(&0), "it is not UTF-8");
    let value = serde_json::from_slice(bytes)
        .context("it is not plain JSON, which has no comments or trailing commas")?;
    serde_json::from_slice::<HooksFile>(bytes)?;
    Ok(value)
}
