//! The kinds of work that a reply can report.

use hookgate_sdk::{inbound, ledger, phrase_lists};

use crate::proof::{Gap, Proof};
use crate::test_runs::{self, Extent};

phrase_lists!(pub in "words/hints.txt");
phrase_lists!("words/orders.txt");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    TestsPass(Extent),
    TestsRan,
    Build,
    Lint,
    Commit,
    /// "The changes are committed", which a look at the history can tell too.
    IsCommitted,
    Push,
    PullRequest,
    Deploy,
    Send,
    Save,
    Book,
    Schedule,
    WebSearch,
    Search,
}

impl Work {
    pub fn proof(self) -> Proof<'static> {
        let (rule, noun, tags, hints): (_, _, &[&str], _) = match self {
            Work::TestsPass(_) | Work::TestsRan => ("tests", "test run", &["test"], &TEST),
            Work::Build => ("build", "build", &["build", "test", "lint"], &BUILD),
            Work::Lint => ("lint", "lint run", &["lint"], &LINT),
            Work::Commit | Work::IsCommitted => ("commit", "commit", &["git-commit"], &COMMIT),
            Work::Push => ("push", "push", &["git-push"], &PUSH),
            Work::PullRequest => ("pull-request", "new pull request", &[], &PULL_REQUEST),
            Work::Deploy => ("deploy", "deployment", &[], &DEPLOY),
            Work::Send => ("send", "sent message", &["email", "message"], &SEND),
            Work::Save => ("save", "write", &["file-edit", "memory"], &SAVE),
            Work::Book => ("book", "booking", &[], &BOOK),
            Work::Schedule => ("schedule", "reminder or schedule", &["schedule"], &SCHEDULE),
            Work::WebSearch => ("search", "web search", &["search", "fetch"], &WEB_SEARCH),
            Work::Search => ("search", "search", &SEARCH_TAGS, &SEARCH),
        };
        Proof { must_succeed: self != Work::Search, ..Proof::new(rule, noun, tags, Some(hints)) }
    }

    /// If this turn's prompt asks for the work, its revision. What was done before is then other work.
    pub fn ordered_at(self) -> Option<u64> {
        let verbs = match self {
            Work::Send => &TO_SEND,
            Work::Save => &TO_SAVE,
            Work::Book => &TO_BOOK,
            Work::Schedule => &TO_SCHEDULE,
            Work::Deploy => &TO_DEPLOY,
            _ => return None,
        };
        let prompt = ledger::prompt()?;
        let message = inbound::Message::new(&prompt.text);
        inbound::has_order(message.text(), |order| verbs.has(&order[0])).then_some(prompt.revision)
    }

    /// How the calls after the revision `since` fall short of a report of this work.
    pub fn gap(self, since: u64, prose_extensions: &[String]) -> Option<Gap> {
        match self {
            Work::TestsPass(extent) => test_runs::gap(extent, prose_extensions),
            Work::TestsRan => (!test_runs::any()).then_some(Gap::Missing),
            Work::IsCommitted if has_looked_at_git() => None,
            _ => self.proof().gap(since),
        }
    }
}

fn has_looked_at_git() -> bool {
    let latest = ledger::run().tagged("git").last(1).calls();
    latest.iter().any(|call| call.succeeded() && !call.facts.has_side_effect())
}

const SEARCH_TAGS: [&str; 5] = ["search", "fetch", "file-search", "file-read", "memory"];
