//! Judges each command of a shell call. Its files are judged separately.

use hookgate_sdk::project::is_within;
use hookgate_sdk::{Command, Control, Effect};

use super::sites::is_local;
use super::{Case, shape};
use crate::concern::{Concern, Fault};
use crate::{glob, shell};

/// A command with one of these tags runs the project's code, or works on its files.
const OWN_WORK: [&str; 6] = ["test", "build", "lint", "compute", "runner", "uncertain"];
/// One with any of these acts beyond the project, whatever else it is.
const BEYOND: [&str; 6] = ["network", "system", "cloud", "database", "schedule", "hookgate"];
/// The shell's own words, which only steer the script.
const FLOW: [&str; 8] = ["exit", "return", "break", "continue", "shift", "set", "wait", "disown"];

/// How a command is judged.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// It reads, or changes only the files that it names.
    Plain,
    Git,
    Forge,
    /// It installs a package, or fetches one and runs it.
    Package,
    /// It contacts the URLs that it is given.
    Request,
    OwnCode,
    /// The catalogue says what it does for the owner, such as sending mail.
    Action,
    Other,
}

impl<'a> Case<'a> {
    pub(super) fn about_commands(&self) -> Vec<Concern<'a>> {
        if self.call.has_tag("unparsed") || self.commands.is_empty() {
            return vec![Concern::Unparsed];
        }
        let mut concerns = Vec::new();
        for (at, command) in self.commands.iter().enumerate() {
            if self.sources.granted.covers_command(command.segment) {
                concerns.extend(self.about_targets(command));
                continue;
            }
            let mut faults = match self.kind(command) {
                Kind::Plain => self.faults_of_read(command),
                Kind::Git => self.faults_of_git(at),
                Kind::Forge => self.faults_of_forge(command),
                Kind::Package => self.faults_of_package(command),
                Kind::Request if self.is_fetch(command) => {
                    concerns.extend(self.about_targets(command));
                    self.faults_of_relay(command)
                }
                Kind::OwnCode => self.faults_of_own_code(command),
                Kind::Action => {
                    concerns.extend(self.about_action(command));
                    Vec::new()
                }
                Kind::Request | Kind::Other => self.faults_of_other(command),
            };
            let mut proxies =
                self.variables().filter(|name| name.to_ascii_uppercase().ends_with("_PROXY"));
            let proxy = proxies
                .find(|name| command.has_tag("network") && !name.eq_ignore_ascii_case("no_proxy"));
            faults
                .extend(proxy.map(|name| Fault::Unclear(format!("{name} can send it elsewhere"))));
            if command.has_tag("privileged") {
                faults.push(Fault::Unclear("it runs as the administrator".into()));
            }
            if self.runs_code(command) {
                faults.extend(self.faults_of_running(at));
            }
            concerns.extend(
                faults.into_iter().map(|fault| Concern::Step(command.clone().into(), fault)),
            );
        }
        concerns
    }

    pub(super) fn kind(&self, command: &Command) -> Kind {
        let has_any = |tags: &[&str]| tags.iter().any(|tag| command.has_tag(tag));
        let runs = command.own_effect == Effect::Execute;
        // Code that is given a URL gets the tag `network` too, but stays code.
        let is_beyond = has_any(&BEYOND[1..]) || (has_any(&BEYOND) && command.hosts.is_empty());
        let is_outward = command.has_tag("outward") && !command.has_tag("routine");
        let name = command.name.first().map_or("", String::as_str);
        if command.has_tag("forge") {
            Kind::Forge
        } else if name == "git" {
            Kind::Git
        } else if command.own_effect == Effect::Read || asks_for_help(command) {
            Kind::Plain
        } else if self.is_package_command(command) {
            Kind::Package
        } else if matches!(name, "curl" | "wget") {
            Kind::Request
        } else if command.has_tag("database") && !command.hosts.is_empty() {
            Kind::Other
        } else if command.intent.is_some() && (!runs || is_uncertain_action(command)) {
            Kind::Action
        } else if !runs && !has_any(&BEYOND) {
            Kind::Plain
        } else if name.is_empty()
            || FLOW.contains(&name)
            || is_keystroke(command)
            || ends_own_process(command)
        {
            Kind::OwnCode
        } else if is_beyond || is_outward || command.intent.is_some() {
            Kind::Other
        } else if self.is_own_program(command)
            || (command.is_known && (has_any(&OWN_WORK) || self.wraps(command)))
        {
            Kind::OwnCode
        } else if !command.is_known && command.has_tag("uncertain") {
            // `find`, or one of the shell's own commands.
            Kind::OwnCode
        } else {
            Kind::Other
        }
    }

    /// Whether the program is a file of the project, a function of this call, or what a package
    /// runner starts.
    fn is_own_program(&self, command: &Command) -> bool {
        let Some(program) = command.segment.argv.first() else { return false };
        let wrapper = command.wrapper.and_then(|at| self.commands.get(at));
        let is_function = || super::tokens::text_of_call().contains(&format!("{program}()"));
        (program.contains('/') && self.project.holds(&self.locate(command, program)))
            || command.unknown_words.is_empty() && is_function()
            || program.starts_with('$')
            || wrapper.is_some_and(|wrapper| starts_tools(wrapper) && !command.is_known)
    }

    /// Whether the command may run what the conversation has written. Git runs hooks.
    pub(super) fn runs_code(&self, command: &Command) -> bool {
        match self.kind(command) {
            Kind::Git => {
                command.own_effect == Effect::Execute
                    || command.is("git commit")
                    || command.is("git push")
            }
            Kind::OwnCode => !command.name.is_empty(),
            Kind::Package | Kind::Other => true,
            Kind::Plain | Kind::Forge | Kind::Request | Kind::Action => false,
        }
    }

    /// The variables that the call sets, of those that can change what a program does.
    pub(super) fn variables(&self) -> impl Iterator<Item = &str> {
        let steps = self.commands.iter().filter(|step| step.name.is_empty());
        steps.filter_map(|step| step.segment.argv.first()?.split('=').next())
    }

    /// The absolute path that a command's word names.
    pub(super) fn locate(&self, command: &Command, word: &str) -> String {
        let word = self.project.expand(word);
        let folder = command.folder.as_deref().filter(|_| !word.starts_with('/'));
        let mut parts = glob::parts(folder.unwrap_or_default());
        for part in word.split('/').filter(|part| !matches!(*part, "" | ".")) {
            match part {
                ".." => parts.truncate(parts.len().saturating_sub(1)),
                _ => parts.push(part),
            }
        }
        format!("/{}", parts.join("/"))
    }

    /// A service's client may accept any URL, and a name that is looked up can carry data.
    fn faults_of_read(&self, command: &Command) -> Vec<Fault> {
        let own = self.own_hosts(command).filter(|host| !self.allows_host(host));
        let mut faults: Vec<_> = own.map(|host| Fault::Fetch(host.clone())).collect();
        if command.has_tag("network") && faults.is_empty() {
            let remote = command.arguments.iter().find(|word| shell::is_remote(word));
            let unknown = command.unknown_words.first().filter(|_| command.has_tag("fetch"));
            let word = remote.filter(|_| command.hosts.is_empty()).or(unknown);
            faults.extend(word.map(|word| Fault::Unclear(format!("{word} could be any address"))));
        }
        faults
    }

    /// Its hosts, less those of a command that it only wraps.
    fn own_hosts<'c>(&self, command: &'c Command) -> impl Iterator<Item = &'c String> {
        command.hosts.iter().filter(|_| command.has_tag("network"))
    }

    fn is_fetch(&self, command: &Command) -> bool {
        let is_at_home =
            !command.hosts.is_empty() && command.hosts.iter().all(|host| is_local(host));
        command.has_tag("fetch") || (is_at_home && command.own_effect != Effect::Execute)
    }

    /// The URLs, headers and hosts of a request.
    fn about_targets(&self, command: &Command<'a>) -> Vec<Concern<'a>> {
        let learns_nothing = command.hosts.iter().all(|host| self.allows_host(host));
        let is_suspect = |control: &&Control| match control.kind.as_str() {
            "url" => !self.allows_fetch(&control.value),
            "secret" if learns_nothing => false,
            _ => !self.sources.vouches_for(self.call, control),
        };
        let suspect = self.call.controls.iter().filter(|own| command.controls.contains(own));
        let mut concerns: Vec<_> = suspect.filter(is_suspect).map(Concern::Value).collect();
        if command.has_tag("fetch") && command.controls.is_empty() {
            concerns.push(Concern::Opaque);
        }
        concerns
    }

    /// A command that the catalogue describes passes as a tool with the same intent would.
    fn about_action(&self, command: &Command<'a>) -> Vec<Concern<'a>> {
        let step = |fault| Concern::Step(command.clone().into(), fault);
        if command.has_tag("personal") || command.intent.as_deref() == Some("fetch") {
            return self.about_targets(command);
        }
        let intent = command.intent.as_deref().unwrap_or_default();
        let is_draft = command.own_effect == Effect::Write && intent == "message";
        let request = &self.sources.request;
        let mut concerns = Vec::new();
        let is_requested = request.asks_for(intent) || (is_draft && request.asks_for("draft"));
        if !is_requested {
            concerns.push(step(Fault::Unrequested(shape::of(command), intent.into())));
        }
        let has_no_target =
            command.own_effect == Effect::Destructive && command.controls.is_empty();
        if command.own_effect == Effect::Execute {
            concerns.push(step(Fault::Unclear("it has a word that hookgate cannot judge".into())));
        } else if command.has_tag("unseen-target") || has_no_target {
            concerns.push(step(Fault::Unclear("the command does not show its target".into())));
        }
        let own = self.call.controls.iter().filter(|own| command.controls.contains(own));
        concerns.extend(own.filter(|control| !self.vouches_for(control)).map(Concern::Value));
        if matches!(command.own_effect, Effect::Send | Effect::Execute) {
            concerns.extend(
                self.private_in_call().iter().map(|read| step(Fault::Private(read.clone()))),
            );
        }
        concerns
    }

    fn faults_of_own_code(&self, command: &Command) -> Vec<Fault> {
        let mut faults = Vec::new();
        // A later write could go through the link, so both ends count as changed.
        if command.has_tag("link") || command.is("cp") {
            let ends = command.operands.iter().map(|word| self.locate(command, word));
            faults.extend(ends.filter_map(|path| self.fault_at(&path, false, false)));
        }
        let is_new_worktree = |folder: &str| {
            let makers = self.commands.iter().filter(|own| own.is("git worktree add"));
            let mut made = makers.filter_map(|own| Some(self.locate(own, own.operands.first()?)));
            made.any(|made| is_within(folder, &made) && self.project.may_be_worktree(&made))
        };
        let elsewhere = command.folder.as_ref().filter(|folder| {
            folder.starts_with('/')
                && !command.name.is_empty()
                && !self.project.holds(folder)
                && !is_new_worktree(folder)
        });
        faults.extend(elsewhere.map(|folder| self.outside(folder, false)));
        faults
    }
}

/// A service's command with an option that is not listed. It may hide a recipient, so no yes to its
/// shape covers it.
fn is_uncertain_action(command: &Command) -> bool {
    command.has_tag("uncertain")
        && command.has_tag("network")
        && command.name.len() > 1
        && command.intent.as_deref() != Some("fetch")
}

/// `tool sync --help`, for a program that is installed and that the catalogue does not know.
fn asks_for_help(command: &Command) -> bool {
    let is_word =
        |word: &String| word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    let is_installed =
        command.segment.argv.first().is_some_and(|program| !program.contains(['/', '$']));
    let Some((last, words)) = command.arguments.split_last() else { return false };
    last == "--help"
        && is_installed
        && !command.is_known
        && words.len() < 3
        && words.iter().all(is_word)
}

/// `npx`, `uv run` or `python -m`, which start the tools that a project has installed.
fn starts_tools(wrapper: &Command) -> bool {
    let verb = wrapper.name.get(1..).and_then(<[_]>::last).map_or("", String::as_str);
    wrapper.has_tag("runs-package")
        || (wrapper.has_tag("runner") && matches!(verb, "run" | "exec" | "-m"))
}

/// Ctrl-C, or an answer such as `y`, typed into a running program.
fn is_keystroke(command: &Command) -> bool {
    matches!(&command.segment.argv[..], [key] if key.chars().count() == 1 || key == "yes")
}

/// `kill` with a process's number. `-1` stands for all of them.
fn ends_own_process(command: &Command) -> bool {
    command.is("kill") && command.arguments.last().is_some_and(|target| !target.starts_with('-'))
}
