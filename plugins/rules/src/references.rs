//! Whether the guards, tools and tags that a rule names exist. If not, it would never fire.

use hookgate_sdk::{context, serde_json};

use crate::rule::Rule;
use crate::subject::is_named;

/// What the config that is being loaded has.
pub struct Known {
    guards: Vec<String>,
    /// Tags, then tools' names.
    kinds: Vec<String>,
}

impl Known {
    /// Nothing when the guard is checked alone.
    pub fn load() -> Option<Known> {
        let list = |name| serde_json::from_str::<Vec<String>>(&context::field(name)?).ok();
        Some(Known { guards: list("guards")?, kinds: [list("tags")?, list("tools")?].concat() })
    }

    pub fn check(&self, rule: &Rule) -> Result<(), String> {
        for fact in rule.when.keys() {
            let guard = fact.split('.').next().unwrap_or_default();
            if !self.guards.iter().any(|known| known == guard) {
                return Err(format!(
                    "the fact \"{fact}\" needs the guard {guard}, loaded and in annotate or enforce mode"
                ));
            }
        }
        for kind in rule.kinds() {
            if let Some(meant) = self.misspelt(kind) {
                return Err(format!(
                    "no tool or tag is named \"{kind}\"; did you mean \"{meant}\"? \
                     A tool of your own needs a [tools.{kind:?}] table"
                ));
            }
        }
        Ok(())
    }

    /// Any name may be some server's tool, so only one that is nearly a known one is a typo.
    fn misspelt(&self, kind: &str) -> Option<&String> {
        if kind.contains('*') || self.kinds.iter().any(|known| is_named(kind, known)) {
            return None;
        }
        let plain = |name: &str| name.to_lowercase().replace(['-', '_', ' '], "");
        let (typed, slips) = (plain(kind), usize::from(kind.len() > 3));
        let distances =
            self.kinds.iter().map(|known| (strsim::osa_distance(&typed, &plain(known)), known));
        distances
            .filter(|(distance, _)| *distance <= slips)
            .min_by_key(|(distance, _)| *distance)
            .map(|(_, known)| known)
    }
}
