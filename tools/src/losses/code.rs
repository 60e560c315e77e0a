//! The function calls in a piece of Python, JavaScript, Ruby, Perl or PHP. Their strings and
//! comments are alike enough to be told from code.

/// How far a call's arguments are read.
const MAX_TOKENS: usize = 64;

/// These make a temporary folder, which is taken to be what a variable in such code names.
const TEMPORARY: [&str; 4] = ["mkdtemp", "TemporaryDirectory", "mktmpdir", "tempdir"];

pub(super) struct Call<'a> {
    pub function: &'a str,
    pub text: &'a str,
    /// Its first argument, and the strings and lists that follow. A variable is `$name`.
    pub arguments: Vec<String>,
    /// Whether it is given the option `recursive`.
    pub is_recursive: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(&'a str),
    Sign(char),
}

pub(super) fn calls(code: &str) -> Vec<Call<'_>> {
    let tokens = tokens(code);
    let is_temporary = TEMPORARY.iter().any(|function| code.contains(function));
    let call = |at: usize| {
        let [(start, _, Token::Name(function)), (.., next), ..] = tokens[at..] else { return None };
        // Ruby and Perl need no brackets.
        let has_brackets = next == Token::Sign('(');
        if !has_brackets && !matches!(next, Token::Text(_)) {
            return None;
        }
        let rest = &tokens[at + 1..tokens.len().min(at + MAX_TOKENS)];
        let mut depth = 0;
        let last = rest.iter().position(|(.., token)| {
            depth += nesting(*token);
            depth == 0
        });
        let rest = &rest[..last.map_or(rest.len(), |last| last + 1)];
        Some(Call {
            function,
            text: &code[start..rest.last()?.1],
            arguments: arguments(&Vec::from_iter(rest.iter().map(|token| token.2)), is_temporary),
            is_recursive: rest.iter().any(|token| token.2 == Token::Name("recursive")),
        })
    };
    (0..tokens.len()).filter_map(call).collect()
}

fn nesting(token: Token) -> i32 {
    match token {
        Token::Sign('(' | '[' | '{') => 1,
        Token::Sign(')' | ']' | '}') => -1,
        _ => 0,
    }
}

fn arguments(tokens: &[Token], is_temporary: bool) -> Vec<String> {
    let mut arguments = Vec::new();
    let mut depth = 0;
    for (at, token) in tokens.iter().enumerate() {
        depth += nesting(*token);
        match (token, tokens.get(at + 1)) {
            (Token::Sign(','), Some(Token::Text(_) | Token::Sign('['))) => {}
            (Token::Sign(','), _) if depth == 1 => break,
            (Token::Text(text), _) => {
                arguments.push(text.replace("\\n", "\n").replace("\\\"", "\"").replace("\\'", "'"));
            }
            // A function such as `Path` or `os.path.expanduser` stands for its argument.
            (Token::Name(_), Some(Token::Sign('(' | '.'))) => {}
            (Token::Name(name), _) if is_temporary => arguments.push(format!("/tmp/{name}")),
            (Token::Name(name), _) => arguments.push(format!("${name}")),
            _ => {}
        }
    }
    arguments
}

/// Each token, with where it starts and ends.
fn tokens(code: &str) -> Vec<(usize, usize, Token<'_>)> {
    let mut tokens = Vec::new();
    let mut at = 0;
    while let Some(first) = code[at..].chars().next() {
        let rest = &code[at..];
        let name = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
        let (length, token) = if first == '#' || rest.starts_with("//") {
            (rest.find('\n').unwrap_or(rest.len()), None)
        } else if matches!(first, '"' | '\'' | '`') {
            let (length, text) = string(rest);
            (length, Some(Token::Text(text)))
        } else if name > 0 {
            let is_prefix = name <= 2 && rest[name..].starts_with(['"', '\'']);
            (name, (!is_prefix).then(|| Token::Name(&rest[..name])))
        } else {
            (first.len_utf8(), (!first.is_whitespace()).then_some(Token::Sign(first)))
        };
        tokens.extend(token.map(|token| (at, at + length, token)));
        at += length;
    }
    tokens
}

/// The length of the string that `code` starts with, and its text.
fn string(code: &str) -> (usize, &str) {
    let is_long = code.starts_with("'''") || code.starts_with("\"\"\"");
    let (quote, inner) = code.split_at(if is_long { 3 } else { 1 });
    let mut is_escaped = false;
    for (at, letter) in inner.char_indices() {
        if !is_escaped && inner[at..].starts_with(quote) {
            return (at + 2 * quote.len(), &inner[..at]);
        }
        is_escaped = !is_escaped && letter == '\\';
    }
    (code.len(), inner)
}
