//! The links that an answer cites as sources, and whether they were seen.

use std::ops::Range;

use hookgate_sdk::evidence::hash;
use hookgate_sdk::phrase_lists;
use hookgate_sdk::text::{self, LineKind};

use crate::memory::Memory;

phrase_lists!("words/links.txt");

/// How far before and after a link its cues are looked for.
const REACH: usize = 160;

fn ends_link(c: char) -> bool {
    c.is_whitespace() || "<>\"'`|()[]{}*,“”".contains(c)
}

pub fn is_host(name: &str) -> bool {
    let is_label =
        |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    let is_ending = |last: &str| last.len() > 1 && last.chars().all(char::is_alphabetic);
    name.rsplit_once('.').is_some_and(|(_, last)| is_ending(last)) && name.split('.').all(is_label)
}

/// A link's host and path, without what leaves it the same page: scheme, `www.`, query and fragment.
fn parts(link: &str) -> (&str, &str) {
    let link = link.split_once("://").map_or(link, |(_, rest)| rest);
    let link =
        link.split(['?', '#']).next().unwrap_or(link).trim_end_matches(['.', ':', ';', '!', '/']);
    let (host, path) = link.split_at(link.find('/').unwrap_or(link.len()));
    let path = [".git", ".html", ".md", "/index"]
        .iter()
        .fold(path, |path, end| path.strip_suffix(end).unwrap_or(path));
    let host = host.rsplit('@').next().unwrap_or(host);
    (host.strip_prefix("www.").unwrap_or(host), path)
}

fn key(host: &str, path: &str) -> u64 {
    hash(host.bytes().chain(path.bytes()).map(|byte| u64::from(byte.to_ascii_lowercase())))
}

/// Calls `visit` with a key for each link in a text, and for each page above it.
pub fn keys(text: &str, mut visit: impl FnMut(u64)) {
    let mut start = 0;
    for word in text.split_inclusive(ends_link) {
        let before = &text[..start];
        start += word.len();
        if !word.contains(['.', '/']) {
            continue;
        }
        let (host, path) = parts(word.trim_end_matches(ends_link));
        if host.is_empty() && (before.ends_with("](") || before.ends_with("href=\"")) {
            visit(key("", path));
        } else if is_host(host) && (word.contains('/') || !word.contains(char::is_uppercase)) {
            let above = path.match_indices('/').map(|(at, _)| &path[..at]);
            above.take(8).chain([path]).for_each(|path| visit(key(host, path)));
        }
    }
}

pub fn was_seen(link: &str, memory: &Memory) -> bool {
    let (host, path) = parts(link.split(ends_link).next().unwrap_or(link));
    let has = |host, path| memory.names.has(key(host, path));
    // A page links to its neighbours without naming the host, and a forge numbers what it holds.
    let (owner, number) = path.rsplit_once('/').unwrap_or_default();
    let repository = owner.rsplit_once('/').map_or("", |(repository, _)| repository);
    let is_numbered = number.parse::<u32>().is_ok() && repository.matches('/').count() >= 2;
    has(host, path) || (has(host, "") && has("", path)) || (is_numbered && has(host, repository))
}

pub fn is_on(link: &str, hosts: &[String]) -> bool {
    let host = format!(".{}", parts(link).0.to_lowercase());
    hosts.iter().any(|known| {
        host.ends_with(&format!(".{}", known.trim_start_matches("www.").to_lowercase()))
    })
}

/// Where the answer gives a link as the source of what it says.
pub fn cited(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut lists_sources = false;
    for line in text::lines(text).filter(|line| line.kind == LineKind::Prose) {
        let starts = line.text.match_indices("http").map(|(at, _)| at);
        let mut end = 0;
        for at in starts {
            let rest = &line.text[at..];
            if at < end || !(rest.starts_with("http://") || rest.starts_with("https://")) {
                continue;
            }
            let link = rest
                .split(ends_link)
                .next()
                .unwrap_or(rest)
                .trim_end_matches(['.', ':', ';', '!', '?']);
            end = at + link.len();
            let from = (at.saturating_sub(REACH)..=at).find(|at| line.text.is_char_boundary(*at));
            let before = &line.text[from.unwrap_or(at)..at];
            let after = hookgate_sdk::evidence::head(&line.text[end..], REACH);
            let is_pattern =
                link.contains(['$', '…']) || link.contains("...") || after.starts_with(['<', '{']);
            if is_host(parts(link).0)
                && !is_pattern
                && (lists_sources || is_citation(before, after))
                && !is_admitted(before, after)
            {
                found.push(line.start + at..line.start + end);
            }
        }
        if end == 0 {
            let words = text::words(line.text);
            let is_item = line.text.starts_with(['-', '['])
                || line.text.starts_with(|c: char| c.is_ascii_digit());
            lists_sources =
                (words.len() <= 3 && SOURCES.occurs_in(&words)) || (lists_sources && is_item);
        }
    }
    found
}

fn is_citation(before: &str, after: &str) -> bool {
    // The title of a Markdown link is no part of the sentence.
    let title = before.strip_suffix("](").and_then(|titled| titled.rsplit_once('['));
    let (lead, title) = title.unwrap_or((before, ""));
    let lead = lead.trim_end_matches([' ', '*', '<']);
    let words = text::words(lead.rsplit(". ").next().unwrap_or(lead));
    let near = &words[words.len().saturating_sub(6)..];
    let next = text::words(after);
    let is_footnote =
        |mark: &str| mark.trim_matches(['[', ']', '^', ':', '-', ' ']).parse::<u8>().is_ok();
    let is_aside = lead.ends_with('(')
        && after.trim_start_matches(')').chars().next().is_none_or(|c| ".,;".contains(c));
    let follows_statement = lead.ends_with('.') && lead.contains(' ') && next.is_empty();
    let is_offer = OFFERS.occurs_in(&words);
    let is_labelled = |word: &text::Word| {
        SOURCES.occurs_in(&[*word])
            && lead.rsplit(". ").next().is_some_and(|own| {
                own[word.end()..].split(':').next().is_some_and(|gap| gap.len() < 12)
                    && own[word.end()..].contains(':')
            })
    };
    words.iter().any(is_labelled)
        || SOURCES.occurs_in(&text::words(title)) && title.len() < 12
        || is_footnote(title)
        || (lead.starts_with('[') && lead.split(']').next().is_some_and(is_footnote))
        || lead.starts_with("[^")
        || !is_offer
            && (CITES.occurs_in(near)
                || is_aside
                || follows_statement
                || next.first().is_some_and(|verb| SAYS.occurs_in(&[*verb])))
}

fn is_admitted(before: &str, after: &str) -> bool {
    [before, after].iter().any(|text| UNCHECKED.occurs_in(&text::words(text)))
}
