//! Edits JSON and JSON5 settings in place, so that comments, order and layout stay.

use anyhow::{Context, Result};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

fn options() -> ParseOptions {
    ParseOptions { allow_missing_commas: false, ..ParseOptions::default() }
}

/// The value of a document; null if it is empty.
pub fn parse(text: &str) -> Result<Value> {
    Ok(jsonc_parser::parse_to_serde_value::<Option<Value>>(text, &options())?.unwrap_or_default())
}

pub fn value(node: &CstNode) -> Value {
    parse(&node.to_string()).unwrap_or_default()
}

/// The text after `change` has worked on its top object.
pub fn edit(text: &str, change: impl FnOnce(&CstObject) -> Result<()>) -> Result<String> {
    let root = CstRootNode::parse(text, &options())?;
    let top = root.object_value_or_create().context("it does not hold an object")?;
    let untouched = root.to_string();
    change(&top)?;
    let edited = root.to_string();
    parse(&edited).context("the edit would not parse")?;
    Ok(if edited == untouched { text.to_owned() } else { edited })
}

pub fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields.iter().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}

/// The object at `keys`, created where it is missing.
pub fn object(top: &CstObject, keys: &[&str]) -> Result<CstObject> {
    keys.iter().try_fold(top.clone(), |parent, key| {
        parent.object_value_or_create(key).with_context(|| format!("`{key}` is not an object"))
    })
}

pub fn array(parent: &CstObject, key: &str) -> Result<CstArray> {
    parent.array_value_or_create(key).with_context(|| format!("`{key}` is not a list"))
}

pub fn set(parent: &CstObject, key: &str, new: &Value) {
    match parent.get(key) {
        Some(field) if field.value().is_some_and(|old| value(&old) == *new) => {}
        Some(field) => field.set_value(input(new)),
        None => {
            parent.append(key, input(new));
        }
    }
}

/// Whether this is an object or list with nothing in it, not even a comment.
pub fn is_bare(node: &CstNode) -> bool {
    node.to_string().chars().all(|c| c.is_whitespace() || "[]{}".contains(c))
}

/// Removes `key` if nothing is left in it.
pub fn prune(parent: &CstObject, key: &str) {
    if let Some(field) = parent.get(key).filter(|field| field.value().is_some_and(|v| is_bare(&v)))
    {
        field.remove();
    }
}
