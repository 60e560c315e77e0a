//! Writing the decision log: every event with its outcome, secrets masked.
//!
//! An entry is `whole` if it has the event's full text and arguments. An outcome's `text` is left
//! out when it is just the event's text and the `footer`. Who decided, and by which policy, is at the
//! start of the outcome's JSON, where an earlier release that shares the store passes over it.

use std::borrow::Cow;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::clock;
use super::contents::{Contents, Part};
use super::sql::{Connection, Later, params};
use crate::actor::Actor;
use crate::config::LogSettings;
use crate::decision::Decision;
use crate::event::Hook;
use crate::{redact, text};

/// The highest id that the log has had, also if that entry was taken out again.
pub(super) const LAST_ID: &str = "SELECT MAX(id) FROM (SELECT MAX(id) AS id FROM log
    UNION ALL SELECT value FROM meta WHERE name = 'log_removed' OR name LIKE 'export % sent')
    AS ids";

/// The keys that the log adds to an outcome.
#[derive(Serialize, Deserialize)]
pub(super) struct Header {
    pub by: Option<Actor>,
    pub policy_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub managed_hash: Option<String>,
}

impl Header {
    /// How the outcomes of this user's entries start.
    pub fn start_for(user: &str) -> String {
        format!(r#"{{"by":{{"user":{},"#, serde_json::Value::from(user))
    }
}

/// An entry that is ready to be written, so that masking it holds up no other writer.
pub struct LogEntry<'a> {
    pub(super) settings: &'a LogSettings,
    pub(super) time: i64,
    decision: &'a Decision,
    root: Option<String>,
    kept: Contents,
    is_whole: bool,
    event: String,
    outcome: String,
    facts: Option<String>,
    steps: String,
    fingerprints: String,
}

/// What stands for a session's or a run's id in its column. Masking alone would make ids equal.
pub(super) fn id_key(id: &str) -> Cow<'_, str> {
    match redact::mask(id) {
        Cow::Owned(_) => text::digest(&[id]).into(),
        id => id,
    }
}

impl<'a> LogEntry<'a> {
    pub fn new(decision: &'a Decision, root: Option<&str>, settings: &'a LogSettings) -> Self {
        let Decision { event, outcome, call, steps, .. } = decision.clone();
        let mut kept = Contents { event, outcome, call, steps };
        if kept.outcome.footer.is_some() && !kept.is_rewritten() {
            kept.outcome.text.take_if(|text| text.starts_with(kept.event.text().trim_end()));
        }
        if !settings.text {
            kept.drop_text();
        }
        // Before any cut, which could part a secret from what gives it away.
        kept.mask();
        let (event, is_whole) = kept.event.fit();
        let (outcome, _) = kept.outcome.fit();
        let fingerprints = kept.outcome.findings.iter().map(|finding| finding.fingerprint.as_str());
        let is_end = matches!(kept.event.hook, Hook::RunEnd | Hook::SessionEnd);
        LogEntry {
            settings,
            time: clock::credible(decision.event.millis()),
            decision,
            root: root.map(str::to_owned),
            is_whole: is_whole && (settings.text || is_end),
            event,
            outcome,
            fingerprints: serde_json::Value::from_iter(fingerprints).to_string(),
            facts: kept.call.as_mut().map(|call| call.fit().0),
            steps: kept.steps.fit().0,
            kept,
        }
    }

    /// What the entry counts for against `max_mb`.
    pub(super) fn bytes(&self) -> i64 {
        let event = &self.kept.event;
        let repeated =
            [&event.agent, &event.session, &event.run, &event.origin.channel, &event.tool];
        let columns = [&self.event, &self.outcome, &self.steps, &self.fingerprints].into_iter();
        let columns = columns.chain(&self.facts).chain(repeated.into_iter().flatten());
        let columns = columns.chain(&self.decision.policy.managed_hash);
        // The other columns, the `Header` and the row's own header take about this much.
        350 + columns.map(String::len).sum::<usize>() as i64
    }

    /// The answer is the entry's id.
    pub(super) fn write(&self, connection: &mut dyn Connection, actor: &Actor) -> Result<Later> {
        let Contents { event, outcome, .. } = &self.kept;
        let Decision { event: given, policy, run_was_given, .. } = self.decision;
        let header = Header {
            by: Some(actor.clone()),
            policy_hash: Some(policy.hash.clone()),
            managed_hash: policy.managed_hash.clone(),
        };
        let header = serde_json::to_string(&header)?;
        let headed = format!("{},{}", &header[..header.len() - 1], &self.outcome[1..]);
        // Whoever resumes from an id would miss an entry that got it a second time.
        let id =
            if connection.dialect().reuses_ids { &format!("({LAST_ID}) + 1") } else { "DEFAULT" };
        let [session, run] = [&given.session, &given.run].map(|id| id.as_deref().map(id_key));
        connection.insert(
            &format!("INSERT INTO log (id, time, agent, session, root, run, run_was_given, channel, hook, tool,
                verdict, findings, generation, whole, bytes, steps, fingerprints, outcome, facts,
                event)
             VALUES ({id}, ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17,
                ?18, ?19)"),
            params![
                self.time,
                event.agent(),
                session.as_deref(),
                self.root.as_ref(),
                run.as_deref(),
                i64::from(*run_was_given),
                event.origin.channel.as_ref(),
                event.hook.as_str(),
                event.tool.as_ref(),
                outcome.verdict.as_str(),
                outcome.findings.len() as i64,
                &policy.generation,
                i64::from(self.is_whole),
                self.bytes(),
                &self.steps,
                &self.fingerprints,
                &headed,
                self.facts.as_ref(),
                &self.event,
            ],
        )
    }
}
