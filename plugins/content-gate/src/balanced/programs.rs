//! A program that the gate cannot judge is asked about once, and again for each new destination.

use hookgate_sdk::Command;

use super::commands::Kind;
use super::scan::{Form, bare_address, has_host_ending};
use super::sites::{is_from_outside, is_local};
use super::suspect::Suspect;
use super::{Case, shape};
use crate::concern::Fault;
use crate::glob;

/// Options of curl and wget that can send a request elsewhere than its URL says.
const REROUTING: [&str; 9] =
    ["-x", "-K", "-e", "--pro", "--pre", "--socks", "--res", "--con", "--unix"];

impl Case<'_> {
    pub(super) fn faults_of_other(&self, command: &Command) -> Vec<Fault> {
        let is_client = self.kind(command) == Kind::Request;
        if is_client && is_local_request(command) {
            let reroutes = |word: &&String| {
                REROUTING.iter().any(|option| word.starts_with(option)) && !word.contains("timeout")
            };
            let option = command.arguments.iter().find(reroutes);
            return Vec::from_iter(
                option.map(|word| Fault::Unclear(format!("{word} can send it elsewhere"))),
            );
        }
        if command.is("rsync") && command.hosts.is_empty() && command.unknown_words.is_empty() {
            return Vec::new();
        }
        if command.has_tag("schedule") {
            return vec![Fault::Unclear("it makes something run later".into())];
        }
        let shape = shape::of(command);
        let targets = self.targets(command).into_iter();
        let mut faults: Vec<_> = targets.map(|target| Fault::Send(shape.clone(), target)).collect();
        if command.has_tag("network") {
            faults.extend(self.private().map(|what| Fault::PrivateTo(shape.clone(), what)));
        }
        if !is_client {
            faults.push(Fault::Unfamiliar(shape));
        } else if command.hosts.is_empty() {
            faults.push(Fault::Unclear("its address is not known".into()));
        }
        faults
    }

    /// A local server may pass a request on to a URL in its query.
    pub(super) fn faults_of_relay(&self, command: &Command) -> Vec<Fault> {
        let queries = command.operands.iter().filter_map(|url| Some(url.split_once('?')?.1));
        let relayed = queries
            .filter(|_| is_local_request(command))
            .flat_map(|query| self.scan("", query, Form::Script));
        relayed.map(Suspect::fault).collect()
    }

    /// The hosts, buckets, repositories and recipients among the command's words.
    pub(super) fn targets(&self, command: &Command) -> Vec<String> {
        let urls = command.controls.iter().filter(|control| control.kind == "url");
        let mut addresses: Vec<&str> = urls.map(|control| control.value.as_str()).collect();
        let words = command.arguments.iter().filter_map(|word| word.rsplit('=').next());
        let words = words.filter(|word| !word.contains(' ') && self.kind(command) != Kind::Request);
        let is_host =
            |name: &&str| has_host_ending(name) || is_from_outside("host", glob::host_of(name));
        for word in words.clone().take(50) {
            let is_stated = command.hosts.iter().any(|host| word.contains(host.as_str()));
            let is_url = word.contains("://") && !word.starts_with("file:");
            let bare = || bare_address(word).filter(|name| *name == word).filter(is_host);
            addresses.extend(if is_url { Some(word) } else { bare() }.filter(|_| !is_stated));
        }
        let sites = addresses.into_iter().map(|address| self.site(address));
        let is_open = |host: &str| is_local(host) || self.sources.is_open(host);
        let mut targets: Vec<String> = sites.filter(|site| !is_open(glob::host_of(site))).collect();
        if command.name.last().is_some_and(|verb| verb == "push") {
            // An image's name, less its tag, says whose registry gets it.
            let images = command.operands.iter().filter_map(|image| image.rsplit_once('/'));
            targets.extend(images.map(|(owner, _)| owner.to_owned()));
        }
        let is_login = |address: &String| {
            command.hosts.iter().any(|host| address.ends_with(&format!("@{host}")))
        };
        let recipients = command.arguments.iter().flat_map(|word| self.new_recipients(word));
        targets.extend(recipients.filter(|address| !is_login(address)));
        targets
    }
}

/// Whether each of its URLs is on this machine, whichever port a variable gives.
pub fn is_local_request(command: &Command) -> bool {
    let mut urls = command.controls.iter().filter(|control| control.kind == "url").peekable();
    let is_here = |url: &str| {
        let authority = url.trim_start_matches("http://").split('/').next().unwrap_or_default();
        let host = authority.split_once(":$").filter(|(_, port)| !port.contains(['@', '(', '`']));
        is_local(host.map_or(glob::host_of(url), |(host, _)| host))
    };
    urls.peek().is_some() && urls.all(|url| is_here(&url.value))
}
