//! The folders that the user has added to the project, which only the transcript lists.

use std::path::Path;

use super::{Conversation, REREAD_BYTES};
use crate::agents::adapter::transcript::rows_from;
use crate::hook::state::{AddedFolders, digest};

impl Conversation<'_> {
    /// Those that the transcript last named, or else those of the agent's settings.
    pub(super) fn added_folders(&mut self) -> Option<Vec<String>> {
        self.folders_in_transcript().or_else(|| {
            let configured = self.adapter.configured_folders(Path::new(&self.workspace()?));
            (!configured.is_empty()).then_some(configured)
        })
    }

    fn folders_in_transcript(&mut self) -> Option<Vec<String>> {
        let path = self.payload.transcript_path.as_ref()?;
        let transcript = digest(&path.to_string_lossy());
        let known = self.state.folders.get(&transcript).cloned().unwrap_or_default();
        let (rows, read) = rows_from(path, known.read, self.adapter.folders_marker()?).ok()?;
        let latest = rows.iter().rev().find_map(|(_, row)| self.adapter.added_folders(row));
        let found = AddedFolders { read, folders: latest.or(known.folders) };
        if read.abs_diff(known.read) > REREAD_BYTES {
            self.remember(|state| {
                state.folders.insert(transcript.clone(), found.clone());
            });
        }
        found.folders
    }
}
