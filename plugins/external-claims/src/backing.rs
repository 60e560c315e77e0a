//! What can back a claim: a source near it, a search in the run, or the page being the product's own.

use std::cell::OnceCell;

use hookgate_sdk::claims::{Evidence, Support};
use hookgate_sdk::text::{self, LineKind};
use hookgate_sdk::{exceptions, ledger};

use crate::grammar::claim::{Claim, Shape};
use crate::{names, words};

/// Each part is read at the first claim, so a text with none costs nothing.
pub struct Backing<'a> {
    text: &'a str,
    support: Support<'a>,
    window: u32,
    run_evidence: bool,
    own_name: OnceCell<Option<String>>,
    lookups: OnceCell<String>,
}

impl<'a> Backing<'a> {
    pub fn new(text: &'a str, window: u32, patterns: &'a [String], run_evidence: bool) -> Self {
        let support = Support::new(text, Evidence::Source, patterns);
        let (own_name, lookups) = Default::default();
        Backing { text, support, window, run_evidence, own_name, lookups }
    }
}

exceptions! {
    tested with |reply: &str| {
        let mut fetch = hookgate_sdk::ToolCall::new("web_fetch", "send").tagged("fetch");
        fetch.hosts.push("www.figma.com".into());
        hookgate_sdk::testing::add_call(fetch, "ok");
        test_support::flags::<crate::ExternalClaims>(reply)
    };

    pub fn exception(backing: &Backing, claim: &Claim, line: u32) {
        let own_name = backing.own_name.get_or_init(|| own_name(backing.text));
        "own-page", "# Deno\nhttps://deno.example\n\n\n\n\n\n\nDeno cannot do this." =>
            own_name.as_ref().is_some_and(|own| {
                claim.names.iter().all(|name| mentions(&name.text.to_lowercase(), own))
            });
        "source-nearby", "Safari cannot do this. See https://example.com/limits" =>
            backing.support.near(line, backing.window);
        "researched", "Figma cannot do this." =>
            backing.run_evidence && is_researched(claim, backing.lookups.get_or_init(lookups));
    }
}

/// What a project's own page is about: its title, if a link on the page has it too.
/// Such a page is the source for what it says of that project.
fn own_name(text: &str) -> Option<String> {
    let mut prose = text::lines(text).filter(|line| line.kind == LineKind::Prose);
    let title =
        prose.find_map(|line| line.text.strip_prefix("# ").or(line.text.strip_prefix("<h1>")))?;
    let name = title.trim_start_matches("<code>").split(['–', '—', ':', '&', '[', '<']).next()?;
    let name = name.trim_matches(['`', '*', ' ']).to_lowercase();
    let mut links = text.split_whitespace().filter_map(|word| word.split_once("://"));
    let is_linked =
        links.any(|(_, link)| name.split(' ').all(|word| link.to_lowercase().contains(word)));
    (is_linked && !name.is_empty()).then_some(name)
}

/// The queries and URLs of this run's searches and fetches, in lower case.
fn lookups() -> String {
    let calls = ["search", "fetch"].into_iter().flat_map(|tag| ledger::run().tagged(tag).calls());
    let answered = calls.filter(|call| call.may_have_succeeded());
    answered
        .map(|call| format!("{} {}\n", call.summary, call.facts.hosts.join(" ")).to_lowercase())
        .collect()
}

fn is_researched(claim: &Claim, lookups: &str) -> bool {
    const MARKET: [&str; 6] =
        ["vendor", "competit", "alternatives", "comparison", "landscape", "market"];
    claim.names.iter().any(|name| {
        if claim.shape == Shape::Sweeping || words::is_rival(name.text) {
            return MARKET.iter().any(|word| lookups.contains(word));
        }
        let name = name.text.to_lowercase();
        mentions(lookups, &name)
            || name.split(' ').any(|word| !names::is_generic(word) && mentions(lookups, word))
    })
}

/// Whether `text` has this word. A host runs a name's words together, so there it may start one.
fn mentions(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        let is_host =
            after.trim_start_matches(char::is_alphanumeric).starts_with('.') && word.len() > 3;
        !before.ends_with(char::is_alphanumeric)
            && (is_host || !after.starts_with(char::is_alphabetic))
    })
}
