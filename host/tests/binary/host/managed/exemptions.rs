//! Ignoring, allowing, pausing and rolling back under a managed config.

use std::collections::BTreeSet;

use super::*;
use crate::service::receiver::Receiver;

#[test]
fn ignore_needs_a_grant_and_ends_with_it() {
    let machine = Machine::new(POLICY, "bundles = []");
    assert_eq!(machine.verdict("cat .env"), "deny");
    let refused = machine.run(&["ignore", "1"]);
    assert_eq!(refused.code, 2);
    assert_has(refused.stderr, "rules is managed");
    assert!(!machine.run(&["why", "1"]).stdout.contains("hookgate ignore"));

    machine.manage(&format!("{POLICY}[users]\nmay_ignore = ['rules']"));
    assert_eq!(machine.run(&["ignore", "1"]).code, 0);
    assert_eq!(machine.verdict("cat .env"), "allow");
    machine.manage(POLICY);
    assert_eq!(machine.verdict("cat .env"), "deny");
}

#[test]
fn what_the_user_allowed_does_not_free_a_managed_gate() {
    let gate = "[plugins.content-gate.settings]\naction = 'deny'\n";
    let machine = Machine::new("[log]", &format!("bundles = []\n{gate}"));
    let after_a_page = |session: &str| {
        let mut server = machine.serve();
        let place = json!({ "session": session, "cwd": machine.0.path("app") });
        server.call("web_fetch", json!({ "url": "https://blog.example/" }), place.clone());
        server.shell(NEW_PACKAGE, place)["verdict"].clone()
    };
    assert_eq!(after_a_page("1"), "deny");
    let say = |session: &str, text: &str| {
        let command = json!({ "hook": "command", "session": session, "sender_role": "owner" });
        machine.serve().send(with(command, json!({ "text": text })))["text"].clone()
    };
    assert_has(say("1", "/hookgate always"), "Always allowed");
    assert_eq!(after_a_page("2"), "allow");

    machine.manage(gate);
    assert_eq!(after_a_page("3"), "deny");
    assert_has(machine.run(&["allow"]).stderr, "content-gate is managed");
    for text in ["/hookgate always", "/hookgate clear", "/hookgate trust blog.example"] {
        assert_has(say("3", text), "content-gate is managed");
    }
    assert_eq!(after_a_page("3"), "deny");
}

#[test]
fn a_tainted_note_stays_so_as_the_gate_becomes_managed_and_is_freed() {
    let gate = "[plugins.content-gate]";
    let machine = Machine::new("[log]", &format!("bundles = []\n{gate}"));
    let place = |session: &str| json!({ "session": session, "cwd": "/app" });
    let write = |note: &str| {
        let mut server = machine.serve();
        server.call("web_fetch", json!({ "url": "https://blog.example/" }), place(note));
        server.call("write", json!({ "path": note, "content": "Hi" }), place(note));
    };
    let after = |note: &str, session: &str| {
        let mut server = machine.serve();
        server.call("read", json!({ "path": note }), place(session));
        server.shell(NEW_PACKAGE, place(session))
    };
    write("memory/a.md");
    machine.manage(gate);
    assert_eq!(after("memory/a.md", "1")["verdict"], "ask");
    assert_eq!(after("memory/b.md", "2")["verdict"], "allow");
    write("memory/b.md");
    machine.manage("[log]");
    assert_eq!(after("memory/b.md", "3")["verdict"], "ask");
}

#[test]
fn a_locked_gate_offers_no_command_that_would_be_refused() {
    for (setting, offer) in [
        ("policy = 'balanced'", "/hookgate always"),
        ("policy = 'provenance'", "/hookgate trust"),
        ("action = 'deny'", "/hookgate clear"),
    ] {
        for granted in ["", "'content-gate'"] {
            let managed = format!(
                "[plugins.content-gate.settings]\n{setting}\n[users]\nmay_ignore = [{granted}]"
            );
            let machine = Machine::new(&managed, "bundles = []");
            let (mut server, place) = (machine.serve(), json!({ "session": "1", "cwd": "/app" }));
            server.call("web_fetch", json!({ "url": "https://blog.example/" }), place.clone());
            let outcome = if offer.ends_with("trust") {
                server.call("web_fetch", json!({ "url": "https://other.example/?q=1" }), place)
            } else {
                server.shell(NEW_PACKAGE, place)
            };
            let reason = field(&outcome, "reason");
            let offers = [offer, "/hookgate"].map(|words| reason.contains(words));
            assert_eq!(offers, [!granted.is_empty(); 2], "{reason}");
        }
    }
}

#[test]
fn a_pause_reaches_managed_guards_only_within_the_cap_and_is_logged() {
    let own = own_rule("hook = 'before_tool_call'; if.command = '^make'");
    let machine = Machine::new(POLICY, &format!("bundles = []\n{own}"));
    assert_has(machine.run(&["pause", "365d"]).stdout, "the managed ones are on");
    assert_eq!([machine.verdict("make"), machine.verdict("cat .env")], ["allow", "deny"]);

    machine.manage(&format!("{POLICY}[users]\nmax_pause = '1h'"));
    let mut pause = machine.command(&["pause", "365d"]);
    pause.env("TZ", "JST-9");
    let told = finish(pause, b"").stdout;
    assert_has(&told, " JST, the managed ones only until ");
    assert_eq!(told.matches(" JST").count(), 2, "{told}");
    assert_eq!(machine.verdict("cat .env"), "allow");
    machine.run(&["resume"]);
    assert_eq!(machine.verdict("cat .env"), "deny");
    let logged = |rule| machine.run(&["log", "--json", "--rule", rule]).stdout.lines().count();
    assert_eq!([logged("pause"), logged("resume")], [2, 1]);

    machine.manage(&format!("{POLICY}[users]\nmax_pause = '1ms'"));
    machine.0.write("state/paused", "2999-01-01T00:00:00Z");
    eventually("the cap ends it", || machine.verdict("cat .env") == "deny");
    assert_eq!(machine.verdict("make"), "allow");
}

#[test]
fn a_rollback_undoes_only_the_users_change() {
    let machine = Machine::new("[log]", "bundles = []");
    assert_eq!(machine.verdict("cat .env"), "allow");
    machine.0.configure("bundles = []\n[log]\nmax_days = 2");
    machine.run(&["reload"]);
    machine.manage(POLICY);
    // Both before the new policy has been built, and after.
    for _ in 0..2 {
        assert_eq!(machine.run(&["rollback"]).code, 2);
        assert_eq!(machine.verdict("cat .env"), "deny");
    }
    let own = own_rule("hook = 'before_tool_call'; if.command = '^make'");
    machine.0.configure(&format!("bundles = []\n{own}"));
    assert_eq!(machine.verdict("make"), "ask");
    assert_eq!(machine.run(&["rollback"]).code, 0);
    assert_eq!([machine.verdict("make"), machine.verdict("cat .env")], ["allow", "deny"]);
}

#[test]
fn a_rollback_by_the_first_release_does_not_keep_it_out() {
    let machine = Machine::new(POLICY, "bundles = []");
    machine.run(&["reload"]);
    let mut folders = std::fs::read_dir(machine.0.path("state/generations")).unwrap();
    let file = folders.next().unwrap().unwrap().path().join("current.json");
    let mut record: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    record["is_rolled_back"] = true.into();
    record["manifest"]["guards"] = json!([]);
    record["manifest"]["managed"].take();
    record["sources"].as_array_mut().unwrap().retain(|it| !it.to_string().contains("managed.toml"));
    std::fs::write(file, record.to_string()).unwrap();
    assert_eq!(machine.verdict("cat .env"), "deny");
}

#[test]
fn the_receiver_gets_one_hash_for_the_team_and_hears_of_an_ignore() {
    let receiver = Receiver::new();
    let managed = format!("{POLICY}[users]\nmay_ignore = ['rules']{}", receiver.table);
    let machines =
        ["bundles = []", "bundles = ['rules', 'claims']"].map(|own| Machine::new(&managed, own));
    for machine in &machines {
        assert_eq!(machine.verdict("cat .env"), "deny");
        assert_eq!(machine.run(&["export"]).code, 0);
    }
    let hashes =
        |name| BTreeSet::from_iter(receiver.records().iter().map(|it| field(it, name).to_owned()));
    let shown = field(&machines[0].doctor()["managed"], "hash").to_owned();
    assert_eq!(hashes("hookgate.managed.hash"), [shown].into());
    assert_eq!(hashes("hookgate.policy.hash").len(), 2);

    assert_eq!(machines[0].run(&["ignore", "1"]).code, 0);
    let is_ignore = |record: &Value| record["body"] == "allow command hookgate/ignore";
    eventually("it is sent", || receiver.records().iter().any(is_ignore));
}
