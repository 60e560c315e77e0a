//! What an agent tells hookgate. `docs/protocol.md` is the reference for the JSON form.

use std::fmt;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The largest event, in bytes of JSON.
pub const MAX_EVENT_BYTES: usize = 16 << 20;

/// Declares an enum that is a fixed word in JSON, TOML and the contract.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident { $($(#[$meta:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum $name { $($(#[$meta])* #[serde(rename = $word)] $variant,)* }

        // Not every such enum uses all of these.
        #[allow(dead_code)]
        impl $name {
            /// Every value, in order.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word for this value.
            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            /// The value for this word.
            pub fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|value| value.as_str() == word)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}
pub(crate) use words;

words! {
    /// A point around the model where guards run.
    Hook {
        /// A message has arrived.
        BeforePromptBuild = "before_prompt_build",
        /// A workspace file is about to enter the prompt.
        ContextFile = "context_file",
        /// The model wants to call a tool.
        BeforeToolCall = "before_tool_call",
        /// A tool call has ended.
        AfterToolCall = "after_tool_call",
        /// The model has answered, and can still be sent back.
        BeforeFinalize = "before_finalize",
        /// A message is about to be delivered.
        MessageSending = "message_sending",
        /// Somebody typed a command.
        Command = "command",
        /// The turn is over.
        RunEnd = "run_end",
        /// The history was really discarded. Never for an exit, restart or compaction.
        SessionEnd = "session_end",
    }
}

words! {
    /// Who wrote a prompt.
    Role {
        /// The person whom the agent works for.
        Owner = "owner",
        /// Another member of a chat.
        Other = "other",
        /// A subagent's brief or report.
        Agent = "agent",
        /// A schedule.
        System = "system",
    }
}

words! {
    /// How a tool call ended.
    Status {
        /// It ran and succeeded.
        Ok = "ok",
        /// It failed.
        Error = "error",
        /// It never ran.
        Blocked = "blocked",
        /// It ran, and the agent does not say how that went.
        Unknown = "unknown",
    }
}

words! {
    /// The owner's answer to a question about a call.
    Approval {
        /// Yes, this time.
        Once = "once",
        /// Yes, for the rest of the session. Each guard says which later calls that covers.
        Session = "session",
        /// No.
        Refused = "refused",
    }
}

words! {
    /// Whose instruction led to a tool call, for callers that track it.
    Source {
        /// The user's.
        User = "user",
        /// The agent's own.
        Agent = "agent",
        /// Third-party text.
        ExternalContent = "external_content",
    }
}

words! {
    /// What an outgoing message is. Only a reply gets a footer.
    MessageKind {
        /// The agent's answer in the conversation.
        Reply = "reply",
        /// The answer to a command.
        CommandReply = "command_reply",
        /// A message that the agent sends to somebody else.
        ThirdParty = "third_party",
    }
}

/// The circumstances of a run. An event inherits from its run what it leaves out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Origin {
    /// What started the run: `user`, `heartbeat`, `cron`, `manual`, or any other word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trigger: Option<String>,
    /// The scheduled job's name or id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// Who wrote, such as `telegram:42`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender: Option<String>,
    /// What the sender is to the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sender_role: Option<Role>,
    /// Where the conversation takes place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub channel: Option<String>,
    /// The model's provider.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// The model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The workspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<String>,
    /// The other folders that the user has added to the project in the agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folders: Option<Vec<String>>,
}

impl Origin {
    /// Fills in what is missing here from `run`.
    pub(crate) fn inherit(&mut self, run: &Origin) {
        // A different sender does not inherit the run's role.
        let is_another = self.sender.is_some() && run.sender.is_some() && self.sender != run.sender;
        self.sender_role =
            self.sender_role.or(if is_another { Some(Role::Other) } else { run.sender_role });
        for (field, inherited) in [
            (&mut self.trigger, &run.trigger),
            (&mut self.job, &run.job),
            (&mut self.sender, &run.sender),
            (&mut self.channel, &run.channel),
            (&mut self.provider, &run.provider),
            (&mut self.model, &run.model),
            (&mut self.cwd, &run.cwd),
        ] {
            if field.is_none() {
                field.clone_from(inherited);
            }
        }
        if self.folders.is_none() {
            self.folders.clone_from(&run.folders);
        }
    }
}

/// What a transcript says of the workspace's repository at the time of a past event.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Checkout {
    pub branch: Option<String>,
    /// The URL of `origin`.
    pub remote: Option<String>,
}

/// One call of one hook. Start from [`Event::new`] and set the fields that the hook has.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// Echoed in the outcome.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<Value>,
    /// Which hook this is.
    pub hook: Hook,
    /// Picks the tool catalogue and the capabilities; `generic` if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    /// The conversation. Without one, state is thrown away.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// The turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<String>,
    /// The session that this one is a subagent, fork or resumption of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent_session: Option<String>,
    /// When it happened; now if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<Timestamp>,
    /// The circumstances of the run.
    #[serde(flatten)]
    pub origin: Origin,
    /// The message, file, result, answer or command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// A context file's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The tool's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The tool's arguments.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub args: Value,
    /// Joins a call's two events.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    /// Whose instruction led to the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Source>,
    /// The model's stated reason for the call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<String>,
    /// How the call ended; `ok` if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Status>,
    /// The owner's answer, if the call was asked about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<Approval>,
    /// What an outgoing message is; a reply if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_kind: Option<MessageKind>,
    /// Whether the agent can ask the user right now, in place of its usual capability.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub can_ask: Option<bool>,
    /// Whether the agent can send the model back right now, in place of its usual capability.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub can_revise: Option<bool>,
    /// Whether the caller runs the call with the outcome's `args`. If not, a call that a guard wants
    /// changed is denied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub can_change_args: Option<bool>,
    /// Whether the caller gives the model the outcome's `model_notes`. If not, they wait for the next
    /// prompt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub can_tell_model: Option<bool>,
    /// Whether work that the model started for this request is still running, so that this answer
    /// may not be its last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub awaits_work: Option<bool>,
    #[serde(skip)]
    pub(crate) checkout: Checkout,
}

impl Event {
    /// An event with nothing but its hook.
    pub fn new(hook: Hook) -> Self {
        Event {
            id: None,
            hook,
            agent: None,
            session: None,
            run: None,
            parent_session: None,
            time: None,
            origin: Origin::default(),
            text: None,
            name: None,
            tool: None,
            args: Value::Null,
            call_id: None,
            source: None,
            reasoning: None,
            status: None,
            approval: None,
            message_kind: None,
            can_ask: None,
            can_revise: None,
            can_change_args: None,
            can_tell_model: None,
            awaits_work: None,
            checkout: Checkout::default(),
        }
    }

    /// The agent's name.
    pub fn agent(&self) -> &str {
        self.agent.as_deref().unwrap_or("generic")
    }

    /// The text, or nothing.
    pub fn text(&self) -> &str {
        self.text.as_deref().unwrap_or_default()
    }

    /// The sender's role: as given, or as the trigger and the parent session imply.
    pub fn role(&self) -> Role {
        match (self.origin.sender_role, self.origin.trigger.as_deref()) {
            (Some(role), _) => role,
            _ if self.parent_session.is_some() => Role::Agent,
            (None, None | Some("user")) => Role::Owner,
            _ => Role::System,
        }
    }

    /// Its time, in milliseconds since 1970.
    pub(crate) fn millis(&self) -> i64 {
        self.time.unwrap_or_default().as_millisecond()
    }

    /// Whether a person is there to answer a question.
    pub(crate) fn is_attended(&self) -> bool {
        matches!(self.origin.trigger.as_deref(), None | Some("user" | "manual" | "resume"))
    }

    /// A caller must say that it can, since one that predates `args` would run the call unchanged.
    pub(crate) fn can_change_args(&self) -> bool {
        self.hook == Hook::BeforeToolCall && self.can_change_args == Some(true)
    }

    pub(crate) fn can_tell_model(&self) -> bool {
        matches!(self.hook, Hook::BeforeToolCall | Hook::AfterToolCall)
            && self.can_tell_model == Some(true)
    }

    /// Whether an outgoing message is the reply to the sender. Only a reply gets a footer.
    pub(crate) fn is_reply(&self) -> bool {
        self.message_kind.is_none_or(|kind| kind == MessageKind::Reply)
    }

    /// A required field that is missing. Without it, the hook would check nothing and pass.
    pub(crate) fn missing_field(&self) -> Option<&'static str> {
        match self.hook {
            Hook::BeforeToolCall | Hook::AfterToolCall => self.tool.is_none().then_some("tool"),
            Hook::RunEnd | Hook::SessionEnd => None,
            _ => self.text.is_none().then_some("text"),
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.tool.as_ref().or(self.name.as_ref()) {
            Some(subject) => write!(f, "{} {subject}", self.hook),
            None => write!(f, "{}", self.hook),
        }
    }
}
