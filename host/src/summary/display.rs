//! The summary as text. It quotes transcripts, so each line is escaped.

use std::fmt;

use super::causes::{Cause, Causes};
use super::{Answered, Summary, Totals};
use crate::text::{count, one_line, printable};

const WIDTH: usize = 100;

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.out_of.unwrap_or(Totals { calls: self.calls, answers: self.answers });
        write!(f, "\nStopped {}", share(self.stopped, all.calls, "call"))?;
        if self.stopped > 0 {
            write!(f, ": {} asked, {} denied", self.asked, self.denied)?;
        }
        writeln!(f)?;
        write_causes(f, &self.stops, 4, 2)?;
        if let Some(Answered { yes, no, unknown }) =
            self.answered.as_ref().filter(|_| self.asked > 0)
        {
            let questions = count(self.asked, "question");
            writeln!(f, "Answered {} of {questions}: {yes} yes, {no} no", self.asked - unknown)?;
        }

        write!(f, "\nFlagged {}", share(self.flagged, all.answers, "answer"))?;
        if self.sent_back > 0 {
            write!(f, ": {} sent back", self.sent_back)?;
        }
        writeln!(f)?;
        write_causes(f, &self.flags, 3, 1)?;
        if !self.other_findings.sorted().is_empty() {
            writeln!(f, "\nNoted, without stopping anything")?;
            write_causes(f, &self.other_findings, 2, 1)?;
        }

        let lines = self.config.lines();
        if !lines.is_empty() {
            let how = if self.config.overlaps_config() { "set these in" } else { "add these to" };
            let file = self.config.file.to_string_lossy();
            writeln!(
                f,
                "\nTo quiet the commonest, if you trust what they name, {how} {}:",
                printable(&file)
            )?;
            write!(f, "\n{}", printable(&lines))?;
        }
        Ok(())
    }
}

/// `3 of 200 calls (1.5%)`.
fn share(part: usize, all: usize, noun: &str) -> String {
    let percent = 100.0 * part as f64 / all as f64;
    let percent = if part > 0 { format!(" ({percent:.1}%)") } else { String::new() };
    format!("{part} of {}{percent}", count(all, noun))
}

fn write_causes(
    f: &mut fmt::Formatter<'_>,
    causes: &Causes,
    most: usize,
    examples: usize,
) -> fmt::Result {
    let causes = causes.sorted();
    let (shown, rest) = causes.split_at(causes.len().min(most));
    for cause in shown {
        let (heading, lines) = describe(cause, examples);
        writeln!(f, "{:>6}  {}", cause.count, line(&heading, WIDTH - 9))?;
        for example in lines.into_iter().filter(|it| !it.is_empty()) {
            writeln!(f, "          {}", line(example, WIDTH - 11))?;
        }
    }
    if !rest.is_empty() {
        let sum: usize = rest.iter().map(|cause| cause.count).sum();
        writeln!(f, "{sum:>6}  for {}, which --json lists", count(rest.len(), "other cause"))?;
    }
    Ok(())
}

/// A heading and examples. A guard that names its cause says in each message what the call does.
fn describe(
    Cause { plugin, rule, cause, examples, .. }: &Cause,
    most: usize,
) -> (String, Vec<&str>) {
    let examples = &examples[..examples.len().min(most)];
    let mut messages: Vec<&str> = examples.iter().map(|it| &*it.message).collect();
    messages.dedup();
    let subjects = examples.iter().map(|it| &*it.subject).collect();
    match (cause, &messages[..]) {
        (Some(cause), _) => {
            (format!("{plugin}: {cause}"), messages.into_iter().map(first_sentence).collect())
        }
        (None, [message]) if !message.is_empty() => {
            (format!("{plugin} ({rule}): {message}"), subjects)
        }
        (None, _) => (format!("{plugin} ({rule})"), subjects),
    }
}

/// A full stop in a quoted command ends no sentence.
fn first_sentence(message: &str) -> &str {
    let mut ends = message.match_indices(". ").map(|(at, _)| &message[..at]);
    ends.find(|start| start.matches('`').count().is_multiple_of(2)).unwrap_or(message)
}

fn line(text: &str, width: usize) -> String {
    one_line(&printable(text), width)
}
