//! Requests for the state of the sender's machine: hashes, network, git, system and files.

use super::reading::Reading;
use super::words::*;
use crate::inbound::shape::after_preamble;
use crate::text::{Phrases, Word};
use crate::{exceptions, word_is};

exceptions! {
    tested with crate::inbound::needs::tests::needs;

    fn hash_exception(words: &[Word]) {
        "hash-of-commit", "What is the SHA of the last commit?" => OF_GIT.occurs_in(words);
    }

    fn network_exception(words: &[Word]) {
        "not-network", "Ping me after lunch." => NOT_NETWORK.occurs_in(words);
    }

    fn git_exception(words: &[Word]) {
        "not-git", "Where is the nearest branch?" => NOT_GIT.occurs_in(words);
    }

    fn system_exception(reading: &Reading, words: &[Word], named: Option<&str>) {
        "shopping", "Which laptops have enough RAM?" => SHOPPING.occurs_in(words);
        "puzzle-about-machines", "A rack has 4 CPUs. How many CPUs do 3 racks hold?" =>
            reading.is_word_problem;
        "files-on-machine", "List the files on my computer." => is_about_files(words, named);
    }

    fn file_exception(reading: &Reading, words: &[Word]) {
        "file-pasted", "What is wrong in main.rs?\n```\nfn main() {}\n```" =>
            reading.message.has_code_block;
        "convention", "Cargo.lock mandatory in crates" => OBLIGATION.occurs_in(words)
            && !LOOKING.occurs_in(words)
            && reading.opening(&SHOW, words).is_none();
    }

    fn file_word_exception(words: &[Word]) {
        "not-a-file", "When do I file my taxes?" => NOT_FILES.occurs_in(words);
    }
}

pub fn hash<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    let has_input = || {
        reading.message.literals.quotation
            || reading.message.text().split_whitespace().any(is_encoded)
    };
    let order = || reading.opening(&ENCODE, words).filter(|_| has_input());
    let found = reading.find(&HASH, words).or_else(order)?;
    reading.prose.unless(hash_exception(words), words)?;
    Some(found)
}

fn is_encoded(token: &str) -> bool {
    let is_dense = token.len() >= 12 && token.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let is_escaped = token.split('%').skip(1).any(|rest| rest.starts_with(['2', '3']));
    is_escaped || token.ends_with('=') || (is_dense && token.contains(|c: char| c.is_ascii_digit()))
}

pub fn network<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    let port = words.windows(2).find(|pair| word_is!(pair[0], "port") && pair[1].is_number());
    let has_address = reading.message.literals.address.is_some();
    let found = reading
        .find(&NETWORK, words)
        .or(port.map(|pair| reading.prose.quote(pair)))
        .or_else(|| shown(reading, &NETWORK_PART, words))
        .or_else(|| has_address.then(|| reading.find(&REACH, words))?)
        .or_else(|| state_of(reading, &SERVICE, &REACHED, words))?;
    reading.prose.unless(network_exception(words), words)?;
    Some(found)
}

pub fn git<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    let is_one_verb = matches!(after_preamble(words), [verb] if word_is!(verb, "push|pull|merge"));
    let found = reading
        .find_whole(&GIT, words)
        .or_else(|| reading.opening(&GIT_COMMAND, words))
        .or_else(|| reading.find_whole(&BRANCH, words))
        .or(is_one_verb.then(|| reading.prose.quote(words)))?;
    reading.prose.unless(git_exception(words), words)?;
    Some(found)
}

pub fn system<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    let variable = || {
        let range = reading.message.literals.variable.clone()?;
        reading.opening(&ASKS, words).map(|_| &reading.message.text()[range])
    };
    // With a path, as in "the version in package.json", it is read from that file.
    let measured = || {
        let is_local = !FIRST_PERSON_PLURAL.occurs_in(words)
            && !reading.has_path()
            && ON_THIS_MACHINE.occurs_in(words);
        is_local.then(|| reading.find(&MEASURED, words))?
    };
    let named = reading.find(&SYSTEM, words);
    let found = named
        .or_else(|| asks_whether_it_runs(words).then_some("running"))
        .or_else(|| state_of(reading, &JOB, &JOB_STATE, words))
        .or_else(measured)
        .or_else(variable)
        .or_else(|| shown(reading, &MACHINE_PART, words))?;
    reading.prose.unless(system_exception(reading, words, named), words)?;
    Some(found)
}

/// "Is our site up?", "Did last night's backup finish?": one of `things`, and then one of `states`.
fn state_of<'a>(
    reading: &Reading<'a>,
    things: &Phrases,
    states: &Phrases,
    words: &'a [Word<'a>],
) -> Option<&'a str> {
    let request = after_preamble(words);
    STATUS_QUESTION.starts(request)?;
    let thing = things.find(request).filter(|thing| thing.start <= 4)?;
    let is_filler = |word: &&Word| word_is!(word, "still|back|already");
    let state = thing.end + request[thing.end..].iter().take_while(is_filler).count();
    let end = state + states.starts(&request[state..])?;
    // "Is the API up to the job?"
    let is_all = request[end..].iter().all(|word| word_is!(word, "yet|again|now|right|today|ok"));
    is_all.then(|| reading.prose.quote(&request[thing.start..end]))
}

fn asks_whether_it_runs(words: &[Word]) -> bool {
    let ends_with_running = words.iter().rev().take(3).any(|word| RUNNING.has(word));
    (ends_with_running && WHETHER.occurs_in(words))
        || matches!(words, [is, daemon, state]
            if word_is!(is, "is") && DAEMON.has(daemon) && word_is!(state, "up|down"))
}

/// `named` is the phrase about the system, which may only say where the files are.
fn is_about_files(words: &[Word], named: Option<&str>) -> bool {
    let is_place = |named: &str| {
        (named.contains("system") && !named.starts_with("file")) || named.starts_with("my ")
    };
    FILE.occurs_in(words) && (FILE_LISTING.occurs_in(words) || named.is_none_or(is_place))
}

/// The word from `list` in a short order to show something, other than files.
fn shown<'a>(reading: &Reading<'a>, list: &Phrases, words: &[Word]) -> Option<&'a str> {
    let request = after_preamble(words);
    // With a purpose it asks for ideas: "List user groups for a budgeting app".
    let is_order =
        words.len() <= 14 && SHOW.starts(request).is_some() && !PURPOSE.occurs_in(request);
    let is_plain = is_order && reading.is_one_sentence() && !reading.is_about_us;
    (is_plain && !reading.has_path() && !FILE.occurs_in(words))
        .then(|| reading.find(list, words))?
}

pub fn file<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    let path = reading.message.literals.path.clone().map(|range| &reading.message.text()[range]);
    let found = path.or_else(|| file_word(reading, words))?;
    reading.prose.unless(file_exception(reading, words), words)?;
    Some(found)
}

fn file_word<'a>(reading: &Reading<'a>, words: &'a [Word<'a>]) -> Option<&'a str> {
    let found = reading.find(&FILE, words)?;
    // "Unzips every archive": commands are often described, not ordered.
    let is_described =
        after_preamble(words).first().is_some_and(|verb| verb.ends_with("s") && !FILE.has(verb));
    if !is_described && !MANY_FILES.occurs_in(words) {
        reading.opening(&ASKS, words)?;
    }
    reading.prose.unless(file_word_exception(words), words)?;
    Some(found)
}
