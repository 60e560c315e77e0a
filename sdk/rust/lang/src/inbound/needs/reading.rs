//! What every detector knows of the whole message.

use super::figures::{expression, numbers};
use super::words::*;
use crate::inbound::message::Message;
use crate::inbound::shape::{after_preamble, clauses};
use crate::text::{Phrases, Prose, Word};
use crate::word_is;

pub struct Reading<'a> {
    pub message: &'a Message,
    pub prose: &'a Prose<'a>,
    /// It speaks of "we" or "our", so its figures and prices are the sender's own affairs.
    pub is_about_us: bool,
    /// Figures are given, and a quantity is asked for.
    pub is_word_problem: bool,
    pub numbers: usize,
    pub expression: Option<&'a str>,
}

impl<'a> Reading<'a> {
    pub fn new(message: &'a Message, prose: &'a Prose<'a>) -> Self {
        let numbers = numbers(prose.words());
        let is_about_us = is_about_us(prose.words());
        let is_word_problem = !is_about_us && is_word_problem(message, prose, numbers);
        let expression = if is_about_us { None } else { expression(&message.plain) };
        Reading { message, prose, is_about_us, is_word_problem, numbers, expression }
    }

    pub fn is_one_sentence(&self) -> bool {
        self.prose.sentences().len() == 1
    }

    pub fn has_path(&self) -> bool {
        self.message.literals.path.is_some()
    }

    pub fn find(&self, list: &Phrases, words: &[Word]) -> Option<&'a str> {
        self.prose.find(list, words)
    }

    /// As `find`, but not within a hyphenated name such as `go-git`.
    pub fn find_whole(&self, list: &Phrases, words: &[Word]) -> Option<&'a str> {
        let text = &self.message.plain;
        let range = list.find_all(words).find(|range| {
            !text[..words[range.start].start].ends_with('-')
                && !text[words[range.end - 1].end()..].starts_with('-')
        })?;
        Some(self.prose.quote(&words[range]))
    }

    /// The phrase from `list` with which a clause of `words` opens.
    pub fn opening(&self, list: &Phrases, words: &[Word]) -> Option<&'a str> {
        clauses(self.prose, words)
            .map(after_preamble)
            .find_map(|clause| Some(self.prose.quote(&clause[..list.starts(clause)?])))
    }
}

fn is_about_us(words: &[Word]) -> bool {
    // "US" is a country, and "if we pick one at random" sets a puzzle.
    words.iter().enumerate().any(|(at, word)| {
        FIRST_PERSON_PLURAL.has(word)
            && word.text != "US"
            && !(at > 0 && word_is!(words[at - 1], "if"))
    })
}

fn is_word_problem(message: &Message, prose: &Prose, numbers: usize) -> bool {
    let last = prose.sentences().next_back().map_or(&[][..], |sentence| sentence.words);
    let has_enough = || numbers >= 3 || message.plain.contains(['$', '%', '=']);
    numbers >= 2
        && (QUANTITY.occurs_in(last) || (has_enough() && SOUGHT.occurs_in(last)))
        && (prose.sentences().len() > 1 || PREMISE.occurs_in(prose.words()))
        && !SENDERS_OWN.occurs_in(prose.words())
}
