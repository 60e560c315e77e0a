//! The `findings` import.

use std::cell::OnceCell;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::HostImports;
use crate::contract::Objection;
use crate::outcome::Finding;
use crate::text;

const MAX_FINDINGS: usize = 2000;
const MAX_FINDING_BYTES: usize = 2 << 10;

pub struct PendingFindings {
    pub reported: Vec<Finding>,
    /// Rules under which the guard reported something that the owner has dismissed.
    dismissed_rules: Vec<String>,
    disabled_rules: Vec<String>,
    text: Arc<str>,
    line_starts: OnceCell<Vec<usize>>,
}

impl PendingFindings {
    pub fn new(text: Arc<str>, disabled_rules: Vec<String>) -> PendingFindings {
        PendingFindings {
            reported: Vec::new(),
            dismissed_rules: Vec::new(),
            disabled_rules,
            text,
            line_starts: OnceCell::new(),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn line(&self, number: u32) -> Option<&str> {
        let after_breaks = self.text.match_indices('\n').map(|(at, _)| at + 1);
        let starts = self.line_starts.get_or_init(|| [0].into_iter().chain(after_breaks).collect());
        let start = *starts.get((number as usize).checked_sub(1)?)?;
        let end = starts.get(number as usize).map_or(self.text.len(), |end| *end);
        // A huge line is left out, since each of many findings on it would hash it again.
        Some(self.text[start..end].trim()).filter(|line| line.len() <= 4096)
    }
}

impl HostImports {
    /// Returns false if the owner has switched the rule off, or ignored this very finding.
    pub fn report(&mut self, mut finding: Finding) -> Result<bool> {
        let has_room = self.findings.reported.len() < MAX_FINDINGS;
        ensure!(has_room, "it reported more than {MAX_FINDINGS} findings");
        finding.plugin.clone_from(&self.guard().name);
        finding.rule = text::one_line(&finding.rule, 100);
        let parts = [Some(&mut finding.message), finding.excerpt.as_mut(), finding.fix.as_mut()];
        for part in parts.into_iter().flatten().filter(|part| part.len() > MAX_FINDING_BYTES) {
            *part = text::shorten(part, MAX_FINDING_BYTES).into_owned();
        }
        finding.fingerprint = self.fingerprint(&finding);
        let is_locked = self.guard().is_locked;
        let pending = &mut self.findings;
        let is_dismissed = pending.disabled_rules.contains(&finding.rule)
            || (!is_locked && self.session.is_ignored(&finding.fingerprint));
        if !is_dismissed {
            pending.reported.push(finding);
        } else if !pending.dismissed_rules.contains(&finding.rule) {
            pending.dismissed_rules.push(finding.rule);
        }
        Ok(!is_dismissed)
    }

    /// Reports an objection as a finding, unless the guard has already reported its rule. Returns
    /// false if the owner has dismissed it.
    pub fn report_objection(&mut self, objection: &Objection) -> Result<bool> {
        if self.findings.reported.iter().any(|finding| finding.rule == objection.rule) {
            return Ok(true);
        }
        if self.findings.dismissed_rules.contains(&objection.rule) {
            return Ok(false);
        }
        self.report(objection.to_finding(&self.guard().name))
    }

    /// The key by which a finding can be ignored: this rule on this line, call or text, and on no
    /// other.
    fn fingerprint(&self, finding: &Finding) -> String {
        let excerpt = finding.excerpt.as_deref();
        let line = finding.line.and_then(|number| self.findings.line(number));
        let subject = match (line, excerpt) {
            (Some(line), _) => line,
            (None, Some(_)) => "",
            (None, None) if self.findings.reported.len() < 8 => &self.findings.text,
            (None, None) => &finding.message,
        };
        let call = self.context.call.as_ref().map(|call| call.ignore_key.as_str());
        let scope = self.context.event.name.as_deref().or(call).unwrap_or_default();
        text::digest(&[&finding.plugin, &finding.rule, scope, subject, excerpt.unwrap_or_default()])
    }
}
