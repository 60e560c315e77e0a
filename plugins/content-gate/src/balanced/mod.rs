//! The policy `balanced`: after outside text, work inside the project goes on, and what leaves the
//! project or outlasts the conversation needs the owner's word.
//!
//! `project` says what is inside, and `files` which changes pass. `commands` judges each command of
//! a shell call, with `git`, `forge` and `packages` for those programs. `tools` judges other calls
//! as `provenance` does. `written` reads the code that a call writes, and `private` labels the
//! conversation once it has read something private. `watch` keeps all that between events.

mod commands;
mod files;
mod forge;
mod git;
mod orders;
mod packages;
mod private;
mod project;
mod shape;
mod sites;
mod tools;
mod watch;
mod written;

use std::cell::OnceCell;

use hookgate_sdk::{Command, ToolCall};

pub use self::private::Private;
use self::project::Project;
pub use self::project::place;
pub use self::sites::is_local;
pub use self::watch::{Sight, Watch};
use self::written::Suspect;
use crate::concern::Concern;
use crate::settings::Settings;
use crate::taint::Session;
use crate::vouch::TrustSources;

/// What is known while one call is judged.
pub struct Case<'a> {
    call: &'a ToolCall,
    commands: Vec<Command<'a>>,
    project: Project<'a>,
    sources: TrustSources<'a>,
    watch: &'a Watch,
    written: OnceCell<Vec<Suspect>>,
    private: OnceCell<Vec<Private>>,
}

impl<'a> Case<'a> {
    pub fn new(settings: &'a Settings, session: &'a Session, call: &'a ToolCall) -> Self {
        Case {
            call,
            commands: call.commands(),
            project: Project::new(settings, &session.watch),
            sources: TrustSources::new(settings, session, call),
            watch: &session.watch,
            written: OnceCell::new(),
            private: OnceCell::new(),
        }
    }

    /// Every concern about the call, whether or not the owner has said yes to it before.
    pub fn concerns(&self) -> Vec<Concern<'a>> {
        let is_shell = self.call.has_tag("shell") || !self.call.segments.is_empty();
        let mut concerns = if is_shell { self.about_commands() } else { self.about_tool() };
        concerns.extend(self.about_files());
        concerns
    }
}
