//! What the conversation has looked at, for a guard that judges claims. It builds on [`evidence`].

use std::cell::{LazyCell, OnceCell};

use crate::claims::{Citation, documents};
use crate::evidence::{self, Known, Sources};
use crate::ledger::{self, Call};
use crate::{Access, ToolCall, context};

/// For how many turns a result backs a claim.
pub const TURNS: u32 = 10;

/// For `after_tool_call`: keeps a digest of the result, unless it is the agent's own prose.
pub fn record(call: &ToolCall, status: &str, text: &str) {
    if !is_edit(call) {
        evidence::record(call, status, if reads_own_prose(call) { "" } else { text });
    }
}

/// The results of recent turns.
pub fn sources() -> Sources {
    Sources::recent(TURNS).only(|call| !is_edit(call))
}

/// An editing tool's result only repeats what the agent wrote.
fn is_edit(call: &ToolCall) -> bool {
    call.has_tag("file-edit") && !call.has_tag("shell")
}

fn reads_own_prose(call: &ToolCall) -> bool {
    let mut prose = call.paths.iter().filter(|file| documents::is_prose(&file.path));
    prose.any(|read| {
        let calls = ledger::session().calls();
        let mut files = calls.iter().flat_map(|call| &call.facts.paths);
        files.any(|file| file.path == read.path && file.access() == Access::Write)
    })
}

/// The sources of one event. Each part is read once, when it is first needed.
#[derive(Debug)]
pub struct Research {
    all: LazyCell<Sources>,
    web: OnceCell<Sources>,
    local: OnceCell<Sources>,
    lookups: LazyCell<Vec<Call>>,
}

impl Default for Research {
    fn default() -> Self {
        Research {
            all: LazyCell::new(sources),
            web: OnceCell::new(),
            local: OnceCell::new(),
            lookups: LazyCell::new(|| {
                let calls =
                    ["search", "fetch"].map(|tag| ledger::session().tagged(tag).last(64).calls());
                calls.into_iter().flatten().collect()
            }),
        }
    }
}

impl Research {
    /// As [`sources`].
    pub fn all(&self) -> &Sources {
        &self.all
    }

    fn all_web(&self) -> &Sources {
        self.web.get_or_init(|| self.all().clone().only(evidence::is_web))
    }

    fn local(&self) -> &Sources {
        self.local.get_or_init(|| self.all().clone().only(|call| !call.external))
    }

    /// Puts a question to the searches and fetches of one kind. With none, the answer is no.
    pub fn web(
        &self,
        is_wanted: impl Fn(&Call) -> bool,
        question: impl FnOnce(&Sources) -> Known,
    ) -> Known {
        let lookups = self.lookups.iter().filter(|call| call.may_have_succeeded());
        match lookups.clone().filter(|call| is_wanted(call)).count() {
            0 => Known::No,
            count if count == lookups.count() => question(self.all_web()),
            _ => question(&self.all_web().clone().only_entries(is_wanted)),
        }
    }

    /// As [`Sources::only_affirm`], for the searches and fetches.
    pub fn only_affirms(&self, name: &str, matter: &str) -> bool {
        self.all_web().only_affirm(name, matter)
    }

    /// Whether the conversation bears out a cited source. In an unknown run, nothing disproves one.
    pub fn confirms(&self, citation: Citation) -> bool {
        !context::run_known()
            || match citation {
                Citation::Link(url) => self.has_seen(url),
                _ => self.web(|_| true, Sources::any) != Known::No,
            }
    }

    fn has_seen(&self, url: &str) -> bool {
        let address = url.split_once("://").map_or(url, |(_, rest)| rest).trim_end_matches('/');
        let wanted = page(address);
        let is_fetch = |call: &Call| {
            let mut urls = call.facts.controls.iter().filter(|control| control.kind == "url");
            call.facts.is_fetch() && urls.any(|control| page(&control.value) == wanted)
        };
        if let Some(fetch) = self.lookups.iter().rfind(|call| is_fetch(call)) {
            let is_old = || fetch.position < ledger::prompt().map_or(0, |prompt| prompt.revision);
            return self.web(is_fetch, Sources::any) != Known::No
                || (fetch.succeeded() && is_old());
        }
        let spellings = [address, &wanted, &format!("www.{wanted}")];
        spellings.iter().any(|spelling| !ledger::sightings("url", spelling).is_empty())
            // The ledger lists no links from the workspace's own files.
            || self.local().about(address) == Known::Yes
            || self.web(|_| true, |web| web.about(address)) == Known::Unknown
    }
}

/// An address without what makes no difference to the page.
fn page(address: &str) -> String {
    let address = address.split('#').next().unwrap_or_default().trim_end_matches('/');
    let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
    host.to_lowercase().trim_start_matches("www.").to_owned() + path
}
