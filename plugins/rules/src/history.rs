//! `unless_ran` and `unless_passed`: what has run, in order, up to the command being judged.

use std::collections::BTreeMap;

use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::{Access, PathUse, Segment, Status, ToolCall, context, patterns, project, state};

use crate::rule::{Hook, Rule};
use crate::subject::{Subject, is_kind};

/// The calls before the subject.
#[derive(Default)]
pub enum History {
    #[default]
    Ledger,
    /// Those of an example, all in one run and all successful.
    Given(Vec<ToolCall>),
}

/// The history does not excuse the rule.
pub struct Gap {
    pub remark: Option<&'static str>,
}

/// What matters in the history, for one kind of call.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    Edit,
    Passed,
    Failed,
    /// It ran, and nobody has said how that went.
    Unreported,
    /// It ran, and the call's status is that of another command.
    Hidden,
    /// It only listed what it would do.
    Rehearsed,
}

const HIDDEN: &str = "The last run does not count, since `|`, `;` or `||` hid its exit status.";
const UNREPORTED: &str = "The last run has reported no result; join the two commands with `&&`.";

/// `commands` are the positions of those that the rule is about, in a shell call.
pub fn gap(rule: &Rule, subject: &Subject, commands: &[usize]) -> Option<Gap> {
    let mut remark = None;
    if rule.unless_ran.is_none() && rule.unless_passed.is_none() {
        return Some(Gap { remark });
    }
    // In an unknown run the ledger may lack the call. Assume that it ran when judging a reply, but
    // not when judging a call, which cannot be undone.
    let is_call = rule.hook == Hook::BeforeToolCall;
    if !is_call && matches!(subject.history, History::Ledger) && !context::run_known() {
        return None;
    }
    let commands = if is_call && !commands.is_empty() { commands } else { &[0] };
    if let Some(kind) = &rule.unless_ran {
        let earlier = subject.history.steps(rule, kind, ledger::run);
        let has_run = |at: &usize| {
            let steps = earlier.iter().copied().chain(steps_before(*at, rule, kind, subject));
            match steps.rev().find(|step| *step != Step::Edit) {
                None | Some(Step::Failed) => false,
                // The status says nothing, and work-claims has read the output.
                Some(Step::Hidden) if kind == "test" => {
                    state::fact("work-claims.tests_failed") != Some(true)
                }
                Some(_) => true,
            }
        };
        if commands.iter().all(has_run) {
            return None;
        }
    }
    if let Some(kind) = &rule.unless_passed {
        // An answer is about its own run. One that edited nothing has nothing to check.
        let scope = if rule.hook.has_call() { ledger::session } else { ledger::run };
        let earlier = subject.history.steps(rule, kind, scope);
        if !rule.hook.has_call() && !earlier.contains(&Step::Edit) {
            return None;
        }
        let mut latest = commands.iter().map(|at| {
            let steps = earlier.iter().copied().chain(steps_before(*at, rule, kind, subject));
            steps.rev().find(|step| *step != Step::Rehearsed)
        });
        let counts = |step| step == Step::Passed || (step == Step::Unreported && !is_call);
        remark = match latest.find(|step| !step.is_some_and(counts))? {
            Some(Step::Hidden) => Some(HIDDEN),
            Some(Step::Unreported) => Some(UNREPORTED),
            _ => None,
        };
    }
    Some(Gap { remark })
}

impl History {
    fn steps(&self, rule: &Rule, kind: &str, scope: fn() -> ledger::Entries<'static>) -> Vec<Step> {
        if let History::Given(calls) = self {
            return calls.iter().flat_map(|call| steps_of(call, Status::Ok, rule, kind)).collect();
        }
        // A query gives only the newest calls, so each tag that matters gets its own.
        let pages = [scope(), scope().tagged(kind), scope().tagged("file-edit")];
        let calls = pages.iter().flat_map(ledger::Entries::calls);
        let calls: BTreeMap<u64, Call> = calls.map(|call| (call.position, call)).collect();
        calls.values().flat_map(|call| steps_of(&call.facts, call.status(), rule, kind)).collect()
    }
}

fn steps_of(call: &ToolCall, status: Status, rule: &Rule, kind: &str) -> Vec<Step> {
    let result = match status {
        Status::Blocked => return Vec::new(),
        Status::Ok => Step::Passed,
        Status::Error => Step::Failed,
        _ => Step::Unreported,
    };
    // A shell call that fails may have made its edit first.
    let may_have_edited = result != Step::Failed || !call.segments.is_empty();
    let edits = may_have_edited && has_edit(&call.paths, rule);
    if !call.segments.iter().any(|segment| segment.has_tag(kind)) {
        let by_segment = call.segments.is_empty() || call.segments.iter().any(is_edit);
        let edit = (edits && by_segment).then_some(Step::Edit);
        return edit.into_iter().chain(is_kind(call, kind).then_some(result)).collect();
    }
    let mut steps = Vec::new();
    for segment in &call.segments {
        if !segment.has_tag(kind) {
            // After a check, `tee` only saves its output.
            let saves_output = !steps.is_empty() && segment.program() == Some("tee");
            steps.extend((edits && is_edit(segment) && !saves_output).then_some(Step::Edit));
        } else if result == Step::Failed {
            steps.push(result);
        } else if segment.is_rehearsal() {
            steps.push(Step::Rehearsed);
        } else {
            steps.push(if segment.has_tag("status-hidden") { Step::Hidden } else { result });
        }
    }
    steps
}

/// What the subject's own commands will have done by the time that the one at `position` starts.
fn steps_before(position: usize, rule: &Rule, kind: &str, subject: &Subject) -> Vec<Step> {
    let earlier = if position == 0 { &[][..] } else { &subject.commands()[..position] };
    let steps = earlier.iter().filter_map(|command| {
        if command.has_tag(kind) {
            let is_required = command.required_until > position && !command.segment.is_rehearsal();
            is_required.then_some(Step::Passed)
        } else {
            (is_edit(command.segment) && has_edit(&command.paths, rule)).then_some(Step::Edit)
        }
    });
    steps.collect()
}

/// Staging, committing and branching leave the files as they were tested.
fn is_edit(segment: &Segment) -> bool {
    let has = |word: &str| segment.argv.iter().any(|own| own == word);
    let only_records = segment.has_tag("git")
        && (segment.has_tag("git-commit") || ["add", "-b", "-c"].into_iter().any(has));
    segment.has_tag("file-edit") && !only_records
}

/// Whether a file of the project is changed, and one that the rule's `edits` covers.
fn has_edit(paths: &[PathUse], rule: &Rule) -> bool {
    let is_in_project = |file: &PathUse| {
        let worktrees = || project::repository().map(|it| it.worktrees).unwrap_or_default();
        // A path that could not be worked out may be anywhere.
        file.in_workspace
            || !file.path.starts_with('/')
            || worktrees().iter().any(|root| project::is_within(&file.path, root))
    };
    paths.iter().filter(|file| file.access() != Access::Read).any(|file| {
        rule.edits.as_ref().is_none_or(|edits| patterns::any(&[edits], &file.path))
            && is_in_project(file)
    })
}
