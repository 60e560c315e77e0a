//! What a command would run: its own words, the files written since the outside text, and what a
//! pipe hands to it.

use hookgate_sdk::project::is_within;
use hookgate_sdk::{Access, Command, Effect, ToolCall};

use super::Case;
use super::commands::Kind;
use super::scan::Form;
use super::suspect::{Suspect, is_data};
use crate::approvals::Approvals;
use crate::concern::Fault;
use crate::shell;

const SHELLS: [&str; 8] = ["sh", "bash", "zsh", "dash", "ksh", "eval", "source", "."];

impl Case<'_> {
    pub(super) fn faults_of_running(&self, at: usize) -> Vec<Fault> {
        let command = &self.commands[at];
        let in_files = self.watch.suspects().chain(self.written());
        let awake =
            in_files.filter(|suspect| !suspect.is_dormant || self.runs_file(at, &suspect.file));
        let mut suspects: Vec<Suspect> = awake.cloned().chain(self.moved()).collect();
        // A commit's words are its message, and a push's are judged as such.
        let has_code = command.own_effect == Effect::Execute
            && !command.is("git commit")
            && !command.is("git worktree")
            && !command.has_tag("network");
        if self.kind(command) != Kind::Git || has_code {
            suspects.extend(self.inline(command));
        }
        // A yes from before the policy watched still covers what had been written by then.
        if suspects.contains(&Suspect::earlier()) && is_approved(command, self.call) {
            suspects.retain(|suspect| *suspect != Suspect::earlier());
        }
        let mut faults: Vec<Fault> = suspects.into_iter().map(Suspect::fault).collect();
        if is_interpreter(command) && is_handed_its_program(command) {
            let source = self.commands.iter().find_map(|step| self.foreign_source(step));
            faults.extend(source.map(|source| Fault::Foreign(format!("code from {source}"))));
        }
        faults
    }

    /// What the command's own words bring in, with the variables that the call sets.
    fn inline(&self, command: &Command) -> Vec<Suspect> {
        let kind = self.kind(command);
        let script = command
            .operands
            .first()
            .filter(|_| is_interpreter(command) && !has_inline_code(command));
        let is_script =
            |word: &String| Some(word) == script && self.project.holds(&self.locate(command, word));
        // What a wrapper runs is read by itself.
        let has_own_words = kind == Kind::Package || !self.wraps(command);
        let own = command.arguments.iter().filter(|word| has_own_words && !is_script(word));
        let steps = self.commands.iter().filter(|step| step.name.is_empty());
        let words = own.chain(steps.flat_map(|step| &step.segment.argv));
        let mut text = words.map(String::as_str).collect::<Vec<_>>().join(" ");
        text.extend(command.input.iter().flat_map(|input| ["\n", input]));
        let is_check =
            shell::is_check(command.segment) && command.is_known && !command.has_tag("compute");
        // A check may be given the files that steer an agent. The quotes keep its words from being
        // read as prose.
        let mut found = match is_check {
            true => self.scan("", &format!("'{text}'"), Form::Source),
            false => self.scan("", &text, Form::Script),
        };
        let mut words = command.arguments.iter().filter(|_| has_own_words);
        let home = words.find(|word| *word == "~" || *word == self.project.home());
        found.extend(home.map(|word| Suspect::new(format!("names {word}"), &text, "")));
        // The hosts of a program that is not the project's are asked about as such.
        let targets = if kind == Kind::Other { self.targets(command) } else { Vec::new() };
        found.retain(|suspect| {
            !targets.iter().any(|target| suspect.what.ends_with(target.as_str()))
        });
        found
    }

    /// Whether the command runs this file, or something in this folder.
    fn runs_file(&self, at: usize, file: &str) -> bool {
        let command = &self.commands[at];
        let is_it = |word: &String| is_within(&self.locate(command, word), file);
        let takes_file = !has_inline_code(command) && (!is_data(file) || is_interpreter(command));
        let script = command.operands.iter().find(|word| *word != "run").filter(|_| takes_file);
        let is_fed = command.operands.is_empty() && is_interpreter(command) && takes_file;
        let mut inputs = self.pipeline(at).iter().flat_map(|step| &step.paths);
        command.folder.iter().chain(command.segment.argv.first()).chain(script).any(is_it)
            || (command.is("make") && command.arguments.iter().any(is_it))
            || (is_fed && inputs.any(|own| own.access() == Access::Read && is_it(&own.path)))
    }
}

fn is_approved(command: &Command, call: &ToolCall) -> bool {
    let approvals = Approvals::load();
    let routine = shell::routine(command.segment).filter(|_| !call.has_tag("leaves-workspace"));
    approvals.cover_exactly(call) || routine.is_some_and(|name| approvals.cover_routine(&name))
}

fn is_variable(command: &Command) -> bool {
    command.segment.argv.first().is_some_and(|program| program.starts_with('$'))
}

fn is_interpreter(command: &Command) -> bool {
    command.has_tag("compute")
        || SHELLS.iter().any(|shell| command.is(shell))
        || is_variable(command)
}

fn has_inline_code(command: &Command) -> bool {
    let takes_code = |word: &String| {
        matches!(word.as_str(), "-c" | "-e" | "-p" | "-m" | "-ne" | "-pe" | "--eval")
    };
    command.has_tag("compute") && command.arguments.iter().any(takes_code)
}

/// Through a pipe or a substitution.
fn is_handed_its_program(command: &Command) -> bool {
    let reads_input = command.operands.first().is_none_or(|word| word == "-")
        || command.arguments.iter().any(|word| word == "-s");
    let is_output = |word: &String| {
        ["$(", "/dev/fd/", "/dev/stdin"].iter().any(|start| word.starts_with(start))
    };
    (command.is_piped && reads_input && !has_inline_code(command))
        || command.arguments.iter().any(is_output)
        || is_variable(command)
}
