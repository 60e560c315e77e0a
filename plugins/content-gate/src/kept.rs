//! The permits that outlive a conversation, and the commands that give, list and undo them.
//!
//! Each record has a key of its own in the scope `store`, since concurrent sessions would lose each
//! other's changes to a shared list.

use std::collections::BTreeMap;

use hookgate_sdk::context;
use hookgate_sdk::serde_json::json;
use hookgate_sdk::state::Scope;
use serde::{Deserialize, Serialize};

use crate::question::shorten;

/// No path starts so, which keeps these keys apart from the marks of notes.
pub const PREFIX: &str = "//";

/// Within the store's quota together with the marks: how many records of a kind, of how many bytes.
#[derive(Clone, Copy)]
struct Kind {
    name: &'static str,
    count: usize,
    bytes: usize,
}

/// What a stopped call would need.
const STOP: Kind = Kind { name: "stop", count: 12, bytes: 2 << 10 };
/// What a repository's conversations have said yes to, or used before any outside text.
const REMEMBERED: Kind = Kind { name: "yes", count: 16, bytes: 5 << 10 };
/// What the owner has allowed for good. None is ever dropped, so their bytes are counted together.
const ALLOWED: Kind = Kind { name: "always", count: usize::MAX, bytes: 64 << 10 };
/// What was revoked lately, for the conversations that still hold a copy.
const REVOKED: Kind = Kind { name: "revoked", count: 1, bytes: 2 * REMEMBERED.bytes };

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Record {
    place: String,
    permits: Vec<String>,
    time: u64,
    /// Whether the gate was locked when it was written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    locked: bool,
}

/// Whether the gate is managed, and the owner may exempt nothing from it.
pub fn is_locked() -> bool {
    context::field("locked").as_deref() == Some("true")
}

impl Record {
    fn new(place: String, permits: Vec<String>) -> Record {
        Record { place, permits, ..Record::default() }
    }

    /// What the owner allowed before the gate was locked does not bind it.
    fn counts(&self) -> bool {
        self.locked || !is_locked()
    }
}

impl Kind {
    fn key(self, code: &str) -> String {
        format!("{PREFIX}{} {code}", self.name)
    }

    fn get(self, code: &str) -> Option<Record> {
        Scope::Store.get(&self.key(code)).filter(Record::counts)
    }

    /// With their codes, oldest first.
    fn all(self) -> Vec<(String, Record)> {
        self.stored().into_iter().filter(|(_, record)| record.counts()).collect()
    }

    /// As [`Kind::all`], with those that do not count.
    fn stored(self) -> Vec<(String, Record)> {
        let start = self.key("");
        let keys = Scope::Store.keys();
        let codes = keys.iter().filter_map(|key| key.strip_prefix(&start));
        let read = |code: &str| Some((code.into(), Scope::Store.get(&self.key(code))?));
        let mut all: Vec<(String, Record)> = codes.filter_map(read).collect();
        all.sort_by_key(|(_, record)| record.time);
        all
    }

    fn set(self, code: &str, mut record: Record) {
        let all = self.stored();
        record.locked = is_locked();
        // Events of one millisecond still have an order.
        record.time = all.last().map_or(0, |(_, last)| last.time + 1).max(context::time());
        Scope::Store.set(&self.key(code), &record);
        let others: Vec<_> = all.iter().filter(|(own, _)| own != code).collect();
        for (old, _) in &others[..(others.len() + 1).saturating_sub(self.count)] {
            Scope::Store.remove(&self.key(old));
        }
    }
}

/// Six letters and digits that stand for these texts: FNV-1a.
pub fn code_of<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let bytes = texts.into_iter().flat_map(|text| text.bytes().chain([0]));
    let hash = bytes
        .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    format!("{:06x}", hash >> 8)
}

pub fn add_all(list: &mut Vec<String>, new: Vec<String>, max_bytes: usize) {
    list.retain(|old| !new.contains(old));
    list.extend(new);
    list.dedup();
    while list.iter().map(|own| own.len() + 8).sum::<usize>() > max_bytes {
        list.remove(0);
    }
}

pub fn remembered(place: &str) -> Vec<String> {
    let record = REMEMBERED.get(&code_of([place])).filter(|record| record.place == place);
    record.unwrap_or_default().permits
}

pub fn remember(place: &str, new: Vec<String>) {
    let mut permits = remembered(place);
    if !place.is_empty() && place.len() < 300 && new.iter().any(|own| !permits.contains(own)) {
        add_all(&mut permits, new, REMEMBERED.bytes);
        REMEMBERED.set(&code_of([place]), Record::new(place.into(), permits));
    }
}

pub fn allowed(place: &str) -> Vec<String> {
    let here = ALLOWED.all().into_iter().filter(|(_, record)| record.place == place);
    here.flat_map(|(_, record)| record.permits).collect()
}

/// Keeps what a stopped call would need, and returns its code. One code never has two meanings.
pub fn note_stop(place: String, permits: Vec<String>) -> Option<String> {
    let size = place.len() + permits.iter().map(|own| own.len() + 8).sum::<usize>();
    let code = code_of([&place].into_iter().chain(&permits).map(String::as_str));
    let differs = |old: Record| old.place != place || old.permits != permits;
    if size > STOP.bytes
        || is_locked()
        || STOP.get(&code).is_some_and(differs)
        || ALLOWED.get(&code).is_some_and(differs)
    {
        return None;
    }
    STOP.set(&code, Record::new(place, permits));
    Some(code)
}

/// `/hookgate always`. With no code it is about this conversation's last stop, or else anybody's.
pub fn allow(typed: &str, last_here: Option<&str>) -> String {
    let newest = || STOP.all().pop().map(|(code, _)| code);
    let given = Some(typed.to_ascii_lowercase()).filter(|code| !code.is_empty());
    let Some(code) = given.or(last_here.map(String::from)).or_else(newest) else {
        return refuse("No call has been stopped lately.");
    };
    let Some(record) = STOP.get(&code) else {
        let code = shorten(&code, 20);
        return refuse(&format!("No call that was stopped lately has the code {code}."));
    };
    let used: usize = ALLOWED.all().iter().map(|(_, own)| line(own).len() + 100).sum();
    if used > ALLOWED.bytes {
        return refuse("The list is full: undo some, or use the setting `allow`.");
    }
    let reply = format!("Always allowed {}. To undo: `{} {code}`.", line(&record), undo_command());
    ALLOWED.set(&code, record);
    Scope::Run.publish(CHANGED, &true);
    reply
}

/// The fact that says whether a command has changed the list.
const CHANGED: &str = "allowed_changed";

fn refuse(cause: &str) -> String {
    Scope::Run.publish(CHANGED, &false);
    format!("Nothing was done. {cause}")
}

/// The code of one remembered permit. Its place's code stands for all of them.
fn permit_code(place: &str, permit: &str) -> String {
    code_of(["permit", place]) + &code_of([permit])
}

/// The one remembered permit that has this code.
fn remembered_permit(code: &str) -> Option<Record> {
    REMEMBERED.all().into_iter().find_map(|(_, Record { place, permits, .. })| {
        let permit = permits.into_iter().find(|own| permit_code(&place, own) == code)?;
        Some(Record::new(place, vec![permit]))
    })
}

/// `/hookgate forget`. With no code it undoes the last `always`.
pub fn forget(typed: &str) -> String {
    let given = Some(typed.to_ascii_lowercase()).filter(|code| !code.is_empty());
    let code = given.or_else(|| ALLOWED.all().pop().map(|(code, _)| code)).unwrap_or_default();
    let whole = [ALLOWED, REMEMBERED]
        .into_iter()
        .find_map(|kind| kind.get(&code).inspect(|_| Scope::Store.remove(&kind.key(&code))));
    let Some(record) = whole.or_else(|| remembered_permit(&code)) else {
        return refuse("The list has no such entry.");
    };
    Scope::Run.publish(CHANGED, &true);
    // The yes that went with it would otherwise keep it allowed.
    let place_code = code_of([record.place.as_str()]);
    if let Some(mut remembered) = REMEMBERED.get(&place_code) {
        remembered.permits.retain(|own| !record.permits.contains(own));
        REMEMBERED.set(&place_code, remembered);
    }
    let reply = format!("No longer allowed {}.", line(&record));
    let mut revoked = REVOKED.get("").unwrap_or_default();
    add_all(&mut revoked.permits, record.permits, REVOKED.bytes);
    REVOKED.set("", revoked);
    reply
}

/// The time of the last revocation and what was revoked lately, if that was after `time`.
pub fn revoked_after(time: u64) -> Option<(u64, Vec<String>)> {
    REVOKED.get("").filter(|record| record.time > time).map(|record| (record.time, record.permits))
}

/// The fact `allowed`: the list as data, each entry under the code that undoes it.
fn publish_list() {
    let always = ALLOWED.all().into_iter().map(|(code, Record { place, permits, time, .. })| {
        json!({ "code": code, "place": place, "permits": permits, "time": time })
    });
    let remembered = REMEMBERED.all().into_iter().filter(|(_, record)| !record.permits.is_empty());
    let remembered = remembered.map(|(code, Record { place, permits, time, .. })| {
        let permits =
            BTreeMap::from_iter(permits.iter().map(|own| (permit_code(&place, own), own)));
        json!({ "code": code, "place": place, "permits": permits, "time": time })
    });
    let list =
        json!({ "always": Vec::from_iter(always), "remembered": Vec::from_iter(remembered) });
    Scope::Run.publish("allowed", &list);
}

/// `/hookgate allowed`.
pub fn list() -> String {
    publish_list();
    let kinds = [
        ("Always allowed:", ALLOWED),
        ("Remembered, while you are there:", REMEMBERED),
        ("Stopped lately:", STOP),
    ];
    let mut lines = Vec::new();
    for (title, kind) in kinds {
        let mut records = kind.all();
        records.retain(|(code, record)| {
            !record.permits.is_empty() && (kind.name != STOP.name || ALLOWED.get(code).is_none())
        });
        lines.extend((!records.is_empty()).then(|| title.to_owned()));
        lines.extend(records.iter().map(|(code, record)| format!("  {code}  {}", line(record))));
    }
    if lines.is_empty() {
        return "Nothing is allowed or remembered.".into();
    }
    format!("{}\nTo undo one: `{} CODE`.", lines.join("\n"), undo_command())
}

fn line(record: &Record) -> String {
    let permits: Vec<String> = record.permits.iter().map(|own| shorten(own, 1100)).collect();
    match record.place.as_str() {
        "" => format!("to {}", permits.join("; ")),
        place => format!("in {}: {}", shorten(place, 300), permits.join("; ")),
    }
}

fn undo_command() -> &'static str {
    match context::field("channel").as_deref() {
        Some("command-line") => "hookgate allow --undo",
        _ => "/hookgate forget",
    }
}
