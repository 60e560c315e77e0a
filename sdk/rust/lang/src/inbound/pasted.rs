//! What the sender pasted without a fence: a terminal's output, a log, a mail or a whole document.

use super::shape::{after_preamble, opens_request};
use crate::text::words;
use crate::word_is;

/// What follows "Review this:" is a document if it is this long, or opens with a heading.
const MIN_DOCUMENT_BYTES: usize = 1500;

/// The sender's own lines, and the pasted ones.
pub(super) fn split(text: &str) -> (String, String) {
    let is_document = introduces_document(text);
    let last = text.lines().count().saturating_sub(1);
    let mail = start_of_mail(text);
    let (mut own, mut pasted) = (Vec::new(), Vec::new());
    let mut lines = text.lines().enumerate().peekable();
    while let Some((number, line)) = lines.next() {
        let heads_output = lines.peek().is_some_and(|(_, next)| is_output(next))
            && fields_with_digits(line) > 1
            && !is_speech(line);
        let is_own = if is_document {
            number == 0 || (number == last && line.ends_with('?'))
        } else if mail.is_some_and(|start| number >= start) {
            number == last && is_one_request(line)
        } else if is_shell_prompt(line)
            || is_record(line)
            || heads_output
            || (last > 0 && is_output(line))
        {
            false
        } else {
            // Output has no end marker, so it lasts until a line reads as speech.
            pasted.is_empty() || is_speech(line)
        };
        if is_own { &mut own } else { &mut pasted }.push(line);
    }
    (own.join("\n"), pasted.join("\n"))
}

fn introduces_document(text: &str) -> bool {
    let Some((order, rest)) = text.split_once(":\n") else { return false };
    if order.contains('\n') || !(rest.starts_with('#') || rest.len() > MIN_DOCUMENT_BYTES) {
        return false;
    }
    let order = words(order);
    opens_request(after_preamble(&order))
        && order.iter().any(|word| word_is!(word, "this|following|below"))
}

/// The first of several header lines, with a `From:` and a `Subject:` among them.
fn start_of_mail(text: &str) -> Option<usize> {
    const HEADERS: [&str; 7] = ["From", "To", "Cc", "Subject", "Date", "Sent", "Fwd"];
    let labels: Vec<&str> =
        text.lines().map(|line| line.split_once(": ").map_or("", |(label, _)| label)).collect();
    let from = labels.iter().position(|label| *label == "From")?;
    let is_header = |label: &&&str| HEADERS.contains(label);
    let before = labels[..from].iter().rev().take_while(is_header).count();
    let headers = &labels[from - before..];
    // A journey has a `From:`, a `To:` and a `Date:` too.
    headers.iter().take_while(is_header).any(|label| *label == "Subject").then_some(from - before)
}

/// Whether the line after a mail is the sender's own, and not the mail's end.
fn is_one_request(line: &str) -> bool {
    let words = words(line);
    let request = after_preamble(&words);
    let opens =
        opens_request(request) || request.first().is_some_and(|word| word_is!(word, "should"));
    (opens || line.ends_with('?')) && !line.contains(". ") && !line.contains("? ")
}

fn is_shell_prompt(line: &str) -> bool {
    let first = line.split(' ').next().unwrap_or_default();
    line.starts_with(['❯', '➜'])
        || matches!(first, "$" | ">>>")
        || (first.contains('@') && first.ends_with(['$', '#']))
}

fn is_output(line: &str) -> bool {
    is_shell_prompt(line) || is_log_line(line) || is_tabular(line)
}

/// A time to the second and then more: a log's entry, even if it is the whole message.
fn is_record(line: &str) -> bool {
    has_clock(line)
        && !line.ends_with('?')
        && !is_speech(line)
        && (line.contains("]: ") || fields_with_values(line) > 1)
}

/// Columns, `name=value` pairs, or as many readings as words.
fn is_tabular(line: &str) -> bool {
    let words = words(line);
    let readings = fields_with_digits(line);
    let is_dense = readings > 3
        && readings * 3 >= line.split_whitespace().count()
        && words.iter().filter(|word| !word.is_number()).count() > 2
        && !words.iter().any(|word| word_is!(word, "a|an|the|and|is|are|has|have|of|for|i"));
    (line.contains("   ") || fields_with_values(line) > 1 || is_dense) && !opens_as_speech(line)
}

fn fields_with_digits(line: &str) -> usize {
    line.split_whitespace().filter(|field| field.contains(|c: char| c.is_ascii_digit())).count()
}

/// A name of one letter is a variable in a sum.
fn fields_with_values(line: &str) -> usize {
    let pairs = line.split_whitespace().filter_map(|field| field.split_once('='));
    pairs.filter(|(name, value)| name.len() > 1 && !value.is_empty()).count()
}

/// Whether a time such as `12:00:01` stands near the start.
fn has_clock(line: &str) -> bool {
    let fits = |(at, byte): (usize, &u8)| {
        if at % 3 == 2 { *byte == b':' } else { byte.is_ascii_digit() }
    };
    line.as_bytes().windows(8).take(25).any(|window| window.iter().enumerate().all(fits))
}

fn is_log_line(line: &str) -> bool {
    const LEVELS: [&str; 9] =
        ["error", "warn", "warning", "fatal", "panic", "fail", "info", "debug", "exception"];
    const OPENINGS: [&str; 6] = ["=== ", "--- ", "+++ ", "@@ ", "diff --git ", "Traceback ("];
    let head = &line[..line.floor_char_boundary(32)];
    let label =
        head.trim_start_matches('[').split([' ', ':', ']', '[', '\t']).next().unwrap_or_default();
    let is_level = LEVELS.iter().any(|level| label.eq_ignore_ascii_case(level))
        && (!label.contains(char::is_lowercase) || line[label.len()..].starts_with([':', '[']));
    // After the program's name, as in "npm ERR!".
    let is_named_level = line.split(' ').nth(1).is_some_and(|level| {
        matches!(level.trim_matches(['[', ']', ':']), "ERR!" | "ERROR" | "WARN" | "FATAL")
    }) && !opens_as_speech(line);
    let is_drawn =
        line.starts_with(|c| matches!(c, '\u{2500}'..='\u{257f}' | '⎿' | '⏺' | '✓' | '✗' | '⨯'));
    !line.ends_with('?')
        && ((has_clock(line) && !is_speech(line))
            || is_level
            || is_named_level
            || is_drawn
            || line.contains('│')
            || (line.starts_with("{\"") && line.contains("\":"))
            || OPENINGS.iter().any(|opening| line.starts_with(opening)))
}

/// Whether a line among pasted ones opens as people speak, and is mostly words.
fn is_speech(line: &str) -> bool {
    let letters = line.chars().filter(|c| c.is_alphabetic() || *c == ' ').count();
    let is_prose = !line.contains("  ") && letters * 5 >= line.chars().count() * 4;
    line.ends_with('?') || (is_prose && opens_as_speech(line))
}

fn opens_as_speech(line: &str) -> bool {
    let words = words(line);
    let Some(first) = words.first().filter(|first| first.start == 0) else { return false };
    // "No such file" is a program's.
    let is_courtesy = after_preamble(&words).len() < words.len() && !word_is!(first, "no");
    let opens = is_courtesy
        || opens_request(&words)
        || word_is!(first, "i|i'm|we|it|it's|this|that|that's|my|our|why|should");
    let rest = &line[first.end()..];
    line.ends_with('?') || (opens && !rest.starts_with(':') && !rest.starts_with("  "))
}

#[cfg(test)]
mod tests {
    use super::split;

    #[test]
    fn output_is_told_from_the_senders_words() {
        for (text, own) in [
            ("$ make\nreading ./src/a.c\nexit status 1", ""),
            ("It broke again\n❯ make\nno rule for a.o\nwhat now?", "It broke again\nwhat now?"),
            ("12:00:01 list files\nTotal 4 (delta 2)\nplease fix that", "please fix that"),
            ("Name    Size\n/dev/a    9G\nis that full?", "is that full?"),
            ("PING 10.0.0.1: 56 bytes\nreply seq=0 ttl=56", ""),
            ("sent: Total 12 (new 4), kept 8 (old 7)\nready", ""),
            ("May 3 10:01:02 web sshd[22]: refused on port 22", ""),
            ("web ERROR no space left\nweb WARN check the disk", ""),
            ("ERROR no branch\n* main", ""),
            ("error[E0308]: mismatched types\nfound: u8", ""),
            ("fyi\nFrom: Mia\nSubject: lunch\nWhat time is it there?\nMia", "fyi"),
            ("From: Mia\nSubject: offer\nWe can pay more.\nshould I accept", "should I accept"),
            ("Apply this plan:\n# Plan\nShow the branch.", "Apply this plan:"),
        ] {
            assert_eq!(split(text).0, own, "{text}");
        }
    }

    #[test]
    fn ordinary_lines_stay() {
        for text in [
            "Do the following:\n1. Check the weather\n2. Tell me the time",
            "Error handling is poor.\nTidy it up.",
            "Tom has 3 figs, 4 pears, 5 plums and 6 nuts.\nx=2 y=3\nSum them.",
            "why not plain flags?   \"on\": true,\n\"dev\": true",
            "10:01:02 UTC in Tokyo time",
            "From: Leeds\nTo: York\nWhen is the next train?\nThanks",
            "$40 for two.\nSplit it.",
            "My notes:\n# Monday\nLead with cost.",
        ] {
            assert_eq!(split(text), (text.into(), String::new()));
        }
    }
}
