//! The shapes of a negative or comparative claim, by the word that each turns on.

pub mod claim;
mod comparative;
mod drawback;
mod fault;
mod negation;
mod opinion;
mod phrase;
mod review;
mod status;

use claim::{Claim, Rule, Shape, VERDICT};
use hookgate_sdk::claims::stance;
use hookgate_sdk::text::{Classes, Clauses, Vocabulary};
use hookgate_sdk::{ends, exceptions, is, starts};

use crate::reader::Reader;
use crate::words::*;

impl<'a, 'r> Reader<'a, 'r> {
    /// The claim that turns on the word at `at`, if the writer makes one.
    pub fn claim(&self, at: usize) -> Option<Claim<'a>> {
        let sentence = self.sentence;
        let classes = Grammar::of(sentence.at(at));
        let rules: [(Classes<Grammar>, Rule<'a, 'r>); 13] = [
            (NOT, Self::negation),
            (FAULT_VERB, Self::fault),
            (FLAW, Self::flaw),
            (BLAME, Self::blame),
            (RANKING, Self::ranking),
            (BETTER, Self::comparative),
            (BEST, Self::superlative),
            (PIVOT, Self::pivot),
            (DEFECT, Self::defect),
            (CENSURE, Self::censure),
            (GRIEVANCE, Self::grievance),
            (FLAW | BETTER | PIVOT, Self::appraisal),
            (CONCESSION, Self::drawback),
        ];
        let mut rules = rules.iter().filter(|(cue, _)| classes.has(*cue));
        let claim = rules.find_map(|(_, rule)| rule(self, at))?;
        // "But" stands before whatever hedges the drawback.
        let stated = if classes.has(CONCESSION) { self.past_doubt(at) } else { at };
        let is_rejected = || claim.shape == Shape::Comparative && self.is_rejected(stated);
        let exception = status::exception(sentence, at)
            .or_else(|| request_exception(sentence, claim.tokens.start, at))
            .or_else(|| stance::exception(sentence, stated).filter(|_| !is_rejected()));
        self.unless(exception, claim)
    }

    /// A claim in one of the user's own phrases.
    pub fn own_phrase(&self, at: usize, phrases: &[String]) -> Option<Claim<'a>> {
        let end = phrases.iter().find_map(|phrase| self.sentence.spells(at, phrase))?;
        let claim = self.about_subject(at, end - 1, VERDICT, Shape::Negative)?;
        self.unless(stance::exception(self.sentence, at), claim)
    }

    fn pivot(&self, at: usize) -> Option<Claim<'a>> {
        let word = self.sentence.at(at);
        let rules: [(bool, Rule<'a, 'r>); 14] = [
            (is!(word, "no|none|only"), Self::sweeping),
            (is!(word, "no|little"), Self::absence),
            (is!(word, "only"), Self::restriction),
            (is!(word, "neither"), Self::neither),
            (is!(word, "too|overly"), Self::excess),
            (is!(word, "lot"), Self::appetite),
            (is!(word, "than"), Self::than),
            (is!(word, "more|less|fewer|smaller|larger|lower|higher"), Self::more),
            (is!(word, "unlike"), Self::unlike),
            (is!(word, "half|twice|fraction|third|quarter|tenth"), Self::ratio),
            (is!(word, "alternative"), Self::alternative),
            (is!(word, "avoid|away|clear"), Self::warning),
            (is!(word, "compared"), Self::compared),
            (is!(word, "what|same"), Self::equivalence),
        ];
        rules.iter().filter(|(fits, _)| *fits).find_map(|(_, rule)| rule(self, at))
    }

    /// The position after the doubt in "but perhaps…". A reviewer's "but it may be slow" has none.
    fn past_doubt(&self, at: usize) -> usize {
        starts!(
            self.sentence,
            at + 1,
            "?, ?it ?is|'s probably|maybe|perhaps|apparently|seems|might"
        )
        .unwrap_or(at)
    }

    /// Whether `at` is in a quotation that follows "is not". To reject a comparison is to make one.
    fn is_rejected(&self, at: usize) -> bool {
        let sentence = self.sentence;
        (0..=at).rev().take_while(|&at| sentence.at(at).quoted).last().is_some_and(|start| {
            let is_denied = ends!(sentence, start, "is|'s not").is_some()
                || is!(sentence.before(start), "isn't");
            is_denied && stance::states(sentence, start)
        })
    }
}

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    fn request_exception(sentence: &Clauses, start: usize, at: usize) {
        "about-a-quotation", "So \"Safari drops cookies\" can't be the cause." =>
            (start..start + 3).all(|word| sentence.at(word).quoted)
                && !sentence.at(at).quoted
                && !sentence.at(start + 1).is_capitalised();
        "faults-wanted", "List the cases where Copilot struggles." =>
            ends!(sentence, start, "note|see|record|find|check|learn|ask|identify|list * where")
                .is_some();
    }
}
