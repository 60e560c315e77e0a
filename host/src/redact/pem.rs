//! Private key blocks. Line numbers, quotes or diff signs may stand between their lines, and either
//! end may have been cut off.

use std::ops::Range;

use super::words::{ends_with, is_random, prefix, skip, skip_back};

const DASHES: &[u8] = b"-----";
/// The most bytes between two lines of a key: headers, or a file's name before each line.
const MAX_GAP: usize = 256;

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}

fn is_key_line(run: &[u8]) -> bool {
    run.len() >= 40 || (run.len() >= 16 && is_random(run))
}

/// The lines of the key whose first or last line starts at `at`.
pub fn key_lines(bytes: &[u8], at: usize) -> Vec<Range<usize>> {
    let Some(marker) = prefix(&bytes[at..], &["-----BEGIN ", "-----END "]) else {
        return Vec::new();
    };
    let label_end = skip(bytes, at + marker.len(), |b| b.is_ascii_alphanumeric() || b == b' ');
    if !ends_with(&bytes[at..label_end], &["private key", "private key block"]) {
        return Vec::new();
    }
    if marker == "-----END " {
        return lines_before(bytes, at);
    }
    let mut lines = Vec::new();
    let mut at = skip(bytes, label_end, |byte| byte == b'-');
    let mut last = at;
    while at < bytes.len() && at - last <= MAX_GAP && !bytes[at..].starts_with(DASHES) {
        let end = skip(bytes, at, is_base64);
        if is_key_line(&bytes[at..end]) {
            lines.push(at..end);
            last = end;
        }
        at = end.max(at + 1);
    }
    lines
}

/// Between a line of the key and the block's end, all but line numbers is secret: the last line may
/// be short.
fn lines_before(bytes: &[u8], mut at: usize) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut in_key = 0;
    let mut first = at;
    while at > 0 && first - at <= MAX_GAP && !bytes[..at].ends_with(DASHES) {
        let start = skip_back(bytes, at, is_base64);
        let run = &bytes[start..at];
        if is_key_line(run) || (run.iter().any(u8::is_ascii_alphabetic) && run != b"masked") {
            runs.push(start..at);
        }
        if is_key_line(run) {
            (in_key, first) = (runs.len(), start);
        }
        at = start.min(at - 1);
    }
    runs.truncate(in_key);
    runs
}
