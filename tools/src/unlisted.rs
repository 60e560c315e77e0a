//! Finds URLs, addresses and attachments in the arguments that a tool's entry does not list. Tools
//! take more arguments than any catalogue knows, and a missed one would carry data out unchecked.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::arguments::{snake_case, spellings};
use crate::facts::{Access, CallFacts, Effect};
use crate::paths::{self, Folder, MAX_PATH_BYTES, Workspace};
use crate::{ToolEntry, values};

const ARGUMENT: &str = "another argument";

/// Words in the name of an argument that holds a place on the network, or a file.
const REMOTE: &str =
    "url uri href link host hostname domain server endpoint webhook callback proxy";
const FILE: &str = "file filename filepath path attachment upload media image video audio document";
/// The sender's account, and the ids of calendars and messages, only look like recipients.
const NO_RECIPIENTS: [&str; 7] =
    ["from", "account", "accountid", "calendarid", "messageid", "inreplyto", "references"];

pub fn add(
    facts: &mut CallFacts,
    entry: &ToolEntry,
    args: &Value,
    folder: &Folder,
    workspace: &Workspace,
) {
    let is_fetch = facts.intent.as_deref() == Some("fetch");
    let applies = match facts.effect {
        // A fetch whose target was not found must stay so, or a decoy could stand in for it.
        Effect::Send => !is_fetch || !facts.controls.is_empty(),
        // Such a tool may fetch what it is given, as an image generator does.
        Effect::Write => !facts.has_tag("file-edit") && !facts.has_tag("memory"),
        Effect::Read => facts.has_tag("guessed"),
        _ => false,
    };
    let unchecked = entry.unchecked.iter().flatten();
    if !applies || entry.command.is_some() || unchecked.clone().any(|name| name == "*") {
        return;
    }
    let texts = entry.payload.iter().chain(&entry.patch).flatten().chain(unchecked);
    let controls = entry.control.iter().flatten().map(|(name, _)| name);
    let targets = controls.chain(entry.paths.iter().flatten().map(|(name, _)| name));
    let mut search = Search {
        listed_texts: texts.flat_map(|name| spellings(name)).collect(),
        listed_targets: targets.flat_map(|name| spellings(name)).collect(),
        ..Search::default()
    };
    search.visit("", args);

    let Search { mut urls, mut addresses, mut links, files, .. } = search;
    if facts.effect == Effect::Read {
        // A tool that is only thought to read may well fetch a URL that it is given.
        if urls.is_empty() {
            return;
        }
        facts.effect = Effect::Send;
        facts.intent = Some("fetch".into());
        facts.tag("fetch");
    }
    let is_fetch = facts.intent.as_deref() == Some("fetch");
    facts.hosts.extend(urls.iter().filter_map(|url| values::host_of(url)));
    urls = urls.iter().map(|url| values::normalise("url", url)).collect();
    for listed in &facts.controls {
        for found in [&mut urls, &mut addresses, &mut links] {
            found.remove(&listed.value);
        }
    }
    if !urls.is_empty() || !addresses.is_empty() {
        facts.tag("unlisted-target");
    }
    if !addresses.is_empty() {
        facts.tags.retain(|tag| tag != "reply");
    }
    facts.controls.extend(values::bounded(ARGUMENT, "url", urls));
    facts.controls.extend(values::bounded(ARGUMENT, "email", addresses));
    if facts.effect == Effect::Send {
        facts.controls.extend(values::bounded(ARGUMENT, "link", links));
    }
    // Any word can be read as a file in the workspace, so only those outside it are stated. A
    // fetch's paths are the site's.
    if facts.effect == Effect::Send && !is_fetch {
        let mut named = CallFacts::default();
        files.iter().for_each(|file| workspace.touch(&mut named, folder, file, Access::Read));
        facts.paths.extend(named.paths.into_iter().filter(|used| !used.in_workspace));
    }
}

#[derive(Default)]
struct Search {
    /// Arguments that the entry covers with all that they hold.
    listed_texts: Vec<String>,
    /// Arguments of which it covers the strings, but not the fields of a record.
    listed_targets: Vec<String>,
    /// Values that are a URL, which the tool may contact.
    urls: BTreeSet<String>,
    addresses: BTreeSet<String>,
    /// Links within other text.
    links: BTreeSet<String>,
    files: BTreeSet<String>,
}

impl Search {
    /// `argument` is the dotted path to `value`.
    fn visit(&mut self, argument: &str, value: &Value) {
        let is_among = |listed: &[String]| listed.iter().any(|name| name == argument);
        match value {
            _ if is_among(&self.listed_texts) => {}
            Value::Array(items) => items.iter().for_each(|item| self.visit(argument, item)),
            Value::Object(record) => {
                let outer = &argument[..argument.floor_char_boundary(MAX_PATH_BYTES)];
                let dot = if outer.is_empty() { "" } else { "." };
                for (key, item) in record {
                    self.read("", key);
                    self.visit(&format!("{outer}{dot}{key}"), item);
                }
            }
            Value::String(_) if is_among(&self.listed_targets) => {}
            // Some tools take their records as JSON text.
            Value::String(text) => match serde_json::from_str(text) {
                Ok(inner @ (Value::Array(_) | Value::Object(_))) => self.visit(argument, &inner),
                _ => self.read(argument, text.trim()),
            },
            _ => {}
        }
    }

    fn read(&mut self, argument: &str, text: &str) {
        let name = snake_case(
            &argument[argument.ceil_char_boundary(argument.len().saturating_sub(100))..],
        );
        let has = |name: &str, list: &str| {
            let mut words = name.split(['_', '-', '.']).map(|word| word.trim_end_matches('s'));
            words.any(|word| list.split(' ').any(|listed| listed == word))
        };
        let (outer, key) = name.rsplit_once('.').unwrap_or(("", &name));
        let names_remote = has(key, REMOTE);
        let names_file = has(key, FILE) || (has(outer, FILE) && has(key, "src source"));
        let is_word = !text.contains(char::is_whitespace);
        if !name.split('.').any(|part| NO_RECIPIENTS.contains(&&*part.replace('_', ""))) {
            self.addresses.extend(values::addresses(text));
        }
        if values::is_remote(text) && (is_word || names_remote || names_file) {
            self.urls.insert(text.into());
        } else if let Some(file) = paths::of_file_url(text) {
            self.files.insert(file);
        } else if names_remote && is_word && is_dotted_host(text) {
            self.urls.insert(text.into());
        } else if !values::is_inline_data(text) {
            // A bare name, as in "we use socket.io", is no URL.
            self.links.extend(values::links_in(text).filter(|link| link.contains(['/', '?'])));
            if names_file && !text.contains('\n') || is_word && is_path(text) {
                // Longer text with no dot is a file's content in base64.
                let is_name =
                    |file: &&str| file.len() <= MAX_PATH_BYTES || is_word && file.contains('.');
                self.files.extend(text.split(',').map(str::trim).filter(is_name).map(String::from));
            }
        }
    }
}

/// `a.example:8080/x`, but not the `collection://7` that only its own server understands.
fn is_dotted_host(text: &str) -> bool {
    values::host_of(text).is_some_and(|host| host.contains(['.', ':'])) && text.contains(['.', '['])
}

/// `/etc/hosts` or `../a`, but not the chat command `/close`.
fn is_path(text: &str) -> bool {
    text.trim_start_matches('/').contains('/')
        && (text.starts_with(['/', '~']) || text.contains("../"))
}
