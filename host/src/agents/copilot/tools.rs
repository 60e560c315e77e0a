//! Copilot's calls, in the catalogue's terms.

use std::path::Path;

use serde_json::{Value, json};

use super::{SPEC, settings};
use crate::event::Status;

/// The tool with which the model ends its work in autopilot.
pub const LAST_CALL: &str = "task_complete";
pub const READER: &str = "Read";
const BUILT_IN_SERVERS: [&str; 2] = ["github-mcp-server", "githubiq"];

/// `mcp__SERVER__TOOL` for Copilot's `SERVER-TOOL`. Both halves may hold a `-`, so only the names
/// of the configured servers tell where one ends. A tool of any other server keeps its name.
pub fn name(tool: &str, workspace: &Path) -> String {
    if !tool.contains('-') {
        return tool.into();
    }
    let project = settings::project(workspace);
    let of_user = SPEC.folder.path().map(|folder| folder.join("mcp-config.json"));
    let files =
        [workspace.join(".mcp.json"), project.join(".mcp.json"), project.join(".github/mcp.json")];
    let mut servers = Vec::from(BUILT_IN_SERVERS.map(String::from));
    for file in files.into_iter().chain(of_user).map(|file| settings::read(&file)) {
        let listed = file.get("mcpServers").unwrap_or(&file).as_object();
        servers.extend(listed.into_iter().flat_map(|listed| listed.keys().cloned()));
    }
    let fits =
        servers.iter().filter_map(|it| Some((it, tool.strip_prefix(it)?.strip_prefix('-')?)));
    fits.max_by_key(|(server, _)| server.len())
        .map_or(tool.into(), |(server, tool)| of_server(server, tool))
}

pub fn of_server(server: &str, tool: &str) -> String {
    format!("mcp__{server}__{tool}")
}

/// A patch comes as a bare text.
pub fn arguments(given: &Value) -> Value {
    if given.is_string() { json!({ "input": given }) } else { given.clone() }
}

/// Such a result is left out, or each claim in the answer would be its own source.
pub fn echoes_answer(tool: &str) -> bool {
    tool == LAST_CALL
}

pub fn is_command(tool: &str) -> bool {
    matches!(tool, "Bash" | "bash" | "read_bash")
}

/// Copilot calls every command a success, and gives its exit code only in the result's last line.
pub fn command_status(result: &str) -> Status {
    let last = result.trim_end().lines().next_back().filter(|line| line.starts_with('<'));
    let code = last.and_then(|line| line.strip_suffix('>')?.rsplit_once("exit code "));
    match code.and_then(|(_, code)| code.parse::<i64>().ok()) {
        Some(0) => Status::Ok,
        Some(_) => Status::Error,
        None => Status::Unknown,
    }
}
