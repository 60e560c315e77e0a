//! Notices that the database has lost what it held, and puts guards' state back.
//!
//! A removed, emptied or rolled-back database looks sound from inside. So it has an id and counts its
//! saves, and both are repeated outside it, with a copy of each root's record. A process also
//! remembers what it wrote, in case the whole state folder goes.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::pool::Lease;
use super::records::SessionRecord;
use super::schema::set_meta;
use super::sql::{Connection, Later, Row, params};
use crate::home::{open_private, write_private};
use crate::sync::Unpoisoned;

/// The names of the files in the folder.
const STAMP: &str = "stamp";
const LOST: &str = "lost";
const VALUES: &str = "values";
const ROOT: &str = "root-";

/// How many of the latest roots have a copy.
const MAX_ON_DISK: usize = 10_000;
const MAX_IN_MEMORY: usize = 1000;
const PRUNE_EVERY_SAVES: i64 = 1024;

/// The columns of a [`Stamp`], for any SELECT.
pub const STAMP_COLUMNS: &str =
    "(SELECT value FROM meta WHERE name = 'id'), (SELECT value FROM meta WHERE name = 'saves')";

/// Which database this is, and how far it has come.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Stamp {
    id: i64,
    saves: i64,
}

impl Stamp {
    fn of(row: &Row) -> Option<Stamp> {
        Some(Stamp { id: row.optional_int(0)?, saves: row.optional_int(1)? })
    }

    fn read(connection: &mut dyn Connection) -> Result<Option<Stamp>> {
        Ok(connection.query(&format!("SELECT {STAMP_COLUMNS}"), &[])?.first().and_then(Stamp::of))
    }

    fn issue(connection: &mut dyn Connection) -> Result<Stamp> {
        let stamp = Stamp { id: getrandom::u64()? as i64, saves: 0 };
        set_meta(connection, "id", stamp.id)?;
        set_meta(connection, "saves", stamp.saves)?;
        Ok(stamp)
    }

    fn includes(self, earlier: &Stamp) -> bool {
        self.id == earlier.id && self.saves >= earlier.saves
    }
}

/// The stamps that the database must include.
pub struct Expected(Vec<Stamp>);

impl Expected {
    /// `row` starts with the [`STAMP_COLUMNS`].
    pub fn is_met_by(&self, row: &Row) -> bool {
        self.is_met(Stamp::of(row))
    }

    fn is_met(&self, found: Option<Stamp>) -> bool {
        found.is_some_and(|found| self.0.iter().all(|stamp| found.includes(stamp)))
    }
}

#[derive(Serialize, Deserialize)]
struct RootCopy {
    /// Each one's member, agent, session and parent.
    sessions: Vec<([String; 3], Option<String>)>,
    /// Its [`SessionRecord`].
    data: String,
}

/// What to copy once a transaction has committed.
pub struct Snapshot {
    stamp: Later,
    /// Each root, with its sessions and its record.
    roots: Vec<(String, Later, Later)>,
    values: Option<Later>,
}

impl Snapshot {
    /// Counts a save, and reads these roots and, if asked, the values in the scope `store`.
    pub fn take(connection: &mut dyn Connection, roots: &[&str], values: bool) -> Result<Snapshot> {
        let read = |&root: &&str| {
            let sql = "SELECT member, agent, session, parent FROM sessions WHERE root = ?1";
            let sessions = connection.send(sql, params![root])?;
            let record =
                connection.send("SELECT data FROM roots WHERE root = ?1", params![root])?;
            Ok((root.into(), sessions, record))
        };
        let roots = roots.iter().map(read).collect::<Result<_>>()?;
        let sql = "SELECT owner, name, data FROM store_values WHERE owner <> ?1";
        let values = values.then(|| connection.send(sql, params![super::sightings::QUEUE]));
        let values = values.transpose()?;
        connection.send("UPDATE meta SET value = value + 1 WHERE name = 'saves'", &[])?;
        let stamp = connection.send(&format!("SELECT {STAMP_COLUMNS}"), &[])?;
        Ok(Snapshot { stamp, roots, values })
    }

    fn into_copies(self) -> Result<Copies> {
        let mut files = Vec::new();
        for (root, sessions, record) in self.roots {
            let sessions = (sessions.rows()?.iter())
                .map(|row| {
                    ([0, 1, 2].map(|at| row.text(at).into()), row.optional_text(3).map(Into::into))
                })
                .collect();
            let data = record.into_rows()?.pop().and_then(|row| row.into_text(0));
            let copy = data.map(|data| RootCopy { sessions, data });
            let json = copy.as_ref().map(serde_json::to_string).transpose()?;
            files.push((format!("{ROOT}{root}"), json));
        }
        if let Some(values) = self.values {
            let rows = values.rows()?.iter().map(|row| [0, 1, 2].map(|at| row.text(at)));
            files.push((VALUES.into(), Some(serde_json::to_string(&Vec::from_iter(rows))?)));
        }
        Ok(Copies { stamp: self.stamp.rows()?.first().and_then(Stamp::of), files })
    }
}

struct Copies {
    stamp: Option<Stamp>,
    /// By name. A root that is gone has no content.
    files: Vec<(String, Option<String>)>,
}

#[derive(Default)]
struct Memory {
    stamp: Option<Stamp>,
    files: HashMap<String, (Instant, String)>,
}

pub struct Backup {
    folder: PathBuf,
    memory: Mutex<Memory>,
}

/// Reads the first value, since a write that was cut short may have left the end of an older one.
fn parse<T: DeserializeOwned>(json: &str) -> Option<T> {
    serde_json::Deserializer::from_str(json).into_iter().next()?.ok()
}

impl Backup {
    pub fn in_folder(folder: PathBuf) -> Backup {
        Backup { folder, memory: Mutex::default() }
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        parse(&fs::read_to_string(self.folder.join(name)).ok()?)
    }

    /// Writes in place, which is quick and needs no new room on the disk.
    fn overwrite(&self, name: &str, json: &str) -> Result<()> {
        let mut file = open_private(&self.folder.join(name))?;
        file.write_all(json.as_bytes())?;
        if file.metadata()?.len() > json.len() as u64 {
            file.set_len(json.len() as u64)?;
        }
        Ok(())
    }

    /// Padded, so that processes that write it at once leave one whole value.
    fn write_stamp(&self, stamp: Stamp) -> Result<()> {
        self.overwrite(STAMP, &format!("{:64}", serde_json::to_string(&stamp)?))
    }

    /// When a loss was last noticed.
    pub fn last_loss(&self) -> Option<Timestamp> {
        self.read(LOST)
    }

    /// Read these before the database, since they are written after it.
    pub fn expected(&self) -> Expected {
        let remembered = self.memory.lock().unpoisoned().stamp;
        Expected(self.read(STAMP).into_iter().chain(remembered).collect())
    }

    /// Restores the copies if the database has lost anything since they were made.
    pub fn verify(&self, lease: &mut Lease) -> Result<()> {
        let expected = self.expected();
        if expected.is_met(lease.with(Stamp::read)?) {
            return Ok(());
        }
        lease.with(|connection| connection.lock("backup"))?;
        let expected = self.expected();
        let (stamp, is_lost) = lease.transaction(|connection| {
            let found = Stamp::read(connection)?;
            let is_missing = |stamp: &Stamp| found.is_none_or(|found| !found.includes(stamp));
            let missing = Vec::from_iter(expected.0.iter().copied().filter(is_missing));
            if !missing.is_empty() {
                self.restore(connection)?;
            }
            // After a rollback, a new id tells other machines to restore their copies too.
            let kept = found.filter(|found| missing.iter().all(|stamp| stamp.id != found.id));
            Ok((kept.map_or_else(|| Stamp::issue(connection), Ok)?, !missing.is_empty()))
        })?;
        if is_lost {
            tracing::warn!("{} was removed, replaced or rolled back", lease.name());
            self.overwrite(LOST, &serde_json::to_string(&Timestamp::now())?)
                .and_then(|()| self.write_stamp(stamp))
                .with_context(|| format!("{}: cannot record that it lost state", lease.name()))?;
            self.memory.lock().unpoisoned().stamp = Some(stamp);
        }
        lease.with(|connection| connection.unlock())
    }

    fn restore(&self, connection: &mut dyn Connection) -> Result<()> {
        let memory = self.memory.lock().unpoisoned();
        let mut files: BTreeMap<String, String> =
            memory.files.iter().map(|(name, (_, json))| (name.clone(), json.clone())).collect();
        drop(memory);
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let name = entry.file_name().into_string().ok();
            files.extend(name.zip(fs::read_to_string(entry.path()).ok()));
        }
        for (name, json) in &files {
            if let Some((root, copy)) = name.strip_prefix(ROOT).zip(parse(json)) {
                restore_root(connection, root, copy)?;
            }
        }
        let values: Option<Vec<[String; 3]>> = files.get(VALUES).and_then(|json| parse(json));
        for [owner, name, data] in values.iter().flatten() {
            let sql = "INSERT INTO store_values VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
            connection.execute(sql, params![owner, name, data])?;
        }
        Ok(())
    }

    /// Call while the snapshot's roots are still locked.
    pub fn save(&self, snapshot: Snapshot) {
        let saved = snapshot.into_copies().and_then(|copies| {
            self.remember(&copies);
            self.write(&copies)
        });
        if let Err(error) = saved {
            tracing::warn!("the guards' state was saved, but its copy was not: {error:#}");
        }
    }

    fn remember(&self, Copies { stamp, files }: &Copies) {
        let mut memory = self.memory.lock().unpoisoned();
        if let Some(new) = stamp.filter(|new| memory.stamp.is_none_or(|old| new.includes(&old))) {
            memory.stamp = Some(new);
        }
        for (name, json) in files {
            match json {
                Some(json) => memory.files.insert(name.clone(), (Instant::now(), json.clone())),
                None => memory.files.remove(name),
            };
        }
        if memory.files.len() > MAX_IN_MEMORY {
            let roots = memory.files.iter().filter(|(name, _)| *name != VALUES);
            if let Some(oldest) =
                roots.min_by_key(|(_, (time, _))| time).map(|(name, _)| name.clone())
            {
                memory.files.remove(&oldest);
            }
        }
    }

    fn write(&self, Copies { stamp, files }: &Copies) -> Result<()> {
        for (name, json) in files {
            match json {
                // No root's lock covers this file.
                Some(json) if name == VALUES => {
                    write_private(&self.folder.join(name), json.as_bytes())?;
                }
                Some(json) => self.overwrite(name, json)?,
                None => drop(fs::remove_file(self.folder.join(name))),
            }
        }
        let Some(stamp) = *stamp else { return Ok(()) };
        if stamp.saves % PRUNE_EVERY_SAVES == 0 {
            self.prune();
        }
        let is_newer = self.read(STAMP).is_none_or(|old| stamp.includes(&old));
        if is_newer { self.write_stamp(stamp) } else { Ok(()) }
    }

    fn prune(&self) {
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut roots: Vec<_> =
            entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(ROOT)).collect();
        if let Some(excess) = roots.len().checked_sub(MAX_ON_DISK) {
            roots
                .sort_by_cached_key(|entry| entry.metadata().and_then(|file| file.modified()).ok());
            roots[..excess].iter().for_each(|entry| drop(fs::remove_file(entry.path())));
        }
    }
}

fn restore_root(connection: &mut dyn Connection, root: &str, copy: RootCopy) -> Result<()> {
    let Some(mut record) = parse::<SessionRecord>(&copy.data) else { return Ok(()) };
    let row = connection.query("SELECT data FROM roots WHERE root = ?1", params![root])?.pop();
    if let Some(stored) = row.and_then(|row| row.json::<SessionRecord>(0).ok()) {
        if stored.copied >= record.copied {
            return Ok(());
        }
        record.clock = record.clock.max(stored.clock);
    }
    for ([member, agent, session], parent) in &copy.sessions {
        let sql = "SELECT root, data FROM sessions JOIN roots USING (root)
                   WHERE member = ?1 AND root <> ?2";
        // The session has had two roots. The later one stays, with a tick that no guard has read.
        if let Some(row) = connection.query(sql, params![member, root])?.pop() {
            let mut other: SessionRecord = row.json(1).unwrap_or_default();
            if other.copied > record.copied {
                other.clock = other.clock.max(record.clock) + 1;
                other.values = record.values.clone().into_iter().chain(other.values).collect();
                write_restored(connection, row.text(0), other)?;
                continue;
            }
            record.clock += 1;
        }
        connection.execute(
            "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (member) DO UPDATE SET parent = ?4, root = ?5",
            params![member, agent, session, parent.as_ref(), root],
        )?;
    }
    write_restored(connection, root, record)
}

/// The ledger is not copied, so all of it counts as expired. Guards then judge whether they had read
/// it to the end.
fn write_restored(
    connection: &mut dyn Connection,
    root: &str,
    record: SessionRecord,
) -> Result<()> {
    let record = SessionRecord { was_restored: true, ..record };
    let sql = "INSERT INTO roots VALUES (?1, ?2, ?3)
               ON CONFLICT (root) DO UPDATE SET horizon = ?2, data = ?3";
    connection.execute(sql, params![root, record.clock, &serde_json::to_string(&record)?]).map(drop)
}
