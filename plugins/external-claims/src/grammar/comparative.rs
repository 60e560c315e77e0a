//! Claims that rank a product against another, or against all others.

use hookgate_sdk::text::Clauses;
use hookgate_sdk::{ends, exceptions, is, starts};

use super::claim::{COMMERCIAL, Claim, PLAIN, Shape, VERDICT};
use crate::names::{Name, SURE};
use crate::reader::Reader;
use crate::words::*;

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    fn preference_exception(sentence: &Clauses, at: usize) {
        "personal-taste", "I prefer Firefox over Chrome." =>
            ends!(sentence, at, "i|we|you|user|he|she *").is_some();
        "advice", "Prefer Firefox over Chrome." => sentence.before(at).is_break();
    }

    fn comparative_exception(sentence: &Clauses, at: usize) {
        "better-place", "GitHub is a better place for it." =>
            is!(sentence.at(at + 1), "place|time|idea");
    }

    fn than_exception(sentence: &Clauses, at: usize) {
        let next = sentence.at(at + 1);
        "no-comparison", "Use the faster path rather than Redis." =>
            is!(sentence.before(at), "rather|other|later|earlier|newer|older");
        "than-a-measure", "Netflix has more than 200 million subscribers." =>
            next.is_number() || is!(next, "expected|usual|before|ever|one|two|once|just|i|you|we");
    }
}

impl<'a> Reader<'a, '_> {
    /// "Acme is not as fast as Globex".
    pub(super) fn equative(&self, at: usize, as_at: usize) -> Option<Claim<'a>> {
        let object = starts!(self.sentence, as_at + 1, "* as").and_then(|end| self.object(end));
        let is_quality = (as_at + 1..as_at + 3).any(|at| self.sentence.at(at).is_in(MERIT));
        let subject = self.subject(at).or_else(|| self.mentioned(at).filter(|_| is_quality));
        self.between(at, as_at + 1, subject, object, if is_quality { VERDICT } else { PLAIN })
    }

    /// "Acme outperforms Globex", "Acme lags behind".
    pub(super) fn ranking(&self, at: usize) -> Option<Claim<'a>> {
        let token = self.sentence.at(at);
        if is!(token, "edge|advantage|prefer|prefers|preferred|favor|favour|favored|favoured") {
            return self.preference(at);
        }
        let sentence = self.sentence;
        let end = if starts!(sentence, at, "lags the").is_some() {
            at + 1
        } else if is!(token, "falls|lag|lags|lagged|lagging") {
            starts!(sentence, at + 1, "?far|well behind|short ?of")?
        } else if is!(token, "leads") {
            let market = starts!(sentence, at + 1, "the market|field|pack");
            starts!(sentence, at + 1, "on|in").or(market)?
        } else if is!(token, "wins|loses") {
            starts!(sentence, at + 1, "?out on|over|to|against")?
        } else {
            at + 1
        };
        let weight = if token.is_in(MARKET) {
            COMMERCIAL
        } else if is!(token, "falls|lags|lag") {
            VERDICT
        } else {
            PLAIN
        };
        let object = self.object(end).filter(|_| !is!(token, "leads"));
        self.between(at, end, self.subject(at), object, weight)
    }

    /// "Acme has the edge over Globex", "researchers prefer Acme over Globex".
    fn preference(&self, at: usize) -> Option<Claim<'a>> {
        let rival = self.product_at(starts!(self.sentence, at + 1, "* over")?)?;
        let claim = self.claim_on(Shape::Comparative, at, at + 1, vec![rival]);
        self.unless(preference_exception(self.sentence, at), claim)
    }

    /// "Half the price of Acme", "in a fraction of the time Acme needs".
    pub(super) fn ratio(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let end =
            starts!(sentence, at + 1, "?of the price|cost|time|memory|speed|size|latency ?of|that")
                .or_else(|| starts!(sentence, at + 1, "as * as"))
                .or_else(|| {
                    starts!(sentence, at + 1, "of * 's price|cost|size|latency").map(|_| at + 2)
                })?;
        self.between(at, end, self.theme(at), self.object(end), PLAIN)
    }

    /// "A privacy-friendly alternative to Acme".
    pub(super) fn alternative(&self, at: usize) -> Option<Claim<'a>> {
        let praise = self.sentence.before(at);
        let is_ranked = is!(praise, "affordable|lightweight|secure|private|low-cost|budget")
            || is_merit(praise) && praise.text.contains('-');
        let end = starts!(self.sentence, at + 1, "to").filter(|_| is_ranked)?;
        self.between(at, end, None, self.product_at(end), PLAIN)
    }

    /// "Acme is faster", "Acme has better…", with or without a "than".
    pub(super) fn comparative(&self, at: usize) -> Option<Claim<'a>> {
        self.unless(comparative_exception(self.sentence, at), self.comparison(at)?)
    }

    fn comparison(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        if let Some(end) = starts!(sentence, at, "superior|inferior to") {
            let subject = self.linking_verb(at).and_then(|verb| self.subject(verb));
            return self.between(at, end, subject, self.object(end), VERDICT);
        }
        if (at..sentence.clause(at).end).any(|at| is!(sentence.at(at), "than")) {
            return None;
        }
        if let Some(end) = starts!(sentence, at + 1, "?, * alternative|replacement to|for") {
            return self.between(at, end, None, self.object(end), VERDICT);
        }
        let verb = self.linking_verb(at).filter(|&verb| !self.is_impersonal(verb, at))?;
        // The comparative itself confirms that a pronoun stands for the product.
        let name = self
            .subject(verb)
            .filter(|name| name.weight == SURE)
            .or_else(|| self.theme(verb).filter(|_| self.subject(verb).is_some()))?;
        Some(self.claim_on(Shape::Comparative, verb, at + 1, vec![name]))
    }

    /// "Acme is the fastest…", but not "one of the fastest".
    pub(super) fn superlative(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let next = sentence.at(at + 1);
        if is!(sentence.at(at), "most|least") && (!next.is_in(MERIT | FLAW) || is!(next, "popular"))
        {
            return None;
        }
        const IS_THE: &str = "is|are|'s|has|offers|provides|gives|delivers|remains ?by ?far the";
        let verb = ends!(sentence, at, IS_THE)?;
        self.about_subject(verb, at, PLAIN, Shape::Comparative)
    }

    /// "…cheaper than Acme", "Acme has more hooks than…".
    pub(super) fn than(&self, at: usize) -> Option<Claim<'a>> {
        const THE_REST: &str =
            "?most|many|all|any|its other|others|competitors|rivals|peers|alternatives";
        let sentence = self.sentence;
        let start = sentence.clause(at).start.max(at.saturating_sub(9));
        let (degree_at, weight) = (start..at)
            .map(|at| (at, self.degree(at)))
            .max_by_key(|&(_, weight)| weight)
            .filter(|&(_, weight)| weight > 0)?;
        let subject = self.linking_verb(degree_at).map_or_else(
            || self.clause_subject(degree_at).filter(|name| degree_at - name.tokens.end <= 4),
            |verb| self.subject(verb),
        );
        let subject = subject
            .or_else(|| starts!(sentence, at + 1, THE_REST).and_then(|_| self.theme(degree_at)));
        let claim = self.between(degree_at, at + 1, subject, self.object(at + 1), weight)?;
        self.unless(than_exception(sentence, at), claim)
    }

    /// The weight of the comparative at `at`, or 0.
    pub(super) fn degree(&self, at: usize) -> u8 {
        let (token, next) = (self.sentence.at(at), self.sentence.at(at + 1));
        let graded = if is!(token, "more|less") { next } else { token };
        let is_quality = graded.is_in(BETTER | FLAW) || is_merit(graded);
        if !token.is_in(BETTER | DEGREE) {
            0
        } else if graded.is_in(MARKET) {
            COMMERCIAL
        } else if is_quality && !is!(graded, "stronger|weaker|smarter|richer|poorer|heavier") {
            VERDICT
        } else {
            PLAIN
        }
    }

    /// "No vendor can…", "no other tool offers…", "the only platform that…".
    pub(super) fn sweeping(&self, at: usize) -> Option<Claim<'a>> {
        const WARES: &str =
            "product|tool|platform|solution|service|company|library|framework|database|browser";
        let sentence = self.sentence;
        let is_only = ends!(sentence, at + 1, "is|are|'re the only").is_some();
        let noun =
            (at + 1..at + 5).take_while(|&at| !sentence.at(at).is_break()).find(|&noun| {
                let is_set_apart =
                    is_only || is!(sentence.at(at + 1), "other|competing|existing|rival");
                sentence.at(noun).is_in(RIVAL)
                    && (is_set_apart || !is!(sentence.at(noun), "provider|providers"))
                    || (is_set_apart && is!(sentence.at(noun), WARES))
            })?;
        let verb_at = self.skip_adverbs(
            starts!(sentence, noun + 1, "on|in the market|industry").unwrap_or(noun + 1),
        );
        let verb = sentence.at(verb_at);
        let fits = if is_only {
            is!(verb, "that|with|to")
        } else {
            !is!(sentence.at(at), "only")
                && (verb.is_in(SERVES)
                    || is!(verb, "can|does|do|has|have|will|comes|matches|sells"))
        };
        let name = Name {
            tokens: noun..noun + 1,
            text: sentence.at(noun).text,
            weight: SURE,
            is_platform: false,
        };
        fits.then(|| self.claim_on(Shape::Sweeping, at, verb_at + 1, vec![name]))
    }

    /// "Acme is more flexible", "Acme costs more", "Acme has a smaller community".
    pub(super) fn more(&self, at: usize) -> Option<Claim<'a>> {
        const AMOUNT: &str =
            "uses|use|consumes|consume|costs|cost|charges|has|offers ?much|far|significantly";
        let sentence = self.sentence;
        let next = sentence.at(at + 1);
        let is_graded = if !is!(sentence.at(at), "more|less|fewer") {
            ends!(sentence, at, "has|have|offers ?a ?much|far|slightly").is_some()
        } else {
            let follows_verb = ends!(sentence, at, AMOUNT).is_some()
                || is!(sentence.before(at), "is|are|considered");
            next.is_in(MERIT | FLAW) || (follows_verb && !is!(next, "than|of|about|like|likely|or"))
        };
        is_graded.then(|| self.comparative(at))?
    }

    /// "Unlike Acme, …".
    pub(super) fn unlike(&self, at: usize) -> Option<Claim<'a>> {
        self.between(at, at + 1, None, self.object(at + 1), VERDICT)
    }

    /// "Compared to Acme, it starts faster".
    pub(super) fn compared(&self, at: usize) -> Option<Claim<'a>> {
        let degrees = (0..self.sentence.tokens.len()).map(|at| self.degree(at));
        let is_judged = self.sentence.before(at).is_in(FLAW | MERIT | RESERVATION)
            || self.theme(at).is_some() && self.object(at + 2).is_some();
        let weight =
            degrees.chain(is_judged.then_some(PLAIN)).max().filter(|&weight| weight > 0)?;
        self.between(at, at + 2, self.clause_subject(at), self.object(at + 2), weight)
    }

    /// "Acme does what Globex does", "Acme is the same as Globex".
    pub(super) fn equivalence(&self, at: usize) -> Option<Claim<'a>> {
        let verb = ends!(self.sentence, at, "does|do ?exactly")
            .or_else(|| ends!(self.sentence, at, "is ?just|basically|essentially the"))?;
        let (subject, object) = (self.subject(verb)?, self.object(at + 1)?);
        self.between(at, object.tokens.end, Some(subject), Some(object), VERDICT)
    }
}
