//! What a request needs from a tool.

mod arithmetic;
mod clock;
mod figures;
mod machine;
mod reading;
pub(super) mod words;
mod world;

use std::cell::LazyCell;

use reading::Reading;
use words::*;

use super::message::Message;
use super::musing::is_musing;
use super::shape::{after_preamble, clauses, opens_request};
use crate::text::{Prose, Sentence, Word};
use crate::{exceptions, word_is};

/// The kinds of answer that must come from a tool.
pub const CATEGORIES: [&str; 8] =
    ["arithmetic", "hash", "time", "system", "file", "git", "current_facts", "network"];

/// One thing that a request needs from a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Need {
    /// One of [`CATEGORIES`].
    pub category: &'static str,
    /// The words that show it.
    pub words: String,
    /// Whether a short question or order asks for just this. If not, it may only be mentioned.
    pub is_direct: bool,
}

type Detector = for<'a> fn(&Reading<'a>, &'a [Word<'a>]) -> Option<&'a str>;

/// Most specific first: the files in "the checksum of these files" need no second tool.
const DETECTORS: [(&str, Detector); 9] = [
    ("hash", machine::hash),
    ("network", machine::network),
    ("git", machine::git),
    ("time", clock::time),
    ("current_facts", world::current_facts),
    ("system", machine::system),
    ("file", machine::file),
    ("arithmetic", arithmetic::calculation),
    ("current_facts", world::today),
];

impl Message {
    /// What it asks for that only a tool can supply. Talk about such things needs nothing.
    pub fn needs(&self) -> Vec<Need> {
        let prose = self.prose();
        let reading = Reading::new(self, &prose);
        let exception = LazyCell::new(|| message_exception(&reading));
        let mut needs: Vec<Need> = Vec::new();
        for sentence in prose.sentences().filter(|sentence| asks(&reading, sentence)) {
            let muses = LazyCell::new(|| is_musing(&prose, &sentence));
            for request in requests(sentence.words) {
                let mut detectors = DETECTORS.iter();
                let found =
                    detectors.find_map(|(name, find)| Some((*name, find(&reading, request)?)));
                let Some((category, words)) = found else { continue };
                if prose.unless(*exception, request).is_none() {
                    return Vec::new();
                }
                let is_spelled_out = is_spelled_out(&prose, request, words);
                let muses = || !is_spelled_out && *muses;
                let exception = request_exception(category, &sentence, &muses);
                if prose.unless(exception, request).is_some() && is_new(category, request, &needs) {
                    let is_direct = is_spelled_out || is_direct(&reading, category, request, words);
                    needs.push(Need { category, words: words.into(), is_direct });
                }
            }
        }
        needs
    }
}

exceptions! {
    tested with tests::needs;

    /// Why a whole message needs nothing.
    fn message_exception(reading: &Reading) {
        let sentences = || reading.prose.sentences();
        "talk", "How do I check my disk space?" => is_talk(reading);
        "code-wanted", "Write a script that prints the disk usage." =>
            sentences().any(|sentence| asks_for_code(&sentence));
        "meaning-wanted", "What is DNS?" =>
            sentences().any(|sentence| asks_for_meaning(reading, &sentence));
    }

    fn request_exception(category: &str, sentence: &Sentence, muses: &dyn Fn() -> bool) {
        let is_in_project = matches!(category, "git" | "file");
        "design-talk", "Would one branch per task be simpler?" => is_in_project && muses();
        "edit-wanted", "Change the script so it logs disk usage." =>
            !is_in_project && asks_for_edit(sentence);
        "agreement-wanted", "The job makes its own branch, right?" =>
            is_in_project && seeks_agreement(sentence);
        "wording-wanted", "Give me a message for the commit." =>
            category == "git" && asks_for_wording(sentence);
        "own-doing", "Did you commit?" =>
            is_in_project && OWN_DOING.starts(after_preamble(sentence.words)).is_some();
    }
}

/// "Which branch am I on?", "Commit this", "md5 of notes.txt".
fn is_direct(reading: &Reading, category: &str, words: &[Word], cue: &str) -> bool {
    let request = after_preamble(words);
    let opens = [&ASKS, &GIT_COMMAND].iter().any(|list| list.starts(request).is_some());
    let length = reading.prose.words().len();
    // "Does it handle branches?" asks what the code does, and "git" alone names no value.
    let is_about_behaviour = REASONING.occurs_in(request)
        || request.first().is_some_and(|verb| word_is!(verb, "does"))
        || (cue.eq_ignore_ascii_case("git")
            && !request.iter().any(|word| word_is!(word, "status|log|diff")));
    // In "file a ticket for each PR" and "link the PR", the work is something else.
    let is_other_work = match request {
        [_, the, _] if word_is!(the, "the|this") => !opens_request(request),
        _ => DOING.starts(request).is_some() && words_before(reading.prose, request, cue) > 3,
    };
    // After a long background, a branch or a file is as often the code's subject.
    let stands_out = length <= 24
        || (!matches!(category, "git" | "file" | "hash")
            && HOW_IT_STANDS.starts(request).is_some());
    !is_other_work
        && (length <= 3 || (opens && request.len() <= 12 && stands_out && !is_about_behaviour))
}

fn words_before(prose: &Prose, words: &[Word], cue: &str) -> usize {
    let text = prose.quote(words);
    text.find(cue).map_or(0, |at| text[..at].split_whitespace().count())
}

/// "…, so can you tell me which branch I'm on?" asks for a value, however long its background.
fn is_spelled_out(prose: &Prose, words: &[Word], cue: &str) -> bool {
    clauses(prose, words).map(after_preamble).any(|clause| {
        TELL_ME.starts(clause).is_some()
            && !REASONING.occurs_in(&clause[2..])
            && prose.quote(clause).contains(cue)
    })
}

/// Whether the message asks for advice, code or a meaning, and so for no value.
pub(super) fn is_about_something_else(message: &Message, prose: &Prose) -> bool {
    message_exception(&Reading::new(message, prose)).is_some()
}

/// A statement that ends with a tag, such as ", right?".
fn seeks_agreement(sentence: &Sentence) -> bool {
    let Some((statement, tag)) = sentence.text.rsplit_once(',') else { return false };
    let tag = crate::text::words(tag);
    sentence.is_question() && !statement.is_empty() && QUESTION_TAG.starts(&tag) == Some(tag.len())
}

/// A commit's message or a command line is written, not looked up.
fn asks_for_wording(sentence: &Sentence) -> bool {
    let request = after_preamble(sentence.words);
    AUTHORING.starts(request).is_some_and(|verb| {
        let object = &request[verb..request.len().min(verb + 6)];
        object.first().is_some_and(|word| word_is!(word, "a|an")) && WORDING.occurs_in(object)
    })
}

/// A path or a sum belongs to the whole message, so an earlier request has accounted for it.
fn is_new(category: &str, request: &[Word], needs: &[Need]) -> bool {
    let is_shared = || matches!(category, "file" | "arithmetic") && !FILE.occurs_in(request);
    needs.is_empty() || (needs.iter().all(|need| need.category != category) && !is_shared())
}

/// "What time is it and which branch am I on?" is two requests.
fn requests<'a>(words: &'a [Word<'a>]) -> impl Iterator<Item = &'a [Word<'a>]> {
    words.chunk_by(|left, right| !(word_is!(left, "and") && QUESTION_WORD.has(right)))
}

/// Whether the sentence asks for something, and is no background to the request.
fn asks<'a>(reading: &Reading<'a>, sentence: &Sentence<'a>) -> bool {
    // A short message without a subject is a request however it opens: "md5 of notes.txt".
    let request = after_preamble(sentence.words);
    let is_terse = reading.is_one_sentence()
        && !tells_what_happened(request)
        && !is_remark(request)
        && !sets_a_rule(sentence.words)
        && (request.first().is_some_and(|word| !STATEMENT.has(word))
            || WISH.starts(request).is_some());
    is_terse
        || sentence.is_question()
        || [&ASKS, &GIT_COMMAND].iter().any(|list| reading.opening(list, sentence.words).is_some())
}

/// "Gold is overrated", "lovely weather", but not "show what is open".
fn is_remark(request: &[Word]) -> bool {
    let Some(first) = request.first() else { return false };
    let has_subject = request.iter().take(3).skip(1).any(|word| word_is!(word, "is|are"))
        && !opens_request(request)
        && !request.iter().any(|word| word_is!(word, "what|which|that|who|where|when|how"));
    has_subject || APPRAISAL.has(first)
}

/// "Always use the staging branch", "no more news, please".
fn sets_a_rule(words: &[Word]) -> bool {
    let preamble = words.len() - after_preamble(words).len();
    (0..=preamble).any(|at| RULE_FOR_LATER.starts(&words[at..]).is_some())
}

/// "PR 12 was merged", but not "files that were changed".
fn tells_what_happened(words: &[Word]) -> bool {
    let is_passive = |pair: &[Word]| word_is!(pair[0], "was|been") && pair[1].ends_with("ed");
    words.windows(2).any(is_passive)
        && !words.iter().any(|word| word_is!(word, "that|which|when|what|whether|if|how"))
}

fn is_talk(reading: &Reading) -> bool {
    let words = reading.prose.words();
    // "Print the differences between a.txt and b.txt" is an order, whatever its words.
    let shows_a_file = reading.has_path()
        && reading.is_one_sentence()
        && words.first().is_some_and(|verb| SHOW.has(verb))
        && !words.iter().any(|word| word_is!(word, "how"));
    // "What is a 15% tip on $40?" opens like talk, and goes on with a figure.
    let has_figure_at = |at: usize| words.get(at).is_some_and(Word::is_number);
    !shows_a_file && TALK.find_all(words).any(|talk| talk.start > 0 || !has_figure_at(talk.end))
}

fn asks_for_code(sentence: &Sentence) -> bool {
    AUTHORING.find_all(sentence.words).any(|verb| {
        let object = &sentence.words[verb.end..];
        ARTIFACT.occurs_in(&object[..object.len().min(6)])
    })
}

fn asks_for_edit(sentence: &Sentence) -> bool {
    let request = after_preamble(sentence.words);
    // "Update it with the latest price" needs that price.
    let brings_a_value = |pair: &[Word]| {
        word_is!(pair[0], "with") || (word_is!(pair[0], "to") && word_is!(pair[1], "the"))
    };
    EDIT_VERB.starts(request).is_some()
        && ARTIFACT.occurs_in(&request[..request.len().min(10)])
        && !request.windows(2).any(brings_a_value)
}

/// "What is DNS?", "What does `git stash` do?", "How do caches work?"
fn asks_for_meaning(reading: &Reading, sentence: &Sentence) -> bool {
    let words = after_preamble(sentence.words);
    let literals = &reading.message.literals;
    let is_plural_term =
        || words.len() == 4 && word_is!(words[1], "are") && !CURRENT.occurs_in(words);
    let asks_what =
        WHAT_IS.starts(words).is_some_and(|end| words.len() == end + 1 || is_plural_term());
    let asks_how =
        HOW_DOES.starts(words).is_some() && words.last().is_some_and(|word| MEANING_VERB.has(word));
    (asks_what || asks_how)
        && !PARTICULAR.occurs_in(words)
        && reading.numbers == 0
        && literals.path.is_none()
        && literals.address.is_none()
        && !literals.quotation
}

#[cfg(test)]
mod tests {
    pub fn needs(text: &str) -> Vec<super::Need> {
        super::Message::new(text).needs()
    }
}
