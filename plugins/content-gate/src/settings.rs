//! What the owner can set. Lists extend the built-in ones.

use std::collections::BTreeMap;

use hookgate_sdk::settings;
use serde::{Deserialize, Serialize};

use crate::grants::Grant;
use crate::{glob, path_patterns};

#[settings]
#[derive(Default)]
pub struct Settings {
    pub policy: Policy,
    pub action: Action,
    /// Hosts whose pages do not taint, and may be fetched freely.
    pub trusted_hosts: Vec<String>,
    /// Hosts that may be fetched freely, though their pages taint.
    pub reference_hosts: Vec<String>,
    /// Addresses that nobody needs to vouch for, such as the owner's own.
    pub trusted_recipients: Vec<String>,
    /// Files that taint when read.
    pub untrusted_paths: Vec<String>,
    /// Files that steer an agent or run by themselves.
    pub protected_paths: Vec<String>,
    /// Memory notes.
    pub memory_paths: Vec<String>,
    /// Text with which the agent opens external content inside a prompt.
    pub external_markers: Vec<String>,
    /// Whether even a named practitioner's message taints.
    pub practitioners_taint: bool,
    /// More request verbs, by intent.
    pub intents: BTreeMap<String, Vec<String>>,
    /// Folders that belong to the project, wherever the agent runs.
    pub project_paths: Vec<String>,
    /// What is always allowed, in the words of the questions.
    pub allow: Vec<String>,
    pub grants: Vec<Grant>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    #[default]
    Balanced,
    Provenance,
    Strict,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    #[default]
    Ask,
    Deny,
}

impl Settings {
    pub fn validate(&self) -> Result<(), String> {
        let granted = self.grants.iter().flat_map(|grant| &grant.hosts).filter(|host| *host != "*");
        let mut hosts = self.trusted_hosts.iter().chain(&self.reference_hosts).chain(granted);
        if let Some(host) = hosts.find(|host| !glob::is_host_pattern(host)) {
            return Err(format!("`{host}` is no host: write `example.com` or `*.example.com`"));
        }
        let paths = [
            ("untrusted_paths", &self.untrusted_paths),
            ("protected_paths", &self.protected_paths),
            ("memory_paths", &self.memory_paths),
        ];
        if paths
            .iter()
            .map(|(_, patterns)| *patterns)
            .chain([&self.external_markers, &self.allow])
            .chain(self.intents.values())
            .flatten()
            .any(|item| item.trim().is_empty())
        {
            return Err("a path, marker or verb is empty, and would match everything".into());
        }
        for (name, patterns) in paths {
            path_patterns::check(patterns).map_err(|fault| format!("in `{name}`, {fault}"))?;
        }
        let is_folder = |path: &&String| path.starts_with('/') || path.starts_with("~/");
        if let Some(path) =
            self.project_paths.iter().find(|path| !is_folder(path) || path.contains('*'))
        {
            return Err(format!(
                "in `project_paths`, `{path}` is no folder: start from `/` or `~/`"
            ));
        }
        for (name, is_set) in
            [("grants", !self.grants.is_empty()), ("allow", !self.allow.is_empty())]
        {
            if self.policy == Policy::Strict && is_set {
                return Err(format!(
                    "the strict policy honours no `{name}`: remove one or the other"
                ));
            }
        }
        self.grants.iter().try_for_each(Grant::validate)
    }
}
