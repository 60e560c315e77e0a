//! Sorts a program's words into subcommands, options and operands.
//!
//! Not every option is listed, so this may be wrong about which words are values. Such a mistake
//! must never hide an option that has an effect.

use super::script::assigned_name;
use super::variables::Value;
use super::word::Word;
use crate::program::{Arity, Program, Programs, Role, Trait};

pub(super) struct Arguments<'a> {
    /// The last subcommand found.
    pub program: &'static Program,
    /// The program and the subcommands before it.
    pub parents: Vec<&'static Program>,
    /// The names of the program and its subcommands.
    pub path: Vec<&'a str>,
    /// How many words stand up to the last subcommand.
    pub words_in_name: usize,
    pub options: Vec<(Role, Option<Word>)>,
    pub operands: Vec<&'a Word>,
    /// How many operands stand before `--`.
    pub before_dashes: Option<usize>,
    /// The words after an option that starts a command, such as the `-c` of `nix develop`.
    pub command: Vec<&'a Word>,
    pub assignments: Vec<&'a Word>,
    /// Whether some option is not in the catalogue.
    pub unlisted: bool,
    /// Whether some word is unknown, and so could be an option with an effect.
    pub uncertain: bool,
    /// Nothing but `--help` or `--version` was given.
    pub asks_help: bool,
    /// The last option read is not listed, and so may take a value.
    after_unlisted: bool,
    rest: std::slice::Iter<'a, Word>,
}

impl<'a> Arguments<'a> {
    /// Nothing if the program is not in the catalogue.
    pub fn sort(programs: &Programs, name: &'a str, words: &'a [Word]) -> Option<Self> {
        let mut sorted = Arguments {
            program: programs.get(&[name])?,
            parents: Vec::new(),
            path: vec![name],
            words_in_name: 0,
            options: Vec::new(),
            operands: Vec::new(),
            before_dashes: None,
            command: Vec::new(),
            assignments: Vec::new(),
            unlisted: false,
            uncertain: false,
            asks_help: false,
            after_unlisted: false,
            rest: words.iter(),
        };
        while let Some(word) = sorted.rest.next() {
            let program = sorted.program;
            let read = words.len() - sorted.rest.len();
            let help = matches!(word.exact(), Some("--help" | "--version"));
            sorted.asks_help = help && read == sorted.path.len() && read == words.len();
            sorted.uncertain |= word.may_be_option && sorted.is_sensitive();
            if sorted.descend(programs, word) {
                sorted.words_in_name = read;
                continue;
            }
            if word.text.starts_with('-')
                && matches!(program.option(&word.text), Some((Role::Command, _)))
            {
                sorted.command.extend(sorted.rest.by_ref());
            } else if word.exact() == Some("--") && !sorted.after_unlisted {
                // An option that is not listed may take `--` as its value.
                sorted.before_dashes = Some(sorted.operands.len());
                sorted.operands.extend(sorted.rest.by_ref());
            } else if program.is(Trait::Bundled) && read == 1 && !word.text.starts_with('-') {
                sorted.cluster(word, 0);
            } else if sorted.is_option(word) {
                let listed = sorted.option(word);
                sorted.unlisted |= !listed;
                sorted.after_unlisted = !listed && !word.text.contains('=');
                continue;
            } else if program.is(Trait::Assigns) && assigned_name(&word.text).is_some() {
                sorted.assignments.push(word);
            } else {
                sorted.operands.push(word);
                if program.wraps() || program.is(Trait::Ordered) {
                    sorted.operands.extend(sorted.rest.by_ref());
                }
            }
            sorted.after_unlisted = false;
        }
        Some(sorted)
    }

    /// The entry of the program itself, above any subcommand.
    pub fn root(&self) -> &'static Program {
        self.parents.first().unwrap_or(&self.program)
    }

    pub fn has(&self, role: Role) -> bool {
        self.options.iter().any(|(given, _)| *given == role)
    }

    /// What is known of the output, which another command may take as its arguments.
    pub fn output(&self, words: &[Word], input: &Value) -> Value {
        let program = self.program;
        let values = self.options.iter().flat_map(|(_, value)| value);
        let is_count = |word: &Word| word.text[1..].parse::<u32>().is_ok();
        let options = || words.iter().filter(|word| word.text.starts_with('-') && !is_count(word));
        let only_names = options()
            .all(|word| program.names_with.split(' ').any(|option| word.exact() == Some(option)));
        let is_one_option = words.len() == 1 && self.options.len() == 1;
        if !values.chain(self.operands.iter().copied()).all(Word::is_names) {
            Value::Unknown
        } else if program.is(Trait::Filters) {
            if only_names && self.operands.is_empty() { input.clone() } else { Value::Unknown }
        } else if program.is(Trait::PrintsTemporary) && !self.unlisted {
            let template = self.operands.first().map_or("/tmp/tmp.XXXXXXXXXX", |word| &word.text);
            Value::Text(template.into())
        } else if only_names && options().next().is_some() {
            Value::Names
        } else if self.unlisted {
            Value::Unknown
        } else if program.is(Trait::PrintsNames) {
            Value::Names
        } else if program.is(Trait::PrintsNumber) && is_one_option {
            Value::Number
        } else {
            Value::Unknown
        }
    }

    /// The programs whose options apply here, innermost first.
    fn scopes(&self) -> impl Iterator<Item = &'static Program> {
        let global = self.parents.iter().rev().filter(|parent| parent.is(Trait::Global));
        std::iter::once(self.program).chain(global.copied())
    }

    fn is_sensitive(&self) -> bool {
        self.program.is_sensitive() || self.scopes().any(Program::has_options_that_matter)
    }

    fn descend(&mut self, programs: &Programs, word: &'a Word) -> bool {
        // After an option that is not listed, this word may be its value.
        let expected = self.expects_subcommand() && !self.unlisted && !self.has(Role::Pattern);
        let Some(name) = word.exact().filter(|_| expected) else { return false };
        let Some(subcommand) = programs.get(&[&self.path[..], &[name]].concat()) else {
            return false;
        };
        self.path.push(name);
        self.parents.push(self.program);
        self.program = subcommand;
        true
    }

    fn is_option(&self, word: &Word) -> bool {
        (word.text.starts_with('-') && word.text.len() > 1)
            || (word.text.starts_with('+') && self.program.option(&word.text).is_some())
            || self.program.is(Trait::Keyed)
    }

    fn find(&self, name: &str) -> Option<(Role, Arity)> {
        self.scopes().find_map(|program| program.option(name))
    }

    /// Reads one word of options. False if one is not listed.
    fn option(&mut self, word: &Word) -> bool {
        let text = word.text.as_str();
        let is_long = text.starts_with("--") || !text.starts_with('-');
        if !is_long && !self.program.is(Trait::Words) {
            return self.cluster(word, 1);
        }
        let (mut name, value) = match text.split_once('=') {
            Some((name, _)) => (name, Some(word.from(name.len() + 1))),
            None => (text, None),
        };
        self.uncertain |= name.len() > word.certain && self.is_sensitive();
        if self.program.is(Trait::Words) && name.starts_with("--") {
            name = &name[1..];
        }
        if let Some((role, arity)) = self.find(name) {
            // `--dry-run=false` is no dry run.
            let negated = role == Role::List && arity == Arity::None && value.is_some();
            let value = value.or_else(|| self.next_value(arity));
            self.add(name, role, value);
            return !negated;
        }
        let abbreviated = self.scopes().find_map(|program| program.abbreviated(name));
        if abbreviated.is_some() && name != "--" {
            self.options.push((Role::Run, None));
        }
        false
    }

    /// Reads a cluster such as `-abc`. With `start` 0 it reads the old style `tar xf FILE`, in
    /// which every value is a later word. False if a letter is not listed.
    fn cluster(&mut self, word: &Word, start: usize) -> bool {
        let mut listed = true;
        for (at, letter) in word.text.char_indices().skip(start) {
            if at >= word.certain {
                self.uncertain |= self.is_sensitive();
                break;
            }
            let name = format!("-{letter}");
            let after = at + letter.len_utf8();
            match self.find(&name) {
                None if letter.is_ascii_digit() && !self.program.is_strict() => {}
                None => {
                    listed = false;
                    self.after_unlisted = true;
                }
                Some((role, Arity::None)) => self.add(&name, role, None),
                Some((role, _)) if start > 0 && after < word.text.len() => {
                    let value = word.from(after);
                    // If it turns out empty, the next word is the value.
                    self.uncertain |= value.certain == 0 && value.opaque && self.is_sensitive();
                    self.add(&name, role, Some(value));
                    break;
                }
                Some((role, arity)) => {
                    let value = self.next_value(arity);
                    self.add(&name, role, value);
                }
            }
        }
        self.unlisted |= !listed;
        listed
    }

    fn next_value(&mut self, arity: Arity) -> Option<Word> {
        let value = self.rest.as_slice().first().filter(|_| arity == Arity::Required)?;
        self.rest.next();
        if self.is_sensitive() {
            // If an unlisted option before this one took it as a value, this word is itself an
            // option.
            let may_be_option =
                self.after_unlisted && (value.may_be_option || self.is_option(value));
            let shifts = self.program.wraps() || self.program.language.is_some();
            let splits =
                value.splits && (value.may_be_option || shifts || self.expects_subcommand());
            self.uncertain |= may_be_option || splits || self.has_effect(&value.text);
        }
        Some(value.clone())
    }

    /// Whether this word, were it taken for an option, would have an effect.
    fn has_effect(&self, text: &str) -> bool {
        let name = text.split('=').next().unwrap_or(text);
        let matters = |name: &str| self.find(name).is_some_and(|(role, _)| role.matters());
        match text.strip_prefix('-') {
            Some(long) if long.starts_with('-') => {
                matters(name) || self.scopes().any(|program| program.abbreviated(name).is_some())
            }
            Some(letters) => letters.chars().take(8).any(|letter| matters(&format!("-{letter}"))),
            None => false,
        }
    }

    fn expects_subcommand(&self) -> bool {
        self.program.is(Trait::Subcommands) && self.operands.is_empty()
    }

    fn add(&mut self, name: &str, role: Role, value: Option<Word>) {
        // Where options end at the first operand, that operand is the script.
        self.uncertain |=
            role == Role::Script && self.program.operand(0) == role && !self.operands.is_empty();
        let exact = value.as_ref().and_then(Word::exact);
        if !exact.is_some_and(|value| {
            self.scopes().any(|program| program.is_harmless_value(name, value))
        }) {
            self.options.push((role, value));
        }
    }
}
