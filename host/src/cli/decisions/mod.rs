//! `log`, `why` and `ignore`. The log may hold an attacker's text, so all output is escaped.

mod ignore;
mod log;
mod why;

use std::io::{Write, stdout};
use std::process::ExitCode;

use anyhow::{Context, Result};
use jiff::tz::TimeZone;
use jiff::{Span, Timestamp, ZonedDateTime};
use serde::Serialize;

use crate::home::Home;
use crate::outcome::Finding;
use crate::runtime::Runtime;
use crate::store::decisions::{Entry, Filter};
use crate::text;

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Show the latest decisions
    Log(Box<log::LogOptions>),
    /// Explain one decision: what each guard found, did, and would have done
    Why {
        /// An entry of `hookgate log`; the latest one with a finding if left out
        id: Option<Reference>,
        /// Print the entry as JSON
        #[arg(long)]
        json: bool,
    },
    /// Stop reporting one false alarm, leaving its rule on
    Ignore {
        /// An entry of `hookgate log`, or one of its findings, such as 42.2
        #[arg(required_unless_present = "list")]
        id: Option<Reference>,
        /// Why it is false; kept with the mark
        #[arg(long, conflicts_with = "undo")]
        note: Option<String>,
        /// Report it again
        #[arg(long)]
        undo: bool,
        /// List what is ignored
        #[arg(long, conflicts_with_all = ["id", "note", "undo"])]
        list: bool,
    },
}

/// An entry, and perhaps one of its findings: `42` or `42.2`.
#[derive(Clone, Copy)]
pub struct Reference {
    entry: i64,
    finding: Option<usize>,
}

impl std::str::FromStr for Reference {
    type Err = &'static str;

    fn from_str(id: &str) -> Result<Self, Self::Err> {
        let id = id.trim_start_matches('#');
        let (entry, finding) = id.split_once('.').map_or((id, None), |(a, b)| (a, Some(b)));
        match (entry.parse(), finding.map(str::parse).transpose()) {
            (Ok(entry), Ok(finding)) => Ok(Reference { entry, finding }),
            _ => Err("expected an id from `hookgate log`, such as 42 or 42.2"),
        }
    }
}

pub(super) fn parse_time(when: &str) -> Result<Timestamp, &'static str> {
    let ago = || ZonedDateTime::now().checked_sub(when.parse::<Span>()?.abs());
    let local = || when.parse::<jiff::civil::DateTime>()?.to_zoned_datetime(TimeZone::system());
    (when.parse().or_else(|_| ago().or_else(|_| local()).map(|time| time.timestamp())))
        .map_err(|_| "expected a span such as 30m, 2h or 7d, a date, or an RFC 3339 time")
}

pub fn run(command: Command, home: &Home) -> Result<ExitCode> {
    let runtime = Runtime::one_shot(home)?;
    let store = &runtime.store();
    let out = &mut stdout().lock();
    match command {
        Command::Log(options) if options.summary => log::summary(store, &options, home, out)?,
        Command::Log(options) => log::print(store, &options, out)?,
        Command::Why { id, json } => {
            let entry = match id {
                Some(id) => store.entry(id.entry)?,
                None => (store.newest(&Filter::default().flagged(), 1)?.pop())
                    .context("no entry of the log has a finding")?,
            };
            if json { write_json(out, &entry)? } else { why::explain(&entry, &runtime, out)? }
        }
        Command::Ignore { id: None, .. } => ignore::list(store, out)?,
        Command::Ignore { id: Some(id), undo: true, .. } => ignore::undo(store, id, out)?,
        Command::Ignore { id: Some(id), note, .. } => ignore::add(&runtime, id, note, out)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Untrusted text, escaped and on one line, so that it cannot fake a line of hookgate's output.
pub(super) fn line(text: &str, limit: usize) -> String {
    text::printable(&text::one_line(text, limit)).into_owned()
}

/// Writes one line of JSON, with hidden characters escaped.
pub(super) fn write_json(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    Ok(writeln!(out, "{}", text::printable_json(&serde_json::to_string(value)?))?)
}

fn local(time: Timestamp, format: &str) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime(format).to_string()
}

fn headline(entry: &Entry, number: usize, finding: &Finding) -> String {
    let would =
        finding.would.as_ref().map(|action| format!(" (would {action})")).unwrap_or_default();
    let Finding { plugin, rule, message, .. } = finding;
    format!("{}.{number} {}", entry.id, line(&format!("{plugin}/{rule}{would}: {message}"), 600))
}
