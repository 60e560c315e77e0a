//! Whether some words were read, whatever their case, punctuation, markup and line breaks.

use std::borrow::Cow;

use hookgate_sdk::evidence::hash;

use crate::memory::Memory;

/// The text with JSON's escapes undone, since many results are JSON.
pub fn unescaped(text: &str) -> Cow<'_, str> {
    let mut parts = text.split('\\');
    let mut plain = match parts.next() {
        Some(first) if first.len() < text.len() => first.to_owned(),
        _ => return text.into(),
    };
    for part in parts {
        let code = || char::from_u32(u32::from_str_radix(part.get(1..5)?, 16).ok()?);
        let (meant, length) = match part.as_bytes().first() {
            Some(b'n' | b'r') => (Some('\n'), 1),
            Some(b't') => (Some('\t'), 1),
            Some(b'u') => code().map_or((None, 0), |meant| (Some(meant), 5)),
            _ => (None, 0),
        };
        plain.extend(meant);
        plain += &part[length..];
    }
    plain.into()
}

/// The line without the number that a file viewer or `grep -n` has put before it.
pub fn without_line_number(line: &str) -> &str {
    let start = line.trim_ascii_start();
    let rest = start.trim_start_matches(|c: char| c.is_ascii_digit());
    // `du` also prints a number and a tab, but then a path.
    let is_numbered = rest.len() < start.len()
        && (rest.starts_with('→')
            || (rest.starts_with('\t')
                && start.len() - rest.len() < 5
                && !rest[1..].starts_with(['.', '/'])
                || rest.starts_with("\t//"))
            || (rest.starts_with([':', '-'])
                && !rest[1..].starts_with(|c: char| c.is_ascii_digit())));
    if is_numbered { rest } else { line }
}

/// The line without the path that `grep` has put before it.
fn without_file_name(line: &str) -> &str {
    let Some(end) = line.bytes().take(200).position(|byte| matches!(byte, b':' | b' ')) else {
        return line;
    };
    let (name, rest) = line.split_at(end);
    let is_file = name.contains('.') && !name.contains(['"', '<']);
    rest.strip_prefix(':').filter(|_| is_file).unwrap_or(line)
}

/// Where the tag, entity, footnote mark or link target at the start of `rest` ends.
fn markup(rest: &str) -> Option<usize> {
    let (close, longest) = match rest.as_bytes() {
        [b'<', b'/' | b'a'..=b'z', ..] => (b'>', 300),
        [b']', b'(', ..] => (b')', 300),
        [b'&', b'#' | b'a'..=b'z', ..] => (b';', 8),
        [b'[', b'0'..=b'9', ..] => (b']', 4),
        _ => return None,
    };
    let opens_another = |byte: &u8| *byte == rest.as_bytes()[0];
    let mut bytes = rest.bytes().skip(1).take(longest).take_while(|byte| !opens_another(byte));
    bytes.position(|byte| byte == close).map(|at| at + 2)
}

/// Calls `visit` with a hash of each run of three words.
pub fn phrases(text: &str, mut visit: impl FnMut(u64)) {
    let (mut last, mut count) = ([0; 3], 0);
    for line in text.lines() {
        let mut rest = without_line_number(without_file_name(line));
        while let Some(first) = rest.chars().next() {
            if !first.is_alphanumeric() {
                rest = &rest[markup(rest).unwrap_or(first.len_utf8())..];
                continue;
            }
            let (word, after) =
                rest.split_at(rest.find(|c: char| !c.is_alphanumeric()).unwrap_or(rest.len()));
            last =
                [last[1], last[2], hash(word.chars().flat_map(char::to_lowercase).map(u64::from))];
            count += 1;
            if count >= 3 {
                visit(hash(last));
            }
            rest = after;
        }
    }
}

/// A changed word breaks up to three runs, and one at either end only one. That one is let pass
/// unless `is_strict`, since a quotation from code often starts within a name.
pub fn was_read(quotation: &str, memory: &Memory, is_strict: bool) -> bool {
    let mut missing = 0;
    let text = unescaped(quotation).replace("...", "…").replace(". . .", "…");
    // What stands in brackets, and what an ellipsis leaves out, is the writer's.
    let parts = text.split(['…', '[', '{', '<']).map(|part| {
        part.rsplit_once([']', '}', '>'])
            .map_or(part, |(_, rest)| rest.trim_start_matches(char::is_alphabetic))
    });
    for part in parts {
        phrases(part, |phrase| missing += usize::from(!memory.phrases.has(phrase)));
    }
    missing <= usize::from(!is_strict)
}
