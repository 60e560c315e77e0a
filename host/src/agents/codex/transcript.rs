//! What only Codex's transcripts show.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use crate::agents::adapter::Payload;
use crate::agents::adapter::transcript::{TAIL_BYTES, UnhookedCalls, latest_rows};

/// The exit code of a command that Codex ran.
pub fn exit_code(payload: &Payload) -> Option<i64> {
    let path = payload.transcript_path.as_ref()?;
    let call = payload.tool_use_id.as_ref()?;
    // The row is among the last, and holds the command and its output.
    let output = payload.tool_response.as_str().map_or(0, str::len) as u64;
    [(16 << 10) + 4 * output, 16 * TAIL_BYTES].into_iter().find_map(|bytes| {
        latest_rows(path, bytes, call).iter().find_map(|row| {
            let item = &row["payload"]["item"];
            item["exit_code"].as_i64().filter(|_| item["id"] == **call)
        })
    })
}

/// What started this turn, if no prompt did.
pub fn turn_trigger(payload: &Payload) -> Option<String> {
    let turn = payload.run_id()?;
    let rows = latest_rows(payload.transcript_path.as_ref()?, 4 * TAIL_BYTES, "\"turn_trigger\"");
    let mut starts = rows.iter().map(|row| &row["payload"]["turn_attribution"]);
    Some(starts.find(|start| start["turn_id"] == turn)?["turn_trigger"].as_str()?.to_owned())
}

/// The web searches that the provider ran, from byte `start` of the transcript on.
pub fn searches(path: &Path, start: u64) -> std::io::Result<UnhookedCalls> {
    const KIND: &str = "web_search_call";
    let mut file = BufReader::new(File::open(path)?);
    let mut end = if start <= file.get_ref().metadata()?.len() { start } else { 0 };
    file.seek(SeekFrom::Start(end))?;
    let mut calls = Vec::new();
    let mut line = String::new();
    while file.read_line(&mut line)? > 0 && line.ends_with('\n') {
        if line.contains(KIND)
            && let Ok(mut row) = serde_json::from_str::<Value>(&line)
            && row["payload"]["type"] == KIND
        {
            calls.push((end, row["payload"]["action"].take()));
        }
        end += line.len() as u64;
        line.clear();
    }
    Ok(UnhookedCalls { tool: "web_search", calls, end })
}
