//! The piece of a call that a rule's conditions must all hold for: one command, and in it one file,
//! host or recipient at a time.

use hookgate_sdk::{Access, Command, PathUse};

use crate::field::Field;
use crate::forms;
use crate::rule::Rule;
use crate::subject::Subject;

/// One command of a shell call, or else the whole event.
#[derive(Clone, Copy)]
pub struct Part<'s> {
    pub subject: &'s Subject<'s>,
    pub command: Option<usize>,
}

/// One thing that a part acts on, as the values of its fields. `None` is a value that is not known.
pub type Target = Vec<(Field, Option<String>)>;

/// The kinds of target. Conditions on fields of one kind must hold for the same target.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    File,
    ReadFile,
    WrittenFile,
    /// Each value of the rule's n-th field is a target by itself.
    Value(usize),
    /// The part itself, with all of its other fields.
    Whole,
}

impl Kind {
    /// The kinds that a rule reads.
    pub fn all(rule: &Rule) -> Vec<Kind> {
        let mut kinds = Vec::new();
        for field in rule.fields() {
            let kind = Kind::of(field, rule);
            if !kinds.contains(&kind) {
                kinds.push(kind);
            }
        }
        kinds
    }

    pub fn of(field: &Field, rule: &Rule) -> Kind {
        match field {
            Field::ReadPath => Kind::ReadFile,
            Field::WrittenPath | Field::AddedText => Kind::WrittenFile,
            // Beside a field that says which files are meant, `path` is about those.
            Field::Path if rule.reads(&Field::AddedText) || rule.reads(&Field::WrittenPath) => {
                Kind::WrittenFile
            }
            Field::Path if rule.reads(&Field::ReadPath) => Kind::ReadFile,
            Field::Path => Kind::File,
            Field::Host
            | Field::Control
            | Field::Argument(_)
            | Field::Branch
            | Field::PushBranch => {
                Kind::Value(rule.fields().position(|own| own == field).unwrap_or_default())
            }
            _ => Kind::Whole,
        }
    }
}

impl<'s> Part<'s> {
    /// The parts that the rule looks at.
    pub fn all(subject: &'s Subject<'s>, rule: &Rule) -> Vec<Part<'s>> {
        let part = |command| Part { subject, command };
        if !rule.fields().any(Field::is_per_command) || subject.commands().is_empty() {
            return vec![part(None)];
        }
        // A lone pattern reads every command of a call that has the tag.
        let is_lone = rule.fields().eq([&Field::Command]) && rule.pattern.is_some();
        let mut chosen = if is_lone { Vec::new() } else { part(None).commands_about(rule) };
        if chosen.is_empty() {
            chosen.extend(0..subject.commands().len());
        }
        chosen.into_iter().map(Some).map(part).collect()
    }

    /// The positions of the commands that the rule is about: this one, or those with its tag.
    pub fn commands_about(&self, rule: &Rule) -> Vec<usize> {
        if let Some(own) = self.command {
            return vec![own];
        }
        let segments = self.subject.call.iter().flat_map(|call| call.segments.iter().enumerate());
        let tagged = segments.filter(|(_, it)| rule.tool.iter().any(|tag| it.has_tag(tag)));
        tagged.map(|(at, _)| at).collect()
    }

    pub fn targets(&self, kind: Kind, rule: &Rule) -> Vec<Target> {
        let values = |field: &Field| {
            Vec::from_iter(self.values(field).into_iter().map(|value| (field.clone(), value)))
        };
        let named = |field: Field, file: &PathUse| {
            vec![(Field::Path, Some(file.path.clone())), (field, Some(file.path.clone()))]
        };
        match kind {
            Kind::File => Vec::from_iter(
                self.paths().iter().map(|file| vec![(Field::Path, Some(file.path.clone()))]),
            ),
            Kind::ReadFile => {
                let read = self.paths().iter().filter(|file| self.reads_text_of(file));
                read.map(|file| named(Field::ReadPath, file)).collect()
            }
            Kind::WrittenFile => {
                let added =
                    if rule.reads(&Field::AddedText) { self.subject.added_text() } else { &[] };
                let written = self.paths().iter().filter(|file| file.access() != Access::Read);
                let targets = written.map(|file| {
                    let own = added.iter().filter(|added| added.path == file.path);
                    let texts = own.map(|added| (Field::AddedText, Some(added.text.clone())));
                    named(Field::WrittenPath, file).into_iter().chain(texts).collect()
                });
                targets.collect()
            }
            Kind::Value(at) => {
                rule.fields().nth(at).into_iter().flat_map(values).map(|one| vec![one]).collect()
            }
            Kind::Whole => {
                let mut fields: Vec<&Field> = Vec::new();
                for field in rule.fields().filter(|field| Kind::of(field, rule) == kind) {
                    if !fields.contains(&field) {
                        fields.push(field);
                    }
                }
                vec![fields.into_iter().flat_map(values).collect()]
            }
        }
    }

    fn own(&self) -> Option<&'s Command<'s>> {
        self.subject.commands().get(self.command?)
    }

    fn paths(&self) -> &'s [PathUse] {
        let of_call = self.subject.call.map(|call| &call.paths);
        self.own().map(|own| &own.paths).or(of_call).map_or(&[], Vec::as_slice)
    }

    /// Whether the file's text is read, and not only its name or size, as by `ls`.
    fn reads_text_of(&self, file: &PathUse) -> bool {
        let commands = self.subject.commands();
        let has = |command: &Command| {
            command.paths.iter().any(|own| own.path == file.path && own.access() == Access::Read)
        };
        let only_names = |at: usize, command: &Command| {
            // A wrapper shares the paths of what it runs, and that command speaks for them.
            let is_wrapper = commands.iter().any(|inner| inner.wrapper == Some(at) && has(inner));
            is_wrapper || command.has_tag("names-only") || command.has_tag("reads-no-file")
        };
        let mut users = commands.iter().enumerate().filter(|(_, command)| has(command)).peekable();
        let is_listed_only = users.peek().is_some() && users.all(|(at, it)| only_names(at, it));
        file.access() == Access::Read && !is_listed_only
    }

    /// The values of a field that is not about a file.
    fn values(&self, field: &Field) -> Vec<Option<String>> {
        let subject = self.subject;
        let so_far = self.command.map_or(&[][..], |at| &subject.commands()[..=at]);
        let known: Vec<String> = match (field, subject.call) {
            (Field::Branch, _) => return subject.place().branches(so_far),
            (Field::PushBranch, _) => return subject.place().pushed_branches(so_far),
            (Field::KubeContext, _) => {
                return subject.place().in_cluster(self.own(), |it| &it.context);
            }
            (Field::KubeNamespace, _) => {
                return subject.place().in_cluster(self.own(), |it| &it.namespace);
            }
            (Field::Text, _) => vec![subject.text.into()],
            (Field::Args, _) => subject.arguments(&[]),
            (Field::Argument(names), _) => subject.arguments(names),
            (Field::Command, Some(call)) => {
                let as_written = || call.segments.iter().map(|it| it.argv.join(" ")).collect();
                let mut forms = self.own().map_or_else(as_written, forms::all);
                // A command that could not be parsed must not slip past a rule about commands.
                if self.own().map_or(call.has_tag("unparsed"), |own| own.has_tag("unparsed")) {
                    forms.extend(subject.arguments(&[]));
                }
                forms
            }
            (Field::Tool, Some(call)) => vec![call.tool.clone()],
            (Field::Effect, Some(call)) => vec![call.effect.clone()],
            (Field::Tag, Some(call)) => call.tags.clone(),
            (Field::Host, Some(call)) => self.own().map_or(&call.hosts, |own| &own.hosts).clone(),
            (Field::Control, Some(call)) => {
                let controls = self.own().map_or(&call.controls, |own| &own.controls);
                controls.iter().map(|control| control.value.clone()).collect()
            }
            _ => Vec::new(),
        };
        known.into_iter().map(Some).collect()
    }
}
