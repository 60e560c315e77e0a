//! What only Codex's transcripts show.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::agents::adapter::Payload;
use crate::agents::adapter::transcript::{
    TAIL_BYTES, UnhookedCalls, latest_rows, rows_from, texts,
};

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
    let (rows, end) = rows_from(path, start, KIND)?;
    let searches = rows.into_iter().filter(|(_, row)| row["payload"]["type"] == KIND);
    let calls = searches.map(|(at, mut row)| (at, row["payload"]["action"].take())).collect();
    Ok(UnhookedCalls { tool: "web_search", calls, end })
}

/// The folders beside the workspace in which a turn may write.
pub fn writable_roots(row: &Value) -> Option<Vec<String>> {
    let turn = Some(&row["payload"]).filter(|_| row["type"] == "turn_context")?;
    let roots =
        texts(&turn["sandbox_policy"]["writable_roots"]).chain(texts(&turn["workspace_roots"]));
    let roots: BTreeSet<_> = roots.filter(|root| turn["cwd"] != **root).collect();
    Some(roots.into_iter().collect())
}
