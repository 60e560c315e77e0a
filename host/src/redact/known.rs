//! Secrets that have been found in one text, to find them in others. Guards quote a value without
//! the name or the scheme that gave it away, in lower case, or cut short.

use std::collections::HashMap;
use std::ops::Range;

use super::forms;
use super::plain::Plain;
use super::words::{is_random, random_parts, skip};

/// Secrets are indexed by this many bytes of their start.
const HEAD: usize = 4;
/// A shorter secret would match by chance.
const SHORTEST: usize = 6;
// These bound the work on a text that is made of secrets.
const LONGEST: usize = 128;
const MAX_HEADS: usize = 4096;
const MAX_WITH_ONE_HEAD: usize = 16;

#[derive(Default)]
pub struct Known(HashMap<[u8; HEAD], Vec<Needle>>);

#[derive(PartialEq)]
struct Needle {
    lower_case: Vec<u8>,
    /// How many bytes at each end are only its surroundings.
    margin: usize,
    /// Whether it also counts inside a longer word.
    is_random: bool,
}

fn head(bytes: &[u8]) -> Option<[u8; HEAD]> {
    Some(bytes.first_chunk::<HEAD>()?.map(|byte| byte.to_ascii_lowercase()))
}

impl Known {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, secret: &str) {
        let secret = &*Plain::of(secret).text;
        if secret.len() >= SHORTEST
            && !secret.contains('\n')
            && !forms::is_common(secret.as_bytes())
        {
            self.insert(secret.as_bytes(), 0);
        }
        self.add_random_parts(secret);
    }

    /// For a text of which only some words may be secret.
    pub fn add_random_parts(&mut self, text: &str) {
        random_parts(text.as_bytes()).for_each(|part| self.insert(part, 0));
    }

    /// The password in `user:password@host`, however short.
    pub fn add_login(&mut self, password: &str) {
        if !forms::is_placeholder(password.as_bytes()) {
            self.insert(format!(":{password}@").as_bytes(), 1);
            self.add(password);
        }
    }

    fn insert(&mut self, secret: &[u8], margin: usize) {
        let Some(head) = head(secret).filter(|_| self.0.len() < MAX_HEADS) else { return };
        let lower_case = secret[..secret.len().min(LONGEST)].to_ascii_lowercase();
        let needle = Needle { lower_case, margin, is_random: is_random(secret) };
        let needles = self.0.entry(head).or_default();
        if needles.len() < MAX_WITH_ONE_HEAD && !needles.contains(&needle) {
            needles.push(needle);
        }
    }

    pub(super) fn find(&self, text: &str) -> Vec<Range<usize>> {
        let plain = Plain::of(text);
        let bytes = plain.text.as_bytes();
        let mut found = Vec::new();
        let mut at = 0;
        while let Some(head) = head(&bytes[at..]) {
            let needles = self.0.get(&head).into_iter().flatten();
            let longest = needles.filter_map(|one| one.at(bytes, at)).max_by_key(|part| part.end);
            at = longest.as_ref().map_or(at + 1, |part| part.end);
            found.extend(longest.map(|part| plain.original(part)));
        }
        found
    }
}

impl Needle {
    fn at(&self, bytes: &[u8], start: usize) -> Option<Range<usize>> {
        let pairs = bytes[start..].iter().zip(&self.lower_case);
        let same = pairs.take_while(|(byte, own)| byte.to_ascii_lowercase() == **own).count();
        let end = start + same;
        let is_edge = |at: usize| {
            at == 0
                || !bytes
                    .get(at - 1..=at)
                    .is_some_and(|two| two.iter().all(u8::is_ascii_alphanumeric))
        };
        if same < self.lower_case.len() {
            let is_cut = bytes[end..].starts_with("…".as_bytes());
            (is_cut && is_edge(start)).then_some(start + self.margin..end)
        } else if self.is_random && self.margin == 0 {
            Some(start..skip(bytes, end, |byte| byte.is_ascii_alphanumeric()))
        } else {
            (self.margin > 0 || (is_edge(start) && is_edge(end)))
                .then_some(start + self.margin..end - self.margin)
        }
    }
}
