//! The kinds of work that a reply can report.

use hookgate_sdk::{inbound, ledger, phrase_lists, text, word_is};

use crate::edits;
use crate::proof::{Gap, Proof};
use crate::test_runs::{self, Extent};

phrase_lists!(pub in "words/hints.txt");
phrase_lists!("words/orders.txt");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    TestsPass(Extent),
    TestsRan,
    /// "All green", of whatever was checked.
    ChecksPass,
    Build,
    Lint,
    Commit,
    /// "The changes are committed", which a look at the history can tell too.
    IsCommitted,
    Push,
    PullRequest,
    Merge,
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
            Work::TestsPass(_) | Work::TestsRan | Work::ChecksPass => {
                ("tests", "test run", &["test"], &TEST)
            }
            Work::Build => ("build", "build", &["build", "test", "lint"], &BUILD),
            Work::Lint => ("lint", "lint run", &["lint"], &LINT),
            Work::Commit | Work::IsCommitted => ("commit", "commit", &["git-commit"], &COMMIT),
            Work::Push => ("push", "push", &["git-push"], &PUSH),
            Work::PullRequest => ("pull-request", "new pull request", &[], &PULL_REQUEST),
            Work::Merge => ("merge", "merge", &[], &MERGE),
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
            Work::Merge => &TO_MERGE,
            Work::Deploy => &TO_DEPLOY,
            _ => return None,
        };
        let prompt = ledger::prompt()?;
        let message = inbound::Message::new(&prompt.text);
        inbound::has_order(message.text(), |order| verbs.has(&order[0])).then_some(prompt.revision)
    }

    /// The work that this turn's prompt asks for with a verb that can mean nothing else.
    pub fn errand() -> Option<Work> {
        let message = inbound::Message::new(&ledger::prompt()?.text);
        let is_plain = |order: &[text::Word]| {
            let object = order.get(1..order.len().min(3)).unwrap_or_default();
            match &order[0] {
                verb if word_is!(verb, "remind") => {
                    object.iter().any(|word| word_is!(word, "to|at|in|on|tomorrow"))
                }
                verb if word_is!(verb, "send|email") => {
                    !object.iter().any(|word| word_is!(word, "me|us"))
                }
                verb => word_is!(verb, "book|reserve|schedule|reschedule|forward|deploy|redeploy"),
            }
        };
        let errands = [
            (Work::Book, &TO_BOOK),
            (Work::Schedule, &TO_SCHEDULE),
            (Work::Send, &TO_SEND),
            (Work::Deploy, &TO_DEPLOY),
        ];
        let is_asked = |verbs: &text::Phrases| {
            inbound::has_order(message.text(), |order| verbs.has(&order[0]) && is_plain(order))
        };
        errands.into_iter().find(|(_, verbs)| is_asked(verbs)).map(|(work, _)| work)
    }

    /// How the calls after the revision `since` fall short of a report of this work.
    pub fn gap(self, since: u64, prose_extensions: &[String]) -> Option<Gap> {
        match self {
            Work::TestsPass(extent) => test_runs::gap(extent, prose_extensions),
            Work::TestsRan => (!test_runs::any()).then_some(Gap::Missing),
            Work::ChecksPass => checks_gap(prose_extensions),
            Work::IsCommitted if has_looked_at_git() => None,
            _ => self.proof().gap(since),
        }
    }
}

/// A report that names no check may be about anything, so only this turn is held against it.
fn checks_gap(prose_extensions: &[String]) -> Option<Gap> {
    let calls = ledger::run().calls();
    let edited = calls.iter().rposition(|call| {
        call.may_have_succeeded() && edits::edits_code(&call.facts, prose_extensions)
    });
    let since_edit = &calls[edited.map_or(0, |at| at + 1)..];
    let is_due = match since_edit.iter().rfind(|call| call.may_have_run()) {
        _ if since_edit.iter().any(|call| call.facts.has_tag("test")) => true,
        // Another check may be meant.
        Some(_) => false,
        None if edited.is_some() => true,
        None => ledger::prompt().is_some_and(|prompt| {
            text::words(&prompt.text).iter().any(|word| word_is!(word, "tests|suite"))
        }),
    };
    test_runs::gap(Extent::Latest, prose_extensions).filter(|_| is_due)
}

fn has_looked_at_git() -> bool {
    let latest = ledger::run().tagged("git").last(1).calls();
    latest.iter().any(|call| call.succeeded() && !call.facts.has_side_effect())
}

const SEARCH_TAGS: [&str; 5] = ["search", "fetch", "file-search", "file-read", "memory"];
