//! Regular expressions in the `regex` crate's syntax, compiled once and run by the host.
//!
//! A one-shot host process pays for compiling each pattern, so prefer
//! `text::Phrases` for plain words. These functions panic on a pattern that
//! does not compile: [`check`] users' patterns in [`Guard::check`](crate::Guard::check).

pub use crate::bindings::wit::patterns::Hit;
use crate::host;

fn search<P: AsRef<str>>(patterns: &[P], text: &str, limit: u32) -> Result<Vec<Hit>, String> {
    if patterns.is_empty() {
        return Ok(Vec::new());
    }
    let patterns: Vec<String> = patterns.iter().map(|pattern| pattern.as_ref().into()).collect();
    host::find(&patterns, text, limit)
}

/// Names the first pattern that does not compile.
pub fn check<P: AsRef<str>>(patterns: &[P]) -> Result<(), String> {
    search(patterns, "", 1).map(drop)
}

/// The matches of all the patterns, in the order of the text; at most 10,000.
pub fn find<P: AsRef<str>>(patterns: &[P], text: &str) -> Vec<Hit> {
    search(patterns, text, u32::MAX).unwrap_or_else(|error| panic!("{error}"))
}

/// The first match of each pattern, in the order of the text.
pub fn first<P: AsRef<str>>(patterns: &[P], text: &str) -> Vec<Hit> {
    search(patterns, text, 1).unwrap_or_else(|error| panic!("{error}"))
}

/// Whether any of the patterns matches.
pub fn any<P: AsRef<str>>(patterns: &[P], text: &str) -> bool {
    !first(patterns, text).is_empty()
}

/// The groups of the first match, the whole match first; empty if there is none.
pub fn captures(pattern: &str, text: &str) -> Vec<Option<String>> {
    host::captures(pattern, text).unwrap_or_else(|error| panic!("{error}"))
}
