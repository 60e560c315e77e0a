//! What the agent has made in this session, and so may destroy again.

use std::cell::LazyCell;

use hookgate_sdk::project::is_within;
use hookgate_sdk::state::Scope;
use hookgate_sdk::{Access, Loss, Made, ToolCall};

const KEY: &str = "made";
/// Past this the oldest are forgotten, which can only cause a question.
const MAX_BYTES: usize = 32 << 10;

/// The kind of loss that would destroy a thing, and its name.
type Thing = (String, String);

pub struct Own {
    /// Read only if it is needed.
    earlier: LazyCell<Vec<Thing>>,
    in_call: Vec<Made>,
    /// Where the call moves files to. A folder that takes in other files is no longer all new.
    moved_to: Vec<String>,
}

impl Own {
    pub fn during(call: &ToolCall) -> Own {
        let moves = call.segments.iter().any(|segment| segment.has_tag("move"));
        let commands = if moves { call.commands() } else { Vec::new() };
        let paths = commands.into_iter().filter(|command| command.has_tag("move"));
        let paths = paths.flat_map(|command| command.paths);
        let written = paths.filter(|file| file.access() == Access::Write);
        let moved_to = written.map(|file| file.path).collect();
        Own { earlier: LazyCell::new(stored), in_call: call.made(), moved_to }
    }

    /// A file is known to be new only before the call runs.
    pub fn remember_files(&self) {
        let new =
            Vec::from_iter(self.in_call.iter().filter(|made| made.kind == "files").map(thing));
        if !new.is_empty() || !self.moved_to.is_empty() {
            store(self.earlier.iter().cloned().chain(new).filter(|(_, name)| !self.takes_in(name)));
        }
    }

    pub fn has_file(&self, path: &str, loss: &Loss) -> bool {
        !path.contains("..") && self.before(loss, "files").any(|own| is_within(path, own))
    }

    pub fn has_names(&self, loss: &Loss) -> bool {
        let kind = loss.kind.strip_prefix("remote-").unwrap_or(&loss.kind);
        let is_own =
            |name: &String| self.before(loss, kind).any(|own| own == name.trim_start_matches(':'));
        !loss.names.is_empty() && loss.names.iter().all(is_own)
    }

    /// What was made on this machine by earlier calls, and by this one before the loss.
    fn before(&self, loss: &Loss, kind: &str) -> impl Iterator<Item = &str> {
        let in_call = self.in_call.iter().filter(|made| made.position < loss.position);
        let earlier = self.earlier.iter().map(|(kind, name)| (kind, name));
        let all = earlier.chain(in_call.map(|made| (&made.kind, &made.name)));
        let all = all.filter(move |(own, _)| *own == kind && !loss.is_remote);
        all.map(|(_, name)| name.as_str()).filter(|name| !self.takes_in(name))
    }

    fn takes_in(&self, folder: &str) -> bool {
        self.moved_to.iter().any(|path| is_within(path, folder))
    }
}

/// A branch or a table is known to be new only once the command that creates it has succeeded.
pub fn remember_names(call: &ToolCall) {
    let made = call.made();
    let new = Vec::from_iter(made.iter().filter(|made| made.kind != "files").map(thing));
    if !new.is_empty() {
        store(stored().into_iter().chain(new));
    }
}

fn thing(made: &Made) -> Thing {
    (made.kind.clone(), made.name.clone())
}

fn stored() -> Vec<Thing> {
    Scope::Session.get(KEY).unwrap_or_default()
}

fn store(things: impl DoubleEndedIterator<Item = Thing>) {
    let mut kept: Vec<Thing> = Vec::new();
    let mut bytes = 0;
    for thing in things.rev() {
        if !kept.contains(&thing) {
            bytes += thing.0.len() + thing.1.len() + 8;
            if bytes > MAX_BYTES {
                break;
            }
            kept.push(thing);
        }
    }
    kept.reverse();
    Scope::Session.set(KEY, &kept);
}
