//! Runs the sentences in a guard's `sentences.txt` natively.
//!
//! Each line is a label, a space and a text, in which `\n` is a line break. The host's tests send
//! the same files through the built components.

use std::fs;

use hookgate_sdk::{Finding, Guard, ToolCall, testing};

const CLAIMS_GUARDS: [&str; 4] = ["external-claims", "certainty", "comfort-class", "work-claims"];

/// Asserts that `label` gives each of the guard's sentences the label that it has in the file.
pub fn assert_labels(guard: &str, label: impl Fn(&str) -> String) {
    assert_rows(sentences(guard), label);
}

/// Asserts that a claims guard flags its own `+` sentences, and no other of any claims guard.
pub fn assert_claims<G: Guard>(guard: &str) {
    let others = CLAIMS_GUARDS.into_iter().filter(|other| *other != guard).flat_map(sentences);
    let rows = sentences(guard).into_iter().chain(others.map(|(_, text)| ("-".into(), text)));
    assert_rows(rows.collect(), |text| if flags::<G>(text) { "+" } else { "-" }.into());
}

/// Whether the guard flags this reply, in a run with no tool call. Each finding must be complete.
pub fn flags<G: Guard>(reply: &str) -> bool {
    G::default().message_sending(reply);
    let findings = testing::findings();
    for Finding { line, excerpt, fix, .. } in &findings {
        let quotes = excerpt.as_ref().is_some_and(|own| !own.is_empty() && reply.contains(own));
        assert!(quotes && line.is_some() && fix.is_some(), "{reply:?}: {findings:?}");
    }
    !findings.is_empty()
}

/// Lets the guard see a call succeed with this result.
pub fn ran<G: Guard>(call: &ToolCall, result: &str) {
    testing::add_call(call.clone(), "ok");
    G::default().after_tool_call(call, "ok", result);
}

fn sentences(guard: &str) -> Vec<(String, String)> {
    let path = format!("{}/../{guard}/sentences.txt", env!("CARGO_MANIFEST_DIR"));
    let file = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"));
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let row = |line: &str| {
        let (label, text) = line.split_once(' ').unwrap_or_else(|| panic!("no label: {line}"));
        (label.to_owned(), text.replace("\\n", "\n"))
    };
    let rows: Vec<_> = lines.map(row).collect();
    assert!(!rows.is_empty(), "{path} has no sentences");
    rows
}

fn assert_rows(rows: Vec<(String, String)>, label: impl Fn(&str) -> String) {
    let mut wrong = String::new();
    for (expected, text) in rows {
        testing::reset();
        let found = label(&text);
        if found != expected {
            wrong += &format!("\n{text:?} is {found}, not {expected}; {:?}", testing::logged());
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
