//! Reading TOML, with errors that name the line and suggest a correction.

use std::path::Path;

use anyhow::{Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::text;

pub fn parse<T: DeserializeOwned>(source: &str, path: &Path) -> Result<T> {
    toml::from_str(source).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text::line_at(source.as_bytes(), offset);
        let mut message = in_plain_words(with_suggestion(error.message().trim()));
        let written = source.lines().nth(line - 1).unwrap_or_default().trim();
        if written.starts_with("```") || written.starts_with("~~~") {
            message =
                "this is a Markdown fence, not TOML; remove it and the one that closes it".into();
        } else if written.starts_with("<<<<<<<") {
            message = "a merge conflict starts here; resolve it".into();
        } else if let Some(name) = single_table(written).filter(|_| message.contains("[brackets]"))
        {
            message = format!("write [[{name}]], with two brackets, above each one");
        } else if written.contains(['“', '”', '‘', '’']) {
            message += "; TOML needs straight quotes";
        } else if written.contains('\u{a0}') {
            message += "; the line holds a no-break space";
        }
        let shown = text::one_line(&crate::redact::mask(written), 120);
        anyhow!("{}:{line}: {message}\n    {shown}", path.display())
    })
}

/// The name in a header such as `[rules]`.
fn single_table(line: &str) -> Option<&str> {
    line.strip_prefix('[')?.split_once(']').map(|(name, _)| name).filter(|it| !it.starts_with('['))
}

/// Rewords serde's `invalid type: string "30", expected u32`, which names a type of Rust.
fn in_plain_words(message: String) -> String {
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message };
    let quoted = found.strip_prefix("invalid type: string ").unwrap_or_default().trim_matches('"');
    let (expected, is_only_quoted) = match expected {
        "u8" | "u16" | "u32" | "u64" | "usize" => {
            ("a whole number that is not negative", quoted.parse::<u64>().is_ok())
        }
        "a boolean" => ("true or false", quoted.parse::<bool>().is_ok()),
        "a sequence" => ("a list in [brackets]", false),
        _ => return message,
    };
    let advice = if is_only_quoted { "; write it without the quotes" } else { "" };
    format!("{found}, expected {expected}{advice}")
}

/// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a suggestion.
pub fn with_suggestion(message: &str) -> String {
    if let Some((location, rest)) =
        message.split_once(": unknown ").filter(|(_, rest)| rest.contains(", expected "))
    {
        return format!("{location}: {}", with_suggestion(&format!("unknown {rest}")));
    }
    let mut quoted = message.split('`').skip(1).step_by(2);
    let Some(unknown) = quoted.next().filter(|_| message.starts_with("unknown ")) else {
        return message.into();
    };
    let known: Vec<&str> = quoted.collect();
    let kind = if message.starts_with("unknown field") { "key" } else { "value" };
    match text::nearest(unknown, known.iter().copied()) {
        Some(nearest) => format!(
            "unknown {kind} `{unknown}`; did you mean `{nearest}`? (known: {})",
            known.join(", ")
        ),
        None => format!("unknown {kind} `{unknown}`; there are none here"),
    }
}

/// Dates become strings, as JSON has none.
pub fn to_json(value: &toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.as_str().into(),
        toml::Value::Integer(number) => (*number).into(),
        toml::Value::Float(number) => (*number).into(),
        toml::Value::Boolean(flag) => (*flag).into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.iter().map(to_json).collect(),
        toml::Value::Table(table) => table_to_json(table),
    }
}

pub fn table_to_json(table: &toml::Table) -> Value {
    Value::Object(table.iter().map(|(key, value)| (key.clone(), to_json(value))).collect())
}
