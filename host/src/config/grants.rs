//! `[users]`: what the managed config leaves to the user.

use anyhow::{Result, bail, ensure};
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};

use crate::text;

/// What makes a tool's name a glob.
pub const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grants {
    /// For how long one pause switches the managed guards off.
    pub max_pause: SignedDuration,
    /// The guards whose findings the user may ignore, and whose stops they may allow for good.
    pub may_ignore: Vec<String>,
    /// Settings, each as `GUARD.KEY`.
    pub may_set: Vec<String>,
    /// Tools' names, each of which may end in `*`.
    pub may_describe: Vec<String>,
}

impl Grants {
    /// Refuses a grant that could never apply to one of the managed `guards`.
    pub(super) fn check(&self, guards: &[String]) -> Result<()> {
        ensure!(!self.max_pause.is_negative(), "`max_pause` cannot be negative");
        let mut named = Vec::from_iter(self.may_ignore.iter().map(String::as_str));
        for setting in &self.may_set {
            let Some((guard, _)) = setting.split_once('.') else {
                bail!("`may_set` names a setting as \"GUARD.KEY\", not as \"{setting}\"")
            };
            named.push(guard);
        }
        if let Some(name) = named.iter().find(|name| !guards.iter().any(|guard| guard == *name)) {
            let nearest = text::nearest(name, guards.iter().map(String::as_str));
            let advice = nearest.map(|nearest| format!("; did you mean `{nearest}`?"));
            bail!(
                "[users] names `{name}`, which is no managed guard{}",
                advice.unwrap_or_default()
            );
        }
        for name in &self.may_describe {
            ensure!(
                !name.trim_end_matches('*').contains(WILDCARDS),
                "in `may_describe`, only a final `*` is a wildcard, so `{name}` would match nothing"
            );
        }
        Ok(())
    }
}
