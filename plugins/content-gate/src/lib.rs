//! External content may inform the answer, but may not trigger actions.
//!
//! Once a conversation holds third-party text (`taint`), each call is judged by the owner's policy:
//! `balanced`, `provenance` or strict. `judge` puts that together with what the owner has already
//! said yes to (`permits`). Nothing here depends on the third party's wording, and the owner is asked
//! about whatever the gate cannot understand.

mod addressee;
mod approvals;
mod balanced;
mod comment;
mod concern;
mod dates;
mod glob;
mod grants;
mod inputs;
mod intent;
mod judge;
mod kept;
mod languages;
mod mention;
mod notes;
mod path_patterns;
mod paths;
mod permits;
mod provenance;
mod question;
mod request;
mod settings;
mod shell;
mod taint;
mod vouch;

use hookgate_sdk::{Guard, Permission, Reply, Revision, Role, Section, ToolCall, context, guard};
use settings::{Policy, Settings as ContentGate};
use taint::Session;

const GATE: &str = "external_content_gate";
const SELF_PROTECTION: &str = "self-protection";

const STATUS: &str = "hookgate status";
const CLEAR: &str = "hookgate clear";
const CLEAR_NOTES: &str = "hookgate clear notes";
const TRUST: &str = "hookgate trust HOST";
const ALWAYS: &str = "hookgate always [CODE]";
const ALLOWED: &str = "hookgate allowed";
const FORGET: &str = "hookgate forget [CODE]";

#[guard]
impl Guard for ContentGate {
    const RULES: &'static [&'static str] = &[GATE, SELF_PROTECTION];
    const COMMANDS: &'static [(&'static str, &'static str)] = &[
        (STATUS, "Say whether this conversation holds external content"),
        (CLEAR, "Vouch for the external content that this conversation has read so far"),
        (CLEAR_NOTES, "Vouch for the memory notes that were written after external content"),
        (TRUST, "Trust what a host serves, for this conversation"),
        (ALWAYS, "Allow for good what a stopped call would have done"),
        (ALLOWED, "List what is allowed for good, and what is remembered"),
        (FORGET, "Take one entry off that list"),
    ];

    fn check(&self) -> Result<(), String> {
        shell::check_host()?;
        self.validate()
    }

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        Session::receive_prompt(self, text);
        Vec::new()
    }

    fn context_file(&self, name: &str, _text: &str) -> Option<String> {
        if let Some(note) = notes::marked_file(name) {
            Session::update(self, |session| session.taint_by(notes::source(&note)));
        }
        None
    }

    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        Session::update(self, |session| judge::call(self, session, call))
    }

    fn after_tool_call(&self, call: &ToolCall, _status: &str, text: &str) -> Option<String> {
        Session::update(self, |session| session.watch.read_result(call, text));
        approvals::remember_exactly(call);
        None
    }

    fn before_finalize(&self, answer: &str) -> Option<Revision> {
        if self.policy == Policy::Balanced {
            hookgate_sdk::request::remember_offer(answer);
        }
        if context::role() == Role::Other {
            // Settles the sender, so that the fact `taint` is right for the guards of the reply.
            Session::update(self, |_| ());
        }
        None
    }

    fn command(&self, usage: &str, argument: &str) -> Reply {
        Reply::new(Session::update(self, |session| match usage {
            CLEAR if notes::count() > 0 => {
                session.clear() + " Some memory notes still taint: see `/hookgate clear notes`."
            }
            CLEAR => session.clear(),
            CLEAR_NOTES => notes::clear(),
            TRUST => session.trust(argument),
            ALWAYS => kept::allow(argument, session.permits.last_stop.as_deref()),
            ALLOWED => kept::list(),
            FORGET => kept::forget(argument),
            _ => session.status(),
        }))
    }
}
