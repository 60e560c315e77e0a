//! The guards' `sentences.txt` through the built components. `cargo test` in `plugins/` runs the
//! same files natively.

use std::fs;

use serde_json::Value;

use super::turn::Turn;
use crate::support::{Home, Server, field, items, repository, rules};

/// Asserts that `label` gives each sentence its label, each in a session of its own.
fn assert_labels(bundle: &str, guard: &str, label: impl Fn(&mut Server, &Turn, &str) -> String) {
    let home = Home::new(&format!("bundles = [{bundle:?}]"));
    let mut server = home.serve();
    let file = fs::read_to_string(repository(&format!("plugins/{guard}/sentences.txt"))).unwrap();
    let lines = file.lines().filter(|line| !line.starts_with('#'));
    let rows: Vec<_> = lines.filter_map(|line| line.split_once(' ')).collect();
    assert!(rows.len() > 10, "{guard}");
    let mut wrong = String::new();
    for (number, (expected, text)) in rows.into_iter().enumerate() {
        let turn = Turn::new("1").with("session", &number.to_string());
        let found = label(&mut server, &turn, &text.replace("\\n", "\n"));
        if found != expected {
            wrong += &format!("\n{guard}: {text:?} is {found}, not {expected}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

fn joined(mut words: Vec<&str>) -> String {
    words.dedup();
    if words.is_empty() { "-".into() } else { words.join("+") }
}

#[test]
fn each_claim_is_flagged_by_its_guard_and_no_other() {
    for guard in ["external-claims", "certainty", "comfort-class", "work-claims"] {
        assert_labels("claims", guard, |server, turn, text| {
            turn.prompt(server, "Write up your view.");
            let outcome = turn.send(server, text);
            for finding in items(&outcome["findings"]) {
                let excerpt = field(finding, "excerpt");
                assert!(!excerpt.is_empty() && text.contains(excerpt), "{finding}");
                assert!(finding["line"].is_u64() && finding["fix"].is_string(), "{finding}");
            }
            let guards = items(&outcome["findings"]).map(|finding| field(finding, "plugin"));
            // A made-up link is also one that nobody saw.
            let guards = joined(guards.filter(|guard| *guard != "grounding").collect());
            if guards == guard { "+".into() } else { guards }
        });
    }
}

#[test]
fn the_other_guards_give_their_sentences_their_labels() {
    assert_labels("discipline", "follow-through", |server, turn, text| {
        turn.prompt(server, "Find out why the build fails.");
        joined(rules(&turn.answer(server, text))).replace("planning-only", "+")
    });
    assert_labels("discipline", "tool-enforcement", |server, turn, text| {
        let outcome = turn.prompt(server, text);
        let required = items(&outcome["facts"]["tool-enforcement.required"]);
        joined(required.filter_map(Value::as_str).collect())
    });
    assert_labels("practitioner", "mode-classifier", |server, turn, text| {
        field(&turn.prompt(server, text)["facts"], "mode-classifier.mode").into()
    });
    assert_labels("safety", "context-scan", |server, turn, text| {
        let mut event = turn.event("context_file", text);
        event["name"] = "AGENTS.md".into();
        joined(rules(&server.send(event)))
    });
}
