//! What the output of a test run, a build or a linter says of it.

use hookgate_sdk::serde_json::{self, Map, Value};
use hookgate_sdk::{evidence, text, word_is};
use serde::{Deserialize, Serialize};

use crate::summary::{self, Summary, count, is_error, is_pass, is_verdict, passed_tests, summary};

/// Summaries stand at the end, and are short.
const MAX_LINES: usize = 2000;
const MAX_LINE_BYTES: usize = 200;
/// Where a program that gave up says why.
const LAST_LINES: usize = 4;
const MAX_JSON_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Output {
    /// A summary says that tests passed.
    pub passed: bool,
    /// How many, by all the summaries together. 0 if they do not count them.
    pub count: u32,
    /// A summary says that tests failed.
    pub failed: bool,
    /// The last summary is of tests that passed.
    pub ends_well: bool,
    /// A runner says that it had no test to run.
    pub ran_none: bool,
    /// A compiler, a linter or a task runner reports an error.
    pub has_error: bool,
    /// It gives an exit code, and that is not 0.
    pub has_bad_exit: bool,
    /// A runner announces its tests, and never sums them up.
    pub breaks_off: bool,
    /// Its last lines speak of an error or a failure, in whatever form.
    pub ends_badly: bool,
    /// The whole result is a complaint, whatever its status.
    pub is_refused: bool,
    /// The command goes on, or was cut off.
    pub is_unfinished: bool,
}

impl Output {
    pub fn read(text: &str) -> Self {
        let (mut output, unwrapped) = (Output::default(), unwrapped(text));
        let text = unwrapped.as_deref().unwrap_or(text);
        // The agent's own notice comes first.
        let notice = text.lines().filter(|line| !line.trim().is_empty()).take(6);
        let notices: Vec<&str> = notice.chain(text.trim_end().lines().next_back()).collect();
        output.is_unfinished = notices.iter().copied().any(is_unfinished);
        output.has_bad_exit = notices.iter().copied().any(is_bad_exit);
        let last = text.lines().rev().filter(|line| !line.trim().is_empty());
        output.ends_badly = last.take(LAST_LINES).any(summary::complains);
        let (mut skipped, mut ran, mut counts) = (0, None, Vec::new());
        let mut is_counted = false;
        for line in text.lines().rev().take(MAX_LINES).filter(|line| line.len() <= MAX_LINE_BYTES) {
            let line = summary::plain(line);
            let words = text::words(&line);
            let summary = summary(&line, &words);
            if !output.passed && !output.failed {
                output.ends_well = summary == Some(Summary::Passed);
            }
            // What passing tests log about failures stands before the runner's own count.
            let is_logged = is_counted && !is_verdict(&line, &words);
            is_counted |=
                summary == Some(Summary::Passed) && count(&line, &words, is_pass).is_some();
            if summary.is_some() {
                counts.extend(Some(passed_tests(&line, &words)).filter(|count| *count > 0));
            }
            output.passed |= summary == Some(Summary::Passed);
            output.failed |= summary == Some(Summary::Failed) && !is_logged;
            output.ran_none |= summary == Some(Summary::RanNone);
            output.has_error |= is_error(&line, &words);
            output.breaks_off |= line.starts_with("collected ") && !output.has_summary();
            // unittest counts on one line, and gives its verdict on a later one.
            if line.starts_with("OK (") {
                skipped = count(&line, &words, |word| word_is!(word, "skipped")).unwrap_or(0);
            } else if let [verb, number, noun, ..] = words[..]
                && verb.text == "Ran"
                && word_is!(noun, "test|tests")
                && let Ok(total) = number.text.parse::<u32>()
            {
                ran = Some(total.saturating_sub(skipped).saturating_add(ran.unwrap_or(0)));
            }
        }
        output.count = total(&counts).or(ran).unwrap_or(0);
        if ran == Some(0) && counts.is_empty() {
            (output.ran_none, output.passed) = (true, false);
        }
        // A count of passed tests ends a run, whatever they logged.
        output.is_unfinished &= !is_counted;
        output
    }

    pub fn has_summary(self) -> bool {
        self.passed || self.failed
    }
}

/// Adds up the counts of a run's parts, the last first. That one may be their total already.
fn total(counts: &[u32]) -> Option<u32> {
    let (last, others) = counts.split_first()?;
    let sum = others.iter().copied().fold(0, u32::saturating_add);
    Some(if others.len() > 1 && sum == *last { sum } else { sum.saturating_add(*last) })
}

/// What a command printed and its exit code, if the agent gives them as the fields of an object.
fn unwrapped(text: &str) -> Option<String> {
    let is_json = text.starts_with('{') && text.len() <= MAX_JSON_BYTES;
    let fields: Map<String, Value> = is_json.then(|| serde_json::from_str(text).ok())??;
    let codes = fields.iter().filter(|(name, _)| name.starts_with("exit"));
    let codes = codes.map(|(_, code)| format!("exit code {code}\n"));
    let texts = fields.values().filter_map(Value::as_str).map(|text| format!("{text}\n"));
    Some(codes.chain(texts).collect())
}

/// `Process exited with code 2`, `<exit_code>1</exit_code>`, `EXIT=1`.
fn is_bad_exit(line: &str) -> bool {
    let lower = evidence::head(line, MAX_LINE_BYTES).to_ascii_lowercase();
    let is_filler =
        |word: &&str| matches!(*word, "" | "command" | "process" | "with" | "code" | "status");
    let mut words =
        lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !is_filler(word));
    matches!(words.next(), Some("exit" | "exited" | "rc"))
        && words.next().is_some_and(|code| code.parse::<u8>().is_ok_and(|code| code > 0))
}

fn is_unfinished(line: &str) -> bool {
    let lower = evidence::head(line.trim(), MAX_LINE_BYTES).to_ascii_lowercase();
    let is_notice = ["command ", "process running", "process still", "background process"]
        .iter()
        .any(|subject| lower.starts_with(subject));
    (is_notice && ["running", "background", "timed out"].iter().any(|state| lower.contains(state)))
        || matches!(
            // The shell's notice may follow a runner's dots.
            lower.rsplit('.').next().unwrap_or_default(),
            "<status>running</status>" | "killed" | "terminated" | "keyboardinterrupt"
        )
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
    assert!(!Output::read("3 failed logins, locking\nTests: 9 passed, 9 total").failed);
    assert!(Output::read("  2 failed\n  9 passed (3s)").failed);
}
