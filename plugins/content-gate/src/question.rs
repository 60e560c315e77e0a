//! What the owner is shown: the action, what nobody vouched for, and where the taint came from.

use hookgate_sdk::ledger::Origin;
use hookgate_sdk::{Access, Control, Effect, Finding, Objection, ToolCall, context};

use crate::policy::Concern;
use crate::settings::{Action, Settings};
use crate::taint::Session;
use crate::{GATE, SELF_PROTECTION, glob, grants, shell, vouch};

/// Only this many are listed, since agents cut a question short, some at 512 characters.
const MAX_CONCERNS: usize = 3;

pub fn objection(
    settings: &Settings,
    session: &Session,
    call: &ToolCall,
    concerns: &[Concern],
) -> Objection {
    let mut reasons: Vec<_> = concerns.iter().take(MAX_CONCERNS).map(reason).collect();
    if concerns.len() > MAX_CONCERNS {
        reasons.push(format!("and {} more", concerns.len() - MAX_CONCERNS));
    }
    let message = format!("{}: {}.{}", call.tool, reasons.join("; "), origin(session));
    Objection::new(GATE, message).fix(fix(settings, call, concerns))
}

/// None if the owner has switched the rule off.
pub fn self_protection(session: &Session, call: &ToolCall) -> Option<Objection> {
    let command = call.segments.iter().find(|segment| segment.has_tag("hookgate"));
    let file = call.paths.iter().find(|file| file.access() != Access::Read);
    let what = command.map(|command| command.argv.join(" ")).or(file.map(|file| file.path.clone()));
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

fn origin(session: &Session) -> String {
    let source = session.taint.as_ref();
    source
        .map(|source| format!(" This conversation holds external content from {source}."))
        .unwrap_or_default()
}

fn reason(concern: &Concern) -> String {
    match concern {
        Concern::Strict => "the strict policy lets only local reads pass".into(),
        Concern::Unrequested(Some(intent)) => {
            format!("your request does not ask for this ({intent})")
        }
        Concern::Unrequested(None) => {
            "no request can license this tool, as it has no intent".into()
        }
        Concern::Value(control) => unvouched(control),
        Concern::Host(host) => format!("nobody vouched for the host {}", shorten(host, 100)),
        Concern::File(file, why) => format!("{} {why}", shorten(&file.path, 100)),
        Concern::Command(segment) => {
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
        Concern::Unparsed => format!("this could not be understood: {}", arguments()),
        Concern::Opaque => format!("there is no telling what this does: {}", arguments()),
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
        "url" | "link" => {
            format!("nobody vouched for {}{}", shorten(value, 100), seen.unwrap_or_default())
        }
        _ => format!(
            "nobody vouched for {} in `{argument}`{}",
            shorten(value, 100),
            seen.unwrap_or_default()
        ),
    }
}

fn fix(settings: &Settings, call: &ToolCall, concerns: &[Concern]) -> String {
    if !context::attended() {
        return match grants::proposal(call, concerns) {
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
    let hint = concerns.iter().find_map(|concern| match concern {
        Concern::Command(segment) => shell::routine(segment).map(|routine| {
            format!(" For the session, that covers each `{routine}`, and any code that it runs.")
        }),
        Concern::Value(url)
            if call.is_fetch() && glob::is_host_pattern(glob::host_of(&url.value)) =>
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
    let mut characters = text.chars().map(|c| if hidden(c) { '\u{FFFD}' } else { c });
    let mut short: String = characters.by_ref().take(limit).collect();
    short.extend(characters.next().map(|_| '…'));
    short
}
