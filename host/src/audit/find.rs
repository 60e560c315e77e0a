//! Finds transcripts, and tells by their content whose they are.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::ProgressBar;
use walkdir::WalkDir;

use crate::agents::history::database::Database;
use crate::agents::history::{Open, Transcript, lines};
use crate::agents::{self, AgentSpec};

/// A file is no transcript if none of so many first rows is an agent's.
const MAX_ROWS_TRIED: usize = 1000;
const NEVER_SEARCHED: [&str; 2] = [".git", "node_modules"];

/// One transcript: a file, or a session in a database.
pub struct Source {
    pub agent: &'static str,
    pub path: PathBuf,
    pub open: Open,
}

#[derive(Default)]
pub struct Found {
    pub places: Vec<PathBuf>,
    pub sources: Vec<Source>,
    /// Each file or folder that could not be read, with the cause.
    pub unreadable: Vec<String>,
    seen: BTreeSet<PathBuf>,
}

/// Those at `paths`, or else in the agents' usual places.
pub fn transcripts(paths: &[PathBuf], bar: &ProgressBar) -> Result<Found> {
    let mut found = Found { places: paths.into(), ..Found::default() };
    for path in paths {
        found.named(path, bar).with_context(|| format!("cannot audit {}", path.display()))?;
    }
    // A pattern may match a file among the others whose session never began.
    if let (Some(cause), []) = (found.unreadable.first(), &found.sources[..]) {
        bail!("cannot audit {cause}");
    }
    for agent in agents::ALL.into_iter().filter(|_| paths.is_empty()) {
        let places = agent.history.places().unwrap_or_else(|error| {
            found.unreadable.push(format!("{}: {error:#}", agent.name));
            Vec::new()
        });
        places.iter().filter(|it| it.exists()).for_each(|place| found.search(place, bar));
        found.places.extend(places);
    }
    Ok(found)
}

impl Found {
    fn named(&mut self, path: &Path, bar: &ProgressBar) -> Result<()> {
        let metadata = path.metadata()?;
        if metadata.is_dir() {
            self.search(path, bar);
            return Ok(());
        }
        ensure!(metadata.is_file(), "it is neither a file nor a folder");
        let names = agents::ALL.map(|agent| agent.name).join(", ");
        if !self.file(path)? {
            let cause = format!("it holds no conversation in the format of {names}");
            self.unreadable.push(format!("{}: {cause}", path.display()));
        }
        // An agent may keep a session's subagents in a folder of the same name.
        let subagents =
            path.with_file_name(path.file_prefix().unwrap_or_default()).join("subagents");
        if subagents.is_dir() {
            self.search(&subagents, bar);
        }
        Ok(())
    }

    fn search(&mut self, place: &Path, bar: &ProgressBar) {
        let entries = WalkDir::new(place).follow_links(true).sort_by_file_name().into_iter();
        for entry in
            entries.filter_entry(|it| NEVER_SEARCHED.iter().all(|name| it.file_name() != *name))
        {
            bar.tick();
            let failure = match entry {
                // A link that leads nowhere, or in a circle, hides nothing.
                Err(error) if error.path().is_some_and(Path::is_symlink) => continue,
                Err(error) => error.to_string(),
                Ok(entry) if !entry.file_type().is_file() => continue,
                Ok(entry) => match self.file(entry.path()) {
                    Err(error) if !error.is::<lines::Packed>() => {
                        format!("{}: {error:#}", entry.path().display())
                    }
                    _ => continue,
                },
            };
            self.unreadable.push(failure);
        }
    }

    /// Adds the file's transcripts. Returns whether it is in an agent's format.
    fn file(&mut self, path: &Path) -> Result<bool> {
        let real = path.canonicalize()?;
        if self.seen.contains(&real) {
            return Ok(true);
        }
        let found = match Database::open(path)? {
            Some(database) => (agents::ALL.into_iter())
                .find_map(|agent| Some((agent, agent.history.in_database(&database).transpose()?))),
            None => {
                writer_of(path)?.map(|agent| (agent, Ok(vec![open_lines(agent, real.clone())])))
            }
        };
        let Some((agent, transcripts)) = found else { return Ok(false) };
        let source = |open| Source { agent: agent.name, path: path.into(), open };
        self.sources.extend(transcripts?.into_iter().map(source));
        self.seen.insert(real);
        Ok(true)
    }
}

fn writer_of(path: &Path) -> Result<Option<&'static AgentSpec>> {
    let mut rows = lines::rows(File::open(path)?)?.take(MAX_ROWS_TRIED).flatten();
    Ok(rows.find_map(|row| {
        let writers = agents::ALL.into_iter().filter(|agent| agent.history.recognises(&row));
        writers.min_by_key(|agent| !agent.history.names(path))
    }))
}

fn open_lines(agent: &'static AgentSpec, path: PathBuf) -> Open {
    Box::new(move || {
        Ok(Transcript::new(lines::rows(File::open(&path)?)?, agent.history.reader(&path)))
    })
}
