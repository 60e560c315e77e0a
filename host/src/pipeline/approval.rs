//! Asking the owner where the agent cannot: single-use codes, and runs that nobody attends.

use super::chain::ChainResult;
use super::unattended;
use crate::event::{Approval, Event, Role};
use crate::imports::EventContext;
use crate::ledger::Call;
use crate::outcome::{Outcome, Placement, Section, Verdict};
use crate::store::approvals::{ApprovalCode, LIFETIME_MS};
use crate::store::{Session, clock};
use crate::text;

/// Leaves out characters that look alike, such as `0` and `O`.
const CODE_LETTERS: &[u8] = b"ABCDEFGHJKMNPQRSTUVWXYZ23456789";
const MAX_WAITING: usize = 32;
/// Starts the scope of a code that was issued in another sender's run.
const OTHER_SENDER: &str = "other:";

/// The prompt after an approval. It does not quote the call, because guards trust the values in a
/// prompt.
pub const RESUME: &str =
    "The owner approved the call that was stopped. Make exactly the same call again.";

/// Resolves an `ask`. The call passes if the owner has approved its code, and then that approval is
/// returned too. Otherwise, if the agent cannot ask, it is denied with what would allow it.
pub fn resolve(
    context: &EventContext,
    session: &mut Session,
    call: &Call,
    chain: &ChainResult,
    judged: Outcome,
) -> (Outcome, Option<Approval>) {
    let event = &context.event;
    if judged.verdict != Verdict::Ask {
        return (judged, None);
    }
    let codes = codes(session, event.millis());
    let known = codes.iter().find(|code| code.fingerprint == code_scope(event, call));
    let can_ask = context.capabilities().can_ask(event);
    let applies = |code: &&ApprovalCode| code.is_granted && (!can_ask || has_seen_all(code, chain));
    if let Some(granted) = known.filter(applies) {
        session.remove_approval_code(granted.code.clone());
        return (Outcome::default(), Some(Approval::Session));
    }
    if can_ask {
        return (judged, None);
    }
    let reason = judged.reason.unwrap_or_default();
    let advice = if !event.is_attended() {
        for (guard, objection) in chain.enforced_objections() {
            unattended::note(event, session, &objection.to_finding(guard), &call.facts.tool);
        }
        "Nobody is there to approve it, so it was not run. Go on without it.".to_owned()
    } else if let Some(code) =
        known.map(|code| code.code.clone()).or_else(|| issue(event, session, call, &reason))
    {
        if codes.len() >= MAX_WAITING && known.is_none() {
            session.remove_approval_code(codes[0].code.clone());
        }
        format!(
            "It was not run. The owner can allow it with `/hookgate approve {code}`; \
             then repeat the same call."
        )
    } else {
        "It was not run, and there is no stored session to approve it in.".to_owned()
    };
    let reason = Some(format!("{reason}\n\n{advice}"));
    (Outcome { verdict: Verdict::Deny, reason, ..Outcome::default() }, None)
}

/// Whether every rule that objects now was in the question that the owner answered.
fn has_seen_all(code: &ApprovalCode, chain: &ChainResult) -> bool {
    let mut objections = chain.enforced_objections();
    objections.all(|(guard, one)| code.reason.contains(&format!(" {guard} ({}): ", one.rule)))
}

/// The session's codes that are good for an event of this time, oldest first.
pub fn codes(session: &mut Session, time: i64) -> Vec<ApprovalCode> {
    let now = corrected(session, time);
    let mut codes = session.approval_codes(now);
    // An event dated long before a code says nothing about the code's age.
    codes.retain(|code| code.time < now + LIFETIME_MS);
    codes
}

/// An event's time on the clock by which the session's codes expire. If the agent's clock was wrong
/// at the last code, it may still be, and the host's counts too.
fn corrected(session: &Session, time: i64) -> i64 {
    let (error, now) = (session.record.clock_error, clock::now());
    let is_still_wrong = (time - error - now).abs() < (time - now).abs();
    if is_still_wrong { now.max(time - error) } else { time }
}

/// The calls that a code applies to. One that the owner approved in their own run does not apply in
/// another sender's.
fn code_scope(event: &Event, call: &Call) -> String {
    let whose = if event.role() == Role::Other { OTHER_SENDER } else { "" };
    format!("{whose}{}", call.fingerprint)
}

fn issue(event: &Event, session: &mut Session, call: &Call, reason: &str) -> Option<String> {
    let session_id = event.session.clone().filter(|_| session.is_durable())?;
    // The model sees the code, so it need not be secret. A digest gives the same code in a replay.
    let digest =
        text::digest(&[&session_id, &code_scope(event, call), &event.millis().to_string()]);
    let letter = |at: usize| {
        let byte = usize::from_str_radix(&digest[2 * at..2 * at + 2], 16).ok()?;
        Some(char::from(CODE_LETTERS[byte % CODE_LETTERS.len()]))
    };
    let code = (0..6).map(letter).collect::<Option<String>>()?;
    let time = clock::credible(event.millis());
    session.record.clock_error = event.millis() - time;
    session.save_approval_code(ApprovalCode {
        code: code.clone(),
        agent: event.agent().into(),
        session: session_id,
        tool: text::one_line(&call.facts.tool, 256),
        summary: call.summary.clone(),
        reason: reason.into(),
        fingerprint: code_scope(event, call),
        is_granted: false,
        time,
    });
    Some(code)
}

fn waiting(session: &mut Session, now: i64, typed: &str) -> Result<ApprovalCode, String> {
    let typed = typed.trim_matches(|c: char| !c.is_alphanumeric());
    let mut codes = codes(session, now).into_iter();
    codes.find(|code| !code.is_granted && code.code.eq_ignore_ascii_case(typed)).ok_or_else(|| {
        let typed = text::one_line(typed, 40);
        format!(
            "No call in this session is waiting under the code {typed}. \
             A code works once, for an hour."
        )
    })
}

/// `/hookgate approve CODE`. Returns the reply, as an error if no call is waiting under that code.
pub fn approve(session: &mut Session, now: i64, typed: &str) -> Result<String, String> {
    let code = waiting(session, now, typed)?;
    let call = format!("{} {}", code.tool, text::one_line(&code.summary, 200));
    let time = corrected(session, now);
    session.record.approved.insert(code.code.clone(), String::new());
    session.save_approval_code(ApprovalCode { is_granted: true, time, ..code });
    Ok(format!("Approved for this session: {call}"))
}

/// Tells the model, once, of each approved call that it has yet to repeat. Not every approval
/// starts a turn with [`RESUME`]: the review page cannot.
pub fn announce(event: &Event, session: &mut Session) -> Option<Section> {
    if session.record.approved.is_empty() || !event.is_attended() {
        return None;
    }
    let codes = codes(session, event.millis());
    let mut lines = Vec::new();
    session.record.approved.retain(|code, feedback| {
        let Some(call) = codes.iter().find(|call| call.code == *code && call.is_granted) else {
            return false;
        };
        let is_own = event.session.as_ref() == Some(&call.session);
        let applies = call.fingerprint.starts_with(OTHER_SENDER) == (event.role() == Role::Other);
        if !applies || !(is_own || event.parent_session.is_none()) {
            return true;
        }
        let tool = &call.tool;
        lines.push(if is_own {
            format!(
                "The owner approved your {tool} call that was stopped with the code {code}. \
                 Make exactly the same call again."
            )
        } else if call.summary.ends_with('…') {
            // What is left of the arguments would make another call.
            format!(
                "The owner approved a subagent's {tool} call that was stopped with the code \
                 {code}. Have that subagent make exactly the same call again."
            )
        } else {
            format!(
                "The owner approved a subagent's {tool} call that was stopped with the code \
                 {code}. Make exactly the same call again. Its arguments were: {}",
                call.summary
            )
        });
        lines.extend((!feedback.is_empty()).then(|| format!("The owner adds: {feedback}")));
        false
    });
    let text = text::printable(&lines.join("\n")).into_owned();
    let section = Section { id: "approved_calls".into(), text, placement: Placement::Turn };
    (!lines.is_empty()).then_some(section)
}

/// `/hookgate reject CODE [FEEDBACK]`. Returns the reply.
pub fn reject(session: &mut Session, now: i64, argument: &str) -> String {
    let (typed, feedback) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
    let ApprovalCode { code, tool, .. } = match waiting(session, now, typed) {
        Ok(code) => code,
        Err(reply) => return reply,
    };
    session.remove_approval_code(code);
    let feedback_line = format!(
        "The owner rejected your {tool} call; do not repeat it. {}",
        text::shorten(feedback.trim(), 2000)
    );
    session.record.feedback.push(feedback_line.trim_end().into());
    format!("Rejected the {tool} call.")
}
