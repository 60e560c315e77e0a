//! Plans and calls that wait for the owner. An answer is the owner's own chat command, so it goes
//! through the same guards and into the same log.

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::builtin_guards::{APPROVE_PLAN, PLAN_GUARD, REJECT_PLAN};
use crate::event::{Event, Hook, Role};
use crate::runtime::Runtime;
use crate::text;

#[derive(Serialize)]
pub(super) struct Pending {
    /// A digest of what the page shows, so that a plan that has since changed cannot be approved.
    id: String,
    agent: String,
    session: String,
    text: String,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Kind {
    Plan { number: u64 },
    Call { code: String, tool: String, reason: String },
}

#[derive(Deserialize)]
pub(super) struct Answer {
    id: String,
    approve: bool,
    #[serde(default)]
    feedback: String,
}

pub(super) fn list(runtime: &Runtime) -> Result<Vec<Pending>> {
    let store = runtime.store();
    let generation = runtime.generation();
    let mut pending = Vec::new();
    if let Some(guard) = generation.guards.iter().find(|guard| guard.name == PLAN_GUARD) {
        for state in store.sessions_where(&guard.state_key(), "state", "pending")? {
            let plan = state.fact("plan").unwrap_or_default();
            let text = plan.as_str().unwrap_or_default().to_owned();
            let number = state.fact("number").and_then(|number| number.as_u64()).unwrap_or(0);
            let id = text::digest(&[&state.agent, &state.session, &number.to_string(), &text]);
            pending.push(Pending {
                id,
                agent: state.agent,
                session: state.session,
                text,
                kind: Kind::Plan { number },
            });
        }
    }
    pending.extend(store.pending_codes()?.into_iter().map(|call| Pending {
        id: text::digest(&[&call.code, &call.fingerprint]),
        agent: call.agent,
        session: call.session,
        text: call.summary,
        kind: Kind::Call { code: call.code, tool: call.tool, reason: call.reason },
    }));
    Ok(pending)
}

/// Returns the command's reply.
pub(super) fn answer(runtime: &Runtime, answer: &Answer) -> Result<String> {
    let find = || anyhow::Ok(list(runtime)?.into_iter().find(|item| item.id == answer.id));
    let item =
        find()?.context("This is no longer pending: it was answered, changed or has expired.")?;
    let (verb, state) =
        if answer.approve { ("approve", "approved") } else { ("reject", "rejected") };
    let feedback = if answer.approve { "" } else { answer.feedback.trim() };
    let command = match &item.kind {
        Kind::Plan { number } if answer.approve => format!("{APPROVE_PLAN} {number}"),
        Kind::Plan { .. } => format!("{REJECT_PLAN} {feedback}"),
        Kind::Call { code, .. } => format!("/hookgate {verb} {code} {feedback}"),
    };
    let mut event = Event::new(Hook::Command);
    event.text = Some(command.trim_end().into());
    event.agent = Some(item.agent);
    event.session = Some(item.session);
    event.origin.sender = Some("review-page".into());
    event.origin.sender_role = Some(Role::Owner);

    let outcome = runtime.dispatch(event);
    if let Some(error) = outcome.error {
        bail!(error);
    }
    let took_effect = match item.kind {
        Kind::Plan { .. } => {
            outcome.facts.get(&format!("{PLAN_GUARD}.state")).is_some_and(|now| now == state)
        }
        Kind::Call { .. } => find()?.is_none(),
    };
    let reply = outcome.text.unwrap_or_default();
    ensure!(took_effect, "It was not {state}. {reply}");
    Ok(reply)
}
