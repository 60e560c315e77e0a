//! The promise about data: what a release stored opens, whole, in every later one.

use serde_json::json;

use crate::support::{Home, NEW_PACKAGE, field, repository, rules};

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
        ("tainted", NEW_PACKAGE, "ask"),
        ("tainted", "cargo test", "allow"),
        ("helper", NEW_PACKAGE, "ask"),
        ("new", NEW_PACKAGE, "ask"),
        ("claims", NEW_PACKAGE, "allow"),
    ] {
        let outcome = server.shell(command, json!({ "session": session, "cwd": "/srv/shop" }));
        assert_eq!(outcome["verdict"], verdict, "{command} in {session}");
    }
}

/// The bytes of every file under `folder`.
fn all_bytes(folder: &std::path::Path) -> Vec<u8> {
    let read = |path: std::path::PathBuf| {
        if path.is_dir() { all_bytes(&path) } else { std::fs::read(path).unwrap_or_default() }
    };
    std::fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

#[test]
fn expiry_shrinks_a_new_store_and_one_of_the_first_format() {
    for is_old in [false, true] {
        let home = Home::on_sqlite("bundles = []");
        if is_old {
            let store = std::fs::read(repository("host/tests/frozen/store-1.db")).unwrap();
            home.write("state/hookgate.db", store);
            let database = rusqlite::Connection::open(home.path("state/hookgate.db")).unwrap();
            database
                .execute_batch("DELETE FROM log; DELETE FROM meta WHERE name = 'swept'")
                .unwrap();
        }
        let size = || all_bytes(&home.path("state")).len();
        let mut server = home.serve();
        let long_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * 60);
        // Calls, since a prompt would start the upkeep while the store is still small.
        for number in 0..60 {
            let fields = json!({ "time": long_ago, "call_id": number });
            server.call("write", json!({ "content": "pelican ".repeat(7000) }), fields);
        }
        assert!(size() > 3 << 20);
        (0..4).for_each(|_| _ = server.say("before_prompt_build", "", "Hello."));
        assert!(size() < 1 << 20, "{} bytes", size());
        assert!(!String::from_utf8_lossy(&all_bytes(&home.path("state"))).contains("pelican"));
    }
}

#[test]
fn a_discarded_history_cannot_be_read_from_the_files() {
    let home = Home::on_sqlite("bundles = ['safety']\nlog.text = false");
    let mut server = home.serve();
    let is_readable =
        || String::from_utf8_lossy(&all_bytes(&home.path("state"))).contains("pelican");
    server.say("command", "", "/plan on");
    server.say("before_prompt_build", "r", &"The word is pelican. ".repeat(900));
    server.say("before_finalize", "r", "Plan:\n1. Feed the pelican.\n2. Leave.");
    assert!(is_readable());
    server.say("session_end", "", "");
    assert!(!is_readable());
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
