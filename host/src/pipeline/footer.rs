//! The footer: a last paragraph of lines in brackets.

use std::collections::HashSet;

use serde::de::IgnoredAny;

use crate::{agents, text};

const MAX_NOTE_BYTES: usize = 400;
const MAX_LINES: usize = 12;

/// Whether a footer can be added without changing what the message means to a program. It would
/// break JSON, and make an agent deliver a reply that was meant to be silent.
pub fn accepts_footer(text: &str) -> bool {
    let text = text.trim();
    let bare = text.trim_matches(['*', '`', '.', '!', ' ']);
    let is_json = text.starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok();
    !(text.is_empty() || agents::is_silent_reply(bare) || is_json)
}

/// The body, and a last paragraph that has the shape of a footer (or nothing).
pub fn split(text: &str) -> (&str, &str) {
    let is_footer =
        |tail: &str| tail.lines().all(|line| line.starts_with('[') && line.ends_with(']'));
    let trimmed = text.trim_end();
    let gaps = ["\n\n", "\r\n\r\n"].into_iter().filter(|_| trimmed.ends_with(']'));
    let mut parts = gaps.filter_map(|gap| trimmed.rsplit_once(gap));
    parts.find(|(body, tail)| is_footer(tail) && open_fence(body).is_none()).unwrap_or((text, ""))
}

/// The backticks or tildes of a code block that `text` leaves open.
fn open_fence(text: &str) -> Option<&str> {
    text.lines().map(str::trim).fold(None, |open: Option<&str>, line| {
        let mark = if line.starts_with('~') { '~' } else { '`' };
        let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        match open {
            Some(open) if info.is_empty() && fence.starts_with(open) => None,
            None if fence.len() >= 3 && !info.contains(mark) => Some(fence),
            _ => open,
        }
    })
}

/// One line for each distinct note. If there are too many, those in the middle give way to a count.
pub fn compose<'a>(notes: impl Iterator<Item = &'a str>) -> String {
    let mut lines: Vec<String> = Vec::new();
    for note in
        notes.map(|note| text::one_line(note, MAX_NOTE_BYTES)).filter(|note| !note.is_empty())
    {
        let line = format!("[{}]", text::printable(&note));
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    if lines.len() > MAX_LINES {
        let more =
            format!("[hookgate: {} more notes are in the log]", lines.len() - (MAX_LINES - 1));
        lines.splice(MAX_LINES - 3..lines.len() - 2, [more]);
    }
    lines.join("\n")
}

/// Removes from the footer the words that a rewrite removed from the text. Notes quote the text as
/// their guard saw it, and the rewrite may have removed a secret.
pub fn without_removed(footer: &str, before: &str, after: &str) -> String {
    let is_gap = |c: char| !c.is_alphanumeric();
    let kept: HashSet<&str> = after.split(is_gap).collect();
    let removed: HashSet<&str> = before.split(is_gap).filter(|word| !kept.contains(word)).collect();
    let mut cleaned = String::new();
    let mut is_quoting = false;
    for piece in footer.split_inclusive(is_gap) {
        let word = piece.trim_end_matches(is_gap);
        // Outside a quotation, a short word is the note's own, and was in the text by chance.
        let is_quoted = is_quoting || word.len() > 12 || word.contains(char::is_numeric);
        let is_removed = is_quoted && !word.is_empty() && removed.contains(word);
        cleaned.extend([if is_removed { "…" } else { word }, &piece[word.len()..]]);
        is_quoting = !piece.ends_with('\n') && (is_quoting || piece.ends_with(['"', '“', '`']));
    }
    cleaned
}

/// `body` with `footer`, less any line that it already ends with.
pub fn append(body: &str, footer: &str) -> String {
    let present = split(body).1;
    let missing: Vec<&str> =
        footer.lines().filter(|line| !present.lines().any(|old| old == *line)).collect();
    if missing.is_empty() {
        return body.into();
    }
    // Inside an unclosed code block, the footer would read as code.
    let gap = match open_fence(body) {
        Some(fence) => format!("\n{fence}\n\n"),
        None if present.is_empty() => "\n\n".into(),
        None => "\n".into(),
    };
    format!("{}{gap}{}", body.trim_end(), missing.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_footer_never_lands_in_a_code_block() {
        for (body, gap) in [
            ("```\nrows\n\n[3, 4]", "\n```\n\n"),
            ("~~~json\n[3, 4]", "\n~~~\n\n"),
            ("````md\n```\nx\n```", "\n````\n\n"),
            ("```\nx\n```", "\n\n"),
            ("```x``` is inline", "\n\n"),
            ("```\nx\n```\n\n[Earlier]", "\n"),
        ] {
            assert_eq!(append(body, "[Note]"), format!("{body}{gap}[Note]"));
        }
    }
}
