//! Puts a document to the guards, as a message or as a context file.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::config::Config;
use crate::decision::{Action, Decision, Mode};
use crate::event::{Event, Hook};
use crate::generation::{Generation, Guard};
use crate::home::Home;
use crate::outcome::Finding;
use crate::pipeline::{self, HostStatus};
use crate::runtime::Runtime;
use crate::store::Store;

pub struct Checker {
    pub hook: Hook,
    /// None of its guards may rewrite, so each sees the document as it is on the disk.
    generation: Generation,
    /// The guards that the user asked for. Empty means all.
    named: Vec<String>,
    store: Store,
}

impl Checker {
    pub fn new(home: &Home, hook: Hook, named: Vec<String>) -> Result<Checker> {
        let mut config = Config::of(home)?;
        config.focus_on(if hook == Hook::ContextFile { "safety" } else { "claims" });
        let loaded = Runtime::scratch(config)?.generation();
        let able = loaded.guards.iter().filter(|guard| guard.hooks.contains(&hook));
        let able = Vec::from_iter(able.map(|guard| guard.name.as_str()));
        for name in &named {
            ensure!(
                able.contains(&&**name),
                "`{name}` does not check these; {} do",
                able.join(", ")
            );
        }
        let generation = with_modes(&loaded, |guard| {
            let is_wanted = named.is_empty() || named.contains(&guard.name);
            let mode = guard.mode_for(&Event::new(hook));
            if is_wanted && mode == Mode::Off && guard.hooks.contains(&hook) {
                eprintln!("hookgate: {} is off in your config, so it checks nothing", guard.name);
            }
            if is_wanted { mode.min(Mode::Annotate) } else { Mode::Off }
        })?;
        Ok(Checker { hook, generation, named, store: Store::in_memory() })
    }

    /// The findings that count, and the guards that would rewrite the text. What such a guard
    /// reports, as in "A secret was removed", is not true of a file, so it counts only on request.
    pub fn check(&self, path: &Path, text: &str) -> Result<(Vec<Finding>, Vec<String>)> {
        let Decision { outcome, steps, .. } = self.decide(&self.generation, path, text)?;
        let (mut findings, mut rewriters) = (outcome.findings, Vec::new());
        findings.iter_mut().for_each(|finding| finding.would = None);
        // The scanner's rewrite is a fence, and its findings are the point of `--context`.
        if self.hook == Hook::MessageSending && self.named.is_empty() {
            for step in steps.into_iter().filter(|step| step.would == Some(Action::Rewrite)) {
                let left = self.left_after_rewrite(&step.plugin, path, text)?;
                findings.retain(|finding| {
                    finding.plugin != step.plugin || left.iter().any(|it| it.rule == finding.rule)
                });
                rewriters.push(step.plugin);
            }
        }
        Ok((findings, rewriters))
    }

    pub fn findings(&self, path: &Path, text: &str) -> Result<Vec<Finding>> {
        Ok(self.decide(&self.generation, path, text)?.outcome.findings)
    }

    /// What the guard `name` still finds in the text that it has rewritten.
    fn left_after_rewrite(&self, name: &str, path: &Path, text: &str) -> Result<Vec<Finding>> {
        let only_it = |guard: &Guard| if guard.name == name { Mode::Enforce } else { Mode::Off };
        let alone = with_modes(&self.generation, only_it)?;
        let outcome = self.decide(&alone, path, text)?.outcome;
        let sent = outcome.text.as_deref().unwrap_or(text);
        let body = outcome.footer.and_then(|footer| sent.strip_suffix(&footer)).unwrap_or(sent);
        Ok(self.decide(&alone, path, body)?.outcome.findings)
    }

    /// Fails unless every guard that is on has checked the text.
    fn decide(&self, generation: &Generation, path: &Path, text: &str) -> Result<Decision> {
        let mut event = Event::new(self.hook);
        event.text = Some(text.into());
        let name = path.file_name().filter(|_| self.hook == Hook::ContextFile);
        event.name = name.map(|name| name.to_string_lossy().into());
        let decision =
            pipeline::decide(generation, &self.store, &HostStatus::default(), event, None);
        let Decision { outcome, steps, .. } = &decision;
        let path = path.display();
        if let Some(failure) = outcome.findings.iter().find(|it| it.rule == Finding::PLUGIN_ERROR) {
            bail!("{path} was not checked by {}: {}", failure.plugin, failure.message);
        }
        let cause = outcome.error.as_deref().unwrap_or("every guard for it is off");
        ensure!(!steps.is_empty(), "{path} was not checked: {cause}");
        Ok(decision)
    }
}

fn with_modes(generation: &Generation, mode: impl Fn(&Guard) -> Mode) -> Result<Generation> {
    let mut manifest = generation.manifest.clone();
    for guard in &mut manifest.guards {
        guard.policy.mode = Some(mode(guard));
        guard.policy.overrides.clear();
    }
    Generation::new(manifest, &generation.sandbox, None)
}
