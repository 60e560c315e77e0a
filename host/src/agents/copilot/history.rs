//! Copilot's past conversations: a file for each session, with the rows of its subagents.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::adapter::SEND_BACK;
use super::{SPEC, tools, transcript};
use crate::agents::history::{Call, History, Reader, Steps, items, owned, word};
use crate::event::{Role, Status};

pub struct Sessions;

impl History for Sessions {
    fn places(&self) -> Result<Vec<PathBuf>> {
        Ok(vec![SPEC.folder.path()?.join(transcript::FOLDER)])
    }

    fn recognises(&self, row: &Value) -> bool {
        let kinds = ["session.start", "user.message", "assistant.message"];
        kinds.contains(&word(&row["type"]))
            && row["data"].is_object()
            && row.get("parentId").is_some()
    }

    fn reader(&self, file: &Path) -> Box<dyn Reader> {
        Box::new(Session { file: file.into(), ..Session::default() })
    }
}

#[derive(Default)]
struct Session {
    file: PathBuf,
    /// What a hook last sent the model back with.
    send_back: Option<String>,
    /// A hook has answered the prompt in the model's place.
    is_handled: bool,
    /// The tool of each call that has no result yet, by the call's id.
    running: BTreeMap<String, String>,
}

impl Reader for Session {
    fn read(&mut self, row: &Value, steps: &mut Steps) {
        let data = &row["data"];
        // A subagent's calls are replayed in its parent's turn.
        let is_own = row["agentId"].is_null() && data["parentToolCallId"].is_null();
        self.locate(row, is_own, steps);
        match word(&row["type"]) {
            "user.message" if is_own => {
                self.message(data, steps);
                if let Some(args) = transcript::attached_in(row) {
                    let (id, tool) = (steps.row.clone(), tools::READER.into());
                    steps.add_call(Call { id: id.clone(), tool, args, is_hooked: false });
                    steps.result(&id, "", Status::Ok);
                }
            }
            "assistant.message" => self.assistant(data, is_own, steps),
            "tool.execution_complete" => self.result(data, steps),
            "abort" if is_own => steps.abort_turn(),
            "hook.end" if is_own && data["hookType"] == "userPromptSubmitted" => {
                self.is_handled = data["output"]["handled"] == true;
            }
            "hook.end" if is_own && let Some(reason) = transcript::send_back_in(row) => {
                self.send_back = Some(reason.trim().into());
            }
            _ => {}
        }
    }
}

impl Session {
    fn locate(&self, row: &Value, is_own: bool, steps: &mut Steps) {
        steps.row = word(&row["id"]).into();
        steps.set_time(&row["timestamp"]);
        let (data, context) = (&row["data"], &mut steps.context);
        if context.session.is_empty() {
            let id = owned(&data["sessionId"]).filter(|_| row["type"] == "session.start");
            context.session = id.unwrap_or_else(|| self.file.display().to_string());
        }
        let place = match word(&row["type"]) {
            _ if !is_own => return,
            "session.start" | "session.resume" => &data["context"],
            "session.context_changed" => data,
            _ => &Value::Null,
        };
        if let Some(cwd) = owned(&place["cwd"]) {
            context.origin.cwd = Some(cwd);
            context.checkout.branch = owned(&place["branch"]);
        }
        context.origin.model = transcript::model_in(row).or(context.origin.model.take());
    }

    fn message(&mut self, message: &Value, steps: &mut Steps) {
        let (text, source) = (word(&message["content"]).trim(), word(&message["source"]));
        let is_send_back = self.send_back.take_if(|reason| reason == text).is_some();
        if is_send_back || source.starts_with("skill-") || text.starts_with(SEND_BACK) {
            return;
        }
        let is_typed = matches!(source, "" | "user") && message["isAutopilotContinuation"] != true;
        steps.prompt(text, if is_typed { Role::Owner } else { Role::Agent });
    }

    fn assistant(&mut self, message: &Value, is_own: bool, steps: &mut Steps) {
        for call in items(&message["toolRequests"]) {
            let (id, arguments) = (word(&call["toolCallId"]), tools::arguments(&call["arguments"]));
            let tool = match (call["mcpServerName"].as_str(), call["mcpToolName"].as_str()) {
                (Some(server), Some(tool)) => tools::of_server(server, tool),
                _ => word(&call["name"]).into(),
            };
            steps.call(id, &tool, arguments);
            self.running.insert(id.into(), tool);
        }
        let mut calls = items(&message["toolRequests"]);
        if is_own && !self.is_handled && calls.all(|call| call["name"] == tools::LAST_CALL) {
            steps.say(&transcript::words_in(message));
        }
    }

    fn result(&mut self, data: &Value, steps: &mut Steps) {
        let (id, error) = (word(&data["toolCallId"]), &data["error"]);
        let text =
            word(if error.is_null() { &data["result"]["content"] } else { &error["message"] });
        let tool = self.running.remove(id).unwrap_or_default();
        let status = match word(&error["code"]) {
            "denied" | "rejected" => Status::Blocked,
            _ if data["success"] != true => Status::Error,
            _ if tools::is_command(&tool) => tools::command_status(text),
            _ => Status::Ok,
        };
        steps.result(id, if tools::echoes_answer(&tool) { "" } else { text }, status);
    }
}
