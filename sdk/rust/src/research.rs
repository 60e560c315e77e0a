//! What the conversation has looked at, for a guard that judges claims. It builds on [`evidence`].

use crate::claims::{Citation, documents};
use crate::evidence::{self, Known, Sources};
use crate::{Access, ToolCall, context, ledger};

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

/// Whether the conversation bears out a cited source. In an unknown run, nothing disproves one.
pub fn confirms(citation: Citation) -> bool {
    !context::run_known()
        || match citation {
            Citation::Link(url) => was_seen(url),
            _ => from_web(Sources::any) != Known::No,
        }
}

/// Asks the searches and fetches of recent turns. With none in the ledger, the answer is no.
pub fn from_web(question: impl FnOnce(&Sources) -> Known) -> Known {
    let is_used = |tag| !ledger::session().tagged(tag).last(1).calls().is_empty();
    if is_used("search") || is_used("fetch") {
        question(&sources().only(evidence::is_web))
    } else {
        Known::No
    }
}

fn was_seen(url: &str) -> bool {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest).trim_end_matches('/');
    let is_fetch = |call: &ToolCall| {
        let mut urls = call.controls.iter().filter(|control| control.kind == "url");
        call.is_fetch() && urls.any(|control| page(&control.value) == page(address))
    };
    let fetches = ledger::session().tagged("fetch").calls();
    if let Some(fetch) = fetches.iter().rfind(|call| is_fetch(&call.facts)) {
        let is_recent = fetch.position > ledger::prompt().map_or(0, |prompt| prompt.revision);
        let has_page = Sources::since(0).only(is_fetch).any() != Known::No;
        if has_page || is_recent {
            return has_page;
        }
    }
    let spellings = [address.into(), page(address), format!("www.{}", page(address))];
    spellings.iter().any(|spelling| !ledger::sightings("url", spelling).is_empty())
        // The ledger lists no links from the workspace's own files.
        || sources().only(|call| !call.external).about(address) == Known::Yes
        || from_web(|web| web.about(address)) == Known::Unknown
}

/// An address without what makes no difference to the page.
fn page(address: &str) -> String {
    let address = address.split('#').next().unwrap_or_default().trim_end_matches('/');
    let (host, path) = address.split_at(address.find('/').unwrap_or(address.len()));
    host.to_lowercase().trim_start_matches("www.").to_owned() + path
}
