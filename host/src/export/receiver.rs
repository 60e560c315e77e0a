//! One OTLP/HTTP request, and what its answer means.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value;
use ureq::Agent;
use ureq::http::HeaderValue;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use url::Host;

use super::record::{self, Record};
use crate::config::ExportSettings;
use crate::{redact, text};

const TIMEOUT: Duration = Duration::from_secs(20);
/// More than a record without text takes.
const LARGE_BYTES: usize = 64 << 10;
const MAX_ANSWER_BYTES: u64 = 64 << 10;

pub struct Receiver<'a> {
    settings: &'a ExportSettings,
    agent: Agent,
    headers: Vec<(&'a str, HeaderValue)>,
}

pub enum Answer {
    /// The protocol forbids sending the rejected records again, and does not say which they are.
    Taken { rejected: i64, cause: String },
    /// These records will never be taken, though fewer or others may.
    Refused(String),
}

/// Comes with the error of a receiver that has asked for a rest.
#[derive(Debug)]
pub struct RetryAfter(pub Duration);

impl std::fmt::Display for RetryAfter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "told to wait {} s", self.0.as_secs())
    }
}

impl<'a> Receiver<'a> {
    pub fn new(settings: &'a ExportSettings) -> Result<Self> {
        let mut headers = Vec::new();
        for (name, header) in &settings.headers {
            let value = header.value().and_then(|value| {
                HeaderValue::try_from(value).ok().context("its value must be one line of text")
            });
            headers.push((&*name.0, value.with_context(|| format!("the header `{}`", name.0))?));
        }
        let url = &settings.endpoint.0;
        // A redirect could lead the records and the headers' secrets elsewhere.
        let mut config = Agent::config_builder()
            .timeout_global(Some(TIMEOUT))
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("hookgate/", env!("CARGO_PKG_VERSION")));
        if url.scheme() == "https" {
            config = config.tls_config(tls()?);
        }
        if url.host().is_some_and(|host| is_local(&host)) {
            config = config.proxy(None);
        }
        Ok(Receiver { settings, agent: config.build().into(), headers })
    }

    /// An error means that the same records should be sent again later.
    pub fn post(&self, records: &[Record]) -> Result<Answer> {
        if records.is_empty() {
            return Ok(Answer::Taken { rejected: 0, cause: String::new() });
        }
        let endpoint = &self.settings.endpoint;
        let mut request = self.agent.post(endpoint.0.as_str()).content_type("application/json");
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        let body = record::request(records).to_string();
        let response = match request.send(&body) {
            Ok(response) => response,
            // Some servers hang up on a large body before they have read it, and their 413 is lost.
            Err(ureq::Error::Io(error)) if is_hang_up(&error) && body.len() > LARGE_BYTES => {
                return Ok(Answer::Refused(error.to_string()));
            }
            Err(error) => return Err(anyhow!("cannot send to {endpoint}: {error}")),
        };
        let (head, body) = response.into_parts();
        let mut bytes = Vec::new();
        let read = body.into_reader().take(MAX_ANSWER_BYTES).read_to_end(&mut bytes);
        let body = String::from_utf8_lossy(&bytes);
        let json: Value = serde_json::from_str(&body).unwrap_or_default();
        let header = |name| head.headers.get(name)?.to_str().ok();
        let answered = |said: &str| {
            let said = self.without_secrets(said);
            let gap = if said.is_empty() { "" } else { ": " };
            format!("{endpoint} answered {}{gap}{said}", head.status)
        };
        if head.status.is_success() {
            read.with_context(|| format!("the answer of {endpoint} was cut off"))?;
            // A Wi-Fi login page, or a site that answers every path.
            let is_page = header("content-type").is_some_and(|kind| kind.starts_with("text/html"));
            ensure!(!is_page || bytes.is_empty(), answered("a web page, and no OTLP"));
            let partial = &json["partialSuccess"];
            let rejected = &partial["rejectedLogRecords"];
            let rejected = rejected.as_i64().or_else(|| rejected.as_str()?.parse().ok());
            return Ok(Answer::Taken {
                rejected: rejected.unwrap_or(0).clamp(0, records.len() as i64),
                cause: answered(partial["errorMessage"].as_str().unwrap_or_default()),
            });
        }
        let cause = answered(json["message"].as_str().unwrap_or(&body));
        let rest = header("retry-after").and_then(|seconds| seconds.parse().ok());
        match (head.status.as_u16(), rest) {
            (400 | 413 | 422, _) => Ok(Answer::Refused(cause)),
            (_, Some(rest)) => Err(anyhow!(cause).context(RetryAfter(Duration::from_secs(rest)))),
            (_, None) => Err(anyhow!(cause)),
        }
    }

    /// A receiver's complaint may quote a header, and is saved for `doctor`.
    fn without_secrets(&self, said: &str) -> String {
        let values = self.headers.iter().filter_map(|(_, value)| value.to_str().ok());
        let secrets = values.filter_map(|value| value.split(' ').next_back());
        let masked = |said: String, secret| said.replace(secret, redact::MASK);
        let said = secrets.filter(|secret| secret.len() >= 6).fold(said.to_owned(), masked);
        text::one_line(&redact::mask(&said), 300)
    }
}

fn is_hang_up(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::{BrokenPipe, ConnectionReset};
    matches!(error.kind(), BrokenPipe | ConnectionReset)
}

fn is_local(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(name) => *name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}

fn tls() -> Result<TlsConfig> {
    let found = rustls_native_certs::load_native_certs().certs;
    ensure!(!found.is_empty(), "the system has no root certificates; set $SSL_CERT_FILE");
    let roots = Vec::from_iter(found.iter().map(|root| Certificate::from_der(root).to_owned()));
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but builds anywhere")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = TlsConfig::builder().root_certs(RootCerts::new_with_certs(&roots));
    Ok(config.unversioned_rustls_crypto_provider(provider).build())
}
