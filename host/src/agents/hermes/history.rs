//! Hermes's past conversations: each profile's database, or what `hermes sessions export` wrote.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use jiff::Timestamp;
use serde_json::Value;

use super::homes;
use crate::agents::history::database::Database;
use crate::agents::history::{
    History, Open, Reader, Steps, Transcript, items, owned, text_of, unquoted, word,
};
use crate::event::{Origin, Role, Status};

/// How the messages open that Hermes writes in the user's name to start a turn.
const RELAYED: [&str; 3] =
    ["[IMPORTANT: Background process", "[ASYNC DELEGATION", "[Continuing toward"];
/// Those that start none: summaries, and nudges.
const NOT_TYPED: [&str; 5] = [
    "[CONTEXT COMPACTION",
    "[CONTEXT SUMMARY]",
    "[System: ",
    "[Your active task list",
    "[IMPORTANT: MCP servers",
];

pub struct Sessions;

impl History for Sessions {
    fn places(&self) -> Result<Vec<PathBuf>> {
        let homes = homes::find()?.into_iter().filter(|home| home.is_chosen);
        Ok(homes.map(|home| home.folder.join("state.db")).collect())
    }

    fn recognises(&self, row: &Value) -> bool {
        row["messages"].is_array() && row["started_at"].is_number()
    }

    fn reader(&self, _: &Path) -> Box<dyn Reader> {
        Box::new(Messages::default())
    }

    fn in_database(&self, database: &Rc<Database>) -> Result<Option<Vec<Open>>> {
        let columns = [("sessions", "parent_session_id"), ("messages", "tool_calls")];
        for (table, column) in columns {
            if !database.has_column(table, column)? {
                return Ok(None);
            }
        }
        let open = |session: &Value| -> Open {
            let (database, id) = (database.clone(), word(&session["id"]).to_owned());
            Box::new(move || {
                let session = database.query("SELECT * FROM sessions WHERE id = ?1", [&id])?;
                let messages = database.session_rows("messages", "id", &id);
                let rows = session.into_iter().map(Some).chain(messages);
                Ok(Transcript::new(Box::new(rows), Box::new(Messages::default())))
            })
        };
        Ok(Some(database.query("SELECT id FROM sessions", [])?.iter().map(open).collect()))
    }
}

/// Reads a session's row, and then those of its messages.
#[derive(Default)]
struct Messages {
    /// Who writes the session's prompts.
    role: Option<Role>,
    /// Compaction and `/branch` copy messages under new ids and times. So one is known by the call
    /// before it.
    last_call: Option<String>,
}

impl Reader for Messages {
    fn read(&mut self, row: &Value, steps: &mut Steps) {
        if row["role"].is_string() {
            return self.message(row, steps);
        }
        self.session(row, steps);
        items(&row["messages"]).for_each(|message| self.message(message, steps));
    }
}

impl Messages {
    fn session(&mut self, session: &Value, steps: &mut Steps) {
        steps.end_turn();
        let (id, source) = (word(&session["id"]), word(&session["source"]));
        // Only the command line fills in the column.
        let mut prompt = word(&session["system_prompt"]).lines();
        let stated = prompt.find_map(|line| line.strip_prefix("Current working directory: "));
        let job = id.strip_prefix("cron_").and_then(|rest| rest.rsplitn(3, '_').last());
        let context = &mut steps.context;
        context.session = id.into();
        context.parent = owned(&session["parent_session_id"]);
        context.is_subagent = source == "subagent";
        context.checkout.branch = owned(&session["git_branch"]);
        context.origin = Origin {
            trigger: Some(if source == "cron" { "cron" } else { "user" }.into()),
            job: job.map(String::from),
            channel: owned(&session["source"]),
            model: owned(&session["model"]),
            cwd: owned(&session["cwd"]).or(stated.map(String::from)),
            ..Origin::default()
        };
        self.last_call = None;
        self.role = match source {
            "cron" => Some(Role::System),
            "subagent" | "curator" => Some(Role::Agent),
            _ if source.contains("webhook") || source == "homeassistant" => Some(Role::Other),
            _ => None,
        };
    }

    fn message(&mut self, message: &Value, steps: &mut Steps) {
        let micros = message["timestamp"].as_f64().map(|seconds| (seconds * 1e6) as i64);
        let context = &mut steps.context;
        context.time = micros.and_then(|it| Timestamp::from_microsecond(it).ok()).or(context.time);
        let conversation = context.parent.as_ref().filter(|_| !context.is_subagent);
        let conversation = conversation.unwrap_or(&context.session).clone();
        steps.row = format!("{conversation} {}", self.last_call.as_deref().unwrap_or_default());
        let text = match word(&message["content"]).strip_prefix("\0json:") {
            Some(parts) => text_of(&unquoted(&parts.into())),
            None => text_of(&message["content"]),
        };
        let opens = |openings: &[&str]| openings.iter().any(|opening| text.starts_with(opening));
        match word(&message["role"]) {
            "tool" => steps.result(word(&message["tool_call_id"]), &text, status(&text)),
            "user" if opens(&NOT_TYPED) => {}
            // What others in a group said, without addressing the bot.
            "user" if message["observed"] == 1 => steps.prompt(&text, Role::Other),
            "user" if opens(&RELAYED) => steps.prompt(&text, Role::Agent),
            "user" => steps.prompt(&text, self.role.unwrap_or(Role::Owner)),
            "assistant" => {
                if !opens(&NOT_TYPED) {
                    steps.say(&text);
                }
                steps.row = conversation;
                for call in items(&unquoted(&message["tool_calls"])) {
                    let (id, function) = (word(&call["id"]), &call["function"]);
                    steps.call(id, word(&function["name"]), unquoted(&function["arguments"]));
                    self.last_call = Some(id.into());
                }
            }
            _ => {}
        }
    }
}

fn status(result: &str) -> Status {
    let fields = unquoted(&result.into());
    // A call that a plugin or the user has stopped gets nothing but an error.
    let is_only_error =
        fields["error"].is_string() && fields.as_object().is_some_and(|it| it.len() == 1);
    if fields["status"] == "blocked" || is_only_error {
        Status::Blocked
    } else if fields["exit_code"].as_i64().is_some_and(|code| code != 0)
        || fields["error"].is_string()
    {
        Status::Error
    } else if fields["pid"].is_null() {
        Status::Ok
    } else {
        Status::Unknown
    }
}
