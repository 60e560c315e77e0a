//! Opens an event's session. If it names a parent only after its first events, joins it to that
//! parent.

use std::sync::Arc;

use anyhow::Result;
use hookgate_tools::{CallFacts, Effect};

use super::degraded;
use super::host::Host;
use crate::contract::Request;
use crate::event::{Event, Hook, Origin, Role};
use crate::imports::{CallContext, EventContext, HostImports};
use crate::ledger::{Call, Prompt};
use crate::outcome::Verdict;
use crate::store::records::Values;
use crate::store::{History, Session, Store};

pub struct Opened {
    /// Throwaway state, if the store has failed.
    pub session: Session,
    pub failure: Option<anyhow::Error>,
}

pub fn open(host: Host, store: &Store, event: &Event) -> Opened {
    match try_open(host, store, event) {
        Ok(session) => Opened { session, failure: None },
        Err(error) => Opened { session: Session::default(), failure: Some(error) },
    }
}

fn try_open(host: Host, store: &Store, event: &Event) -> Result<Session> {
    let agent = event.agent();
    let Some(id) = event.session.as_deref() else { return store.anonymous_session() };
    let parent_id = event.parent_session.as_deref().filter(|parent| *parent != id);
    let mut session = store.session(agent, id, parent_id)?;
    let Some(parent_id) = parent_id.filter(|_| session.parent().is_none()) else {
        return Ok(session);
    };
    let context = probe_context(host, event);
    let stances = stances(host, &context, &mut session);
    let (child, history, mut parent) = session.into_parent(agent, parent_id)?;
    if parent.root() != Some(&child.root) {
        merge(host, &context, history, stances, &mut parent);
    }
    parent.adopt(&child, parent_id)?;
    store.session(agent, id, None)
}

/// How strict a guard is in one session.
struct Stance {
    /// On a call that might do anything.
    verdict: Verdict,
    /// Its session state, once it has caught up with the ledger.
    values: Option<Values>,
}

/// A call that might do anything, in the event's session and workspace. It is never recorded.
fn probe_context(host: Host, event: &Event) -> Arc<EventContext> {
    let tool = String::from("a call of unknown effect");
    let probe = Event {
        agent: event.agent.clone(),
        session: event.session.clone(),
        tool: Some(tool.clone()),
        time: event.time,
        origin: Origin { cwd: event.origin.cwd.clone(), ..Origin::default() },
        ..Event::new(Hook::BeforeToolCall)
    };
    let facts = CallFacts { tool, effect: Effect::Unknown, ..CallFacts::default() };
    let call = CallContext { facts, fingerprint: String::new(), ignore_key: String::new() };
    host.context(probe, Some(call))
}

/// Each guard's stance, whatever its mode, or nothing where it failed. The session stays as it was.
fn stances(host: Host, context: &Arc<EventContext>, session: &mut Session) -> Vec<Option<Stance>> {
    let stance = |index: usize, session: &mut Session| {
        let guard = &host.generation.guards[index];
        if !guard.hooks.contains(&Hook::BeforeToolCall) {
            return Some(Stance { verdict: Verdict::Allow, values: None });
        }
        let compiled = host.generation.compiled(guard).ok()?;
        let request = Request::ToolCall(&context.call.as_ref()?.facts);
        let lent = std::mem::take(session);
        let place = (index, &guard.policy);
        let imports = HostImports::new(context.clone(), lent, place, "".into(), Arc::default());
        let (imports, called) = compiled.call(imports, guard.policy.limits, request);
        imports.commit(session);
        let verdict = called.result.ok()?.objection.unwrap_or_default().verdict;
        Some(Stance { verdict, values: session.record.values.get(&guard.state_key()).cloned() })
    };
    session.rehearse(|session| (0..context.guards.len()).map(|at| stance(at, session)).collect())
}

/// Adds the child's ledger to the parent's. A guard's two states cannot be merged without knowing
/// what they mean, so the one under which the guard is stricter stays.
fn merge(
    host: Host,
    context: &Arc<EventContext>,
    child: History,
    child_stances: Vec<Option<Stance>>,
    parent: &mut Session,
) {
    let History { calls, prompts, mut record } = child;
    // A guard's state may say how far it has read either ledger, so new entries go above both.
    parent.record.clock = parent.record.clock.max(record.clock);
    for prompt in prompts {
        // Like a subagent's brief, they can taint, but vouch for nothing.
        let role = if prompt.role == Role::Other { Role::Other } else { Role::Agent };
        parent.copy_prompt(Prompt { role, ..prompt });
    }
    for call in calls {
        parent.record_call(Call { position: 0, revision: 0, run: 0, ..call });
    }
    record.notices.iter().for_each(|notice| parent.record.notify(notice));
    parent.record.was_restored |= record.was_restored;

    let both = child_stances.into_iter().zip(stances(host, context, parent));
    for (guard, stances) in context.guards.iter().zip(both) {
        let name = &guard.name;
        match stances {
            (Some(child), Some(own)) if child.verdict > own.verdict => {
                parent.record.values.extend(child.values.map(|new| (guard.state_key.clone(), new)));
                parent.record.notify(&format!(
                    "hookgate: a session joined this one, and its stricter {name} state now holds"
                ));
            }
            // The child's state could hide what the parent's ledger holds.
            (Some(child), Some(own)) if child.verdict < own.verdict => {
                record.values.remove(&guard.state_key);
            }
            (Some(_), Some(_)) => {}
            _ => {
                degraded::record_gap(parent, "a session that joined", context.event.millis());
                parent.record.notify(&format!(
                    "hookgate: {name} failed while a session joined this one, so some of its \
                     state may be lost"
                ));
            }
        }
    }
    for (state_key, values) in record.values {
        parent.record.values.entry(state_key).or_insert(values);
    }
}
