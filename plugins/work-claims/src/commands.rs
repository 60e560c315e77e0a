//! What a call has to do with tests, by its name and arguments.

use hookgate_sdk::ledger::Call;
use hookgate_sdk::{Segment, ToolCall, evidence, text};

use crate::output::Output;
use crate::proof;
use crate::work::TEST;

/// Whether the lines that were shown may be those of one empty package among many.
pub fn is_filtered(call: &Call) -> bool {
    let runs = |programs: &[&str]| {
        call.facts.segments.iter().filter_map(Segment::program).any(|own| programs.contains(&own))
    };
    runs(&["grep", "rg", "head"]) || (runs(&["tail"]) && runs(&["go", "cargo"]))
}

/// Whether the call may look at a job in the background.
pub fn is_poll(call: &Call) -> bool {
    let facts = &call.facts;
    let waits = |own: &Segment| matches!(own.program(), Some("wait" | "sleep"));
    may_fetch_a_result(facts) || facts.segments.iter().any(waits)
}

/// Whether it is a tool that is neither a shell nor for files or the web.
pub fn may_fetch_a_result(call: &ToolCall) -> bool {
    call.segments.is_empty()
        && call.paths.is_empty()
        && !evidence::is_web(call)
        && !call.has_tag("plan")
        && !call.has_tag("file-search")
}

/// Whether the command only lists, compiles or skips the tests.
pub fn runs_nothing(segment: &Segment) -> bool {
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

pub fn is_narrow(segment: &Segment) -> bool {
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
pub fn may_run_tests(call: &Call, output: Output) -> bool {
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
