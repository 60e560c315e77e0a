//! Whether a sed script only prints: no `w`, `W` or `e`, as a command or as a flag of `s`.

use super::word::Word;

#[derive(PartialEq)]
enum Reading {
    Prints,
    Acts,
    Invalid,
}

pub(super) fn only_prints(script: &str) -> bool {
    // Implementations differ on a delimiter inside `[…]`, so both readings must be harmless.
    let readings = [true, false].map(|brackets| {
        Script { rest: script.as_bytes(), brackets }.read().unwrap_or(Reading::Invalid)
    });
    !readings.contains(&Reading::Acts) && readings.contains(&Reading::Prints)
}

/// Whether a script with computed numbers, such as `$((n - 5)),${n}p`, prints whatever they are.
pub(super) fn only_picks_lines(script: &Word) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_digit() || b" ,;+~$!{}=pqd".contains(&byte);
    let text = script.around_numbers.as_deref().unwrap_or_default();
    !text.is_empty() && text.bytes().all(is_plain)
}

struct Script<'a> {
    rest: &'a [u8],
    brackets: bool,
}

impl Script<'_> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn skip(&mut self, wanted: impl Fn(u8) -> bool) {
        self.rest = &self.rest[self.rest.iter().take_while(|byte| wanted(**byte)).count()..];
    }

    fn read(&mut self) -> Option<Reading> {
        while let Some(command) = self.next() {
            match command {
                b'w' | b'W' | b'e' => return Some(Reading::Acts),
                // Addresses, and commands with no argument but a number.
                b'/' => self.part(b'/', true)?,
                b'\\' => {
                    let delimiter = self.next()?;
                    self.part(delimiter, true)?;
                }
                b'0'..=b'9' => {}
                _ if b" \t\n;,$~+!IM{}=dDFgGhHlnNpPqQxz".contains(&command) => {}
                b'#' | b'r' | b'R' => self.skip(|byte| byte != b'\n'),
                b'a' | b'i' | b'c' => {
                    while let Some(byte) = self.next().filter(|byte| *byte != b'\n') {
                        if byte == b'\\' {
                            self.next();
                        }
                    }
                }
                b':' | b'b' | b't' | b'T' => {
                    self.skip(|byte| byte == b' ');
                    self.skip(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
                    // BSD takes the whole line as the label, so nothing on it may hide the next.
                    let end = self.rest.iter().position(|byte| *byte == b'\n');
                    if end.is_some_and(|end| self.rest[..end].ends_with(b"\\")) {
                        return Some(Reading::Acts);
                    }
                }
                b's' | b'y' => {
                    let delimiter = self.next()?;
                    self.part(delimiter, command == b's')?;
                    self.part(delimiter, false)?;
                    self.skip(|byte| byte.is_ascii_digit() || b"gpiImM \t".contains(&byte));
                }
                _ => return None,
            }
        }
        Some(Reading::Prints)
    }

    /// Skips a pattern or a replacement, with the delimiter that ends it.
    fn part(&mut self, delimiter: u8, is_pattern: bool) -> Option<()> {
        if !delimiter.is_ascii() || b"\\\n".contains(&delimiter) {
            return None;
        }
        loop {
            match self.next()? {
                b'\n' => return None,
                byte if byte == delimiter => return Some(()),
                b'\\' => {
                    self.next();
                }
                b'[' if is_pattern && self.brackets => self.bracket()?,
                _ => {}
            }
        }
    }

    fn bracket(&mut self) -> Option<()> {
        self.rest = self.rest.strip_prefix(b"^").unwrap_or(self.rest);
        self.rest = self.rest.strip_prefix(b"]").unwrap_or(self.rest);
        loop {
            match (self.next()?, self.rest.first()) {
                (b']', _) => return Some(()),
                (b'\n', _) => return None,
                (b'[', Some(&kind @ (b':' | b'.' | b'='))) => {
                    let end = self.rest[1..].windows(2).position(|pair| pair == [kind, b']'])?;
                    self.rest = &self.rest[end + 3..];
                }
                _ => {}
            }
        }
    }
}
