//! What the conversation has shown the model, in at most 48 KiB.

use std::collections::{BTreeMap, BTreeSet};

use hookgate_sdk::evidence::{self, Body};
use hookgate_sdk::serde_json::Value;
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Status, ToolCall, context, ledger};
use serde::{Deserialize, Serialize};

use crate::bitmap::Bitmap;
use crate::quantity::{self, Amount, Unit};
use crate::turn::{self, Turn};
use crate::{hashes, links, wording};

const KEY: &str = "memory";
/// How much of one text is read.
const MAX_BYTES: usize = 512 << 10;
const MAX_AMOUNTS: usize = 1500;
/// For how many turns a gap silences the guard, and a number with no unit bears a figure out.
const RECENT_TURNS: u32 = 5;

/// What is kept of a text.
#[derive(Clone, Copy)]
pub enum Kind {
    Link,
    Phrase,
    Amount,
    Hash,
}

const ALL: &[Kind] = &[Kind::Link, Kind::Phrase, Kind::Amount, Kind::Hash];

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// Each run of three words.
    pub phrases: Bitmap<{ 24 << 10 }, 1>,
    /// Links and hashes.
    pub names: Bitmap<{ 6 << 10 }, 3>,
    /// By the revision of their turn's prompt.
    amounts: BTreeMap<u64, BTreeSet<Amount>>,
    /// For each [`Kind`], the latest turn of which some were cut or lost.
    gaps: [Option<u64>; 4],
    /// The first turn that was read. The guard may have been switched on late.
    first: Option<u64>,
}

fn this_turn() -> u64 {
    ledger::prompt()
        .or_else(|| ledger::session().last(1).prompts().pop())
        .map_or(0, |prompt| prompt.revision)
}

fn first_recent_turn() -> u64 {
    let prompts = ledger::session().last(RECENT_TURNS).prompts();
    let first = prompts.first().filter(|_| prompts.len() == RECENT_TURNS as usize);
    first.map_or(0, |prompt| prompt.revision).min(this_turn())
}

impl Memory {
    pub fn load() -> Self {
        Scope::Session.get(KEY).unwrap_or_default()
    }

    pub fn keep_prompt(text: &str) {
        let (mut memory, turn) = (Self::load(), this_turn());
        memory.keep(turn, text, true);
        memory.save(turn);
    }

    pub fn keep_result(call: &ToolCall, status: &str, text: &str) {
        let (mut memory, turn) = (Self::load(), this_turn());
        let has_failed = matches!(status, "error" | "blocked") || Body::of(text) == Body::Error;
        // An error repeats the address that failed, and an edit repeats what the model wrote.
        let shows_links = !(has_failed && evidence::is_web(call)) && !only_edits(call);
        let mut arguments = String::new();
        gather(&context::args(), &mut arguments);
        // A query is the model's own guess. What it wrote or ran, it may quote.
        if !call.has_tag("search") {
            memory.keep(turn, &arguments, shows_links && call.has_tag("fetch"));
        }
        memory.keep(turn, text, shows_links);
        if !only_edits(call)
            && (!has_failed && is_unread(call, status, text) || evidence::is_cut(text))
        {
            let of_source = &[Kind::Link, Kind::Phrase, Kind::Amount];
            memory.lose(if turn::reads_source(call) { of_source } else { ALL }, turn);
        }
        memory.save(turn);
        if !only_edits(call) && status != "blocked" {
            Turn::add(call, has_failed, evidence::head(text, MAX_BYTES));
        }
    }

    fn keep(&mut self, turn: u64, whole: &str, with_links: bool) {
        let text = wording::unescaped(evidence::head(whole, MAX_BYTES));
        wording::phrases(&text, |phrase| self.phrases.insert(phrase));
        hashes::keys(&text).for_each(|key| self.names.insert(key));
        if with_links {
            links::keys(&text, |key| self.names.insert(key));
        }
        let amounts = self.amounts.entry(turn).or_default();
        quantity::readings(&text, |amount| {
            if amounts.len() <= MAX_AMOUNTS {
                amounts.insert(amount);
            }
        });
        if whole.len() > MAX_BYTES {
            self.lose(ALL, turn);
        }
    }

    fn lose(&mut self, kinds: &[Kind], turn: u64) {
        for kind in kinds {
            self.gaps[*kind as usize] = self.gaps[*kind as usize].max(Some(turn));
        }
    }

    fn save(mut self, turn: u64) {
        self.first.get_or_insert(turn);
        if self.phrases.clear_if_full() {
            self.lose(&[Kind::Phrase], turn);
        }
        if self.names.clear_if_full() {
            self.lose(&[Kind::Link, Kind::Hash], turn);
        }
        self.amounts.retain(|_, amounts| !amounts.is_empty());
        // A turn's own key costs as much as two amounts.
        while self.amounts.values().map(|amounts| amounts.len() + 2).sum::<usize>() > MAX_AMOUNTS {
            let Some((oldest, _)) = self.amounts.pop_first() else { break };
            self.lose(&[Kind::Amount], oldest);
        }
        Scope::Session.set(KEY, &self);
    }

    /// Every amount with a unit, and the recent ones without.
    pub fn amounts(&self) -> Vec<Amount> {
        let recent = first_recent_turn();
        let kept = self.amounts.iter().flat_map(|(turn, amounts)| {
            amounts.iter().filter(move |amount| *turn >= recent || amount.unit() != Unit::None)
        });
        kept.copied().collect()
    }

    /// The amounts of this turn's prompt and results.
    pub fn fresh_amounts(&self) -> Vec<Amount> {
        self.amounts.get(&this_turn()).into_iter().flatten().copied().collect()
    }

    /// Whether the model has lately seen something of this kind that is not kept here.
    pub fn has_gap(&self, kind: Kind) -> bool {
        let recent = first_recent_turn();
        let is_lost = |call: &ledger::Call| {
            let is_unseen = self.first.is_none_or(|first| call.position < first);
            // A question that was refused leaves its call pending.
            let is_pending = call.status() == Status::Pending && call.verdict == "allow";
            call.position > recent && (is_pending || is_unseen) && !only_edits(&call.facts)
        };
        self.gaps[kind as usize].is_some_and(|turn| turn >= recent)
            || ledger::session().calls().iter().any(is_lost)
    }
}

fn only_edits(call: &ToolCall) -> bool {
    call.has_tag("file-edit") && call.segments.is_empty()
}

/// Whether the model got something other than this text: a picture, or a result that the agent kept.
fn is_unread(call: &ToolCall, status: &str, text: &str) -> bool {
    let is_picture = |path: &str| {
        let extension = path.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        matches!(extension.as_str(), "png" | "jpg" | "jpeg" | "gif" | "webp" | "pdf")
    };
    let is_tool = call.segments.is_empty();
    let is_withheld =
        text.trim().is_empty() && (status != "ok" || is_tool && evidence::is_web(call));
    is_withheld || is_tool && call.paths.iter().any(|file| is_picture(&file.path))
}

/// The texts and numbers in a call's arguments, a line each.
fn gather(value: &Value, lines: &mut String) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather(item, lines)),
        Value::Object(fields) => fields.values().for_each(|field| gather(field, lines)),
        Value::String(text) => lines.extend([text, "\n"]),
        other => lines.extend([&other.to_string(), "\n"]),
    }
}
