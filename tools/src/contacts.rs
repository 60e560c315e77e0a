//! Email addresses and phone numbers, on a command line and in the owner's address book.

use crate::facts::{CallFacts, Effect, SeenValue};
use crate::values;

const MAX_ENTRIES: usize = 2_000;

/// The kind of value that the whole text is, if it is an email address or a phone number.
pub fn kind(text: &str) -> Option<&'static str> {
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    if digits >= 7 && text.bytes().all(|byte| byte.is_ascii_digit() || b"+ -()".contains(&byte)) {
        Some("phone")
    } else {
        (values::addresses(text) == [text.to_ascii_lowercase()]).then_some("email")
    }
}

/// The entries in what an address book printed, as a table or as JSON. They count only if it was the
/// call's one command, since another could print anything.
pub fn in_result(call: &CallFacts, text: &str) -> Vec<SeenValue> {
    let [segment] = &call.segments[..] else { return Vec::new() };
    if call.effect != Effect::Read || !segment.tags.iter().any(|tag| tag == "address-book") {
        return Vec::new();
    }
    // A program may repeat what it was asked for. What an expansion gave it is not known.
    let asked = segment.argv.join(" ").to_ascii_lowercase();
    if asked.contains(['$', '`']) {
        return Vec::new();
    }
    let cells = text.split(['"', '\t', '\n']).flat_map(|part| part.split("  ")).map(str::trim);
    let entries = cells.filter_map(|cell| {
        let kind = kind(cell).filter(|_| !asked.contains(&cell.to_ascii_lowercase()))?;
        Some(SeenValue { kind: kind.into(), value: values::normalise(kind, cell), trusted: true })
    });
    entries.take(MAX_ENTRIES).collect()
}
