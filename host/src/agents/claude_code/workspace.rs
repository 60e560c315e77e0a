//! The folder that a session works in. The payload's `cwd` follows the shell's `cd`, and so cannot
//! say.

use std::fs;
use std::path::{Path, PathBuf};

use crate::agents::adapter::Payload;

pub fn of(payload: &Payload) -> Option<PathBuf> {
    let started_in = std::env::var_os("CLAUDE_PROJECT_DIR").filter(|folder| !folder.is_empty())?;
    let started_in = Path::new(&started_in);
    let cwd = Path::new(payload.cwd.as_deref().unwrap_or_default());
    // When the user moves the session with `/cd`, only the transcript's folder shows it.
    let storage = payload.transcript_path.as_ref().and_then(|path| path.parent()?.file_name());
    let is_project = |folder: &&Path| storage.is_some_and(|name| *name == *storage_name(folder));
    let project = [started_in].into_iter().chain(cwd.ancestors()).find(is_project);
    let project = project.unwrap_or(started_in);
    Some(worktree(project, cwd).unwrap_or_else(|| project.into()))
}

/// The name of a project's folder under `projects`.
pub fn storage_name(project: &Path) -> String {
    let units = project.to_string_lossy().encode_utf16().collect::<Vec<_>>().into_iter();
    let letter = |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    units.map(|unit| letter(unit).map_or('-', char::from)).collect()
}

/// The git worktree of `project` that holds `cwd`. The repository's own list decides, since a `.git`
/// file can be put anywhere.
fn worktree(project: &Path, cwd: &Path) -> Option<PathBuf> {
    if cwd == project {
        return None;
    }
    let mut listed = project.ancestors().map(|folder| fs::read_dir(folder.join(".git/worktrees")));
    listed.find_map(Result::ok)?.flatten().find_map(|entry| {
        let link = fs::read_to_string(entry.path().join("gitdir")).ok()?;
        let root = Path::new(link.trim_end()).parent().filter(|root| root.is_absolute())?;
        (cwd.starts_with(root) && !project.starts_with(root)).then(|| root.into())
    })
}

/// The project whose folder under `projects` holds this transcript, or else `cwd`.
pub fn stored_in(transcript: &Path, cwd: &Path) -> PathBuf {
    let is_project = |folder: &&Path| transcript.iter().any(|name| *name == *storage_name(folder));
    cwd.ancestors().find(is_project).unwrap_or(cwd).into()
}

/// The workspace of a past call. Claude Code has usually removed its own worktrees since.
pub fn past(project: &Path, cwd: &Path) -> PathBuf {
    let is_own =
        |folder: &&Path| folder.parent().is_some_and(|it| it.ends_with(".claude/worktrees"));
    let own = cwd.ancestors().find(is_own).map(PathBuf::from);
    worktree(project, cwd).or(own).unwrap_or_else(|| project.into())
}
