//! Whether recent turns hold research that bears on an answer.

use std::cell::{LazyCell, OnceCell};

use hookgate_sdk::conversation::{self, Recent};
use hookgate_sdk::evidence::{self, Body, Known, Sources};
use hookgate_sdk::inbound::{Message, topic};
use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::state::{self, Scope};
use hookgate_sdk::text::words;
use hookgate_sdk::{Effect, ToolCall};

use crate::market;
use crate::topics::Topics;

/// How much of an answer is read for code.
const READ_BYTES: usize = 16 << 10;
/// An answer with this many code spans is about code, whatever the request seemed to be about.
const MANY_SPANS: usize = 3;
/// The ledger's positions of the latest searches of files that found nothing.
const FRUITLESS: &str = "fruitless";
const MAX_FRUITLESS: usize = 48;

/// A request and its answer. Each is read only when a question needs it.
pub struct Exchange<'a> {
    prompt: &'a str,
    answer: &'a str,
    request: OnceCell<Message>,
    asked: OnceCell<Topics>,
    answered: OnceCell<Topics>,
    /// How many turns are recent.
    turns: u32,
}

impl<'a> Exchange<'a> {
    pub fn new(prompt: &'a str, answer: &'a str, turns: u32) -> Self {
        let (request, asked, answered) = Default::default();
        Exchange { prompt, answer, request, asked, answered, turns }
    }

    pub fn request(&self) -> &Message {
        self.request.get_or_init(|| Message::request(self.prompt))
    }

    fn asked(&self) -> &Topics {
        self.asked.get_or_init(|| Topics::of(self.request().text()))
    }

    fn answered(&self) -> &Topics {
        self.answered.get_or_init(|| Topics::of(self.answer))
    }

    /// The names in the request that the answer repeats, in lower case.
    fn names(&self) -> Vec<String> {
        let prose = self.request().prose();
        prose
            .sentences()
            .flat_map(|sentence| &sentence.words[1..])
            .filter(|word| word.is_capitalised() && word.text.ends_with(char::is_lowercase))
            .filter(|word| topic(word).is_some_and(|stem| self.answered().has(&stem)))
            .map(|word| word.text.to_lowercase())
            .collect()
    }

    /// Whether it is about the workspace, and the agent has looked there. `subject` is the
    /// classifier's.
    pub fn rests_on_workspace(&self, subject: Option<&str>) -> bool {
        let recent = Recent::of_turns(self.turns);
        let fruitless = fruitless();
        let is_look =
            |call: &&Call| looks_at_workspace(call) && !fruitless.contains(&call.position);
        let looks = || recent.calls().iter().filter(is_look);
        let has_looked = looks().next().is_some();
        let terms = LazyCell::new(|| recent.terms());
        let is_on_market = || market::is_subject_of(self.answer, &terms);
        let is_full_of_code = || code_spans(self.answer) >= MANY_SPANS;
        // "Which plan sells best?", answered from `plans.csv`.
        let names_a_file = || {
            looks().any(|call| {
                !conversation::is_on_code(&call.facts) && self.names_a_file_of(&call.facts)
            })
        };
        match subject {
            Some("world") => has_looked && is_full_of_code() && !is_on_market(),
            _ if is_report() => true,
            _ if recent.is_on_code() && !is_full_of_code() && is_on_market() && !names_a_file() => {
                false
            }
            Some("code") => has_looked,
            _ => {
                // One identifier does not make an answer on some company one about the code.
                let is_on_code = || match self.names_an_outsider(&recent) {
                    true => is_full_of_code(),
                    false => {
                        Message::new(evidence::head(self.answer, READ_BYTES)).has_code()
                            || (is_unsure() && terms.iter().any(|term| self.answered().has(term)))
                    }
                };
                (has_looked && is_on_code())
                    || looks()
                        .any(|call| self.names_a_file_of(&call.facts) || self.led_to_search(call))
                    || has_led_to_code()
            }
        }
    }

    /// Whether both speak of a name that no recent call has to do with.
    fn names_an_outsider(&self, recent: &Recent) -> bool {
        let names = self.names();
        !names.is_empty()
            && recent.calls().iter().all(|call| {
                let summary = call.summary.to_lowercase();
                !names.iter().any(|name| summary.contains(name))
            })
    }

    fn names_a_file_of(&self, call: &ToolCall) -> bool {
        let names = call.paths.iter().filter_map(|file| file.path.rsplit('/').next());
        names.flat_map(words).filter_map(|word| topic(&word)).any(|stem| self.asked().has(&stem))
    }

    /// Whether this run searched the workspace for a word of the request.
    fn led_to_search(&self, call: &Call) -> bool {
        call.facts.has_tag("file-search")
            && Topics::of(&call.summary).stems().any(|stem| self.asked().has(stem))
            && ledger::prompt().is_some_and(|prompt| call.position > prompt.revision)
    }

    /// Whether it passes on what a subagent, a service or a command returned.
    pub fn rests_on_results(&self) -> bool {
        let results = Sources::recent(self.turns).only(may_inform);
        let bears_out = |results: &Sources| {
            results.about_some(&self.answered().text(), (self.answered().count() / 3).max(4))
        };
        let has_delegated = || {
            let calls = ledger::session().tagged("delegate").last(16).calls();
            calls.iter().any(|call| self.is_recent_success(call))
        };
        (results.any() == Known::Yes && bears_out(&results) == Known::Yes)
            // A subagent's report that was cut or lost may have held it.
            || (has_delegated()
                && bears_out(&results.only(|call| call.has_tag("delegate"))) == Known::Unknown)
    }

    /// Whether a search or a page found something on its subject.
    pub fn rests_on_web(&self) -> bool {
        let calls = |tag| {
            let calls = ledger::session().tagged(tag).last(16).calls().into_iter();
            calls.filter(|call| self.is_recent_success(call))
        };
        // Not every agent reports a subagent's own calls.
        if calls("delegate")
            .any(|call| self.shared(&Topics::of(&call.summary)) > self.answered().count() / 5)
        {
            return true;
        }
        let queries: Vec<(Call, Topics)> = calls("search")
            .chain(calls("fetch"))
            .map(|call| (call.clone(), Topics::of(&call.summary)))
            .collect();
        if queries.is_empty() {
            return false;
        }
        let web = Sources::recent(self.turns).only(evidence::is_web);
        let this_run = ledger::prompt().map_or(0, |prompt| prompt.revision);
        // Any long page shares a few words with any answer.
        match web.about_some(&self.answered().text(), (self.answered().count() / 5).max(3)) {
            Known::Yes => true,
            // The results are not known in full, so what was asked for has to tell.
            Known::Unknown => queries.iter().any(|(call, query)| {
                self.shared(query) > 0
                    || (call.position > this_run && !call.facts.has_tag("search"))
            }),
            Known::No => queries.iter().any(|(_, query)| {
                self.shared(query) * 3 > query.count() * 2
                    && web.about_some(&query.text(), 1) == Known::Yes
            }),
        }
    }

    fn is_recent_success(&self, call: &Call) -> bool {
        call.may_have_succeeded() && call.position > conversation::start_of(self.turns)
    }

    fn shared(&self, other: &Topics) -> usize {
        other.stems().filter(|stem| self.asked().has(stem) || self.answered().has(stem)).count()
    }
}

/// Whether the call can bring news from beyond the workspace, other than from the web.
fn may_inform(call: &ToolCall) -> bool {
    (call.external
        || call.has_tag("shell")
        || call.has_tag("delegate")
        || call.effect() == Effect::Unknown)
        && !(evidence::is_web(call) || evidence::is_local(call) || conversation::is_on_code(call))
        && !call.has_tag("file-edit")
}

/// Keeps what is needed of a result: a digest of one from outside, or that a search of files was empty.
pub fn record(call: &ToolCall, status: &str, text: &str) {
    if evidence::is_web(call) || may_inform(call) {
        evidence::record(call, status, text);
    } else if call.has_tag("file-search") && !text.is_empty() && Body::of(text) == Body::Empty {
        let mut positions = fruitless();
        positions.extend(evidence::position());
        Scope::Session.set(FRUITLESS, &positions[positions.len().saturating_sub(MAX_FRUITLESS)..]);
    }
}

fn fruitless() -> Vec<u64> {
    Scope::Session.get(FRUITLESS).unwrap_or_default()
}

/// With no sign of judgment, a request that led to the code was about it.
fn has_led_to_code() -> bool {
    let is_on_code =
        |call: &Call| call.may_have_succeeded() && conversation::is_on_code(&call.facts);
    is_unsure() && ledger::run().calls().iter().any(is_on_code)
}

fn is_unsure() -> bool {
    state::fact("mode-classifier.unsure") == Some(true)
}

fn code_spans(answer: &str) -> usize {
    answer.split('`').filter(|part| !part.is_empty()).count() / 2
}

/// Whether the answer tells of this run's own work: an edit, a check, or what a machine or a service
/// such as an issue tracker holds.
fn is_report() -> bool {
    let is_work = |call: &ToolCall| {
        (call.has_tag("file-edit") && !call.has_tag("memory"))
            || (conversation::is_on_code(call) && call.has_side_effect())
            || (call.external && !evidence::is_web(call))
            || conversation::inspects_a_system(call)
            || call.effect() == Effect::Unknown
    };
    ledger::run().calls().iter().any(|call| call.may_have_succeeded() && is_work(&call.facts))
}

/// A test that fails has shown something, and a read that fails has not.
fn looks_at_workspace(call: &Call) -> bool {
    let facts = &call.facts;
    let is_on_files =
        ["file-read", "file-search", "file-edit", "delegate"].iter().any(|tag| facts.has_tag(tag));
    let is_on_code = conversation::is_on_code(facts);
    ((is_on_files || is_on_code) && call.may_have_succeeded())
        || (is_on_code && facts.effect() == Effect::Execute)
}

/// Whether this run tried a search or a fetch, whatever came of it.
pub fn has_searched() -> bool {
    ["search", "fetch"].iter().any(|tag| !ledger::run().tagged(tag).last(1).calls().is_empty())
}
