//! What the host tells the catalogue: its agents, and what belongs to hookgate itself.

use std::path::PathBuf;

use crate::entry::ToolEntry;
use crate::program::Program;
use crate::tables::LazyTables;

/// What the catalogue needs to know of one agent.
pub struct Agent {
    /// Its name in events.
    pub name: &'static str,
    /// Its own tools.
    pub tools: &'static LazyTables<ToolEntry>,
    /// Its own command line.
    pub programs: &'static LazyTables<Program>,
    /// Its settings folder, in a home folder or a project.
    pub folder: &'static str,
    /// The environment variable that moves that folder.
    pub folder_variable: &'static str,
    /// The files that can switch its hooks off: absolute, or relative to its folder.
    pub registrations: &'static [&'static str],
}

/// What a catalogue needs from its host.
pub struct Environment {
    /// An agent that is not listed gets the tools of the first.
    pub agents: Vec<Agent>,
    /// What `~` stands for.
    pub home: Option<String>,
    /// hookgate's config, state and guards.
    pub own_paths: Vec<PathBuf>,
    /// Where an agent really writes its plans in a workspace, if its settings can move that.
    pub plan_folder: fn(agent: &str, workspace: Option<&str>) -> Option<String>,
    /// Whether a message to an agent would run one of the owner's commands.
    pub is_owner_command: Box<dyn Fn(&str) -> bool + Send + Sync>,
}
