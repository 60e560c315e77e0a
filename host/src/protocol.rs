//! Events as lines of JSON.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde_json::Value;

use crate::event::{Event, Hook, MAX_EVENT_BYTES};
use crate::outcome::Outcome;

/// Reads the next line that is not blank into `line`. Returns false at the end. A line over the
/// limit is cut short, but stays long enough for [`parse`] to refuse it.
pub fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    loop {
        line.clear();
        // Frees the memory of an earlier large event.
        line.shrink_to(1 << 20);
        if input.by_ref().take(MAX_EVENT_BYTES as u64 + 3).read_until(b'\n', line)? == 0 {
            return Ok(false);
        }
        if line.len() > MAX_EVENT_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            return Ok(true);
        }
        if !trim(line).is_empty() {
            return Ok(true);
        }
    }
}

fn trim(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii()
}

/// The event on `line`, or the outcome that refuses it.
pub fn parse(line: &[u8]) -> Result<Event, Box<Outcome>> {
    let unreadable = |error: String| Box::new(Outcome::refusal(None, error));
    if line.strip_suffix(b"\n").unwrap_or(line).len() > MAX_EVENT_BYTES + 1 {
        return Err(unreadable(format!(
            "the event is over the limit of {} MiB",
            MAX_EVENT_BYTES >> 20
        )));
    }
    let line = trim(line);
    if line.starts_with(b"{")
        && let Ok(event) = serde_json::from_slice(line)
    {
        return Ok(event);
    }
    if matches!(line, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] | [_, 0, ..]) {
        return Err(unreadable("the input is UTF-16; send UTF-8".into()));
    }
    let line = std::str::from_utf8(line).map_err(|error| {
        unreadable(format!("byte {} of the line is not UTF-8", error.valid_up_to() + 1))
    })?;
    let mut value: Value = serde_json::from_str(&repair_surrogates(line)).map_err(|error| {
        let message = error.to_string().replace(" at line 1 column ", " at column ");
        if message.starts_with("recursion limit") {
            unreadable("the event reaches the nesting limit of 128".into())
        } else {
            unreadable(format!("the line is not JSON: {message}"))
        }
    })?;
    if !value.is_object() {
        return Err(unreadable("an event is a JSON object".into()));
    }
    // Numeric ids and structured results become strings. Refusing the event would lose its taint.
    let is_result = value["hook"] == "after_tool_call";
    let is_call = is_result || value["hook"] == "before_tool_call";
    for (name, field) in value.as_object_mut().into_iter().flatten() {
        let is_id = ["session", "parent_session", "run", "call_id", "sender", "job", "channel"]
            .contains(&name.as_str());
        if (is_id && field.is_number())
            || (is_result && name == "text" && !field.is_string() && !field.is_null())
        {
            *field = field.to_string().into();
        } else if !is_call && ["source", "status", "approval"].contains(&name.as_str()) {
            // Only tool events have these fields. On other hooks they are ignored, like any unknown
            // field.
            *field = Value::Null;
        }
    }
    Event::deserialize(&value).map_err(|error| {
        let hook = value["hook"].as_str().and_then(Hook::from_word);
        let mut outcome = Outcome::refusal(hook, explain_error(&value, hook, &error));
        outcome.id = value.get("id").cloned();
        Box::new(outcome)
    })
}

/// The hook and the ids of a refused line, if they can be read, so that the log can show what went
/// unchecked.
pub fn salvage(line: &[u8]) -> Option<Event> {
    let line = trim(line);
    let text = std::str::from_utf8(line).ok().filter(|_| line.len() <= MAX_EVENT_BYTES)?;
    let value: Value = serde_json::from_str(&repair_surrogates(text)).ok()?;
    let hook = Hook::from_word(value["hook"].as_str()?)?;
    // These are not logged: a replay would end a run or session that the refused line did not end.
    let mut event = (!matches!(hook, Hook::RunEnd | Hook::SessionEnd)).then(|| Event::new(hook))?;
    let word = |name: &str| Some(value[name].as_str()?.to_owned());
    event.agent = word("agent");
    event.session = word("session");
    event.run = word("run");
    event.parent_session = word("parent_session");
    event.id = value.get("id").cloned();
    Some(event)
}

/// Names the field that is wrong. Serde does not say which it is, so each is tried alone.
fn explain_error(event: &Value, hook: Option<Hook>, error: &serde_json::Error) -> String {
    let Some(hook) = hook else {
        let known: Vec<&str> = Hook::ALL.iter().map(|hook| hook.as_str()).collect();
        return match &event["hook"] {
            Value::Null => "the event has no `hook`".into(),
            hook => format!("unknown hook {hook}; the hooks are {}", known.join(", ")),
        };
    };
    let field_error = |(field, value): (&String, &Value)| {
        let error = Event::deserialize(serde_json::json!({ "hook": hook, field: value })).err()?;
        Some(format!("field `{field}`: {}", crate::text::shorten(&error.to_string(), 300)))
    };
    event
        .as_object()
        .into_iter()
        .flatten()
        .find_map(field_error)
        .unwrap_or_else(|| error.to_string())
}

/// JavaScript cuts an emoji in half when it shortens a string, and writes the half as an escape
/// that strict JSON readers refuse. Each such half becomes U+FFFD.
pub fn repair_surrogates(json: &str) -> Cow<'_, str> {
    let unit = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut repaired = Cow::Borrowed(json);
    let mut at = 0;
    while let Some(offset) =
        json.as_bytes().get(at..).and_then(|rest| rest.iter().position(|&b| b == b'\\'))
    {
        at += offset;
        at += match unit(at) {
            Some(0xd800..0xdc00) if matches!(unit(at + 6), Some(0xdc00..0xe000)) => 12,
            Some(0xd800..0xe000) => {
                repaired.to_mut().replace_range(at + 2..at + 6, "fffd");
                6
            }
            _ => 2,
        };
    }
    repaired
}
