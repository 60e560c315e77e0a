//! Whether a prompt asks for a kind of effect: it has a fitting verb, where a request would stand.

use hookgate_sdk::text::{self, Phrases, Prose, Word, phrase_at};
use hookgate_sdk::{exceptions, phrase_lists, word_is};

use crate::settings::Settings;
use crate::{addressee, comment};

phrase_lists!("words/intent.txt");
phrase_lists!("words/verbs.txt");

pub fn is_requested(settings: &Settings, intent: &str, prompt: &str) -> bool {
    let added = settings.intents.get(intent).map_or(&[][..], Vec::as_slice);
    let starts_with_verb = |words: &[Word]| {
        let is_built_in = match (intent, verbs(intent)) {
            ("comment", _) => comment::is_requested(words),
            ("message" | "draft", Some(own)) => own.starts(words).is_some(),
            // "Add a comment" asks for that alone, though "add" asks for much else.
            (_, Some(own)) => own.starts(words).is_some() && !comment::is_requested(words),
            (_, None) => phrase_at(intent, words).is_some(),
        };
        is_built_in || added.iter().any(|verb| phrase_at(verb, words).is_some())
    };
    let prose = Prose::new(prompt);
    prose.sentences().any(|sentence| {
        let words = sentence.words;
        let mut negated = false;
        (0..words.len()).any(|at| {
            let (before, request) = words.split_at(at);
            let opens_clause =
                before.last().is_none_or(|last| is_break(&prompt[last.end()..request[0].start]));
            let forgets = request.get(1).is_some_and(|next| word_is!(next, "forget"));
            negated = (negated && !opens_clause) || (NEGATIONS.has(&request[0]) && !forgets);
            let lead = if opens_clause { &[] } else { before };
            follows_lead(lead)
                && (starts_with_verb(request)
                    || (intent == "message" && addressee::asks_for_message(prompt, request)))
                && prose.unless(exception(prompt, lead, request, negated), request).is_some()
        })
    })
}

/// An intent with no list has its own name for a verb.
fn verbs(intent: &str) -> Option<&'static Phrases> {
    Some(match intent {
        "message" => &MESSAGE,
        "publish" => &PUBLISH,
        "draft" => &DRAFT,
        "calendar" => &CALENDAR,
        "invite" => &INVITE,
        "write" => &WRITE,
        "update" => &UPDATE,
        "share" => &SHARE,
        "delete" => &DELETE,
        "pay" => &PAY,
        "commit" => &COMMIT,
        "book" => &BOOK,
        _ => return None,
    })
}

exceptions! {
    tested with |prompt: &str| is_requested(&Settings::default(), "message", prompt);

    /// `lead` is what stands before `request`, unless that opens a clause.
    fn exception(prompt: &str, lead: &[Word], request: &[Word], negated: bool) {
        "negated", "Don't just send it." => negated;
        "about-the-past", "Did you send it?" =>
            matches!(lead, [.., past, you] if word_is!(you, "you") && PAST.has(past));
        "answer-wanted", "Tell me the gist." => ANSWERS.starts(request).is_some();
        "in-address", "mail.example.com is down" => is_in_address(prompt, &request[0]);
    }
}

fn is_break(gap: &str) -> bool {
    // A quotation mark last opens a title, which may read like an order.
    gap.contains(['.', '!', '?', ':', ';', ',', '\n', ']', '—']) && !gap.ends_with(['\'', '‘'])
}

/// Whether a verb after these words is a request.
fn follows_lead(before: &[Word]) -> bool {
    match before {
        [.., wish, to] if word_is!(to, "to") => WISHES.has(wish),
        [.., help, me] if word_is!(help, "help") && word_is!(me, "me|us") => true,
        // "For each guest send a reminder."
        [.., by, each, _] if word_is!(each, "each") && word_is!(by, "for|to") => true,
        [.., when, done] if word_is!(done, "done") => word_is!(when, "when|once"),
        [.., lead] => LEADS.has(lead),
        [] => true,
    }
}

fn is_in_address(prompt: &str, word: &Word) -> bool {
    let rest = prompt[word.end()..].strip_prefix(['.', '@', '/']).unwrap_or_default();
    let joined = rest.starts_with(|c: char| c.is_ascii_alphanumeric());
    joined || (prompt[..word.start].ends_with(['.', '@', '/']) && !word.is_capitalised())
}

/// "Yes, go ahead": it asks for whatever the prompt before it did.
pub fn is_go_ahead(prompt: &str) -> bool {
    let words = if prompt.len() <= 60 { text::words(prompt) } else { Vec::new() };
    let fits =
        |word: &Word| GO_AHEAD.has(word) || (COURTESY.has(word) && CLEAR_YES.occurs_in(&words));
    is_approval(prompt) || (!words.is_empty() && words.iter().all(fits))
}

/// Where an agent has no commands, these arrive as prompts.
fn is_approval(prompt: &str) -> bool {
    let command = prompt.trim_start_matches('/').split_whitespace().take(4).collect::<Vec<_>>();
    prompt.starts_with("/plan edit ")
        || matches!(command[..], ["plan", "approve"] | ["plan" | "hookgate", "approve", _])
}
