//! What sort of text a result is. That decides what it finds, and what a cut may have taken from it.

use hookgate_sdk::claims::documents;
use hookgate_sdk::{Effect, Segment, ToolCall, evidence};

#[derive(Clone, Copy, PartialEq)]
pub enum Genre {
    /// Source files and diffs. Their numbers are settings and examples, not findings.
    Code,
    /// Prose in the workspace.
    Document,
    /// What a local program printed.
    Output,
    /// A page, a message, a data file or any other tool's answer.
    Other,
}

impl Genre {
    pub fn of(call: &ToolCall, text: &str) -> Self {
        let has_file =
            |is_kind: fn(&str) -> bool| call.paths.iter().any(|file| is_kind(&file.path));
        if call.external || evidence::is_web(call) {
            Genre::Other
        } else if !shows_files(call) {
            match call.segments.is_empty() {
                true => Genre::Other,
                false if is_diff(call, text) => Genre::Code,
                false => Genre::Output,
            }
        } else if has_file(is_data) {
            Genre::Other
        } else if has_file(documents::is_prose) || call.has_tag("memory") {
            Genre::Document
        } else {
            Genre::Code
        }
    }
}

fn is_data(path: &str) -> bool {
    let (_, name) = path.rsplit_once('/').unwrap_or(("", path));
    let extension = name.rsplit('.').next().unwrap_or_default();
    let kinds =
        ["csv", "tsv", "log", "out", "output", "txt", "json", "jsonl", "xml", "html", "eml"];
    kinds.contains(&extension) || path.starts_with("/proc/") || path.starts_with("/sys/")
}

fn is_diff(call: &ToolCall, text: &str) -> bool {
    let mut words = call.segments.iter().flat_map(|segment| &segment.argv);
    words.any(|word| word == "diff" || word == "show") && text.contains("@@ ")
}

/// Whether the call prints files as they are, and works nothing out from them.
fn shows_files(call: &ToolCall) -> bool {
    let prints = |segment: &Segment| {
        matches!(segment.program(), Some("cat" | "sed" | "nl" | "head" | "tail" | "grep" | "rg"))
    };
    let computes = |segment: &Segment| {
        let program = segment.program().unwrap_or_default();
        matches!(program, "wc" | "awk" | "jq" | "bc") || program.ends_with("sum")
            || (matches!(program, "grep" | "rg") && segment.argv.iter().any(|word| word == "-c"))
            // In `git commit -m "$(cat <<EOF…)"`, cat comes first.
            || matches!(segment.effect(), Effect::Execute | Effect::Write) && !prints(segment)
    };
    let mut commands = call.segments.iter().filter(|segment| !segment.has_tag("chdir"));
    commands.next().map_or(evidence::is_local(call), prints) && !commands.any(computes)
}
