//! The parts of a message that are mentioned, not said: quotations, code, paths and addresses.

use std::ops::Range;

use crate::text::Vocabulary;
use crate::word_classes;

word_classes!(Names in "words/literals.txt");

/// The first literal of each kind, as a range of the message.
#[derive(Debug, Default)]
pub(super) struct Literals {
    pub path: Option<Range<usize>>,
    /// A host name, an IP address or a URL.
    pub address: Option<Range<usize>>,
    /// Inline code or an identifier.
    pub code: bool,
    pub quotation: bool,
    /// An environment variable, such as `$HOME`.
    pub variable: Option<Range<usize>>,
}

/// `text` with spaces in place of its literals, so that positions stay the same.
pub(super) fn blank(text: &str) -> (String, Literals) {
    let (mut literals, mut plain) = (Literals::default(), text.as_bytes().to_vec());
    let mut start = 0;
    for chunk in text.split_inclusive(|c: char| c.is_ascii_whitespace()) {
        let token = chunk.trim_start_matches(['"', '\'', '`', '(', '“', '‘']);
        let from = start + chunk.len() - token.len();
        let token = token.trim_end().trim_end_matches(|c| "\"'`)”’.,;:!?".contains(c));
        let range = from..from + token.len();
        start += chunk.len();
        if is_plain_word(token) {
            continue;
        } else if is_address(token) {
            literals.address.get_or_insert(range.clone());
        } else if is_path(token) {
            literals.path.get_or_insert(range.clone());
        } else if is_variable(token) {
            literals.variable.get_or_insert(range.clone());
            literals.code = true;
        } else if is_identifier(token) {
            literals.code = true;
        } else {
            continue;
        }
        plain[range].fill(b' ');
    }
    let mut at = 0;
    while let Some((range, is_code)) = next_quotation(text, at) {
        literals.code |= is_code;
        literals.quotation |= !is_code;
        at = range.end;
        plain[range].fill(b' ');
    }
    (String::from_utf8(plain).expect("whole characters were blanked"), literals)
}

/// The next quotation or code span within one line, and whether it is code.
fn next_quotation(text: &str, from: usize) -> Option<(Range<usize>, bool)> {
    let in_word = |neighbour: Option<char>| neighbour.is_some_and(char::is_alphanumeric);
    text[from..].char_indices().find_map(|(offset, open)| {
        let close = match open {
            '"' | '\'' | '`' => open,
            '“' => '”',
            '‘' => '’',
            _ => return None,
        };
        let (start, inside) = (from + offset, from + offset + open.len_utf8());
        if in_word(text[..start].chars().next_back()) {
            return None;
        }
        // Looking only so far keeps a line full of unpaired marks cheap.
        let line = text[inside..].char_indices().take(400).take_while(|&(_, c)| c != '\n');
        line.filter(|&(_, c)| c == close)
            .map(|(length, _)| inside + length + close.len_utf8())
            .find(|&end| !in_word(text[end..].chars().next()))
            .map(|end| (start..end, open == '`'))
    })
}

/// Most tokens are, and the other tests take far longer.
fn is_plain_word(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic())
        && token.bytes().skip(1).all(|byte| byte.is_ascii_lowercase() || byte == b'\'')
        && token != "localhost"
}

fn is_address(token: &str) -> bool {
    let host = token.split(['/', ':']).next().unwrap_or(token);
    let Some((name, last)) = host.rsplit_once('.') else {
        return token.contains("://") || host == "localhost";
    };
    let is_ip = host.split('.').count() == 4 && host.split('.').all(|n| n.parse::<u8>().is_ok());
    is_ip
        || (!name.is_empty()
            && !Names::of_word(name).has(NET_PRODUCT)
            && Names::of_word(last).has(DOMAIN))
}

fn is_path(token: &str) -> bool {
    let has_letter = token.contains(|c: char| c.is_ascii_alphabetic());
    let is_rooted = ["/", "~/", "./", "../"].iter().any(|root| token.starts_with(root));
    let is_file = token.rsplit_once('.').is_some_and(|(name, extension)| {
        Names::of_word(extension).has(EXTENSION)
            && !(extension == "js" && Names::of_word(name).has(JS_PRODUCT))
    });
    has_letter && (is_rooted || is_file || token.contains(":\\") || token.ends_with('/'))
}

fn is_variable(token: &str) -> bool {
    // Shorter names are as often a stock's ticker.
    let is_name =
        |name: &str| name.len() > 5 && name.bytes().all(|b| b.is_ascii_uppercase() || b == b'_');
    token == "PATH"
        || is_name(token) && ["_HOME", "_PATH", "_PROXY"].iter().any(|end| token.ends_with(end))
        || token
            .strip_prefix('$')
            .is_some_and(|name| is_name(name) || Names::of_word(name).has(VARIABLE))
}

fn is_identifier(token: &str) -> bool {
    let is_camel = token.starts_with(|c: char| c.is_ascii_lowercase())
        && token.bytes().skip(3).any(|b| b.is_ascii_uppercase())
        && token.bytes().all(|b| b.is_ascii_alphanumeric());
    let is_flag =
        token.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic));
    is_camel
        || is_flag
        || token.trim_matches('_').contains('_')
        || token.ends_with('(')
        || token.contains("::")
}
