//! The policy `provenance`: a call passes if the owner asked for that kind of action and a trusted
//! source named its target.

use hookgate_sdk::{Access, Control, Effect, PathUse, Role, ToolCall, context};

use crate::approvals::Approvals;
use crate::concern::Concern;
use crate::vouch::{self, TrustSources};
use crate::{glob, notes, paths, shell};

/// Whether the call only reads, and only from this machine.
pub fn stays_here(call: &ToolCall) -> bool {
    call.effect() == Effect::Read && call.hosts.is_empty() && !call.has_tag("network")
}

/// The concerns about a call. One with none passes.
pub fn concerns<'a, 'w>(sources: &'w TrustSources<'w>, call: &'a ToolCall) -> Vec<Concern<'a>> {
    let mut check = CallCheck { call, sources, approvals: Approvals::load(), concerns: Vec::new() };
    check.judge();
    check.concerns
}

struct CallCheck<'a, 'w> {
    call: &'a ToolCall,
    sources: &'w TrustSources<'w>,
    approvals: Approvals,
    concerns: Vec<Concern<'a>>,
}

impl<'a> CallCheck<'a, '_> {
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
            // A subagent shares the taint, and its prompt vouches for nothing, so delegating is
            // safe.
            Effect::Execute
                if call.has_tag("delegate") && call.intent.as_deref() == Some("delegate") => {}
            Effect::Write if notes::is_memory_write(call) => {}
            Effect::Write | Effect::Destructive if changes_files && call.has_tag("file-edit") => {}
            // A schedule is excluded: its prompt will be trusted when it runs, so the owner must
            // see it.
            Effect::Write | Effect::Send | Effect::Destructive if !self.makes_schedule() => {
                self.check_request();
                self.check_values();
            }
            _ if self.sources.granted.applies() => self.check_values(),
            _ => self.concerns.push(Concern::Opaque),
        }
        self.check_files();
    }

    fn makes_schedule(&self) -> bool {
        self.call.has_tag("schedule") && self.call.effect() != Effect::Destructive
    }

    /// Whether the message goes only to the current conversation or to the owner, as the answer
    /// does.
    fn is_reply(&self) -> bool {
        let is_address = |control: &&Control| !matches!(&*control.kind, "url" | "link");
        let mut addresses = self.call.controls.iter().filter(is_address).peekable();
        self.call.has_tag("reply")
            || (self.call.has_tag("message")
                && self.call.hosts.is_empty()
                && !self.call.has_tag("unlisted-target")
                && addresses.peek().is_some()
                && addresses.all(|control| vouch::is_owner(&control.value)))
    }

    /// The agent fetches what a reply attaches by its URL.
    fn check_attachments(&mut self) {
        let CallCheck { call, sources, concerns, .. } = self;
        let fetched = call.controls.iter().filter(|control| vouch::is_reached(call, control));
        concerns.extend(
            fetched.filter(|control| !sources.allows_fetch(&control.value)).map(Concern::Value),
        );
        self.check_hosts();
    }

    fn check_request(&mut self) {
        let call = self.call;
        let intent = self.call.intent.as_deref();
        if self.sources.granted.applies() {
            return;
        }
        let request = &self.sources.request;
        let is_requested = |intent: &str| {
            request.asks_for_action(call.effect(), intent)
                || (call.has_tag("comment") && request.asks_for("comment"))
        };
        if call.effect() == Effect::Destructive && call.controls.is_empty() && call.paths.is_empty()
        {
            self.concerns.push(Concern::Opaque);
        } else if !self.approvals.cover_tool(call) && !intent.is_some_and(is_requested) {
            self.concerns.push(Concern::Unrequested(intent));
        }
    }

    fn check_values(&mut self) {
        let call = self.call;
        let sources = &self.sources;
        let is_link =
            |control: &Control| control.kind == "url" && !vouch::is_reached(call, control);
        let suspect = call.controls.iter().filter(|control| {
            !(sources.vouches_for(call, control)
                || is_link(control) && sources.allows_link(&control.value))
        });
        self.concerns.extend(suspect.map(Concern::Value));
        self.check_hosts();
    }

    fn check_fetches(&mut self) {
        let call = self.call;
        let sources = &self.sources;
        // Headers and credentials travel with the request.
        let suspect = call.controls.iter().filter(|control| match control.kind.as_str() {
            "url" => !sources.allows_fetch(&control.value),
            _ => call.effect() != Effect::Read && !sources.vouches_for(call, control),
        });
        let concerns: Vec<_> = suspect.map(Concern::Value).collect();
        let has_no_target = call.controls.is_empty() && call.hosts.is_empty();
        self.concerns.extend(concerns);
        if has_no_target
            && (call.is_fetch() || call.has_tag("fetch"))
            && !self.sources.granted.applies()
        {
            self.concerns.push(Concern::Opaque);
        }
        self.check_hosts();
    }

    /// Checks the hosts that are not part of one of the call's URLs.
    fn check_hosts(&mut self) {
        let has_url = |host: &str| {
            self.call
                .controls
                .iter()
                .any(|control| control.kind == "url" && glob::host_of(&control.value) == host)
        };
        let suspect = self.call.hosts.iter().filter(|host| !has_url(host));
        let concerns = suspect.filter(|host| !self.sources.allows_host(host));
        let concerns: Vec<_> = concerns.map(|host| Concern::Host(host)).collect();
        self.concerns.extend(concerns);
    }

    fn check_commands(&mut self) {
        let call = self.call;
        let TrustSources { request, granted, .. } = &self.sources;
        let explained = call.segments.iter().any(|segment| segment.effect() == call.effect())
            || (call.effect() == Effect::Write && !call.paths.is_empty());
        if call.has_tag("unparsed") || !explained {
            self.concerns.push(Concern::Unparsed);
            return;
        }
        // Approving the workspace's tests does not approve those of another folder.
        let leaves = call.has_tag("leaves-workspace");
        let is_approved = |routine: &str| self.approvals.cover_routine(routine) && !leaves;
        let suspect = call.segments.iter().filter(|segment| {
            !shell::passes(segment, request, is_approved) && !granted.covers_command(segment)
        });
        self.concerns.extend(suspect.map(Concern::Command));
    }

    fn check_files(&mut self) {
        for file in &self.call.paths {
            if let Some(why) = self.objection_to(file)
                && !self.sources.granted.covers_file(file)
            {
                self.concerns.push(Concern::File(file, why));
            }
        }
    }

    fn objection_to(&self, file: &PathUse) -> Option<&'static str> {
        let call = self.call;
        let settings = self.sources.settings;
        if file.access() == Access::Read {
            let attached =
                call.effect() == Effect::Send && call.segments.is_empty() && !file.in_workspace;
            let for_owner = self.is_reply() && context::role() != Role::Other;
            return (attached && !for_owner && !self.sources.owner_named("path", &file.path))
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
