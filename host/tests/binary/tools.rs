//! Plan mode and the catalogue, through the binary.

use serde_json::{Value, json};

use crate::support::{Home, Server, rules};

const SAFETY: &str = "bundles = [\"safety\"]\n";

#[test]
fn a_huge_plan_is_shortened_and_can_be_approved() {
    let home = Home::new(SAFETY);
    let mut server = home.serve();
    server.say("command", "", "/plan on");
    let outcome = server.say("before_finalize", "r", &"1. \u{1}é\n".repeat(200_000));
    assert_eq!(outcome["facts"]["plan-mode.state"], "pending", "{:?}", rules(&outcome));
    server.say("command", "", &format!("/plan edit {}", "\u{1}".repeat(200_000)));
    let outcome = server.shell("touch a", json!({ "cwd": "/app" }));
    assert_eq!(outcome["verdict"], "allow");
    assert!(!rules(&outcome).contains(&"mutation"), "{outcome}");
}

#[test]
fn an_unknown_tool_gets_a_proposal_that_works_in_the_config() {
    let home = Home::new(SAFETY);
    assert!(home.ok(&["tools"]).contains("no tool calls"));
    let mut server = home.serve();
    server.say("command", "", "/plan on");
    let in_app = || json!({ "cwd": "/app" });
    let lookup = |server: &mut Server| server.call("crm__fetchDeal", json!({ "id": 1 }), in_app());
    assert_eq!(lookup(&mut server)["verdict"], "deny");
    let mail = json!({ "to": "a@b.example", "body": "Hi" });
    for tool in ["send_note", "send_note", "read", "frobnicate", "get*", "get\u{1b}[2J"] {
        server.call(tool, mail.clone(), in_app());
    }
    drop(server);

    let list = home.ok(&["tools"]);
    let rows: Vec<Vec<_>> = list.lines().map(|row| row.split_whitespace().collect()).collect();
    assert!(rows.contains(&vec!["generic", "send_note", "2", "unknown,", "external"]), "{list}");
    assert!(rows.contains(&vec!["generic", "read", "1", "read"]), "{list}");
    assert!(!list.contains('\u{1b}'));

    let proposed = home.ok(&["tools", "--propose"]);
    let entries: toml::Table = proposed.parse().unwrap();
    let mut names: Vec<_> = entries["tools"].as_table().unwrap().keys().collect();
    names.sort();
    assert_eq!(names, ["crm__fetchDeal", "frobnicate", "send_note"]);
    home.configure(&format!("{SAFETY}{proposed}"));
    assert_eq!(lookup(&mut home.serve())["verdict"], "allow");

    let facts = home.ok(&["tools", "--describe", "send_note", "--args", &mail.to_string()]);
    let facts: Value = serde_json::from_str(&facts).unwrap();
    assert_eq!((&facts["effect"], &facts["intent"]), (&json!("send"), &json!("message")));
    assert_eq!(facts["controls"][0]["value"], "a@b.example");
}

#[test]
fn a_change_to_the_config_in_use_is_asked_about() {
    let home = Home::new(SAFETY);
    let mut server = home.serve();
    let here = || json!({ "cwd": home.path("project") });
    assert_eq!(server.shell("cat ../hookgate.toml", here())["verdict"], "allow");
    assert_eq!(server.shell("cd .. && : > hookgate.t*", here())["verdict"], "ask");
}
