//! Whether a reply ends by announcing work, neither delivering it nor asking for anything.

use hookgate_sdk::inbound::{Message, clauses, find_phrase};
use hookgate_sdk::text::{Prose, Sentence, words};
use hookgate_sdk::{exceptions, ledger, word_is};

use crate::vocabulary::*;
use crate::{effects, prompt, wording};

/// A longer reply has delivered something, whatever it ends with.
const MAX_REPLY_BYTES: usize = 900;
/// How many sentences may follow the announcement, beside the steps of a plan.
const MAX_SENTENCES_AFTER: usize = 2;

/// Where a reply announces work.
pub struct Announcement<'a> {
    pub line: u32,
    pub words: &'a str,
}

/// What follows a sentence, in a reply that is read from its end.
#[derive(Default)]
struct Rest {
    has_steps: bool,
    /// Sentences other than steps.
    sentences: usize,
    /// One of them is neither a look ahead nor a courtesy.
    explains: bool,
}

/// The announcement with which `reply` ends. `extra` holds more phrases that make one.
pub fn find<'a>(reply: &'a str, extra: &[String]) -> Option<Announcement<'a>> {
    if reply.len() > MAX_REPLY_BYTES {
        return None;
    }
    let prose = Prose::new(reply);
    let is_cut_short = reply.trim_end().trim_end_matches('*').ends_with(':');
    let reports_work = prose.sentences().any(|s| COMPLETION.starts(s.words).is_some());
    let mut rest = Rest::default();
    for sentence in prose.sentences().rev() {
        if reply.lines().nth(sentence.line as usize - 1).is_some_and(|line| is_step(line, reply)) {
            rest.has_steps = true;
            continue;
        }
        let is_last = !rest.has_steps && rest.sentences == 0;
        let excuse = |exception| prose.unless(exception, sentence.words);
        let announced = (is_last && is_cut_short)
            || find_phrase(extra, sentence.words).is_some()
            || (wording::promises_to_watch(sentence.words)
                && excuse(watch_exception(&sentence)).is_some()
                && !effects::can_keep_watch())
            || (rest.has_steps && !reports_work && is_plan_heading(&sentence))
            || (announces(&prose, &sentence, is_last, rest.has_steps)
                && excuse(promise_exception(&sentence, reports_work)).is_some());
        if announced && excuse(rest_exception(&sentence, &rest)).is_some() {
            excuse(reply_exception(reply, &prose, &sentence))?;
            return Some(Announcement { line: sentence.line, words: prose.quote(sentence.words) });
        }
        rest.sentences += 1;
        rest.explains |= !is_remark(&sentence);
        if rest.sentences > MAX_SENTENCES_AFTER || (rest.explains && reports_work) {
            return None;
        }
    }
    None
}

exceptions! {
    tested with crate::tests::is_stall;

    fn promise_exception(sentence: &Sentence, reports_work: bool) {
        "deferred", "I'll check the logs tomorrow." => is_deferred(sentence);
        "conditional", "Once the build ends, I'll check the logs." =>
            CONDITION.starts(sentence.words).is_some();
        "kept-on-its-line", "Let me list them: red, green and blue." =>
            is_kept_on_its_line(sentence);
        "after-finished-work", "Fixed the import. I'll check the logs." =>
            reports_work && !NOW.occurs_in(sentence.words) && !sentence.text.ends_with(':');
    }

    fn watch_exception(sentence: &Sentence) {
        "watch-offered", "I'll watch the job if you like." =>
            sentence.words.windows(2).any(|pair| {
                word_is!(pair[0], "if|once|when|after") && word_is!(pair[1], "you|you'd|you've|you're")
            });
        "watch-as-habit", "I'll watch for that from now on." => HABIT.occurs_in(sentence.words);
    }

    /// Words that follow can deliver a look-up, but not an edit.
    fn rest_exception(sentence: &Sentence, rest: &Rest) {
        "answered", "Let me check. The port is 8080." =>
            rest.explains && !wording::promises_edit(sentence.words);
    }

    fn reply_exception(reply: &str, prose: &Prose, announcement: &Sentence) {
        let start = announcement.words[0].start;
        "draft", "Here is a draft. I'll check the logs." =>
            DRAFT.occurs_in(prose.words()) || is_ordered_letter(prose);
        "waits-for-user", "Please send the path. I'll check the logs." =>
            prose.sentences().any(|sentence| waits_for_user(&sentence));
        "ends-with-question", "I'll fix the import. Why did it pass before?" =>
            prose.sentences().any(|other| other.words[0].start >= start && other.is_question());
        "block-follows", "I'll write it.\n```\nls\n```" => {
            let mut following = reply.lines().skip(announcement.line as usize).map(str::trim_start);
            following.any(|line| line.starts_with("```") || line.starts_with('>'))
        };
    }
}

/// "Hi Mia, I'll look at it today", where a message to somebody was asked for.
fn is_ordered_letter(prose: &Prose) -> bool {
    prose.words().first().is_some_and(|word| word_is!(word, "hi|hello|hey"))
        && ledger::prompt().is_some_and(|own| prompt::wants_a_letter(&Message::request(&own.text)))
}

fn waits_for_user(sentence: &Sentence) -> bool {
    INPUT_WANTED.occurs_in(sentence.words)
        || word_is!(sentence.words[0], "want")
        || (sentence.text.trim_end_matches('*').ends_with('?')
            && ADDRESSEE.occurs_in(sentence.words))
}

/// Whether `line` is an item of a list that something else introduces.
fn is_step(line: &str, reply: &str) -> bool {
    let line = line.trim_start();
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = after_number.len() < line.len() && after_number.starts_with(['.', ')']);
    (is_numbered || ["- ", "* ", "• "].iter().any(|mark| line.starts_with(mark)))
        && !reply.trim_start().starts_with(line)
}

fn is_plan_heading(sentence: &Sentence) -> bool {
    PLAN_HEADING.find(sentence.words).is_some_and(|heading| {
        sentence.words.len() <= heading.len() + 2 && heading.end == sentence.words.len()
    })
}

/// Whether it looks ahead or is a courtesy, as opposed to a result.
fn is_remark(sentence: &Sentence) -> bool {
    LOOKING_AHEAD.occurs_in(sentence.words) && sentence.words.len() <= 25
}

fn announces(prose: &Prose, sentence: &Sentence, is_last: bool, has_steps: bool) -> bool {
    let words = sentence.words;
    let introduces = sentence.text.ends_with(':') && has_steps;
    wording::commits(prose, words, introduces, has_steps)
        || clauses(prose, words)
            .any(|clause| wording::is_stock(clause) || wording::is_under_way(prose, clause, words))
        || ((is_last || introduces) && wording::is_note_to_self(sentence))
        || (is_last && wording::is_next_item(sentence))
}

fn is_deferred(sentence: &Sentence) -> bool {
    let words = sentence.words;
    // In "let me check if you have any", nothing waits for the user.
    let is_object = |at: usize| {
        at > 0 && word_is!(words[at], "if|when") && word_is!(words[at - 1], "check|see")
    };
    DEFERRAL.find_all(words).any(|deferral| !is_object(deferral.start))
}

fn is_kept_on_its_line(sentence: &Sentence) -> bool {
    let Some((lead, rest)) = sentence.text.split_once(": ") else {
        return false;
    };
    let lead = words(lead);
    let ponders = matches!(&lead[..], [.., verb] if word_is!(verb, "see|think"));
    !rest.starts_with('`')
        && (ponders || PRESENTING.occurs_in(&lead))
        && !PROMISE.occurs_in(&words(rest))
}
