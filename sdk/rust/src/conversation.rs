//! What the agent has been working on. People ask about what was read a few turns ago, so one run
//! is often too little to judge an answer by.
//!
//! ```
//! use hookgate_sdk::conversation::Recent;
//! use hookgate_sdk::{ToolCall, testing};
//!
//! assert!(!Recent::load().is_on_code());
//! testing::add_call(ToolCall::new("exec", "execute").tagged("test"), "error");
//! assert!(Recent::load().is_on_code());
//! ```

use std::cell::Cell;
use std::collections::BTreeSet;

use crate::inbound::topic;
use crate::ledger::{self, Call};
use crate::text::words;
use crate::{PathUse, ToolCall};

/// How many turns are recent, this one included.
pub const TURNS: u32 = 20;
/// How many of their calls are read.
const CALLS: u32 = 48;

const SOURCE_EXTENSIONS: [&str; 32] = [
    "c", "cc", "cpp", "cs", "css", "dart", "ex", "go", "h", "hpp", "hs", "java", "js", "jsx", "kt",
    "lua", "mjs", "php", "py", "rb", "rs", "scala", "sh", "sql", "swift", "tf", "toml", "ts",
    "tsx", "vue", "yaml", "yml",
];

/// The latest calls of the recent turns.
#[derive(Clone, Debug)]
pub struct Recent(Vec<Call>);

/// The ledger's revision at which the last `turns` turns begin, this one included.
pub fn start_of(turns: u32) -> u64 {
    thread_local!(static LATEST: Cell<Option<(u32, u64)>> = const { Cell::new(None) });
    // The ledger stands still during a call. A native test's does not.
    let known = LATEST.get().filter(|(own, _)| *own == turns && cfg!(target_family = "wasm"));
    let start = known.map_or_else(|| read_start(turns), |(_, start)| start);
    LATEST.set(Some((turns, start)));
    start
}

fn read_start(turns: u32) -> u64 {
    let prompts = ledger::session().last(turns).prompts();
    let first = prompts.first().filter(|_| prompts.len() == turns as usize);
    let start = first.map_or(0, |prompt| prompt.revision);
    // Runs overlap, so this one may have begun earlier.
    ledger::prompt().map_or(start, |own| own.revision.min(start))
}

/// For `Guard::check`: refuses a setting `recent_turns` that the ledger cannot serve.
pub fn check_turns(turns: u32) -> Result<(), String> {
    match turns {
        1..=ledger::PAGE => Ok(()),
        _ => Err(format!("recent_turns must be from 1, for this turn alone, to {}", ledger::PAGE)),
    }
}

impl Recent {
    /// Reads them from the ledger.
    pub fn load() -> Self {
        Self::of_turns(TURNS)
    }

    /// Those of the last `turns` turns, this one included.
    pub fn of_turns(turns: u32) -> Self {
        let mut calls = ledger::session().last(CALLS).calls();
        if !calls.is_empty() {
            let start = start_of(turns);
            calls.retain(|call| call.position > start && call.may_have_run());
        }
        Recent(calls)
    }

    /// Those that were not blocked, oldest first.
    pub fn calls(&self) -> &[Call] {
        &self.0
    }

    /// Whether any touched source code, ran a check or used version control.
    pub fn is_on_code(&self) -> bool {
        self.0.iter().any(|call| is_on_code(&call.facts))
    }

    /// The [topics](topic) in the names of the source files that they touched, and of those files'
    /// folders. They are the project's own terms, whatever they mean elsewhere.
    pub fn terms(&self) -> BTreeSet<String> {
        let files = self.0.iter().flat_map(|call| &call.facts.paths).filter(|file| is_source(file));
        let parts = files.flat_map(|file| file.path.rsplit('/').take(2));
        parts.flat_map(words).filter_map(|word| topic(&word)).collect()
    }
}

fn is_source(file: &PathUse) -> bool {
    file.path.rsplit_once('.').is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}

/// Whether the call touches source code, runs a check or uses version control.
pub fn is_on_code(call: &ToolCall) -> bool {
    ["test", "build", "lint", "git", "forge"].iter().any(|tag| call.has_tag(tag))
        || call.paths.iter().any(is_source)
}

/// Whether the call looks at a machine, a database or a cloud account.
pub fn inspects_a_system(call: &ToolCall) -> bool {
    ["system", "database", "cloud"].iter().any(|tag| call.has_tag(tag)) && !call.has_tag("time")
}
