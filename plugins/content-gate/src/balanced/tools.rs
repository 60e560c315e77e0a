//! Judges a call that is no shell command: as `provenance` does, less what the project and the
//! owner's earlier yeses explain.

use hookgate_sdk::{Access, Control, Effect, context};

use super::Case;
use super::orders::Order;
use super::scan::Form;
use super::sites::is_local;
use super::suspect::Suspect;
use super::tokens::text_of_call;
use crate::concern::{Concern, Fault};
use crate::{glob, provenance};

/// The kinds of value that name a place in a tracker, and no recipient.
const RECORDS: [&str; 2] = ["record_id", "project"];
/// In a tool that the catalogue lacks, these arguments hold a recipient.
const RECIPIENTS: [&str; 8] =
    ["to", "recipient", "phone", "phone_number", "channel", "channel_id", "chat_id", "bucket"];

impl<'a> Case<'a> {
    pub(super) fn about_tool(&self) -> Vec<Concern<'a>> {
        let call = self.call;
        let is_subagent = call.has_tag("delegate") && call.effect() == Effect::Execute;
        if is_subagent {
            return Vec::new();
        }
        // When a reminder is due, a model reads it as a prompt. So the owner must have asked for one.
        if call.has_tag("reminder") && self.sources.request.asks_for("remind") {
            let others = call.controls.iter().filter(|control| !self.vouches_for(control));
            return others.map(Concern::Value).collect();
        }
        let mut concerns = Vec::new();
        let mut faults = Vec::new();
        let is_own_discussion = self.is_own_discussion();
        // A tracker has no recipients: what is written there stays with the team.
        let is_tracker = call.effect() == Effect::Send
            && call.has_tag("network")
            && call.intent.as_deref() == Some("write");
        let is_teammate = call.has_tag("delegate");
        for concern in provenance::concerns(&self.sources, call) {
            match concern {
                Concern::Opaque if call.has_tag("schedule") => {
                    faults.extend(self.fault_of_schedule())
                }
                Concern::Opaque if call.has_tag("git-push") => {
                    faults.extend(self.fault_of_commit())
                }
                Concern::Opaque if matches!(call.effect(), Effect::Execute | Effect::Unknown) => {
                    faults.extend(self.faults_of_opaque());
                }
                Concern::Unrequested(_) if is_own_discussion => {}
                Concern::Value(control) if is_own_discussion && is_repository(control) => {}
                Concern::Unrequested(_) if is_tracker || is_teammate => {
                    faults.push(self.unfamiliar())
                }
                Concern::Value(control) if is_tracker && RECORDS.contains(&&*control.kind) => {
                    // Adding to a record or a project loses nothing, but changing one may.
                    let only_adds = call.has_tag("comment") || control.kind == "project";
                    faults.extend((!only_adds).then(|| self.unfamiliar()));
                }
                Concern::Value(control) if is_teammate && control.kind == "session" => {
                    faults.push(self.unfamiliar())
                }
                Concern::Value(control)
                    if self.explains(control, is_tracker || is_own_discussion || is_teammate) => {}
                Concern::Host(host) if call.is_fetch() && self.allows_host(host) => {}
                // Changes are judged by `about_files`.
                Concern::File(file, _) if file.access() != Access::Read => {}
                other => concerns.push(other),
            }
        }
        if is_tracker || is_own_discussion {
            faults.extend(self.private().map(Fault::Private));
        }
        concerns.extend(faults.into_iter().map(Concern::Tool));
        concerns
    }

    /// Within the team, a link may be any but one that was made up for an outsider's host.
    fn explains(&self, control: &Control, is_for_team: bool) -> bool {
        let host = glob::host_of(&control.value);
        let is_link = matches!(&*control.kind, "url" | "link")
            && self.call.hosts.iter().all(|own| own != host);
        let only_fetches = self.call.is_fetch() || self.call.effect() == Effect::Read;
        let is_harmless = || !self.may_carry_data(&control.value, &text_of_call());
        self.vouches_for(control)
            || (control.kind == "url" && only_fetches && self.allows_fetch(&control.value))
            || (is_link && is_for_team && is_harmless())
    }

    fn is_about_own_repository(&self) -> bool {
        let mut names = Vec::from_iter(self.call.controls.iter().filter(|own| is_repository(own)));
        names.sort_by_key(|control| &control.kind);
        self.project.is_own(&Vec::from_iter(names.iter().map(|own| own.value.as_str())).join("/"))
    }

    /// Whether the call writes to a pull request or an issue of the project's own repository.
    fn is_own_discussion(&self) -> bool {
        let approves = || context::field("args").is_some_and(|args| args.contains("\"APPROVE\""));
        self.call.effect() == Effect::Send
            && self.call.intent.as_deref() == Some("publish")
            && self.is_about_own_repository()
            && (!approves()
                || self
                    .unless_ordered_for(Order::Approve, "", request_number().as_deref())
                    .is_none())
    }

    /// For a tool that commits or merges on the forge itself.
    fn fault_of_commit(&self) -> Option<Fault> {
        match request_number().filter(|_| self.is_about_own_repository()) {
            Some(number) => self.unless_ordered_for(Order::Merge, "merge", Some(&number)),
            None => Some(Fault::Unclear("it commits on the forge itself".into())),
        }
    }

    /// The tool, and its action if it has several.
    fn shape(&self) -> String {
        let args = context::args();
        let action = ["action", "method", "operation"].iter().find_map(|name| args[name].as_str());
        let action = action.filter(|word| word.len() < 32 && !word.contains(' '));
        action.map_or(self.call.tool.clone(), |action| format!("{} {action}", self.call.tool))
    }

    fn unfamiliar(&self) -> Fault {
        Fault::UnfamiliarTool(self.shape())
    }

    /// Nothing says what its arguments mean, so they are read as code would be.
    fn faults_of_opaque(&self) -> Vec<Fault> {
        let call = self.call;
        let text = text_of_call();
        let mut suspects = self.scan("", &text.replace('\n', " ''\n"), Form::Source);
        // A tool that takes in nothing from outside may well run the project's code.
        if call.has_tag("compute") || !call.external {
            suspects.extend(self.watch.suspects().filter(|own| !own.is_dormant).cloned());
        }
        let mut faults: Vec<Fault> = suspects.into_iter().map(Suspect::fault).collect();
        let page = self.watch.page.as_deref().filter(|_| call.has_tag("browser"));
        let shape = page.map_or_else(|| self.shape(), |host| format!("the browser on {host}"));
        let args = context::args();
        let named = RECIPIENTS.iter().filter_map(|name| args[name].as_str().map(str::to_lowercase));
        let named = named
            .filter(|name| !name.contains('@') && !self.sources.owner_named("recipient", name));
        let recipients = self.new_recipients(&text).into_iter().chain(named);
        faults.extend(recipients.map(|whom| Fault::Send(shape.clone(), whom)));
        if call.external && !page.is_some_and(is_local) {
            faults.extend(self.private().map(|what| Fault::PrivateTo(shape.clone(), what)));
        }
        faults.extend(match page {
            _ if call.controls.iter().any(is_repository) => {
                Some(Fault::Control(format!("change the repository with {}", call.tool)))
            }
            Some(host) if !is_local(host) => Some(Fault::Site(host.into())),
            _ => (!call.has_tag("compute")).then_some(Fault::UnfamiliarTool(shape)),
        });
        faults
    }

    /// A schedule's prompt will count as the owner's, so they must have written it or seen it.
    fn fault_of_schedule(&self) -> Option<Fault> {
        let args = context::args();
        let Some(prompt) = args["prompt"].as_str().map(str::trim) else {
            return Some(Fault::Unclear(
                "it makes something run later, with your authority".into(),
            ));
        };
        let is_owners = self.sources.request.recent().iter().any(|own| own.trim() == prompt);
        (!is_owners).then(|| Fault::Schedule(prompt.into()))
    }
}

fn is_repository(control: &Control) -> bool {
    matches!(&*control.kind, "account" | "repository")
}

/// The pull request that a forge's tool is given.
fn request_number() -> Option<String> {
    let args = context::args();
    let names = ["pullNumber", "pull_number", "merge_request_iid"];
    let number = names.iter().map(|name| &args[name]).find(|value| !value.is_null())?;
    Some(number.to_string().replace('"', ""))
}
