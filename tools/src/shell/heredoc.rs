//! Here-documents: where they end, and the commands that an unquoted one runs.

use std::cell::OnceCell;
use std::rc::Rc;

use super::parser::Parser;
use super::script::{Piece, Token, Unparsed};

pub(super) struct Heredoc {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
    text: Rc<OnceCell<String>>,
}

impl Parser<'_> {
    pub fn expect_heredoc(
        &mut self,
        word: &Token,
        strips_tabs: bool,
    ) -> Result<Rc<OnceCell<String>>, Unparsed> {
        let is_text = word.parts.iter().all(|part| matches!(part.piece, Piece::Text));
        if !is_text || word.source.contains(['$', '\n']) {
            return Err(Unparsed);
        }
        let text = Rc::new(OnceCell::new());
        self.heredocs.push(Heredoc {
            delimiter: word.parts.iter().map(|part| part.text.as_str()).collect(),
            expands: word.parts.iter().all(|part| !part.quoted),
            strips_tabs,
            text: text.clone(),
        });
        Ok(text)
    }

    /// Reads from the start of the text to just past the delimiter.
    pub fn heredoc_text(&mut self, heredoc: &Heredoc) -> Result<Token, Unparsed> {
        let mut end = self.at;
        let mut continued = false;
        for whole in self.rest().split('\n') {
            let line = if heredoc.strips_tabs { whole.trim_start_matches('\t') } else { whole };
            // Gives up where shells may see a delimiter that this does not: one continued across
            // lines, or `EOF)` inside `$(…)`.
            let unsure = match line.strip_prefix(&heredoc.delimiter) {
                Some("") if !continued => {
                    let lines = self.source[self.at..end].split_inclusive('\n');
                    let tab = |c: char| heredoc.strips_tabs && c == '\t';
                    let lines = lines.map(|line| line.trim_start_matches(tab));
                    heredoc.text.get_or_init(|| lines.collect());
                    let text = self.expansions_up_to(end, heredoc.expands)?;
                    self.at = end + whole.len();
                    return Ok(text);
                }
                Some(after) => after.is_empty() || after.contains(')'),
                None => false,
            };
            let start = line.strip_suffix('\\').filter(|_| heredoc.expands);
            if unsure || start.is_some_and(|start| heredoc.delimiter.starts_with(start)) {
                break;
            }
            continued = start.is_some();
            end += whole.len() + 1;
        }
        Err(Unparsed)
    }

    fn expansions_up_to(&mut self, end: usize, expands: bool) -> Result<Token, Unparsed> {
        let mut text = Token::default();
        while expands && self.at < end {
            self.quoted_piece(&mut text)?;
        }
        if self.at <= end { Ok(text) } else { Err(Unparsed) }
    }
}
