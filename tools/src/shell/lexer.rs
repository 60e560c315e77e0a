//! Words and simple commands, read by the shell's rules for quoting and expansion.

use super::parser::{NESTING_COST, Parser, parse};
use super::script::{Part, Piece, Redirect, Statement, Token, Unparsed, is_name, is_name_byte};

const METACHARACTERS: [char; 10] = [' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>'];

impl Parser<'_> {
    pub fn at_word_end(&self) -> bool {
        self.rest().is_empty() || self.rest().starts_with(METACHARACTERS)
    }

    fn at_process(&self) -> bool {
        self.rest().starts_with("<(") || self.rest().starts_with(">(")
    }

    fn next_char(&mut self) -> Result<&str, Unparsed> {
        let start = self.at;
        self.at += self.rest().chars().next().ok_or(Unparsed)?.len_utf8();
        Ok(&self.source[start..self.at])
    }

    pub fn simple_command(&mut self) -> Result<Statement, Unparsed> {
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        loop {
            self.skip_blanks();
            if let Some(redirect) = self.redirect()? {
                redirects.push(redirect);
            } else if self.rest().starts_with('(') {
                return Err(Unparsed);
            } else if self.rest().starts_with('#') || (self.at_word_end() && !self.at_process()) {
                return Ok(Statement::Simple(words, redirects));
            } else {
                words.push(self.word()?);
            }
        }
    }

    fn redirect(&mut self) -> Result<Option<Redirect>, Unparsed> {
        let rest = self.rest().trim_start_matches(|c: char| c.is_ascii_digit());
        let operators = ["<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">", "&>>", "&>"];
        let Some(operator) = operators.into_iter().find(|operator| rest.starts_with(operator))
        else {
            return Ok(None);
        };
        let numbered = rest.len() < self.rest().len();
        if rest[1..].starts_with('(') || (numbered && operator.starts_with('&')) {
            return Ok(None);
        }
        let is_output = !numbered || self.rest().starts_with("1>");
        self.at = self.source.len() - rest.len() + operator.len();
        self.skip_blanks();
        let target = self.word()?;
        let is_stream =
            target.source.bytes().all(|byte| byte.is_ascii_digit()) || target.source == "-";
        Ok(Some(match operator {
            "<<" | "<<-" => Redirect::Heredoc(self.expect_heredoc(&target, operator == "<<-")?),
            "<<<" => Redirect::HereString(target),
            "<&" | ">&" if is_stream => Redirect::Stream,
            "<" | "<&" => Redirect::From(target),
            ">" | ">>" | "&>" if is_output && target.source == "/dev/null" => Redirect::Discard,
            _ => Redirect::To(target),
        }))
    }

    /// The words up to `]]`.
    pub fn test_words(&mut self) -> Result<Vec<Token>, Unparsed> {
        let mut words = Vec::new();
        if !self.at_word_end() {
            return Err(Unparsed);
        }
        loop {
            self.skip_blanks();
            if self.rest().starts_with(['(', ')', '&', '|', '<', '>']) && !self.at_process() {
                self.at += 1;
                continue;
            }
            match self.word()? {
                word if word.source == "]]" => return Ok(words),
                word => words.push(word),
            }
        }
    }

    pub fn word(&mut self) -> Result<Token, Unparsed> {
        let start = self.at;
        let mut token = Token::default();
        let mut open_braces = 0_usize;
        let mut braced = false;
        let mut listed = false;
        if self.rest().starts_with('#') {
            return Err(Unparsed);
        }
        loop {
            let from = self.at;
            if self.eat("<(") || self.eat(">(") {
                let piece = Piece::Process(self.substitution()?);
                self.add(&mut token, piece, from, true);
            } else if self.rest().starts_with('(') && is_array(&self.source[start..from]) {
                let piece = Piece::Array(self.array()?);
                self.add(&mut token, piece, from, true);
                break;
            } else if self.at_word_end() {
                break;
            } else if self.eat("\\\n") {
            } else if self.eat("\\") {
                token.push_text(self.next_char()?, true);
            } else if self.eat("'") {
                let (text, _) = self.rest().split_once('\'').ok_or(Unparsed)?;
                token.push_text(text, true);
                self.at += text.len() + 1;
            } else if self.eat("$'") {
                self.c_string(&mut token, from)?;
            } else if self.eat("\"") {
                token.push_text("", true);
                while !self.eat("\"") {
                    self.quoted_piece(&mut token)?;
                }
            } else if !self.expansion(&mut token, false)? {
                let range = self.rest().starts_with("..");
                let text = self.next_char()?;
                match text {
                    "{" => open_braces += 1,
                    "}" => {
                        token.braces |= listed;
                        open_braces = open_braces.saturating_sub(1);
                    }
                    // A shell looks past the first `}` for a comma, as in `a{}b,c}`.
                    "," => listed |= braced,
                    _ => listed |= range && open_braces > 0,
                }
                braced |= open_braces > 0;
                token.push_text(text, false);
            }
        }
        token.source = self.source[start..self.at].to_owned();
        if token.parts.is_empty() { Err(Unparsed) } else { Ok(token) }
    }

    /// One character or expansion inside double quotes or a here-document.
    pub fn quoted_piece(&mut self, token: &mut Token) -> Result<(), Unparsed> {
        if self.eat("\\\n") || self.expansion(token, true)? {
            return Ok(());
        }
        if self.eat("\\") && !self.rest().starts_with(['$', '`', '"', '\\']) {
            token.push_text("\\", true);
        } else {
            token.push_text(self.next_char()?, true);
        }
        Ok(())
    }

    fn add(&self, token: &mut Token, piece: Piece, from: usize, quoted: bool) {
        token.parts.push(Part { piece, quoted, text: self.source[from..self.at].to_owned() });
    }

    fn array(&mut self) -> Result<Vec<Token>, Unparsed> {
        let mut items = Vec::new();
        self.at += 1;
        loop {
            self.skip_blanks();
            if self.eat(")") {
                return if self.at_word_end() { Ok(items) } else { Err(Unparsed) };
            }
            // A subscript is arithmetic, and an array cannot hold another.
            let item = self.rest().split(METACHARACTERS).next().unwrap_or_default();
            if item.starts_with('[') || item.ends_with('=') {
                return Err(Unparsed);
            }
            items.push(self.word()?);
        }
    }

    /// `$'…'`. With escapes other than the plainest, its text is taken as unknown.
    fn c_string(&mut self, token: &mut Token, from: usize) -> Result<(), Unparsed> {
        let mut text = Some(String::new());
        while !self.eat("'") {
            let escaped = self.eat("\\");
            let next = match (escaped, self.next_char()?) {
                // Shells without `$'…'` end the string here.
                (true, "'") => return Err(Unparsed),
                (true, "n") => Some("\n"),
                (true, "t") => Some("\t"),
                (true, "r") => Some("\r"),
                (true, next @ ("\\" | "\"")) | (false, next) => Some(next),
                (true, _) => None,
            };
            text = text.zip(next).map(|(text, next)| text + next);
        }
        match text {
            Some(text) => token.push_text(&text, true),
            None => self.add(token, Piece::Derived, from, true),
        }
        Ok(())
    }

    /// Reads the expansion that starts here, if one does.
    fn expansion(&mut self, token: &mut Token, quoted: bool) -> Result<bool, Unparsed> {
        let from = self.at;
        let piece = if self.eat("`") {
            self.backticks(quoted)?
        } else if self.eat("$((") {
            Piece::Arithmetic(self.arithmetic()?)
        } else if self.eat("$(") {
            Piece::Output(self.substitution()?)
        } else if self.eat("${") {
            self.parameter()?
        } else if let Some(rest) = self.rest().strip_prefix('$') {
            let name = parameter_name(rest, false);
            // Not understood: `$[…]`, `$"…"`, zsh's flags, and a name split by a line continuation.
            let odd = rest.starts_with(['[', '=', '~', '^', '+'])
                || (!quoted && rest.starts_with('"'))
                || rest[name.len()..].starts_with("\\\n");
            if odd {
                return Err(Unparsed);
            } else if name.is_empty() {
                return Ok(false);
            }
            self.at += 1 + name.len();
            Piece::Variable(name.to_owned())
        } else {
            return Ok(false);
        };
        self.add(token, piece, from, quoted);
        Ok(true)
    }

    fn backticks(&mut self, quoted: bool) -> Result<Piece, Unparsed> {
        let mut script = String::new();
        while !self.eat("`") {
            if self.eat("\\") {
                // Whether `\"` loses its backslash depends on the shell and on what is around it.
                if self.rest().starts_with('\n') || (quoted && self.rest().starts_with('"')) {
                    return Err(Unparsed);
                } else if !self.rest().starts_with(['$', '`', '\\']) {
                    script.push('\\');
                }
            }
            script.push_str(self.next_char()?);
        }
        Ok(Piece::Output(parse(&script, self.depth + NESTING_COST, self.budget)?))
    }

    /// Reads what follows `${`. Forms that can assign or run code are not understood: `${!x}`,
    /// `${x@P}`, `${x:=y}`, `${a[x]}`.
    fn parameter(&mut self) -> Result<Piece, Unparsed> {
        let (body, _) = self.rest().split_once('}').ok_or(Unparsed)?;
        self.at += body.len() + 1;
        let counted = body.strip_prefix('#').filter(|rest| !rest.is_empty());
        let name = parameter_name(counted.unwrap_or(body), true);
        let mut rest = &counted.unwrap_or(body)[name.len()..];
        if rest.is_empty() && counted.is_none() && !name.is_empty() {
            return Ok(Piece::Variable(name.to_owned()));
        }
        let is_number = |text: &str| text.bytes().all(|byte| b"0123456789 :-".contains(&byte));
        if let Some((index, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']'))
            && (matches!(index, "@" | "*") || is_number(index))
        {
            rest = after;
        }
        let operators = [":-", ":+", ":?", "-", "+", "?", "#", "%", "/", "^", ","];
        let is_plain = !rest.contains(['\'', '"', '`', '(', '{', '\n'])
            && !rest.contains("$[")
            && !rest.ends_with('\\');
        let known = is_number(rest) || operators.iter().any(|operator| rest.starts_with(operator));
        if !known || !is_plain || matches!(name, "" | "!") {
            Err(Unparsed)
        } else if counted.is_some() {
            Ok(Piece::Arithmetic(String::new()))
        } else {
            Ok(Piece::Derived)
        }
    }

    /// After `((`: the expression up to `))`, if it holds only numbers, names and operators.
    pub fn arithmetic(&mut self) -> Result<String, Unparsed> {
        let rest = self.rest();
        let mut open = 0_usize;
        for (at, byte) in rest.bytes().enumerate() {
            match byte {
                b')' if open == 0 && rest[at..].starts_with("))") => {
                    self.at += at + 2;
                    return Ok(rest[..at].to_owned());
                }
                b')' if open > 0 => open -= 1,
                b'(' if !rest[..at].ends_with('$') => open += 1,
                // In `a$b`, the name that is evaluated depends on `b`, so that is refused.
                b'$' if !rest[..at].bytes().last().is_some_and(is_name_byte) => {}
                _ if is_name_byte(byte) || b" \t+-*/%<>=!&|^~?:,;".contains(&byte) => {}
                _ => break,
            }
        }
        Err(Unparsed)
    }
}

fn is_array(word: &str) -> bool {
    word.strip_suffix('=').is_some_and(|name| is_name(name.trim_end_matches('+')))
}

fn parameter_name(text: &str, braced: bool) -> &str {
    match text.bytes().next() {
        Some(b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-') => &text[..1],
        Some(b'0'..=b'9') if !braced => &text[..1],
        _ => &text[..text.bytes().take_while(|byte| is_name_byte(*byte)).count()],
    }
}
