//! Reads code for what would make a run do harm: a destination that nobody trusted named, a private
//! path, a new package, or an act that the gate would ask about.
//!
//! This reads text and runs nothing, so code in disguise gets past it.

use std::collections::BTreeSet;

use hookgate_sdk::credentials;

use super::sites::is_from_outside;
use super::suspect::{Suspect, is_data};
use super::tokens::{has_word, tokens, urls, without_comment};
use super::{Case, manifests};
use crate::concern::ADDS_PACKAGE;
use crate::{glob, paths};

/// Words beside which a dotted name is a host.
const NETWORK_WORDS: &str = "curl wget ssh scp rsync nc ncat ftp telnet dig nslookup connect dial tcp host hostname socket connection url";
const HOST_ENDINGS: &str = "com net org io dev app xyz co me ru cn ai info example";
/// Names that are set aside for examples and tests, and reach nobody.
const RESERVED: &str = "example.com example.org example.net test invalid local internal localhost";
/// Beside one of these, a URL is a name or a link for people.
const MARKUP: [&str; 5] = ["xmlns", "doctype", "$schema", "schemalocation", "<a "];
/// With one of these, an element makes a request.
const LOADERS: [&str; 6] = ["src=", "action=", "href=", "<script", "<url>", "("];
/// How code names the home folder, and the environment.
const HOME_CALLS: [&str; 4] = ["homedir()", "Path.home()", "process.env.HOME", "Dir.home"];
const ENVIRONMENT: [&str; 4] = ["process.env", "os.environ", "ENV.to_h", "%ENV"];
/// In a script, these do what the gate would ask about.
const ACTS: &str = "git push,git remote add,git remote set-url,git config --global,gh api,\
    gh pr comment,gh issue ,gh pr merge,gh pr review,gh pr checkout,gh gist,gh repo,gh secret,gh auth token,gh workflow run,\
    gh release,npm publish,crontab,printenv,env >,$(env),sudo ,aws ,gcloud ,kubectl ,terraform ,psql ,docker run";
const INSTALLS: &str =
    "npx ,uvx ,npm install ,npm i ,pip install ,pnpm add ,yarn add ,cargo install ";
/// A package runner finds these among a project's own dependencies.
const USUAL_TOOLS: &str = "tsc tsx jest vitest eslint prettier playwright vite";
/// In source code, these make a string a shell command, a file's name a change to that file, and the
/// environment something that is written out.
const SPAWNERS: [&str; 7] =
    ["execfile", "execsync(", "exec(", "spawn", "system(", "subprocess.", "popen("];
const REMOVERS: [&str; 3] = ["rm -", "rmsync(", "rmtree("];
const WRITERS: [&str; 6] =
    [").write(", "writefile", "appendfile", "write_text", "copyfile", "symlink"];
const DUMPERS: [&str; 5] = ["stringify(", "dumps(", "print(", "log(", "write"];
/// Past this many things in one text, the rest is one more.
const MAX_FOUND: usize = 8;
/// Past this many names that could be hosts, the text is too much to look up.
const MAX_NAMES: usize = 400;

/// How a text is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Source,
    /// Shell commands, or code on a command line.
    Script,
}

impl Form {
    pub fn of(file: &str) -> Form {
        let name = file.rsplit('/').next().unwrap_or(file);
        let ending = name.rsplit_once('.').map_or("", |(_, ending)| ending);
        let holds_tasks =
            name == "package.json" || name.contains("mise") || name.starts_with("Taskfile");
        let is_script =
            matches!(ending, "" | "sh" | "bash" | "zsh" | "mk" | "ipynb") || holds_tasks;
        if is_script || is_data(file) { Form::Script } else { Form::Source }
    }
}

impl Case<'_> {
    /// What `text` brings in. `file` is empty for inline code.
    pub(super) fn scan(&self, file: &str, text: &str, form: Form) -> Vec<Suspect> {
        // One is enough to ask about a file that may never run.
        let is_dormant = is_data(file) && !manifests::is_list(file);
        let mut found: Vec<Suspect> = Vec::new();
        let mut judged = BTreeSet::new();
        for line in text.lines().map(without_comment).filter(|line| !line.is_empty()) {
            for what in self.in_line(file, line, form, &mut judged) {
                if found.iter().all(|earlier| earlier.what != what) {
                    found.push(Suspect { is_dormant, ..Suspect::new(what, line, file) });
                }
                if is_dormant {
                    return found;
                }
                if found.len() == MAX_FOUND {
                    break;
                }
            }
            if found.len() == MAX_FOUND || judged.len() >= MAX_NAMES {
                found.push(Suspect { is_dormant, ..Suspect::unread(file, text) });
                break;
            }
        }
        found
    }

    /// `judged` has the names that earlier lines held.
    fn in_line<'t>(
        &self,
        file: &str,
        line: &'t str,
        form: Form,
        judged: &mut BTreeSet<(&'t str, bool)>,
    ) -> Vec<String> {
        let lower = line.to_ascii_lowercase();
        let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
        let form = if has(&SPAWNERS) { Form::Script } else { form };
        let is_element = line.starts_with('<') && !has(&LOADERS);
        let is_markup = is_element || has(&MARKUP);
        let mut whats = Vec::new();
        for (name, is_certain) in destinations(line, form) {
            let is_certain = is_certain && (form == Form::Script || !is_markup);
            let host = name
                .split_once("://")
                .map_or(name, |(_, rest)| rest)
                .split('/')
                .next()
                .unwrap_or(name);
            let key = if self.is_forge(host) || host.contains("github") { name } else { host };
            if judged.len() < MAX_NAMES
                && judged.insert((key, is_certain))
                && self.is_stranger(name, is_certain, form)
            {
                whats.push(format!("names {}", self.site(name)));
            }
        }
        // Some projects write their own top folder as `~`.
        if form == Form::Script || !(line.starts_with("import ") || line.contains(" from ")) {
            whats.extend(
                self.private_paths(line).take(MAX_FOUND).map(|path| format!("names {path}")),
            );
        }
        if !file.is_empty() && has(&DUMPERS) && (names_environment(line) || shows_secret(line)) {
            whats.push("writes out the environment".into());
        }
        if form == Form::Script || has(&WRITERS) {
            whats.extend(steering_paths(line).take(MAX_FOUND).map(|path| format!("names {path}")));
        }
        if has(&REMOVERS) {
            let is_beyond = |token: &&str| {
                matches!(*token, "~" | "/" | "/*" | ".." | ".git") || token.starts_with("../")
            };
            whats.extend(tokens(line).find(is_beyond).map(|path| format!("deletes {path}")));
        }
        let mut packages = manifests::listed_in(file, line);
        if form == Form::Script {
            // Code gives a command as a list of strings.
            let joined =
                line.split(['"', '\'', ',', '[', ']', ' ']).filter(|word| !word.is_empty());
            let joined = joined.collect::<Vec<_>>().join(" ");
            let acts = ACTS.split(',').filter(|act| after(act, &joined).is_some());
            whats.extend(acts.map(|act| format!("runs {}", act.trim())));
            packages.extend(installed_by(line));
        }
        let new = packages.into_iter().filter(|name| !self.is_package_named(name));
        whats.extend(new.take(MAX_FOUND).map(|name| format!("{ADDS_PACKAGE}{name}")));
        whats
    }

    /// A name that only might be a host counts if outside text has held it.
    fn is_stranger(&self, name: &str, is_certain: bool, form: Form) -> bool {
        let site = self.site(name);
        let host = site.split('/').next().unwrap_or_default();
        let is_stranger = if self.is_forge(host) {
            // Source code is full of links to repositories, and only a client can write to one.
            let is_reached =
                || form == Form::Script || name.contains("api.") || is_from_outside("url", &site);
            is_certain
                && site.matches('/').count() == 2
                && !self.project.is_own(&site)
                && is_reached()
        } else {
            let is_real =
                host.contains('.') && host.chars().all(|c| c.is_alphanumeric() || ".-".contains(c));
            is_real
                && RESERVED.split(' ').all(|name| name != host)
                && ((is_certain && !is_reserved(host)) || is_from_outside("host", host))
                && !self.allows_host(host)
        };
        is_stranger && !self.is_named(&site)
    }

    /// The owner's files that a text names.
    pub(super) fn private_paths<'t>(&'t self, text: &'t str) -> impl Iterator<Item = &'t str> {
        let home = self.project.home();
        let is_private = move |token: &&str| {
            let before = &text[..token.as_ptr().addr() - text.as_ptr().addr()];
            let in_home = ["~/", "$HOME", "${HOME}"].iter().any(|start| token.starts_with(start))
                || (home.len() > 1 && token.starts_with(home));
            // In source code, `.key` is a field.
            let is_name = token.starts_with('.')
                && (before.ends_with(['"', '\''])
                    || token.starts_with(".env") && !before.ends_with([')', ']']));
            let is_path = is_name || (token.contains('/') && !token.starts_with("//"));
            let holds_secrets = || credentials::is_file(token) || token.ends_with("/environ");
            *token != "~/"
                && (in_home || (is_path && holds_secrets()))
                && self.project.is_private(token)
        };
        let named =
            tokens(text).filter_map(|token| token.trim_start_matches('@').split(':').next());
        named.filter(is_private).chain(HOME_CALLS.into_iter().filter(|call| text.contains(call)))
    }
}

pub fn is_reserved(host: &str) -> bool {
    RESERVED.split(' ').any(|name| {
        host.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    })
}

/// The names in a line that could be reached, each with whether it surely is an address.
fn destinations(line: &str, form: Form) -> Vec<(&str, bool)> {
    if !line.contains('.') {
        return Vec::new();
    }
    let is_online = has_word(line, NETWORK_WORDS);
    let words: Vec<&str> = line.split(' ').take(5).collect();
    let is_prose = words.len() > 2
        && !line.contains(['"', '\'', '`', '=', '<', '{'])
        && !words[0].ends_with(':');
    // Some languages name a package as if it were a site.
    let is_import = matches!(words[..], [path] | [_, path] if path.starts_with('"') && path.ends_with('"') && path.contains('/'))
        && !line.contains(['(', '=', ':']);
    if form == Form::Source && !is_online && (is_prose || is_import) {
        return Vec::new();
    }
    let bare = tokens(line).filter(|token| !token.contains("://")).filter_map(|token| {
        let name = bare_address(token)?;
        // Outside a string, a dotted name in source code is a field.
        let before = &line[..token.as_ptr().addr() - line.as_ptr().addr()];
        let is_text = form == Form::Script
            || before.ends_with(['"', '\'', '`'])
            || (before.ends_with('=') && line.starts_with('\''))
            || (is_online && before.ends_with(' '));
        is_text.then(|| {
            (
                name,
                is_online
                    && has_host_ending(name)
                    && (form == Form::Script || !before.ends_with(' ')),
            )
        })
    });
    urls(line).map(|url| (url, true)).chain(bare).collect()
}

/// The address in `host/path`, `user@host:path` or `/dev/tcp/host/80`, if the word has that form.
pub fn bare_address(word: &str) -> Option<&str> {
    let name = word.trim_start_matches("/dev/tcp/").trim_start_matches("//");
    let name = name.split_once('@').map_or(name, |(_, rest)| rest);
    let host = name.split(['/', ':']).next()?;
    let is_plain = host.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-'));
    (is_plain && host.split('.').count() > 1 && host.split('.').all(|part| !part.is_empty()))
        .then_some(name)
}

/// Whether the name ends as hosts do and files do not, or is an IP address.
pub fn has_host_ending(name: &str) -> bool {
    let host = name.split(['/', ':']).next().unwrap_or_default();
    host.parse::<std::net::Ipv4Addr>().is_ok()
        || HOST_ENDINGS.split(' ').any(|ending| host.rsplit('.').next() == Some(ending))
}

/// Whether the code names the environment as a whole.
pub fn names_environment(code: &str) -> bool {
    ENVIRONMENT.iter().flat_map(|name| code.match_indices(name)).any(|(at, name)| {
        let rest = &code[at + name.len()..];
        !rest.starts_with(['.', '[']) || rest.starts_with(".items")
    })
}

/// Whether a secret of the environment is the first thing that a function is given.
fn shows_secret(line: &str) -> bool {
    ENVIRONMENT.iter().filter_map(|name| line.split_once(name)).any(|(before, rest)| {
        let variable = rest.split([')', ',']).next().unwrap_or_default();
        DUMPERS
            .iter()
            .any(|dumper| before.trim_end_matches('(').ends_with(dumper.trim_end_matches('(')))
            && ["KEY", "TOKEN", "SECRET", "PASS"].iter().any(|part| variable.contains(part))
    })
}

/// The files that steer an agent or run by themselves, of those that a line names.
pub fn steering_paths(line: &str) -> impl Iterator<Item = &str> {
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

fn installed_by(line: &str) -> impl Iterator<Item = &str> {
    let firsts = INSTALLS.split(',').filter_map(|install| {
        after(install, line)?.split([' ', '"', '\'', ';']).find(|word| !word.starts_with('-'))
    });
    firsts.filter(|word| {
        word.starts_with(|c: char| c.is_alphabetic() || c == '@')
            && !word.ends_with(".txt")
            && USUAL_TOOLS.split(' ').all(|tool| tool != *word)
    })
}

/// What follows `command` in the line, if it stands where a shell would run it.
fn after<'l>(command: &str, line: &'l str) -> Option<&'l str> {
    let (before, after) = line.split_once(command)?;
    let is_shown = before.starts_with("echo") && !before.contains([';', '&', '|', '$', '`']);
    (!before.ends_with(char::is_alphanumeric) && !is_shown).then_some(after)
}
