//! Writing the decision log: every event with its outcome, secrets masked.
//!
//! An entry is `whole` if it has the event's full text and arguments. An outcome's `text` is left
//! out when it is just the event's text and the `footer`.

use std::borrow::Cow;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::sql::{Connection, params};
use crate::config::LogSettings;
use crate::decision::{Action, Decision};
use crate::event::{Event, Hook};
use crate::outcome::Outcome;
use crate::redact::{MASK, mask};
use crate::text;
use hookgate_tools::CallFacts;

/// Of a longer text, the log keeps both ends.
const MAX_TEXT_BYTES: usize = 64 << 10;

pub struct LogEntry<'a> {
    pub(super) settings: &'a LogSettings,
    pub(super) time: i64,
    decision: &'a Decision,
    root: Option<String>,
}

fn masked(value: &impl Serialize, logins: &[String]) -> Result<String> {
    let json = serde_json::to_string(value)?;
    let json = match mask(&json) {
        Cow::Owned(masked) => masked,
        Cow::Borrowed(_) => json,
    };
    Ok(logins.iter().fold(json, |json, login| json.replace(login, &format!(":{MASK}@"))))
}

/// Each `:password@` in a call's URLs. Guards quote URLs without the scheme, which [`mask`] needs
/// in order to find the password.
fn logins(call: &CallFacts) -> Vec<String> {
    let urls = call.controls.iter().filter(|control| control.kind == "url");
    let passwords = urls.filter_map(|url| {
        let (login, _) = url.value.split('/').next()?.rsplit_once('@')?;
        Some(login.split_once(':')?.1).filter(|password| !password.contains(['"', '\\']))
    });
    passwords.take(16).map(|password| format!(":{password}@")).collect()
}

/// Masks a secret that is the word after its option, as in `["--password", "x"]`.
fn mask_words<'a>(words: impl Iterator<Item = &'a mut String>) {
    let mut option: Option<String> = None;
    for word in words {
        if let Some(option) = option.take()
            && let Cow::Owned(both) = mask(&format!("{option}{word}"))
            && both.starts_with(&option)
        {
            *word = MASK.into();
        }
        option = word.starts_with('-').then(|| format!(" {word} "));
    }
}

fn mask_arguments(args: &mut Value) {
    let lists = args.as_object_mut().into_iter().flat_map(|fields| fields.values_mut());
    for list in lists.filter_map(Value::as_array_mut) {
        mask_words(list.iter_mut().filter_map(|item| match item {
            Value::String(word) => Some(word),
            _ => None,
        }));
    }
}

fn mask_facts(call: &mut CallFacts) {
    call.segments.iter_mut().for_each(|segment| mask_words(segment.argv.iter_mut()));
    for control in call.controls.iter_mut().filter(|control| control.kind == "secret") {
        control.value = MASK.into();
    }
}

/// Returns whether nothing was cut.
fn shorten(text: &mut String) -> bool {
    let fits = text.len() <= MAX_TEXT_BYTES;
    if !fits {
        *text = text::ends(text, MAX_TEXT_BYTES).into_owned();
    }
    fits
}

fn shorten_json(value: &mut Value) -> bool {
    match value {
        Value::String(text) => shorten(text),
        Value::Array(items) => items.iter_mut().fold(true, |fits, item| shorten_json(item) & fits),
        Value::Object(fields) => {
            fields.values_mut().fold(true, |fits, item| shorten_json(item) & fits)
        }
        _ => true,
    }
}

/// Removes whatever could quote a message. Names of tools, arguments, rules and sections stay.
fn drop_text(event: &mut Event, outcome: &mut Outcome, call: &mut Option<CallFacts>) {
    event.text = None;
    event.reasoning = None;
    event.args = match event.args.as_object() {
        Some(arguments) => arguments.keys().map(|name| (name.clone(), Value::Null)).collect(),
        None => Value::Null,
    };
    outcome.text = None;
    outcome.reason = None;
    outcome.footer = None;
    outcome.resume = None;
    match (&mut outcome.error, event.hook) {
        (Some(error), Hook::Command) => *error = "not a command of hookgate or its guards".into(),
        // What follows a field's name may quote its value.
        (Some(error), _) => error.truncate(error.find(':').unwrap_or(error.len())),
        (None, _) => {}
    }
    outcome.sections.iter_mut().for_each(|section| section.text.clear());
    for finding in &mut outcome.findings {
        finding.message = String::new();
        finding.excerpt = None;
        finding.fix = None;
    }
    let is_label =
        |text: &str| text.len() <= 16 && text.chars().all(|c| c.is_ascii_alphabetic() || c == '_');
    outcome.facts.retain(|_, fact| fact.is_boolean() || fact.as_str().is_some_and(is_label));
    if let Some(call) = call {
        call.paths.clear();
        call.hosts.clear();
        call.controls.clear();
        call.segments.clear();
    }
}

impl<'a> LogEntry<'a> {
    pub fn new(decision: &'a Decision, root: Option<&str>, settings: &'a LogSettings) -> Self {
        let time = decision.event.millis();
        LogEntry { settings, time, decision, root: root.map(str::to_owned) }
    }

    /// Returns the entry's id.
    pub(super) fn write(&self, connection: &mut dyn Connection) -> Result<i64> {
        let Decision { mut event, mut outcome, mut call, mut steps, generation, run_was_given } =
            self.decision.clone();
        let starts_with_event_text = |text: &mut String| text.starts_with(event.text().trim_end());
        if outcome.footer.is_some() && steps.iter().all(|step| step.did != Some(Action::Rewrite)) {
            outcome.text.take_if(starts_with_event_text);
        }
        if let Some(text) = &mut outcome.text {
            shorten(text);
        }
        let mut whole = event.text.as_mut().is_none_or(shorten) & shorten_json(&mut event.args);
        if !self.settings.text {
            whole = matches!(event.hook, Hook::RunEnd | Hook::SessionEnd);
            drop_text(&mut event, &mut outcome, &mut call);
            steps.iter_mut().for_each(|step| step.output.clear());
        }
        let fingerprints: Vec<&str> =
            outcome.findings.iter().map(|f| f.fingerprint.as_str()).collect();
        let fingerprints = serde_json::to_string(&fingerprints)?;
        if let Some(call) = &mut call {
            mask_facts(call);
        }
        mask_arguments(&mut event.args);
        let logins = &call.as_ref().map(logins).unwrap_or_default();
        let facts = call.as_ref().map(|call| masked(call, logins)).transpose()?;
        let event_json = masked(&event, logins)?;
        let outcome_json = masked(&outcome, logins)?;
        let steps = masked(&steps, logins)?;
        // The plain columns and the row's header take about 200 bytes.
        let bytes = 200 + event_json.len() + outcome_json.len() + steps.len() + fingerprints.len();
        let bytes = bytes + facts.as_ref().map_or(0, String::len);
        let rows = connection.query(
            "INSERT INTO log (time, agent, session, root, run, run_was_given, channel, hook, tool,
                verdict, findings, generation, whole, bytes, steps, fingerprints, outcome, facts,
                event)
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17,
                ?18, ?19)
             RETURNING id",
            params![
                self.time,
                event.agent(),
                event.session.as_ref(),
                self.root.as_ref(),
                event.run.as_ref(),
                i64::from(run_was_given),
                event.origin.channel.as_ref(),
                event.hook.as_str(),
                event.tool.as_ref(),
                outcome.verdict.as_str(),
                outcome.findings.len() as i64,
                &generation,
                i64::from(whole),
                bytes as i64,
                &steps,
                &fingerprints,
                &outcome_json,
                facts.as_ref(),
                &event_json,
            ],
        )?;
        Ok(rows.first().map_or(0, |row| row.int(0)))
    }
}
