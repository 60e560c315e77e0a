//! The Kubernetes context and namespace in which a command acts, from its options and the files that
//! `kubectl` would read. Nothing is run.

#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::{Yaml, YamlLoader};

use crate::{CallFacts, Command, Effect};

/// Programs that find their cluster as `kubectl` does.
const CLIENTS: [&str; 10] = [
    "kubectl",
    "oc",
    "kubecolor",
    "helm",
    "helmfile",
    "flux",
    "istioctl",
    "skaffold",
    "stern",
    "k9s",
];
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_DEPTH: usize = 32;

/// Where a command acts. None is a value that the files and the command do not show.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Kubernetes {
    /// The name of the context.
    pub context: Option<String>,
    /// The namespace; `*` for all of them.
    pub namespace: Option<String>,
}

/// The user's kubeconfig files, and what a call's earlier commands have switched.
pub struct Kubeconfig {
    /// The value of `KUBECONFIG`.
    variable: Variable,
    home: Option<PathBuf>,
    files: HashMap<PathBuf, Yaml>,
    switched_context: Option<Option<String>>,
    switched_namespace: Option<Option<String>>,
}

#[derive(Clone)]
enum Variable {
    Unset,
    Paths(String),
    Unknown,
}

impl Kubeconfig {
    /// `variable` is the value of `KUBECONFIG`.
    pub fn new(variable: Option<String>, home: Option<PathBuf>) -> Self {
        Kubeconfig {
            variable: variable.filter(|it| !it.is_empty()).map_or(Variable::Unset, Variable::Paths),
            home,
            files: HashMap::new(),
            switched_context: None,
            switched_namespace: None,
        }
    }

    /// That of the call's first command that may change a cluster, or else of its first that reads
    /// one, or else the current one.
    pub fn of_call(mut self, call: Option<&CallFacts>) -> Option<Kubernetes> {
        let used = call.into_iter().flat_map(|call| {
            let commands = call.details.commands.iter().zip(self.of_commands(call));
            commands.filter_map(|(command, cluster)| Some((command, cluster?)))
        });
        let rank = |command: &Command| (is_config(command), command.own_effect == Effect::Read);
        if let Some((_, cluster)) = used.min_by_key(|(command, _)| rank(command)) {
            return Some(cluster);
        }
        let current = self.resolve(&Options::default(), self.variable.clone(), None);
        current.context.is_some().then_some(current)
    }

    /// For each of the call's commands, where it acts, if it uses a cluster.
    pub fn of_commands(&mut self, call: &CallFacts) -> Vec<Option<Kubernetes>> {
        if let Some(paths) = &call.details.kubeconfig {
            self.variable = Variable::Paths(paths.clone());
        }
        // By command, the `KUBECONFIG` that was set for it alone, or for its wrapper.
        let mut own: Vec<Option<Variable>> = Vec::new();
        let mut assigned = None;
        let mut clusters = Vec::new();
        for (command, segment) in call.details.commands.iter().zip(&call.segments) {
            let inherited = command.wrapper.and_then(|wrapper| own.get(wrapper)?.clone());
            own.push(assigned.take_if(|_| !command.name.is_empty()).or(inherited));
            let variable = own.last().cloned().flatten().unwrap_or(self.variable.clone());
            let program = command.name.first().map_or("", String::as_str);
            let options = Options::of(&segment.argv, command);
            let folder = command.folder.as_deref().map(Path::new);
            let is_client = CLIENTS.contains(&program);
            clusters.push(is_client.then(|| self.resolve(&options, variable.clone(), folder)));
            match program {
                // An assignment is a step of its own. One without a program does not show its value.
                "" => match segment.argv.first().and_then(|it| it.strip_prefix("KUBECONFIG=")) {
                    Some("") => self.variable = Variable::Unknown,
                    Some(paths) => assigned = Some(Variable::Paths(paths.into())),
                    None => {}
                },
                "export" => self.variable = variable,
                _ => self.note_switch(command, options),
            }
        }
        clusters
    }

    /// Follows a command that changes the current context or namespace for those after it.
    fn note_switch(&mut self, command: &Command, options: Options) {
        let words = command.name.iter().chain(&command.operands).map(String::as_str);
        // `-` is the one before, which only the program knows.
        let name = |word: &str| known(word, command).filter(|name| name != "-");
        match Vec::from_iter(words)[..] {
            ["kubectx", context] | ["kubectl" | "oc", "config", "use-context" | "use", context] => {
                self.switched_context = Some(name(context));
                self.switched_namespace = None;
            }
            ["kubens", namespace] | ["oc", "project", namespace] => {
                self.switched_namespace = Some(name(namespace));
            }
            ["kubectl" | "oc", "config", "set-context", ..]
                if command.arguments.iter().any(|word| word == "--current") =>
            {
                self.switched_namespace = options.namespace.or(self.switched_namespace.take());
            }
            _ => {}
        }
    }

    /// Among several files, the first that has a value wins.
    fn resolve(
        &mut self,
        given: &Options,
        variable: Variable,
        folder: Option<&Path>,
    ) -> Kubernetes {
        let paths: Vec<PathBuf> = match (&given.file, variable) {
            (Some(file), _) => file.iter().filter_map(|file| self.locate(file, folder)).collect(),
            (None, Variable::Paths(paths)) => {
                paths.split(':').filter_map(|file| self.locate(file, folder)).collect()
            }
            (None, Variable::Unset) => Vec::from_iter(self.locate("~/.kube/config", None)),
            (None, Variable::Unknown) => Vec::new(),
        };
        for path in &paths {
            self.files.entry(path.clone()).or_insert_with(|| read(path).unwrap_or(Yaml::Null));
        }
        let files = || paths.iter().map(|path| &self.files[path]);
        let current = || files().find_map(|file| scalar(&file["current-context"]));
        let context = given.context.clone().or(self.switched_context.clone());
        let context = context.unwrap_or_else(current);
        let of_context = || {
            let mut entries = files().filter_map(|file| file["contexts"].as_vec()).flatten();
            let entry = entries.find(|it| context.is_some() && scalar(&it["name"]) == context)?;
            scalar(&entry["context"]["namespace"]).or(Some("default".into()))
        };
        let switched = self.switched_namespace.clone().filter(|_| given.context.is_none());
        let namespace = given.namespace.clone().or(switched).unwrap_or_else(of_context);
        Kubernetes { context: context.filter(|_| !given.has_other_cluster), namespace }
    }

    fn locate(&self, file: &str, folder: Option<&Path>) -> Option<PathBuf> {
        match file.strip_prefix("~/") {
            Some(rest) => Some(self.home.as_ref()?.join(rest)),
            None => Some(folder.unwrap_or(Path::new("")).join(file)).filter(|it| it.has_root()),
        }
    }
}

/// What a command's options say. `Some(None)` is an option whose value is not known.
#[derive(Default)]
struct Options {
    context: Option<Option<String>>,
    namespace: Option<Option<String>>,
    file: Option<Option<String>>,
    /// It names a cluster itself, so the context's name says nothing of where it acts.
    has_other_cluster: bool,
}

impl Options {
    fn of(argv: &[String], command: &Command) -> Options {
        let mut options = Options::default();
        let mut words = argv.iter().skip(1).take_while(|word| *word != "--");
        while let Some(word) = words.next() {
            let (name, attached) = match (word.split_once('='), word.strip_prefix("-n")) {
                (Some((name, value)), _) => (name, Some(value)),
                (None, Some(value)) if !value.is_empty() => ("-n", Some(value)),
                _ => (word.as_str(), None),
            };
            let mut value = || match attached {
                Some(value) => known(word, command).map(|_| value.to_owned()),
                None => known(words.next()?, command),
            };
            match name {
                "--context" | "--kube-context" => options.context = Some(value()),
                "--kubeconfig" => options.file = Some(value()),
                "-n" | "--namespace" => options.namespace = Some(value()),
                "-A" | "--all-namespaces" if attached != Some("false") => {
                    options.namespace = Some(Some("*".into()));
                }
                "-s" | "--server" | "--cluster" | "--kube-apiserver" => {
                    options.has_other_cluster = true;
                }
                _ => {}
            }
        }
        options
    }
}

fn known(word: &str, command: &Command) -> Option<String> {
    (!command.unknown_words.iter().any(|unknown| unknown == word)).then(|| word.into())
}

/// Whether it works on the files alone.
fn is_config(command: &Command) -> bool {
    command.name.get(1).is_some_and(|word| word == "config")
}

fn scalar(value: &Yaml) -> Option<String> {
    let number = || value.as_i64().map(|number| number.to_string());
    value.as_str().map(String::from).or_else(number).filter(|text| !text.is_empty())
}

fn read(path: &Path) -> Option<Yaml> {
    // A pipe in a file's place would block.
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_FILE_BYTES)?;
    let bytes = fs::read(path).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let text = text.trim_start_matches('\u{feff}');
    // The model can name any file, and the loader copies each alias and recurses at each level.
    let (mut parser, mut depth) = (Parser::new_from_str(text), 0);
    loop {
        match parser.next_token().ok()?.0 {
            Event::SequenceStart(..) | Event::MappingStart(..) if depth < MAX_DEPTH => depth += 1,
            Event::SequenceStart(..) | Event::MappingStart(..) | Event::Alias(_) => return None,
            Event::SequenceEnd | Event::MappingEnd => depth -= 1,
            Event::StreamEnd => return YamlLoader::load_from_str(text).ok()?.into_iter().next(),
            _ => {}
        }
    }
}
