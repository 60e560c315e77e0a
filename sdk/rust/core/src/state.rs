//! Typed values that outlive the call.
//!
//! ```
//! # extern crate hookgate_sdk_core as hookgate_sdk;
//! use hookgate_sdk::state::{self, Scope};
//!
//! let turns = Scope::Session.get::<u32>("turns").unwrap_or(0) + 1;
//! Scope::Session.set("turns", &turns);
//! assert_eq!(Scope::Session.get("turns"), Some(1));
//! assert_eq!(state::fact::<String>("mode-classifier.mode"), None);
//! ```

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use crate::bindings::wit::state::Scope;
use crate::host;

fn encode<T: Serialize + ?Sized>(value: &T) -> String {
    serde_json::to_string(value).expect("state is JSON")
}

impl Scope {
    /// One of this guard's own values.
    ///
    /// # Panics
    /// If the stored value is no `T`. Reading it as absent could silently switch a guard off;
    /// raise [`STATE_VERSION`](crate::Guard::STATE_VERSION) when state changes shape.
    pub fn get<T: DeserializeOwned>(self, key: &str) -> Option<T> {
        let value = serde_json::from_str(&host::get(self, key)?);
        Some(value.unwrap_or_else(|error| panic!("state `{key}` has another shape: {error}")))
    }

    /// Writes a private value.
    pub fn set<T: Serialize + ?Sized>(self, key: &str, value: &T) {
        host::set(self, key, Some(&encode(value)));
    }

    /// Removes a value or a fact.
    pub fn remove(self, key: &str) {
        host::set(self, key, None);
    }

    /// This guard's keys, sorted.
    pub fn keys(self) -> Vec<String> {
        host::keys(self)
    }

    /// Writes a value that every guard can read as the fact `GUARD.KEY`.
    pub fn publish<T: Serialize + ?Sized>(self, key: &str, value: &T) {
        host::publish(self, key, &encode(value));
    }
}

/// A fact such as `mode-classifier.mode`, if it is published and is a `T`.
pub fn fact<T: DeserializeOwned>(name: &str) -> Option<T> {
    serde_json::from_str(&host::fact(name)?).ok()
}
