use hookgate_sdk::state::Scope;
use hookgate_sdk::{Guard, testing};

use crate::ToolEnforcement;

pub fn is_sent_back(answer: &str) -> bool {
    testing::set_field("model", "gpt-5.4");
    let guard = ToolEnforcement::default();
    guard.before_prompt_build("What time is it?");
    guard.before_finalize(answer).is_some()
}

#[test]
fn sentences() {
    test_support::assert_labels("tool-enforcement", |prompt| {
        ToolEnforcement::default().before_prompt_build(prompt);
        let required: Vec<String> = Scope::Run.get("required").unwrap();
        if required.is_empty() { "-".into() } else { required.join("+") }
    });
}
