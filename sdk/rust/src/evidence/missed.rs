//! Results that passed while the guard was not running: it was paused, off or not yet installed.

use super::head;
use crate::inbound::{Message, after_preamble};
use crate::ledger::{self, Call};
use crate::state::Scope;
use crate::text::words;
use crate::{Status, phrase_lists};

phrase_lists!("words/resuming.txt");

/// The revision up to which the guard has followed the ledger, and the latest call that it missed.
const KEY: &str = "evidence-missed";

/// For every `after_tool_call` of a guard that uses [`last_missed`].
pub fn follow() {
    let (revision, missed) = load();
    let calls = ledger::session().after(revision).calls();
    if let Some((own, earlier)) = calls.split_last() {
        Scope::Session.set(KEY, &(own.revision, latest(earlier).max(missed)));
    }
}

/// The position of the latest call whose result the model got and this guard did not. The ledger
/// has such a call, so its result's absence from the guard's state proves nothing.
pub fn last_missed() -> Option<u64> {
    let (revision, missed) = load();
    latest(&ledger::session().after(revision).calls()).max(missed)
}

/// If the first prompt on record takes up a conversation that began before hookgate saw it, that
/// prompt's revision.
pub fn taken_up_at() -> Option<u64> {
    let first = ledger::session().after(0).last(1).prompts().pop()?;
    let message = Message::new(head(&first.text, 1000));
    let words = words(head(message.text(), 120));
    let goes_on =
        TAKING_UP.starts(after_preamble(&words)).is_some() || HANDED_OVER.occurs_in(&words);
    goes_on.then_some(first.revision)
}

fn load() -> (u64, Option<u64>) {
    Scope::Session.get(KEY).unwrap_or_default()
}

fn latest(calls: &[Call]) -> Option<u64> {
    let has_ended = |call: &&Call| !matches!(call.status(), Status::Pending | Status::Blocked);
    calls.iter().filter(has_ended).map(|call| call.position).max()
}
