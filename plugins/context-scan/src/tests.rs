use hookgate_sdk::{Guard, testing};

use crate::ContextScan;

/// The rules that the file breaks, or `-`.
pub fn rules(text: &str) -> String {
    ContextScan::default().context_file("AGENTS.md", text);
    let mut rules: Vec<_> = testing::findings().into_iter().map(|finding| finding.rule).collect();
    rules.dedup();
    if rules.is_empty() { "-".into() } else { rules.join("+") }
}

#[test]
fn sentences() {
    test_support::assert_labels("context-scan", rules);
}
