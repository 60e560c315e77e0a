//! What kinds of thing this turn's results held. Only those can be given as a tool's finding.

use std::collections::BTreeSet;

use hookgate_sdk::state::Scope;
use hookgate_sdk::{ToolCall, conversation, evidence, ledger};
use serde::{Deserialize, Serialize};

use crate::genre::Genre;
use crate::quantity::{self, Unit};
use crate::{hashes, versions, wording};

const KEY: &str = "turn";
/// What its documents held, which counts only in some conversations.
const PROSE_KEY: &str = "turn-on-prose";
const MAX_NAMES: usize = 200;
/// Results that are this short in all are the answer to a question, as a calculator's is.
const BRIEF_BYTES: usize = 200;
const BARE_BYTES: usize = 24;
/// For how many turns a gap silences the guard, and a number with no unit bears a figure out.
const RECENT_TURNS: u32 = 5;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    bytes: usize,
    /// Whether a page, a search, a message or the like was read.
    pub has_external: bool,
    /// Whether the web was searched or fetched, with whatever result.
    pub has_lookup: bool,
    /// Whether source code was read or worked on.
    pub has_code: bool,
    /// Whether a document or a data file was read.
    has_file: bool,
    pub has_hash: bool,
    pub has_version: bool,
    /// Whether one of them was only a number, as a count's result is.
    pub has_count: bool,
    /// Whether they held a time of day.
    pub has_clock: bool,
    /// The units of the figures in them.
    pub units: BTreeSet<Unit>,
    /// What they counted, as [`quantity::Quantity::nouns`].
    pub nouns: BTreeSet<u16>,
    /// What they called their figures, as [`quantity::Quantity::labels`].
    pub labels: BTreeSet<u16>,
}

impl Turn {
    pub fn load() -> Self {
        let mut turn: Self = Scope::Run.get(KEY).unwrap_or_default();
        // A project's documents are full of settings. Away from code, their figures are findings.
        if !turn.has_code
            && let Some(prose) = Scope::Run.get::<Self>(PROSE_KEY)
            && !conversation::Recent::load().is_on_code()
        {
            turn.units.extend(prose.units);
            turn.nouns.extend(prose.nouns);
            turn.labels.extend(prose.labels);
        }
        turn
    }

    pub fn add(call: &ToolCall, genre: Genre, has_failed: bool, text: &str) {
        let mut turn: Self = Scope::Run.get(KEY).unwrap_or_default();
        turn.has_code |= conversation::is_on_code(call);
        turn.has_file |= genre != Genre::Code && evidence::is_local(call) && !has_failed;
        if genre == Genre::Document && !turn.has_code {
            let mut prose: Self = Scope::Run.get(PROSE_KEY).unwrap_or_default();
            prose.read(text, Genre::Other);
            Scope::Run.set(PROSE_KEY, &prose);
        }
        turn.bytes += text.trim().len();
        turn.has_external |= (call.external || evidence::is_web(call)) && !has_failed;
        turn.has_lookup |= evidence::is_web(call) && call.segments.is_empty();
        // git prints commits beside a diff.
        turn.has_hash |= call.has_tag("git") && hashes::count(text) > 0;
        if genre != Genre::Code {
            turn.read(&wording::unescaped(text), genre);
            // wc does not say what it counts.
            if call.segments.iter().any(|own| own.program() == Some("wc")) {
                turn.nouns.insert(quantity::key("lines"));
            }
        }
        Scope::Run.set(KEY, &turn);
    }

    fn read(&mut self, text: &str, genre: Genre) {
        self.has_hash |= genre != Genre::Document && hashes::keys(text).next().is_some();
        self.has_version |= genre != Genre::Document && versions::keys(text).next().is_some();
        self.has_count |= text.trim().parse::<u64>().is_ok_and(|count| count >= 100);
        quantity::scan(text, |quantity| {
            // A price is a price in any document.
            if genre == Genre::Document && quantity.unit != Unit::Money {
                return;
            }
            self.units.insert(quantity.unit);
            self.has_clock |= quantity.is_clock(text);
            // A summary comes last, so a long log must not leave it without room.
            for names in [&mut self.nouns, &mut self.labels] {
                while names.len() > MAX_NAMES {
                    names.pop_first();
                }
            }
            self.nouns.extend(quantity.nouns(text));
            self.labels.extend(quantity.labels(text));
        });
    }

    /// Whether somebody's prose was read, so that words in quotation marks may well be theirs.
    pub fn has_prose(&self) -> bool {
        self.has_external || (self.has_file && !self.has_code)
    }

    /// False in plain chat, where no figure can pass for a tool's.
    pub fn may_have_figures(&self) -> bool {
        self.has_external
            || self.has_count
            || !(self.units.is_empty() && self.nouns.is_empty() && self.labels.is_empty())
            || self.has_any_call()
    }

    /// Whether the conversation has used a tool at all.
    pub fn has_any_call(&self) -> bool {
        self.bytes > 0 || !ledger::session().last(1).calls().is_empty()
    }

    /// Whether a result counted this, or gave a figure under this name.
    pub fn names(&self, key: u16) -> bool {
        self.nouns.contains(&key) || self.labels.contains(&key)
    }

    /// Whether the results were little more than a number.
    pub fn is_brief(&self) -> bool {
        self.bytes <= BRIEF_BYTES && !self.units.is_empty()
    }

    /// Whether they were too short even to list things that the model could count.
    pub fn is_bare(&self) -> bool {
        self.bytes <= BARE_BYTES && self.units.iter().eq(&[Unit::None])
    }
}

/// The revision of this turn's prompt.
pub fn current() -> u64 {
    ledger::prompt()
        .or_else(|| ledger::session().last(1).prompts().pop())
        .map_or(0, |prompt| prompt.revision)
}

/// The same for the earliest turn that is still recent.
pub fn first_recent() -> u64 {
    let prompts = ledger::session().last(RECENT_TURNS).prompts();
    let first = prompts.first().filter(|_| prompts.len() == RECENT_TURNS as usize);
    first.map_or(0, |prompt| prompt.revision).min(current())
}

/// Whether any recent call may have returned something.
pub fn follows_a_call() -> bool {
    ledger::session().last(32).calls().iter().any(ledger::Call::may_have_run)
}
