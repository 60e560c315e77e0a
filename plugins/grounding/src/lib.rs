//! Flags a cited link, a quotation or a figure that nothing the agent read bears out.

mod addresses;
mod arithmetic;
mod bitmap;
mod figures;
mod gaps;
mod genre;
mod hashes;
mod links;
mod memory;
mod quantity;
mod quotes;
mod readings;
mod stance;
#[cfg(test)]
mod tests;
mod turn;
mod versions;
mod wording;

use std::cell::LazyCell;

use hookgate_sdk::claims::{Flags, Judge, Policy};
use hookgate_sdk::{
    Delivery, Finding, Guard, Mode, Revision, Section, ToolCall, context, evidence, guard, log,
    settings,
};

use gaps::Kind;
use memory::Memory;
use turn::Turn;

const LINK: &str = "unseen-link";
const QUOTE: &str = "misquote";
const VALUE: &str = "unbacked-value";

#[settings]
struct Grounding {
    /// Hosts whose links may be cited unseen, with their subdomains.
    known_hosts: Vec<String>,
    /// Whether the documents that the agent writes are checked too.
    documents: bool,
    /// In `enforce`, whether a message that is still flagged is withheld.
    withhold: bool,
}

impl Default for Grounding {
    fn default() -> Self {
        Self { known_hosts: Vec::new(), documents: true, withhold: false }
    }
}

#[guard]
impl Guard for Grounding {
    const MODE: Mode = Mode::Annotate;
    const RULES: &[&str] = &[LINK, QUOTE, VALUE];

    fn check(&self) -> Result<(), String> {
        match self.known_hosts.iter().find(|host| !addresses::is_host(host)) {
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
        evidence::follow();
        // A document must not vouch for itself.
        if self.documents {
            self.check_documents(call, status);
        }
        Memory::keep_result(call, status, text);
        None
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        self.revise(text)
    }

    fn message_sending(&self, text: &str) -> Delivery {
        self.deliver(text, self.withhold)
    }
}

impl Judge for Grounding {
    const POLICY: Policy = Policy {
        note: "Not in what was read",
        instruction: "Your answer gives links, quotations or values that are in no prompt and no tool \
                  result. Check each against its source, or say that it is from memory:",
    };

    fn judge(&self, text: &str, flags: &mut Flags) {
        if !context::run_known() {
            return;
        }
        let memory: LazyCell<Memory> = LazyCell::new(Memory::load);
        let turn = Turn::load();
        let gaps = LazyCell::new(|| memory.gaps.recent());
        let (mut found, mut excused) = (Vec::new(), 0);
        let mut add = |place, kinds: &[Kind]| match kinds.iter().any(|kind| gaps.contains(kind)) {
            true => excused += 1,
            false => found.push((place, finding(kinds[0]))),
        };
        for place in links::cited(text, &turn) {
            let link = &text[place.clone()];
            if !addresses::is_on(link, &self.known_hosts) && !addresses::was_seen(link, &memory) {
                add(place, &[Kind::Link]);
            }
        }
        for place in quotes::attributed(text, &turn) {
            if !wording::was_read(&text[place.clone()], &memory, turn.has_external) {
                add(place, &[Kind::Phrase]);
            }
        }
        for (place, hiding_places) in figures::unbacked(text, &turn, &memory) {
            add(place, &hiding_places);
        }
        for place in versions::unbacked(text, &turn, &memory) {
            // Any cut, even one in code, hides phrases, and can hide a version.
            add(place, &[Kind::AnyFigure, Kind::Hash, Kind::Phrase]);
        }
        for place in hashes::unbacked(text, &turn, &memory) {
            let is_new = hashes::is_of_new_commit(text, place.start);
            add(place, &[if is_new { Kind::Measurement } else { Kind::Hash }]);
        }
        if excused > 0 {
            log(&format!("{excused} not flagged, since a recent result was cut or lost"));
        }
        found.sort_by_key(|(place, _)| place.start);
        let (mut line, mut counted) = (1, 0);
        for (place, finding) in found {
            line += text[counted..place.start].matches('\n').count() as u32;
            counted = place.start;
            flags.add(finding.line(line).excerpt(&text[place]));
        }
    }
}

fn finding(kind: Kind) -> Finding {
    match kind {
        Kind::Link => Finding::new(LINK, "No prompt or result held this link.")
            .fix("Open it first, or say that it is from memory."),
        Kind::Phrase => Finding::new(QUOTE, "These words are in nothing that was read.")
            .fix("Quote the source, or drop the quotation marks."),
        _ => Finding::new(VALUE, "No result bears this value out.")
            .fix("Give the tool's value, or show how this one follows."),
    }
}
