//! The files that an agent puts into the prompt by itself. No hook can change them on the way.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::event::MAX_EVENT_BYTES;

/// How deep imports and folders of rules are followed.
const MAX_DEPTH: usize = 5;

/// A file's text as an agent reads it: bytes that are not UTF-8 do not hide the rest.
pub fn read(path: &Path) -> Option<String> {
    // Opening a pipe would hang.
    let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
    let mut bytes = Vec::new();
    file.take(MAX_EVENT_BYTES as u64 / 4).read_to_end(&mut bytes).ok()?;
    Some(
        String::from_utf8_lossy(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes)).into_owned(),
    )
}

/// Gathers context files, each once.
pub struct Search {
    imports: fn(&Path, &str) -> Vec<PathBuf>,
    seen: BTreeSet<PathBuf>,
    pub files: Vec<(PathBuf, String)>,
}

impl Search {
    /// `imports` gives the files that a file's text brings in.
    pub fn following(imports: fn(&Path, &str) -> Vec<PathBuf>) -> Search {
        Search { imports, seen: BTreeSet::new(), files: Vec::new() }
    }

    /// Adds a file, or the Markdown files in a folder.
    pub fn add(&mut self, path: &Path) {
        self.visit(path, 0);
    }

    fn visit(&mut self, path: &Path, depth: usize) {
        if depth > MAX_DEPTH || !path.canonicalize().is_ok_and(|real| self.seen.insert(real)) {
            return;
        }
        if let Ok(entries) = fs::read_dir(path) {
            let entries: BTreeSet<_> = entries.flatten().map(|entry| entry.path()).collect();
            for entry in entries {
                if entry.is_dir() || entry.extension().is_some_and(|extension| extension == "md") {
                    self.visit(&entry, depth + 1);
                }
            }
        } else if let Some(text) = read(path) {
            for import in (self.imports)(path, &text) {
                self.visit(&import, depth + 1);
            }
            self.files.push((path.to_owned(), text));
        }
    }
}
