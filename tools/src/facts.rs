//! What a call does. These mirror `tool-call` in the contract, and the ledger stores them as JSON.

use serde::{Deserialize, Serialize};

/// What a call does to the world. A call with several effects has the one that is last in this
/// list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    /// Changes nothing, and sends nothing of the model's choosing to another party.
    Read,
    /// Changes files or records.
    Write,
    /// Reaches another party. A fetch is one, with the intent `fetch`: its URL can carry data out.
    Send,
    /// Removes something.
    Destructive,
    /// Runs code, or could not be understood.
    Execute,
    /// The tool is in no catalogue.
    #[default]
    Unknown,
}

impl Effect {
    /// Its word in the contract.
    pub fn as_str(self) -> &'static str {
        ["read", "write", "send", "destructive", "execute", "unknown"][self as usize]
    }
}

/// How a call touches a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Access {
    /// Reads it.
    Read,
    /// Creates or changes it.
    Write,
    /// Removes it.
    Delete,
}

impl Access {
    /// Its word in the contract.
    pub fn as_str(self) -> &'static str {
        ["read", "write", "delete"][self as usize]
    }
}

/// A file or folder that a call touches.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PathUse {
    /// Normalised, and absolute where the workspace is known. As written if it has a variable.
    pub path: String,
    /// How it is touched.
    pub access: Access,
    /// Whether it is known to lie inside the workspace.
    pub in_workspace: bool,
}

/// A value that decides a call's target, such as a recipient or a URL.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Control {
    /// The argument that holds it.
    pub argument: String,
    /// An open-ended word, such as `email` or `url`.
    pub kind: String,
    /// Normalised for its kind.
    pub value: String,
}

/// One simple command of a shell call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Segment {
    /// The program and its arguments, unquoted.
    pub argv: Vec<String>,
    /// What this command alone does, its redirections included.
    pub effect: Effect,
    /// The tags of this command alone.
    pub tags: Vec<String>,
}

/// What a tool call does, in the same words for every agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CallFacts {
    /// The agent's own name for the tool.
    pub tool: String,
    /// What it does to the world.
    pub effect: Effect,
    /// Whether the result can carry third-party text.
    pub external: bool,
    /// The kind of request that permits it, such as `message` or `pay`.
    pub intent: Option<String>,
    /// Open-ended words, such as `test` or `search`.
    pub tags: Vec<String>,
    /// The files that it touches, as far as its arguments show.
    pub paths: Vec<PathUse>,
    /// The hosts that it contacts.
    pub hosts: Vec<String>,
    /// Its control values, links in a payload included.
    pub controls: Vec<Control>,
    /// For a shell call, each command in it.
    pub segments: Vec<Segment>,
    /// Empty in a call that comes from the ledger.
    #[serde(skip)]
    pub details: Details,
}

impl CallFacts {
    /// Whether the call has this tag.
    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|given| given == tag)
    }

    /// Whether the call only reads, and only from this machine.
    pub fn is_local_read(&self) -> bool {
        self.effect == Effect::Read && !self.external && self.hosts.is_empty()
    }

    pub(crate) fn tag(&mut self, tag: &str) {
        if !self.has_tag(tag) {
            self.tags.push(tag.to_owned());
        }
    }

    /// Records a path that cannot be worked out, as it was written.
    pub(crate) fn touch_unknown(&mut self, path: &str, access: Access) {
        self.paths.push(PathUse { path: path.to_owned(), access, in_workspace: false });
    }

    /// Drops repeats.
    pub(crate) fn dedup(&mut self) {
        keep_first_of_each(&mut self.paths);
        keep_first_of_each(&mut self.hosts);
        keep_first_of_each(&mut self.controls);
    }
}

fn keep_first_of_each<T: Clone + Eq + std::hash::Hash>(items: &mut Vec<T>) {
    let mut seen = std::collections::HashSet::new();
    items.retain(|item| seen.insert(item.clone()));
}

/// A typed value in a prompt or a result, normalised like a [`Control`] of its kind.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SeenValue {
    /// As in a [`Control`].
    pub kind: String,
    /// As in a [`Control`].
    pub value: String,
    /// Whether it was in a field that outsiders cannot set, and not in free text.
    pub trusted: bool,
}

/// What is known of a call beyond `tool-call`. Guards read it through fields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Details {
    /// One for each segment, in the same order.
    pub commands: Vec<Command>,
    /// What the call adds to files.
    pub added_text: Vec<AddedText>,
    /// The argument that holds a shell call's command line, if just one does.
    pub command_argument: Option<String>,
    /// `KUBECONFIG`, if the call gives its commands an environment that has it.
    pub kubeconfig: Option<String>,
    /// What it would destroy for good.
    pub losses: Vec<crate::Loss>,
    /// What it creates.
    pub made: Vec<crate::Made>,
}

/// One segment of a shell call, as its program will read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Command {
    /// The program without its folder, then the subcommands that the catalogue knows. Empty for a
    /// step that is no program.
    pub name: Vec<String>,
    /// Whether the catalogue has the program.
    pub is_known: bool,
    /// The words after the name. Options that stand before a subcommand are left out.
    pub arguments: Vec<String>,
    /// The arguments that are no options, nor the values of options that the catalogue lists.
    pub operands: Vec<String>,
    /// The words that hold an expansion whose value is not known.
    pub unknown_words: Vec<String>,
    /// What the program does by itself, without its redirections.
    pub own_effect: Effect,
    /// The kind of request that permits it.
    pub intent: Option<String>,
    /// Where it runs, if each `cd` succeeds. None if that is not known.
    pub folder: Option<String>,
    /// The text that the call itself gives it as input: a here-document, or an `echo` before a pipe.
    pub input: Option<String>,
    /// Whether its input is the output of the segment before it.
    pub is_piped: bool,
    /// Whether the program is known to read `-ab` as `-a -b`.
    pub joins_options: bool,
    /// The commands after it and before this position run only if it succeeds, as after `&&`.
    pub required_until: usize,
    /// The position of the segment that runs it, such as `sudo` or `xargs`.
    pub wrapper: Option<usize>,
    /// Its share of the call's paths. A wrapper's share includes that of what it runs.
    pub paths: Vec<PathUse>,
    /// Its share of the call's hosts.
    pub hosts: Vec<String>,
    /// Its share of the call's controls.
    pub controls: Vec<Control>,
}

/// Lines that a call puts into a file.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct AddedText {
    /// As in the call's paths.
    pub path: String,
    /// The new lines. Those that an edit only repeats are left out.
    pub text: String,
}
