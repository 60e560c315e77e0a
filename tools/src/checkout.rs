//! Which files git would commit, read from a checkout's index and ignore files. Nothing is run.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::repository::{common_folder, locate};

/// A checkout is searched only this far, to keep a call quick.
const MAX_DEPTH: usize = 4;
const MAX_ENTRIES: usize = 5000;

/// The files of one checkout.
pub struct Checkout {
    root: PathBuf,
    git_folder: PathBuf,
}

impl Checkout {
    /// The checkout that holds `path`.
    pub fn find(path: &Path) -> Option<Checkout> {
        locate(path).map(|(root, git_folder)| Checkout { root: root.into(), git_folder })
    }

    /// Whether an ignore file covers this file, and it is not tracked.
    pub fn ignores(&self, file: &Path) -> bool {
        let Ok(name) = file.strip_prefix(&self.root) else { return false };
        let folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root));
        let own = folders.map(|folder| (folder, Some(folder.join(".gitignore"))));
        let shared = [
            Some(common_folder(&self.git_folder).join("info/exclude")),
            ignore::gitignore::gitconfig_excludes_path(),
        ];
        // The nearest file that speaks of it decides.
        let mut lists = own.chain(shared.map(|list| (self.root.as_path(), list)));
        let is_covered = lists.find_map(|(folder, list)| {
            let patterns = patterns(folder, &list?)?;
            let found = patterns.matched_path_or_any_parents(file, false);
            (!found.is_none()).then(|| found.is_ignore())
        });
        name.starts_with(".git")
            || (is_covered == Some(true)
                && !self.tracked().is_some_and(|tracked| tracked.contains(name.as_os_str())))
    }

    /// The files that are neither tracked nor ignored. None if the index cannot be read.
    pub fn new_files(&self) -> Option<Vec<PathBuf>> {
        let tracked = self.tracked()?;
        let mut walk = WalkBuilder::new(&self.root);
        walk.hidden(false).ignore(false).max_depth(Some(MAX_DEPTH));
        walk.filter_entry(|entry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            entry.file_name() != ".git" && !(is_folder && entry.path().join(".git").exists())
        });
        // Sorted, so that dotfiles come first and the limit always cuts at the same place.
        walk.sort_by_file_name(Ord::cmp);
        let entries = walk.build().take(MAX_ENTRIES).flatten();
        let files = entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let is_new = |file: &PathBuf| {
            file.strip_prefix(&self.root).is_ok_and(|name| !tracked.contains(name.as_os_str()))
        };
        Some(files.map(ignore::DirEntry::into_path).filter(is_new).collect())
    }

    fn tracked(&self) -> Option<HashSet<OsString>> {
        let index = self.git_folder.join("index");
        if index.is_file() { names_in_index(&fs::read(index).ok()?) } else { Some(HashSet::new()) }
    }
}

fn patterns(folder: &Path, list: &Path) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    // A line that does not parse is passed over, as git does.
    let _ = list.is_file().then(|| builder.add(list))?;
    builder.build().ok()
}

/// Reads versions 2 and 3 of gitformat-index(5), with SHA-1 ids. Git writes no other by default.
fn names_in_index(index: &[u8]) -> Option<HashSet<OsString>> {
    const FLAGS_AT: usize = 60;
    let (header, mut rest) = index.split_first_chunk::<12>()?;
    let [b'D', b'I', b'R', b'C', 0, 0, 0, 2 | 3, count @ ..] = *header else { return None };
    let mut names = HashSet::new();
    for _ in 0..u32::from_be_bytes(count) {
        let flags = u16::from_be_bytes(*rest.get(FLAGS_AT..)?.first_chunk()?);
        let start = FLAGS_AT + if flags & 0x4000 == 0 { 2 } else { 4 };
        let name = rest.get(start..)?.split(|byte| *byte == 0).next()?;
        if name.len().min(0xfff) != usize::from(flags & 0xfff) {
            return None;
        }
        names.insert(String::from_utf8_lossy(name).into_owned().into());
        rest = rest.get((start + name.len() + 1).next_multiple_of(8)..)?;
    }
    Some(names)
}

#[test]
fn it_agrees_with_git() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let git = |words: &str| {
        let mut git = std::process::Command::new("git");
        git.args(words.split(' ')).current_dir(root).env("GIT_CONFIG_GLOBAL", "/dev/null");
        String::from_utf8(git.output().unwrap().stdout).unwrap()
    };
    git("init");
    let files =
        "a.rs b.cfg keep.cfg old.cfg out/a.js api/c.cfg api/local api/new.rs local later.rs";
    for file in files.split(' ').map(|name| root.join(name)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "").unwrap();
    }
    fs::write(root.join(".gitignore"), "\u{feff}*.cfg\r\n!keep.cfg\r\nout/\r\n").unwrap();
    fs::write(root.join("api/.gitignore"), "/local\n!c.cfg\n").unwrap();
    git("add -f a.rs old.cfg");
    git("add -N later.rs");

    let checkout = Checkout::find(&root.join("api/new.rs")).unwrap();
    let listed = |options: &str| -> Vec<_> {
        let names = git(&format!("ls-files --others --exclude-standard{options}"));
        names.lines().map(|name| root.join(name)).collect()
    };
    assert_eq!(checkout.new_files().unwrap(), listed(""));
    let ignored = listed(" --ignored");
    assert_eq!(ignored.len(), 3);
    for file in files.split(' ').map(|name| root.join(name)) {
        assert_eq!(checkout.ignores(&file), ignored.contains(&file), "{file:?}");
    }
    git("update-index --index-version 4");
    assert_eq!(checkout.new_files(), None);
}
