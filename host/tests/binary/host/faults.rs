use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use serde_json::json;

use crate::support::{BINARY, Home, NEW_PACKAGE, Server, field, finish, rogue, rules};

pub const NO_DATABASE: &str = "these bytes are not a database, whatever else they are";

/// `serve --stdio`, after the shell has run `limits`.
pub fn serve_under(home: &Home, limits: &str) -> Server {
    let mut command = home.program("sh");
    command.args(["-c", &format!("{limits} && exec \"$0\" serve --stdio"), BINARY]);
    Server::start(command)
}

#[test]
fn kill_9_at_random_points_loses_no_answered_state() {
    let home = Home::with_rogue("");
    let (mut random, mut answered) = (fastrand::Rng::with_seed(9), 0);
    let count = json!({ "hook": "message_sending", "session": "s", "text": "!count" }).to_string();
    for _ in 0..25 {
        let mut server = home.serve();
        let first: u32 = field(&server.line(&count), "text").parse().unwrap();
        // The event in flight may or may not have been committed.
        assert!(first == answered + 1 || first == answered + 2, "{first} came after {answered}");
        answered = first;
        let (process, delay) =
            (server.child.id().to_string(), Duration::from_micros(random.u64(..30_000)));
        let killer = thread::spawn(move || {
            thread::sleep(delay);
            Command::new("kill").args(["-9", &process]).status().unwrap()
        });
        while let Some(outcome) = server.try_line(count.as_bytes()) {
            answered += 1;
            assert_eq!(outcome["text"], answered.to_string());
        }
        killer.join().unwrap();
    }
}

#[test]
fn thirty_two_hook_processes_share_a_new_store() {
    let home = Home::new(&format!("bundles = ['safety']\n{}", rogue("rogue")));
    thread::scope(|scope| {
        for id in 0..32 {
            let home = &home;
            scope.spawn(move || {
                let call = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": id.to_string(), "tool_name": "!count", "tool_input": {} });
                let output = home.run_with_input(&["hook", "claude-code"], call.to_string());
                assert_eq!((output.code, output.stderr.as_str()), (0, ""), "{}", output.stdout);
                assert!(!output.stdout.contains("store"), "{}", output.stdout);
            });
        }
    });
    let count = json!({ "hook": "message_sending", "agent": "claude-code", "session": "s", "text": "!count" });
    assert_eq!(home.serve().send(count)["text"], "33", "no update was lost");
}

/// The lock file of a session's root.
fn lock_of(home: &Home, session: &str) -> fs::File {
    let database = rusqlite::Connection::open(home.path("state/hookgate.db")).unwrap();
    let sql = "SELECT root FROM sessions WHERE session = ?1";
    let root: String = database.query_row(sql, [session], |row| row.get(0)).unwrap();
    let file = fs::File::create(home.path("state/hookgate.locks").join(root)).unwrap();
    file.lock().unwrap();
    file
}

#[test]
fn a_session_that_is_locked_holds_up_no_other() {
    let home = Home::on_sqlite("bundles = ['safety']");
    let mut server = home.serve();
    server.shell("ls", json!({}));
    let _held = lock_of(&home, "s");
    for other in 0..300 {
        assert_eq!(server.shell("make", json!({ "session": other }))["verdict"], "allow");
    }
    assert!(field(&server.shell("make", json!({})), "reason").contains("holding its lock"));
}

#[test]
fn a_hook_waits_for_its_session_as_long_as_its_deadline_allows() {
    let home = Home::on_sqlite("bundles = ['safety']");
    let call = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": { "command": "make" } });
    let hook = |deadline| {
        home.run_with_input(&["hook", "claude-code", "--deadline", deadline], call.to_string())
            .stdout
    };
    assert_eq!(hook("600"), "");
    let held = lock_of(&home, "s");
    thread::scope(|scope| {
        let patient = scope.spawn(|| hook("600"));
        // This one gives up later than a server would, and before its own deadline.
        assert!(hook("10").contains("holding its lock"));
        drop(held);
        assert_eq!(patient.join().unwrap(), "");
    });
}

#[test]
fn a_session_s_lock_file_goes_when_it_ends() {
    let home = Home::on_sqlite("bundles = []");
    let mut server = home.serve();
    server.shell("ls", json!({}));
    server.shell("ls", json!({ "session": "busy" }));
    let _held = lock_of(&home, "busy");
    let files = || fs::read_dir(home.path("state/hookgate.locks")).unwrap().count();
    assert_eq!(files(), 2);
    server.send(json!({ "hook": "session_end", "session": "s" }));
    assert_eq!(files(), 1, "one that is held stays");
}

fn long_prompt(number: usize) -> String {
    let prompt = format!("{number} {}", "word ".repeat(8000));
    json!({ "hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt })
        .to_string()
}

fn log_bytes(home: &Home) -> u64 {
    home.path("state/hookgate.db-wal").metadata().unwrap().len()
}

#[test]
fn one_shot_processes_that_must_read_the_write_ahead_log_leave_it_short() {
    let home = Home::on_sqlite("bundles = []");
    for number in 0..20 {
        home.run_with_input(&["hook", "claude-code"], long_prompt(number));
        assert!(log_bytes(&home) <= 512 << 10);
        // As after a restart of the machine.
        let _ = fs::remove_file(home.path("state/hookgate.locks/seal"));
    }
    assert_eq!(home.ok(&["log", "--json", "-n", "100"]).lines().count(), 20);
}

#[cfg(target_os = "linux")]
#[test]
fn one_shot_processes_do_not_read_the_write_ahead_log_again_and_it_stays_bounded() {
    let kernel = fs::read_to_string("/proc/sys/kernel/osrelease").unwrap();
    let release = Vec::from_iter(kernel.split(['.', '-']).map_while(|it| it.parse::<u32>().ok()));
    if release < vec![6, 8] {
        return eprintln!("skipped: it needs Linux 6.8");
    }
    let home = Home::on_sqlite("bundles = []");
    let (mut longest, mut readers) = (0, Vec::new());
    for number in 0..100 {
        let mut command = home.program("sh");
        command.args(["-c", "\"$0\" hook claude-code && grep rchar /proc/$$/io", BINARY]);
        let output = crate::support::finish(command, long_prompt(number).as_bytes()).stdout;
        let read: u64 = output.trim().strip_prefix("rchar: ").expect(&output).parse().unwrap();
        readers.extend((number > 0 && read > 1 << 20).then_some(number));
        longest = longest.max(log_bytes(&home));
    }
    // One process reads it each time that it is full, to move it into the file.
    assert!(readers.len() <= 5, "{readers:?}");
    assert!((2 << 20..4 << 20).contains(&longest), "{longest}");
    assert_eq!(home.ok(&["log", "--json", "-n", "200"]).lines().count(), 100);
}

#[test]
fn a_stale_index_of_the_write_ahead_log_is_not_trusted() {
    let home = Home::on_sqlite("bundles = []");
    let hook = |number| home.run_with_input(&["hook", "claude-code"], long_prompt(number));
    hook(0);
    let stale = fs::read(home.path("state/hookgate.db-shm")).unwrap();
    hook(1);
    fs::write(home.path("state/hookgate.db-shm"), stale).unwrap();
    hook(2);
    assert_eq!(home.ok(&["log", "--json"]).lines().count(), 3);
}

#[test]
fn a_server_sees_what_another_process_did_between_two_of_its_events() {
    let home = Home::new("bundles = ['safety']");
    let (mut server, mut other) = (home.serve(), home.serve());
    let end = json!({ "hook": "session_end", "session": "s" });
    for ends_first in [false, true] {
        server.say("command", "", "/plan off");
        assert_eq!(server.shell("make", json!({}))["verdict"], "allow");
        if ends_first {
            other.send(end.clone());
        }
        other.say("command", "", "/plan on");
        assert_eq!(server.shell("make", json!({}))["verdict"], "deny");
    }
}

#[test]
fn a_full_disk_makes_calls_ask_and_loses_nothing_that_was_answered() {
    let home =
        Home::on_sqlite(&format!("bundles = ['safety']\n{}settings.revise = 3", rogue("rogue")));
    home.ok(&["reload"]);
    // A cap on file size fails writes as a full disk does, and needs no privileges.
    let mut server = serve_under(&home, "ulimit -f 1024");
    let mut answered = 0;
    while rules(&server.say("message_sending", "", "!count")).is_empty() {
        answered += 1;
        assert!(answered < 10_000, "the disk never filled");
    }
    let push = server.shell("git push", json!({}));
    assert!(push["verdict"] == "ask" && field(&push, "reason").contains("hookgate.db"), "{push}");
    assert_eq!(server.shell("ls", json!({}))["verdict"], "allow");
    assert_eq!(server.say("before_finalize", "r", "Done.")["verdict"], "allow");
    assert!(field(&server.say("command", "", "/plan on"), "text").starts_with("Nothing was done"));
    drop(server);
    assert!(answered > 0);
    assert_eq!(
        home.serve().say("message_sending", "", "!count")["text"],
        (answered + 1).to_string()
    );
}

#[test]
fn a_corrupt_store_degrades_is_left_as_it_is_and_forgets_no_taint() {
    let home = Home::on_sqlite("bundles = ['safety']");
    let store = home.write("state/hookgate.db", NO_DATABASE);
    let mut server = home.serve();
    assert_eq!(server.shell("cat README.md", json!({}))["verdict"], "allow");
    let fetch = server.shell("curl https://a.example/", json!({}));
    assert_eq!((field(&fetch, "verdict"), rules(&fetch)), ("ask", vec!["store-unavailable"]));
    assert!(field(&fetch, "reason").contains("not a database"), "{fetch}");
    let unasked = json!({ "hook": "before_tool_call", "agent": "codex", "session": "t", "tool": "apply_patch" });
    assert_eq!(server.send(unasked)["verdict"], "deny");
    let reply = server.say("message_sending", "", "All tests pass.");
    assert!(field(&reply, "text").starts_with("All tests pass.\n\n[hookgate: the store is down"));
    assert!(server.say("message_sending", "", "NO_REPLY").get("text").is_none());
    assert!(home.read("state/hookgate.db").starts_with("these bytes"));

    fs::remove_file(store).unwrap();
    assert_eq!(
        rules(&server.shell("git push", json!({}))),
        ["external_content_gate"],
        "the fetch may have run"
    );
}

#[test]
fn taint_that_arrives_during_an_outage_outlives_the_process() {
    let home = Home::on_sqlite("bundles = ['safety']");
    let store = home.write("state/hookgate.db", NO_DATABASE);
    let mut server = home.serve();
    for (session, path) in [("s", "~/Downloads/a.txt"), ("clean", "a.txt")] {
        let result = json!({ "hook": "after_tool_call", "session": session, "text": "Hi" });
        server.call("read", json!({ "path": path }), result);
    }
    drop(server);
    fs::remove_file(store).unwrap();
    let mut server = home.serve();
    assert_eq!(server.shell(NEW_PACKAGE, json!({}))["verdict"], "ask");
    assert_eq!(server.shell(NEW_PACKAGE, json!({ "session": "clean" }))["verdict"], "allow");
}

#[test]
fn state_written_after_the_store_was_deleted_is_kept() {
    let home = Home::on_sqlite("bundles = ['safety']");
    let mut server = home.serve();
    assert_eq!(server.shell("rm x", json!({}))["verdict"], "allow");
    for file in ["db", "db-wal", "db-shm"] {
        fs::remove_file(home.path(&format!("state/hookgate.{file}"))).unwrap();
    }
    server.say("command", "", "/plan on");
    assert!(server.stderr().contains("was removed"), "{}", server.stderr());
    drop(server);
    assert_eq!(home.serve().shell("rm x", json!({}))["verdict"], "deny");
}

#[test]
fn a_store_from_a_newer_release_is_not_touched() {
    let home = Home::on_sqlite("bundles = ['safety']");
    home.serve().shell("ls", json!({}));
    let database = rusqlite::Connection::open(home.path("state/hookgate.db")).unwrap();
    database.execute("UPDATE meta SET value = 99 WHERE name = 'schema'", []).unwrap();
    assert!(field(&home.serve().shell("rm x", json!({})), "reason").contains("its format is 99"));
}

#[test]
fn a_log_that_cannot_be_written_changes_no_verdict() {
    let home = Home::on_sqlite(&format!("bundles = []\n{}", rogue("rogue")));
    let mut server = home.serve();
    server.say("message_sending", "", "!count");
    rusqlite::Connection::open(home.path("state/hookgate.db"))
        .unwrap()
        .execute("DROP TABLE log", [])
        .unwrap();
    assert_eq!(server.shell("git push", json!({})), json!({ "verdict": "allow" }));
    server.say("message_sending", "", "!count");
    assert_eq!(
        server.say("message_sending", "", "!count"),
        json!({ "verdict": "allow", "text": "3" })
    );
    assert!(server.stderr().contains("not logged"));
}

#[test]
fn the_log_stays_within_its_size() {
    let home = Home::new("bundles = []\nlog.max_mb = 1");
    let mut server = home.serve();
    (0..1024).for_each(|number| {
        _ = server.say("message_sending", "", &format!("{number:04} {}", "word ".repeat(800)))
    });
    let kept = home.ok(&["replay", "--log"]);
    assert!(
        kept.contains("1023 word")
            && (128..=256).contains(&kept.matches("message_sending").count())
    );
}

#[test]
fn a_corrupt_cache_or_archive_is_rebuilt_and_private_files_stay_private() {
    let home = Home::on_sqlite(&format!("bundles = []\n{}", rogue("rogue")));
    let serve = || {
        let mut command = home.command(&["serve", "--stdio"]);
        command.env_remove("HOOKGATE_CACHE");
        Server::start(command).say("message_sending", "", "!count")["text"].clone()
    };
    assert_eq!(serve(), "1");
    let only_entry =
        |folder: &str| fs::read_dir(home.path(folder)).unwrap().next().unwrap().unwrap().path();
    let compiled = only_entry("cache/code").with_extension("cwasm");
    let mut code = fs::read(&compiled).unwrap();
    code[5000..9000].fill(0xcc);
    fs::write(&compiled, &code).unwrap();
    assert_eq!(serve(), "2");
    assert_ne!(fs::read(&compiled).unwrap(), code);
    fs::write(only_entry("state/generations").join("current.json"), "{").unwrap();
    assert_eq!(serve(), "3");

    let mode = |name: &str| fs::metadata(home.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(
        [mode("cache/code"), mode("state"), mode("state/hookgate.db")],
        [0o700, 0o700, 0o600]
    );
}

#[test]
fn a_hook_notices_compiled_code_that_was_damaged_after_it_passed_its_check() {
    let home = Home::on_sqlite(&format!("bundles = []\n{}", rogue("rogue")));
    let stop =
        json!({ "hook_event_name": "Stop", "session_id": "s", "last_assistant_message": "Hi" });
    let hook = || {
        let mut command = home.command(&["hook", "claude-code"]);
        command.env_remove("HOOKGATE_CACHE");
        finish(command, stop.to_string().as_bytes()).stdout
    };
    assert_eq!(hook(), "");
    let entry = fs::read_dir(home.path("cache/code")).unwrap().next().unwrap().unwrap().path();
    let compiled = entry.with_extension("cwasm");
    assert!(entry.with_extension("checked").exists());

    // The same inode, size and time of modification.
    let modified = fs::metadata(&compiled).unwrap().modified().unwrap();
    let mut code = fs::read(&compiled).unwrap();
    code[5000..9000].fill(0xcc);
    fs::write(&compiled, &code).unwrap();
    fs::File::options().write(true).open(&compiled).unwrap().set_modified(modified).unwrap();
    assert_eq!(hook(), "");
    assert_ne!(fs::read(&compiled).unwrap(), code);
}

/// macOS does not enforce this limit.
#[cfg(target_os = "linux")]
#[test]
fn an_address_space_too_small_for_pooling_still_serves_and_contains() {
    let home = Home::with_rogue("deadline_ms = 5000");
    let mut server = serve_under(&home, "ulimit -v 1000000");
    assert_eq!(server.say("message_sending", "", "!count")["text"], "1");
    assert!(field(&server.say("message_sending", "", "!memory"), "text").contains("memory cap"));
    assert_eq!(server.say("message_sending", "", "!count")["text"], "2");
}

#[cfg(target_os = "linux")]
#[test]
fn a_command_past_a_limit_is_refused_under_a_cap_on_memory_and_time() {
    let home = Home::new("bundles = []");
    let mut server = serve_under(&home, "ulimit -v 1000000 && ulimit -t 60");
    let nested =
        |open: &str, close: &str, depth| format!("{}ls{}", open.repeat(depth), close.repeat(depth));
    for command in [
        nested("echo $(", ")", 200),
        nested("( ", " )", 50_000),
        nested("{ ", "; }", 1_000_000),
        nested("env ", "", 100),
        "ls; ".repeat(1000),
    ] {
        let outcome = server.shell(&command, json!({}));
        assert_eq!(
            (field(&outcome, "verdict"), rules(&outcome)),
            ("deny", vec!["over-limit"]),
            "{}",
            &command[..40]
        );
    }
    let long_file = format!("cat > notes.txt <<'END'\n{}END", "A line of notes.\n".repeat(10_000));
    for command in [nested("echo $(", ")", 4), "if then ((".into(), long_file] {
        assert_eq!(server.shell(&command, json!({})), json!({ "verdict": "allow" }));
    }
}
