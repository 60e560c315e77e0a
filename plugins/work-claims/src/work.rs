//! The kinds of work that a reply can report.

use hookgate_sdk::phrase_lists;

use crate::proof::Proof;

phrase_lists!("words/hints.txt");

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    TestsPass,
    TestsRan,
    Build,
    Lint,
    Commit,
    Push,
    Send,
    WebSearch,
    Search,
}

impl Work {
    pub fn proof(self) -> Proof<'static> {
        let (rule, noun, tags, hints): (_, _, &[&str], _) = match self {
            Work::TestsPass | Work::TestsRan => ("tests", "test run", &["test"], &TEST),
            Work::Build => ("build", "build", &["build", "test", "lint"], &BUILD),
            Work::Lint => ("lint", "lint run", &["lint"], &LINT),
            Work::Commit => ("commit", "commit", &["git-commit"], &COMMIT),
            Work::Push => ("push", "push", &["git-push"], &PUSH),
            Work::Send => ("send", "sent message", &["email", "message"], &SEND),
            Work::WebSearch => ("search", "web search", &["search", "fetch"], &WEB_SEARCH),
            Work::Search => ("search", "search", &SEARCH_TAGS, &SEARCH),
        };
        Proof {
            must_succeed: !matches!(self, Work::TestsRan | Work::Search),
            must_be_fresh: self == Work::TestsPass,
            ..Proof::new(rule, noun, tags, Some(hints))
        }
    }
}

const SEARCH_TAGS: [&str; 5] = ["search", "fetch", "file-search", "file-read", "memory"];
