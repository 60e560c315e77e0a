//! A store that looks sound, but has lost what it held.

use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use crate::support::{Home, NEW_PACKAGE, Server, assert_has, field, rules, with};

const FILES: [&str; 3] = ["state/hookgate.db", "state/hookgate.db-wal", "state/hookgate.db-shm"];

fn remove(home: &Home, files: &[&str]) {
    files.iter().for_each(|file| fs::remove_file(home.path(file)).unwrap());
}

fn edit_log(home: &Home, edit: impl FnOnce(&mut Vec<u8>)) {
    let mut log = fs::read(home.path(FILES[1])).unwrap();
    edit(&mut log);
    home.write(FILES[1], log);
}

/// Makes the sessions that [`assert_restored`] expects.
fn fill(server: &mut Server) {
    let fetch = |server: &mut Server, fields| {
        server.call("web_fetch", json!({ "url": "https://wiki.example/" }), fields)
    };
    fetch(server, json!({ "session": "tainted" }));
    server.shell("ls", json!({ "session": "helper", "parent_session": "tainted" }));
    server.send(json!({ "hook": "command", "session": "planning", "text": "/plan on" }));
    server.send(json!({ "hook": "before_prompt_build", "session": "clean", "text": "Hello." }));
    fetch(server, json!({ "session": "ended" }));
    server.call(
        "write",
        json!({ "path": "MEMORY.md" }),
        json!({ "session": "ended", "cwd": "/w" }),
    );
    server.shell("ls", json!({ "session": "ended" }));
    server.send(json!({ "hook": "session_end", "session": "ended" }));
}

#[track_caller]
fn assert_restored(server: &mut Server, case: &str) {
    server.call(
        "read",
        json!({ "path": "MEMORY.md" }),
        json!({ "session": "reader", "cwd": "/w" }),
    );
    for (session, expected) in [
        ("new", &[][..]),
        ("ended", &[]),
        ("helper", &["state-lost", "external_content_gate"]),
        ("tainted", &["external_content_gate"]),
        ("planning", &["state-lost", "mutation"]),
        ("clean", &["state-lost"]),
        ("reader", &["external_content_gate"]),
    ] {
        let outcome = server.shell(NEW_PACKAGE, json!({ "session": session }));
        assert_eq!(rules(&outcome), expected, "{session} after {case}: {outcome}");
    }
    let reply = server.send(json!({ "hook": "message_sending", "session": "clean", "text": "Hi" }));
    assert_has(field(&reply, "footer"), "The store lost part of this conversation");
}

type Damage = (&'static str, fn(&Home));

const DAMAGES: [Damage; 6] = [
    ("removal", |home| remove(home, &FILES)),
    ("truncation", |home| _ = home.write(FILES[0], "")),
    ("a removed log", |home| remove(home, &FILES[1..2])),
    ("a shortened log", |home| edit_log(home, |log| log.truncate(2000))),
    ("a changed log", |home| edit_log(home, |log| log[100] ^= 1)),
    ("replacement", |home| {
        let other = Home::on_sqlite("bundles = []");
        other.serve().say("before_prompt_build", "", "Hello.");
        FILES.iter().for_each(|file| _ = fs::copy(other.path(file), home.path(file)).unwrap());
    }),
];

#[test]
fn a_loss_between_two_hooks_is_noticed_though_they_keep_the_index_of_the_log() {
    for (case, damage) in DAMAGES {
        let home = Home::on_sqlite("bundles = ['safety']");
        let hook = |fields| {
            let payload = with(json!({ "session_id": "s" }), fields).to_string();
            home.run_with_input(&["hook", "claude-code"], payload).stdout
        };
        for prompt in ["Hello.", "/plan on"] {
            hook(json!({ "hook_event_name": "UserPromptSubmit", "prompt": prompt }));
        }
        // A file's time of change moves in ticks of up to 10 ms.
        thread::sleep(Duration::from_millis(20));
        damage(&home);
        let make = json!({ "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": { "command": "make" } });
        let reply = hook(make);
        assert!(reply.contains(r#":"deny""#), "after {case}: {reply}");
        assert_has(home.run(&["doctor"]).stdout, "was found removed, replaced or rolled back");
    }
}

#[test]
fn a_loss_between_two_processes_is_reported_and_lifts_nothing() {
    for (case, damage) in DAMAGES {
        let home = Home::on_sqlite("bundles = ['safety']");
        let mut server = home.serve();
        server.say("before_prompt_build", "", "Hello.");
        // An open reader keeps everything from here on in the write-ahead log.
        let mut reader = rusqlite::Connection::open(home.path(FILES[0])).unwrap();
        let reading = reader.transaction().unwrap();
        reading.query_row("SELECT COUNT(*) FROM meta", [], |_| Ok(())).unwrap();
        fill(&mut server);
        drop(reading);
        reader
            .set_db_config(rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)
            .unwrap();
        drop((reader, server));
        damage(&home);
        assert_restored(&mut home.serve(), case);
    }
}

#[test]
fn a_loss_under_a_running_server_lifts_nothing_there_or_in_other_processes() {
    let damages: [Damage; 3] = [
        ("a removed file", |home| remove(home, &FILES[..1])),
        ("truncation", |home| _ = home.write(FILES[0], "")),
        ("a removed folder", |home| fs::rename(home.path("state"), home.path("gone")).unwrap()),
    ];
    for (case, damage) in damages {
        let home = Home::on_sqlite("bundles = ['safety']");
        let mut server = home.serve();
        fill(&mut server);
        damage(&home);
        assert_restored(&mut server, case);
        server.say("command", "", "/plan on");
        assert_eq!(rules(&home.serve().shell("make", json!({}))), ["mutation"], "{case}");
    }
}

#[test]
fn a_server_whose_log_files_were_removed_writes_where_others_read() {
    let home = Home::on_sqlite("bundles = ['safety']");
    let mut server = home.serve();
    server.say("before_prompt_build", "", "Hello.");
    server.send(json!({ "hook": "command", "session": "early", "text": "/plan on" }));
    remove(&home, &FILES[1..]);
    let mut other = home.serve();
    assert_eq!(other.shell("make", json!({ "session": "early" }))["verdict"], "deny");
    server.say("command", "", "/plan on");
    assert_eq!(rules(&other.shell("make", json!({}))), ["mutation"]);
}

#[test]
fn a_session_that_went_on_elsewhere_after_a_loss_gets_its_state_back() {
    let shared = Home::bare();
    let config = format!("bundles = ['safety']\n[store]\npath = {:?}", shared.path(FILES[0]));
    let homes = [(); 2].map(|()| Home::on_sqlite(&config));
    homes[0].serve().say("command", "", "/plan on");
    remove(&shared, &FILES);
    let mut second = homes[1].serve();
    second.shell("ls", json!({}));
    homes[0].serve().shell("ls", json!({ "session": "other" }));
    let outcome = second.shell("make", json!({}));
    assert_eq!((field(&outcome, "verdict"), rules(&outcome)[0]), ("deny", "state-lost"));
}

#[test]
fn a_fresh_start_and_a_change_of_store_are_no_loss() {
    let home = Home::on_sqlite("bundles = ['safety']");
    home.serve().say("command", "", "/plan on");
    home.configure("bundles = ['safety']\n[store]\npath = 'other.db'");
    assert_eq!(home.serve().shell("make", json!({})), json!({ "verdict": "allow" }));
    home.configure("bundles = ['safety']");
    assert_eq!(rules(&home.serve().shell("make", json!({}))), ["mutation"]);
    fs::remove_dir_all(home.path("state")).unwrap();
    assert_eq!(home.serve().shell("make", json!({})), json!({ "verdict": "allow" }));
}

#[test]
fn doctor_names_a_loss_and_a_damaged_page_and_leaves_no_row() {
    let home = Home::on_sqlite("bundles = ['safety']");
    home.serve().say("command", "", "/plan on");
    let doctor = || home.run(&["doctor"]).stdout;
    assert!(!doctor().contains("the store"));
    remove(&home, &FILES);
    assert_has(doctor(), "was found removed, replaced or rolled back");

    let database = rusqlite::Connection::open(home.path(FILES[0])).unwrap();
    let number = |sql| database.query_row(sql, [], |row| row.get::<_, u32>(0)).unwrap() as usize;
    assert_eq!(number("SELECT COUNT(*) FROM meta WHERE name = 'probe'"), 0);
    let page = number("SELECT rootpage FROM sqlite_schema WHERE name = 'calls_by_id'");
    drop(database);
    let mut bytes = fs::read(home.path(FILES[0])).unwrap();
    bytes[(page - 1) * 4096..][..64].fill(0xee);
    home.write(FILES[0], bytes);
    assert_has(doctor(), "hookgate cannot use the store");
}
