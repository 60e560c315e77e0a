//! What the decision log shows of the traffic as a whole.

use anyhow::Result;

use super::Store;
use super::log::{Header, LAST_ID};
use super::schema::set_meta;
use super::sql::params;
use crate::event::{Event, Hook, Origin};
use crate::redact::MASK;

/// How often one hook has fired for an agent on a channel.
#[derive(Clone, Debug)]
pub struct HookActivity {
    pub agent: String,
    pub hook: Hook,
    pub channel: Option<String>,
    pub count: u64,
    /// The last time.
    pub time: jiff::Timestamp,
}

#[derive(Clone, Debug)]
pub struct SeenTool {
    pub agent: String,
    pub tool: String,
    pub count: u64,
    /// Those of its latest call.
    pub argument_names: Vec<String>,
}

/// A logged event, as the agent sent it.
pub struct RecordedEvent {
    pub id: i64,
    pub event: Event,
    /// False if the log kept only part of its text, or none, or masked a secret in it.
    pub is_whole: bool,
    pub user_id: Option<String>,
}

impl Store {
    pub fn hook_activity(&self) -> Result<Vec<HookActivity>> {
        let sql = "SELECT agent, hook, channel, COUNT(*), MAX(time) FROM log
                   GROUP BY agent, hook, channel ORDER BY agent, hook, channel";
        let rows = self.lease()?.query(sql, &[])?;
        let activity = rows.iter().filter_map(|row| {
            Some(HookActivity {
                agent: row.text(0).into(),
                hook: Hook::from_word(row.text(1))?,
                channel: row.optional_text(2).map(str::to_owned),
                count: row.int(3) as u64,
                time: jiff::Timestamp::from_millisecond(row.int(4)).ok()?,
            })
        });
        Ok(activity.collect())
    }

    /// The providers and models in an agent's latest events, the most recent first.
    pub fn recent_models(&self, agent: &str) -> Result<Vec<(Option<String>, String)>> {
        let sql = "SELECT event FROM log WHERE agent = ?1 ORDER BY id DESC LIMIT 200";
        let mut models = Vec::new();
        for row in self.lease()?.query(sql, params![agent])? {
            let Origin { provider, model, .. } = row.json::<Event>(0)?.origin;
            if let Some(model) = model.filter(|new| models.iter().all(|(_, old)| old != new)) {
                models.push((provider, model));
            }
        }
        Ok(models)
    }

    /// Takes a session that was no real traffic out of the log. Returns how many entries it had.
    pub fn remove_log_entries(&self, session: &str) -> Result<usize> {
        self.lease()?.transaction(|connection| {
            let last = connection.query(LAST_ID, &[])?.first().map_or(0, |row| row.int(0));
            set_meta(connection, "log_removed", last)?;
            let sql = "DELETE FROM log WHERE session = ?1 RETURNING id";
            Ok(connection.query(sql, params![session])?.len())
        })
    }

    pub fn tools_seen(&self) -> Result<Vec<SeenTool>> {
        let sql = "SELECT agent, tool, calls, event FROM log
                   JOIN (SELECT MAX(id) AS id, COUNT(*) AS calls
                   FROM log WHERE hook = 'before_tool_call' AND tool IS NOT NULL
                   GROUP BY agent, tool) AS latest USING (id)
                   ORDER BY agent, tool";
        let mut tools = Vec::new();
        for row in self.lease()?.query(sql, &[])? {
            let event: Event = row.json(3)?;
            tools.push(SeenTool {
                agent: row.text(0).into(),
                tool: row.text(1).into(),
                count: row.int(2) as u64,
                argument_names: event
                    .args
                    .as_object()
                    .into_iter()
                    .flat_map(|a| a.keys().cloned())
                    .collect(),
            });
        }
        Ok(tools)
    }

    /// The next page of logged events after entry `after`.
    pub fn recorded_events(&self, after: i64) -> Result<Vec<RecordedEvent>> {
        let sql = "SELECT id, event, run_was_given, whole, outcome FROM log WHERE id > ?1
                   ORDER BY id LIMIT 256";
        let mut page = Vec::new();
        for row in self.lease()?.query(sql, params![after])? {
            let mut event: Event = row.json(1)?;
            event.run.take_if(|_| row.int(2) == 0);
            page.push(RecordedEvent {
                id: row.int(0),
                event,
                is_whole: row.int(3) == 1 && !row.text(1).contains(MASK),
                user_id: row.json::<Header>(4)?.by.map(|actor| actor.user_id),
            });
        }
        Ok(page)
    }
}
