//! Whether a result that was reported as a success holds anything, and whether it is whole.

use super::head;
use crate::agents;
use crate::serde_json::{self, Map, Value};

/// A longer text is content, even if it is about errors.
const MAX_NOTICE_BYTES: usize = 400;
/// Longer JSON is content without being parsed.
const MAX_JSON_BYTES: usize = 8 << 10;

/// What the text of a result amounts to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Body {
    /// Something was found.
    Content,
    /// Nothing, an empty list, or a notice that nothing was found.
    Empty,
    /// The tool's or a server's complaint.
    Error,
}

impl Body {
    /// Reads a result, as text or as JSON.
    pub fn of(text: &str) -> Body {
        let text = text.trim_start_matches('\u{feff}').trim();
        let is_json = text.starts_with(['{', '[']) && text.len() <= MAX_JSON_BYTES;
        match is_json.then(|| serde_json::from_str(text).ok()).flatten() {
            Some(value) => of_json(&value),
            None => of_text(text),
        }
    }
}

fn of_json(value: &Value) -> Body {
    match value {
        Value::Null => Body::Empty,
        Value::String(text) => Body::of(text),
        Value::Array(items) => match &items[..] {
            [] => Body::Empty,
            [only] => of_json(only),
            _ => Body::Content,
        },
        Value::Object(fields) if fields.iter().any(reports_failure) => Body::Error,
        Value::Object(fields) => of_object(fields),
        Value::Bool(_) | Value::Number(_) => Body::Content,
    }
}

fn reports_failure((name, value): (&String, &Value)) -> bool {
    match name.as_str() {
        "error" | "errors" | "isError" | "is_error" => match value {
            Value::String(text) => !text.is_empty(),
            _ => *value != false && *value != 0 && of_json(value) != Body::Empty,
        },
        "ok" | "success" => *value == false,
        "status" | "statusCode" | "status_code" | "code" => {
            let code = value.as_u64().or_else(|| value.as_str()?.parse().ok());
            let refusals = ["error", "failed", "rejected", "declined", "unavailable"];
            refusals.iter().any(|refusal| value == refusal)
                || code.is_some_and(|code| (400..600).contains(&code))
        }
        _ => false,
    }
}

/// An object is judged by its payload: its lists and its text, and not its query or its timing.
fn of_object(fields: &Map<String, Value>) -> Body {
    let is_payload = |name: &str, value: &Value| {
        value.is_array()
            || matches!(name, "text" | "content" | "body" | "data" | "result" | "results" | "web")
            || value.as_str().is_some_and(|text| text.len() > MAX_NOTICE_BYTES)
    };
    let payload = fields.iter().filter(|(name, value)| is_payload(name, value));
    let bodies: Vec<Body> = payload.map(|(_, value)| of_json(value)).collect();
    match bodies.first() {
        None if fields.is_empty() => Body::Empty,
        Some(body) if !bodies.contains(&Body::Content) => *body,
        _ => Body::Content,
    }
}

fn of_text(text: &str) -> Body {
    let text = unwrapped(text);
    if is_error_page(text) {
        return Body::Error;
    } else if text.len() > MAX_NOTICE_BYTES {
        return Body::Content;
    }
    let lower = text.to_lowercase();
    // The echo of a query is no result.
    let lines = lower.lines().filter(|line| !line.contains("results for query"));
    let words: Vec<&str> = lines
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric()))
        .filter(|word| !word.is_empty())
        .collect();
    let opening = &words[..words.len().min(8)];
    let is_complaint = |pair: &[&str]| {
        matches!(
            pair,
            ["not", "found" | "configured"]
                | ["access" | "permission", "denied"]
                | ["rate", "limit" | "limited"]
                | ["timed", "out"]
                | ["missing" | "invalid", "api"]
                | ["request" | "search" | "fetch", "failed"]
                | ["403", "forbidden"]
                | ["401", "unauthorized"]
                | ["many", "requests"]
                | ["server", "error"]
                | ["bad", "gateway"]
                | ["service", "unavailable"]
                | ["enable", "javascript"]
                | ["not", "resolve"]
                | ["connection", "refused"]
        )
    };
    let is_nothing = |pair: &[&str]| {
        matches!(
            pair,
            ["no" | "0" | "zero", "results" | "matches" | "hits" | "files" | "links" | "output"]
                | ["nothing", "found"]
                | ["any", "results" | "documents"]
        )
    };
    // These go on to repeat the query, or open with it.
    let is_apology = |run: &[&str]| {
        matches!(
            run,
            ["not", "match", "any"]
                | ["not" | "t", "find", "anything"]
                | ["unable", "to", "access" | "fetch" | "retrieve"]
        )
    };
    match opening {
        [] | ["links" | "results" | "null"] => Body::Empty,
        ["no", .., "found"] => Body::Empty,
        ["error" | "failed" | "fatal" | "unauthorized" | "forbidden", ..] => Body::Error,
        _ if lower.starts_with("curl: (") => Body::Error,
        _ if opening.windows(2).any(is_complaint) => Body::Error,
        _ if words.windows(3).any(is_apology) => Body::Empty,
        _ if opening.windows(2).any(is_nothing) => Body::Empty,
        _ => Body::Content,
    }
}

/// A page without the warning and the header that an agent puts around third-party text.
fn unwrapped(text: &str) -> &str {
    let inner = agents::markers().external.iter().filter_map(|marker| {
        let (_, rest) = text.split_once(&marker.open)?.1.split_once('\n')?;
        let (inner, after) = rest.split_once(marker.close.as_ref()?)?;
        (after.len() < 100).then_some(inner)
    });
    let Some(inner) = inner.min_by_key(|inner| inner.len()) else { return text };
    head(inner, 100).find("\n---\n").map_or(inner, |at| &inner[at + 5..]).trim()
}

/// Whether its title is that of a server's refusal, which a site's menus can make long.
fn is_error_page(text: &str) -> bool {
    let start = head(text, 1000);
    let title = start.split_once("<title>").map_or(start, |(_, rest)| rest);
    let title = title.split(['\n', '<', '|', '·']).next().unwrap_or_default();
    matches!(
        title.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase().as_str(),
        "page not found" | "404 not found" | "403 forbidden" | "access denied" | "just a moment"
    )
}

/// Whether a word between these texts stands in brackets that an agent put there. Round ones are
/// also an aside in prose, so they must open their line or end it.
fn is_in_notice(line: &[u8], after: &str) -> bool {
    let Some(open) = line.iter().rposition(|byte| b"[(<])".contains(byte)) else { return false };
    let rest = head(after, 200).split(['\n', '\\']).next().unwrap_or_default();
    match line[open] {
        b'(' => {
            line[..open].trim_ascii().is_empty()
                || rest.trim_end_matches([' ', '.', '"', '}']).ends_with(')')
        }
        // "3 line(s) omitted"
        b')' | b']' => line.len() - open < 3,
        _ => true,
    }
}

/// Whether the text says that a part of it was left out, as agents do with a long result.
pub fn is_cut(text: &str) -> bool {
    let is_notice = |(at, word): (usize, &str)| {
        let before = &text.as_bytes()[at.saturating_sub(40)..at];
        let line = before.rsplit(|byte| *byte == b'\n').next().unwrap_or_default();
        let after = head(&text[at + word.len()..], 8);
        // In code, the word stands in a string or a comment.
        let is_code = line.contains(&b'"') || line.windows(2).any(|pair| pair == b"//");
        let is_marked = is_in_notice(line, &text[at + word.len()..])
            || line.windows(3).any(|dots| dots == b"..." || dots == "…".as_bytes())
            || line.ends_with(b"utput ");
        after.replace(' ', "").starts_with("\":true")
            || (is_marked && !is_code && !after.starts_with('"'))
    };
    text.contains("[…]")
        || text.contains("\n[...]\n")
        || text.ends_with('…')
        || ["truncated", "Truncated", "TRUNCATED", "omitted", "too large"]
            .iter()
            .any(|word| text.match_indices(word).any(is_notice))
}
