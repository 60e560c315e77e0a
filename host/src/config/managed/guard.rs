//! The user's `[plugins.NAME]` table for a managed guard.

use std::path::PathBuf;
use std::time::Duration;

use super::Managed;
use crate::config::guards::merge_setting;
use crate::config::{Candidate, Config, Layer, OnError, Override, Policy, toml_file};
use crate::decision::Mode;

impl Config {
    /// Applies what tightens the guard or is granted, and notes the rest. `settings` are the
    /// guard's managed ones.
    pub(super) fn tighten(
        &self,
        guard: &mut Candidate,
        mut settings: toml::Table,
        layer: &mut Managed,
    ) {
        let Candidate { name, policy, provenance, sha256, .. } = guard;
        let Some(table) = self.file.plugins.get(name.as_str()) else { return };
        let user = Layer::User.as_str();
        let mut lost = Vec::new();

        let own = table.overrides.iter().flat_map(|rule| self.with_real_workspace(rule));
        let before = policy.clone();
        if !raise_modes(policy, table.mode, own.collect()) {
            lost.push(if table.overrides.is_empty() { "mode" } else { "mode or overrides" }.into());
        }
        if policy.mode != before.mode {
            provenance.set("mode", user);
        }
        if !table.overrides.is_empty() && policy.overrides != before.overrides {
            provenance.add("overrides", user);
        }

        if table.on_error == Some(OnError::Closed) && policy.on_error != table.on_error {
            policy.on_error = table.on_error;
            provenance.set("on_error", user);
        }
        let limits = policy.limits;
        let deadline = table.deadline_ms.map(|millis| Duration::from_millis(millis.into()));
        let disabled = &policy.disabled_rules;
        let refused = [
            ("path", table.path.is_some()),
            ("sha256", table.sha256.as_ref().is_some_and(|pin| !pin.eq_ignore_ascii_case(sha256))),
            ("cases", table.cases.is_some()),
            ("on_error", table.on_error.is_some_and(|own| Some(own) != policy.on_error)),
            ("disabled_rules", table.disabled_rules.iter().any(|rule| !disabled.contains(rule))),
            ("deadline_ms", deadline.is_some_and(|own| own != limits.deadline)),
            ("memory_mb", table.memory_mb.is_some_and(|own| own != limits.memory_mb)),
        ];
        lost.extend(refused.into_iter().filter(|(_, is)| *is).map(|(key, _)| key.to_owned()));

        // Only the guard knows what a setting means, so none counts as tightening.
        for (key, value) in &table.settings {
            if layer.users.may_set.contains(&format!("{name}.{key}")) {
                merge_setting(&mut settings, key, value, provenance, user);
            } else if settings.get(key) != Some(value) {
                lost.push(format!("settings.{key}"));
            }
        }
        policy.settings = toml_file::table_to_json(&settings).to_string();

        if !lost.is_empty() {
            let lost = lost.join(", ");
            layer.overruled.push(format!("plugins.{name} is managed, so this is not used: {lost}"));
        }
    }
}

/// Gives each event the stricter of its managed mode and the user's. Returns whether the user gets
/// every mode that they named.
fn raise_modes(policy: &mut Policy, mut mode: Option<Mode>, mut own: Vec<Override>) -> bool {
    let mut is_whole = true;
    if policy.mode.is_none() {
        // The guard's default is not known yet, and only `enforce` is sure not to be below it.
        let mut is_kept = |mode: Mode| {
            is_whole &= mode == Mode::Enforce;
            mode == Mode::Enforce
        };
        mode = mode.filter(|mode| is_kept(*mode));
        own.retain(|rule| is_kept(rule.mode));
    }
    is_whole &= mode.is_none() || mode >= policy.mode;
    // The first match wins, so each of the user's cases is split by each of the managed ones.
    let mut raised = Vec::new();
    for rule in own {
        is_whole &= Some(rule.mode) >= policy.mode;
        for shared in policy.overrides.iter().filter_map(|managed| intersect(&rule, managed)) {
            is_whole &= shared.mode == rule.mode;
            raised.push(shared);
        }
        raised.push(at_least(&rule, policy.mode));
    }
    is_whole &= mode.is_none() || policy.overrides.iter().all(|rule| Some(rule.mode) <= mode);
    raised.extend(policy.overrides.iter().map(|managed| at_least(managed, mode)));
    policy.mode = policy.mode.max(mode);
    // Overrides that change nothing would make the same policy look like another.
    let is_idle = raised.iter().all(|rule| Some(rule.mode) == policy.mode);
    if !is_idle || !policy.overrides.is_empty() {
        policy.overrides = raised;
    }
    is_whole
}

fn at_least(rule: &Override, mode: Option<Mode>) -> Override {
    Override { mode: rule.mode.max(mode.unwrap_or(Mode::Off)), ..rule.clone() }
}

/// The override for the events that both match, with the stricter mode.
fn intersect(one: &Override, other: &Override) -> Option<Override> {
    let same = |one: &Option<String>, other: &Option<String>| match (one, other) {
        (Some(one), Some(other)) if one != other => None,
        _ => Some(one.clone().or(other.clone())),
    };
    let workspace: Option<&PathBuf> = match (&one.workspace, &other.workspace) {
        (Some(one), Some(other)) if one.starts_with(other) => Some(one),
        (Some(one), Some(other)) if !other.starts_with(one) => return None,
        (one, other) => other.as_ref().or(one.as_ref()),
    };
    Some(Override {
        agent: same(&one.agent, &other.agent)?,
        channel: same(&one.channel, &other.channel)?,
        trigger: same(&one.trigger, &other.trigger)?,
        workspace: workspace.cloned(),
        mode: one.mode.max(other.mode),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::contract::CallLimits;
    use crate::event::{Event, Hook};

    #[test]
    fn every_event_gets_the_stricter_of_the_two_modes() {
        let mut random = fastrand::Rng::with_seed(1);
        let channels = [None, Some("a"), Some("b")];
        let folders = [None, Some("/x"), Some("/x/y"), Some("/z")];
        for _ in 0..2000 {
            let [(floor, managed), (mode, own)] = [(); 2].map(|()| {
                let rules = (0..random.usize(..3)).map(|_| Override {
                    agent: None,
                    channel: channels[random.usize(..3)].map(Into::into),
                    trigger: None,
                    workspace: folders[random.usize(..4)].map(Into::into),
                    mode: Mode::ALL[random.usize(..4)],
                });
                let rules = Vec::from_iter(rules);
                (Mode::ALL[random.usize(..4)], rules)
            });
            let mode = Some(mode).filter(|_| random.bool());
            let mut policy = Policy {
                mode: Some(floor),
                overrides: managed.clone(),
                on_error: None,
                disabled_rules: Vec::new(),
                limits: CallLimits { deadline: Duration::ZERO, memory_mb: 1 },
                settings: String::new(),
            };
            raise_modes(&mut policy, mode, own.clone());
            for (channel, folder) in channels.iter().flat_map(|one| folders.map(|it| (one, it))) {
                let mut event = Event::new(Hook::BeforeToolCall);
                event.origin.channel = channel.map(Into::into);
                event.origin.cwd = folder.map(Into::into);
                let of = |rules: &[Override], default: Option<Mode>| {
                    rules.iter().find(|rule| rule.matches(&event)).map(|it| it.mode).or(default)
                };
                let expected = of(&managed, Some(floor)).max(of(&own, mode));
                assert_eq!(of(&policy.overrides, policy.mode), expected, "{managed:?} {own:?}");
            }
        }
    }
}
