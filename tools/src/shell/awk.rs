//! Whether an awk program only prints: no `system`, pipe, redirection, extension or other input.

pub(super) fn only_prints(program: &str) -> bool {
    let program = program.replace("\\\n", "");
    // These are refused even inside a string, so no mistake about quoting can hide them.
    let mut calls = program.match_indices("system").map(|(at, name)| &program[at + name.len()..]);
    let reaches_out = calls.any(|after| after.trim_start().starts_with('('))
        || ["ARGV", "SYMTAB", "/inet", "@load", "@include"]
            .iter()
            .any(|word| program.contains(word));
    !reaches_out && (has_no_operators(&program) || scan(program.as_bytes()) == Some(()))
}

/// True if it would be harmless even with every string and pattern read as code.
fn has_no_operators(program: &str) -> bool {
    let after = |word: &str, operator: char| {
        program.split_once(word).is_some_and(|(_, rest)| rest.contains(operator))
    };
    let pipes = program.replace("||", "").contains(['|', '@']);
    !pipes && !after("print", '>') && !after("getline", '<')
}

/// What the last token was, which decides whether `/` divides or opens a pattern.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Operand,
    Operator,
    /// awk implementations differ on which it is.
    Either,
}

/// `None` at an operator with an effect, or where the reading is not certain.
fn scan(mut rest: &[u8]) -> Option<()> {
    let mut last = Last::Operator;
    // For each open parenthesis, whether it belongs to `if`, `while` or `for`.
    let mut open = Vec::new();
    let mut printing = None;
    let mut getting = false;
    let mut keyword = false;
    while let Some(&byte) = rest.first() {
        let length = rest.iter().take_while(|b| b.is_ascii_alphanumeric() || **b == b'_').count();
        let (token, after) = rest.split_at(length.max(1));
        rest = after;
        if matches!(byte, b' ' | b'\t') {
            continue;
        }
        let conditional = std::mem::take(&mut keyword);
        last = match token {
            b"\"" => skip_quoted(&mut rest, b'"')?,
            b"/" if last == Last::Operator => skip_quoted(&mut rest, b'/')?,
            b"/" if last == Last::Either || rest.starts_with(b"=") => return None,
            b"#" | b"\\" | b"@" => return None,
            b"|" => rest.split_off_first().filter(|next| **next == b'|').map(|_| Last::Operator)?,
            b">" if printing == Some(open.len()) => {
                let target = rest.trim_ascii_start();
                let streams: [&[u8]; 2] = [b"\"/dev/stderr\"", b"\"/dev/stdout\""];
                rest = streams.iter().find_map(|stream| target.strip_prefix(*stream))?;
                rest.trim_ascii_start().first().filter(|next| b";}".contains(next))?;
                Last::Operand
            }
            b"<" if getting => return None,
            b"(" => {
                open.push(conditional);
                Last::Operator
            }
            b")" if open.pop()? => Last::Either,
            b")" | b"]" | b"." => Last::Operand,
            b"+" | b"-" if rest.first() == Some(&byte) => {
                rest = &rest[1..];
                Last::Either
            }
            b"\n" if last != Last::Operand || !open.is_empty() => Last::Operator,
            b";" | b"}" | b"\n" => {
                printing = None;
                getting = false;
                Last::Operator
            }
            b"print" | b"printf" => {
                printing = Some(open.len());
                Last::Operator
            }
            b"if" | b"while" | b"for" | b"switch" => {
                keyword = true;
                Last::Either
            }
            b"getline" => {
                getting = true;
                Last::Either
            }
            b"length" | b"else" | b"do" | b"return" | b"exit" | b"case" | b"in" | b"$" => {
                Last::Either
            }
            // `1print` is two tokens.
            _ if byte.is_ascii_digit()
                && token.iter().any(|b| b.is_ascii_alphabetic() && *b != b'e') =>
            {
                return None;
            }
            _ if length > 0 => Last::Operand,
            _ => Last::Operator,
        };
    }
    Some(())
}

fn skip_quoted(rest: &mut &[u8], end: u8) -> Option<Last> {
    let mut in_bracket = false;
    loop {
        match *rest.split_off_first()? {
            b'\\' => {
                rest.split_off_first();
            }
            b'\n' => return None,
            // Implementations differ on whether `/` ends a pattern inside `[…]`.
            byte if byte == end => return (!in_bracket).then_some(Last::Operand),
            b'[' if end == b'/' => {
                let inside = rest.strip_prefix(b"^").unwrap_or(rest);
                if in_bracket && inside.starts_with(b":") {
                    *rest = &inside[inside.iter().position(|byte| b"]/".contains(byte))?..];
                    *rest = rest.strip_prefix(b"]")?;
                } else if !in_bracket {
                    *rest = inside.strip_prefix(b"]").unwrap_or(inside);
                }
                in_bracket = true;
            }
            b']' => in_bracket = false,
            _ => {}
        }
    }
}
