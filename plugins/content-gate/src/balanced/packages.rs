//! A package that the project does not have yet is somebody else's code.

use hookgate_sdk::Command;

use super::manifests::without_version;
use super::{Case, shape};
use crate::concern::Fault;
use crate::mention;

/// Subcommands that bring nothing new in, and those that name what to bring in.
const REMOVING: [&str; 6] = ["uninstall", "remove", "rm", "unlink", "lock", "sync"];
const ADDING: &str = "install add require get update upgrade reinstall tap package pub";
/// Options whose value is a file or a setting, and no package.
const SETTINGS: &str = "-r -c -F -w --requirement --constraint --python --group --extra --filter \
    --features --path --prefix --target --workspace --version --with --without --only --loglevel \
    --omit --include --cwd --extras";
const SYSTEM_WIDE: [&str; 4] = ["-g", "--global", "--system", "--user"];

impl Case<'_> {
    pub(super) fn is_package_command(&self, command: &Command) -> bool {
        (is_installer(command) && !self.wraps(command))
            || is_package_runner(command)
            || !added_for_the_run(command).is_empty()
    }

    pub(super) fn wraps(&self, command: &Command) -> bool {
        self.inner(command).is_some()
    }

    /// The command that this one runs.
    fn inner(&self, command: &Command) -> Option<&Command<'_>> {
        let at = self.commands.iter().position(|own| std::ptr::eq(own.segment, command.segment))?;
        self.commands.iter().find(|inner| inner.wrapper == Some(at))
    }

    pub(super) fn faults_of_package(&self, command: &Command) -> Vec<Fault> {
        let verb = command.name.get(1..).and_then(<[_]>::last).or(command.operands.first());
        let mut names = added_for_the_run(command);
        if is_package_runner(command) {
            // A tool that the catalogue knows is taken to be among the project's dependencies.
            let is_usual =
                |inner: &Command| inner.is_known && command.operands.first() == inner.name.first();
            let is_named = !names.is_empty() || self.inner(command).is_some_and(is_usual);
            names.extend(command.operands.first().filter(|_| !is_named).map(String::as_str));
        } else if verb.is_some_and(|verb| REMOVING.contains(&verb.as_str())) {
            let is_of_system = command.name.len() == 1
                || command.arguments.iter().any(|word| SYSTEM_WIDE.contains(&word.as_str()));
            return Vec::from_iter(is_of_system.then(|| Fault::Unfamiliar(shape::of(command))));
        } else if names.is_empty() {
            names = installed(command);
        }
        let names =
            names.into_iter().filter(|name| !name.starts_with(['.', '/'])).map(without_version);
        names
            .filter(|name| !self.is_package_named(name))
            .map(|name| Fault::Package(name.into()))
            .collect()
    }

    pub(super) fn is_package_named(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        let of_types = name.strip_prefix("@types/").unwrap_or(&name);
        let names = |prompt: &String| mention::names(prompt, "name", of_types);
        self.project.is_own(&name) || self.sources.request.recent().iter().any(names)
    }
}

/// A task's name can give the tag `install` too, as in `make install`.
fn is_installer(command: &Command) -> bool {
    let runs_tasks = ["runner", "build", "compute"].iter().any(|tag| command.has_tag(tag));
    let adds = || command.operands.iter().take(2).any(|word| word == "add" || word == "require");
    let is_task = || command.operands.first().is_some_and(|word| word == "run");
    command.is_known
        && match runs_tasks && !command.has_tag("network") {
            true => command.has_tag("runner") && command.name.len() == 1 && adds() && !is_task(),
            false => command.has_tag("install"),
        }
}

/// `docker exec` enters a container that is already there.
fn is_package_runner(command: &Command) -> bool {
    command.has_tag("runs-package") && !command.is("docker exec") && !command.is("podman exec")
}

/// The packages that a command fetches only to run something: `--with x`, `go run x@latest`.
fn added_for_the_run<'c>(command: &'c Command) -> Vec<&'c str> {
    let mut options = Vec::new();
    if command.has_tag("runs-package") && !command.is("docker") && !command.is("podman") {
        options = vec![(Some('p'), "package"), (None, "from"), (None, "with")];
    } else if command.has_tag("runner") && command.name.last().is_some_and(|word| word == "run") {
        options = vec![(None, "with")];
    }
    // The later words are those of what it runs.
    let own =
        || command.arguments.iter().take_while(|word| Some(*word) != command.operands.first());
    let given = options.iter().flat_map(|(letter, long)| command.values(*letter, long));
    let mut names: Vec<&str> =
        given.filter(|value| own().any(|word| word.ends_with(value))).collect();
    match Vec::from_iter(command.operands.iter().map(String::as_str))[..] {
        [name, ..] if command.is("pipx run") => names.push(name),
        ["pack", name, ..] if command.is("npm") => names.push(name),
        ["run", name, ..] if command.is("go") && name.contains('@') => names.push(name),
        ["run", name, ..] if command.is("deno") && name.contains(':') => names.push(name),
        _ => {}
    }
    names
}

/// The packages that an installer is given. With none, it installs what the project lists.
fn installed<'c>(command: &'c Command) -> Vec<&'c str> {
    let words = &command.arguments;
    let is_setting =
        |at: usize| at > 0 && SETTINGS.split(' ').any(|option| option == words[at - 1]);
    let operands =
        words.iter().enumerate().filter(|(at, word)| !word.starts_with('-') && !is_setting(*at));
    // An entry for a whole program leaves its subcommand among the operands.
    let is_verb =
        |word: &&str| command.name.last().is_none_or(|last| !is_adding(last)) && is_adding(word);
    operands.map(|(_, word)| word.as_str()).skip_while(is_verb).collect()
}

fn is_adding(word: &str) -> bool {
    ADDING.split(' ').any(|verb| verb == word)
}
