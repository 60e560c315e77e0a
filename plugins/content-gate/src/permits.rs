//! What the owner has said yes to: in this conversation, in this repository, or for good.

use std::cell::LazyCell;

use hookgate_sdk::ledger::{Approval, Call};
use hookgate_sdk::project::{self, is_within};
use hookgate_sdk::{Role, Status, context};
use serde::{Deserialize, Serialize};

use crate::concern::{DRY_RUN, Permit, Reach, WORK_IN};
use crate::settings::{Policy, Settings};
use crate::{approvals, balanced, glob, kept};

const MAX_WAITING: usize = 16;
/// Past this the oldest permit is dropped, which can only cause another question.
const MAX_BYTES: usize = 24 << 10;
pub const MAX_PERMIT_BYTES: usize = 1 << 10;

/// The permits of one conversation.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Permits {
    given: Vec<String>,
    waiting: Vec<Waiting>,
    /// The time of the last revocation that has been applied to `given`.
    last_revocation: u64,
    /// The code of the last call that was stopped.
    pub last_stop: Option<String>,
}

/// What a call earns if it turns out to have run.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Waiting {
    /// Its position, once the ledger has it.
    position: Option<u64>,
    /// False before any outside text, when running it is enough.
    needs_yes: bool,
    in_conversation: Vec<String>,
    in_repository: Vec<String>,
    place: String,
}

impl Permits {
    /// Whether a permit has been given, by any of the ways that apply to this run.
    pub fn lookup(&self, settings: &Settings) -> impl Fn(&Permit) -> bool {
        let place = LazyCell::new(balanced::place);
        let stored = std::cell::OnceCell::new();
        move |permit| {
            let remembers = settings.policy == Policy::Balanced;
            let covers = |given: &String| {
                let folders = permit.words.strip_prefix(WORK_IN).zip(given.strip_prefix(WORK_IN));
                *given == permit.words
                    || *given == permit.words.replace(DRY_RUN, "")
                    || folders.is_some_and(|(own, given)| is_within(own, given))
            };
            let stored = || {
                stored.get_or_init(|| {
                    let mut all = kept::allowed(&place);
                    if remembers && context::attended() {
                        all.extend(kept::remembered(&place));
                    }
                    all
                })
            };
            context::role() != Role::Other
                && (settings
                    .allow
                    .iter()
                    .any(|given| covers(given) || glob::name(given, &permit.words))
                    || (remembers && self.given.iter().any(covers))
                    || stored().iter().any(covers))
        }
    }

    /// Notes what the call that is being judged would earn.
    pub fn expect(&mut self, permits: Vec<Permit>, needs_yes: bool) {
        let least = if needs_yes { Reach::Conversation } else { Reach::Repository };
        let earned = permits
            .into_iter()
            .filter(|permit| permit.reach >= least && permit.words.len() <= MAX_PERMIT_BYTES);
        let earned: Vec<Permit> = earned.collect();
        if earned.is_empty() || context::role() == Role::Other {
            return;
        }
        // Outside a repository, a workspace may be shared by all kinds of work.
        let is_kept = |permit: &&Permit| {
            permit.reach == Reach::Repository
                && (!permit.words.starts_with("send to ") || project::repository().is_some())
        };
        let words = |permit: &Permit| permit.words.clone();
        let in_repository: Vec<String> = earned.iter().filter(is_kept).map(words).collect();
        let in_conversation =
            if needs_yes { earned.iter().map(words).collect() } else { in_repository.clone() };
        let place = balanced::place();
        self.waiting.push(Waiting {
            position: None,
            needs_yes,
            in_conversation,
            in_repository,
            place,
        });
        let size =
            |waiting: &Waiting| waiting.in_conversation.iter().map(String::len).sum::<usize>();
        while self.waiting.len() > MAX_WAITING
            || self.waiting.iter().map(size).sum::<usize>() > MAX_BYTES
        {
            self.waiting.remove(0);
        }
    }

    /// Reads a ledger entry. `was_judged` says that it is the new entry of the last judged call.
    pub fn read_call(&mut self, call: &Call, was_judged: bool) {
        if let Some(last) = self.waiting.last_mut().filter(|_| was_judged) {
            last.position.get_or_insert(call.position);
        }
        let at = self.waiting.iter().position(|own| own.position == Some(call.position));
        let has_yes = call.approval() == Some(Approval::Session);
        let Some(at) = at.filter(|_| has_yes || call.status() != Status::Pending) else { return };
        let waiting = self.waiting.remove(at);
        let was_used = !waiting.needs_yes && call.may_have_run() && call.approval().is_none();
        if has_yes || was_used {
            kept::add_all(&mut self.given, waiting.in_conversation, MAX_BYTES);
            kept::remember(&waiting.place, waiting.in_repository);
        }
    }

    /// Drops what was expected of a call that got no entry of its own.
    pub fn drop_unplaced(&mut self) {
        self.waiting.retain(|waiting| waiting.position.is_some());
    }

    /// Drops what the owner has revoked, here or anywhere else, since the last look.
    pub fn drop_revoked(&mut self) {
        if self.given.is_empty() && self.waiting.is_empty() {
            return;
        }
        let Some((time, revoked)) = kept::revoked_after(self.last_revocation) else { return };
        self.last_revocation = time;
        if self.given.extract_if(.., |given| revoked.contains(given)).count() > 0 {
            // One of these is the call that earned it, and they do not say which.
            approvals::forget_exact_calls();
        }
    }
}
