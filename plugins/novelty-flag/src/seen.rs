//! Which prompts the guard saw. It misses those of a pause, and those from before it was installed.

use hookgate_sdk::ledger;
use hookgate_sdk::state::{self, Scope};

use crate::research::Exchange;

/// For the session, the revision of the latest prompt. For a run, whether the one before its own was seen.
const LATEST: &str = "latest_prompt";
const FOLLOWS_SEEN: &str = "follows_seen";

pub fn note_prompt() {
    let prompts = ledger::session().last(2).prompts();
    let latest: Option<u64> = Scope::Session.get(LATEST);
    // The prompt is built again after a revision.
    if Scope::Run.get::<bool>(FOLLOWS_SEEN).is_none() {
        let follows_seen = matches!(&prompts[..], [before, _] if Some(before.revision) == latest);
        Scope::Run.set(FOLLOWS_SEEN, &follows_seen);
    }
    if let Some(prompt) = prompts.last() {
        Scope::Session.set(LATEST, &prompt.revision);
    }
}

/// Whether nothing shows what was asked: the prompt was missed, or it goes on with one that was.
pub fn is_request_unknown(exchange: &Exchange) -> bool {
    let holds = |fact| state::fact(fact) == Some(true);
    let goes_on = || {
        (holds("mode-classifier.follow_up") || holds("mode-classifier.unsure"))
            && (exchange.request().is_follow_up() || exchange.request().is_revision())
    };
    match Scope::Run.get::<bool>(FOLLOWS_SEEN) {
        Some(follows_seen) => !follows_seen && goes_on(),
        None => true,
    }
}
