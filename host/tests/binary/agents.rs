//! `hook`, `install`, `uninstall` and `doctor`, with no agent installed. `tests/agents` at the top
//! of the repository runs the real ones.

mod cursor;
mod doctor;
mod failures;
mod hook;
mod install;
mod profiles;
mod settings_files;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::support::{BINARY, NEW_PACKAGE, assert_has, copy_binary, with};

const HOOK_AGENTS: [&str; 2] = ["claude-code", "codex"];

/// A scratch home folder, whose name is awkward for a shell.
struct User {
    home: PathBuf,
    _root: tempfile::TempDir,
}

impl User {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let home = root.path().canonicalize().unwrap().join("it's \"my\" $HOME");
        fs::create_dir_all(home.join("project")).unwrap();
        User { home, _root: root }
    }

    fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.home.join("project"));
        command.env("HOME", &self.home).env("PATH", "/usr/bin:/bin");
        command.env("HOOKGATE_HOME", self.home.join("hookgate"));
        command.env("HOOKGATE_CACHE", crate::support::shared_cache());
        command
    }

    fn hookgate(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(BINARY);
        command.args(arguments);
        command
    }

    /// The exit code, and all that was printed.
    fn run(&self, arguments: &[&str]) -> (i32, String) {
        let output = feed(self.hookgate(arguments), b"");
        (
            output.status.code().unwrap(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    }

    fn ok(&self, arguments: &[&str]) -> String {
        let (code, printed) = self.run(arguments);
        assert_eq!(code, 0, "{arguments:?}: {printed}");
        printed
    }

    fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.home.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.home.join(name)).unwrap()
    }

    fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} lacks {old}");
        self.write(name, self.read(name).replacen(old, new, 1));
    }

    /// A payload of session `s` and turn `t`, unless `fields` says otherwise.
    fn payload(&self, stage: &str, fields: Value) -> Value {
        let cwd = self.home.join("project");
        let ids =
            json!({ "session_id": "s", "turn_id": "t", "cwd": cwd, "hook_event_name": stage });
        with(ids, fields)
    }

    /// The reply to one hook call; null for silence.
    fn hook(&self, agent: &str, stage: &str, fields: Value) -> Value {
        self.send(agent, self.payload(stage, fields).to_string().as_bytes())
    }

    fn send(&self, agent: &str, input: &[u8]) -> Value {
        reply(feed(self.hookgate(&["hook", agent]), input))
    }

    fn say(&self, agent: &str, prompt: &str) -> Value {
        self.hook(agent, "UserPromptSubmit", json!({ "prompt": prompt, "turn_id": prompt }))
    }

    /// The permission decision on a shell command; null for none.
    fn shell(&self, agent: &str, command: &str) -> Value {
        decision(&self.hook(agent, "PreToolUse", bash(command)))
    }
}

fn bash(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command }, "tool_use_id": command })
}

fn decision(reply: &Value) -> Value {
    reply["hookSpecificOutput"]["permissionDecision"].clone()
}

/// How each agent is told that a call needs the owner.
fn question(agent: &str) -> &'static str {
    if agent == "codex" { "deny" } else { "ask" }
}

fn feed(mut command: Command, input: &[u8]) -> Output {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap();
    // A program that is missing reads nothing.
    let _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}

/// What a hook printed. It always exits 0, with one JSON object or nothing.
fn reply(output: Output) -> Value {
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    if output.stdout.is_empty() {
        Value::Null
    } else {
        serde_json::from_slice(&output.stdout).unwrap()
    }
}
