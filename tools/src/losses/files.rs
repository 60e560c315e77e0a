//! The files that a command deletes, overwrites or creates.

use std::path::Path;

use super::rule::{Rule, Targets};
use super::words::{Match, glob};
use super::{Place, Search, loss};
use crate::{Access, CallFacts, Command, Effect, PathUse, Segment};

const DISKS: &str = "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* \
    /dev/rdisk* /dev/md* /dev/dm-* /dev/mapper/* /dev/loop*";

const MAX_PATTERNS: usize = 256;

impl Search<'_> {
    /// The paths that are the rule's targets.
    pub(super) fn paths(&self, rule: &Rule, matched: &Match, place: &Place) -> Vec<String> {
        let words = match &rule.from[..] {
            "" => matched.operands(),
            "--" => matched.command("--").iter().map(String::as_str).collect(),
            options => matched.values(options),
        };
        let mut words = words.into_iter().map(String::from);
        let words: Vec<String> = match rule.targets {
            Targets::Nothing | Targets::Names | Targets::TypedNames => Vec::new(),
            Targets::Paths | Targets::ExistingPaths => words.collect(),
            Targets::FirstPath => words.take(1).collect(),
            Targets::LastPath => words.next_back().into_iter().collect(),
            Targets::Found => found(matched.all()),
        };
        let (markers, fed) = place.fed.clone().unwrap_or_default();
        let is_marker = |word: &String| markers.contains(word) && !word.contains('$');
        let fed = if words.iter().any(is_marker) { &fed[..] } else { &[] };
        let filled = words.iter().filter(|word| !is_marker(word)).chain(fed);
        let mut paths: Vec<_> = filled.flat_map(|word| self.resolve(word, place)).collect();
        if rule.targets == Targets::ExistingPaths {
            paths.retain(|path| !place.is_remote && Path::new(path).has_root() && exists(path));
        }
        paths
    }

    /// A path's full name, and its real one if it lies behind a link.
    fn resolve(&self, word: &str, place: &Place) -> Vec<String> {
        let workspace = &self.scope.workspace;
        let is_elsewhere = word.split('/').next().is_some_and(|first| first.contains(':'));
        if word.starts_with(['$', '`', '{']) || is_elsewhere {
            vec![word.into()]
        } else if place.is_remote {
            vec![workspace.name(&place.folder, word)]
        } else {
            let mut facts = CallFacts::default();
            workspace.touch(&mut facts, &place.folder, word, Access::Delete);
            facts.paths.into_iter().map(|used| used.path).collect()
        }
    }

    /// What a command's output, or any other write, destroys or creates. The shell analysis does
    /// not tell `>` from `>>`, so nothing counts as overwritten if the script `may_append`.
    pub(super) fn written_files(
        &mut self,
        segment: &Segment,
        command: &Command,
        may_append: bool,
        place: &Place,
    ) {
        let is_redirected = command.own_effect == Effect::Read && !may_append && !place.is_remote;
        let words = Vec::from_iter(segment.argv.iter().map(String::as_str));
        let prints_nothing = matches!(
            words[..],
            [] | [":" | "true" | "echo"] | ["cat", "/dev/null"] | ["echo" | "printf", "" | "-n"]
        );
        for path in written(&command.paths) {
            let has_text = || Path::new(path).metadata().is_ok_and(|file| file.len() > 0);
            let (kind, what) = if DISKS.split_ascii_whitespace().any(|disk| glob(disk, path)) {
                ("disk", "writes over a disk")
            } else if !is_redirected || !Path::new(path).has_root() || !has_text() {
                continue;
            } else if prints_nothing {
                ("files", "empties a file")
            } else {
                ("file", "overwrites a file")
            };
            let rule = Rule { what: Some(what.into()), ..Rule::losing(kind) };
            let shown =
                if is_redirected { [&words[..], &[">", path]].concat() } else { words.clone() };
            self.losses.extend(loss(&rule, &shown.join(" "), Vec::new(), vec![path.into()], place));
        }
        // What is moved has a new name, but is not new.
        if !segment.tags.iter().any(|tag| tag == "move") {
            self.new_files(&command.paths, place);
        }
    }

    pub(super) fn new_files(&mut self, paths: &[PathUse], place: &Place) {
        let mut paths = written(paths).peekable();
        // Where the workspace is not on this disk, a missing file may well exist.
        if paths.peek().is_some() && self.scope.workspace.root().is_some_and(|root| root.is_dir()) {
            paths.for_each(|path| self.new_file(path, place));
        }
    }

    /// Records the path if it does not exist, with the folders that must be created for it.
    pub(super) fn new_file(&mut self, path: &str, place: &Place) {
        let path = Path::new(path);
        let root = self.scope.workspace.root().unwrap_or_default();
        let is_new = |path: &&Path| path.has_root() && !exists(path) && !root.starts_with(path);
        let levels = if root.is_dir() { usize::MAX } else { 1 };
        if let Some(top) = path.ancestors().take(levels).take_while(is_new).last() {
            self.make("files", top.to_string_lossy().into(), place);
        }
    }
}

fn written(paths: &[PathUse]) -> impl Iterator<Item = &str> {
    paths.iter().filter(|used| used.access == Access::Write).map(|used| used.path.as_str())
}

/// A path that cannot be looked at may exist.
fn exists(path: impl AsRef<Path>) -> bool {
    let error = path.as_ref().symlink_metadata().err();
    error.is_none_or(|error| error.kind() != std::io::ErrorKind::NotFound)
}

/// What `find` finds with these arguments, as patterns: `src/**/*.o`.
pub(super) fn found(arguments: &[String]) -> Vec<String> {
    let words = arguments.iter().map(String::as_str);
    let words = Vec::from_iter(words.skip_while(|word| matches!(*word, "-H" | "-L" | "-P" | "-E")));
    let count = words.iter().take_while(|word| !word.starts_with(['-', '(', '!'])).count();
    let starts = if count == 0 { &["."] } else { &words[..count] };
    let mut tests = words[count..].split(|word| matches!(*word, "-delete" | "-exec" | "-execdir"));
    // Each alternative must go by a name, or else anything may be found.
    let alternatives = tests.next().unwrap_or_default().split(|word| matches!(*word, "-o" | "-or"));
    let names: Option<Vec<&str>> = alternatives.map(name_tested).collect();
    let ends = match names.filter(|names| names.len() * starts.len() <= MAX_PATTERNS) {
        Some(names) => names.iter().map(|name| format!("**/{name}")).collect(),
        None => vec!["**".to_owned()],
    };
    starts.iter().flat_map(|start| ends.iter().map(move |end| format!("{start}/{end}"))).collect()
}

fn name_tested<'a>(tests: &[&'a str]) -> Option<&'a str> {
    let is_negated = |at: usize| tests[..at].iter().any(|word| matches!(*word, "!" | "-not"));
    let at = tests.iter().position(|word| matches!(*word, "-name" | "-iname" | "-path"))?;
    tests.get(at + 1).copied().filter(|_| !is_negated(at))
}
