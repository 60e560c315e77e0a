//! What the owner is shown: what will happen and where, why the gate asks, and what a yes covers.

use hookgate_sdk::ledger::Origin;
use hookgate_sdk::{Access, Control, Effect, Finding, Objection, Segment, ToolCall, call, context};

use crate::concern::{Concern, Fault, Permit, Reach};
use crate::settings::{Action, Policy, Settings};
use crate::taint::Session;
use crate::{GATE, SELF_PROTECTION, glob, grants, kept, shell, vouch};

/// Only this many are explained, since agents cut a question short, some at 512 characters.
const MAX_CONCERNS: usize = 3;
/// And this many are named. A yes covers none that the owner was not shown.
pub const MAX_SHOWN: usize = 8;
/// No address is longer, so none is ever cut.
const MAX_ADDRESS: usize = 254;
/// Of a longer line, only the command in question is shown.
const MAX_COMMAND: usize = 100;

/// `code` is that with which the owner can allow the call for good.
pub fn objection(
    settings: &Settings,
    session: &Session,
    call: &ToolCall,
    concerns: &[Concern],
    code: Option<&str>,
) -> Objection {
    let mut reasons: Vec<String> = Vec::new();
    for (at, concern) in concerns.iter().enumerate().take(MAX_SHOWN) {
        let brief = concern.permit(call).filter(|_| at >= MAX_CONCERNS);
        let reason = brief.map_or_else(
            || reason(concern),
            |own| format!("it would {}", shorten(&own.words, MAX_ADDRESS)),
        );
        reasons.extend(Some(reason).filter(|reason| !reasons.contains(reason)));
    }
    if concerns.len() > MAX_SHOWN {
        reasons.push(format!("and {} more", concerns.len() - MAX_SHOWN));
    }
    let message =
        format!("{}. Why: {}.{}", action(call, concerns), reasons.join("; "), origin(session));
    Objection::new(GATE, message).fix(fix(settings, call, concerns, code))
}

/// None if the owner has switched the rule off.
pub fn self_protection(session: &Session, call: &ToolCall) -> Option<Objection> {
    let command = call.segments.iter().find(|segment| segment.has_tag("hookgate"));
    let file = call.paths.iter().find(|file| file.access() != Access::Read);
    let what = command.map(quoted).or(file.map(|file| file.path.clone()));
    let what = what.map(|what| format!(" ({})", shorten(&what, 120))).unwrap_or_default();
    let message = format!(
        "{}{what} could change or switch off hookgate's guards.{}",
        call.tool,
        origin(session)
    );
    let fix = "Approve it only if you asked for this, or make the change yourself.";
    let is_enabled = Finding::new(SELF_PROTECTION, &message).fix(fix).report();
    is_enabled.then(|| Objection::new(SELF_PROTECTION, message).fix(fix))
}

/// What will happen, and where.
fn action(call: &ToolCall, concerns: &[Concern]) -> String {
    let step = concerns.iter().find_map(|concern| match concern {
        Concern::Step(command, _) => Some(command.segment),
        Concern::Command(segment) => Some(*segment),
        _ => None,
    });
    let online = call.segments.iter().find(|segment| segment.has_tag("network"));
    let changing = call.segments.iter().find(|segment| segment.effect() != Effect::Read);
    let has_value = concerns.iter().any(|concern| matches!(concern, Concern::Value(_)));
    let segment = step.or(online.filter(|_| has_value)).or(changing).or(call.segments.first());
    let whole =
        call::command_argument().and_then(|name| Some(context::args()[name].as_str()?.to_owned()));
    let command = whole
        .filter(|line| line.len() <= MAX_COMMAND && !line.contains('\n'))
        .or(segment.map(quoted));
    let means =
        command.map_or(shorten(&call.tool, 80), |own| format!("`{}`", shorten(&own, MAX_COMMAND)));
    let is_address =
        |kind: &str| matches!(kind, "email" | "phone" | "recipient" | "channel" | "user" | "iban");
    let addresses = call.controls.iter().filter(|control| is_address(&control.kind));
    let addresses: Vec<_> = addresses.map(|control| shorten(&control.value, MAX_ADDRESS)).collect();
    let url = call.controls.iter().find(|control| vouch::is_reached(call, control));
    let file = concerns.iter().find_map(|concern| match concern {
        Concern::Change(file, _) | Concern::File(file, _) if file.access() != Access::Read => {
            Some(file)
        }
        _ => None,
    });
    let is_client = segment.is_none_or(|own| own.effect() == Effect::Send && !own.has_tag("forge"));
    match (url.filter(|_| is_client), file.filter(|_| step.is_none())) {
        _ if !addresses.is_empty() && call.effect() != Effect::Destructive => {
            let more = addresses.len().saturating_sub(5);
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            format!("Send to {}{more} with {means}", addresses[..addresses.len().min(5)].join(", "))
        }
        (_, Some(file)) if file.access() == Access::Delete => {
            format!("Delete {} with {means}", path(&file.path))
        }
        (_, Some(file)) => format!("Change {} with {means}", path(&file.path)),
        (Some(url), _) if call.has_tag("fetch") || call.intent.as_deref() == Some("download") => {
            format!("Fetch {} with {means}", link(&url.value))
        }
        (Some(url), _) => format!("Send to {} with {means}", link(&url.value)),
        _ if segment.is_some() => format!("Run {means}"),
        _ => format!("Use {means} with {}", arguments()),
    }
}

/// The command as it would be typed.
fn quoted(segment: &Segment) -> String {
    let quote =
        |word: &String| match word.contains(|c: char| c.is_whitespace() || ";|&<>".contains(c)) {
            _ if segment.argv.len() == 1 => word.clone(),
            true if word.contains('\'') => format!("\"{word}\""),
            true => format!("'{word}'"),
            false if word.is_empty() => "''".into(),
            false => word.clone(),
        };
    segment.argv.iter().map(quote).collect::<Vec<_>>().join(" ")
}

/// The host is never cut.
fn link(url: &str) -> String {
    shorten(url, glob::host_of(url).len().min(MAX_ADDRESS) + 60)
}

/// The end of a path says most.
fn path(path: &str) -> String {
    let start = path.ceil_char_boundary(path.len().saturating_sub(120));
    format!("{}{}", if start > 0 { "…" } else { "" }, shorten(&path[start..], 120))
}

fn origin(session: &Session) -> String {
    let Some(first) = &session.taint else { return String::new() };
    let latest = session.latest_source.as_ref().filter(|latest| *latest != first);
    let latest = latest.map(|latest| format!(", and last from {latest}")).unwrap_or_default();
    format!(" This conversation holds external content from {first}{latest}.")
}

fn reason(concern: &Concern) -> String {
    match concern {
        Concern::Strict => "the strict policy lets only local reads pass".into(),
        Concern::Unrequested(Some(intent)) => unrequested(intent),
        Concern::Unrequested(None) => {
            "no request can license this tool, as it has no intent".into()
        }
        Concern::Value(control) => unvouched(control),
        Concern::Host(host) => {
            format!("nobody vouched for the host {}", shorten(host, MAX_ADDRESS))
        }
        Concern::File(file, why) => format!("{} {why}", path(&file.path)),
        Concern::Command(segment) => {
            let does = match segment.effect() {
                _ if segment.has_tag("install") => "installs software",
                _ if segment.has_tag("git-push") => "pushes",
                _ if segment.has_tag("network") => "uses the network",
                Effect::Destructive => "deletes",
                Effect::Write => "does more than edit a file",
                _ => "runs code",
            };
            let start = Segment {
                argv: segment.argv.iter().take(2).cloned().collect(),
                ..(*segment).clone()
            };
            format!("`{}` {does}", shorten(&quoted(&start), 40))
        }
        Concern::Unparsed => "the command could not be understood".into(),
        Concern::Opaque => "there is no telling what this does".into(),
        Concern::Step(_, fault) | Concern::Change(_, fault) | Concern::Tool(fault) => {
            shorten(&explanation(fault), 2 * MAX_ADDRESS)
        }
    }
}

fn explanation(fault: &Fault) -> String {
    match fault {
        Fault::Unclear(why) => shorten(why, 160),
        Fault::Steering(file) => format!("{} steers an agent or runs by itself", path(file)),
        Fault::Deletion(file) => format!("{} is not among the project's working files", path(file)),
        Fault::OutsideFolder(file) | Fault::OutsideFile(file) => {
            format!("{} is outside the project", path(file))
        }
        Fault::Fetch(target) | Fault::Send(_, target) | Fault::Recipient(target) => {
            format!("nobody vouched for {target}")
        }
        Fault::Site(host) => format!("it acts on a page of {host}, where you may be signed in"),
        Fault::Unfamiliar(shape) | Fault::UnfamiliarTool(shape) => {
            format!("`{shape}` has not been used here before")
        }
        Fault::Unrequested(_, intent) => unrequested(intent),
        Fault::Package(name) => format!("{name} is a package that you did not name"),
        Fault::Foreign(what) => format!("{what} is somebody else's code, which you did not name"),
        Fault::Written { what, line, file } => {
            let name = file.rsplit('/').next().filter(|name| !name.is_empty());
            let line = if line.is_empty() { String::new() } else { format!(": `{line}`") };
            name.map_or(format!("the code {what}{line}"), |name| {
                format!("new code in {name} {what}{line}")
            })
        }
        Fault::Private(read) | Fault::PrivateTo(_, read) => {
            format!("this conversation has read something private ({})", read.what)
        }
        Fault::Control(act) | Fault::Push(act) => format!("your request does not say to {act}"),
        Fault::Schedule(prompt) => {
            format!("a later run will take this for your words: \"{}\"", shorten(prompt, 200))
        }
    }
}

fn unrequested(intent: &str) -> String {
    format!("your request does not ask for this ({intent})")
}

/// `name: value` for each argument, which reads better than JSON.
fn arguments() -> String {
    let args = context::args();
    let fields = args.as_object().into_iter().flatten().map(|(name, value)| {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        format!("{name}: {}", shorten(&text, 80))
    });
    let text = fields.collect::<Vec<_>>().join(", ");
    if text.is_empty() { "no arguments".into() } else { shorten(&text, 160) }
}

fn unvouched(Control { argument, kind, value }: &Control) -> String {
    let seen = [Origin::Text, Origin::Search]
        .into_iter()
        .find_map(|origin| vouch::seen(kind, value, origin)?.tool);
    let seen = seen.map(|tool| format!(" (seen in a result of {})", shorten(&tool, 40)));
    let seen = seen.unwrap_or_default();
    match kind.as_str() {
        "secret" => format!("you did not give this {argument}"),
        "url" | "link" => format!("nobody vouched for {}{seen}", link(value)),
        _ => format!("nobody vouched for {} in `{argument}`{seen}", shorten(value, MAX_ADDRESS)),
    }
}

fn fix(settings: &Settings, call: &ToolCall, concerns: &[Concern], code: Option<&str>) -> String {
    let is_balanced = settings.policy == Policy::Balanced;
    if !context::attended() {
        let permits = listed(concerns.iter().filter_map(|concern| concern.permit(call)));
        let by_command = code.map(|code| format!("`hookgate allow {code}` allows it to {permits}"));
        let add = if kept::is_locked() { "have your administrator add" } else { "add" };
        let by_grant = grants::proposal(call, concerns).map(|grant| {
            format!("{add} this grant to `grants` under [plugins.content-gate.settings]: {grant}")
        });
        return match Vec::from_iter(by_command.into_iter().chain(by_grant)).join(". Or ") {
            none if none.is_empty() => {
                "Nothing can allow this for good: run it while you are there.".into()
            }
            ways => format!("If this is the job's own work, {ways}"),
        };
    }
    let always = code.map(|code| format!(" `/hookgate always {code}` allows it for good."));
    let always = always.unwrap_or_default();
    if settings.action == Action::Deny && kept::is_locked() {
        return "Start a new conversation for this, or ask your administrator.".into();
    }
    if settings.action == Action::Deny {
        return format!("If you trust that content, say `/hookgate clear` and ask again.{always}");
    }
    let cover =
        if is_balanced { cover(call, concerns) } else { cover_of_provenance(call, concerns) };
    format!("{cover}{always}")
}

fn cover(call: &ToolCall, concerns: &[Concern]) -> String {
    let permits = || concerns.iter().take(MAX_SHOWN).filter_map(|concern| concern.permit(call));
    let of = |reach| listed(permits().filter(move |permit| permit.reach == reach));
    let scopes =
        [(Reach::Repository, "in this project"), (Reach::Conversation, "in this conversation")];
    let covered = scopes
        .iter()
        .map(|(reach, scope)| (of(*reach), scope))
        .filter(|(words, _)| !words.is_empty());
    let covered: Vec<String> = covered.map(|(words, scope)| format!("{words} {scope}")).collect();
    if covered.is_empty() {
        "A yes covers only this call.".into()
    } else {
        format!("A yes also lets it {}.", covered.join(", and "))
    }
}

fn listed(permits: impl Iterator<Item = Permit>) -> String {
    let mut words: Vec<String> = Vec::new();
    for permit in permits.map(|permit| shorten(&permit.words, 140)) {
        words.extend(Some(permit).filter(|permit| !words.contains(permit)));
    }
    if words.len() > MAX_CONCERNS {
        let more = words.drain(MAX_CONCERNS..).count();
        words.push(format!("{more} more as above"));
    }
    words.join(", ")
}

fn cover_of_provenance(call: &ToolCall, concerns: &[Concern]) -> String {
    let hint = concerns.iter().find_map(|concern| match concern {
        Concern::Command(segment) => shell::routine_covered(segment).map(|routine| {
            format!(" For the session, that covers {routine}, and any code that they run.")
        }),
        Concern::Value(url)
            if call.is_fetch()
                && !kept::is_locked()
                && glob::is_host_pattern(glob::host_of(&url.value)) =>
        {
            Some(format!(
                " `/hookgate trust {}` covers the site.",
                shorten(glob::host_of(&url.value), 80)
            ))
        }
        Concern::Opaque if call.effect() == Effect::Unknown => {
            Some(" `hookgate tools` helps to say what this tool does.".into())
        }
        _ => None,
    });
    format!("Approve it only if it is what you want.{}", hint.unwrap_or_default())
}

/// One line of at most `limit` characters, with nothing invisible: the text may be an attacker's.
pub fn shorten(text: &str, limit: usize) -> String {
    let hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}')
            || matches!(c, '\u{2060}'..='\u{2069}')
    };
    let mut characters = text.chars().map(|c| match c {
        '\n' | '\r' | '\t' => ' ',
        _ if hidden(c) => '\u{FFFD}',
        _ => c,
    });
    let mut short: String = characters.by_ref().take(limit).collect();
    short.extend(characters.next().map(|_| '…'));
    short
}
