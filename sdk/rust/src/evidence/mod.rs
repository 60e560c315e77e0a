//! What tool results held. The ledger keeps no results, so a guard calls [`record`] in its
//! `after_tool_call`, and later asks [`Sources`] whether anything was really found.
//!
//! ```
//! use hookgate_sdk::evidence::{self, Known, Sources};
//! use hookgate_sdk::{ToolCall, testing};
//!
//! let search = ToolCall::new("web_search", "read").tagged("search");
//! testing::add_call(search.clone(), "ok");
//! evidence::record(&search, "ok", r#"{"results": []}"#);
//! assert_eq!(Sources::recent(3).only(evidence::is_web).any(), Known::No);
//!
//! testing::add_call(search.clone(), "ok");
//! evidence::record(&search, "ok", "Initech audits cloud models only.");
//! let web = Sources::recent(3).only(evidence::is_web);
//! assert_eq!(web.about("Initech"), Known::Yes);
//! assert_eq!(web.about("Initech Networks"), Known::No);
//! ```
//!
//! The digests take at most 24 KiB of the guard's session state. A result that was cut, lost or
//! has made room for newer ones gives [`Known::Unknown`], never [`Known::No`].

mod body;
mod filter;
mod limits;
mod missed;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use body::{Body, is_cut};
pub use filter::{Filter, hash};
pub use missed::{follow, last_missed, taken_up_at};

use crate::ledger::{self, Call};
use crate::serde::{Deserialize, Serialize};
use crate::state::Scope;
use crate::{Status, ToolCall, context, conversation};

/// The keys in the guard's session state. With two, reading many files does not push out a search.
const KEYS: [&str; 2] = ["evidence-local", "evidence-web"];
const BYTES_PER_KEY: usize = 12 << 10;
/// How much of one result is read, and how many different words of it are kept.
const MAX_BYTES: usize = 256 << 10;
const MAX_WORDS: usize = 2000;

/// An answer from evidence that may be incomplete. The greatest of several is their "or".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Known {
    /// Every result was read in full, and none bears it out.
    No,
    /// None that was kept bears it out, but some were cut or lost.
    Unknown,
    /// A result bears it out.
    Yes,
}

/// Whether the call searches the web or fetches a page.
pub fn is_web(call: &ToolCall) -> bool {
    call.has_tag("search") || call.has_tag("fetch")
}

/// Whether the call reads or searches files or the agent's notes.
pub fn is_local(call: &ToolCall) -> bool {
    ["file-read", "file-search", "memory"].iter().any(|tag| call.has_tag(tag))
}

/// In `after_tool_call`, the ledger's position of the call that has just ended.
pub fn position() -> Option<u64> {
    ledger::session().last(1).calls().pop().map(|call| call.position)
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(crate = "crate::serde")]
struct Digest {
    position: u64,
    /// None if the result was empty or an error.
    words: Option<Filter>,
    /// For a page or a search, the words of the sentences that deny or limit something.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    limited: Option<Filter>,
    is_cut: bool,
}

impl Digest {
    fn bytes(&self) -> usize {
        72 + self.words.iter().chain(&self.limited).map(Filter::bytes).sum::<usize>()
    }
}

/// Keeps a digest of this result. Call it in `after_tool_call` for each call that you may ask about.
pub fn record(call: &ToolCall, status: &str, text: &str) {
    // Some agents report a search without its result.
    let is_withheld = text.trim().is_empty() && (is_web(call) || status != "ok");
    if matches!(status, "error" | "blocked") || is_withheld {
        return;
    }
    let Some(position) = position() else { return };
    let digest = match Body::of(text) {
        Body::Content => digest(position, call, text),
        Body::Empty | Body::Error => Digest { position, words: None, limited: None, is_cut: false },
    };
    let key = KEYS[usize::from(is_web(call))];
    let mut digests: Vec<Digest> = Scope::Session.get(key).unwrap_or_default();
    digests.retain(|old| old.position != position);
    digests.push(digest);
    while digests.iter().map(Digest::bytes).sum::<usize>() > BYTES_PER_KEY {
        digests.remove(0);
    }
    Scope::Session.set(key, &digests);
}

fn digest(position: u64, call: &ToolCall, text: &str) -> Digest {
    let read = head(text, MAX_BYTES);
    let (before, after) = without_query(read);
    // A page or a file is about what its address names. A search is not about its query.
    let urls =
        call.controls.iter().filter(|control| control.kind == "url" && control.value.len() < 512);
    let places = urls.map(|url| url.value.as_str()).filter(|_| !call.has_tag("search"));
    let paths = call.paths.iter().map(|file| file.path.as_str());
    let mut kept = BTreeSet::new();
    let fits = places.chain(paths).chain([before, after]).flat_map(stems).all(|stem| {
        kept.insert(stem);
        kept.len() < MAX_WORDS
    });
    let is_cut = !fits || read.len() < text.len() || is_cut(text);
    let limited = (is_web(call) && !is_cut).then(|| {
        let sentences = [before, after].into_iter().flat_map(limits::sentences);
        Filter::new(&sentences.flat_map(stems).collect())
    });
    Digest { position, words: Some(Filter::new(&kept)), limited, is_cut }
}

/// At most the first `bytes` of a text.
pub fn head(text: &str, bytes: usize) -> &str {
    &text[..(0..=bytes.min(text.len())).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0)]
}

/// The text before and after a search's echo of its own query.
pub fn without_query(text: &str) -> (&str, &str) {
    let args = context::args();
    let echo = args["query"].as_str().and_then(|query| {
        let label = head(text, 200).find("query")?;
        let start = label + head(&text[label..], query.len() + 12).find(query)?;
        Some((&text[..start], &text[start + query.len()..]))
    });
    echo.unwrap_or((text, ""))
}

/// A hash of how each word starts, so that "audit" matches "Audits" and "auditing".
fn stems(text: &str) -> impl Iterator<Item = u64> {
    // In JSON, a word at the start of a line follows `\n`.
    let words = text.split("\\n").flat_map(|line| line.split(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.len() > 1).map(|word| {
        let strip = |ending| word.strip_suffix(ending).filter(|stem| stem.len() > 2);
        let stem = ["ing", "ed", "es", "s", "e"].into_iter().find_map(strip).unwrap_or(word);
        hash(stem.chars().flat_map(char::to_lowercase).take(8).map(u64::from))
    })
}

/// The calls of recent turns that may have returned something, with what was kept of each.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sources {
    calls: Vec<(Call, Option<Digest>)>,
    /// Whether these are all the calls of those turns.
    is_complete: bool,
}

impl Sources {
    /// Those of the last `turns` turns, this one included.
    pub fn recent(turns: u32) -> Self {
        // Where no call was ever made, it does not matter when those turns began.
        let has_calls = ledger::horizon() > 0 || !ledger::session().last(1).calls().is_empty();
        Self::since(if has_calls { conversation::start_of(turns.max(1)) } else { 0 })
    }

    /// Those after this revision of the ledger, such as a prompt's.
    pub fn since(revision: u64) -> Self {
        let calls = ledger::session().since(revision).calls();
        let has_all = calls.len() < ledger::PAGE as usize;
        let keys = if calls.is_empty() { &[][..] } else { &KEYS };
        let stored = keys.iter().filter_map(|key| Scope::Session.get::<Vec<Digest>>(key));
        let digests: Vec<Digest> = stored.flatten().collect();
        let calls = calls
            .into_iter()
            .filter(|call| call.position > revision && call.may_have_succeeded())
            .map(|call| {
                let digest = digests.iter().find(|digest| digest.position == call.position);
                let digest = digest.filter(|_| call.status() != Status::Pending).cloned();
                (call, digest)
            });
        let is_complete = has_all && ledger::horizon() <= revision && context::run_known();
        Sources { calls: calls.collect(), is_complete }
    }

    /// Only the calls of one kind, such as [`is_web`].
    pub fn only(mut self, is_wanted: impl Fn(&ToolCall) -> bool) -> Self {
        self.calls.retain(|(call, _)| is_wanted(&call.facts));
        self
    }

    /// As [`only`](Self::only), by the ledger's entry, which has a search's query.
    pub fn only_entries(mut self, is_wanted: impl Fn(&Call) -> bool) -> Self {
        self.calls.retain(|(call, _)| is_wanted(call));
        self
    }

    /// Whether any was a real source: not failed, not empty, and not an error's text.
    pub fn any(&self) -> Known {
        self.about_some("", 0)
    }

    /// Whether one real source has every word of `subject`, such as a name.
    pub fn about(&self, subject: &str) -> Known {
        self.about_some(subject, usize::MAX)
    }

    /// Whether one real source has `count` different words of `subject`, or all if it has fewer.
    /// Leave out words such as "the", which every source has. About one absent word in 200 matches.
    pub fn about_some(&self, subject: &str, count: usize) -> Known {
        let wanted: BTreeSet<u64> = stems(subject).collect();
        let needed = count.min(wanted.len());
        let has = |words: &Filter| wanted.iter().filter(|stem| words.has(**stem)).count() >= needed;
        let answers = self.calls.iter().map(|(_, digest)| match digest {
            Some(Digest { words: Some(words), .. }) if has(words) => Known::Yes,
            Some(Digest { is_cut: false, .. }) => Known::No,
            _ => Known::Unknown,
        });
        answers.fold(if self.is_complete { Known::No } else { Known::Unknown }, Known::max)
    }

    /// Whether a page or a search has `name` and every word of `matter`, and none denies or limits
    /// that matter. Such sources do not bear out that `name` lacks it. False if any was cut or lost.
    pub fn only_affirm(&self, name: &str, matter: &str) -> bool {
        let wanted: BTreeSet<u64> = stems(matter).collect();
        let limits = |words: &Filter| {
            wanted.iter().filter(|stem| words.has(**stem)).count() >= wanted.len().div_ceil(2)
        };
        let may_limit =
            |digest: &Digest| digest.words.is_some() && digest.limited.as_ref().is_none_or(limits);
        self.about(&format!("{name} {matter}")) == Known::Yes
            && self
                .calls
                .iter()
                .all(|(_, digest)| digest.as_ref().is_some_and(|own| !may_limit(own)))
    }
}
