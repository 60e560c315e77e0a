//! Whom and what a service's client acts on: its recipients, ids, attachments and links.

use super::arguments::Arguments;
use super::effects::CommandEffects;
use super::mail::Mail;
use super::word::Word;
use super::{MAX_PATHS, Shell};
use crate::program::{Role, Trait};
use crate::{Access, Effect, contacts, values};

const PERSONAL: &str = "personal";
const UNSEEN_TARGET: &str = "unseen-target";

impl Shell<'_> {
    pub fn targets(&mut self, arguments: &Arguments, words: &[Word], effects: &mut CommandEffects) {
        let program = arguments.program;
        let start = self.facts.controls.len();
        let options =
            arguments.options.iter().flat_map(|(role, word)| Some((*role, word.as_ref()?)));
        let operands = arguments.operands.iter().enumerate();
        let mut has_text = false;
        for (role, word) in options.chain(operands.map(|(at, word)| (program.operand(at), *word))) {
            self.target(role, word, &program.id_kind, effects);
            has_text |= matches!(role, Role::Payload | Role::Attachment);
        }
        if program.is(Trait::MailsInput) && arguments.operands.is_empty() {
            self.mail(effects);
        } else if let Some(input) = effects.command.input.clone().filter(|_| has_text) {
            self.links(&input, effects);
        }
        if words.iter().any(|word| program.runs_with(word.exact())) {
            effects.raise(Effect::Execute);
        }

        let controls = &self.facts.controls[start..];
        let is_addressed = controls.iter().any(|control| control.kind != "url");
        let sends_message = program.effect == Effect::Send && effects.intent == Some("message");
        if sends_message && !is_addressed {
            effects.tag(UNSEEN_TARGET);
        }
        if effects.effect != Effect::Write || !controls.is_empty() {
            effects.tags.retain(|tag| tag != PERSONAL);
        }
        effects.intent = effects.intent.filter(|_| effects.effect != Effect::Read);
    }

    fn target(&mut self, role: Role, word: &Word, id_kind: &str, effects: &mut CommandEffects) {
        let text = word.text.as_str();
        match role {
            Role::Payload => return self.links(text, effects),
            Role::Attachment => return self.attach(word, effects),
            Role::Calendar if word.exact() == Some("primary") => {}
            Role::Email | Role::Calendar => self.control("email", text),
            Role::Recipient => self.control(contacts::kind(text).unwrap_or("recipient"), text),
            // Without its `@`, an account called `the` would be named in any request.
            Role::Handle => {
                self.control("recipient", &format!("@{}", text.trim_start_matches('@')))
            }
            Role::Id => self.control(id_kind, text),
            _ => return,
        }
        if word.exact().is_none() {
            effects.tag(UNSEEN_TARGET);
        }
    }

    fn control(&mut self, kind: &str, text: &str) {
        self.overflowed |= self.facts.controls.len() > MAX_PATHS;
        if !self.overflowed {
            self.facts.controls.extend(values::controls("command", kind, &text.into()));
        }
    }

    /// A recipient may follow a link, and a notes app may load it as an image. A note may still quote
    /// one that was read, which the kind `link` allows.
    fn links(&mut self, text: &str, effects: &CommandEffects) {
        if effects.has_tag(PERSONAL) {
            let links = values::links_in(text)
                .filter(|link| link.contains(['/', '?']) || text.contains("//"));
            self.facts.controls.extend(values::bounded("command", "link", links.collect()));
        } else {
            self.facts.controls.extend(values::links("command", &text.into()));
        }
    }

    /// Some programs take a comma as the start of another file.
    fn attach(&mut self, file: &Word, effects: &mut CommandEffects) {
        self.touch(effects, file, Access::Read);
        for name in file.text.split(',').filter(|name| *name != file.text) {
            let mut part = Word::literal(name);
            part.dynamic = file.exact().is_none();
            self.touch(effects, &part, Access::Read);
        }
    }

    fn mail(&mut self, effects: &mut CommandEffects) {
        let Some(text) = self.only_input(effects) else { return };
        let Some(mail) = Mail::read(&text) else { return };
        mail.recipients.iter().for_each(|addresses| self.control("email", addresses));
        self.links(mail.subject, effects);
        self.links(mail.body, effects);
        for name in mail.attachments() {
            let mut file = Word::literal(name);
            file.dynamic = name.contains(['$', '`', '\\']);
            self.touch(effects, &file, Access::Read);
        }
    }

    /// The script's one here-document, if that is certain to be all that this command reads.
    fn only_input(&self, effects: &CommandEffects) -> Option<String> {
        let text = match (effects.command.is_piped, &self.commands[..]) {
            (false, _) => effects.command.input.as_ref()?,
            (true, [cat]) if cat.command.name == ["cat"] && cat.command.arguments.is_empty() => {
                cat.command.input.as_ref()?
            }
            (true, _) => return None,
        };
        let source = &self.source;
        let is_numbered = |(at, _)| source[..at].ends_with(|c: char| c.is_ascii_digit());
        let is_only = source.matches('<').count() == text.matches('<').count() + "<<".len()
            && !source.match_indices("<<").any(is_numbered)
            && !source.contains("0>&");
        is_only.then(|| text.clone())
    }
}
