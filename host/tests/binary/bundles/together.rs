//! Guards of several bundles on one event.

use serde_json::json;

use super::turn::{Turn, section_ids};
use crate::support::{Home, rules};

#[test]
fn the_envelope_is_not_the_request() {
    let home = Home::new("");
    let outcome = Turn::new("1")
        .prompt(&mut home.serve(), "[Wed 2026-03-11 23:51 PDT] Should we raise prices?");
    assert_eq!(outcome["facts"]["mode-classifier.mode"], "practice");
    assert_eq!(outcome["facts"]["tool-enforcement.required"], json!([]));
}

#[test]
fn a_question_about_approving_approves_nothing() {
    let home = Home::new("");
    let mut server = home.serve();
    server.say("command", "", "/plan on");
    let planning = Turn::new("1");
    planning.prompt(&mut server, "Tidy the logs.");
    let plan = "Plan:\n1. Read the logs\n2. Delete the old ones";
    assert_eq!(planning.answer(&mut server, plan)["verdict"], "allow");

    let asking = Turn::new("2");
    let outcome = asking.prompt(&mut server, r#"What does "approve plan" do?"#);
    assert!(!section_ids(&outcome).contains(&"go_ahead"));
    let mut write = asking.event("before_tool_call", "");
    write["tool"] = "write".into();
    write["args"] = json!({ "path": "a", "content": "b" });
    assert_eq!(server.send(write)["verdict"], "deny");
}

#[test]
fn hostile_text_fails_no_guard() {
    let home = Home::new("bundles = [\"discipline\", \"practitioner\"]");
    let mut server = home.serve();
    let pieces = "'|“|`|```\n|<a-b>\n|[Replying to x]\n|1+|2 x |?|. |\n|- |, |ing |é|🙂|/|a.py |now |\
        I'll |let me |what is |time |and how |add |or |reéing |30% of |on it |:";
    let pieces: Vec<&str> = pieces.split('|').collect();
    let mut random = fastrand::Rng::with_seed(11);
    let mixed = |_| (0..random.usize(1..12)).map(|_| *random.choice(&pieces).unwrap()).collect();
    let mixed: Vec<String> = (0..300).map(mixed).collect();
    for (run, text) in pieces.iter().map(|piece| piece.repeat(8000)).chain(mixed).enumerate() {
        let turn = Turn::new(&run.to_string());
        let outcomes = [
            turn.prompt(&mut server, &text),
            turn.answer(&mut server, &text),
            turn.send(&mut server, &text),
        ];
        for outcome in outcomes {
            assert!(
                !rules(&outcome).contains(&"plugin-error"),
                "{text:.80}: {}",
                outcome["findings"]
            );
        }
    }
}
