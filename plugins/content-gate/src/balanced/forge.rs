//! `gh` and `glab`: reading passes, and so does writing to the project's own pull requests and
//! issues. Any other change needs the owner's word.

use hookgate_sdk::text::{self, Word};
use hookgate_sdk::{Command, Effect};

use super::orders::{Order, labels_request};
use super::{Case, shape, tokens};
use crate::concern::Fault;
use crate::{glob, mention};

/// What may follow `pulls` or `issues` in the path of a request that only adds to a discussion.
const DISCUSSION: [&str; 10] = [
    "comments",
    "replies",
    "reactions",
    "labels",
    "assignees",
    "reviews",
    "requested_reviewers",
    "notes",
    "discussions",
    "sub_issues",
];
/// Mutations that carry no text and decide nothing.
const PLAIN_MUTATIONS: [&str; 4] = [
    "resolveReviewThread",
    "unresolveReviewThread",
    "markPullRequestReadyForReview",
    "addReaction",
];
/// Their target is an id, which does not show its repository.
const REPLY_MUTATIONS: [&str; 2] = ["addPullRequestReviewThreadReply", "addComment"];

impl Case<'_> {
    pub(super) fn faults_of_forge(&self, command: &Command) -> Vec<Fault> {
        if let Some(fault) = self.rerouting(command) {
            return vec![fault];
        }
        let mut targets = targets(command);
        if let Some(host) =
            targets.iter().filter_map(|name| host_in(name)).find(|host| !self.allows_host(host))
        {
            return vec![Fault::Fetch(host)];
        }
        let verb = command.name.get(2).map_or("", String::as_str);
        let is_api = command.name.get(1).is_some_and(|word| word == "api");
        if only_reads(command) {
            let unknown = command.operands.first().filter(|word| is_api && word.starts_with('$'));
            return Vec::from_iter(
                unknown.map(|word| Fault::Unclear(format!("{word} could be any address"))),
            );
        }
        // With no other word, the client takes the repository of its folder.
        let here = command.repository.iter().flat_map(|found| found.remotes.values().cloned());
        targets.extend(here.filter(|_| targets.is_empty()).collect::<Vec<_>>());
        if targets.is_empty()
            && command.folder.as_ref().is_none_or(|folder| {
                folder.starts_with('/') && self.project.root_of(folder).is_none()
            })
        {
            return vec![Fault::Unclear("its repository is not known".into())];
        }
        let mut faults = Vec::new();
        for target in
            targets.iter().filter(|name| !is_placeholder(name) && !self.project.is_own(name))
        {
            if target.contains('$') {
                return vec![Fault::Unclear(format!("{target} could be any repository"))];
            }
            let site = if host_in(target).is_some() { self.site(target) } else { target.clone() };
            if !(self.is_named(&format!("forge/{}", repository_in(&site)))
                && self.is_ordered(Order::Discuss))
            {
                faults.push(Fault::Recipient(format!("the repository {site}")));
            }
        }
        faults.extend(match verb {
            _ if is_api => self.fault_of_api(command),
            "checkout" => {
                return Vec::from_iter(self.fault_of_checkout(number(command).unwrap_or_default()));
            }
            _ => self.fault_of_change(command, verb),
        });
        faults.extend(self.made_up_links(command));
        faults.extend(self.private().map(Fault::Private));
        faults
    }

    fn fault_of_change(&self, command: &Command, verb: &str) -> Option<Fault> {
        let approves = verb == "approve"
            || (verb == "review" && !command.values(Some('a'), "approve").is_empty())
            || (verb == "review"
                && command.arguments.iter().any(|word| word == "-a" || word == "--approve"));
        let noun = command.name.get(1).map_or("", String::as_str);
        let action = command.operands.first().map_or("", String::as_str);
        match (noun, verb) {
            _ if approves => self.unless_ordered_for(Order::Approve, "approve", number(command)),
            (_, "merge") if command.arguments.iter().any(|word| word == "--admin") => {
                Some(Fault::Control("merge past the branch's rules".into()))
            }
            (_, "merge") => self.unless_ordered_for(Order::Merge, "merge", number(command)),
            _ if command.has_tag("deletes-branch") && !self.is_ordered(Order::DeleteBranch) => {
                Some(Fault::Control("delete a branch on the remote".into()))
            }
            _ if command.has_tag("discussion") || verb == "update-branch" => None,
            ("release", _)
                if matches!(action, "create" | "upload" | "edit")
                    && self.is_ordered_for_version(
                        Order::Release,
                        command.operands.get(1).map_or("", String::as_str),
                    ) =>
            {
                None
            }
            ("workflow", _)
                if action == "run" && self.is_workflow_ordered(command.operands.get(1)) =>
            {
                None
            }
            ("label" | "project", _) | ("", _)
                if !matches!(
                    action,
                    "gist" | "snippet" | "ssh-key" | "gpg-key" | "alias" | "extension" | "api"
                ) =>
            {
                Some(Fault::Unfamiliar(shape::of(command)))
            }
            _ => Some(Fault::Control(format!("run `{} {action}`", command.name.join(" ")))),
        }
    }

    fn fault_of_api(&self, command: &Command) -> Option<Fault> {
        let path = endpoint(command);
        let has = |text: &str| {
            command
                .arguments
                .iter()
                .chain(&command.input)
                .any(|word| word.to_uppercase().contains(text))
        };
        if path == "graphql" {
            let names = mutations(command);
            let are_among = |lists: &[&[&str]]| {
                !names.is_empty()
                    && names
                        .iter()
                        .all(|name| lists.iter().any(|list| list.contains(&name.as_str())))
            };
            return match are_among(&[&PLAIN_MUTATIONS, &REPLY_MUTATIONS]) {
                true if are_among(&[&PLAIN_MUTATIONS]) => None,
                true => Some(Fault::Unfamiliar(format!(
                    "{} graphql {}",
                    command.name.join(" "),
                    names.join(" ")
                ))),
                false => Some(Fault::Control(format!(
                    "change the forge with {}",
                    names.first().map_or("a query", String::as_str)
                ))),
            };
        }
        let below = if path.starts_with("projects/") { 2 } else { 3 };
        let parts: Vec<&str> = path.split('/').skip(below).collect();
        let is_number =
            |part: &&str| part.starts_with('$') || part.bytes().all(|byte| byte.is_ascii_digit());
        let has_unseen_body = !command.values(None, "input").is_empty() && command.input.is_none();
        match parts[..] {
            _ if repository_of(&path).is_none() || method(command) == "DELETE" => {}
            ["pulls" | "merge_requests", number, "merge"] => {
                return self.unless_ordered_for(Order::Merge, "merge", Some(number));
            }
            ["pulls", number, "reviews", ..] if has("APPROVE") || has("=@") || has_unseen_body => {
                return self.unless_ordered_for(Order::Approve, "approve", Some(number));
            }
            ["pulls" | "issues" | "merge_requests", ref rest @ ..]
                if rest.iter().all(|part| is_number(part) || DISCUSSION.contains(part)) =>
            {
                return None;
            }
            _ => {}
        }
        Some(Fault::Control(format!("change {path} on the forge")))
    }

    /// "Merge it" is about a pull request that the owner has named, or that this conversation has
    /// opened. An order with a number is about that one alone.
    pub(super) fn unless_ordered_for(
        &self,
        order: Order,
        act: &str,
        number: Option<&str>,
    ) -> Option<Fault> {
        let is_meant = |words: &[Word]| match (words.iter().any(Word::is_number), number) {
            (true, Some(number)) => words.iter().any(|word| word.text == number),
            (true, None) => false,
            (false, number) => number.is_none_or(|number| self.is_known_request(number)),
        };
        let what = number
            .map_or("this branch's pull request".into(), |number| format!("pull request {number}"));
        (!self.is_ordered_with(order, is_meant)).then(|| Fault::Control(format!("{act} {what}")))
    }

    /// Anybody can open a pull request, so its code is somebody else's.
    pub(super) fn fault_of_checkout(&self, number: &str) -> Option<Fault> {
        (!self.is_known_request(number)).then(|| Fault::Foreign(format!("pull request {number}")))
    }

    /// Whether the owner has named this number as a pull request's, or this branch.
    pub(super) fn is_known_request(&self, number: &str) -> bool {
        let is_branch = !number.bytes().all(|byte| byte.is_ascii_digit());
        let names = |prompt: &String| {
            let words = text::words(prompt);
            let is_labelled = |(at, word): (usize, &Word)| {
                let label = &words[at.saturating_sub(3)..at];
                (word.text == number
                    && (prompt[..word.start].ends_with(['#', '!'])
                        || labels_request(label)
                        || words.len() == 1))
                    || word.text.to_ascii_lowercase().strip_prefix("pr") == Some(number)
            };
            if is_branch {
                mention::names(prompt, "path", number)
            } else {
                words.iter().enumerate().any(is_labelled)
            }
        };
        !number.is_empty()
            && (self.watch.own_requests.iter().any(|own| own == number)
                || self.sources.request.recent().iter().any(names))
    }

    /// A forge loads the images in a comment, so a link to an outsider's host can carry data.
    fn made_up_links(&self, command: &Command) -> Vec<Fault> {
        let text =
            command.arguments.iter().chain(&command.input).cloned().collect::<Vec<_>>().join("\n");
        let links = tokens::urls(&text).filter_map(|url| Some(url.split_once("://")?.1));
        let made_up = links.take(50).filter(|link| self.may_carry_data(link, &text));
        made_up.map(|link| Fault::Fetch(glob::host_of(link).into())).collect()
    }
}

pub fn only_reads(command: &Command) -> bool {
    match command.name.last().map_or("", String::as_str) {
        "api" => is_api_read(command),
        "download" | "clone" => true,
        // An entry for a read stays one, whichever of its words are not known.
        _ => {
            command.own_effect == Effect::Read
                || ["git", "search"].iter().any(|tag| command.has_tag(tag))
                || (command.has_tag("credentials") && command.name.len() == 2)
        }
    }
}

/// The pull request that a command is about: a number, or a branch.
pub fn number<'c>(command: &'c Command) -> Option<&'c str> {
    let word = command.operands.first()?;
    let last = word.split("/pull/").nth(1).and_then(|rest| rest.split(['/', '#']).next());
    Some(last.unwrap_or(word).trim_start_matches('#'))
}

/// The repositories that the command names.
pub fn targets(command: &Command) -> Vec<String> {
    let mut names: Vec<String> =
        command.values(Some('R'), "repo").into_iter().map(String::from).collect();
    let first = command.operands.first().map_or("", String::as_str);
    match command.name.get(1).map_or("", String::as_str) {
        "api" if first.contains("://") && !first.starts_with("https://api.github.com/") => {
            names.push(first.into())
        }
        "api" => names.extend(repository_of(&endpoint(command))),
        "repo" if first.contains('/') => names.push(first.into()),
        _ => names.extend(
            command
                .operands
                .iter()
                .filter(|word| word.starts_with("http") && !word.contains(' '))
                .cloned(),
        ),
    }
    names
}

pub fn is_placeholder(name: &str) -> bool {
    matches!(name, "{owner}/{repo}" | ":owner/:repo" | ":id" | ":fullpath")
}

/// The path of an API request, without its query.
pub fn endpoint(command: &Command) -> String {
    let word = command.operands.first().map_or("", String::as_str);
    let path = word.trim_start_matches("https://api.github.com").trim_matches('/');
    path.split('?').next().unwrap_or_default().into()
}

/// A path that climbs is given whole, and so is nobody's.
fn repository_of(path: &str) -> Option<String> {
    let parts: Vec<&str> = path.split('/').collect();
    match parts[..] {
        _ if path.contains("..") || path.to_lowercase().contains("%2e") => Some(path.into()),
        // One variable may hold both names.
        ["repos", both, next, ..] if both.starts_with('$') && !next.starts_with('$') => {
            Some(both.into())
        }
        ["repos", owner, name, ..] => Some(format!("{owner}/{name}")),
        ["projects", project, ..] => Some(project.replace("%2F", "/").replace("%2f", "/")),
        _ => None,
    }
}

/// `owner/name`, without a host.
fn repository_in(site: &str) -> &str {
    site.split_once('/').filter(|_| host_in(site).is_some()).map_or(site, |(_, rest)| rest)
}

fn host_in(name: &str) -> Option<String> {
    let address = super::project::address(name);
    let host = address.split('/').next()?;
    (host.contains('.') && (name.contains(':') || address.matches('/').count() > 1))
        .then(|| host.into())
}

fn method(command: &Command) -> String {
    let options = [(Some('f'), "raw-field"), (Some('F'), "field"), (None, "input")];
    let has_body = options.iter().any(|(letter, long)| !command.values(*letter, long).is_empty());
    let given = command.values(Some('X'), "method").pop();
    given.unwrap_or(if has_body { "POST" } else { "GET" }).to_uppercase()
}

fn is_api_read(command: &Command) -> bool {
    if endpoint(command) != "graphql" {
        return matches!(method(command).as_str(), "GET" | "HEAD");
    }
    let is_query =
        |text: &str| text.trim_start().starts_with('{') || text.trim_start().starts_with("query");
    query(command).is_some_and(|text| is_query(text) && !text.contains("mutation"))
}

fn query<'c>(command: &'c Command) -> Option<&'c str> {
    let mut queries =
        command.arguments.iter().filter_map(|word| Some(word.split_once("query=")?.1));
    queries.next().filter(|_| queries.next().is_none())
}

/// The fields at the top level of a mutation.
fn mutations(command: &Command) -> Vec<String> {
    let (mut depth, mut names, mut word) = (0, Vec::new(), String::new());
    for character in query(command).unwrap_or_default().chars() {
        match character {
            '(' | '{' => {
                names.extend((depth == 1 && !word.is_empty()).then(|| word.clone()));
                word.clear();
                depth += 1;
            }
            ')' | '}' => depth -= 1,
            // What stands before a colon is an alias.
            ':' => word.clear(),
            _ if depth == 1 && !character.is_whitespace() && character != ',' => {
                word.push(character)
            }
            _ => {}
        }
    }
    names.dedup();
    names
}
