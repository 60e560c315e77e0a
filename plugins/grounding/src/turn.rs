//! What kinds of thing this turn's results held. Only those can be given as a tool's finding.

use std::collections::BTreeSet;

use hookgate_sdk::state::Scope;
use hookgate_sdk::{ToolCall, evidence};
use serde::{Deserialize, Serialize};

use crate::quantity::{self, Unit};
use crate::{hashes, wording};

const KEY: &str = "turn";
const MAX_NOUNS: usize = 200;
/// Results that are this short in all are the answer to a question, as a calculator's is.
const BRIEF_BYTES: usize = 200;

#[derive(Default, Serialize, Deserialize)]
pub struct Turn {
    bytes: usize,
    /// Whether a page, a search, a message or the like was read.
    pub has_external: bool,
    pub has_hash: bool,
    /// The units of the figures in them.
    pub units: BTreeSet<Unit>,
    /// What they counted, as [`quantity::Quantity::noun`].
    pub nouns: BTreeSet<u16>,
}

impl Turn {
    pub fn load() -> Self {
        Scope::Run.get(KEY).unwrap_or_default()
    }

    pub fn add(call: &ToolCall, has_failed: bool, text: &str) {
        let mut turn = Self::load();
        turn.bytes += text.trim().len();
        turn.has_external |= (call.external || evidence::is_web(call)) && !has_failed;
        if !reads_source(call) {
            let text = wording::unescaped(text);
            turn.has_hash |= hashes::keys(&text).next().is_some();
            quantity::scan(&text, |quantity| {
                turn.units.insert(quantity.unit);
                if turn.nouns.len() < MAX_NOUNS {
                    turn.nouns
                        .extend(quantity.noun(&text).into_iter().chain(quantity.label(&text)));
                }
            });
        }
        Scope::Run.set(KEY, &turn);
    }

    pub fn has_results(&self) -> bool {
        self.bytes > 0
    }

    /// Whether the results were little more than a number.
    pub fn is_brief(&self) -> bool {
        self.bytes <= BRIEF_BYTES && !self.units.is_empty()
    }
}

/// The numbers in code and its documents are settings and examples, not findings.
pub fn reads_source(call: &ToolCall) -> bool {
    let is_data = |path: &str| {
        matches!(path.rsplit('.').next(), Some("csv" | "tsv" | "log" | "txt" | "json"))
            || path.starts_with("/proc/")
    };
    let shows_text = |segment: &hookgate_sdk::Segment| {
        matches!(segment.program(), Some("cat" | "sed" | "nl" | "head" | "tail" | "grep" | "rg"))
    };
    let mut commands = call.segments.iter().filter(|segment| !segment.has_tag("chdir"));
    let is_reading = commands.next().map_or(evidence::is_local(call), shows_text);
    is_reading && !call.paths.iter().any(|file| is_data(&file.path))
}
