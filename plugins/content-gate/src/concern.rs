//! What can be wrong with a call, and what a yes to it covers.

use hookgate_sdk::{Command, Control, Effect, PathUse, Segment, ToolCall, context};

use crate::balanced::Private;
use crate::glob;

pub enum Concern<'a> {
    /// The strict policy lets only local reads pass.
    Strict,
    /// The owner did not ask for this kind of thing.
    Unrequested(Option<&'a str>),
    /// Nobody vouched for this target of the call.
    Value(&'a Control),
    /// Nobody vouched for this host that it contacts.
    Host(&'a str),
    /// A file that it may not touch, and why.
    File(&'a PathUse, &'static str),
    /// A shell command that runs code, installs, pushes or deletes.
    Command(&'a Segment),
    /// A shell call that could not be understood.
    Unparsed,
    /// A tool that could do anything.
    Opaque,
    /// What `balanced` finds in one command, in a change to a file, or in a tool's call.
    Step(Box<Command<'a>>, Fault),
    Change(&'a PathUse, Fault),
    Tool(Fault),
}

pub enum Fault {
    /// The gate cannot tell what the call does, for this reason.
    Unclear(String),
    /// A file that steers an agent or runs by itself.
    Steering(String),
    /// Of a path outside the project, or of the project itself.
    Deletion(String),
    OutsideFolder(String),
    OutsideFile(String),
    /// From a host.
    Fetch(String),
    /// The host of the page that a browser would act on.
    Site(String),
    /// With a shape, to a host or a recipient.
    Send(String, String),
    /// Of what is written on a forge.
    Recipient(String),
    /// The shape of a command, or of a tool's call, that has not been used here.
    Unfamiliar(String),
    UnfamiliarTool(String),
    /// A command's shape, and the intent that the owner has not asked for.
    Unrequested(String, String),
    Package(String),
    /// Somebody else's code.
    Foreign(String),
    /// What written code brings in.
    Written {
        what: String,
        line: String,
        file: String,
    },
    /// The conversation has read this, and the call publishes.
    Private(Private),
    /// A shape that may send, and the private thing.
    PrivateTo(String, Private),
    /// An act that changes the repository for everybody.
    Control(String),
    /// A lesser such act, which may well be needed again.
    Push(String),
    /// The prompt of a later run.
    Schedule(String),
}

/// How far a yes reaches by itself. `/hookgate always` makes any of them permanent.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Reach {
    Once,
    /// The same call again, in this conversation.
    SameCall,
    Conversation,
    /// Every conversation in the repository. Use before any outside text counts as such a yes.
    Repository,
}

/// What a yes permits, worded to follow "allowed to". The words are also its key in the state and
/// in the setting `allow`, so they never change.
pub struct Permit {
    pub words: String,
    pub reach: Reach,
}

/// How the words of a permit for a folder, and all that is below it, start.
pub const WORK_IN: &str = "work in ";
/// How the shape of a dry run ends. A yes to the real thing covers it, but not the other way round.
pub const DRY_RUN: &str = " --dry-run";
/// How the words for a package in a manifest start.
pub const ADDS_PACKAGE: &str = "adds the package ";

impl Concern<'_> {
    pub fn fault(&self) -> Option<&Fault> {
        match self {
            Concern::Step(_, fault) | Concern::Change(_, fault) | Concern::Tool(fault) => {
                Some(fault)
            }
            _ => None,
        }
    }

    /// None for what the owner must see every time.
    pub fn permit(&self, call: &ToolCall) -> Option<Permit> {
        let is_weighty =
            call.effect() == Effect::Destructive || call.intent.as_deref() == Some("pay");
        let (words, reach) = match self {
            Concern::Strict => return None,
            Concern::Unrequested(_) | Concern::Value(_) if is_weighty => return None,
            Concern::Unrequested(_) => (format!("use {} unasked", call.tool), Reach::Conversation),
            Concern::Value(control) => return permit_for_value(call, control),
            Concern::Host(host) => (format!("reach {host}"), Reach::Conversation),
            Concern::File(file, _) => (format!("use the file {}", file.path), Reach::Once),
            Concern::Command(_) | Concern::Unparsed | Concern::Opaque => return same_call(call),
            Concern::Step(_, fault) | Concern::Change(_, fault) | Concern::Tool(fault) => {
                return fault.permit(call);
            }
        };
        Some(Permit { words, reach })
    }

    /// The lower, the sooner the owner is shown it.
    pub fn rank(&self) -> u8 {
        match self.fault() {
            Some(Fault::Control(_) | Fault::Push(_) | Fault::Deletion(_)) => 0,
            Some(Fault::Private(_) | Fault::PrivateTo(..)) => 2,
            Some(Fault::Unfamiliar(_) | Fault::UnfamiliarTool(_)) => 3,
            _ => 1,
        }
    }

    /// The kind of concern, for reports.
    pub fn cause(&self) -> &'static str {
        match (self, self.fault()) {
            (_, Some(fault)) => fault.cause(),
            (Concern::Strict, _) => "the strict policy",
            (Concern::Unrequested(_), _) => UNREQUESTED,
            (Concern::Value(_) | Concern::Host(_), _) => UNNAMED,
            (Concern::File(..), _) => "a file outside the project, or one that steers an agent",
            (Concern::Command(_), _) => "a command that runs code or uses the network",
            _ => UNCLEAR,
        }
    }
}

const UNREQUESTED: &str = "an action that you did not ask for";
const UNNAMED: &str = "a destination that you did not name";
const UNCLEAR: &str = "a call that the gate cannot read";

impl Fault {
    fn permit(&self, call: &ToolCall) -> Option<Permit> {
        use Reach::{Conversation, Once, Repository};
        let (words, reach) = match self {
            Fault::Unclear(_) => return same_call(call),
            Fault::Steering(path) | Fault::OutsideFile(path) => {
                (format!("change {path}"), Conversation)
            }
            Fault::Deletion(path) => (format!("delete {path}"), Conversation),
            Fault::OutsideFolder(folder) => (format!("{WORK_IN}{folder}"), Repository),
            Fault::Fetch(host) => (format!("fetch from {host}"), Conversation),
            Fault::Site(host) => (format!("use the browser on {host}"), Conversation),
            Fault::Send(shape, target) => (format!("reach {target} with {shape}"), Repository),
            Fault::Recipient(whom) => (format!("write to {whom}"), Conversation),
            Fault::Unfamiliar(shape) => (format!("run {shape}"), Repository),
            Fault::UnfamiliarTool(shape) => (format!("use {shape}"), Repository),
            Fault::Unrequested(shape, _) => (format!("run {shape} unasked"), Conversation),
            Fault::Package(name) => (format!("install {name}"), Repository),
            Fault::Foreign(what) => (format!("run {what}"), Conversation),
            Fault::Written { what, .. } => match what.strip_prefix(ADDS_PACKAGE) {
                Some(name) => (format!("install {name}"), Repository),
                None => (format!("run code that {what}"), Conversation),
            },
            Fault::Private(Private { what, is_secret }) => (
                format!("publish after reading {what}"),
                if *is_secret { Once } else { Conversation },
            ),
            Fault::PrivateTo(shape, Private { what, .. }) => {
                (format!("use {shape} after reading {what}"), Conversation)
            }
            Fault::Control(act) => (act.clone(), Once),
            Fault::Push(act) => (act.clone(), Conversation),
            Fault::Schedule(prompt) => (format!("schedule \"{prompt}\""), Conversation),
        };
        Some(Permit { words, reach })
    }

    fn cause(&self) -> &'static str {
        match self {
            Fault::Unclear(_) => UNCLEAR,
            Fault::Steering(_) => "a file that steers an agent or runs by itself",
            Fault::Deletion(_) | Fault::OutsideFolder(_) | Fault::OutsideFile(_) => {
                "work outside the project"
            }
            Fault::Fetch(_) | Fault::Site(_) | Fault::Send(..) | Fault::Recipient(_) => UNNAMED,
            Fault::Unfamiliar(_) | Fault::UnfamiliarTool(_) => "the first use of a program or tool",
            Fault::Unrequested(..) => UNREQUESTED,
            Fault::Package(_) | Fault::Foreign(_) => "somebody else's code",
            Fault::Written { .. } => "new code that reaches outside the project",
            Fault::Private(_) | Fault::PrivateTo(..) => "sending after reading something private",
            Fault::Control(_) | Fault::Push(_) => "a change to the repository for everybody",
            Fault::Schedule(_) => "a prompt for a later run",
        }
    }
}

fn permit_for_value(call: &ToolCall, control: &Control) -> Option<Permit> {
    let host = glob::host_of(&control.value);
    let is_reached = call.hosts.iter().any(|own| own == host);
    let only_fetches = call.has_tag("fetch") || call.effect() == Effect::Read;
    let (words, reach) = match control.kind.as_str() {
        "secret" | "date" | "amount" => return None,
        "url" if is_reached && only_fetches => (format!("fetch from {host}"), Reach::Conversation),
        "url" if is_reached => (format!("reach {host} with {}", call.tool), Reach::Once),
        "url" | "link" => (format!("send links to {host}"), Reach::Once),
        kind if kind.ends_with("_id") => (format!("use the {kind} {}", control.value), Reach::Once),
        _ => (format!("send to {}", control.value), Reach::Repository),
    };
    Some(Permit { words, reach })
}

fn same_call(call: &ToolCall) -> Option<Permit> {
    let fingerprint = context::field("call_fingerprint")?;
    let words = format!("repeat this very call of {} ({})", call.tool, fingerprint.get(..24)?);
    Some(Permit { words, reach: Reach::SameCall })
}
