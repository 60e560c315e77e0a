//! The words that say what a text is about.

use crate::phrase_lists;
use crate::text::Word;

phrase_lists!("words/topics.txt");

/// A crude stem, so that "pricing" meets "prices". None for a word that names no topic.
pub fn topic(word: &Word) -> Option<String> {
    if !(3..=30).contains(&word.text.len()) || COMMON.has(word) {
        return None;
    }
    let lower = word.text.to_lowercase();
    let stem = ["'s", "’s", "ing", "ed", "es", "s", "e"]
        .iter()
        .find_map(|suffix| lower.strip_suffix(suffix).filter(|stem| stem.len() >= 3));
    Some(stem.unwrap_or(&lower).into())
}
