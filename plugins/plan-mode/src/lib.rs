//! While plan mode is on, the agent may look but not touch. It puts a plan forward, and only the
//! owner's command opens the tools: nothing that the model writes or reads does.

mod commands;
mod plan;
mod proposal;
mod section;

use hookgate_sdk::{
    Access, Delivery, Effect, Guard, Objection, Permission, Reply, Revision, Section, Segment,
    Status, ToolCall, context, guard, settings,
};

use crate::plan::{Plan, Stage};

const RULE: &str = "mutation";
const READ_SUFFIXES: [&str; 5] = [".read", ".search", ".list", ".get", ".view"];

#[settings]
struct PlanMode {
    /// How long a plan can be approved; 0 for no limit.
    timeout_seconds: u64,
    /// More tools that pass, by name.
    allow_tools: Vec<String>,
    /// More tools that do not.
    deny_tools: Vec<String>,
    /// More endings that mark a tool outside the catalogue as one that reads.
    read_suffixes: Vec<String>,
}

impl Default for PlanMode {
    fn default() -> Self {
        PlanMode {
            timeout_seconds: 600,
            allow_tools: Vec::new(),
            deny_tools: Vec::new(),
            read_suffixes: Vec::new(),
        }
    }
}

#[guard]
impl Guard for PlanMode {
    const RULES: &'static [&'static str] = &[RULE];
    const COMMANDS: &'static [(&'static str, &'static str)] = commands::USAGES;

    fn check(&self) -> Result<(), String> {
        if self.read_suffixes.iter().any(String::is_empty) {
            return Err("an empty entry in read_suffixes would let every unknown tool pass".into());
        }
        Ok(())
    }

    fn before_prompt_build(&self, _: &str) -> Vec<Section> {
        section::text(&mut self.plan())
            .map(|text| Section::turn("plan_mode", text))
            .into_iter()
            .collect()
    }

    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        let mut plan = self.plan();
        if !plan.stage.blocks_tools() {
            return Permission::Allow;
        }
        if !self.passes(call) {
            let message = format!("Plan mode is on, and {}.", why_denied(call));
            return Objection::new(RULE, message).fix(plan.fix()).deny();
        }
        proposal::by_tool(&mut plan, call);
        Permission::Allow
    }

    fn after_tool_call(&self, call: &ToolCall, status: &str, _: &str) -> Option<String> {
        // An agent may hold this call open while it shows the plan, for longer than the timeout.
        if call.has_tag("plan-proposal") && Status::parse(status) == Status::Ok {
            let mut plan = self.plan();
            if plan.stage == Stage::TimedOut {
                plan.renew();
            }
        }
        None
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        proposal::by_answer(&mut self.plan(), text);
        None
    }

    fn message_sending(&self, text: &str) -> Delivery {
        let mut plan = self.plan();
        if !context::is_reply() || !proposal::by_answer(&mut plan, text) {
            return Delivery::keep();
        }
        Delivery::keep().note(format!("{} {}", plan.status(), commands::CHOICES))
    }

    fn command(&self, usage: &str, argument: &str) -> Reply {
        commands::run(&mut self.plan(), usage, argument.trim())
    }
}

impl PlanMode {
    fn plan(&self) -> Plan {
        Plan::load(self.timeout_seconds)
    }

    fn passes(&self, call: &ToolCall) -> bool {
        let name = call.tool.to_ascii_lowercase();
        let listed = |tools: &[String]| tools.iter().any(|tool| tool.eq_ignore_ascii_case(&name));
        let mut suffixes =
            READ_SUFFIXES.into_iter().chain(self.read_suffixes.iter().map(String::as_str));
        let reads = match call.effect() {
            Effect::Unknown => suffixes.any(|suffix| name.ends_with(&suffix.to_ascii_lowercase())),
            _ => {
                !call.has_side_effect()
                    && call.paths.iter().all(|path| path.access() == Access::Read)
            }
        };
        !listed(&self.deny_tools) && (reads || listed(&self.allow_tools))
    }
}

/// What keeps the call from passing: in a shell call, the very command.
fn why_denied(call: &ToolCall) -> String {
    let acts = |segment: &&Segment| {
        segment.effect() != Effect::Read
            && (!segment.has_tag("fetch") || segment.has_tag("file-edit"))
    };
    let (subject, effect) = match call.segments.iter().find(acts) {
        Some(segment) if segment.has_tag("unparsed") => {
            return "this command could not be parsed, so it is not known to only read".into();
        }
        Some(segment) if segment.argv.is_empty() => ("a redirection".into(), segment.effect()),
        Some(segment) => {
            (format!("`{}`", plan::shorten(&segment.argv.join(" "), 80)), segment.effect())
        }
        None => (format!("`{}`", plan::shorten(&call.tool, 80)), call.effect()),
    };
    let does = match effect {
        Effect::Write => "writes",
        Effect::Send => "sends or downloads something",
        Effect::Destructive => "deletes",
        Effect::Execute => "is not known to only read",
        Effect::Unknown => "is not in the tool catalogue",
        _ => "is among deny_tools",
    };
    format!("{subject} {does}")
}
