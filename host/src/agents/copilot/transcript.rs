//! A session's `events.jsonl`, which has what the payloads leave out. It holds the rows of the
//! session's subagents too. Copilot writes it about a tenth of a second late.

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{SPEC, tools};
use crate::agents::adapter::transcript::{TAIL_BYTES, UnhookedCalls, latest_rows, rows_from};
use crate::agents::history::{items, owned, word};

pub const FOLDER: &str = "session-state";

/// The transcript of the session with this id, which may not be written yet.
pub fn of_session(session: &str) -> Option<PathBuf> {
    let is_name = !session.is_empty() && !session.contains(['/', '.']);
    let folder = SPEC.folder.path().ok().filter(|_| is_name)?.join(FOLDER).join(session);
    folder.is_dir().then(|| folder.join("events.jsonl"))
}

/// Whether `is_written` came true within three seconds.
fn wait_until(is_written: impl Fn() -> bool) -> bool {
    (0..150).any(|_| {
        is_written() || {
            std::thread::sleep(Duration::from_millis(20));
            false
        }
    })
}

/// Waits for the row of the hook that started at `time`, and so for all that came before it.
pub fn has_reached(path: &Path, time: &Value) -> bool {
    let Ok(time) = word(time).parse::<Timestamp>() else { return false };
    let needle = format!("\"timestamp\":{}", time.as_millisecond());
    wait_until(|| own_rows(path, TAIL_BYTES, &needle).next().is_some())
}

/// Waits for the prompt whose hook was the last to run. Only that row lists its attachments.
pub fn await_prompt(path: &Path) {
    let is_of_prompt = |row: &Value| {
        row["type"] == "user.message" || row["data"]["hookType"] == "userPromptSubmitted"
    };
    wait_until(|| {
        let last = own_rows(path, TAIL_BYTES, "\"user").find(is_of_prompt);
        // A prompt that a hook has answered leaves no message.
        last.is_none_or(|row| {
            row["type"] == "user.message" || row["data"]["output"]["handled"] == true
        })
    });
}

/// The latest rows that hold `needle` and are no subagent's, latest first.
fn own_rows(path: &Path, bytes: u64, needle: &str) -> impl Iterator<Item = Value> + use<> {
    latest_rows(path, bytes, needle).into_iter().filter(|row| row["agentId"].is_null())
}

/// Whether the session was forked just before the rows at its end.
pub fn is_fork(path: &Path) -> bool {
    own_rows(path, TAIL_BYTES, "\"fork\"").any(|row| {
        row["data"]["infoType"] == "fork"
            && !word(&row["data"]["message"]).starts_with("Forked this")
    })
}

/// A fork's copy of the history keeps the id that its hooks were given.
pub fn fork_parent(path: &Path, session: &str) -> Option<String> {
    let hooks = own_rows(path, 64 * TAIL_BYTES, "\"hook.start\"");
    hooks.filter_map(|row| owned(&row["data"]["input"]["sessionId"])).find(|id| id != session)
}

/// The arguments of a call that would read the files that came with this row's prompt.
pub fn attached_in(row: &Value) -> Option<Value> {
    let attachments = items(&row["data"]["attachments"]).filter(|_| row["type"] == "user.message");
    let paths: Vec<_> = attachments.filter_map(|it| it["path"].as_str()).collect();
    (!paths.is_empty()).then(|| json!({ "path": paths }))
}

/// No hook is told of an attachment.
pub fn attachments(path: &Path, start: u64) -> Option<UnhookedCalls> {
    let (rows, end) = rows_from(path, start, "\"attachments\"").ok()?;
    let calls = rows.iter().filter_map(|(at, row)| Some((*at, attached_in(row)?))).collect();
    Some(UnhookedCalls { tool: tools::READER, calls, end })
}

/// The model that this row says is in use.
pub fn model_in(row: &Value) -> Option<String> {
    let key = match word(&row["type"]) {
        "session.start" | "session.resume" => "selectedModel",
        "session.model_change" => "newModel",
        "assistant.message" => "model",
        _ => return None,
    };
    owned(&row["data"][key]).filter(|model| model != "auto")
}

pub fn model(path: &Path) -> Option<String> {
    own_rows(path, TAIL_BYTES, "odel\":").find_map(|row| model_in(&row))
}

/// The text with which this row says that a hook has sent the model back.
pub fn send_back_in(row: &Value) -> Option<&str> {
    let data = &row["data"];
    let blocks = data["hookType"] == "agentStop" && data["output"]["decision"] == "block";
    data["output"]["reason"].as_str().filter(|_| blocks)
}

/// Whether some hook has sent the model back with this prompt, and it has not arrived since.
pub fn is_send_back(path: &Path, prompt: &str) -> bool {
    let has_prompt = |row: &Value| {
        let message = row["data"]["content"].as_str().filter(|_| row["type"] == "user.message");
        message.or(send_back_in(row)).is_some_and(|text| text.trim() == prompt.trim())
    };
    own_rows(path, 4 * TAIL_BYTES, "").find(has_prompt).is_some_and(|row| row["type"] == "hook.end")
}

/// What the user reads of a message of the model's. In autopilot, a call holds the last words.
pub fn words_in(message: &Value) -> String {
    let last = items(&message["toolRequests"]).filter(|call| call["name"] == tools::LAST_CALL);
    let parts = [&message["content"]].into_iter().chain(last.map(|it| &it["arguments"]["summary"]));
    parts.filter_map(owned).collect::<Vec<_>>().join("\n\n")
}

/// The answer at which the session has stopped.
pub fn answer(path: &Path) -> Option<String> {
    [TAIL_BYTES, 64 * TAIL_BYTES].into_iter().find_map(|bytes| last_answer(path, bytes))
}

fn last_answer(path: &Path, bytes: u64) -> Option<String> {
    let rows = own_rows(path, bytes, ".message\"");
    let mut messages =
        rows.filter(|row| matches!(word(&row["type"]), "assistant.message" | "user.message"));
    let last = messages.next()?;
    if last["type"] == "user.message" {
        return Some(String::new());
    }
    // A long answer may come in several rows.
    let chunks = last["data"]["chunkIndex"].as_u64().unwrap_or(0) as usize;
    let mut parts: Vec<_> = messages.take(chunks).map(|row| words_in(&row["data"])).collect();
    parts.reverse();
    parts.push(words_in(&last["data"]));
    Some(parts.join("\n\n").trim().into())
}
