//! Looks a tool up, and describes its calls.
//!
//! A call is described by layers of [`ToolEntry`]: the agent's built-in entry, then the config's
//! globs from the least to the most specific, then the config's entry with the exact name.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use globset::{Glob, GlobMatcher};
use serde_json::Value;

use crate::entry::ToolEntry;
use crate::environment::Environment;
use crate::facts::{CallFacts, SeenValue};
use crate::paths::Workspace;
use crate::program::Programs;
use crate::protection::Protection;
use crate::shell::Scope;
use crate::{call, contacts, guess, losses, mcp, shell, tags, values};

/// How many tools that only call another tool are unwrapped.
const MAX_WRAPPERS: usize = 4;
/// Longer than any model provider lets a tool's name be.
const MAX_NAME_BYTES: usize = 256;

/// The built-in tools of every agent, and the config's `[tools.*]` on top of them.
pub struct Catalogue {
    globs: Vec<(GlobMatcher, ToolEntry)>,
    named: BTreeMap<String, ToolEntry>,
    programs: Programs,
    environment: Environment,
    protected_files: OnceLock<Vec<PathBuf>>,
}

impl Catalogue {
    /// `entries` are the config's, by a tool's name or a glob.
    pub fn new(
        entries: &BTreeMap<String, ToolEntry>,
        environment: Environment,
    ) -> Result<Catalogue> {
        let mut globs = Vec::new();
        let mut named = BTreeMap::new();
        for (name, entry) in entries {
            entry.check().with_context(|| format!("in [tools.{name:?}]"))?;
            if name.contains(['*', '?', '[', '{']) {
                let glob = Glob::new(name).with_context(|| format!("in [tools.{name:?}]"))?;
                globs.push((glob.compile_matcher(), entry.clone()));
            } else {
                named.insert(name.clone(), entry.clone());
            }
        }
        globs.sort_by_key(|(glob, _)| glob.glob().glob().replace(['*', '?'], "").len());
        let programs = Programs::new(environment.agents.iter().map(|agent| agent.programs));
        Ok(Catalogue { globs, named, programs, environment, protected_files: OnceLock::new() })
    }

    /// What this call does. `cwd` is the workspace.
    pub fn describe(&self, agent: &str, tool: &str, args: &Value, cwd: Option<&str>) -> CallFacts {
        let mut tool = tool;
        let mut args = args;
        let mut entry = self.entry(agent, tool, args);
        for _ in 0..MAX_WRAPPERS {
            let Some(inner) = entry.wrapped_call(args) else { break };
            (tool, args) = inner;
            entry = self.entry(agent, tool, args);
        }
        if self.layers(agent, tool).all(|layer| layer.effect.is_none() && !layer.gives_an_effect())
            && tool.len() <= MAX_NAME_BYTES
            && let Some(mut guessed) = guess::entry(tool, args)
        {
            guessed.apply(&entry, args);
            entry = guessed;
        }
        // A folder from the config stays as it is.
        let usual = self.built_in(agent, tool).and_then(|entry| entry.plan_folder.as_ref());
        if usual.is_some() && usual == entry.plan_folder.as_ref() {
            entry.plan_folder = (self.environment.plan_folder)(agent, cwd).or(entry.plan_folder);
        }
        let scope = Scope {
            workspace: Workspace::new(cwd, self.environment.home.as_deref()),
            programs: &self.programs,
            protection: Protection {
                environment: &self.environment,
                resolved: &self.protected_files,
            },
        };
        let mut facts = call::describe(tool, &entry, args, &scope);
        if scope.protection.is_changed_by(&facts) {
            facts.tag("hookgate");
        }
        facts
    }

    /// The typed values in a call's result.
    pub fn result_values(&self, agent: &str, call: &CallFacts, text: &str) -> Vec<SeenValue> {
        let entry = self.entry(agent, &call.tool, &Value::Null);
        let mut seen = values::in_text(text);
        if let (Some(format), Some(fields)) = (&entry.result_format, &entry.trusted_fields) {
            seen.extend(values::in_fields(text, format, fields));
        }
        seen.extend(contacts::in_result(call, text));
        seen
    }

    /// Whether the catalogue says what this tool does.
    pub fn knows(&self, agent: &str, tool: &str) -> bool {
        self.layers(agent, tool).any(ToolEntry::gives_an_effect)
    }

    /// The tool's effect in a few words, for a list.
    pub fn summary(&self, agent: &str, tool: &str) -> String {
        let entry = self.entry(agent, tool, &Value::Null);
        let varies = |layer: &ToolEntry| !layer.actions.is_empty() || layer.wraps.is_some();
        let effect = match entry.effect.unwrap_or_default() {
            _ if entry.command.is_some() => return "by its command".into(),
            _ if self.layers(agent, tool).any(varies) => "by its arguments",
            _ if entry.intent.as_deref() == Some("fetch") => "fetch",
            _ if entry.effect.is_none() && guess::entry(tool, &Value::Null).is_some() => {
                "read (guessed)"
            }
            effect => effect.as_str(),
        };
        format!("{effect}{}", if entry.external.unwrap_or(true) { ", external" } else { "" })
    }

    /// Every tag that a call can have.
    pub fn tags(&self) -> Vec<String> {
        let given = self.configured().flat_map(|(_, entry)| entry.all_tags());
        tags::OF_CALLS.split(' ').chain(given).map(Into::into).collect()
    }

    /// Each agent's own tools, and those of the config. A `*` stands for any text.
    pub fn tool_names(&self) -> Vec<String> {
        let agents = self.environment.agents.iter().flat_map(|agent| agent.tools.spellings());
        let configured = self.configured().map(|(name, _)| name.into());
        agents.map(Into::into).chain(configured).collect()
    }

    /// Parses all the built-in data, the agents' included, and names the first mistake in it.
    pub fn validate(&self) -> Result<()> {
        losses::validate()?;
        let mut used = self.programs.validate()?;
        used.extend(shell::all_tags());
        let agents = self.environment.agents.iter().map(|agent| agent.tools);
        for tables in agents.chain([&mcp::SERVERS]) {
            for (name, entry) in tables.validate()? {
                entry.check().with_context(|| format!("[{name}]"))?;
                ensure!(entry.gives_an_effect(), "{name} has no effect");
                used.extend(entry.all_tags());
            }
        }
        for tag in used {
            let lists = [tags::OF_CALLS, tags::OF_SEGMENTS];
            let is_listed = lists.iter().any(|list| tags::is_listed(list, tag));
            ensure!(is_listed, "the tag `{tag}` is not listed in tags.rs");
        }
        Ok(())
    }

    fn configured(&self) -> impl Iterator<Item = (&str, &ToolEntry)> {
        let globs = self.globs.iter().map(|(glob, entry)| (glob.glob().glob(), entry));
        self.named.iter().map(|(name, entry)| (name.as_str(), entry)).chain(globs)
    }

    fn built_in(&self, agent: &str, tool: &str) -> Option<&'static ToolEntry> {
        if tool.len() > MAX_NAME_BYTES {
            return None;
        }
        let agents = &self.environment.agents;
        let agent = agents.iter().find(|known| known.name == agent).or(agents.first());
        agent.and_then(|agent| agent.tools.get(&[tool])).or_else(|| mcp::entry(tool))
    }

    fn layers<'a>(&'a self, agent: &str, tool: &'a str) -> impl Iterator<Item = &'a ToolEntry> {
        let globs = self.globs.iter().filter(move |(glob, _)| glob.is_match(tool));
        let built_in: Option<&ToolEntry> = self.built_in(agent, tool);
        built_in.into_iter().chain(globs.map(|(_, entry)| entry)).chain(self.named.get(tool))
    }

    /// All layers as one entry, with the variants that these arguments select.
    fn entry(&self, agent: &str, tool: &str, args: &Value) -> ToolEntry {
        // A built-in tool is external only if its entry says so. Any other is external by default.
        let external = self.built_in(agent, tool).map(|_| false);
        let mut entry = ToolEntry { external, ..ToolEntry::default() };
        for layer in self.layers(agent, tool) {
            entry.apply(layer, args);
        }
        entry
    }
}
