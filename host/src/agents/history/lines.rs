//! Files of JSON lines, plain or compressed, read one line at a time.

use std::io::{self, BufRead, BufReader, Read};

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};
use serde_json::Value;

use crate::protocol::repair_surrogates;

/// A longer line counts as damaged.
const MAX_LINE_BYTES: u64 = 64 << 20;

/// Each row, or `None` for one that is damaged.
pub type Rows = Box<dyn Iterator<Item = Option<Value>>>;

/// The error for an archive, or for another kind of compression.
#[derive(Debug)]
pub struct Packed;

impl std::fmt::Display for Packed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("it is a tar, zip, xz or bzip2 file; unpack it first")
    }
}

/// The rows of a file in UTF-8 or UTF-16, which gzip or Zstandard may have compressed.
pub fn rows(file: impl Read + 'static) -> Result<Rows> {
    let mut file = BufReader::new(file);
    let unpacked: Box<dyn Read> = match file.fill_buf()? {
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(file)),
        [0x28, 0xb5, 0x2f, 0xfd, ..] => Box::new(Frames(Some(StreamingDecoder::new(file)?))),
        _ => Box::new(file),
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    let mut input = BufReader::new(decoder.utf8_passthru(true).strip_bom(true).build(unpacked));
    let mut first = Vec::new();
    input.by_ref().take(512).read_to_end(&mut first)?;
    let packed: [&[u8]; 3] = [b"PK\x03\x04", b"\xfd7zXZ", b"BZh"];
    let is_packed = packed.iter().any(|mark| first.starts_with(mark))
        || first.get(257..263).is_some_and(|mark| mark == b"ustar\0" || mark == b"ustar ");
    ensure!(!is_packed, Packed);

    let mut input = Some(io::Cursor::new(first).chain(input));
    Ok(Box::new(std::iter::from_fn(move || match next_line(input.as_mut()?) {
        Ok(line) => line.map(|line| parse(&line).filter(Value::is_object)),
        // What follows the damage in a compressed file is lost, and counts as one row.
        Err(_) => input.take().map(|_| None),
    })))
}

/// Zstandard's frames, one after another, as in a file that was appended to.
struct Frames<R: Read>(Option<StreamingDecoder<R, FrameDecoder>>);

impl<R: BufRead> Read for Frames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(frame) = &mut self.0 {
            let length = frame.read(buffer)?;
            if length > 0 || buffer.is_empty() || frame.get_mut().fill_buf()?.is_empty() {
                return Ok(length);
            }
            let next = self.0.take().map(|frame| StreamingDecoder::new(frame.into_inner()));
            self.0 = next.transpose().map_err(io::Error::other)?;
        }
        Ok(0)
    }
}

/// The next line that is not blank. One over the limit is given as empty.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    while input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            return input.skip_until(b'\n').map(|_| Some(Vec::new()));
        }
        if !line.trim_ascii().is_empty() {
            return Ok(Some(line));
        }
        line.clear();
    }
    Ok(None)
}

pub fn parse(json: &[u8]) -> Option<Value> {
    let repaired = || serde_json::from_str(&repair_surrogates(str::from_utf8(json).ok()?)).ok();
    serde_json::from_slice(json).ok().or_else(repaired)
}
