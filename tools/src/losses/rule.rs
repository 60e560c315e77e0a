//! The tables of `data/destroys.toml`, whose first lines explain the keys.

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::tables::LazyTables;

static TABLES: LazyTables<Table> = LazyTables::new(&[include_str!("../../data/destroys.toml")]);
static KINDS: LazyTables<Kind> = LazyTables::new(&[include_str!("../../data/destroys-kinds.toml")]);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Kind {
    pub what: String,
    pub safer: String,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Table {
    pub values: String,
    pub dry_run: String,
    pub rules: Vec<Rule>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Rule {
    pub on: String,
    pub with: Vec<String>,
    pub unless: String,
    pub loses: Option<String>,
    pub makes: Option<String>,
    pub runs: Option<Language>,
    pub targets: Targets,
    pub from: String,
    pub what: Option<String>,
    pub safer: Option<String>,
}

/// What the operands after a rule's `on` are.
#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Targets {
    #[default]
    Nothing,
    Names,
    /// A type, and then names.
    TypedNames,
    Paths,
    FirstPath,
    LastPath,
    /// Paths, and the rule holds only if one of them exists.
    ExistingPaths,
    /// What `find` finds.
    Found,
}

/// What a command hands on to be run.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Language {
    /// Words that are a command.
    Command,
    /// Words that are joined into a script.
    Script,
    /// Words that are each a script.
    Scripts,
    RemoteCommand,
    RemoteScript,
    Sql,
    /// The command is itself SQL.
    Statement,
    /// Python, JavaScript and the like.
    Code,
    Mongo,
    /// Each line of its input is its own arguments.
    Arguments,
}

impl Language {
    pub fn is_local_shell(self) -> bool {
        matches!(self, Language::Command | Language::Script)
    }

    pub fn is_remote(self) -> bool {
        matches!(self, Language::RemoteCommand | Language::RemoteScript)
    }
}

impl Rule {
    pub fn losing(kind: &str) -> Rule {
        Rule { loses: Some(kind.into()), ..Rule::default() }
    }
}

/// What a tool, or a command that it runs, destroys: one item of `destroys` in a tool's entry.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Destroys {
    /// A program and its subcommands. Left out, it is about the tool itself.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    command: Option<String>,
    /// Options, of which the command must have one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    with: Option<String>,
    kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    what: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    safer: Option<String>,
}

impl Destroys {
    pub(crate) fn check(&self) -> Result<()> {
        ensure!(
            self.command.as_ref().is_none_or(|command| !command.trim().is_empty()),
            "`command` in `destroys` is empty"
        );
        check_kind(&self.kind)
    }

    pub(super) fn rule(&self) -> (Option<String>, Rule) {
        let mut words = self.command.iter().flat_map(|command| command.split_whitespace());
        let program = words.next().map(super::program_name);
        let is_about_files = matches!(&self.kind[..], "files" | "file" | "folder-change");
        let rule = Rule {
            on: Vec::from_iter(words).join(" ").to_lowercase(),
            with: self.with.iter().cloned().collect(),
            targets: if is_about_files { Targets::Paths } else { Targets::Names },
            what: self.what.clone(),
            safer: self.safer.clone(),
            ..Rule::losing(&self.kind)
        };
        (program, rule)
    }
}

pub(super) fn table(name: &[&str]) -> Option<&'static Table> {
    TABLES.get(name)
}

pub(super) fn kind(name: &str) -> Option<&'static Kind> {
    KINDS.get(&[name])
}

fn check_kind(name: &str) -> Result<()> {
    let all = || Vec::from_iter(KINDS.spellings()).join(", ");
    ensure!(kind(name).is_some(), "the kind of loss is {name:?}, but must be one of {}", all());
    Ok(())
}

pub(crate) fn validate() -> Result<()> {
    KINDS.validate()?;
    for (name, table) in TABLES.validate()? {
        for rule in &table.rules {
            let results = [rule.loses.is_some(), rule.makes.is_some(), rule.runs.is_some()];
            let count = results.into_iter().filter(|is_given| *is_given).count();
            ensure!(count == 1, "each rule of {name} needs one of `loses`, `makes` and `runs`");
            rule.loses.iter().chain(&rule.makes).try_for_each(|kind| check_kind(kind))?;
        }
    }
    Ok(())
}
