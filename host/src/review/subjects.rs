//! What the guards have judged, each thing once, and what the reviewer has made of their findings.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use serde::Serialize;

use crate::decision::Action;
use crate::event::{Event, Hook};
use crate::outcome::Finding;
use crate::store::Store;
use crate::store::decisions::Filter;
use crate::store::overview::Sample;
use crate::summary::answers::{Answers, is_answer};

const PAGE: usize = 2000;
/// Bounds the work on a very busy store.
const MAX_ENTRIES: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    Answer,
    Call,
    /// A message that is no reply.
    Message,
    File,
    Result,
    Prompt,
    Command,
}

impl Kind {
    fn of(event: &Event) -> Option<Kind> {
        Some(match event.hook {
            _ if is_answer(event) => Kind::Answer,
            Hook::BeforeFinalize | Hook::MessageSending => Kind::Message,
            Hook::BeforeToolCall => Kind::Call,
            Hook::AfterToolCall => Kind::Result,
            Hook::ContextFile => Kind::File,
            Hook::BeforePromptBuild => Kind::Prompt,
            Hook::Command => Kind::Command,
            Hook::RunEnd | Hook::SessionEnd => return None,
        })
    }
}

/// One thing that was judged. An answer has an entry for each hook that it passed.
pub(super) struct Subject {
    pub kind: Kind,
    pub time: i64,
    /// The guards that checked it without failing, by their place in [`Subjects::guards`].
    pub checked_by: BTreeSet<usize>,
    pub flags: Vec<Flag>,
    /// Whether the reviewer has marked it as a whole.
    is_marked: bool,
}

/// One finding, however many of its subject's entries have it.
pub(super) struct Flag {
    pub guard: String,
    pub rule: String,
    /// The last entry that has it.
    pub entry: i64,
    pub is_false: bool,
}

impl Subject {
    pub fn is_read(&self, flag: &Flag) -> bool {
        self.is_marked || flag.is_false
    }

    /// The first finding of a rule in this entry is the first of that rule in an earlier one.
    fn add_findings(&mut self, Sample { id, outcome, .. }: &Sample, marks: &HashSet<(i64, usize)>) {
        let earlier = self.flags.len();
        for (number, Finding { plugin, rule, .. }) in (1..).zip(&outcome.findings) {
            if rule == Finding::PLUGIN_ERROR || plugin == Finding::HOST {
                continue;
            }
            let is_false = marks.contains(&(*id, number));
            let is_twin =
                |it: &&mut Flag| it.entry != *id && it.guard == *plugin && it.rule == *rule;
            if let Some(twin) = self.flags[..earlier].iter_mut().find(is_twin) {
                twin.entry = *id;
                twin.is_false |= is_false;
            } else {
                let (guard, rule) = (plugin.clone(), rule.clone());
                self.flags.push(Flag { guard, rule, entry: *id, is_false });
            }
        }
        self.is_marked |= marks.contains(&(*id, 0));
    }
}

#[derive(Default)]
pub(super) struct Subjects {
    /// Oldest first.
    pub all: Vec<Subject>,
    pub guards: Vec<String>,
    /// Whether older entries were left out.
    pub truncated: bool,
}

impl Subjects {
    /// Those of the entries that match. `visit` also sees each entry.
    pub fn read(
        store: &Store,
        filter: &Filter,
        mut visit: impl FnMut(&Sample),
    ) -> Result<Subjects> {
        let ids = store.newest_ids(filter, MAX_ENTRIES + 1)?;
        let mut subjects = Subjects { truncated: ids.len() > MAX_ENTRIES, ..Subjects::default() };
        let ids = &ids[..ids.len().min(MAX_ENTRIES)];
        let (Some(&last), Some(&first)) = (ids.first(), ids.last()) else { return Ok(subjects) };
        let marks = store.marks_between(first, last)?.into_iter();
        let marks = marks.map(|mark| (mark.entry, mark.finding.unwrap_or(0))).collect();
        let mut answers = Answers::default();
        for page in ids.rchunks(PAGE) {
            let range =
                filter.clone().after(page.last().map(|id| id - 1)).before(Some(page[0] + 1));
            for sample in store.samples(&range, usize::MAX)? {
                visit(&sample);
                subjects.add(&sample, &mut answers, &marks);
            }
        }
        Ok(subjects)
    }

    fn add(
        &mut self,
        sample: &Sample,
        answers: &mut Answers<usize>,
        marks: &HashSet<(i64, usize)>,
    ) {
        let Some(kind) = Kind::of(&sample.event) else { return };
        let mut at = self.all.len();
        if kind == Kind::Answer {
            match answers.follow(&sample.event, &sample.outcome) {
                (kept, true) => *kept = at,
                (kept, false) => at = *kept,
            }
        }
        if at == self.all.len() {
            let (checked_by, flags) = Default::default();
            self.all.push(Subject { kind, time: sample.time, checked_by, flags, is_marked: false });
        }
        for step in sample.steps.iter().filter(|step| step.did != Some(Action::Error)) {
            let known = self.guards.iter().position(|name| *name == step.plugin);
            self.all[at].checked_by.insert(known.unwrap_or(self.guards.len()));
            self.guards.extend(known.is_none().then(|| step.plugin.clone()));
        }
        self.all[at].add_findings(sample, marks);
    }
}
