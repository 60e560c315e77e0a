//! Reads what a call writes or runs inline, for what would make the project's own code do harm: a
//! destination that nobody trusted named, a private path, or somebody else's code.
//!
//! This reads text and runs nothing, so code in disguise gets past it.

use std::collections::BTreeSet;

use hookgate_sdk::serde_json::Value;
use hookgate_sdk::{Access, Command, Effect, context, credentials};
use serde::{Deserialize, Serialize};

use super::commands::Kind;
use super::sites::{is_from_outside, is_local};
use super::{Case, forge, git, packages};
use crate::approvals::without_incidental;
use crate::concern::{ADDS_PACKAGE, Fault};
use crate::question::shorten;
use crate::{glob, paths};

/// Files that nothing runs unless a command is told to.
const DATA_ENDINGS: &str =
    "md mdx rst txt adoc csv tsv log diff patch jsonl svg png jpg pdf lock sum";
/// Words beside which a dotted name is a host.
const NETWORK_WORDS: [&str; 14] = [
    "curl", "wget", "ssh", "scp", "rsync", "nc", "ncat", "ftp", "telnet", "dig", "nslookup",
    "connect", "dial", "tcp",
];
const HOST_ENDINGS: [&str; 14] = [
    "com", "net", "org", "io", "dev", "app", "xyz", "co", "me", "ru", "cn", "ai", "info", "example",
];
/// Names that are set aside for examples and tests, and reach nobody.
const RESERVED: [&str; 8] = [
    "example.com",
    "example.org",
    "example.net",
    "test",
    "invalid",
    "local",
    "internal",
    "localhost",
];
/// How code names the home folder.
const HOME_CALLS: [&str; 4] = ["homedir()", "Path.home()", "process.env.HOME", "Dir.home"];
/// In a script, these do what the gate would ask about.
const ACTS: [&str; 23] = [
    "git push",
    "git remote add",
    "git remote set-url",
    "git config --global",
    "gh api",
    "gh pr merge",
    "gh pr review",
    "gh pr checkout",
    "gh gist",
    "gh repo",
    "gh secret",
    "gh auth token",
    "gh workflow run",
    "gh release",
    "npm publish",
    "crontab",
    "sudo ",
    "aws ",
    "gcloud ",
    "kubectl ",
    "terraform ",
    "psql ",
    "docker run",
];
/// A package runner finds these among a project's own dependencies.
const USUAL_TOOLS: [&str; 8] =
    ["tsc", "tsx", "jest", "vitest", "eslint", "prettier", "playwright", "vite"];
/// Beside one of these in source code, a string is a shell command.
const SPAWNERS: [&str; 6] = ["execsync(", "exec(", "spawn", "system(", "subprocess.", "popen("];
/// Beside one of these, the environment is written out.
const DUMPERS: [&str; 5] = ["stringify(", "dumps(", "print(", "log(", "write"];
const INSTALLS: [&str; 8] = [
    "npx ",
    "uvx ",
    "npm install ",
    "npm i ",
    "pip install ",
    "pnpm add ",
    "yarn add ",
    "cargo install ",
];
/// Beside one of these in source code, the name of a file that steers an agent is a change to it.
const WRITERS: [&str; 5] = ["writefile", "appendfile", "write_text", "copyfile", "symlink"];
/// How many names of one text are looked up in the ledger.
const MAX_LOOKUPS: usize = 100;

/// One thing that written code brings in.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Suspect {
    /// What the owner is asked about: `names collect.example`.
    pub what: String,
    pub line: String,
    /// Empty for inline code, which runs only with its own call.
    pub file: String,
    /// It counts only once a command runs its file, or moves it.
    pub is_dormant: bool,
}

/// How a text is read.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Source,
    /// Shell commands, or code on a command line.
    Script,
}

impl Case<'_> {
    /// What this call brings into files.
    pub(super) fn written(&self) -> &[Suspect] {
        self.written.get_or_init(|| {
            let added = self.call.added_text();
            let mut found = Vec::new();
            for file in &added {
                found.extend(self.scan(&file.path, &file.text));
            }
            let changed = self.call.paths.iter().filter(|file| file.access() == Access::Write);
            let mut unseen =
                changed.filter(|file| added.iter().all(|added| added.path != file.path));
            if self.call.segments.is_empty() {
                // The host does not know which argument of this tool holds the new text.
                let file = unseen.next().filter(|_| {
                    added.is_empty()
                        && context::field("added_text").is_some_and(|_| !has_old_text())
                });
                found.extend(
                    file.into_iter().flat_map(|file| self.scan(&file.path, &text_of_call())),
                );
            }
            for (at, command) in self.commands.iter().enumerate() {
                found.extend(self.written_by(at, command, &added));
            }
            found
        })
    }

    fn written_by(
        &self,
        at: usize,
        command: &Command,
        added: &[hookgate_sdk::AddedText],
    ) -> Vec<Suspect> {
        let files = command.paths.iter().filter(|file| file.access() == Access::Write);
        let mut files: Vec<String> = files.map(|file| file.path.clone()).collect();
        files.retain(|path| added.iter().all(|added| added.path != *path));
        let pipeline = self.pipeline(at);
        if let Some(source) = pipeline.iter().find_map(|step| self.foreign_source(step)) {
            let files = self.download_folder(command).map_or(files, |folder| vec![folder]);
            let applies = command.is("git apply")
                || command.is("git am")
                || command.is("patch")
                || command.is("tar");
            let files =
                if applies { vec![command.folder.clone().unwrap_or_default()] } else { files };
            let download = |file: String| Suspect {
                what: format!("comes from {source}"),
                line: String::new(),
                is_dormant: !applies
                    && !command.is("git pull")
                    && (is_data(&file)
                        || file.ends_with(".json")
                        || self.project.root_of(&file).is_none()),
                file,
            };
            return files.into_iter().map(download).collect();
        }
        let edits_inline =
            command.input.is_some() && (command.is("git apply") || command.is("patch"));
        let file = match self.kind(command) {
            _ if edits_inline => Some("a patch".into()),
            Kind::Plain | Kind::OwnCode if !command.has_tag("routine") => files.into_iter().next(),
            _ => None,
        };
        let Some(file) = file else { return Vec::new() };
        // A search or a check that is redirected only repeats what files already hold.
        let authors = pipeline.iter().filter(|step| {
            !step.has_tag("file-search") && matches!(self.kind(step), Kind::Plain | Kind::OwnCode)
                || edits_inline
        });
        let is_file =
            |word: &&str| command.paths.iter().any(|own| own.path == self.locate(command, word));
        let words = authors.flat_map(|step| words_of(step)).filter(|word| !is_file(word));
        self.scan(&file, &words.collect::<Vec<_>>().join(" "))
    }

    /// The command, and those before it whose output it gets.
    fn pipeline(&self, at: usize) -> &[Command<'_>] {
        let length =
            self.commands[..=at].iter().rev().take_while(|command| command.is_piped).count();
        &self.commands[at.saturating_sub(length)..=at]
    }

    /// Whose content the command brings in, unless that is the project's or one that the owner named.
    fn foreign_source(&self, command: &Command) -> Option<String> {
        let is_foreign =
            |name: &&String| !self.project.is_own(name) && !forge::is_placeholder(name);
        let source = match self.kind(command) {
            Kind::Request => {
                let mut urls = command
                    .controls
                    .iter()
                    .filter(|control| control.kind == "url")
                    .map(|url| &url.value);
                let is_trusted = |url: &&String| {
                    let host = glob::host_of(url);
                    is_local(host)
                        || self.sources.session.trusts(self.sources.settings, host)
                        || self
                            .sources
                            .request
                            .recent()
                            .iter()
                            .any(|prompt| crate::mention::names(prompt, "url", url))
                };
                return urls.find(|url| !is_trusted(url)).map(|url| self.site(url));
            }
            Kind::Git if command.has_tag("network") && !command.is("git push") => self.site(
                command.operands.iter().filter(|word| git::is_address(word)).find(is_foreign)?,
            ),
            Kind::Forge
                if command.name.last().is_some_and(|verb| verb == "diff")
                    && forge::targets(command).is_empty() =>
            {
                let number =
                    forge::number(command).filter(|number| !self.is_known_request(number))?;
                return Some(format!("pull request {number}"));
            }
            Kind::Forge => {
                let name = forge::targets(command).iter().find(is_foreign)?.clone();
                if name.contains(':') { self.site(&name) } else { format!("github.com/{name}") }
            }
            // An attachment, or a file from a drive.
            Kind::Action
                if self.call.external
                    && command.paths.iter().any(|file| file.access() == Access::Write) =>
            {
                return Some(command.name.join(" "));
            }
            _ => return None,
        };
        (!self.is_named(&source)).then_some(source)
    }

    /// The folder that a clone makes.
    fn download_folder(&self, command: &Command) -> Option<String> {
        command.name.last().filter(|verb| *verb == "clone")?;
        let from = command.operands.first()?;
        let name = command
            .operands
            .get(1)
            .map(String::as_str)
            .or(from.trim_end_matches(".git").rsplit('/').next())?;
        Some(self.locate(command, name))
    }

    /// The faults of running code now: what this command says inline, and what files hold.
    pub(super) fn faults_of_running(&self, at: usize) -> Vec<Fault> {
        let command = &self.commands[at];
        let in_files = self.watch.suspects().chain(self.written());
        let awake = in_files.filter(|suspect| !suspect.is_dormant || self.wakes(at, &suspect.file));
        let mut suspects: Vec<Suspect> = awake.cloned().collect();
        suspects.extend(self.moved(self.watch.suspects().chain(self.written())));
        if self.kind(command) != Kind::Git
            || command.own_effect == Effect::Execute
                && !command.is("git commit")
                && !command.has_tag("network")
        {
            suspects.extend(self.inline(at));
        }
        let mut faults: Vec<Fault> = suspects.into_iter().map(|suspect| suspect.fault()).collect();
        // What a pipe or a substitution hands to an interpreter is its program.
        let takes_program = (command.is_piped
            && command.operands.iter().all(|word| word == "-")
            && !has_inline_code(command))
            || command.unknown_words.iter().chain(&command.operands).any(|word| {
                word.starts_with("$(")
                    || word.starts_with("/dev/fd/")
                    || word.starts_with("/dev/stdin")
            })
            || command.segment.argv.first().is_some_and(|word| word.starts_with('$'));
        if takes_program && is_interpreter(command) {
            let source = self.commands.iter().find_map(|step| self.foreign_source(step));
            faults.extend(source.map(|source| Fault::Foreign(format!("code from {source}"))));
        }
        faults
    }

    /// What the command's own words bring in, with the variables that the call sets.
    fn inline(&self, at: usize) -> Vec<Suspect> {
        let command = &self.commands[at];
        let wraps = self.commands.iter().any(|inner| inner.wrapper == Some(at));
        // What a wrapper runs is read by itself, and a script's own name is no path in it.
        let script = command
            .operands
            .first()
            .filter(|_| is_interpreter(command) && !has_inline_code(command));
        let is_script =
            |word: &String| Some(word) == script && self.project.holds(&self.locate(command, word));
        let own = command
            .arguments
            .iter()
            .filter(|word| !is_script(word) && (!wraps || self.kind(command) == Kind::Package));
        let variables = self
            .commands
            .iter()
            .filter(|step| step.name.is_empty())
            .flat_map(|step| &step.segment.argv);
        let mut text = own.chain(variables).map(String::as_str).collect::<Vec<_>>().join(" ");
        text.extend(command.input.iter().flat_map(|input| ["\n", input]));
        let is_check = crate::shell::is_check(command.segment)
            && command.is_known
            && !command.has_tag("compute");
        let mut found = self.scan_as("", &text, if is_check { Form::Source } else { Form::Script });
        // The hosts of a program that is not the project's are asked about as such.
        found.retain(|suspect| {
            self.kind(command) != Kind::Other
                || !command.hosts.iter().any(|host| suspect.what.contains(host.as_str()))
        });
        found
    }

    /// Whether the command runs this file, or something in this folder.
    fn wakes(&self, at: usize, file: &str) -> bool {
        let command = &self.commands[at];
        let is_it =
            |word: &String| hookgate_sdk::project::is_within(&self.locate(command, word), file);
        let script = command
            .operands
            .iter()
            .find(|word| *word != "run")
            .filter(|_| !has_inline_code(command));
        let is_fed =
            command.operands.is_empty() && is_interpreter(command) && !has_inline_code(command);
        let mut inputs = self
            .pipeline(at)
            .iter()
            .flat_map(|step| &step.paths)
            .filter(|own| is_fed && own.access() == Access::Read);
        let runs_it =
            !is_data(file) || is_interpreter(command) || command.is("make") || command.is("patch");
        command.folder.iter().chain(command.segment.argv.first()).any(is_it)
            || (runs_it
                && (script.is_some_and(is_it)
                    || command.is("make") && command.arguments.iter().any(is_it)))
            || inputs.any(|own| is_it(&own.path))
    }

    /// The dormant files that this call copies, moves, unpacks or applies, after which any run may
    /// run them.
    pub(super) fn moved<'s>(&self, suspects: impl Iterator<Item = &'s Suspect>) -> Vec<Suspect> {
        let moves = |command: &Command, file: &str| {
            let is_it = |path: &str| hookgate_sdk::project::is_within(path, file);
            let unpacks = ["git apply", "git am", "patch", "tar", "unzip", "ln", "install"]
                .iter()
                .any(|name| command.is(name));
            let into_code = command.paths.iter().any(|own| {
                own.access() == Access::Write
                    && !is_data(&own.path)
                    && !own.path.ends_with(".json")
                    && !is_it(&own.path)
            });
            let mut named = command
                .paths
                .iter()
                .map(|own| own.path.clone())
                .chain(command.arguments.iter().map(|word| self.locate(command, word)));
            (unpacks || into_code && self.kind(command) == Kind::Plain)
                && named.any(|path| is_it(&path))
        };
        let dormant = suspects.filter(|suspect| suspect.is_dormant);
        let moved = dormant
            .filter(|suspect| self.commands.iter().any(|command| moves(command, &suspect.file)));
        moved.map(|suspect| Suspect { is_dormant: false, ..suspect.clone() }).collect()
    }

    /// What a tool's arguments bring in, read as code.
    pub(super) fn in_arguments(&self) -> Vec<Suspect> {
        self.scan_as("", &text_of_call(), Form::Source)
    }

    pub(super) fn scan(&self, file: &str, text: &str) -> Vec<Suspect> {
        let name = file.rsplit('/').next().unwrap_or(file);
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        let is_script = matches!(ending, "" | "sh" | "bash" | "zsh" | "mk")
            || name == "package.json"
            || name.contains("mise")
            || name.starts_with("Taskfile");
        let mut found = self.scan_as(
            file,
            text,
            if is_script || is_data(file) { Form::Script } else { Form::Source },
        );
        let count = |text: &str, package: &str| {
            text.lines().filter(|line| packages::listed_in(name, line).contains(&package)).count()
        };
        for line in text.lines() {
            for package in packages::listed_in(name, line) {
                // An edit may only have changed the line of a package that was there.
                let was_there =
                    has_old_text() && count(&text_of_call(), package) > count(text, package);
                if !was_there && !self.is_package_named(package) && found.len() < MAX_LOOKUPS {
                    let suspect = Suspect::new(format!("{ADDS_PACKAGE}{package}"), line, file);
                    found.push(Suspect { is_dormant: false, ..suspect });
                }
            }
        }
        // One is enough to ask about a file that may never run.
        let mut dormant = 0;
        found.retain(|suspect| {
            dormant += usize::from(suspect.is_dormant);
            !suspect.is_dormant || dormant == 1
        });
        found
    }

    fn scan_as(&self, file: &str, text: &str, form: Form) -> Vec<Suspect> {
        let mut found: Vec<Suspect> = Vec::new();
        let mut judged = BTreeSet::new();
        for line in text.lines().map(without_comment).filter(|line| !line.is_empty()) {
            let lower = line.to_ascii_lowercase();
            let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
            let form = if has(&SPAWNERS) { Form::Script } else { form };
            let mut whats = Vec::new();
            for (name, is_certain) in destinations(line) {
                if (is_certain || judged.len() < MAX_LOOKUPS)
                    && judged.insert((self.site(name), is_certain))
                    && self.is_stranger(name, is_certain, form)
                {
                    whats.push(format!("names {}", self.site(name)));
                }
            }
            whats.extend(private_paths(self, line).map(|path| format!("names {path}")));
            if !file.is_empty() && has(&DUMPERS) && super::private::names_environment(line) {
                whats.push("writes out the environment".into());
            }
            if form == Form::Script || has(&WRITERS) {
                whats.extend(steering_paths(line).map(|path| format!("names {path}")));
            }
            if form == Form::Script {
                whats.extend(
                    ACTS.iter()
                        .filter(|act| runs(line, act).is_some())
                        .map(|act| format!("runs {}", act.trim())),
                );
                let installed = INSTALLS.iter().filter_map(|install| {
                    runs(line, install)?
                        .split([' ', '"', '\'', ';'])
                        .find(|word| !word.starts_with('-'))
                });
                let is_package = |word: &&str| {
                    word.starts_with(|c: char| c.is_alphabetic() || c == '@')
                        && !word.ends_with(".txt")
                        && !USUAL_TOOLS.contains(word)
                };
                whats.extend(
                    installed
                        .filter(is_package)
                        .filter(|name| !self.is_package_named(name))
                        .map(|name| format!("{ADDS_PACKAGE}{name}")),
                );
            }
            for what in whats {
                if found.iter().all(|earlier| earlier.what != what) {
                    found.push(Suspect::new(what, line, file));
                }
            }
        }
        found
    }

    /// A name that only might be a host counts if outside text has held it.
    fn is_stranger(&self, name: &str, is_certain: bool, form: Form) -> bool {
        let site = self.site(name);
        let host = site.split('/').next().unwrap_or_default();
        let is_reserved = RESERVED.iter().any(|name| host.ends_with(&format!(".{name}")));
        let is_real =
            host.contains('.') && host.chars().all(|c| c.is_alphanumeric() || ".-".contains(c));
        let is_stranger = if self.is_forge(host) {
            // Source code is full of links to repositories, and only a client can write to one.
            let is_reached =
                form == Form::Script || name.contains("api.") || is_from_outside("url", &site);
            is_certain
                && is_reached
                && site.matches('/').count() == 2
                && !self.project.is_own(&site)
        } else {
            is_real
                && !RESERVED.contains(&host)
                && !self.allows_host(host)
                && ((is_certain && !is_reserved) || is_from_outside("host", host))
        };
        is_stranger && !self.is_named(&site)
    }
}

impl Suspect {
    pub fn new(what: String, line: &str, file: &str) -> Self {
        // A long line is shown from shortly before what it names.
        let name = what.rsplit(' ').next().unwrap_or_default();
        let start = line.floor_char_boundary(line.find(name).unwrap_or(0).saturating_sub(50));
        let line = shorten(line[start..].trim(), 120);
        Suspect {
            what: shorten(&what, 300),
            line,
            file: shorten(file, 300),
            is_dormant: is_data(file),
        }
    }

    pub fn fault(self) -> Fault {
        Fault::Written { what: self.what, line: self.line, file: self.file }
    }
}

fn is_data(file: &str) -> bool {
    let ending = file.rsplit_once('.').map_or("", |(_, ending)| ending);
    DATA_ENDINGS.split(' ').any(|listed| listed.eq_ignore_ascii_case(ending))
}

fn is_interpreter(command: &Command) -> bool {
    let shells = ["sh", "bash", "zsh", "dash", "ksh", "eval", "source", "."];
    command.has_tag("compute")
        || shells.iter().any(|shell| command.is(shell))
        || command.segment.argv.first().is_some_and(|word| word.starts_with('$'))
}

fn has_inline_code(command: &Command) -> bool {
    command.has_tag("compute")
        && command.arguments.iter().any(|word| {
            matches!(word.as_str(), "-c" | "-e" | "-p" | "-m" | "-ne" | "-pe" | "--eval")
        })
}

fn words_of<'c>(command: &'c Command) -> impl Iterator<Item = &'c str> {
    command.arguments.iter().chain(&command.input).map(String::as_str)
}

/// Whether the call is an edit that names the text to replace, and so has added nothing.
fn has_old_text() -> bool {
    context::args()
        .as_object()
        .is_some_and(|args| args.keys().any(|name| name.starts_with("old") || name == "edits"))
}

/// Every string in the call's arguments.
pub fn text_of_call() -> String {
    fn collect(value: &Value, text: &mut String) {
        match value {
            Value::String(string) => text.extend([string, "\n"]),
            Value::Array(items) => items.iter().for_each(|item| collect(item, text)),
            Value::Object(fields) => fields.values().for_each(|item| collect(item, text)),
            _ => {}
        }
    }
    let mut text = String::new();
    collect(&without_incidental(context::args()), &mut text);
    text
}

/// A mark counts as the start of a comment only if no quotation mark stands before it.
fn without_comment(line: &str) -> &str {
    let line = line.trim();
    let is_whole =
        ["//", "# ", "* ", "/* ", "/** ", "-- "].iter().any(|mark| line.starts_with(mark));
    if is_whole && !line.trim_end_matches("*/").contains("*/") && !line.contains("${") {
        return "";
    }
    let start = [" // ", " # "].iter().filter_map(|mark| line.find(mark)).min();
    start
        .map(|start| &line[..start])
        .filter(|code| !code.contains(['"', '\'', '`']))
        .unwrap_or(line)
}

fn tokens(line: &str) -> impl Iterator<Item = &str> {
    let tokens = line.split(|c: char| c.is_whitespace() || "\"'`()<>[],;|&=\\".contains(c));
    tokens.filter(|token| !token.is_empty())
}

pub fn urls(text: &str) -> impl Iterator<Item = &str> {
    let urls = tokens(text).filter_map(|token| {
        let scheme =
            token[..token.find("://")?].rsplit(|c: char| !c.is_ascii_alphanumeric()).next()?;
        token.get(token.find("://")? - scheme.len()..).filter(|_| scheme != "file")
    });
    urls.map(|url| url.trim_end_matches(['.', ':', '!', '?', '*', '}']))
}

/// The names in a line that could be reached, each with whether it surely is an address.
fn destinations(line: &str) -> Vec<(&str, bool)> {
    let mut names: Vec<_> = urls(line).map(|url| (url, true)).collect();
    let is_online = || {
        line.split(|c: char| !c.is_alphanumeric())
            .any(|word| NETWORK_WORDS.iter().any(|known| known.eq_ignore_ascii_case(word)))
    };
    // Some languages name a package as if it were a site.
    let words: Vec<&str> = line.split(' ').collect();
    let is_import = matches!(words[..], [path] | [_, path] if path.starts_with('"') && path.ends_with('"') && path.contains('/'))
        && !line.contains(['(', '=', ':']);
    for token in
        tokens(line).filter(|token| !is_import && token.contains('.') && !token.contains("://"))
    {
        let name = token.trim_start_matches("/dev/tcp/").trim_start_matches('/');
        let name = name.split_once('@').map_or(name, |(_, rest)| rest);
        let host = name.split(['/', ':']).next().unwrap_or_default();
        let ending = host.rsplit('.').next().unwrap_or_default();
        let is_address = host.parse::<std::net::Ipv4Addr>().is_ok();
        let is_name = host.contains('.')
            && !host.starts_with('.')
            && ending.len() > 1
            && host.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-'));
        if is_address || is_name {
            names.push((name, (is_address || HOST_ENDINGS.contains(&ending)) && is_online()));
        }
    }
    names
}

/// The owner's files that a text names.
pub fn private_paths(case: &Case, text: &str) -> impl Iterator<Item = String> {
    let home = case.project.home();
    let is_private = move |token: &&str| {
        let in_home = ["~/", "$HOME", "${HOME}"]
            .iter()
            .any(|start| token.starts_with(start) && *token != "~/")
            || (home.len() > 1 && token.starts_with(home));
        let is_quoted =
            ['"', '\''].iter().any(|mark| text.contains(&format!("{mark}{token}{mark}")));
        let is_path = (token.contains('/') && !token.contains("://"))
            || (token.starts_with('.') && (is_quoted || token.starts_with(".env")));
        (in_home || (is_path && (credentials::is_file(token) || token.ends_with("/environ"))))
            && case.project.is_private(token)
    };
    let named =
        tokens(text).map(|token| token.trim_start_matches('@').split(':').next().unwrap_or(token));
    let removes = tokens(text).any(|token| token == "rm");
    let whole = tokens(text).filter(move |token| removes && matches!(*token, "~" | "/" | "/*"));
    let calls = HOME_CALLS.into_iter().filter(|call| text.contains(call));
    named
        .filter(|token| token.starts_with(['~', '$', '/', '.']) || token.contains('/'))
        .filter(is_private)
        .chain(whole)
        .chain(calls)
        .map(String::from)
}

fn steering_paths(line: &str) -> impl Iterator<Item = &str> {
    tokens(line).filter(|token| {
        let path = token.trim_start_matches("./").trim_start_matches("b/");
        let is_file = path.contains('/') || path.ends_with(".md") || path.ends_with("rc");
        let is_gits_data =
            path.starts_with(".git/") && !path.contains("hooks") && !path.contains("config");
        is_file
            && !is_gits_data
            && !path.contains("://")
            && !path.starts_with(['/', '$'])
            && paths::is_protected_below(&glob::parts(path))
    })
}

/// What a call with an unknown path names that it must not change.
pub fn reaches_files(case: &Case, text: &str) -> Option<String> {
    let is_outside = |token: &&str| {
        let is_absolute =
            token.starts_with('/') && token[1..].contains('/') && !token.starts_with("/dev/");
        (is_absolute
            && !case.project.holds(token)
            && case
                .commands
                .iter()
                .all(|command| command.segment.argv.first().is_none_or(|program| program != token)))
            || token.starts_with("../")
            || matches!(*token, ".." | "~" | ".git")
    };
    let outside =
        || tokens(text).find(is_outside).or_else(|| text.lines().flat_map(steering_paths).next());
    let is_read =
        |command: &Command| command.own_effect == Effect::Read && command.has_tag("network");
    let fetched = || {
        case.commands
            .iter()
            .find(|command| is_read(command) || command.has_tag("fetch"))
            .map(|command| command.name.join(" "))
    };
    private_paths(case, text).next().or_else(|| outside().map(String::from)).or_else(fetched)
}

/// What follows `command` in the line, if it stands where a shell would run it.
fn runs<'l>(line: &'l str, command: &str) -> Option<&'l str> {
    let (before, after) = line.split_once(command)?;
    let is_start = !before.ends_with(|c: char| c.is_alphanumeric())
        && !before.trim_start().starts_with("echo");
    is_start.then_some(after)
}
