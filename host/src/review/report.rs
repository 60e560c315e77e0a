//! Each guard's findings, false alarms and latency over a span of days.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;

use crate::decision::Mode;
use crate::runtime::Runtime;
use crate::store::decisions::{Filter, Sample};

const HOUR_MS: i64 = 60 * 60 * 1000;
const PAGE: usize = 5000;
/// Bounds the work on a very busy store.
const MAX_PAGES: usize = 40;

#[derive(Clone, Default, Serialize)]
struct FindingCounts {
    findings: u64,
    false_alarms: u64,
}

#[derive(Serialize)]
struct GuardReport {
    name: String,
    mode: Mode,
    summary: String,
    events: usize,
    /// Events on which it had a finding.
    flagged: u64,
    errors: u64,
    median_micros: u64,
    p99_micros: u64,
    total: FindingCounts,
    buckets: Vec<FindingCounts>,
    rules: BTreeMap<String, FindingCounts>,
    #[serde(skip)]
    micros: Vec<u64>,
}

#[derive(Serialize)]
pub(super) struct Report {
    start: Timestamp,
    bucket_seconds: i64,
    /// Whether older entries in the span were left out.
    truncated: bool,
    guards: Vec<GuardReport>,
}

impl GuardReport {
    fn count(&mut self, sample: &Sample, bucket: usize, dismissed: &HashSet<(i64, usize)>) {
        for step in sample.steps.iter().filter(|step| step.plugin == self.name) {
            self.micros.push(step.micros);
            self.errors += u64::from(step.did == Some(crate::decision::Action::Error));
        }
        let before = self.total.findings;
        for (number, finding) in
            (1..).zip(&sample.findings).filter(|(_, one)| one.plugin == self.name)
        {
            let rule = self.rules.entry(finding.rule.clone()).or_default();
            for counts in [&mut self.total, &mut self.buckets[bucket], rule] {
                counts.findings += 1;
                counts.false_alarms += u64::from(dismissed.contains(&(sample.id, number)));
            }
        }
        self.flagged += u64::from(self.total.findings > before);
    }

    fn finish(&mut self) {
        self.micros.sort_unstable();
        self.events = self.micros.len();
        let rank = |percent: usize| (self.events * percent).div_ceil(100).saturating_sub(1);
        self.median_micros = self.micros.get(rank(50)).copied().unwrap_or(0);
        self.p99_micros = self.micros.get(rank(99)).copied().unwrap_or(0);
    }
}

pub(super) fn build(runtime: &Runtime, days: u8) -> Result<Report> {
    let hours = i64::from(days.max(1)) * 24;
    let bucket_hours = [1, 6].into_iter().find(|size| hours / size <= 32).unwrap_or(24);
    let bucket_ms = bucket_hours * HOUR_MS;
    let buckets = hours / bucket_hours;
    let start = (Timestamp::now().as_millisecond() / HOUR_MS + 1 - hours) * HOUR_MS;
    let guards = runtime
        .generation()
        .guards
        .iter()
        .map(|guard| GuardReport {
            name: guard.name.clone(),
            mode: guard.mode(),
            summary: guard.description.summary.clone(),
            events: 0,
            flagged: 0,
            errors: 0,
            median_micros: 0,
            p99_micros: 0,
            total: FindingCounts::default(),
            buckets: vec![FindingCounts::default(); buckets as usize],
            rules: BTreeMap::new(),
            micros: Vec::new(),
        })
        .collect();
    let mut report = Report {
        start: Timestamp::from_millisecond(start)?,
        bucket_seconds: bucket_ms / 1000,
        truncated: true,
        guards,
    };

    let store = runtime.store();
    let dismissed = store
        .problem_marks()?
        .iter()
        .filter_map(|mark| Some((mark.entry, mark.finding?)))
        .collect();
    let mut before = None;
    for _ in 0..MAX_PAGES {
        let page =
            store.samples(&Filter::default().since(Some(report.start)).before(before), PAGE)?;
        for sample in &page {
            let bucket = ((sample.time - start) / bucket_ms).clamp(0, buckets - 1) as usize;
            report.guards.iter_mut().for_each(|guard| guard.count(sample, bucket, &dismissed));
        }
        if page.len() < PAGE {
            report.truncated = false;
            break;
        }
        before = page.last().map(|sample| sample.id);
    }
    report.guards.iter_mut().for_each(GuardReport::finish);
    Ok(report)
}
