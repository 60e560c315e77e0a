//! A folder with a guard's source.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};

use super::language::{Language, is_unit_test};

pub const CASES: &str = "cases.toml";
pub const COMPONENT: &str = "guard.wasm";

pub struct Project {
    pub folder: PathBuf,
    pub language: Language,
}

impl Project {
    pub fn open(folder: &Path) -> Result<Self> {
        let has = |language: &Language| folder.join(language.marker()).is_file();
        // A guard.js beside a guard.ts is what the author's own compiler made of it.
        let is_compiled = |language: &Language| *language == Language::Ts && has(&Language::Js);
        let mut found = Language::ALL.into_iter().filter(|one| has(one) && !is_compiled(one));
        match (found.next(), found.next()) {
            (Some(language), None) => Ok(Project { folder: folder.canonicalize()?, language }),
            (Some(one), Some(other)) => bail!(
                "{} holds both {} and {}, so its language is unclear",
                folder.display(),
                one.marker(),
                other.marker()
            ),
            (None, _) => bail!(
                "{} is no guard's project: it holds none of {}\n\
                 Start one with: hookgate plugin new NAME --lang rust",
                std::path::absolute(folder)?.display(),
                Language::ALL.map(Language::marker).join(", ")
            ),
        }
    }

    pub fn cases(&self) -> Result<Option<String>> {
        let path = self.folder.join(CASES);
        path.exists().then(|| crate::text::read(&path)).transpose()
    }

    /// The last build, unless the source has changed since.
    pub fn current_build(&self) -> Result<Option<Vec<u8>>> {
        let path = self.folder.join(COMPONENT);
        let Ok(built) = path.metadata().and_then(|file| file.modified()) else { return Ok(None) };
        if self.changed_since(&self.folder, built)? {
            return Ok(None);
        }
        fs::read(&path).map(Some).with_context(|| format!("cannot read {}", path.display()))
    }

    fn changed_since(&self, folder: &Path, built: SystemTime) -> Result<bool> {
        let generated = [self.language.sdk_folder(), "target", "node_modules", "__pycache__"];
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let path = entry.path();
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if name.starts_with('.') || generated.contains(&&*name) || is_unit_test(&path) {
                continue;
            }
            let changed = if entry.file_type()?.is_dir() {
                self.changed_since(&path, built)?
            } else {
                is_source(&path) && path.metadata()?.modified()? > built
            };
            if changed {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn is_source(file: &Path) -> bool {
    let extension = file.extension().unwrap_or_default().to_string_lossy();
    let manifests = ["Cargo.toml", "Cargo.lock", "requirements.txt"];
    ["rs", "js", "mjs", "cjs", "ts", "mts", "cts", "json", "py", "c", "h"].contains(&&*extension)
        || manifests.iter().any(|manifest| file.ends_with(manifest))
}
