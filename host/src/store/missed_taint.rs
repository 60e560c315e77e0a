//! Sessions that took in third-party text while the database was down. Each is noted in a marker,
//! which outlives a one-shot process, or else in memory.

use std::collections::BTreeSet;
use std::sync::Mutex;

use anyhow::Result;
use url::form_urlencoded;

use crate::event::Event;
use crate::markers::Markers;
use crate::sync::Unpoisoned;
use crate::text;

const MAX_NAME_BYTES: usize = 255;

/// A session's digest, followed by `&AGENT=SESSION&STORE` if that fits in a file name.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Note(String);

impl Note {
    fn new(agent: &str, id: &str, store: &str) -> Note {
        let digest = text::digest(&[agent, id]);
        let pair = form_urlencoded::Serializer::new(String::new()).append_pair(agent, id).finish();
        let name = format!("{digest}&{pair}&{store}");
        Note(if name.len() <= MAX_NAME_BYTES { name } else { digest })
    }

    /// The agent and the session, if it holds them.
    pub fn session(&self) -> Option<(String, String)> {
        form_urlencoded::parse(self.0.split_once('&')?.1.as_bytes()).into_owned().next()
    }

    /// Whether it is about the event's session or that one's parent.
    pub fn is_about(&self, event: &Event) -> bool {
        sessions(event).any(|id| self.0.starts_with(&text::digest(&[event.agent(), id])))
    }
}

fn sessions(event: &Event) -> impl Iterator<Item = &String> {
    event.parent_session.iter().chain(&event.session)
}

#[derive(Default)]
pub struct MissedTaint {
    markers: Option<Markers>,
    /// The key of the store. Configs with different stores may share the markers.
    store: String,
    /// Those that no marker could be made for.
    unwritten: Mutex<BTreeSet<Note>>,
    /// Those that are in the database by now, but whose marker could not be removed.
    unremoved: Mutex<BTreeSet<Note>>,
}

impl MissedTaint {
    pub fn new(markers: Markers, store: &str) -> MissedTaint {
        MissedTaint { markers: Some(markers), store: store.into(), ..MissedTaint::default() }
    }

    /// Whether the note is from an outage of this store.
    pub fn is_own(&self, note: &Note) -> bool {
        note.0.rsplit_once('&').is_some_and(|(_, store)| store == self.store)
    }

    /// Notes the event's session and its parent. Fails if only this process will remember.
    pub fn note(&self, event: &Event) -> Result<()> {
        let mut result = Ok(());
        for note in sessions(event).map(|id| Note::new(event.agent(), id, &self.store)) {
            self.unremoved.lock().unpoisoned().remove(&note);
            match self.markers.as_ref().map(|markers| markers.set(&note.0)) {
                Some(Ok(())) => continue,
                Some(Err(error)) => result = Err(error),
                None => {}
            }
            self.unwritten.lock().unpoisoned().insert(note);
        }
        result
    }

    /// Call while all is well, so that a note can be made on a full disk.
    pub fn reserve(&self) {
        self.markers.iter().for_each(Markers::reserve);
    }

    /// The notes that are not in the database yet.
    pub fn pending(&self) -> BTreeSet<Note> {
        let marked = self.markers.iter().flat_map(Markers::all).map(Note);
        let mut notes = &marked.collect() - &*self.unremoved.lock().unpoisoned();
        notes.extend(self.unwritten.lock().unpoisoned().iter().cloned());
        notes
    }

    /// Call once the database holds the note's taint.
    pub fn remove(&self, note: Note) {
        self.unwritten.lock().unpoisoned().remove(&note);
        if self.markers.as_ref().is_some_and(|markers| !markers.remove(&note.0)) {
            self.unremoved.lock().unpoisoned().insert(note);
        }
    }
}
