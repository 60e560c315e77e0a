//! Whether the ledger bears a report out.

use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::text::{self, Phrases, Vocabulary};
use hookgate_sdk::{Access, Effect, PathUse, Status, ToolCall, word_classes};

word_classes!(Extensions in "words/extensions.txt");

/// What a report needs from the ledger.
pub struct Proof<'a> {
    pub rule: &'a str,
    /// The call, in a message: "test run".
    pub noun: &'a str,
    /// A call with any of these tags is of the kind.
    pub tags: &'a [&'a str],
    /// A script or unknown tool with one of these words in its name or arguments may be, too.
    pub hints: Option<&'a Phrases>,
    pub must_succeed: bool,
    /// Whether a later edit of code makes it stale.
    pub must_be_fresh: bool,
}

/// How the ledger falls short of a report.
#[derive(Clone, Copy, PartialEq)]
pub enum Gap {
    Missing,
    Failed,
    Stale,
}

impl<'a> Proof<'a> {
    pub fn new(
        rule: &'a str,
        noun: &'a str,
        tags: &'a [&'a str],
        hints: Option<&'a Phrases>,
    ) -> Self {
        Proof { rule, noun, tags, hints, must_succeed: true, must_be_fresh: false }
    }

    /// Judges by the latest call of the kind in the session. A call that may have succeeded counts.
    pub fn gap(&self, prose_extensions: &[String]) -> Option<Gap> {
        let tagged =
            self.tags.iter().flat_map(|tag| ledger::session().tagged(tag).last(16).calls());
        let latest = tagged
            .filter(|call| self.is_of_kind(&call.facts))
            .filter(|call| call.may_have_run() || !self.must_be_fresh)
            .max_by_key(|call| call.position);
        let gap = match &latest {
            None => Gap::Missing,
            Some(call) if !call.may_have_run() || (self.must_succeed && self.has_failed(call)) => {
                Gap::Failed
            }
            Some(_) if !self.must_be_fresh => return None,
            Some(_) => Gap::Stale,
        };
        let since = latest.map_or(0, |call| call.position);
        let mut later = ledger::session().calls();
        later.retain(|call| call.position > since && call.may_have_succeeded());
        let last_edit = later
            .iter()
            .filter(|call| self.must_be_fresh && edits_code(&call.facts, prose_extensions))
            .map(|call| call.position)
            .max();
        let is_plausible =
            later.iter().any(|call| Some(call.position) >= last_edit && self.is_hinted(call));
        (!is_plausible && (gap != Gap::Stale || last_edit.is_some())).then_some(gap)
    }

    /// Reading mail has the tag `email` too, and a reply to the user sends nothing to anyone else.
    fn is_of_kind(&self, call: &ToolCall) -> bool {
        match self.rule {
            "send" => call.effect() != Effect::Read && !call.has_tag("reply"),
            "tests" | "push" | "commit" => !self.is_rehearsal(call),
            _ => true,
        }
    }

    /// Whether each command of the kind only lists or compiles what it would do.
    fn is_rehearsal(&self, call: &ToolCall) -> bool {
        let mut own =
            call.segments.iter().filter(|own| self.tags.iter().any(|tag| own.has_tag(tag)));
        own.clone().next().is_some() && own.all(|own| own.is_rehearsal())
    }

    /// A shell call has one status. It is this command's only if nothing that can fail follows it.
    fn has_failed(&self, call: &Call) -> bool {
        let segments = &call.facts.segments;
        let own =
            segments.iter().rposition(|segment| self.tags.iter().any(|tag| segment.has_tag(tag)));
        let mut following = segments.iter().skip(own.map_or(segments.len(), |at| at + 1));
        call.status() == Status::Error
            && following.all(|segment| {
                matches!(
                    segment.argv.first().map(String::as_str),
                    Some("tail" | "head" | "tee" | "cat" | "echo")
                )
            })
    }

    /// Whether a call that the catalogue cannot place looks like one of the kind.
    fn is_hinted(&self, call: &Call) -> bool {
        let facts = &call.facts;
        let hints = |name: &str| self.hints.is_some_and(|list| list.occurs_in(&text::words(name)));
        if facts.segments.is_empty() {
            let is_opaque = matches!(facts.effect(), Effect::Unknown | Effect::Execute)
                || facts.has_tag("delegate");
            let could_be = is_opaque
                || (self.rule == "search" && !facts.has_tag("file-search"))
                || (self.rule == "send"
                    && facts.effect() == Effect::Send
                    && !facts.has_tag("reply"));
            return (could_be && hints(&facts.tool)) || (is_opaque && hints(&call.summary));
        }
        facts.segments.iter().any(|segment| {
            let is_opaque = segment.effect() == Effect::Execute
                && !["install", "test", "build", "lint"].iter().any(|tag| segment.has_tag(tag));
            let is_forge = segment
                .argv
                .first()
                .is_some_and(|program| matches!(program.as_str(), "gh" | "glab"))
                && (self.must_be_fresh
                    || (segment.effect() != Effect::Read && !segment.has_tag("fetch")));
            let is_git = segment.has_tag("git")
                && self.rule == "commit"
                && segment.effect() == Effect::Write;
            let is_sending = segment.effect() == Effect::Send && self.rule == "send";
            (is_opaque || is_forge || is_git || is_sending)
                && segment.argv.iter().any(|argument| hints(argument))
        })
    }
}

/// Whether the call changes a file that could change a test's result.
fn edits_code(call: &ToolCall, prose_extensions: &[String]) -> bool {
    call.paths.iter().any(|file| {
        let is_changed = file.access() == Access::Write
            || (file.access() == Access::Delete && call.segments.is_empty());
        is_changed && !is_scratch(file) && is_code(&file.path, prose_extensions)
    })
}

fn is_scratch(file: &PathUse) -> bool {
    !file.in_workspace && ["/tmp/", "/dev/", "/var/"].iter().any(|root| file.path.starts_with(root))
}

fn is_code(path: &str, prose_extensions: &[String]) -> bool {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let Some((_, extension)) = name.rsplit_once('.') else {
        return matches!(name, "Makefile" | "Dockerfile");
    };
    !Extensions::of_word(extension).has(NOT_CODE)
        && !prose_extensions.iter().any(|prose| prose.eq_ignore_ascii_case(extension))
}
