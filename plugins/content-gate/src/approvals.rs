//! What the owner has approved for the session, kept as narrowly as is useful. The host remembers
//! an approved call's values; this remembers its kind, or the very call.

use hookgate_sdk::ledger::Approval;
use hookgate_sdk::serde_json::{self, Value};
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Access, Effect, ToolCall, context, ledger};

use crate::shell;

/// The oldest approval makes room, which can only cause a question.
const MAX_APPROVALS: usize = 48;
const MAX_BYTES: usize = 48 << 10;
const MAX_KEY_BYTES: usize = 4 << 10;
/// Arguments that do not change what a shell call does.
pub const LABELS: &[&str] = &["description", "justification", "timeout", "timeout_ms", "yieldMs"];

pub struct Approvals(Vec<String>);

impl Approvals {
    pub fn load() -> Self {
        Approvals(Scope::Session.get("approvals").unwrap_or_default())
    }

    pub fn none() -> Self {
        Approvals(Vec::new())
    }

    pub fn cover_tool(&self, call: &ToolCall) -> bool {
        self.0.contains(&tool_key(call))
    }

    pub fn cover_routine(&self, routine: &str) -> bool {
        self.0.contains(&format!("routine {routine}"))
    }

    pub fn cover_file(&self, path: &str) -> bool {
        self.0.contains(&format!("file {path}"))
    }

    pub fn cover_exactly(&self, call: &ToolCall) -> bool {
        !self.0.is_empty()
            && exact_key(call, context::args()).is_some_and(|key| self.0.contains(&key))
    }
}

pub fn remember_kind(call: &ToolCall) {
    if call.has_tag("hookgate") {
        return;
    }
    let routines = call.segments.iter().flat_map(shell::routines_granted);
    let mut keys: Vec<_> = routines.map(|routine| format!("routine {routine}")).collect();
    if call.segments.is_empty() {
        let written = call.paths.iter().filter(|file| file.access() == Access::Write);
        keys.extend(written.map(|file| format!("file {}", file.path)));
        keys.push(tool_key(call));
    }
    remember(keys);
}

/// The ledger's arguments are the ones that were asked about. If it had to cut them they are no
/// JSON, and nothing is remembered.
pub fn remember_exactly(call: &ToolCall) {
    let approved = || {
        let entry = ledger::session().last(1).calls().pop()?;
        let asked: Value = serde_json::from_str(&entry.summary).ok()?;
        let reported = context::args();
        let is_bare = reported.as_object().is_none_or(|args| args.is_empty());
        let is_same = entry.facts.tool == call.tool
            && (asked == reported || is_bare && entry.facts.segments == call.segments);
        (is_same && entry.approval() == Some(Approval::Session)).then_some(asked)
    };
    if call.has_side_effect()
        && !call.has_tag("hookgate")
        && let Some(args) = approved()
    {
        remember(exact_key(call, args));
    }
}

fn remember(keys: impl IntoIterator<Item = String>) {
    let Approvals(mut all) = Approvals::load();
    for key in keys.into_iter().filter(|key| key.len() <= MAX_KEY_BYTES) {
        all.retain(|own| *own != key);
        all.push(key);
    }
    while all.len() > MAX_APPROVALS || all.iter().map(String::len).sum::<usize>() > MAX_BYTES {
        all.remove(0);
    }
    Scope::Session.set("approvals", &all);
}

/// One tool may have several actions, each with its own intent.
fn tool_key(call: &ToolCall) -> String {
    format!("tool {} {} {}", call.tool, call.effect, call.intent.as_deref().unwrap_or_default())
}

/// Sending the same payment or message twice is not the same as once, so outside the shell this
/// is only for calls that have no values to remember.
fn exact_key(call: &ToolCall, mut args: Value) -> Option<String> {
    if !call.segments.is_empty() {
        args.as_object_mut()?.retain(|name, _| !LABELS.contains(&name.as_str()));
    } else if !matches!(call.effect(), Effect::Execute | Effect::Unknown) {
        return None;
    }
    Some(format!("call {} {} {args}", context::cwd().unwrap_or_default(), call.tool))
}
