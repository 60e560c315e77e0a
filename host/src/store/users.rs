//! Keeps users apart in a store that the config names, which others may share. Each has ignores and
//! guards' values of their own. What was stored with no user holds for all.
//!
//! A person's id changes with their machine, as in a new container. So that this loosens nothing, a
//! *caution* also holds for its writer's *namesakes*, who have the same login.

use anyhow::{Result, ensure};

use super::Store;
use super::decisions::Entry;
use super::records::{StoredValue, Values};
use super::sql::{Connection, Row, params};
use crate::actor::{Actor, SERVICE};
use crate::sync::Unpoisoned;

/// A user's own version of a finding's fingerprint or a guard's state key.
pub(super) fn key(shared: &str, user: Option<&str>) -> String {
    user.map_or_else(|| shared.into(), |user| format!("{shared} of {user}"))
}

/// Takes a state key and a user's version of it. For IN or ORDER BY, SQLite would set up a temporary
/// table.
const VALUES: &str = "SELECT name, data, owner FROM store_values WHERE owner = ?1
    UNION ALL SELECT name, data, owner FROM store_values WHERE owner = ?2 AND ?2 <> ?1";

/// Starts the name of a value that can only make its guard stricter.
const CAUTION: char = '!';

/// Takes the bounds of [`namesakes`]. A collation may let other owners in between them.
const CAUTIONS: &str = "SELECT name, data, owner FROM store_values
    WHERE owner > ?1 AND owner < ?2 AND name LIKE '!%' ORDER BY owner";

/// The start of each namesake's version of a state key, and a bound above them all. A user that the
/// config names has no namesakes.
pub(super) fn namesakes(shared: &str, actor: &Actor, user: Option<&str>) -> Option<[String; 2]> {
    let (login, _) = user.filter(|_| actor.login.is_none())?.rsplit_once('@')?;
    let start = key(shared, Some(&format!("{login}@")));
    let end = format!("{start}z");
    Some([start, end])
}

/// A row of [`CAUTIONS`], if it is a namesake's. What they have removed stays for the others.
fn caution(row: &Row, start: &str) -> Result<Option<(String, Option<StoredValue>)>> {
    let found = value(row)?;
    Ok((found.1.is_some() && row.text(2).starts_with(start)).then_some(found))
}

/// A user's `null` hides a shared value that they have removed.
fn value(row: &Row) -> Result<(String, Option<StoredValue>)> {
    Ok((row.text(0).into(), row.json(1)?))
}

/// The namesakes' cautions, then the shared values, then the user's own, each over those before.
pub(super) fn read_values(
    connection: &mut dyn Connection,
    [shared, own]: [&str; 2],
    namesakes: Option<[String; 2]>,
) -> Result<Values> {
    let send = |[start, end]: &[String; 2]| connection.send(CAUTIONS, params![start, end]);
    let cautions = namesakes.as_ref().map(send).transpose()?;
    let mut stored = connection.query(VALUES, params![shared, own])?;
    stored.sort_by_key(|row| row.text(2) == own);
    let mut rows = Vec::new();
    if let Some((cautions, [start, _])) = cautions.zip(namesakes) {
        for row in cautions.rows()? {
            rows.extend(caution(row, &start)?);
        }
    }
    for row in &stored {
        rows.push(value(row)?);
    }
    Ok(overlay(rows))
}

fn overlay(rows: Vec<(String, Option<StoredValue>)>) -> Values {
    let mut values = Values::new();
    for (name, value) in rows {
        match value {
            Some(value) => values.insert(name, value),
            None => values.remove(&name),
        };
    }
    values
}

pub(super) fn write_value(
    connection: &mut dyn Connection,
    [shared, own]: [&str; 2],
    namesakes: Option<[String; 2]>,
    name: &str,
    value: Option<&StoredValue>,
) -> Result<()> {
    let mut is_inherited = || -> Result<bool> {
        if let Some([start, end]) = namesakes.as_ref().filter(|_| name.starts_with(CAUTION)) {
            for row in connection.query(CAUTIONS, params![start, end])? {
                if row.text(0) == name && row.text(2) != own && caution(&row, start)?.is_some() {
                    return Ok(true);
                }
            }
        }
        let find = "SELECT name FROM store_values WHERE owner = ?1 AND name = ?2";
        Ok(own != shared && !connection.query(find, params![shared, name])?.is_empty())
    };
    if value.is_some() || is_inherited()? {
        let sql = "INSERT INTO store_values VALUES (?1, ?2, ?3)
                   ON CONFLICT (owner, name) DO UPDATE SET data = ?3";
        connection.send(sql, params![own, name, &serde_json::to_string(&value)?])?;
    } else {
        let sql = "DELETE FROM store_values WHERE owner = ?1 AND name = ?2";
        connection.send(sql, params![own, name])?;
    }
    Ok(())
}

impl Store {
    /// Whose ignores and values apply. There is none in a store that is nobody else's.
    pub fn user(&self) -> Option<String> {
        self.user.lock().unpoisoned().clone()
    }

    /// For a scratch store, on which several users' events are replayed.
    pub fn set_user(&self, user: Option<&str>) {
        *self.user.lock().unpoisoned() = user.map(str::to_owned);
    }

    /// The key under which a finding of `entry` is ignored for the user whose entry it is. A service
    /// with no name is looked after from any machine.
    pub(super) fn ignore_key(&self, entry: &Entry, fingerprint: &str) -> Result<String> {
        let Some(user) = self.user() else { return Ok(fingerprint.into()) };
        let Some(actor) = &entry.actor else { return Ok(key(fingerprint, Some(&user))) };
        ensure!(
            actor.user_id == user || actor.user_id == SERVICE,
            "entry {} belongs to {} on {} ({}), and only that user can ignore its findings; you \
             are {user}",
            entry.id,
            actor.user,
            actor.machine,
            actor.user_id
        );
        Ok(key(fingerprint, Some(&actor.user_id)))
    }
}
