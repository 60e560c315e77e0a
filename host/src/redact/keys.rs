//! The secrets in a text, sorted for guards. The log masks whatever may be one, but a guard that
//! acts must also know which are likely to be real.

use std::ops::Range;

use serde::Serialize;

use super::forms::{self, Form};
use super::words::{ends_with, has_letter_and_digit, is_random, random_parts, skip_back};

/// Words that people put into a key that they make up.
#[rustfmt::skip]
const MADE_UP: &[&str] = &[
    "example", "sample", "placeholder", "dummy", "fake", "mock", "test", "your", "changeme",
    "redacted", "masked", "xxxx", "secret", "token", "password", "deadbeef", "...", "…",
];
/// Tokens that only mark a place or a request, and that the model must hand back.
#[rustfmt::skip]
const HANDLES: &[&str] = &[
    "page", "pagination", "next", "continuation", "cursor", "sync", "resume", "starting", "csrf",
    "xsrf", "idempotency", "client", "request", "cancel", "lock", "task", "contract",
];
/// A named value that is shorter is more often an id or a word than a key.
const SHORTEST_NAMED: usize = 20;
const LONGEST_RUN: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// One line of a private key.
    PrivateKey,
    /// It has the form that its provider gives it.
    Key,
    /// Only its name or its place shows it, as in `PASSWORD=…`.
    Password,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Secret<'a> {
    pub kind: Kind,
    pub value: &'a str,
    pub start: usize,
    /// It is random, and no placeholder or example.
    pub looks_real: bool,
}

/// In the order of the text. None overlap.
pub fn find(text: &str) -> Vec<Secret<'_>> {
    let mut found = forms::find_forms(text);
    found.sort_by_key(|(_, place)| (place.start, usize::MAX - place.end));
    let mut secrets: Vec<Secret> = Vec::new();
    // The short last line of a private key is as real as the lines before it.
    let mut follows_real_line = false;
    for (form, place) in found {
        if secrets.last().is_none_or(|last| last.start + last.value.len() <= place.start) {
            let mut secret = sort(text, form, place);
            let is_line = secret.kind == Kind::PrivateKey;
            secret.looks_real |= is_line && follows_real_line;
            follows_real_line = is_line && secret.looks_real;
            secrets.push(secret);
        }
    }
    secrets
}

fn sort(text: &str, form: Form, place: Range<usize>) -> Secret<'_> {
    let (before, value) = (&text.as_bytes()[..place.start], &text[place.clone()]);
    let bytes = value.as_bytes();
    let (kind, is_likely) = if form == Form::KeyLine {
        (Kind::PrivateKey, bytes.len() >= 32)
    } else if let Some(body) = forms::issued_body(before, bytes) {
        (Kind::Key, body.len() >= 16 && !is_made_up(body))
    } else {
        let is_one_word = bytes.iter().all(|b| b.is_ascii_graphic() && !b"()[]{}<>$".contains(b));
        let shortest = if text[place.end..].starts_with('@') { 12 } else { SHORTEST_NAMED };
        let is_long = bytes.len() >= shortest && random_parts(bytes).any(has_letter_and_digit);
        // JSON in base64, such as a source map, is found for looking like the start of a JWT.
        let is_data = bytes.starts_with(b"eyJ") || is_handle(before);
        (Kind::Password, is_one_word && is_long && !is_data && !is_made_up(bytes))
    };
    let is_mixed = random_parts(bytes).next().is_some() || (kind == Kind::Key && is_random(bytes));
    Secret { kind, value, start: place.start, looks_real: is_likely && is_mixed }
}

fn is_made_up(value: &[u8]) -> bool {
    let Ok(lower) = str::from_utf8(value).map(str::to_ascii_lowercase) else { return false };
    let is_run = |step: u8| {
        let mut parts = lower.as_bytes().windows(LONGEST_RUN);
        parts.any(|part| part.windows(2).all(|two| two[0].wrapping_add(step) == two[1]))
    };
    // A long key may hold `tEsT` by chance.
    let is_written = |(at, word): (usize, &str)| {
        let rest = &value[at + 1..at + word.len()];
        !(rest.iter().any(u8::is_ascii_lowercase) && rest.iter().any(u8::is_ascii_uppercase))
    };
    MADE_UP.iter().any(|word| lower.match_indices(word).any(is_written)) || is_run(0) || is_run(1)
}

/// Whether the name before a value is like `nextPageToken`.
fn is_handle(before: &[u8]) -> bool {
    let is_gap = |byte: u8| !byte.is_ascii_alphanumeric();
    let before = &before[before.len().saturating_sub(64)..];
    let name = &before[..skip_back(before, before.len(), is_gap)];
    let lead = &name[..name.len().saturating_sub("token".len())];
    ends_with(name, &["token"]) && ends_with(&lead[..skip_back(lead, lead.len(), is_gap)], HANDLES)
}

#[test]
fn real_secrets_are_told_from_examples_and_handles() {
    let random = concat!("Zq8Lm2Xv9Rt4", "Kp7Wn3Bc6Hd1Jf5Gs0Ya");
    let real = |text: &str| -> Vec<Kind> {
        let text = text.replace('§', random);
        find(&text).iter().filter(|secret| secret.looks_real).map(|secret| secret.kind).collect()
    };
    for text in
        ["ghp_§tEsT", "TOKEN=\"sk-proj-§\"", "eyJ§.eyJ§.§", "hooks.slack.com/services/T/B/§"]
    {
        assert_eq!(real(text), [Kind::Key], "{text}");
    }
    for text in ["aws_secret_access_key = a/§", "postgres://app:§@db", "{\"client_secret\": \"§\"}"]
    {
        assert_eq!(real(text), [Kind::Password], "{text}");
    }
    let block = "-----BEGIN PRIVATE KEY-----\n§\nAb==\n-----END PRIVATE KEY-----";
    assert_eq!(real(block), [Kind::PrivateKey; 2]);
    for text in [
        "AKIAIOSFODNN7EXAMPLE",
        "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx1",
        "sk-1234567890abcdefghijklmnop",
        "API_KEY=your-key-goes-here-1234567",
        "password: hunter2",
        "token = lexer.next2TokensFromStream(a)",
        "{\"nextPageToken\": \"§\", \"csrf_token\": \"§\"}",
        "sourceMappingURL=data:application/json;base64,eyJ§§",
    ] {
        assert_eq!(real(text), [], "{text}");
    }
}
