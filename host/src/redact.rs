//! Masks key-shaped secrets before text enters the decision log.
//!
//! This runs on every event, also in one-shot processes that cannot afford to compile a regex, so
//! it is one hand-written pass. Lines keep their numbers, and compact JSON stays valid JSON.

use std::borrow::Cow;
use std::ops::Range;

/// What replaces a secret.
pub const MASK: &str = "[masked]";

/// No provider's key is shorter, and few words are this long.
const SHORTEST_KEY: usize = 16;

#[rustfmt::skip]
const KEY_PREFIXES: &[&str] = &[
    "sk-", "sk_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_",
    "github_pat_", "glpat-", "glrt-", "xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-",
    "AKIA", "ASIA", "AIza", "GOCSPX-", "hf_", "npm_", "pypi-", "gsk_", "xai-", "pplx-", "r8_",
    "tvly-", "nvapi-", "dop_v1_", "shpat_", "lin_api_", "ntn_", "dckr_pat_", "tskey-", "sbp_",
    "AGE-SECRET-KEY-",
];

/// Tokens whose parts are joined by dots: JWTs, Google OAuth, SendGrid, Vault.
const DOTTED_PREFIXES: &[&str] = &["eyJ", "ya29.", "SG.", "hvs."];

const PASSWORD_NAMES: &[&str] = &["password", "passwd", "passphrase", "_pass", "_pwd"];

#[rustfmt::skip]
const KEY_NAMES: &[&str] = &[
    "secret", "token", "apikey", "api_key", "api-key", "access_key", "accesskey", "secret_key",
    "secretkey", "private_key", "privatekey", "accountkey", "signing_key", "encryption_key",
    "authorization", "cookie",
];

/// URLs whose path is the secret.
const WEBHOOKS: &[&str] = &["hooks.slack.com/services/", "discord.com/api/webhooks/"];

const WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        byte += 1;
    }
    table
};

/// Replaces provider keys, tokens, private keys, URL passwords and the values of
/// `password=`-style pairs with [`MASK`].
pub fn mask(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let mut masked = String::new();
    let mut copied = 0;
    let mut at = 0;
    // The length so far of the word that ends at `at`.
    let mut word = 0;
    while let Some(&byte) = bytes.get(at) {
        word = if is_word(byte) { word + 1 } else { 0 };
        let secret = match byte {
            b':' => url_secret(bytes, at)
                .or_else(|| user_secret(bytes, at))
                .or_else(|| pair_value(bytes, at)),
            b'=' => pair_value(bytes, at),
            b'-' if word == 2 => private_key(bytes, at).or_else(|| flag_value(bytes, at)),
            _ if word == SHORTEST_KEY => key(bytes, at + 1 - word),
            _ => None,
        };
        at += 1;
        if let Some(secret) = secret.filter(|secret| secret.start >= copied && secret.end >= at) {
            masked.push_str(&text[copied..secret.start]);
            masked.push_str(MASK);
            masked.push_str(&line_breaks(&text[secret.clone()]));
            copied = secret.end;
            at = secret.end;
            word = 0;
        }
    }
    if masked.is_empty() {
        return Cow::Borrowed(text);
    }
    masked.push_str(&text[copied..]);
    Cow::Owned(masked)
}

/// The line breaks of `secret`, plain or escaped, so that findings still point at the right line.
fn line_breaks(secret: &str) -> String {
    let escaped = secret.replace("\\\\", "").matches("\\n").count();
    "\n".repeat(secret.matches('\n').count()) + &"\\n".repeat(escaped)
}

fn is_word(byte: u8) -> bool {
    WORD[usize::from(byte)]
}

/// The end of the run of bytes that `fits` accepts, going forward from `from`.
fn skip(bytes: &[u8], from: usize, fits: impl Fn(u8) -> bool) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| fits(byte)).count()
}

/// The start of the run of bytes that `fits` accepts, going back from `to`.
fn skip_back(bytes: &[u8], to: usize, fits: impl Fn(u8) -> bool) -> usize {
    to - bytes[..to].iter().rev().take_while(|&&byte| fits(byte)).count()
}

fn prefix<'a>(bytes: &[u8], prefixes: &[&'a str]) -> Option<&'a str> {
    prefixes.iter().copied().find(|prefix| bytes.starts_with(prefix.as_bytes()))
}

fn ends_with(bytes: &[u8], names: &[&str]) -> bool {
    names.iter().any(|name| {
        let start = bytes.len().checked_sub(name.len());
        start.is_some_and(|start| bytes[start..].eq_ignore_ascii_case(name.as_bytes()))
    })
}

/// A long word that has a key's prefix, or follows the word `Bearer`.
fn key(bytes: &[u8], mut start: usize) -> Option<Range<usize>> {
    if bytes[..start].ends_with(b"\\") && matches!(bytes[start], b'n' | b'r' | b't') {
        start += 1;
    }
    let (before, rest) = bytes.split_at(start);
    let dotted =
        |prefix: &&str| before.ends_with(prefix.as_bytes()) || rest.starts_with(prefix.as_bytes());
    if ends_with(before, &["bearer "]) || DOTTED_PREFIXES.iter().any(dotted) {
        let end = skip(bytes, start, |byte| is_word(byte) || b".+/=".contains(&byte));
        return Some(start..skip_back(bytes, end, |byte| byte == b'.'));
    }
    let body = start + prefix(rest, KEY_PREFIXES)?.len();
    let end = skip(bytes, body, is_word);
    // Names such as `npm_config_registry` and `sk-learn-pipeline-2` are short words joined up.
    let random = |part: &[u8]| part.len() >= 12 && !part.iter().all(u8::is_ascii_lowercase);
    bytes[body..end].split(|byte| b"-_".contains(byte)).any(random).then_some(body..end)
}

/// The body of a PEM block. It may have been cut short, so this does not look for the last line.
fn private_key(bytes: &[u8], dash: usize) -> Option<Range<usize>> {
    let label = dash + prefix(&bytes[dash..], &["----BEGIN "])?.len();
    let dashes = skip(bytes, label, |byte| byte.is_ascii_alphanumeric() || byte == b' ');
    if !ends_with(&bytes[label..dashes], &["private key", "private key block"]) {
        return None;
    }
    let start = skip(bytes, dashes, |byte| byte == b'-');
    let mut end = start;
    loop {
        match bytes[end..] {
            [b'\\', b'n' | b'r' | b't' | b'\\', ..] => end += 2,
            [b'-', b'-', ..] => break,
            [byte, ..] if is_word(byte) || b"+/=:,. \t\r\n".contains(&byte) => end += 1,
            _ => break,
        }
    }
    (end - start >= SHORTEST_KEY).then_some(start..end)
}

/// The password in `scheme://user:password@host`, or a webhook's path.
fn url_secret(bytes: &[u8], colon: usize) -> Option<Range<usize>> {
    let start = colon + prefix(&bytes[colon..], &["://"])?.len();
    if let Some(webhook) = prefix(&bytes[start..], WEBHOOKS) {
        let path = start + webhook.len();
        let end = skip(bytes, path, |byte| is_word(byte) || byte == b'/');
        return (end > path).then_some(path..end);
    }
    let end = skip(bytes, start, |byte| byte > b' ' && !b"/\"'\\".contains(&byte));
    let host = start + bytes[start..end].iter().rposition(|&byte| byte == b'@')?;
    let password = start + bytes[start..host].iter().position(|&byte| byte == b':')? + 1;
    (password < host && !is_placeholder(bytes[password])).then_some(password..host)
}

/// What follows the user in `curl -u user:password`, or the bot's number in a Telegram token.
fn user_secret(bytes: &[u8], colon: usize) -> Option<Range<usize>> {
    if bytes[colon..].starts_with(b":AA")
        && colon - skip_back(bytes, colon, |b| b.is_ascii_digit()) >= 8
    {
        let end = skip(bytes, colon + 1, is_word);
        return (end - colon > 30).then_some(colon + 1..end);
    }
    let user = skip_back(bytes, colon, |byte| is_word(byte) || b".@".contains(&byte));
    ends_with(&bytes[..user], &[" -u ", " --user "]).then(|| bare_value(bytes, colon + 1))?
}

/// The value in `--password VALUE`.
fn flag_value(bytes: &[u8], dash: usize) -> Option<Range<usize>> {
    if bytes[dash - 1] != b'-' {
        return None;
    }
    let end = skip(bytes, dash, is_word);
    let named = ends_with(&bytes[..end], PASSWORD_NAMES) || ends_with(&bytes[..end], KEY_NAMES);
    if !named || !bytes[end..].starts_with(b" ") || bytes[end..].starts_with(b" -") {
        return None;
    }
    quoted_value(bytes, end + 1).or_else(|| bare_value(bytes, end + 1))
}

/// The value in `name=VALUE`, `name: VALUE` or `"name": "VALUE"`, where the name is a secret's.
fn pair_value(bytes: &[u8], sign: usize) -> Option<Range<usize>> {
    let spaces = skip_back(bytes, sign, |byte| byte == b' ');
    let name_end = skip_back(bytes, spaces, |byte| b"\"'\\".contains(&byte));
    let is_password = ends_with(&bytes[..name_end], PASSWORD_NAMES);
    if !is_password && !ends_with(&bytes[..name_end], KEY_NAMES) {
        return None;
    }
    let mut start = skip(bytes, sign + 1, |byte| byte == b' ');
    let quoted = quoted_value(bytes, start);
    if quoted.is_some() || name_end < spaces {
        return quoted;
    }
    if let Some(scheme) = prefix(&bytes[start..], &["Bearer ", "Basic ", "Bot ", "token "]) {
        start += scheme.len();
    } else if bytes[sign] == b':' || start > sign + 1 {
        // After `:` or a spaced `=`, this may be prose or code: `the token: see below`,
        // `token = lexer.next()`.
        let word_end =
            skip(bytes, start, |byte| byte.is_ascii_alphabetic() || b"_.".contains(&byte));
        let is_secret = match bytes[word_end..] {
            [] | [b'\r' | b'\n' | b'"', ..] | [b'\\', b'n' | b'r', ..] => {
                is_password || word_end - start >= 2 * SHORTEST_KEY
            }
            [byte, ..] => byte.is_ascii_digit() || b"+/-=!@#%".contains(&byte),
        };
        if !is_secret {
            return None;
        }
    }
    bare_value(bytes, start)
}

/// Whether a value with this first byte is a placeholder: `$TOKEN`, `<key>`, `{{ key }}`.
fn is_placeholder(first: u8) -> bool {
    b"$<{[*".contains(&first)
}

fn quoted_value(bytes: &[u8], open: usize) -> Option<Range<usize>> {
    let quote = prefix(&bytes[open..], &["\"", "'", "\\\"", "\\\\\\\""])?.as_bytes();
    let start = open + quote.len();
    // A quote before one of these closes a JSON string, and opens no value.
    if bytes.get(start).is_none_or(|&first| b",:]}".contains(&first) || is_placeholder(first)) {
        return None;
    }
    let mut end = start;
    while !bytes[end..].starts_with(quote) {
        match bytes[end..] {
            [] | [b'"' | b'\n', ..] | [b'\\', b'n', ..] => break,
            [b'\\', b'\\' | b'"', ..] => end += 2,
            _ => end += 1,
        }
    }
    // A PEM block is left to `private_key`, which keeps its first line.
    (end > start && !bytes[start..].starts_with(b"-----")).then_some(start..end)
}

fn bare_value(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    if bytes.get(start).is_none_or(|&first| is_placeholder(first) || b"=-".contains(&first)) {
        return None;
    }
    let end = skip(bytes, start, |byte| byte > b' ' && !b"\"'`\\&;,)".contains(&byte));
    (end - start >= 4).then_some(start..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Split, so that secret scanners leave this file alone.
    const RANDOM: &str = concat!("Zq8Lm2Xv9Rt4", "Kp7Wn3Bc6Hd1Jf5Gs0Ya");

    fn rows(table: &str) -> impl Iterator<Item = String> {
        table.lines().filter(|row| !row.starts_with("# ")).map(|row| row.replace('⏎', "\n"))
    }

    #[test]
    fn secrets_are_masked_in_plain_text_and_inside_json() {
        for row in rows(include_str!("redact/secrets.txt")) {
            let (text, expected) = row.split_once(" => ").unwrap();
            let text = text.replace('§', RANDOM);
            assert_eq!(mask(&text), expected);
            assert_eq!(mask(expected), expected, "masking twice changes nothing");
            let json = serde_json::to_string(&text).unwrap();
            assert_eq!(serde_json::from_str::<String>(&mask(&json)).unwrap(), expected);
        }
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
            ",", RANDOM,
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
