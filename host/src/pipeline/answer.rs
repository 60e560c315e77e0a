//! `before_finalize`: counting retries, and keeping the objections to an answer.

use super::chain::{self, Judgment};
use super::host::Host;
use super::run;
use crate::event::Event;
use crate::outcome::Verdict;
use crate::store::Session;

pub fn judge(host: Host, event: Event, session: &mut Session) -> Judgment {
    let context = host.context(event, None);
    let chain = chain::run_guards(host, &context, session, context.event.text().into());
    let outcome = chain.verdict();
    if let Some(run) = &mut session.run {
        run.answer = run::answer_digest(context.event.text());
        run.sent_back = outcome.verdict == Verdict::Revise;
        run.attempts += u32::from(run.sent_back);
        let budgets = chain.objections().filter_map(|(_, objection)| objection.budget);
        run.budget = budgets.fold(run.budget, u32::max);
        // Kept even when the answer is sent back: an agent may ignore that and deliver it.
        run.objections = chain.objections().map(|(guard, one)| one.to_finding(guard)).collect();
    }
    chain.conclude(context, outcome)
}
