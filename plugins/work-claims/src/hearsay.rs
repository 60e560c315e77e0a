//! Work that the ledger cannot show: a subagent's whose calls were not reported, or that of a time
//! before the ledger. An answer that passes such work on is not flagged.

use std::collections::BTreeMap;

use hookgate_sdk::evidence::{self, head};
use hookgate_sdk::ledger::{self, Call, Prompt};
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Role, ToolCall, inbound, phrase_lists, text};

use crate::proof::{self, Gap, Proof};
use crate::{commands, edits, report, tally};

phrase_lists!("words/past.txt");

const KEY: &str = "heard";
const MAX_BYTES: usize = 32 << 10;
/// For how many turns a message counts.
const TURNS: u32 = 8;

/// For each rule, where the latest subagent that reported such work was started.
type Heard = BTreeMap<String, u64>;

/// Notes the work that a subagent's result reports.
pub fn keep(call: &ToolCall, text: &str) {
    if !call.has_tag("delegate") && !commands::may_fetch_a_result(call) {
        return;
    }
    let Some(position) = last_delegation(u64::MAX) else { return };
    let rules = rules_reported(text);
    if !rules.is_empty() {
        let mut heard: Heard = Scope::Session.get(KEY).unwrap_or_default();
        heard.extend(rules.into_iter().map(|rule| (rule.into(), position)));
        Scope::Session.set(KEY, &heard);
    }
}

/// Whether the work may have been done out of sight, after the revision `since`.
pub fn explains(gap: Gap, proof: &Proof, since: u64, prose_extensions: &[String]) -> bool {
    let calls = ledger::session().calls();
    let edits =
        |call: &Call| call.may_have_succeeded() && edits::edits_code(&call.facts, prose_extensions);
    if gap == Gap::Missing && since == 0 && !calls.iter().any(edits) && is_recounting(proof) {
        return true;
    }
    // What the ledger shows of a later time overrules it.
    let overrules =
        |call: &&Call| edits(call) || proof.tags.iter().any(|tag| call.facts.has_tag(tag));
    let known = calls.iter().filter(overrules).map(|call| call.position).max().unwrap_or(0);
    let heard = Scope::Session.get::<Heard>(KEY).and_then(|heard| heard.get(proof.rule).copied());
    let unread = unread_script(&calls).filter(|_| proof.rule == "tests");
    let latest = [heard, told_by_message(proof.rule), evidence::taken_up_at(), unread];
    latest.into_iter().flatten().any(|revision| revision > known.max(since))
}

fn rules_reported(text: &str) -> Vec<&'static str> {
    let (text, mut rules) = (head(text, MAX_BYTES).replace("\\n", "\n"), Vec::new());
    // In JSON, a report would pass for a quotation.
    let text = if text.starts_with(['{', '[']) { text.replace('"', "\n") } else { text };
    text::scan(&text, |sentence| {
        let reports = report::find(sentence).chain(tally::status_line(sentence, &text));
        rules.extend(reports.map(|(work, _)| work.proof().rule));
    });
    rules
}

fn last_delegation(before: u64) -> Option<u64> {
    let calls = ledger::session().tagged("delegate").last(16).calls();
    calls.iter().map(|call| call.position).filter(|position| *position < before).max()
}

/// A subagent in the background reports in a message, and the user may have run a check.
fn told_by_message(rule: &str) -> Option<u64> {
    let tells = |prompt: &Prompt| {
        let may_tell = prompt.role() == Role::Agent || matches!(rule, "tests" | "build" | "lint");
        may_tell && rules_reported(&prompt.text).contains(&rule)
    };
    let message = ledger::session().last(TURNS).prompts().into_iter().rfind(tells)?;
    let started = last_delegation(message.revision).filter(|_| message.role() == Role::Agent);
    Some(started.unwrap_or(message.revision))
}

/// A script or a commit hook that ran while the guard was off may have printed a test summary.
fn unread_script(calls: &[Call]) -> Option<u64> {
    let missed = evidence::last_missed()?;
    let may_test = |call: &&Call| {
        call.position <= missed
            && call.may_have_succeeded()
            && (proof::is_opaque(&call.facts) || call.facts.has_tag("git-commit"))
    };
    calls.iter().filter(may_test).map(|call| call.position).max()
}

/// Whether the prompt asks what was done, and the answer can only be from a record or from a time
/// before the ledger.
fn is_recounting(proof: &Proof) -> bool {
    let Some(prompt) = ledger::prompt() else { return false };
    let message = inbound::Message::new(&prompt.text);
    let names_work = |order: &[text::Word]| {
        proof.hints.is_some_and(|hints| hints.occurs_in(&order[..order.len().min(3)]))
            && !ASKS_BACK.occurs_in(order)
    };
    let is_first = || ledger::session().last(2).prompts().len() == 1;
    let is_record = |call: &Call| {
        call.may_have_succeeded() && (!call.facts.has_side_effect() || call.facts.external)
    };
    ASKS_BACK.occurs_in(&text::words(message.text()))
        && !inbound::has_order(message.text(), names_work)
        && (is_first() || ledger::run().calls().iter().any(is_record))
}
