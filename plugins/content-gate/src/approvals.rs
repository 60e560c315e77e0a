//! What the owner has approved for the session, kept as narrow as is useful. The host remembers an
//! approved call's values. This remembers its kind, or the exact call.

use hookgate_sdk::ledger::{Approval, Call};
use hookgate_sdk::serde_json::{self, Value};
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Access, Effect, Role, ToolCall, context, ledger};

use crate::shell;

/// Past these limits the oldest approval is dropped, which can only cause another question.
const MAX_APPROVALS: usize = 48;
const MAX_BYTES: usize = 48 << 10;
const MAX_KEY_BYTES: usize = 4 << 10;

pub struct Approvals(Vec<String>);

impl Approvals {
    /// The owner's approvals do not apply to another sender's requests.
    pub fn load() -> Self {
        Approvals(if context::role() == Role::Other { Vec::new() } else { stored() })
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
        exact_key(call).is_some_and(|key| self.0.contains(&key) || self.cover_legacy(call))
    }

    /// Whether an approval from release 1.0 covers the call. Those hold its arguments, not its
    /// fingerprint.
    fn cover_legacy(&self, call: &ToolCall) -> bool {
        let start = format!("call {} {} ", context::cwd().unwrap_or_default(), call.tool);
        let compared =
            |args| if call.segments.is_empty() { args } else { without_incidental(args) };
        let mut stored =
            self.0.iter().flat_map(|key| serde_json::from_str(key.strip_prefix(&start)?).ok());
        stored.any(|args| compared(args) == compared(context::args()))
    }
}

/// The arguments, less those that the host leaves out of a shell call's fingerprint.
pub fn without_incidental(mut args: Value) -> Value {
    let names = context::field("incidental_arguments").unwrap_or_default();
    let names: Vec<&str> = serde_json::from_str(&names).unwrap_or_default();
    if let Some(args) = args.as_object_mut() {
        args.retain(|name, _| !names.contains(&name.as_str()));
    }
    args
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

/// Remembers a call that has just ended, if the owner approved it for the session. A call whose
/// arguments the ledger had to cut is left out, as too long for the owner to have read.
pub fn remember_exactly(call: &ToolCall) {
    let is_approved = |entry: Call| {
        entry.approval() == Some(Approval::Session)
            && serde_json::from_str::<Value>(&entry.summary).is_ok()
    };
    if (call.has_side_effect() || call.has_tag("guessed"))
        && !call.has_tag("hookgate")
        && ledger::session().last(1).calls().pop().is_some_and(is_approved)
    {
        remember(exact_key(call));
    }
}

pub fn forget_exact_calls() {
    let mut all = stored();
    all.retain(|key| !key.starts_with("same "));
    Scope::Session.set("approvals", &all);
}

fn stored() -> Vec<String> {
    Scope::Session.get("approvals").unwrap_or_default()
}

fn remember(keys: impl IntoIterator<Item = String>) {
    let mut all = stored();
    for key in keys.into_iter().filter(|key| key.len() <= MAX_KEY_BYTES) {
        all.retain(|old| *old != key);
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

/// The key for approving this exact call. Only shell calls and calls with no values to check have
/// one: approving a payment or a message must not approve sending it again.
fn exact_key(call: &ToolCall) -> Option<String> {
    let is_opaque =
        matches!(call.effect(), Effect::Execute | Effect::Unknown) || call.has_tag("guessed");
    let fingerprint = context::field("call_fingerprint")?;
    (is_opaque || !call.segments.is_empty()).then(|| format!("same {fingerprint}"))
}
