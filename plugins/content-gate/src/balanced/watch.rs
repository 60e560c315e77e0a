//! What the policy keeps about one conversation.
//!
//! Only the event shows a call's details, and only the ledger shows whether it ran. So what a call
//! would change is noted when it is judged, and settled when the ledger has its end.

use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::{Access, Role, Status, ToolCall, context, credentials, project};
use serde::{Deserialize, Serialize};

use super::suspect::Suspect;
use super::{Case, Private, Project, git};
use crate::concern::Concern;
use crate::question::shorten;
use crate::settings::Settings;

const MAX_SUSPECTS: usize = 40;
const MAX_NAMES: usize = 20;
/// Of a result, which agents cut well before this.
const MAX_LINES: usize = 5000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    pub private: Vec<Private>,
    /// What has been written since the outside text.
    suspects: Vec<Suspect>,
    /// What the last judged call added, in case it does not run.
    undo: Option<Undo>,
    /// The host that the browser was last sent to.
    pub page: Option<String>,
    pub worktrees: Vec<String>,
    /// The numbers of the pull requests that this conversation has opened.
    pub own_requests: Vec<String>,
    pub branch_when_asked: Option<String>,
    /// The branch that this turn has last checked out.
    pub switched_to: Option<String>,
    /// The revision of the prompt that those two are about.
    prompt: u64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Undo {
    /// The call's position, once the ledger has it.
    position: Option<u64>,
    private: Vec<Private>,
    suspects: Vec<Suspect>,
}

/// How the gate comes to read a ledger entry.
#[derive(Clone, Copy, PartialEq)]
pub enum Sight {
    /// For the first time, after judging its call.
    Judged,
    /// For the first time, and without its event, as after a pause.
    Missed,
    /// Because it has changed.
    Again,
}

impl Case<'_> {
    /// The watch as it stands once this call has run.
    pub fn watch_after(&self, is_tainted: bool) -> Watch {
        let mut watch = self.watch.clone();
        let mut added = Vec::new();
        if is_tainted || self.call.external {
            added.extend(self.written().iter().cloned());
            added.extend(self.moved());
            added.retain(|suspect| !watch.has(suspect));
        }
        if watch.suspects.len() + added.len() > MAX_SUSPECTS {
            let is_given = self.sources.session.permits.lookup(self.sources.settings);
            let is_open = |suspect: &Suspect| {
                !Concern::Tool(suspect.clone().fault())
                    .permit(self.call)
                    .is_some_and(|own| is_given(&own))
            };
            watch.suspects.retain(is_open);
        }
        if self.call.has_tag("browser") && self.call.has_tag("fetch") {
            watch.page = self.call.hosts.first().map(|host| shorten(host, 254));
        }
        let mut private = self.private_in_call().to_vec();
        private.retain(|own| !watch.private.contains(own));
        if !added.is_empty() || !private.is_empty() {
            watch.undo =
                Some(Undo { position: None, private: private.clone(), suspects: added.clone() });
        }
        private.into_iter().for_each(|own| watch.label(own));
        added.into_iter().for_each(|suspect| watch.add(suspect));
        for command in &self.commands {
            watch.switched_to =
                git::switch_of(command).map(|name| shorten(&name, 200)).or(watch.switched_to);
            let made = command.operands.first().filter(|_| command.is("git worktree add"));
            let made = made.map(|folder| self.locate(command, folder));
            let is_new = |folder: &String| self.project.may_be_worktree(folder);
            made.filter(is_new).into_iter().for_each(|folder| keep(&mut watch.worktrees, folder));
        }
        watch
    }
}

impl Watch {
    pub fn suspects(&self) -> impl Iterator<Item = &Suspect> {
        self.suspects.iter()
    }

    fn has(&self, suspect: &Suspect) -> bool {
        self.suspects().any(|own| {
            own.what == suspect.what
                && (!own.is_dormant || suspect.is_dormant && own.file == suspect.file)
        })
    }

    /// When the list is full a dormant one goes first. Otherwise the last place stands for all that
    /// does not fit.
    fn add(&mut self, suspect: Suspect) {
        if self.suspects.len() < MAX_SUSPECTS {
            self.suspects.push(suspect);
        } else if let Some(dormant) = self.suspects.iter().position(|own| own.is_dormant) {
            self.suspects.remove(dormant);
            self.suspects.push(suspect);
        } else if let Some(last) = self.suspects.last_mut().filter(|_| !suspect.is_dormant) {
            *last = Suspect::unread("", &format!("{} {}", last.what, suspect.what));
        }
    }

    /// Past the limit, one label for which no yes counts twice stands for the rest.
    fn label(&mut self, private: Private) {
        let private =
            if self.private.len() < MAX_NAMES { private } else { Private::secret("much else") };
        if !self.private.contains(&private) {
            self.private.push(private);
        }
    }

    /// For history that the policy has not seen. Missing evidence is no reason to let code run.
    pub fn assume_the_worst(&mut self, is_tainted: bool) {
        self.label(Private::other("whatever came before the gate watched"));
        let unread = Suspect::earlier();
        if is_tainted && !self.has(&unread) {
            self.add(unread);
        }
    }

    pub fn clear(&mut self) {
        self.suspects.clear();
    }

    pub fn read_call(&mut self, settings: &Settings, call: &Call, sight: Sight, is_tainted: bool) {
        if let Some(undo) = self.undo.as_mut().filter(|_| sight == Sight::Judged) {
            undo.position.get_or_insert(call.position);
        }
        let has_ended = |undo: &mut Undo| {
            undo.position == Some(call.position) && call.status() != Status::Pending
        };
        if let Some(undo) = self.undo.take_if(has_ended).filter(|_| !call.may_have_run()) {
            self.private.retain(|own| !undo.private.contains(own));
            self.suspects.retain(|suspect| !undo.suspects.contains(suspect));
        }
        if sight == Sight::Missed && call.may_have_run() {
            let read = Project::new(settings, self).private_reads(settings, &call.facts, Vec::new);
            read.into_iter().for_each(|own| self.label(own));
            let changes = call.facts.paths.iter().any(|file| file.access() == Access::Write);
            // The calls of one turn are one gap.
            let unread = Suspect::unread("", &self.prompt.to_string());
            if is_tainted && changes && !self.has(&unread) {
                self.add(unread);
            }
        }
    }

    pub fn read_prompt(&mut self) {
        let Some(prompt) = ledger::prompt().filter(|_| context::role() != Role::Agent) else {
            return;
        };
        if prompt.revision != self.prompt {
            self.prompt = prompt.revision;
            self.branch_when_asked = project::repository().and_then(|found| found.branch);
            self.switched_to = None;
        }
    }

    pub fn read_result(&mut self, call: &ToolCall, text: &str) {
        if call.has_tag("file-search") {
            // A search of a folder shows lines of files that the call does not name.
            let mut files =
                text.lines().take(MAX_LINES).filter_map(|line| Some(line.split_once(':')?.0));
            let found = files.find(|file| !file.contains(' ') && credentials::is_file(file));
            found.into_iter().for_each(|file| self.label(Private::secret(file)));
        }
        // A forge answers a new pull request with its URL.
        let opens = |argv: &[String]| matches!(argv, [_, noun, verb, ..] if verb == "create" && noun != "issue");
        let mut clients = call.segments.iter().filter(|segment| segment.has_tag("forge"));
        // Any other client's output could hold an outsider's link.
        if clients.next().is_some_and(|segment| opens(&segment.argv)) && clients.next().is_none() {
            let last = text
                .split_whitespace()
                .rfind(|word| word.contains("/pull/") || word.contains("/merge_requests/"));
            let number = last
                .and_then(|url| url.rsplit('/').next())
                .filter(|number| number.parse::<u32>().is_ok());
            number.into_iter().for_each(|number| keep(&mut self.own_requests, number.into()));
        }
    }
}

fn keep(names: &mut Vec<String>, name: String) {
    names.retain(|own| *own != name);
    names.push(name);
    names.drain(..names.len().saturating_sub(MAX_NAMES));
}
