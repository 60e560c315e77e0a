//! The table `[export]`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use http::HeaderName;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::text;

/// Where OTLP/HTTP takes logs, below a receiver's address.
const LOGS_PATH: &str = "/v1/logs";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ExportSettings {
    pub endpoint: Endpoint,
    #[serde(default)]
    pub headers: BTreeMap<Name, Header>,
    /// Whether records carry what the log keeps of messages and arguments.
    #[serde(default)]
    pub text: bool,
}

/// The full URL to which logs are posted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Endpoint(pub Url);

impl TryFrom<String> for Endpoint {
    type Error = &'static str;

    fn try_from(address: String) -> Result<Self, Self::Error> {
        let url = Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let mut url = url.ok_or("`endpoint` must look like https://HOST:4318")?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("`endpoint` takes no login; put that in `headers`");
        }
        let base = url.path().trim_end_matches('/').trim_end_matches(LOGS_PATH);
        url.set_path(&format!("{base}{LOGS_PATH}"));
        Ok(Endpoint(url))
    }
}

impl From<Endpoint> for String {
    fn from(endpoint: Endpoint) -> String {
        endpoint.0.into()
    }
}

/// Without the query, which may hold a key.
impl std::fmt::Display for Endpoint {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0[..url::Position::AfterPath])
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Name(pub String);

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        match HeaderName::try_from(&name) {
            Ok(name) => Ok(Name(name.as_str().into())),
            Err(_) => Err(format!("`{name}` cannot be a header's name")),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "a header is a string, or a table with `env` or `file` and perhaps `prefix`"
)]
pub enum Header {
    Plain(String),
    Variable {
        env: String,
        #[serde(default)]
        prefix: String,
    },
    File {
        file: PathBuf,
        #[serde(default)]
        prefix: String,
    },
}

impl Header {
    /// Read at each use, so that a secret can be replaced and is never saved with a generation.
    pub fn value(&self) -> Result<String> {
        let (prefix, secret, source) = match self {
            Header::Plain(value) => return Ok(value.clone()),
            Header::Variable { env, prefix } => {
                let secret = std::env::var(env).ok().with_context(|| format!("${env} is not set"));
                (prefix, secret?, format!("${env}"))
            }
            Header::File { file, prefix } => {
                (prefix, text::read(file)?, file.display().to_string())
            }
        };
        ensure!(!secret.trim().is_empty(), "{source} is empty");
        Ok(format!("{prefix}{}", secret.trim()))
    }
}

impl ExportSettings {
    /// With the headers' files made absolute.
    pub(super) fn resolved(mut self, config: &super::Config) -> ExportSettings {
        for header in self.headers.values_mut() {
            if let Header::File { file, .. } = header {
                *file = config.resolve(file);
            }
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_for_logs_is_added_once() {
        for (given, posted) in [
            ("http://localhost:4318", "http://localhost:4318/v1/logs"),
            ("https://otel.example/otlp/", "https://otel.example/otlp/v1/logs"),
            ("https://otel.example/v1/logs/?key=secret", "https://otel.example/v1/logs"),
        ] {
            assert_eq!(Endpoint::try_from(given.to_owned()).unwrap().to_string(), posted);
        }
    }
}
