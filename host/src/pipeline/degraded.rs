//! When the store fails, nothing is known of taint or plan mode and no retry can be counted. So
//! local reads pass, other calls ask, and nothing is sent back.

use hookgate_tools::CallFacts;
use jiff::Timestamp;

use super::footer;
use crate::agents;
use crate::decision::Decision;
use crate::event::{Event, Hook, Role, Status};
use crate::ledger::Call;
use crate::outcome::{Finding, Outcome, Verdict};
use crate::store::{Note, Session, Store};

const RULE: &str = "store-unavailable";
const OUTAGE: &str = "a call made while the store was down";

/// What the outcome says of the store, if that failed.
pub fn store_failure(outcome: &Outcome) -> Option<&str> {
    let is_own = |finding: &&Finding| finding.plugin == Finding::HOST && finding.rule == RULE;
    outcome.findings.iter().find(is_own).map(|finding| finding.message.as_str())
}

/// The safe outcome that replaces the decision's.
pub fn outcome(decision: &Decision, error: &anyhow::Error, is_paused: bool) -> Outcome {
    let Decision { event, call, .. } = decision;
    let capabilities = agents::capabilities(event.agent());
    let message = format!("hookgate cannot use {error:#}");
    let mut outcome =
        Outcome { resume: None, facts: Default::default(), ..decision.outcome.clone() };
    outcome.findings.push(Finding::new(Finding::HOST, RULE, &message));
    let is_harmless = is_paused || call.as_ref().is_some_and(CallFacts::is_local_read);
    match event.hook {
        Hook::BeforeToolCall if outcome.verdict == Verdict::Allow && !is_harmless => Outcome {
            verdict: if capabilities.can_ask(event) { Verdict::Ask } else { Verdict::Deny },
            reason: Some(format!(
                "hookgate ({RULE}): This call could not be checked, because {message}. \
                 Mend the store, or run `hookgate pause` in a terminal."
            )),
            args: outcome.args.take().filter(|_| capabilities.can_ask(event)),
            ..outcome
        },
        // An agent that cannot change a reply has its adapter show the finding.
        Hook::MessageSending if capabilities.rewrites.contains(&event.hook) => {
            with_warning(event, outcome)
        }
        Hook::BeforeFinalize => Outcome { verdict: Verdict::Allow, reason: None, ..outcome },
        Hook::Command | Hook::BeforePromptBuild if outcome.text.is_some() => {
            Outcome { text: Some(format!("Nothing was done, because {message}.")), ..outcome }
        }
        _ => outcome,
    }
}

/// Adds a warning to a reply, which would otherwise look as if it had passed every check.
fn with_warning(event: &Event, mut outcome: Outcome) -> Outcome {
    const LINE: &str =
        "[hookgate: the store is down, so this was not fully checked. See `hookgate doctor`.]";
    let text = outcome.text.as_deref().unwrap_or(event.text());
    if event.is_reply() && outcome.verdict == Verdict::Allow && footer::accepts_footer(text) {
        outcome.text = Some(footer::append(text, LINE));
        outcome.footer =
            Some(outcome.footer.take().map_or(LINE.into(), |notes| notes + "\n" + LINE));
    }
    outcome
}

/// Whether this event may have brought in third-party text that the ledger will not show.
pub fn loses_taint(Decision { event, call, .. }: &Decision, session: &Session) -> bool {
    let is_other_sender = event.hook == Hook::BeforePromptBuild && event.role() == Role::Other;
    // Guards know of more sources than the catalogue does, such as downloaded files.
    let brings_text =
        matches!(event.hook, Hook::BeforePromptBuild | Hook::ContextFile | Hook::AfterToolCall);
    is_other_sender
        || call.as_ref().is_some_and(|call| call.external)
        || (brings_text && session.has_new_facts())
}

/// Adds a warning that this event's taint is only in this process's memory.
pub fn with_unsaved_taint(mut outcome: Outcome, error: &anyhow::Error) -> Outcome {
    let message = format!(
        "hookgate may forget that this conversation takes in external content, because {error:#}. \
         Start a new conversation once that is mended."
    );
    tracing::warn!("{message}");
    outcome.reason = outcome.reason.map(|reason| format!("{reason}\n\n{message}"));
    outcome.findings.push(Finding::new(Finding::HOST, Finding::TAINT_UNSAVED, message));
    outcome
}

/// Records a placeholder for history that may have held external text, so that guards see the taint.
pub fn record_gap(session: &mut Session, what: &str, time: i64) {
    let facts = CallFacts { tool: what.into(), external: true, ..CallFacts::default() };
    session.record_call(Call { facts, status: Some(Status::Unknown), time, ..Call::default() });
}

/// Records a gap if any session of this root took in external text while the store was down.
/// Returns the notes that say so, to be removed after the commit.
pub fn restore_missed_taint(store: &Store, event: &Event, session: &mut Session) -> Vec<Note> {
    if !session.is_durable() {
        return Vec::new();
    }
    store.missed_taint.reserve();
    let mut notes = Vec::from_iter(store.missed_taint.pending());
    notes.retain(|note| {
        note.is_about(event)
            || note.session().is_some_and(|(agent, id)| session.shares_root_with(&agent, &id))
    });
    if !notes.is_empty() {
        record_gap(session, OUTAGE, event.millis());
    }
    notes
}

/// Records every session's missed taint, without waiting for its next event. What fails stays noted.
pub fn save_missed_taint(store: &Store) {
    for note in store.missed_taint.pending() {
        if !store.missed_taint.is_own(&note) {
            continue;
        }
        let Some((agent, id)) = note.session() else { continue };
        let Ok(mut session) = store.session(&agent, &id, None) else { continue };
        // An event may have recorded it meanwhile, and the owner may then have cleared it.
        if store.missed_taint.pending().contains(&note) {
            record_gap(&mut session, OUTAGE, Timestamp::now().as_millisecond());
            if session.commit_unlogged().is_ok() {
                store.missed_taint.remove(note);
            }
        }
    }
}
