//! Finding the secrets in a result or a reply, and masking them.

use std::fmt;
use std::ops::Range;

use hookgate_sdk::credentials::{self, Secret};
use hookgate_sdk::state::Scope;

use crate::{Secrets, personal};

/// It names its source, so that the model does not take it for the file's own text.
pub const MASK: &str = "[masked by hookgate]";
/// In the session's state.
const HAS_MASKED: &str = "masked";

pub fn has_masked() -> bool {
    Scope::Session.get(HAS_MASKED) == Some(true)
}

/// What a kind of the host's is called in a sentence.
pub fn name(kind: &str) -> &'static str {
    match kind {
        "private-key" => "a private key",
        "password" => "a password or token",
        _ => "a key",
    }
}

/// Each secret's name and place, in the order of the text. It is displayed by the names alone.
pub struct Found(Vec<(&'static str, Range<usize>)>);

impl Found {
    /// `text` is the hook's own.
    pub fn in_text(guard: &Secrets, text: &str, counts: impl Fn(&Secret) -> bool) -> Option<Found> {
        let secrets = credentials::secrets().into_iter().filter(counts);
        let mut found: Vec<_> =
            secrets.map(|it| (name(&it.kind), it.start..it.start + it.value.len())).collect();
        if guard.personal_data {
            found.extend(personal::find(text));
            found.sort_by_key(|(_, place)| place.start);
        }
        (!found.is_empty()).then_some(Found(found))
    }

    pub fn mask(&self, text: &str) -> String {
        Scope::Session.set(HAS_MASKED, &true);
        let mut masked = String::with_capacity(text.len());
        let mut copied = 0;
        for (_, place) in &self.0 {
            if place.start >= copied {
                masked.extend([&text[copied..place.start], MASK]);
            }
            copied = copied.max(place.end);
        }
        masked + &text[copied..]
    }
}

impl fmt::Display for Found {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut names = Vec::new();
        for (name, _) in &self.0 {
            if !names.contains(name) {
                names.push(*name);
            }
        }
        out.write_str(&names.join(" and "))
    }
}
