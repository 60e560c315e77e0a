//! Tells an ordinary word with a capital letter from a name.

use std::cmp::Ordering;

const WORDS: &[u8] = include_bytes!("../words/common.txt");

/// Regular endings, by what the stem has in their place.
const ENDINGS: [(&str, &[&str]); 3] = [
    ("", &["", "s", "es", "ed", "ing", "ly", "er", "ers", "est", "ness", "ment"]),
    ("e", &["ed", "ing", "er", "ers", "est"]),
    ("y", &["ies", "ied"]),
];

/// Endings that English words have and brands seldom do.
const DERIVED: [&str; 16] = [
    "tion", "tions", "sion", "ing", "ism", "ists", "ity", "ities", "ness", "ments", "ance", "ence",
    "ology", "ous", "ally", "ized",
];

/// Whether this is an ordinary English word, or a compound of them such as `Real-time`.
pub fn has(word: &str) -> bool {
    word.to_ascii_lowercase().split('-').all(|part| {
        part.len() <= 2
            || DERIVED.iter().any(|ending| part.len() > ending.len() + 3 && part.ends_with(ending))
            || ENDINGS.iter().any(|(rest, endings)| {
                let mut stems = endings.iter().filter_map(|ending| part.strip_suffix(ending));
                stems.any(|stem| stem.len() >= 3 && lists(stem, rest))
            })
    })
}

/// A binary search in the file itself, which needs no table.
fn lists(stem: &str, rest: &str) -> bool {
    let mut words = WORDS;
    while !words.is_empty() {
        let middle = words.len() / 2;
        let start =
            words[..middle].iter().rposition(u8::is_ascii_whitespace).map_or(0, |at| at + 1);
        let end = words[middle..]
            .iter()
            .position(u8::is_ascii_whitespace)
            .map_or(words.len(), |at| middle + at);
        words = match words[start..end].iter().copied().cmp(stem.bytes().chain(rest.bytes())) {
            Ordering::Equal => return true,
            Ordering::Less => words[end..].trim_ascii_start(),
            Ordering::Greater => words[..start].trim_ascii_end(),
        };
    }
    false
}

#[test]
fn every_listed_word_is_found_and_names_are_not() {
    for word in str::from_utf8(WORDS).unwrap().split_whitespace() {
        assert!(lists(word, ""), "`{word}` is out of order");
    }
    assert!(["Caching", "Libraries", "Real-time", "Tokenization"].into_iter().all(has));
    assert!(!["Zorblat", "Quillo", "Vantix-Pro"].into_iter().any(has));
}
