//! Adapter state: what one `hook` process must tell the next about the agent's side of a session.
//! It is a small file for each session, so that most calls pay for only one read.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::home::{Home, open_private, write_private};

const IDLE_LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AdapterState {
    /// For a fork, the session whose state it shares.
    pub root: Option<String>,
    /// This is a fork whose parent is not known yet.
    pub orphan: bool,
    /// The prompt that came while the parent was unknown, to be repeated in the parent's ledger.
    pub orphan_prompt: Option<String>,
    /// For an agent that does not name the model with a prompt.
    pub model: Option<String>,
    /// For an agent that states the workspace only with a prompt.
    pub workspace: Option<String>,
    /// The last turn whose prompt the guards have seen.
    pub turn: Option<String>,
    /// The latest subagents that were given the stable sections when they started.
    pub briefed: Vec<String>,
    /// The background tasks that were running at the last answer.
    pub running: BTreeSet<String>,
    /// Those that were already running at the owner's last prompt, such as a server.
    pub left_running: BTreeSet<String>,
    /// The stable sections that the model has been given, by id.
    pub stable: BTreeMap<String, String>,
    /// Digests of prompts that the model has scheduled for itself.
    pub scheduled: BTreeSet<String>,
    /// How many bytes of each transcript have been looked through for calls that fired no hook.
    pub searched: BTreeMap<String, u64>,
    /// By transcript, the folders that the user has added.
    pub folders: BTreeMap<String, AddedFolders>,
    /// Warnings from a hook whose reply the agent ignores, kept for the next hook that can show
    /// them.
    pub warnings: Vec<String>,
}

/// What the first `read` bytes of a transcript last say of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AddedFolders {
    pub read: u64,
    pub folders: Option<Vec<String>>,
}

pub fn digest(text: &str) -> String {
    crate::text::digest(&[text.trim()])
}

/// The states of one agent's sessions. Their folder keeps its released name, `memos`.
pub struct StateFiles(PathBuf);

impl StateFiles {
    pub fn of(agent: &str, home: &Home) -> Self {
        StateFiles(home.state.join("memos").join(agent))
    }

    fn path(&self, session: &str) -> PathBuf {
        self.0.join(digest(session))
    }

    pub fn read(&self, session: &str) -> AdapterState {
        read(&self.path(session))
    }

    /// Changes a state under a lock, since hooks of one session run in parallel.
    pub fn update(&self, session: &str, change: impl FnOnce(&mut AdapterState)) -> Result<()> {
        let lock = open_private(&self.0.with_extension("lock"))?;
        lock.lock()?;
        let mut state = self.read(session);
        change(&mut state);
        write_private(&self.path(session), &serde_json::to_vec(&state)?)
    }

    /// Removes states that have long been idle, except those that a verdict can depend on.
    pub fn expire(&self) {
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let idle = entry.metadata().ok().and_then(|file| file.modified().ok()?.elapsed().ok());
            if idle.is_some_and(|idle| idle > IDLE_LIFETIME) {
                let state = read(&entry.path());
                if state.root.is_none() && !state.orphan && state.scheduled.is_empty() {
                    let _ = fs::remove_file(entry.path());
                }
            }
        }
    }
}

fn read(path: &Path) -> AdapterState {
    fs::read(path).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}
