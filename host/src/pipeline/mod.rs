//! One event's way through one generation's guards, as steps that each return a value:
//!
//! 1. `normalize` puts the event into canonical form.
//! 2. `sessions` opens its session, and `run` finds its run.
//! 3. Its hook's module resolves what is known into an `EventContext`, which no later step changes.
//! 4. `chain` runs the guards, and `modes` says how much of each response counts. If one changes a
//!    call, `change` goes back to step 3 with the new arguments.
//! 5. The hook's module concludes the outcome.
//! 6. `commit` writes the session and the log entry, or else `degraded` gives the safe outcome.
//!
//! The pipeline gathers facts and keeps records. All policy is in the guards.

mod allowance;
mod answer;
mod approval;
mod chain;
mod change;
mod command;
mod degraded;
mod difference;
mod footer;
mod host;
mod message;
mod model_notes;
mod modes;
mod normalize;
mod prompt;
mod repository;
mod response;
mod run;
mod sessions;
mod tool_call;
mod unattended;

use std::sync::Arc;

use hookgate_tools::CallFacts;

use self::allowance::Allowance;
pub use self::allowance::TIME_IS_UP;
use self::chain::{ChainResult, Judgment};
pub use self::degraded::{save_missed_taint, store_failure};
use self::host::Host;
pub use self::host::HostStatus;
use self::sessions::Opened;
use crate::decision::Decision;
use crate::event::{Event, Hook};
use crate::generation::Generation;
use crate::outcome::Outcome;
use crate::store::{LogEntry, Note, Session, Store};

/// `unreadable` says why the event cannot be judged, if the caller knows that it cannot.
pub fn decide(
    generation: &Generation,
    store: &Store,
    status: &HostStatus,
    event: Event,
    unreadable: Option<String>,
) -> Decision {
    let host = Host { generation, status, repository: &[], allowance: &Allowance::new(generation) };
    let (mut event, invalid) = normalize::normalize(event);
    let run_was_given = event.run.is_some();
    let refusal = unreadable.or(invalid);
    let call = if refusal.is_none() { prepare(host, &event) } else { None };
    // An ending session writes no ledger, so it must not take up the notes of those that go on.
    if event.hook == Hook::SessionEnd {
        save_missed_taint(store);
    }
    let mut opened = sessions::open(host, store, &event);
    // The store remembers a subagent's parent, for events that leave it out.
    event.parent_session = event.parent_session.or(opened.session.parent().map(str::to_owned));
    let restored = degraded::restore_missed_taint(store, &event, &mut opened.session);

    let Judgment { context, steps, outcome } = match refusal {
        Some(error) => {
            let refusal = Outcome::refusal(Some(event.hook), error);
            ChainResult::default().conclude(host.context(event, None), refusal)
        }
        None => judge(host, event, call, &mut opened.session),
    };
    generation.sandbox.recycle();

    let context = Arc::into_inner(context).expect("every guard has returned");
    let decision = Decision {
        outcome: Outcome { id: context.event.id.clone(), ..outcome.printable() },
        event: context.event,
        run_was_given,
        call: context.call.map(|call| call.facts),
        steps,
        policy: generation.stamp(),
    };
    commit(host, store, opened, restored, decision)
}

/// The outcome of a command that needs only the scope `store`. Nothing is saved or logged.
pub fn rehearse_command(
    generation: &Generation,
    store: &Store,
    event: Event,
) -> anyhow::Result<Outcome> {
    let (status, allowance) = (&HostStatus::default(), &Allowance::new(generation));
    let host = Host { generation, status, repository: &[], allowance };
    let mut session = store.anonymous_session()?;
    let outcome = command::judge(host, normalize::normalize(event).0, &mut session).outcome;
    generation.sandbox.recycle();
    session.take_failure().map_or(Ok(outcome), Err)
}

/// Does what needs no lock on the session, so that its other events do not wait for it. Returns
/// the facts of the event's call, unless they depend on the workspace of its run.
fn prepare(host: Host, event: &Event) -> Option<CallFacts> {
    if !host.status.is_all_paused {
        host.generation.preload(event.hook);
    }
    // Computed on first use, which would otherwise be for the log entry.
    host.generation.policy_hash();
    event.origin.cwd.as_ref().and_then(|_| facts_of(host, event))
}

fn facts_of(host: Host, event: &Event) -> Option<CallFacts> {
    let is_call = matches!(event.hook, Hook::BeforeToolCall | Hook::AfterToolCall);
    is_call.then(|| tool_call::facts_of(host, event))
}

/// `call` has the facts of the event's call, if they are known already.
fn judge(host: Host, event: Event, call: Option<CallFacts>, session: &mut Session) -> Judgment {
    let is_end = matches!(event.hook, Hook::RunEnd | Hook::SessionEnd);
    let mut warnings = if is_end { Vec::new() } else { host.warnings(session) };
    // A prompt may turn out to be a command, and then starts no run.
    let is_prompt = event.hook == Hook::BeforePromptBuild;
    let event = if is_prompt { event } else { run::assign(event, session) };
    let call = call.or_else(|| facts_of(host, &event));
    let (repository, skipped) = if is_end {
        Default::default()
    } else {
        repository::load(host, &event, call.as_ref(), session)
    };
    warnings.extend(skipped);
    let host = Host { repository: &repository, ..host };
    let mut judgment = match event.hook {
        Hook::BeforePromptBuild => prompt::judge(host, event, session),
        Hook::ContextFile => chain::rewrite(host, host.context(event, None), session),
        Hook::BeforeToolCall => {
            tool_call::judge_call(host, event, call.unwrap_or_default(), session)
        }
        Hook::AfterToolCall => {
            tool_call::judge_result(host, event, call.unwrap_or_default(), session)
        }
        Hook::BeforeFinalize => answer::judge(host, event, session),
        Hook::MessageSending => message::judge(host, event, session),
        Hook::Command => command::judge(host, event, session),
        Hook::RunEnd | Hook::SessionEnd => {
            run::end(&event, session);
            ChainResult::default().conclude(host.context(event, None), Outcome::default())
        }
    };
    judgment.outcome.findings.splice(..0, warnings);
    judgment
}

/// Saves the session and logs the decision. If the store has failed at any step, the guards saw
/// only part of the state, so a safe outcome replaces theirs.
fn commit(
    host: Host,
    store: &Store,
    opened: Opened,
    restored: Vec<Note>,
    decision: Decision,
) -> Decision {
    let Opened { mut session, failure } = opened;
    let loses_taint = degraded::loses_taint(&decision, &session);
    let failure = failure.or(session.take_failure()).or_else(|| {
        let entry = LogEntry::new(&decision, session.root(), &host.generation.log);
        session.commit(&entry).err()
    });
    let Some(error) = failure else {
        restored.into_iter().for_each(|note| store.missed_taint.remove(note));
        return decision;
    };
    tracing::warn!("{error:#}");
    let mut outcome = degraded::outcome(&decision, &error, host.status.is_all_paused);
    if loses_taint && let Err(error) = store.missed_taint.note(&decision.event) {
        outcome = degraded::with_unsaved_taint(outcome, &error);
    }
    Decision { outcome, ..decision }
}
