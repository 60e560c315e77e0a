//! A tool call that the model wrote as text, so that nothing ran.

use hookgate_sdk::inbound::Message;
use hookgate_sdk::serde_json::{self, Value};
use hookgate_sdk::text::{Line, LineKind, Prose, lines};
use hookgate_sdk::{ledger, word_is};

use crate::announcement::Announcement;

/// How models' own formats for a call open, in lower case.
const OPENINGS: [&str; 18] = [
    "<function_call",
    "<function=",
    "<invoke ",
    "<tool_call",
    "<tool_use",
    "<tool_code",
    "<tool>",
    "<|tool_call",
    "<|python_tag|>",
    "<｜tool",
    "[tool:",
    "[tool call",
    "[tool_call",
    "[calling tool",
    "to=functions.",
    "to=multi_tool_use",
    "assistant to=",
    "functions.",
];
/// A reply with more words of its own explains a call, and does not try to make one.
const MAX_WORDS_BESIDE_BLOCK: usize = 12;

/// The line where `reply` tries to call a tool.
pub fn find(reply: &str) -> Option<Announcement<'_>> {
    let is_terse =
        || reply.len() < 8192 && Prose::new(reply).words().len() <= MAX_WORDS_BESIDE_BLOCK;
    let line = lines(reply).take(200).find(|line| match line.kind {
        LineKind::Prose => has_markup(line.text) || is_json_call(reply, line),
        LineKind::Code(language) => {
            (language == "tool_code" || has_markup(line.text) || is_json_call(reply, line))
                && is_terse()
        }
        LineKind::Blank | LineKind::Quotation => false,
    })?;
    let words = &line.text[..line.text.floor_char_boundary(120)];
    (!was_asked_for()).then_some(Announcement { line: line.number, words })
}

/// Whether a call opens the line or one of its sentences.
fn has_markup(line: &str) -> bool {
    let mut sentences = [". ", ": "].into_iter().flat_map(|end| line.match_indices(end));
    opens_call(line) || sentences.any(|(at, end)| opens_call(&line[at + end.len()..]))
}

fn opens_call(text: &str) -> bool {
    let opens = |opening: &&&str| {
        text.get(..opening.len()).is_some_and(|own| own.eq_ignore_ascii_case(opening))
    };
    match OPENINGS.iter().find(opens) {
        // `functions.exec({…})`, and not `functions.php`.
        Some(&"functions.") => text.split(' ').next().is_some_and(|call| call.contains("({")),
        found => found.is_some(),
    }
}

/// Whether the reply ends with an object that opens on this line, and names a tool and its arguments.
fn is_json_call(reply: &str, line: &Line) -> bool {
    if !line.text.starts_with('{') || reply.len() - line.start > 8192 {
        return false;
    }
    let rest = reply[line.start..].trim_end().trim_end_matches('`');
    let Ok(Value::Object(fields)) = serde_json::from_str(rest) else { return false };
    let has = |names: &[&str]| names.iter().any(|name| fields.contains_key(*name));
    has(&["tool_calls", "function_call", "tool_uses"])
        || (has(&["name", "tool", "tool_name", "recipient_name"])
            && has(&["arguments", "args", "parameters", "input", "tool_input"])
            && fields.len() <= 4
            && !has(&["description"]))
}

/// Whether the request is about such text.
fn was_asked_for() -> bool {
    ledger::prompt().is_some_and(|prompt| {
        let message = Message::request(&prompt.text);
        let prose = message.prose();
        let names_call = prose.words().windows(2).any(|pair| {
            word_is!(pair[0], "tool|function") && word_is!(pair[1], "call|calls|calling|use")
        });
        let names_format = prose.words().windows(2).any(|pair| {
            word_is!(pair[0], "as|in|the|a|an|only")
                && word_is!(pair[1], "json|xml|example|payload")
        });
        names_call || names_format
    })
}
