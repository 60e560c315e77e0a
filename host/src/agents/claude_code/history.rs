//! Claude Code's past conversations: a file for each session, and one for each of its subagents.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::adapter::ClaudeCode;
use super::{SPEC, workspace};
use crate::agents::adapter::HookAdapter;
use crate::agents::history::{History, Reader, Steps, blocks, items, owned, text_of, word};
use crate::event::{Role, Status};

/// How the text opens that Claude Code writes in the user's name.
const NOT_TYPED: [&str; 5] = [
    "<local-command-",
    "<bash-",
    "<system-reminder>",
    "Caveat: The messages below",
    "This session is being continued from",
];
const INTERRUPTED: &str = "[Request interrupted by user";
/// How the result of a call that was turned down opens, in releases that do not mark it.
const REFUSED: [&str; 3] = ["The user doesn't want to", "Permission to use ", "PreToolUse:"];

pub struct Transcripts;

impl History for Transcripts {
    fn places(&self) -> Result<Vec<PathBuf>> {
        Ok(vec![SPEC.folder.path()?.join("projects")])
    }

    fn recognises(&self, row: &Value) -> bool {
        matches!(word(&row["type"]), "user" | "assistant") && row["message"].is_object()
    }

    fn reader(&self, file: &Path) -> Box<dyn Reader> {
        Box::new(Session { file: file.into(), ..Session::default() })
    }
}

#[derive(Default)]
struct Session {
    file: PathBuf,
    project: Option<PathBuf>,
    /// Where the shell is.
    cwd: Option<String>,
    /// A slash command, which is a prompt only if the model gets it.
    command: Option<String>,
    /// The prompts that the model has scheduled for itself.
    scheduled: BTreeSet<String>,
    /// The call that puts a plan to the user.
    plan_call: Option<String>,
}

impl Reader for Session {
    fn read(&mut self, row: &Value, steps: &mut Steps) {
        let kind = word(&row["type"]);
        // Some releases copy a subagent's rows into its parent's file.
        if row["data"]["type"] == "agent_progress" && row["data"]["message"].is_object() {
            let mut inner = row["data"]["message"].clone();
            ["sessionId", "cwd", "gitBranch"]
                .into_iter()
                .for_each(|key| inner[key] = row[key].clone());
            inner["isSidechain"] = true.into();
            return self.read(&inner, steps);
        }
        if !matches!(kind, "user" | "assistant" | "attachment") {
            return;
        }
        self.locate(row, steps);
        match kind {
            "user" => self.user(row, steps),
            "assistant" => self.assistant(row, steps),
            // A message that arrived while the model was at work.
            _ if row["attachment"]["type"] == "queued_command" && !is_subagents(row) => {
                self.message(&row["attachment"], &row["attachment"]["prompt"], steps);
            }
            _ => {}
        }
    }
}

impl Session {
    fn locate(&mut self, row: &Value, steps: &mut Steps) {
        steps.row = word(&row["uuid"]).into();
        steps.set_time(&row["timestamp"]);
        let context = &mut steps.context;
        let session = owned(&row["sessionId"]).unwrap_or_else(|| self.file.display().to_string());
        if session != context.session {
            let earlier = std::mem::replace(&mut context.session, session);
            context.parent = Some(earlier).filter(|earlier| !earlier.is_empty());
        }
        let forked_from =
            owned(&row["forkedFrom"]["sessionId"]).or(owned(&row["requestSessionId"]));
        context.parent = context.parent.take().or(forked_from).filter(|id| *id != context.session);
        context.checkout.branch = owned(&row["gitBranch"]).filter(|branch| branch != "HEAD");
        context.origin.provider = ClaudeCode.provider().map(String::from);
        context.origin.model.get_or_insert_with(|| ClaudeCode.default_model().unwrap_or("").into());
        if let Some(cwd) = owned(&row["cwd"]).filter(|cwd| self.cwd.as_ref() != Some(cwd)) {
            let project = self.project.get_or_insert_with(|| {
                let project = workspace::stored_in(&self.file, Path::new(&cwd));
                context.origin.folders = Some(ClaudeCode.configured_folders(&project));
                project
            });
            context.origin.cwd =
                Some(workspace::past(project, Path::new(&cwd)).display().to_string());
            self.cwd = Some(cwd);
        }
        if let Some(folders) = ClaudeCode.added_folders(row) {
            context.origin.folders = Some(folders);
        }
    }

    fn user(&mut self, row: &Value, steps: &mut Steps) {
        let content = &row["message"]["content"];
        let results: Vec<_> = items(content).filter(|it| it["type"] == "tool_result").collect();
        if results.is_empty() && !is_subagents(row) && row["isCompactSummary"] != true {
            self.message(row, content, steps);
        }
        for result in results {
            let (id, text) = (word(&result["tool_use_id"]), text_of(&result["content"]));
            let status = status(row, result, &text);
            steps.result(id, &text, status);
            if self.plan_call.take_if(|call| call == id).is_some() && status == Status::Ok {
                steps.command("/plan approve");
            }
        }
    }

    fn message(&mut self, row: &Value, content: &Value, steps: &mut Steps) {
        let opens = |text: &str, opening: &str| text.trim_start().starts_with(opening);
        if blocks(content).any(|text| opens(text, "<local-command-std")) {
            self.command = None;
        }
        let typed = blocks(content).filter(|text| !NOT_TYPED.iter().any(|it| opens(text, it)));
        let text = typed.collect::<Vec<_>>().join("\n");
        let role = match word(&row["origin"]["kind"]) {
            "channel" => Role::Other,
            "" | "human" | "unclassified" if !self.scheduled.contains(text.trim()) => Role::Owner,
            _ => Role::Agent,
        };
        if opens(&text, INTERRUPTED) {
            steps.abort_turn();
        } else if opens(&text, "<command-") {
            let [name, arguments] = ["command-name", "command-args"].map(|tag| within(&text, tag));
            self.command = Some(format!("{name} {arguments}").trim().into());
        } else if !text.trim().is_empty() && (row["isMeta"] != true || role != Role::Owner) {
            self.command = None;
            steps.prompt(&text, role);
        }
    }

    fn assistant(&mut self, row: &Value, steps: &mut Steps) {
        let message = &row["message"];
        // An error, or a stand-in for an answer that never came.
        if message["model"] == "<synthetic>" {
            return;
        }
        steps.context.origin.model = owned(&message["model"]).or(steps.context.origin.model.take());
        if let Some(command) = self.command.take() {
            steps.prompt(&command, Role::Owner);
        }
        if !is_subagents(row) {
            steps.say(&text_of(&message["content"]));
        }
        for call in items(&message["content"]).filter(|block| block["type"] == "tool_use") {
            let (id, tool, mut args) =
                (word(&call["id"]), word(&call["name"]), call["input"].clone());
            match tool {
                "ExitPlanMode" if !is_subagents(row) => self.plan_call = Some(id.into()),
                "ScheduleWakeup" | "CronCreate" => {
                    self.scheduled.insert(word(&args["prompt"]).trim().into());
                }
                _ => {}
            }
            if ClaudeCode.tools_with_workdir().contains(&tool)
                && self.cwd != steps.context.origin.cwd
                && let Some(args) = args.as_object_mut()
            {
                args.insert("workdir".into(), self.cwd.clone().into());
            }
            // Anthropic's ids are unique, and stay the same where a copied row's own may not.
            steps.row = if id.starts_with("toolu_") { id } else { word(&row["uuid"]) }.into();
            steps.call(id, tool, args);
        }
    }
}

/// A subagent's calls belong to its parent's turn. No hook sees its brief or its report.
fn is_subagents(row: &Value) -> bool {
    row["isSidechain"] == true
}

fn status(row: &Value, result: &Value, text: &str) -> Status {
    let details = &row["toolUseResult"];
    if result["is_error"] == true {
        let is_refused =
            row["toolDenialKind"].is_string() || REFUSED.iter().any(|it| text.starts_with(it));
        if is_refused { Status::Blocked } else { Status::Error }
    } else if details["interrupted"] == true {
        Status::Error
    } else if details["backgroundTaskId"].is_string() {
        Status::Unknown
    } else {
        Status::Ok
    }
}

/// What stands between `<tag>` and `</tag>`.
fn within<'a>(text: &'a str, tag: &str) -> &'a str {
    let rest = text.split_once(&format!("<{tag}>")).unwrap_or_default().1;
    rest.rsplit_once(&format!("</{tag}>")).unwrap_or_default().0
}
