//! Whether the run can go on without the risk of doing something twice.

use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::{Access, Effect, Segment};

/// Programs with which a model edits files, where it has no editing tool or prefers the shell.
const EDITORS: [&str; 6] = ["sed", "cat", "mkdir", "touch", "cp", "apply_patch"];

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
    ran.map(of_call).max().unwrap_or(Progress::Untouched)
}

fn of_call(entry: &Call) -> Progress {
    let call = &entry.facts;
    if !call.has_side_effect() || call.has_tag("plan") {
        return Progress::Untouched;
    }
    let stays_inside =
        call.paths.iter().all(|file| file.access() == Access::Read || file.in_workspace);
    let is_edit = |effect| effect == Effect::Write && stays_inside && !call.paths.is_empty();
    let is_harmless = |segment: &Segment| {
        let is_check = ["test", "build", "lint"].iter().any(|tag| segment.has_tag(tag));
        let edits = segment.program().is_some_and(|program| EDITORS.contains(&program));
        segment.effect() == Effect::Read
            || (is_check && segment.effect() != Effect::Send)
            || (edits && is_edit(segment.effect()) && !entry.summary.contains(">>"))
    };
    let can_go_on = match &call.segments[..] {
        [] => call.has_tag("file-edit") && call.effect() == Effect::Write && stays_inside,
        segments => !call.has_tag("unparsed") && segments.iter().all(is_harmless),
    };
    if can_go_on { Progress::Begun } else { Progress::Committed }
}

/// Whether something in the conversation may wake the agent later, so that it can keep watch.
pub fn can_keep_watch() -> bool {
    ["schedule", "delegate"].iter().any(|tag| {
        ledger::session().tagged(tag).last(4).calls().iter().any(|call| call.may_have_succeeded())
    })
}
