//! Opinions of the product under review that no subject and verb spell out.

use hookgate_sdk::text::{Clauses, Token};
use hookgate_sdk::{ends, exceptions, is};

use super::claim::{Claim, Shape};
use super::review::{self, is_personal};
use crate::reader::Reader;
use crate::words::*;

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    fn censure_exception(sentence: &Clauses, at: usize) {
        let token = sentence.at(at);
        let next = sentence.at(at + 1);
        "harmless-silence", "Safari silently retries." =>
            is!(token, "silently") && !next.is_in(SILENT_HARM);
        "one-slip", "Copilot wrongly renamed it." =>
            is!(token, "wrongly|incorrectly|erroneously|mistakenly") && next.text.ends_with("ed");
        "one-event", "Stripe declined the card." => is!(token, "declined|collapsed")
            && !is!(sentence.before(at), "has|have|steadily|sharply");
        "technical-sense", "Safari uses aggressive caching." =>
            is!(token, "aggressive|aggressively|gambling")
                && !next.is_break()
                && !sentence.tokens.iter().skip(at.saturating_sub(2)).take(5).any(is_commercial);
    }

    fn grievance_exception(sentence: &Clauses, at: usize) {
        let before = sentence.before(at);
        let next = sentence.at(at + 1);
        "describes-object", "Safari retries awkward entries." => next.is_word()
            && !next.is_in(FUNCTION | PART | ASPECT)
            && !before.is_in(HAS | COPULA)
            && !is!(before, "its|'s|for")
            && !sentence.at(at).text.ends_with('s')
            && ends!(sentence, at, "is|has a|an").is_none();
        "supposed", "Safari is fine when idle, or else awkward." =>
            sentence.tokens[..at].iter().any(|token| is!(token, "when|unless|your"));
        "task", "Safari is there to make awkward the norm." =>
            ends!(sentence, at, "to *").is_some_and(|to| to + 2 == at)
                && !before.is_in(COPULA | HAS);
    }
}

fn is_commercial(token: &Token) -> bool {
    token.is_in(ASPECT) || is!(token, "pushes|upsells|tactics|mechanics|marketing|sales")
}

impl<'a> Reader<'a, '_> {
    /// "Acme ruined its…", "Acme's export silently drops…".
    pub(super) fn censure(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let is_manner = sentence.at(at).is_in(MANNER);
        let is_general = !is_manner && !sentence.tokens[..at].iter().any(is_personal);
        let name = self.reviewed(at).or_else(|| is_general.then(|| self.mentioned(at))?)?;
        let exception = censure_exception(sentence, at).or_else(|| review::exception(sentence, at));
        self.unless(exception, self.claim_on(Shape::Negative, at, at + 1, vec![name]))
    }

    /// "Acme makes large joins awkward", "Acme's data goes stale".
    pub(super) fn grievance(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let claim = self.claim_on(Shape::Negative, at, at + 1, vec![self.reviewed(at)?]);
        let exception =
            review::exception(sentence, at).or_else(|| grievance_exception(sentence, at));
        self.unless(exception, claim)
    }

    /// "Acme … with poor support", "Acme: limited reporting", "Acme offers better privacy".
    pub(super) fn appraisal(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let (token, next) = (sentence.at(at), sentence.at(at + 1));
        let is_comparative =
            token.is_in(BETTER) || is!(token, "more|less|fewer|lower|higher|smaller");
        if is!(token, "hard|difficult|harder")
            && ends!(sentence, at, "makes it ?very|really").is_some()
        {
            return self.grievance(at);
        }
        if !(is_comparative || token.is_in(FLAW))
            || is!(token, "missing|behind|broken|hard|dead|losing|complex|challenging")
        {
            return None;
        }
        let start = (0..=at).rev().find(|&at| {
            !(is_adverb(sentence.before(at)) || is!(sentence.before(at), "a|an|the"))
        })?;
        let lead = sentence.before(start);
        let has_aspect = next.is_in(ASPECT | PART)
            || sentence.at(at + 2).is_in(ASPECT) && !next.is_in(FUNCTION) && !next.is_break();
        let is_attribute = (has_aspect
            || token.is_in(SCANT) && start == 0 && !next.is_in(FUNCTION))
            && (lead.is_break()
                || lead.is_in(HAS)
                || is!(lead, "with|its|their|and|boasts|features|report|reported"));
        let is_predicate = is!(lead, "feel|seem|get|become|being")
            || (is!(lead, ":|-|,|but") || start == 0)
                && (next.is_break() || self.is_graded(at) || is!(next, "and|for|to|on|at|with"));
        let holds = is_attribute || is_predicate || is_comparative && self.ranks(start, at);
        let name = holds.then(|| self.reviewed(at))??;
        let shape = if is_comparative { Shape::Comparative } else { Shape::Negative };
        self.unless(review::exception(sentence, at), self.claim_on(shape, at, at + 1, vec![name]))
    }

    /// "More flexible", "more costly". To be "less flaky" is to be cured.
    fn is_graded(&self, at: usize) -> bool {
        let (token, next) = (self.sentence.at(at), self.sentence.at(at + 1));
        is!(token, "more|less") && is_merit(next) || is!(token, "more") && next.is_in(FLAW)
    }

    /// Whether the comparative at `at`, whose phrase begins at `start`, ranks the subject:
    /// "converts worse than", "is the more private option", "needs far less code".
    fn ranks(&self, start: usize, at: usize) -> bool {
        let sentence = self.sentence;
        let (lead, token, next) = (sentence.before(start), sentence.at(at), sentence.at(at + 1));
        if is!(next, "than") {
            return token.is_in(BETTER) || is!(token, "smaller");
        }
        let is_quality =
            (self.is_graded(at) || token.is_in(BETTER)) && !is!(next, "place|time|idea");
        let is_complement = lead.is_in(COPULA) && !is!(sentence.before(start - 1), "which")
            || is!(lead, "as") && start < at
            || is!(lead, "it") && is!(token, "less");
        let is_saving = is!(token, "less|fewer") && (lead.is_in(HAS) || is!(lead, "using"));
        let last = at + usize::from(self.is_graded(at));
        (is_quality && is_complement || is_saving)
            && !self.is_impersonal(start.saturating_sub(1), last)
            || self.has_two_sides(at)
    }

    /// Whether two products each have a clause of their own: "Acme is…, whereas Globex gives…".
    fn has_two_sides(&self, at: usize) -> bool {
        let sentence = self.sentence;
        let joints = (2..sentence.tokens.len())
            .filter(|&joint| is!(sentence.at(joint), "while|whereas|but|;"));
        joints.into_iter().any(|joint| self.product_at(joint + 1).is_some())
            && self.theme(at).is_some()
    }
}
