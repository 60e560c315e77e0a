//! What agents and chat clients put around a message.

use hookgate_sdk_core::agents::{self, Markers};

/// What is being skipped.
enum Block {
    Code(&'static str),
    /// A metadata block's header has been read; a fence or a paragraph follows.
    Header,
    MetadataFence,
    Paragraph,
    Until(String),
}

/// The sender's own lines, and whether a code block stood among them.
pub(super) fn strip(text: &str) -> (String, bool) {
    let markers = agents::markers();
    let mut own = String::new();
    let mut has_code = false;
    let mut block = None;
    // Once a block has no end, looking for further ends would take quadratic time.
    let mut closable = true;
    let mut rest = text.trim_start_matches('\u{feff}');
    while !rest.is_empty() {
        let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
        rest = after;
        let line = line.trim();
        if let Some(open) = block.take() {
            block = match open {
                Block::Code(fence) if line.starts_with(fence) => None,
                Block::Header if line.starts_with("```") => Some(Block::MetadataFence),
                Block::Header | Block::Paragraph if line.is_empty() => None,
                Block::Header => Some(Block::Paragraph),
                Block::MetadataFence if line.starts_with("```") => None,
                Block::Until(end) if line.contains(&end) => None,
                open => Some(open),
            };
            continue;
        }
        if starts_with_any(line, &markers.message_starts) {
            own.clear();
            has_code = false;
            continue;
        }
        if markers.message_ends.iter().any(|end| end == line) {
            break;
        }
        let line = without_prefix(markers, line, own.is_empty());
        if markers.metadata_headers.iter().any(|header| header.matches(line)) {
            block = Some(Block::Header);
        } else if let Some(fence) = ["```", "~~~"].into_iter().find(|f| line.starts_with(f)) {
            has_code = true;
            block = (!line[3..].contains(fence)).then_some(Block::Code(fence));
        } else if let Some(end) = block_end(markers, line).filter(|end| {
            closable = closable && (line.contains(end) || rest.contains(end));
            closable
        }) {
            match line.split_once(&end) {
                Some((_, after)) => push_line(&mut own, after.trim()),
                None => block = Some(Block::Until(end)),
            }
        } else if !is_added(markers, line) {
            push_line(&mut own, line);
        }
    }
    own.truncate(own.trim_end().len());
    (own, has_code)
}

fn push_line(own: &mut String, line: &str) {
    if !line.is_empty() {
        own.push_str(line);
        own.push('\n');
    }
}

fn starts_with_any(line: &str, starts: &[String]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

fn is_added(markers: &Markers, line: &str) -> bool {
    line.starts_with('>')
        || starts_with_any(line, &markers.added_lines)
        || (line.starts_with("{\"") && line.ends_with('}'))
}

/// How the block that `line` opens will end, if it opens one.
fn block_end(markers: &Markers, line: &str) -> Option<String> {
    let opened = markers.added_blocks.iter().filter(|block| block.opens_at(line));
    if let Some(block) = opened.max_by_key(|block| (block.open.len(), &block.close)) {
        return Some(block.close.clone());
    }
    tag(line).map(|name| format!("</{name}>"))
}

pub(super) fn opens_with_tag(text: &str) -> bool {
    tag(text.trim_start()).is_some()
}

/// "[Background process 7 has ended]". A label such as "[urgent]" is shorter.
pub(super) fn opens_with_banner(text: &str) -> bool {
    let banner = text.strip_prefix('[').and_then(|rest| rest.split([']', '\n']).next());
    banner.is_some_and(|banner| banner.split_whitespace().nth(2).is_some())
}

/// Agents' tags have names of several words, unlike HTML's.
fn tag(line: &str) -> Option<&str> {
    let name = line.strip_prefix('<')?.split(['>', ' ']).next()?;
    let is_tag = name.bytes().all(|b| b.is_ascii_alphabetic() || b == b'-' || b == b'_');
    (is_tag && name.contains(['-', '_'])).then_some(name)
}

/// `line` without a bracketed timestamp and, on the first line, the mention that addresses the agent.
fn without_prefix<'a>(markers: &Markers, mut line: &'a str, is_first: bool) -> &'a str {
    if let Some((header, rest)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']'))
        && (has_timestamp(header)
            || (starts_with_any(header, &markers.line_labels) && !rest.is_empty()))
    {
        line = rest.trim_start();
    }
    match line.split_once(' ') {
        Some((mention, rest))
            if is_first
                && (mention.starts_with("<@")
                    || (mention.starts_with('@') && !mention.contains(['/', '.']))) =>
        {
            rest.trim_start()
        }
        _ => line,
    }
}

fn has_timestamp(header: &str) -> bool {
    let fits = |shape: &[u8]| {
        header.as_bytes().windows(shape.len()).any(|window| {
            window
                .iter()
                .zip(shape)
                .all(|(b, s)| if *s == b'0' { b.is_ascii_digit() } else { b == s })
        })
    };
    fits(b"0000-00-00") || fits(b"0:00")
}
