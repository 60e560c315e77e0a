//! Masks secrets before text enters the decision log. Lines keep their numbers.

mod forms;
pub mod keys;
mod known;
mod pem;
mod plain;
mod words;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

pub use self::known::Known;

/// What replaces a secret.
pub const MASK: &str = "[masked]";

/// One part of a record.
pub enum Field<'a> {
    /// An id or a name that the record is looked up by. It is masked only for its own form.
    Name(&'a mut String),
    Text(&'a mut String),
    /// A command's words, of which one may name the next as a secret.
    Words(&'a mut Vec<String>),
    Json(&'a mut Value),
}

/// Gets each text of a field, with the places of its secrets.
type Visitor<'a> = &'a mut dyn FnMut(&mut String, Vec<Range<usize>>);

/// Replaces provider keys, tokens, private keys, URL passwords and the values of
/// `password=`-style pairs with [`MASK`].
pub fn mask(text: &str) -> Cow<'_, str> {
    replace(text, forms::find(text))
}

/// Masks a record. A secret that is `known`, or found in any of its fields, is masked in all.
pub fn mask_fields(mut fields: Vec<Field>, mut known: Known) {
    let mut has_secrets = !known.is_empty();
    for field in &mut fields {
        visit(field, &mut |text, secrets| {
            has_secrets |= !secrets.is_empty();
            secrets.into_iter().for_each(|secret| known.add(&text[secret]));
        });
    }
    for field in fields.iter_mut().filter(|_| has_secrets) {
        let is_name = matches!(field, Field::Name(_));
        visit(field, &mut |text, mut secrets| {
            if !is_name {
                secrets.extend(known.find(text));
            }
            if let Cow::Owned(masked) = replace(text, secrets) {
                *text = masked;
            }
        });
    }
}

/// Masks the words of `before` that a rewrite removed, if they could be part of a key, a number
/// or a mail address, and adds them to `known`. Ordinary words stay, so that a reviewer can judge
/// the rewrite.
pub fn mask_removed(before: &mut String, after: &str, known: &mut Known) {
    let is_gap = |c: char| !c.is_ascii_alphanumeric();
    let is_telling = |word: &&str| word.len() > 12 || word.contains(char::is_numeric);
    let after = plain::Plain::of(after);
    let kept: HashSet<&str> = after.text.split(is_gap).filter(is_telling).collect();
    let kept_addresses: HashSet<&str> = addresses(&after.text).collect();
    let plain = plain::Plain::of(before);
    let mut removed = Vec::new();
    for word in plain.text.split(is_gap).filter(is_telling).filter(|word| !kept.contains(word)) {
        let start = word.as_ptr().addr() - plain.text.as_ptr().addr();
        removed.push(plain.original(start..start + word.len()));
        known.add(word);
    }
    for address in addresses(&plain.text).filter(|address| !kept_addresses.contains(address)) {
        let start = address.as_ptr().addr() - plain.text.as_ptr().addr();
        removed.push(plain.original(start..start + address.len()));
        known.add(address);
    }
    // A secret is masked whole now, since a part of it might no longer have its form.
    let secrets = forms::find(before);
    secrets.iter().for_each(|secret| known.add(&before[secret.clone()]));
    *before = replace(before, [removed, secrets].concat()).into_owned();
}

/// The mail addresses in a text. Their words are too ordinary to be masked one by one.
fn addresses(text: &str) -> impl Iterator<Item = &str> {
    let is_gap = |c: char| !c.is_alphanumeric() && !"@._+-".contains(c);
    let words = text.split(is_gap).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    words.filter(|word| word.contains('@'))
}

fn replace(text: &str, mut secrets: Vec<Range<usize>>) -> Cow<'_, str> {
    if secrets.is_empty() {
        return text.into();
    }
    secrets.sort_by_key(|secret| secret.start);
    let mut masked = String::new();
    let mut copied = 0;
    for secret in secrets {
        if secret.start > copied || masked.is_empty() {
            masked.extend([&text[copied..secret.start], MASK]);
        }
        copied = copied.max(secret.end);
    }
    (masked + &text[copied..]).into()
}

fn visit(field: &mut Field, visitor: Visitor) {
    match field {
        Field::Name(text) | Field::Text(text) => visit_text(text, visitor),
        Field::Words(words) => visit_words(words.iter_mut().collect(), visitor),
        Field::Json(value) => visit_json("", value, visitor),
    }
}

fn visit_text(text: &mut String, visitor: Visitor) {
    let secrets = forms::find(text);
    visitor(text, secrets);
}

/// Reads each word by itself, and all of them as one line.
fn visit_words(words: Vec<&mut String>, visitor: Visitor) {
    let mut line = String::new();
    let mut follows_option = false;
    for word in &words {
        // An option's value is one word, spaces and all.
        let is_value = follows_option && word.contains(' ') && !word.starts_with('-');
        line.extend([" ", &if is_value { "x".repeat(word.len()) } else { word.to_string() }]);
        follows_option = word.starts_with('-');
    }
    let mut in_line = forms::find(&line);
    in_line.sort_by_key(|secret| secret.start);
    let mut in_line = in_line.into_iter().peekable();
    let mut start = 1;
    for word in words {
        let length = word.len();
        let mut secrets = forms::find(word);
        while let Some(secret) = in_line.next_if(|secret| secret.start < start + length) {
            // A word that starts as a secret is one to its end.
            let is_whole = secret.start <= start && secrets.is_empty() && !word.contains('\n');
            let end = if is_whole { length } else { length.min(secret.end.saturating_sub(start)) };
            secrets.push(secret.start.saturating_sub(start)..end);
        }
        secrets.retain(|secret| !secret.is_empty());
        visitor(word, secrets);
        start += length + 1;
    }
}

/// `name` is the key that `value` stands under.
fn visit_json(name: &str, value: &mut Value, visitor: Visitor) {
    if value.is_number() && forms::names_password(name.as_bytes()) {
        *value = value.to_string().into();
    }
    let is_secret = || forms::names_secret(name.as_bytes());
    match value {
        Value::String(text) if is_secret() && !forms::is_placeholder(text.as_bytes()) => {
            let whole = 0..text.len();
            visitor(text, vec![whole]);
        }
        Value::String(text) => visit_text(text, visitor),
        Value::Array(items) => {
            let mut words = Vec::new();
            for item in items {
                if !item.is_string() || is_secret() {
                    visit_json(name, item, visitor);
                } else if let Value::String(word) = item {
                    words.push(word);
                }
            }
            visit_words(words, visitor);
        }
        Value::Object(fields) => {
            for (index, (mut key, mut field)) in std::mem::take(fields).into_iter().enumerate() {
                visit_json(&key, &mut field, visitor);
                visit_text(&mut key, visitor);
                // Two keys may be masked alike.
                let key = if fields.contains_key(&key) { format!("{key} {index}") } else { key };
                fields.insert(key, field);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Split, so that secret scanners leave this file alone.
    const RANDOM: &str = concat!("Zq8Lm2Xv9Rt4", "Kp7Wn3Bc6Hd1Jf5Gs0Ya");

    fn rows(table: &str) -> impl Iterator<Item = String> {
        table
            .lines()
            .filter(|row| !row.starts_with("# "))
            .map(|row| row.replace('⏎', "\n").replace('␛', "\u{1b}"))
    }

    #[test]
    fn secrets_are_masked_in_plain_text_and_inside_json() {
        for row in rows(include_str!("redact/secrets.txt")) {
            let (text, expected) = row.split_once(" => ").unwrap();
            let text = text.replace('§', RANDOM);
            assert_eq!(mask(&text), expected);
            assert_eq!(mask(expected), expected, "masking twice changes nothing");
            for before in ["", "Why?\n", "1\t", "\u{1b}[0m", "é\r\n\n"] {
                let json = serde_json::to_string(&format!("{before}{text}")).unwrap();
                let masked: String = serde_json::from_str(&mask(&json)).unwrap();
                assert_eq!(masked, format!("{before}{expected}"));
            }
        }
    }

    #[test]
    fn a_backslash_that_is_no_escape_hides_nothing() {
        assert_eq!(mask(r#"password="k2\nine""#), r#"password="[masked]""#);
        assert_eq!(mask(r"SITE\token=k2x9"), r"SITE\token=[masked]");
    }

    #[test]
    fn a_secret_is_masked_in_every_part_of_a_document() {
        let mut document = serde_json::json!({
            "argv": ["login", "--password", "two words", "-v"],
            "headers": { "Authorization": [format!("Basic {RANDOM}")], "pin_password": 987_654 },
            format!("ghp_{RANDOM}"): 1,
            format!("ghp_{RANDOM}2"): 2,
            "quotes": [format!("{}…", &RANDOM[..9]), RANDOM.to_lowercase(), "two words", "two wordsmiths"],
            "token": 5,
        });
        mask_fields(vec![Field::Json(&mut document)], Known::default());
        let expected = serde_json::json!({
            "argv": ["login", "--password", MASK, "-v"],
            "headers": { "Authorization": [MASK], "pin_password": MASK },
            "ghp_[masked]": 1,
            "ghp_[masked] 3": 2,
            "quotes": ["[masked]…", MASK, MASK, "two wordsmiths"],
            "token": 5,
        });
        assert_eq!(document, expected);
    }

    #[test]
    fn ordinary_text_is_not_copied() {
        for text in rows(include_str!("redact/ordinary.txt")) {
            assert!(matches!(mask(&text), Cow::Borrowed(_)), "{}", mask(&text));
        }
    }

    #[test]
    fn any_mix_of_fragments_keeps_json_valid_and_lines_in_place() {
        #[rustfmt::skip]
        let fragments = [
            "password", "token", "=", ":", " ", "\"", "'", "\\", "\n", "\u{1}", "é", "😀", "://",
            "@", "--", "-", "sk-", "eyJ", ".", "Bearer ", " -u ", "-----BEGIN PRIVATE KEY-----",
            ",", RANDOM, "-----END PRIVATE KEY-----", "<token>", "</token>", "mysql -p", "\u{1b}[1m",
            "\u{8}", "n", "/",
        ];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..20_000 {
            let mut text = || -> String {
                (0..random.usize(..10)).map(|_| random.choice(fragments).unwrap()).collect()
            };
            let (name, value, other) = (text(), text(), text());
            assert_eq!(mask(&value).matches('\n').count(), value.matches('\n').count());
            let json = serde_json::json!([{ name: value }, other]).to_string();
            let masked = mask(&json);
            assert!(serde_json::from_str::<serde_json::Value>(&masked).is_ok(), "{json}\n{masked}");
        }
    }
}
