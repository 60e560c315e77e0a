//! Which guards are new enough to be rolled back by themselves, and which have been.
//!
//! Only one guard goes back, and only its component, settings and limits. Its mode and every other
//! change in the same generation stay as the files have them.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Guard, Manifest};
use crate::config::{OnError, Policy};
use crate::contract::CallLimits;
use crate::text;

/// After this long a guard is no longer new, however little it has run.
const MAX_AGE: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Trials {
    pub open: Vec<Trial>,
    /// In the order that they were rolled back.
    failed: Vec<Failure>,
    /// The id of the generation that the files describe, if a guard of it was rolled back.
    pub configured_id: Option<String>,
}

/// A guard that is new or has changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Trial {
    pub guard: String,
    /// Names its counts of passes and failures.
    pub id: String,
    version: String,
    since: Timestamp,
    /// What served before it, if anything.
    previous: Option<Guard>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Failure {
    trial: Trial,
    /// With others, it gets another try.
    limits: CallLimits,
    cause: String,
}

/// What makes a guard another one. A built-in's code changes with hookgate, which does not count.
fn version(guard: &Guard) -> String {
    let code = if guard.path.is_none() { &guard.description.name } else { &guard.sha256 };
    text::digest(&[code, &guard.policy.settings, guard.provenance.layer.as_str()])
}

/// Without an earlier version, rolling back removes the guard. That must not happen to one that is
/// managed or meant to fail closed, or to a built-in as it comes.
fn may_be_removed(guard: &Guard) -> bool {
    guard.on_error() != Some(OnError::Closed)
        && !guard.is_managed()
        && (guard.path.is_some() || guard.policy.settings != "{}")
}

impl Trial {
    pub fn is_over(&self) -> bool {
        Timestamp::now().duration_since(self.since) > MAX_AGE
    }

    fn is_of(&self, guard: &Guard) -> bool {
        self.guard == guard.name && self.version == version(guard) && self.can_replace(guard)
    }

    fn can_replace(&self, guard: &Guard) -> bool {
        self.previous.is_some() || may_be_removed(guard)
    }

    /// Nothing if the guard has served before, under any name.
    fn start(guard: &Guard, old: &Manifest) -> Option<Trial> {
        // A guard that has become managed never goes back to the user's version.
        let mut same_layer = old.guards.iter().filter(|old| old.is_managed() == guard.is_managed());
        let previous = same_layer.find(|old| old.name == guard.name);
        let is_same = |old: &Guard| version(old) == version(guard);
        if previous.map_or_else(|| old.guards.iter().any(is_same), is_same) {
            return None;
        }
        let trial = Trial {
            guard: guard.name.clone(),
            id: format!("{:016x}", fastrand::u64(..)),
            version: version(guard),
            since: Timestamp::now(),
            previous: previous.cloned(),
        };
        trial.can_replace(guard).then_some(trial)
    }

    fn undo(&self, manifest: &mut Manifest) {
        let Some(index) = manifest.guards.iter().position(|guard| guard.name == self.guard) else {
            return;
        };
        let new = manifest.guards.remove(index);
        // The hash must not pass for that of the policy which the administrator has published.
        if let Some(managed) = manifest.managed.as_mut().filter(|_| new.is_managed()) {
            managed.hash = text::sha256([&*managed.hash, &self.guard].join("\0").as_bytes());
        }
        if let Some(old) = &self.previous {
            let (settings, limits) = (old.policy.settings.clone(), old.policy.limits);
            let policy = Policy { settings, limits, ..new.policy.clone() };
            let is_built_in = |guard: &Guard| guard.path.is_none();
            let keeps_code = is_built_in(old)
                && is_built_in(&new)
                && old.description.name == new.description.name;
            let code = if keeps_code { new } else { old.clone() };
            let bundle_version = old.bundle_version.clone();
            manifest.guards.insert(index, Guard { policy, bundle_version, ..code });
        }
        manifest.id = text::digest(&[&manifest.id, &self.guard, &self.version])[..12].into();
    }
}

impl Trials {
    /// The trials of `new`, which the files describe and which follows `old`. A guard that was
    /// rolled back, and that the files still describe, is rolled back in `new` too.
    pub fn next(&self, old: &Manifest, new: &mut Manifest) -> Trials {
        let mut next = Trials::default();
        for failure in &self.failed {
            let is_same =
                |guard: &Guard| failure.trial.is_of(guard) && failure.limits == guard.policy.limits;
            if new.guards.iter().any(is_same) {
                next.fail(failure.clone(), new);
            }
        }
        for guard in &new.guards {
            if !next.failed.iter().any(|failure| failure.trial.guard == guard.name) {
                let open = self.open.iter().find(|trial| trial.is_of(guard) && !trial.is_over());
                next.open.extend(open.cloned().or_else(|| Trial::start(guard, old)));
            }
        }
        next
    }

    /// The same trials, but with another try for the guards that were rolled back.
    pub fn forgiven(&self) -> Trials {
        Trials { open: self.open.clone(), ..Trials::default() }
    }

    /// Rolls back the guard of the trial `id` in `manifest`. Returns what to tell the owner, or
    /// nothing if that trial is not open.
    pub fn roll_back(
        &mut self,
        id: &str,
        cause: String,
        manifest: &mut Manifest,
    ) -> Option<String> {
        let trial = self.open.remove(self.open.iter().position(|trial| trial.id == id)?);
        let limits = manifest.guards.iter().find(|guard| trial.is_of(guard))?.policy.limits;
        self.fail(Failure { trial, limits, cause }, manifest);
        self.failed.last().map(Failure::notice)
    }

    fn fail(&mut self, failure: Failure, manifest: &mut Manifest) {
        self.configured_id.get_or_insert_with(|| manifest.id.clone());
        failure.trial.undo(manifest);
        self.failed.push(failure);
    }

    /// What the owner must know, if any guard is rolled back.
    pub fn notice(&self) -> Option<String> {
        let notices = Vec::from_iter(self.failed.iter().map(Failure::notice));
        (!notices.is_empty()).then(|| notices.join(" "))
    }

    /// The guards that a rollback would return to.
    pub fn previous_guards(&self) -> impl Iterator<Item = &Guard> {
        self.open.iter().filter_map(|trial| trial.previous.as_ref())
    }
}

impl Failure {
    fn notice(&self) -> String {
        let Failure { trial: Trial { guard, previous, .. }, cause, .. } = self;
        let now = match previous {
            Some(_) => "Its previous version serves",
            None => "It has no previous version, so it is off",
        };
        format!("{guard} kept failing, and was rolled back ({cause}). {now}.")
    }
}
