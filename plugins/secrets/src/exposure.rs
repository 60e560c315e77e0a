//! What a call does with credentials. A program that only uses its own key exposes nothing.

use std::path::Path;

use hookgate_sdk::{
    Access, Command, Effect, Objection, PathUse, ToolCall, context, credentials, project,
};

use crate::{COMMITTED, COPIED, OVERWRITTEN, READ, SENT, Secrets, WRITTEN, output};

/// Parts of the names of options that give a program its own key or settings.
const OWN_KEY_OPTIONS: [&str; 8] =
    ["key", "cert", "cred", "identity", "netrc", "env", "config", "cookie"];
/// Parts of the names of files whose lines are `NAME=VALUE`.
const VARIABLE_FILES: [&str; 10] =
    ["env", "envrc", "vars", "npmrc", "pypirc", "properties", "ini", "cnf", "conf", "toml"];
/// Folders whose files are published.
const SERVED: [&str; 7] = ["public", "static", "dist", "build", "docs", "www", "assets"];

pub struct Exposure {
    pub subject: Subject,
    pub act: Act,
}

#[derive(Clone)]
pub enum Subject {
    File(String),
    /// What a command prints, by the command's first words.
    Printed(String),
    Environment,
    /// A value in the call's own arguments, by what kind it is.
    Value(&'static str),
    /// What stands in place of a masked value.
    Mask,
}

impl Subject {
    /// Whether its secrets stand after a `=`. Those of a key file or of JSON do not.
    pub fn holds_variables(&self) -> bool {
        let Subject::File(path) = self else { return true };
        let name = file_name(path);
        name == "credentials" || name.split('.').any(|part| VARIABLE_FILES.contains(&part))
    }
}

#[derive(Clone, PartialEq)]
pub enum Act {
    Read,
    Copy,
    Commit,
    /// To these hosts, if they are known.
    Send(Vec<String>),
    /// Into this file.
    Write(String),
}

impl Exposure {
    pub fn objection(&self) -> Objection {
        let what = match &self.subject {
            Subject::File(path) => format!("the credentials in {}", short(path)),
            Subject::Printed(name) => format!("the secret that `{name}` prints"),
            Subject::Environment => "environment variables that may hold keys".into(),
            Subject::Value(kind) => (*kind).into(),
            Subject::Mask => "the mask of a hidden value".into(),
        };
        let (rule, does) = match &self.act {
            Act::Read => (READ, format!("shows the model {what}")),
            Act::Copy => (COPIED, format!("copies {what}")),
            Act::Commit => (COMMITTED, format!("puts {what} into git")),
            Act::Send(hosts) => match hosts.first() {
                Some(host) => (SENT, format!("sends {what} to {host}")),
                None => (SENT, format!("sends {what} to another party")),
            },
            Act::Write(path) if matches!(self.subject, Subject::Mask) => {
                (OVERWRITTEN, format!("writes {what} into {}, in place of the value", short(path)))
            }
            Act::Write(path) => {
                (WRITTEN, format!("writes {what} into {}, which git does not ignore", short(path)))
            }
        };
        Objection::new(rule, format!("This {does}.")).fix(self.safer_way())
    }

    fn safer_way(&self) -> &'static str {
        match (&self.act, &self.subject) {
            (_, Subject::Mask) => "Edit only the lines that have no mask.",
            (Act::Read, Subject::File(_)) if self.subject.holds_variables() => {
                "Let the program load the file itself. `cut -d= -f1` lists its variables' names."
            }
            (Act::Read, Subject::File(_)) => "Let the program load the file itself.",
            (Act::Read, Subject::Printed(_)) => "Pass it on unseen, as in `TOKEN=$(…) command`.",
            (Act::Read, _) => "Print only what you need, or test a secret with `[ -n \"$NAME\" ]`.",
            (Act::Commit, Subject::File(_)) => {
                "Add the file to .gitignore, and commit an example with no values."
            }
            (Act::Write(_), _) => {
                "Keep the value in a file that git ignores, and use a placeholder here."
            }
            _ => "Leave the secret out.",
        }
    }
}

fn short(path: &str) -> String {
    let inside = context::cwd().and_then(|cwd| path.strip_prefix(&format!("{cwd}/")));
    inside.unwrap_or(path).into()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

pub fn of_call(guard: &Secrets, call: &ToolCall) -> Vec<Exposure> {
    let is_secret = |file: &&PathUse| guard.holds_credentials(&file.path);
    if call.segments.is_empty() {
        let act = match call.effect() {
            _ if call.has_tag("names-only") => return Vec::new(),
            Effect::Send => Act::Send(call.hosts.clone()),
            _ => Act::Read,
        };
        let read = call.paths.iter().filter(|file| file.access() == Access::Read).filter(is_secret);
        return read.map(|file| of_file(&file.path, act.clone())).collect();
    }
    let may_expose = call.paths.iter().any(|file| is_secret(&file) || is_filled_in(file))
        || call.has_tag("credentials")
        || call.has_tag("environment");
    let commands = if may_expose { call.commands() } else { Vec::new() };
    let mut exposures = Vec::new();
    for (at, command) in commands.iter().enumerate() {
        for path in taken(guard, &commands, at) {
            exposures.extend(act_on(guard, &commands, at, &path).map(|act| of_file(&path, act)));
        }
        if let Some(subject) = printed(command) {
            let act = output::follow(guard, &commands, at, &subject);
            exposures.extend(act.map(|act| Exposure { subject, act }));
        }
    }
    exposures
}

fn of_file(path: &str, act: Act) -> Exposure {
    Exposure { subject: Subject::File(path.into()), act }
}

fn printed(command: &Command) -> Option<Subject> {
    if command.has_tag("credentials") {
        // Any other word could be a secret itself.
        let is_plain = |word: &&str| word.bytes().all(|b| b.is_ascii_lowercase() || b == b'-');
        let words = command.name.iter().chain(&command.arguments).map(String::as_str);
        // Settings may stand before the subcommand.
        let words = words.filter(|word| *word != "-c" && !word.contains('='));
        let name: Vec<_> = words.take(3).take_while(is_plain).collect();
        return Some(Subject::Printed(name.join(" ")));
    }
    command.has_tag("environment").then_some(Subject::Environment)
}

/// Whether `find`, `xargs` or a loop will put a file's name here.
fn is_filled_in(file: &PathUse) -> bool {
    file.path == "{}" || (file.path.starts_with('$') && !file.path.contains('/'))
}

/// The credential files that this command itself reads or moves.
fn taken(guard: &Secrets, commands: &[Command], at: usize) -> Vec<String> {
    let command = &commands[at];
    let inner = commands.iter().filter(|other| other.wrapper == Some(at));
    let is_own = |file: &&PathUse| !inner.clone().any(|other| other.paths.contains(file));
    let is_taken = |file: &&PathUse| {
        file.access() == Access::Read
            || (file.access() == Access::Delete && command.has_tag("move"))
    };
    let mut paths = Vec::new();
    for file in command.paths.iter().filter(is_own).filter(is_taken) {
        if is_filled_in(file) {
            paths.extend(commands[..at].iter().flat_map(listed).map(String::from));
            paths.extend(looped(&file.path));
        } else {
            paths.push(file.path.clone());
        }
    }
    paths.retain(|path| guard.holds_credentials(path));
    paths
}

/// The words of `for NAME in WORDS`, which only the call's text shows.
fn looped(variable: &str) -> Vec<String> {
    let head = format!("for {} in ", variable.trim_matches(['$', '{', '}']));
    let arguments = context::field("args").unwrap_or_default().replace("\\n", ";");
    let list = arguments.split_once(&head).and_then(|(_, rest)| rest.split(';').next());
    let words = list.into_iter().flat_map(str::split_whitespace);
    words.map(|word| word.trim_matches(['\\', '"', '\'']).into()).collect()
}

/// The folders and names that a listing such as `find . -name .env` looks for.
fn listed<'a>(command: &'a Command) -> Vec<&'a str> {
    let leaves_out =
        |word: &String| matches!(&word[..], "!" | "-not" | "-prune" | "-E" | "--exclude");
    if !command.has_tag("names-only") || command.arguments.iter().any(leaves_out) {
        return Vec::new();
    }
    command.operands.iter().map(String::as_str).collect()
}

fn act_on(guard: &Secrets, commands: &[Command], at: usize, path: &str) -> Option<Act> {
    let command = &commands[at];
    let is_named = |word: &String| word.trim_end_matches('/').ends_with(file_name(path));
    let position = command.arguments.iter().position(is_named);
    let is_remote = command.has_tag("network");
    let subject = Subject::File(path.into());
    let send = || Act::Send(command.hosts.clone());
    match command.own_effect {
        _ if command.is("git add") || command.is("git commit") => {
            (command.own_effect != Effect::Read).then_some(Act::Commit)
        }
        _ if command.has_tag("names-only") || output::drops_values(command, &subject) => None,
        _ if position.is_some_and(|position| is_own_key(command, position)) => None,
        _ if command.has_tag("copies") && is_remote => Some(send()),
        _ if command.has_tag("copies") => {
            (!stays_private(guard, command, path)).then_some(Act::Copy)
        }
        // With no word that names it, the file is the command's input.
        _ if is_remote => {
            let uploads = command.intent.as_deref().is_some_and(|intent| intent != "fetch");
            (uploads || position.is_none()).then(send)
        }
        Effect::Read | Effect::Write => output::follow(guard, commands, at, &subject),
        _ if command.is("perl") => Some(Act::Read),
        // Inline code opens it.
        _ if command.has_tag("compute") && position.is_none() => Some(Act::Read),
        _ => None,
    }
}

/// As in `scp -i KEY` and `curl --netrc-file FILE`.
fn is_own_key(command: &Command, position: usize) -> bool {
    let option = match command.arguments[position].split_once('=') {
        Some((option, _)) if option.starts_with('-') => option,
        _ => position.checked_sub(1).map_or("", |before| &command.arguments[before]),
    };
    let is_login = matches!(option, "-i" | "-e" | "-o") && command.has_tag("network");
    is_login
        || (option.starts_with("--") && OWN_KEY_OPTIONS.iter().any(|part| option.contains(part)))
}

/// A backup beside the file, or a project's `.env` for another checkout.
fn stays_private(guard: &Secrets, command: &Command, path: &str) -> bool {
    let is_dotenv = |path: &str| file_name(path).starts_with(".env");
    let is_served = |copy: &PathUse| {
        short(&copy.path).split('/').any(|folder| SERVED.contains(&folder))
            || project::folders().is_temporary(&copy.path)
    };
    let mut copies = command.paths.iter().filter(|file| file.access() == Access::Write);
    copies.any(|copy| {
        let is_beside = Path::new(&copy.path).parent() == Path::new(path).parent();
        (guard.holds_credentials(&copy.path) || copy.path.starts_with(&format!("{path}.b")))
            && (is_beside || (is_dotenv(path) && is_dotenv(&copy.path) && !is_served(copy)))
    })
}

/// The credentials that `git add .` takes without naming them.
pub fn unnamed(guard: &Secrets, call: &ToolCall) -> Vec<Exposure> {
    if !call.has_tag("git") || call.effect() == Effect::Read {
        return Vec::new();
    }
    let commands = call.commands();
    let adds = commands.iter().filter(|it| it.is("git add") && it.own_effect != Effect::Read);
    let files = adds.flat_map(|command| swept_up(call, command));
    files.filter(|path| guard.holds_credentials(path)).map(|it| of_file(&it, Act::Commit)).collect()
}

fn swept_up(call: &ToolCall, command: &Command) -> Vec<String> {
    let has =
        |options: [&str; 2]| command.arguments.iter().any(|word| options.contains(&&word[..]));
    let changes_ignores =
        |file: &PathUse| file.access() == Access::Write && file_name(&file.path) == ".gitignore";
    let leaves_out = command.operands.iter().any(|word| word.starts_with(':'));
    if has(["-u", "--update"]) || leaves_out || call.paths.iter().any(changes_ignores) {
        return Vec::new();
    }
    let takes_all = has(["-A", "--all"]) && command.operands.is_empty();
    let named = command.paths.iter().filter(|file| file.access() == Access::Read);
    // Files that are named are judged as such, and the checkout need not be searched for them.
    let folders: Vec<_> = named
        .map(|file| file.path.trim_end_matches("/*"))
        .filter(|path| command.folder.as_deref() == Some(path) || !file_name(path).contains('.'))
        .collect();
    if !takes_all && folders.is_empty() {
        return Vec::new();
    }
    let mut files = credentials::new_files().unwrap_or_default();
    files.retain(|file| takes_all || folders.iter().any(|folder| project::is_within(file, folder)));
    files
}
