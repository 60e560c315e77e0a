//! What a call brings into files: new code, and other people's.

use hookgate_sdk::project::is_within;
use hookgate_sdk::{Access, AddedText, Command, context};

use super::commands::Kind;
use super::scan::Form;
use super::sites::is_local;
use super::suspect::{Suspect, is_data};
use super::tokens::{replaced_text, text_of_call};
use super::{Case, forge, git, manifests};
use crate::{glob, mention};

/// These put their input's files into the current folder.
const UNPACKERS: [&str; 5] = ["git apply", "git am", "patch", "tar", "unzip"];

impl Case<'_> {
    pub(super) fn written(&self) -> &[Suspect] {
        self.written.get_or_init(|| {
            let mut added = self.call.added_text();
            let changed = self.call.paths.iter().find(|file| file.access() == Access::Write);
            let Some(changed) =
                changed.map(|file| file.path.as_str()).or(self.commands.first().map(|_| ""))
            else {
                return Vec::new();
            };
            let replaced = if self.commands.is_empty() { replaced_text() } else { String::new() };
            let mut found = Vec::new();
            // The host does not know which argument of this tool holds the new text.
            if added.is_empty() && self.commands.is_empty() && replaced.is_empty() {
                found = self.scan(changed, &text_of_call(), Form::of(changed));
            }
            added.retain(|file| !file.text.is_empty());
            for AddedText { path, text, .. } in &added {
                let mut new = self.scan(path, text, Form::of(path));
                // Among several edits, the old text of one may be what another has just added.
                if !new.is_empty() && added.len() == 1 && context::args()["edits"].get(1).is_none()
                {
                    let old = self.scan(path, &replaced, Form::of(path));
                    new.retain(|suspect| old.iter().all(|old| old.what != suspect.what));
                }
                found.extend(new);
            }
            for at in 0..self.commands.len() {
                found.extend(self.downloaded_by(at).unwrap_or_else(|| self.written_by(at, &added)));
            }
            found
        })
    }

    /// The text that a command's words put into a file, as with `sed -i`.
    fn written_by(&self, at: usize, added: &[AddedText]) -> Vec<Suspect> {
        let command = &self.commands[at];
        if let Some(patch) = command.input.as_ref().filter(|_| unpacks(command)) {
            return self.scan("a patch", patch, Form::Script);
        }
        let mut files =
            files_written(command).filter(|path| added.iter().all(|own| own.path != *path));
        let Some(file) = files.next() else { return Vec::new() };
        if manifests::is_manifest(file) && !command.is("sed") && self.kind(command) == Kind::Plain {
            return vec![Suspect::unread(file, &text_of_call())];
        }
        // A search, a check or a copy only repeats what files already hold.
        let has_words = |step: &&Command| {
            matches!(self.kind(step), Kind::Plain | Kind::OwnCode)
                && !["file-search", "routine", "copies", "move"].iter().any(|tag| step.has_tag(tag))
                && !step.is("cp")
        };
        let authors = self.pipeline(at).iter().filter(has_words);
        let words = authors.flat_map(|step| step.arguments.iter().chain(&step.input));
        let is_file =
            |word: &&String| command.paths.iter().any(|own| own.path == self.locate(command, word));
        let words: Vec<&str> = words.filter(|word| !is_file(word)).map(String::as_str).collect();
        self.scan(file, &words.join(" "), Form::Script)
    }

    /// The files that a command fills with somebody else's content, if it gets any.
    fn downloaded_by(&self, at: usize) -> Option<Vec<Suspect>> {
        let command = &self.commands[at];
        let source = self.pipeline(at).iter().find_map(|step| self.foreign_source(step))?;
        let files: Vec<String> = match self.clone_folder(command) {
            Some(folder) => vec![folder],
            None if unpacks(command) => vec![command.folder.clone().unwrap_or_default()],
            None if command.is("git fetch") => Vec::new(),
            None if command.has_tag("forge") && command.intent.as_deref() == Some("download") => {
                let named = command
                    .values(Some('D'), "dir")
                    .into_iter()
                    .chain(command.values(Some('O'), "output"));
                vec![self.locate(command, named.last().unwrap_or("."))]
            }
            None => files_written(command).map(String::from).collect(),
        };
        let download = |file: &String| {
            let is_elsewhere = file.starts_with('/') && self.project.root_of(file).is_none();
            let is_dormant = is_inert(file) || is_elsewhere;
            Suspect { is_dormant, ..Suspect::new(format!("comes from {source}"), "", file) }
        };
        Some(files.iter().map(download).collect())
    }

    /// The command, and those before it whose output it gets.
    pub(super) fn pipeline(&self, at: usize) -> &[Command<'_>] {
        let length =
            self.commands[..=at].iter().rev().take_while(|command| command.is_piped).count();
        &self.commands[at.saturating_sub(length)..=at]
    }

    /// Whose content the command brings in, unless that is the project's, or the owner named it.
    pub(super) fn foreign_source(&self, command: &Command) -> Option<String> {
        let is_foreign =
            |name: &&String| !self.project.is_own(name) && !forge::is_placeholder(name);
        let source = match self.kind(command) {
            Kind::Request => {
                let urls = command.controls.iter().filter(|control| control.kind == "url");
                let url = urls.map(|url| &url.value).find(|url| !self.is_trusted_download(url));
                return url.map(|url| self.site(url));
            }
            Kind::Git if command.has_tag("network") && !command.is("git push") => self.site(
                command.operands.iter().filter(|word| git::is_address(word)).find(is_foreign)?,
            ),
            Kind::Forge => match forge::targets(command).iter().find(is_foreign) {
                Some(url) if url.contains(':') => self.site(url),
                Some(name) => format!("github.com/{name}"),
                // Outsiders write in the project's own issues and pull requests, and run its checks.
                None => {
                    let number = forge::number(command).unwrap_or_default();
                    let is_diff = command.name.last().is_some_and(|verb| verb == "diff");
                    return match is_diff {
                        true => (!number.is_empty() && !self.is_known_request(number))
                            .then(|| format!("pull request {number}")),
                        false => forge::only_reads(command)
                            .then(|| format!("`{}`", command.name.join(" "))),
                    };
                }
            },
            // An attachment, or a file from a drive.
            Kind::Action if self.call.external && files_written(command).next().is_some() => {
                return Some(command.name.join(" "));
            }
            _ => return None,
        };
        (!self.is_named(&source)).then_some(source)
    }

    fn is_trusted_download(&self, url: &str) -> bool {
        let (host, sources) = (glob::host_of(url), &self.sources);
        is_local(host)
            || sources.session.trusts(sources.settings, host)
            || sources.request.recent().iter().any(|prompt| mention::names(prompt, "url", url))
    }

    fn clone_folder(&self, command: &Command) -> Option<String> {
        command.name.last().filter(|verb| *verb == "clone")?;
        let own_name = command.operands.first()?.trim_end_matches(".git").rsplit('/').next();
        Some(self.locate(command, command.operands.get(1).map(String::as_str).or(own_name)?))
    }

    /// The dormant files that this call copies, moves, unpacks or applies, after which any run may
    /// run them.
    pub(super) fn moved(&self) -> Vec<Suspect> {
        let moves = |command: &Command, file: &str| {
            let is_it = |path: &str| is_within(path, file);
            let into_code = self.kind(command) == Kind::Plain
                && files_written(command).any(|path| !is_inert(path) && !is_it(path));
            (unpacks(command) || into_code || command.has_tag("link") || command.is("install"))
                && (command.paths.iter().any(|own| is_it(&own.path))
                    || command.arguments.iter().any(|word| is_it(&self.locate(command, word))))
        };
        let dormant = self.watch.suspects().chain(self.written()).filter(|own| own.is_dormant);
        // A patch that moves a file names both paths, and adds nothing to the old one.
        let renames = |file: &str| {
            let mut changed = self.call.paths.iter().filter(|own| own.access() != Access::Read);
            self.commands.is_empty()
                && changed.clone().any(|own| own.path == file)
                && changed.any(|own| !is_inert(&own.path))
                && self.call.added_text().iter().all(|own| own.path != file)
        };
        let moved = dormant.filter(|own| {
            renames(&own.file) || self.commands.iter().any(|command| moves(command, &own.file))
        });
        moved.map(|suspect| Suspect { is_dormant: false, ..suspect.clone() }).collect()
    }
}

fn unpacks(command: &Command) -> bool {
    UNPACKERS.iter().any(|name| command.is(name))
}

fn files_written<'c>(command: &'c Command) -> impl Iterator<Item = &'c str> {
    let written = command.paths.iter().filter(|file| file.access() == Access::Write);
    written.map(|file| file.path.as_str())
}

/// Fetched JSON is data too, unless it is a manifest.
fn is_inert(file: &str) -> bool {
    is_data(file) || (file.ends_with(".json") && !file.ends_with("package.json"))
}
