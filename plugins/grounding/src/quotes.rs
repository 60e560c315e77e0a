//! The quotations that an answer attributes to something that was read.

use std::ops::Range;

use hookgate_sdk::claims::stance::is_negation;
use hookgate_sdk::text::{self, Clauses, Kind, LineKind, Token, Vocabulary};
use hookgate_sdk::{ends, exceptions, is, ledger, starts};

use crate::stance::{self, SAYS};
use crate::turn::{self, Turn};

/// Shorter ones are names and labels.
const MIN_WORDS: usize = 4;
const MAX_BYTES: usize = 1000;
/// A prompt as long as this may hold a text to quote from.
const PASTED_BYTES: usize = 300;

/// Where the answer has such words, without their quotation marks.
pub fn attributed(text: &str, turn: &Turn) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    if !turn.has_any_call() && !has_pasted_text() {
        return found;
    }
    let mut introduced = Vec::new();
    // Any paragraph may introduce a block.
    let has_blocks = text::lines(text).any(|line| may_be_block(&line));
    let matters = |paragraph: &str| has_blocks || has_opening_mark(paragraph);
    text::scan_where(text, matters, |sentence| {
        let end = sentence.tokens.len();
        for at in 0..end {
            let token = sentence.at(at);
            let is_first = (token.quoted && !sentence.before(at).quoted)
                || follows_single_mark(&text[..token.start]);
            if let Some(quotation) = is_first.then(|| quotation_at(text, token.start)).flatten()
                && (is_introduced(sentence, at, turn) || is_signed(&text[quotation.end..], turn))
                && sentence.unless(exception(sentence, at), at..at + 1).is_some()
            {
                found.push(quotation);
            }
        }
        if is!(sentence.before(end), ":")
            && is_introduced(sentence, end, turn)
            && exception(sentence, end).is_none()
        {
            introduced.push(sentence.before(end).line);
        }
    });
    if has_blocks {
        found.extend(blocks(text, &introduced));
    }
    found.retain(|quotation| text[quotation.clone()].split_whitespace().count() >= MIN_WORDS);
    if !found.is_empty() && !has_read_anything() {
        found.clear();
    }
    found
}

fn may_be_block(line: &text::Line) -> bool {
    line.kind == LineKind::Quotation
        || line.text.trim_start_matches(['>', ' ']).starts_with(['"', '“'])
}

/// Whether it has one of the marks that [`quotation_at`] knows.
fn has_opening_mark(text: &str) -> bool {
    text.contains('"') || text.contains('\'') || text.contains('“') || text.contains('‘')
}

/// Whether the text ends with ` '` or ` ‘`.
fn follows_single_mark(lead: &str) -> bool {
    matches!(lead.as_bytes(), [.., b' ', b'\''] | [.., b' ', 0xe2, 0x80, 0x98])
}

/// With nothing read, a quotation is from memory, and the reader knows it.
fn has_read_anything() -> bool {
    turn::follows_a_call() || has_pasted_text()
}

fn has_pasted_text() -> bool {
    ledger::prompt().is_some_and(|prompt| prompt.text.len() >= PASTED_BYTES)
}

/// The words between quotation marks that open just before this byte.
fn quotation_at(text: &str, start: usize) -> Option<Range<usize>> {
    let before = text[..start].trim_end_matches(['*', '_', '`', '$', '[', '.', '…']);
    let closing = match before.chars().next_back()? {
        mark @ ('"' | '\'') => mark,
        '“' => '”',
        '‘' => '’',
        _ => return None,
    };
    let rest = hookgate_sdk::evidence::head(&text[before.len()..], MAX_BYTES);
    // An apostrophe closes nothing.
    let mut ends = rest.match_indices(closing).map(|(at, mark)| (at, &rest[at + mark.len()..]));
    let (end, _) = ends.find(|(_, after)| !after.starts_with(char::is_alphabetic))?;
    Some(before.len()..before.len() + end)
}

/// The lines of each block quotation that follows one of these lines, or that is signed.
fn blocks(text: &str, introduced: &[u32]) -> Vec<Range<usize>> {
    let (mut found, mut is_open) = (Vec::new(), false);
    let is_signature = |line: &str| {
        let line = line.trim_start_matches(['>', ' ', '*', '_']);
        line.starts_with(['—', '–']) || line.starts_with("Source:")
    };
    let is_signed = |rest: &str| {
        rest.lines()
            .take(3)
            .find(|line| !line.trim_matches(['>', ' ']).is_empty())
            .is_some_and(is_signature)
    };
    for line in text::lines(text).filter(|line| line.kind != LineKind::Blank) {
        let words = line.text.trim_start_matches(['>', ' ']);
        if line.kind != LineKind::Quotation && !(is_open && words.starts_with(['"', '“'])) {
            is_open = introduced.binary_search(&line.number).is_ok();
        } else if (is_open || is_signed(&text[line.bytes().end..]))
            && !words.starts_with('-')
            && !is_signature(words)
        {
            let start = line.bytes().end - words.len();
            let opening = words.chars().next().map_or(0, char::len_utf8);
            found.push(quotation_at(text, start + opening).unwrap_or(start..line.bytes().end));
        }
    }
    found
}

/// `The page says`, `According to the docs,` or `From the README:`, just before this position.
fn is_introduced(sentence: &Clauses, at: usize, turn: &Turn) -> bool {
    let end = ends!(sentence, at, "?that|explicitly|plainly|only|just ?:|,|-").unwrap_or(at);
    let end = ends!(sentence, end, "it|this|them|itself as").unwrap_or(end);
    let verb = end.wrapping_sub(1);
    // "As Dana put it", "Dana told investors that"
    let telling =
        ends!(sentence, end, "put|puts it").or_else(|| ends!(sentence, end, "told|tells *"));
    if telling.is_some_and(|verb| is_named(sentence.before(verb), turn)) {
        return true;
    }
    if sentence.at(verb).is_in(SAYS)
        || is!(sentence.at(verb), "say|state|promise|claim|write")
            && is!(sentence.before(verb), "docs|terms|they")
    {
        let subject =
            ends!(sentence, verb, "?also|explicitly|clearly|still|even|itself").unwrap_or(verb);
        return stance::has_speaker(sentence, verb) || is_named(sentence.before(subject), turn);
    }
    let opens = starts!(sentence, 0, "according to").is_some()
        || (is!(sentence.at(0), "from|per|quoting")
            && stance::has_speaker(sentence, end.saturating_sub(1))
            && end <= 6);
    // "Their page is blunt: …"
    let points = turn.has_prose()
        && is!(sentence.before(at), ":|-")
        && sentence.tokens[..end].iter().any(|token| {
            token.is_in(stance::PUBLISHED) || is!(token, "quote|verbatim|words|wording")
        });
    (opens && end < at) || points || (turn.has_prose() && is_in_report(sentence, at))
}

/// Whether the position is within what a document is said to say: `The terms say that it is "…"`.
fn is_in_report(sentence: &Clauses, at: usize) -> bool {
    let verb = (0..at).rfind(|&verb| {
        (sentence.at(verb).is_in(SAYS) || is!(sentence.at(verb), "say|calls"))
            && stance::has_speaker(sentence, verb)
    });
    let start = verb.or_else(|| starts!(sentence, 0, "according to * ,"));
    // After a break or a pronoun, the writer speaks again.
    let resumes = |token: &Token| token.is_break() || is!(token, "i|we|so|but");
    at < sentence.tokens.len()
        && start.is_some_and(|start| start < at && !sentence.tokens[start..at].iter().any(resumes))
}

/// A person or a company speaks in what came from outside. Code only speaks in a figure of speech.
fn is_named(subject: &Token, turn: &Turn) -> bool {
    let is_file = subject.text.ends_with(".md") || subject.text.contains("://");
    let is_person = subject.is_capitalised() && !is!(subject, "i|we|this|that|you")
        || is!(subject, "he|she|they");
    let is_it = is!(subject, "it") && !turn.has_code;
    is_file || ((is_person || is_it) && subject.kind == Kind::Word && turn.has_prose())
}

/// `"…," said Dana`, `"…" — Dana`, or `"…" (their pricing page)`.
fn is_signed(after: &str, turn: &Turn) -> bool {
    let rest =
        hookgate_sdk::evidence::head(after, 80).trim_start_matches(['"', '”', '*', ',', ' ']);
    let words = text::words(rest.split(['\n', '.', '"']).next().unwrap_or(rest));
    let says = |word: &text::Word| hookgate_sdk::word_is!(word, "said|says|wrote|writes|according");
    let is_name = words.len() <= 6 && words.first().is_some_and(text::Word::is_capitalised);
    let names_source = |word: &text::Word| {
        hookgate_sdk::word_is!(word, "source|https")
            || stance::Words::of_word(word.text).has(stance::PUBLISHED)
    };
    let is_cited = rest.starts_with(['(', '[']) && words.iter().take(4).any(names_source);
    turn.has_external
        && (is_cited
            || words.iter().take(4).any(says) && !rest.starts_with('(')
            || rest.starts_with(['—', '–']) && is_name)
}

exceptions! {
    tested with crate::tests::flags_after_df;

    fn exception(sentence: &Clauses, at: usize) {
        let lead = &sentence.tokens[..at];
        "question", "So the page says \"all disks are full\"?" => sentence.is_question();
        "proposal", "If the page says \"all disks are full\", stop." => lead.iter().any(|token| {
            stance::is_unreal(token) || is!(token, "e.g|example|like|imagine|when|unless|whether|now|new")
        });
        "denied", "No page says \"all disks are full\"." => lead.iter().any(is_negation);
        "paraphrase", "The page basically says \"all disks are full\"." => sentence.tokens.iter().any(|token| {
            !token.quoted && is!(token, "basically|essentially|effectively|roughly|paraphrased|paraphrasing|translated|translation")
        });
    }
}
