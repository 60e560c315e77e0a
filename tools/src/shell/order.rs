//! What depends on each command's success: the commands after its `&&`, and the call's exit status.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::checks::is_check;
use super::script::{Block, Join};
use crate::{CallFacts, Segment};

/// By the positions of segments.
#[derive(Default)]
pub(super) struct Order {
    /// The first later segment that can run although this one has failed.
    required_until: HashMap<usize, usize>,
    /// Those whose failure does not fail the block that is being read.
    hidden: HashSet<usize>,
}

impl Order {
    pub fn hide(&mut self, segments: Range<usize>) {
        self.hidden.extend(segments);
    }

    /// Follows the joins of a block that has been read, after those of the blocks within it. The
    /// segments of each step lie between two of `bounds`.
    pub fn follow(&mut self, block: &Block, bounds: &[usize], segments: &[Segment]) {
        let steps = &block[..bounds.len() - 1];
        let starts = (0..steps.len()).filter(|at| *at == 0 || steps[*at].join != Join::Pipe);
        let starts = Vec::from_iter(starts.chain([steps.len()]));
        let pipefail = segments.iter().position(sets_pipefail);
        for pipeline in starts.windows(2) {
            let (first, next) = (pipeline[0], pipeline[1]);
            let is_chained = |at: &usize| matches!(steps[*at].join, Join::And | Join::Pipe);
            let end = next + (next..steps.len()).take_while(is_chained).count();
            // After `||` it may not run at all, and after `!` its failure is a success.
            let counts = !matches!(steps[first].join, Join::Or | Join::Apart);
            let all_count = pipefail.is_some_and(|at| at < bounds[first]);
            for segment in bounds[first]..bounds[next] {
                let is_last = segment >= bounds[next - 1];
                let decides = counts && (is_last || all_count) && !self.hidden.contains(&segment);
                if decides && end > next {
                    self.required_until.insert(segment, bounds[end]);
                }
                if !decides || end < steps.len() {
                    self.hidden.insert(segment);
                }
            }
        }
    }

    /// Only checks get the tag, since the ledger keeps it and their result is what guards ask about.
    pub fn state(&self, facts: &mut CallFacts) {
        let commands = facts.details.commands.iter_mut().zip(&mut facts.segments);
        for (at, (command, segment)) in commands.enumerate() {
            command.required_until = self.required_until.get(&at).copied().unwrap_or(0);
            if self.hidden.contains(&at) && is_check(&segment.tags) {
                segment.tags.push("status-hidden".into());
            }
        }
    }
}

fn sets_pipefail(segment: &Segment) -> bool {
    segment.argv.first().is_some_and(|program| program == "set")
        && segment.argv.windows(2).any(|pair| pair[0].starts_with('-') && pair[1] == "pipefail")
}
