//! Which layer a guard belongs to, and where each of its keys was set.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Layer {
    Managed,
    #[default]
    User,
    Repository,
}

impl Layer {
    pub fn as_str(self) -> &'static str {
        match self {
            Layer::Managed => "managed",
            Layer::User => "user",
            Layer::Repository => "repository",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub layer: Layer,
    /// By key, such as `mode` or `settings.policy`: the layers and the bundle that gave its value.
    /// A key that is not here has the guard's own default.
    pub keys: BTreeMap<String, Vec<String>>,
}

impl Provenance {
    /// Records that `source` replaced the key's value.
    pub fn set(&mut self, key: &str, source: &str) {
        self.keys.insert(key.into(), vec![source.into()]);
    }

    /// Records that `source` added to the key's value.
    pub fn add(&mut self, key: &str, source: &str) {
        self.keys.entry(key.into()).or_default().push(source.into());
    }
}
