//! The contract's generated bindings, and conversions to and from the host's own types.

use hookgate_tools::CallFacts;

use crate::contract::{Objection, Scope};
use crate::ledger;
use crate::outcome::Verdict;

wasmtime::component::bindgen!({ path: "wit", world: "guard", imports: { default: trappable } });

pub use self::exports::hookgate::guard as hooks;
pub use self::hookgate::guard as wit;

impl From<&CallFacts> for wit::types::ToolCall {
    fn from(call: &CallFacts) -> Self {
        let paths = call.paths.iter().map(|used| wit::types::PathUse {
            path: used.path.clone(),
            access: used.access.as_str().into(),
            in_workspace: used.in_workspace,
        });
        let controls = call.controls.iter().map(|control| wit::types::Control {
            argument: control.argument.clone(),
            kind: control.kind.clone(),
            value: control.value.clone(),
        });
        let segments = call.segments.iter().map(|segment| wit::types::Segment {
            argv: segment.argv.clone(),
            effect: segment.effect.as_str().into(),
            tags: segment.tags.clone(),
        });
        wit::types::ToolCall {
            tool: call.tool.clone(),
            effect: call.effect.as_str().into(),
            external: call.external,
            intent: call.intent.clone(),
            tags: call.tags.clone(),
            paths: paths.collect(),
            hosts: call.hosts.clone(),
            controls: controls.collect(),
            segments: segments.collect(),
        }
    }
}

impl From<ledger::Call> for wit::ledger::Call {
    fn from(call: ledger::Call) -> Self {
        wit::ledger::Call {
            position: call.position as u64,
            revision: call.revision as u64,
            facts: (&call.facts).into(),
            summary: call.summary,
            verdict: call.verdict.unwrap_or_default().as_str().into(),
            status: call.status.map_or("pending", |status| status.as_str()).into(),
            approval: call.approval.map(|approval| approval.as_str().into()),
            time: call.time as u64,
        }
    }
}

impl From<ledger::Prompt> for wit::ledger::Prompt {
    fn from(prompt: ledger::Prompt) -> Self {
        wit::ledger::Prompt {
            revision: prompt.revision as u64,
            text: prompt.text,
            role: prompt.role.as_str().into(),
            sender: prompt.sender,
            time: prompt.time as u64,
        }
    }
}

impl From<wit::ledger::Query> for ledger::Query {
    fn from(query: wit::ledger::Query) -> Self {
        ledger::Query {
            this_run: query.this_run,
            changed_after: query.changed_after.try_into().unwrap_or(i64::MAX),
            oldest: query.oldest,
            limit: query.limit.min(256) as usize,
        }
    }
}

impl From<wit::state::Scope> for Scope {
    fn from(scope: wit::state::Scope) -> Self {
        match scope {
            wit::state::Scope::Run => Self::Run,
            wit::state::Scope::Session => Self::Session,
            wit::state::Scope::Store => Self::Store,
        }
    }
}

impl wit::types::Objection {
    pub fn with(self, verdict: Verdict) -> Objection {
        let Self { rule, message, fix } = self;
        Objection { verdict, rule, message, fix, ..Objection::default() }
    }
}
