//! The log with little or none of its text, for counting.

use anyhow::Result;

use super::Store;
use super::decisions::Filter;
use super::sql::{Row, params};
use crate::decision::Step;
use crate::event::{Event, Hook};
use crate::outcome::Outcome;

/// One run's totals.
pub struct RunTotals {
    /// The id of its first entry.
    pub first: i64,
    pub calls: i64,
    /// The events whose verdict was `ask` or `deny`.
    pub stops: i64,
    pub retries: i64,
}

pub struct Sample {
    pub id: i64,
    pub time: i64,
    /// Only an answer or a message has more than its hook and its ids.
    pub event: Event,
    /// Empty but for its verdict, unless it has findings or is about an answer or a message.
    pub outcome: Outcome,
    pub steps: Vec<Step>,
}

impl Store {
    /// The newest runs that began before entry `before`.
    pub fn runs(&self, before: i64, limit: usize) -> Result<Vec<RunTotals>> {
        let rows = self.lease()?.query(
            "SELECT MIN(id), COUNT(*) FILTER (WHERE hook = 'before_tool_call'),
                COUNT(*) FILTER (WHERE verdict IN ('ask', 'deny')),
                COUNT(*) FILTER (WHERE verdict = 'revise')
             FROM log WHERE run IS NOT NULL AND root IS NOT NULL GROUP BY root, session, run
             HAVING MIN(id) < ?1 ORDER BY 1 DESC LIMIT ?2",
            params![before, i64::try_from(limit).unwrap_or(i64::MAX)],
        )?;
        let totals = |row: &Row| {
            let [first, calls, stops, retries] = [0, 1, 2, 3].map(|column| row.int(column));
            RunTotals { first, calls, stops, retries }
        };
        Ok(rows.iter().map(totals).collect())
    }

    /// Oldest first.
    pub fn samples(&self, filter: &Filter, limit: usize) -> Result<Vec<Sample>> {
        let is_text = "hook IN ('before_finalize', 'message_sending')";
        let columns = format!(
            r#"id, time, steps, agent, session, run,
            CASE WHEN {is_text} THEN event ELSE '{{"hook":"' || hook || '"}}' END,
            CASE WHEN {is_text} OR findings > 0 THEN outcome
                ELSE '{{"verdict":"' || verdict || '"}}' END"#
        );
        let sample = |row: &Row| {
            // Masking may have made the event's own ids equal.
            let [agent, session, run] = [3, 4, 5].map(|at| row.optional_text(at).map(Into::into));
            Ok(Sample {
                id: row.int(0),
                time: row.int(1),
                event: Event { agent, session, run, ..row.json(6)? },
                outcome: row.json(7)?,
                steps: row.json(2)?,
            })
        };
        self.select(&columns, filter, "ORDER BY id", limit)?.iter().map(sample).collect()
    }

    /// The id of the newest entry.
    pub fn latest_id(&self) -> Result<Option<i64>> {
        Ok(self.newest_ids(&Filter::default(), 1)?.pop())
    }

    /// The id of the stopped call that was given this approval code, if the log has it.
    pub fn entry_with_code(&self, code: &str) -> Result<Option<i64>> {
        let recent = Filter::recent(self.latest_id()?.unwrap_or(0));
        let stops = recent.hook(Some(Hook::BeforeToolCall)).gives_code(code);
        Ok(self.newest_ids(&stops, 1)?.pop())
    }
}
