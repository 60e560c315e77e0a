//! What the output of a test run, a build or a linter says of it.

use hookgate_sdk::text::{self, Word};
use hookgate_sdk::word_is;
use serde::{Deserialize, Serialize};

/// Summaries stand at the end, and are short.
const MAX_LINES: usize = 2000;
const MAX_LINE_BYTES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// A summary says that tests passed.
    pub passed: bool,
    /// A summary says that tests failed.
    pub failed: bool,
    /// The last summary is of tests that passed.
    pub ends_well: bool,
    /// A runner says that it had no test to run.
    pub ran_none: bool,
    /// A compiler, a linter or a task runner reports an error.
    pub has_error: bool,
    /// The command goes on, or was cut off.
    pub is_unfinished: bool,
}

impl Output {
    pub fn read(text: &str) -> Self {
        let mut output = Output::default();
        // The agent's own notice comes first.
        let notice = text.lines().filter(|line| !line.trim().is_empty()).take(6);
        output.is_unfinished = notice.chain(text.lines().next_back()).any(is_unfinished);
        let mut is_counted = false;
        for line in text.lines().rev().take(MAX_LINES).filter(|line| line.len() <= MAX_LINE_BYTES) {
            let line = without_colours(line);
            let words = text::words(&line);
            let summary = summary(&line, &words);
            if !output.passed && !output.failed {
                output.ends_well = summary == Some(Summary::Passed);
            }
            // What passing tests log about failures stands before the runner's own count.
            let is_logged = is_counted && !is_verdict(&line, &words);
            is_counted |=
                summary == Some(Summary::Passed) && count(&line, &words, is_pass).is_some();
            output.passed |= summary == Some(Summary::Passed);
            output.failed |= summary == Some(Summary::Failed) && !is_logged;
            output.ran_none |= summary == Some(Summary::RanNone);
            output.has_error |= is_error(&line, &words);
        }
        // A count of passed tests ends a run, whatever they logged.
        output.is_unfinished &= !is_counted;
        output
    }

    pub fn has_summary(self) -> bool {
        self.passed || self.failed
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Summary {
    Passed,
    Failed,
    RanNone,
}

fn without_colours(line: &str) -> String {
    let mut parts = line.split("\u{1b}[");
    let first = parts.next().into_iter();
    first.chain(parts.map(|part| part.split_once('m').map_or(part, |(_, rest)| rest))).collect()
}

/// The number that goes with one of some words: `2 failed`, `2 tests failed`, `Failures: 2`, `# fail 2`.
fn count(line: &str, words: &[Word], is_name: impl Fn(&Word) -> bool) -> Option<u32> {
    let counts =
        words.iter().enumerate().filter(|(_, word)| is_name(word)).filter_map(|(at, name)| {
            let gap = |left: &Word, right: &Word| &line[left.end()..right.start];
            let is_verb = at > 0 && words[at - 1].is_number() && gap(&words[at - 1], name) == " ";
            let after = words.get(at + 1).filter(|next| {
                (matches!(gap(name, next).trim(), ":" | "=") && !is_verb)
                    || (at == 0 && words.len() == 2)
            });
            let skips_noun = at > 1 && word_is!(words[at - 1], "test|tests|spec|specs");
            let first = at.checked_sub(1 + usize::from(skips_noun));
            let before = first
                .filter(|first| gap(&words[*first], &words[first + 1]) == " ")
                .map(|first| &words[first]);
            let stands_alone =
                |number: &&Word| !line[..number.start].ends_with([':', '.', '#', '-', '/']);
            // "attempt 2 failed" counts nothing.
            let opens = first.is_some_and(|first| {
                first == 0
                    || gap(&words[first - 1], &words[first]) != " "
                    || word_is!(words[first - 1], "tests|files|suites|found|with|and")
            });
            before
                .filter(stands_alone)
                .filter(|_| opens)
                .into_iter()
                .chain(after)
                .find_map(|number| number.text.parse::<u32>().ok())
        });
    counts.max()
}

fn is_pass(word: &Word) -> bool {
    word_is!(word, "passed|passing|pass")
}

/// Whether a line about failures is the runner's own, by how it starts.
fn is_verdict(line: &str, words: &[Word]) -> bool {
    let opens = |first: &Word| {
        first.is_number() || first.text.starts_with("FAIL") || word_is!(first, "test|tests|not")
    };
    !line.starts_with('[')
        && words.first().is_some_and(opens)
        && !words.get(1).is_some_and(|next| line[..next.start].ends_with([':', '-', '/']))
}

fn summary(line: &str, words: &[Word]) -> Option<Summary> {
    let first = words.first()?;
    let failed = count(line, words, |word| word_is!(word, "failed|failing|fail|failure|failures"));
    let passed = count(line, words, is_pass);
    let skipped = count(line, words, |word| word_is!(word, "skipped|deselected|ignored"));
    let total = count(line, words, |word| word_is!(word, "tests|examples|run|runs"));
    let errors = count(line, words, |word| word_is!(word, "error|errors"));
    let is_timed = line.contains(" in ") && line.trim_end_matches([' ', '=']).ends_with('s');
    let has_errors = errors > Some(0)
        && (passed.is_some() || failed.is_some() || is_timed || line.contains("during collection"));
    let lower = line.to_ascii_lowercase();
    let says_none = [
        "no tests ran",
        "no tests found",
        "no tests to run",
        "no test files found",
        "ran 0 tests",
        "tests are skipped",
        "no tests were found",
    ];
    let bare = line.trim();
    if failed > Some(0)
        || has_errors
        || (matches!(first.text, "FAIL" | "FAILED" | "FAILURES")
            && !line[first.end()..].starts_with(['_', '=']))
        || ["not ok ", "error: test failed", "panic: test timed out"]
            .iter()
            .any(|start| bare.starts_with(start))
        || bare.starts_with("test result: FAILED")
    {
        Some(Summary::Failed)
    } else if says_none.iter().any(|notice| lower.contains(notice))
        || passed == Some(0)
        || (failed.is_some() && total == Some(0))
        || (passed.is_none() && skipped.is_some() && is_timed && failed.is_none())
    {
        Some(Summary::RanNone)
    } else {
        let is_ok = line.starts_with("ok  ")
            || line.starts_with("ok \t")
            || bare.starts_with("--- PASS")
            || bare.starts_with("OK (");
        (passed.is_some() || (failed.is_some() && total.is_some()) || is_ok)
            .then_some(Summary::Passed)
    }
}

fn is_error(line: &str, words: &[Word]) -> bool {
    let bare = line.trim();
    let is_counted =
        count(line, words, |word| word_is!(word, "error|errors|issue|issues")) > Some(0);
    let lower = bare.to_ascii_lowercase();
    (is_counted && (words.len() <= 3 || word_is!(words[0], "found") || lower.contains("problem")))
        || [
            "error: could not compile",
            "error[e",
            "error: failed to push",
            "npm err!",
            "npm error",
            "make: ***",
            "! [rejected]",
            "! [remote rejected]",
        ]
        .iter()
        .any(|start| lower.starts_with(start))
        || [
            "build failed",
            "build failure",
            "error task failed",
            "): error ts",
            ": error: ",
            "exited with code 1",
            "command not found",
        ]
        .iter()
        .any(|part| lower.contains(part))
}

fn is_unfinished(line: &str) -> bool {
    let lower = hookgate_sdk::evidence::head(line.trim(), MAX_LINE_BYTES).to_ascii_lowercase();
    let is_notice = ["command ", "process running", "process still", "background process"]
        .iter()
        .any(|subject| lower.starts_with(subject));
    (is_notice && ["running", "background", "timed out"].iter().any(|state| lower.contains(state)))
        || matches!(
            lower.as_str(),
            "<status>running</status>" | "killed" | "terminated" | "keyboardinterrupt"
        )
}

#[test]
fn summaries_of_common_runners() {
    use Summary::*;
    for (line, expected) in [
        ("=== 3 failed, 39 passed in 2.10s ===", Some(Failed)),
        ("\u{1b}[31m1 failed\u{1b}[0m, \u{1b}[32m4 passed\u{1b}[0m", Some(Failed)),
        ("=== 1 error in 0.12s ===", Some(Failed)),
        ("FAILED (failures=2)", Some(Failed)),
        ("--- FAIL: TestParse (0.00s)", Some(Failed)),
        ("Tests:       1 failed, 7 passed, 8 total", Some(Failed)),
        (" Tests  2 failed | 9 passed (11)", Some(Failed)),
        ("  2 failing", Some(Failed)),
        ("error: test failed, to rerun pass `--lib`", Some(Failed)),
        ("!!! Interrupted: 1 error during collection !!!", Some(Failed)),
        ("# fail 2", Some(Failed)),
        ("12 examples, 1 failure", Some(Failed)),
        ("[ERROR] Tests run: 9, Failures: 0, Errors: 1, Skipped: 0", Some(Failed)),
        ("Failed!  - Failed:     1, Passed:     4, Skipped:     0", Some(Failed)),
        ("80% tests passed, 2 tests failed out of 10", Some(Failed)),
        ("test result: ok. 9 passed; 0 failed; 1 ignored", Some(Passed)),
        ("ok  \tshop.example/cart\t0.1s", Some(Passed)),
        ("Tests run: 9, Failures: 0, Errors: 0", Some(Passed)),
        ("12 examples, 0 failures", Some(Passed)),
        ("4 passed, 1 xfailed in 0.2s", Some(Passed)),
        ("=== no tests ran in 0.01s ===", Some(RanNone)),
        ("=== 12 skipped in 0.01s ===", Some(RanNone)),
        ("ok  \tshop.example/cart\t0.1s [no tests to run]", Some(RanNone)),
        ("test result: ok. 0 passed; 0 failed; 9 filtered out", Some(RanNone)),
        ("retry: attempt 2 failed", None),
        ("[pool] job 2 failed: 84 left", None),
        ("cart_test.go:12: failed to open the cart", None),
    ] {
        let line = without_colours(line);
        assert_eq!(summary(&line, &text::words(&line)), expected, "{line}");
    }
}

#[test]
fn a_count_overrules_what_the_tests_logged_but_not_another_count() {
    assert!(!Output::read("[sync] done: 1 sent, 1 failed\n 12 pass\n 0 fail").failed);
    assert!(
        Output::read(
            "test result: FAILED. 1 passed; 1 failed\ntest result: ok. 2 passed; 0 failed"
        )
        .failed
    );
    assert!(Output::read("  2 failed\n  9 passed (3s)").failed);
}
