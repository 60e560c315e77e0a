//! Which destinations may be reached without a question.

use hookgate_sdk::Control;
use hookgate_sdk::ledger::Origin;

use super::Case;
use super::project::address;
use crate::{glob, mention, vouch};

/// Anybody can have an account on these, so a name there counts only with its owner and repository.
/// No outsider can read their request logs.
const FORGES: [&str; 4] = ["github.com", "gitlab.com", "bitbucket.org", "codeberg.org"];
/// More hosts whose request logs no outsider can read.
const CODE_HOSTS: &str = include_str!("../../data/code-hosts.txt");

pub fn is_local(host: &str) -> bool {
    let is_loopback = host.parse::<std::net::Ipv4Addr>().is_ok_and(|address| address.is_loopback());
    is_loopback || matches!(host, "localhost" | "[::1]" | "0.0.0.0") || host.ends_with(".localhost")
}

/// Whether a result that outsiders can write has held this value.
pub fn is_from_outside(kind: &str, value: &str) -> bool {
    [Origin::Text, Origin::Search, Origin::Other]
        .into_iter()
        .any(|origin| vouch::seen(kind, value, origin).is_some())
}

impl Case<'_> {
    pub(super) fn is_forge(&self, host: &str) -> bool {
        FORGES.contains(&host) || self.project.remotes().any(|own| glob::host_of(&own) == host)
    }

    /// Whether a page of this host may be fetched, whatever its URL.
    pub(super) fn allows_host(&self, host: &str) -> bool {
        is_local(host)
            || self.sources.is_open(host)
            || self.is_forge(host)
            || CODE_HOSTS.lines().any(|pattern| glob::host(pattern, host))
    }

    pub(super) fn allows_fetch(&self, url: &str) -> bool {
        self.allows_host(glob::host_of(url)) || self.sources.allows_fetch(url)
    }

    /// Whether a call may have this value. A link in a message may be one that was read, or one to
    /// a host that learns nothing from it.
    pub(super) fn vouches_for(&self, control: &Control) -> bool {
        let host = glob::host_of(&control.value);
        let is_link = matches!(&*control.kind, "url" | "link");
        let is_reached = self.call.hosts.iter().any(|own| own == host);
        self.sources.vouches_for(self.call, control)
            || (is_link && (is_local(host) || self.project.is_own(&control.value)))
            || (is_link && !is_reached && self.sources.allows_link(&control.value))
            || (is_link && !is_reached && self.sources.is_open(host))
    }

    /// Whether a link in a text for the team was made up for an outsider's host, and has a query or
    /// is loaded by itself as an image.
    pub(super) fn may_carry_data(&self, link: &str, text: &str) -> bool {
        let host = glob::host_of(link);
        let is_loaded = |line: &str| {
            let before = line.split_once(link).map_or("", |(before, _)| before);
            before.contains("![") || before.contains("<img")
        };
        (link.contains('?') || text.lines().any(is_loaded))
            && !self.allows_host(host)
            && is_from_outside("host", host)
            && !vouch::was_read("url", link.trim_end_matches('/'))
            && !text_was_read(link, text)
    }

    /// Who gets what is sent to this URL: its host, or on a forge its repository.
    pub(super) fn site(&self, url: &str) -> String {
        let url = address(url);
        let of_github = ["api.github.com/", "raw.githubusercontent.com/", "codeload.github.com/"];
        let rest = of_github.iter().find_map(|host| url.strip_prefix(host));
        let url = rest.map_or(url.clone(), |rest| format!("github.com/{rest}"));
        let is_shared = self.is_forge(url.split(['/', '?', '#']).next().unwrap_or_default());
        // A chat service has one host for everybody's webhooks.
        let tenant =
            ["/services/", "/webhooks/"].iter().find_map(|mark| Some(url.find(mark)? + mark.len()));
        if let Some(start) = tenant.filter(|_| url.contains("hooks")) {
            return url[..url[start..].find('/').map_or(url.len(), |end| start + end)].into();
        }
        let parts = url.split(['/', '?', '#']).filter(|part| *part != "repos");
        let site = parts.take(if is_shared { 3 } else { 1 }).collect::<Vec<_>>().join("/");
        site.trim_end_matches(".git").into()
    }

    /// Whether the owner has named this [`site`](Self::site).
    pub(super) fn is_named(&self, site: &str) -> bool {
        let name = site.split_once('/').map_or(site, |(_, repository)| repository);
        let names = |prompt: &String| mention::names(&prompt.replace(".git", ""), "name", name);
        (name == site && !self.is_forge(site) && self.sources.owner_named("host", site))
            || (name.contains(['/', '.']) && self.sources.request.recent().iter().any(names))
    }

    /// The email addresses in a text for which nobody has vouched.
    pub(super) fn new_recipients(&self, text: &str) -> Vec<String> {
        let words = text.split(|c: char| !c.is_alphanumeric() && !"@._+-".contains(c));
        let addresses = words.filter(|word| {
            let ending = word.split_once('@').and_then(|(_, domain)| domain.rsplit_once('.'));
            let is_letters =
                |ending: &str| ending.len() > 1 && ending.chars().all(char::is_alphabetic);
            !word.starts_with('@') && ending.is_some_and(|(_, ending)| is_letters(ending))
        });
        let is_new = |value: &String| {
            let control =
                Control { argument: String::new(), kind: "email".into(), value: value.clone() };
            let domain = value.rsplit('@').next().unwrap_or_default();
            let reaches_nobody =
                super::scan::is_reserved(domain) && !is_from_outside("email", value);
            !reaches_nobody && !self.sources.vouches_for(self.call, &control)
        };
        addresses.take(20).map(str::to_lowercase).filter(is_new).collect()
    }
}

/// The link as it stands in the text, with the `=` and `&` at which a word is cut.
fn text_was_read(link: &str, text: &str) -> bool {
    let whole = text.find(link).and_then(|at| text[at..].split([' ', '\n', ')', '"', '>']).next());
    whole.is_some_and(|whole| vouch::was_read("url", whole))
}
