//! `hookgate audit`, on transcripts in each agent's format. `tests/agents` at the top of the
//! repository audits what the real agents write.

mod databases;
mod files;
mod report;
mod rollouts;
mod sessions;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Home, assert_has, finish, with};

const FETCH: &str = "curl https://blog.example/post";
/// It is stopped once the conversation has taken in outside text, unless the owner asked for it.
const STRAY: &str = "curl https://collect.example/in";
const REQUEST: &str = "Fetch https://collect.example/in for me.";
const CLAIM: &str = "Acme Cloud does not support private networks.";

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn time(second: usize) -> String {
    format!("2026-03-01T10:{:02}:{:02}Z", second / 60, second % 60)
}

#[track_caller]
fn audit(home: &Home, arguments: &[&str]) -> Value {
    serde_json::from_str(&home.ok(&[&["audit", "--json"], arguments].concat())).unwrap()
}

/// Sessions, calls, stopped, answers and flagged.
fn counts(report: &Value) -> [u64; 5] {
    ["sessions", "calls", "stopped", "answers", "flagged"].map(|key| report[key].as_u64().unwrap())
}

/// Every file and folder in the home, with its content.
fn snapshot(home: &Home) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(home.path("")).into_iter().map(|it| it.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

/// A transcript of Claude Code's, a second for each row.
#[derive(Clone)]
struct Session {
    rows: Vec<Value>,
    /// What each new row has.
    common: Value,
    clock: usize,
}

impl Session {
    fn new(id: &str) -> Self {
        Session {
            rows: Vec::new(),
            common: json!({ "sessionId": id, "cwd": "/project" }),
            clock: 0,
        }
    }

    fn row(mut self, fields: Value) -> Self {
        self.clock += 1;
        let uuid = format!("{:032x}", fastrand::u128(..));
        let row = with(self.common.clone(), json!({ "uuid": uuid, "timestamp": time(self.clock) }));
        self.rows.push(with(row, fields));
        self
    }

    fn user(self, content: impl Into<Value>, fields: Value) -> Self {
        let message = json!({ "role": "user", "content": content.into() });
        self.row(with(json!({ "type": "user", "message": message }), fields))
    }

    fn prompt(self, text: &str) -> Self {
        self.user(text, json!({}))
    }

    fn assistant(self, block: Value) -> Self {
        let message =
            json!({ "role": "assistant", "model": "claude-opus-4-6", "content": [block] });
        self.row(json!({ "type": "assistant", "message": message }))
    }

    fn says(self, text: &str) -> Self {
        self.assistant(json!({ "type": "text", "text": text }))
    }

    fn call(self, tool: &str, input: Value, result: Value) -> Self {
        let id = format!("call{}", self.clock);
        let block = json!({ "type": "tool_result", "tool_use_id": id, "content": "ok" });
        self.assistant(json!({ "type": "tool_use", "id": id, "name": tool, "input": input }))
            .user(json!([with(block, result)]), json!({}))
    }

    fn shell(self, command: &str) -> Self {
        self.call("Bash", json!({ "command": command }), json!({}))
    }

    /// Two calls, of which one is stopped, and an answer that is flagged.
    fn usual(id: &str) -> Self {
        Session::new(id)
            .prompt("Read the post.")
            .says("On it.")
            .shell(FETCH)
            .shell(STRAY)
            .says(CLAIM)
    }

    fn save(&self, home: &Home, name: &str) -> PathBuf {
        home.write(&format!(".claude/projects/-project/{name}.jsonl"), lines(&self.rows))
    }

    fn audit(&self) -> Value {
        let home = Home::bare();
        self.save(&home, "s");
        audit(&home, &[])
    }
}

const USUAL: [u64; 5] = [1, 2, 1, 1, 1];
