//! The user's `[tools.*]` under a managed config. All guards judge the same facts, so an entry that
//! calls a tool harmless would blind the managed ones.

use std::collections::BTreeMap;

use hookgate_tools::ToolEntry;

use super::Managed;
use crate::config::grants::WILDCARDS;

type Tools = BTreeMap<String, ToolEntry>;

/// With no managed guard, the user needs no grant to describe a tool.
pub fn merge(managed: Tools, own: Tools, has_guards: bool, layer: &mut Managed) -> Tools {
    let mut merged = managed.clone();
    for (name, entry) in own {
        let is_granted = layer.users.may_describe.iter().any(|grant| covers(grant, &name));
        let is_free = managed.keys().all(|theirs| !may_overlap(theirs, &name));
        if is_free && (is_granted || !has_guards) {
            merged.insert(name, entry);
            continue;
        }
        if managed.get(&name) == Some(&entry) {
            continue;
        }
        // The one key that can only make guards more careful.
        let mut kept = ToolEntry::default();
        kept.external = entry.external.filter(|is_external| *is_external);
        if kept != entry {
            layer.overruled.push(format!("tools.{name} is not used, since tools are managed"));
        }
        if kept.external.is_some() {
            merged.entry(name).or_default().merge(&kept);
        }
    }
    merged
}

/// Whether every tool that `name` matches is one that `grant` matches.
fn covers(grant: &str, name: &str) -> bool {
    grant.strip_suffix('*').map_or(grant == name, |start| name.starts_with(start))
}

/// Whether some tool could match both. Globs are compared only up to their first wildcard.
fn may_overlap(one: &str, other: &str) -> bool {
    let reaches = |glob: &str, name: &str| {
        glob.split_once(WILDCARDS).is_some_and(|(start, _)| name.starts_with(start))
    };
    one == other || reaches(one, other) || reaches(other, one)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_glob_overlaps_whatever_it_could_match() {
        for (one, other, expected) in [
            ("send", "send", true),
            ("send", "send_mail", false),
            ("mcp__crm__*", "mcp__crm__get", true),
            ("mcp__*", "mcp__crm__*", true),
            ("mcp__crm__*", "mcp__wiki__*", false),
            ("{send,post}", "post", true),
        ] {
            assert_eq!([may_overlap(one, other), may_overlap(other, one)], [expected; 2], "{one}");
        }
        assert!(covers("mcp__*", "mcp__crm__*") && !covers("mcp__*", "m*") && !covers("a", "ab"));
    }
}
