//! The tables of OpenCode 1: `session`, `message` and `part`.

use std::rc::Rc;

use anyhow::Result;
use serde_json::Value;

use super::messages::{call, is_own, prompt, status};
use crate::agents::history::database::Database;
use crate::agents::history::lines::Rows;
use crate::agents::history::{Steps, failure, items, owned, unquoted, word};

/// The latest text that a user typed.
pub const LATEST_PROMPT: &str = "
    SELECT m.session_id, json_extract(m.data, '$.time.created') AS time,
           json_extract(p.data, '$.metadata.hookgate') AS mark
    FROM (SELECT * FROM message ORDER BY rowid DESC LIMIT 5000) m JOIN part p ON p.message_id = m.id
    WHERE json_extract(m.data, '$.role') = 'user' AND json_extract(p.data, '$.type') = 'text'
      AND json_extract(p.data, '$.synthetic') IS NOT 1
    ORDER BY time DESC, mark DESC LIMIT 1";

pub fn is_in(database: &Database) -> Result<bool> {
    Ok(database.has_column("session", "directory")? && database.has_column("part", "message_id")?)
}

/// Each message, with its `parts`.
pub fn rows(database: &Rc<Database>, session: &str) -> Result<Rows> {
    let sql = "SELECT id FROM message WHERE session_id = ?1 ORDER BY time_created, id";
    let (ids, database) = (database.query(sql, [session])?, database.clone());
    Ok(Box::new(ids.into_iter().map(move |row| {
        let data = |sql: &str| -> Option<Vec<Value>> {
            let rows = database.query(sql, [word(&row["id"])]).ok()?;
            Some(rows.iter().map(|row| unquoted(&row["data"])).collect())
        };
        let mut message = data("SELECT data FROM message WHERE id = ?1")?.pop()?;
        let parts = data("SELECT data FROM part WHERE message_id = ?1 ORDER BY id")?;
        message.as_object_mut()?.insert("parts".into(), parts.into());
        Some(message)
    })))
}

pub fn read(message: &Value, steps: &mut Steps) {
    let parts = || items(&message["parts"]);
    let is_shown = |part: &&Value| part["synthetic"] != true && part["ignored"] != true;
    let texts = parts().filter(|part| part["type"] == "text").filter(is_shown);
    let text = texts.map(|part| word(&part["text"])).collect::<Vec<_>>().join("\n");
    if message["role"] == "user" {
        steps.context.origin.provider = owned(&message["model"]["providerID"]);
        steps.context.origin.model = owned(&message["model"]["modelID"]);
        match text.as_str() {
            "" if parts().all(is_own) => steps.end_turn(),
            "" => steps.begin_turn(),
            text => prompt(text, steps),
        }
        return;
    }
    if message["error"].is_null() && message["summary"] != true {
        steps.say(&text);
    }
    for part in parts().filter(|part| part["type"] == "tool") {
        let (id, state) = (word(&part["callID"]), &part["state"]);
        call(id, word(&part["tool"]), &state["input"], steps);
        match word(&state["status"]) {
            "completed" => steps.result(id, word(&state["output"]), status(&state["metadata"])),
            "error" => steps.result(id, word(&state["error"]), failure(word(&state["error"]))),
            _ => {}
        }
    }
}
