//! The agents' own files and markers, so that a guard need not name any agent.
//!
//! The lists are the union over all agents that the host knows, in no particular order. Each
//! function asks the host once, at its first call.
//!
//! ```
//! # extern crate hookgate_sdk_core as hookgate_sdk;
//! use hookgate_sdk::agents;
//!
//! assert!(agents::paths().steering.iter().any(|pattern| pattern == "AGENTS.md"));
//! ```

use std::cell::Cell;
use std::thread::LocalKey;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::host;

/// The values of release 1.0, for a host that has no such fields. Never edit it.
const RELEASE_1_0: &str = include_str!("agents-1.0.json");

/// No entry of [`Markers::silent_replies`] or [`Markers::heartbeat_replies`] is longer, so a
/// longer reply can be passed without reading the markers.
pub const MAX_REPLY_BYTES: usize = 32;

/// Files that mean something to an agent, as patterns in the style of `.gitignore`.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Paths {
    /// Instructions and settings.
    pub steering: Vec<String>,
    /// Names of instruction files that, in a subfolder and in another case, are ordinary documents.
    pub steering_at_root: Vec<String>,
    /// Memory notes. Those that start with `~/` are outside the workspace.
    pub memory: Vec<String>,
    /// The context files that hold what a memory tool wrote.
    pub memory_in_prompt: Vec<String>,
    /// Folders where the agent puts files that other people sent.
    pub inboxes: Vec<String>,
}

/// The text that agents put around messages, and the replies that they treat specially.
#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Markers {
    /// Replies that are not delivered.
    pub silent_replies: Vec<String>,
    /// Replies to a heartbeat that mean "nothing to report".
    pub heartbeat_replies: Vec<String>,
    /// What encloses third-party text anywhere in a prompt.
    pub external: Vec<External>,
    /// Text that shows a prompt to hold other people's messages.
    pub history: Vec<String>,
    /// How the line before the sender's message starts.
    pub message_starts: Vec<String>,
    /// Whole lines after which nothing is the sender's.
    pub message_ends: Vec<String>,
    /// How a single line that the agent added starts.
    pub added_lines: Vec<String>,
    /// Blocks of lines that the agent added.
    pub added_blocks: Vec<Block>,
    /// How a label starts that the agent puts in brackets before the sender's words.
    pub line_labels: Vec<String>,
    /// Lines that head a fenced block or a paragraph of metadata.
    pub metadata_headers: Vec<Header>,
}

/// The two ends of third-party text.
#[derive(Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct External {
    /// What opens it.
    pub open: String,
    /// What closes it. With none, it runs to the end of the prompt.
    pub close: Option<String>,
}

/// A block of lines.
#[derive(Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Block {
    /// How its first line starts.
    pub open: String,
    /// What its last line holds.
    pub close: String,
    /// A first line that holds this stands alone.
    pub unless: Option<String>,
}

impl Block {
    /// Whether `line` is its first.
    pub fn opens_at(&self, line: &str) -> bool {
        line.starts_with(&self.open) && !self.unless.as_ref().is_some_and(|own| line.contains(own))
    }
}

/// A kind of header line.
#[derive(Debug, PartialEq, Deserialize)]
#[non_exhaustive]
pub struct Header {
    /// How the line ends.
    pub end: String,
    /// What else it must hold.
    pub contains: Option<String>,
}

impl Header {
    /// Whether `line` is such a header.
    pub fn matches(&self, line: &str) -> bool {
        line.ends_with(&self.end) && self.contains.as_ref().is_none_or(|own| line.contains(own))
    }
}

thread_local! {
    static PATHS: Cell<Option<&'static Paths>> = const { Cell::new(None) };
    static MARKERS: Cell<Option<&'static Markers>> = const { Cell::new(None) };
}

/// The field `agent_paths`.
pub fn paths() -> &'static Paths {
    cached(&PATHS, "agent_paths", |release| release.paths)
}

/// The field `agent_markers`.
pub fn markers() -> &'static Markers {
    cached(&MARKERS, "agent_markers", |release| release.markers)
}

#[derive(Deserialize)]
struct Release {
    paths: Paths,
    markers: Markers,
}

fn cached<T: DeserializeOwned>(
    cache: &'static LocalKey<Cell<Option<&'static T>>>,
    field: &str,
    of_release: fn(Release) -> T,
) -> &'static T {
    if let Some(value) = cache.get() {
        return value;
    }
    let value = match host::field(field) {
        Some(json) => serde_json::from_str(&json),
        None => serde_json::from_str(RELEASE_1_0).map(of_release),
    };
    let value = &*Box::leak(Box::new(value.unwrap_or_else(|error| panic!("{field}: {error}"))));
    cache.set(Some(value));
    value
}

#[cfg(not(target_family = "wasm"))]
pub(crate) fn clear_cache() {
    PATHS.take();
    MARKERS.take();
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing;

    #[test]
    fn an_old_host_gets_the_values_of_its_release() {
        assert!(paths().memory.contains(&"MEMORY.md".into()));
        assert!(markers().added_blocks.iter().any(|block| block.opens_at("[Quoting Bo]")));
        let mut replies = markers().silent_replies.iter().chain(&markers().heartbeat_replies);
        assert!(replies.all(|reply| reply.len() <= MAX_REPLY_BYTES));
    }

    #[test]
    fn the_hosts_lists_replace_them() {
        assert!(!markers().history.is_empty());
        testing::set_field("agent_markers", r#"{"silent_replies":["PASS"],"later_key":[1]}"#);
        assert_eq!(markers().silent_replies, ["PASS"]);
        assert!(markers().history.is_empty());
    }
}
