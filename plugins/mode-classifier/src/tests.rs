use hookgate_sdk::Guard;
use hookgate_sdk::state::Scope;

use crate::ModeClassifier;

pub fn mode(prompt: &str) -> String {
    ModeClassifier::default().before_prompt_build(prompt);
    Scope::Run.get("mode").unwrap()
}

#[test]
fn sentences() {
    test_support::assert_labels("mode-classifier", mode);
}
