//! Finding a rule's pattern in a text.

use std::ops::Range;

use hookgate_sdk::patterns::{self, Hit};
use hookgate_sdk::text::Prose;

use crate::field::Field;
use crate::rule::Rule;

/// The host ends a search at this many matches.
const HOST_LIMIT: usize = 10_000;

/// Each rule's matches in the text, from one search for all of them.
pub fn in_text(rules: &[&Rule], text: &str) -> Vec<Vec<Hit>> {
    let on_text = rules.iter().enumerate().filter(|(_, rule)| *rule.field() == Field::Text);
    let (owners, sources): (Vec<usize>, Vec<&String>) =
        on_text.filter_map(|(at, rule)| Some((at, rule.pattern.as_ref()?))).unzip();
    let mut hits = vec![Vec::new(); rules.len()];
    let found = patterns::find(&sources, text);
    if found.len() < HOST_LIMIT {
        found.into_iter().for_each(|hit| hits[owners[hit.pattern as usize]].push(hit));
    } else {
        // One rule's flood of matches must not hide another's.
        owners.iter().zip(sources).for_each(|(&at, source)| hits[at] = find_all(source, text));
    }
    hits
}

/// Searches on past the host's limit, so that a rewrite leaves nothing behind.
pub fn find_all(pattern: &str, text: &str) -> Vec<Hit> {
    let (mut hits, mut offset, mut lines) = (Vec::new(), 0, 0);
    loop {
        let page = patterns::find(&[pattern], &text[offset..]);
        let read =
            page.last().filter(|_| page.len() == HOST_LIMIT).map_or(0, |last| span(last).end);
        hits.extend(page.into_iter().map(|hit| Hit {
            start: hit.start + offset as u32,
            line: hit.line + lines,
            ..hit
        }));
        if read == 0 {
            return hits;
        }
        lines += text[offset..offset + read].matches('\n').count() as u32;
        offset += read;
    }
}

/// Drops the matches that `unless_near` excuses.
pub fn unexcused(rule: &Rule, mut hits: Vec<Hit>, text: &str) -> Vec<Hit> {
    if let Some(near) = rule.unless_near.as_ref().filter(|_| !hits.is_empty()) {
        let excuses = find_all(&near.pattern, text);
        hits.retain(|hit| {
            let next =
                excuses.partition_point(|excuse| excuse.line < hit.line.saturating_sub(near.lines));
            excuses.get(next).is_none_or(|excuse| excuse.line > hit.line.saturating_add(near.lines))
        });
    }
    hits
}

pub fn span(hit: &Hit) -> Range<usize> {
    hit.start as usize..hit.start as usize + hit.text.len()
}

/// Whether the match touches one of the writer's own words.
pub fn is_prose(prose: &Prose, hit: &Hit) -> bool {
    let (words, span) = (prose.words(), span(hit));
    words
        .get(words.partition_point(|word| word.end() <= span.start))
        .is_some_and(|word| word.start < span.end)
}
