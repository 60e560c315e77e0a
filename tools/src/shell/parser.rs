//! Parses text into a [`Block`].
//!
//! tree-sitter supplies the structure. It is built for editors, and reads some words differently
//! from a shell (`\ #`, a line break inside a word, backticks in a here-document), which would hide
//! a command. So words are read again by the shell's own rules, and every byte has to be accounted
//! for in order. If the two readings disagree, the text is [`Unparsed`].

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::ControlFlow;

use tree_sitter::{Node, ParseOptions, ParseState, Tree};

use super::heredoc::Heredoc;
use super::script::{Block, Join, Statement, Step, Unparsed, is_name};

/// Levels of the syntax tree. Each `&&` of a chain is one.
const MAX_DEPTH: usize = 160;
/// What reading a script inside another costs, in levels.
pub(super) const NESTING_COST: usize = 16;
const CHUNK_BYTES: usize = 256;

/// The parsing work left for one call. It is counted, not timed, so that verdicts are
/// deterministic.
pub(super) struct Budget {
    /// Chunks of text served to tree-sitter, which rereads some inputs many times.
    chunks: Cell<usize>,
    /// Hundreds of parser operations.
    rounds: Cell<usize>,
}

impl Budget {
    pub fn is_spent(&self) -> bool {
        self.chunks.get() == 0 || self.rounds.get() == 0
    }

    /// Fails if `depth` is past the limit, and then spends the whole budget.
    fn descend_to(&self, depth: usize) -> Result<(), Unparsed> {
        if depth > MAX_DEPTH {
            self.rounds.set(0);
            return Err(Unparsed);
        }
        Ok(())
    }
}

impl Default for Budget {
    fn default() -> Self {
        Budget { chunks: Cell::new(16_384), rounds: Cell::new(300) }
    }
}

fn spend(left: &Cell<usize>) -> bool {
    left.set(left.get().saturating_sub(1));
    left.get() > 0
}

pub(super) fn parse(source: &str, depth: usize, budget: &Budget) -> Result<Block, Unparsed> {
    budget.descend_to(depth)?;
    if source.contains('\0') {
        return Err(Unparsed);
    }
    let tree = syntax_tree(source, budget).ok_or(Unparsed)?;
    let mut parser = Parser {
        source,
        at: 0,
        depth,
        budget,
        substitutions: substitutions(&tree),
        heredocs: Vec::new(),
        steps: Vec::new(),
        join: Join::Then,
    };
    parser.visit(tree.root_node())?;
    parser.advance_to(source.len())?;
    if parser.heredocs.is_empty() { Ok(parser.steps) } else { Err(Unparsed) }
}

fn syntax_tree(source: &str, budget: &Budget) -> Option<Tree> {
    // Replaces control and non-ASCII bytes, which a shell reads as letters. The grammar takes some
    // for blanks, and its scanner hands others to C functions that are only defined for ASCII.
    let plain = |byte: u8| if matches!(byte, b'\t' | b'\n' | b' '..=b'~') { byte } else { b'%' };
    let mut text: Vec<u8> = source.bytes().map(plain).collect();
    text.push(b'\n');
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    let mut read = |at: usize, _| {
        if spend(&budget.chunks) {
            &text[at.min(text.len())..(at + CHUNK_BYTES).min(text.len())]
        } else {
            &[][..]
        }
    };
    let mut progress = |state: &ParseState| {
        if spend(&budget.rounds) && !state.has_error() {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut read, None, Some(options))?;
    (budget.chunks.get() > 0 && !tree.root_node().has_error()).then_some(tree)
}

/// Each `$(…)`, `<(…)` and `>(…)`, by the offset just past its opening.
fn substitutions(tree: &Tree) -> HashMap<usize, Node<'_>> {
    let mut found = HashMap::new();
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        if matches!(node.kind(), "command_substitution" | "process_substitution") {
            found.extend(node.child(0).map(|opening| (opening.end_byte(), node)));
        }
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return found;
                }
            }
        }
    }
}

pub(super) struct Parser<'a> {
    pub source: &'a str,
    /// Everything before this offset is accounted for.
    pub at: usize,
    pub depth: usize,
    pub budget: &'a Budget,
    substitutions: HashMap<usize, Node<'a>>,
    /// Here-documents whose text starts after the next line break.
    pub heredocs: Vec<Heredoc>,
    steps: Block,
    join: Join,
}

impl<'a> Parser<'a> {
    pub fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text);
        if found {
            self.at += text.len();
        }
        found
    }

    pub fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
    }

    /// The commands of the substitution whose opening was just read.
    pub fn substitution(&mut self) -> Result<Block, Unparsed> {
        let node = *self.substitutions.get(&self.at).ok_or(Unparsed)?;
        let outer = std::mem::take(&mut self.heredocs);
        self.depth += NESTING_COST / 4;
        let block = self.block(node)?;
        self.depth -= NESTING_COST / 4;
        let inner = std::mem::replace(&mut self.heredocs, outer);
        if inner.is_empty() && self.at == node.end_byte() { Ok(block) } else { Err(Unparsed) }
    }

    fn push(&mut self, statement: Statement) {
        self.steps.push(Step { join: self.join, statement });
        self.join = Join::Then;
    }

    /// Skips blanks, comments and here-documents up to `offset`. Any other text fails, since it
    /// would be a missed command.
    fn advance_to(&mut self, offset: usize) -> Result<(), Unparsed> {
        loop {
            self.skip_blanks();
            if self.rest().starts_with('#') {
                self.at += self.rest().find('\n').unwrap_or(self.rest().len());
            } else if self.eat("\n") {
                for heredoc in std::mem::take(&mut self.heredocs) {
                    let text = self.heredoc_text(&heredoc)?;
                    self.steps.push(Step { join: Join::And, statement: Statement::Expanded(text) });
                }
            } else {
                let reached = self.at >= offset.min(self.source.len());
                return if reached { Ok(()) } else { Err(Unparsed) };
            }
        }
    }

    fn block(&mut self, node: Node<'a>) -> Result<Block, Unparsed> {
        let outer_steps = std::mem::take(&mut self.steps);
        let outer_join = self.join;
        self.join = Join::Then;
        self.visit_children(node)?;
        self.join = outer_join;
        Ok(std::mem::replace(&mut self.steps, outer_steps))
    }

    fn visit_children(&mut self, node: Node<'a>) -> Result<(), Unparsed> {
        self.depth += 1;
        self.budget.descend_to(self.depth)?;
        node.children(&mut node.walk()).try_for_each(|child| self.visit(child))?;
        self.depth -= 1;
        Ok(())
    }

    fn visit(&mut self, node: Node<'a>) -> Result<(), Unparsed> {
        let start = node.start_byte();
        let end = node.end_byte().min(self.source.len());
        if end <= self.at {
            return Ok(());
        }
        self.advance_to(start)?;
        if end <= self.at {
            return Ok(());
        }
        // The grammar lets some tokens start with the blanks before them.
        let begun = self.source.get(start..self.at).is_none_or(|read| !read.trim().is_empty());
        let statement = match node.kind() {
            "program"
            | "list"
            | "pipeline"
            | "redirected_statement"
            | "negated_command"
            | "elif_clause"
            | "else_clause"
            | "do_group" => return self.visit_children(node),
            // What follows `<<EOF` on its line lies inside the redirection's node.
            "heredoc_redirect" if begun => return self.visit_children(node),
            _ if begun => return Err(Unparsed),
            "case_item" => return self.case_item(node),
            "test_command" if self.eat("[[") => Statement::Test(self.test_words()?),
            "command"
            | "declaration_command"
            | "unset_command"
            | "test_command"
            | "variable_assignment"
            | "variable_assignments"
            | "file_redirect"
            | "herestring_redirect"
            | "heredoc_redirect" => {
                let command = self.simple_command()?;
                self.push(command);
                return if end <= self.at { Ok(()) } else { self.overrun(node) };
            }
            "compound_statement" if self.eat("((") => Statement::Arithmetic(self.arithmetic()?),
            "compound_statement" | "if_statement" | "case_statement" => {
                Statement::Group(self.block(node)?)
            }
            "subshell" if !self.rest().starts_with("((") => Statement::Subshell(self.block(node)?),
            "while_statement" | "for_statement" | "c_style_for_statement" => {
                Statement::Loop(self.block(node)?)
            }
            "function_definition" => {
                self.function_head()?;
                Statement::Function(self.block(node)?)
            }
            kind if !node.is_named() => return self.keyword(kind),
            _ => return Err(Unparsed),
        };
        self.push(statement);
        Ok(())
    }

    /// Handles a node that goes on past the shell's end of the command, which only a here-document
    /// may.
    fn overrun(&mut self, node: Node<'a>) -> Result<(), Unparsed> {
        if node.kind() == "heredoc_redirect" { self.visit_children(node) } else { Err(Unparsed) }
    }

    fn keyword(&mut self, word: &str) -> Result<(), Unparsed> {
        let is_operator = word.starts_with([';', '&', '|', '(', ')']);
        if !self.eat(word) || !(is_operator || self.at_word_end() || word == "for") {
            return Err(Unparsed);
        }
        match word {
            "&&" => self.join = Join::And,
            "||" => self.join = Join::Or,
            "|" | "|&" => self.join = Join::Pipe,
            "&" | "!" | "elif" | "else" | ";;" | ";&" | ";;&" => self.join = Join::Apart,
            "for" => {
                let head = self.loop_head()?;
                self.push(head);
            }
            "case" => self.pattern()?,
            ";" | "(" | ")" | "{" | "}" | "if" | "then" | "fi" | "while" | "until" | "do"
            | "done" | "in" | "esac" => {}
            _ => return Err(Unparsed),
        }
        Ok(())
    }

    fn loop_head(&mut self) -> Result<Statement, Unparsed> {
        let spaced = self.at_word_end();
        self.skip_blanks();
        if self.eat("((") {
            return Ok(Statement::Arithmetic(self.arithmetic()?));
        }
        match self.simple_command()? {
            Statement::Simple(mut words, redirects) if spaced && redirects.is_empty() => {
                let values = words.split_off(words.len().min(2));
                match &words[..] {
                    [name, word] if is_name(&name.source) && word.source == "in" => {
                        Ok(Statement::Each(name.source.clone(), values))
                    }
                    _ => Err(Unparsed),
                }
            }
            _ => Err(Unparsed),
        }
    }

    fn function_head(&mut self) -> Result<(), Unparsed> {
        self.eat("function ");
        self.skip_blanks();
        self.word()?;
        self.skip_blanks();
        self.eat("()");
        Ok(())
    }

    fn case_item(&mut self, node: Node<'a>) -> Result<(), Unparsed> {
        self.eat("(");
        self.pattern()?;
        while self.eat("|") {
            self.pattern()?;
        }
        if self.eat(")") { self.visit_children(node) } else { Err(Unparsed) }
    }

    fn pattern(&mut self) -> Result<(), Unparsed> {
        self.skip_blanks();
        let word = self.word()?;
        self.push(Statement::Expanded(word));
        self.skip_blanks();
        Ok(())
    }
}
