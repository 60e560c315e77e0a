//! The policy `balanced`: after outside text, work inside the project goes on, and what leaves the
//! project or outlasts the conversation needs the owner's word.
//!
//! `project` says what is inside, and `files` which changes pass. `commands` judges each command of
//! a shell call, with `git`, `forge`, `packages` and `programs` for its kinds. `tools` judges other
//! calls. `scan` reads code, `written` finds what a call puts into files, and `running` what a
//! command would run of it. `private` labels a conversation that has read something private, and
//! `watch` keeps all that between events.

mod commands;
mod files;
mod forge;
mod git;
mod manifests;
mod orders;
mod packages;
mod private;
mod programs;
mod project;
mod running;
mod scan;
mod shape;
mod sites;
mod suspect;
mod tokens;
mod tools;
mod watch;
mod written;

use std::cell::OnceCell;

use hookgate_sdk::{Command, ToolCall};

pub use self::private::Private;
use self::project::Project;
pub use self::project::place;
pub use self::sites::is_local;
use self::suspect::Suspect;
pub use self::watch::{Sight, Watch};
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
