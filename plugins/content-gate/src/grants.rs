//! Grants: permissions in the config, for unattended runs.

use hookgate_sdk::{PathUse, Role, Segment, ToolCall, context, serde_json};
use serde::{Deserialize, Serialize};

use crate::concern::Concern;
use crate::{glob, path_patterns};

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Grant {
    trigger: Option<String>,
    job: Option<String>,
    tool: String,
    recipients: Vec<String>,
    pub hosts: Vec<String>,
    /// Shell commands, by their first words.
    commands: Vec<String>,
    paths: Vec<String>,
}

impl Grant {
    pub fn validate(&self) -> Result<(), String> {
        if self.tool.is_empty() {
            Err("a grant needs a `tool`".into())
        } else if self.trigger.is_none() && self.job.is_none() {
            Err(format!("the grant for `{}` needs a `trigger` or a `job`", self.tool))
        } else if self.commands.iter().chain(&self.paths).any(|item| item.trim().is_empty()) {
            Err(format!("the grant for `{}` has an empty command or path", self.tool))
        } else {
            path_patterns::check(&self.paths)
                .map_err(|fault| format!("in the grant for `{}`, {fault}", self.tool))
        }
    }

    fn applies(&self, call: &ToolCall) -> bool {
        let fits = |wanted: &Option<String>, field| {
            wanted.as_ref().is_none_or(|wanted| {
                context::field(field).is_some_and(|actual| glob::name(wanted, &actual))
            })
        };
        glob::name(&self.tool, &call.tool)
            && fits(&self.trigger, "trigger")
            && fits(&self.job, "job")
            && context::role() != Role::Other
    }
}

/// The grants that apply to one call.
pub struct Granted<'a>(Vec<&'a Grant>);

impl<'a> Granted<'a> {
    pub fn find(grants: &'a [Grant], call: &ToolCall) -> Self {
        Granted(grants.iter().filter(|grant| grant.applies(call)).collect())
    }

    pub fn applies(&self) -> bool {
        !self.0.is_empty()
    }

    pub fn covers_value(&self, kind: &str, value: &str) -> bool {
        let mut recipients = self.0.iter().flat_map(|grant| &grant.recipients);
        match kind {
            "url" => self.covers_host(glob::host_of(value)),
            _ if !self.applies() => false,
            _ => {
                let channel = context::args()["channel"].as_str().map(String::from);
                let qualified = channel.map(|channel| format!("{channel}:{value}"));
                let spellings = || [value].into_iter().chain(qualified.as_deref());
                recipients.any(|pattern| spellings().any(|value| glob::recipient(pattern, value)))
            }
        }
    }

    pub fn covers_host(&self, host: &str) -> bool {
        self.0.iter().flat_map(|grant| &grant.hosts).any(|pattern| glob::host(pattern, host))
    }

    pub fn covers_command(&self, segment: &Segment) -> bool {
        self.0.iter().flat_map(|grant| &grant.commands).any(|command| {
            let mut argv = segment.argv.iter();
            *command == segment.argv.join(" ")
                || command
                    .split_whitespace()
                    .all(|word| argv.next().is_some_and(|given| given == word))
        })
    }

    pub fn covers_file(&self, file: &PathUse) -> bool {
        self.0.iter().any(|grant| path_patterns::permit(&grant.paths, file))
    }
}

/// The narrowest grant that would clear these concerns, as a TOML table, if any grant can.
pub fn proposal(call: &ToolCall, concerns: &[Concern]) -> Option<String> {
    const RECIPIENTS: usize = 0;
    const HOSTS: usize = 1;
    const COMMANDS: usize = 2;
    const PATHS: usize = 3;
    let mut lists = ["recipients", "hosts", "commands", "paths"].map(|name| (name, Vec::new()));
    for concern in concerns {
        let (list, value) = match concern {
            Concern::Value(control) if control.kind == "secret" => return None,
            Concern::Value(control) if matches!(&*control.kind, "url" | "link") => {
                (HOSTS, glob::host_of(&control.value).into())
            }
            Concern::Value(control) => (RECIPIENTS, control.value.clone()),
            Concern::Host(host) => (HOSTS, host.to_string()),
            Concern::Command(segment) => (COMMANDS, segment.argv.join(" ")),
            // A job's arguments, such as a date, change from run to run.
            Concern::Step(command, _) if command.name.len() > 2 && !command.has_tag("forge") => {
                (COMMANDS, command.name.join(" "))
            }
            Concern::Step(command, _) => (COMMANDS, command.segment.argv.join(" ")),
            Concern::File(file, _) | Concern::Change(file, _) => {
                (PATHS, path_patterns::naming(file)?)
            }
            Concern::Unrequested(_) | Concern::Opaque | Concern::Tool(_) => continue,
            Concern::Strict | Concern::Unparsed => return None,
        };
        // The value may be an attacker's, and must not bring a wildcard into the owner's config.
        if value.contains('*')
            || value.is_empty()
            || (list == HOSTS && !glob::is_host_pattern(&value))
        {
            return None;
        }
        if !lists[list].1.contains(&value) {
            lists[list].1.push(value);
        }
    }
    let (scope, name) =
        ["job", "trigger"].iter().find_map(|key| Some((key, context::field(key)?)))?;
    let mut entries =
        vec![format!("{scope} = {}", toml(&name)), format!("tool = {}", toml(&call.tool))];
    let filled = lists.iter().filter(|(_, values)| !values.is_empty());
    entries.extend(filled.map(|(name, values)| format!("{name} = {}", toml(values))));
    Some(format!("{{ {} }}", entries.join(", ")))
}

/// JSON's strings and lists are TOML's too.
fn toml(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("strings are JSON")
}
