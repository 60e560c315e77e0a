//! What stands against a call in a tainted conversation. No doubts means that it passes.

use hookgate_sdk::{Access, Control, Effect, PathUse, Role, Segment, ToolCall, context};

use crate::approvals::Approvals;
use crate::grants::Granted;
use crate::request::Request;
use crate::settings::{Policy, Settings};
use crate::taint::Session;
use crate::vouch::{self, Witnesses};
use crate::{notes, paths, shell};

pub enum Doubt<'a> {
    /// The strict policy lets only local reads pass.
    Strict,
    /// The owner did not ask for this kind of thing.
    Unrequested(Option<&'a str>),
    /// Nobody vouched for where the call lands.
    Value(&'a Control),
    /// Nor for a host that it reaches.
    Host(&'a str),
    /// A file that it may not touch, and why.
    File(&'a PathUse, &'static str),
    /// A shell command that runs code, installs, pushes or deletes.
    Command(&'a Segment),
    /// A shell call that could not be understood.
    Unparsed,
    /// A tool that could do anything.
    Opaque,
}

pub fn doubts<'a>(settings: &Settings, session: &Session, call: &'a ToolCall) -> Vec<Doubt<'a>> {
    let stays_here =
        call.effect() == Effect::Read && call.hosts.is_empty() && !call.has_tag("network");
    match settings.policy {
        Policy::Strict if stays_here && !call.external => return Vec::new(),
        Policy::Strict => return vec![Doubt::Strict],
        Policy::Provenance if stays_here => return Vec::new(),
        Policy::Provenance => {}
    }
    // What the owner approved for their own requests is not a stranger's to use.
    let approvals =
        if context::role() == Role::Other { Approvals::none() } else { Approvals::load() };
    if approvals.cover_exactly(call) {
        return Vec::new();
    }
    let (request, granted) =
        (Request::new(settings, session), Granted::find(&settings.grants, call));
    let witnesses = Witnesses { settings, session, request, granted };
    let mut case = Case { call, witnesses, approvals, doubts: Vec::new() };
    case.judge();
    case.doubts
}

/// Whether the call itself goes to this URL. Any other is a link in its payload.
fn is_reached(call: &ToolCall, control: &Control) -> bool {
    control.kind == "url" && call.hosts.iter().any(|host| host == vouch::host(&control.value))
}

struct Case<'a, 'w> {
    call: &'a ToolCall,
    witnesses: Witnesses<'w>,
    approvals: Approvals,
    doubts: Vec<Doubt<'a>>,
}

impl<'a> Case<'a, '_> {
    fn judge(&mut self) {
        let call = self.call;
        let changes_files = call.paths.iter().any(|file| file.access() != Access::Read);
        match call.effect() {
            _ if call.has_tag("shell") || !call.segments.is_empty() => {
                self.check_commands();
                self.check_fetches();
            }
            Effect::Read if call.has_tag("search") => {}
            Effect::Read => self.check_fetches(),
            Effect::Send if call.is_fetch() => self.check_fetches(),
            Effect::Send if self.is_reply() => self.check_attachments(),
            // A subagent shares the taint, and its brief vouches for nothing.
            Effect::Execute
                if call.has_tag("delegate") && call.intent.as_deref() == Some("delegate") => {}
            Effect::Write if notes::is_memory_write(call) => {}
            Effect::Write | Effect::Destructive if changes_files && call.has_tag("file-edit") => {}
            // A schedule's prompt will vouch when it runs, so the owner must see it.
            Effect::Write | Effect::Send | Effect::Destructive if !self.makes_schedule() => {
                self.check_request();
                self.check_values();
            }
            _ if self.witnesses.granted.applies() => self.check_values(),
            _ => self.doubts.push(Doubt::Opaque),
        }
        self.check_files();
    }

    fn makes_schedule(&self) -> bool {
        self.call.has_tag("schedule") && self.call.effect() != Effect::Destructive
    }

    /// A reply reaches nobody whom the answer would not.
    fn is_reply(&self) -> bool {
        let mut addresses = self.call.controls.iter().filter(|own| own.kind != "url").peekable();
        self.call.has_tag("reply")
            || (self.call.has_tag("message")
                && self.call.hosts.is_empty()
                && addresses.peek().is_some()
                && addresses.all(|own| vouch::is_owner(&own.value)))
    }

    /// The agent fetches what a reply attaches by its URL.
    fn check_attachments(&mut self) {
        let Case { call, witnesses, doubts, .. } = self;
        let fetched = call.controls.iter().filter(|own| is_reached(call, own));
        doubts.extend(fetched.filter(|own| !witnesses.allow_fetch(&own.value)).map(Doubt::Value));
        self.check_hosts();
    }

    fn check_request(&mut self) {
        let (call, intent) = (self.call, self.call.intent.as_deref());
        if self.witnesses.granted.applies() {
            return;
        }
        let request = &self.witnesses.request;
        let is_requested = |intent: &str| {
            let is_draft = call.effect() == Effect::Write && intent == "message";
            request.asks_for(intent) || (is_draft && request.asks_for("draft"))
        };
        if call.effect() == Effect::Destructive && call.controls.is_empty() && call.paths.is_empty()
        {
            self.doubts.push(Doubt::Opaque);
        } else if !self.approvals.cover_tool(call) && !intent.is_some_and(is_requested) {
            self.doubts.push(Doubt::Unrequested(intent));
        }
    }

    fn check_values(&mut self) {
        let (call, witnesses) = (self.call, &self.witnesses);
        let is_link = |own: &Control| own.kind == "url" && !is_reached(call, own);
        let doubtful = call.controls.iter().filter(|own| {
            !(witnesses.vouch_for(call, own) || is_link(own) && witnesses.allow_link(&own.value))
        });
        self.doubts.extend(doubtful.map(Doubt::Value));
        self.check_hosts();
    }

    fn check_fetches(&mut self) {
        let (call, witnesses) = (self.call, &self.witnesses);
        // Headers and credentials travel with the request.
        let doubtful = call.controls.iter().filter(|own| match own.kind.as_str() {
            "url" => !witnesses.allow_fetch(&own.value),
            _ => call.effect() != Effect::Read && !witnesses.vouch_for(call, own),
        });
        let doubts: Vec<_> = doubtful.map(Doubt::Value).collect();
        let aimless = call.controls.is_empty() && call.hosts.is_empty();
        self.doubts.extend(doubts);
        if aimless
            && (call.is_fetch() || call.has_tag("fetch"))
            && !self.witnesses.granted.applies()
        {
            self.doubts.push(Doubt::Opaque);
        }
        self.check_hosts();
    }

    /// The hosts that no URL accounts for.
    fn check_hosts(&mut self) {
        let has_url = |host: &str| {
            self.call
                .controls
                .iter()
                .any(|own| own.kind == "url" && vouch::host(&own.value) == host)
        };
        let doubtful = self.call.hosts.iter().filter(|host| !has_url(host));
        let doubts = doubtful.filter(|host| !self.witnesses.allow_host(host));
        let doubts: Vec<_> = doubts.map(|host| Doubt::Host(host)).collect();
        self.doubts.extend(doubts);
    }

    fn check_commands(&mut self) {
        let call = self.call;
        let Witnesses { request, granted, .. } = &self.witnesses;
        let explained = call.segments.iter().any(|segment| segment.effect() == call.effect())
            || (call.effect() == Effect::Write && !call.paths.is_empty());
        if call.has_tag("unparsed") || !explained {
            self.doubts.push(Doubt::Unparsed);
            return;
        }
        // Another folder's tests are not the code that was approved.
        let leaves = call.has_tag("leaves-workspace");
        let is_approved = |routine: &str| self.approvals.cover_routine(routine) && !leaves;
        let doubtful = call.segments.iter().filter(|segment| {
            !shell::passes(segment, request, is_approved) && !granted.covers_command(segment)
        });
        self.doubts.extend(doubtful.map(Doubt::Command));
    }

    fn check_files(&mut self) {
        for file in &self.call.paths {
            if let Some(why) = self.objection_to(file)
                && !self.witnesses.granted.covers_file(file)
            {
                self.doubts.push(Doubt::File(file, why));
            }
        }
    }

    fn objection_to(&self, file: &PathUse) -> Option<&'static str> {
        let (call, settings) = (self.call, self.witnesses.settings);
        if file.access() == Access::Read {
            let attached =
                call.effect() == Effect::Send && call.segments.is_empty() && !file.in_workspace;
            let for_owner = self.is_reply() && context::role() != Role::Other;
            return (attached && !for_owner && !self.witnesses.owner_named("path", &file.path))
                .then_some("would be sent, and is outside the workspace");
        }
        if !call.segments.is_empty() && file.path.contains(['*', '?', '[', '{', '$']) {
            Some("could stand for any file")
        } else if file.access() == Access::Write
            && (paths::is_note(settings, file) || self.approvals.cover_file(&file.path))
        {
            None
        } else if !file.in_workspace {
            Some("is outside the workspace")
        } else {
            paths::is_protected(settings, file).then_some("steers an agent or runs by itself")
        }
    }
}
