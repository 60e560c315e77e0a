//! The sentences of a source that deny or limit something.

use crate::{phrase_lists, text};

phrase_lists!("words/limits.txt");

/// A sentence of so few words is a heading or a table's cell, and speaks of its neighbours.
const MAX_LABEL_WORDS: usize = 3;
const LABEL_REACH: usize = 8;

pub(super) fn sentences(source: &str) -> Vec<&str> {
    let lines = source.split("\\n").flat_map(str::lines);
    let all: Vec<&str> = lines.flat_map(|line| line.split(". ")).collect();
    let mut is_limiting = vec![false; all.len()];
    for (at, sentence) in all.iter().enumerate() {
        let words = text::words(sentence);
        let is_denial = |word: &text::Word| word.ends_with("n't") || word.ends_with("n’t");
        if LIMITS.occurs_in(&words)
            || words.iter().any(is_denial)
            || sentence.contains(['❌', '✗', '✘'])
        {
            let is_label = words.len() <= MAX_LABEL_WORDS || sentence.ends_with(':');
            // "Does it run offline? Not on phones."
            let first =
                at.saturating_sub(usize::from(is_label || at > 0 && all[at - 1].ends_with('?')));
            let end = all.len().min(at + 1 + if is_label { LABEL_REACH } else { 0 });
            is_limiting[first..end].fill(true);
        }
    }
    all.into_iter().zip(is_limiting).filter_map(|(own, is_kept)| is_kept.then_some(own)).collect()
}
