//! The built-in entries for common MCP servers.

use crate::entry::ToolEntry;
use crate::tables::LazyTables;

pub static SERVERS: LazyTables<ToolEntry> = LazyTables::new(&[include_str!("../data/mcp.toml")]);

/// Agents name a server's tool `mcp__SERVER__TOOL`, `SERVER__TOOL` or `mcp_SERVER_TOOL`.
pub fn entry(name: &str) -> Option<&'static ToolEntry> {
    if let Some((server, tool)) = name.strip_prefix("mcp__").unwrap_or(name).split_once("__") {
        return server_entry(server, tool);
    }
    let name = name.strip_prefix("mcp_")?;
    name.match_indices('_').find_map(|(at, _)| server_entry(&name[..at], &name[at + 1..]))
}

/// The server and the tool. In `mcp_SERVER_TOOL`, the server is taken to be one word.
pub fn split(name: &str) -> Option<(&str, &str)> {
    let doubled = name.strip_prefix("mcp__").unwrap_or(name).split_once("__");
    doubled.or_else(|| name.strip_prefix("mcp_")?.split_once('_'))
}

/// Users and plugins choose a server's name, so `plugin_github_github` and `work-slack` count.
fn server_entry(server: &str, tool: &str) -> Option<&'static ToolEntry> {
    let tool = tool.replace('-', "_");
    server.to_ascii_lowercase().split(['_', '-', '.']).find_map(|word| SERVERS.get(&[word, &tool]))
}
