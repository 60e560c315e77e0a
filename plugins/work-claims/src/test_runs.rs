//! Whether the test runs of a session bear out that the tests pass.

use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::{Role, Segment, Status, text};

use crate::edits;
use crate::output::Output;
use crate::proof::{self, Gap};
use crate::results::Results;
use crate::work::TEST;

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
    let is_partial = extent == Extent::All && broad.is_some_and(|run| run.gap == Some(Gap::Failed));
    let stale = (latest.position < edited).then_some(Gap::Stale);
    latest.gap.filter(|_| !is_slip).or(stale).or(is_partial.then_some(Gap::Partial))
}

/// Whether tests ran at all, whatever came of it.
pub fn any() -> bool {
    !runs(&calls()).is_empty()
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
        let is_no_run =
            |own: &&Segment| runs_nothing(own) || (is_other_script(own) && !output.has_summary());
        if call.facts.has_tag("test") && (tests.is_empty() || !tests.iter().all(is_no_run)) {
            let is_narrow = !tests.is_empty() && tests.iter().all(|own| is_narrow(own));
            runs.push(Run {
                position: call.position,
                gap: outcome(call, output, tests.len()),
                is_narrow,
            });
            is_open = !output.has_summary() || output.is_unfinished;
        } else if let Some(run) = runs.last_mut().filter(|run| {
            is_open && (output.has_summary() || run.gap == Some(Gap::Unfinished) && is_poll(call))
        }) {
            run.gap = outcome(call, output, 1);
            is_open = !output.has_summary() || output.is_unfinished;
        } else if !call.facts.has_tag("test") && may_run_tests(call, output) {
            let gap = (output.failed && !output.ends_well && !call.facts.has_tag("delegate"))
                .then_some(Gap::Failed);
            runs.push(Run { position: call.position, gap, is_narrow: false });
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
            runs.push(Run { position: prompt.revision, gap: None, is_narrow: false });
        }
    }
    runs.sort_by_key(|run| run.position);
    runs
}

fn outcome(call: &Call, output: Output, commands: usize) -> Option<Gap> {
    // Several runs in one call may compare before and after, and a runner may retry a test.
    let is_trusted =
        call.succeeded() && call.facts.has_tag("test") && !proof::is_hidden(&call.facts, &["test"]);
    let has_failures = output.failed && !(output.ends_well && (commands > 1 || is_trusted));
    let is_broken = output.has_error && !output.passed && proof::is_hidden(&call.facts, &["test"]);
    let has_failed = call.status() == Status::Error && proof::has_status_of(&call.facts, &["test"]);

    if has_failures || is_broken || has_failed {
        Some(Gap::Failed)
    } else if output.is_unfinished {
        Some(Gap::Unfinished)
    } else {
        (output.ran_none && !output.passed && !is_filtered(call)).then_some(Gap::RanNone)
    }
}

/// Whether only some lines of the output were shown.
fn is_filtered(call: &Call) -> bool {
    call.facts.segments.iter().any(|own| matches!(own.program(), Some("grep" | "rg" | "head")))
}

/// Whether the call may look at a job in the background: a tool that is neither a shell nor for files.
fn is_poll(call: &Call) -> bool {
    let facts = &call.facts;
    let waits = |own: &Segment| matches!(own.program(), Some("wait" | "sleep"));
    (facts.segments.is_empty()
        && facts.paths.is_empty()
        && !facts.has_tag("plan")
        && !facts.has_tag("file-search"))
        || facts.segments.iter().any(waits)
}

/// Whether the command only lists, compiles or skips the tests.
fn runs_nothing(segment: &Segment) -> bool {
    let argv = &segment.argv;
    let skips = |word: &String| {
        let name = word.strip_suffix("=true").unwrap_or(word);
        matches!(
            name,
            "-list"
                | "--list-tests"
                | "--help"
                | "--version"
                | "-DskipTests"
                | "-Dmaven.test.skip"
                | "-run=^$"
        ) || (matches!(name, "-n" | "--just-print")
            && matches!(segment.program(), Some("make" | "just" | "go")))
            || (name == "-c" && segment.program() == Some("go"))
    };
    segment.is_rehearsal()
        || argv.iter().any(skips)
        || argv.windows(2).any(|pair| {
            matches!(
                [pair[0].as_str(), pair[1].as_str()],
                ["-x" | "--exclude-task", "test"] | ["-run", "^$"]
            ) && segment.program() != Some("pytest")
        })
}

/// The catalogue takes any script with `test` in its name for a test run.
fn is_other_script(segment: &Segment) -> bool {
    let is_script = |word: &String| word.contains('.') && word.contains("test");
    segment.has_tag("launcher")
        && segment.argv.get(1).is_some_and(is_script)
        && !segment.argv.iter().any(|word| names_tests(word))
}

fn is_narrow(segment: &Segment) -> bool {
    segment.argv.iter().skip(1).any(|word| {
        let name = word.split('=').next().unwrap_or(word);
        let is_file = word.rsplit_once('.').is_some_and(|(_, end)| {
            matches!(end, "py" | "js" | "ts" | "tsx" | "jsx" | "rb" | "php" | "exs")
        });
        word.contains("::")
            || is_file
            || matches!(
                name,
                "-k" | "-run"
                    | "-t"
                    | "--testNamePattern"
                    | "--filter"
                    | "--grep"
                    | "--tests"
                    | "-Dtest"
                    | "--lf"
            )
    })
}

/// Whether a call that is not known as a test run printed like one, or is named like one.
fn may_run_tests(call: &Call, output: Output) -> bool {
    let facts = &call.facts;
    if facts.segments.is_empty() {
        let is_opaque = proof::is_opaque(facts);
        let is_named =
            [&facts.tool, &call.summary].iter().any(|name| TEST.occurs_in(&text::words(name)));
        return is_opaque && call.may_have_succeeded() && (is_named || output.has_summary());
    }
    facts.segments.iter().filter(|own| !runs_nothing(own)).any(|own| {
        let has = |word: &str| own.argv.iter().any(|own| own == word);
        let is_script = own.effect() == hookgate_sdk::Effect::Execute && !own.has_tag("lint");
        // These run the tests on the way.
        let is_lifecycle = match own.program() {
            Some("mvn" | "mvnw") => has("install") || has("package") || has("verify"),
            Some("gradle" | "gradlew") => has("build") || has("check"),
            _ => own.argv.last().is_some_and(|last| last == "rake"),
        };
        let is_checks = matches!(own.program(), Some("gh" | "glab"))
            && own.argv.iter().any(|word| matches!(word.as_str(), "checks" | "run" | "ci"));
        let is_named = is_script
            && !own.has_tag("build")
            && !own.has_tag("install")
            && own.argv.iter().any(|word| names_tests(word));
        (is_script && output.has_summary())
            || (output.passed && own.has_tag("git") && own.effect() != hookgate_sdk::Effect::Read)
            || (call.may_have_succeeded() && (is_lifecycle || is_checks || is_named))
    })
}

/// `run_tests.sh` and `test_cart.py` do, and `gen_test_data.py` does not.
fn names_tests(argument: &str) -> bool {
    let name = argument.rsplit('/').next().unwrap_or(argument);
    let words = text::words(name.rsplit_once('.').map_or(name, |(stem, _)| stem));
    words.first().into_iter().chain(words.last()).any(|word| TEST.occurs_in(&[*word]))
}
