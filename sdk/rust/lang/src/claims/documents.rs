//! Prose that the agent writes to files. It is judged as it is written, and its findings wait in
//! the guard's session state for the next answer.

use hookgate_sdk_core::serde::{Deserialize, Serialize};
use hookgate_sdk_core::serde_json::Value;
use hookgate_sdk_core::state::Scope;
use hookgate_sdk_core::{Access, Finding, ToolCall, agents, call, context};

use super::{Flags, MAX_FINDINGS};

const KEY: &str = "documents";
/// How much of a document is read, and how much of each text in a finding is kept.
const MAX_BYTES: usize = 512 << 10;
const MAX_KEPT_BYTES: usize = 300;

const EXTENSIONS: [&str; 7] = ["md", "markdown", "mdx", "txt", "rst", "adoc", "org"];
/// Files and folders that hold a record of the agent's own work, its intentions, or data.
const WORKING_NAMES: &str = "changelog changelogs changes changeset history news release-notes \
    plan plans implementation-plan todo todos tasks memory memories testdata fixtures \
    requirements.txt cmakelists.txt";

#[derive(Serialize, Deserialize)]
#[serde(crate = "hookgate_sdk_core::serde")]
struct Waiting {
    path: String,
    /// The line that holds the claim, by which a later edit of it is recognised.
    passage: String,
    rule: String,
    message: String,
    excerpt: String,
    fix: String,
}

/// Whether the file holds prose, by its name.
pub fn is_prose(path: &str) -> bool {
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension))
}

/// Whether the file is prose for a reader: no changelog, plan, note or instruction for an agent.
pub fn is_document(path: &str) -> bool {
    let is_working_name = |part: &str| {
        let part = part.trim_start_matches('.').to_lowercase().replace('_', "-");
        let stem = part.split('.').next().unwrap_or_default();
        WORKING_NAMES.split(' ').any(|name| name == stem || name == part)
    };
    let is_for_agent = || {
        let paths = agents::paths();
        let mut names = paths.steering.iter().chain(&paths.steering_at_root);
        names.any(|name| name.eq_ignore_ascii_case(file_name(path)))
    };
    is_prose(path) && !path.rsplit(['/', '\\']).take(2).any(is_working_name) && !is_for_agent()
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// Judges what the call wrote, and drops the waiting findings on text that it replaced.
pub(super) fn check(call: &ToolCall, status: &str, judge: impl Fn(&str, &mut Flags)) {
    let changed = call.paths.iter().filter(|file| file.access() != Access::Read);
    let changed: Vec<_> = changed.filter(|file| is_document(&file.path)).collect();
    if changed.is_empty() || matches!(status, "error" | "blocked") || call.has_tag("plan") {
        return;
    }
    let (added, args) = (call.added_text(), context::args());
    let change = Change::of(&args);
    let mut waiting: Vec<Waiting> = Scope::Session.get(KEY).unwrap_or_default();
    waiting.retain(|old| !changed.iter().any(|file| file.path == old.path) || change.leaves(old));
    for added in added.iter().filter(|added| is_document(&added.path)) {
        let text = head(added.text.trim_start_matches('\u{feff}'), MAX_BYTES);
        let mut flags = Flags::unreported();
        judge(text, &mut flags);
        let lines: Vec<&str> = text.lines().collect();
        let name = file_name(&added.path);
        waiting.extend(flags.findings.into_iter().map(|finding| {
            let line = finding.line.unwrap_or(1);
            let place =
                if change == Change::Whole { format!("{name}:{line}") } else { name.into() };
            let keep = |text: &str| head(text, MAX_KEPT_BYTES).to_owned();
            Waiting {
                path: added.path.clone(),
                passage: keep(lines.get(line as usize - 1).unwrap_or(&"")),
                message: keep(&format!("{place}: {}", finding.message)),
                excerpt: keep(&finding.excerpt.unwrap_or_default()),
                fix: finding.fix.unwrap_or_default(),
                rule: finding.rule,
            }
        }));
    }
    waiting.truncate(MAX_FINDINGS);
    if waiting.is_empty() { clear() } else { Scope::Session.set(KEY, &waiting) }
}

fn head(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}

/// Reports the findings that wait.
pub(super) fn report(flags: &mut Flags) {
    for waiting in Scope::Session.get::<Vec<Waiting>>(KEY).unwrap_or_default() {
        let finding =
            Finding::new(&waiting.rule, waiting.message).excerpt(waiting.excerpt).fix(waiting.fix);
        let is_first = flags.findings.is_empty();
        if flags.add(finding) && is_first {
            flags.first_file = Some(file_name(&waiting.path).into());
        }
    }
}

/// Forgets the findings that wait.
pub(super) fn clear() {
    if Scope::Session.keys().iter().any(|key| key == KEY) {
        Scope::Session.remove(KEY);
    }
}

/// What a call does to the text that a file had.
#[derive(PartialEq)]
enum Change<'a> {
    /// It writes the file anew, or changes it in a way that its arguments do not show.
    Whole,
    /// It replaces these lines or parts of lines, and leaves the rest.
    Part(Vec<&'a str>),
}

impl<'a> Change<'a> {
    fn of(args: &'a Value) -> Self {
        let mut change = Change::Whole;
        change.read("", args, call::command_argument().as_deref());
        change
    }

    /// Editing tools name the replaced text `old…`, or take a patch. A shell can also append.
    fn read(&mut self, name: &str, value: &'a Value, command: Option<&str>) {
        let replaced: Vec<&str> = match value {
            Value::Object(fields) => {
                return fields.iter().for_each(|(name, value)| self.read(name, value, command));
            }
            Value::Array(items) => {
                return items.iter().for_each(|item| self.read(name, item, command));
            }
            Value::String(text) if name.starts_with("old") => text.lines().collect(),
            Value::String(text) if text.contains("*** Update File:") => {
                text.lines().filter_map(|line| line.strip_prefix('-')).collect()
            }
            Value::String(text) if command == Some(name) && appends(text) => Vec::new(),
            _ => return,
        };
        match self {
            Change::Whole => *self = Change::Part(replaced),
            Change::Part(earlier) => earlier.extend(replaced),
        }
    }

    fn leaves(&self, old: &Waiting) -> bool {
        let Change::Part(replaced) = self else { return false };
        let mut parts = replaced.iter().map(|part| part.trim()).filter(|part| part.len() > 3);
        !parts.any(|part| old.passage.contains(part) || part.contains(old.passage.trim()))
    }
}

fn appends(command: &str) -> bool {
    command.contains(">>") || command.contains("tee -a")
}

#[test]
fn only_prose_for_a_reader_is_a_document() {
    for path in ["/w/prd.md", "/h/.agent/media/Launch-Plan.MD", "/w/docs/rivals.txt"] {
        assert!(is_document(path), "{path}");
    }
    for name in ["a.rs", "CHANGELOG.md", "plans/x.md", "PLAN.md", "AGENTS.md", "memory/1.md"] {
        assert!(!is_document(&format!("/w/{name}")), "{name}");
    }
}
