//! What one simple command does, gathered while its words are read.

use super::Shell;
use super::details::Mark;
use super::variables::Value;
use super::word::Word;
use crate::{Access, Command, Effect};

/// Writing to these changes no file.
const STREAMS: [&str; 7] = [
    "/dev/null",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/fd/1",
    "/dev/fd/2",
    "/dev/fd/63",
];

pub(super) struct CommandEffects {
    pub effect: Effect,
    pub tags: Vec<String>,
    pub intent: Option<&'static str>,
    /// What is known of its standard input and output.
    pub input: Value,
    pub output: Value,
    /// Its input is written out in the script, and may be code.
    pub has_inline_stdin: bool,
    /// Its output may hold its error messages too.
    pub mixes_streams: bool,
    /// Whether it sends more than its URLs, or those are not known.
    pub uploads: bool,
    /// How many of its last words are another command.
    pub passed_on: usize,
    pub command: Command,
    /// Where its share of the call starts, if its redirections came first.
    pub start: Option<Mark>,
}

impl CommandEffects {
    pub fn new(input: Value) -> Self {
        CommandEffects {
            effect: Effect::Read,
            tags: Vec::new(),
            intent: None,
            input,
            output: Value::Unknown,
            has_inline_stdin: false,
            mixes_streams: false,
            uploads: false,
            passed_on: 0,
            command: Command::default(),
            start: None,
        }
    }

    pub fn raise(&mut self, effect: Effect) {
        self.effect = self.effect.max(effect);
    }

    pub fn tag(&mut self, tag: &str) {
        if !self.has_tag(tag) {
            self.tags.push(tag.to_owned());
        }
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|given| given == tag)
    }
}

impl Shell<'_> {
    pub fn touch(&mut self, effects: &mut CommandEffects, path: &Word, access: Access) {
        let is_stream = STREAMS.contains(&path.text.as_str());
        match access {
            Access::Read if is_stream || matches!(&path.text[..], "" | "-") => return,
            Access::Read => {}
            Access::Write if is_stream => return,
            Access::Write => effects.raise(Effect::Write),
            Access::Delete => effects.raise(Effect::Destructive),
        }
        if access != Access::Read {
            effects.tag("file-edit");
        }
        if self.facts.paths.len() > super::MAX_PATHS {
            self.overflowed = true;
            return;
        }
        if access == Access::Read && path.splits && !path.dynamic {
            for folder in &self.folders.current {
                self.workspace.touch_hidden_matches(&mut self.facts, folder, &path.text);
            }
        }
        // In older shells `.*` matches `..` too.
        let climbs = |part: &str| matches!(part, ".*" | ".?" | "..*") || part.starts_with(".[.");
        if path.dynamic || (path.splits && path.text.split('/').any(climbs)) {
            return self.facts.touch_unknown(&path.text, access);
        }
        for folder in &self.folders.current {
            self.workspace.touch(&mut self.facts, folder, &path.text, access);
        }
    }

    /// Records an address, with or without its scheme.
    pub fn contact(&mut self, effects: &mut CommandEffects, address: &Word) {
        effects.tag("network");
        effects.raise(Effect::Send);
        effects.uploads |= address.dynamic;
        self.facts.contact("command", &address.text);
    }

    /// Records the web addresses in words that nothing else explains.
    pub fn contact_links(&mut self, effects: &mut CommandEffects, word: &Word) -> bool {
        let mut found = false;
        for link in word.text.split(|c: char| c.is_whitespace() || "\"'`()<>".contains(c)) {
            if let Some(at) = link.find("http://").or(link.find("https://")) {
                if self.facts.controls.len() > super::MAX_PATHS {
                    self.overflowed = true;
                    return true;
                }
                self.contact(effects, &Word::literal(&link[at..]));
                effects.uploads |= word.dynamic;
                found = true;
            }
        }
        found
    }
}
