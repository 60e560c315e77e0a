//! A tool call that the model wrote as text, so that nothing ran.

use std::cell::LazyCell;

use hookgate_sdk::inbound::Message;
use hookgate_sdk::serde_json::{self, Value};
use hookgate_sdk::text::{Line, LineKind, Prose, lines, words};
use hookgate_sdk::{ledger, word_is};

use crate::announcement::Announcement;

/// How models' own formats for a call open, in lower case.
const OPENINGS: [&str; 20] = [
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
    "action input:",
    "*** begin patch",
];
/// What tools call their main argument.
const ARGUMENTS: [&str; 7] = ["command", "cmd", "path", "file_path", "query", "url", "pattern"];
/// A reply with more words of its own explains a call, and does not try to make one.
const MAX_WORDS_BESIDE_BLOCK: usize = 12;
const MAX_CALL_BYTES: usize = 8192;

/// The line where `reply` tries to call a tool.
pub fn find(reply: &str) -> Option<Announcement<'_>> {
    let is_terse = LazyCell::new(|| {
        reply.len() < MAX_CALL_BYTES && Prose::new(reply).words().len() <= MAX_WORDS_BESIDE_BLOCK
    });
    let line = lines(reply).take(200).find(|line| match line.kind {
        LineKind::Prose => {
            has_markup(line.text) || is_json_call(reply, line) || is_improvised(reply, line)
        }
        LineKind::Code(language) => {
            (language == "tool_code" || has_markup(line.text) || is_json_call(reply, line))
                && *is_terse
        }
        LineKind::Blank | LineKind::Quotation => false,
    })?;
    let words = &line.text[..line.text.floor_char_boundary(120)];
    (!is_shown(&reply[..line.start]) && !was_asked_for(has_markup(line.text)))
        .then_some(Announcement { line: line.number, words })
}

/// Whether the text before a call introduces it as an example.
fn is_shown(lead: &str) -> bool {
    let line = lead.trim_end().rsplit('\n').next().unwrap_or_default();
    line.ends_with(':')
        && words(line).iter().any(|word| word_is!(word, "like|example|such|format|emits"))
}

/// A call in no model's format, with which the reply ends: `read(path="a")`, `<exec><command>…`.
fn is_improvised(reply: &str, line: &Line) -> bool {
    let rest = reply[line.start..].trim();
    let is_name = |name: &str| {
        !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
    };
    let opens_with_argument = |text: &str, ends: &[char]| {
        let text = text.trim_start_matches(['{', '"', '<', ' ', '\n']);
        text.split_once(ends).is_some_and(|(name, _)| ARGUMENTS.contains(&name))
    };
    let is_function = || {
        line.text.split_once('(').is_some_and(|(name, arguments)| {
            is_name(name)
                && rest == line.text
                && rest.ends_with(')')
                && opens_with_argument(arguments, &['=', '"', ':'])
        })
    };
    let is_element = || {
        rest.strip_prefix('<').and_then(|rest| rest.split_once('>')).is_some_and(
            |(name, inside)| {
                is_name(name)
                    && inside.ends_with(&format!("</{name}>"))
                    && opens_with_argument(inside, &['>'])
            },
        )
    };
    rest.len() < MAX_CALL_BYTES && (is_function() || is_element())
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
        Some(_) => true,
        // A model's own special tokens, and then the tool's address.
        None => text.starts_with("<|") && text.contains("to=functions."),
    }
}

/// Whether the reply ends with an object that opens on this line, and names a tool and its arguments.
fn is_json_call(reply: &str, line: &Line) -> bool {
    if !line.text.starts_with(['{', '[']) || reply.len() - line.start > MAX_CALL_BYTES {
        return false;
    }
    let rest = reply[line.start..].trim_end().trim_end_matches('`');
    let Ok(value) = serde_json::from_str::<Value>(rest) else { return false };
    let Value::Object(fields) = value.get(0).unwrap_or(&value) else { return false };
    let has = |names: &[&str]| names.iter().any(|name| fields.contains_key(*name));
    let names_a_tool = has(&["tool", "tool_name", "recipient_name"]);
    let has_arguments = has(&["arguments", "args", "parameters", "input", "tool_input"]);
    // A server's entry in a config has a `command` too, with `args`, and stands in a code block.
    let is_bare = line.kind == LineKind::Prose && has(&["command", "cmd"]) && !has_arguments;
    let is_call = (has_arguments && (names_a_tool || has(&["name"])))
        || (names_a_tool && has(&ARGUMENTS))
        || is_bare;
    has(&["tool_calls", "function_call", "tool_uses"])
        || (is_call && fields.len() <= 4 && !has(&["description"]))
}

/// Whether the request is about such text. One for JSON or XML explains no model's own markup.
fn was_asked_for(is_markup: bool) -> bool {
    ledger::prompt().is_some_and(|prompt| {
        let message = Message::request(&prompt.text);
        let prose = message.prose();
        prose.words().windows(2).any(|pair| {
            let names_call =
                word_is!(pair[0], "tool|function") && word_is!(pair[1], "call|calls|calling|use");
            let names_format = word_is!(pair[0], "as|in|the|a|an|only")
                && (word_is!(pair[1], "example")
                    || (!is_markup && word_is!(pair[1], "json|xml|payload")));
            names_call || names_format
        })
    })
}
