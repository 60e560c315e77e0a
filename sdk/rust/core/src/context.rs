//! The event being handled, and where it stands.

pub use crate::vocabulary::{Source, Trigger};
use crate::{Mode, Role, host};

/// A field of the event by its name in the protocol, inherited from the run if it was left out.
pub fn field(name: &str) -> Option<String> {
    host::field(name)
}

/// A field that holds JSON. One of another shape must not read as absent.
pub(crate) fn json<T: serde::de::DeserializeOwned>(name: &str) -> Option<T> {
    let value = serde_json::from_str(&field(name)?);
    Some(value.unwrap_or_else(|error| panic!("{name}: {error}")))
}

/// What started the run: `user`, `heartbeat`, `cron`…
pub fn trigger() -> Option<String> {
    field("trigger")
}

/// [`trigger`] as a type. A run that names none was started by a user.
pub fn started_by() -> Trigger {
    trigger().map_or(Trigger::User, |word| Trigger::parse(&word))
}

/// Who wrote the prompt.
pub fn sender() -> Option<String> {
    field("sender")
}

/// `owner`, `other`, `agent` or `system`.
pub fn sender_role() -> String {
    field("sender_role").unwrap_or_else(|| "owner".into())
}

/// [`sender_role`] as a type.
pub fn role() -> Role {
    Role::parse(&sender_role())
}

/// Who asked for the tool call, if the agent says so.
pub fn source() -> Source {
    field("source").map_or(Source::Unknown, |word| Source::parse(&word))
}

/// Whether the message being sent is the model's reply: no command's, and not for a third party.
pub fn is_reply() -> bool {
    field("message_kind").is_none_or(|kind| kind == "reply")
}

/// The model's provider.
pub fn provider() -> Option<String> {
    field("provider")
}

/// The model.
pub fn model() -> Option<String> {
    field("model")
}

/// The workspace.
pub fn cwd() -> Option<String> {
    field("cwd")
}

/// The tool call's arguments; null outside the tool hooks.
pub fn args() -> serde_json::Value {
    field("args").and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default()
}

/// Whether a condition of the contract holds, such as `can-rewrite` or `own-heartbeat`.
pub fn holds(condition: &str) -> bool {
    host::holds(condition)
}

/// Whether the run and its prompt are known. If not, an empty ledger proves nothing.
pub fn run_known() -> bool {
    holds("run-known")
}

/// Whether a person is there to answer.
pub fn attended() -> bool {
    holds("attended")
}

/// Whether a revision would be passed on right now.
pub fn can_revise() -> bool {
    holds("can-revise")
}

/// The event's time, in milliseconds since 1970.
pub fn time() -> u64 {
    host::time()
}

/// How often this run's answer has been sent back so far.
pub fn attempt() -> u32 {
    host::attempt()
}

/// The guard's mode for this event.
pub fn mode() -> Mode {
    match host::mode().as_str() {
        "enforce" => Mode::Enforce,
        "annotate" => Mode::Annotate,
        _ => Mode::Observe,
    }
}
