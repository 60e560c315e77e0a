//! What a review sets against its praise: the words after "but", or under "Cons".

use std::ops::Range;

use hookgate_sdk::claims::stance;
use hookgate_sdk::text::{Clauses, Kind, Token};
use hookgate_sdk::{ends, exceptions, is, starts};

use super::claim::{Claim, Shape};
use crate::reader::Reader;
use crate::words::*;

/// How many tokens after its "but" a drawback may come.
const REACH: usize = 12;

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    fn contrast_exception(sentence: &Clauses, start: usize) {
        "but-also", "Safari is popular, but also tricky." => is!(sentence.at(start), "also");
    }

    /// `words` run from the "but" to the fault.
    fn fault_exception(words: &[Token]) {
        "somebodys-work", "Safari is popular, but with your add-ons rather tricky." =>
            words.iter().any(|token| {
                token.is_in(OWN | REMEDY)
                    || is!(token, "i|we|could|did|if|when|unless|until|here|now")
                    || token.kind == Kind::Code
            });
    }

    fn qualification_exception(sentence: &Clauses, clause: &Range<usize>) {
        "impersonal", "Safari is fast, but it is important to measure." =>
            starts!(sentence, clause.start, IMPERSONAL).is_some();
        "aside", "Safari is fast, but it still draws pages." =>
            sentence.tokens[clause.clone()].iter().any(|token| {
                token.is_in(OWN) || is!(token, "also|too|i|we|still") || token.kind == Kind::Code
            });
    }
}

const IMPERSONAL: &str =
    "it ?is|'s ?still|always important|essential|best|worth|wise|up|depends|helps|a";

impl<'a> Reader<'a, '_> {
    pub(super) fn drawback(&self, at: usize) -> Option<Claim<'a>> {
        if is!(self.sentence.at(at), "but|however|although|though|yet|unfortunately|sadly|despite")
        {
            self.contrast(at)
        } else {
            self.listed_drawback(at)
        }
    }

    /// "Cons: high memory use", "Cons of Acme", "at the expense of privacy".
    fn listed_drawback(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let (token, next, item) = (sentence.at(at), sentence.at(at + 1), sentence.at(at + 2));
        let is_label = sentence.before(at).is_break()
            && !is!(token, "cost|expense")
            && next.is_break()
            && !is!(next, ",|.")
            && !is!(item, "none")
            && (item.is_word() || is!(token, "cons|weaknesses|drawbacks|disadvantages"));
        let is_price = ends!(sentence, at, "at the").is_some() && is!(next, "of");
        let name = match starts!(sentence, at, "cons of") {
            Some(end) if at == 0 => self.product_at(end)?,
            _ => (is_label || is_price).then(|| self.reviewed(at))??,
        };
        Some(self.claim_on(Shape::Negative, at, (at + 3).min(sentence.tokens.len()), vec![name]))
    }

    /// "Acme is powerful, but it can be daunting".
    fn contrast(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let start = at + 1 + usize::from(is!(sentence.at(at + 1), ","));
        let clause = start..sentence.clause(start).end.min(start + REACH);
        let fault =
            clause.clone().find(|&at| self.is_fault(at)).filter(|_| self.keeps_subject(&clause));
        let qualifies = self.qualifies_praise(at, &clause);
        let name = (fault.is_some() || qualifies).then(|| self.reviewed(start))??;
        let fault = fault.filter(|&at| {
            sentence.unless(fault_exception(&sentence.tokens[start..=at]), start..at + 1).is_some()
        });
        if fault.is_none() {
            let exception = qualifies.then(|| qualification_exception(sentence, &clause))?;
            sentence.unless(exception, clause.clone())?;
        }
        let end = fault.map_or(clause.end, |at| at + 1);
        let claim = self.claim_on(Shape::Negative, at, end, vec![name]);
        self.unless(contrast_exception(sentence, start), claim)
    }

    /// After praise, whatever "but it…" goes on to say is a drawback.
    fn qualifies_praise(&self, joint: usize, clause: &Range<usize>) -> bool {
        let sentence = self.sentence;
        let earlier =
            if joint == 0 { sentence.previous().tokens } else { &sentence.tokens[..joint] };
        let first = sentence.at(clause.start);
        let is_verb = first.text.ends_with('s')
            && !first.is_in(FUNCTION)
            && !is!(sentence.at(clause.start + 1), "are|can|have");
        clause.len() > 2 && (is!(first, "it|its") || is_verb) && earlier.iter().any(is_praise)
    }

    /// Whether the clause opens with no subject of its own.
    fn keeps_subject(&self, clause: &Range<usize>) -> bool {
        let first = self.sentence.at(clause.start);
        is!(first, "it|its|they|their|some|only|no|at|with|wasn't")
            || first.is_in(NOT | COPULA | AUXILIARY | HAS)
            || first.is_in(FLAW | RESERVATION | FAULT_VERB)
            || is_adverb(first)
            || clause.clone().take(3).any(|at| self.sentence.at(at).is_in(PART | ASPECT))
    }

    /// Whether the word at `at` finds fault, where a drawback is due.
    fn is_fault(&self, at: usize) -> bool {
        const RESOURCES: &str = "lot|significant|more|much ?amount ?of ?system \
            memory|ram|resources|battery|setup|effort|code|expertise|configuration";
        let sentence = self.sentence;
        let (token, next) = (sentence.at(at), sentence.at(at + 1));
        let denies_merit = || {
            let verb = sentence.at(self.skip_adverbs(at + 1));
            verb.is_in(MERIT | SERVES | ASPECT)
                || is!(verb, "as|longer|native|built-in|official|have")
                || starts!(sentence, at + 1, "be as|the|suitable|ideal|available").is_some()
        };
        // "A small one" describes, and "high quality" or "lower cost" may well praise.
        let is_neutral = || {
            is!(token, "missing|broken|behind|fails|fail|dropped")
                || (is!(token, "basic|small|high|legacy|older")
                    && sentence.before(at).is_in(DETERMINER))
                || is!(next, "quality|performance|accuracy|cost|costs|price|latency|memory")
        };
        let is_negative = token.is_in(FLAW | RESERVATION | TROUBLE | FAULT_VERB);
        ((token.is_in(NOT) || is!(token, "no|wasn't")) && denies_merit())
            || (is_negative && !is_neutral() && !stance::is_negated(sentence, at))
            || starts!(sentence, at, RESOURCES).is_some()
    }
}

fn is_praise(token: &Token) -> bool {
    (is_merit(token) && !token.is_in(NO_PRAISE))
        || is!(token, "excellent|solid|strong|simple|excels")
}
