//! What must be known of an agent.

use hookgate_tools::{LazyTables, Program, ToolEntry};

use super::adapter::HookAdapter;
use super::history::History;
use super::setup::{Folder, Inspection, Integration, Launch, reinstall};
use crate::event::{Event, Hook};

pub struct AgentSpec {
    /// Its name in events and on the command line.
    pub name: &'static str,
    /// One line of help.
    pub about: &'static str,
    pub folder: Folder,
    /// The files that can switch its hooks off: absolute, or relative to its folder.
    pub registrations: &'static [&'static str],
    pub capabilities: Capabilities,
    /// What else guards cannot do at a hook, in the words that `doctor` prints.
    pub limitations: &'static [(Hook, &'static str)],
    pub tools: LazyTables<ToolEntry>,
    /// Its own command line.
    pub programs: LazyTables<Program>,
    /// The tool that runs the shell command in its argument `command`.
    pub shell_tool: &'static str,
    /// Arguments of its shell tool that do not change what a command does.
    pub incidental_arguments: &'static [&'static str],
    /// The files that steer it and the markers that it puts in messages, as TOML.
    pub conventions: &'static str,
    pub integration: &'static dyn Integration,
    /// Its past conversations, for `audit`.
    pub history: &'static dyn History,
    /// For an agent that starts `hookgate hook` at each event. Any other has a plugin.
    pub adapter: Option<&'static dyn HookAdapter>,
}

impl AgentSpec {
    /// What the agent's settings say about hookgate. A file that cannot be read is reported as a
    /// problem.
    pub fn inspect(&self, launch: &Launch) -> Inspection {
        let mut found = Inspection::default();
        if let Err(error) = self.integration.inspect(launch, &mut found) {
            let fix = format!("repair that file, then {}", reinstall(self.name));
            found.problem(format!("{error:#}"), fix);
        }
        found
    }

    pub(super) fn for_catalogue(&'static self) -> hookgate_tools::Agent {
        hookgate_tools::Agent {
            name: self.name,
            tools: &self.tools,
            programs: &self.programs,
            folder: self.folder.name,
            folder_variable: self.folder.variable,
            registrations: self.registrations,
        }
    }
}

/// What an agent can do with an outcome.
pub struct Capabilities {
    /// It can put a question about a call to the user.
    pub ask: bool,
    /// It can start a new turn.
    pub resume: bool,
    /// It has a command hook. Without one, commands arrive as prompts.
    pub commands: bool,
    /// It supplies its own heartbeat instructions.
    pub own_heartbeat: bool,
    /// How often it sends the model back in one run.
    pub retries: u32,
    /// The hooks whose new text it applies.
    pub rewrites: &'static [Hook],
}

impl Capabilities {
    /// Whether a question about this event would reach a person.
    pub fn can_ask(&self, event: &Event) -> bool {
        event.can_ask.unwrap_or(self.ask) && event.is_attended()
    }
}
