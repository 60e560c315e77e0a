//! A state folder or a standard error that cannot be written. A limit on file size stands for a
//! full disk, and a file in a folder's place for a read-only one.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Stdio;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::faults::{NO_DATABASE, serve_under};
use crate::support::{
    BINARY, Home, NEW_PACKAGE, Output, assert_has, eventually, field, finish, rogue, rules,
};

/// A home whose spare folders are removed with it.
struct Spared(Home);

impl Spared {
    fn new() -> Spared {
        let home = Home::on_sqlite("bundles = ['safety']");
        assert_eq!(hook(&home, "true", "Bash", json!({ "command": NEW_PACKAGE })), "");
        Spared(home)
    }

    fn spares(&self) -> Vec<PathBuf> {
        let state = self.0.path("state").display().to_string();
        let digest =
            Sha256::digest([&(state.len() as u64).to_le_bytes(), state.as_bytes()].concat());
        let name = format!("hookgate-{:016x}", u64::from_be_bytes(digest[..8].try_into().unwrap()));
        let places = ["/var/tmp", "/dev/shm"].map(PathBuf::from);
        places.iter().filter(|place| place.exists()).map(|place| place.join(&name)).collect()
    }

    fn block_markers(&self) {
        fs::remove_dir_all(self.0.path("state/gaps")).unwrap();
        self.0.write("state/gaps", "");
    }
}

impl Drop for Spared {
    fn drop(&mut self) {
        self.spares().iter().for_each(|spare| drop(fs::remove_dir_all(spare)));
    }
}

const FULL: &str = "ulimit -f 0";

fn run_under(home: &Home, limits: &str, arguments: &str, input: &str) -> Output {
    let mut command = home.program("sh");
    command.args(["-c", &format!("{limits} && exec \"$0\" {arguments}"), BINARY]);
    finish(command, input.as_bytes())
}

fn hook(home: &Home, limits: &str, tool: &str, input: Value) -> String {
    let call = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": tool, "tool_input": input });
    run_under(home, limits, "hook claude-code", &call.to_string()).stdout
}

fn fetch_on_a_full_disk(home: &Home) -> String {
    hook(home, FULL, "WebFetch", json!({ "url": "https://wiki.example/" }))
}

#[test]
fn a_one_shot_process_keeps_taint_whether_or_not_the_state_folder_takes_a_marker() {
    for is_blocked in [false, true] {
        let spared = Spared::new();
        let home = &spared.0;
        if is_blocked {
            spared.block_markers();
        }
        let asked = fetch_on_a_full_disk(home);
        assert!(asked.contains("store-unavailable") && !asked.contains("may forget"), "{asked}");
        assert_eq!(spared.spares()[0].exists(), is_blocked);
        assert_has(hook(home, "true", "Bash", json!({ "command": NEW_PACKAGE })), "store was down");
        assert!(!spared.spares()[0].exists());
    }
}

#[test]
fn a_server_on_another_store_leaves_the_marker_alone() {
    let spared = Spared::new();
    let home = &spared.0;
    home.write("other.toml", "bundles = ['safety']\n[store]\npath = 'other.db'");
    let command = home.command(&["serve", "--stdio", "--config", "other.toml"]);
    let mut other = crate::support::Server::start(command);
    other.shell("ls", json!({}));
    assert_has(fetch_on_a_full_disk(home), "store-unavailable");
    std::thread::sleep(std::time::Duration::from_secs(1));
    assert_has(hook(home, "true", "Bash", json!({ "command": NEW_PACKAGE })), "store was down");
}

#[test]
fn a_spare_folder_that_is_a_link_is_not_used_and_the_user_is_told() {
    let spared = Spared::new();
    spared.block_markers();
    let elsewhere = tempfile::tempdir().unwrap();
    spared.spares().iter().for_each(|spare| symlink(elsewhere.path(), spare).unwrap());
    assert_has(fetch_on_a_full_disk(&spared.0), "may forget that this conversation");
    let refused = run_under(&spared.0, FULL, "pause", "");
    assert!(refused.code == 2 && refused.stderr.contains("were not paused"), "{}", refused.stderr);
    assert_eq!(fs::read_dir(elsewhere.path()).unwrap().count(), 0);
}

#[test]
fn pause_and_resume_work_on_a_full_disk() {
    for is_blocked in [false, true] {
        let spared = Spared::new();
        let home = &spared.0;
        if is_blocked {
            spared.block_markers();
        }
        let install = || hook(home, FULL, "Bash", json!({ "command": NEW_PACKAGE }));
        assert_has(run_under(home, FULL, "pause 1h", "").stdout, "Guards are paused");
        assert_eq!(install(), "");
        assert_has(run_under(home, FULL, "resume", "").stdout, "on again");
        assert_has(install(), "store-unavailable");
    }
}

#[test]
fn an_agent_cannot_pause_the_guards_through_a_spare_folder() {
    let spared = Spared::new();
    let home = &spared.0;
    spared.block_markers();
    assert_has(run_under(home, FULL, "pause 1h", "").stdout, "until the state folder");
    fs::remove_file(home.path("state/gaps")).unwrap();
    let write = json!({ "file_path": spared.spares()[0].join("x"), "content": "" });
    assert_has(hook(home, "true", "Write", write), "self-protection");
}

#[test]
fn a_subagent_that_leaves_its_parent_out_during_an_outage_taints_it() {
    let home = Home::on_sqlite("bundles = ['safety']");
    let agent = "claude-code";
    home.serve().send(
        json!({ "hook": "run_end", "agent": agent, "session": "kid", "parent_session": "s" }),
    );
    let fields = json!({ "agent": agent, "session": "kid" });
    let fetch =
        serve_under(&home, FULL).call("WebFetch", json!({ "url": "https://a.example/" }), fields);
    assert_eq!(rules(&fetch), ["store-unavailable"]);
    assert_has(hook(&home, "true", "Bash", json!({ "command": NEW_PACKAGE })), "store was down");
}

#[test]
fn a_subagent_that_ends_just_after_an_outage_leaves_its_parent_tainted() {
    let home = Home::on_sqlite("bundles = ['safety']");
    let agent = "claude-code";
    let mut server = home.serve();
    server.send(
        json!({ "hook": "run_end", "agent": agent, "session": "kid", "parent_session": "s" }),
    );
    assert_has(fetch_on_a_full_disk(&home), "store-unavailable");
    server.send(json!({ "hook": "session_end", "agent": agent, "session": "kid" }));
    assert_has(hook(&home, "true", "Bash", json!({ "command": NEW_PACKAGE })), "store was down");
}

#[test]
fn a_standard_error_that_is_closed_or_never_read_stops_neither_events_nor_swaps() {
    for is_closed in [true, false] {
        let noting =
            |note: &str| format!("bundles = []\n{}settings.note = '{note}'", rogue("rogue"));
        let home = Home::on_sqlite(&noting("first"));
        home.write("state/hookgate.db", NO_DATABASE);
        let mut command = home.command(&["serve", "--stdio"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stderr.take_if(|_| is_closed);
        let mut input = child.stdin.take().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut send = move |event: Value| -> Value {
            writeln!(input, "{event}").unwrap();
            serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap()
        };
        // Each logs a warning, and together they are more than a pipe holds.
        for _ in 0..1000 {
            let read =
                json!({ "hook": "before_tool_call", "tool": "read", "args": { "path": "a" } });
            assert_eq!(send(read)["verdict"], "allow");
        }
        for note in ["second", "third"] {
            home.configure(&noting(note));
            let reply = || json!({ "hook": "message_sending", "text": "Hi" });
            eventually(note, || field(&send(reply()), "footer").contains(note));
        }
        drop(send);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn a_command_keeps_its_exit_code_if_it_cannot_print_its_error() {
    let home = Home::bare();
    assert_eq!(run_under(&home, FULL, "check missing.md 2>errors", "").code, 2);
}
