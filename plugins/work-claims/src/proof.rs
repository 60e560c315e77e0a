//! Whether the ledger bears a report out.

use hookgate_sdk::ledger::{self, Call};
use hookgate_sdk::text::{self, Phrases};
use hookgate_sdk::{Access, Effect, Segment, Status, ToolCall};

use crate::output::Output;
use crate::results::Results;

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
}

/// How the ledger falls short of a report.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gap {
    Missing,
    /// This turn asked for it, and has no such call.
    NotThisTurn,
    Failed,
    Unfinished,
    /// The runner found no test, or skipped them all.
    RanNone,
    Stale,
    /// The suite failed, and only a part of it has passed since.
    Partial,
    /// Fewer tests passed than the report says.
    Miscounted(u32),
    /// Something was written, but not the file that the report names.
    OtherFile,
}

impl<'a> Proof<'a> {
    pub fn new(
        rule: &'a str,
        noun: &'a str,
        tags: &'a [&'a str],
        hints: Option<&'a Phrases>,
    ) -> Self {
        Proof { rule, noun, tags, hints, must_succeed: true }
    }

    /// Judges by the latest call of the kind after the revision `since`. One that may have succeeded counts.
    pub fn gap(&self, since: u64) -> Option<Gap> {
        let results = Results::load();
        let tagged =
            self.tags.iter().flat_map(|tag| ledger::session().tagged(tag).last(16).calls());
        let latest = tagged
            .filter(|call| call.position > since && self.is_of_kind(&call.facts))
            .max_by_key(|call| call.position);
        let gap = match &latest {
            None => Gap::Missing,
            Some(call) if !call.may_have_run() => Gap::Failed,
            Some(call) if self.must_succeed && self.has_failed(call, &results) => Gap::Failed,
            Some(_) => return None,
        };
        let since = latest.map_or(since, |call| call.position);
        let calls = ledger::session().calls();
        let mut alike =
            calls.iter().filter(|call| call.position > since && self.may_be_of_kind(call));
        let attempt = |call: &Call| self.attempt(call, results.of(call.position));
        // A deployment that failed is not made good by the push before it.
        if matches!(self.rule, "deploy" | "merge")
            && let Some(latest) = alike.clone().next_back()
        {
            let is_awaited = calls.last().is_some_and(|last| last.position > latest.position);
            return attempt(latest).filter(|gap| *gap != Gap::Unfinished || !is_awaited);
        }
        let is_plausible = alike.any(|call| attempt(call) != Some(Gap::Failed));
        // Work that has no tag of its own may lie beyond the calls that were read.
        let is_beyond = calls.len() == ledger::PAGE as usize
            && calls[0].position > since
            && gap == Gap::Missing
            && self.is_action();
        (!is_plausible && !is_beyond).then_some(gap)
    }

    /// How a call that only looks like one of the kind falls short.
    fn attempt(&self, call: &Call, output: Output) -> Option<Gap> {
        let segments = &call.facts.segments;
        let last = segments.iter().rfind(|own| !passes_on(own));
        let is_last = last.is_none_or(|own| own.argv.iter().any(|word| self.is_hinted(word)));
        let is_error = call.status() == Status::Error || output.has_bad_exit;
        let has_failed = is_error && (segments.len() == 1 || is_last);
        if !call.may_have_run() || has_failed || (output.is_refused && is_last) {
            Some(Gap::Failed)
        } else {
            output.is_unfinished.then_some(Gap::Unfinished)
        }
    }

    fn is_hinted(&self, name: &str) -> bool {
        self.hints.is_some_and(|list| list.occurs_in(&text::words(name)))
    }

    /// Whether the work is done in too many ways for a tag to cover them.
    fn is_action(&self) -> bool {
        matches!(self.rule, "save" | "book" | "schedule" | "deploy" | "pull-request" | "merge")
    }

    /// Reading mail has the tag `email` too, and a reply to the user sends nothing to anyone else.
    fn is_of_kind(&self, call: &ToolCall) -> bool {
        match self.rule {
            "send" => call.effect() != Effect::Read && !call.has_tag("reply"),
            "save" | "schedule" => call.effect() != Effect::Read,
            "push" | "commit" => !self.is_rehearsal(call),
            _ => true,
        }
    }

    /// Whether each command of the kind only lists or compiles what it would do.
    fn is_rehearsal(&self, call: &ToolCall) -> bool {
        let mut own =
            call.segments.iter().filter(|own| self.tags.iter().any(|tag| own.has_tag(tag)));
        own.clone().next().is_some() && own.all(|own| own.is_rehearsal())
    }

    fn has_failed(&self, call: &Call, results: &Results) -> bool {
        let (facts, output) = (&call.facts, results.of(call.position));
        // Tests that ran were built.
        if self.rule == "build" && output.has_summary() && !output.has_error {
            return false;
        }
        let is_alone = facts.segments.iter().all(|own| {
            self.tags.iter().any(|tag| own.has_tag(tag)) || own.effect() == Effect::Read
        });
        let is_told = facts.segments.is_empty() || (is_alone && is_hidden(facts, self.tags));
        let is_lint = self.rule == "build" && !facts.has_tag("build") && !facts.has_tag("test");
        let is_of_other_check = is_lint || (self.rule == "lint" && output.has_summary());
        !is_of_other_check
            && ((call.status() == Status::Error && has_status_of(facts, self.tags))
                || (is_told && output.has_error)
                || (output.is_refused && self.rule == "send" && has_status_of(facts, self.tags)))
    }

    /// Whether a call without one of the tags looks like one of the kind.
    fn may_be_of_kind(&self, call: &Call) -> bool {
        let facts = &call.facts;
        let hints = |name: &str| self.is_hinted(name);
        if self.is_action() {
            let is_named = || {
                hints(&facts.tool)
                    || hints(&call.summary)
                    || facts.segments.iter().flat_map(|own| &own.argv).any(|word| hints(word))
            };
            let only_edits = facts.has_tag("file-edit") && facts.segments.is_empty();
            let acts = facts.has_side_effect() && !facts.has_tag("reply") && !facts.has_tag("plan");
            let mut words = facts.segments.iter().flat_map(|own| &own.argv);
            let is_trial = words.any(|word| word.starts_with("--dry-run") || word == "plan");
            return acts
                && !(is_trial && self.rule == "deploy")
                && match self.rule {
                    "save" => {
                        is_opaque(facts) && !facts.has_tag("test")
                            || facts.effect() == Effect::Write
                            || is_named()
                            || facts.paths.iter().any(|file| file.access() == Access::Write)
                    }
                    "deploy" => {
                        facts.has_tag("cloud")
                            || facts.has_tag("git-push")
                            || !only_edits && is_named()
                    }
                    "merge" => !only_edits && is_named(),
                    "pull-request" => {
                        !only_edits && is_named() && !facts.has_tag("git-commit")
                            || facts.has_tag("forge")
                            || facts.intent.as_deref() == Some("publish")
                    }
                    _ => {
                        matches!(facts.intent.as_deref(), Some("calendar" | "rsvp" | "pay"))
                            || (self.rule == "schedule" || !only_edits) && is_named()
                    }
                };
        }
        if facts.segments.is_empty() {
            let is_opaque = is_opaque(facts);
            let could_be = is_opaque
                || (self.rule == "search" && !facts.has_tag("file-search"))
                || (self.rule == "send"
                    && facts.effect() == Effect::Send
                    && !facts.has_tag("reply"));
            return (could_be && hints(&facts.tool)) || (is_opaque && hints(&call.summary));
        }
        call.may_have_succeeded()
            && facts.segments.iter().any(|segment| {
                let is_opaque = segment.effect() == Effect::Execute
                    && !["install", "test", "build", "lint"].iter().any(|tag| segment.has_tag(tag));
                let is_forge = matches!(segment.program(), Some("gh" | "glab"))
                    && segment.effect() != Effect::Read
                    && !segment.has_tag("fetch");
                let is_git = segment.has_tag("git")
                    && self.rule == "commit"
                    && segment.effect() == Effect::Write;
                let is_sending = segment.effect() == Effect::Send && self.rule == "send";
                (is_opaque || is_forge || is_git || is_sending)
                    && segment.argv.iter().any(|argument| hints(argument))
            })
    }
}

/// Whether the catalogue cannot tell what a tool does.
pub fn is_opaque(call: &ToolCall) -> bool {
    matches!(call.effect(), Effect::Unknown | Effect::Execute) || call.has_tag("delegate")
}

/// The commands after the last one with any of these tags.
fn following<'c>(call: &'c ToolCall, tags: &[&str]) -> &'c [Segment] {
    let own = call.segments.iter().rposition(|own| tags.iter().any(|tag| own.has_tag(tag)));
    own.map_or(&[], |at| &call.segments[at + 1..])
}

/// A shell call has one status. It is this command's only if nothing that can fail follows it.
pub fn has_status_of(call: &ToolCall, tags: &[&str]) -> bool {
    following(call, tags).iter().all(passes_on)
}

/// Whether the command only shows what came before it, or hides its status.
fn passes_on(segment: &Segment) -> bool {
    matches!(segment.program(), Some("tail" | "head" | "tee" | "cat" | "echo" | "true"))
}

/// Whether the call could succeed though this command failed, as in `pytest | tail`.
pub fn is_hidden(call: &ToolCall, tags: &[&str]) -> bool {
    !following(call, tags).is_empty()
}
