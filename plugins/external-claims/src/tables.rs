//! Comparison tables: a cell that denies a product something is a claim about it.

use hookgate_sdk::text::{self, Line, LineKind, Token};
use hookgate_sdk::{is, starts};

use crate::matter::Matter;
use crate::names::{LIKELY, Name, Names, SURE};
use crate::words::*;

/// Wider tables are data.
const MAX_COLUMNS: usize = 16;

/// A cell that denies a product something.
pub struct Denial<'a> {
    pub row: Line<'a>,
    pub name: &'a str,
    pub matter: Matter<'a>,
}

/// Calls `visit` with the denials in each table, in the order of the text.
pub fn each_denial<'a>(text: &'a str, names: &Names, mut visit: impl FnMut(Denial<'a>)) {
    if !text.contains('|') {
        return;
    }
    let is_row = |line: &Line| line.kind == LineKind::Prose && line.text.contains('|');
    let mut lines = text::lines(text).peekable();
    while let Some(header) = lines.find(is_row) {
        if lines.next_if(|line| is_row(line) && is_rule(line.text)).is_some() {
            let rows: Vec<Line> = std::iter::from_fn(|| lines.next_if(is_row)).collect();
            read_table(&header, &rows, names, &mut visit);
        }
    }
}

fn is_rule(row: &str) -> bool {
    row.bytes().all(|byte| b"|-: ".contains(&byte))
}

fn cells(row: &str) -> Vec<&str> {
    let row = row.strip_prefix('|').unwrap_or(row);
    row.split('|').take(MAX_COLUMNS).map(str::trim).collect()
}

fn read_table<'a>(
    header: &Line<'a>,
    rows: &[Line<'a>],
    names: &Names,
    visit: &mut impl FnMut(Denial<'a>),
) {
    let titles = cells(header.text);
    let corner = tokens(titles[0]);
    let columns: Vec<_> = titles.iter().map(|title| product(title, names)).collect();
    let labels: Vec<_> = rows.iter().map(|row| product(cells(row.text)[0], names)).collect();
    let is_sure = |names: &[Option<Name>]| names.iter().flatten().any(|name| name.weight == SURE);
    let is_own = |cell: &str| tokens(cell).iter().any(|word| is!(word, "us|we|our|ours"));
    let has_own_column = titles.iter().any(|title| is_own(title));
    let has_own_row = rows.iter().any(|row| is_own(cells(row.text)[0]));
    let compares_columns = is_sure(&columns[1..])
        || has_own_column
        || (columns[1..].iter().flatten().count() > 1
            && corner.iter().any(|word| is!(word, "feature|features|capability|capabilities")));
    let compares_rows = labels.iter().flatten().count() + usize::from(has_own_row) > 1
        && (is_sure(&labels) || corner.iter().any(|word| word.is_in(RIVAL | WARE)));
    for (row, label) in rows.iter().zip(&labels) {
        let cells = cells(row.text);
        for (at, _) in cells.iter().enumerate().skip(1).filter(|(_, cell)| denies(cell)) {
            let (name, feature) = match (columns.get(at), label, titles.get(at)) {
                (Some(Some(name)), ..) if compares_columns => (name, tokens(cells[0])),
                (_, Some(name), Some(title)) if compares_rows => (name, tokens(title)),
                _ => continue,
            };
            if is_feature(&feature) {
                // A table's source stands above or below it, or in the row.
                let last = rows.last().map_or(row.number, |last| last.number);
                let lines = [header.number, row.number, last];
                visit(Denial {
                    row: *row,
                    name: name.text,
                    matter: Matter::new(vec![name.text], &feature, &lines),
                });
            }
        }
    }
}

fn tokens(cell: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    text::scan(cell, |sentence| tokens.extend(sentence.tokens));
    tokens
}

/// The product that is all of the cell, but for a remark in brackets.
fn product<'a>(cell: &'a str, names: &Names) -> Option<Name<'a>> {
    let mut found = None;
    text::scan(cell, |sentence| {
        let name = names.at(sentence, 0).filter(|name| {
            let is_whole = sentence.at(name.tokens.end).is_break();
            let is_own = sentence.tokens.iter().any(|word| is!(word, "us|we|our|ours"));
            is_whole && !is_own && name.weight >= LIKELY && !name.is_platform
        });
        found = found.take().or(name);
    });
    found
}

fn denies(cell: &str) -> bool {
    let mut denies =
        cell.trim_start_matches('*').starts_with(['❌', '✗', '✘', '✕', '✖', '🚫', '⛔']);
    let mut is_first = true;
    text::scan(cell, |sentence| {
        denies |= std::mem::take(&mut is_first)
            && (starts!(
                sentence,
                0,
                "no|none|unsupported|unavailable|missing|limited|partial|weak|poor ."
            )
            .is_some()
                || starts!(sentence, 0, "not supported|available|offered|possible").is_some()
                || starts!(sentence, 0, "no * support").is_some());
    });
    denies
}

/// Whether to lack this is a fault: not so for a fee, and a status is the user's own.
fn is_feature(words: &[Token]) -> bool {
    !words.iter().any(|word| {
        word.is_in(TROUBLE | NOT_MISSED | SET_UP)
            || is!(word, "requires|needs|status|result|passed|tested|done|used|changed|affected")
    })
}
