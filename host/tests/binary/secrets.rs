//! The guard secrets, in a real checkout and on input too large for a case.

use serde_json::{Value, json};

use crate::support::{Home, field, rules};

const ACCIDENTS: &str = "bundles = [\"accidents\"]\n";
/// Split, so that secret scanners leave this file alone.
const KEY: &str = concat!("ghp_", "Zq8Lm2Xv9Rt4", "Kp7Wn3Bc6Hd1Jf5Gs0YaUe3o");

#[test]
fn what_git_would_commit_decides() {
    let home = Home::new(ACCIDENTS);
    home.write("app/.gitignore", "local/\n");
    home.write("app/api/.env", "PORT=80\n");
    let mut git = home.program("git");
    assert!(git.args(["init", "-q", "app"]).status().unwrap().success());
    let mut server = home.serve();
    let place = || json!({ "cwd": home.path("app") });

    let mut write = |path| server.call("write", json!({ "path": path, "content": KEY }), place());
    let refused = write("src/config.js");
    assert_eq!(rules(&refused), ["key-in-file"]);
    assert!(!refused.to_string().contains(&KEY[4..]), "{refused}");
    assert_eq!(write("local/config.js")["verdict"], "allow");
    assert_eq!(write("../elsewhere.js")["verdict"], "allow");

    for command in ["git add -A", "git add .", "git add api", "cd api && git add ."] {
        let outcome = server.shell(command, place());
        assert_eq!(rules(&outcome), ["credentials-committed"], "{command}");
        assert!(field(&outcome, "reason").contains("api/.env"), "{outcome}");
    }
    for command in ["git add src", "git add -u", "echo .env >> .gitignore && git add -A"] {
        assert_eq!(server.shell(command, place())["verdict"], "allow", "{command}");
    }
    home.write("app/.gitignore", ".env\n");
    assert_eq!(server.shell("git add -A", place())["verdict"], "allow");
}

#[test]
fn a_key_is_masked_at_the_end_of_a_large_result() {
    // The deadline is lifted, so that a busy machine cannot fail the test.
    let settings = "deadline_ms = 10000\n[plugins.secrets.settings]\npersonal_data = true\n";
    let home = Home::new(&format!("{ACCIDENTS}[plugins.secrets]\n{settings}"));
    let filler = "é 1234 5678 token: none\n".repeat(40_000);
    let text = format!("{filler}{KEY} 4111111111111111");
    let outcome = home.serve().send(json!({
        "hook": "after_tool_call", "session": "s", "tool": "exec", "args": { "command": "make" }, "text": text,
    }));
    let end = field(&outcome, "text").strip_prefix(&filler);
    assert_eq!(end, Some("ghp_[masked by hookgate] [masked by hookgate]"));
}

#[test]
fn it_says_so_where_the_agent_cannot_mask() {
    let home = Home::new(ACCIDENTS);
    let reply: Value = home.serve().send(json!({
        "hook": "message_sending", "agent": "claude-code", "session": "s", "text": format!("Use {KEY}."),
    }));
    assert_eq!(field(&reply, "footer"), "[This reply holds a key, which this agent cannot mask]");
}
