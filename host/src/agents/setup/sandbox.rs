//! The agent's own sandbox. hookgate judges calls, and cannot stop what the code in them does.

use serde::Serialize;

use crate::event::words;

words! {
    /// Later values are safer.
    State {
        /// Commands run as the user.
        Off = "off",
        /// The agent's settings cannot be read.
        Unknown = "unknown",
        /// Commands can still reach the network, or only some are confined.
        Partial = "partial",
        /// Commands are confined.
        On = "on",
    }
}

#[derive(Debug, Serialize)]
pub struct Sandbox {
    pub state: State,
    /// The setting that decides it.
    pub cause: String,
    pub fix: Option<String>,
}

impl Sandbox {
    pub fn on(cause: impl Into<String>) -> Self {
        Sandbox { state: State::On, cause: cause.into(), fix: None }
    }

    pub fn weak(state: State, cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Sandbox { state, cause: cause.into(), fix: Some(fix.into()) }
    }

    /// The weakest of several profiles' or agents'.
    pub fn weakest(all: Vec<Sandbox>) -> Self {
        let weakest = all.into_iter().min_by_key(|sandbox| sandbox.state);
        weakest.unwrap_or(Sandbox {
            state: State::Unknown,
            cause: "it has no settings".into(),
            fix: None,
        })
    }
}
