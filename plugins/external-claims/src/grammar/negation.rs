//! Claims that deny a product something: "does not", "has no", "only".

use hookgate_sdk::text::{Clauses, Token};
use hookgate_sdk::{ends, exceptions, is, starts};

use super::claim::{Claim, PLAIN, Shape, VERDICT};
use crate::reader::Reader;
use crate::words::*;

/// The words of a negated predicate: "does *not* really support".
struct Negation<'t> {
    at: usize,
    /// The verb or adjective that is denied.
    verb_at: usize,
    /// The auxiliary or copula, which may hold the negation itself: "doesn't".
    helper: &'t Token<'t>,
}

impl Negation<'_> {
    /// Whether an action is denied, as opposed to a quality ("is not") or a change ("has not").
    fn denies_action(&self, sentence: &Clauses) -> bool {
        !is!(sentence.at(self.at), "unable")
            && !self.helper.is_in(COPULA)
            && !is!(self.helper, "has|have|hasn't|haven't")
    }

    /// How much it sounds like a verdict, if at all.
    fn weight(&self, sentence: &Clauses) -> Option<u8> {
        const PRAISE: &str = "a|an|the ?very good|great|best|viable|serious|real|suitable|true|\
            replacement|substitute";
        const UPKEEP: &str = "?been updated|maintained|shipped|released|fixed|added|implemented|\
            supported|kept|caught|seen|received";
        let (token, verb) = (sentence.at(self.at), sentence.at(self.verb_at));
        if self.denies_action(sentence) {
            let is_inability = is!(self.helper, "can|cannot|can't");
            let is_state =
                is!(verb, "be") && !is_inability && !sentence.at(self.verb_at + 1).is_in(MERIT);
            if is_state || (is!(token, "not") && !self.helper.is_in(AUXILIARY)) {
                return None;
            }
            let is_verdict = verb.is_in(SERVES) || is!(verb, "have|do") || is_inability;
            Some(if is_verdict { VERDICT } else { PLAIN })
        } else if is!(token, "unable") {
            Some(VERDICT)
        } else if !self.helper.is_in(COPULA) {
            starts!(sentence, self.verb_at, UPKEEP).map(|_| PLAIN)
        } else if verb.is_in(MERIT) || starts!(sentence, self.verb_at, PRAISE).is_some() {
            Some(VERDICT)
        } else if is!(verb, "known")
            || starts!(sentence, self.verb_at, "available in|on|for|outside").is_some()
        {
            Some(PLAIN)
        } else {
            // These count only with a product after them: "is not possible in Acme".
            is!(verb, "possible|available|implemented").then_some(0)
        }
    }
}

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    fn negation_exception(sentence: &Clauses, negation: &Negation) {
        let Negation { at, verb_at, helper } = *negation;
        "not-only", "Safari does not only render pages." => is!(sentence.at(at + 1), "only|just");
        "past-event", "Safari did not render the page." => is!(helper, "did|was|were|could|had")
            && !is!(sentence.at(verb_at), "support|offer|designed");
        "never-reached", "Safari never saw the request." =>
            starts!(sentence, at, "never saw|got|received|reached|noticed").is_some();
        "modal", "Safari should not render the page." =>
            is!(helper, "should|must|may|might|would|to");
        "alternative", "It works or doesn't work in Safari." =>
            is!(sentence.before(at), "if|or|whether");
    }

    fn denial_exception(reader: &Reader, negation: &Negation) {
        let sentence = reader.sentence;
        let start = reader.verb_start(negation.at);
        "harmless", "Safari does not need a plugin." => negation.denies_action(sentence)
            && sentence.at(negation.verb_at).is_in(HARMLESS | FAULT_VERB);
        "order", "Redis is installed, so start it and don't expose it." =>
            (is!(negation.helper, "do|don't") || is!(sentence.at(negation.at), "never"))
                && (sentence.before(start).is_break() || is!(sentence.before(start), "and|but"))
                && reader.apposed(start).is_none();
    }

    fn absence_exception(sentence: &Clauses, at: usize) {
        "welcome-absence", "Safari has no fees." => (at + 1..at + 4)
            .map(|at| sentence.at(at))
            .take_while(|token| !is!(token, "to"))
            .any(|token| token.is_in(TROUBLE | NOT_MISSED));
    }
}

impl<'a> Reader<'a, '_> {
    /// "Acme doesn't support…", "Acme is not secure", "…doesn't work in Acme".
    pub(super) fn negation(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let token = sentence.at(at);
        let verb_at = self.skip_adverbs(at + 1 + usize::from(is!(token, "unable|no")));
        let verb_at = starts!(sentence, verb_at, "seem|appear to").unwrap_or(verb_at);
        if sentence.at(verb_at).is_break() && !is!(token, "cannot|can't|doesn't|don't|not") {
            return None;
        }
        let stands_alone = is!(token, "not|never|no");
        let helper = if stands_alone { sentence.before(self.skip_adverbs_back(at)) } else { token };
        let negation = Negation { at, verb_at, helper };
        let is_equative = is!(sentence.at(verb_at), "as")
            && (sentence.before(at).is_break() || helper.is_in(COPULA));
        let claim = if is_equative { self.equative(at, verb_at) } else { self.denial(&negation) }?;
        self.unless(negation_exception(sentence, &negation), claim)
    }

    fn denial(&self, negation: &Negation) -> Option<Claim<'a>> {
        let Negation { at, verb_at, .. } = *negation;
        let claim = self
            .about_subject(at, verb_at, negation.weight(self.sentence)?, Shape::Negative)
            .or_else(|| self.within_product(at, verb_at))
            .or_else(|| self.barred(at, verb_at))?;
        self.unless(denial_exception(self, negation), claim)
    }

    /// "…is not supported by Acme", "…doesn't work in Acme".
    pub(super) fn within_product(&self, at: usize, verb_at: usize) -> Option<Claim<'a>> {
        let end = starts!(
            self.sentence,
            verb_at,
            "supported|unsupported|available|possible|implemented|work|works ?well|properly|\
                natively|yet in|by|on|with"
        )?;
        let start = self.verb_start(at);
        let is_own = ends!(self.sentence, start, "our|my|your|we *").is_some()
            || self.sentence.before(start).is_in(USER_ARTIFACT);
        let name = self.product_at(end).filter(|_| !is_own)?;
        Some(self.claim_on(Shape::Negative, at, name.tokens.end, vec![name]))
    }

    /// "You can't do that in Acme", "In Acme, it is not possible to…".
    fn barred(&self, at: usize, verb_at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let is_general = ends!(sentence, at + 1, "you|users can't|cannot").is_some()
            || starts!(sentence, verb_at, "possible to").is_some();
        let mut places = (verb_at..sentence.clause(at).end)
            .chain([0])
            .filter(|&place| is_general && is!(sentence.at(place), "in|with|within"));
        let name = places.find_map(|place| self.product_at(place + 1))?;
        Some(self.claim_on(Shape::Negative, at, verb_at + 1, vec![name]))
    }

    /// "Acme has no…", "Acme no longer…".
    pub(super) fn absence(&self, at: usize) -> Option<Claim<'a>> {
        const HAS_NO: &str =
            "has|have|offers|offer|provides|provide|exposes|supports|gives ?you ?almost|virtually";
        let sentence = self.sentence;
        if is!(sentence.at(at + 1), "longer") {
            return self.negation(at);
        }
        let claim = if let Some(verb) = ends!(sentence, at, HAS_NO) {
            self.about_subject(verb, at + 1, VERDICT, Shape::Negative)
        } else if sentence.before(at).is_in(EMITS) {
            self.about_subject(at - 1, at + 1, PLAIN, Shape::Negative)
        } else {
            self.missing_feature(at)
        }?;
        self.unless(absence_exception(sentence, at), claim)
    }

    /// "There is no native export in Acme", "Acme: no official API".
    fn missing_feature(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        starts!(sentence, at, "no native|built-in|official|direct|support|way|equivalent|api")?;
        let place = (at + 2..sentence.clause(at).end).find(|&at| is!(sentence.at(at), "in"));
        if let Some(name) = place.and_then(|place| self.product_at(place + 1)) {
            return Some(self.claim_on(Shape::Negative, at, name.tokens.end, vec![name]));
        }
        sentence
            .before(at)
            .is_break()
            .then(|| self.about_subject(at, at + 1, VERDICT, Shape::Negative))?
    }

    /// "Acme only supports…", "Acme is only available on…".
    pub(super) fn restriction(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        if let Some(verb) = ends!(sentence, at, "supports|offers") {
            return self.about_subject(verb, at + 1, PLAIN, Shape::Negative);
        }
        let next = sentence.at(at + 1);
        let is_verb = next.text.ends_with('s')
            && !next.is_in(HARMLESS | HAS)
            && !sentence.before(at).is_in(FUNCTION);
        let limits = is_verb || next.is_in(SERVES) || is!(next, "available|compatible");
        let confines = starts!(sentence, at + 1, "works|runs in|inside|within|on|with|for")
            .or(starts!(sentence, at + 1, "supports"));
        let weight = if confines.is_some() { VERDICT } else { PLAIN };
        limits.then(|| self.about_subject(at, at + 1, weight, Shape::Negative))?
    }

    /// "Neither Acme nor Globex supports…".
    pub(super) fn neither(&self, at: usize) -> Option<Claim<'a>> {
        const REST: &str =
            "* nor * supports|support|offers|offer|has|have|can|provides|handles|allows";
        let claim = self.between(
            at,
            starts!(self.sentence, at + 1, REST)?,
            self.object(at + 1),
            None,
            VERDICT,
        )?;
        Some(Claim { shape: Shape::Negative, ..claim })
    }
}
