//! A word after expansion: what is known of it, and what it could turn into.

use super::Shell;
use super::script::{Block, Part, Piece, Redirect, Statement, Token};
use super::variables::Value;

const MAX_ALTERNATIVES: usize = 64;

#[derive(Clone, Debug, Default)]
pub(super) struct Word {
    /// Unquoted, with what could not be expanded left as written.
    pub text: String,
    /// How many bytes at its start are certain.
    pub certain: usize,
    /// It holds an expansion whose value is not known. A glob is not one.
    pub dynamic: bool,
    /// It may become no word, or several.
    pub splits: bool,
    /// It may become an option that its text does not show.
    pub may_be_option: bool,
    /// Part of it can be any text at all.
    pub opaque: bool,
    /// Its known text has a blank or a `;`.
    spaced: bool,
    /// It is a whole number.
    pub numeric: bool,
    /// If all that is unknown in it are numbers, the rest of its text.
    pub around_numbers: Option<String>,
}

impl Word {
    pub fn literal(text: &str) -> Word {
        let mut word = Word::default();
        word.push_text(text, true);
        word
    }

    /// The words that `xargs` adds.
    pub fn input(any_text: bool) -> Word {
        Word { splits: true, ..Word::literal("{}").filled("{}", any_text) }
    }

    /// Its text, if that is exactly what the program will get.
    pub fn exact(&self) -> Option<&str> {
        (!self.dynamic && !self.splits).then_some(&self.text)
    }

    /// The rest of an option's word, as its value.
    pub fn from(&self, at: usize) -> Word {
        let certain = self.certain.saturating_sub(at);
        Word { text: self.text[at..].to_owned(), certain, around_numbers: None, ..*self }
    }

    /// This word once a wrapper has put its input in place of `marker`.
    pub fn filled(&self, marker: &str, any_text: bool) -> Word {
        let Some(at) = self.text.find(marker) else { return self.clone() };
        Word {
            text: self.text.clone(),
            certain: self.certain.min(at),
            dynamic: true,
            may_be_option: self.may_be_option || (any_text && at == 0),
            opaque: self.opaque || any_text,
            numeric: false,
            around_numbers: None,
            ..*self
        }
    }

    /// Whether each word that it can become is a plain name.
    pub fn is_names(&self) -> bool {
        let special = self.text.starts_with(['-', '+']) || self.text.starts_with("/dev/");
        !(self.may_be_option || self.opaque || self.spaced || special)
    }

    fn push_text(&mut self, text: &str, quoted: bool) {
        let bracket = text.find('[').filter(|_| text != "[");
        let glob = text.find(['*', '?']).into_iter().chain(bracket).min().filter(|_| !quoted);
        if self.exact().is_some() {
            self.certain += glob.unwrap_or(text.len());
        }
        // The unknown text before this may be empty or end in a blank, so a `-` here may start an
        // option.
        self.may_be_option |=
            self.dynamic && text.starts_with('-') && (self.certain == 0 || self.splits);
        self.splits |= glob.is_some();
        self.spaced |= text.contains([' ', '\t', '\n', ';']);
        self.text.push_str(text);
    }

    fn push_value(&mut self, value: Value, source: &str, quoted: bool) {
        let many = source == "$@" || (source.starts_with("${") && source.contains('@'));
        match value {
            Value::Text(text) if quoted || is_one_word(&text) => {
                return self.push_text(&text, quoted);
            }
            Value::Number => {}
            Value::Names => self.splits |= !quoted,
            _ => {
                self.opaque = true;
                self.splits |= many || !quoted;
                self.may_be_option |= many || !quoted || self.certain == 0;
            }
        }
        self.dynamic = true;
        self.text.push_str(source);
    }
}

fn is_one_word(text: &str) -> bool {
    !text.is_empty() && !text.contains(char::is_whitespace)
}

impl Shell<'_> {
    pub fn expand_all(&mut self, tokens: &[Token]) -> Vec<Word> {
        let mut words = Vec::new();
        for token in tokens {
            if self.words + words.len() > super::MAX_WORDS {
                self.overflowed = true;
                break;
            }
            match alternatives(token) {
                Some(texts) => words.extend(texts.iter().map(|text| {
                    let mut word = Word::default();
                    word.push_text(text, false);
                    word
                })),
                None => words.push(self.expand(token, false)),
            }
        }
        self.words += words.len();
        words
    }

    fn capture(&mut self, block: &Block) -> Value {
        self.substitutions += 1;
        let output = self.subshell(block);
        self.substitutions -= 1;
        output
    }

    /// Runs the token's substitutions. `whole` is for places where a shell does not split words.
    pub fn expand(&mut self, token: &Token, whole: bool) -> Word {
        self.expand_from(token, 0, whole)
    }

    /// As `expand`, without the first `skip` bytes of the token's leading text.
    pub fn expand_from(&mut self, token: &Token, mut skip: usize, whole: bool) -> Word {
        let mut word = Word::default();
        let mut numeric = true;
        let mut known = Some(String::new());
        for part in &token.parts {
            let value = match &part.piece {
                Piece::Text => {
                    let text = &part.text[std::mem::take(&mut skip)..];
                    numeric &= text.bytes().all(|byte| byte.is_ascii_digit());
                    known = known.map(|known| known + text);
                    word.push_text(text, part.quoted || whole);
                    continue;
                }
                Piece::Variable(name) => self.variable(name),
                Piece::Derived => Value::Unknown,
                Piece::Arithmetic(expression) => {
                    self.calculate(expression);
                    Value::Number
                }
                Piece::Output(block) => {
                    let output = self.capture(block);
                    quoted_text(block).map_or(output, |text| Value::Text(text.into()))
                }
                Piece::Process(block) => {
                    self.capture(block);
                    Value::Text("/dev/fd/63".into())
                }
                Piece::Array(items) => {
                    self.expand_all(items);
                    Value::Unknown
                }
            };
            numeric &= value.is_number();
            known = known.filter(|_| value.is_number());
            word.push_value(value, &part.text, part.quoted || whole);
        }
        word.numeric = numeric && !word.text.is_empty();
        word.around_numbers = known.filter(|_| word.dynamic && !token.braces);
        if token.braces && !whole {
            word.certain = word.certain.min(word.text.find('{').unwrap_or(0));
            word.may_be_option |= word.certain == 0;
            word.dynamic = true;
            word.splits = true;
        }
        word
    }
}

/// The text of `$(cat <<'EOF' … EOF)`, the usual way to pass a message of several lines.
fn quoted_text(block: &Block) -> Option<&str> {
    let [cat, body] = &block[..] else { return None };
    let (Statement::Simple(words, redirects), Statement::Expanded(expanded)) =
        (&cat.statement, &body.statement)
    else {
        return None;
    };
    let ([name], [Redirect::Heredoc(text)]) = (&words[..], &redirects[..]) else { return None };
    let text = text.get()?;
    let is_literal = expanded.parts.is_empty() || !text.contains(['$', '`', '\\']);
    (name.source == "cat" && is_literal).then(|| text.trim_end_matches('\n'))
}

/// The words of a plain `src/{a,b}.rs`.
fn alternatives(token: &Token) -> Option<Vec<String>> {
    let [Part { piece: Piece::Text, quoted: false, text }] = &token.parts[..] else { return None };
    let (before, rest) = text.split_once('{').filter(|_| token.braces)?;
    let (choices, after) = rest.split_once('}')?;
    let plain = ![before, choices, after].iter().any(|text| text.contains(['{', '}']));
    let words = choices.split(',').map(|choice| format!("{before}{choice}{after}"));
    let count = choices.split(',').count();
    (plain && text.len() < 1024 && (2..=MAX_ALTERNATIVES).contains(&count))
        .then(|| words.filter(|word| !word.is_empty()).collect())
}
