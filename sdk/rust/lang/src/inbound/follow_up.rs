//! Messages that mean something only after the turn before them.

use super::message::Message;
use super::shape::{after_preamble, clauses, opens_request};
use super::topics::topic;
use crate::text::{Word, words};
use crate::{phrase_lists, word_is};

phrase_lists!("words/follow_up.txt");

/// A longer message stands on its own.
const MAX_BYTES: usize = 100;

impl Message {
    /// Whether it goes on with the last request and brings no subject of its own: "yes, do it",
    /// "shorter", "now the post".
    pub fn is_follow_up(&self) -> bool {
        if self.is_acknowledgement() || self.is_elliptical() {
            return true;
        }
        let words = self.few_words();
        let request = after_preamble(&words);
        let topics = request.iter().filter_map(topic).count();
        let points_back =
            request.iter().any(|word| word_is!(word, "it|that|this|them|those|both|again|same"));
        // "Draft a toast"
        let starts_afresh =
            opens_request(request) && request.iter().take(3).any(|word| word_is!(word, "a|an"));
        let is_new = if points_back { topics > 3 } else { topics > 1 || starts_afresh };
        !words.is_empty() && !is_new && !self.is_small_talk()
    }

    /// Whether it repeats the last request for something else: "and in Tokyo?", "now the post".
    pub fn is_elliptical(&self) -> bool {
        let words = self.few_words();
        let request = after_preamble(&words);
        let is_joined = words[..words.len() - request.len()]
            .iter()
            .any(|word| word_is!(word, "and|now|then|next"));
        let rest = match request {
            [what, about, rest @ ..] if word_is!(what, "what|how") && word_is!(about, "about") => {
                rest
            }
            [same, rest @ ..] if word_is!(same, "same") => rest,
            _ if is_joined => request,
            _ => return false,
        };
        let is_clause = opens_request(rest)
            || rest.iter().any(|word| word_is!(word, "i|we|you|it|is|are|why|should"));
        (1..=4).contains(&rest.len()) && !is_clause
    }

    /// Whether it asks for the last answer in another form: "less formal, and cut the intro",
    /// "can you do a version for print?", "put that in a table".
    pub fn is_revision(&self) -> bool {
        if self.text().len() > 2 * MAX_BYTES {
            return false;
        }
        let prose = self.prose();
        prose.sentences().any(|sentence| {
            clauses(&prose, sentence.words).map(after_preamble).any(|clause| {
                let reworks = REWORKING.starts(clause).is_some_and(|verb| {
                    let object = &clause[verb..clause.len().min(verb + 4)];
                    LAST_ANSWER.starts(object).is_some() || PART_OF_A_TEXT.occurs_in(object)
                });
                reworks || (!sentence.is_question() && DEGREE.starts(clause).is_some())
            })
        })
    }

    /// Its words, if it is short and in a script whose words can be counted.
    fn few_words(&self) -> Vec<Word<'_>> {
        let text = self.text();
        let is_latin = || text.chars().all(|c| !c.is_alphabetic() || c < '\u{250}');
        if text.len() <= MAX_BYTES && is_latin() { words(text) } else { Vec::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_follow_up_brings_no_subject() {
        for text in
            ["yes, do it", "shorter", "Now the slides", "a bit less formal", "put it in French"]
        {
            assert!(Message::new(text).is_follow_up(), "{text}");
        }
        for text in ["Draft a toast", "now draft the hiring plan", "thanks!", "", "我们该涨价吗"]
        {
            assert!(!Message::new(text).is_follow_up(), "{text}");
        }
    }

    #[test]
    fn a_revision_reworks_the_last_answer() {
        for text in
            ["a bit warmer, and no emoji", "could you do a version for print?", "cut the last line"]
        {
            assert!(Message::new(text).is_revision(), "{text}");
        }
        for text in ["is that true?", "write a plan for this year", "make this quarter count"] {
            assert!(!Message::new(text).is_revision(), "{text}");
        }
    }

    #[test]
    fn an_elliptical_one_has_no_verb() {
        for text in ["and in Tokyo?", "what about tomorrow", "ok, same for Leeds"] {
            assert!(Message::new(text).is_elliptical(), "{text}");
        }
        for text in ["and you?", "and why?", "now run it", "in Tokyo", "now"] {
            assert!(!Message::new(text).is_elliptical(), "{text}");
        }
    }
}
