//! Where each finding stands. A guard gives a line and an excerpt, but no column.

use std::ops::Range;

use crate::outcome::Finding;

/// Bounds on judging a document again, in times and in bytes.
const MAX_TRIALS: usize = 64;
const MAX_TRIAL_BYTES: usize = 8 << 20;

/// Each number counts from 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    pub line: usize,
    /// In characters.
    pub column: usize,
    pub utf16_column: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    pub start: Position,
    /// Just past the last character.
    pub end: Position,
}

pub struct Placed {
    pub finding: Finding,
    /// Its excerpt, or else its line. Missing for a finding on the whole document.
    pub region: Option<Region>,
    /// The text of the region.
    pub source: String,
}

/// The bytes of a finding.
#[derive(Clone)]
struct Span {
    bytes: Range<usize>,
    /// False for a whole line, and for a guess among equal phrases.
    is_exact: bool,
}

/// Places the findings in the order of the text, and drops those that repeat another. `judge`
/// gives the findings on a changed text.
pub fn all(
    findings: Vec<Finding>,
    text: &str,
    judge: impl Fn(&str) -> Option<Vec<Finding>>,
) -> Vec<Placed> {
    let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
    let line_starts = [0].into_iter().chain(breaks).collect();
    let trials_left = MAX_TRIALS.min(MAX_TRIAL_BYTES / text.len().max(1));
    let mut document = Document { text, line_starts, judge, trials_left };

    let mut groups: Vec<Vec<Finding>> = Vec::new();
    for finding in findings {
        match groups.iter_mut().find(|group| is_alike(&group[0], &finding)) {
            Some(group) => group.push(finding),
            None => groups.push(vec![finding]),
        }
    }
    let mut found = Vec::new();
    for group in groups {
        let spans = document.spans(&group[0], group.len());
        // Any further findings are on the last place again.
        let span = |index: usize| spans.get(index).or(spans.last()).cloned();
        found.extend(group.into_iter().enumerate().map(|(index, finding)| (finding, span(index))));
    }
    found.sort_by_key(|(_, span)| span.as_ref().map(|it| (it.bytes.start, it.bytes.end)));

    let mut kept: Vec<(Finding, Option<Span>)> = Vec::new();
    for one in found {
        if !kept.iter().any(|earlier| repeats(&one, earlier)) {
            kept.push(one);
        }
    }
    kept.into_iter().map(|(finding, span)| document.placed(finding, span)).collect()
}

/// Whether only their places in the text could tell them apart.
fn is_alike(one: &Finding, other: &Finding) -> bool {
    (one.line, &one.excerpt, &one.plugin, &one.rule)
        == (other.line, &other.excerpt, &other.plugin, &other.rule)
}

/// Whether a finding says the same as an earlier one, of some of the same words.
fn repeats(one: &(Finding, Option<Span>), earlier: &(Finding, Option<Span>)) -> bool {
    let ((one, Some(span)), (earlier, Some(before))) = (one, earlier) else { return false };
    span.is_exact
        && before.is_exact
        && span.bytes.start < before.bytes.end
        && (&one.plugin, &one.rule, &one.message)
            == (&earlier.plugin, &earlier.rule, &earlier.message)
}

struct Document<'a, Judge> {
    text: &'a str,
    line_starts: Vec<usize>,
    judge: Judge,
    trials_left: usize,
}

impl<Judge: Fn(&str) -> Option<Vec<Finding>>> Document<'_, Judge> {
    /// The places of `count` findings that are all like this one.
    fn spans(&mut self, finding: &Finding, count: usize) -> Vec<Span> {
        let line = finding.line.and_then(|number| self.line(number as usize));
        let within = line.clone().unwrap_or(0..self.text.len());
        let mut places = self.occurrences(finding.excerpt.as_deref().unwrap_or_default(), within);
        if places.is_empty() {
            return Vec::from_iter(line.map(|bytes| Span { bytes, is_exact: false }));
        }
        // The guard has let some of the equal phrases pass, as it does one in a quotation.
        if places.len() > count
            && let Some(flagged) = self.flagged(finding, count, &places)
        {
            places = flagged;
        }
        let is_exact = places.len() <= count;
        places.into_iter().take(count).map(|bytes| Span { bytes, is_exact }).collect()
    }

    fn line(&self, number: usize) -> Option<Range<usize>> {
        let start = *self.line_starts.get(number.checked_sub(1)?)?;
        Some(start..self.line_starts.get(number).map_or(self.text.len(), |next| next - 1))
    }

    /// Where `excerpt` starts within these bytes. It may run on into the next lines.
    fn occurrences(&self, excerpt: &str, within: Range<usize>) -> Vec<Range<usize>> {
        let find = |excerpt: &str| {
            let end = self.text.ceil_char_boundary(within.end + excerpt.len().saturating_sub(1));
            let matches = self.text[within.start..end].match_indices(excerpt);
            let starts = matches.map(|(at, _)| within.start + at).filter(|at| *at < within.end);
            Vec::from_iter(starts.map(|at| at..at + excerpt.len()))
        };
        // The host cuts a long excerpt, and ends it with an ellipsis.
        let forms =
            [excerpt, excerpt.trim_end_matches('…')].into_iter().filter(|it| !it.is_empty());
        forms.map(find).find(|places| !places.is_empty()).unwrap_or_default()
    }

    /// The `count` places that each take a finding with them when they are blotted out.
    fn flagged(
        &mut self,
        finding: &Finding,
        count: usize,
        places: &[Range<usize>],
    ) -> Option<Vec<Range<usize>>> {
        let mut flagged = Vec::new();
        for place in places {
            self.trials_left = self.trials_left.checked_sub(1)?;
            let mut changed = self.text.to_owned();
            let blot = self.text[place.clone()].replace(char::is_alphanumeric, "x");
            changed.replace_range(place.clone(), &blot);
            if (self.judge)(&changed)?.iter().filter(|it| is_alike(it, finding)).count() < count {
                flagged.push(place.clone());
            }
            if flagged.len() == count {
                return Some(flagged);
            }
        }
        None
    }

    fn placed(&self, finding: Finding, span: Option<Span>) -> Placed {
        let bytes = span.map(|span| span.bytes);
        let region = (bytes.as_ref()).map(|bytes| Region {
            start: self.position(bytes.start),
            end: self.position(bytes.end),
        });
        // Many findings can share one huge line.
        let source = crate::text::shorten(&self.text[bytes.unwrap_or_default()], 4096).into();
        Placed { finding, region, source }
    }

    fn position(&self, at: usize) -> Position {
        let line = self.line_starts.partition_point(|start| *start <= at);
        let before = &self.text[self.line_starts[line - 1]..at];
        let (column, utf16_column) =
            (before.chars().count() + 1, before.encode_utf16().count() + 1);
        Position { line, column, utf16_column }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The line and column of each finding that is kept, for a guard that cannot be asked again.
    fn starts(text: &str, found: &[(Option<u32>, &str)]) -> Vec<Option<(usize, usize)>> {
        let finding = |&(line, excerpt): &(_, &str)| Finding {
            line,
            excerpt: Some(excerpt.into()),
            ..Finding::new("guard", "rule", "No.")
        };
        let placed = all(found.iter().map(finding).collect(), text, |_| None);
        placed.iter().map(|it| it.region.map(|it| (it.start.line, it.start.column))).collect()
    }

    #[test]
    fn an_excerpt_is_found_across_lines_cut_short_or_without_a_line() {
        assert_eq!(starts("a b\né a\nb", &[(Some(2), "a\nb")]), [Some((2, 3))]);
        assert_eq!(starts("so a long one", &[(Some(1), "a lo…")]), [Some((1, 4))]);
        assert_eq!(starts("x\ny z", &[(None, "z")]), [Some((2, 3))]);
    }

    #[test]
    fn a_place_that_is_not_in_the_text_loses_no_finding() {
        let found = [(Some(2), "gone"), (Some(2), ""), (Some(0), "gone"), (Some(9), "gone")];
        assert_eq!(starts("a\nb", &found), [None, None, Some((2, 1)), Some((2, 1))]);
    }

    #[test]
    fn overlapping_excerpts_are_one_finding_unless_a_place_is_a_guess() {
        let found = [(Some(1), "a b c"), (Some(1), "a b")];
        assert_eq!(starts("a b c.", &found).len(), 1);
        assert_eq!(starts("a b c. a b.", &found).len(), 2);
    }
}
