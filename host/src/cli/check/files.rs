//! Finds the documents that the paths on the command line stand for.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use ignore::gitignore::GitignoreBuilder;
use ignore::{DirEntry, WalkBuilder};

use crate::agents;
use crate::event::Hook;

const PROSE: [&str; 9] = ["md", "markdown", "mdx", "mdc", "rst", "adoc", "asciidoc", "org", "txt"];
/// How the names of `.txt` files start that are written for programs.
const NOT_PROSE: [&str; 4] = ["cmakelists", "constraints", "requirements", "robots"];

/// Each document once. A file that is named is taken whatever it is called, and even if ignored.
pub fn documents(paths: &[PathBuf], hook: Hook) -> Vec<Result<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if path.as_os_str() == "-" || !path.is_dir() {
            found.push(Ok(path.clone()));
            continue;
        }
        let before = found.len();
        found.extend(in_folder(path, hook));
        if hook == Hook::ContextFile {
            found.extend(steering_files(path).map(Ok));
        }
        if found.len() == before {
            found.push(Err(anyhow!(
                "{} holds no document that is not ignored; name a file to check it whatever its kind",
                path.display()
            )));
        }
    }
    let mut seen = HashSet::new();
    found.retain(|document| {
        let Ok(path) = document else { return true };
        seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))
    });
    found
}

fn in_folder(folder: &Path, hook: Hook) -> impl Iterator<Item = Result<PathBuf>> {
    let real = folder.canonicalize().unwrap_or_default();
    let walk = WalkBuilder::new(folder)
        // Folders such as `.github` hold documents too.
        .hidden(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        // In a checkout, this keeps a `.gitignore` above it from hiding anything, as git does.
        .require_git(real.ancestors().any(|up| up.join(".git").exists()))
        .sort_by_file_name(Ord::cmp)
        .build();
    walk.filter_map(move |entry| match entry {
        Ok(entry) => is_document(&entry, hook).then(|| Ok(shown_path(&entry))),
        // A bad line in an ignore file hides nothing.
        Err(error) => error.is_io().then(|| Err(anyhow!("cannot read {error}"))),
    })
}

/// The documents that instruct an agent, ignored or not. An agent reads them either way, and whoever
/// wrote them may also have written the ignore file.
fn steering_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let mut patterns = GitignoreBuilder::new(folder);
    for pattern in agents::steering_patterns() {
        patterns.add_line(None, &pattern).expect("built-in data");
    }
    let patterns = patterns.build().expect("built-in data");
    let walk = WalkBuilder::new(folder)
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git" && entry.file_name() != "node_modules")
        .sort_by_file_name(Ord::cmp)
        .build();
    let steers = move |entry: &DirEntry| {
        let mut within = entry.path().ancestors().take(entry.depth());
        within.any(|path| patterns.matched(path, false).is_ignore())
    };
    let documents = walk.flatten().filter(|entry| is_document(entry, Hook::ContextFile));
    documents.filter(steers).map(|entry| shown_path(&entry))
}

fn shown_path(entry: &DirEntry) -> PathBuf {
    entry.path().strip_prefix(".").unwrap_or(entry.path()).into()
}

fn is_document(entry: &DirEntry, hook: Hook) -> bool {
    let name = entry.file_name().to_string_lossy().to_lowercase();
    let is_prose = match name.rsplit_once('.') {
        Some((stem, "txt")) => !NOT_PROSE.iter().any(|start| stem.starts_with(start)),
        // Such as `.cursorrules`.
        Some(("", rest)) => hook == Hook::ContextFile && rest.ends_with("rules"),
        Some((_, extension)) => PROSE.contains(&extension),
        None => name == "readme",
    };
    // An agent follows a link to its context file, so the scan must too.
    let is_file = entry.path().is_file() && (hook == Hook::ContextFile || !entry.path_is_symlink());
    is_prose && is_file
}
