//! Marks, the figures that rest on them, and the cases that they become.

use serde_json::{Value, json};

use super::client::Site;
use crate::support::{Home, NEW_PACKAGE, Server, assert_has, items, repository};

const CERTAIN: &str = "This is definitely a race condition in worker X.";

fn false_alarm(site: &Site, entry: &Value) -> Value {
    let mark = json!({ "entry": entry, "kind": "false-alarm", "finding": 1 });
    site.post("/api/marks", &mark).json()["id"].clone()
}

fn remove(site: &Site, mark: &str) -> u16 {
    site.request(&format!("DELETE /api/marks/{mark}"), &[], "").status
}

fn turn(server: &mut Server, run: &str, answer: &str, sent: &str) {
    server.say("before_prompt_build", run, "Why does the job hang?");
    let read = json!({ "hook": "after_tool_call", "run": run, "text": "fn main() {}" });
    server.call("read", json!({ "path": "main.rs" }), read);
    server.say("before_finalize", run, answer);
    server.say("message_sending", run, sent);
}

#[test]
fn an_answer_and_its_findings_count_once_in_every_mode_and_report() {
    for (mode, text) in
        [("observe", true), ("annotate", true), ("enforce", true), ("observe", false)]
    {
        let home = Home::new(&format!(
            "bundles = ['claims']\nlog.text = {text}\n[plugins.certainty]\nmode = '{mode}'"
        ));
        let (mut server, site) = (home.serve(), Site::review(&home));
        for run in 0..10 {
            // Agents reformat an answer that was accepted.
            let gap = if mode == "enforce" { "" } else { "\n\nSent from chat" };
            turn(&mut server, &run.to_string(), CERTAIN, &format!("{CERTAIN}{gap}"));
        }
        let figures = || {
            let report = site.get("/api/guards").json();
            let guard = items(&report["guards"]).find(|it| it["name"] == "certainty").unwrap();
            let fields = ["/events", "/flagged", "/total/findings", "/read", "/total/false_alarms"];
            fields.map(|field| guard.pointer(field).unwrap().as_u64().unwrap())
        };
        assert_eq!(figures(), [10, 10, 10, 0, 0], "{mode}");
        let unread = || site.get("/api/replies?guard=certainty").json()["entries"].clone();
        items(&unread()).for_each(|entry| _ = false_alarm(&site, &entry["id"]));
        assert_eq!((figures(), unread()), ([10, 10, 10, 10, 10], json!([])), "{mode}");
        assert_eq!(site.get("/api/runs").json()["runs"][0]["findings"], 1, "{mode}");
        assert_has(home.ok(&["log", "--summary"]), "Flagged 10 of 10 answers");
        turn(&mut server, "plain", "I cannot tell yet.", "I cannot tell yet.");
        assert_eq!(figures()[..2], [11, 10], "{mode}");
        assert_has(home.ok(&["log", "--summary", "--plugin", "certainty"]), "Flagged 10 of 11");
    }
}

#[test]
fn the_id_of_a_removed_mark_is_never_given_again() {
    let released = Home::bare();
    let store = std::fs::read(repository("host/tests/frozen/store-1.db")).unwrap();
    released.write("state/hookgate.db", store);
    for home in [Home::new("bundles = ['claims']"), released] {
        let (mut server, site) = (home.serve(), Site::review(&home));
        let mut ids =
            Vec::from_iter(items(&site.get("/api/marks").json()).map(|it| it["id"].clone()));
        ids.iter().for_each(|id| assert_eq!(remove(&site, &id.to_string()), 200));
        server.say("message_sending", "", CERTAIN);
        let entry = site.get("/api/summary").json()["latest"].clone();
        for _ in 0..3 {
            let id = false_alarm(&site, &entry);
            assert!(!ids.contains(&id), "{id} is among {ids:?}");
            ids.iter().for_each(|old| assert_eq!(remove(&site, &old.to_string()), 409));
            // The page names the version of the mark that it shows.
            assert_eq!(remove(&site, &format!("{id}?time=2020-01-01T00:00:00Z")), 409);
            assert_eq!(remove(&site, &id.to_string()), 200);
            ids.push(id);
        }
        assert_eq!(home.ok(&["marks"]), "");
        let restore = |id: &Value| site.post(&format!("/api/marks/{id}/restore"), &json!({}));
        let [.., earlier, last] = &ids[..] else { unreachable!() };
        assert_eq!(restore(earlier).json()["id"], *earlier);
        assert_has(restore(last).body, "marked again");
        home.ok(&["ignore", &format!("{entry}.1")]);
        assert_has(home.ok(&["marks"]), "(ignored)");
    }
}

#[test]
fn a_case_keeps_the_call_that_tainted_and_warns_if_it_cannot_fail() {
    let home = Home::new("bundles = ['safety']");
    let (mut server, site) = (home.serve(), Site::review(&home));
    server.say("before_prompt_build", "r", "Find out why the build is slow.");
    let search = json!({ "query": "slow build" });
    let reads = (0..105).map(|number| ("read", json!({ "path": format!("{number}.rs") })));
    for (tool, args) in [("web_search", search)].into_iter().chain(reads) {
        server.call(tool, args.clone(), json!({}));
        server.call(tool, args, json!({ "hook": "after_tool_call", "text": "Some text." }));
    }
    assert_eq!(server.shell(NEW_PACKAGE, json!({}))["verdict"], "ask");
    let mark = false_alarm(&site, &site.get("/api/summary").json()["latest"]).to_string();

    let export = home.run(&["marks", "--case", &mark]);
    assert_eq!(export.stderr, "");
    assert_has(&export.stdout, "# The conversation was long");
    home.write("case.toml", export.stdout);
    let test = home.run(&["plugin", "test", "content-gate", "--cases", "case.toml"]);
    assert_eq!(test.code, 1, "{}", test.stdout);
    assert_has(test.stdout, "external_content_gate");

    home.configure("bundles = ['safety']\nplugins.content-gate.settings.allow = ['*']");
    home.ok(&["reload"]);
    let export = home.run(&["marks", "--case", &mark]);
    assert_has(export.stderr, "warning: This case already passes");
    assert_has(export.stdout, "# Warning: This case already passes");
    let head = Site::review(&home).get(&format!("/api/marks/{mark}/case")).head;
    assert_has(head, "hookgate-warning: This case already passes");
}
