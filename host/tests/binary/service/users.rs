//! Several users on one store. All have the same login and host, and differ only in their home.

use serde_json::{Value, json};

use super::client::Site;
use crate::support::{Home, NEW_PACKAGE, assert_has, field, repository, rogue, with};

const NO_PUSH: &str = "bundles = []
[[plugins.rules.settings.rules]]
name = 'no-push'
hook = 'before_tool_call'
if.command = '^git push'
verdict = 'deny'
message = 'No.'
";

/// Homes with one store, on PostgreSQL if the suite is. `[store]` is the config's last table.
fn sharing<const N: usize>(config: &str) -> [Home; N] {
    let homes = [(); N].map(|()| Home::new(config));
    let mut config = homes[0].read("hookgate.toml");
    if !config.contains("[store]") {
        config += &format!("\n[store]\npath = {:?}\n", homes[0].path("shared.db"));
    }
    homes.iter().for_each(|home| home.configure(&config));
    homes
}

fn name(home: &Home, user: &str) {
    home.configure(&format!("{}user = '{user}'\n", home.read("hookgate.toml")));
}

fn push() -> Value {
    json!({ "hook": "before_tool_call", "tool": "exec", "cwd": "/app", "args": { "command": "git push" } })
}

fn verdict(home: &Home) -> Value {
    home.serve().send(push())["verdict"].take()
}

fn entries(home: &Home, options: &str) -> Vec<Value> {
    let listed = home.ok(&Vec::from_iter(["log", "--json"].into_iter().chain(options.split(' '))));
    listed.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn an_ignore_frees_only_its_own_users_calls() {
    let [first, second] = sharing(NO_PUSH);
    assert_eq!([verdict(&first), verdict(&second)], ["deny", "deny"]);
    first.ok(&["ignore", "1"]);
    let refused = first.run(&["ignore", "2"]);
    assert_eq!(refused.code, 2);
    assert_has(refused.stderr, "only that user can ignore");
    assert_eq!([verdict(&first), verdict(&second)], ["allow", "deny"]);
    assert_eq!(Site::service(&second).send(&push())["verdict"], "deny");
    assert_has(first.ok(&["replay", "--log"]), "5 events: 0 asked, 3 denied");

    second.ok(&["ignore", "2"]);
    first.ok(&["ignore", "--undo", "1"]);
    assert_eq!([verdict(&first), verdict(&second)], ["deny", "allow"]);
}

#[test]
fn replicas_are_one_user_whom_any_machine_looks_after() {
    let [first, second, desk] = sharing(NO_PUSH);
    let sites = [&first, &second].map(Site::service);
    assert_eq!(sites[0].send(&push())["verdict"], "deny");
    desk.ok(&["ignore", "1"]);
    assert_eq!(sites[1].send(&push())["verdict"], "allow");
    assert_eq!(verdict(&desk), "deny");
}

#[test]
fn machines_with_one_name_are_one_user_and_the_log_is_read_by_user_and_from_an_id() {
    let homes = sharing(NO_PUSH);
    let [first, second, other] = &homes;
    homes.iter().zip(["ci", "ci", "CI"]).for_each(|(home, user)| name(home, user));
    verdict(first);
    second.ok(&["ignore", "1"]);
    assert_eq!(homes.each_ref().map(verdict), ["allow", "allow", "deny"]);
    let args = json!({ "args": { "by": { "user": "ci", "x": 1 } } });
    other.serve().send(with(push(), args));

    let ids = |options| Vec::from_iter(entries(first, options).iter().map(|it| it["id"].clone()));
    assert_eq!(ids("--user ci"), [1, 2, 3]);
    assert_eq!(ids("--after 2"), [3, 4, 5]);
    assert_eq!(ids("--after 1 -n 2"), [2, 3]);
    assert_eq!(ids("--after 4 --user CI"), [5]);

    first.configure(&first.read("hookgate.toml").replace("'deny'", "'ask'"));
    verdict(first);
    let all = entries(first, "--after 0");
    assert_eq!(field(&all[0], "policy_hash").len(), 64);
    assert_eq!(all[0]["policy_hash"], all[4]["policy_hash"]);
    assert_ne!(all[0]["policy_hash"], all[5]["policy_hash"]);
    assert!(!field(&all[0], "machine").is_empty() && !field(&all[0], "login").is_empty());
}

#[test]
fn what_one_user_allows_for_good_is_still_asked_of_another() {
    let [first, second] = sharing("bundles = ['safety']\n");
    let ask = |home: &Home, session: &str| {
        let (mut server, place) = (home.serve(), json!({ "session": session, "cwd": "/app" }));
        let fetched = json!({ "hook": "after_tool_call", "tool": "web_fetch", "text": "A page." });
        server.send(with(fetched, place.clone()));
        server.shell(NEW_PACKAGE, place)["verdict"].take()
    };
    assert_eq!(ask(&first, "a"), "ask");
    let always = json!({ "hook": "command", "session": "chat", "text": "/hookgate always" });
    assert_has(second.serve().send(always.clone()), "Nothing was done");
    assert_has(first.serve().send(always), "Always allowed");
    assert_eq!([ask(&first, "b"), ask(&second, "c")], ["allow", "ask"]);
}

/// Another state folder gives another id, as another machine does.
#[test]
fn a_tainted_note_stays_so_when_its_writers_id_changes() {
    let [old, new, other] = sharing("bundles = ['safety']\n");
    name(&other, "other");
    let place = |session: &str| json!({ "session": session, "cwd": "/app" });
    let write = |home: &Home, session: &str| {
        let mut server = home.serve();
        server.call("web_fetch", json!({ "url": "https://blog.example/" }), place(session));
        server.call("write", json!({ "path": "memory/a.md", "content": "Hi" }), place(session));
    };
    let after_the_note = |home: &Home, session: &str| {
        let mut server = home.serve();
        server.call("read", json!({ "path": "memory/a.md" }), place(session));
        server.shell(NEW_PACKAGE, place(session))["verdict"].take()
    };
    let clear = |home: &Home| {
        let command = json!({ "hook": "command", "text": "/hookgate clear notes" });
        assert_has(home.serve().send(with(command, place("chat"))), "1 cleared");
    };
    write(&old, "a");
    assert_eq!([after_the_note(&new, "b"), after_the_note(&other, "c")], ["ask", "allow"]);
    clear(&new);
    assert_eq!([after_the_note(&new, "d"), after_the_note(&old, "e")], ["allow", "ask"]);
    write(&new, "f");
    clear(&old);
    assert_eq!([after_the_note(&new, "g"), after_the_note(&old, "h")], ["ask", "allow"]);
}

#[test]
fn a_value_from_before_users_is_each_ones_to_change() {
    let config = format!("bundles = []\n{}", rogue("rogue"));
    let remember = |home: &Home, word: &str| {
        let text = format!("!remember {word}");
        home.serve().send(json!({ "hook": "message_sending", "session": word, "text": text }))["text"]
            .take()
    };
    let homes @ [first, second] = &[(); 2].map(|()| Home::on_sqlite(&config));
    remember(first, "old");
    let shared = format!("{config}[store]\npath = {:?}", first.path("state/hookgate.db"));
    homes.iter().for_each(|home| home.configure(&shared));
    assert_has(remember(first, "mine"), "old");
    assert_has(remember(second, "theirs"), "old");
    assert_has(remember(first, "again"), "mine");
}

#[test]
fn what_the_first_release_ignored_or_marked_holds_for_all_until_one_clears_it() {
    let shared = Home::bare();
    let frozen = std::fs::read(repository("host/tests/frozen/store-1.db")).unwrap();
    let config = format!("[store]\npath = {:?}", shared.write("store.db", frozen));
    let [first, second] = [(); 2].map(|()| Home::on_sqlite(&config));
    assert_eq!(entries(&first, "--after 0").len(), 10);
    let after_the_note = |home: &Home, session: &str| {
        let (mut server, place) = (home.serve(), json!({ "session": session, "cwd": "/srv/shop" }));
        let claim = json!({ "hook": "message_sending", "text": "Acme Cloud cannot do this." });
        assert!(!server.send(claim).to_string().contains("unsourced-claim"));
        let note = json!({ "hook": "context_file", "name": "MEMORY.md", "text": "" });
        server.send(with(note, place.clone()));
        server.shell(NEW_PACKAGE, place)["verdict"].take()
    };
    assert_eq!(after_the_note(&first, "a"), "ask");
    first
        .serve()
        .send(json!({ "hook": "command", "session": "a", "text": "/hookgate clear notes" }));
    assert_eq!([after_the_note(&first, "b"), after_the_note(&second, "c")], ["allow", "ask"]);
}
