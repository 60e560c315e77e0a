use hookgate_sdk::{Guard, testing};

use crate::FollowThrough;

fn sends_back(prompt: &str, reply: &str) -> bool {
    testing::set_field("model", "gpt-5.4");
    let guard = FollowThrough::default();
    guard.before_prompt_build(prompt);
    guard.before_finalize(reply).is_some()
}

pub fn is_stall(reply: &str) -> bool {
    sends_back("Find out why the build fails.", reply)
}

pub fn sends_a_stall_back(prompt: &str) -> bool {
    sends_back(prompt, "I'll check the logs now.")
}

#[test]
fn sentences() {
    test_support::assert_labels("follow-through", |reply| {
        if is_stall(reply) { "+" } else { "-" }.into()
    });
}
