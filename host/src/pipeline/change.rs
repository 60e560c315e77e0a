//! Guards that change a call. Each change starts a new round, in which every guard judges the call
//! afresh, so that what runs has always passed all of them.

use std::sync::Arc;

use serde_json::Value;

use super::chain::{self, ChainResult};
use super::difference;
use super::host::Host;
use crate::event::Event;
use crate::imports::EventContext;
use crate::outcome::Outcome;
use crate::store::Session;

const MAX_CHANGES: usize = 8;

/// The guards' say on a call, once none of them changes it any more.
pub struct Rounds {
    /// Of the last round. Its event has the arguments that were judged last.
    pub context: Arc<EventContext>,
    pub chain: ChainResult,
    /// The guards that changed the call.
    changers: Vec<String>,
}

/// `describe` works out what a call does. Only the last round's state is kept.
pub fn run_guards(
    host: Host,
    mut event: Event,
    session: &mut Session,
    mut describe: impl FnMut(Event, &Session) -> Arc<EventContext>,
) -> Rounds {
    let mut earlier: Vec<ChainResult> = Vec::new();
    loop {
        let checkpoint = event.can_change_args().then(|| session.checkpoint());
        let context = describe(event, session);
        let mut chain = chain::run_guards(host, &context, session, "".into());
        if let Some((_, checkpoint)) = chain.args.as_ref().zip(checkpoint) {
            session.roll_back(checkpoint);
        }
        if let Some(args) = chain.args.take_if(|_| earlier.len() < MAX_CHANGES) {
            event = Event { args, ..context.event.clone() };
            earlier.push(chain);
            continue;
        }
        let changers = chain::distinct(earlier.iter().map(|round| round.last_guard().into()));
        earlier.into_iter().rev().for_each(|round| chain.keep_change_from(round));
        return Rounds { context, chain, changers };
    }
}

impl Rounds {
    /// The guards' verdict, or a denial if the call was still changing in the last round.
    pub fn verdict(&self) -> Outcome {
        if self.chain.args.is_none() {
            return self.chain.verdict();
        }
        let message = format!(
            "The call was still being changed after {MAX_CHANGES} changes, by {}.",
            self.changers.join(" and ")
        );
        let fix = "A guard must leave a call alone once it has changed it. Tell the owner.";
        Outcome::denied_by_host("endless-changes", &message, fix)
    }

    /// For a reason: the owner and the model know only the call that was made.
    pub fn explain(&self, made: &Value) -> String {
        let changes = difference::describe(made, &self.context.event.args);
        format!("{} changed the call: {changes}.", self.changers.join(" and "))
    }
}
