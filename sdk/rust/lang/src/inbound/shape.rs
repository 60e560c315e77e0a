//! The shape of a sentence: where its clauses and its request start.

use crate::phrases;
use crate::text::{Phrases, Prose, Sentence, Word, phrase_at};

static PREAMBLE: Phrases = phrases! {
    "please", "pls", "kindly", "hey", "hi", "hello", "ok", "okay", "yes", "yeah", "no", "thanks",
    "great", "good", "cool", "so", "and", "but", "now", "then", "also", "just", "first", "next",
    "quick question", "q", "can you", "can u", "could you", "could u", "would you", "would u",
    "will you", "will u", "can we", "could we", "let's", "lets", "go ahead and", "try to",
    "help me", "help us", "help me to", "i want you to", "i need you to", "i'd like you to",
    "i would like you to", "i want to", "i need to", "i'd like to", "i would like to",
    "your task is to", "your job is to", "you need to", "i was wondering if you could",
    "would you mind", "actually", "alright", "oh", "wait",
};

/// `words` from the request itself on, without "hey, could you please quickly".
pub fn after_preamble<'w, 't>(mut words: &'w [Word<'t>]) -> &'w [Word<'t>] {
    loop {
        let is_adverb =
            |word: &Word| word.text.len() > 6 && word.ends_with("ly") && !word.ends_with("ply");
        match PREAMBLE.starts(words).or(words.first().filter(|w| is_adverb(w)).map(|_| 1)) {
            Some(length) => words = &words[length..],
            None => return words,
        }
    }
}

/// A sentence's `words`, split at commas, colons, semicolons and dashes.
pub fn clauses<'w, 't>(
    prose: &'w Prose<'t>,
    words: &'w [Word<'t>],
) -> impl Iterator<Item = &'w [Word<'t>]> {
    words.chunk_by(|left, right| {
        let gap = &prose.quote(&[*left, *right])[left.text.len()..right.start - left.start];
        !(gap.contains([',', ';', ':', '—', '–', '…']) || gap.contains(" - ") || gap.contains("--"))
    })
}

/// The first of `phrases`, a list from settings, that occurs in `words`.
pub fn find_phrase<'p>(phrases: &'p [String], words: &[Word]) -> Option<&'p str> {
    let occurs =
        |phrase: &&String| (0..words.len()).any(|at| phrase_at(phrase, &words[at..]).is_some());
    phrases.iter().find(occurs).map(String::as_str)
}

/// Whether `sentence` asks how things might or ought to be. An order put as a question does not,
/// nor does a question about how they stand. People often leave the question mark out.
pub fn is_musing(prose: &Prose, sentence: &Sentence) -> bool {
    static YES_OR_NO: Phrases = phrases! {
        "is", "isn't", "are", "aren't", "does", "doesn't", "can", "could", "will", "would", "won't",
        "do we", "do i", "do you", "do they", "don't we", "don't you",
    };
    static ASKING: Phrases = phrases! { "what", "what's", "which", "where", "when", "how", "why" };
    static SUPPOSING: Phrases = phrases! {
        "would", "should", "might", "we want", "we need", "we lose", "we gain", "we care",
        "we handle", "we keep", "we store", "we treat", "we support", "we expect", "supposed to",
        "happens", "going to", "way", "argument", "reason", "point of", "point in", "purpose",
        "idea", "approach", "need to", "need for", "case for", "case where", "sense", "really",
        "do you make", "do you see", "do you say", "do you mean", "do you expect",
    };
    static US: Phrases = phrases! { "we", "we're", "we'd" };
    static SUPPOSE: Phrases = phrases! { "if we", "suppose", "say we", "assuming" };
    static JOINTLY: Phrases = phrases! { "can we", "could we" };
    static UNDERTAKING: Phrases = phrases! {
        "add", "amend", "bring", "bump", "change", "check", "cherry", "clean", "close", "commit",
        "compare", "copy", "count", "create", "delete", "diff", "do a", "do the", "do that",
        "do this", "do it", "drop", "fetch", "find", "fix", "get a", "get the", "get this",
        "get that", "get it", "get these", "get those", "go", "group", "list", "look", "make a",
        "merge", "move", "open", "print", "pull", "push", "put", "read", "rebase", "remove",
        "rename", "reset", "resolve", "restore", "revert", "review", "run", "search", "see", "show",
        "split", "squash", "stage", "start", "stash", "switch", "sync", "tag", "take", "try",
        "undo", "update", "write", "base", "reword", "rewrite", "edit", "refactor", "implement",
        "replace", "extract", "install", "test", "log", "hide", "set", "combine", "separate",
        "land", "ship", "publish", "release", "include", "ignore", "apply", "checkout", "unstage",
        "clone", "grep", "sort", "use", "get back", "make sure", "make it", "make this", "also",
        "redo", "retry", "rerun",
    };
    static STANDING: Phrases = phrases! {
        "we on", "we all", "we behind", "we ahead", "we up", "we in", "we at", "we have", "we made",
        "we changed", "we did", "we added", "we touched", "did we", "have we", "we've", "is there",
        "are there", "any", "anything", "everything", "already", "yet", "exist", "exists",
        "contain", "contains", "mention", "mentions", "include", "includes", "have", "empty",
        "changed", "modified", "committed", "commited", "pushed", "merged", "rebased", "staged",
        "tracked", "ignored", "clean", "dirty", "up to date", "in sync", "readable", "writable",
        "executable", "identical", "the same", "running", "behind", "ahead", "passing", "green",
        "open", "bigger", "larger", "newer", "older",
    };
    let has_question = sentence.is_question()
        || clauses(prose, sentence.words).any(|clause| ASKING.starts(clause).is_some());
    let asks = |clause: &[Word]| {
        let request = after_preamble(clause);
        let courtesy = &clause[..clause.len() - request.len()];
        if SUPPOSE.starts(request).is_some() {
            return has_question;
        }
        if JOINTLY.occurs_in(courtesy) {
            return UNDERTAKING.starts(request).is_none();
        }
        let (is_closed, is_open) =
            (YES_OR_NO.starts(request).is_some(), ASKING.starts(request).is_some());
        let supposes = request.len() > 22 || SUPPOSING.occurs_in(request);
        let is_debatable = is_closed || (is_open && US.occurs_in(request));
        ((is_closed || is_open) && supposes) || (is_debatable && !STANDING.occurs_in(request))
    };
    // "So the hook owns the branch?" puts a view up for discussion.
    let request = after_preamble(sentence.words);
    let is_bare = request.len() + 1 >= sentence.words.len();
    let is_leading = sentence.words[0].is("so")
        && [&YES_OR_NO, &ASKING].iter().all(|list| list.starts(request).is_none());
    let floats = sentence.is_question()
        && is_bare
        && (is_leading
            || request.len() > 22
            || (US.occurs_in(request) && !STANDING.occurs_in(request)));
    floats || clauses(prose, sentence.words).any(asks)
}
