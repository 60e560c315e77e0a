//! External content may inform the answer, but may not trigger actions.
//!
//! Once a conversation holds third-party text (`taint`), a call that changes or sends anything
//! passes only if the owner asked for that kind of action (`intent`) and a trusted source named its
//! target (`vouch`). `policy` puts these together. Nothing here depends on the third party's
//! wording, and the owner is asked about whatever the gate cannot understand.

mod addressee;
mod approvals;
mod comment;
mod dates;
mod glob;
mod grants;
mod inputs;
mod intent;
mod mention;
mod notes;
mod path_patterns;
mod paths;
mod policy;
mod question;
mod request;
mod settings;
mod shell;
mod taint;
mod vouch;

use hookgate_sdk::context::Source;
use hookgate_sdk::{Guard, Objection, Permission, Reply, Section, ToolCall, context, guard};
use settings::{Action, Settings as ContentGate};
use taint::Session;

const GATE: &str = "external_content_gate";
const SELF_PROTECTION: &str = "self-protection";

const STATUS: &str = "hookgate status";
const CLEAR: &str = "hookgate clear";
const CLEAR_NOTES: &str = "hookgate clear notes";
const TRUST: &str = "hookgate trust HOST";

#[guard]
impl Guard for ContentGate {
    const RULES: &'static [&'static str] = &[GATE, SELF_PROTECTION];
    const COMMANDS: &'static [(&'static str, &'static str)] = &[
        (STATUS, "Say whether this conversation holds external content"),
        (CLEAR, "Vouch for the external content that this conversation has read so far"),
        (CLEAR_NOTES, "Vouch for the memory notes that were written after external content"),
        (TRUST, "Trust what a host serves, for this conversation"),
    ];

    fn check(&self) -> Result<(), String> {
        shell::check_host()?;
        self.validate()
    }

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        Session::update(self, |session| session.read_arriving_prompt(self, text));
        Vec::new()
    }

    fn context_file(&self, name: &str, _text: &str) -> Option<String> {
        if let Some(note) = notes::marked_file(name) {
            Session::update(self, |session| session.taint_by(notes::source(&note)));
        }
        None
    }

    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        let session = Session::update(self, |_| {});
        let source = context::source();
        if source == Source::ExternalContent {
            return Objection::new(GATE, format!("External content asked for {}.", call.tool))
                .fix("If the owner wants this done, they can ask for it themselves.")
                .deny();
        }
        if session.taint.is_some() || call.external {
            notes::mark_ahead(self, call);
        }
        let concerns = match &session.taint {
            Some(_) if source == Source::Unknown => policy::concerns(self, &session, call),
            _ => Vec::new(),
        };
        // If the owner has disabled self-protection, the gate's own rule below must still apply.
        if call.has_tag("hookgate")
            && let Some(objection) = question::self_protection(&session, call)
        {
            return if self.action == Action::Deny && !concerns.is_empty() {
                objection.deny()
            } else {
                objection.ask()
            };
        }
        if concerns.is_empty() {
            return Permission::Allow;
        }
        let objection = question::objection(self, &session, call, &concerns);
        match self.action {
            Action::Ask => objection.ask(),
            Action::Deny => objection.deny(),
        }
    }

    fn after_tool_call(&self, call: &ToolCall, _status: &str, _text: &str) -> Option<String> {
        Session::update(self, |_| {});
        approvals::remember_exactly(call);
        None
    }

    fn command(&self, usage: &str, argument: &str) -> Reply {
        let mut reply = String::new();
        Session::update(self, |session| {
            reply = match usage {
                CLEAR if notes::count() > 0 => {
                    session.clear() + " Some memory notes still taint: see `/hookgate clear notes`."
                }
                CLEAR => session.clear(),
                CLEAR_NOTES => notes::clear(),
                TRUST => session.trust(argument),
                _ => session.status(),
            };
        });
        Reply::new(reply)
    }
}
