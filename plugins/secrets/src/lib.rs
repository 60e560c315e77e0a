//! Keeps keys where they belong. It asks before credentials are read, copied, committed or sent,
//! and before a key is written into a file that git would take. It masks keys in results and
//! replies. Nothing that it says holds a secret.

mod exposure;
mod masking;
mod output;
mod personal;
mod request;
mod values;

use hookgate_sdk::state::Scope;
use hookgate_sdk::{
    Delivery, Finding, Guard, Objection, PathUse, Permission, Revision, Status, ToolCall, context,
    credentials, findings_so_far, guard, patterns, settings,
};

use crate::exposure::{Act, Exposure, Subject};
use crate::masking::Found;

const READ: &str = "credentials-read";
const COPIED: &str = "credentials-copied";
const COMMITTED: &str = "credentials-committed";
const SENT: &str = "credentials-sent";
const WRITTEN: &str = "key-in-file";
const OVERWRITTEN: &str = "mask-in-file";
const IN_RESULT: &str = "key-in-result";
const IN_REPLY: &str = "key-in-reply";

/// In the session's state: the credentials that the model has been let read.
const SEEN: &str = "seen";
const MAX_SEEN: usize = 64;

#[settings]
#[derive(Default)]
struct Secrets {
    /// More files that hold credentials, as regular expressions on the whole path.
    credential_paths: Vec<String>,
    /// Files whose keys are no secret, in the same form.
    public_paths: Vec<String>,
    /// Whether card numbers, IBANs and national ids count as secrets.
    personal_data: bool,
}

#[guard]
impl Guard for Secrets {
    const RULES: &'static [&'static str] =
        &[READ, COPIED, COMMITTED, SENT, WRITTEN, OVERWRITTEN, IN_RESULT, IN_REPLY];

    fn check(&self) -> Result<(), String> {
        patterns::check(&self.credential_paths)
            .map_err(|why| format!("credential_paths: {why}"))?;
        patterns::check(&self.public_paths).map_err(|why| format!("public_paths: {why}"))
    }

    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        let named = exposure::of_call(self, call).into_iter();
        let exposures =
            named.chain(exposure::unnamed(self, call)).chain(values::in_call(self, call));
        let unasked = exposures.filter(|it| !was_seen(it) && !request::asks_for(it));
        // One rule may be switched off, so each is tried.
        let mut reported: Vec<Objection> = Vec::new();
        for objection in unasked.map(|exposure| exposure.objection()) {
            let finding = Finding::new(&objection.rule, &objection.message);
            let is_new = reported.iter().all(|earlier| earlier.rule != objection.rule);
            if is_new && (Finding { fix: objection.fix.clone(), ..finding }).report() {
                reported.push(objection);
            }
        }
        question(&reported).map_or(Permission::Allow, Objection::ask)
    }

    fn after_tool_call(&self, call: &ToolCall, status: &str, text: &str) -> Option<String> {
        let mut read = exposure::of_call(self, call);
        read.retain(|exposure| exposure.act == Act::Read);
        if Status::parse(status) == Status::Ok {
            remember(&read);
        }
        let is_public = |file: &PathUse| self.is_public(&file.path);
        if !call.paths.is_empty() && call.segments.len() <= 1 && call.paths.iter().all(is_public) {
            return None;
        }
        // Among credentials, even a short password is a real one.
        let found = Found::in_text(self, text, |secret| secret.looks_real || !read.is_empty())?;
        let message = if context::holds("can-rewrite") {
            format!("Masked {found} in the result.")
        } else {
            format!(
                "The result holds {found}. This agent cannot mask it, so the model has seen it."
            )
        };
        Finding::new(IN_RESULT, message).report().then(|| found.mask(text))
    }

    fn before_finalize(&self, answer: &str) -> Option<Revision> {
        hookgate_sdk::request::remember_offer(answer);
        None
    }

    fn message_sending(&self, text: &str) -> Delivery {
        // A bare password in a reply is mostly one that the model has just made up on request.
        let found = Found::in_text(self, text, |it| it.looks_real && it.kind != "password");
        let Some(found) = found else { return Delivery::keep() };
        let (delivery, note) = if context::holds("can-rewrite") {
            (Delivery::rewrite(found.mask(text)), format!("Masked {found} in this reply"))
        } else {
            (Delivery::keep(), format!("This reply holds {found}, which this agent cannot mask"))
        };
        if Finding::new(IN_REPLY, format!("{note}.")).report() {
            delivery.note(note)
        } else {
            Delivery::keep()
        }
    }
}

impl Secrets {
    fn holds_credentials(&self, path: &str) -> bool {
        (credentials::is_file(path) || patterns::any(&self.credential_paths, path))
            && !self.is_public(path)
    }

    fn is_public(&self, path: &str) -> bool {
        patterns::any(&self.public_paths, path)
    }
}

/// A yes lets the whole call run, so the question names each kind of exposure.
fn question(objections: &[Objection]) -> Option<Objection> {
    let first = objections.first()?;
    let message = Vec::from_iter(objections.iter().map(|it| it.message.as_str())).join(" ");
    let mut fix = first.fix.clone().unwrap_or_default();
    // Another guard may have offered to remember a yes. This one remembers only what was read.
    if objections.iter().any(|it| it.rule != READ) && !findings_so_far().is_empty() {
        fix.push_str(" This guard asks each time, whatever else a yes allows.");
    }
    Some(Objection::new(&first.rule, message).fix(fix))
}

fn seen() -> Vec<String> {
    Scope::Session.get(SEEN).unwrap_or_default()
}

/// Asking again about a file that the model has read would protect nothing.
fn was_seen(exposure: &Exposure) -> bool {
    exposure.act == Act::Read
        && matches!(&exposure.subject, Subject::File(path) if seen().contains(path))
}

fn remember(read: &[Exposure]) {
    for exposure in read.iter().filter(|exposure| !was_seen(exposure)) {
        if let Subject::File(path) = &exposure.subject {
            let all: Vec<_> = [path.clone()].into_iter().chain(seen()).take(MAX_SEEN).collect();
            Scope::Session.set(SEEN, &all);
        }
    }
}
