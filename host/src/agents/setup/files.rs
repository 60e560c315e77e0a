//! Changes to files. All are worked out before any is made, so a refusal leaves nothing half done.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::string::FromUtf8Error;

use anyhow::{Context, Result, bail};

use crate::text::{self, printable};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// One change to one file or folder.
#[derive(Debug)]
pub enum Change {
    /// Edits or creates a file of the user's.
    Edit {
        /// The file.
        path: PathBuf,
        /// Its text now.
        before: Option<String>,
        /// Its text afterwards.
        after: String,
    },
    /// Writes a file of hookgate's own.
    Write(PathBuf, String),
    /// Removes a file, or a folder with all that is in it.
    Remove(PathBuf),
}

impl Change {
    /// Makes the change.
    pub fn apply(&self) -> Result<()> {
        match self {
            Change::Edit { path, after: text, .. } | Change::Write(path, text) => {
                replace(path, text.as_bytes())
                    .with_context(|| format!("cannot write {}", path.display()))
            }
            Change::Remove(path) => {
                if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
                    .with_context(|| format!("cannot remove {}", path.display()))
            }
        }
    }

    /// One line, such as `edit FILE`.
    pub fn summary(&self) -> String {
        let (verb, path) = match self {
            Change::Edit { path, before: Some(_), .. } => ("edit", path),
            Change::Edit { path, .. } => ("create", path),
            Change::Write(path, _) => ("write", path),
            Change::Remove(path) => ("remove", path),
        };
        format!("{verb} {}", printable(&path.to_string_lossy()))
    }

    /// The lines that an edit drops and adds. The rest of the file may hold keys, and is not shown.
    pub fn differences(&self) -> Vec<String> {
        let Change::Edit { before, after, .. } = self else { return Vec::new() };
        let before = before.as_deref().unwrap_or_default();
        let only_in = |sign: char, text: &str, other: &str| {
            let mut rest: Vec<&str> = other.lines().rev().collect();
            let mut lines = Vec::new();
            for line in text.lines() {
                // A line that only gains or loses a comma has not changed.
                let same = |other: &&str| other.trim_end_matches(',') == line.trim_end_matches(',');
                match rest.iter().rposition(same) {
                    Some(index) => {
                        rest.remove(index);
                    }
                    None => lines.push(format!("{sign} {}", printable(line))),
                }
            }
            lines
        };
        [only_in('-', before, after), only_in('+', after, before)].concat()
    }
}

type Rewrite = Box<dyn Fn(&str) -> Result<String>>;

/// A settings file of the user's, with the edits that add and remove hookgate. A missing file is an
/// empty text, and an edit with nothing to do returns its input.
pub struct Settings {
    pub path: PathBuf,
    pub add: Rewrite,
    pub remove: Rewrite,
}

impl Settings {
    pub fn install(self) -> Result<Vec<Change>> {
        let before = read(&self.path)?;
        let text = before.as_deref().unwrap_or_default();
        let after = self.rewrite(&self.add, text)?;
        if after == text {
            return Ok(Vec::new());
        }
        let mut changes = Vec::new();
        // The backup is of the file without hookgate, so an upgrade leaves it alone.
        let backup = self.backup();
        if before.is_some() && (!backup.exists() || self.rewrite(&self.remove, text)? == text) {
            changes.push(Change::Write(backup, text.to_owned()));
        }
        changes.push(Change::Edit { path: self.path, before, after });
        Ok(changes)
    }

    pub fn uninstall(self) -> Result<Option<Change>> {
        let Some(text) = read(&self.path)? else { return Ok(None) };
        let stripped = self.rewrite(&self.remove, &text)?;
        if stripped == text {
            return Ok(None);
        }
        // If nothing has changed since `install`, the original file is restored byte for byte.
        let is_original = |original: &str| {
            self.rewrite(&self.add, original).is_ok_and(|installed| installed == text)
                && self.rewrite(&self.remove, original).is_ok_and(|same| same == original)
        };
        let after = match read(&self.backup()).unwrap_or_default() {
            Some(original) if is_original(&original) => original,
            _ if is_original("") && !self.path.is_symlink() => {
                return Ok(Some(Change::Remove(self.path)));
            }
            _ => stripped,
        };
        Ok(Some(Change::Edit { path: self.path, before: Some(text), after }))
    }

    fn backup(&self) -> PathBuf {
        self.path.with_added_extension("hookgate-backup")
    }

    fn rewrite(&self, rewrite: &Rewrite, text: &str) -> Result<String> {
        let body = text.trim_start_matches(BYTE_ORDER_MARK);
        let rewritten = rewrite(body).with_context(|| {
            format!("cannot edit {}, so nothing was changed", self.path.display())
        })?;
        Ok(format!("{}{rewritten}", &text[..text.len() - body.len()]))
    }
}

/// A file's bytes, if it exists.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// A file's text exactly as it stands, if it exists.
pub fn read(path: &Path) -> Result<Option<String>> {
    let utf8 = |bytes: Vec<u8>| match String::from_utf8(bytes) {
        Ok(text) if !text.contains('\0') => Ok(text),
        other => {
            // This names any fault but UTF-16, which it can read.
            text::decode(&other.map_or_else(FromUtf8Error::into_bytes, String::into_bytes))?;
            bail!("this is UTF-16; save it as UTF-8")
        }
    };
    let text = read_bytes(path)?.map(utf8).transpose();
    text.with_context(|| format!("cannot read {}", path.display()))
}

/// A file as `parser` sees it; a missing file is an empty one.
pub fn parse<T>(path: &Path, parser: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    parser(read(path)?.unwrap_or_default().trim_start_matches(BYTE_ORDER_MARK))
        .with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces a file in one step, through any links, keeping its mode and owner. A new file is
/// private: a backup holds whatever keys the original does.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut path = path.to_owned();
    for hops in 0.. {
        let Ok(target) = fs::read_link(&path) else { break };
        if hops == 40 {
            bail!("its links go round in a circle");
        }
        path.pop();
        path.push(target);
    }
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    if let Ok(old) = fs::metadata(&path) {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root can give a file away, and only root needs to.
            let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path)?;
    Ok(())
}
