//! What a line gives as its source: links, footnotes and the words after `Source:`.

use crate::text::{self, Kind, Token};
use crate::word_classes;

word_classes!(Words in "words/sources.txt");

/// A source that only the run can confirm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Citation<'a> {
    /// A URL, as it is written.
    Link(&'a str),
    /// Words such as "a web search found".
    Search,
}

/// The URLs that a reader can open, each with the text before it.
pub(super) fn links(line: &str) -> impl Iterator<Item = (&str, &str)> {
    let ends = |c: char| c.is_whitespace() || "<>]\"`|".contains(c);
    let starts = ["https://", "http://", "www."].into_iter();
    starts.flat_map(|start| line.match_indices(start)).filter_map(move |(at, _)| {
        let (before, rest) = line.split_at(at);
        let url = rest.split(ends).next()?;
        let url = &url[..unpaired_bracket(url).unwrap_or(url.len())];
        let host = url.split_once("://").map_or(url, |(_, host)| host);
        let is_local =
            ["localhost", "127.", "0.0.0.0", "[::1"].iter().any(|own| host.starts_with(own));
        (!is_local && !before.ends_with('/'))
            .then(|| (before, url.trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '\''])))
    })
}

/// A URL may hold a pair of brackets, as an encyclopedia's do.
fn unpaired_bracket(url: &str) -> Option<usize> {
    let mut depth = 0;
    url.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth < 0
    })
}

/// Whether the words before a link present it as the writer's own page: "Try our demo: …".
pub(super) fn is_own_page(before: &str) -> bool {
    let words = before.rsplit(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let mut lead = words.take(4).map(str::to_lowercase);
    lead.find(|word| matches!(word.as_str(), "our" | "source" | "sources")).as_deref()
        == Some("our")
}

/// The labels of footnote marks: `1` for `[1]`, and `^note` for `[^note]`.
pub(super) fn footnotes(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices('[').filter_map(|(at, _)| {
        let rest = &line[at + 1..];
        let label = &rest[..rest.bytes().take(40).position(|byte| byte == b']')?];
        let is_index = label.starts_with('0')
            || line[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
                && rest.bytes().take(80).any(|byte| byte == b'`');
        let is_number = (1..=3).contains(&label.len()) && label.bytes().all(|b| b.is_ascii_digit());
        (label.starts_with('^') || is_number && !is_index).then_some(label)
    })
}

/// If the line spells out a footnote, its label and its text. Under "References", `1. …` does too.
pub(super) fn footnote_text(line: &str, is_in_references: bool) -> Option<(&str, &str)> {
    let item = line.trim_start_matches(['-', '*', ' ']);
    let numbered = || {
        item.split_once(". ").filter(|(number, _)| is_in_references && number.parse::<u8>().is_ok())
    };
    item.strip_prefix('[').and_then(|rest| rest.split_once(']')).or_else(numbered)
}

/// Whether the line only announces a list of sources.
pub(super) fn heads_references(line: &str) -> bool {
    let title = line.trim_matches(['#', '*', '_', ':', ' ']);
    title.len() < 20 && <Words as text::Vocabulary>::of_word(&title.to_lowercase()).has(LIST)
}

/// Whether these words name something that a reader could ask for: "the Initech datasheet", and
/// not "general knowledge".
pub(super) fn identifies(tokens: &[Token]) -> bool {
    let is_name = |token: &Token| {
        token.is_number()
            || token.is_word() && token.text.contains(|c: char| c.is_uppercase() || c == '.')
    };
    let mut specific = tokens.iter().filter(|token| token.text.len() > 1 && !token.is_in(VAGUE));
    specific.any(|token| is_name(token) || token.kind == Kind::Code || token.is_in(RECORD))
        && !tokens.iter().any(|token| token.is_in(RECALLED))
}

/// [`identifies`], for a text.
pub(super) fn text_identifies(words: &str) -> bool {
    let mut found = false;
    text::scan(words, |sentence| found |= identifies(sentence.tokens));
    found
}
