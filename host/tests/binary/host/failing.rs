//! A new guard that keeps failing is rolled back by itself, and no other is.

use serde_json::{Value, json};

use crate::service::client::Site;
use crate::support::{Home, Server, assert_has, eventually, field, rogue, rules};

const LIMIT: usize = 10;

fn noting(note: &str) -> String {
    format!("bundles = []\n{}settings.note = '{note}'\n", rogue("rogue"))
}

/// A home whose config has gone from `old` to `new`.
fn changed(old: &str, new: &str) -> Home {
    let home = Home::new(old);
    home.ok(&["reload"]);
    home.configure(new);
    home.ok(&["reload"]);
    home
}

fn repeat(server: &mut Server, times: usize, text: &str) {
    (0..times).for_each(|_| drop(server.say("message_sending", "", text)));
}

/// The note of the guard that a new process loads.
fn footer(home: &Home) -> String {
    let session = fastrand::u64(..).to_string();
    let event = json!({ "hook": "message_sending", "session": session, "text": "Hi" });
    field(&home.serve().send(event), "footer").into()
}

fn hook(home: &Home, tool: &str) -> String {
    let call = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": tool,
        "tool_input": {} });
    home.run_with_input(&["hook", "claude-code"], call.to_string()).stdout
}

#[test]
fn a_service_returns_to_the_previous_version_and_says_so() {
    let other = "[plugins.rules]\nmode = 'observe'\n";
    let home = changed(&noting("first"), &(noting("second") + other));
    let site = Site::service(&home);
    let say = |text: &str| -> Value {
        site.send(&json!({ "hook": "message_sending", "session": "s", "text": text }))
    };
    (1..LIMIT).for_each(|_| drop(say("!trap")));
    assert_has(footer(&home), "[second]");
    say("!memory");
    let health = json!({ "status": "ok", "config": "rolled-back" });
    eventually("health shows it", || site.get("/healthz").json() == health);
    assert_has(site.get("/metrics").body, "hookgate_config_rolled_back 1");

    let reply = say("Hi");
    assert_has(field(&reply, "footer"), "[first]");
    assert_has(field(&reply, "footer"), "rogue kept failing, and was rolled back (10 of 11 calls");
    assert!(!rules(&say("Hi")).contains(&"rolled-back"));
    assert_has(home.ok(&["log", "--json"]), "rolled-back");
    let doctor = home.run(&["doctor"]);
    assert_eq!(doctor.code, 1);
    assert_has(doctor.stdout, "rogue kept failing");
    let status = json!({ "hook": "command", "session": "s", "text": "/hookgate status" });
    assert_has(field(&site.send(&status), "text"), "observe: rules");

    // Other changes apply, and it stays rolled back until it changes itself.
    home.configure(&noting("second"));
    eventually("it applies", || !field(&site.send(&status), "text").contains("observe: rules"));
    assert_has(footer(&home), "[first]");
    home.configure(&noting("third"));
    eventually("it applies", || site.get("/healthz").json() == json!({ "status": "ok" }));
    assert_eq!(footer(&home), "[third]");
}

#[test]
fn one_shot_hooks_count_together_and_remove_a_guard_with_no_past() {
    let home = changed("bundles = []\n", &noting("new"));
    for _ in 0..LIMIT {
        assert_has(hook(&home, "!trap"), "\"deny\"");
    }
    assert!(!hook(&home, "!deny").contains("\"deny\""));
    let stop =
        json!({ "hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Hi" });
    assert_has(
        home.run_with_input(&["hook", "claude-code"], stop.to_string()).stdout,
        "so it is off",
    );

    let tried = home.run(&["test", "--tool", "!deny", "{}"]);
    assert_eq!(tried.code, 0);
    for told in [tried.stderr, home.run(&["plugin", "list"]).stderr] {
        assert_has(told, "so it is off");
    }

    home.ok(&["reload"]);
    assert_has(hook(&home, "!trap"), "\"deny\"");
    assert_has(hook(&home, "!deny"), "Asked to deny.");
}

#[test]
fn a_replaced_component_comes_back_though_its_file_is_gone() {
    let config = "bundles = []\n[plugins.check]\npath = 'guard.wasm'\ndeadline_ms = 30\n";
    let home = Home::new(config);
    let install = |file: &str| {
        let bytes = std::fs::read(crate::support::repository(file)).unwrap();
        home.write("guard.wasm", bytes);
        home.ok(&["reload"]);
    };
    install("host/assets/bundles/claims/certainty.wasm");
    install("host/tests/guards/rogue.wasm");
    let mut server = home.serve();
    eventually("its timeouts roll it back", || {
        repeat(&mut server, 1, "!loop");
        server.stderr().contains("check kept failing")
    });
    let claim = "It is guaranteed to fail.";
    eventually("the old one serves", || {
        rules(&server.say("message_sending", "", claim)).contains(&"unsupported-certainty")
    });

    // A rollback by hand goes to the generation before, and touching the files does not end it.
    home.ok(&["rollback"]);
    home.configure(config);
    assert_has(home.ok(&["reload", "--if-changed"]), "Your files are as they were");
}

#[test]
fn failures_are_no_way_to_switch_a_guard_off() {
    let (none, new) = ("bundles = []\n".to_owned(), noting("new"));
    let long = format!("!trap {}", "x".repeat(20_000));
    let renamed = new.replace("plugins.rogue", "plugins.renamed");
    for (why, old, config, passes, text) in [
        ("it is old", &new, new.clone() + "[log]\nmax_days = 3\n", 0, "!trap"),
        ("only its mode changed", &new, new.clone() + "mode = 'annotate'\n", 0, "!trap"),
        ("only its name changed", &new, renamed, 0, "!trap"),
        ("it mostly passes", &none, new.clone(), 49, "!trap"),
        ("it has proved itself", &none, new.clone(), 50, "!trap"),
        ("the input is large", &none, new.clone(), 0, &long),
        ("it must fail closed", &none, new.clone() + "on_error = 'closed'\n", 0, "!trap"),
        ("the config says so", &none, format!("auto_rollback = false\n{new}"), 0, "!trap"),
    ] {
        let home = changed(old, &config);
        let mut server = home.serve();
        repeat(&mut server, passes, "Hi");
        repeat(&mut server, if passes == 50 { 60 } else { 2 * LIMIT }, text);
        assert_eq!(footer(&home), "[new]", "{why}");
    }
}

#[test]
fn an_upgrade_puts_no_built_in_guard_under_watch() {
    let home = Home::new("bundles = ['safety']");
    home.ok(&["reload"]);
    let archive = home.path("state/generations").read_dir().unwrap().next().unwrap().unwrap();
    let path = archive.path().join("current.json");
    let read = || -> Value { serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap() };
    // As an older release would have left it: one guard fewer, and another with other code.
    let mut old = read();
    old["manifest"]["guards"].as_array_mut().unwrap().pop();
    old["manifest"]["guards"][0]["sha256"] = "0".repeat(64).into();
    std::fs::write(&path, old.to_string()).unwrap();
    assert_has(home.ok(&["reload"]), "added content-gate; changed context-scan");
    assert_eq!(read()["trials"]["open"], json!([]));
}
