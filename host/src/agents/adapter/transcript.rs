//! What a payload leaves out and the agent's transcript has. No agent documents that format, so
//! whatever cannot be found there is unknown.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use serde_json::Value;

use super::payload::Payload;

pub const TAIL_BYTES: u64 = 256 << 10;

/// Calls that only a transcript shows.
pub struct UnhookedCalls {
    pub tool: &'static str,
    /// Each call's offset in the transcript, and its arguments.
    pub calls: Vec<(u64, Value)>,
    /// Where to go on reading next time.
    pub end: u64,
}

/// The rows near the end of a transcript that contain `needle`, latest first.
pub fn latest_rows(path: &Path, bytes: u64, needle: &str) -> Vec<Value> {
    let tail = File::open(path).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(bytes)))?;
        let mut tail = Vec::new();
        file.take(bytes).read_to_end(&mut tail).map(|_| tail)
    });
    String::from_utf8_lossy(&tail.unwrap_or_default())
        .lines()
        .rev()
        .filter(|line| line.contains(needle))
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect()
}

/// The first session id at one of these JSON pointers that is not the payload's own.
pub fn other_session(payload: &Payload, pointers: &[&str]) -> Option<String> {
    let file = File::open(payload.transcript_path.as_ref()?).ok()?;
    BufReader::new(file.take(64 * TAIL_BYTES)).lines().map_while(Result::ok).find_map(|line| {
        let row: Value = serde_json::from_str(&line).ok()?;
        let parent = pointers.iter().find_map(|at| row.pointer(at)?.as_str())?;
        (Some(parent) != payload.session_id.as_deref()).then(|| parent.to_owned())
    })
}
