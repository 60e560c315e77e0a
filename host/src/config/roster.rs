//! Which guards a config asks for, in order, with their components read.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::bundle::{self, BundleEntry, BundleFile};
use super::file::PluginEntry;
use super::{Config, OnError, Override, Sources, toml_file};
use crate::contract::CallLimits;
use crate::decision::Mode;
use crate::outcome::Finding;
use crate::{agents, text};

/// How the host treats one guard.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Policy {
    /// The guard's own default, if missing.
    pub mode: Option<Mode>,
    pub overrides: Vec<Override>,
    pub on_error: Option<OnError>,
    pub disabled_rules: Vec<String>,
    #[serde(rename = "allowance")]
    pub limits: CallLimits,
    /// A JSON object.
    pub settings: String,
}

/// A guard that has been read, but not yet compiled or checked.
pub struct Candidate {
    pub name: String,
    pub bundle: Option<String>,
    /// Missing for a built-in.
    pub path: Option<PathBuf>,
    pub bytes: Cow<'static, [u8]>,
    pub sha256: String,
    /// Cases in a file of their own, with its path.
    pub cases: Option<(PathBuf, String)>,
    pub policy: Policy,
    /// Where the user would change it, for errors.
    pub place: String,
}

/// A place in the order: a bundle's entry with what the config adds to it.
struct Seat {
    entry: BundleEntry,
    bundle: Option<String>,
    is_built_in: bool,
    own: PluginEntry,
    place: String,
}

impl Config {
    /// Reads every guard, noting each file that was looked at, also when that fails.
    pub(crate) fn candidates(&self, sources: &mut Sources) -> Result<Vec<Candidate>> {
        let mut seats: Vec<Seat> = Vec::new();
        for name in &self.file.bundles {
            let place = self.place(name.span().start);
            for seat in self.bundle_seats(name.get_ref(), sources).with_context(|| place.clone())? {
                if let Some(first) = seats.iter().find(|other| other.entry.name == seat.entry.name)
                {
                    let [first, second] =
                        [first, &seat].map(|seat| seat.bundle.clone().unwrap_or_default());
                    bail!(
                        "{place}: two plugins are named `{}`, in the bundles {first} and {second}",
                        seat.entry.name
                    );
                }
                seats.push(seat);
            }
        }
        let mut entries: Vec<_> = self.file.plugins.iter().collect();
        entries.sort_by_key(|(name, _)| name.span().start);
        for (name, own) in entries {
            let place = self.place(name.span().start);
            self.apply(&mut seats, name.get_ref(), own, &place).with_context(|| place)?;
        }
        let read = |seat: Seat| {
            let context = format!("{}: plugin `{}`", seat.place, seat.entry.name);
            self.read(seat, sources).context(context)
        };
        seats.into_iter().map(read).collect()
    }

    fn bundle_seats(&self, name: &str, sources: &mut Sources) -> Result<Vec<Seat>> {
        if let Some(file) = BundleFile::built_in(name) {
            return Ok(seats_of(file, None));
        }
        let folder = self.resolve(Path::new(name));
        let path = folder.join("bundle.toml");
        let source = sources.read_text(&path);
        if !folder.is_dir() && !name.contains(['/', '\\']) {
            let nearest = text::nearest(name, bundle::built_in_names()).unwrap_or_default();
            bail!(
                "there is no bundle `{name}`; did you mean `{nearest}`, or the folder `./{name}`?"
            );
        }
        let file = BundleFile::parse(&source.with_context(|| format!("bundle `{name}`"))?, &path)?;
        Ok(seats_of(file, Some(&folder)))
    }

    /// Lays a `[plugins.NAME]` table over its seat, or gives it one at the end.
    fn apply(
        &self,
        seats: &mut Vec<Seat>,
        name: &str,
        own: &PluginEntry,
        place: &str,
    ) -> Result<()> {
        if !seats.iter().any(|seat| seat.entry.name == name) {
            seats.push(match bundle::home_of(name).and_then(BundleFile::built_in) {
                Some(file) => seats_of(file, None).into_iter().find(|seat| seat.entry.name == name).context("not in its bundle")?,
                None if own.path.is_some() => Seat::alone(name),
                None => {
                    let built_in = bundle::built_in_names().filter_map(BundleFile::built_in).flat_map(|b| b.plugins);
                    let known: Vec<String> = seats.iter().map(|seat| seat.entry.clone()).chain(built_in).map(|e| e.name).collect();
                    let nearest = text::nearest(name, known.iter().map(String::as_str)).unwrap_or_default();
                    bail!("there is no plugin `{name}`; did you mean `{nearest}`? One of your own needs a `path`")
                }
            });
        }
        let seat = seats.iter_mut().find(|seat| seat.entry.name == name).context("just seated")?;
        if let Some(path) = &own.path {
            // The bundle's hash and cases belong to the component that is being replaced.
            (seat.entry.path, seat.entry.sha256, seat.entry.cases) =
                (self.resolve(path), None, None);
            seat.is_built_in = false;
        }
        seat.entry.cases =
            own.cases.as_ref().map(|path| self.resolve(path)).or(seat.entry.cases.take());
        seat.entry.mode = own.mode.or(seat.entry.mode);
        for (key, value) in &own.settings {
            let value = overlaid(seat.entry.settings.get(key), value);
            seat.entry.settings.insert(key.clone(), value);
        }
        (seat.own, seat.place) = (own.clone(), place.into());
        Ok(())
    }

    /// The override for each name of its workspace: as written, and behind its links.
    fn spellings(&self, rule: &Override) -> Vec<Override> {
        let Some(folder) = rule.workspace.as_ref().map(|folder| self.resolve(folder)) else {
            return vec![rule.clone()];
        };
        let mut names = vec![hookgate_tools::normalize(&folder)];
        names.extend(folder.canonicalize());
        names.dedup();
        names.into_iter().map(|name| Override { workspace: Some(name), ..rule.clone() }).collect()
    }

    fn read(&self, seat: Seat, sources: &mut Sources) -> Result<Candidate> {
        let Seat { entry, bundle, is_built_in, own, place } = seat;
        let is_word =
            |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '_');
        let is_name = !entry.name.is_empty()
            && entry.name.chars().all(is_word)
            && entry.name != Finding::HOST;
        ensure!(
            is_name,
            "a name has lower-case letters, digits and hyphens, and is not `{}`",
            Finding::HOST
        );
        let bytes: Cow<[u8]> = match bundle.as_ref().filter(|_| is_built_in) {
            Some(bundle) => bundle::built_in_component(bundle, &entry.path)
                .context("it is not in this build")?
                .into(),
            None => sources.read(&entry.path)?.into(),
        };
        let sha256 = text::sha256(&bytes);
        for pin in entry.sha256.iter().chain(&own.sha256) {
            let path = entry.path.display();
            ensure!(
                pin.eq_ignore_ascii_case(&sha256),
                "{path} has the sha256 {sha256}, but {pin} is pinned"
            );
        }
        let cases = entry
            .cases
            .map(|path| sources.read_text(&path).map(|text| (path, text)))
            .transpose()?;
        for agent in own.overrides.iter().filter_map(|rule| rule.agent.as_deref()) {
            if let Some(meant) = agents::misspelt(agent) {
                bail!("an override names the agent `{agent}`; did you mean `{meant}`?");
            }
        }
        let limits = &self.file.limits;
        let policy = Policy {
            mode: entry.mode,
            overrides: own.overrides.iter().flat_map(|rule| self.spellings(rule)).collect(),
            on_error: own.on_error,
            disabled_rules: own.disabled_rules,
            limits: CallLimits {
                deadline: Duration::from_millis(
                    own.deadline_ms.unwrap_or(limits.deadline_ms).into(),
                ),
                memory_mb: own.memory_mb.unwrap_or(limits.memory_mb),
            },
            settings: toml_file::table_to_json(&entry.settings).to_string(),
        };
        let path = (!is_built_in).then_some(entry.path);
        Ok(Candidate { name: entry.name, bundle, path, bytes, sha256, cases, policy, place })
    }
}

/// The config's value replaces the bundle's, but `[[tables]]` add to the bundle's as they read:
/// one rule of your own must not switch off your team's.
fn overlaid(bundled: Option<&toml::Value>, own: &toml::Value) -> toml::Value {
    let tables = |value: &toml::Value| {
        value.as_array().filter(|items| items.first().is_some_and(toml::Value::is_table)).cloned()
    };
    let (Some(mut all), Some(added)) = (bundled.and_then(tables), tables(own)) else {
        return own.clone();
    };
    let replaces = |new: &toml::Value, old: &toml::Value| {
        new == old || new.get("name").is_some_and(|name| old.get("name") == Some(name))
    };
    all.retain(|old| !added.iter().any(|new| replaces(new, old)));
    all.extend(added);
    all.into()
}

impl Seat {
    fn alone(name: &str) -> Seat {
        let entry = BundleEntry {
            name: name.into(),
            path: PathBuf::new(),
            sha256: None,
            mode: None,
            cases: None,
            settings: toml::Table::new(),
        };
        Seat {
            entry,
            bundle: None,
            is_built_in: false,
            own: PluginEntry::default(),
            place: String::new(),
        }
    }
}

/// The seats of a bundle in `folder`, or of a built-in one.
fn seats_of(file: BundleFile, folder: Option<&Path>) -> Vec<Seat> {
    let seat = |mut entry: BundleEntry| {
        let mut place = format!("the built-in bundle {}", file.name);
        if let Some(folder) = folder {
            entry.path = folder.join(&entry.path);
            entry.cases = entry.cases.map(|path| folder.join(path));
            place = folder.join("bundle.toml").display().to_string();
        }
        Seat {
            entry,
            bundle: Some(file.name.clone()),
            is_built_in: folder.is_none(),
            own: PluginEntry::default(),
            place,
        }
    };
    file.plugins.into_iter().map(seat).collect()
}
