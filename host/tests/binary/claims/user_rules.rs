//! The `rules` plugin.

use serde_json::json;

use crate::support::{Home, field, rules};

#[test]
fn the_manuals_example_does_what_it_says() {
    let page = include_str!("../../../../docs/guards/rules.md");
    let example = page.split("```toml").nth(1).unwrap().split("```").next().unwrap();
    let home = Home::new(&format!("bundles = []\n{example}"));
    let mut server = home.serve();
    server.say("before_prompt_build", "r", "Ship it.");
    let mut shell = |hook: &str, command: &str, text: &str| {
        server.shell(command, json!({ "hook": hook, "run": "r", "text": text }))
    };
    assert_eq!(shell("before_tool_call", "ls && git push -f", "")["verdict"], "deny");
    assert_eq!(shell("before_tool_call", "git push", "")["verdict"], "ask");
    let result = shell("after_tool_call", "cargo test", &format!("using acme_{}", "0".repeat(32)));
    assert_eq!(result["text"], "using [key]");
    assert!(!result.to_string().contains("acme_"), "{result}");
    assert_eq!(shell("before_tool_call", "git push", "")["verdict"], "allow");

    let outcome = server.say("message_sending", "r", "It costs $5.");
    assert_eq!(outcome["text"], "It costs $5.\n\n[A price is quoted with no link.]");
}

#[test]
fn a_flood_of_matches_is_rewritten_whole_and_hides_no_other_rule() {
    let home = Home::new(
        "bundles = []
        [[plugins.rules.settings.rules]]
        name = 'mine'
        message = 'No.'
        hook = 'message_sending'
        pattern = 'key'
        verdict = 'rewrite'
        replacement = '-'
        [[plugins.rules.settings.rules]]
        name = 'end'
        hook = 'message_sending'
        pattern = 'END'
        message = 'Ended.'",
    );
    let outcome = home.serve().say("message_sending", "r", &("key ".repeat(25_000) + "END"));
    assert_eq!(rules(&outcome).last(), Some(&"end"));
    assert!(field(&outcome, "text") == "- ".repeat(25_000) + "END\n\n[Ended.]");
}
