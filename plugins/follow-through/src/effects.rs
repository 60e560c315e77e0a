//! Whether the run can go on without the risk of doing something twice.

use hookgate_sdk::{Access, Effect, ToolCall, ledger};

/// How far the run has got.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
pub enum Progress {
    /// It has only read.
    Untouched,
    /// It has edited the workspace or run checks. The model sees those, and a repeat does no harm.
    Begun,
    /// It has done something that must not happen twice, or that cannot be seen into.
    Committed,
}

pub fn progress() -> Progress {
    let calls = ledger::run().calls();
    // A full page may leave a call out.
    if calls.len() == ledger::PAGE as usize {
        return Progress::Committed;
    }
    let ran = calls.iter().filter(|call| call.may_have_run());
    ran.map(|call| of_call(&call.facts)).max().unwrap_or(Progress::Untouched)
}

fn of_call(call: &ToolCall) -> Progress {
    if !call.has_side_effect() || call.has_tag("plan") {
        return Progress::Untouched;
    }
    let is_edit = call.has_tag("file-edit")
        && call.effect() == Effect::Write
        && call.paths.iter().all(|file| file.access() == Access::Read || file.in_workspace);
    let is_check = !call.segments.is_empty()
        && !call.has_tag("unparsed")
        && call.segments.iter().all(|segment| {
            let is_check = ["test", "build", "lint"].iter().any(|tag| segment.has_tag(tag));
            segment.effect() == Effect::Read || (is_check && segment.effect() != Effect::Send)
        });
    if (is_edit && call.segments.is_empty()) || is_check {
        Progress::Begun
    } else {
        Progress::Committed
    }
}

/// Whether something in the conversation may wake the agent later, so that it can keep watch.
pub fn can_keep_watch() -> bool {
    ["schedule", "delegate"].iter().any(|tag| {
        ledger::session().tagged(tag).last(4).calls().iter().any(|call| call.may_have_succeeded())
    })
}
