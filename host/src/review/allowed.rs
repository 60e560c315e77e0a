//! The approvals that outlive a conversation. A guard keeps them, so they are read and changed
//! through its own commands.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::builtin_guards::{ALLOWED, ALLOWED_CHANGED, LIST_ALLOWED, REVOKE};
use crate::event::{Event, Hook, Role};
use crate::outcome::Outcome;
use crate::pipeline;
use crate::runtime::Runtime;

/// What a command about the list has answered.
pub(crate) struct Reply {
    pub text: String,
    /// Whether it was to change the list, and did not.
    pub is_refusal: bool,
}

impl Reply {
    pub fn of(outcome: Outcome) -> Result<Reply> {
        let changed = outcome.facts.get(ALLOWED_CHANGED);
        if changed.is_none() && !outcome.facts.contains_key(ALLOWED) {
            let failure = outcome.findings.into_iter().next_back().map(|finding| finding.message);
            match outcome.error.or(failure) {
                Some(problem) => bail!(problem),
                None => bail!("no guard in force keeps such a list: load the bundle `safety`"),
            }
        }
        let is_refusal = changed.is_some_and(|changed| changed == false);
        Ok(Reply { text: outcome.text.unwrap_or_default(), is_refusal })
    }
}

fn command(text: String) -> Event {
    let mut event = Event::new(Hook::Command);
    event.session = Some("hookgate-allow".into());
    event.origin.sender = Some("review-page".into());
    event.origin.sender_role = Some(Role::Owner);
    event.text = Some(text);
    event
}

/// The guard's list. Looking at it leaves nothing in the log.
pub(super) fn list(runtime: &Runtime) -> Result<Value> {
    let (generation, store) = (runtime.generation(), runtime.store());
    let outcome = pipeline::rehearse_command(&generation, &store, command(LIST_ALLOWED.into()))?;
    let list = outcome.facts.get(ALLOWED).cloned();
    Reply::of(outcome)?;
    list.context("the guard did not give its list")
}

/// Returns the guard's reply.
pub(super) fn revoke(runtime: &Runtime, code: &str) -> Result<String> {
    // With no code, the command would take whichever entry came last.
    let is_code = !code.is_empty() && code.chars().all(|c| c.is_ascii_alphanumeric());
    ensure!(is_code, "that is not the code of an approval");
    let reply = Reply::of(runtime.dispatch(command(format!("{REVOKE} {code}"))))?;
    ensure!(!reply.is_refusal, reply.text);
    Ok(reply.text)
}
