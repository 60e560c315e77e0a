//! Where the answer to a request is to be found: in the project's code, or out in the world.

use std::collections::BTreeSet;

use hookgate_sdk::inbound::{Message, topic};
use hookgate_sdk::serde::{Deserialize, Serialize};
use hookgate_sdk::text::Prose;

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
        } else if code > 0 {
            Subject::Code
        } else {
            Subject::Unclear
        }
    }
}
