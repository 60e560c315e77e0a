//! What the owner does to the guards from outside a conversation, and its entry in the log.

use anyhow::{Context, Result};

use super::Runtime;
use crate::decision::Decision;
use crate::event::{Event, Hook, Role};
use crate::outcome::{Finding, Outcome};
use crate::store::LogEntry;
use crate::store::marks::{Mark, NewMark};

impl Runtime {
    /// Logs a command that no guard judges, with `verb` as its finding's rule.
    pub(crate) fn log_act(&self, verb: &str, arguments: &str, news: &str) -> Result<()> {
        let generation = self.generation();
        let mut event = Event::new(Hook::Command);
        event.time = Some(jiff::Timestamp::now());
        event.origin.channel = Some("command-line".into());
        event.origin.sender_role = Some(Role::Owner);
        event.text = Some(format!("hookgate {verb}{arguments}"));
        let findings = vec![Finding::new(Finding::HOST, verb, news)];
        let outcome = Outcome { findings, ..Outcome::default() };
        let decision = Decision::unjudged(event, outcome, generation.stamp());
        self.store().anonymous_session()?.commit(&LogEntry::new(&decision, None, &generation.log))
    }

    /// An ignored finding is in no later entry. So ignoring a managed guard's is logged, for
    /// whoever reads the team's logs.
    pub(crate) fn add_mark(&self, mark: &NewMark) -> Result<Mark> {
        let (generation, store) = (self.generation(), self.store());
        let Some(number) = mark.finding.filter(|_| mark.ignore) else {
            return store.add_mark(mark);
        };
        let entry = store.entry(mark.entry)?;
        let finding @ Finding { plugin, rule, .. } = entry.finding(number)?;
        generation.check_may_ignore(finding)?;
        let added = store.add_mark(mark)?;
        if generation.guards.iter().any(|guard| guard.name == *plugin && guard.is_managed()) {
            let news = format!("{plugin}/{rule} is ignored for what entry {} shows.", entry.id);
            let logged = self.log_act("ignore", &format!(" {}.{number}", entry.id), &news);
            logged.context("it is ignored, but that was not logged")?;
        }
        Ok(added)
    }
}
