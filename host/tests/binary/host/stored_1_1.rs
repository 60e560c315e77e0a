//! What release 1.1 stored is still in force.

use std::fs;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Home, NEW_PACKAGE, Server, assert_has, repository, rules, with};

/// A minute after the store's events, so that nothing has expired.
const THEN: &str = "2026-06-01T12:01:00Z";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Check {
    name: String,
    session: String,
    #[serde(default)]
    taint: bool,
    events: Vec<Value>,
    verdict: Option<String>,
    has: Option<String>,
    lacks: Option<String>,
    #[serde(default)]
    lasts: bool,
    #[serde(default)]
    same_if_empty: bool,
}

fn checks() -> Vec<Check> {
    let mut file: toml::Table = toml::from_str(include_str!("stored_1_1.toml")).unwrap();
    file.remove("check").unwrap().try_into().unwrap()
}

fn outside_text() -> Value {
    let args = json!({ "url": "https://news.example/" });
    json!({ "hook": "after_tool_call", "tool": "web_fetch", "args": args, "text": "News." })
}

impl Check {
    /// With no `time`, it is now.
    #[track_caller]
    fn assert(&self, server: &mut Server, time: Option<&str>, should_hold: bool) {
        let usual = json!({
            "hook": "before_tool_call", "tool": "exec", "session": self.session, "run": "1",
            "cwd": "/srv/shop", "time": time,
        });
        let mut last = Value::Null;
        for event in self.taint.then(outside_text).into_iter().chain(self.events.clone()) {
            last = server.send(with(usual.clone(), event));
            let is_fault = |rule: &&str| ["plugin-error", "state-lost"].contains(rule);
            assert!(!rules(&last).iter().any(is_fault), "{}: {last}", self.name);
        }
        let text = last.to_string();
        let holds = self.verdict.as_ref().is_none_or(|verdict| last["verdict"] == *verdict)
            && self.has.as_ref().is_none_or(|part| text.contains(part))
            && self.lacks.as_ref().is_none_or(|part| !text.contains(part));
        assert_eq!(holds, should_hold, "{}: {last}", self.name);
    }
}

fn home_with_backup() -> Home {
    let home = Home::bare();
    for folder in fs::read_dir(repository("host/tests/frozen/backup-1.1")).unwrap() {
        let folder = folder.unwrap();
        for file in fs::read_dir(folder.path()).unwrap().map(Result::unwrap) {
            let [store, name] = [&folder, &file].map(|it| it.file_name().into_string().unwrap());
            home.write(&format!("state/backup/{store}/{name}"), fs::read(file.path()).unwrap());
        }
    }
    home
}

fn home_with_store() -> Home {
    let home = home_with_backup();
    let store = fs::read(repository("host/tests/frozen/store-1-release-1.1.db")).unwrap();
    home.write("state/hookgate.db", store);
    home
}

#[test]
fn each_kind_of_state_is_in_force() {
    let home = home_with_store();
    let mut server = home.serve();
    checks().iter().for_each(|check| check.assert(&mut server, Some(THEN), true));
}

#[test]
fn an_empty_store_fails_the_checks() {
    let home = Home::bare();
    let mut server = home.serve();
    checks().iter().for_each(|check| check.assert(&mut server, Some(THEN), check.same_if_empty));
}

#[test]
fn lasting_state_and_marks_outlive_the_log() {
    let home = home_with_store();
    let mut server = home.serve();
    // A prompt starts the upkeep.
    server.say("before_prompt_build", "r", "Hello.");
    assert_eq!(home.ok(&["log", "--json"]).lines().count(), 1);
    for check in checks().iter().filter(|check| check.lasts) {
        check.assert(&mut server, None, true);
    }
    let marks = home.ok(&["marks"]);
    for note in ["Their own docs say so", "Nobody gave that date", "Not routine"] {
        assert_has(&marks, note);
    }
    assert_has(home.ok(&["marks", "--case", "1"]), "Acme Cloud cannot export logs.");
}

#[test]
fn the_log_keeps_its_entries_and_who_made_them() {
    let home = home_with_store();
    let log = home.ok(&["log", "--json", "--after", "0"]);
    let entries = Vec::from_iter(log.lines().map(|it| serde_json::from_str::<Value>(it).unwrap()));
    assert_eq!(entries.len(), 66);
    assert_eq!([&entries[0]["user"], &entries[0]["machine"]], ["dev", "laptop"]);
    assert_eq!(home.ok(&["log", "--json", "--user", "ann"]).lines().count(), 4);
    assert_has(home.ok(&["why", "61"]), "force-push");
}

#[test]
fn what_a_named_user_allowed_or_ignored_is_still_theirs_alone() {
    for (user, verdict) in [("ann", "allow"), ("bo", "ask")] {
        let home = home_with_store();
        home.configure(&format!("[store]\npath = 'state/hookgate.db'\nuser = '{user}'"));
        let mut server = home.serve();
        let shop = json!({ "session": "s", "cwd": "/srv/shop" });
        let push = server.shell("git push --force origin ann", shop.clone());
        server.send(with(outside_text(), shop.clone()));
        let install = server.shell("npm install kite-reel", shop);
        assert_eq!([&push["verdict"], &install["verdict"]], [verdict; 2], "{user}");
    }
}

#[test]
fn its_backup_restores_a_lost_store() {
    let home = home_with_backup();
    let mut server = home.serve();
    let mut shell = |session, command| {
        server.shell(command, json!({ "session": session, "cwd": "/srv/shop", "time": THEN }))
    };
    let planning = shell("pending", "make");
    assert_eq!(planning["verdict"], "deny");
    assert!(rules(&planning).contains(&"state-lost"), "{planning}");
    assert_has(&shell("helper", NEW_PACKAGE)["reason"], "blog.example");
    assert_eq!(shell("tainted", "npm install kite-string")["verdict"], "allow");
}
