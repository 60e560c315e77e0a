//! Each guard's findings, false alarms and latency over a span of days.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use super::subjects::{Kind, Subject, Subjects};
use crate::decision::{Action, Mode};
use crate::home::Home;
use crate::runtime::Runtime;
use crate::store::clock::{self, HOUR_MS};
use crate::store::decisions::Filter;
use crate::store::overview::Sample;

#[derive(Clone, Default, Serialize)]
struct FindingCounts {
    findings: u64,
    false_alarms: u64,
}

#[derive(Default, Serialize)]
struct Rate {
    checked: u64,
    flagged: u64,
}

#[derive(Default, Serialize)]
struct Figures {
    /// For each kind of thing that it has flagged. Guards also run on events that they only learn
    /// from, which would make any share look small.
    rates: BTreeMap<Kind, Rate>,
    /// The sums of those rates.
    events: u64,
    flagged: u64,
    errors: u64,
    median_micros: u64,
    p99_micros: u64,
    total: FindingCounts,
    buckets: Vec<FindingCounts>,
    rules: BTreeMap<String, FindingCounts>,
    /// The findings that a reviewer has read. Only those can be known to be false.
    read: u64,
    read_by_rule: BTreeMap<String, u64>,
    #[serde(skip)]
    micros: Vec<u64>,
}

#[derive(Serialize)]
struct GuardReport {
    name: String,
    mode: Mode,
    summary: String,
    /// The lines of config that enforce it.
    enforce: String,
    /// Whether it has another mode in some places.
    has_overrides: bool,
    #[serde(flatten)]
    figures: Figures,
}

#[derive(Serialize)]
pub(super) struct Report {
    start: Timestamp,
    bucket_seconds: i64,
    /// Whether older entries in the span were left out.
    truncated: bool,
    config: String,
    guards: Vec<GuardReport>,
}

impl GuardReport {
    fn time(&mut self, sample: &Sample) {
        for step in sample.steps.iter().filter(|step| step.plugin == self.name) {
            self.figures.micros.push(step.micros);
            self.figures.errors += u64::from(step.did == Some(Action::Error));
        }
    }

    fn count(&mut self, subject: &Subject, is_checked: bool, bucket: usize) {
        let Figures { rates, total, buckets, rules, read, read_by_rule, .. } = &mut self.figures;
        let mut is_flagged = false;
        for flag in subject.flags.iter().filter(|flag| flag.guard == self.name) {
            is_flagged = true;
            let rule = rules.entry(flag.rule.clone()).or_default();
            for counts in [&mut *total, &mut buckets[bucket], rule] {
                counts.findings += 1;
                counts.false_alarms += u64::from(flag.is_false);
            }
            for read in [&mut *read, read_by_rule.entry(flag.rule.clone()).or_default()] {
                *read += u64::from(subject.is_read(flag));
            }
        }
        if is_checked || is_flagged {
            let rate = rates.entry(subject.kind).or_default();
            rate.checked += 1;
            rate.flagged += u64::from(is_flagged);
        }
    }
}

impl Figures {
    fn finish(&mut self) {
        self.micros.sort_unstable();
        let rank = |percent: usize| (self.micros.len() * percent).div_ceil(100).saturating_sub(1);
        self.median_micros = self.micros.get(rank(50)).copied().unwrap_or(0);
        self.p99_micros = self.micros.get(rank(99)).copied().unwrap_or(0);
        if self.total.findings > 0 {
            self.rates.retain(|_, rate| rate.flagged > 0);
        } else if self.rates.keys().any(|kind| *kind <= Kind::Call) {
            self.rates.retain(|kind, _| *kind <= Kind::Call);
        }
        self.events = self.rates.values().map(|rate| rate.checked).sum();
        self.flagged = self.rates.values().map(|rate| rate.flagged).sum();
    }
}

fn hours(days: u8) -> i64 {
    i64::from(days.max(1)) * 24
}

/// Where the span of the last `days` begins. It ends with the present hour.
pub(super) fn start(days: u8) -> Result<Timestamp> {
    Ok(Timestamp::from_millisecond((clock::now() / HOUR_MS + 1 - hours(days)) * HOUR_MS)?)
}

pub(super) fn build(runtime: &Runtime, home: &Home, days: u8) -> Result<Report> {
    let bucket_hours = [1, 6].into_iter().find(|size| hours(days) / size <= 32).unwrap_or(24);
    let bucket_ms = bucket_hours * HOUR_MS;
    let buckets = hours(days) / bucket_hours;
    let start = start(days)?;
    let mut guards: Vec<_> = (runtime.generation().guards.iter())
        .map(|guard| GuardReport {
            name: guard.name.clone(),
            mode: guard.mode(),
            summary: guard.description.summary.clone(),
            enforce: format!("[plugins.{}]\nmode = \"enforce\"", toml_edit::Key::new(&guard.name)),
            has_overrides: !guard.policy.overrides.is_empty(),
            figures: Figures {
                buckets: vec![FindingCounts::default(); buckets as usize],
                ..Figures::default()
            },
        })
        .collect();

    let subjects =
        Subjects::read(&runtime.store(), &Filter::default().since(Some(start)), |one| {
            guards.iter_mut().for_each(|guard| guard.time(one));
        })?;
    for guard in &mut guards {
        let place = subjects.guards.iter().position(|name| *name == guard.name);
        for subject in &subjects.all {
            let bucket = (subject.time - start.as_millisecond()) / bucket_ms;
            let is_checked = place.is_some_and(|place| subject.checked_by.contains(&place));
            guard.count(subject, is_checked, bucket.clamp(0, buckets - 1) as usize);
        }
        guard.figures.finish();
    }
    Ok(Report {
        start,
        bucket_seconds: bucket_ms / 1000,
        truncated: subjects.truncated,
        config: home.config().display().to_string(),
        guards,
    })
}
