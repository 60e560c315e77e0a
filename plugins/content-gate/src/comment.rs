//! Tells a request for a comment from the others that start with the same verbs.

use hookgate_sdk::text::Word;
use hookgate_sdk::{phrase_lists, word_is};

phrase_lists!("words/comment.txt");

/// "Comment on it", "add a short comment", "post your findings as a comment".
pub fn is_requested(request: &[Word]) -> bool {
    let [verb, rest @ ..] = request else { return false };
    if word_is!(verb, "comment") {
        return !rest.first().is_some_and(|next| word_is!(next, "out"));
    }
    if !VERBS.has(verb) {
        return false;
    }
    let is_comment = |noun: &Word| NOUNS.has(noun) || (word_is!(verb, "post") && POSTED.has(noun));
    let clause = rest.iter().take(12).take_while(|word| !word_is!(word, "and|then")).count();
    if !word_is!(verb, "post") && CODE.occurs_in(&rest[..clause]) {
        return false;
    }
    rest.iter().take(4).take_while(|word| !OBJECT_ENDS.has(word)).any(is_comment)
        || AS_COMMENT.occurs_in(&rest[..clause])
}
