//! Splits a file into its events.

use anyhow::{Context, Result};
use serde_json::Deserializer;
use serde_json::value::RawValue;

/// Each event's JSON, with the line that it starts on. The file has one event a line, or indented
/// ones as `jq` prints them, or an array.
pub fn events(input: &str) -> Result<Vec<(i64, &str)>> {
    let opened = input.trim_start().strip_prefix('[');
    let values: Vec<&RawValue> = if opened.is_some_and(|rest| rest.trim_start().starts_with('{')) {
        serde_json::from_str(input).context("it starts as an array of events, but is not JSON")?
    } else if let Ok(values) = Deserializer::from_str(input).into_iter().collect() {
        values
    } else {
        // A bad line costs only itself.
        return Ok((1..).zip(input.lines()).filter(|(_, line)| !line.trim().is_empty()).collect());
    };
    let (mut line, mut counted) = (1, 0);
    let numbered = values.into_iter().map(RawValue::get).map(|json| {
        let start = json.as_ptr().addr() - input.as_ptr().addr();
        line += input[counted..start].matches('\n').count() as i64;
        counted = start;
        (line, json)
    });
    Ok(numbered.collect())
}

/// Whether the event says what its outcome should be. The protocol ignores unknown keys, so that
/// would pass unchecked.
pub fn has_expectation(event: &str) -> bool {
    let keys = serde_json::from_str::<std::collections::HashMap<String, &RawValue>>(event);
    keys.is_ok_and(|keys| keys.keys().any(|key| key.starts_with("expect")))
}
