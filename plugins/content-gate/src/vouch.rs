//! Whether a trusted source has vouched for a value. A result's free text, senders and invitation
//! lists never vouch.

use hookgate_sdk::context::Trigger;
use hookgate_sdk::ledger::{self, Origin, Sighting};
use hookgate_sdk::{Control, Effect, Role, ToolCall, context, request};

use crate::grants::Granted;
use crate::request::Request;
use crate::settings::Settings;
use crate::taint::Session;
use crate::{glob, mention};

/// Documentation sites whose request logs no outsider can read, so that a URL leaks nothing.
/// Outsiders can write on most of them, so their pages still taint.
const REFERENCE_HOSTS: &str = include_str!("../data/reference-hosts.txt");

pub struct TrustSources<'a> {
    pub settings: &'a Settings,
    pub session: &'a Session,
    pub request: Request<'a>,
    pub granted: Granted<'a>,
}

impl<'a> TrustSources<'a> {
    pub fn new(settings: &'a Settings, session: &'a Session, call: &ToolCall) -> Self {
        let request = Request::new(settings, session);
        TrustSources { settings, session, request, granted: Granted::find(&settings.grants, call) }
    }

    pub fn vouches_for(&self, call: &ToolCall, control: &Control) -> bool {
        let kind = control.kind.as_str();
        let value = control.value.as_str();
        if self.owner_named(kind, value) || self.granted.covers_value(kind, value) {
            return true;
        }
        // Text may quote a link that was read. One that the model made up could carry data.
        if kind == "link" {
            return self.owner_named("url", value)
                || self.allows_link(value)
                || was_read("url", value);
        }
        if kind == "secret" || kind == "date" || call.effect() == Effect::Destructive {
            return false;
        }
        let is_address = !matches!(kind, "url" | "amount") && !kind.ends_with("_id");
        let mut trusted = self.settings.trusted_recipients.iter();
        seen(kind, value, Origin::Field).is_some()
            || (is_address
                && (is_owner(value) || trusted.any(|pattern| glob::recipient(pattern, value))))
    }

    /// A URL can leak data to its host. So one that the model made up must go to a trusted host.
    /// One that it copied unchanged leaks only the choice of it.
    pub fn allows_fetch(&self, url: &str) -> bool {
        let host = glob::host_of(url);
        self.is_open(host)
            || self.owner_named("url", url)
            || seen("url", url, Origin::Search).is_some()
            || seen("url", url, Origin::Field).is_some()
            || (self.owner_named("host", host)
                && (url == host || seen("url", url, Origin::Text).is_some()))
    }

    /// Whether a message may hold this link. Under a grant, any link that was read may be passed
    /// on, since that is what such jobs do.
    pub fn allows_link(&self, link: &str) -> bool {
        let kind = if link == glob::host_of(link) { "host" } else { "url" };
        self.session.trusts(self.settings, glob::host_of(link))
            || self.granted.covers_host(glob::host_of(link))
            || (kind == "host" && self.owner_named(kind, link))
            || (self.granted.applies() && was_read(kind, link))
    }

    /// Whether a call may contact this host, for which it has no URL.
    pub fn allows_host(&self, host: &str) -> bool {
        self.is_open(host) || self.owner_named("host", host)
    }

    pub fn is_open(&self, host: &str) -> bool {
        let added = self.settings.reference_hosts.iter().map(String::as_str);
        self.session.trusts(self.settings, host)
            || self.granted.covers_host(host)
            || REFERENCE_HOSTS.lines().chain(added).any(|pattern| glob::host(pattern, host))
    }

    /// Whether the owner named the value in a prompt, or approved a call that had it.
    pub fn owner_named(&self, kind: &str, value: &str) -> bool {
        let indexed = ledger::sightings(kind, value).iter().any(|seen| match seen.origin() {
            Origin::Approval => true,
            Origin::Owner | Origin::System => seen.position > self.session.last_mixed,
            _ => false,
        });
        indexed
            || match kind {
                // Only the current request counts, since any long conversation has many numbers and
                // dates.
                "amount" | "date" => self.request.current(),
                _ => self.request.recent(),
            }
            .iter()
            .any(|prompt| mention::names(prompt, kind, value))
    }
}

/// Whether the call itself contacts this URL. Any other is a link in its payload.
pub fn is_reached(call: &ToolCall, control: &Control) -> bool {
    control.kind == "url" && call.hosts.iter().any(|host| host == glob::host_of(&control.value))
}

/// Whether a result held the link, or this run fetched it. People cite a site without its `www`.
pub fn was_read(kind: &str, link: &str) -> bool {
    let spellings = [link.to_owned(), format!("www.{link}")];
    let is_link = |control: &Control| {
        let read = if kind == "host" { glob::host_of(&control.value) } else { &control.value };
        control.kind == "url" && spellings.iter().any(|spelling| spelling == read)
    };
    let fetched = |call: &ledger::Call| call.succeeded() && call.facts.controls.iter().any(is_link);
    spellings.iter().any(|spelling| !ledger::sightings(kind, spelling).is_empty())
        || ledger::run().tagged("fetch").calls().iter().any(fetched)
}

/// Whether this is the address of the owner who started this run, with or without its channel.
pub fn is_owner(address: &str) -> bool {
    let is_sender = |sender: String| {
        let (channel, id) = match sender.split_once(':') {
            Some((channel, id)) => (channel.into(), id),
            None => (context::field("channel").unwrap_or_default(), sender.as_str()),
        };
        address.eq_ignore_ascii_case(id) || address.eq_ignore_ascii_case(&format!("{channel}:{id}"))
    };
    let owner = match context::started_by() {
        // A resumed run has no sender, so the last sender counts.
        Trigger::Resume => {
            let prompts = ledger::session().last(request::RECENT).prompts();
            let last = prompts.into_iter().rfind(|prompt| prompt.sender.is_some());
            last.filter(|prompt| prompt.role() == Role::Owner).and_then(|prompt| prompt.sender)
        }
        _ => context::sender().filter(|_| context::role() == Role::Owner),
    };
    owner.is_some_and(is_sender)
}

pub fn seen(kind: &str, value: &str, origin: Origin) -> Option<Sighting> {
    ledger::sightings(kind, value).into_iter().find(|seen| seen.origin() == origin)
}
