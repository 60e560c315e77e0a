//! Typed values: finding them in arguments, prompts and results, and normalising them.
//!
//! A value that is missed in a text, or cut off by a limit, can only make a guard ask. One that is
//! missed in an argument would go unchecked, so arguments are never dropped: what cannot be
//! understood becomes a value that nothing matches.

mod fields;
mod normal;
mod scan;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::facts::{CallFacts, Control, SeenValue};
pub(crate) use normal::{host_of, is_inline_data, is_remote, normalise};
use scan::Mention;

/// The most values taken from one text.
const MAX_SEEN: usize = 2_000;
/// The most controls listed for one argument. The rest become one more, which matches nothing.
const MAX_CONTROLS: usize = 200;

impl CallFacts {
    /// Records an address that the call contacts.
    pub(crate) fn contact(&mut self, argument: &str, url: &str) {
        self.hosts.extend(host_of(url));
        self.controls.extend(controls(argument, "url", &url.into()));
    }
}

/// The values of kind `kind` in a control argument: a scalar, a list, or records that hold one.
pub(crate) fn controls(argument: &str, kind: &str, value: &Value) -> Vec<Control> {
    fn collect(kind: &str, value: &Value, found: &mut BTreeSet<String>) {
        match value {
            Value::Null => {}
            Value::Array(items) => items.iter().for_each(|item| collect(kind, item, found)),
            Value::Object(record) if record.is_empty() => {}
            Value::Object(record) if record.contains_key(kind) => {
                collect(kind, &record[kind], found);
            }
            Value::String(text) if kind == "email" => {
                found.extend(text.split([',', ';']).map(|address| normalise(kind, address)));
            }
            Value::String(text) => found.extend([normalise(kind, text)]),
            // Models write the id 7 as 7.0.
            Value::Number(number) => {
                found.insert(normalise(kind, number.to_string().trim_end_matches(".0")));
            }
            other => found.extend([normalise(kind, &other.to_string())]),
        }
    }
    let mut found = BTreeSet::new();
    collect(kind, value, &mut found);
    bounded(argument, kind, found)
}

/// The links in a payload. Whoever renders it may follow them, so they are controls too.
pub(crate) fn links(argument: &str, value: &Value) -> Vec<Control> {
    let mut found = BTreeSet::new();
    each_string(value, &mut |text| found.extend(links_in(text)));
    bounded(argument, "url", found)
}

pub(crate) fn links_in(text: &str) -> impl Iterator<Item = String> {
    scan::mentions(text).filter_map(|mention| match mention {
        Mention::Link(link) => Some(normalise("url", link)),
        Mention::Email(_) => None,
    })
}

/// The email addresses in a text that holds little else, as `Bo <bo@corp.com>, al@corp.com` does.
pub(crate) fn addresses(text: &str) -> Vec<String> {
    let is_list = text.split_whitespace().all(|word| word.contains('@'));
    let parts = text.split(|c: char| matches!(c, ',' | ';') || is_list && c.is_whitespace());
    let parts = parts.filter(|part| part.contains('@')).map(|part| normalise("email", part));
    parts.filter(|part| scan::mentions(part).next() == Some(Mention::Email(part))).collect()
}

/// The URLs, their hosts and the email addresses in free text. Other kinds have no recognisable
/// form, or would flood the index (amounts, dates). A guard looks for those in the prompts.
pub fn in_text(text: &str) -> Vec<SeenValue> {
    let mut seen = Seen::default();
    let mut read = |text: &str| {
        for mention in scan::mentions(text) {
            match mention {
                _ if seen.is_full() => return,
                Mention::Link(link) => {
                    seen.add("url", link, false);
                    // Feeds and HTML escape it.
                    if link.contains("&amp;") {
                        seen.add("url", &link.replace("&amp;", "&"), false);
                    }
                }
                Mention::Email(address) => seen.add("email", address, false),
            }
        }
    };
    // JSON escapes (`\/`, `\u0026`) would cut its links short.
    let json = text.trim_start().starts_with(['{', '[']).then(|| serde_json::from_str(text));
    match json {
        Some(Ok(json)) => each_string(&json, &mut read),
        _ => read(text),
    }
    seen.into_values()
}

/// The values in a result's trusted fields. `trusted_fields` maps a field to its kind. A field is
/// one of the result's own records, or a dotted path below them; `*` is the list's items
/// themselves.
pub(crate) fn in_fields(
    text: &str,
    result_format: &str,
    trusted_fields: &BTreeMap<String, String>,
) -> Vec<SeenValue> {
    if trusted_fields.is_empty() {
        return Vec::new();
    }
    let mut seen = Seen::default();
    if let Some(result) = fields::parse(text, result_format) {
        for (field, kind) in trusted_fields {
            fields::each_value(&result, field, kind, &mut |value| seen.add(kind, value, true));
        }
    }
    seen.into_values()
}

#[derive(Default)]
struct Seen(BTreeSet<SeenValue>);

impl Seen {
    fn is_full(&self) -> bool {
        self.0.len() >= MAX_SEEN
    }

    fn add(&mut self, kind: &str, raw: &str, trusted: bool) {
        if self.is_full() {
            return;
        }
        let value = normalise(kind, raw);
        if kind == "url" {
            if let Some((page, _)) = value.split_once('#') {
                self.insert(kind, page.trim_end_matches('/').into(), trusted);
            }
            self.insert("host", host_of(raw).unwrap_or_default(), trusted);
        }
        self.insert(kind, value, trusted);
    }

    fn insert(&mut self, kind: &str, value: String, trusted: bool) {
        if !value.is_empty() && !self.is_full() {
            self.0.insert(SeenValue { kind: kind.into(), value, trusted });
        }
    }

    fn into_values(self) -> Vec<SeenValue> {
        self.0.into_iter().collect()
    }
}

/// The controls for these normalised values.
pub(crate) fn bounded(argument: &str, kind: &str, values: BTreeSet<String>) -> Vec<Control> {
    let mut values: Vec<_> = values.into_iter().filter(|value| !value.is_empty()).collect();
    if values.len() > MAX_CONTROLS {
        let rest = values.split_off(MAX_CONTROLS);
        values.push(format!("{} more ({})", rest.len(), normal::digest(&rest.join("\n"))));
    }
    let control = |value| Control { argument: argument.into(), kind: kind.into(), value };
    values.into_iter().map(control).collect()
}

fn each_string(value: &Value, visit: &mut impl FnMut(&str)) {
    match value {
        Value::String(text) => visit(text),
        Value::Array(items) => items.iter().for_each(|item| each_string(item, visit)),
        Value::Object(record) => {
            for (key, item) in record {
                visit(key);
                each_string(item, visit);
            }
        }
        _ => {}
    }
}
