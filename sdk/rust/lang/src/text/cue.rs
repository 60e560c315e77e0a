//! Tables of phrases, found with one look-up a word.

use std::ops::Range;

use super::clauses::Clauses;
use super::gate::Gate;
use super::lexicon::Lexicon;

/// A phrase: the pattern before its anchor, the anchor's spellings (`a|b`), and the pattern after
/// it. The anchor is its rarest word. [`Clauses`] describes patterns. The last field is the guard's.
pub struct Cue<T>(pub &'static str, pub &'static str, pub &'static str, pub T);

/// Up to 64 phrases, indexed at compile time.
///
/// ```
/// # extern crate hookgate_lang as hookgate_sdk;
/// use hookgate_sdk::text::{self, Cue, Cues};
///
/// static DOUBT: Cues<()> = Cues::new(&[Cue("without ?a|any", "doubt|question", "", ())]);
///
/// let mut found = Vec::new();
/// text::scan("It is, without a doubt, the cause.", |sentence| {
///     found.extend(DOUBT.find(sentence).map(|hit| sentence.excerpt(hit.tokens)));
/// });
/// assert_eq!(found, ["without a doubt"]);
/// ```
pub struct Cues<T: 'static> {
    cues: &'static [Cue<T>],
    anchors: Lexicon<256>,
    /// For the patterns before and after each anchor.
    gates: [[Gate; 2]; 64],
}

/// One place where a [`Cue`] matched.
pub struct CueHit<T: 'static> {
    /// The whole phrase.
    pub tokens: Range<usize>,
    /// The position of its anchor.
    pub anchor: usize,
    /// The cue's last field.
    pub value: &'static T,
}

impl<T> Cues<T> {
    /// Indexes the phrases. [`cues!`](crate::cues) also checks them.
    #[expect(clippy::disallowed_methods, reason = "the lexicon starts empty")]
    pub const fn new(cues: &'static [Cue<T>]) -> Self {
        assert!(cues.len() <= 64, "at most 64 cues");
        let mut anchors = Lexicon::new(&[]);
        let mut gates = [[Gate::OPEN; 2]; 64];
        let mut index = 0;
        while index < cues.len() {
            anchors.add(1 << index, cues[index].1);
            gates[index] = [Gate::of(cues[index].0, false), Gate::of(cues[index].2, true)];
            index += 1;
        }
        Cues { cues, anchors, gates }
    }

    /// The matches, quoted ones too, in the order of the sentence. At each word the first cue wins.
    pub fn find(&self, sentence: &Clauses) -> impl Iterator<Item = CueHit<T>> {
        let mut from = 0;
        std::iter::from_fn(move || {
            let hit = self.next(sentence, from);
            from = hit.as_ref().map_or(sentence.tokens.len(), |hit| hit.anchor + 1);
            hit
        })
    }

    #[inline(never)]
    fn next(&self, sentence: &Clauses, mut anchor: usize) -> Option<CueHit<T>> {
        loop {
            let candidates = self.anchors.classes(sentence.tokens.get(anchor)?);
            if candidates != 0
                && let Some(hit) = self.first(sentence, anchor, candidates)
            {
                return Some(hit);
            }
            anchor += 1;
        }
    }

    #[inline(never)]
    fn first(&self, sentence: &Clauses, anchor: usize, mut candidates: u64) -> Option<CueHit<T>> {
        while candidates != 0 {
            let index = candidates.trailing_zeros() as usize;
            let Cue(before, _, after, value) = &self.cues[index];
            if self.gates[index][0].admits(sentence.before(anchor))
                && self.gates[index][1].admits(sentence.at(anchor + 1))
                && let Some(start) = sentence.__walk(anchor, before, false)
                && let Some(end) = sentence.__walk(anchor + 1, after, true)
            {
                return Some(CueHit { tokens: start..end, anchor, value });
            }
            candidates &= candidates - 1;
        }
        None
    }
}
