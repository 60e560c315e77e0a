//! Reads named fields out of a structured result. A result that does not parse whole has none.

use serde_json::{Map, Value};
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

const MAX_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 32;

pub fn parse(text: &str, format: &str) -> Option<Value> {
    match format {
        _ if text.len() > MAX_BYTES => None,
        "json" => serde_json::from_str(text).ok(),
        "yaml" => yaml(text),
        "lines" => Some(lines(text)),
        _ => None,
    }
}

/// Visits the values at a dotted path. Lists are passed through; other nesting must be named,
/// since an `id` deep inside a message may be the sender's to choose.
pub fn each_value(node: &Value, path: &str, kind: &str, visit: &mut impl FnMut(&str)) {
    match (node, path) {
        (Value::Null, _) => {}
        (Value::Array(items), _) => {
            items.iter().for_each(|item| each_value(item, path, kind, visit));
        }
        (Value::Object(record), "") => match record.get(kind) {
            Some(value) => each_value(value, "", kind, visit),
            None => record.keys().for_each(|key| visit(key)),
        },
        (Value::Object(record), _) => {
            let (first, rest) = path.split_once('.').unwrap_or((path, ""));
            if let Some(value) = record.get(first) {
                each_value(value, rest, kind, visit);
            }
        }
        (Value::String(text), "" | "*") => visit(text),
        (scalar, "" | "*") => visit(&scalar.to_string()),
        _ => {}
    }
}

/// One item a line. The first may follow a label, as in `Hotels: Grand`.
fn lines(text: &str) -> Value {
    let mut lines = text.lines();
    let first = lines.next().map(|line| line.split_once(": ").map_or(line, |(_, item)| item));
    first.into_iter().chain(lines).collect()
}

/// The first document, with every scalar as a string. Aliases are not followed, so the tree is
/// never larger than the text.
fn yaml(text: &str) -> Option<Value> {
    let mut parser = Parser::new_from_str(text);
    // Each open list or mapping, with the key that waits for its value.
    let mut open: Vec<(Value, Option<String>)> = Vec::new();
    let mut root = None;
    loop {
        let node = match parser.next_token().ok()?.0 {
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() == MAX_DEPTH => {
                return None;
            }
            Event::SequenceStart(..) => {
                open.push((Value::Array(Vec::new()), None));
                continue;
            }
            Event::MappingStart(..) => {
                open.push((Value::Object(Map::new()), None));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => open.pop()?.0,
            Event::Scalar(text, TScalarStyle::Plain, ..) if text == "null" || text == "~" => {
                Value::Null
            }
            Event::Scalar(text, ..) => Value::String(text),
            Event::Alias(_) => Value::Null,
            Event::DocumentEnd | Event::StreamEnd => return root,
            _ => continue,
        };
        match open.last_mut() {
            None => root = Some(node),
            Some((Value::Array(items), _)) => items.push(node),
            Some((mapping, key)) => match key.take() {
                None => *key = Some(node.as_str().unwrap_or_default().into()),
                // A duplicate key may come from text that was spliced in unescaped, so nothing is
                // trusted.
                Some(key) => {
                    if mapping.as_object_mut()?.insert(key, node).is_some() {
                        return None;
                    }
                }
            },
        }
    }
}
