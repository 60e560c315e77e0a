//! What the owner has asked for in this turn, in their own words. Use
//! [`has_order`](crate::inbound::has_order) to look for a verb in it.
//!
//! A bare "yes" asks for what came before it: the earlier prompt, and what the last answer offered.
//! The ledger holds no answers, so a guard calls [`remember_offer`] in its `before_finalize`.

use crate::inbound::{self, Message};
use crate::ledger::{self, Prompt};
use crate::state::Scope;
use crate::{Role, agents};

/// How many prompts are read.
pub const RECENT: u32 = 12;
/// The key in the guard's session state.
const OFFER: &str = "offer";

/// Keeps what this answer offers to do, for the next turn.
pub fn remember_offer(answer: &str) {
    match inbound::offer(answer).zip(ledger::prompt()) {
        Some((offer, prompt)) => Scope::Session.set(OFFER, &(prompt.revision, offer)),
        None if stored_offer().is_some() => Scope::Session.remove(OFFER),
        None => {}
    }
}

fn stored_offer() -> Option<(u64, String)> {
    Scope::Session.get(OFFER)
}

/// The texts of the current request, newest first. Empty if its sender is not trusted.
pub fn current() -> Vec<String> {
    current_among(&ledger::session().last(RECENT).prompts(), |_| true, &[])
}

/// As [`current`], for a guard that has read the `recent` prompts already, passes over those for
/// which `counts` is false, or knows further `markers` that open third-party text.
pub fn current_among(
    recent: &[Prompt],
    counts: impl Fn(&Prompt) -> bool,
    markers: &[String],
) -> Vec<String> {
    // Runs overlap, so this run's prompt need not be the latest. A subagent uses the latest.
    let of_run = ledger::prompt();
    let before = of_run.as_ref().map_or(u64::MAX, |prompt| prompt.revision);
    let earlier = recent.iter().rev().filter(|prompt| prompt.revision < before);
    let prompts = of_run.iter().chain(earlier);
    let prompts = prompts.filter(|prompt| prompt.role() != Role::Agent && counts(prompt));
    let mut texts: Vec<String> = Vec::new();
    let mut goes_ahead = true;
    for prompt in prompts.take_while(|prompt| prompt.vouches()) {
        if texts.len() == 1 && (goes_ahead || inbound::opens_with_yes(&texts[0])) {
            let offer =
                stored_offer().filter(|(after, _)| (prompt.revision..before).contains(after));
            texts.extend(offer.map(|(_, offer)| offer));
        }
        if !goes_ahead {
            break;
        }
        let text = sender_words(&prompt.text, markers);
        goes_ahead = inbound::is_go_ahead(&text);
        texts.push(text);
    }
    texts
}

/// What opens third-party text in this prompt, and what closes it.
fn enclosures<'a>(
    prompt: &str,
    markers: &'a [String],
) -> impl Iterator<Item = (&'a str, Option<&'a str>)> {
    // A tag that starts with `<external` counts only if it is closed, since "fix the <externalDocs>
    // tag" just names one.
    let element = prompt.contains("</external").then_some(("<external", Some("</external")));
    let of_agents = agents::markers().external.iter();
    of_agents
        .map(|marker| (marker.open.as_str(), marker.close.as_deref()))
        .chain(element)
        .chain(markers.iter().map(|marker| (marker.as_str(), None)))
}

/// Whether the prompt holds text that its agent, or one of `markers`, marks as a third party's.
pub fn has_external_text(prompt: &str, markers: &[String]) -> bool {
    let openings = enclosures(prompt, markers).map(|(opening, _)| opening);
    openings
        .chain(agents::markers().history.iter().map(String::as_str))
        .any(|opening| prompt.contains(opening))
}

/// The prompt without its envelope, pasted blocks and third-party text. That text can forge a
/// closing marker, so everything from the first opening to the last closing is removed.
pub fn sender_words(prompt: &str, markers: &[String]) -> String {
    let spans = enclosures(prompt, markers).filter_map(|(opening, closing)| {
        let start = prompt.find(opening)?;
        let end = closing
            .and_then(|closing| Some(start + prompt[start..].rfind(closing)? + closing.len()));
        Some((start, end.unwrap_or(prompt.len())))
    });
    let message = match spans.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))) {
        Some((start, end)) => Message::new(&format!("{}\n{}", &prompt[..start], &prompt[end..])),
        None => Message::new(prompt),
    };
    message.text().into()
}
