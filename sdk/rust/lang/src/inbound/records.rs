//! Questions about the sender's own mail and calendar.

use super::message::Message;
use super::needs::is_about_something_else;
use super::shape::after_preamble;
use crate::{phrase_lists, word_is};

phrase_lists!("words/records.txt");

/// A longer sentence has more to it than a look-up.
const MAX_WORDS: usize = 14;

impl Message {
    /// The words by which it asks what is in the sender's mail or calendar: "any new mail?".
    pub fn asks_for_records(&self) -> Option<&str> {
        let prose = self.prose();
        // After a colon comes the mail itself.
        let sentences = prose.sentences().filter(|sentence| !sentence.text.contains(": "));
        let mut parts =
            sentences.flat_map(|sentence| sentence.words.split(|word| word_is!(word, "and")));
        let found = parts.find_map(|part| {
            let request = after_preamble(part);
            let reads = READING.starts(request).is_some() && RECORD.occurs_in(request);
            let awaits = AWAITING.starts(request).is_some()
                && ANSWERED.find(request).is_some_and(|verb| (2..=3).contains(&verb.start));
            let names_a_sender = SENT_BY.starts(request).is_some_and(|end| {
                // Not "the linter" or "CI".
                request.get(end).is_some_and(|name| {
                    name.text.ends_with(char::is_lowercase)
                        && !word_is!(
                            name,
                            "the|that|this|those|these|my|our|your|it|here|there|main|master"
                        )
                })
            });
            let asks = reads || awaits || names_a_sender || LOOK_UP.starts(request).is_some();
            (asks && request.len() <= MAX_WORDS && !NOT_A_LOOK_UP.occurs_in(request))
                .then(|| prose.quote(request))
        })?;
        (!self.has_code() && !is_about_something_else(self, &prose)).then_some(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_about_the_record_is_told_from_talk_of_it() {
        for text in [
            "any new mail?",
            "What's on my calendar on Monday",
            "am I free at four?",
            "Has the landlord replied yet?",
            "when's my next meeting?",
            "anything from mia today?",
        ] {
            assert!(Message::new(text).asks_for_records().is_some(), "{text}");
        }
        for text in [
            "How do I clean up my inbox?",
            "What should I cut from my calendar?",
            "Am I free to use this font?",
            "Did the server reply with 200?",
            "What is my email address?",
            "Check my email for typos",
            "Summarise my email: lunch is off.",
            "My inbox is a mess.",
            "anything from the linter?",
        ] {
            assert_eq!(Message::new(text).asks_for_records(), None, "{text}");
        }
    }
}
