//! What a reviewer has said about logged decisions: marks, and findings to ignore from now on.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Store;
use super::decisions::{Entry, Filter};
use super::sql::{Cell, Connection, Param, Row, params};
use crate::event::{Hook, words};
use crate::outcome::Finding;
use crate::{redact, text};

/// How many of the events just before it a mark keeps for its case.
pub const MAX_HISTORY: usize = 200;
/// And how many earlier ones, of each kind that can still decide it.
const MAX_EARLIER: usize = 50;
const MAX_NOTE_BYTES: usize = 8 << 10;

words! {
    /// A reviewer's signal.
    MarkKind {
        /// The reply was read, and needs nothing.
        LooksGood = "looks-good",
        /// The request was treated as another kind of work than it is.
        PatternMismatch = "pattern-mismatch",
        /// Something is wrong that no guard named.
        SomethingsOff = "somethings-off",
        /// One finding was wrong.
        FalseAlarm = "false-alarm",
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewMark {
    pub entry: i64,
    pub kind: MarkKind,
    /// For a false alarm: which finding, from 1, and whether to ignore it from now on.
    pub finding: Option<usize>,
    #[serde(default)]
    pub ignore: bool,
    /// For a signal: the guard and the rule that should have fired.
    pub plugin: Option<String>,
    pub rule: Option<String>,
    pub note: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Mark {
    pub id: i64,
    pub time: Timestamp,
    pub entry: i64,
    pub kind: MarkKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finding: Option<usize>,
    pub plugin: Option<String>,
    pub rule: Option<String>,
    pub note: Option<String>,
    pub excerpt: Option<String>,
    /// Whether its finding is ignored from now on.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignored: bool,
}

/// The rows of a mark that was removed, and of its ignores.
pub struct RemovedMark {
    pub id: i64,
    mark: Row,
    ignores: Vec<Row>,
}

impl Mark {
    const COLUMNS: &str = "id, time, entry, kind, finding, plugin, rule, note, excerpt,
        (SELECT COUNT(*) FROM ignores WHERE entry = marks.entry AND finding = marks.finding)";

    fn from_row(row: &Row) -> Result<Mark> {
        let [plugin, rule, note, excerpt] =
            [5, 6, 7, 8].map(|at| row.optional_text(at).map(|text| redact::mask(text).into()));
        Ok(Mark {
            id: row.int(0),
            time: Timestamp::from_millisecond(row.int(1))?,
            entry: row.int(2),
            kind: MarkKind::from_word(row.text(3)).context("a stored mark is damaged")?,
            finding: Some(row.int(4) as usize).filter(|&number| number > 0),
            plugin,
            rule,
            note,
            excerpt,
            ignored: row.int(9) > 0,
        })
    }
}

pub struct Ignore {
    pub entry: i64,
    pub finding: usize,
    pub plugin: String,
    pub rule: String,
    pub excerpt: String,
}

impl Store {
    /// Copies the ignored findings of another store into this scratch store.
    pub fn copy_ignores(&self, from: &Store) -> Result<()> {
        for row in from.lease()?.query("SELECT fingerprint FROM ignores", &[])? {
            self.lease()?.execute("INSERT INTO ignores VALUES (?1, 0, 0)", params![row.text(0)])?;
        }
        Ok(())
    }

    /// Replaces any earlier mark on the same reply or finding.
    pub fn add_mark(&self, mark: &NewMark) -> Result<Mark> {
        let entry = self.entry(mark.entry)?;
        let is_false_alarm = mark.kind == MarkKind::FalseAlarm;
        ensure!(
            is_false_alarm == mark.finding.is_some(),
            "a false alarm, and no other mark, names a finding"
        );
        let finding = mark.finding.map(|number| entry.finding(number)).transpose()?;
        let ignored = finding.filter(|_| mark.ignore);
        ensure!(
            ignored.is_none_or(can_be_ignored),
            "this finding reports a fault, not a judgment, so it cannot be ignored"
        );
        let ignored = ignored.map(|one| self.ignore_key(&entry, &one.fingerprint)).transpose()?;
        let (plugin, rule) = match finding {
            Some(finding) => (Some(&finding.plugin), Some(&finding.rule)),
            None => (mark.plugin.as_ref(), mark.rule.as_ref()),
        };
        let subject =
            finding.and_then(|finding| finding.excerpt.clone()).unwrap_or_else(|| entry.subject());
        let excerpt = text::one_line(&subject, 240);
        let note = mark.note.as_deref().map(str::trim).filter(|note| !note.is_empty());
        ensure!(note.is_none_or(|note| note.len() <= MAX_NOTE_BYTES), "the note is over 8 KiB");
        let history = match mark.kind {
            MarkKind::LooksGood => Vec::new(),
            _ => self.history(&entry)?,
        };
        let history = serde_json::to_string(&history)?;
        let now = Timestamp::now().as_millisecond();
        let number = mark.finding.unwrap_or(0) as i64;
        let row = self.lease()?.transaction(|connection| {
            if let Some(fingerprint) = &ignored {
                connection.execute(
                    "INSERT INTO ignores VALUES (?1, ?2, ?3)
                     ON CONFLICT (fingerprint) DO UPDATE SET entry = ?2, finding = ?3",
                    params![fingerprint, entry.id, number],
                )?;
            }
            let sql = "INSERT INTO marks (time, entry, kind, finding, plugin, rule, note, excerpt, events)
                 VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT (entry, finding)
                 DO UPDATE SET time = ?1, kind = ?3, plugin = ?5, rule = ?6, events = ?9,
                    note = COALESCE(?7, marks.note)";
            let kind = mark.kind.as_str();
            let values =
                params![now, entry.id, kind, number, plugin, rule, note, &excerpt, &history];
            connection.execute(sql, values)?;
            let sql = format!("SELECT {} FROM marks WHERE entry = ?1 AND finding = ?2", Mark::COLUMNS);
            connection.query(&sql, params![entry.id, number])?.pop().context("the mark was not stored")
        })?;
        Mark::from_row(&row)
    }

    /// The entries that led up to `entry`, and then the entry itself: those of its run, or for a
    /// tool call those of its whole session tree, on which the verdict depends.
    fn history(&self, entry: &Entry) -> Result<Vec<Entry>> {
        let scope = match entry.event.hook {
            Hook::BeforeToolCall => Filter::session_tree_of(entry),
            _ => Filter::run_of(entry),
        };
        let mut history = self.newest(&scope.clone().before(Some(entry.id + 1)), MAX_HISTORY)?;
        if let Some(oldest) = history.get(MAX_HISTORY - 1) {
            // What was asked for, commanded or fetched counts however long ago that was.
            let earlier = scope.before(Some(oldest.id));
            let of = |hook| earlier.clone().hook(Some(hook));
            for kind in [of(Hook::BeforePromptBuild), of(Hook::Command), earlier.clone().external()]
            {
                history.extend(self.newest(&kind, MAX_EARLIER)?);
            }
        }
        history.sort_by_key(|entry| entry.id);
        Ok(history)
    }

    /// Removes the mark, and stops ignoring its finding. Nothing if there was none.
    pub fn remove_mark(&self, entry: i64, finding: Option<usize>) -> Result<Option<RemovedMark>> {
        let key = params![entry, finding.unwrap_or(0) as i64];
        self.lease()?.transaction(|connection| {
            let mut delete = |table| {
                let sql =
                    format!("DELETE FROM {table} WHERE entry = ?1 AND finding = ?2 RETURNING *");
                connection.query(&sql, key)
            };
            let ignores = delete("ignores")?;
            let Some(mark) = delete("marks")?.pop() else { return Ok(None) };
            // SQLite would give the highest id to the next mark, and a page or a script that still
            // has it would act on that one. So a blank row about no entry holds the place.
            let id = mark.int(0);
            connection.execute(
                "INSERT INTO marks (id, time, entry, kind, finding, excerpt, events)
                 VALUES (?1, 0, ?2, ?3, 0, '', '[]')",
                params![id, -id, MarkKind::LooksGood.as_str()],
            )?;
            let sql = "DELETE FROM marks WHERE entry < 0 AND id < (SELECT MAX(id) FROM marks)";
            connection.execute(sql, &[])?;
            Ok(Some(RemovedMark { id, mark, ignores }))
        })
    }

    /// Undoes a removal. It needs nothing from the log, which may have expired.
    pub fn restore_mark(&self, removed: &RemovedMark) -> Result<()> {
        let is_restored = self.lease()?.transaction(|connection| {
            let sql = "SELECT id FROM marks WHERE entry = ?1 AND finding = ?2";
            let key = params![removed.mark.int(2), removed.mark.int(4)];
            if !connection.query(sql, key)?.is_empty() {
                return Ok(false);
            }
            connection.execute("DELETE FROM marks WHERE id = ?1", params![removed.id])?;
            insert(connection, "marks", &removed.mark)?;
            removed.ignores.iter().try_for_each(|row| insert(connection, "ignores", row))?;
            Ok(true)
        })?;
        ensure!(is_restored, "That has been marked again since.");
        Ok(())
    }

    /// Reports the mark's finding again, and keeps the mark.
    pub fn stop_ignoring(&self, mark: &Mark) -> Result<()> {
        let key = params![mark.entry, mark.finding.unwrap_or(0) as i64];
        self.lease()?
            .execute("DELETE FROM ignores WHERE entry = ?1 AND finding = ?2", key)
            .map(drop)
    }

    /// The marks on entries `first` to `last`, newest first.
    pub fn marks_between(&self, first: i64, last: i64) -> Result<Vec<Mark>> {
        let sql = format!(
            "SELECT {} FROM marks WHERE entry BETWEEN ?1 AND ?2 ORDER BY id DESC",
            Mark::COLUMNS
        );
        self.lease()?.query(&sql, params![first, last])?.iter().map(Mark::from_row).collect()
    }

    /// Every mark that says something was wrong, newest first.
    pub fn problem_marks(&self) -> Result<Vec<Mark>> {
        let sql = format!("SELECT {} FROM marks WHERE kind <> ?1 ORDER BY id DESC", Mark::COLUMNS);
        let rows = self.lease()?.query(&sql, params![MarkKind::LooksGood.as_str()])?;
        rows.iter().map(Mark::from_row).collect()
    }

    /// A mark with the entries that it keeps, the marked one last.
    pub fn marked_history(&self, id: i64) -> Result<(Mark, Vec<Entry>)> {
        let sql =
            format!("SELECT {}, events FROM marks WHERE id = ?1 AND entry > 0", Mark::COLUMNS);
        let row = self.lease()?.query(&sql, params![id])?.pop();
        let row = row.with_context(|| format!("there is no mark {id}"))?;
        let history = row.json::<Vec<Entry>>(10)?.into_iter().map(Entry::masked);
        Ok((Mark::from_row(&row)?, history.collect()))
    }

    pub fn ignores(&self) -> Result<Vec<Ignore>> {
        let sql = "SELECT entry, finding, plugin, rule, excerpt FROM ignores
                   JOIN marks USING (entry, finding) ORDER BY entry, finding";
        let ignore = |row: &Row| {
            let [plugin, rule, excerpt] = [2, 3, 4].map(|at| redact::mask(row.text(at)).into());
            Ignore { entry: row.int(0), finding: row.int(1) as usize, plugin, rule, excerpt }
        };
        Ok(self.lease()?.query(sql, &[])?.iter().map(ignore).collect())
    }
}

fn insert(connection: &mut dyn Connection, table: &str, Row(cells): &Row) -> Result<()> {
    let values = Vec::from_iter(cells.iter().map(|cell| match cell {
        Cell::Null => Param::Null,
        Cell::Int(value) => Param::Int(*value),
        Cell::Text(value) => Param::Text(value),
    }));
    let places = Vec::from_iter((1..=values.len()).map(|number| format!("?{number}"))).join(", ");
    let sql = format!("INSERT INTO {table} VALUES ({places}) ON CONFLICT DO NOTHING");
    connection.execute(&sql, &values).map(drop)
}

/// A guard's failure and the host's own warnings cannot be ignored.
pub fn can_be_ignored(finding: &Finding) -> bool {
    let is_fault = finding.plugin == Finding::HOST || finding.rule == Finding::PLUGIN_ERROR;
    !is_fault && !finding.fingerprint.is_empty()
}
