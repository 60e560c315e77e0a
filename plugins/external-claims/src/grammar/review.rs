//! The product under review. A review names it once, and what follows is about it: "Acme: quick to
//! set up, but pricing is complex".

use hookgate_sdk::claims::stance;
use hookgate_sdk::text::{Clauses, Token};
use hookgate_sdk::{ends, exceptions, is, starts};

use crate::names::{Name, SURE};
use crate::reader::Reader;
use crate::words::*;

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    /// Why the fault named at `at` is not the product's.
    pub fn exception(sentence: &Clauses, at: usize) {
        let token = sentence.at(at);
        let start = sentence.clause(at).start;
        let lead = &sentence.tokens[start..at];
        "in-a-title", "Netflix is showing Betrayed." => token.is_capitalised() && at > start;
        "purpose", "Jira is a tracker for bugs." =>
            (token.is_in(TROUBLE) || is!(token, "complaints"))
                && ends!(sentence, at, "a|an|: * for ?customer|user").is_some();
        "instruction", "Read about how Adobe betrayed users." => is_order(sentence);
        "both-sides", "Safari has strengths and weaknesses." =>
            ends!(sentence, at, "strengths|advantages|benefits|pros ?, ?and|or").is_some();
        "topic-of-a-work", "Netflix has a documentary about the scandal." =>
            ends!(sentence, at, "documentary|article|book|story|podcast about|on *").is_some();
        "fought-or-own", "Sentry is good at finding bugs." => (start..at).any(|at| {
            sentence.at(at).is_in(REMEDY | OWN) && ends!(sentence, at + 1, USERS_FIND).is_none()
        });
        "fault-denied", "Safari has never had outages." =>
            lead.iter().any(|token| stance::is_negation(token) || is!(token, "fewer|less|any"));
        "somebodys-experience", "Safari is where I see bugs." =>
            lead.iter().any(|token| is!(token, "i|you"));
    }
}

const USERS_FIND: &str = "people|users|many|some|developers find|found|report";

pub fn is_order(sentence: &Clauses) -> bool {
    sentence.at(0).is_in(USING)
}

pub fn is_personal(token: &Token) -> bool {
    is!(token, "i|we|my|our")
}

impl<'a> Reader<'a, '_> {
    /// The product under review at `at`: the sentence's own, or the one that a pronoun or a bare
    /// remark carries on.
    pub(super) fn reviewed(&self, at: usize) -> Option<Name<'a>> {
        let carried = || self.topic(at).filter(|_| self.stays_on_topic(at));
        let name = self.theme(at).or_else(|| self.label(at)).or_else(carried)?;
        let between = self.sentence.tokens.get(name.tokens.end..at).unwrap_or_default();
        let is_product = !name.is_platform && name.weight == SURE;
        (is_product && !is_order(self.sentence) && !between.iter().any(is_personal)).then_some(name)
    }

    /// Whether the words before `at` bring in no other subject.
    fn stays_on_topic(&self, at: usize) -> bool {
        let sentence = self.sentence;
        let start = starts!(sentence, 0, "however|unfortunately|but|also ?,").unwrap_or(0);
        let is_list =
            is!(sentence.before(at), ",|:") && (0..at).all(|at| !sentence.at(at).is_in(FUNCTION));
        is!(sentence.at(start), "it|its|they|their|fans|players|gamers|critics|known")
            || starts!(sentence, start, "the ?main|biggest|only downside|drawback|catch")
                .or(starts!(sentence, start, "the company|publisher|studio|browser"))
                .or(starts!(sentence, start, "the library|framework|platform"))
                .or(starts!(sentence, start, "some|many users|players|people|gamers|developers"))
                .is_some()
            || self.skip_adverbs(0) >= at
            || is_list
    }

    /// The product in the label that opens the sentence: "Blue Door (*Acme*): …".
    fn label(&self, before: usize) -> Option<Name<'a>> {
        let end = (1..before.min(8)).find(|&at| is!(self.sentence.at(at), ":|-"))?;
        let is_label = self.sentence.tokens[..end]
            .iter()
            .all(|token| token.is_break() || token.is_capitalised());
        (0..end).filter(|_| is_label).find_map(|at| self.product_at(at))
    }
}
