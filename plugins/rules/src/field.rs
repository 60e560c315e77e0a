//! What a pattern can read, and the conditions in `if` and `unless`.

use std::collections::BTreeMap;

use hookgate_sdk::serde_json::Value;
use serde::{Deserialize, Serialize};

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(try_from = "String")]
pub enum Field {
    Text,
    Tool,
    Args,
    /// One argument, by the names that lead to it.
    Argument(Vec<String>),
    Command,
    Path,
    ReadPath,
    WrittenPath,
    AddedText,
    Host,
    Control,
    Effect,
    Tag,
    Branch,
    PushBranch,
    KubeContext,
    KubeNamespace,
}

const NAMES: [(&str, Field); 16] = [
    ("text", Field::Text),
    ("tool", Field::Tool),
    ("args", Field::Args),
    ("command", Field::Command),
    ("path", Field::Path),
    ("read_path", Field::ReadPath),
    ("written_path", Field::WrittenPath),
    ("added_text", Field::AddedText),
    ("host", Field::Host),
    ("control", Field::Control),
    ("effect", Field::Effect),
    ("tag", Field::Tag),
    ("branch", Field::Branch),
    ("push_branch", Field::PushBranch),
    ("kube_context", Field::KubeContext),
    ("kube_namespace", Field::KubeNamespace),
];

impl TryFrom<String> for Field {
    type Error = String;

    fn try_from(name: String) -> Result<Field, String> {
        if let Some(argument) = name.strip_prefix("args.").filter(|rest| !rest.is_empty()) {
            return Ok(Field::Argument(argument.split('.').map(String::from).collect()));
        }
        // In serde's words, to which the host adds the nearest name.
        NAMES.into_iter().find(|(own, _)| *own == name).map(|(_, field)| field).ok_or_else(|| {
            let names = NAMES.map(|(own, _)| own).join("`, `");
            format!("unknown variant `{name}`, expected one of `{names}`, `args.NAME`")
        })
    }
}

impl Field {
    /// Whether it says where the work takes place, and so needs no tool call.
    pub fn is_place(&self) -> bool {
        matches!(self, Field::Branch | Field::KubeContext | Field::KubeNamespace)
    }

    /// Whether each command of a shell call has its own value.
    pub fn is_per_command(&self) -> bool {
        self.is_place() || matches!(self, Field::Command | Field::PushBranch)
    }
}

/// Holds if any of its patterns matches its field.
#[derive(Serialize)]
pub struct Condition {
    pub field: Field,
    pub patterns: Vec<String>,
}

/// A table of patterns by field.
#[derive(Default, Deserialize, Serialize)]
#[serde(try_from = "BTreeMap<String, Value>")]
pub struct Conditions(pub Vec<Condition>);

impl TryFrom<BTreeMap<String, Value>> for Conditions {
    type Error = String;

    fn try_from(table: BTreeMap<String, Value>) -> Result<Conditions, String> {
        let mut conditions = Conditions::default();
        table.into_iter().try_for_each(|(name, value)| conditions.add(name, value))?;
        Ok(conditions)
    }
}

impl Conditions {
    fn add(&mut self, name: String, value: Value) -> Result<(), String> {
        let items = match value {
            // TOML reads `args.url` as a table within a table.
            Value::Object(inner) if !inner.is_empty() => {
                let mut inner = inner.into_iter();
                return inner.try_for_each(|(key, value)| self.add(format!("{name}.{key}"), value));
            }
            Value::Array(items) => items,
            one => vec![one],
        };
        let patterns: Option<Vec<String>> =
            items.iter().map(|item| item.as_str().map(String::from)).collect();
        let patterns = (patterns.filter(|patterns| !patterns.is_empty()))
            .ok_or_else(|| format!("`{name}` takes a pattern in quotes, or a list of them"))?;
        self.0.push(Condition { field: name.try_into()?, patterns });
        Ok(())
    }
}
