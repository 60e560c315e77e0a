//! The owner's chat commands: the host's own, and those that guards describe. One table serves
//! dispatch, self-protection and the agents' adapters, so that they agree on what a command is.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::contract::CommandHelp;

pub const STATUS: &str = "hookgate status";
pub const APPROVE: &str = "hookgate approve CODE";
pub const REJECT: &str = "hookgate reject CODE [FEEDBACK]";

#[derive(Debug, PartialEq)]
pub struct Command {
    /// The index of the guard that answers it. Missing for the host's own.
    pub guard: Option<usize>,
    pub usage: String,
    pub summary: String,
}

impl Command {
    /// Whether it may exempt something from its guard, as `/hookgate trust HOST` does. A guard's
    /// commands under its own word, such as `/plan off`, are its way of working.
    pub fn may_loosen(&self) -> bool {
        let mut words = self.keywords();
        words.next() == Some("hookgate")
            && !matches!(words.next(), Some("status" | "allowed" | "forget"))
    }

    /// The literal words of its usage, before any placeholder.
    fn keywords(&self) -> impl Iterator<Item = &str> {
        self.usage.split_whitespace().take_while(|part| !is_placeholder(part))
    }
}

/// The result of looking a text up in the table.
#[derive(Debug, PartialEq)]
pub enum Lookup<'a> {
    NoCommand,
    /// It starts with the name of these commands, but matches none of their usages.
    Usage(Vec<&'a Command>),
    /// Every command that it matches, each with the text given for its placeholders.
    Found(Vec<(&'a Command, &'a str)>),
}

#[derive(Clone, Debug)]
pub struct CommandTable(Arc<[Command]>);

impl Default for CommandTable {
    fn default() -> Self {
        CommandTable::new([])
    }
}

impl CommandTable {
    /// From each guard's commands, in the order of the guards.
    pub fn new<'a>(guards: impl IntoIterator<Item = &'a [CommandHelp]>) -> CommandTable {
        let of_host = [
            (STATUS, "Shows the guards and what is waiting"),
            (APPROVE, "Lets a stopped call run"),
            (REJECT, "Turns a stopped call down"),
        ];
        let of_host = of_host.into_iter().map(|(usage, summary)| (None, usage, summary));
        let described = guards.into_iter().enumerate().flat_map(|(index, commands)| {
            commands.iter().map(move |help| (Some(index), &*help.usage, &*help.summary))
        });
        let command = |(guard, usage, summary): (_, &str, &str)| Command {
            guard,
            usage: usage.into(),
            summary: summary.into(),
        };
        CommandTable(of_host.chain(described).map(command).collect())
    }

    /// Looks up text that the agent delivered as a command.
    pub fn find<'a>(&'a self, text: &'a str) -> Lookup<'a> {
        self.look_up(text, true)
    }

    /// Looks up a prompt. One without a slash may start like a command by chance, so it must match
    /// more strictly.
    pub fn find_in_prompt<'a>(&'a self, text: &'a str) -> Lookup<'a> {
        self.look_up(text, has_slash(text))
    }

    fn look_up<'a>(&'a self, text: &'a str, is_deliberate: bool) -> Lookup<'a> {
        let typed = text.trim();
        let typed = typed.strip_prefix('/').unwrap_or(typed);
        let has_name = |command: &&Command| {
            match_usage([first_word(&command.usage).0, "[REST]"].into_iter(), typed).is_some()
        };
        let named: Vec<&Command> = self.0.iter().filter(has_name).collect();
        let mut found: Vec<_> = (named.iter().copied())
            .filter_map(|command| {
                Some((command, match_usage(command.usage.split_whitespace(), typed)?))
            })
            .collect();
        let most = found.iter().map(|(command, _)| command.keywords().count()).max();
        found.retain(|(command, argument)| {
            Some(command.keywords().count()) == most
                && (is_deliberate || !may_be_a_request(command, typed, argument))
        });
        if !found.is_empty() {
            Lookup::Found(found)
        } else if is_deliberate && !named.is_empty() {
            Lookup::Usage(named)
        } else {
            Lookup::NoCommand
        }
    }

    /// Whether this text, if the model sent it to an agent, would run a command that changes
    /// something. `status` changes nothing, and one word without a slash is too often an ordinary
    /// argument.
    pub fn is_protected(&self, text: &str) -> bool {
        let changes =
            |command: &Command| command.keywords().last().is_some_and(|last| last != "status");
        // An agent may clean a slash command up, or cut it short, so its keywords are enough.
        if let Some(typed) = text.trim_start().strip_prefix('/') {
            let typed = typed.replace(|c: char| c.is_control() && !c.is_whitespace(), "");
            let starts = |command: &Command| {
                match_usage(command.keywords().chain(["[REST]"]), &typed).is_some()
            };
            return self.0.iter().any(|command| changes(command) && starts(command));
        }
        let Lookup::Found(found) = self.find_in_prompt(text) else { return false };
        found.iter().any(|(command, _)| changes(command) && command.keywords().count() > 1)
    }

    /// `text` without the slash before each command, for terminals that intercept slash commands.
    pub fn strip_slashes(&self, text: &str) -> String {
        let mut stripped = String::with_capacity(text.len());
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('/') {
            stripped.push_str(before);
            let starts_word =
                stripped.is_empty() || stripped.ends_with([' ', '\n', '`', '"', '(', '[']);
            if !(starts_word && self.0.iter().any(|command| starts_with(after, command))) {
                stripped.push('/');
            }
            rest = after;
        }
        stripped + rest
    }

    /// For an agent's command menu: each command's name, with the arguments that may follow it.
    pub fn menu(&self, is_listed: impl Fn(&Command) -> bool) -> BTreeMap<String, String> {
        let mut menu = BTreeMap::<&str, Vec<&str>>::new();
        for command in self.0.iter().filter(|command| is_listed(command)) {
            let (name, rest) = first_word(&command.usage);
            let choices = menu.entry(name).or_default();
            if !choices.contains(&rest) {
                choices.push(rest);
            }
        }
        menu.into_iter().map(|(name, choices)| (name.into(), choices.join(", "))).collect()
    }
}

fn has_slash(text: &str) -> bool {
    text.trim_start().starts_with('/')
}

fn is_placeholder(part: &str) -> bool {
    part.contains(|c: char| c.is_ascii_uppercase())
}

pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// If `typed` matches the words of a usage, returns the text given for its placeholders.
fn match_usage<'a, 'u>(usage: impl Iterator<Item = &'u str>, typed: &'a str) -> Option<&'a str> {
    let mut parts = usage.peekable();
    let mut rest = typed;
    while let Some(keyword) = parts.next_if(|part| !is_placeholder(part)) {
        let (mut word, after) = first_word(rest);
        if rest.len() == typed.len() {
            // Telegram writes `/name@the_bot` in groups.
            word = word.split('@').next().unwrap_or(word);
        }
        if !word.eq_ignore_ascii_case(keyword) {
            return None;
        }
        rest = after;
    }
    let placeholders: Vec<&str> = parts.collect();
    let required = placeholders.iter().filter(|part| !part.starts_with('[')).count();
    let has_required = rest.split_whitespace().take(required).count() == required;
    (has_required && (rest.is_empty() || !placeholders.is_empty())).then_some(rest)
}

/// Whether a prompt that matches a command may be an ordinary request, as "List add and remove
/// buttons" is.
fn may_be_a_request(command: &Command, typed: &str, argument: &str) -> bool {
    let keywords = command.keywords().count();
    if argument.is_empty() || keywords < 2 {
        return !argument.is_empty();
    }
    let (word, rest) = first_word(argument);
    let placeholders = Vec::from_iter(command.usage.split_whitespace().skip(keywords));
    let has_extra_words = placeholders.len() == 1 && !rest.is_empty();
    let has_digit = word.contains(|c: char| c.is_ascii_digit());
    match placeholders.first().map(|name| name.trim_matches(['[', ']'])) {
        Some("NUMBER") => has_extra_words || !has_digit,
        Some("HOST") => has_extra_words,
        // A mistyped code should get an answer, so one word is always taken for a code.
        Some("CODE") if command.guard.is_none() => {
            let is_code = word.len() > 3 && (has_digit || !word.contains(char::is_lowercase));
            has_extra_words || !(rest.is_empty() || is_code)
        }
        // Before free text, a capital letter or a conjunction is the sign of a sentence.
        _ => {
            typed[..typed.len() - argument.len()].contains(char::is_uppercase)
                || matches!(word, "and" | "or" | "&" | "+" | "/" | "vs")
        }
    }
}

/// Whether `text` starts with the command's keywords. One keyword is not enough, since it could be
/// a folder, as in `/tmp`.
fn starts_with(text: &str, command: &Command) -> bool {
    let keywords: Vec<&str> = command.keywords().collect();
    let rest = text.strip_prefix(&keywords.join(" "));
    keywords.len() > 1 && rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table() -> CommandTable {
        let help = |usage: &str| CommandHelp { usage: usage.into(), summary: String::new() };
        let lock = ["lock off", "lock status", "lock edit TEXT", "lock edit all"].map(help);
        let door = ["door open [NUMBER]", "door shut [REASON]", "door trust HOST"].map(help);
        CommandTable::new([&lock[..], &[help("tmp [NAME]"), help(STATUS)], &door])
    }

    fn found(lookup: Lookup) -> String {
        let show = |(command, argument): &(&Command, &str)| {
            format!("{:?} {} <{argument}>", command.guard, command.usage)
        };
        match lookup {
            Lookup::NoCommand => "none".into(),
            Lookup::Usage(commands) => format!("usage of {}", commands.len()),
            Lookup::Found(all) => all.iter().map(show).collect::<Vec<_>>().join(", "),
        }
    }

    #[test]
    fn a_prompt_is_a_command_only_if_it_cannot_be_a_request() {
        for (prompt, expected) in [
            (" /LOCK@bot  off ", "Some(0) lock off <>"),
            ("lock off", "Some(0) lock off <>"),
            ("lock edit all", "Some(0) lock edit all <>"),
            ("lock edit step two", "Some(0) lock edit TEXT <step two>"),
            ("/Lock edit and delete", "Some(0) lock edit TEXT <and delete>"),
            ("hookgate status", "None hookgate status <>, Some(1) hookgate status <>"),
            ("/lock off now", "usage of 4"),
            ("/lock edit", "usage of 4"),
            ("lock off now", "none"),
            ("lock edit and delete", "none"),
            ("Lock edit buttons", "none"),
            ("tmp files pile up", "none"),
            ("/locks off", "none"),
            ("Door open 2", "Some(2) door open [NUMBER] <2>"),
            ("door open animation", "none"),
            ("door open 2 ways", "none"),
            ("door shut too cold", "Some(2) door shut [REASON] <too cold>"),
            ("Door shut sounds for the game", "none"),
            ("door shut or open icons", "none"),
            ("Door trust a.example", "Some(2) door trust HOST <a.example>"),
            ("door trust makes no sense", "none"),
            ("Hookgate approve abcdef", "None hookgate approve CODE <abcdef>"),
            ("hookgate approve never works, why?", "none"),
            (
                "Hookgate reject AB2DEF not now",
                "None hookgate reject CODE [FEEDBACK] <AB2DEF not now>",
            ),
            ("hookgate reject needs a test", "none"),
        ] {
            assert_eq!(found(table().find_in_prompt(prompt)), expected, "{prompt}");
        }
        assert_eq!(found(table().find("tmp files")), "Some(1) tmp [NAME] <files>");
    }

    #[test]
    fn whatever_would_be_dispatched_and_change_something_is_protected() {
        for text in ["/lock off x", "lock off", "/lock@bot o\x7fff", "hookgate approve AB", "/tmp"]
        {
            assert!(table().is_protected(text), "{text}");
        }
        for text in ["/lock status", "lock off the area", "/lock", "tmp", "/tmp/a", ""] {
            assert!(!table().is_protected(text), "{text}");
        }
    }

    #[test]
    fn commands_lose_their_slash_and_paths_keep_theirs() {
        let stripped = table().strip_slashes("/lock off, or `/hookgate approve AB`.");
        assert_eq!(stripped, "lock off, or `hookgate approve AB`.");
        for path in ["cat docs/lock off", "ls /lock office", "/bin/hookgate status", "/ // /tmp"] {
            assert_eq!(table().strip_slashes(path), path);
        }
    }

    #[test]
    fn the_menu_lists_each_choice_once() {
        let menu = table().menu(|command| !matches!(command.guard, Some(0 | 2)));
        assert_eq!(menu["hookgate"], "status, approve CODE, reject CODE [FEEDBACK]");
        assert_eq!(Vec::from_iter(menu.keys()), ["hookgate", "tmp"]);
    }
}
