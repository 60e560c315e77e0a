//! What an agent writes to a hook's standard input.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::event::{MAX_EVENT_BYTES, Role, words};
use crate::protocol::repair_surrogates;
use crate::text;

/// A tool's result may be longer than an event: it is shortened, not refused.
const MAX_INPUT_BYTES: usize = 4 * MAX_EVENT_BYTES;

words! {
    /// The agents' own name for a hook.
    Stage {
        /// A conversation was started, resumed, forked, cleared or compacted.
        SessionStart = "SessionStart",
        /// A context file entered the prompt. The reply is ignored.
        InstructionsLoaded = "InstructionsLoaded",
        /// A prompt arrived.
        UserPromptSubmit = "UserPromptSubmit",
        /// A subagent is starting.
        SubagentStart = "SubagentStart",
        /// A tool is about to run.
        PreToolUse = "PreToolUse",
        /// A shell command in a skill's text is about to run. No hook follows it.
        PreSkillShellCommand = "PreSkillShellCommand",
        /// A tool ran.
        PostToolUse = "PostToolUse",
        /// A tool ran and failed.
        PostToolUseFailure = "PostToolUseFailure",
        /// The model has answered.
        Stop = "Stop",
        /// The history is about to be summarised, and no hook will follow that.
        PreCompact = "PreCompact",
        /// A settings file has changed. The user sees nothing of the reply.
        ConfigChange = "ConfigChange",
        /// Any hook that hookgate does not use.
        Other = "Other",
    }
}

impl Stage {
    fn named(name: &str) -> Self {
        Stage::from_word(name).unwrap_or(Stage::Other)
    }

    /// Whether the reply decides if a call runs.
    pub fn is_before_call(self) -> bool {
        matches!(self, Stage::PreToolUse | Stage::PreSkillShellCommand)
    }
}

/// The fields of every stage of every agent.
#[derive(Debug, Deserialize)]
pub struct Payload {
    pub hook_event_name: String,
    pub session_id: Option<String>,
    pub transcript_path: Option<PathBuf>,
    pub cwd: Option<String>,
    /// The project, for a patch that a shell command applies somewhere else.
    pub workspace_cwd: Option<String>,
    prompt_id: Option<String>,
    turn_id: Option<String>,
    /// Set inside a subagent.
    pub agent_id: Option<String>,
    pub permission_mode: Option<String>,
    #[serde(default)]
    pub model: Value,
    /// Why a session started, or who wrote a prompt.
    pub source: Option<String>,
    pub seconds_since_last_response: Option<f64>,
    pub file_path: Option<PathBuf>,
    pub load_reason: Option<String>,
    pub prompt: Option<String>,
    /// The images and documents that came with a prompt.
    #[serde(default)]
    pub attachments: Value,
    pub tool_name: Option<String>,
    #[serde(default)]
    pub tool_input: Value,
    pub tool_use_id: Option<String>,
    #[serde(default)]
    pub tool_response: Value,
    #[serde(default)]
    pub error: Value,
    pub stop_hook_active: Option<bool>,
    pub last_assistant_message: Option<String>,
    #[serde(default)]
    background_tasks: Value,
    /// The fields that only one agent's adapter knows.
    #[serde(flatten)]
    rest: Map<String, Value>,
}

impl Payload {
    /// One of the other fields, or null.
    pub fn field(&self, name: &str) -> &Value {
        self.rest.get(name).unwrap_or(&Value::Null)
    }

    pub fn stage(&self) -> Stage {
        Stage::named(&self.hook_event_name)
    }

    /// The id of the conversation turn, which stays the same when the answer is sent back.
    pub fn run_id(&self) -> Option<&str> {
        self.prompt_id.as_deref().or(self.turn_id.as_deref())
    }

    pub fn model(&self) -> Option<&str> {
        self.model.as_str()
    }

    pub fn tool(&self) -> &str {
        self.tool_name.as_deref().unwrap_or_default()
    }

    /// The ids of the tasks that are still running when the model stops.
    pub fn background_tasks(&self) -> impl Iterator<Item = &str> {
        self.background_tasks
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|task| task["id"].as_str())
    }

    /// Who wrote a prompt. `is_scheduled` says that the model has scheduled one with this text.
    pub fn author(&self, is_scheduled: bool) -> Role {
        match self.source.as_deref() {
            _ if self.agent_id.is_some() => Role::Agent,
            Some("user") => Role::Owner,
            Some("poll_event") => Role::Other,
            Some("sdk") | None if !is_scheduled => Role::Owner,
            _ => Role::Agent,
        }
    }

    /// Whether a question about this call would stop it without reaching the user.
    pub fn never_asks(&self) -> bool {
        self.permission_mode.as_deref() == Some("dontAsk")
            || self.stage() == Stage::PreSkillShellCommand
    }

    /// Whether the agent is in its own plan mode.
    pub fn is_planning(&self) -> bool {
        self.permission_mode.as_deref() == Some("plan")
    }
}

/// The bytes of one call, cut off just past the limit.
pub struct Input(Vec<u8>);

impl Input {
    pub fn read(mut source: impl Read) -> Result<Self> {
        let mut bytes = Vec::with_capacity(4096);
        (&mut source)
            .take(MAX_INPUT_BYTES as u64 + 1)
            .read_to_end(&mut bytes)
            // The rest is drained, since an agent whose write fails would discard the reply.
            .and_then(|_| std::io::copy(&mut source, &mut std::io::sink()))
            .context("cannot read the hook's input")?;
        Ok(Input(bytes))
    }

    pub fn parse(&self) -> Result<Payload> {
        let within = |limit: usize| {
            ensure!(self.0.len() <= limit, "the hook's input is larger than {} MiB", limit >> 20);
            Ok(())
        };
        within(MAX_INPUT_BYTES)?;
        let payload: Payload = serde_json::from_slice(&self.0)
            .or_else(|_| {
                anyhow::Ok(serde_json::from_str(&repair_surrogates(&text::decode(&self.0)?))?)
            })
            .map_err(|error| {
                let is_too_deep = error.to_string().starts_with("recursion limit");
                if is_too_deep {
                    anyhow!("it is nested deeper than the limit of 128")
                } else {
                    error
                }
            })
            .context("cannot read the hook's input")?;
        if !matches!(payload.stage(), Stage::PostToolUse | Stage::PostToolUseFailure) {
            within(MAX_EVENT_BYTES)?;
        }
        Ok(payload)
    }

    /// Input that does not parse, as a payload with nothing but the hook's name. The first match is
    /// safe to use, since agents write this field before any text of the model's.
    pub fn outline(&self) -> Option<Payload> {
        let head = String::from_utf8_lossy(&self.0[..self.0.len().min(64 << 10)]);
        let (_, rest) = head.split_once("\"hook_event_name\"")?;
        let value = rest.trim_start().strip_prefix(':')?.trim_start().strip_prefix('"')?;
        serde_json::from_value(json!({ "hook_event_name": value.split_once('"')?.0 })).ok()
    }
}
