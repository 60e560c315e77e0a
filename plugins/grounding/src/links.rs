//! The links that an answer cites as sources.

use std::ops::Range;

use hookgate_sdk::evidence::head;
use hookgate_sdk::phrase_lists;
use hookgate_sdk::text::{self, LineKind};

use crate::addresses::{Address, ends_link, is_host};
use crate::turn::Turn;

phrase_lists!("words/links.txt");

/// How far before and after a link its cues are looked for.
const REACH: usize = 160;

/// Where the answer gives a link as the source of what it says.
pub fn cited(text: &str, turn: &Turn) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    if !has_slash(text) {
        return found;
    }
    let mut lists_sources = false;
    for line in text::lines(text).filter(|line| line.kind == LineKind::Prose) {
        let links = links(line.text);
        for place in &links {
            let link = &line.text[place.clone()];
            let from = line.text.ceil_char_boundary(place.start.saturating_sub(REACH));
            let (before, after) =
                (&line.text[from..place.start], head(&line.text[place.end..], REACH));
            let is_pattern =
                link.contains(['$', '…']) || link.contains("...") || after.starts_with(['<', '{']);
            // A page that is linked after a look at the web passes for one that was found.
            let is_find = turn.has_lookup && !Address::of(link).path.is_empty();
            let is_cited = match citation(before, after) {
                _ if lists_sources => true,
                Citation::Labelled => true,
                // With no scheme, it may be a package's name.
                _ if !link.starts_with("http") => false,
                Citation::Implied => true,
                Citation::Plain => {
                    is_find && !before.ends_with(['`', '"', '=']) && !link.ends_with(".git")
                }
                Citation::Offer => false,
            };
            if is_cited && !is_pattern && !is_admitted(before, after) {
                found.push(line.start + place.start..line.start + place.end);
            }
        }
        if links.is_empty() {
            let words = Vec::from_iter(text::each_word(line.text).take(4));
            let is_item = line.text.starts_with(['-', '*', '•', '['])
                || line.text.starts_with(|c: char| c.is_ascii_digit());
            let is_row = line.text.starts_with('|');
            let heads_column = is_row
                && line.text.split('|').any(|cell| matches!(cell.trim(), "Source" | "Sources"));
            lists_sources = (words.len() <= 3 && SOURCES.occurs_in(&words))
                || heads_column
                || (lists_sources && (is_item || is_row));
        }
    }
    found
}

fn has_slash(text: &str) -> bool {
    text::find_byte(text, b'/'..=b'/').is_some()
}

/// Where a line has a URL, or a host with a path.
fn links(line: &str) -> Vec<Range<usize>> {
    let (mut found, mut end) = (Vec::new(), 0);
    // Either has a slash, so only the words around slashes are read.
    while let Some(slash) = text::find_byte(&line[end..], b'/'..=b'/') {
        let start = end + line[end..end + slash].trim_end_matches(|c| !ends_link(c)).len();
        let word = line[start..].split_inclusive(ends_link).next().unwrap_or_default();
        end = start + word.len();
        let scheme = word.find("https://").or_else(|| word.find("http://"));
        let start = start + scheme.unwrap_or(0);
        let link = line[start..end].trim_end_matches(|c| ends_link(c) || ".:;!?".contains(c));
        let is_title = word.ends_with([']', '`']);
        if (scheme.is_some() || link.contains('/') && !is_title) && is_host(Address::of(link).host)
        {
            found.push(start..start + link.len());
        }
    }
    found
}

/// How the words around a link present it.
enum Citation {
    /// After `Source:`, or as a footnote.
    Labelled,
    /// After `see`, or straight after a statement.
    Implied,
    /// As a place to go, or an example.
    Offer,
    Plain,
}

fn citation(before: &str, after: &str) -> Citation {
    // The title of a Markdown link is no part of the sentence.
    let title = before.strip_suffix("](").and_then(|titled| titled.rsplit_once('['));
    let (lead, title) = title.unwrap_or((before, ""));
    let lead = lead.trim_end_matches([' ', '*', '<']);
    let words = text::words(lead.rsplit(". ").next().unwrap_or(lead));
    let near = &words[words.len().saturating_sub(6)..];
    let next = text::each_word(after).next();
    let is_footnote =
        |mark: &str| mark.trim_matches(['[', ']', '^', ':', '-', ' ']).parse::<u8>().is_ok();
    let is_aside = lead.ends_with('(')
        && after.trim_start_matches(')').chars().next().is_none_or(|c| ".,;".contains(c));
    let follows_statement = lead.ends_with('.') && lead.contains(' ') && next.is_none();
    let is_labelled = |word: &text::Word| {
        SOURCES.has(word)
            && lead.rsplit(". ").next().is_some_and(|own| {
                own[word.end()..].split(':').next().is_some_and(|gap| gap.len() < 12)
                    && own[word.end()..].contains(':')
            })
    };
    if words.iter().any(is_labelled)
        || SOURCES.occurs_in(&text::words(title)) && title.len() < 12
        || is_footnote(title)
        || (lead.starts_with('[') && lead.split(']').next().is_some_and(is_footnote))
        || lead.starts_with("[^")
    {
        Citation::Labelled
    } else if OFFERS.occurs_in(&words) {
        Citation::Offer
    } else if CITES.occurs_in(near)
        || is_aside
        || follows_statement
        || next.is_some_and(|verb| SAYS.has(&verb))
    {
        Citation::Implied
    } else {
        Citation::Plain
    }
}

fn is_admitted(before: &str, after: &str) -> bool {
    [before, after].iter().any(|text| UNCHECKED.occurs_in(&text::words(text)))
}
