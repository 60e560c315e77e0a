use hookgate_sdk::state::Scope;
use hookgate_sdk::{Guard, ledger, serde_json, testing};

use crate::ModeClassifier;

pub fn mode(prompt: &str) -> String {
    ModeClassifier::default().before_prompt_build(prompt);
    Scope::Run.get("mode").unwrap()
}

#[test]
fn sentences() {
    test_support::assert_labels("mode-classifier", mode);
}

#[test]
fn only_a_practitioners_prompt_is_published() {
    let guard = ModeClassifier { practitioners: vec!["telegram:42".into()], ..Default::default() };
    testing::set_field("sender", "42");
    testing::add_prompt("Hello", "other");
    for (channel, is_listed) in [("slack", false), ("telegram", true)] {
        testing::set_field("channel", channel);
        guard.before_prompt_build("Hello");
        let expected = is_listed.then(|| vec![ledger::prompt().unwrap().revision]);
        assert_eq!(Scope::Session.get("practitioner_prompts"), expected);
    }
}

#[test]
fn a_direction_that_the_first_release_stored_still_holds() {
    let stored = serde_json::json!({ "given": [[0, ["audit", "layer"]]], "is_subject": false });
    Scope::Session.set("directions", &stored);
    assert_eq!(mode("Draft the audit layer page."), "directed");
}
