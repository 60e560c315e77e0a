//! Only Linux has what `index.rs` needs. Elsewhere SQLite builds its index in each process.

use std::path::Path;

use anyhow::Result;

pub enum KeptIndex {}

impl KeptIndex {
    pub fn take_over(_: &Path) -> Option<KeptIndex> {
        None
    }

    pub fn was_ready(&self) -> bool {
        match *self {}
    }

    pub fn seal(&mut self) -> Result<()> {
        match *self {}
    }
}
