//! What a request needs from a tool.

mod arithmetic;
mod clock;
mod world;

use std::cell::LazyCell;

use arithmetic::{arithmetic, expression, numbers};
use clock::time;
use world::{current_facts, topical};

use super::vocabulary::*;
use super::{Message, after_preamble, clauses, is_musing};
use crate::phrases;
use crate::text::{Phrases, Prose, Sentence, Word};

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
}

type Detector = for<'a> fn(&Reading<'a>, &'a [Word<'a>]) -> Option<&'a str>;

/// Most specific first: the files in "the checksum of these files" need no second tool.
const DETECTORS: [(&str, Detector); 9] = [
    ("hash", hash),
    ("network", network),
    ("git", git),
    ("time", time),
    ("current_facts", current_facts),
    ("system", system),
    ("file", file),
    ("arithmetic", arithmetic),
    ("current_facts", topical),
];

struct Reading<'a> {
    message: &'a Message,
    prose: &'a Prose<'a>,
    /// It speaks of "we" or "our", so its figures and prices are the sender's own affairs.
    is_about_us: bool,
    /// Figures are given, and a quantity is asked for.
    is_word_problem: bool,
    numbers: usize,
    expression: Option<&'a str>,
}

impl<'a> Reading<'a> {
    fn new(message: &'a Message, prose: &'a Prose<'a>) -> Self {
        static SETTING: Phrases = phrases! { "if", "given", "when" };
        static SOUGHT: Phrases = phrases! {
            "what is", "what was", "what does", "what did", "what will", "what's", "find the",
            "how many", "how much", "what were the", "what are the", "find", "determine", "express",
        };
        static OWN: Phrases = phrases! { "my", "can i", "do i" };
        let words = prose.words();
        let numbers = numbers(words);
        // "US" is a country.
        let is_us = |(at, word): (usize, &Word)| {
            // "If we pick one at random" is a puzzle's we.
            FIRST_PERSON_PLURAL.has(word)
                && word.text != "US"
                && !(at > 0 && words[at - 1].is("if"))
        };
        let is_about_us = words.iter().enumerate().any(is_us);
        let last = prose.sentences().next_back().map_or(&[][..], |sentence| sentence.words);
        let is_word_problem = !is_about_us
            && !OWN.occurs_in(words)
            && (prose.sentences().len() > 1 || SETTING.occurs_in(words))
            && ((numbers >= 2 && QUANTITY.occurs_in(last))
                || (numbers >= 3 - usize::from(message.plain.contains(['$', '%', '=']))
                    && SOUGHT.occurs_in(last)));
        let expression = expression(&message.plain).filter(|_| !is_about_us);
        Reading { message, prose, is_about_us, is_word_problem, numbers, expression }
    }

    fn find(&self, list: &Phrases, words: &[Word]) -> Option<&'a str> {
        list.find(words).map(|range| self.prose.quote(&words[range]))
    }

    /// The phrase from `list` with which a clause of `words` opens.
    fn opening(&self, list: &Phrases, words: &'a [Word<'a>]) -> Option<&'a str> {
        clauses(self.prose, words)
            .map(after_preamble)
            .find_map(|clause| Some(self.prose.quote(&clause[..list.starts(clause)?])))
    }

    /// The word from `list` in a short order to show something, other than files.
    fn shown(&self, list: &Phrases, words: &'a [Word<'a>]) -> Option<&'a str> {
        // "List user groups for a budgeting app" has a purpose; a reading has none.
        static PURPOSE: Phrases = phrases! { "for", "to", "how", "who", "might", "could" };
        let request = after_preamble(words);
        let is_order =
            words.len() <= 14 && SHOW.starts(request).is_some() && !PURPOSE.occurs_in(request);
        let is_files = self.message.literals.path.is_some() || FILE.occurs_in(words);
        let is_ours = self.is_about_us || self.prose.sentences().len() > 1;
        self.find(list, words).filter(|_| is_order && !is_files && !is_ours)
    }

    /// Whether the sentence asks for something, and is no background to the request.
    fn asks(&self, sentence: &Sentence<'a>) -> bool {
        static WISH: Phrases = phrases! {
            "i need the", "i want the", "i'd like the", "i would like the", "i wonder what",
            "i need information", "i need info", "i need help", "i want information", "i want info",
            "i want help", "i'd like information", "i'd like info", "i was wondering",
            "i forgot what", "i forget what", "i have to know", "i must know", "remind me what",
            "remind me which", "remind me how many", "remind me how much",
        };
        static STATEMENT: Phrases = phrases! {
            "i", "i'm", "i've", "we", "we're", "we've", "my", "our", "the", "that", "this", "it",
            "it's", "there", "he", "she", "they", "you", "your", "thanks", "thank", "don't",
            "never", "remember", "remind", "note",
        };
        // A short message without a subject is a request however it opens: "md5 of notes.txt".
        let request = after_preamble(sentence.words);
        let is_terse = self.prose.sentences().len() == 1
            && (request.first().is_some_and(|word| !STATEMENT.has(word))
                || WISH.starts(request).is_some());
        is_terse
            || sentence.is_question()
            || [&ASKS, &GIT_COMMAND].iter().any(|list| self.opening(list, sentence.words).is_some())
    }

    /// Whether the sentence asks for code or a text to be written.
    fn commissions(&self, sentence: &Sentence<'a>) -> bool {
        AUTHORING.find_all(sentence.words).any(|verb| {
            let object = &sentence.words[verb.end..];
            ARTIFACT.occurs_in(&object[..object.len().min(6)])
        })
    }

    /// "Change the function to use UTC": what the code deals with is not being asked for.
    fn orders_an_edit(&self, sentence: &Sentence<'a>) -> bool {
        static EDIT: Phrases =
            phrases! { "update", "change", "modify", "edit", "extend", "rewrite" };
        let request = after_preamble(sentence.words);
        // "Update it with the latest price" needs that price.
        let is_filled_in = request
            .windows(2)
            .any(|pair| pair[0].is("with") || pair[0].is("to") && pair[1].is("the"));
        !is_filled_in
            && EDIT.starts(request).is_some()
            && ARTIFACT.occurs_in(&request[..request.len().min(10)])
    }

    /// "What is DNS?", "What does `git stash` do?", "How do caches work?"
    fn asks_for_meaning(&self, sentence: &Sentence<'a>) -> bool {
        static WHAT_IS: Phrases = phrases! { "what is", "what are", "what's" };
        static HOW_IT: Phrases = phrases! {
            "what does", "what do", "how do", "how does", "what are",
        };
        static WORKS: Phrases = phrases! { "do", "mean", "work", "for" };
        static PARTICULAR: Phrases = phrases! {
            "the", "my", "our", "this", "today", "today's", "tomorrow", "current", "in", "on",
            "running", "installed", "listening", "trending", "happening",
        };
        let words = after_preamble(sentence.words);
        let is_general = !PARTICULAR.occurs_in(words)
            && self.numbers == 0
            && self.message.literals.path.is_none()
            && !self.message.literals.quotation
            && self.message.literals.address.is_none();
        is_general
            && (WHAT_IS.starts(words).is_some_and(|length| {
                let is_plural_term =
                    words.len() == 4 && words[1].is("are") && !CURRENT.occurs_in(words);
                words.len() == length + 1 || is_plural_term
            }) || (HOW_IT.starts(words).is_some()
                && words.last().is_some_and(|word| WORKS.has(word))))
    }
}

pub(super) fn of(message: &Message) -> Vec<Need> {
    let prose = message.prose();
    let reading = Reading::new(message, &prose);
    // "Print the differences between a.txt and b.txt" is an order, whatever its words.
    let is_reading = message.literals.path.is_some()
        && prose.sentences().len() == 1
        && prose.words().first().is_some_and(|verb| SHOW.has(verb))
        && !prose.words().iter().any(|word| word.is("how"));
    // "What is a 15% tip on $40?" opens like talk, and goes on with a figure.
    let is_talk = TALK.find_all(prose.words()).any(|talk| {
        let asks_for_figure =
            talk.start == 0 && prose.words().get(talk.end).is_some_and(Word::is_number);
        !asks_for_figure
    });
    if (is_talk && !is_reading)
        || prose.sentences().any(|s| reading.commissions(&s) || reading.asks_for_meaning(&s))
    {
        return Vec::new();
    }
    let mut needs: Vec<Need> = Vec::new();
    for sentence in prose.sentences().filter(|sentence| reading.asks(sentence)) {
        let muses = LazyCell::new(|| is_musing(&prose, &sentence));
        for request in requests(sentence.words) {
            let found = DETECTORS
                .iter()
                .find_map(|(category, detect)| Some((*category, detect(&reading, request)?)))
                // Design talk is full of branches and files too.
                .filter(|(category, _)| match ["git", "file"].contains(category) {
                    true => !*muses,
                    false => !reading.orders_an_edit(&sentence),
                });
            if let Some((category, words)) = found
                && needs.iter().all(|need| need.category != category)
                // A path or a sum belongs to the whole message, and so to an earlier request.
                && (needs.is_empty() || FILE.occurs_in(request) || !["file", "arithmetic"].contains(&category))
            {
                needs.push(Need { category, words: words.into() });
            }
        }
    }
    needs
}

/// "What time is it and which branch am I on?" is two requests.
fn requests<'a>(words: &'a [Word<'a>]) -> impl Iterator<Item = &'a [Word<'a>]> {
    static QUESTION: Phrases = phrases! { "what", "what's", "which", "who", "how" };
    words.chunk_by(|left, right| !(left.is("and") && QUESTION.has(right)))
}

fn hash<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    static ENCODE: Phrases = phrases! { "hash", "encode", "decode" };
    static OF_GIT: Phrases = phrases! { "commit", "commits", "head", "branch" };
    let literals = &reading.message.literals;
    let is_blob = |token: &str| {
        let is_dense = token.len() >= 12 && token.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let is_escaped = token.split('%').skip(1).any(|rest| rest.starts_with(['2', '3']));
        is_escaped
            || token.ends_with('=')
            || is_dense && token.contains(|c: char| c.is_ascii_digit())
    };
    let has_blob = || reading.message.text.split_whitespace().any(is_blob);
    let order = || reading.opening(&ENCODE, words).filter(|_| literals.quotation || has_blob());
    reading.find(&HASH, words).or_else(order).filter(|_| !OF_GIT.occurs_in(words))
}

fn network<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    static NOT_NETWORK: Phrases = phrases! {
        "ping me", "ping him", "ping her", "ping them", "ping us", "ping pong", "ping the team",
        "ip law", "ip rights", "ip lawyer", "ip portfolio", "wifi password", "the network effect",
        "the network effects", "my network of", "domain of", "the domain model", "the domain layer",
        "the domain logic", "the domain expert", "the domain experts", "neural", "showing up",
        "show up", "sign up", "set up", "all files", "files under", "files in", "every file",
        "logged in",
    };
    if NOT_NETWORK.occurs_in(words) {
        return None;
    }
    let port = words.windows(2).find(|pair| pair[0].is("port") && pair[1].is_number());
    reading
        .find(&NETWORK, words)
        .or(port.map(|pair| reading.prose.quote(pair)))
        .or_else(|| reading.shown(&NETWORK_PART, words))
        .or_else(|| reading.message.literals.address.as_ref().and(reading.find(&REACH, words)))
}

fn git<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    if NOT_GIT.occurs_in(words) {
        return None;
    }
    let is_bare = matches!(after_preamble(words), [verb] if ["push", "pull", "merge"].iter().any(|v| verb.is(v)));
    reading
        .find(&GIT, words)
        .or_else(|| reading.opening(&GIT_COMMAND, words))
        .or_else(|| reading.find(&BRANCH, words))
        .or(is_bare.then(|| reading.prose.quote(words)))
}

fn system<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    static RUNNING: Phrases = phrases! { "running" };
    static DAEMON: Phrases = phrases! {
        "postgres", "mysql", "redis", "nginx", "apache", "docker", "sshd", "mongodb", "cron",
        "staging", "prod", "production",
    };
    static WHETHER: Phrases = phrases! {
        "is", "are", "what's", "what", "which", "check", "whether", "if",
    };
    static LISTED: Phrases = phrases! {
        "all files", "the files", "many files", "files in", "files under", "files named",
        "files owned", "files with", "files that",
    };
    static SHOPPING: Phrases = phrases! {
        "buy", "cheapest", "best", "needs", "require", "requires", "laptops", "phone", "shoes",
        "late", "does a", "does an", "does the", "do i need",
    };
    static MEASURED: Phrases = phrases! {
        "memory", "space", "storage", "disk", "disks", "swap", "version", "threads", "process",
        "service", "services", "package", "packages", "shell", "users", "groups", "processor",
        "cpu", "user", "username", "load", "locale",
    };
    static HERE: Phrases = phrases! {
        "do i have", "am i", "is used", "is free", "is left", "is available", "is being used",
        "in use", "using", "free", "current", "system", "installed", "are there", "get the",
        "check the", "model", "tell me the", "print the", "show the",
    };
    if SHOPPING.occurs_in(words) || reading.is_word_problem {
        return None;
    }
    let found = reading.find(&SYSTEM, words);
    // "The files on my computer" are files.
    let is_files = FILE.occurs_in(words)
        && (LISTED.occurs_in(words)
            || found.is_none_or(|found| {
                found.contains("system") && !found.starts_with("file") || found.starts_with("my ")
            }));
    let runs = || {
        (WHETHER.occurs_in(words) && words.iter().rev().take(3).any(|word| RUNNING.has(word)))
            || matches!(words, [is, daemon, state] if is.is("is") && DAEMON.has(daemon) && (state.is("up") || state.is("down")))
    };
    let variable = || {
        let range = reading.message.literals.variable.clone()?;
        reading.opening(&ASKS, words).map(|_| &reading.message.text[range])
    };
    let measured = || {
        // "The version in package.json" is read from that file.
        (!reading.is_about_us && reading.message.literals.path.is_none() && HERE.occurs_in(words))
            .then(|| reading.find(&MEASURED, words))
            .flatten()
    };
    found
        .or_else(|| runs().then_some("running"))
        .or_else(measured)
        .or_else(variable)
        .or_else(|| reading.shown(&MACHINE_PART, words))
        .filter(|_| !is_files)
}

fn file<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    static NOT_FILES: Phrases = phrases! {
        "file a", "file an", "file my", "file for", "file taxes", "to file", "a file",
        "file format", "file formats", "file type", "file types", "file extension",
        "active directory",
    };
    static LOOKING: Phrases = phrases! { "read", "check", "find", "what", "which", "where" };
    static RULE: Phrases = phrases! {
        "has to", "have to", "must", "do i need", "don't need", "dont need", "supposed to",
        "allowed in", "required in", "mandatory",
    };
    let message = reading.message;
    // "Does a crate have to have a Cargo.lock?" asks about a convention.
    let asks_for_rule = RULE.occurs_in(words)
        && reading.opening(&SHOW, words).is_none()
        && !words.iter().any(|word| LOOKING.has(word));
    // With a code block, the file has been pasted.
    if message.has_code_block || asks_for_rule {
        return None;
    }
    let path = message.literals.path.clone().map(|range| &message.text[range]);
    // "Unzips every archive": commands are often described, not ordered.
    let is_described =
        after_preamble(words).first().is_some_and(|verb| verb.ends_with("s") && !FILE.has(verb));
    static MANY: Phrases = phrases! {
        "all", "every", "each", "current directory", "current folder", "recursively", "files in",
        "files under", "files named", "files with", "files that",
    };
    let asked = (is_described || MANY.occurs_in(words) || reading.opening(&ASKS, words).is_some())
        && !NOT_FILES.occurs_in(words);
    path.or_else(|| reading.find(&FILE, words).filter(|_| asked))
}
