//! What the owner is shown: the action, what nobody vouched for, and where the taint came from.

use hookgate_sdk::ledger::Origin;
use hookgate_sdk::{Access, Control, Effect, Finding, Objection, ToolCall, context};

use crate::policy::Doubt;
use crate::settings::{Action, Settings};
use crate::taint::Session;
use crate::{GATE, SELF_PROTECTION, glob, grants, shell, vouch};

/// Agents cut a question short, some at 512 characters.
const MAX_DOUBTS: usize = 3;

pub fn objection(
    settings: &Settings,
    session: &Session,
    call: &ToolCall,
    doubts: &[Doubt],
) -> Objection {
    let mut reasons: Vec<_> = doubts.iter().take(MAX_DOUBTS).map(reason).collect();
    if doubts.len() > MAX_DOUBTS {
        reasons.push(format!("and {} more", doubts.len() - MAX_DOUBTS));
    }
    let message = format!("{}: {}.{}", call.tool, reasons.join("; "), origin(session));
    Objection::new(GATE, message).fix(fix(settings, call, doubts))
}

/// None if the owner has switched the rule off.
pub fn self_protection(session: &Session, call: &ToolCall) -> Option<Objection> {
    let command = call.segments.iter().find(|segment| segment.has_tag("hookgate"));
    let file = call.paths.iter().find(|file| file.access() != Access::Read);
    let what = command.map(|own| own.argv.join(" ")).or(file.map(|own| own.path.clone()));
    let what = what.map(|what| format!(" ({})", shorten(&what, 120))).unwrap_or_default();
    let message = format!(
        "{}{what} could change or switch off hookgate's guards.{}",
        call.tool,
        origin(session)
    );
    let fix = "Approve it only if you asked for this, or make the change yourself.";
    let stands = Finding::new(SELF_PROTECTION, &message).fix(fix).report();
    stands.then(|| Objection::new(SELF_PROTECTION, message).fix(fix))
}

fn origin(session: &Session) -> String {
    let source = session.taint.as_ref();
    source
        .map(|own| format!(" This conversation holds external content from {own}."))
        .unwrap_or_default()
}

fn reason(doubt: &Doubt) -> String {
    match doubt {
        Doubt::Strict => "the strict policy lets only local reads pass".into(),
        Doubt::Unrequested(Some(intent)) => {
            format!("your request does not ask for this ({intent})")
        }
        Doubt::Unrequested(None) => "no request can license this tool, as it has no intent".into(),
        Doubt::Value(control) => unvouched(control),
        Doubt::Host(host) => format!("nobody vouched for the host {}", shorten(host, 100)),
        Doubt::File(file, why) => format!("{} {why}", shorten(&file.path, 100)),
        Doubt::Command(segment) => {
            let does = match segment.effect() {
                _ if segment.has_tag("install") => "installs software",
                _ if segment.has_tag("git-push") => "pushes",
                _ if segment.has_tag("network") => "uses the network",
                Effect::Destructive => "deletes",
                Effect::Write => "does more than edit a file",
                _ => "runs code",
            };
            format!("`{}` {does}", shorten(&segment.argv.join(" "), 100))
        }
        Doubt::Unparsed => format!("this could not be understood: {}", arguments()),
        Doubt::Opaque => format!("there is no telling what this does: {}", arguments()),
    }
}

fn arguments() -> String {
    shorten(&context::field("args").unwrap_or_default(), 140)
}

fn unvouched(Control { argument, kind, value }: &Control) -> String {
    let seen = [Origin::Text, Origin::Search]
        .into_iter()
        .find_map(|origin| vouch::seen(kind, value, origin)?.tool);
    let seen = seen.map(|tool| format!(" (seen in a result of {})", shorten(&tool, 40)));
    match kind.as_str() {
        "secret" => format!("you did not give this {argument}"),
        "url" => format!("nobody vouched for {}{}", shorten(value, 100), seen.unwrap_or_default()),
        _ => format!(
            "nobody vouched for {} in `{argument}`{}",
            shorten(value, 100),
            seen.unwrap_or_default()
        ),
    }
}

fn fix(settings: &Settings, call: &ToolCall, doubts: &[Doubt]) -> String {
    if !context::attended() {
        return match grants::proposal(call, doubts) {
            Some(grant) => format!(
                "If this is the job's own work, add this grant to `grants` under \
                 [plugins.content-gate.settings]: {grant}"
            ),
            None => "No standing grant can allow this: run it while you are there.".into(),
        };
    }
    if settings.action == Action::Deny {
        return "If you trust that content, say `/hookgate clear` and ask again.".into();
    }
    let hint = doubts.iter().find_map(|doubt| match doubt {
        Doubt::Command(segment) => shell::routine(segment).map(|routine| {
            format!(" For the session, that covers each `{routine}`, and any code that it runs.")
        }),
        Doubt::Value(url) if call.is_fetch() && glob::is_host_pattern(vouch::host(&url.value)) => {
            Some(format!(
                " `/hookgate trust {}` covers the site.",
                shorten(vouch::host(&url.value), 80)
            ))
        }
        Doubt::Opaque if call.effect() == Effect::Unknown => {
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
            || matches!(c, '\u{200B}'..='\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2060}'..='\u{2069}')
    };
    let mut characters = text.chars().map(|c| if hidden(c) { '\u{FFFD}' } else { c });
    let mut short: String = characters.by_ref().take(limit).collect();
    short.extend(characters.next().map(|_| '…'));
    short
}
