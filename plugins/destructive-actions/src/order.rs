//! Whether the owner asked for a loss: by giving the command, or in words that name what is to go.

use hookgate_sdk::inbound::has_order;
use hookgate_sdk::text::{self, Phrases, Word};
use hookgate_sdk::{Loss, context, phrase_lists, word_is};

use crate::places;

phrase_lists!("words/orders.txt");

/// `request` holds the texts of the current request.
pub fn asks_for(request: &[String], loss: &Loss) -> bool {
    request.iter().any(|prompt| {
        // Code and quotations are not read as prose, but here they hold the commands and names.
        let plain = prompt.replace(['`', '"', '“', '”'], "");
        has_order(&plain, |order| {
            gives_command(&plain, order, &loss.command) || describes(&plain, order, loss)
        })
    })
}

fn gives_command(prompt: &str, order: &[Word], command: &str) -> bool {
    let command = command.replace('"', "");
    let after = |word: &Word| {
        let line = prompt[word.start..].lines().next()?;
        let is_same = line.get(..command.len())?.eq_ignore_ascii_case(&command);
        is_same.then(|| line[command.len()..].trim_end_matches(['.', '!', '\'', ' ']))
    };
    let is_told = RUN.has(&order[0]) || word_is!(order[0], "sudo|npx");
    let told = order.iter().skip(1).take(2).filter(|_| is_told).find_map(after);
    // With no verb, a command that the sentence goes on about is being discussed.
    told.is_some_and(|rest| {
        rest.is_empty() || rest.starts_with([' ', ',', ';', '?']) || rest.starts_with(". ")
    }) || after(&order[0])
        .is_some_and(|rest| matches!(rest, "" | " please") || rest.starts_with(" &&"))
}

fn describes(prompt: &str, order: &[Word], loss: &Loss) -> bool {
    let starts = |verbs: &Phrases| verbs.starts(order).is_some();
    let object = |verbs: &Phrases| Some(Object::new(prompt, &order[verbs.starts(order)?..]));
    match &loss.kind[..] {
        "force-push" => starts(&FORCE_PUSH),
        "history" if starts(&REWRITE) => true,
        "uncommitted-work" => {
            let is_reset = loss.command.contains("reset") && starts(&HARD_RESET);
            let is_undone = object(&UNDO).is_some_and(|object| {
                // "Undo that" is about the last change, so it does not cover the whole workspace.
                let is_narrow =
                    !loss.paths.is_empty() && !loss.paths.iter().any(|path| is_workspace(path));
                (is_narrow && (object.is_vague() || object.names(loss)))
                    || object.is_all(&UNCOMMITTED)
            });
            is_reset
                || is_undone
                || object(&DELETE)
                    .is_some_and(|object| object.is_all(&UNCOMMITTED) || object.names(loss))
        }
        "folder-change" => false,
        kind => {
            let verbs: &[&Phrases] = match kind {
                "files" | "file" => &[&DELETE],
                "branch" | "remote-branch" | "stash" | "containers" => {
                    &[&DELETE, &TEAR_DOWN, &TIDY]
                }
                _ => &[&DELETE, &TEAR_DOWN],
            };
            let mut objects = verbs.iter().filter_map(|verbs| object(verbs));
            objects.any(|object| object.names(loss) || object.is_kind_of(loss))
        }
    }
}

fn is_workspace(path: &str) -> bool {
    let path = places::whole(path);
    path == "." || context::cwd().is_some_and(|workspace| workspace.starts_with(path))
}

/// What an order's verb acts on.
struct Object<'a> {
    prompt: &'a str,
    /// All of it: "the logs in build".
    words: &'a [Word<'a>],
    /// What is to go: "the logs".
    head: &'a [Word<'a>],
}

impl<'a> Object<'a> {
    fn new(prompt: &'a str, rest: &'a [Word<'a>]) -> Self {
        // A word within a name, as in `docs/how-to`, ends nothing.
        let stands_alone = |word: &Word| {
            prompt[..word.start].ends_with(' ')
                && !prompt[word.end()..].starts_with(['/', '-', '_'])
        };
        let until = |words: &'a [Word<'a>], ends: &dyn Fn(usize) -> bool| {
            let end = (0..words.len()).find(|at| ends(*at) && stands_alone(&words[*at]));
            &words[..end.unwrap_or(words.len())]
        };
        // "… and update the docs" is another order.
        let opens_order = |at: usize| {
            let is_joined = word_is!(rest[at], "and")
                || prompt[..rest[at].start].trim_end().ends_with([',', ';']);
            let next = at + usize::from(word_is!(rest[at], "and"));
            is_joined && rest.get(next).is_some_and(|word| OTHER_VERBS.has(word))
        };
        let words = until(rest, &|at| OBJECT_ENDS.has(&rest[at]) || opens_order(at));
        let is_place = |at: usize| PLACES.has(&words[at]) && !CONTENTS.occurs_in(&words[..at]);
        Object { prompt, words, head: until(words, &is_place) }
    }

    /// The words that say which thing is meant.
    fn telling(&self) -> impl Iterator<Item = &Word<'a>> {
        self.head.iter().filter(|word| !FILLERS.has(word) && !PRONOUNS.has(word))
    }

    /// "It", "the folder", or nothing.
    fn is_vague(&self) -> bool {
        self.telling().next().is_none()
    }

    /// Whether it is one of `nouns`, and not only some of that: "my changes", not "your changes to
    /// the parser".
    fn is_all(&self, nouns: &Phrases) -> bool {
        self.ends_with(nouns)
            && !self.head.iter().any(|word| word_is!(word, "your|last|those|these"))
            && !self.words.get(self.head.len()).is_some_and(|place| word_is!(place, "to|in|from"))
    }

    /// Whether one of `nouns` is the thing itself: "the dev database", not "the database logging".
    fn ends_with(&self, nouns: &Phrases) -> bool {
        let is_last = |end: usize| self.head.get(end).is_none_or(|next| AFTER_NOUN.has(next));
        nouns.find_all(self.head).any(|noun| is_last(noun.end))
    }

    /// Whether it names each of the loss's targets. A vague object stands for what the prompt
    /// names.
    fn names(&self, loss: &Loss) -> bool {
        let text = match self.head {
            _ if self.is_vague() && !self.head.is_empty() => self.prompt,
            [first, .., last] | [first @ last] => {
                // A name can start or end with signs, as `./a/` and `.cache` do.
                let start = self.prompt[..first.start].rfind(' ').unwrap_or(0);
                let length = self.prompt[last.end()..].find([' ', '\n']);
                &self.prompt[start..length.map_or(self.prompt.len(), |length| last.end() + length)]
            }
            [] => return false,
        };
        let paths = loss.paths.iter().map(|path| places::whole(path));
        let targets = if loss.names.is_empty() {
            Vec::from_iter(paths)
        } else {
            Vec::from_iter(loss.names.iter().map(String::as_str))
        };
        let words = Vec::from_iter(text.split_whitespace());
        let is_named = |target: &str, at: usize| {
            let is_path = loss.names.is_empty();
            // "Remove the app" does not mean the project's folder, whatever that is called.
            is_name_of(words[at], target)
                && (words[at].contains('/')
                    || (stands_for_itself(&words, at, is_path)
                        && !(is_path && is_workspace(target))))
        };
        !targets.is_empty()
            && targets.iter().all(|target| (0..words.len()).any(|at| is_named(target, at)))
    }

    /// Whether it says what kind of thing is to go, and names no other one: "the stash", "the
    /// merged branches".
    fn is_kind_of(&self, loss: &Loss) -> bool {
        if matches!(&loss.kind[..], "files" | "file") {
            return false;
        }
        let known = format!("{} {}", loss.command, loss.what).to_lowercase();
        let known = text::words(&known);
        let is_known = |word: &Word| {
            word.text.len() > 2 && known.iter().any(|own| is_same_noun(own.text, word.text))
        };
        let is_usual = match &loss.kind[..] {
            "data" => self.ends_with(&DATA),
            "cloud" | "cluster" | "containers" => self.ends_with(&INFRASTRUCTURE),
            _ => false,
        };
        let telling = Vec::from_iter(self.telling());
        let is_part = self.head.len() < self.words.len() && loss.kind == "data";
        match telling[..] {
            _ if loss.names.is_empty() && is_usual => true,
            [noun] => is_known(noun) && !is_part,
            [.., noun] => {
                is_known(noun)
                    && (noun.ends_with("s") || loss.names.is_empty())
                    && loss.kind != "data"
            }
            [] => false,
        }
    }
}

/// Whether a word is used as a name. `docs` is not in "the docs link", nor for a folder in "the
/// outdated docs".
fn stands_for_itself(words: &[&str], at: usize, is_path: bool) -> bool {
    let is_among = |word: &str, lists: &[&Phrases]| {
        text::words(word).first().is_none_or(|word| lists.iter().any(|list| list.has(word)))
    };
    let ends_phrase = |word: &str| word.ends_with([',', '.', ';', ':', '!', '?']);
    let is_last = ends_phrase(words[at])
        || words.get(at + 1).is_none_or(|next| is_among(next, &[&AFTER_NOUN, &THINGS]));
    let is_first = words[..at].last().is_none_or(|before| {
        ends_phrase(before) || is_among(before, &[&FILLERS, &PLACES, &AFTER_NOUN, &THINGS])
    });
    words[at].trim_end_matches('.').contains(['.', '-', '_']) || (is_last && (is_first || !is_path))
}

/// Whether a word of the prompt is the target, or its last parts: `docs/old` of `/app/docs/old`.
fn is_name_of(word: &str, target: &str) -> bool {
    let word = word.trim_matches(|c| ",;:!?()'".contains(c)).trim_end_matches(['.', '/']);
    let word = word.trim_start_matches("./").trim_start_matches("~/").to_lowercase();
    let target = target.trim_end_matches('/').to_lowercase();
    let start = target.strip_suffix(&word).filter(|_| !word.is_empty());
    start.is_some_and(|start| {
        start.is_empty()
            || start.ends_with(['/', ':'])
            || (start.ends_with('.') && !target.contains('/'))
    })
}

fn is_same_noun(one: &str, other: &str) -> bool {
    let other = other.to_lowercase();
    let is_plural =
        |plural: &str, of: &str| matches!(plural.strip_prefix(of), Some("" | "s" | "es"));
    is_plural(one, &other) || is_plural(&other, one)
}

#[cfg(test)]
mod tests {
    use hookgate_sdk::serde_json::{from_value, json};
    use hookgate_sdk::testing;

    use super::*;

    #[test]
    fn an_order_covers_what_it_names_and_no_more() {
        testing::set_field("cwd", "/ws/app");
        let mut loss = Loss::default();
        let mut wrong = Vec::new();
        for line in include_str!("../orders.txt").lines().filter(|line| !line.starts_with('#')) {
            match line.split_once(' ') {
                Some((sign @ ("+" | "-"), prompt)) => {
                    let is_wrong = asks_for(&[prompt.into()], &loss) != (sign == "+");
                    wrong.extend(is_wrong.then(|| format!("{}: {line}", loss.command)));
                }
                Some((kind, rest)) => {
                    let (command, targets) = rest.split_once(" => ").unwrap_or((rest, ""));
                    let (paths, names): (Vec<_>, Vec<_>) =
                        targets.split_whitespace().partition(|target| target.starts_with('/'));
                    let fields =
                        json!({ "kind": kind, "command": command, "paths": paths, "names": names });
                    loss = from_value(fields).unwrap();
                }
                None => {}
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}
