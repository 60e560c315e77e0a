//! Moving over bytes, and telling a random word from a name.

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-'
}

/// The end of the run of bytes that `fits` accepts, going forward from `from`.
pub fn skip(bytes: &[u8], from: usize, fits: impl Fn(u8) -> bool) -> usize {
    from + bytes[from..].iter().take_while(|&&byte| fits(byte)).count()
}

/// The start of the run of bytes that `fits` accepts, going back from `to`.
pub fn skip_back(bytes: &[u8], to: usize, fits: impl Fn(u8) -> bool) -> usize {
    to - bytes[..to].iter().rev().take_while(|&&byte| fits(byte)).count()
}

pub fn prefix<'a>(bytes: &[u8], prefixes: &[&'a str]) -> Option<&'a str> {
    prefixes.iter().copied().find(|prefix| bytes.starts_with(prefix.as_bytes()))
}

/// Ignores case.
pub fn ends_with(bytes: &[u8], names: &[&str]) -> bool {
    names.iter().any(|name| {
        let start = bytes.len().checked_sub(name.len());
        start.is_some_and(|start| bytes[start..].eq_ignore_ascii_case(name.as_bytes()))
    })
}

pub fn has_letter_and_digit(word: &[u8]) -> bool {
    word.iter().any(u8::is_ascii_digit) && word.iter().any(u8::is_ascii_alphabetic)
}

/// Whether it is long, and has digits or more capitals than a name in camel case.
pub fn is_random(word: &[u8]) -> bool {
    let capitals = || word.iter().filter(|byte| byte.is_ascii_uppercase()).count();
    word.len() >= 12
        && (has_letter_and_digit(word) || (3..8).contains(&(10 * capitals() / word.len())))
}

/// The runs of letters and digits in `text` that are random.
pub fn random_parts(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|part| is_random(part))
}
