//! Which files the calls of a session have changed.

use hookgate_sdk::text::Vocabulary;
use hookgate_sdk::{Access, PathUse, Segment, ToolCall, context, ledger, word_classes};

word_classes!(Extensions in "words/extensions.txt");

/// Whether the call changes a file that could change a test's result.
pub fn edits_code(call: &ToolCall, prose_extensions: &[String]) -> bool {
    // A formatter changes no behaviour.
    let mut editors =
        call.segments.iter().filter(|segment| segment.has_tag("file-edit")).peekable();
    let only_formats = editors.peek().is_some() && editors.all(|segment| segment.has_tag("lint"));

    // A plain `rm` mostly tidies up.
    let removes_tracked = call
        .segments
        .iter()
        .any(|own| own.has_tag("git") && own.argv.iter().any(|word| word == "rm"));
    let edits_named = call.paths.iter().any(|file| {
        let is_changed = file.access() == Access::Write
            || (file.access() == Access::Delete && (call.segments.is_empty() || removes_tracked));
        is_changed
            && !is_scratch(file)
            && !is_tool_state(&file.path)
            && is_code(&file.path, prose_extensions)
    });
    (edits_named && !only_formats) || call.segments.iter().any(brings_changes)
}

/// Whether a call wrote a file of this name, or may have without naming it.
pub fn may_have_written(name: &str) -> bool {
    let calls = ledger::session().calls();
    let names_it = |call: &ledger::Call| {
        let has_name = |path: &str| path.to_lowercase().contains(&name.to_lowercase());
        call.facts.paths.iter().any(|file| has_name(&file.path)) || has_name(&call.summary)
    };
    let writes = |call: &&ledger::Call| call.may_have_run() && call.facts.has_side_effect();
    let is_unseen = |call: &ledger::Call| {
        !call.facts.has_tag("file-edit") || call.facts.has_tag("unnamed-writes")
    };
    calls.len() == ledger::PAGE as usize
        || calls.iter().filter(writes).any(|call| {
            let has_failed = !call.may_have_succeeded() && call.facts.segments.is_empty();
            !has_failed && (names_it(call) || is_unseen(call))
        })
}

/// True if the command puts changes into git's stash, and false if it takes them out.
pub fn stashes(segment: &Segment) -> Option<bool> {
    let at =
        segment.argv.iter().position(|word| word == "stash").filter(|_| segment.has_tag("git"))?;
    match segment.argv.get(at + 1).map(String::as_str) {
        Some("pop" | "apply") => Some(false),
        Some("list" | "show" | "drop" | "clear") => None,
        _ => Some(true),
    }
}

/// Whether the command puts changes into files that it does not name.
fn brings_changes(segment: &Segment) -> bool {
    let has = |word: &str| segment.argv.iter().any(|own| own == word);
    let is_trial =
        segment.is_rehearsal() || ["--check", "--stat", "--cached", "--abort"].into_iter().any(has);
    let verb = segment
        .argv
        .iter()
        .skip(1)
        .find(|word| !word.starts_with('-') && !word.contains(['/', '=', '.']));
    !is_trial
        && match (segment.program(), verb.map(String::as_str)) {
            (Some("patch"), _) => true,
            (Some("git"), Some("apply" | "am" | "merge" | "pull" | "cherry-pick" | "revert")) => {
                true
            }
            (Some("git"), Some("checkout" | "switch")) => {
                has(".") || !["-b", "-B", "-c", "-C", "--"].into_iter().any(has)
            }
            (Some("git"), Some("reset")) => has("--hard"),
            (Some("git"), Some("rebase")) => !has("--continue") && !has("-i"),
            _ => false,
        }
}

fn is_scratch(file: &PathUse) -> bool {
    !file.in_workspace
        && ["/tmp/", "/private/", "/dev/", "/var/"].iter().any(|root| file.path.starts_with(root))
}

/// Editors, agents and trackers keep their files in hidden folders. A worktree in one is code.
fn is_tool_state(path: &str) -> bool {
    let cwd = context::cwd().unwrap_or_default();
    let inner = path.strip_prefix(&cwd).unwrap_or(path);
    let inner = inner.rsplit("worktrees/").next().unwrap_or(inner);
    inner.split('/').rev().skip(1).any(|folder| folder.starts_with('.'))
}

fn is_code(path: &str, prose_extensions: &[String]) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let Some((_, extension)) = name.rsplit_once('.') else {
        return matches!(name, "Makefile" | "Dockerfile");
    };
    !Extensions::of_word(extension).has(NOT_CODE)
        && !prose_extensions.iter().any(|prose| prose.eq_ignore_ascii_case(extension))
}
