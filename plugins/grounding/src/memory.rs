//! What the conversation has shown the model, in at most 48 KiB.

use std::collections::{BTreeMap, BTreeSet};

use hookgate_sdk::evidence::{self, Body};
use hookgate_sdk::serde_json::Value;
use hookgate_sdk::state::Scope;
use hookgate_sdk::{ToolCall, context};
use serde::{Deserialize, Serialize};

use crate::bitmap::Bitmap;
use crate::gaps::{self, Gaps, Kind};
use crate::genre::Genre;
use crate::quantity::{Amount, Unit};
use crate::turn::{self, Turn};
use crate::{addresses, hashes, readings, versions, wording};

const KEY: &str = "memory";
/// How much of one text is read.
const MAX_BYTES: usize = 512 << 10;
const MAX_AMOUNTS: usize = 1500;

#[derive(Default, Serialize, Deserialize)]
pub struct Memory {
    /// Each run of three words.
    pub phrases: Bitmap<{ 24 << 10 }, 1>,
    /// Links, hashes and versions.
    pub names: Bitmap<{ 6 << 10 }, 3>,
    /// By the revision of their turn's prompt.
    amounts: BTreeMap<u64, BTreeSet<Amount>>,
    pub gaps: Gaps,
}

impl Memory {
    pub fn load() -> Self {
        Scope::Session.get(KEY).unwrap_or_default()
    }

    pub fn keep_prompt(text: &str) {
        let (mut memory, turn) = (Self::load(), turn::current());
        memory.gaps.follow_prompts();
        memory.keep(turn, text, true);
        let spelled = readings::spelled(evidence::head(text, MAX_BYTES));
        memory.amounts.entry(turn).or_default().extend(spelled);
        memory.save(turn);
    }

    pub fn keep_result(call: &ToolCall, status: &str, text: &str) {
        let (mut memory, turn) = (Self::load(), turn::current());
        let (read, is_edit) = (evidence::head(text, MAX_BYTES), gaps::only_edits(call));
        let has_failed = matches!(status, "error" | "blocked") || Body::of(read) == Body::Error;
        // An error repeats the address that failed, and an edit repeats what the model wrote.
        let shows_links = !(is_edit || has_failed && evidence::is_web(call));
        // A query is the model's own guess. What it wrote or ran, it may quote.
        if !call.has_tag("search") {
            let mut arguments = String::new();
            gather(&context::args(), &mut arguments);
            memory.keep(turn, &arguments, shows_links && call.has_tag("fetch"));
        }
        if !is_edit && status != "blocked" {
            let genre = Genre::of(call, read);
            let (before, after) = evidence::without_query(text);
            memory.keep(turn, before, shows_links);
            memory.keep(turn, after, shows_links);
            if !has_failed && gaps::is_unread(call, status, read) {
                memory.gaps.add(&gaps::ALL, turn);
            } else if evidence::is_cut(read) {
                memory.gaps.add(&gaps::behind_cut(genre, read), turn);
            }
            Turn::add(call, genre, has_failed, read);
        } else {
            memory.keep(turn, read, false);
        }
        memory.save(turn);
    }

    fn keep(&mut self, turn: u64, whole: &str, with_links: bool) {
        let text = wording::unescaped(evidence::head(whole, MAX_BYTES));
        wording::phrases(&text, |phrase| self.phrases.insert(phrase));
        hashes::keys(&text).chain(versions::keys(&text)).for_each(|key| self.names.insert(key));
        if with_links {
            addresses::keys(&text, |key| self.names.insert(key));
        }
        let amounts = self.amounts.entry(turn).or_default();
        readings::each(&text, |amount| {
            if amounts.len() <= MAX_AMOUNTS {
                amounts.insert(amount);
            }
        });
        if whole.len() > MAX_BYTES {
            self.gaps.add(&gaps::ALL, turn);
        }
    }

    fn save(mut self, turn: u64) {
        if self.phrases.clear_if_full() {
            self.gaps.add(&[Kind::Phrase], turn);
        }
        if self.names.clear_if_full() {
            self.gaps.add(&[Kind::Link, Kind::Hash], turn);
        }
        if self.has_too_many_amounts() {
            for (_, amounts) in self.amounts.range_mut(..turn::first_recent()) {
                amounts.retain(|amount| amount.unit() != Unit::None);
            }
        }
        self.amounts.retain(|_, amounts| !amounts.is_empty());
        while self.has_too_many_amounts()
            && let Some((oldest, _)) = self.amounts.pop_first()
        {
            self.gaps.add(&[Kind::AnyFigure, Kind::Measurement], oldest);
        }
        Scope::Session.set(KEY, &self);
    }

    fn has_too_many_amounts(&self) -> bool {
        // A turn's own key costs as much as two amounts.
        self.amounts.values().map(|amounts| amounts.len() + 2).sum::<usize>() > MAX_AMOUNTS
    }

    /// Every amount with a unit, and the recent ones without.
    pub fn amounts(&self) -> Vec<Amount> {
        let recent = turn::first_recent();
        let kept = self.amounts.iter().flat_map(|(turn, amounts)| {
            amounts.iter().filter(move |amount| *turn >= recent || amount.unit() != Unit::None)
        });
        kept.copied().collect()
    }

    /// The amounts of this turn's prompt and results.
    pub fn fresh_amounts(&self) -> Vec<Amount> {
        self.amounts.get(&turn::current()).into_iter().flatten().copied().collect()
    }
}

/// The texts and numbers in a call's arguments, a line each.
fn gather(value: &Value, lines: &mut String) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather(item, lines)),
        Value::Object(fields) => fields.values().for_each(|field| gather(field, lines)),
        Value::String(text) => lines.extend([evidence::head(text, MAX_BYTES + 1), "\n"]),
        other => lines.extend([&other.to_string(), "\n"]),
    }
}
