//! Finds links and email addresses in free text, in one pass.

/// Endings that make a bare name a link. None is a common file extension, as `rs`, `py`, `md`
/// and `sh` are: to mention `setup.py` is not to name a web site.
const BARE_ENDINGS: &[&str] = &[
    "com", "org", "net", "edu", "gov", "io", "dev", "ai", "co", "xyz", "biz", "uk", "de", "fr",
    "ch", "eu", "nl", "ca", "au", "jp", "cn", "ru", "ly",
];

#[derive(Debug, PartialEq)]
pub enum Mention<'a> {
    Link(&'a str),
    Email(&'a str),
}

pub fn mentions(text: &str) -> impl Iterator<Item = Mention<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let start = at + text.as_bytes()[at..].iter().position(u8::is_ascii_alphanumeric)?;
            let end = run_end(text, start, b"._-+%");
            match mention(text, start, end) {
                Some((mention, after)) => {
                    at = after.max(end);
                    return Some(mention);
                }
                None => at = end,
            }
        }
    })
}

/// The link or address that starts with the word at `start..end`, and where it ends.
fn mention(text: &str, start: usize, end: usize) -> Option<(Mention<'_>, usize)> {
    let before = &text[..start];
    let word = &text[start..end];
    let after = &text[end..];
    let link = |start: usize, from: usize| {
        let end = link_end(text, from);
        Some((Mention::Link(&text[start..end]), end))
    };
    if let Some(rest) = after.strip_prefix("://") {
        // A full stop may have lost its space: `see.https://…`.
        let scheme = ["https", "http"].iter().find(|scheme| ends_with(word, scheme));
        let start = scheme.map_or(start, |scheme| end - scheme.len());
        // Whatever stands before an `@`, the host comes after it.
        let authority = rest.split(|c: char| c == '/' || c.is_whitespace()).next()?;
        let host = end + 3 + authority.rfind('@').unwrap_or(0);
        return if rest.starts_with(char::is_whitespace) { None } else { link(start, host) };
    }
    if after.starts_with('@') {
        let domain = text[end + 1..run_end(text, end + 1, b".-")].trim_end_matches(['.', '-']);
        let end = end + 1 + domain.len();
        return ending(domain).map(|_| (Mention::Email(&text[start..end]), end));
    }
    let name = word.trim_end_matches(['.', '-', '_']);
    let ending = ending(name)?;
    if before.ends_with(['/', '\\']) && !before.ends_with("//") {
        return None;
    }
    let whole = name.len() == word.len();
    let has_path = whole && after.starts_with('/') && !ending.eq_ignore_ascii_case("js");
    let is_site = name.get(..4).is_some_and(|first| first.eq_ignore_ascii_case("www."))
        || BARE_ENDINGS.iter().any(|known| known.eq_ignore_ascii_case(ending));
    if has_path || (is_site && whole && after.starts_with([':', '?', '#'])) {
        link(start, end)
    } else {
        (is_site && !after.starts_with('(')).then_some((Mention::Link(name), end))
    }
}

/// The last label of a dotted name, if it could be a top-level domain.
fn ending(name: &str) -> Option<&str> {
    let (rest, last) = name.rsplit_once('.')?;
    let letters = last.len() > 1 && last.bytes().all(|byte| byte.is_ascii_alphabetic());
    ((letters || last.starts_with("xn--")) && !rest.is_empty() && !rest.ends_with('.'))
        .then_some(last)
}

fn ends_with(word: &str, suffix: &str) -> bool {
    word.len() >= suffix.len() && word[word.len() - suffix.len()..].eq_ignore_ascii_case(suffix)
}

fn run_end(text: &str, start: usize, also: &[u8]) -> usize {
    let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || also.contains(byte);
    start + text.as_bytes()[start..].iter().take_while(belongs).count()
}

/// A link runs to a space, a quotation mark or a bracket that it did not open.
fn link_end(text: &str, from: usize) -> usize {
    let mut open = 0_u32;
    let mut characters = text[from..].char_indices().peekable();
    while let Some((offset, character)) = characters.next() {
        let ends = match character {
            '(' | '[' => {
                open += 1;
                false
            }
            ')' | ']' if open > 0 => {
                open -= 1;
                false
            }
            ')' | ']' => true,
            '\'' => !characters.peek().is_some_and(|(_, next)| next.is_alphanumeric()),
            '<' | '>' | '"' | '`' | '\\' | '|' => true,
            '“' | '”' | '’' | '»' | '。' | '，' | '、' | '）' => true,
            _ => character.is_whitespace() || character.is_control(),
        };
        if ends {
            return from + offset;
        }
    }
    text.len()
}
