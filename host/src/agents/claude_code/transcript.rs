//! What only Claude Code's transcripts show.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use crate::agents::adapter::Payload;
use crate::agents::adapter::transcript::{TAIL_BYTES, latest_rows};

/// Guesses a fork's parent. Claude Code writes a fork's transcript only once its first turn is
/// under way, but says at the start how long ago the model last answered. This returns the
/// project's session whose last answer was at that time, if there is exactly one.
pub fn parent_by_last_answer(payload: &Payload) -> Option<String> {
    const SLACK: Duration = Duration::from_secs(5);
    let age = Duration::try_from_secs_f64(payload.seconds_since_last_response?).ok()?;
    let earliest = SystemTime::now().checked_sub(age.checked_add(SLACK)?)?;
    let answered_then = |path: &Path| {
        if path.extension()? != "jsonl" || path.metadata().ok()?.modified().ok()? < earliest {
            return None;
        }
        let rows = latest_rows(path, TAIL_BYTES, "\"assistant\"");
        let answer = rows.iter().find(|row| row["type"] == "assistant")?;
        let time: Timestamp = answer["timestamp"].as_str()?.parse().ok()?;
        let time =
            SystemTime::UNIX_EPOCH + Duration::from_millis(time.as_millisecond().try_into().ok()?);
        let later = time.duration_since(earliest).ok()?;
        (later <= 2 * SLACK).then_some(path.file_stem()?.to_str()?.to_owned())
    };
    let project = fs::read_dir(payload.transcript_path.as_ref()?.parent()?).ok()?;
    let mut sessions = project.flatten().filter_map(|entry| answered_then(&entry.path()));
    sessions.next().filter(|_| sessions.next().is_none())
}
