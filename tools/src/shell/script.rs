//! A command line as the analysis sees it: steps, words and redirections.

use std::cell::OnceCell;
use std::rc::Rc;

/// The text is no shell script, or has a form whose meaning is not certain.
#[derive(Debug)]
pub(super) struct Unparsed;

pub(super) type Block = Vec<Step>;

#[derive(Debug)]
pub(super) struct Step {
    pub join: Join,
    pub statement: Statement,
}

/// How a step is joined to the one before it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Join {
    Then,
    And,
    Or,
    Pipe,
    /// Nothing earlier in the block can be relied on: another branch, or after `&` or `!`.
    Apart,
}

#[derive(Debug)]
pub(super) enum Statement {
    Simple(Vec<Token>, Vec<Redirect>),
    /// Words that are expanded and not run: a `case` pattern, a here-document.
    Expanded(Token),
    /// `[[ … ]]`.
    Test(Vec<Token>),
    Arithmetic(String),
    /// `for NAME in WORDS`, as the first step of its loop.
    Each(String, Vec<Token>),
    Group(Block),
    Subshell(Block),
    Loop(Block),
    Function(Block),
}

#[derive(Debug)]
pub(super) enum Redirect {
    From(Token),
    To(Token),
    /// `>/dev/null`.
    Discard,
    HereString(Token),
    /// Its text before expansion, once the parser has reached it. Its expansions are a later step.
    Heredoc(Rc<OnceCell<String>>),
    /// `2>&1` and its like.
    Stream,
}

/// One word as written.
#[derive(Debug, Default)]
pub(super) struct Token {
    pub source: String,
    pub parts: Vec<Part>,
    /// It holds `{a,b}` or `{1..3}`.
    pub braces: bool,
}

#[derive(Debug)]
pub(super) struct Part {
    pub piece: Piece,
    pub quoted: bool,
    /// The text itself, or an expansion as written.
    pub text: String,
}

#[derive(Debug)]
pub(super) enum Piece {
    Text,
    Variable(String),
    /// `${name%.*}` and its like: any text, but nothing runs.
    Derived,
    Arithmetic(String),
    Output(Block),
    Process(Block),
    Array(Vec<Token>),
}

impl Token {
    pub fn push_text(&mut self, text: &str, quoted: bool) {
        match self.parts.last_mut() {
            Some(last) if matches!(last.piece, Piece::Text) && last.quoted == quoted => {
                last.text.push_str(text);
            }
            _ => self.parts.push(Part { piece: Piece::Text, quoted, text: text.to_owned() }),
        }
    }

    pub fn assigned_name(&self) -> Option<&str> {
        assigned_name(&self.source)
    }
}

/// The name in `NAME=…` or `NAME+=…`.
pub(super) fn assigned_name(word: &str) -> Option<&str> {
    let name = word.split_once('=')?.0;
    Some(name.strip_suffix('+').unwrap_or(name)).filter(|name| is_name(name))
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(|c: char| c.is_ascii_digit())
        && text.bytes().all(is_name_byte)
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
