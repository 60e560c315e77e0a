//! What a guard noticed.

pub use crate::bindings::wit::findings::Finding;
use crate::host;

impl Finding {
    /// A finding under `rule`, with a message for the user.
    pub fn new(rule: &str, message: impl Into<String>) -> Self {
        Finding { rule: rule.into(), message: message.into(), line: None, excerpt: None, fix: None }
    }

    /// Sets the line, from 1.
    #[must_use]
    pub fn line(self, line: u32) -> Self {
        Finding { line: Some(line), ..self }
    }

    /// Sets the words that fired the rule, exactly as they stand in the text.
    #[must_use]
    pub fn excerpt(self, excerpt: impl Into<String>) -> Self {
        Finding { excerpt: Some(excerpt.into()), ..self }
    }

    /// Says what would clear it.
    #[must_use]
    pub fn fix(self, fix: impl Into<String>) -> Self {
        Finding { fix: Some(fix.into()), ..self }
    }

    /// Reports it. False if the owner has switched the rule off or ignored this very finding: then
    /// act as if nothing was found.
    pub fn report(&self) -> bool {
        host::report(self)
    }
}

/// What earlier guards reported during this event, each with the guard's name.
pub fn findings_so_far() -> Vec<(String, Finding)> {
    host::so_far()
}
