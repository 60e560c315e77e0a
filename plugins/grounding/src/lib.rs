//! Flags a cited link, a quotation or a figure that nothing the agent read bears out.

mod bitmap;
mod figures;
mod hashes;
mod links;
mod memory;
mod quantity;
mod quotes;
mod stance;
#[cfg(test)]
mod tests;
mod turn;
mod wording;

use std::cell::LazyCell;
use std::ops::Range;

use hookgate_sdk::claims::{Flags, Policy};
use hookgate_sdk::{
    Delivery, Finding, Guard, Mode, Revision, Section, ToolCall, context, guard, log, settings,
};

use memory::Memory;
use turn::Turn;

const POLICY: Policy = Policy {
    note: "Not in what was read",
    instruction: "Your answer gives links, quotations or values that are in no prompt and no tool \
                  result. Check each against its source, or say that it is from memory:",
};
const LINK: &str = "unseen-link";
const QUOTE: &str = "misquote";
const VALUE: &str = "unbacked-value";

#[settings]
#[derive(Default)]
struct Grounding {
    /// Hosts whose links may be cited unseen, with their subdomains.
    known_hosts: Vec<String>,
    /// In `enforce`, whether a message that is still flagged is withheld.
    withhold: bool,
}

#[guard]
impl Guard for Grounding {
    const MODE: Mode = Mode::Annotate;
    const RULES: &[&str] = &[LINK, QUOTE, VALUE];

    fn check(&self) -> Result<(), String> {
        match self.known_hosts.iter().find(|host| !links::is_host(host)) {
            Some(host) => Err(format!("`known_hosts` holds names such as docs.rs, not {host:?}")),
            None => Ok(()),
        }
    }

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        Memory::keep_prompt(text);
        Vec::new()
    }

    fn context_file(&self, _name: &str, text: &str) -> Option<String> {
        Memory::keep_prompt(text);
        None
    }

    fn after_tool_call(&self, call: &ToolCall, status: &str, text: &str) -> Option<String> {
        Memory::keep_result(call, status, text);
        None
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        POLICY.revise(|| self.judge(text))
    }

    fn message_sending(&self, text: &str) -> Delivery {
        POLICY.deliver(&self.judge(text), self.withhold)
    }
}

impl Grounding {
    fn judge(&self, text: &str) -> Flags {
        let mut flags = Flags::default();
        if !context::run_known() {
            return flags;
        }
        let (memory, turn) = (LazyCell::new(Memory::load), Turn::load());
        let mut found: Vec<(Range<usize>, Finding)> = Vec::new();
        for link in links::cited(text) {
            let address = &text[link.clone()];
            if !links::is_on(address, &self.known_hosts) && !links::was_seen(address, &memory) {
                let finding = Finding::new(LINK, "No prompt or result held this link.");
                found.push((link, finding.fix("Open it first, or say that it is from memory.")));
            }
        }
        for quotation in quotes::attributed(text, &turn) {
            if !wording::was_read(&text[quotation.clone()], &memory) {
                let finding = Finding::new(QUOTE, "These words are in nothing that was read.");
                found.push((quotation, finding.fix("Quote the source, or drop the quotation marks.")));
            }
        }
        if turn.has_results() {
            for value in figures::unbacked(text, &turn, &memory).into_iter().chain(hashes::unbacked(text, &turn, &memory)) {
                let finding = Finding::new(VALUE, "No result bears this value out.");
                found.push((value, finding.fix("Give the tool's value, or show how this one follows.")));
            }
        }
        if !found.is_empty() && memory.has_gap() {
            log("Nothing was flagged, since a recent result was cut or lost.");
            return flags;
        }
        found.sort_by_key(|(place, _)| place.start);
        for (place, finding) in found {
            flags.raise_at(finding, text, place);
        }
        flags
    }
}
