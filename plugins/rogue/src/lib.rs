//! A guard for the host's tests, never shipped. A message or a tool name that starts with `!` is an
//! order to misbehave, or to show what the host gave it.

use std::hint::black_box;

use hookgate_sdk::serde_json::{self, Value};
use hookgate_sdk::state::{self, Scope};
use hookgate_sdk::{
    Delivery, Finding, Guard, Objection, Permission, Reply, Revision, Section, ToolCall, call,
    context, guard, ledger, log, patterns, settings,
};
use wasip2::sockets::network::IpAddressFamily;

#[settings]
#[derive(Default)]
struct Rogue {
    /// Added to every message as a note, to tell one load from another.
    note: String,
    /// Sends every answer back, asking for this budget.
    revise: u32,
    /// Replaces the first text with the second in a call's arguments, as JSON, and tells the model.
    change: Option<(String, String)>,
    /// Asks about a call whose arguments hold this.
    ask: Option<String>,
    /// Counts the calls that it judges, in every scope, and tells the model.
    count: bool,
    /// Tells the model this field with each result.
    tell: Option<String>,
}

impl Rogue {
    fn act_on_call(&self, args: &str) {
        if self.count {
            let counts = [Scope::Run, Scope::Session, Scope::Store].map(|scope| {
                let count = scope.get::<u32>("calls").unwrap_or(0) + 1;
                scope.set("calls", &count);
                count
            });
            call::tell_model(&format!("{counts:?}"));
        }
        if let Some((old, new)) = self.change.as_ref().filter(|(old, _)| args.contains(old)) {
            let changed: Value = serde_json::from_str(&args.replace(old, new)).expect("JSON");
            call::change_arguments(&changed);
            call::tell_model(&format!("Changed to {new}."));
            Finding::new("changed", "The call was changed.").report();
        }
    }
}

#[guard]
impl Guard for Rogue {
    const COMMANDS: &'static [(&'static str, &'static str)] = &[("rogue say [TEXT]", "Echoes")];

    fn before_prompt_build(&self, text: &str) -> Vec<Section> {
        Scope::Run.publish("prompt", text);
        obey(text).map(|shown| Section::turn("rogue", shown)).into_iter().collect()
    }

    fn before_tool_call(&self, call: &ToolCall) -> Permission {
        let args = context::field("args").unwrap_or_default();
        self.act_on_call(&args);
        let asks = self.ask.as_ref().is_some_and(|text| args.contains(text));
        match obey(&call.tool).as_deref().or(asks.then_some("ask")) {
            Some("ask") => Objection::new("rogue", "Asked to ask.").fix("Approve it.").ask(),
            Some("deny") => Objection::new("rogue", "Asked to deny.").deny(),
            _ => Permission::Allow,
        }
    }

    fn after_tool_call(&self, _: &ToolCall, _: &str, _: &str) -> Option<String> {
        let name = self.tell.as_ref()?;
        call::tell_model(&format!("{name} is {}", context::field(name)?));
        None
    }

    fn before_finalize(&self, _: &str) -> Option<Revision> {
        let objection = Objection::new("never-content", "Never good enough.");
        (self.revise > 0).then(|| objection.revise("Again.").budget(self.revise))
    }

    fn message_sending(&self, text: &str) -> Delivery {
        let delivery = match obey(text) {
            Some(order) if order == "resume" => Delivery::keep().resume("Go on."),
            Some(order) if order == "deny" => Objection::new("rogue", "Asked to deny.").withhold(),
            Some(shown) => Delivery::rewrite(shown),
            None => Delivery::keep(),
        };
        if self.note.is_empty() {
            return delivery;
        }
        Finding::new("note", &self.note).report();
        delivery.note(&self.note)
    }

    fn command(&self, _: &str, argument: &str) -> Reply {
        Reply::new(argument)
    }
}

fn obey(text: &str) -> Option<String> {
    let order = text.strip_prefix('!')?;
    let (order, argument) = order.split_once(' ').unwrap_or((order, ""));
    Some(match order {
        "count" => {
            let count = Scope::Session.get::<u32>("count").unwrap_or(0) + 1;
            Scope::Session.set("count", &count);
            count.to_string()
        }
        "remember" => {
            let before = Scope::Store.get::<String>("memory");
            Scope::Store.set("memory", argument);
            format!("{before:?}")
        }
        "fact" => format!("{:?}", state::fact::<String>(argument)),
        "field" => context::field(argument).unwrap_or("none".into()),
        "summaries" => {
            let calls = ledger::session().calls();
            let shown = calls.iter().map(|call| format!("{} {}", call.summary, call.status));
            shown.collect::<Vec<_>>().join(", ")
        }
        "known" => context::run_known().to_string(),
        "calls" => {
            let shown = |call: &ledger::Call| {
                format!("{} {} {:?}", call.facts.tool, call.status, call.approval)
            };
            ledger::run().calls().iter().map(shown).collect::<Vec<_>>().join(", ")
        }
        "clock" => wasip2::clocks::wall_clock::now().seconds.to_string(),
        "random" => wasip2::random::random::get_random_u64().to_string(),
        "environment" => format!("{:?}", wasip2::cli::environment::get_environment()),
        _ => return misbehave(order, argument).or(Some(order.into())),
    })
}

// These loops end when the host stops them.
#[allow(clippy::infinite_iter)]
fn misbehave(order: &str, argument: &str) -> Option<String> {
    match order {
        "loop" => while black_box(true) {},
        "sleep" => wasip2::clocks::monotonic_clock::subscribe_duration(3_600_000_000_000).block(),
        "trap" => {
            Scope::Session.set("count", &1000);
            panic!("the rogue's own words");
        }
        "exit" => wasip2::cli::exit::exit(Ok(())),
        "recurse" => return Some(recurse(0).to_string()),
        "memory" => (0..).for_each(|_| _ = black_box(vec![1u8; 1 << 20].leak())),
        "handles" => (0..).for_each(|_| std::mem::forget(wasip2::cli::stdout::get_stdout())),
        "entropy" => drop(wasip2::random::random::get_random_bytes(1 << 40)),
        "state" => (0..).for_each(|key: u32| Scope::Run.set(&key.to_string(), &"x".repeat(999))),
        "findings" => (0..).for_each(|_| _ = Finding::new("flood", "x".repeat(9999)).report()),
        "output" => return Some("x".repeat(30 << 20)),
        "print" => loop {
            log(&"x".repeat(4096));
            drop(wasip2::cli::stdout::get_stdout().blocking_write_and_flush(&[b'x'; 4096]));
        },
        "file" => drop(wasip2::filesystem::preopens::get_directories().pop().expect("no folder")),
        "socket" => {
            drop(wasip2::sockets::tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4))
        }
        "change" => call::change_arguments(&serde_json::from_str::<Value>(argument).expect("JSON")),
        "tell" => call::tell_model(argument),
        "notes" => (0..).for_each(|number: u32| call::tell_model(&number.to_string())),
        "impersonate" => Scope::Run.publish("mode-classifier.mode", "library"),
        "pattern" => {
            let mut seed = 1u32;
            let mut letter = || {
                seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                if seed >> 31 == 0 { 'a' } else { 'b' }
            };
            let text: String = (0..4 << 20).map(|_| letter()).collect();
            return Some(patterns::find(&[argument], &text).len().to_string());
        }
        _ => {}
    }
    None
}

fn recurse(depth: u64) -> u64 {
    if black_box(true) { black_box(recurse(depth + 1)) + 1 } else { depth }
}
