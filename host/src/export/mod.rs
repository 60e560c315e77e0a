//! Sends the decision log to an OpenTelemetry receiver. No event waits for this.
//!
//! Progress is saved after the receiver has answered, so a crash repeats a batch and never skips one.

pub mod background;
mod receiver;
mod record;
mod status;

use anyhow::{Context, Result, bail};

use self::receiver::{Answer, Receiver};
use self::record::Record;
use self::status::LocalState;
pub use self::status::Status;
use crate::config::ExportSettings;
use crate::home::Home;
use crate::store::Store;
use crate::store::outbox::{Outbox, Progress};
use crate::text;

const BATCH_ENTRIES: usize = 256;

pub struct Exporter<'a> {
    settings: &'a ExportSettings,
    store: &'a Store,
    outbox: Outbox<'a>,
    local: LocalState,
}

/// What became of the entries that were waiting.
#[derive(Default)]
pub struct Report {
    pub sent: i64,
    pub expired: i64,
    pub refused: i64,
    /// Why the last of those was refused.
    pub refusal: Option<String>,
}

impl<'a> Exporter<'a> {
    pub fn new(settings: &'a ExportSettings, store: &'a Store, home: &Home) -> Self {
        let key = &text::digest(&[&settings.endpoint.to_string()])[..16];
        Exporter { settings, store, outbox: store.outbox(key), local: LocalState::of(home, key) }
    }

    fn has_work(&self) -> Result<bool> {
        let (progress, waiting) = self.outbox.backlog()?;
        Ok(waiting > 0 || progress.expired > progress.announced)
    }

    /// Sends what is waiting. None if another process is at it.
    pub fn send(&self) -> Result<Option<Report>> {
        let mut report = Report::default();
        let sent = self.send_in_turn(&mut report);
        if !matches!(sent, Ok(false)) {
            self.local.note_attempt(&report, sent.as_ref().err());
        }
        Ok(sent?.then_some(report))
    }

    fn send_in_turn(&self, report: &mut Report) -> Result<bool> {
        let Some(_turn) = self.outbox.take_turn()? else { return Ok(false) };
        let mut progress = self.outbox.start()?;
        let receiver = Receiver::new(self.settings)?;
        self.announce_losses(&receiver, &mut progress, report)?;
        // What arrives meanwhile is for the next time, or steady traffic would go out one by one.
        let mut left = self.outbox.backlog()?.1;
        let mut limit = BATCH_ENTRIES;
        while left > 0 {
            let (ids, mut after) = self.outbox.next(&progress, limit)?;
            let (records, damaged) = self.records(&ids, self.settings.text)?;
            let (rejected, cause) = match (receiver.post(&records)?, &ids[..]) {
                (Answer::Taken { rejected, cause }, _) => (rejected, cause),
                (Answer::Refused(cause), &[id]) => (self.send_less(&receiver, id, &cause)?, cause),
                (Answer::Refused(_), _) => {
                    limit = ids.len() / 2;
                    continue;
                }
            };
            after.refused += rejected + damaged;
            self.outbox.save(&progress, &after)?;
            progress = after;
            report.sent += ids.len() as i64 - rejected - damaged;
            report.refused += rejected + damaged;
            if rejected + damaged > 0 {
                let damage = "an entry of the log is damaged".into();
                report.refusal = Some(if rejected > 0 { cause } else { damage });
            }
            left = if ids.is_empty() { 0 } else { left - ids.len() as i64 };
            limit = (2 * limit).min(BATCH_ENTRIES);
        }
        Ok(true)
    }

    /// Also returns how many are damaged. A notice stands for each of those.
    fn records(&self, ids: &[i64], with_text: bool) -> Result<(Vec<Record>, i64)> {
        let (mut records, mut damaged) = (Vec::new(), 0);
        for &id in ids {
            records.extend(self.outbox.entry(id)?.map(|entry| match entry {
                Ok(entry) => Record::of(&entry, with_text),
                Err(_) => {
                    damaged += 1;
                    self.loss("damaged", id, Some(1), format!("Entry {id} cannot be read."))
                }
            }));
        }
        Ok((records, damaged))
    }

    /// For an entry that was refused by itself. Returns 1 if it is given up, which it is only if the
    /// receiver takes a notice in its place: one that refuses everything must not empty the backlog.
    fn send_less(&self, receiver: &Receiver, id: i64, cause: &str) -> Result<i64> {
        if self.settings.text
            && let Answer::Taken { rejected, .. } = receiver.post(&self.records(&[id], false)?.0)?
        {
            return Ok(rejected);
        }
        let notice = self.loss("refused", id, Some(1), format!("Entry {id} was refused."));
        announce(receiver, notice).with_context(|| format!("entry {id} was refused ({cause})"))?;
        Ok(1)
    }

    fn announce_losses(
        &self,
        receiver: &Receiver,
        progress: &mut Progress,
        report: &mut Report,
    ) -> Result<()> {
        if let Some(time) = self.store.last_loss().filter(|time| !self.local.has_announced(*time)) {
            let message = format!(
                "At {time:.0} the store was found removed, replaced or rolled back. Entries that \
                 had not been sent are lost."
            );
            announce(receiver, self.loss("store-replaced", time.as_millisecond(), None, message))?;
            self.local.note_announced(time);
        }
        let expired = progress.expired - progress.announced;
        if expired > 0 {
            let message =
                format!("The log dropped {expired} of its entries before they were sent.");
            announce(receiver, self.loss("expired", progress.expired, Some(expired), message))?;
            let mut after = progress.clone();
            after.announced = progress.expired;
            self.outbox.save(progress, &after)?;
            (*progress, report.expired) = (after, expired);
        }
        Ok(())
    }

    /// `mark` tells this loss from others of the same cause.
    fn loss(&self, cause: &str, mark: i64, count: Option<i64>, message: String) -> Record {
        let store = self.store.last_loss().unwrap_or_default();
        Record::loss(&self.store.actor, cause, &format!("{store} {mark}"), count, message)
    }
}

fn announce(receiver: &Receiver, notice: Record) -> Result<()> {
    match receiver.post(&[notice])? {
        Answer::Taken { .. } => Ok(()),
        Answer::Refused(cause) => bail!("the receiver takes not even a short notice: {cause}"),
    }
}
