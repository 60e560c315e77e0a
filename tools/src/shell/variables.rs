//! What is known of shell variables, and which of them change what a program does.

use std::collections::{HashMap, HashSet};

use super::Shell;
use super::script::{Token, is_name, is_name_byte};
use super::word::Word;
use crate::tables::matches_any;

/// Longer values are forgotten, or `x=$x$x` repeated would fill memory.
const MAX_VALUE_BYTES: usize = 512;

/// Environment variables that make no program run or write anything more, whatever their value.
const HARMLESS: &str = "LANG|LANGUAGE|LC_*|TZ|TERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR*|\
    CI|LS_COLORS|GREP_COLORS|TIME_STYLE|BLOCKSIZE|BLOCK_SIZE|GIT_TERMINAL_PROMPT|\
    GIT_OPTIONAL_LOCKS|GIT_AUTHOR_*|GIT_COMMITTER_*|RUST_BACKTRACE|RUST_LOG|CARGO_TERM_COLOR|\
    PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE|NODE_ENV|CGO_ENABLED|GOOS|GOARCH";

/// Variables for which even a plain assignment can change later programs: the shell reads them
/// itself, or they are likely to be exported already.
const SENSITIVE: &str = "*PATH|*path|IFS|HOME|PWD|OLDPWD|USER|TMPDIR|SHELL|ENV|BASH*|ZDOTDIR|\
    SHELLOPTS|GLOBIGNORE|EXECIGNORE|POSIXLY_CORRECT|PS0|PS1|PS2|PS3|PS4|PROMPT*|HIST*|MAIL*|\
    *NULLCMD|RANDOM|SRANDOM|SECONDS|LINENO|OPTIND|UID|EUID|PPID|_|*PAGER|*EDITOR|VISUAL|BROWSER|\
    LESS*|MAN*|LD_*|DYLD_*|GIT_*|GH_*|SSH_*|SUDO_*|XDG_*|PYTHON*|PERL*|RUBY*|NODE_*|NPM_*|npm_*|\
    CARGO*|RUST*|GO*|DOCKER_*|KUBE*|AWS_*|HOOKGATE_*|*_OPTIONS|*_OPTS|*FLAGS|*_HOME|*_CONFIG|\
    *_COMMAND|*_PROXY|*_proxy";

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Value {
    Text(String),
    Number,
    /// Unknown text that holds only names, as of files or git refs, and no options.
    Names,
    Unknown,
}

impl Value {
    pub fn of(word: &Word) -> Value {
        match word.exact() {
            Some(text) if text.len() <= MAX_VALUE_BYTES => Value::Text(text.to_owned()),
            _ if word.numeric => Value::Number,
            _ if word.is_names() => Value::Names,
            _ => Value::Unknown,
        }
    }

    pub fn is_number(&self) -> bool {
        match self {
            Value::Text(text) => text.bytes().all(|byte| byte.is_ascii_digit()),
            other => *other == Value::Number,
        }
    }
}

#[derive(Default)]
pub(super) struct Variables {
    values: HashMap<String, Value>,
    /// Each name as it was set, so that those set by a step that may not have run can be dropped.
    log: Vec<String>,
    /// For each loop being read: the log's length at its start, and the older names it has used.
    loops: Vec<(usize, HashSet<String>)>,
}

impl Variables {
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        for name in self.log.drain(mark.min(self.log.len())..) {
            self.values.remove(&name);
        }
    }

    /// Whether an enclosing loop has used an older value of `name`. A loop's body is analysed once,
    /// but its next iteration would see the new value.
    fn is_used_by_loop(&self, name: &str) -> bool {
        self.loops.iter().any(|(_, used)| used.contains(name))
    }

    pub fn enter_loop(&mut self) {
        self.loops.push((self.mark(), HashSet::new()));
    }

    pub fn leave_loop(&mut self) {
        self.loops.pop();
    }
}

impl Shell<'_> {
    pub fn variable(&mut self, name: &str) -> Value {
        let Variables { values, log, loops } = &mut self.variables;
        if let Some(value) = values.get(name) {
            for (start, used) in loops {
                if !log.iter().skip(*start).any(|set| set == name) {
                    used.insert(name.to_owned());
                }
            }
            return value.clone();
        }
        let path = match name {
            "?" | "#" | "$" | "RANDOM" | "SECONDS" | "UID" | "EUID" | "PPID" => {
                return Value::Number;
            }
            "HOME" => self.workspace.home().map(String::from),
            "PWD" => self.folders.only().map(|folder| folder.to_string_lossy().into_owned()),
            "USER" | "TMPDIR" | "OLDPWD" | "SHELL" => None,
            _ => return Value::Unknown,
        };
        path.map_or(Value::Names, Value::Text)
    }

    /// Sets a variable of the shell.
    pub fn set(&mut self, name: &str, value: Value) {
        if !is_name(name) || matches_any(SENSITIVE, name) {
            self.mark_opaque(&format!("{name}="));
        }
        self.store(name, value);
    }

    pub fn store(&mut self, name: &str, value: Value) {
        let old = self.variables.values.get(name);
        let counts = value.is_number() && old.is_some_and(Value::is_number);
        if !counts && self.variables.is_used_by_loop(name) {
            self.mark_opaque(&format!("{name}="));
        }
        self.variables.values.insert(name.to_owned(), value);
        self.variables.log.push(name.to_owned());
    }

    /// `NAME=value` as a step of its own.
    pub fn assign(&mut self, name: &str, token: &Token) {
        let value = self.expand_from(token, name.len() + 1, true);
        // It gets the value that is in force already.
        if token.source == format!("{name}=$(go env {name})") && name.starts_with("GO") {
            return self.store(name, Value::of(&value));
        }
        let appends = token.source[name.len()..].starts_with('+');
        self.set(name, if appends { Value::Unknown } else { Value::of(&value) });
    }

    /// `NAME=value` in a program's environment.
    pub fn export(&mut self, word: &Word) {
        let (name, value) = word.text.split_once('=').unwrap_or((&word.text, "?"));
        let no_pager = name.ends_with("PAGER") && matches!(value, "" | "cat");
        if !(is_name(name) && !word.splits && (no_pager || matches_any(HARMLESS, name))) {
            self.mark_opaque(&word.text);
        }
        if self.variables.values.contains_key(name) {
            self.store(name, Value::Unknown);
        }
    }

    /// In arithmetic a variable's value is evaluated too, and `a[$(…)]` in it runs a command.
    pub fn calculate(&mut self, expression: &str) {
        for clause in expression.split([';', ',']) {
            let assignment = clause.split_once('=').filter(|(name, value)| {
                is_name(name.trim()) && !value.starts_with('=') && !expression.contains('(')
            });
            let read = assignment.map_or(clause, |(_, value)| value);
            let mut words = read.split(|c: char| !is_name_byte(c as u8) && c != '$');
            let numeric = words.all(|word| match word.strip_prefix('$') {
                None if !is_name(word) => true,
                name => self.variable(name.unwrap_or(word)).is_number(),
            });
            if !numeric {
                self.mark_opaque(&format!("(({expression}))"));
            } else if let Some((name, _)) = assignment {
                self.set(name.trim(), Value::Number);
            }
        }
    }
}
