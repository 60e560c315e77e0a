//! The forms in which secrets are written.
//!
//! This runs on every event, also in one-shot processes that cannot afford to compile a regex, so
//! it is one hand-written pass. No secret spans a line break or a quote that ends a JSON string.

use std::ops::Range;

use super::pem;
use super::plain::Plain;
use super::words::{
    ends_with, has_letter_and_digit, is_random, is_word, prefix, random_parts, skip, skip_back,
};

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

/// Types, and the words that prose and code put where a password could be.
#[rustfmt::skip]
const ORDINARY_WORDS: &[&str] = &[
    "string", "bytes", "text", "bool", "boolean", "number", "optional", "required", "none", "null",
    "undefined", "true", "false", "await", "value", "flag", "option", "argument", "parameter",
    "your", "their", "this", "that", "there", "what", "when", "with", "from", "must", "should",
    "please", "enter", "same", "only", "never", "minimum",
];

/// URLs whose path is the secret.
#[rustfmt::skip]
const WEBHOOKS: &[&str] = &[
    "hooks.slack.com/services/", "hooks.slack.com/triggers/", "hooks.slack.com/workflows/",
    "discord.com/api/webhooks/", "discordapp.com/api/webhooks/",
];

/// Short options that take a password, each with the commands in which it does. With a space, the
/// password may be the next word.
const PASSWORD_OPTIONS: &[(&str, &[&str])] = &[
    ("-p", &["mysql", "mysqldump", "mysqladmin", "mariadb", "mariadb-dump", "7z"]),
    ("-p ", &["sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore"]),
    ("-P ", &["sqlcmd", "zip", "unzip"]),
    ("-a ", &["redis-cli"]),
];

/// How far to look for the rest of a form, so that no text takes quadratic time.
const REACH: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A line of a private key.
    KeyLine,
    Value,
}

/// Where `text` holds secrets. The parts may overlap.
pub fn find(text: &str) -> Vec<Range<usize>> {
    find_forms(text).into_iter().map(|(_, secret)| secret).collect()
}

pub fn find_forms(text: &str) -> Vec<(Form, Range<usize>)> {
    let plain = Plain::of(text);
    let secrets = scan(plain.text.as_bytes()).into_iter();
    let mut found: Vec<_> = secrets.map(|(form, secret)| (form, plain.original(secret))).collect();
    // A backslash may be no escape, as in `SITE\token=…` or within a quoted password.
    if plain.text.len() != text.len() {
        let bytes = text.as_bytes();
        let is_whole = |(_, secret): &(Form, Range<usize>)| {
            let (before, after) = (bytes[..secret.start].last(), bytes.get(secret.end));
            let is_quoted = before == after && matches!(before, Some(b'"' | b'\''));
            let is_plain = !bytes[secret.clone()].iter().any(|byte| matches!(byte, b'\\' | 0x1b));
            let is_text = text.is_char_boundary(secret.start) && text.is_char_boundary(secret.end);
            let is_key_block = bytes[secret.clone()].starts_with(b"-----");
            is_text && !is_key_block && (is_quoted || (is_plain && before == Some(&b'=')))
        };
        found.extend(scan(bytes).into_iter().filter(is_whole));
    }
    found
}

fn scan(bytes: &[u8]) -> Vec<(Form, Range<usize>)> {
    let mut found = Vec::new();
    let mut at = 0;
    // The length so far of the word that ends at `at`.
    let mut word = 0;
    while let Some(&byte) = bytes.get(at) {
        let before = word;
        word = if is_word(byte) { word + 1 } else { 0 };
        if byte == b'-' {
            found.extend(pem::key_lines(bytes, at).into_iter().map(|line| (Form::KeyLine, line)));
        }
        let secret = match byte {
            b':' => url_secret(bytes, at)
                .or_else(|| user_secret(bytes, at))
                .or_else(|| pair_value(bytes, at)),
            b'=' => pair_value(bytes, at),
            b' ' | b'\t' if before > 4 => next_word(bytes, at - before..at),
            b'/' => webhook_path(bytes, at + 1),
            b'<' => element_text(bytes, at + 1),
            b'-' if word == 1 => option_value(bytes, at),
            _ if word == SHORTEST_KEY => key(bytes, at + 1 - word),
            _ => None,
        };
        at += 1;
        if let Some(secret) = secret.filter(|secret| !secret.is_empty()) {
            at = at.max(secret.end);
            word = 0;
            found.push((Form::Value, secret));
        }
    }
    found
}

/// If a secret has a form that some provider issues, its part after the prefix. That may stand in
/// the text `before` it.
pub fn issued_body<'a>(before: &[u8], secret: &'a [u8]) -> Option<&'a [u8]> {
    let prefixes = || KEY_PREFIXES.iter().chain(DOTTED_PREFIXES).map(|prefix| prefix.as_bytes());
    if secret.starts_with(b"eyJ") {
        // Any JSON in base64 starts so. A JWT has three parts.
        return (secret.split(|byte| *byte == b'.').count() == 3).then_some(secret);
    }
    let is_bot = secret.starts_with(b"AA") && matches!(before, [.., b'0'..=b'9', b':']);
    let follows = prefixes().any(|prefix| before.ends_with(prefix)) || ends_with(before, WEBHOOKS);
    prefixes()
        .find_map(|prefix| secret.strip_prefix(prefix))
        .or((follows || is_bot).then_some(secret))
}

pub fn names_password(name: &[u8]) -> bool {
    ends_with(name, PASSWORD_NAMES)
}

pub fn names_secret(name: &[u8]) -> bool {
    names_password(name) || ends_with(name, KEY_NAMES)
}

fn is_ordinary(word: &[u8]) -> bool {
    is_one_of(word.strip_suffix(b".").unwrap_or(word), ORDINARY_WORDS)
}

/// Whether a value is a word that any text about secrets has, such as `password`.
pub fn is_common(value: &[u8]) -> bool {
    [ORDINARY_WORDS, PASSWORD_NAMES, KEY_NAMES].iter().any(|words| is_one_of(value, words))
}

fn is_one_of(word: &[u8], words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known.as_bytes()))
}

/// Whether a value is missing, or starts like `$TOKEN`, `<key>`, `{{ key }}` or the mask itself.
pub fn is_placeholder(value: &[u8]) -> bool {
    value.first().is_none_or(|first| b"$<{[*".contains(first))
}

/// A long word that has a key's prefix, or follows the word `Bearer`.
fn key(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    let end = skip(bytes, start, is_word);
    // A diff's minus sign, a name or a `%20` may be joined to the key.
    let is_start = |at: &usize| {
        *at == start
            || b"-_".contains(&bytes[at - 1])
            || (*at == start + 2 && bytes[..start].ends_with(b"%"))
    };
    (start..=end - SHORTEST_KEY).take(REACH).filter(is_start).find_map(|at| {
        let (before, rest) = bytes.split_at(at);
        let dotted = |prefix: &&str| {
            before.ends_with(prefix.as_bytes()) || rest.starts_with(prefix.as_bytes())
        };
        if ends_with(before, &["bearer "]) || DOTTED_PREFIXES.iter().any(dotted) {
            let end = skip(bytes, at, |byte| is_word(byte) || b".+/=".contains(&byte));
            return Some(at..skip_back(bytes, end, |byte| byte == b'.'));
        }
        let body = at + prefix(rest, KEY_PREFIXES)?.len();
        // Names such as `npm_config_registry` and `sk-learn-pipeline-2` are short words joined up.
        let random = |part: &[u8]| {
            is_random(part)
                || (at == start && part.len() >= 12 && !part.iter().all(u8::is_ascii_lowercase))
        };
        let mut parts = bytes[body..end.min(body + REACH)].split(|byte| b"-_".contains(byte));
        parts.any(random).then_some(body..end)
    })
}

/// The password in `scheme://user:password@host`, or a token in the user's place.
fn url_secret(bytes: &[u8], colon: usize) -> Option<Range<usize>> {
    let start = colon + prefix(&bytes[colon..], &["://"])?.len();
    let end = skip(bytes, start, |byte| byte > b' ' && !b"/\"'\\".contains(&byte));
    let host = start + bytes[start..end].iter().rposition(|&byte| byte == b'@')?;
    let user_end = skip(&bytes[..host], start, |byte| byte != b':');
    let user = &bytes[start..user_end];
    if user.len() >= SHORTEST_KEY && !is_placeholder(user) && random_parts(user).next().is_some() {
        return Some(start..host);
    }
    let password = host.min(user_end + 1)..host;
    (!is_placeholder(&bytes[password.clone()])).then_some(password)
}

fn webhook_path(bytes: &[u8], path: usize) -> Option<Range<usize>> {
    ends_with(&bytes[..path], WEBHOOKS)
        .then(|| path..skip(bytes, path, |byte| is_word(byte) || byte == b'/'))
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

/// The password in `mysql -pVALUE` or `sshpass -p VALUE`.
fn option_value(bytes: &[u8], dash: usize) -> Option<Range<usize>> {
    let (before, rest) = bytes.split_at(dash);
    let option = rest.get(..2).filter(|_| before.ends_with(b" "))?;
    let is_spaced = rest[2..].starts_with(b" ");
    let takes_password = |word: &[u8]| {
        let program = &word[skip_back(word, word.len(), is_word)..];
        PASSWORD_OPTIONS.iter().any(|(form, programs)| {
            form.as_bytes().starts_with(option)
                && (!is_spaced || form.ends_with(' '))
                && programs.iter().any(|known| known.as_bytes() == program)
        })
    };
    let command = before[dash.saturating_sub(REACH)..].rsplit(|b| b"\n;|&".contains(b)).next()?;
    // The same option for a second time belongs to the program that the first one runs.
    let mut words =
        command.rsplit(|&byte| byte == b' ').take_while(|word| !word.starts_with(option));
    let start = dash + 2 + usize::from(is_spaced);
    let value = words.any(takes_password).then(|| value(bytes, start))??;
    let text = &bytes[value.clone()];
    let is_ports =
        text.contains(&b':') && text.iter().all(|b| b.is_ascii_digit() || b":.".contains(b));
    (!is_ports).then_some(value)
}

/// The value in `--password VALUE` or `set api_key VALUE`. After a name alone, as in `.netrc` but
/// also in prose, only a word that looks like a secret.
fn next_word(bytes: &[u8], name: Range<usize>) -> Option<Range<usize>> {
    let (before, word) = (&bytes[..name.start], &bytes[name.clone()]);
    if !names_secret(word) {
        return None;
    }
    let start = skip(bytes, name.end, is_blank);
    let is_setting = before.ends_with(b" set ") && word.contains(&b'_');
    if word.starts_with(b"--") || is_setting {
        return value(bytes, start).filter(|value| !is_ordinary(&bytes[value.clone()]));
    }
    let value = bare_value(bytes, start)?;
    let text = &bytes[value.clone()];
    let is_secret = if names_password(word) {
        let first = &text[..skip(text, 0, |byte| !b"-./:=(<[".contains(&byte))];
        first.len() >= 6 && has_letter_and_digit(first)
    } else {
        text.len() >= SHORTEST_KEY
            && text.iter().all(|&b| is_word(b) || b"+/=".contains(&b))
            && random_parts(text).any(has_letter_and_digit)
    };
    is_secret.then_some(value)
}

/// The text in `<password>VALUE</password>`.
fn element_text(bytes: &[u8], name_start: usize) -> Option<Range<usize>> {
    let name = &bytes[name_start..skip(bytes, name_start, |byte| is_word(byte) || byte == b':')];
    if !names_secret(name) {
        return None;
    }
    let tag_end = skip(bytes, name_start, |byte| !b"<>\n".contains(&byte));
    let content = tag_end + prefix(&bytes[tag_end..], &["><![CDATA[", ">"])?.len();
    let start = skip(bytes, content, |byte| byte.is_ascii_whitespace());
    let end = skip(bytes, start, |byte| !b"<\"\r\n".contains(&byte));
    let closing =
        bytes[skip(bytes, end, |byte| byte.is_ascii_whitespace())..].strip_prefix(b"</")?;
    let text = &bytes[start..end];
    let text = text.strip_suffix(b"]]>").unwrap_or(text);
    (closing.starts_with(name) && !is_placeholder(text)).then_some(start..start + text.len())
}

/// The value in `name=VALUE`, `name: VALUE` or `"name": "VALUE"`, where the name is a secret's.
fn pair_value(bytes: &[u8], sign: usize) -> Option<Range<usize>> {
    let spaces = skip_back(bytes, sign, is_blank);
    let name_end = skip_back(bytes, spaces, |byte| b"\"'\\".contains(&byte));
    if !names_secret(&bytes[..name_end]) {
        return None;
    }
    let mut start = skip(bytes, sign + 1, is_blank);
    let quoted = quoted_value(bytes, start);
    if quoted.is_some() || name_end < spaces {
        return quoted;
    }
    if let Some(scheme) = prefix(&bytes[start..], &["Bearer ", "Basic ", "Bot ", "token "]) {
        start += scheme.len();
    } else if (bytes[sign] == b':' || start > sign + 1)
        && is_prose_or_code(&bytes[start..], names_password(&bytes[..name_end]))
    {
        return None;
    }
    bare_value(bytes, start)
}

/// For what follows `name:` or a spaced `=`, as in `the token: see below` or
/// `token = lexer.next()`. A key is never a short word, but a password may be.
fn is_prose_or_code(rest: &[u8], is_password: bool) -> bool {
    let (word, rest) =
        rest.split_at(skip(rest, 0, |b| b.is_ascii_alphabetic() || b"_.".contains(&b)));
    let word = word.strip_suffix(b".").unwrap_or(word);
    let is_variable = word.contains(&b'.') || names_secret(word);
    match rest.first() {
        Some(byte) if byte.is_ascii_digit() || b"+/-=!@#%".contains(byte) => false,
        _ if is_ordinary(word) => true,
        None | Some(b'\r' | b'\n' | b'"') => !is_password && word.len() < 2 * SHORTEST_KEY,
        Some(b' ' | b'\t' | b'\'' | b'`') => !is_password || word.contains(&b'.'),
        Some(b',' | b';') => !is_password || is_variable,
        Some(_) => true,
    }
}

fn is_blank(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

fn value(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    quoted_value(bytes, start).or_else(|| bare_value(bytes, start))
}

fn quoted_value(bytes: &[u8], open: usize) -> Option<Range<usize>> {
    let quote = prefix(&bytes[open..], &["\"", "'", "\\\"", "\\\\\\\""])?.as_bytes();
    let start = open + quote.len();
    // A quote before one of these closes a JSON string, and opens no value.
    if is_placeholder(&bytes[start..]) || b",:]}".contains(&bytes[start]) {
        return None;
    }
    let mut end = start;
    while !bytes[end..].starts_with(quote) {
        match bytes[end..] {
            [] | [b'"' | b'\n', ..] => break,
            [b'\\', b'\\' | b'"', ..] => end += 2,
            _ => end += 1,
        }
    }
    // A key block is left to `pem`, which keeps its first line.
    (end > start && !bytes[start..].starts_with(b"-----")).then_some(start..end)
}

fn bare_value(bytes: &[u8], start: usize) -> Option<Range<usize>> {
    if is_placeholder(&bytes[start..]) || b"=-".contains(&bytes[start]) {
        return None;
    }
    let end = skip(bytes, start, |byte| byte > b' ' && !b"\"'`\\&;,)".contains(&byte));
    (end - start >= 4).then_some(start..end)
}
