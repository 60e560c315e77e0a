//! Files that a command only names: words that look like paths, where no entry says what they are.

use std::collections::HashSet;
use std::path::Path;

use super::Shell;
use super::checks::is_check;
use super::effects::CommandEffects;
use super::word::Word;
use crate::Access;
use crate::tables::matches_any;

/// Options whose value is a file that the program makes or leaves out.
const NO_INPUTS: &str = "-o|--out*|--save*|--exclude*|--ignore*";

impl Shell<'_> {
    /// Lists the word as a path, if it looks like one.
    pub fn touch_if_path(&mut self, effects: &mut CommandEffects, word: &Word, access: Access) {
        let word = match word.text.split_once(':') {
            // `HEAD:.env`.
            Some((revision, path)) if effects.has_tag("git") && !path.starts_with('/') => {
                let mut path = word.from(revision.len() + 1);
                path.dynamic = path.text.contains(['$', '`']);
                path
            }
            _ => word.clone(),
        };
        if has_path_shape(&word.text) || self.is_on_disk(&word) {
            self.touch(effects, &word, access);
        }
    }

    /// A plain word that is also a folder's name, such as `build`, is more often a subcommand.
    fn is_on_disk(&self, word: &Word) -> bool {
        let Some(name) = word.exact().filter(|name| !name.contains(char::is_whitespace)) else {
            return false;
        };
        let path = self.workspace.enter(&self.folders.current[0], name);
        path.is_some_and(|path| {
            path.has_root() && if name.contains('/') { path.exists() } else { path.is_file() }
        })
    }

    /// Code that is given a file's name is assumed to read the file. `words` are the command's own,
    /// and its paths start at `first_path`.
    pub fn named_inputs(
        &mut self,
        words: &[Word],
        first_path: usize,
        effects: &mut CommandEffects,
    ) {
        // The operands of these are packages, refs and targets. A script may read anything, even
        // one with `test` in its name.
        if ["git", "install", "reads-no-file"].iter().any(|tag| effects.has_tag(tag))
            || (is_check(&effects.tags) && !effects.has_tag("compute"))
        {
            return;
        }
        let listed = self.facts.paths[first_path..].iter();
        let listed: HashSet<String> = listed.map(|used| used.path.clone()).collect();
        let mut inputs = inputs(words, effects.has_tag("copies"));
        if effects.has_tag("compute") {
            let code = words.iter().map(|word| &word.text).chain(&effects.command.input);
            inputs.extend(code.flat_map(|code| opened(code)).map(Word::literal));
        }
        for word in inputs {
            if !listed.contains(&self.workspace.name(&self.folders.current[0], &word.text)) {
                self.touch_if_path(effects, &word, Access::Read);
            }
        }
    }
}

/// The operands and the options' values, less what is plainly an output or left out.
fn inputs(words: &[Word], copies: bool) -> Vec<Word> {
    let mut inputs = Vec::new();
    let mut stems = HashSet::from(["out".to_owned(), "output".to_owned()]);
    let mut before = "";
    for word in words {
        let (option, mut value) = match word.text.split_once('=') {
            Some((name, _)) if !name.contains(['/', ' ']) => (name, word.from(name.len() + 1)),
            _ => (before, word.clone()),
        };
        // The `-x` of `zip` leaves out all the words after it.
        let is_left_out = copies && before == "-x" && !word.text.starts_with('-');
        before = if is_left_out { before } else { &word.text };
        if is_left_out || (matches_any(NO_INPUTS, option) && !option.contains('=')) {
            continue;
        }
        let marks = ["@", "file://", "fileb://"];
        if let Some(mark) = marks.iter().find(|mark| value.text.starts_with(**mark)) {
            value = value.from(mark.len());
        }
        // A second file with the same stem is the output, as in `convert a.png a.pdf`.
        let stem = Path::new(&value.text).file_stem().unwrap_or_default().to_string_lossy();
        if stems.insert(stem.into()) || copies || value.text.starts_with('.') {
            inputs.push(value);
        }
    }
    inputs
}

/// The files that inline code opens to read, as in `open('.env')` and `fs.readFileSync("a.json")`.
fn opened(code: &str) -> impl Iterator<Item = &str> {
    code.match_indices('(').filter_map(|(at, _)| {
        let function = code[..at].rsplit(|c: char| !c.is_alphanumeric() && c != '_').next()?;
        if !matches_any("open|read*|file_get_contents", function) {
            return None;
        }
        let quote = code[at + 1..].chars().next().filter(|c| matches!(c, '"' | '\''))?;
        let (path, rest) = code[at + 2..].split_once(quote)?;
        let mode = rest.strip_prefix(',').map(|rest| rest.trim_start().trim_start_matches("mode="));
        let mode = mode.and_then(|mode| mode.strip_prefix(['"', '\'']));
        (!mode.is_some_and(|mode| mode.starts_with(['w', 'a', 'x']))).then_some(path)
    })
}

/// `./run`, `.env` and `src/a.rs`, but not `origin/main`, `v1.2`, `a..b` or `me@a.example`.
fn has_path_shape(text: &str) -> bool {
    if text.contains(['\n', ';', '=']) || text.starts_with("//") {
        return false;
    }
    if ["/", "~/", "./", "../"].iter().any(|start| text.starts_with(start)) {
        // A prompt may start with a slash command.
        return !text.contains(' ') || text.matches('/').count() > 1;
    }
    let name = text.trim_end_matches('/').rsplit('/').next().unwrap_or(text);
    let is_word = |part: &str| part.starts_with(|c: char| c.is_ascii_alphabetic());
    let has_ending = name.rsplit_once('.').is_some_and(|(_, ending)| is_word(ending));
    (has_ending || text.strip_prefix('.').is_some_and(is_word))
        && !text.starts_with('-')
        && !text.contains("..")
        && !text.contains([' ', ':', '@', '(', '|', '\\', '"', '\''])
}
