//! Matches a rule against a command's words.
//!
//! The shell analysis gives up on a subcommand after an option that it does not know, since it must
//! never take a change for a read. Here the mistake to avoid is the opposite one.

use super::rule::Rule;

const DRY_RUNS: &str = "--help -help --version --dry-run --dryrun --what-if --preview-only";
const NO_DRY_RUNS: &str = "--dry-run=none --dry-run=false";

/// `..` does not reach past one of these, since what follows is its argument.
const OTHER_VERBS: &str = "help|list|ls|get|describe|show|view|read|search|find|create|add|set|\
    put|update|exec|ssh|cp|tail|invoke|publish|send";

#[derive(Clone, Copy)]
struct Operand<'a> {
    text: &'a str,
    /// Its place among all the words.
    at: usize,
    /// The long option before it, whose value it may be.
    follows: Option<&'a str>,
}

pub(super) struct Words<'a> {
    all: &'a [String],
    options: Vec<(String, Option<&'a str>)>,
    operands: Vec<Operand<'a>>,
}

/// The words of a command that a rule holds for.
pub(super) struct Match<'a> {
    words: &'a Words<'a>,
    /// The operands after the rule's `on`.
    rest: &'a [Operand<'a>],
}

impl<'a> Words<'a> {
    /// `values` lists the options that take a value.
    pub fn new(all: &'a [String], values: &str) -> Self {
        let mut words = Words { all, options: Vec::new(), operands: Vec::new() };
        let takes_value = |name: &str| values.split_ascii_whitespace().any(|own| own == name);
        let mut rest = all.iter().map(String::as_str).enumerate();
        let mut open = None;
        while let Some((at, text)) = rest.next() {
            let follows = open.take();
            let (name, value) = text.split_once('=').map_or((text, None), |(a, b)| (a, Some(b)));
            if text == "--" {
                words.options.extend((at + 1 < all.len()).then(|| (text.into(), None)));
                let operands = rest.by_ref().map(|(at, text)| Operand { text, at, follows: None });
                words.operands.extend(operands);
            } else if !text.starts_with('-') || text == "-" {
                words.operands.push(Operand { text, at, follows });
            } else if takes_value(name) {
                words.options.push((name.into(), value.or_else(|| Some(rest.next()?.1))));
            } else if text.starts_with("--") {
                words.options.push((name.into(), value));
                open = Some(name).filter(|name| value.is_none() && !name.starts_with("--no-"));
            } else {
                // Either one option, as `-destroy` is, or a cluster of letters.
                words.options.push((name.into(), value));
                for (at, letter) in name.char_indices().skip(1) {
                    let name = format!("-{letter}");
                    if takes_value(&name) {
                        let attached = Some(&text[at + letter.len_utf8()..]);
                        let attached = attached.filter(|value| !value.is_empty());
                        words.options.push((name, attached.or_else(|| Some(rest.next()?.1))));
                        break;
                    }
                    words.options.push((name, None));
                }
            }
        }
        words
    }

    /// The arguments of a function, none of which is an option.
    pub fn of_call(all: &'a [String], is_recursive: bool) -> Self {
        let operands = all.iter().enumerate().map(|(at, text)| Operand { text, at, follows: None });
        let options = Vec::from_iter(is_recursive.then(|| ("--recursive".into(), None)));
        Words { all, options, operands: operands.collect() }
    }

    pub fn is_dry_run(&self, own_options: &str) -> bool {
        let whole = Match { words: self, rest: &self.operands };
        (whole.has(DRY_RUNS) || whole.has(own_options)) && !whole.has(NO_DRY_RUNS)
    }

    pub fn matching(&'a self, rule: &Rule) -> Option<Match<'a>> {
        let on = Vec::from_iter(rule.on.split_ascii_whitespace());
        let found = Match { words: self, rest: after(&on, &self.operands)? };
        let is_given = |patterns: &String| found.has(patterns) || found.abbreviates(patterns);
        (rule.with.iter().all(is_given) && !found.has(&rule.unless)).then_some(found)
    }
}

/// The operands that follow those which `patterns` stand for.
fn after<'a>(patterns: &[&str], mut operands: &'a [Operand<'a>]) -> Option<&'a [Operand<'a>]> {
    let skips = patterns.first() == Some(&"..");
    let Some((pattern, later)) = patterns[usize::from(skips)..].split_first() else {
        return Some(operands);
    };
    // Subcommands stand near the start.
    for _ in 0..12 {
        let (first, rest) = operands.split_first()?;
        let word = first.text.to_ascii_lowercase();
        let is = |spellings: &str| spellings.split('|').any(|spelling| glob(spelling, &word));
        if is(pattern)
            && let Some(rest) = after(later, rest)
        {
            return Some(rest);
        }
        if first.follows.is_none() && (!skips || is(OTHER_VERBS)) {
            break;
        }
        operands = rest;
    }
    None
}

impl<'a> Match<'a> {
    fn has(&self, patterns: &str) -> bool {
        patterns.split_ascii_whitespace().any(|pattern| {
            if !pattern.starts_with('-') {
                return self.rest.iter().any(|operand| glob(pattern, operand.text));
            }
            let (wanted, value) = pattern.split_once('=').unzip();
            self.words.options.iter().any(|(name, given)| {
                glob(wanted.unwrap_or(pattern), name)
                    && value.is_none_or(|value| {
                        given.is_some_and(|given| glob(value, &given.to_ascii_lowercase()))
                    })
            })
        })
    }

    /// Whether an option is short for one of these, as `--har` is for `--hard`.
    fn abbreviates(&self, patterns: &str) -> bool {
        let long = self.words.options.iter().filter(|(name, _)| name.len() > 3);
        let mut long = long.filter(|(name, _)| name.starts_with("--"));
        let whole = || patterns.split_ascii_whitespace().filter(|pattern| !pattern.contains('='));
        long.any(|(name, _)| whole().any(|pattern| pattern.starts_with(name)))
    }

    pub fn all(&self) -> &'a [String] {
        self.words.all
    }

    pub fn operands(&self) -> Vec<&'a str> {
        self.rest.iter().map(|operand| operand.text).collect()
    }

    /// Every operand and every option's value.
    pub fn texts(&self) -> Vec<&'a str> {
        let values = self.words.options.iter().filter_map(|(_, value)| *value);
        values.chain(self.operands()).collect()
    }

    /// The values of these options. One without a dash is written `key=value`.
    pub fn values(&self, options: &str) -> Vec<&'a str> {
        let is_listed = |name: &str| options.split_ascii_whitespace().any(|own| glob(own, name));
        let attached = self.words.options.iter().filter_map(|(a, b)| Some((a.as_str(), (*b)?)));
        let separate = self.rest.iter().filter_map(|operand| {
            operand.follows.map(|name| (name, operand.text)).or(operand.text.split_once('='))
        });
        attached.chain(separate).filter(|(name, _)| is_listed(name)).map(|(_, b)| b).collect()
    }

    /// What the command acts on: the values of the rule's `from`, or else its operands.
    pub fn names(&self, rule: &Rule) -> Vec<String> {
        let is_flag = |name| rule.with.iter().any(|with| with.split(' ').any(|own| own == name));
        let certain = self.rest.iter().filter(|operand| operand.follows.is_none_or(is_flag));
        let choices = [
            self.values(&rule.from),
            certain.map(|operand| operand.text).collect(),
            self.operands().into_iter().take(1).collect(),
        ];
        let names = choices.into_iter().find(|names| !names.is_empty());
        names.into_iter().flatten().map(String::from).collect()
    }

    /// The words after an option or from a program among `markers`. With no markers, those from
    /// the first operand on.
    pub fn command(&self, markers: &str) -> &'a [String] {
        let all = self.words.all;
        let marker = all.iter().position(|word| markers.split(' ').any(|own| own == word));
        let start = match markers {
            "" => self.rest.first().map(|operand| operand.at),
            _ => marker.map(|at| at + usize::from(all[at].starts_with('-'))),
        };
        &all[start.unwrap_or(all.len())..]
    }
}

/// Whether `text` is `pattern`, in which each `*` stands for any text.
pub(super) fn glob(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    let mut parts = middle.split('*');
    inner
        .and_then(|inner| parts.try_fold(inner, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}
