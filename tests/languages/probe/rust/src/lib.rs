use hookgate_sdk::state::{self, Scope};
use hookgate_sdk::{
    Delivery, Finding, Guard, Objection, OnError, Permission, Reply, Revision, Section, ToolCall,
    call, context, findings_so_far, guard, ledger, log, patterns, project, settings,
};

#[settings]
struct Probe {
    greeting: String,
}

impl Default for Probe {
    fn default() -> Self {
        Probe { greeting: "hello".into() }
    }
}

fn describe(call: &ToolCall) -> String {
    let mut words = vec![call.tool.clone(), call.effect.clone()];
    words.extend(call.external.then(|| "external".into()));
    words.extend(call.intent.iter().map(|intent| format!("intent={intent}")));
    words.extend(call.tags.iter().map(|tag| format!("tag={tag}")));
    words.extend(call.hosts.iter().map(|host| format!("host={host}")));
    words.extend(call.paths.iter().map(|p| {
        format!(
            "path={}:{}:{}",
            p.path,
            p.access,
            if p.in_workspace { "inside" } else { "outside" }
        )
    }));
    words.extend(
        call.controls.iter().map(|c| format!("control={}:{}:{}", c.argument, c.kind, c.value)),
    );
    words
        .extend(call.segments.iter().map(|s| format!("segment={}:{}", s.argv.join(","), s.effect)));
    words.join(" ")
}

fn fields(call: &ToolCall) -> Option<String> {
    let (added, last) = (call.added_text().pop()?, call.commands().pop()?);
    let cluster = project::kubernetes()?;
    Some(format!(
        "added={}:{} last={}:{} cluster={}:{} branch={} temporary={}",
        added.path,
        added.text,
        last.name.join(","),
        last.kubernetes?.context?,
        cluster.context?,
        cluster.namespace?,
        project::repository().and_then(|it| it.push_branch).unwrap_or("none".into()),
        project::folders().temporary[0],
    ))
}

fn report_hits(text: &str) -> Delivery {
    let mut places = Vec::new();
    for hit in patterns::find(&["@[a-z]+", "#[0-9]+"], text) {
        places.push(format!("pattern {} at {}", hit.pattern, &text[hit.start as usize..][..1]));
        Finding::new("hit", "A hit.").line(hit.line).excerpt(hit.text).fix("the fix").report();
    }
    if places.is_empty() {
        return Delivery::keep();
    }
    let groups = patterns::captures("#(x)?([0-9]+)", text);
    let groups: Vec<_> = groups.iter().map(|group| group.as_deref().unwrap_or("none")).collect();
    Delivery::keep().note(places.join(", ")).note(format!("groups {}", groups.join(",")))
}

#[guard]
impl Guard for Probe {
    const ON_ERROR: OnError = OnError::Closed;
    const RULES: &[&str] = &["echo", "hit"];
    const COMMANDS: &[(&str, &str)] = &[("probe WHAT", "Shows what the guard sees")];

    fn check(&self) -> Result<(), String> {
        patterns::check(&[&self.greeting])
    }

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        Scope::Run.publish("prompt", text);
        Scope::Session.set("kept", text);
        Scope::Session.set("gone", &1);
        Scope::Session.remove("gone");
        Scope::Store.set("shared", &true);
        vec![Section::stable("greeting", &self.greeting), Section::turn("echo", text)]
    }

    fn context_file(&self, name: &str, text: &str) -> Option<String> {
        (!text.is_empty()).then(|| format!("{name}: {text}"))
    }

    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        let objection = Objection::new("echo", describe(call)).fix("the fix");
        match context::field("reasoning").as_deref() {
            Some("ask") => objection.ask(),
            Some("deny") => objection.deny(),
            Some("change") => {
                let mut args = context::args();
                args[call::command_argument().unwrap()] = "echo \"é\"".into();
                call::change_arguments(&args);
                call::tell_model("changed");
                Permission::Allow
            }
            Some("fields") => {
                call::tell_model(&fields(call).unwrap());
                Permission::Allow
            }
            _ => Permission::Allow,
        }
    }

    fn after_tool_call(&self, call: &ToolCall, status: &str, text: &str) -> Option<String> {
        if text == "tell" {
            call::tell_model("told");
        }
        (status != "ok").then(|| format!("{} {status}: {text}", call.tool))
    }

    fn before_finalize(&self, text: &str) -> Option<Revision> {
        let instruction = format!("attempt {}", context::attempt());
        (text == "draft").then(|| Objection::new("echo", "A draft.").revise(instruction).budget(2))
    }

    fn message_sending(&self, text: &str) -> Delivery {
        if let Some((guard, finding)) = findings_so_far().first() {
            return Delivery::keep().note(format!("after {guard}/{}", finding.rule));
        }
        match text {
            "withhold" => Objection::new("echo", "Withheld.").withhold(),
            "rewrite" => Delivery::rewrite("new text").resume("Go on."),
            "crash" => {
                log("about to crash");
                panic!("the probe crashed")
            }
            _ => report_hits(text),
        }
    }

    fn command(&self, _usage: &str, what: &str) -> Reply {
        match what {
            "context" => Reply::new(format!(
                "model={} time={} mode={} {} fact={}",
                context::model().unwrap_or_default(),
                context::time(),
                format!("{:?}", context::mode()).to_lowercase(),
                if context::attended() { "attended" } else { "alone" },
                state::fact::<String>("other.colour").unwrap_or_default(),
            ))
            .resume("Go on."),
            "state" => Reply::new(format!(
                "run={} session={} store={} kept={}",
                Scope::Run.keys().join(","),
                Scope::Session.keys().join(","),
                Scope::Store.keys().join(","),
                Scope::Session.get::<String>("kept").unwrap_or_default(),
            )),
            _ => {
                let (prompt, call) =
                    (&ledger::session().prompts()[0], &ledger::session().calls()[0]);
                Reply::new(format!(
                    "prompt={}:{}:{} call={}:{}:{} seen={} horizon={}",
                    prompt.role,
                    prompt.sender.as_deref().unwrap_or_default(),
                    prompt.text,
                    call.facts.tool,
                    call.verdict,
                    call.status,
                    ledger::sightings("email", "ann@example.org")[0].origin,
                    ledger::horizon(),
                ))
            }
        }
    }
}
