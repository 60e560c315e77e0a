//! What a payload leaves out and the agent's transcript has. No agent documents that format, so
//! whatever cannot be found there is unknown.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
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

/// The rows that contain `needle` from byte `start` on, each with its offset, and where to go on
/// reading next time.
pub fn rows_from(path: &Path, start: u64, needle: &str) -> io::Result<(Vec<(u64, Value)>, u64)> {
    // Opening a pipe would hang.
    let metadata =
        Some(path.metadata()?).filter(Metadata::is_file).ok_or(ErrorKind::InvalidInput)?;
    let mut end = if start <= metadata.len() { start } else { 0 };
    let mut file = BufReader::new(File::open(path)?);
    file.seek(SeekFrom::Start(end))?;
    let mut rows = Vec::new();
    let mut line = Vec::new();
    while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        if str::from_utf8(&line).is_ok_and(|line| line.contains(needle))
            && let Ok(row) = serde_json::from_slice(&line)
        {
            rows.push((end, row));
        }
        end += line.len() as u64;
        line.clear();
    }
    Ok((rows, end))
}

/// The texts in a JSON list.
pub fn texts(list: &Value) -> impl Iterator<Item = String> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str).map(String::from)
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
