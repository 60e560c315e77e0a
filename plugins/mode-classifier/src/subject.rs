//! Where the answer to a request is to be found: in the project's code, or out in the world.

use std::collections::BTreeSet;

use hookgate_sdk::inbound::{Message, topic};
use hookgate_sdk::serde::{Deserialize, Serialize};
use hookgate_sdk::text::{Prose, Word};

use crate::{judgment, routine};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(crate = "hookgate_sdk::serde", rename_all = "lowercase")]
pub enum Subject {
    Code,
    /// Markets, money and people.
    World,
    #[default]
    Unclear,
}

impl Subject {
    /// Weighs the signs of each. The project's own `terms` are about its code: a "strategy" may be
    /// one of its modules.
    pub fn of(message: &Message, prose: &Prose, terms: &BTreeSet<String>) -> Self {
        let mut others = prose.words().to_vec();
        others.retain(|word| !topic(word).is_some_and(|stem| terms.contains(&stem)));
        let has_term = others.len() < prose.words().len();
        let code = routine::technical_words(&others)
            + usize::from(has_term)
            + 2 * usize::from(message.has_code());
        if judgment::worldliness(&others) > code.max(1) {
            Subject::World
        } else if code > usize::from(names_an_outsider(prose)) {
            Subject::Code
        } else {
            Subject::Unclear
        }
    }
}

/// A name within a sentence, other than a technology's. "Our CLI" beside one may be a product.
fn names_an_outsider(prose: &Prose) -> bool {
    let is_name = |word: &Word| {
        word.is_capitalised()
            && word.text.ends_with(char::is_lowercase)
            && topic(word).is_some()
            && routine::technical_words(&[*word]) == 0
    };
    prose.sentences().any(|sentence| sentence.words[1..].iter().any(is_name))
}
