//! The agents' files and markers, from each one's `conventions.toml`. All of them count whichever
//! agent sent the event: one agent can edit another's files, and relay its messages.

use std::collections::BTreeMap;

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
