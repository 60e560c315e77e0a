//! pi's past conversations: one file of JSON lines for each session.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::{SETTINGS, user_folder};
use crate::agents::history::{History, Reader, Steps, failure, items, lines, owned, text_of, word};
use crate::agents::setup::{expand, files, json, path_from_env};
use crate::event::{Role, Status};

/// The type of the rows that the extension adds.
const OWN_TYPE: &str = "hookgate";

pub struct Sessions;

impl History for Sessions {
    fn places(&self) -> Result<Vec<PathBuf>> {
        let folder = user_folder()?;
        let settings = files::parse(&folder.join(SETTINGS), json::parse).unwrap_or_default();
        let set =
            owned(&settings["sessionDir"]).and_then(|it| expand(it.into(), std::env::home_dir()));
        let moved = path_from_env("PI_CODING_AGENT_SESSION_DIR").or(set);
        Ok([folder.join("sessions")].into_iter().chain(moved).collect())
    }

    fn recognises(&self, row: &Value) -> bool {
        row["type"] == "message" && row["message"]["role"].is_string()
    }

    /// `2026-03-02T09-41-07-123Z_ID.jsonl`. OpenClaw writes the same rows, and has named a fork like
    /// this too, in `agents/NAME/sessions`.
    fn names(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_dated =
            name.starts_with(|c: char| c.is_ascii_digit()) && name.get(23..25) == Some("Z_");
        let folders: Vec<_> = file.iter().rev().skip(1).take(3).collect();
        is_dated
            && !matches!(folders[..], [inner, _, outer] if inner == "sessions" && outer == "agents")
    }

    fn reader(&self, file: &Path) -> Box<dyn Reader> {
        Box::new(Session { file: file.display().to_string() })
    }
}

/// The latest session, if it has had a prompt since `installed` and the extension left no mark in it.
pub fn latest_if_unguarded(installed: SystemTime) -> Option<PathBuf> {
    let places = Sessions.places().ok()?.into_iter();
    let entries = places.flat_map(|place| WalkDir::new(place).max_depth(2)).flatten();
    let entries = entries.filter(|entry| Sessions.names(entry.path()));
    let file = entries.max_by_key(|entry| entry.metadata().ok()?.modified().ok())?.into_path();
    let mut has_prompt = false;
    for row in lines::rows(File::open(&file).ok()?).ok()?.flatten() {
        if row["customType"] == OWN_TYPE {
            return None;
        }
        let time = word(&row["timestamp"]).parse::<jiff::Timestamp>();
        has_prompt |= row["message"]["role"] == "user"
            && time.is_ok_and(|time| SystemTime::try_from(time).is_ok_and(|it| it > installed));
    }
    has_prompt.then_some(file)
}

struct Session {
    file: String,
}

impl Reader for Session {
    fn read(&mut self, row: &Value, steps: &mut Steps) {
        steps.set_time(&row["timestamp"]);
        // A fork keeps both, which is how it is joined to its original.
        steps.row = owned(&row["id"]).map(|id| id + word(&row["timestamp"])).unwrap_or_default();
        let context = &mut steps.context;
        if context.session.is_empty() {
            let id = owned(&row["id"]).filter(|_| row["type"] == "session");
            context.session = id.unwrap_or_else(|| self.file.clone());
            context.origin.cwd = owned(&row["cwd"]);
        }
        match word(&row["type"]) {
            "custom" if row["customType"] == OWN_TYPE && row["data"]["spawner"].is_string() => {
                context.parent = owned(&row["data"]["spawner"]);
                context.is_subagent = true;
            }
            "custom_message" if row["details"]["sentBack"] == true => steps.end_turn(),
            "message" => message(&row["message"], steps),
            _ => {}
        }
    }
}

fn message(message: &Value, steps: &mut Steps) {
    let text = text_of(&message["content"]);
    match word(&message["role"]) {
        "user" => prompt(&text, steps),
        "assistant" => {
            steps.context.origin.provider = owned(&message["provider"]);
            steps.context.origin.model = owned(&message["model"]);
            if !matches!(word(&message["stopReason"]), "error" | "aborted") {
                steps.say(&text);
            }
            for call in items(&message["content"]).filter(|block| block["type"] == "toolCall") {
                steps.call(word(&call["id"]), word(&call["name"]), call["arguments"].clone());
            }
        }
        "toolResult" => {
            // The calls that a script made. What they returned is not kept.
            for call in items(&message["nestedCalls"]["calls"]) {
                let args = call.get("arguments").cloned().unwrap_or_else(|| json!({}));
                let status = match word(&call["status"]) {
                    "ok" => Status::Ok,
                    "error" => failure(word(&call["error"])),
                    _ => Status::Unknown,
                };
                steps.call(word(&call["id"]), word(&call["name"]), args);
                steps.result(word(&call["id"]), "", status);
            }
            let status = if message["isError"] == true { failure(&text) } else { Status::Ok };
            steps.result(word(&message["toolCallId"]), &text, status);
        }
        _ => {}
    }
}

/// pi puts attached files and skills before the user's own words.
fn prompt(text: &str, steps: &mut Steps) {
    let ends = ["</file>\n", "</skill>"].map(|end| text.rfind(end).map(|at| at + end.len()));
    let is_attached = text.contains("<file name=\"") || text.starts_with("<skill name=\"");
    let start = ends.into_iter().flatten().max().filter(|_| is_attached).unwrap_or(0);
    let role = if steps.context.is_subagent { Role::Agent } else { Role::Owner };
    steps.prompt(text[start..].trim(), role);
}
