//! Replacements that use a match's groups: `$1` or `${1}`, and `$$` for a dollar sign.

use hookgate_sdk::patterns;

enum Piece<'t> {
    Text(&'t str),
    Group(usize),
}

fn parse(mut template: &str) -> Option<Vec<Piece<'_>>> {
    let mut pieces = Vec::new();
    while let Some((text, rest)) = template.split_once('$') {
        let (piece, rest) = if let Some(rest) = rest.strip_prefix('$') {
            (Piece::Text("$"), rest)
        } else {
            let (number, rest) = match rest.strip_prefix('{') {
                Some(braced) => braced.split_once('}')?,
                None => rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count()),
            };
            (Piece::Group(number.parse().ok()?), rest)
        };
        pieces.extend([Piece::Text(text), piece]);
        template = rest;
    }
    pieces.push(Piece::Text(template));
    Some(pieces)
}

pub fn check(template: &str, pattern: &str) -> Result<(), String> {
    let pieces = parse(template)
        .ok_or("in `template`, write a group by its number, as `$1`, and a dollar sign as `$$`")?;
    // With an empty alternative it matches anything, which shows how many groups it has.
    let groups = patterns::captures(&format!("|{pattern}"), "").len();
    pieces.iter().try_for_each(|piece| match piece {
        Piece::Group(number) if *number >= groups => {
            Err(format!("`template` uses ${number}, but the pattern has no such group"))
        }
        _ => Ok(()),
    })
}

/// What stands in place of `matched`, a match of `pattern` that starts at byte `start` of `text`.
pub fn fill(template: &str, pattern: &str, text: &str, start: usize, matched: &str) -> String {
    // The host gives only the groups of a first match, so the search is narrowed to this one. A
    // pattern with `\b` or `\B` needs the characters on either side.
    let end = start + matched.len();
    let around =
        text.floor_char_boundary(start.saturating_sub(1))..text.ceil_char_boundary(end + 1);
    let groups = [&text[around], matched]
        .into_iter()
        .map(|text| patterns::captures(pattern, text))
        .find(|groups| groups.first().and_then(Option::as_deref) == Some(matched))
        .unwrap_or_default();
    let pieces = parse(template).unwrap_or_default().into_iter().map(|piece| match piece {
        Piece::Text(text) => text,
        Piece::Group(number) => groups.get(number).and_then(Option::as_deref).unwrap_or_default(),
    });
    pieces.collect()
}
