//! The summary of the decision log, which also knows what the owner answered.

use anyhow::Result;

use super::question::Question;
use super::{Answered, Summary, Totals};
use crate::event::Hook;
use crate::store::Store;
use crate::store::contents::Contents;
use crate::store::decisions::{Entry, Filter};

const PAGE: usize = 256;

impl Summary {
    /// Adds the entries that match. Their answers count whether or not those match too.
    pub fn add_log(&mut self, store: &Store, filter: &Filter) -> Result<()> {
        let mut answered = Answered::default();
        let mut after = None;
        loop {
            let page =
                store.oldest(&filter.clone().flagged_stopped_or_answer().after(after), PAGE)?;
            let Some(last) = page.last() else { break };
            after = Some(last.id);
            for entry in page {
                if let Some(question) = Question::of(store, &entry)? {
                    *match question.is_approved() {
                        Some(true) => &mut answered.yes,
                        Some(false) => &mut answered.no,
                        None => &mut answered.unknown,
                    } += 1;
                }
                let Entry { event, outcome, call, steps, .. } = entry;
                self.add(Contents { event, outcome, call, steps });
            }
        }
        // Most calls pass, and are counted without being read.
        self.calls =
            store.newest_ids(&filter.clone().hook(Some(Hook::BeforeToolCall)), usize::MAX)?.len();
        self.answered = Some(answered);
        Ok(())
    }

    /// Makes the shares those of these entries. Of entries chosen by their findings, all are flagged.
    pub fn count_out_of(&mut self, store: &Store, filter: &Filter) -> Result<()> {
        let mut all = Summary::default();
        all.add_log(store, filter)?;
        self.out_of = Some(Totals { calls: all.calls, answers: all.answers });
        Ok(())
    }
}
