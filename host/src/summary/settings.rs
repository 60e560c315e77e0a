//! The config lines that would quiet the commonest causes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, Serializer};
use toml::Value;
use toml_edit::Key;

use crate::config::Config;
use crate::outcome::Finding;
use crate::redact::{MASK, mask};
use crate::text::printable;

const MAX_SETTINGS: usize = 5;
const MAX_VALUE_BYTES: usize = 200;
/// A rule is worth switching off only once it has flagged this many answers.
const MIN_FLAGS: usize = 5;

/// A value to add to one of a guard's lists.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub struct Setting {
    key: String,
    value: Values,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(untagged)]
enum Values {
    One(String),
    /// For a call that needs all of them.
    Several(Vec<String>),
}

impl Values {
    fn iter(&self) -> std::slice::Iter<'_, String> {
        match self {
            Values::One(value) => std::slice::from_ref(value).iter(),
            Values::Several(values) => values.iter(),
        }
    }
}

/// By guard and setting, how often it would have helped.
type Counts = BTreeMap<(String, Setting), usize>;

#[derive(Default)]
pub struct Suggestions {
    config: Config,
    pub file: PathBuf,
    settings: Counts,
    rules: Counts,
}

impl Suggestions {
    pub fn new(config: &Config, file: &Path) -> Self {
        Suggestions { config: config.clone(), file: file.into(), ..Suggestions::default() }
    }

    /// A value that cannot be shown as it is would not work when pasted.
    pub fn add_setting(&mut self, guard: &str, setting: Setting) {
        let is_plain = |text: &String| {
            let is_hidden =
                text.contains(MASK) || text.contains(char::is_control) || printable(text) != **text;
            !is_hidden && text.len() <= MAX_VALUE_BYTES
        };
        if is_plain(&setting.key) && setting.value.iter().all(is_plain) {
            *self.settings.entry((guard.into(), setting)).or_default() += 1;
        }
    }

    pub fn add_rule(&mut self, Finding { plugin, rule, .. }: &Finding) {
        if rule != Finding::PLUGIN_ERROR {
            let setting =
                Setting { key: "disabled_rules".into(), value: Values::One(rule.clone()) };
            *self.rules.entry((plugin.clone(), setting)).or_default() += 1;
        }
    }

    /// Whether the config already has a table for one of the guards in the lines.
    pub fn overlaps_config(&self) -> bool {
        let mut chosen = commonest(&self.settings, MAX_SETTINGS, 1);
        chosen.extend(commonest(&self.rules, 1, MIN_FLAGS));
        chosen.iter().any(|(guard, ..)| self.config.file.plugins.contains_key(*guard))
    }

    /// TOML in which each list also has the values that the config gives it now.
    pub fn lines(&self) -> String {
        let mut tables: BTreeMap<(bool, String), BTreeMap<&str, Vec<Value>>> = BTreeMap::new();
        let entry = |guard: &str| self.config.file.plugins.get(guard);
        for (guard, Setting { key, value }) in commonest(&self.settings, MAX_SETTINGS, 1) {
            let now = entry(guard).and_then(|it| it.settings.get(key)?.as_array().cloned());
            let table = tables.entry((false, format!("{}.settings", Key::new(guard)))).or_default();
            let list = table.entry(key).or_insert(now.unwrap_or_default());
            list.extend(value.iter().cloned().map(Value::from));
        }
        for (guard, Setting { key, value }) in commonest(&self.rules, 1, MIN_FLAGS) {
            let now = entry(guard).into_iter().flat_map(|it| &it.disabled_rules);
            let rules = now.chain(value.iter()).map(|rule| rule.clone().into()).collect();
            tables.entry((true, Key::new(guard).to_string())).or_default().insert(key, rules);
        }
        let mut lines = String::new();
        for ((_, name), lists) in tables {
            lines += if lines.is_empty() { "" } else { "\n" };
            lines += &format!("[plugins.{name}]\n");
            for (key, list) in lists {
                let unique = list.iter().enumerate().filter(|(at, it)| !list[..*at].contains(it));
                let list = Value::Array(unique.map(|(_, value)| value.clone()).collect());
                lines += &format!("{} = {}\n", Key::new(key), mask(&list.to_string()));
            }
        }
        lines
    }
}

fn commonest(counts: &Counts, most: usize, at_least: usize) -> Vec<(&str, &Setting)> {
    let mut counts: Vec<_> = counts.iter().filter(|(_, count)| **count >= at_least).collect();
    counts.sort_by_key(|(_, count)| Reverse(**count));
    counts.into_iter().take(most).map(|((guard, setting), _)| (&**guard, setting)).collect()
}

impl Serialize for Suggestions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.lines().serialize(serializer)
    }
}
