//! The parts of a sentence that several rules look for.

use hookgate_sdk::{is, starts};

use crate::names::{LIKELY, Name, SURE};
use crate::reader::Reader;
use crate::words::*;

impl<'a> Reader<'a, '_> {
    /// The listed product, and no part of the reader's own work, that is named right at `position`.
    pub(super) fn product_at(&self, position: usize) -> Option<Name<'a>> {
        let name = self.object(position)?;
        let is_whole = (name.tokens.start == position || is!(self.sentence.at(position), "the"))
            && !self.sentence.at(name.tokens.end).is_in(USER_ARTIFACT);
        (is_whole && name.weight == SURE && !name.is_platform).then_some(name)
    }

    /// The "is" or "has" that the adjective at `at` completes.
    pub(super) fn linking_verb(&self, at: usize) -> Option<usize> {
        let sentence = self.sentence;
        let mut position = at;
        while at - position < 6 {
            let token = sentence.before(position);
            if token.is_in(COPULA | HAS) || is!(token, "runs|performs|works|scales|loads") {
                // "Acme's slow start" is a possessive.
                let is_possessive = is!(token, "'s") && !is!(sentence.before(position - 1), "it");
                return (!is_possessive).then_some(position - 1);
            }
            let is_listed =
                is!(token, "and|,") && sentence.before(position - 1).is_in(MERIT | FLAW | BETTER);
            if !(is_adverb(token)
                || is_listed
                || token.is_in(MERIT | FLAW | BETTER)
                || is!(token, "a|an|more|resource|memory|but|times|about|around|roughly")
                || token.is_number())
            {
                return None;
            }
            position -= 1;
        }
        None
    }

    /// "It is better to…" has no subject.
    pub(super) fn is_impersonal(&self, verb: usize, adjective: usize) -> bool {
        is!(self.sentence.before(self.verb_start(verb)), "it")
            && starts!(self.sentence, adjective + 1, "?idea|practice|efficient to|if|that|for")
                .is_some()
    }

    /// The subject of whatever verb comes before `at` in its clause.
    pub(super) fn clause_subject(&self, at: usize) -> Option<Name<'a>> {
        let start = self.sentence.clause(at).start;
        self.object(start).filter(|name| {
            name.tokens.start <= start + 1 && name.tokens.end < at && name.weight >= LIKELY
        })
    }

    pub(super) fn skip_adverbs(&self, at: usize) -> usize {
        (at..)
            .find(|&at| {
                !is_adverb(self.sentence.at(at))
                    || is!(self.sentence.at(at), "known|necessarily|reply")
            })
            .unwrap_or(at)
    }

    pub(super) fn skip_adverbs_back(&self, at: usize) -> usize {
        (0..=at).rev().find(|&at| !is_adverb(self.sentence.before(at))).unwrap_or(0)
    }
}
