//! The tables of OpenCode 2: `session_v2`, `session_message` and, in some releases, `session_part`.

use std::rc::Rc;

use anyhow::Result;
use serde_json::Value;

use super::messages::{call, is_own, prompt, status};
use crate::agents::history::database::Database;
use crate::agents::history::lines::Rows;
use crate::agents::history::{Steps, failure, items, owned, text_of, unquoted, word};
use crate::event::Role;

/// The latest prompt.
pub const LATEST_PROMPT: &str = "
    SELECT session_id, json_extract(data, '$.time.created') AS time,
           json_extract(data, '$.metadata.hookgate') AS mark
    FROM session_message WHERE type = 'user' ORDER BY time_created DESC LIMIT 1";

pub fn is_in(database: &Database) -> Result<bool> {
    database.has_column("session_v2", "directory")
}

/// Each message, with its `type` and all its `content`.
pub fn rows(database: &Rc<Database>, session: &str) -> Result<Rows> {
    let has_parts = database.has_column("session_part", "ordinal")?;
    let (rows, database) =
        (database.session_rows("session_message", "seq", session), database.clone());
    Ok(Box::new(rows.map(move |row| {
        let row = row?;
        let mut message = unquoted(&row["data"]);
        let fields = message.as_object_mut()?;
        fields.insert("type".into(), row["type"].clone());
        if has_parts {
            let sql = "SELECT type, data FROM session_part WHERE message_id = ?1 ORDER BY ordinal";
            for stored in database.query(sql, [word(&row["id"])]).ok()? {
                let mut part = unquoted(&stored["data"]);
                part.as_object_mut()?.insert("type".into(), stored["type"].clone());
                fields
                    .entry("content")
                    .or_insert(Value::Array(Vec::new()))
                    .as_array_mut()?
                    .push(part);
            }
        }
        Some(message)
    })))
}

pub fn read(message: &Value, steps: &mut Steps) {
    match word(&message["type"]) {
        "synthetic" if is_own(message) => steps.end_turn(),
        "user" if is_own(message) => steps.begin_turn(),
        "user" if message["metadata"]["schedule"].is_object() => {
            steps.prompt(word(&message["text"]), Role::Agent);
        }
        "user" => prompt(word(&message["text"]), steps),
        "idle" => steps.begin_turn(),
        "assistant" => assistant(message, steps),
        _ => {}
    }
}

fn assistant(message: &Value, steps: &mut Steps) {
    steps.context.origin.provider = owned(&message["model"]["providerID"]);
    steps.context.origin.model = owned(&message["model"]["id"]);
    let parts =
        |kind: &'static str| items(&message["content"]).filter(move |part| part["type"] == kind);
    if message["error"].is_null() {
        steps.say(&parts("text").map(|part| word(&part["text"])).collect::<Vec<_>>().join("\n"));
    }
    for part in parts("tool") {
        let (id, state) = (word(&part["id"]), &part["state"]);
        call(id, word(&part["name"]), &unquoted(&state["input"]), steps);
        let error = word(&state["error"]["message"]);
        match word(&state["status"]) {
            "completed" => {
                steps.result(id, &text_of(&state["content"]), status(&state["metadata"]))
            }
            "error" => steps.result(id, error, failure(error)),
            _ => {}
        }
    }
}
