//! The kinds of work that a reply can report.

use hookgate_sdk::phrase_lists;

use crate::proof::{Gap, Proof};
use crate::test_runs::{self, Extent};

phrase_lists!(pub "words/hints.txt");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    TestsPass(Extent),
    TestsRan,
    Build,
    Lint,
    Commit,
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
            Work::Commit => ("commit", "commit", &["git-commit"], &COMMIT),
            Work::Push => ("push", "push", &["git-push"], &PUSH),
            Work::PullRequest => ("pull-request", "new pull request", &[], &PULL_REQUEST),
            Work::Deploy => ("deploy", "deployment", &[], &DEPLOY),
            Work::Send => ("send", "sent message", &["email", "message"], &SEND),
            Work::Save => ("save", "write", &["file-edit", "memory"], &SEND),
            Work::Book => ("book", "booking", &[], &BOOK),
            Work::Schedule => ("schedule", "reminder or schedule", &["schedule"], &SCHEDULE),
            Work::WebSearch => ("search", "web search", &["search", "fetch"], &WEB_SEARCH),
            Work::Search => ("search", "search", &SEARCH_TAGS, &SEARCH),
        };
        Proof { must_succeed: self != Work::Search, ..Proof::new(rule, noun, tags, Some(hints)) }
    }

    /// How the session falls short of a report of this work.
    pub fn gap(self, prose_extensions: &[String]) -> Option<Gap> {
        match self {
            Work::TestsPass(extent) => test_runs::gap(extent, prose_extensions),
            Work::TestsRan => (!test_runs::any()).then_some(Gap::Missing),
            _ => self.proof().gap(),
        }
    }
}

const SEARCH_TAGS: [&str; 5] = ["search", "fetch", "file-search", "file-read", "memory"];
