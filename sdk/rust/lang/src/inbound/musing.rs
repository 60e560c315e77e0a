//! Thinking aloud, as opposed to asking for something.

use super::shape::{after_preamble, clauses};
use crate::text::{Prose, Sentence, Word};
use crate::{phrase_lists, word_is};

phrase_lists!("words/musing.txt");

/// A question with more words than this is an argument.
const MAX_PLAIN_WORDS: usize = 22;

/// Whether `sentence` asks how things might or ought to be. An order put as a question does not,
/// nor does a question about how they stand. People often leave the question mark out.
pub fn is_musing(prose: &Prose, sentence: &Sentence) -> bool {
    let has_question = sentence.is_question()
        || clauses(prose, sentence.words).any(|clause| ASKING.starts(clause).is_some());
    proposes_a_view(sentence)
        || clauses(prose, sentence.words).any(|clause| speculates(clause, has_question))
}

/// Whether `words` open with a verb for work on a project.
pub(super) fn is_undertaking(words: &[Word]) -> bool {
    UNDERTAKING.starts(words).is_some()
}

/// "So the hook owns the branch?"
fn proposes_a_view(sentence: &Sentence) -> bool {
    let request = after_preamble(sentence.words);
    let is_bare = request.len() + 1 >= sentence.words.len();
    let is_leading = word_is!(sentence.words[0], "so")
        && [&YES_OR_NO, &ASKING].iter().all(|list| list.starts(request).is_none());
    sentence.is_question()
        && is_bare
        && (is_leading
            || request.len() > MAX_PLAIN_WORDS
            || (US.occurs_in(request) && !STANDING.occurs_in(request)))
}

fn speculates(clause: &[Word], has_question: bool) -> bool {
    let request = after_preamble(clause);
    let preamble = &clause[..clause.len() - request.len()];
    if SUPPOSE.starts(request).is_some() {
        return has_question;
    }
    if JOINTLY.occurs_in(preamble) {
        return UNDERTAKING.starts(request).is_none();
    }
    let is_closed = YES_OR_NO.starts(request).is_some();
    if !is_closed && ASKING.starts(request).is_none() {
        return false;
    }
    request.len() > MAX_PLAIN_WORDS
        || SUPPOSING.occurs_in(request)
        || ((is_closed || US.occurs_in(request)) && !STANDING.occurs_in(request))
}
