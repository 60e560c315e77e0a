//! Plans and calls that wait for the owner. An answer is the owner's own chat command, so it goes
//! through the same guards and into the same log.

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::builtin_guards::{
    APPROVE_PLAN, APPROVE_PLAN_WITH_CHANGE, DEFAULT_PLAN_TIMEOUT, PLAN_GUARD, PLAN_TIME,
    PLAN_TIMEOUT, REJECT_PLAN,
};
use crate::event::{Event, Hook, Role};
use crate::runtime::Runtime;
use crate::store::approvals::LIFETIME_MS;
use crate::store::clock::{self, DAY_MS};
use crate::text;

const MAX_FEEDBACK_BYTES: usize = 8 << 10;

#[derive(Serialize)]
pub(super) struct Pending {
    /// A digest of what the page shows, so that a plan that has since changed cannot be approved.
    id: String,
    agent: String,
    session: String,
    text: String,
    time: Option<Timestamp>,
    /// From then on it cannot be answered.
    deadline: Option<Timestamp>,
    timed_out: bool,
    #[serde(flatten)]
    kind: Kind,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Kind {
    Plan {
        number: u64,
    },
    /// `entry` is the call's place in the log, which has more of its text.
    Call {
        code: String,
        tool: String,
        reason: String,
        entry: Option<i64>,
    },
}

#[derive(Deserialize)]
pub(super) struct Answer {
    id: String,
    approve: bool,
    #[serde(default)]
    feedback: String,
}

fn time(millis: Option<i64>) -> Option<Timestamp> {
    Timestamp::from_millisecond(millis?).ok()
}

/// How many can still be answered.
pub(super) fn count(runtime: &Runtime) -> Result<usize> {
    Ok(gather(runtime)?.iter().filter(|item| !item.timed_out).count())
}

/// With `timed_out`, it also has the plans that did so in the last day, and still block their tools.
pub(super) fn list(runtime: &Runtime, timed_out: bool) -> Result<Vec<Pending>> {
    let mut pending = gather(runtime)?;
    let yesterday = time(Some(clock::now() - DAY_MS));
    pending.retain(|item| !item.timed_out || (timed_out && item.deadline > yesterday));
    pending.sort_by_key(|item| (item.timed_out, item.time));
    for item in &mut pending {
        if let Kind::Call { code, entry, .. } = &mut item.kind {
            *entry = runtime.store().entry_with_code(code)?;
        }
    }
    Ok(pending)
}

fn gather(runtime: &Runtime) -> Result<Vec<Pending>> {
    let store = runtime.store();
    let generation = runtime.generation();
    let mut pending = Vec::new();
    if let Some(guard) = generation.guards.iter().find(|guard| guard.name == PLAN_GUARD) {
        let settings: Value = serde_json::from_str(&guard.policy.settings)?;
        let timeout = settings[PLAN_TIMEOUT].as_i64().unwrap_or(DEFAULT_PLAN_TIMEOUT);
        for state in store.sessions_where(&guard.state_key(), "state", "pending")? {
            let plan = state.fact("plan").unwrap_or_default();
            let text = plan.as_str().unwrap_or_default().to_owned();
            let number = state.fact("number").and_then(|number| number.as_u64()).unwrap_or(0);
            let id = text::digest(&[&state.agent, &state.session, &number.to_string(), &text]);
            let proposed = state.value(PLAN_TIME.0).and_then(|value| value[PLAN_TIME.1].as_i64());
            let deadline = proposed.filter(|_| timeout > 0);
            let deadline = deadline.map(|at| at.saturating_add(timeout.saturating_mul(1000)));
            pending.push(Pending {
                id,
                agent: state.agent,
                session: state.session,
                text,
                time: time(proposed),
                deadline: time(deadline),
                timed_out: deadline.is_some_and(|deadline| deadline <= clock::now()),
                kind: Kind::Plan { number },
            });
        }
    }
    pending.extend(store.pending_codes()?.into_iter().map(|call| Pending {
        id: text::digest(&[&call.code, &call.fingerprint]),
        agent: call.agent,
        session: call.session,
        text: call.summary,
        time: time(Some(call.time)),
        deadline: time(Some(call.time + LIFETIME_MS)),
        timed_out: false,
        kind: Kind::Call { code: call.code, tool: call.tool, reason: call.reason, entry: None },
    }));
    Ok(pending)
}

/// Returns the command's reply.
pub(super) fn answer(runtime: &Runtime, answer: &Answer) -> Result<String> {
    let find = || anyhow::Ok(gather(runtime)?.into_iter().find(|item| item.id == answer.id));
    let item =
        find()?.context("This is no longer pending: it was answered, changed or has expired.")?;
    ensure!(!item.timed_out, "This plan has timed out. Ask the agent to put it forward again.");
    let feedback = answer.feedback.trim();
    ensure!(feedback.len() <= MAX_FEEDBACK_BYTES, "The feedback is over 8 KiB.");
    let (command, state) = match (&item.kind, answer.approve) {
        (Kind::Plan { number }, true) if feedback.is_empty() => {
            (format!("{APPROVE_PLAN} {number}"), "approved")
        }
        (Kind::Plan { .. }, true) => (format!("{APPROVE_PLAN_WITH_CHANGE} {feedback}"), "edited"),
        (Kind::Plan { .. }, false) => (format!("{REJECT_PLAN} {feedback}"), "rejected"),
        (Kind::Call { code, .. }, true) => (format!("/hookgate approve {code}"), "approved"),
        (Kind::Call { code, .. }, false) => {
            (format!("/hookgate reject {code} {feedback}"), "rejected")
        }
    };
    let mut event = Event::new(Hook::Command);
    event.text = Some(command.trim_end().into());
    event.agent = Some(item.agent.clone());
    event.session = Some(item.session.clone());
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
    if let Kind::Call { code, .. } = &item.kind
        && answer.approve
        && !feedback.is_empty()
        && !runtime.store().add_feedback(&item.agent, &item.session, code, feedback)?
    {
        return Ok(format!(
            "{reply}\nThe agent had already gone on, so tell it your feedback yourself."
        ));
    }
    Ok(reply)
}
