//! A claim, and how the rules make one.
//!
//! A predicate weighs 1 to 3 by how much it sounds like a verdict on a product, and a name 1 to 3 by
//! how surely it is one. Together they must reach 4: a listed name needs only a plain negation, and
//! a doubtful one needs the language of a market.

use std::ops::Range;

use hookgate_sdk::exceptions;
use hookgate_sdk::exceptions::Exception;

use crate::names::{Name, SURE};
use crate::reader::Reader;

const THRESHOLD: u8 = 4;
/// Could be said of anything: "doesn't read", "is larger than".
pub const PLAIN: u8 = 1;
/// A verdict on ability or quality: "cannot", "lacks", "is slower than".
pub const VERDICT: u8 = 2;
/// Said only of what is for sale: "is cheaper than", "outperforms".
pub const COMMERCIAL: u8 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Negative,
    Comparative,
    /// About every vendor at once.
    Sweeping,
}

pub struct Claim<'a> {
    pub shape: Shape,
    /// Whom it is about; never empty.
    pub names: Vec<Name<'a>>,
    pub tokens: Range<usize>,
}

/// Reads the claim that turns on the word at a position.
pub type Rule<'a, 'r> = fn(&Reader<'a, 'r>, usize) -> Option<Claim<'a>>;

impl<'a> Reader<'a, '_> {
    /// The claim, unless there is an exception.
    pub(super) fn unless(
        &self,
        exception: Option<Exception>,
        claim: Claim<'a>,
    ) -> Option<Claim<'a>> {
        self.sentence.unless(exception, claim.tokens.clone())?;
        Some(claim)
    }

    /// A claim about the subject of `verb`, whose predicate has this weight and ends with `last`.
    pub(super) fn about_subject(
        &self,
        verb: usize,
        last: usize,
        weight: u8,
        shape: Shape,
    ) -> Option<Claim<'a>> {
        let name = self.subject(verb).filter(|name| name.weight + weight >= THRESHOLD)?;
        self.unless(name_exception(&name), self.claim_on(shape, verb, last + 1, vec![name]))
    }

    /// A comparison, of which one side may be unnamed.
    pub(super) fn between(
        &self,
        at: usize,
        end: usize,
        subject: Option<Name<'a>>,
        object: Option<Name<'a>>,
        weight: u8,
    ) -> Option<Claim<'a>> {
        let names: Vec<Name> = object.into_iter().chain(subject).collect();
        let surest = names.iter().map(|name| name.weight).max()?;
        (surest + weight >= THRESHOLD).then(|| self.claim_on(Shape::Comparative, at, end, names))
    }

    /// Its excerpt runs from the first name, or the clause's start, to the predicate's end.
    pub(super) fn claim_on(
        &self,
        shape: Shape,
        at: usize,
        end: usize,
        names: Vec<Name<'a>>,
    ) -> Claim<'a> {
        let named = names.iter().map(|name| name.tokens.start).filter(|&start| start <= at).min();
        let start = named.unwrap_or(if shape == Shape::Sweeping {
            at
        } else {
            self.sentence.clause(at).start
        });
        let end = names.iter().map(|name| name.tokens.end).fold(end, usize::max);
        let clause_end = self.sentence.clause(end - 1).end;
        Claim { shape, names, tokens: start..clause_end.min(end + 8).max(at + 1) }
    }
}

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    fn name_exception(name: &Name) {
        "textbook-fact", "Python lacks tail calls." => name.is_platform && name.weight < SURE;
    }
}
