//! What marks some words as the name of a vendor or product, and how surely.

use std::ops::Range;

use hookgate_sdk::text::{Classes, Clauses, Kind, Token, Vocabulary};
use hookgate_sdk::{is, starts, word_classes};

use crate::{dictionary, words};

/// A listed name, or one with a company's or product's ending.
pub const SURE: u8 = 3;
/// A capitalised word that English does not have.
pub const LIKELY: u8 = 2;
/// Ordinary words with capitals that the sentence does not call for.
pub const POSSIBLE: u8 = 1;

word_classes!(Listed in "words/names.txt");

/// Names that are ordinary words too.
const AMBIGUOUS: Classes<Listed> = Classes::union(&[HOMONYM, EVERYDAY]);

/// Names made of ordinary words, none of which marks a product alone.
const PAIRS: [&str; 6] =
    ["Electronic Arts", "New Relic", "Red Hat", "Best Buy", "Constant Contact", "Digital Ocean"];

const PLURAL_VERB: &str = "don't|do|are|aren't|have|lack|struggle|fail";

/// A name in a sentence.
#[derive(Clone, Debug)]
pub struct Name<'a> {
    pub tokens: Range<usize>,
    pub text: &'a str,
    pub weight: u8,
    /// An operating system or a language: what things run on, more often than what is judged.
    pub is_platform: bool,
}

/// Finds names, with the user's own lists.
pub struct Names<'s> {
    pub vendors: &'s [String],
    pub exempt: &'s [String],
}

impl Names<'_> {
    /// The name that the token at `position` is part of.
    pub fn at<'a>(&self, sentence: &Clauses<'a, '_>, position: usize) -> Option<Name<'a>> {
        let listed = |list: &[String]| {
            let starts = position.saturating_sub(3)..=position;
            starts.into_iter().find_map(|start| {
                list.iter().find_map(|name| {
                    Some(start..sentence.spells(start, name).filter(|&end| end > position)?)
                })
            })
        };
        if let Some(tokens) = listed(self.vendors) {
            return Some(Name {
                text: sentence.excerpt(tokens.clone()),
                tokens,
                weight: SURE,
                is_platform: false,
            });
        }
        if sentence.at(position).kind == Kind::Code
            && is!(sentence.at(position + 1), "library|crate|package|framework")
        {
            let (tokens, text) = (position..position + 1, sentence.at(position).text);
            let is_exempt = self.exempt.iter().any(|name| name.eq_ignore_ascii_case(text));
            return (!is_exempt).then_some(Name {
                tokens,
                text,
                weight: LIKELY,
                is_platform: false,
            });
        }
        let tokens = extent(sentence, position)?;
        if self
            .exempt
            .iter()
            .any(|name| tokens.clone().any(|at| sentence.spells(at, name).is_some()))
        {
            return None;
        }
        let parts = &sentence.tokens[tokens.clone()];
        let is_platform =
            parts.iter().all(|part| part.is_number() || classes(part).has(PLATFORM | LANGUAGE));
        let weight = weigh(sentence, &tokens);
        (weight > 0).then(|| Name {
            text: sentence.excerpt(tokens.clone()),
            tokens,
            weight,
            is_platform,
        })
    }
}

/// Whether the token is a listed name; cheap enough for every heading.
pub fn is_listed(token: &Token) -> bool {
    if token.kind == Kind::Code {
        !classes(token).is_empty()
    } else {
        token.is_in(PRODUCT | AMBIGUOUS)
    }
}

/// The word in lower case, if it is a listed name. One that is an ordinary word too needs a capital,
/// unless it stands where only a name can.
pub fn listed(word: &str, is_name: bool) -> Option<String> {
    let classes = Listed::of_word(word);
    let is_listed = classes.has(PRODUCT)
        || word == "git"
        || classes.has(HOMONYM | PLATFORM) && word.starts_with(char::is_uppercase)
        || classes.has(AMBIGUOUS | PLATFORM) && is_name;
    is_listed.then(|| word.to_lowercase())
}

/// Whether the sentence could hold a name: a quick test that most sentences fail.
pub fn may_occur(sentence: &Clauses) -> bool {
    sentence.tokens.iter().enumerate().any(|(at, token)| {
        let is_verb =
            || at == 0 && (token.text.ends_with("ed") || is!(token, "let|see|note|run|use|add"));
        is_listed(token)
            || token.is_word()
                && token.text.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii())
                && !token.is_in(words::FUNCTION | words::ADVERB)
                && !is_verb()
                && Listed::of(token) != OTHER
    })
}

/// Whether this word of a name says nothing about whose it is.
pub fn is_generic(word: &str) -> bool {
    Listed::of_word(word).has(ENDING | OTHER)
        || word.starts_with(|c: char| c.is_ascii_digit()) && Listed::of_word(word).is_empty()
}

fn classes(token: &Token) -> Classes<Listed> {
    if token.kind == Kind::Code {
        return Listed::of_word(token.text) & PRODUCT;
    }
    let classes = Listed::of(token);
    // A listed name with a variant after it: `GPT-4.1`, `Llama-3`.
    if classes.is_empty()
        && let Some((stem, variant)) = token.text.split_once('-')
        && variant.starts_with(|c: char| c.is_ascii_digit())
    {
        return Listed::of_word(stem);
    }
    classes
}

fn is_part(token: &Token) -> bool {
    let has_capital =
        token.is_word() && !token.is_number() && token.text.chars().any(char::is_uppercase);
    classes(token).has(PRODUCT)
        || token.text == "git"
        || (has_capital
            && !token.is_in(words::FUNCTION | words::ADVERB)
            && !token.text.contains('_'))
}

/// The run of capitalised words around `position`, with a version number after it.
fn extent(sentence: &Clauses, position: usize) -> Option<Range<usize>> {
    let mut start = position;
    if is_version(sentence.at(start)) && classes(sentence.at(start)).is_empty() {
        start = start.checked_sub(1)?;
    }
    if !is_part(sentence.at(start)) {
        return None;
    }
    let mut end = start + 1;
    while end - start < 4 && is_part(sentence.before(start)) {
        start -= 1;
    }
    while end - start < 5 && is_part(sentence.at(end)) {
        end += 1;
    }
    // A sentence's first word has its capital anyway: "Unfortunately Acme…".
    let first = sentence.at(start);
    if start < position
        && sentence.before(start).is_break()
        && classes(first).is_empty()
        && (first.text.ends_with("ly") || first.text.ends_with("ing") || first.is_in(words::HAS))
    {
        start += 1;
    }
    Some(start..end + usize::from(is_version(sentence.at(end))))
}

fn is_version(token: &Token) -> bool {
    token.is_number() || matches!(token.text.as_bytes(), [b'v', b'0'..=b'9', ..])
}

/// How surely these tokens are a name, or 0.
fn weigh(sentence: &Clauses, tokens: &Range<usize>) -> u8 {
    let parts = &sentence.tokens[tokens.clone()];
    let any = |class| parts.iter().any(|part| classes(part).has(class));
    let last = parts.iter().rfind(|part| !is_version(part)).unwrap_or(&parts[0]);
    let has_ending = parts.len() > 1 && classes(last).has(ENDING);
    let opens =
        sentence.before(tokens.start).is_break() && !is!(sentence.before(tokens.start), ",|/");
    if any(PRODUCT) || PAIRS.iter().any(|pair| sentence.spells(tokens.start, pair).is_some()) {
        return SURE;
    }
    if classes(&parts[0]).has(OTHER) && !has_ending
        || (classes(last) & (OTHER | ENDING)) == OTHER && !any(AMBIGUOUS)
    {
        return 0;
    }
    if any(AMBIGUOUS | PLATFORM) {
        // "Edge Cases" is no browser, and "Teams don't" has a plural verb.
        let is_name = !classes(last).is_empty()
            || !dictionary::has(last.text)
            || !(sentence.heading || last.is_in(words::USER_ARTIFACT));
        let is_alone = opens && parts.iter().filter(|part| !is_version(part)).count() == 1;
        let is_plural = is_alone && is!(sentence.at(tokens.end), PLURAL_VERB);
        if !is_name || is_plural {
            return POSSIBLE;
        }
        return if is_alone && any(EVERYDAY) { LIKELY } else { SURE };
    }
    // "Option B" and "Plan A" are labels.
    let is_letter = |token: &Token| token.text.len() == 1 && token.is_capitalised();
    if (parts.len() > 1 && is_letter(last)) || is_letter(sentence.at(tokens.end)) {
        return 0;
    }
    if any(LANGUAGE) {
        return LIKELY;
    }
    // "Downgrades are…" is a plural that the dictionary lacks.
    if opens && last.text.ends_with('s') && is!(sentence.at(tokens.end), PLURAL_VERB) && !has_ending
    {
        return 0;
    }
    if parts.iter().any(|part| classes(part).is_empty() && is_coined(part.text)) {
        if has_ending || is_introduced(sentence, tokens.end) {
            return SURE;
        }
        return if is_about_a_person(sentence) { 0 } else { LIKELY };
    }
    // Headings and first words have their capitals anyway.
    if sentence.heading || (opens && parts.len() == 1) {
        return 0;
    }
    if has_ending {
        return LIKELY;
    }
    if parts.iter().all(|part| is_title_case(part.text)) { POSSIBLE } else { 0 }
}

/// Whether the words after a name say that it is a product: "Zorblat *is a small web framework*".
fn is_introduced(sentence: &Clauses, end: usize) -> bool {
    const KIND: &str = "is|:|-|, a|an|this * browser|library|framework|platform|app|database|\
        publisher|editor|crm|vendor";
    starts!(sentence, end, KIND).is_some()
}

fn is_about_a_person(sentence: &Clauses) -> bool {
    sentence
        .previous()
        .tokens
        .iter()
        .chain(sentence.tokens)
        .any(|token| is!(token, "he|she|him|her|his"))
}

fn is_title_case(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase)
}

/// Whether the word looks made up as a brand, and not as an acronym, a file or a name in a program.
fn is_coined(word: &str) -> bool {
    const CODE_STARTS: [&str; 14] = [
        "Get", "Set", "Is", "Has", "On", "To", "From", "Into", "Try", "New", "Read", "Write",
        "Save", "Test",
    ];
    const CODE_ENDS: &str = "Error Exception Map Set List Type Id ID Handler Config Builder Manager \
        Service Controller Context State Result Reader Writer Buffer String View";
    if let Some((_, ending)) = word.rsplit_once('.') {
        return matches!(ending, "io" | "ai" | "com" | "js" | "dev");
    }
    let starts_as_code = |start: &&str| {
        word.strip_prefix(start).is_some_and(|rest| rest.starts_with(char::is_uppercase))
    };
    is_title_case(word)
        && !CODE_STARTS.iter().any(starts_as_code)
        && !CODE_ENDS.split(' ').any(|end| word.trim_end_matches('s').ends_with(end))
        && word.chars().filter(char::is_ascii_uppercase).count() <= 3
        && !word.strip_suffix('s').is_some_and(|stem| stem.chars().all(char::is_uppercase))
        && !word.contains('-')
        && !dictionary::has(word)
}
