use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::{Value, json};

use crate::service::client::Site;
use crate::support::{Home, Server, assert_has, eventually, field, repository, rogue, rules};

const CLAIM: &str = "Acme Cloud cannot do this. It is guaranteed to fail.";

fn component(path: &str) -> Vec<u8> {
    fs::read(repository(&format!("host/{path}.wasm"))).unwrap()
}

fn vendor_validator() -> Vec<u8> {
    component("assets/bundles/claims/external-claims")
}

fn certainty_validator() -> Vec<u8> {
    component("assets/bundles/claims/certainty")
}

fn noting(note: &str) -> String {
    format!("bundles = []\n{}settings.note = '{note}'\n", rogue("rogue"))
}

fn wait_for_rule(server: &mut Server, rule: &str) {
    eventually(rule, || rules(&server.say("message_sending", "", CLAIM)).contains(&rule));
}

fn wait_for_note(server: &mut Server, note: &str) {
    eventually(note, || field(&server.say("message_sending", "", "Hi"), "footer").contains(note));
}

fn resident_kb(process: u32) -> u64 {
    let output =
        Command::new("ps").args(["-o", "rss=", "-p", &process.to_string()]).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
}

#[test]
fn two_hundred_swaps_under_traffic_lose_nothing() {
    let validators =
        [(vendor_validator(), "unsourced-claim"), (certainty_validator(), "unsupported-certainty")];
    // The validator stands between two guards that name the generation.
    let config = |swap: usize| {
        let validator = format!("[plugins.validator]\npath = '{}.wasm'\n", swap % 2);
        let witness = |name| format!("{}settings.note = '{swap}'\n", rogue(name));
        format!("bundles = ['safety']\n{}{validator}{}", witness("before"), witness("after"))
    };
    let home = Home::new(&config(0));
    home.write("0.wasm", &validators[0].0);
    home.write("1.wasm", &validators[1].0);
    let service = Site::service(&home);
    let judge = |session: &str| {
        let outcome =
            service.send(&json!({ "hook": "message_sending", "session": session, "text": CLAIM }));
        let swap: usize = field(&outcome["findings"][0], "message").parse().unwrap();
        assert_eq!(rules(&outcome), ["note", validators[swap % 2].1, "note"], "{outcome}");
        assert_eq!(outcome["findings"][0]["message"], outcome["findings"][2]["message"]);
        swap
    };
    let event = |session: &str, hook: &str, text: &str, tool: &str, args: Value| {
        service.send(
            &json!({ "hook": hook, "session": session, "text": text, "tool": tool, "args": args }),
        )
    };
    event("plan", "command", "/plan on", "", json!({}));
    event("plan", "before_prompt_build", "Plan the rename.", "", json!({}));
    let plan = "Plan:\n1. Rename the module.\n2. Update the imports.\n3. Run the tests.";
    assert_eq!(
        event("plan", "before_finalize", plan, "", json!({}))["facts"]["plan-mode.state"],
        "pending"
    );
    event("taint", "before_tool_call", "", "web_fetch", json!({ "url": "https://a.example/" }));

    let (is_done, mut resident) = (AtomicBool::new(false), Vec::new());
    thread::scope(|scope| {
        let clients = ["a", "b", "c"].map(|session| {
            let (is_done, judge) = (&is_done, &judge);
            scope.spawn(move || {
                let mut latest = 0;
                while !is_done.load(Ordering::Relaxed) {
                    let swap = judge(session);
                    assert!(swap >= latest, "an old generation came back");
                    latest = swap;
                    thread::sleep(std::time::Duration::from_millis(20));
                }
            })
        });
        let _stop = Stop(&is_done);
        for swap in 1..=200 {
            home.configure(&config(swap));
            eventually("the swap shows", || judge("watcher") == swap);
            assert!(clients.iter().all(|client| !client.is_finished()));
            resident.push(resident_kb(service.child.id()));
        }
    });
    // SQLite's page caches are still filling early on. A leaked generation would be about 1 MB.
    let (middle, last) = (resident[99], resident[199]);
    assert!(last < middle + (8 << 10), "memory grew from {middle} KB to {last} KB");

    assert!(
        field(&event("plan", "command", "/plan status", "", json!({})), "text")
            .contains("Rename the module")
    );
    let push =
        |session| event(session, "before_tool_call", "", "exec", json!({ "command": "git push" }));
    assert_eq!(rules(&push("plan")), ["mutation"]);
    assert_eq!(push("taint")["verdict"], "ask");
}

/// Ends the clients also when an assertion fails.
struct Stop<'a>(&'a AtomicBool);

impl Drop for Stop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

#[test]
fn a_component_is_swapped_however_its_file_changes() {
    let home = Home::new("bundles = []\nplugins.validator.path = 'validator.wasm'");
    let live = home.write("validator.wasm", vendor_validator());
    let mut server = home.serve();
    wait_for_rule(&mut server, "unsourced-claim");

    fs::rename(home.write("new.wasm", certainty_validator()), &live).unwrap();
    wait_for_rule(&mut server, "unsupported-certainty");
    assert!(server.stderr().contains("changed validator"), "{}", server.stderr());

    for (broken, cause) in
        [(&[][..], "the file is empty"), (&vendor_validator()[..9000], "cut short")]
    {
        fs::write(&live, broken).unwrap();
        eventually(cause, || server.stderr().contains(cause));
        assert!(
            rules(&server.say("message_sending", "", CLAIM)).contains(&"unsupported-certainty")
        );
    }
    fs::write(&live, vendor_validator()).unwrap();
    wait_for_rule(&mut server, "unsourced-claim");

    for (bytes, rule) in
        [(certainty_validator(), "unsupported-certainty"), (vendor_validator(), "unsourced-claim")]
    {
        symlink(home.write(rule, bytes), home.path("link")).unwrap();
        fs::rename(home.path("link"), &live).unwrap();
        wait_for_rule(&mut server, rule);
    }
}

#[test]
fn a_bundle_is_swapped_and_the_reload_names_what_changed() {
    let home = Home::new("bundles = ['./team']");
    let bundle = |name: &str| {
        format!("format = 1\nname = 'team'\n[[plugins]]\nname = '{name}'\npath = '{name}.wasm'")
    };
    home.write("team/vendor.wasm", vendor_validator());
    home.write("team/sure.wasm", certainty_validator());
    home.write("team/bundle.toml", bundle("vendor"));
    let mut server = home.serve();
    wait_for_rule(&mut server, "unsourced-claim");
    home.write("team/bundle.toml", bundle("sure"));
    wait_for_rule(&mut server, "unsupported-certainty");
    assert!(server.stderr().contains("added sure; dropped vendor"), "{}", server.stderr());
}

#[test]
fn a_guard_that_fails_its_own_cases_never_serves_and_the_user_is_told_once() {
    let home = Home::new(&noting("old"));
    let mut server = home.serve();
    wait_for_note(&mut server, "old");
    home.write("cases.toml", "[[case]]\nname = 'denies'\n[[case.step]]\nhook = 'message_sending'\ntext = 'x'\nexpect.verdict = 'deny'");
    home.configure(&format!("{}cases = 'cases.toml'", noting("new")));
    eventually("it is refused", || server.stderr().contains("fails its own case \"denies\""));

    let told = server.say("message_sending", "", "Hi");
    assert_eq!(rules(&told), ["reload-failed", "note"]);
    assert!(
        field(&told, "text").contains("config change was refused")
            && field(&told, "text").ends_with("[old]")
    );
    assert_eq!(server.say("message_sending", "", "Hi")["footer"], "[old]");
    assert_eq!(
        home.serve().say("message_sending", "", "Hi")["footer"],
        "[old]",
        "also after a restart"
    );
    assert_eq!(home.run(&["reload"]).code, 2);
}

#[test]
fn a_config_that_is_emptied_or_removed_drops_no_guard() {
    let home = Home::new(&noting("mine"));
    let mut server = home.serve();
    wait_for_note(&mut server, "mine");
    home.write("hookgate.toml", "");
    eventually("it is refused", || server.stderr().contains("is empty"));
    fs::remove_file(home.path("hookgate.toml")).unwrap();
    eventually("it is refused", || server.stderr().contains("is gone"));
    assert!(field(&server.say("message_sending", "", "Hi"), "text").ends_with("[mine]"));
    assert!(home.ok(&["reload"]).contains("dropped rogue"));
}

#[test]
fn rollback_holds_until_the_files_change_and_state_survives() {
    let home = Home::new(&noting("one"));
    let mut server = home.serve();
    server.say("message_sending", "", "!count");
    assert!(home.run(&["rollback"]).stderr.contains("no earlier generation"));
    home.configure(&noting("two"));
    wait_for_note(&mut server, "two");
    assert!(home.ok(&["rollback"]).contains("changed rogue"));
    wait_for_note(&mut server, "one");
    assert_eq!(home.serve().say("message_sending", "", "!count")["text"], "2\n\n[one]");
    let is_told = |server: &mut Server| {
        field(&server.say("command", "", "/hookgate status"), "text").contains("Rolled back")
    };
    assert!(is_told(&mut server));
    assert!(home.run(&["rollback"]).stderr.contains("rolled back already"));
    home.configure(&noting("two"));
    home.ok(&["reload", "--if-changed"]);
    assert!(field(&home.serve().say("message_sending", "", "Hi"), "text").ends_with("[one]"));
    home.configure(&noting("three"));
    wait_for_note(&mut server, "three");
    assert!(!is_told(&mut server));
}

#[test]
fn a_first_compile_goes_on_after_the_hook_has_given_up() {
    let home = Home::on_sqlite(&format!("bundles = []\n{}", rogue("rogue")));
    let call = json!({ "hook_event_name": "PreToolUse", "tool_name": "!deny", "tool_input": {} });
    let mut hook = home.command(&["hook", "claude-code"]);
    hook.env_remove("HOOKGATE_CACHE")
        .stdin(std::fs::File::open(home.write("call", call.to_string())).unwrap());
    let mut hook = hook.stdout(std::process::Stdio::null()).spawn().unwrap();
    let has = |name: &str| {
        let mut files = walkdir::WalkDir::new(home.path("state")).into_iter().flatten();
        files.any(|file| file.file_name() == name)
    };
    eventually("the build has begun", || has("lock"));
    hook.kill().unwrap();
    hook.wait().unwrap();
    eventually("it ends", || has("current.json"));
}

#[test]
fn parallel_hooks_all_get_a_change_that_needs_no_compile() {
    let rule = |program: &str| {
        format!(
            "bundles = []\n[[plugins.rules.settings.rules]]\nname = 'no'\n\
             hook = 'before_tool_call'\nif.command = '^{program}'\n\
             verdict = 'deny'\nmessage = 'Not {program}.'"
        )
    };
    let home = Home::new(&rule("npm"));
    let call = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "tool_name": "Bash",
        "tool_input": { "command": "yarn add left-pad" },
    });
    let reply = || home.run_with_input(&["hook", "claude-code"], call.to_string()).stdout;
    assert_eq!(reply(), "");
    home.configure(&rule("yarn"));
    thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert_has(reply(), "Not yarn."));
        }
    });
}

#[test]
fn hook_swaps_without_a_daemon_and_never_waits_for_a_compile() {
    let home = Home::new("bundles = []\nplugins.validator.path = 'validator.wasm'");
    home.write("validator.wasm", certainty_validator());
    let stop =
        json!({ "hook_event_name": "Stop", "session_id": "s", "last_assistant_message": CLAIM })
            .to_string();
    let shown = || home.run_with_input(&["hook", "codex"], &stop).stdout;
    assert!(shown().contains("Stated as certain"));

    // A custom section with a random name makes it a component that no cache has seen.
    let unseen =
        [vendor_validator(), vec![0, 17, 16], format!("{:016x}", fastrand::u64(..)).into()]
            .concat();
    home.write("validator.wasm", unseen);
    assert!(
        shown().contains("Stated as certain"),
        "the last good generation answers during the compile"
    );
    eventually("the swap shows", || shown().contains("No source given"));

    home.write("validator.wasm", "junk");
    eventually("the user is told", || {
        let told = shown();
        assert!(told.contains("No source given"), "{told}");
        told.contains("not a WebAssembly component")
    });
}
