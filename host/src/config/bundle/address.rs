//! An entry of a config's `bundles`: a name, a folder, or an address in a git repository.

use std::fmt;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::signature;
use crate::redact;

#[derive(Clone, Debug, PartialEq)]
pub enum BundleSource {
    /// A built-in bundle's name, or a folder.
    Local(String),
    Git(Address),
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Address {
    /// The repository's URL or folder.
    pub git: String,
    /// A branch, a tag or a commit. If missing, the default branch.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// The bundle's folder in the repository.
    pub path: Option<String>,
    /// The minisign public key that must have signed it.
    pub key: Option<String>,
}

const SCHEMES: [&str; 5] = ["https", "ssh", "file", "http", "git"];

impl BundleSource {
    /// The name, the folder or the repository, as the config has it.
    pub fn as_str(&self) -> &str {
        match self {
            BundleSource::Local(name) => name,
            BundleSource::Git(address) => &address.git,
        }
    }

    pub fn address(&self) -> Option<&Address> {
        match self {
            BundleSource::Local(_) => None,
            BundleSource::Git(address) => Some(address),
        }
    }
}

impl From<&str> for BundleSource {
    fn from(text: &str) -> BundleSource {
        if is_url(text) {
            BundleSource::Git(Address { git: text.into(), ..Address::default() })
        } else {
            BundleSource::Local(text.into())
        }
    }
}

/// Whether it is `scheme://…` or `user@host:path`. Anything else in `bundles` may be a folder.
pub fn is_url(text: &str) -> bool {
    let Some((head, rest)) = text.split_once(':') else { return false };
    !head.contains(['/', '\\'])
        && (head.contains('@') || (head.len() > 1 && rest.starts_with("//")))
}

impl Address {
    /// Whether both name one folder of one repository, at whatever ref.
    pub fn is_same_place(&self, other: &Address) -> bool {
        self.git == other.git && self.path == other.path
    }

    /// Whether git takes the repository for a folder, and not for a URL or `host:path`.
    pub fn is_folder(&self) -> bool {
        Path::new(&self.git).is_absolute()
            || self.git.split_once(':').is_none_or(|(head, _)| head.contains(['/', '\\']))
    }

    /// Refuses what git could take for an option or a command, or what would leave the repository.
    pub fn check(&self) -> Result<()> {
        let git = &self.git;
        ensure!(
            !git.is_empty() && !git.starts_with('-') && !git.contains(char::is_control),
            "`{git}` is no git address"
        );
        if let Some((head, rest)) = git.split_once(':').filter(|_| !self.is_folder()) {
            ensure!(
                !rest.starts_with(':') && (!rest.starts_with("//") || SCHEMES.contains(&head)),
                "a bundle cannot be fetched with `{head}`; use {}",
                SCHEMES.join(", ")
            );
            ensure!(
                url::Url::parse(git).map_or(true, |url| url.password().is_none())
                    && redact::mask(git) == **git,
                "the address holds a password or token, which would be copied to the lock file; \
                 give it to a git credential helper"
            );
            ensure!(
                self.key.is_some() || !rest.starts_with("//") || !["http", "git"].contains(&head),
                "anyone on the network can change what `{head}://` brings; use https, or name a key"
            );
        }
        if let Some(name) = &self.reference {
            let is_allowed = |c: char| !c.is_control() && !" ~^:?*[\\".contains(c);
            ensure!(
                !name.is_empty() && !name.starts_with(['-', '+']) && name.chars().all(is_allowed),
                "`{name}` is no branch, tag or commit"
            );
        }
        if let Some(path) = &self.path {
            super::inner_path(Path::new(path))?;
        }
        self.key.as_deref().map_or(Ok(()), signature::check_key)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.git)?;
        self.path.iter().try_for_each(|path| write!(f, ", folder {path}"))?;
        self.reference.iter().try_for_each(|name| write!(f, ", at {name}"))
    }
}

impl<'de> Deserialize<'de> for BundleSource {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct TextOrTable;
        impl<'de> Visitor<'de> for TextOrTable {
            type Value = BundleSource;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string, or a table with `git`")
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<BundleSource, E> {
                Ok(text.into())
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<BundleSource, A::Error> {
                Address::deserialize(MapAccessDeserializer::new(map)).map(BundleSource::Git)
            }
        }
        let source = deserializer.deserialize_any(TextOrTable)?;
        source.address().map_or(Ok(()), Address::check).map_err(D::Error::custom)?;
        Ok(source)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn address(git: &str) -> Address {
        Address { git: git.into(), ..Address::default() }
    }

    #[test]
    fn a_url_is_no_folder() {
        for url in ["https://git.example/a.git", "git@git.example:a/b.git", "file:///srv/a"] {
            assert_eq!(BundleSource::from(url), BundleSource::Git(address(url)));
            address(url).check().unwrap();
            assert!(!address(url).is_folder());
        }
        for folder in ["safety", "./a@b:c", "team:2", "C://guards", "C:\\guards", "~/guards"] {
            assert_eq!(BundleSource::from(folder), BundleSource::Local(folder.into()));
        }
    }

    #[test]
    fn options_commands_and_passwords_are_no_address() {
        let bad =
            ["", "--upload-pack=x", "ext::true", "ftp://a/b", "https://u:p@a/b", "http://a/b"];
        for git in bad {
            assert!(address(git).check().is_err(), "{git}");
        }
        let token = format!("https://ghp_{}@git.example/a.git", "aB3dE6".repeat(6));
        assert!(address(&token).check().is_err());
        for name in ["", "--all", "+main", "a:b", "refs/*", "a b"] {
            assert!(Address { reference: Some(name.into()), ..address("/a") }.check().is_err());
        }
        for path in ["../a", "/etc", "a/../../b"] {
            assert!(Address { path: Some(path.into()), ..address("/a") }.check().is_err());
        }
    }
}
