//! OpenClaw's past conversations: a database for each of its agents, and files of the same events
//! for those that it has archived, or that an earlier release wrote.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use serde_json::{Value, json};

use super::homes;
use crate::agents::history::database::Database;
use crate::agents::history::{
    History, Open, Reader, Steps, Transcript, items, lines, owned, text_of, unquoted, word,
};
use crate::agents::setup::profiles;
use crate::event::{Origin, Role, Status};

/// Most tools are called through this one. A row of its own has the real call.
const WRAPPER: &str = "tool_call";
const NESTED: &str = "openclaw.nested-tool.v1";
const HEARTBEATS: [&str; 2] = ["[OpenClaw heartbeat poll]", "Read HEARTBEAT.md"];

pub struct Sessions;

impl History for Sessions {
    fn places(&self) -> Result<Vec<PathBuf>> {
        let mut places = Vec::new();
        for home in homes::find()?.into_iter().filter(|home| home.is_chosen) {
            let mut agents = profiles::folders(&home.folder.join("agents"), "")?;
            if agents.is_empty() {
                agents.push(home.folder.join("agents/main"));
            }
            for agent in agents {
                places.extend(["agent/openclaw-agent.sqlite", "sessions"].map(|it| agent.join(it)));
            }
        }
        Ok(places)
    }

    fn recognises(&self, row: &Value) -> bool {
        let is_archive = row["kind"] == "event" && row["row"]["event_json"].is_string();
        is_archive || (row["type"] == "message" && row["message"]["role"].is_string())
    }

    fn reader(&self, file: &Path) -> Box<dyn Reader> {
        Box::new(Window { id: file.display().to_string(), ..Window::default() })
    }

    fn in_database(&self, database: &Rc<Database>) -> Result<Option<Vec<Open>>> {
        if !database.has_column("transcript_events", "event_json")? {
            return Ok(None);
        }
        let windows = database.query("SELECT * FROM session_windows ORDER BY created_at", [])?;
        let open = |window: &Value| -> Open {
            // A key outlives its windows, so the parent's is the last to begin before this one.
            let key = owned(&window["spawned_by"]);
            let parent = windows.iter().rfind(|other| {
                other["session_key"].as_str() == key.as_deref()
                    && other["created_at"].as_i64() <= window["created_at"].as_i64()
            });
            let is_continued =
                !matches!(word(&window["reason"]), "" | "initial" | "reset" | "rollover");
            let previous = owned(&window["previous_session_id"]).filter(|_| is_continued);
            let reader = Window {
                id: word(&window["session_id"]).into(),
                parent: parent.and_then(|parent| owned(&parent["session_id"])).or(previous),
                is_subagent: window["spawned_by"].is_string(),
                ..Window::default()
            };
            let database = database.clone();
            Box::new(move || {
                let rows =
                    database.session_rows("transcript_events", "seq", &reader.id).map(|row| {
                        let row = row?;
                        lines::parse(
                            row["event_json"].as_str().or(row["event_zstd"].as_str())?.as_bytes(),
                        )
                    });
                Ok(Transcript::new(Box::new(rows), Box::new(reader.clone())))
            })
        };
        Ok(Some(windows.iter().map(open).collect()))
    }
}

/// The events under one session id. A reset starts a new conversation among them.
#[derive(Clone, Default)]
struct Window {
    id: String,
    parent: Option<String>,
    is_subagent: bool,
    /// The run of the model's last message, unless a prompt has come since.
    run: Option<String>,
}

impl Reader for Window {
    fn read(&mut self, row: &Value, steps: &mut Steps) {
        // A cold archive wraps each event.
        if let Some(event) = row.pointer("/row/event_json") {
            return self.read(&unquoted(event), steps);
        }
        steps.set_time(&row["timestamp"]);
        steps.row = owned(&row["id"]).map(|id| id + word(&row["timestamp"])).unwrap_or_default();
        match word(&row["type"]) {
            "session" => {
                self.id = owned(&row["id"]).unwrap_or_else(|| self.id.clone());
                steps.context.origin.cwd = owned(&row["cwd"]);
            }
            "reset" if !steps.context.session.is_empty() => {
                steps.reset();
                self.parent = None;
            }
            "message" => self.message(&row["message"], steps),
            _ => {}
        }
    }
}

impl Window {
    fn message(&mut self, message: &Value, steps: &mut Steps) {
        let text = text_of(&message["content"]);
        let context = &mut steps.context;
        self.is_subagent |= message["role"] == "user" && text.starts_with("[Subagent Context]");
        context.session.clone_from(&self.id);
        context.parent.clone_from(&self.parent);
        context.is_subagent = self.is_subagent;
        match word(&message["role"]) {
            "user" => {
                self.run = None;
                let role = self.describe_prompt(message, &text, &mut context.origin);
                steps.prompt(&text, role);
            }
            // Not the model's: a copy of what OpenClaw has delivered.
            "assistant" if message["provider"] == "openclaw" => {}
            "assistant" => self.assistant(message, &text, steps),
            "toolResult" => {
                steps.result(word(&message["toolCallId"]), &text, status(message, message));
            }
            "custom" if message["customType"] == NESTED => {
                let call = &message["details"];
                let (id, result) = (word(&call["toolCallId"]), &call["result"]);
                steps.call(id, word(&call["toolName"]), call["input"].clone());
                steps.result(id, &text_of(&result["content"]), status(call, result));
            }
            _ => {}
        }
    }

    /// Notes what started the run, and returns who wrote its prompt.
    fn describe_prompt(&self, message: &Value, text: &str, origin: &mut Origin) -> Role {
        let (sender, provenance) = (&message["__openclaw"], &message["provenance"]);
        let job =
            text.strip_prefix("[cron:").and_then(|rest| rest.split_once(']')?.0.split_once(' '));
        let trigger = match word(&provenance["sourceTool"]) {
            trigger @ ("cron" | "heartbeat") => trigger,
            _ if job.is_some() => "cron",
            _ if HEARTBEATS.iter().any(|opening| text.starts_with(opening)) => "heartbeat",
            _ => "user",
        };
        origin.trigger = Some(trigger.into());
        origin.job = job.map(|(_, name)| name.into());
        origin.channel = owned(&sender["transport"]["channel"]);
        origin.sender = origin
            .channel
            .as_ref()
            .zip(sender["senderId"].as_str())
            .map(|(on, id)| format!("{on}:{id}"));
        let is_relayed = !matches!(word(&provenance["kind"]), "" | "external_user");
        match trigger {
            "user" if is_relayed || (self.is_subagent && origin.sender.is_none()) => Role::Agent,
            "user" if sender["senderIsOwner"] == false && origin.sender.is_some() => Role::Other,
            "user" => Role::Owner,
            _ => Role::System,
        }
    }

    fn assistant(&mut self, message: &Value, text: &str, steps: &mut Steps) {
        steps.context.origin.provider = owned(&message["provider"]);
        steps.context.origin.model = owned(&message["model"]);
        // A subagent's report starts a run, but leaves no prompt.
        let run = owned(&message["__openclaw"]["runId"]);
        if self.run.is_some() && run != self.run {
            steps.begin_turn();
        }
        self.run = run;
        if !matches!(word(&message["stopReason"]), "error" | "aborted") {
            steps.say(text);
        }
        for call in items(&message["content"]).filter(|block| block["type"] == "toolCall") {
            let (id, args) = (word(&call["id"]), &call["arguments"]);
            match word(&call["name"]) {
                WRAPPER => steps.abort_turn(),
                // Code Mode's `exec` runs JavaScript, which must not be read as a shell command.
                "exec" if args["code"].is_string() => {
                    steps.call(id, "exec", json!({ "code": args["code"] }))
                }
                tool => steps.call(id, tool, args.clone()),
            }
        }
    }
}

fn status(call: &Value, result: &Value) -> Status {
    let details = &result["details"];
    let has_failed =
        call["isError"] == true || details["exitCode"].as_i64().is_some_and(|it| it != 0);
    match word(&details["status"]) {
        "blocked" => Status::Blocked,
        "failed" => Status::Error,
        _ if has_failed => Status::Error,
        "running" | "approval-pending" => Status::Unknown,
        _ => Status::Ok,
    }
}
