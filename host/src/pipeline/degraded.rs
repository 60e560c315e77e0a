//! When the store fails, nothing is known of taint or plan mode and no retry can be counted. So
//! local reads pass, other calls ask, and nothing is sent back.

use hookgate_tools::CallFacts;

use super::footer;
use crate::agents;
use crate::decision::Decision;
use crate::event::{Event, Hook, Role, Status};
use crate::ledger::Call;
use crate::outcome::{Finding, Outcome, Verdict};
use crate::store::{Session, Store};

const RULE: &str = "store-unavailable";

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

/// If the session took in external text while the store was down, records a placeholder external
/// call, so that guards see the taint. Returns whether it did.
pub fn restore_missed_taint(store: &Store, event: &Event, session: &mut Session) -> bool {
    let has_missed = store.missed_taint.take(event);
    if has_missed {
        let tool = "a call made while the store was down".into();
        let facts = CallFacts { tool, external: true, ..CallFacts::default() };
        let status = Some(Status::Unknown);
        session.record_call(Call { facts, status, time: event.millis(), ..Call::default() });
    }
    has_missed
}
