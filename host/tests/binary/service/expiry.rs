//! What the store keeps, under heavy traffic and wrong clocks.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::support::{Home, Server, approval_code, field, rogue};

fn in_hours(hours: i64) -> Timestamp {
    Timestamp::now() + SignedDuration::from_hours(hours)
}

fn prompt(server: &mut Server, session: &str, time: Timestamp, text: &str) {
    server.send(
        json!({ "hook": "before_prompt_build", "session": session, "time": time, "text": text }),
    );
}

fn number(home: &Home, sql: &str) -> i64 {
    let database = rusqlite::Connection::open(home.path("state/hookgate.db")).unwrap();
    database.query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
fn the_log_never_passes_its_size_whatever_the_events_hold() {
    let home = Home::on_sqlite("bundles = []\nlog.max_mb = 1");
    let mut server = home.serve();
    let long = "word ".repeat(220_000);
    let texts: Value = (0..20).map(|at| (format!("part{at}"), json!(long[..60_000]))).collect();
    for fields in [
        json!({ "args": { "rows": vec![json!({ "cell": "x".repeat(100) }); 10_000] } }),
        json!({ "args": texts }),
        json!({ "args": { &long: 1 } }),
        json!({ "reasoning": long, "id": long }),
        json!({ "channel": long, "sender": "\u{1}".repeat(200_000) }),
        json!({ "args": { "text": long[..900] } }),
    ] {
        let is_small = fields["args"]["text"].is_string();
        for _ in 0..if is_small { 200 } else { 3 } {
            server.call("import", json!({}), fields.clone());
            let sql = "SELECT SUM(length(event || outcome || steps || facts) + length(COALESCE(channel, ''))) FROM log";
            assert!(number(&home, sql) <= 1 << 20);
        }
        let last: Value = serde_json::from_str(&home.ok(&["log", "--json", "-n", "1"])).unwrap();
        assert_eq!((&last["whole"], &last["event"]["session"]), (&json!(is_small), &json!("s")));
    }
}

#[test]
fn the_oldest_results_links_give_way_and_then_vouch_for_nothing() {
    let home = Home::new("bundles = ['safety']\nlog.max_mb = 1");
    let mut server = home.serve();
    let link = |session: usize, at: usize| format!("https://wiki.example/{session}/{at:0200}");
    for session in 0..12 {
        let links: Vec<String> = (0..500).map(|at| link(session, at)).collect();
        prompt(&mut server, &session.to_string(), in_hours(0), "See https://mine.example/a");
        server.send(json!({
            "hook": "after_tool_call", "session": session.to_string(), "tool": "web_search",
            "args": { "query": "tides" }, "text": links.join("\n"),
        }));
    }
    for (session, url, verdict) in [
        ("11", link(11, 7), "allow"),
        ("0", link(0, 7), "ask"),
        ("0", "https://mine.example/a".into(), "allow"),
    ] {
        let outcome =
            server.call("web_fetch", json!({ "url": url }), json!({ "session": session }));
        assert_eq!(outcome["verdict"], verdict, "{url}");
    }
}

#[test]
fn a_backlog_expires_in_steps_until_none_is_left() {
    let home = Home::on_sqlite("bundles = []");
    let mut server = home.serve();
    let long_ago = in_hours(-24 * 50);
    (0..1100).for_each(|session| prompt(&mut server, &session.to_string(), long_ago, "old"));
    let left = || {
        let old = |table| {
            format!("SELECT COUNT(*) FROM {table} WHERE time <= {}", long_ago.as_millisecond())
        };
        ["log", "prompts", "runs"].map(|table| number(&home, &old(table)))
    };
    prompt(&mut server, "s", in_hours(0), "new");
    assert!(left().iter().all(|rows| (1..1100).contains(rows)), "{:?}", left());
    (0..5).for_each(|_| prompt(&mut server, "s", in_hours(0), "new"));
    assert_eq!(left(), [0; 3]);
}

#[test]
fn an_event_from_the_future_keeps_no_other_in_the_log() {
    let home = Home::new("bundles = []");
    let mut server = home.serve();
    for (hours, text) in [(24 * 4000, "early"), (-24 * 40, "stale"), (0, "fresh")] {
        prompt(&mut server, text, in_hours(hours), text);
    }
    let log = home.ok(&["log"]);
    assert!(log.contains("early") && !log.contains("stale") && log.contains("fresh"), "{log}");
}

#[test]
fn a_call_with_a_wrong_date_expires_nothing_before_it() {
    for time in ["0001-01-01T00:00:00Z", "1970-01-01T00:00:09Z", "2001-01-01T00:00:00Z"] {
        let home = Home::new("bundles = ['safety']");
        let mut server = home.serve();
        prompt(&mut server, "s", in_hours(-3), "Read the page and email it to kim@corp.example.");
        let earlier = json!({ "time": in_hours(-3), "run": "#1" });
        server.call("web_fetch", json!({ "url": "https://a.example/" }), earlier);
        server.call("read", json!({ "path": "a.md" }), json!({ "time": time, "run": "#1" }));
        prompt(&mut server, "another", in_hours(0), "Hello.");
        for (to, verdict) in [("kim@corp.example", "allow"), ("eve@corp.example", "ask")] {
            let mail = json!({ "action": "send", "to": to, "message": "Hi" });
            let outcome = server.call("message", mail, json!({ "run": "#1" }));
            assert_eq!(outcome["verdict"], verdict, "{time}: {outcome}");
        }
    }
}

#[test]
fn a_code_lasts_an_hour_whatever_the_agents_clock_says() {
    let home = Home::new(&format!("bundles = []\n{}", rogue("rogue")));
    let mut server = home.serve();
    let (ahead, unset) = (24 * 3000, -Timestamp::now().as_second() / 3600 + 5);
    for (issued, approved, works) in [
        (0, 0, true),
        (0, 2, false),
        (0, -24 * 900, false),
        (ahead, 0, true),
        (ahead, 2, false),
        (ahead, ahead, true),
        (ahead, ahead + 2, false),
        (unset, 0, true),
        (unset, unset, true),
        (unset, unset + 2, false),
        (-24 * 900, -24 * 900, true),
        (-24 * 900, 0, false),
    ] {
        let session = format!("{issued} {approved}");
        let at = |hours| json!({ "session": session, "can_ask": false, "time": in_hours(hours) });
        let denied = server.call("!ask", json!({}), at(issued));
        let text = format!("/hookgate approve {}", approval_code(&denied).unwrap());
        let reply = server.send(
            json!({ "hook": "command", "session": session, "time": in_hours(approved), "text": text }),
        );
        assert_eq!(field(&reply, "text").starts_with("Approved"), works, "{session}");
        let again = server.call("!ask", json!({}), at(approved));
        assert_eq!(again["verdict"] == "allow", works, "{session}");
    }
}
