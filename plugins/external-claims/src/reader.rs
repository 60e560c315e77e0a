//! Finds whom a predicate is about: its subject, or the name that it is compared with.

use hookgate_sdk::text::{Clauses, Token};
use hookgate_sdk::{ends, exceptions, is, starts};

use crate::names::{self, LIKELY, Name, Names, SURE};
use crate::words::*;

/// Nouns that stand for a name, as a pronoun does.
const STAND_IN: &str =
    "the|this company|browser|library|framework|tool|platform|service|product|app|publisher|vendor";

const THING: &str = "thing|things|something|anything|everything";

/// One sentence, with what is needed to resolve its names.
pub struct Reader<'a, 'r> {
    pub sentence: &'r Clauses<'a, 'r>,
    pub names: &'r Names<'r>,
    /// The product that the heading or label above names.
    pub topic: Option<&'r Name<'a>>,
}

impl<'a> Reader<'a, '_> {
    /// Whether a claim here could be about anyone. If not, the grammar need not run.
    pub fn may_have_subject(&self) -> bool {
        let any = |class| self.sentence.tokens.iter().any(|token| token.is_in(class));
        !self.names.vendors.is_empty()
            || self.topic.is_some()
            || names::may_occur(self.sentence)
            || any(RIVAL | WARE)
            || any(REFERS) && names::may_occur(&self.sentence.previous())
    }

    /// Where the verb group that ends before `position` starts: "has *long been widely* criticised".
    pub fn verb_start(&self, mut position: usize) -> usize {
        loop {
            let token = self.sentence.before(position);
            let is_infinitive =
                ends!(self.sentence, position, "tends|tend|known|considered|continues to")
                    .is_some();
            if !(token.is_in(AUXILIARY | COPULA) || is_adverb(token) || is_infinitive) {
                return position;
            }
            position -= 1;
        }
    }

    /// The name that is the subject of the verb group at `position`.
    pub fn subject(&self, position: usize) -> Option<Name<'a>> {
        let sentence = self.sentence;
        let start = self.verb_start(position);
        if let Some(name) = self.apposed(start) {
            return Some(name);
        }
        let end = self.skip_aside(start);
        let last = sentence.before(end);
        if is!(last, "which|that|who") {
            // "Browsers that don't support it, such as Acme".
            if let Some(example) =
                starts!(sentence, sentence.clause(position).end, ",|( such|like|e.g ?as ?,")
            {
                return self.object(example).filter(|_| sentence.before(end - 1).is_in(PART));
            }
            let antecedent =
                self.skip_aside(end - 1 - usize::from(is!(sentence.before(end - 1), ",")));
            return self.names.at(sentence, antecedent.checked_sub(1)?);
        }
        if is!(last, "it|they")
            || ends!(sentence, end, "its|their *").is_some()
            || ends!(sentence, end, STAND_IN).is_some()
        {
            return self.referent(end - 1);
        }
        if is!(last, "but|and|yet|though") || last.is_break() {
            return self
                .first_subject(sentence, end)
                .or_else(|| self.topic(end).filter(|_| end == 0 || is!(last, ":")))
                .map(less_sure);
        }
        self.noun_phrase(end).or_else(|| self.noun_phrase(self.skip_qualifier(end)?))
    }

    /// The name that the pronoun, or the noun that stands in for one, at `position` refers to.
    fn referent(&self, position: usize) -> Option<Name<'a>> {
        let sentence = self.sentence;
        let earlier = || {
            // Under a product's own heading, "it" is seldom anything else.
            if let Some(name) = self.topic(position).filter(|_| self.opens_with(position)) {
                return Some(name);
            }
            let name =
                self.first_subject(&sentence.previous(), usize::MAX).or_else(|| self.topic(0))?;
            Some(less_sure(Name { tokens: position..position + 1, ..name }))
        };
        let is_plain = |name: &Name| name.weight == SURE && is!(sentence.at(position), "it");
        // In "Acme recommends it, and it is…" the pronoun already stands for something else.
        let is_object = |at| {
            let before = sentence.before(at);
            is!(sentence.at(at), "it") && !before.is_break() && !before.is_in(CONJUNCTION)
        };
        self.first_subject(sentence, position)
            .filter(|name| !(name.tokens.end..position).any(is_object))
            .map(|name| if is_plain(&name) { name } else { less_sure(name) })
            .or_else(|| self.explained(position))
            .or_else(earlier)
    }

    /// The product that the "it" at `position` goes on to explain: "…not Acme, because *it* lacks".
    fn explained(&self, position: usize) -> Option<Name<'a>> {
        let joint = ends!(self.sentence, position, "?, because|since|as|:|-")
            .filter(|_| is!(self.sentence.at(position), "it"))?;
        let name = (joint.saturating_sub(3)..joint).rev().find_map(|at| self.whole_product(at))?;
        Some(if name.tokens.end == joint { name } else { less_sure(name) })
    }

    /// The listed product at `position`, unless it only describes somebody's work: "our Acme job".
    fn whole_product(&self, position: usize) -> Option<Name<'a>> {
        let sentence = self.sentence;
        let name = names::is_listed(sentence.at(position))
            .then(|| self.names.at(sentence, position))??;
        let is_own = sentence.before(name.tokens.start).is_in(OWN)
            || sentence.at(name.tokens.end).is_in(USER_ARTIFACT);
        (name.weight == SURE && !name.is_platform && !is_own).then_some(name)
    }

    /// The product named nearest before `position`, or else later in its clause, and not as the
    /// mere place or means of something: "in Acme", "use Acme".
    pub fn mentioned(&self, position: usize) -> Option<Name<'a>> {
        let sentence = self.sentence;
        let near = (position.saturating_sub(12)..position)
            .rev()
            .chain(position..sentence.clause(position).end);
        near.filter_map(|at| self.whole_product(at)).find(|name| {
            !sentence.at(name.tokens.start).quoted
                && !is!(
                    sentence.before(name.tokens.start),
                    "in|on|via|to|into|through|use|using|open|/"
                )
        })
    }

    /// The name in an aside that ends before `end`: "some browsers, *such as Acme*, don't…".
    pub fn apposed(&self, end: usize) -> Option<Name<'a>> {
        let start = Some(self.skip_aside(end)).filter(|&start| start < end)?;
        let name = self.object(starts!(
            self.sentence,
            start + 1,
            "?such ?as|like|including|notably|especially|e.g ?,"
        )?)?;
        let is_example = name.tokens.start > start + 1;
        (is_example || name.tokens.end + 1 == end).then_some(name)
    }

    /// Steps back over what narrows a subject: "Acme *on the free plan*", "Acme 2 *and earlier*".
    fn skip_qualifier(&self, end: usize) -> Option<usize> {
        ends!(self.sentence, end, "and|or earlier|older|below")
            .or_else(|| ends!(self.sentence, end, "on|for|in|with|before|under *"))
    }

    /// Steps back over "(…)" or ", …," between a subject and its verb.
    fn skip_aside(&self, end: usize) -> usize {
        let opening = match self.sentence.before(end).text {
            ")" => "(",
            "," => ",",
            _ => return end,
        };
        let mut inside = (end.saturating_sub(12)..end - 1).rev();
        inside.find(|&at| self.sentence.at(at).text == opening).filter(|&at| at > 0).unwrap_or(end)
    }

    pub fn topic(&self, position: usize) -> Option<Name<'a>> {
        self.topic.map(|name| Name { tokens: position..position, ..name.clone() })
    }

    /// The product that the sentence is about, up to `end`: its first subject, or the one that an
    /// opening "it" or "they" carries on.
    pub fn theme(&self, end: usize) -> Option<Name<'a>> {
        let carried = || {
            let pronoun =
                (0..end).find(|&at| is!(self.sentence.at(at), "it|its|they|their|company"))?;
            let name = self
                .first_subject(&self.sentence.previous(), usize::MAX)
                .or_else(|| self.topic(pronoun))?;
            self.opens_with(pronoun).then_some(Name { tokens: pronoun..pronoun + 1, ..name })
        };
        self.first_subject(self.sentence, end).or_else(carried).filter(|name| name.weight == SURE)
    }

    /// Whether at most a connective stands before `position`: "On the other hand, *it*…".
    fn opens_with(&self, position: usize) -> bool {
        const CONNECTIVE: &str = "on the other|flip|down|downside ?hand|side ,";
        position <= 2
            || starts!(self.sentence, 0, CONNECTIVE).or(starts!(
                self.sentence,
                0,
                "that|in|by said|contrast ,"
            )) == Some(position)
    }

    /// The first name before `end` that opens a clause.
    fn first_subject(&self, sentence: &Clauses<'a, '_>, end: usize) -> Option<Name<'a>> {
        (0..end.min(sentence.tokens.len())).find_map(|at| {
            let start = at - usize::from(is!(sentence.before(at), "the"));
            let opens =
                sentence.before(start).is_break() || sentence.before(start).is_in(CONJUNCTION);
            let name =
                (opens && !sentence.at(at).quoted).then(|| self.names.at(sentence, at))??;
            let next = sentence.at(name.tokens.end);
            let has_verb = next.is_break()
                || next.is_in(FUNCTION)
                || is_adverb(next)
                || next.text.ends_with('s')
                || next.text.ends_with("ed")
                || next.is_in(PART | ASPECT);
            let is_modifier = next.is_in(USER_ARTIFACT);
            (name.weight >= LIKELY && name.tokens.end <= end && has_verb && !is_modifier)
                .then_some(name)
        })
    }

    /// The name that the noun phrase before `end` is about: "Acme", "Acme's free plan", "the Acme
    /// API", "the free plan of Acme". Not "your Acme script", nor "files in Acme".
    fn noun_phrase(&self, end: usize) -> Option<Name<'a>> {
        let sentence = self.sentence;
        let head = sentence.before(end);
        if head.is_in(RIVAL)
            && self.names.at(sentence, end - 1).is_none_or(|name| name.tokens.len() == 1)
        {
            return self.rivals(end - 1);
        }
        let inside = |&at: &usize| {
            !sentence.at(at).is_break()
                && (!sentence.at(at).is_in(FUNCTION) || is!(sentence.at(at), "'s"))
        };
        let name = (end.saturating_sub(6)..end)
            .rev()
            .take_while(inside)
            .filter_map(|at| self.names.at(sentence, at))
            .min_by_key(|name| SURE - name.weight)?;
        let is_possessive = is!(sentence.at(name.tokens.end), "'s");
        let is_whole = name.tokens.end >= end;
        let rest = &sentence.tokens[name.tokens.end.min(end)..end];
        let is_artifact = rest.iter().any(|word| word.is_in(USER_ARTIFACT) || !word.is_word());
        let is_part = head.is_in(PART) && !is_artifact && rest.len() <= 3;
        let owns = is_possessive && (name.weight == SURE || name.tokens.len() > 1 || is_part);
        let name = if is_whole || owns || is_part {
            name
        } else if name.weight == SURE && !is_artifact && rest.len() <= 2 {
            less_sure(name)
        } else {
            return None;
        };
        let mut start = name.tokens.start;
        while name.tokens.start - start < 2 && is_modifier(sentence.before(start)) {
            start -= 1;
        }
        // In "that is a feature Acme lacks", the name starts a clause of its own.
        let is_relative = start < name.tokens.start
            && (is!(sentence.before(name.tokens.start), THING)
                || ends!(sentence, name.tokens.start, "is|'s|are a|an|one *").is_some());
        if is_relative {
            return Some(name);
        }
        sentence.unless(subject_exception(sentence, start, &name), start..end)?;
        Some(name)
    }

    /// Unnamed rivals: "our competitors", "other vendors".
    fn rivals(&self, position: usize) -> Option<Name<'a>> {
        let token = self.sentence.at(position);
        let is_class = is!(token, "competitors|competition|rivals|incumbents")
            || ends!(self.sentence, position, "other|competing|rival|legacy|incumbent *").is_some()
                && !is!(token, "provider|providers");
        is_class.then(|| Name {
            tokens: position..position + 1,
            text: token.text,
            weight: LIKELY,
            is_platform: false,
        })
    }

    /// The name that the words from `position` on stand for: "than *that of Acme*".
    pub fn object(&self, position: usize) -> Option<Name<'a>> {
        let sentence = self.sentence;
        for at in position..position + 6 {
            let token = sentence.at(at);
            if let Some(name) = self.names.at(sentence, at) {
                return Some(name);
            }
            if token.is_in(RIVAL) && !is!(sentence.at(at + 1), "like|such") {
                return self.rivals(at);
            }
            let leads_on = token.is_in(DETERMINER)
                || is!(token, "that|of|like|as|using|what")
                || (at == position && is!(token, "in|on|with"));
            if token.is_break() || token.is_number() || (token.is_in(FUNCTION) && !leads_on) {
                return None;
            }
        }
        None
    }

    /// The surest name in the sentence, other than a platform or language.
    pub fn any_product(&self) -> Option<Name<'a>> {
        let names =
            (0..self.sentence.tokens.len()).filter_map(|at| self.names.at(self.sentence, at));
        names.into_iter().find(|name| name.weight == SURE && !name.is_platform)
    }
}

exceptions! {
    tested with test_support::flags::<crate::ExternalClaims>;

    /// Why the noun phrase from `start` on is not about the product that it names.
    fn subject_exception(sentence: &Clauses, start: usize, name: &Name) {
        let before = sentence.before(start);
        "own-copy", "Your Postgres cannot do this." => before.is_in(OWN);
        "after-preposition", "Tables from Postgres cannot do this." => before.is_in(PREPOSITION)
            && !is!(before, "like|as")
            && !(is!(before, "of|in|from|by") && sentence.before(start - 1).is_in(PART));
        "gerund", "Simply restarting Postgres cannot do this." =>
            sentence.tokens[start..name.tokens.start].iter().any(|word| word.text.ends_with("ing"));
        "one-instance", "This Postgres cannot do that." =>
            is!(before, "a|an|this|these") && !is!(sentence.at(name.tokens.end), "'s");
    }
}

fn is_modifier(token: &Token) -> bool {
    is!(token, "the") || (token.is_word() && !token.is_in(FUNCTION))
}

/// A name that is reached through a pronoun, or left out, may be the wrong one.
fn less_sure(name: Name) -> Name {
    Name { weight: name.weight - 1, ..name }
}
