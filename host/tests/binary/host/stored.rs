//! The promise about data: what a release stored opens, whole, in every later one.

use serde_json::json;

use crate::support::{Home, field, repository, rules};

#[test]
fn a_store_of_the_first_format_opens_whole() {
    let home = Home::bare();
    home.write(
        "state/hookgate.db",
        std::fs::read(repository("host/tests/frozen/store-1.db")).unwrap(),
    );
    assert_eq!(home.ok(&["log", "--json"]).lines().count(), 10);
    assert!(home.ok(&["marks"]).contains("Their own docs say so"));

    let mut server = home.serve();
    // A minute after the store was written, so that the plan has not timed out.
    let time = "2026-12-25T10:41:30Z";
    let status = server.send(
        json!({ "hook": "command", "session": "planning", "text": "/plan status", "time": time }),
    );
    assert!(field(&status, "text").contains("Rename the module"), "{status}");
    let claim =
        server.send(json!({ "hook": "message_sending", "text": "Acme Cloud cannot do this." }));
    assert!(!rules(&claim).contains(&"unsourced-claim"));
    server.send(json!({ "hook": "context_file", "session": "new", "cwd": "/srv/shop", "name": "MEMORY.md", "text": "" }));
    for (session, command, verdict) in [
        ("planning", "make", "deny"),
        ("tainted", "make", "ask"),
        ("tainted", "cargo test", "allow"),
        ("helper", "make", "ask"),
        ("new", "make", "ask"),
        ("claims", "make", "allow"),
    ] {
        let outcome = server.shell(command, json!({ "session": session, "cwd": "/srv/shop" }));
        assert_eq!(outcome["verdict"], verdict, "{command} in {session}");
    }
}

#[test]
fn calls_that_the_first_release_approved_or_ignored_still_pass() {
    let home = Home::bare();
    let store = std::fs::read(repository("host/tests/frozen/store-1-calls.db")).unwrap();
    home.write("state/hookgate.db", store);
    let mut server = home.serve();
    for (command, verdict) in [("./approved", "allow"), ("./ignored", "allow"), ("./other", "ask")]
    {
        let args = json!({ "command": command, "yieldMs": 500 });
        let outcome = server.call("exec", args, json!({ "cwd": "/srv/shop" }));
        assert_eq!(outcome["verdict"], verdict, "{command}");
    }
}
