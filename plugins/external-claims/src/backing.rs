//! What can back a claim: a source near it, what the conversation has read, or the page being the
//! product's own.

use std::cell::{LazyCell, OnceCell};

use hookgate_sdk::claims::{Citation, Evidence, Support};
use hookgate_sdk::evidence::{self, Known, Sources};
use hookgate_sdk::exceptions::Exception;
use hookgate_sdk::ledger::{self, Call, Prompt};
use hookgate_sdk::research::{self, Research};
use hookgate_sdk::text::{self, LineKind};
use hookgate_sdk::{context, exceptions};

use crate::matter::Matter;
use crate::{ExternalClaims, names, usage};

/// Each part is read at the first claim, so a text with none costs nothing.
pub struct Backing<'a> {
    text: &'a str,
    support: Support<'a>,
    window: u32,
    pub run_evidence: bool,
    own_name: OnceCell<Option<String>>,
    pub research: &'a Research,
    /// This turn's results that a figure may be worked out from.
    pub data: LazyCell<Sources>,
    pub prompts: LazyCell<Vec<Prompt>>,
    /// Whether a recent result passed while the guard was off or paused.
    has_missed: LazyCell<bool>,
    code: OnceCell<Sources>,
    products: LazyCell<Vec<String>>,
}

impl<'a> Backing<'a> {
    pub fn new(text: &'a str, guard: &'a ExternalClaims, research: &'a Research) -> Self {
        // To say that one searched adds nothing where the results themselves are read.
        let reads_results = guard.run_evidence && context::run_known();
        let support = Support::new(text, Evidence::Source, &guard.source_patterns).confirmed_by(
            move |citation| {
                !(reads_results && citation == Citation::Search) && research.confirms(citation)
            },
        );
        Backing {
            text,
            support,
            window: guard.window,
            run_evidence: guard.run_evidence,
            own_name: OnceCell::new(),
            research,
            data: LazyCell::new(|| Sources::recent(1).only(|call| !evidence::is_web(call))),
            prompts: LazyCell::new(|| ledger::session().last(research::TURNS).prompts()),
            has_missed: LazyCell::new(has_missed_a_result),
            code: OnceCell::new(),
            products: LazyCell::new(usage::recorded),
        }
    }

    pub fn has_source_near(&self, line: u32) -> bool {
        self.support.near(line, self.window)
    }

    /// Whether a result was about this product and this matter.
    fn has_researched(&self, name: &str, matter: &Matter) -> bool {
        let own_words: Vec<_> = name.split(' ').filter(|word| !names::is_generic(word)).collect();
        let short = if own_words.is_empty() { name.into() } else { own_words.join(" ") };
        let others = matter.names.iter().filter(|other| **other != name);
        let topics: Vec<&str> = matter.topics.iter().chain(others).copied().collect();
        let has_sources = self.research.all().any() == Known::Yes;
        if has_sources
            && matter.is_denial
            && self.research.only_affirms(&short, &matter.topics.join(" "))
        {
            return false;
        }
        let holds = |words: &str| {
            has_sources && self.research.all().about(&format!("{short} {words}")) == Known::Yes
        };
        // One word of many is a coincidence.
        let is_on_topic = match topics.len() {
            0 => self.answer(|_| true, name) == Known::Yes,
            1 | 2 => topics.iter().any(|topic| holds(topic)),
            _ => topics.iter().enumerate().any(|(at, first)| {
                holds(first)
                    && topics[at + 1..].iter().any(|next| holds(&format!("{first} {next}")))
            }),
        };
        let asks_matter =
            |call: &Call| asks(call, &short) && topics.iter().any(|topic| asks(call, topic));
        is_on_topic
            // A search for the very matter may name it in other words.
            || topics.iter().any(|topic| self.answer(asks_matter, &format!("{short} {topic}")) != Known::No)
            // Where a result was cut or withheld, the query has to do.
            || self.answer(|call| asks(call, name), &short) == Known::Unknown
            || self.has_read_site_of(&short)
    }

    /// Whether a search or fetch of this kind found these words.
    fn answer(&self, is_wanted: impl Fn(&Call) -> bool, words: &str) -> Known {
        self.research.web(is_wanted, |web| web.about(words))
    }

    /// A vendor's own pages show what it lacks by not mentioning it.
    fn has_read_site_of(&self, name: &str) -> bool {
        let name = name.replace(' ', "");
        let is_site = |call: &Call| call.facts.hosts.iter().any(|host| mentions(host, &name));
        self.answer(is_site, "") != Known::No
    }

    fn has_surveyed_market(&self) -> bool {
        const MARKET: [&str; 6] =
            ["vendor", "competit", "alternatives", "comparison", "landscape", "market"];
        let is_survey = |call: &Call| {
            let query = call.summary.to_lowercase();
            MARKET.iter().any(|word| query.contains(word))
        };
        self.answer(is_survey, "") != Known::No
    }

    fn is_researched(&self, matter: &Matter) -> bool {
        matter.names.iter().any(|name| self.has_researched(name, matter))
            || (matter.names.is_empty() && self.has_surveyed_market())
    }

    fn code(&self) -> &Sources {
        self.code.get_or_init(|| self.research.all().clone().only(usage::shows_code))
    }

    fn works_with(&self, name: &str) -> bool {
        let mut listed = name.split(' ').filter_map(|word| names::listed(word, true)).peekable();
        if listed.peek().is_some() {
            // In a path, a name's words run together.
            listed.all(|product| self.products.contains(&product))
                || (name.contains(' ') && self.code().about(&name.replace(' ', "")) == Known::Yes)
        } else {
            self.code().about(name) == Known::Yes
        }
    }
}

exceptions! {
    tested with |reply: &str| {
        let fetch = hookgate_sdk::ToolCall::new("web_fetch", "send").tagged("fetch");
        test_support::ran::<crate::ExternalClaims>(&fetch, "Figma needs a connection.");
        let read = hookgate_sdk::ToolCall::new("read", "read").tagged("file-read");
        test_support::ran::<crate::ExternalClaims>(&read, "import redis");
        test_support::flags::<crate::ExternalClaims>(reply)
    };

    fn backed(backing: &Backing, matter: &Matter) {
        let own_name = backing.own_name.get_or_init(|| own_name(backing.text));
        "own-page", "# Deno\nhttps://deno.example\n\n\n\n\n\n\nDeno cannot do this." =>
            own_name.as_ref().is_some_and(|own| {
                !matter.names.is_empty()
                    && matter.names.iter().all(|name| mentions(&name.to_lowercase(), own))
            });
        "source-nearby", "Safari cannot do this. Source: the WebKit blog." =>
            matter.lines.iter().any(|line| backing.has_source_near(*line));
        "worked-with", "Redis cannot do this." => backing.run_evidence
            && !matter.is_commercial
            && matter.names.iter().all(|name| backing.works_with(name));
        "researched", "Figma cannot do this." =>
            backing.run_evidence && backing.is_researched(matter);
    }
}

exceptions! {
    tested with |reply: &str| {
        hookgate_sdk::testing::add_call(hookgate_sdk::ToolCall::new("read", "read"), "ok");
        test_support::flags::<crate::ExternalClaims>(reply)
    };

    pub fn missed(backing: &Backing) {
        "result-missed", "Figma cannot do this." => backing.run_evidence && *backing.has_missed;
    }
}

/// Why a claim needs no flag.
pub fn exception(backing: &Backing, matter: &Matter) -> Option<Exception> {
    backed(backing, matter).or_else(|| missed(backing))
}

fn has_missed_a_result() -> bool {
    evidence::last_missed().is_some_and(|position| {
        ledger::session().after(position).last(research::TURNS).prompts().len()
            < research::TURNS as usize
    })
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

/// Whether the call's query or address has all these words.
fn asks(call: &Call, words: &str) -> bool {
    let query = call.summary.to_lowercase();
    words.split(' ').all(|word| mentions(&query, word))
}

/// Whether `text`, which is in lower case, has this word. A host runs a name's words together, so
/// there it may start one.
fn mentions(text: &str, word: &str) -> bool {
    text.match_indices(&word.to_lowercase()).any(|(at, word)| {
        let (before, after) = (&text[..at], &text[at + word.len()..]);
        let is_host =
            after.trim_start_matches(char::is_alphanumeric).starts_with('.') && word.len() > 3;
        !before.ends_with(char::is_alphanumeric)
            && (is_host || !after.starts_with(char::is_alphabetic))
    })
}
