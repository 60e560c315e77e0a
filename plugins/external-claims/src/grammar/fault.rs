//! Claims that name a product's fault.

use hookgate_sdk::claims::stance;
use hookgate_sdk::text::{Clauses, Token};
use hookgate_sdk::{ends, exceptions, is, starts};

use super::claim::{Claim, PLAIN, Shape, VERDICT};
use super::review;
use crate::dictionary;
use crate::names::{Name, SURE};
use crate::reader::Reader;
use crate::words::*;

const BREAKS_DOWN: &str = "breaks down at|under|on|with|for";

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    fn defect_exception(sentence: &Clauses, at: usize) {
        let next = sentence.at(at + 1);
        "list-of-features", "GitHub has issues, wikis and boards." =>
            ends!(sentence, at + 1, "has|have issues").is_some() && is!(next, ",");
        "known-to-reader", "The Safari bug only shows on reload." =>
            at == 2 && is!(sentence.at(0), "the") && is!(sentence.at(at), "bug|quirk") && !next.is_break();
        "one-incident", "Safari had a bug this morning." =>
            ends!(sentence, at + 1, "had|hit a bug").is_some();
        "one-possibility", "The cause is elsewhere (the proxy, Safari quirk)." =>
            at > 2 && is!(sentence.at(at - 2), ",") && is!(next, ",|)");
        "remedy-follows", "Safari has a bug fix for that." => next.is_in(REMEDY);
    }

    fn fault_exception(sentence: &Clauses, at: usize) {
        "phrasal-verb", "Safari strips out trackers." => is!(sentence.at(at + 1), "up|down|out")
            && starts!(sentence, at, BREAKS_DOWN).is_none();
        "one-failure", "Postgres fails to start." => starts!(sentence, at, "fails|fail to|at")
            .is_some_and(|verb| sentence.at(verb).is_in(HARMLESS));
        "own-trouble", "Safari keeps dropping my session." => is!(sentence.at(at), "keeps")
            && sentence.tokens[at..].iter().any(|token| token.is_in(OWN | USER_ARTIFACT));
    }

    fn flaw_exception(sentence: &Clauses, at: usize) {
        let next = sentence.at(at + 1);
        "flaw-denied", "Neither Firefox nor Safari is slow." => stance::is_negated(sentence, at);
        "one-installation", "Docker is missing." =>
            is!(sentence.at(at), "missing|behind|losing|broken")
                && (next.is_break() || is!(next, "from|or|on|because|a|the"));
    }
}

impl<'a> Reader<'a, '_> {
    /// "A limitation of Acme", "an Acme bug", "Acme ships with many bugs".
    pub(super) fn defect(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let token = sentence.at(at);
        if is!(token, "curve") {
            ends!(sentence, at, "steep|steeper learning")?;
        }
        let lead = &sentence.tokens[sentence.clause(at).start..at];
        // These are as often the reader's own, or items in a tracker.
        let name = if is!(token, "issues|problems|concerns|mistakes|failure|complaints|broken") {
            let has =
                |token: &Token| is!(token, "has|have|had|'s|makes|raised|raises|causes|a|some");
            lead.iter().any(has).then(|| self.theme(at))?.filter(|name| !name.is_platform)
        } else {
            let links = |token: &Token| {
                token.is_in(COPULA | HAS) || is!(token, "with|for|over|of|from|faced|sparked")
            };
            let is_linked = lead.is_empty() || is!(token, "poorly") || lead.iter().any(links);
            self.owner_of_defect(at).or_else(|| is_linked.then(|| self.theme(at))?)
        }?;
        let exception = review::exception(sentence, at).or_else(|| defect_exception(sentence, at));
        self.unless(exception, self.claim_on(Shape::Negative, at, at + 1, vec![name]))
    }

    fn owner_of_defect(&self, at: usize) -> Option<Name<'a>> {
        let sentence = self.sentence;
        starts!(sentence, at + 1, "of|in|with").and_then(|end| self.product_at(end)).or_else(|| {
            let before =
                at.checked_sub(1).filter(|_| is!(sentence.at(at), "bug|limitation|quirk"))?;
            self.names.at(sentence, before).filter(|name| name.weight == SURE)
        })
    }

    /// "Acme lacks…", "Acme fails to…", "Acme dropped support".
    pub(super) fn fault(&self, at: usize) -> Option<Claim<'a>> {
        let claim = self.about_subject(at, at, self.fault_weight(at)?, Shape::Negative)?;
        self.unless(fault_exception(self.sentence, at), claim)
    }

    /// Some verbs find fault only with certain words after them.
    fn fault_weight(&self, at: usize) -> Option<u8> {
        const RECURS: &str = "losing|crashing|dropping|breaking|freezing|raising|forgetting";
        let sentence = self.sentence;
        let (verb, next) = (sentence.at(at), sentence.at(at + 1));
        if is!(verb, "keeps") {
            is!(next, RECURS).then_some(PLAIN)
        } else if is!(verb, "fails|fail") {
            is!(next, "to|at").then_some(PLAIN)
        } else if is!(verb, "locks") {
            starts!(sentence, at + 1, "* into|behind").map(|_| PLAIN)
        } else if is!(verb, "caps|limits|restricts") {
            starts!(sentence, at + 1, "* to|at")?;
            let has_object = !next.is_break() && !next.is_in(COPULA | PREPOSITION);
            let has_subject = self.names.at(sentence, at.checked_sub(1)?).is_some()
                || is!(sentence.before(at), "plan|tier");
            (has_object && has_subject).then_some(PLAIN)
        } else if is!(verb, "dropped|abandoned|discontinued") {
            starts!(sentence, at + 1, "* support|tier|plan|development").map(|_| VERDICT)
        } else if starts!(sentence, at, "lack of").is_some() {
            is!(sentence.before(at), "'s|its").then_some(VERDICT)
        } else {
            Some(if verb.is_in(PLAIN_FAULT) { PLAIN } else { VERDICT })
        }
    }

    /// "Acme is slow", "Acme has poor…", "Acme is a resource hog".
    pub(super) fn flaw(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let token = sentence.at(at);
        let verb = self.linking_verb(at).filter(|&verb| {
            sentence.at(verb).is_in(COPULA) || (sentence.at(verb).is_in(HAS) && token.is_in(SCANT))
        });
        // "Limited to 10 MB" is a specification, and "Access is limited to staff" names no product.
        let is_ordinary = || self.subject(at).is_none_or(|name| dictionary::has(name.text));
        let is_plain = token.is_in(PLAIN_FLAW)
            || starts!(sentence, at, "limited|restricted to")
                .is_some_and(|end| sentence.at(end).is_number() || is_ordinary());
        let weight = if is_plain { PLAIN } else { VERDICT };
        let claim = verb
            .filter(|&verb| !self.is_impersonal(verb, at))
            .and_then(|verb| self.about_subject(verb, at, weight, Shape::Negative))
            .or_else(|| self.within_product(at, at))?;
        self.unless(flaw_exception(sentence, at), claim)
    }

    /// "Acme has been criticised for…", "Acme is known for its outages".
    pub(super) fn blame(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        const KNOWN_FOR: &str = "for|of|to|issues|issue|bugs|bug|problems|limitations|limitation";
        const DRAWS: &str =
            "faced|faces|facing|received|drew|drawn|sparked|attracted|caused|has|have|had *";
        let token = sentence.at(at);
        if is!(token, "fire") {
            let verb = ends!(sentence, at, "come|came|been under")?;
            return self.about_subject(verb, at, PLAIN, Shape::Negative);
        }
        let is_disrepute = is!(sentence.before(at), "bad|poor|negative|worst|terrible|mixed");
        if is!(token, "known|reputation|history") && !is_disrepute {
            let end = starts!(sentence, at + 1, KNOWN_FOR)?;
            (end - 1..sentence.clause(at).end.min(end + 6)).find(|&at| {
                sentence.at(at).is_in(FLAW | TROUBLE | FAULT_VERB)
                    || is!(sentence.at(at), "over|consume|consuming|high|aggressive")
            })?;
        }
        let verb = ends!(sentence, at, DRAWS).unwrap_or(at);
        self.about_subject(verb, at, PLAIN, Shape::Negative).or_else(|| {
            let accuses = (is_disrepute || token.is_in(ACCUSATION)) && !review::is_order(sentence);
            let name = accuses.then(|| self.any_product())??;
            Some(self.claim_on(Shape::Negative, at, at + 1, vec![name]))
        })
    }

    /// "Avoid Acme for…".
    pub(super) fn warning(&self, at: usize) -> Option<Claim<'a>> {
        let start = ends!(self.sentence, at + 1, ". avoid")
            .or_else(|| ends!(self.sentence, at + 1, "stay|steer away|clear"))?;
        let name = self.product_at(starts!(self.sentence, at + 1, "?from|of")?)?;
        let next = self.sentence.at(name.tokens.end);
        (next.is_break() || is!(next, "for|unless"))
            .then(|| self.claim_on(Shape::Negative, start, at + 1, vec![name]))
    }

    /// "Acme is too…".
    pub(super) fn excess(&self, at: usize) -> Option<Claim<'a>> {
        let has_adjective = !self.sentence.at(at + 1).is_break();
        self.about_subject(
            self.linking_verb(at).filter(|_| has_adjective)?,
            at + 1,
            PLAIN,
            Shape::Negative,
        )
    }

    /// "Acme uses a lot of memory".
    pub(super) fn appetite(&self, at: usize) -> Option<Claim<'a>> {
        let verb = ends!(self.sentence, at, "uses|use|consumes|consume|eats|takes ?up a")?;
        let end = starts!(self.sentence, at + 1, "of ?system memory|ram|resources|battery|cpu")?;
        self.about_subject(verb, end - 1, VERDICT, Shape::Negative)
    }
}
