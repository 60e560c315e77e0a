//! Tells a reminder from other scheduled work.
//!
//! Agents have no reminders of fixed text: when one is due, a model reads it as a prompt. So its
//! text must name no place that the model could send anything to, or fetch anything from.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::tables::matches_any;
use crate::values;

const MAX_TEXT_BYTES: usize = 500;
/// More than a date has, and no more than a phone number.
const PHONE_DIGITS: usize = 9;

/// Whether every argument that is given is `allowed`, and one of them is the reminder's text.
pub fn is_reminder(allowed: &BTreeMap<String, String>, args: &Value) -> bool {
    let mut has_text = false;
    let fits = all_given("", args, &mut |argument, value| {
        let Some(form) = allowed.get(argument) else { return false };
        has_text |= matches!(form.as_str(), "text" | "prompt");
        match form.as_str() {
            "text" | "label" => is_plain(value),
            "prompt" => is_plain(value) && value.to_lowercase().contains("remind"),
            spellings => matches_any(spellings, value),
        }
    });
    fits && has_text
}

/// Whether `fits` accepts each value that is not empty, with the dotted path to it.
fn all_given(path: &str, value: &Value, fits: &mut impl FnMut(&str, &str) -> bool) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty() || fits(path, text),
        Value::Array(items) => items.iter().all(|item| all_given(path, item, fits)),
        Value::Object(record) => record.iter().all(|(key, item)| {
            let inner = if path.is_empty() { key.clone() } else { format!("{path}.{key}") };
            all_given(&inner, item, fits)
        }),
        other => fits(path, &other.to_string()),
    }
}

/// One short line with no address, link, phone number, path or code.
fn is_plain(text: &str) -> bool {
    let mut numbers = text.split(|c: char| !c.is_ascii_digit() && !" -()".contains(c));
    text.len() <= MAX_TEXT_BYTES
        && !text.contains(|c: char| c.is_control() || "@/\\`~|<>".contains(c))
        && values::links_in(text).next().is_none()
        && numbers.all(|number| number.bytes().filter(u8::is_ascii_digit).count() < PHONE_DIGITS)
}
