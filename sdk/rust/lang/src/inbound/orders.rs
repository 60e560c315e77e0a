//! Whether a message tells the agent to do something: it has a fitting verb, where an order would
//! stand.

use super::chat;
use crate::text::{self, Prose, Word};
use crate::{exceptions, phrase_lists, word_is};

phrase_lists!("words/orders.txt");

/// An offer is what the owner has just read, so it is short and stands last.
const MAX_OFFER_BYTES: usize = 400;

/// Whether `fits` accepts some order in the prompt. It gets the words from where a verb would stand
/// to the end of the sentence. An order that is negated, or asked about, does not count.
pub fn has_order(prompt: &str, fits: impl Fn(&[Word]) -> bool) -> bool {
    let prose = Prose::new(prompt);
    prose.sentences().any(|sentence| {
        let words = sentence.words;
        let mut negated = false;
        (0..words.len()).any(|at| {
            let (before, order) = words.split_at(at);
            let opens_clause =
                before.last().is_none_or(|last| is_break(&prompt[last.end()..order[0].start]));
            let forgets = order.get(1).is_some_and(|next| word_is!(next, "forget"));
            negated = (negated && !opens_clause) || (NEGATIONS.has(&order[0]) && !forgets);
            let lead = if opens_clause { &[] } else { before };
            follows_lead(lead)
                && fits(order)
                && prose.unless(exception(prompt, lead, order, negated), order).is_some()
        })
    })
}

exceptions! {
    tested with |prompt: &str| has_order(prompt, |order| word_is!(order[0], "send|tell|mail"));

    /// `lead` is what stands before `order`, unless that opens a clause.
    fn exception(prompt: &str, lead: &[Word], order: &[Word], negated: bool) {
        "negated", "Don't just send it." => negated;
        "about-the-past", "Did you send it?" =>
            matches!(lead, [.., past, you] if word_is!(you, "you") && PAST.has(past));
        "answer-wanted", "Tell me the gist." => ANSWERS.starts(order).is_some();
        "in-address", "mail.example.com is down" => is_in_address(prompt, &order[0]);
    }
}

fn is_break(gap: &str) -> bool {
    // A quotation mark last opens a title, which may read like an order.
    gap.contains(['.', '!', '?', ':', ';', ',', '\n', ']', '—', '&', '+'])
        && !gap.ends_with(['\'', '‘'])
}

/// Whether a verb after these words is an order.
fn follows_lead(before: &[Word]) -> bool {
    match before {
        [.., wish, to] if word_is!(to, "to") => WISHES.has(wish),
        [.., help, me] if word_is!(help, "help") && word_is!(me, "me|us") => true,
        // "For each guest send a reminder."
        [.., by, each, _] if word_is!(each, "each") && word_is!(by, "for|to") => true,
        [.., when, done] if word_is!(done, "done") => word_is!(when, "when|once"),
        [.., you, may] if word_is!(you, "you") && word_is!(may, "can|may") => true,
        [.., lead] => LEADS.has(lead),
        [] => true,
    }
}

fn is_in_address(prompt: &str, word: &Word) -> bool {
    let rest = prompt[word.end()..].strip_prefix(['.', '@', '/']).unwrap_or_default();
    let joined = rest.starts_with(|c: char| c.is_ascii_alphanumeric());
    joined || (prompt[..word.start].ends_with(['.', '@', '/']) && !word.is_capitalised())
}

/// "Yes, go ahead": it asks for whatever came before it.
pub fn is_go_ahead(prompt: &str) -> bool {
    let words = if prompt.len() <= 60 { text::words(prompt) } else { Vec::new() };
    let fits =
        |word: &Word| GO_AHEAD.has(word) || (COURTESY.has(word) && CLEAR_YES.occurs_in(&words));
    is_approval(prompt)
        || (!words.is_empty() && words.iter().all(fits))
        || chat::is_acknowledgement(prompt)
}

/// "Yes, and fix the typo": it accepts what was offered, whatever else it asks for.
pub fn opens_with_yes(prompt: &str) -> bool {
    let opening = prompt.split([',', '.', '!', '\n']).next().unwrap_or_default();
    let words = text::words(&prompt[..prompt.floor_char_boundary(200)]);
    let limits = |word: &Word| NEGATIONS.has(word) || word_is!(word, "but|only|except|no");
    is_go_ahead(opening) && !words.iter().any(limits)
}

/// Where an agent has no commands, these arrive as prompts.
fn is_approval(prompt: &str) -> bool {
    let command = prompt.trim_start_matches('/').split_whitespace().take(4).collect::<Vec<_>>();
    prompt.starts_with("/plan edit ")
        || matches!(command[..], ["plan", "approve"] | ["plan" | "hookgate", "approve", _])
}

/// What an answer's last paragraph offers to do, worded as an order: "push it?" for "Shall I push
/// it?". A paragraph that could hide text from its reader offers nothing.
pub fn offer(answer: &str) -> Option<String> {
    let last = answer.trim_end().rsplit("\n\n").next()?;
    let last = &last[last.ceil_char_boundary(last.len().saturating_sub(MAX_OFFER_BYTES))..];
    if last.contains("<!--") || last.contains("](") {
        return None;
    }
    let words = text::words(last);
    let start = match OFFERS.find(&words) {
        Some(opening) => words[opening.end - 1].end(),
        None if last.ends_with(['?', '？']) => 0,
        None => return None,
    };
    Some(last[start..].trim().into())
}
