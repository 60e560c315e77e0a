//! Whether the owner has asked for just this act.

use hookgate_sdk::inbound::has_order;
use hookgate_sdk::phrase_lists;
use hookgate_sdk::text::{self, Phrases, Word};

use super::Case;
use crate::{languages, mention};

phrase_lists!("words/orders.txt");

pub fn labels_request(words: &[Word]) -> bool {
    REQUEST_LABELS.occurs_in(words)
}

#[derive(Clone, Copy)]
pub enum Order {
    Push,
    ForcePush,
    /// A rebase or an amendment, after which a branch can only be pushed with force.
    Rewrite,
    DeleteBranch,
    Tag,
    Release,
    Merge,
    Approve,
    Remote,
    Workflow,
    /// Writing to a pull request or an issue.
    Discuss,
}

impl Order {
    /// Its name in `data/languages.txt`.
    fn name(self) -> &'static str {
        match self {
            Order::Push => "push",
            Order::Merge => "merge",
            Order::Approve => "approve",
            Order::Release | Order::Tag => "release",
            Order::Discuss => "publish",
            _ => "",
        }
    }

    /// `words` run from the verb to the end of the sentence.
    fn fits(self, words: &[Word]) -> bool {
        let is = |verbs: &Phrases| verbs.starts(words).is_some();
        let has = |nouns: &Phrases| nouns.occurs_in(&words[..words.len().min(8)]);
        match self {
            Order::Push => (is(&PUSH) && is_about(words, &PUSHED)) || is(&FORCE_PUSH),
            Order::ForcePush => is(&FORCE_PUSH) || (is(&PUSH) && has(&FORCE)),
            Order::Rewrite => is(&REWRITE),
            Order::DeleteBranch => is(&DELETE) && has(&BRANCH),
            Order::Tag => {
                (is(&TAG) && is_about(words, &PUSHED))
                    || Order::Release.fits(words)
                    || (is(&MAKE) && has(&TAG))
            }
            Order::Release => {
                (is(&RELEASE) && is_about(words, &PUSHED)) || (is(&MAKE) && has(&RELEASE))
            }
            Order::Merge => is(&MERGE) && is_about_request(words),
            Order::Approve => is(&APPROVE),
            Order::Remote => is(&CHANGE) && REMOTE.occurs_in(words),
            Order::Workflow => is(&START) && has(&WORKFLOW),
            Order::Discuss => is(&DISCUSS) || (is(&MAKE) && has(&REQUEST)),
        }
    }
}

/// Whether the verb's object, if it has an article, is among these: "push the fix", but not "push
/// the button down".
fn is_about(words: &[Word], nouns: &Phrases) -> bool {
    let has_article = words.get(1).is_some_and(|next| ARTICLES.has(next));
    !has_article || nouns.occurs_in(&words[1..words.len().min(5)])
}

/// The order's own words, up to where the next one starts.
fn clause<'w, 'a>(words: &'w [Word<'a>]) -> &'w [Word<'a>] {
    let starts_next =
        |two: &[Word]| CLAUSE_ENDS.has(&two[0]) && !two[1].text.contains(char::is_numeric);
    &words
        [..words.windows(2).skip(1).position(starts_next).map_or(words.len(), |at| at + 1).min(12)]
}

/// "Merge it" and "merge PR 12", but not "merge main" or "merge it into this branch".
fn is_about_request(words: &[Word]) -> bool {
    let rest = &words[1..words.len().min(8)];
    let names_it = rest.first().is_none_or(|next| next.is_number() || IT.starts(rest).is_some());
    (names_it || REQUEST.occurs_in(&rest[..rest.len().min(4)])) && !INTO_BRANCH.occurs_in(rest)
}

impl Case<'_> {
    pub(super) fn is_ordered(&self, order: Order) -> bool {
        self.is_ordered_with(order, |_| true)
    }

    /// `is_meant` gets the order's words, or in another language those of the whole prompt.
    pub(super) fn is_ordered_with(&self, order: Order, is_meant: impl Fn(&[Word]) -> bool) -> bool {
        self.sources.request.current().iter().any(|prompt| {
            has_order(prompt, |words| order.fits(words) && is_meant(clause(words)))
                || (languages::asks_for(order.name(), prompt) && is_meant(&text::words(prompt)))
        })
    }

    /// An order about a branch is about one that it names, or else the one that was checked out.
    pub(super) fn is_ordered_on(&self, order: Order, branch: &str, is_current: bool) -> bool {
        let is_named = || {
            self.sources
                .request
                .current()
                .iter()
                .any(|prompt| mention::names(prompt, "path", branch))
        };
        self.is_ordered(order)
            && (is_current || self.watch.branch_when_asked.as_deref() == Some(branch) || is_named())
    }

    /// "Run the lint workflow" is about that one alone.
    pub(super) fn is_workflow_ordered(&self, file: Option<&String>) -> bool {
        let name =
            file.and_then(|file| file.split(['.', '-', '_', ' ']).next()).unwrap_or_default();
        self.is_ordered_with(Order::Workflow, |words| {
            words.len() <= 3
                && words.last().is_some_and(|last| WORKFLOW.has(last))
                && words.iter().any(|word| ARTICLES.has(word))
                || words.iter().any(|word| word.text.eq_ignore_ascii_case(name))
        })
    }

    /// An order that names a version is about that one alone.
    pub(super) fn is_ordered_for_version(&self, order: Order, version: &str) -> bool {
        let has_digit = |word: &&Word| word.text.contains(|c: char| c.is_ascii_digit());
        let numbers = |words: &[Word]| {
            let digits =
                words.iter().filter(has_digit).map(|word| word.text.trim_start_matches('v'));
            digits.collect::<Vec<_>>().join(".")
        };
        let wanted = numbers(&text::words(version));
        self.is_ordered_with(order, |words| {
            [wanted.as_str(), ""].contains(&numbers(words).as_str())
        })
    }

    /// The default branch must have been checked out when they asked, or be named as the target.
    pub(super) fn is_push_ordered_to(&self, branch: &str) -> bool {
        let names_it = |words: &[Word]| {
            let is_target = |two: &[Word]| TO.has(&two[0]) && two[1].text == branch;
            Order::Push.fits(words) && words.windows(2).take(8).any(is_target)
        };
        let was_on_it = self.watch.branch_when_asked.as_deref() == Some(branch);
        (was_on_it && self.is_ordered(Order::Push))
            || self.sources.request.current().iter().any(|prompt| has_order(prompt, names_it))
    }

    /// "Update CLAUDE.md", but not "follow CLAUDE.md and update the parser".
    pub(super) fn is_change_ordered(&self, name: &str) -> bool {
        self.sources.request.current().iter().any(|prompt| {
            has_order(prompt, |words| {
                let end = clause(words).last().map_or(words[0].end(), Word::end);
                let text = &prompt[words[0].start..end];
                CHANGE.starts(words).is_some() && mention::names(text, "path", name)
            })
        })
    }
}
