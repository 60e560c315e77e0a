//! The report as text.

use std::fmt;

use super::models::Inactive;
use super::{AgentReport, HookStatus, Limitation, Report};
use crate::agents::setup::Problem;
use crate::agents::setup::sandbox::Sandbox;
use crate::text::{one_line, printable};

impl Problem {
    /// Two or more indented lines: what is wrong, under `label`, and the fix.
    pub fn lines(&self, label: &str) -> String {
        let message = printable(self.message.trim_end()).replace('\n', "\n    ");
        format!("  {label}: {message}\n    fix: {}", printable(&self.fix))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.layers.guards.len();
        writeln!(f, "hookgate: {count} guards, config {}", printable(&self.config))?;
        self.layers.files().iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        self.export.iter().try_for_each(|export| writeln!(f, "  export: {export}"))?;
        for (label, list) in [("problem", &self.problems), ("warning", &self.warnings)] {
            list.iter().try_for_each(|problem| writeln!(f, "{}", problem.lines(label)))?;
        }
        if count > 0 {
            writeln!(f)?;
            self.layers.table(false).iter().try_for_each(|line| writeln!(f, "  {line}"))?;
        }
        self.agents.iter().try_for_each(|agent| write!(f, "\n{agent}"))
    }
}

impl fmt::Display for AgentReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let agent = self.agent;
        let settings = &self.settings;
        if !settings.problems.is_empty() {
            writeln!(f, "{agent}: NOT GUARDED as it should be")?;
        } else if settings.registered {
            writeln!(f, "{agent}: hooks are registered and permitted")?;
        } else if self.found {
            writeln!(f, "{agent}: not installed; run `hookgate install {agent}`")?;
        } else {
            writeln!(f, "{agent}: not found on this machine")?;
        }
        for (label, list) in [("problem", &settings.problems), ("warning", &settings.warnings)] {
            list.iter().try_for_each(|problem| writeln!(f, "{}", problem.lines(label)))?;
        }
        if let Some(Sandbox { state, cause, fix }) = &self.sandbox {
            writeln!(f, "  sandbox: {state} ({})", printable(&one_line(cause, 300)))?;
            if let Some(fix) = fix {
                writeln!(f, "    Only the agent's own sandbox stops disguised code in an edit.")?;
                writeln!(f, "    fix: {}", printable(fix))?;
            }
        }
        for HookStatus { hook, channel, count, last_fired } in &self.hooks {
            let on =
                channel.as_ref().map(|name| format!(" on {}", printable(name))).unwrap_or_default();
            match last_fired {
                Some(time) => writeln!(f, "  {hook:<20} last fired {time:.0}{on}, {count} in all")?,
                None => writeln!(f, "  {hook:<20} never fired")?,
            }
        }
        if let Some(rule) = &self.test_call_stopped_by {
            writeln!(f, "  tested: each registered command stopped a test call, by {rule}")?;
        }
        for Inactive { model, guard, message } in &self.inactive {
            writeln!(f, "  model {}: {guard} {}", printable(model), printable(message))?;
        }
        for Limitation { hook, message, guards } in &self.limits {
            writeln!(f, "  limit: {hook} {message}\n    guards: {}", guards.join(", "))?;
        }
        Ok(())
    }
}
