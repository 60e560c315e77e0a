//! What a log entry keeps of a decision: no secrets, and no more than its share of the log.

use hookgate_tools::{CallFacts, Control, PathUse, Segment};
use serde::Serialize;
use serde_json::Value;

use crate::decision::{Action, Step};
use crate::event::{Event, Hook, Origin};
use crate::outcome::{Finding, Outcome, Section};
use crate::redact::{self, Field, Known, MASK};
use crate::text;

/// Of a longer text, the log keeps both ends.
const MAX_TEXT_BYTES: usize = 64 << 10;

pub struct Contents {
    pub event: Event,
    pub outcome: Outcome,
    pub call: Option<CallFacts>,
    pub steps: Vec<Step>,
}

impl Contents {
    /// An event alone, with its secrets masked.
    pub fn masked_event(mut event: Event) -> Event {
        redact::mask_fields(event.fields(), Known::default());
        event
    }

    pub fn is_rewritten(&self) -> bool {
        self.steps.iter().any(|step| step.did == Some(Action::Rewrite))
    }

    pub fn mask(&mut self) {
        let mut known = self.call.as_mut().map(take_secrets).unwrap_or_default();
        if self.is_rewritten()
            && let (Some(before), Some(after)) = (&mut self.event.text, &self.outcome.text)
        {
            redact::mask_removed(before, after, &mut known);
        }
        let Contents { event, outcome, call, steps } = self;
        let facts = std::mem::take(&mut outcome.facts).into_iter();
        outcome.facts = facts.map(|(name, fact)| (redact::mask(&name).into(), fact)).collect();
        let mut fields = event.fields();
        fields.extend(outcome.fields().into_iter().chain(steps.fields()));
        fields.extend(call.iter_mut().flat_map(Part::fields));
        redact::mask_fields(fields, known);
    }

    /// Removes whatever could quote a message. Names of tools, arguments, rules and sections stay.
    pub fn drop_text(&mut self) {
        let Contents { event, outcome, call, steps } = self;
        steps.iter_mut().for_each(|step| step.output.clear());
        event.text = None;
        event.reasoning = None;
        for args in outcome.args.iter_mut().chain([&mut event.args]) {
            *args = match args.as_object() {
                Some(args) => args.keys().map(|name| (name.clone(), Value::Null)).collect(),
                None => Value::Null,
            };
        }
        outcome.model_notes.clear();
        outcome.text = None;
        outcome.reason = None;
        outcome.footer = None;
        outcome.resume = None;
        match (&mut outcome.error, event.hook) {
            (Some(error), Hook::Command) => {
                *error = "not a command of hookgate or its guards".into()
            }
            // What follows a field's name may quote its value.
            (Some(error), _) => error.truncate(error.find(':').unwrap_or(error.len())),
            (None, _) => {}
        }
        outcome.sections.iter_mut().for_each(|section| section.text.clear());
        for finding in &mut outcome.findings {
            finding.message = String::new();
            finding.excerpt = None;
            finding.fix = None;
        }
        let is_label = |text: &str| {
            text.len() <= 16 && text.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
        };
        outcome.facts.retain(|_, fact| fact.is_boolean() || fact.as_str().is_some_and(is_label));
        if let Some(call) = call {
            call.paths.clear();
            call.hosts.clear();
            call.controls.clear();
            call.segments.clear();
        }
    }
}

/// The secrets that the catalogue has seen in a call.
fn take_secrets(call: &mut CallFacts) -> Known {
    let mut known = Known::default();
    let is_shell = call.has_tag("shell");
    for Control { kind, value, .. } in &mut call.controls {
        if kind == "secret" && value != MASK {
            // In a command this is any header, which a reviewer needs to see.
            if is_shell {
                known.add_random_parts(value)
            } else {
                known.add(value)
            }
            *value = MASK.into();
        } else if kind == "url"
            && let Some((login, _)) = value.split('/').next().and_then(|host| host.rsplit_once('@'))
            && let Some((_, password)) = login.split_once(':')
        {
            known.add_login(password);
        }
    }
    known
}

/// One column of an entry.
pub trait Part: Serialize {
    /// Together they are under half of the smallest log.
    const MAX_BYTES: usize;

    /// All of its text. Each struct is spelled out, so that a new field cannot be forgotten.
    fn fields(&mut self) -> Vec<Field<'_>>;

    fn shorten_lists(&mut self, _items: usize) {}

    /// Cuts its texts and lists ever shorter until it fits. Returns its JSON, and whether that is
    /// all of it.
    fn fit(&mut self) -> (String, bool) {
        let mut limits = Limits { bytes: MAX_TEXT_BYTES, items: usize::MAX, is_whole: true };
        loop {
            self.shorten_lists(limits.items);
            self.fields().into_iter().for_each(|field| limits.apply(field));
            let json = serde_json::to_string(self).expect("its keys are strings");
            if json.len() <= Self::MAX_BYTES || limits.items == 0 {
                return (json, limits.is_whole);
            }
            limits = Limits { bytes: limits.bytes / 2, items: limits.bytes / 32, is_whole: false };
        }
    }
}

struct Limits {
    /// Of each text.
    bytes: usize,
    /// Of each list or object.
    items: usize,
    is_whole: bool,
}

impl Limits {
    fn apply(&mut self, field: Field) {
        match field {
            // An id is kept whole, and a path nearly always.
            Field::Name(name) => self.cut(name, self.bytes.clamp(512, 4096)),
            Field::Text(text) => self.cut(text, self.bytes),
            Field::Words(words) => {
                words.truncate(self.items);
                words.iter_mut().for_each(|word| self.cut(word, self.bytes));
            }
            Field::Json(Value::String(text)) => self.cut(text, self.bytes),
            Field::Json(Value::Array(items)) => {
                items.truncate(self.items);
                items.iter_mut().for_each(|item| self.apply(Field::Json(item)));
            }
            Field::Json(Value::Object(fields)) => {
                for (mut key, mut value) in std::mem::take(fields).into_iter().take(self.items) {
                    self.cut(&mut key, self.bytes);
                    self.apply(Field::Json(&mut value));
                    fields.insert(key, value);
                }
            }
            Field::Json(_) => {}
        }
    }

    fn cut(&mut self, text: &mut String, bytes: usize) {
        if text.len() > bytes {
            *text = text::ends(text, bytes).into_owned();
            self.is_whole = false;
        }
    }
}

impl Part for Event {
    const MAX_BYTES: usize = 192 << 10;

    fn fields(&mut self) -> Vec<Field<'_>> {
        #[rustfmt::skip]
        let Event {
            id, agent, session, run, parent_session, origin, text, name, tool, args, call_id,
            reasoning, hook: _, time: _, source: _, status: _, approval: _, message_kind: _,
            can_ask: _, can_revise: _, can_change_args: _, can_tell_model: _, awaits_work: _,
            checkout: _,
        } = self;
        let Origin { trigger, job, sender, channel, provider, model, cwd, folders, sender_role: _ } =
            origin;
        let names = [agent, session, run, parent_session, name, tool, call_id].into_iter();
        let names = names.chain([trigger, job, sender, channel, provider, model, cwd]);
        (names.flatten().map(Field::Name))
            .chain(folders.iter_mut().map(Field::Words))
            .chain([text, reasoning].into_iter().flatten().map(Field::Text))
            .chain(id.iter_mut().chain([args]).map(Field::Json))
            .collect()
    }
}

impl Part for Outcome {
    const MAX_BYTES: usize = 160 << 10;

    fn fields(&mut self) -> Vec<Field<'_>> {
        #[rustfmt::skip]
        let Outcome {
            id, reason, text, sections, findings, facts, footer, resume, error, args, model_notes,
            verdict: _,
        } = self;
        let texts = [reason, text, footer, resume, error].into_iter().flatten().map(Field::Text);
        let mut fields: Vec<_> =
            texts.chain(id.iter_mut().chain(facts.values_mut()).map(Field::Json)).collect();
        fields.extend(args.iter_mut().map(Field::Json));
        fields.extend(model_notes.iter_mut().map(Field::Text));
        for Section { id, text, placement: _ } in sections {
            fields.extend([Field::Name(id), Field::Text(text)]);
        }
        for finding in findings {
            let Finding { plugin, rule, message, excerpt, fix, line: _, would: _, fingerprint: _ } =
                finding;
            fields.extend([Field::Name(plugin), Field::Name(rule), Field::Text(message)]);
            fields.extend([excerpt, fix].into_iter().flatten().map(Field::Text));
        }
        fields
    }

    fn shorten_lists(&mut self, items: usize) {
        self.sections.truncate(items);
        self.model_notes.truncate(items);
        self.findings.truncate(items);
        self.facts = std::mem::take(&mut self.facts).into_iter().take(items).collect();
    }
}

impl Part for CallFacts {
    const MAX_BYTES: usize = 64 << 10;

    fn fields(&mut self) -> Vec<Field<'_>> {
        #[rustfmt::skip]
        let CallFacts {
            tool, paths, hosts, controls, segments, effect: _, external: _, intent: _, tags: _,
            details: _,
        } = self;
        let mut fields = vec![Field::Name(tool)];
        fields.extend(hosts.iter_mut().map(Field::Text));
        for PathUse { path, access: _, in_workspace: _ } in paths {
            fields.push(Field::Text(path));
        }
        for Control { argument, value, kind: _ } in controls {
            fields.extend([Field::Text(argument), Field::Text(value)]);
        }
        for Segment { argv, effect: _, tags: _ } in segments {
            fields.push(Field::Words(argv));
        }
        fields
    }

    fn shorten_lists(&mut self, items: usize) {
        self.paths.truncate(items);
        self.hosts.truncate(items);
        self.controls.truncate(items);
        self.segments.truncate(items);
    }
}

impl Part for Vec<Step> {
    const MAX_BYTES: usize = 32 << 10;

    fn fields(&mut self) -> Vec<Field<'_>> {
        let outputs = self.iter_mut().map(|step| {
            let Step { output, plugin: _, mode: _, micros: _, did: _, would: _ } = step;
            Field::Text(output)
        });
        outputs.collect()
    }
}
