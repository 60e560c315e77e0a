//! The agents' files and markers, from each one's `conventions.toml`. All of them count whichever
//! agent sent the event: one agent can edit another's files, and relay its messages.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use crate::event::Role;

type Lists = BTreeMap<String, Vec<Value>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Conventions {
    pub paths: Lists,
    pub markers: Lists,
    pub prompt_roles: BTreeMap<String, Role>,
}

impl Conventions {
    pub fn join<'a>(files: impl Iterator<Item = &'a str>) -> Conventions {
        let mut all = Conventions::default();
        for file in files {
            let one: Conventions = toml::from_str(file).expect("built-in data");
            all.prompt_roles.extend(one.prompt_roles);
            for (joined, lists) in [(&mut all.paths, one.paths), (&mut all.markers, one.markers)] {
                lists
                    .into_iter()
                    .for_each(|(key, list)| joined.entry(key).or_default().extend(list));
            }
        }
        all
    }
}

/// The path pattern that matches exactly this folder, from `~` if it lies there.
pub fn folder_pattern(folder: &Path) -> String {
    let below_home = std::env::home_dir().and_then(|home| folder.strip_prefix(home).ok());
    let mut pattern = String::from(if below_home.is_some() { "~/" } else { "" });
    for character in below_home.unwrap_or(folder).to_string_lossy().chars() {
        pattern.extend("\\*?[".contains(character).then_some('\\'));
        pattern.push(character);
    }
    pattern.trim_end_matches('/').into()
}
