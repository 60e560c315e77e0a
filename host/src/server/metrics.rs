//! What this process has decided since it started, in Prometheus's text format.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::time::Duration;

use axum::http::StatusCode;

use crate::decision::{Action, Decision};

/// Upper bounds, in seconds.
const BUCKETS: [f64; 10] =
    [0.000_05, 0.000_1, 0.000_25, 0.001, 0.002_5, 0.01, 0.05, 0.25, 1.0, 5.0];

/// Guards choose their own rule names, and must not be able to grow this without end.
const MAX_SERIES: usize = 2000;

#[derive(Default)]
struct Histogram {
    within: [u64; BUCKETS.len()],
    count: u64,
    seconds: f64,
}

impl Histogram {
    fn observe(&mut self, time: Duration) {
        let seconds = time.as_secs_f64();
        for (count, bound) in self.within.iter_mut().zip(BUCKETS) {
            *count += u64::from(seconds <= bound);
        }
        self.count += 1;
        self.seconds += seconds;
    }
}

/// One metric's series, by their labels as written.
#[derive(Default)]
struct MetricFamily<T>(BTreeMap<String, T>);

impl<T: Default> MetricFamily<T> {
    fn series(&mut self, labels: &[(&str, &str)]) -> &mut T {
        let escape =
            |value: &str| value.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        let pairs: Vec<_> =
            labels.iter().map(|(name, value)| format!("{name}=\"{}\"", escape(value))).collect();
        let mut key = pairs.join(",");
        if self.0.len() >= MAX_SERIES && !self.0.contains_key(&key) {
            key = "overflow=\"true\"".into();
        }
        self.0.entry(key).or_default()
    }
}

#[derive(Default)]
pub(super) struct Metrics {
    events: MetricFamily<u64>,
    errors: MetricFamily<u64>,
    calls: MetricFamily<u64>,
    findings: MetricFamily<u64>,
    refusals: MetricFamily<u64>,
    event_time: MetricFamily<Histogram>,
    guard_time: MetricFamily<Histogram>,
    pub queued: usize,
    pub is_refused: bool,
    pub is_rolled_back: bool,
}

impl Metrics {
    pub(super) fn count(
        &mut self,
        Decision { event, outcome, steps, .. }: &Decision,
        time: Duration,
    ) {
        let hook = ("hook", event.hook.as_str());
        *self.events.series(&[hook, ("verdict", outcome.verdict.as_str())]) += 1;
        *self.errors.series(&[hook]) += u64::from(outcome.error.is_some());
        self.event_time.series(&[hook]).observe(time);
        for step in steps {
            let guard_label = ("plugin", step.plugin.as_str());
            let is_verdict = |action: &Action| {
                matches!(action, Action::Ask | Action::Deny | Action::Revise | Action::Error)
            };
            let verdict =
                step.did.into_iter().chain(step.would).find(is_verdict).map(Action::as_str);
            let labels = [
                guard_label,
                ("mode", step.mode.as_str()),
                ("verdict", verdict.unwrap_or("allow")),
            ];
            *self.calls.series(&labels) += 1;
            self.guard_time.series(&[guard_label]).observe(Duration::from_micros(step.micros));
        }
        for finding in &outcome.findings {
            *self.findings.series(&[("plugin", &finding.plugin), ("rule", &finding.rule)]) += 1;
        }
    }

    pub(super) fn count_refusal(&mut self, status: StatusCode) {
        *self.refusals.series(&[("status", status.as_str())]) += 1;
    }
}

impl Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let head = |name, kind, help| {
            format!("# HELP hookgate_{name} {help}\n# TYPE hookgate_{name} {kind}")
        };
        for (name, help, family) in [
            ("events_total", "Events answered.", &self.events),
            (
                "event_errors_total",
                "Events answered with an error, as when the store is down.",
                &self.errors,
            ),
            (
                "plugin_calls_total",
                "Guards' verdicts, which only take effect in mode enforce.",
                &self.calls,
            ),
            ("findings_total", "Findings reported.", &self.findings),
            ("refused_requests_total", "Requests that never reached the guards.", &self.refusals),
        ] {
            writeln!(f, "{}", head(name, "counter", help))?;
            for (labels, count) in &family.0 {
                writeln!(f, "hookgate_{name}{{{labels}}} {count}")?;
            }
        }
        for (name, help, family) in [
            (
                "event_duration_seconds",
                "Time to decide an event, the store included.",
                &self.event_time,
            ),
            ("plugin_duration_seconds", "Time in each guard.", &self.guard_time),
        ] {
            writeln!(f, "{}", head(name, "histogram", help))?;
            for (labels, Histogram { within, count, seconds }) in &family.0 {
                for (bound, count) in BUCKETS.iter().zip(within) {
                    writeln!(f, "hookgate_{name}_bucket{{{labels},le=\"{bound}\"}} {count}")?;
                }
                writeln!(f, "hookgate_{name}_bucket{{{labels},le=\"+Inf\"}} {count}")?;
                writeln!(f, "hookgate_{name}_sum{{{labels}}} {seconds}")?;
                writeln!(f, "hookgate_{name}_count{{{labels}}} {count}")?;
            }
        }
        for (name, help, is_set) in [
            ("config_refused", "1 while a change to the config stands refused.", self.is_refused),
            ("config_rolled_back", "1 while a change is rolled back.", self.is_rolled_back),
        ] {
            writeln!(f, "{}\nhookgate_{name} {}", head(name, "gauge", help), u8::from(is_set))?;
        }
        writeln!(
            f,
            "{}",
            head("queued_events", "gauge", "Events being received, waiting or running.")
        )?;
        writeln!(f, "hookgate_queued_events {}", self.queued)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rule_names_neither_break_the_format_nor_grow_it_without_end() {
        let mut metrics = Metrics::default();
        for number in 0..MAX_SERIES + 5 {
            *metrics.findings.series(&[("rule", &format!("\"\\\n{number}"))]) += 1;
        }
        let text = metrics.to_string();
        assert!(text.contains(r#"hookgate_findings_total{rule="\"\\\n7"} 1"#));
        assert!(text.contains(r#"hookgate_findings_total{overflow="true"} 5"#));
    }
}
