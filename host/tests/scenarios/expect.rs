//! What a step expects, and how its result differs from that.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::support::{approval_code, field, items};

pub type Table = serde_json::Map<String, Value>;

/// What `absent` may name. A misspelt field is always absent.
const OPTIONAL: &str =
    "id reason text args model_notes sections findings facts footer resume line excerpt fix would";

/// A string as it is, and anything else as JSON.
pub fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), Into::into)
}

/// A step's result, and for an outcome the fields that are derived from it.
pub fn fields(result: &Value) -> Value {
    let mut fields = result.clone();
    if result.get("verdict").is_some() {
        let column = |list, key| items(&result[list]).map(|item| item[key].clone()).collect();
        fields["outcome"] = result.clone();
        fields["rules"] = column("findings", "rule");
        fields["section_ids"] = column("sections", "id");
        approval_code(result).inspect(|code| fields["code"] = json!(code));
        let reason = field(result, "reason");
        let lasting = reason.split_once("`hookgate allow ").and_then(|(_, rest)| rest.get(..6));
        lasting.inspect(|code| fields["allow_code"] = json!(code));
    }
    fields
}

/// A refused event or a failed command passes only where the step expects that.
pub fn check(expected: Option<&Table>, fields: &Value) -> Result<()> {
    let names =
        |field| expected.is_some_and(|table| table.keys().any(|key| key.starts_with(field)));
    ensure!(names("error") || fields.get("error").is_none(), "the event was refused");
    ensure!(names("exit") || fields.get("exit").is_none_or(|code| code == 0), "the command failed");
    expected.map_or(Ok(()), |expected| check_table(expected, fields))
}

fn check_table(expected: &Table, fields: &Value) -> Result<()> {
    ensure!(!expected.is_empty() && !fields.is_null(), "there is nothing to compare");
    expected.iter().try_for_each(|(key, wanted)| {
        check_key(key, wanted, fields).with_context(|| format!("`{key}`"))
    })
}

fn check_key(key: &str, wanted: &Value, fields: &Value) -> Result<()> {
    let get = |name| fields.pointer(&format!("/{name}")).context("there is no such field");
    let parts = wanted.as_array().map_or(std::slice::from_ref(wanted), Vec::as_slice);
    let each = |holds: &dyn Fn(&str) -> bool| {
        ensure!(!parts.is_empty(), "the list is empty");
        let unmet = parts.iter().find(|part| !part.as_str().is_some_and(holds));
        ensure!(unmet.is_none(), "not true of {}", unmet.unwrap());
        Ok(())
    };
    let has = |whole: &Value, part: &str| match whole {
        Value::Array(items) if items.iter().all(Value::is_string) => items.contains(&part.into()),
        _ => plain(whole).contains(part),
    };
    match (key.rsplit_once('_').unwrap_or(("", key)), wanted) {
        (("", "absent"), _) => {
            each(&|name| OPTIONAL.split(' ').any(|it| it == name) && fields.get(name).is_none())
        }
        ((name, "contains"), _) => get(name).and_then(|got| each(&|part| has(got, part))),
        ((name, "lacks"), _) => get(name).and_then(|got| each(&|part| !has(got, part))),
        ((name, "starts"), _) => {
            get(name).and_then(|got| each(&|part| plain(got).starts_with(part)))
        }
        ((name, "ends"), _) => get(name).and_then(|got| each(&|part| plain(got).ends_with(part))),
        (_, Value::Object(inner)) if !["outcome", "id"].contains(&key) => {
            check_table(inner, get(key)?)
        }
        _ => {
            ensure!(get(key)? == wanted, "expected {wanted}, got {}", get(key)?);
            Ok(())
        }
    }
}
