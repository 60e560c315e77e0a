//! What one line from a test runner, a compiler or a linter says.

use hookgate_sdk::text::{self, Word};
use hookgate_sdk::{evidence, word_is};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Summary {
    Passed,
    Failed,
    RanNone,
}

/// The number that goes with one of some words: `2 failed`, `2 tests failed`, `Failures: 2`, `# fail 2`.
pub fn count(line: &str, words: &[Word], is_name: impl Fn(&Word) -> bool) -> Option<u32> {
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

pub fn is_pass(word: &Word) -> bool {
    word_is!(word, "passed|passing|pass")
}

/// How many tests a summary counts as passed, or as run less those that failed.
pub fn passed_tests(line: &str, words: &[Word]) -> u32 {
    let is_of_files = word_is!(words[0], "test")
        && words.get(1).is_some_and(|word| word_is!(word, "suites|files"));
    let run = || {
        let total = count(line, words, is_total)?;
        Some(total.saturating_sub(count(line, words, is_failure).unwrap_or(0)))
    };
    count(line, words, is_pass).or_else(run).filter(|_| !is_of_files).unwrap_or(0)
}

fn is_failure(word: &Word) -> bool {
    word_is!(word, "failed|failing|fail|fails|failure|failures")
}

fn is_total(word: &Word) -> bool {
    word_is!(word, "tests|examples|run|runs")
}

/// Whether a line about failures is the runner's own, by how it starts.
pub fn is_verdict(line: &str, words: &[Word]) -> bool {
    // "2 failed attempts"
    let counts_other_things = matches!(words, [_, failed, noun, ..] if word_is!(failed, "failed")
        && &line[failed.end()..noun.start] == " " && !noun.is_number()
        && !word_is!(noun, "in|test|tests|spec|specs|suites|examples|and|of|out"));
    let opens = |first: &Word| {
        (first.is_number() && !counts_other_things)
            || first.text.starts_with("FAIL")
            || word_is!(first, "test|tests|not")
    };
    !line.starts_with('[')
        && words.first().is_some_and(opens)
        && !words.get(1).is_some_and(|next| line[..next.start].ends_with([':', '-', '/']))
}

pub fn summary(line: &str, words: &[Word]) -> Option<Summary> {
    let first = words.first()?;
    let failed = count(line, words, is_failure);
    let passed = count(line, words, is_pass);
    let skipped = count(line, words, |word| word_is!(word, "skipped|deselected|ignored|pending"));
    let total = count(line, words, is_total);
    let errors = count(line, words, |word| word_is!(word, "error|errors"));
    let is_timed = line.contains(" in ") && line.trim_end_matches([' ', '=']).ends_with('s');
    let has_errors = errors > Some(0)
        && (passed.or(failed).or(total).is_some()
            || is_timed
            || line.contains("during collection"));
    let lower = line.to_ascii_lowercase();
    let says_none = [
        "no tests ran",
        "collected 0 items",
        "[no test files]",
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
        || (failed.is_none()
            && !word_is!(first, "no")
            && lower.trim_end_matches(['.', ':', '!']).ends_with(" tests failed"))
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
        || (passed.is_none() && failed.is_some() && total.is_some() && skipped == total)
        || (failed.is_some() && total == Some(0) && !lower.contains(" failed out of "))
        || (passed.is_none()
            && skipped.is_some()
            && (is_timed || lower.ends_with(" total"))
            && failed.is_none())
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

pub fn is_error(line: &str, words: &[Word]) -> bool {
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
            ": not found",
            "no module named",
            "segmentation fault",
        ]
        .iter()
        .any(|part| lower.contains(part))
}

/// Whether the line tells of an error or a failure, and does not deny one. It stands in for the
/// summary of a runner that is not known, or that never got as far.
pub fn complains(line: &str) -> bool {
    let line = plain(evidence::head(line, 400));
    let words = text::words(&line);
    let is_denial = |word: &Word| {
        word_is!(word, "0|no|without|expected|ok|pass|passed|warn|warning|info|debug")
    };
    let is_complaint = |word: &Word| {
        let is_in_name = line[..word.start].ends_with(['_', '-', '/', '.'])
            || line[word.end()..].starts_with(['_', '-', '/']);
        let is_raised = word.ends_with("error") && line[word.end()..].starts_with(':');
        !is_in_name && (is_raised || word_is!(word, "fail|failed|fatal|aborted"))
    };
    let is_denied = || !line.starts_with("Error:") && words.iter().any(is_denial);
    words.iter().any(is_complaint) && !is_denied() && !line.contains(['✓', '✔'])
}

/// The line without its colours, and without a symbol that passes for a letter.
pub fn plain(line: &str) -> String {
    let mut parts = line.split("\u{1b}[");
    let first = parts.next().into_iter();
    let rest = parts.map(|part| part.split_once('m').map_or(part, |(_, rest)| rest));
    first.chain(rest).collect::<String>().replace('ℹ', "")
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
        ("ℹ fail 1", Some(Failed)),
        ("Tests: 12, Assertions: 30, Errors: 1.", Some(Failed)),
        ("00:02 +10 -2: Some tests failed.", Some(Failed)),
        ("Tests:       12 skipped, 12 total", Some(RanNone)),
        ("12 examples, 1 failure", Some(Failed)),
        ("[ERROR] Tests run: 9, Failures: 0, Errors: 1, Skipped: 0", Some(Failed)),
        ("Failed!  - Failed:     1, Passed:     4, Skipped:     0", Some(Failed)),
        ("80% tests passed, 2 tests failed out of 10", Some(Failed)),
        ("100% tests passed, 0 tests failed out of 10", Some(Passed)),
        ("test result: ok. 9 passed; 0 failed; 1 ignored", Some(Passed)),
        ("ok  \tshop.example/cart\t0.1s", Some(Passed)),
        ("Tests run: 9, Failures: 0, Errors: 0", Some(Passed)),
        ("12 examples, 0 failures", Some(Passed)),
        ("4 passed, 1 xfailed in 0.2s", Some(Passed)),
        ("9 examples, 0 failures, 9 pending", Some(RanNone)),
        ("Tests run: 4, Failures: 0, Errors: 0, Skipped: 4", Some(RanNone)),
        ("=== no tests ran in 0.01s ===", Some(RanNone)),
        ("=== 12 skipped in 0.01s ===", Some(RanNone)),
        ("ok  \tshop.example/cart\t0.1s [no tests to run]", Some(RanNone)),
        ("test result: ok. 0 passed; 0 failed; 9 filtered out", Some(RanNone)),
        ("retry: attempt 2 failed", None),
        ("[pool] job 2 failed: 84 left", None),
        ("cart_test.go:12: failed to open the cart", None),
    ] {
        let line = plain(line);
        assert_eq!(summary(&line, &text::words(&line)), expected, "{line}");
    }
}
