//! What a step of a case expects, and how an outcome differs from that.

use serde::Deserialize;
use serde_json::Value;

use crate::config::toml_file;
use crate::event::Event;
use crate::outcome::{Finding, Outcome, Verdict};

#[derive(Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Expectation {
    verdict: Option<Verdict>,
    rules: Option<Vec<String>>,
    lines: Option<Vec<u32>>,
    findings: Option<usize>,
    sections: Option<Vec<String>>,
    facts: toml::Table,
    text: Option<String>,
    args: Option<toml::Table>,
    model_notes: Option<Vec<String>>,
    model_notes_contain: Texts,
    unchanged: Option<bool>,
    text_contains: Texts,
    text_lacks: Texts,
    reason_contains: Texts,
    section_contains: Texts,
    resume: Option<bool>,
}

#[derive(Deserialize, PartialEq)]
#[serde(untagged, expecting = "a string or a list of strings")]
enum Texts {
    One(String),
    Many(Vec<String>),
}

impl Default for Texts {
    fn default() -> Self {
        Texts::Many(Vec::new())
    }
}

impl Expectation {
    /// One line for each unmet expectation.
    pub fn mismatches(&self, sent: &Event, outcome: &Outcome) -> Vec<String> {
        let mut mismatches: Vec<String> = outcome.error.iter().cloned().collect();
        let expects_crash = self.rules.iter().flatten().any(|rule| rule == Finding::PLUGIN_ERROR);
        let crashes = outcome
            .findings
            .iter()
            .filter(|finding| finding.rule == Finding::PLUGIN_ERROR && !expects_crash);
        mismatches.extend(crashes.map(|finding| finding.message.clone()));

        let mut compare = |what: &str, wanted: Option<Value>, got: Value| {
            mismatches.extend(
                wanted
                    .filter(|wanted| *wanted != got)
                    .map(|wanted| format!("{what}: expected {wanted}, got {got}")),
            );
        };
        fn set<T: Ord + Into<Value>>(items: impl IntoIterator<Item = T>) -> Value {
            items.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
        }
        let findings = &outcome.findings;
        let text = outcome.text.as_deref().unwrap_or(sent.text());
        compare(
            "verdict",
            self.verdict.map(|verdict| verdict.as_str().into()),
            outcome.verdict.as_str().into(),
        );
        compare(
            "rules",
            self.rules.clone().map(set),
            set(findings.iter().map(|finding| finding.rule.clone())),
        );
        compare(
            "lines",
            self.lines.clone().map(set),
            set(findings.iter().filter_map(|finding| finding.line)),
        );
        compare(
            "sections",
            self.sections.clone().map(Into::into),
            outcome.sections.iter().map(|s| s.id.clone()).collect(),
        );
        compare("findings", self.findings.map(Into::into), findings.len().into());
        compare("text", self.text.clone().map(Into::into), text.into());
        compare(
            "args",
            self.args.as_ref().map(toml_file::table_to_json),
            outcome.args.as_ref().unwrap_or(&sent.args).clone(),
        );
        compare(
            "model_notes",
            self.model_notes.clone().map(Into::into),
            outcome.model_notes.clone().into(),
        );
        let is_unchanged = outcome.text.is_none() && outcome.args.is_none();
        compare("unchanged", self.unchanged.map(Into::into), is_unchanged.into());
        compare("resume", self.resume.map(Into::into), outcome.resume.is_some().into());
        for (name, fact) in &self.facts {
            compare(
                name,
                Some(toml_file::to_json(fact)),
                outcome.facts.get(name).cloned().unwrap_or_default(),
            );
        }
        let sections: Vec<&str> =
            outcome.sections.iter().map(|section| section.text.as_str()).collect();
        for (what, parts, whole, should_hold) in [
            ("text", &self.text_contains, text, true),
            ("text", &self.text_lacks, text, false),
            ("reason", &self.reason_contains, outcome.reason.as_deref().unwrap_or_default(), true),
            ("sections", &self.section_contains, &sections.join("\n"), true),
            ("model_notes", &self.model_notes_contain, &outcome.model_notes.join("\n"), true),
        ] {
            let parts = match parts {
                Texts::One(part) => std::slice::from_ref(part),
                Texts::Many(parts) => parts,
            };
            for part in parts.iter().filter(|part| whole.contains(*part) != should_hold) {
                let verb = if should_hold { "contain" } else { "lack" };
                mismatches.push(format!(
                    "{what} should {verb} {part:?}, got {:?}",
                    crate::text::shorten(whole, 600)
                ));
            }
        }
        mismatches
    }
}
