//! Reading the decision log.

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Store;
use super::contents::Contents;
use super::log::{Header, id_key};
use super::sql::{Param, Row, params};
use crate::actor::Actor;
use crate::decision::Step;
use crate::event::{Event, Hook};
use crate::outcome::{Finding, Outcome, Verdict};
use crate::redact::MASK;
use hookgate_tools::CallFacts;

/// The log is indexed only by id, which keeps writing cheap. So related entries are looked for only
/// this many ids away.
const MAX_ID_DISTANCE: i64 = 20_000;

/// One logged decision. This is also the form of `hookgate log --json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub id: i64,
    pub time: Timestamp,
    pub generation: String,
    /// This and the hash are missing in what an earlier release logged.
    #[serde(flatten)]
    pub actor: Option<Actor>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_hash: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub managed_hash: Option<String>,
    /// False if the log kept only part of the event's text, or none, or masked a secret in it.
    pub whole: bool,
    /// Whether masked secrets are all that it lacks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub only_masked: bool,
    pub event: Event,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<CallFacts>,
    pub steps: Vec<Step>,
    #[serde(skip)]
    pub(crate) root: Option<String>,
    /// The session and the run as their columns have them: masking may have changed the event's.
    #[serde(skip)]
    run: Option<(String, String)>,
}

impl Entry {
    pub(super) const COLUMNS: &str = "id, time, generation, whole, event, outcome, facts, steps, root, \
                           fingerprints, session, run";

    pub(super) fn from_row(row: &Row) -> Result<Entry> {
        let (event, mut outcome): (Event, Outcome) = (row.json(4)?, row.json(5)?);
        for (finding, fingerprint) in outcome.findings.iter_mut().zip(row.json::<Vec<_>>(9)?) {
            finding.fingerprint = fingerprint;
        }
        if let (None, Some(footer)) = (&outcome.text, &outcome.footer) {
            outcome.text = Some(format!("{}\n\n{footer}", event.text().trim_end()));
        }
        let Header { by: actor, policy_hash, managed_hash } = row.json(5)?;
        let entry = Entry {
            id: row.int(0),
            time: Timestamp::from_millisecond(row.int(1))?,
            generation: row.text(2).into(),
            actor,
            policy_hash,
            managed_hash,
            whole: row.int(3) == 1,
            only_masked: false,
            event,
            outcome,
            call: row.optional_text(6).map(|_| row.json(6)).transpose()?,
            steps: row.json(7)?,
            root: row.optional_text(8).map(str::to_owned),
            run: row
                .optional_text(10)
                .zip(row.optional_text(11))
                .map(|(a, b)| (a.into(), b.into())),
        };
        Ok(entry.masked())
    }

    /// An earlier release may have logged a secret whose form it did not know.
    pub(super) fn masked(self) -> Entry {
        let Entry { event, outcome, call, steps, .. } = self;
        let mut contents = Contents { event, outcome, call, steps };
        contents.mask();
        let Contents { event, outcome, call, steps } = contents;
        let has_mask = serde_json::to_string(&event).is_ok_and(|json| json.contains(MASK));
        let only_masked = self.only_masked || self.whole && has_mask;
        Entry { event, outcome, call, steps, whole: self.whole && !has_mask, only_masked, ..self }
    }

    /// What the event is about: a call with its arguments, or a text.
    pub fn subject(&self) -> String {
        let Event { tool, name, args, .. } = &self.event;
        match (tool, name) {
            (Some(tool), _) if args.is_null() => tool.clone(),
            (Some(tool), _) => format!("{tool} {args}"),
            (None, Some(name)) => name.clone(),
            (None, None) => self.event.text().into(),
        }
    }

    /// Findings are numbered from 1.
    pub fn finding(&self, number: usize) -> Result<&Finding> {
        let id = self.id;
        let findings = &self.outcome.findings;
        findings.get(number.wrapping_sub(1)).with_context(|| match findings.len() {
            0 => format!("entry {id} has no findings"),
            count => format!("entry {id} has no finding {number}; it has {count}"),
        })
    }
}

/// Conditions on log entries, all of which must hold. Users' words only ever go in as parameters.
#[derive(Clone, Default)]
pub struct Filter {
    conditions: Vec<String>,
    values: Vec<Operand>,
}

#[derive(Clone)]
enum Operand {
    Int(i64),
    Text(String),
}

impl Filter {
    fn and(mut self, condition: &str) -> Self {
        self.conditions.push(format!("({condition})"));
        self
    }

    /// Adds a condition in which `?` stands for `value`. Without a value, it adds nothing.
    fn with(mut self, condition: &str, value: Option<Operand>) -> Self {
        let Some(value) = value else { return self };
        self.values.push(value);
        let parameter = format!("?{}", self.values.len());
        self.and(&condition.replace('?', &parameter))
    }

    fn text(self, condition: &str, value: Option<&str>) -> Self {
        self.with(condition, value.map(|value| Operand::Text(value.into())))
    }

    /// Adds the condition that `column` contains this JSON fragment. A message cannot fake one,
    /// since quotes inside JSON strings are escaped.
    fn holds(self, column: &str, json: Option<String>) -> Self {
        let escape = |json: String| json.replace('!', "!!").replace('%', "!%").replace('_', "!_");
        let pattern = json.map(|json| Operand::Text(format!("%{}%", escape(json))));
        self.with(&format!("{column} LIKE ? ESCAPE '!'"), pattern)
    }

    pub fn after(self, id: Option<i64>) -> Self {
        self.with("id > ?", id.map(Operand::Int))
    }

    pub fn before(self, id: Option<i64>) -> Self {
        self.with("id < ?", id.map(Operand::Int))
    }

    pub fn since(self, time: Option<Timestamp>) -> Self {
        self.with("time >= ?", time.map(|time| Operand::Int(time.as_millisecond())))
    }

    pub fn agent(self, agent: Option<&str>) -> Self {
        self.text("agent = ?", agent)
    }

    pub fn user(self, user: Option<&str>) -> Self {
        self.text("substr(outcome, 1, length(?)) = ?", user.map(Header::start_for).as_deref())
    }

    pub fn session(self, session: Option<&str>) -> Self {
        self.text("session = ?", session.map(id_key).as_deref())
    }

    pub fn run(self, run: Option<&str>) -> Self {
        self.text("run = ?", run.map(id_key).as_deref())
    }

    pub fn tool(self, tool: Option<&str>) -> Self {
        self.text("tool = ?", tool)
    }

    pub fn hook(self, hook: Option<Hook>) -> Self {
        self.text("hook = ?", hook.map(Hook::as_str))
    }

    pub fn verdict(self, verdict: Option<Verdict>) -> Self {
        self.text("verdict = ?", verdict.map(Verdict::as_str))
    }

    pub fn flagged(self) -> Self {
        self.and("findings > 0")
    }

    pub fn flagged_stopped_or_answer(self) -> Self {
        self.and(
            "findings > 0 OR verdict <> 'allow' OR hook IN ('before_finalize', 'message_sending')",
        )
    }

    /// Entries whose event has this word somewhere.
    pub fn event_holds(self, word: Option<&str>) -> Self {
        let quoted = word.map(|word| serde_json::Value::from(word).to_string());
        self.holds("event", quoted.map(|json| json[1..json.len() - 1].into()))
    }

    /// With a finding of this guard, or of this rule, or of both.
    pub fn finding(self, plugin: Option<&str>, rule: Option<&str>) -> Self {
        let field = |name, value| format!("\"{name}\":{}", serde_json::Value::from(value));
        let fields =
            [plugin.map(|name| field("plugin", name)), rule.map(|name| field("rule", name))];
        self.holds("outcome", fields.into_iter().flatten().reduce(|a, b| format!("{a},{b}")))
    }

    /// Entries that publish the fact `name`, with the value `word` if one is given.
    pub fn fact(self, name: &str, word: Option<&str>) -> Self {
        let value = word.map(|word| serde_json::Value::from(word).to_string());
        self.holds("outcome", Some(format!("\"{name}\":{}", value.unwrap_or_default())))
    }

    pub fn without_fact(self, name: &str) -> Self {
        self.holds("outcome NOT", Some(format!("\"{name}\":")))
    }

    /// Calls that bring in external content.
    pub fn external(self) -> Self {
        self.holds("facts", Some("\"external\":true".into()))
    }

    /// Entries whose reason offers this approval code.
    pub fn gives_code(self, code: &str) -> Self {
        let denied = self.verdict(Some(Verdict::Deny));
        denied.holds("outcome", Some(format!("`/hookgate approve {code}`")))
    }

    /// The entries that are near enough to entry `latest` to be searched.
    pub fn recent(latest: i64) -> Self {
        Filter::default().after(Some(latest - MAX_ID_DISTANCE))
    }

    /// With no mark on the entry as a whole.
    pub fn unreviewed(self) -> Self {
        self.and("NOT EXISTS (SELECT 1 FROM marks WHERE entry = log.id AND finding = 0)")
    }

    /// Entries with the same root: the conversation, its subagents and its forks. An entry with no
    /// root matches only itself.
    pub fn session_tree_of(entry: &Entry) -> Self {
        let distance = if entry.root.is_some() { MAX_ID_DISTANCE } else { 1 };
        let near =
            Filter::default().after(Some(entry.id - distance)).before(Some(entry.id + distance));
        near.text("root = ?", entry.root.as_deref())
    }

    /// Entries of the same run. An entry whose run is unknown matches only itself.
    pub fn run_of(entry: &Entry) -> Self {
        let tree = Filter::session_tree_of(entry);
        match &entry.run {
            Some((session, run)) => {
                tree.text("session = ?", Some(session)).text("run = ?", Some(run))
            }
            None => tree.with("id = ?", Some(Operand::Int(entry.id))),
        }
    }
}

impl Store {
    pub(super) fn select(
        &self,
        columns: &str,
        filter: &Filter,
        rest: &str,
        limit: usize,
    ) -> Result<Vec<Row>> {
        let mut params: Vec<Param> = (filter.values.iter())
            .map(|value| match value {
                Operand::Int(value) => Param::Int(*value),
                Operand::Text(value) => Param::Text(value),
            })
            .collect();
        params.push(Param::Int(i64::try_from(limit).unwrap_or(i64::MAX)));
        let conditions: String =
            filter.conditions.iter().map(|one| format!(" AND {one}")).collect();
        let sql = format!(
            "SELECT {columns} FROM log WHERE TRUE{conditions} {rest} LIMIT ?{}",
            params.len()
        );
        self.lease()?.query(&sql, &params)
    }

    /// Newest first.
    pub fn newest(&self, filter: &Filter, limit: usize) -> Result<Vec<Entry>> {
        self.select(Entry::COLUMNS, filter, "ORDER BY id DESC", limit)?
            .iter()
            .map(Entry::from_row)
            .collect()
    }

    /// Oldest first.
    pub fn oldest(&self, filter: &Filter, limit: usize) -> Result<Vec<Entry>> {
        self.select(Entry::COLUMNS, filter, "ORDER BY id", limit)?
            .iter()
            .map(Entry::from_row)
            .collect()
    }

    /// The ids of the newest entries, newest first.
    pub fn newest_ids(&self, filter: &Filter, limit: usize) -> Result<Vec<i64>> {
        Ok(self
            .select("id", filter, "ORDER BY id DESC", limit)?
            .iter()
            .map(|row| row.int(0))
            .collect())
    }

    pub fn entry(&self, id: i64) -> Result<Entry> {
        let sql = format!("SELECT {} FROM log WHERE id = ?1", Entry::COLUMNS);
        let row = self.lease()?.query(&sql, params![id])?.pop();
        Entry::from_row(
            &row.with_context(|| format!("the log has no entry {id}; it may have expired"))?,
        )
    }
}
