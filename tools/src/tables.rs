//! Embedded TOML that is parsed one table at a time, since a one-shot process needs only a few.
//!
//! Each table's name is a row of words, and each word lists its spellings: `["git log|show"]`
//! answers for `git log` and for `git show`. The first table that matches wins.

use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use memchr::memmem::Finder;
use serde::de::DeserializeOwned;

/// Whether `word` is among `spellings`, which `|` separates. One may end or start with `*`.
pub(crate) fn matches_any(spellings: &str, word: &str) -> bool {
    spellings.split('|').any(|spelling| matches_one(spelling, word))
}

/// Whether `word` is `pattern`, in which a `*` at either end stands for any text.
pub(crate) fn matches_one(pattern: &str, word: &str) -> bool {
    match (pattern.strip_suffix('*'), pattern.strip_prefix('*')) {
        (Some(start), _) => word.starts_with(start),
        (_, Some(end)) => word.ends_with(end),
        _ => pattern == word,
    }
}

struct Table<T> {
    name: &'static str,
    body: &'static str,
    has_wildcard: bool,
    parsed: OnceLock<Option<Box<T>>>,
}

impl<T: DeserializeOwned> Table<T> {
    /// From the text after the quote that opens its name.
    fn new(text: &'static str) -> Option<Self> {
        let (name, rest) = text.split_once('"')?;
        let body = rest.strip_prefix(']')?;
        Some(Table { name, body, has_wildcard: name.contains('*'), parsed: OnceLock::new() })
    }

    fn parse(&self) -> Option<&T> {
        self.parsed.get_or_init(|| toml::from_str(self.body).ok()).as_deref()
    }
}

/// TOML tables of `T`, each parsed on first use.
pub struct LazyTables<T> {
    files: &'static [&'static str],
    tables: OnceLock<Vec<Table<T>>>,
}

impl<T: DeserializeOwned> LazyTables<T> {
    /// From the text of files whose tables have quoted names.
    pub const fn new(files: &'static [&'static str]) -> Self {
        LazyTables { files, tables: OnceLock::new() }
    }

    pub(crate) fn get(&self, words: &[&str]) -> Option<&T> {
        self.find(words)?.parse()
    }

    fn find(&self, words: &[&str]) -> Option<&Table<T>> {
        let first = Finder::new(words.first()?);
        let may_fit =
            |table: &&Table<T>| table.has_wildcard || first.find(table.name.as_bytes()).is_some();
        self.tables().iter().filter(may_fit).find(|table| {
            let mut spellings = table.name.split(' ');
            // A `*` that stands for any subcommand must not take an option for one.
            let fits = |listed: &str, word: &str| {
                matches_any(listed, word) && !(word.starts_with('-') && listed.starts_with('*'))
            };
            words.iter().all(|word| spellings.next().is_some_and(|listed| fits(listed, word)))
                && spellings.next().is_none()
        })
    }

    pub(crate) fn spellings(&self) -> impl Iterator<Item = &'static str> {
        self.tables().iter().flat_map(|table| table.name.split('|'))
    }

    fn tables(&self) -> &[Table<T>] {
        self.tables.get_or_init(|| {
            let start = Finder::new("\n[\"");
            let mut tables = Vec::new();
            for file in self.files {
                let mut starts = start.find_iter(file.as_bytes()).peekable();
                while let Some(at) = starts.next() {
                    let end = starts.peek().copied().unwrap_or(file.len());
                    tables.extend(Table::new(&file[at + start.needle().len()..end]));
                }
            }
            tables
        })
    }

    /// Every table, or an error if one does not parse or an earlier one hides it.
    pub(crate) fn validate(&self) -> Result<Vec<(&'static str, &T)>> {
        let mut count = 0;
        for file in self.files {
            count += file.parse::<toml::Table>()?.len();
        }
        ensure!(count == self.tables().len(), "a table's name is not quoted");
        let mut all = Vec::new();
        for table in self.tables() {
            let name = table.name;
            toml::from_str::<T>(table.body).with_context(|| format!("[{name}]"))?;
            for row in rows(name) {
                let found = self.find(&row).map(|found| found.name);
                ensure!(found == Some(name), "{row:?} has two tables");
            }
            all.extend(table.parse().map(|entry| (name, entry)));
        }
        Ok(all)
    }
}

/// Every row of words that a table's name stands for.
pub(crate) fn rows(name: &str) -> Vec<Vec<&str>> {
    name.split(' ').fold(vec![Vec::new()], |rows, spellings| {
        let longer = |row| spellings.split('|').map(move |word| [row, &[word][..]].concat());
        rows.iter().map(Vec::as_slice).flat_map(longer).collect()
    })
}
