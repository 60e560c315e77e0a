//! What a text is about.

use hookgate_sdk::evidence;
use hookgate_sdk::inbound::topic;
use hookgate_sdk::text::each_word;

/// How much of a text is read for its topics, and how many are kept.
const OPENING_BYTES: usize = 2000;
const MAX_TOPICS: usize = 60;

/// The stem of each topic, with the word as written.
pub struct Topics(Vec<(String, String)>);

impl Topics {
    pub fn of(text: &str) -> Self {
        let mut topics: Vec<(String, String)> = Vec::new();
        let words = each_word(evidence::head(text, OPENING_BYTES));
        for word in words.filter(|word| !word.is_number()) {
            if let Some(stem) =
                topic(&word).filter(|stem| topics.iter().all(|(own, _)| own != stem))
            {
                topics.push((stem, word.text.to_lowercase()));
            }
            if topics.len() == MAX_TOPICS {
                break;
            }
        }
        Topics(topics)
    }

    pub fn has(&self, stem: &str) -> bool {
        self.0.iter().any(|(own, _)| own == stem)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn stems(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(stem, _)| stem.as_str())
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|(_, word)| word.as_str()).collect::<Vec<_>>().join(" ")
    }
}
