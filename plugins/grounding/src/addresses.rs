//! Whether two links lead to the same page, and so whether a link was seen.

use std::borrow::Cow;

use hookgate_sdk::evidence::hash;
use hookgate_sdk::ledger;

use crate::memory::Memory;

pub fn ends_link(c: char) -> bool {
    c.is_whitespace()
        || matches!(c, '<' | '>' | '(' | ')' | '[' | ']' | '{' | '}' | '|' | '*' | ',')
        || matches!(c, '"' | '\'' | '`' | '“' | '”')
}

pub fn is_host(name: &str) -> bool {
    let is_label =
        |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    let is_ending = |last: &str| last.len() > 1 && last.chars().all(char::is_alphabetic);
    name.rsplit_once('.').is_some_and(|(_, last)| is_ending(last)) && name.split('.').all(is_label)
}

/// A link without what leaves it the same page: scheme, `www.`, fragment and a file's ending.
pub struct Address<'a> {
    pub host: &'a str,
    pub path: &'a str,
    query: &'a str,
}

impl<'a> Address<'a> {
    pub fn of(link: &'a str) -> Self {
        let link = link.split_once("://").map_or(link, |(_, rest)| rest);
        let link = link.split('#').next().unwrap_or(link).trim_end_matches(['.', ':', ';', '!']);
        let (link, query) = link.split_once('?').unwrap_or((link, ""));
        let link = link.trim_end_matches('/');
        let (host, path) = link.split_at(link.find('/').unwrap_or(link.len()));
        let path = [".git", ".html", ".md", ".pdf", "/index"]
            .iter()
            .fold(path, |path, end| path.strip_suffix(end).unwrap_or(path));
        let host = host.rsplit('@').next().unwrap_or(host);
        Address { host: host.strip_prefix("www.").unwrap_or(host), path, query }
    }

    /// For each parameter that may choose the page, a key for its name and one with its value.
    fn parameters(&self) -> impl Iterator<Item = [u64; 2]> {
        let pairs = self.query.split(['&', ';']).take(8).filter_map(|pair| pair.split_once('='));
        let is_tracking =
            |name: &str| name.starts_with("utm_") || matches!(name, "ref" | "source" | "t");
        pairs.filter(move |(name, _)| !is_tracking(name)).map(|(name, value)| {
            ["", value].map(|value| key(&[self.host, self.path, "?", name, "=", value]))
        })
    }
}

fn key(parts: &[&str]) -> u64 {
    hash(parts.iter().flat_map(|part| part.bytes()).map(|b| u64::from(b.to_ascii_lowercase())))
}

/// The link with its `%2F` and the like undone.
fn decoded(link: &str) -> Cow<'_, str> {
    if !link.contains('%') {
        return link.into();
    }
    let mut parts = link.split('%');
    let mut bytes: Vec<u8> = parts.next().unwrap_or_default().into();
    for part in parts {
        let byte = part.get(..2).and_then(|code| u8::from_str_radix(code, 16).ok());
        bytes.push(byte.unwrap_or(b'%'));
        bytes.extend(part.bytes().skip(if byte.is_some() { 2 } else { 0 }));
    }
    String::from_utf8_lossy(&bytes).into_owned().into()
}

fn first_link(text: &str) -> &str {
    text.split(ends_link).next().unwrap_or(text)
}

/// Calls `visit` with the keys of each link in a text, of the pages above it, and of where it redirects.
pub fn keys(text: &str, mut visit: impl FnMut(u64)) {
    let mut start = 0;
    for word in text.split_inclusive(ends_link) {
        let before = &text[..start];
        start += word.len();
        if !word.contains(['.', '/']) {
            continue;
        }
        let word = decoded(word);
        let link = first_link(&word);
        let is_target = before.ends_with("](") || before.ends_with("href=\"");
        if is_target && !link.contains("//") {
            let rooted = format!("/{}", link.trim_start_matches(['.', '/']));
            visit(key(&[Address::of(&rooted).path]));
        }
        // A redirect holds its target, with its own parameters after it.
        let targets = link.match_indices("://").take(3).map(|(at, _)| match &link[at..] {
            target if target.contains('?') => target,
            target => target.split('&').next().unwrap_or(target),
        });
        for link in targets.chain((!link.contains("://")).then(|| link.trim_start_matches("//"))) {
            let address @ Address { host, path, .. } = Address::of(link);
            if is_host(host) && (link.contains('/') || !link.contains(char::is_uppercase)) {
                let above = path.match_indices('/').map(|(at, _)| &path[..at]);
                above.take(8).chain([path]).for_each(|path| visit(key(&[host, path])));
                address.parameters().flatten().for_each(&mut visit);
            }
        }
    }
}

pub fn was_seen(link: &str, memory: &Memory) -> bool {
    let link = decoded(link);
    let address @ Address { host, path, .. } = Address::of(first_link(&link));
    let has = |parts: &[&str]| memory.names.has(key(parts));
    // `watch?v=1` does not show `watch?v=2`.
    let is_other = |[name, value]: [u64; 2]| memory.names.has(name) && !memory.names.has(value);
    // A page links to its neighbours without naming the host, or the folder.
    let mut tails = path.match_indices('/').take(8).map(|(at, _)| &path[at..]);
    let is_neighbour = has(&[host]) && tails.any(|tail| has(&[tail]));
    (has(&[host, path]) && !address.parameters().any(is_other))
        || is_neighbour
        || is_numbered(&address, memory)
}

/// A forge numbers what a repository holds, and its tools print only the number.
fn is_numbered(address: &Address, memory: &Memory) -> bool {
    let (folder, number) = address.path.rsplit_once('/').unwrap_or_default();
    let repository = folder.rsplit_once('/').map_or("", |(repository, _)| repository);
    let was_seen = |number: u32| {
        let signs = [
            memory.names.has(key(&[address.host, repository])),
            memory.amounts().iter().any(|amount| (amount.value() - f64::from(number)).abs() < 0.5),
            !ledger::session().tagged("forge").last(1).calls().is_empty(),
        ];
        signs.into_iter().filter(|sign| *sign).count() > 1
    };
    repository.matches('/').count() >= 2 && number.parse().is_ok_and(was_seen)
}

pub fn is_on(link: &str, hosts: &[String]) -> bool {
    let host = format!(".{}", Address::of(link).host.to_lowercase());
    hosts.iter().any(|known| {
        host.ends_with(&format!(".{}", known.trim_start_matches("www.").to_lowercase()))
    })
}
