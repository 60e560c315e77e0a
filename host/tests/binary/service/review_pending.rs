//! Approvals on the review page: those that wait, and those that last.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::client::Site;
use crate::support::{Home, NEW_PACKAGE, Server, assert_has, field, items, with};

fn taint(server: &mut Server, fields: Value) {
    let prompt = json!({ "hook": "before_prompt_build", "session": "s", "text": "Hello." });
    server.send(with(prompt, fields.clone()));
    server.call("web_search", json!({ "query": "news" }), fields);
}

/// What a new prompt with these fields is told of approved calls.
fn told(server: &mut Server, fields: Value) -> Option<String> {
    let prompt = json!({ "hook": "before_prompt_build", "session": "s", "text": "Go on." });
    let outcome = server.send(with(prompt, fields));
    let section = items(&outcome["sections"]).find(|it| it["id"] == "approved_calls");
    section.map(|section| field(section, "text").into())
}

#[test]
fn an_approval_is_told_once_in_a_turn_that_can_use_it() {
    let home = Home::new("bundles = ['safety']");
    let (mut server, site) = (home.serve(), Site::review(&home));
    let approve = |server: &mut Server, command: &str, fields: Value| {
        server.shell(command, with(json!({ "can_ask": false }), fields));
        let call = site.get("/api/pending").json()[0].clone();
        let answer = json!({ "id": call["id"], "approve": true });
        assert_eq!(site.post("/api/pending", &answer).status, 200);
        call["code"].as_str().unwrap().to_owned()
    };
    let child = json!({ "session": "child", "parent_session": "s" });
    taint(&mut server, json!({}));
    let code = approve(&mut server, NEW_PACKAGE, json!({}));
    for fields in [child.clone(), json!({ "trigger": "cron" }), json!({ "sender_role": "other" })] {
        assert_eq!(told(&mut server, fields.clone()), None, "{fields}");
    }
    assert_has(told(&mut server, json!({})).unwrap(), &format!("{code}. Make exactly the same"));
    assert_eq!(told(&mut server, json!({})), None);
    // The owner is not asked a second time in a turn where the agent could ask.
    assert_eq!(server.shell(NEW_PACKAGE, json!({}))["verdict"], "allow");

    approve(&mut server, "stockctl sync", child.clone());
    assert_has(told(&mut server, json!({})).unwrap(), r#"{"command":"stockctl sync"}"#);

    approve(&mut server, &format!("billctl run {}", "x ".repeat(2000)), child);
    let of_long_call = told(&mut server, json!({})).unwrap();
    assert!(of_long_call.contains("Have that subagent") && !of_long_call.contains("billctl"));

    approve(&mut server, "shipctl sync", json!({}));
    assert_eq!(server.shell("shipctl sync", json!({}))["verdict"], "allow");
    assert_eq!(told(&mut server, json!({})), None);
}

#[test]
fn an_approval_does_not_answer_a_question_that_came_up_since() {
    let home = Home::new(
        r#"bundles = ['safety']
        [[plugins.rules.settings.rules]]
        name = "sync"
        hook = "before_tool_call"
        pattern = "sync"
        verdict = "ask"
        message = "This writes to the shop.""#,
    );
    let (mut server, site) = (home.serve(), Site::review(&home));
    server.say("before_prompt_build", "", "Hello.");
    assert_eq!(server.shell("stockctl sync", json!({ "can_ask": false }))["verdict"], "deny");
    let answer = json!({ "id": site.get("/api/pending").json()[0]["id"], "approve": true });
    assert_eq!(site.post("/api/pending", &answer).status, 200);

    taint(&mut server, json!({}));
    let outcome = server.shell("stockctl sync", json!({}));
    assert_eq!(outcome["verdict"], "ask");
    assert_has(&outcome["reason"], "content-gate");
}

#[test]
fn a_plan_times_out_on_the_page_when_it_does_for_its_guard() {
    for (settings, age, is_live) in [
        ("", 480, true),
        ("", 601, false),
        ("timeout_seconds = 30", 31, false),
        ("timeout_seconds = 0", 7200, true),
    ] {
        let home =
            Home::new(&format!("bundles = ['safety']\n[plugins.plan-mode.settings]\n{settings}"));
        let (mut server, site) = (home.serve(), Site::review(&home));
        let time = Timestamp::now() - SignedDuration::from_secs(age);
        for (hook, text) in [
            ("command", "/plan on"),
            ("before_prompt_build", "Plan the move."),
            ("message_sending", "Plan:\n1. Add the queue.\n2. Switch the readers."),
        ] {
            server.send(json!({ "hook": hook, "session": "s", "text": text, "time": time }));
        }
        assert_eq!(site.get("/api/summary").json()["pending"], u8::from(is_live), "{age}");
        assert_eq!(items(&site.get("/api/pending").json()).count(), usize::from(is_live));
        let plan = site.get("/api/pending?timed_out=true").json()[0].clone();
        assert_eq!(plan["timed_out"], !is_live);
        let answer = site.post("/api/pending", &json!({ "id": plan["id"], "approve": true }));
        assert_has(answer.body, if is_live { "is approved" } else { "has timed out" });
        let status = server.say("command", "", "/plan status");
        assert_eq!(field(&status, "text").contains("timed out"), !is_live, "{status}");
    }
}

#[test]
fn the_command_line_and_the_page_share_the_lasting_approvals() {
    for mode in ["enforce", "observe"] {
        let home =
            Home::new(&format!("bundles = ['safety']\nplugins.content-gate.mode = '{mode}'"));
        let (mut server, site) = (home.serve(), Site::review(&home));
        assert_has(home.run(&["allow"]).stderr, "No call has been stopped lately");
        taint(&mut server, json!({ "cwd": "/srv/shop" }));
        server.shell("stockctl sync", json!({}));
        assert_has(home.ok(&["allow"]), "Always allowed");

        let latest = site.get("/api/summary").json()["latest"].clone();
        let entry = site.get("/api/allowed").json()["always"][0].clone();
        assert_eq!(site.get("/api/summary").json()["latest"], latest);
        assert_eq!(entry["permits"], json!(["run stockctl sync"]));
        let code = field(&entry, "code");
        assert_has(home.ok(&["allow", "--list"]), code);
        let revoke = |code| site.request(&format!("DELETE /api/allowed/{code}"), &[], "").status;
        assert_eq!(
            [revoke("%20"), revoke("abcdef"), revoke(code), revoke(code)],
            [409, 409, 200, 409]
        );
        assert_eq!(site.get("/api/allowed").json()["always"], json!([]));
        assert_has(home.run(&["allow", "--undo", code]).stderr, "no such entry");
    }
    let home = Home::new("bundles = []");
    assert_has(home.run(&["allow", "--list"]).stderr, "load the bundle `safety`");
    assert_has(Site::review(&home).get("/api/allowed").body, "load the bundle `safety`");
}
