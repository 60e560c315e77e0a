//! Walks a script's steps, keeping only what is certain of variables and of the current folder.

use super::details::Mark;
use super::effects::CommandEffects;
use super::folders::Folders;
use super::script::{Block, Join, Redirect, Statement, Token};
use super::variables::Value;
use super::word::Word;
use super::{MAX_SEGMENTS, Shell, phrases};
use crate::{Access, Effect};

impl Shell<'_> {
    /// Returns what is known of the block's output.
    pub fn block(&mut self, block: &Block) -> Value {
        let start = self.variables.mark();
        // Where the steps that may have been skipped begin.
        let mut unsure = None;
        let mut output = Value::Unknown;
        let mut bounds = vec![self.facts.segments.len()];
        for (index, step) in block.iter().enumerate() {
            self.steps += 1;
            if self.steps > 4 * MAX_SEGMENTS || self.facts.segments.len() > MAX_SEGMENTS {
                self.overflowed = true;
                break;
            }
            match step.join {
                Join::And | Join::Pipe => {}
                Join::Apart => self.forget_since(start),
                Join::Then | Join::Or => {
                    self.forget_since(unsure.take().unwrap_or(self.variables.mark()));
                }
            }
            let mark = self.variables.mark();
            let folders = self.folders.clone();
            if step.join != Join::Then {
                unsure.get_or_insert(mark);
            }
            let input = (step.join == Join::Pipe).then_some(output);
            output = self.statement(&step.statement, input);
            bounds.push(self.facts.segments.len());
            let piped = block.get(index + 1).is_some_and(|next| next.join == Join::Pipe);
            if piped || matches!(step.join, Join::Or | Join::Pipe | Join::Apart) {
                self.variables.forget_since(mark);
                if self.folders != folders {
                    self.folders.keep_earlier();
                }
            }
        }
        self.forget_since(start);
        self.order.follow(block, &bounds, &self.facts.segments);
        let one_pipeline = block.iter().skip(1).all(|step| step.join == Join::Pipe);
        if one_pipeline { output } else { Value::Unknown }
    }

    pub fn subshell(&mut self, block: &Block) -> Value {
        let folders = self.folders.clone();
        self.folders = Folders::within(&folders);
        let output = self.block(block);
        self.folders = folders;
        output
    }

    pub fn forget_since(&mut self, mark: usize) {
        self.variables.forget_since(mark);
        self.folders.keep_earlier();
    }

    fn statement(&mut self, statement: &Statement, input: Option<Value>) -> Value {
        match statement {
            Statement::Simple(tokens, redirects) => return self.simple(tokens, redirects, input),
            Statement::Expanded(token) => {
                // A here-document is expanded before the steps that follow `<<` on its line.
                let variables = std::mem::take(&mut self.variables);
                self.expand(token, true);
                self.variables = variables;
            }
            Statement::Test(tokens) => self.double_brackets(tokens),
            Statement::Arithmetic(expression) => self.calculate(expression),
            Statement::Each(name, tokens) => {
                let words = self.expand_all(tokens);
                let value = if words.iter().all(|word| word.numeric) {
                    Value::Number
                } else if words.iter().all(Word::is_names) {
                    Value::Names
                } else {
                    Value::Unknown
                };
                self.set(name, value);
            }
            Statement::Group(block) => self.group(block),
            Statement::Subshell(block) => {
                self.subshell(block);
            }
            Statement::Loop(block) => self.repeat(block),
            Statement::Function(block) => {
                // A function can shadow any program.
                self.mark_opaque("function");
                self.repeat(block);
            }
        }
        Value::Unknown
    }

    fn group(&mut self, block: &Block) {
        let inner = Folders::within(&self.folders);
        let outer = std::mem::replace(&mut self.folders, inner);
        self.block(block);
        self.folders.rejoin(outer);
    }

    fn repeat(&mut self, block: &Block) {
        let folders = self.folders.current.clone();
        let paths = self.facts.paths.len();
        self.variables.enter_loop();
        self.group(block);
        self.variables.leave_loop();
        // The next iteration starts in the folder where this one ended, so its paths are unknown.
        if self.folders.current != folders {
            self.facts.paths[paths..].iter_mut().for_each(|path| path.in_workspace = false);
            self.folders.current.push(None);
        }
    }

    /// `input` is what a pipe gives it.
    fn simple(&mut self, tokens: &[Token], redirects: &[Redirect], input: Option<Value>) -> Value {
        let first = self.facts.segments.len();
        let count = tokens.iter().take_while(|token| token.assigned_name().is_some()).count();
        let (assignments, tokens) = tokens.split_at(count);
        let declares = tokens.first().is_some_and(|name| super::builtins::declares(&name.source));
        let words = if declares { self.declare(tokens) } else { self.expand_all(tokens) };
        let mut effects = CommandEffects::new(input.clone().unwrap_or(Value::Unknown));
        effects.command.is_piped = input.is_some();
        if declares && phrases::lists_variables(tokens.iter().map(|token| &token.source[..])) {
            effects.tag("environment");
        }
        effects.start = Some(Mark::of(&self.facts));
        for redirect in redirects {
            self.redirect(&mut effects, redirect);
        }
        for token in assignments {
            let for_read = words.first().and_then(Word::exact) == Some("read");
            match token.assigned_name() {
                Some(name) if words.is_empty() && redirects.is_empty() => self.assign(name, token),
                Some("IFS") if for_read => {
                    self.expand(token, true);
                }
                _ => {
                    let word = self.expand(token, true);
                    self.export(&word);
                }
            }
        }
        // So far only substitutions have run.
        self.order.hide(first..self.facts.segments.len());
        if words.is_empty() && effects.effect == Effect::Read {
            return Value::Unknown;
        }
        self.run(&words, effects)
    }

    fn redirect(&mut self, effects: &mut CommandEffects, redirect: &Redirect) {
        let (token, access) = match redirect {
            Redirect::From(token) => (Some(token), Some(Access::Read)),
            Redirect::To(token) => (Some(token), Some(Access::Write)),
            Redirect::HereString(token) => (Some(token), None),
            Redirect::Discard => return effects.tag("captured"),
            Redirect::Heredoc(_) | Redirect::Stream => (None, None),
        };
        let target = token.map(|token| self.expand(token, access.is_none()));
        let inline = match redirect {
            Redirect::HereString(_) => target.as_ref().map(|word| &word.text),
            Redirect::Heredoc(text) => text.get(),
            _ => None,
        };
        if let Some(text) = inline {
            effects.has_inline_stdin = true;
            effects.command.input = Some(text.clone());
        }
        if access != Some(Access::Write) {
            effects.input = Value::Unknown;
            effects.mixes_streams |= access.is_none();
        }
        let (Some(target), Some(access)) = (target, access) else { return };
        effects.mixes_streams |= access == Access::Write && target.text != "/dev/null";
        // bash opens a network connection for these names, and an unknown name may be one of them.
        let socket =
            ["/dev/tcp/", "/dev/udp/"].iter().find_map(|dev| target.text.strip_prefix(dev));
        let start = &target.text[..target.certain];
        if let Some(address) = socket {
            effects.raise(Effect::Execute);
            effects.tag("network");
            self.facts.external = true;
            self.facts.contact("command", address.split('/').next().unwrap_or(address));
        } else if target.opaque && ("/dev/".starts_with(start) || start.starts_with("/dev/")) {
            effects.raise(Effect::Execute);
        }
        self.touch(effects, &target, access);
    }

    fn double_brackets(&mut self, tokens: &[Token]) {
        let words: Vec<_> = tokens.iter().map(|token| self.expand(token, true)).collect();
        // These evaluate their operands as arithmetic, or as a name with a subscript.
        let evaluates = words.windows(3).any(|three| {
            matches!(&three[1].text[..], "-eq" | "-ne" | "-lt" | "-le" | "-gt" | "-ge")
                && !(three[0].numeric && three[2].numeric)
        });
        if evaluates || words.iter().any(|word| matches!(&word.text[..], "-v" | "-R")) {
            self.mark_opaque("[[");
        }
    }
}
