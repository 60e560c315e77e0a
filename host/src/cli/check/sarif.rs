//! Findings as a log in SARIF 2.1.0, which code hosts and editors read.

use std::path::Path;

use serde_json::{Value, json};

use super::place::{Placed, Region};
use crate::outcome::Finding;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

#[derive(Default)]
pub struct Sarif {
    rules: Vec<Value>,
    results: Vec<Value>,
}

impl Sarif {
    pub fn add(&mut self, path: &Path, Placed { finding, region, .. }: &Placed) {
        let Finding { plugin, rule, message, fix, .. } = finding;
        let id = format!("{plugin}/{rule}");
        let index = self.rules.iter().position(|known| known["id"] == id).unwrap_or_else(|| {
            let title = text(&format!("{rule} ({plugin})"));
            self.rules.push(json!({ "id": id, "shortDescription": title }));
            self.rules.len() - 1
        });
        // GitHub shows no result without a line.
        let region = region.map_or(json!({ "startLine": 1 }), |Region { start, end }| {
            json!({
                "startLine": start.line, "startColumn": start.utf16_column,
                "endLine": end.line, "endColumn": end.utf16_column,
            })
        });
        let place = json!({ "artifactLocation": { "uri": uri(path) }, "region": region });
        self.results.push(json!({
            "ruleId": id,
            "ruleIndex": index,
            "level": "warning",
            "message": text(format!("{message} {}", fix.as_deref().unwrap_or_default()).trim_end()),
            "locations": [{ "physicalLocation": place }],
        }));
    }

    /// `failures` says why documents were not checked.
    pub fn into_log(self, failures: &[String]) -> Value {
        let notes =
            failures.iter().map(|cause| json!({ "level": "error", "message": text(cause) }));
        let driver = json!({ "name": "hookgate", "version": env!("CARGO_PKG_VERSION"), "rules": self.rules });
        json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": driver },
                "invocations": [{
                    "executionSuccessful": failures.is_empty(),
                    "toolExecutionNotifications": Vec::from_iter(notes),
                }],
                "columnKind": "utf16CodeUnits",
                "results": self.results,
            }],
        })
    }
}

/// A message, in which SARIF would read `{0}` as a placeholder and `[a](b)` as a link.
fn text(plain: &str) -> Value {
    let mut escaped = plain.replace('{', "{{").replace('}', "}}");
    if escaped.contains("](") {
        escaped = escaped.replace('\\', r"\\").replace('[', r"\[").replace(']', r"\]");
    }
    json!({ "text": escaped })
}

/// Relative to the working folder if the file is in it, since code hosts look for it from the top of
/// the repository.
fn uri(path: &Path) -> String {
    if path.as_os_str() == "-" {
        return "stdin".into();
    }
    let here = std::env::current_dir().unwrap_or_default();
    let path = hookgate_tools::normalize(&here.join(path));
    let (scheme, path) = path.strip_prefix(&here).map_or(("file://", &*path), |inner| ("", inner));
    let escaped = path.as_os_str().as_encoded_bytes().iter().map(|&byte| {
        let is_plain = byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
        if is_plain { char::from(byte).to_string() } else { format!("%{byte:02X}") }
    });
    scheme.to_owned() + &String::from_iter(escaped)
}

#[test]
fn a_message_holds_no_placeholder_or_link() {
    assert_eq!(text("{0} [a]")["text"], "{{0}} [a]");
    assert_eq!(text(r"\[a](b)")["text"], r"\\\[a\](b)");
}
