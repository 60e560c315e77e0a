//! Whether the conversation holds third-party text, and since when.
//!
//! The ledger is folded into session state behind a cursor. So an event costs the same however long
//! the session is, taint outlives the ledger's entries, and no after-event is needed.

use hookgate_sdk::context::Trigger;
use hookgate_sdk::ledger::{self, Approval, Call, Prompt};
use hookgate_sdk::state::{self, Scope};
use hookgate_sdk::{Access, PathUse, Role, Status, ToolCall, context, request};
use serde::{Deserialize, Serialize};

use crate::balanced::{self, Sight, Watch};
use crate::permits::Permits;
use crate::question::shorten;
use crate::settings::{Policy, Settings};
use crate::{approvals, glob, inputs, notes, paths};

const MAX_TRUSTED: usize = 100;
const MAX_SOURCE: usize = 120;
/// The ledger keeps only the two ends of a prompt this long.
const LONG_PROMPT_BYTES: usize = 64_000;
/// The ledger revisions of the prompts that named colleagues wrote.
const PRACTITIONER_PROMPTS: &str = "mode-classifier.practitioner_prompts";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// Where the first external content came from.
    pub taint: Option<String>,
    /// The ledger has been read up to this revision.
    cursor: u64,
    /// The cursor when the owner last cleared the taint.
    cleared: u64,
    trusted_hosts: Vec<String>,
    /// The revision of the latest prompt that held more than its sender's words. The host's
    /// sightings do not tell the two apart, so those from prompts up to this one vouch for nothing.
    pub last_mixed: u64,
    /// The revisions of recent prompts that vouch for nothing, whatever their role.
    #[serde(rename = "mute")]
    pub untrusted_prompts: Vec<u64>,
    /// Where the last external content came from.
    pub latest_source: Option<String>,
    /// The revision and source of the latest prompt from somebody else. It taints at the next event,
    /// unless a later guard has said by then that a practitioner wrote it.
    unsettled: Option<(u64, String)>,
    /// Whether the gate has judged a call whose ledger entry it has yet to read.
    pub awaits_entry: bool,
    /// Whether `watch` has followed the whole conversation.
    is_watched: bool,
    pub watch: Watch,
    pub permits: Permits,
}

impl Session {
    /// Catches up with the ledger, applies `change`, and saves.
    pub fn update<T>(settings: &Settings, change: impl FnOnce(&mut Session) -> T) -> T {
        Session::update_at(settings, None, change)
    }

    /// Reads the prompt that is arriving.
    pub fn receive_prompt(settings: &Settings, text: &str) {
        let arriving = ledger::prompt().map(|prompt| prompt.revision);
        Session::update_at(settings, arriving, |session| {
            session.read_arriving_prompt(settings, text);
            if session.is_watched {
                session.watch.read_prompt();
            }
        });
    }

    fn update_at<T>(
        settings: &Settings,
        arriving: Option<u64>,
        change: impl FnOnce(&mut Session) -> T,
    ) -> T {
        let saved: Session = Scope::Session.get("session").unwrap_or_default();
        let mut session = saved.clone();
        session.is_watched = settings.policy == Policy::Balanced;
        if session.is_watched && !saved.is_watched && saved.cursor > 0 {
            session.watch.assume_the_worst(saved.taint.is_some());
        }
        session.permits.drop_revoked();
        session.catch_up(settings, arriving);
        let result = change(&mut session);
        if session != saved {
            Scope::Session.set("session", &session);
        }
        if session.fact() != saved.fact() {
            Scope::Session.publish("taint", &session.fact());
        }
        result
    }

    /// Other guards are told of an unsettled prompt at once, since the next event may be theirs alone.
    fn fact(&self) -> Option<&String> {
        self.taint.as_ref().or(self.unsettled.as_ref().map(|(_, source)| source))
    }

    fn settle_prompt(&mut self) {
        if let Some((revision, source)) = self.unsettled.take()
            && !state::fact(PRACTITIONER_PROMPTS)
                .is_some_and(|all: Vec<u64>| all.contains(&revision))
        {
            self.taint_by(source);
        }
    }

    fn catch_up(&mut self, settings: &Settings, arriving: Option<u64>) {
        let start = self.cursor;
        let horizon = ledger::horizon();
        if horizon > start {
            self.taint_by("history that expired before the gate read it".into());
            self.watch.assume_the_worst(true);
            self.cursor = horizon;
            self.last_mixed = horizon;
        }
        let prompts = |after| ledger::session().after(after).prompts();
        let last_prompt = read_pages(start, prompts, |prompt| self.read_prompt(settings, prompt));
        let calls = |after| ledger::session().after(after).calls();
        if self.unsettled.as_ref().map(|(revision, _)| *revision) != arriving {
            self.settle_prompt();
        }
        let last_call = read_pages(start, calls, |call| self.read_call(settings, call, start));
        self.cursor = self.cursor.max(last_prompt).max(last_call);
        self.awaits_entry = false;
        self.permits.drop_unplaced();
    }

    fn read_prompt(&mut self, settings: &Settings, prompt: &Prompt) -> u64 {
        if prompt.role() == Role::Other {
            let sender = prompt.sender.as_deref().unwrap_or("somebody else");
            self.settle_prompt();
            let source = shorten(&format!("a message from {sender}"), MAX_SOURCE);
            match settings.practitioners_taint {
                true => self.taint_by(source),
                false => self.unsettled = Some((prompt.revision, source)),
            }
        }
        if request::has_external_text(&prompt.text, &settings.external_markers) {
            self.taint_by("external text inside a prompt".into());
        }
        if prompt.vouches() && is_mixed(settings, &prompt.text) {
            self.last_mixed = prompt.revision;
        }
        prompt.revision
    }

    /// Handles what only the event shows and the ledger does not: that a guard wrote the prompt
    /// from the model's words, or that it has external text whose markers the ledger may have cut
    /// out.
    fn read_arriving_prompt(&mut self, settings: &Settings, text: &str) {
        let cut = text.len() > LONG_PROMPT_BYTES
            && request::has_external_text(text, &settings.external_markers);
        if cut {
            self.taint_by("external text inside a prompt".into());
        }
        if (cut || context::started_by() == Trigger::Resume)
            && let Some(prompt) = ledger::prompt()
            && !self.untrusted_prompts.contains(&prompt.revision)
        {
            self.last_mixed = self.last_mixed.max(prompt.revision);
            self.untrusted_prompts.push(prompt.revision);
            self.untrusted_prompts
                .drain(..self.untrusted_prompts.len().saturating_sub(request::RECENT as usize));
        }
    }

    /// `start` is the cursor before this event.
    fn read_call(&mut self, settings: &Settings, call: &Call, start: u64) -> u64 {
        notes::unmark_if_denied(call);
        let sight = match call.position > start {
            true if std::mem::take(&mut self.awaits_entry) => Sight::Judged,
            true => Sight::Missed,
            false => Sight::Again,
        };
        self.permits.read_call(call, sight == Sight::Judged);
        if self.is_watched {
            self.watch.read_call(settings, call, sight, self.taint.is_some());
        }
        // A result that arrives after a clear is new content.
        let is_new = call.position > self.cleared || call.status() != Status::Pending;
        let ran = call.may_have_run() && call.approval() != Some(Approval::Refused);
        if (self.taint.is_none() || call.facts.external)
            && is_new
            && ran
            && let Some(source) = self.source(settings, call)
        {
            self.taint_by(source);
        }
        // The gate may have been paused or off when this call was judged.
        if self.taint.is_some() && is_new && ran {
            notes::mark(settings, &call.facts);
        }
        if call.approval() == Some(Approval::Session) {
            approvals::remember_kind(&call.facts);
        }
        call.revision
    }

    /// The external content that a call brings in, if any.
    fn source(&self, settings: &Settings, entry: &Call) -> Option<String> {
        let call = &entry.facts;
        if call.external && !self.reads_only_trusted_hosts(settings, call) {
            let host = call.hosts.iter().find(|host| !self.trusts(settings, host)).cloned();
            let client = call.segments.iter().find(|segment| segment.has_tag("network"));
            let detail = host.or_else(|| Some(client?.argv.get(..2)?.join(" ")));
            return Some(
                detail.map_or(call.tool.clone(), |detail| format!("{} ({detail})", call.tool)),
            );
        }
        let inputs = inputs::files(entry);
        match untrusted_file(settings, call, &inputs) {
            Some(file) => Some(format!("{} ({file})", call.tool)),
            None => notes::marked_read(settings, call, &inputs).map(|note| notes::source(&note)),
        }
    }

    /// Whether all that the call fetches comes from trusted hosts. If a shell call has several
    /// network commands, each must be a fetch, since only those show where they connect.
    fn reads_only_trusted_hosts(&self, settings: &Settings, call: &ToolCall) -> bool {
        let is_own = |host: &str| settings.policy == Policy::Balanced && balanced::is_local(host);
        // A local server takes any request, and code that talks to one is the project's own.
        if !call.hosts.is_empty()
            && call.hosts.iter().all(|host| is_own(host))
            && !call.segments.is_empty()
        {
            let mut online = call.segments.iter().filter(|segment| segment.has_tag("network"));
            let names_it =
                |word: &String| call.hosts.iter().any(|host| word.contains(host.as_str()));
            return online.all(|segment| segment.argv.iter().any(names_it))
                && !call.has_tag("unparsed");
        }
        let online = call.segments.iter().filter(|segment| segment.has_tag("network"));
        let known =
            online.clone().count() < 2 || online.clone().all(|segment| segment.has_tag("fetch"));
        known
            && !call.hosts.is_empty()
            && !call.has_tag("unparsed")
            // The result need not come from a URL that merely stands in some argument.
            && !call.has_tag("unlisted-target")
            && call.hosts.iter().all(|host| self.trusts(settings, host) || is_own(host))
    }

    pub fn trusts(&self, settings: &Settings, host: &str) -> bool {
        settings
            .trusted_hosts
            .iter()
            .chain(&self.trusted_hosts)
            .any(|pattern| glob::host(pattern, host))
    }

    pub fn taint_by(&mut self, source: String) {
        let source = shorten(&source, MAX_SOURCE);
        self.taint.get_or_insert_with(|| source.clone());
        self.latest_source = Some(source);
    }

    pub fn clear(&mut self) -> String {
        self.cleared = self.cursor;
        self.watch.clear();
        match self.taint.take() {
            Some(source) => format!(
                "Cleared. What came from {source} is still in the conversation, \
                 and now counts as yours."
            ),
            None => "This conversation holds no external content.".into(),
        }
    }

    pub fn trust(&mut self, argument: &str) -> String {
        let site = argument.trim().trim_start_matches("https://").trim_start_matches("http://");
        let host = site.trim_end_matches(['/', '.']).to_ascii_lowercase();
        if !glob::is_host_pattern(&host) || host.len() > 253 {
            return "Give one host, such as `docs.example.com` or `*.example.com`.".into();
        }
        if !self.trusted_hosts.contains(&host) {
            if self.trusted_hosts.len() == MAX_TRUSTED {
                return "This conversation trusts too many hosts: use `trusted_hosts`.".into();
            }
            self.trusted_hosts.push(host.clone());
        }
        format!("{host} is trusted in this conversation. To keep that, add it to `trusted_hosts`.")
    }

    pub fn status(&self) -> String {
        let mut status = match &self.taint {
            Some(source) => format!("External content: from {source}."),
            None => "External content: none.".into(),
        };
        let private = Vec::from_iter(self.watch.private.iter().map(|own| own.what.as_str()));
        if !private.is_empty() {
            status += &format!(" Private, and read here: {}.", private.join(", "));
        }
        if !self.trusted_hosts.is_empty() {
            status += &format!(" Trusted here: {}.", self.trusted_hosts.join(", "));
        }
        match notes::count() {
            0 => status,
            count => format!("{status} Memory notes written after external content: {count}."),
        }
    }
}

/// Whether the prompt may hold a URL or an address outside its sender's own words. Either has a
/// dot, so counting dots is enough.
fn is_mixed(settings: &Settings, prompt: &str) -> bool {
    let own = || request::sender_words(prompt, &settings.external_markers);
    prompt.contains('.') && own().matches('.').count() != prompt.matches('.').count()
}

fn untrusted_file<'a>(
    settings: &Settings,
    call: &'a ToolCall,
    inputs: &'a [String],
) -> Option<&'a String> {
    // A listing shows only file names. Those are third-party text only in a download folder.
    let moves = call.segments.iter().any(|segment| segment.has_tag("move"));
    let taints = |file: &&PathUse| match file.access() {
        Access::Read if !inputs::is_only_listed(call, &file.path) => {
            paths::is_untrusted(settings, &file.path)
        }
        // Moving a download taints too, since afterwards its path no longer shows what it is.
        access => {
            (access == Access::Read || moves && access == Access::Delete)
                && paths::is_received(settings, &file.path)
        }
    };
    let named = call.paths.iter().find(taints).map(|file| &file.path);
    named.or_else(|| inputs.iter().find(|file| paths::is_untrusted(settings, file)))
}

/// Reads every entry after `cursor`, and returns the last revision that `read` gave.
fn read_pages<T>(
    mut cursor: u64,
    page: impl Fn(u64) -> Vec<T>,
    mut read: impl FnMut(&T) -> u64,
) -> u64 {
    loop {
        let entries = page(cursor);
        cursor = entries.iter().map(&mut read).fold(cursor, u64::max);
        if entries.len() < ledger::PAGE as usize {
            return cursor;
        }
    }
}
