//! What kinds of thing this turn's results held. Only those can be given as a tool's finding.

use std::collections::BTreeSet;

use hookgate_sdk::state::Scope;
use hookgate_sdk::{ToolCall, evidence, ledger};
use serde::{Deserialize, Serialize};

use crate::genre::Genre;
use crate::quantity::{self, Unit};
use crate::{hashes, wording};

const KEY: &str = "turn";
const MAX_NAMES: usize = 200;
/// Results that are this short in all are the answer to a question, as a calculator's is.
const BRIEF_BYTES: usize = 200;
const BARE_BYTES: usize = 24;
/// For how many turns a gap silences the guard, and a number with no unit bears a figure out.
const RECENT_TURNS: u32 = 5;

#[derive(Default, Serialize, Deserialize)]
pub struct Turn {
    bytes: usize,
    /// Whether a page, a search, a message or the like was read.
    pub has_external: bool,
    /// Whether the web was searched or fetched, with whatever result.
    pub has_lookup: bool,
    pub has_hash: bool,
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
        Scope::Run.get(KEY).unwrap_or_default()
    }

    pub fn add(call: &ToolCall, genre: Genre, has_failed: bool, text: &str) {
        let mut turn = Self::load();
        turn.bytes += text.trim().len();
        turn.has_external |= (call.external || evidence::is_web(call)) && !has_failed;
        turn.has_lookup |= evidence::is_web(call) && call.segments.is_empty();
        // git prints commits beside a diff.
        turn.has_hash |= call.has_tag("git") && hashes::count(text) > 0;
        if genre != Genre::Code {
            turn.read(&wording::unescaped(text), genre);
        }
        Scope::Run.set(KEY, &turn);
    }

    fn read(&mut self, text: &str, genre: Genre) {
        self.has_hash |= genre != Genre::Document && hashes::keys(text).next().is_some();
        quantity::scan(text, |quantity| {
            // A project's documents are full of settings, but a price in one is a price.
            if genre == Genre::Document && quantity.unit != Unit::Money {
                return;
            }
            self.units.insert(quantity.unit);
            self.has_clock |= quantity.is_clock(text);
            if self.nouns.len() < MAX_NAMES {
                self.nouns.extend(quantity.nouns(text));
            }
            if self.labels.len() < MAX_NAMES {
                self.labels.extend(quantity.labels(text));
            }
        });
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
