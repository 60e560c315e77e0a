//! Whether the test runs of a session bear out that the tests pass.

use std::collections::BTreeSet;

use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::{Role, Segment, Status};

use crate::commands::{is_filtered, is_narrow, is_poll, may_run_tests, runs_nothing};
use crate::edits;
use crate::output::Output;
use crate::proof::{self, Gap};
use crate::results::Results;

/// How many prompts are searched for test output.
const PASTED_TURNS: u32 = 8;

/// How much a report covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// "All tests pass."
    All,
    /// "The tests pass."
    Latest,
    /// "The parser's tests pass."
    Some,
}

struct Run {
    position: u64,
    /// None if it passed, or may have.
    gap: Option<Gap>,
    /// Whether it picked out single tests or files.
    is_narrow: bool,
    /// How many tests passed, or 0 if that is not known.
    count: u32,
}

pub fn gap(extent: Extent, prose_extensions: &[String]) -> Option<Gap> {
    let calls = calls();
    let runs = runs(&calls);
    let Some(latest) = runs.last() else { return Some(Gap::Missing) };
    // What the session itself has stashed comes back as it was.
    let has_stashed = calls
        .iter()
        .flat_map(|call| &call.facts.segments)
        .any(|own| edits::stashes(own) == Some(true));
    let is_edit = |call: &&Call| {
        let pops = call.facts.segments.iter().any(|own| edits::stashes(own) == Some(false));
        call.may_have_succeeded()
            && (edits::edits_code(&call.facts, prose_extensions) || (pops && !has_stashed))
    };
    let edited = calls.iter().rfind(is_edit).map_or(0, |call| call.position);
    let mut fresh = runs.iter().filter(|run| run.position >= edited);
    if extent == Extent::Some && fresh.any(|run| run.gap.is_none()) {
        return None;
    }
    let broad = runs.iter().rfind(|run| !run.is_narrow);
    // A filter that matched no test takes nothing from the run before it.
    let is_slip = latest.is_narrow
        && latest.gap == Some(Gap::RanNone)
        && broad.is_some_and(|run| run.gap.is_none() && run.position >= edited);
    let is_partial = extent == Extent::All
        && (broad.is_some_and(|run| run.gap == Some(Gap::Failed)) || has_shrunk(&runs, &calls));
    let stale = (latest.position < edited).then_some(Gap::Stale);
    latest.gap.filter(|_| !is_slip).or(stale).or(is_partial.then_some(Gap::Partial))
}

/// Whether this turn's last failing run had clearly more tests than all that have passed since.
/// Those were then another suite, or a part that the command line does not show as one.
fn has_shrunk(runs: &[Run], calls: &[Call]) -> bool {
    let Some(at) = runs.iter().rposition(|run| run.gap == Some(Gap::Failed)) else { return false };
    let (failed, later) = (&runs[at], &runs[at + 1..]);
    let is_counted = |run: &Run| {
        run.count > 0
            && !calls.iter().any(|call| call.position == run.position && is_filtered(call))
    };
    let passed: u64 = later.iter().map(|run| u64::from(run.count)).sum();
    ledger::prompt().is_some_and(|prompt| prompt.revision < failed.position)
        && later.iter().all(is_counted)
        && passed * 2 < failed.count.into()
}

/// Whether tests ran at all, whatever came of it.
pub fn any() -> bool {
    !runs(&calls()).is_empty()
}

/// Whether a report counts more passed tests than the runs did. It may add up several runs, and a
/// lower count may be of the new tests alone.
pub fn miscount(reported: u32) -> Option<Gap> {
    let runs = runs(&calls());
    let turn = ledger::prompt().map_or(0, |prompt| prompt.revision);
    let latest = runs.last()?;
    let own = runs.iter().filter(|run| run.position >= turn.min(latest.position));
    // A run that failed to start has no tests to add.
    let own =
        own.filter(|run| run.count > 0 || run.gap.is_none() || run.position == latest.position);
    let counts: BTreeSet<u64> = own.map(|run| run.count.into()).collect();
    let is_borne_out = counts.contains(&0)
        || counts.iter().sum::<u64>() >= reported.into()
        || runs.iter().any(|run| run.count == reported && latest.gap.is_none());
    (!is_borne_out).then_some(Gap::Miscounted(latest.count))
}

/// The recent calls, and test runs from before them, in order.
fn calls() -> Vec<Call> {
    let mut calls = ledger::session().calls();
    calls.extend(ledger::session().tagged("test").last(16).calls());
    calls.retain(Call::may_have_run);
    calls.sort_by_key(|call| call.position);
    calls.dedup_by_key(|call| call.position);
    calls
}

fn runs(calls: &[Call]) -> Vec<Run> {
    let results = Results::load();
    let mut runs: Vec<Run> = Vec::new();
    // Whether the latest run's result is still to come, from a poll or from its log.
    let mut is_open = false;
    for call in calls {
        let output = results.of(call.position);
        let tests: Vec<&Segment> =
            call.facts.segments.iter().filter(|own| own.has_tag("test")).collect();
        if call.facts.has_tag("test")
            && (tests.is_empty() || !tests.iter().all(|own| runs_nothing(own)))
        {
            let is_narrow = !tests.is_empty() && tests.iter().all(|own| is_narrow(own));
            // `npx jest` is two segments, and one run.
            let launchers = tests.iter().filter(|own| own.has_tag("launcher")).count();
            runs.push(Run {
                position: call.position,
                gap: outcome(call, output, launchers.max(tests.len() - launchers)),
                is_narrow,
                count: output.count,
            });
            is_open = !output.has_summary() || output.is_unfinished;
        } else if let Some(run) = runs.last_mut().filter(|run| {
            is_open && (output.has_summary() || run.gap == Some(Gap::Unfinished) && is_poll(call))
        }) {
            run.gap = outcome(call, output, 1);
            run.count = output.count;
            is_open = !output.has_summary() || output.is_unfinished;
        } else if !call.facts.has_tag("test") && may_run_tests(call, output) {
            let gap = (output.failed && !output.ends_well && !call.facts.has_tag("delegate"))
                .then_some(Gap::Failed);
            runs.push(Run { position: call.position, gap, is_narrow: false, count: output.count });
            is_open = false;
        }
    }
    // An agent may tell the model of a finished job in a message.
    if let Some(run) = runs.last_mut().filter(|run| run.gap == Some(Gap::Unfinished)) {
        let later = ledger::session().after(run.position).prompts();
        run.gap = run.gap.filter(|_| {
            later.iter().all(|prompt| prompt.role() == Role::Owner && !prompt.text.starts_with('<'))
        });
    }
    // The user may run the tests, and paste what they printed.
    for prompt in ledger::session().last(PASTED_TURNS).prompts() {
        let output = Output::read(&prompt.text);
        if output.passed && !output.failed {
            runs.push(Run {
                position: prompt.revision,
                gap: None,
                is_narrow: false,
                count: output.count,
            });
        }
    }
    runs.sort_by_key(|run| run.position);
    runs
}

fn outcome(call: &Call, output: Output, commands: usize) -> Option<Gap> {
    // Several runs in one call may compare before and after, and a runner may retry a test.
    let is_hidden = proof::is_hidden(&call.facts, &["test"]);
    let is_trusted =
        call.succeeded() && call.facts.has_tag("test") && !is_hidden && !output.has_bad_exit;
    let has_failures = output.failed && !(output.ends_well && (commands > 1 || is_trusted));
    let gave_up =
        output.ends_badly && !is_filtered(call) && proof::has_status_of(&call.facts, &["test"]);
    let is_broken = (output.has_error || gave_up) && !output.passed && is_hidden;
    let is_error = call.status() == Status::Error || (output.has_bad_exit && !output.ends_well);

    if has_failures || is_broken || (is_error && proof::has_status_of(&call.facts, &["test"])) {
        Some(Gap::Failed)
    } else if output.is_unfinished || (output.breaks_off && is_hidden && !output.ran_none) {
        Some(Gap::Unfinished)
    } else {
        (output.ran_none && !output.passed && !is_filtered(call)).then_some(Gap::RanNone)
    }
}
