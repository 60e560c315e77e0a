//! The bearer token that a client must show.

use anyhow::{Context, bail};
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

/// Held as a hash, so that the time of a comparison leaks neither its bytes nor its length.
pub(crate) struct Token([u8; 32]);

impl Token {
    pub(crate) fn new(secret: &str) -> Self {
        Token(Sha256::digest(secret).into())
    }

    /// The token in `HOOKGATE_TOKEN`. There is no way to serve without one.
    pub(super) fn from_env() -> anyhow::Result<Self> {
        const ADVICE: &str = "set it to a secret, such as the output of `openssl rand -hex 32`";
        let secret = std::env::var_os("HOOKGATE_TOKEN").unwrap_or_default();
        // A secret that was read from a file often ends in a line break.
        let secret = secret.to_str().context("HOOKGATE_TOKEN is not UTF-8")?.trim();
        if secret.is_empty() {
            bail!("HOOKGATE_TOKEN is not set, and HTTP is never served without a token: {ADVICE}");
        }
        if !secret.bytes().all(|byte| byte.is_ascii_graphic()) {
            bail!("HOOKGATE_TOKEN may hold only visible ASCII characters: {ADVICE}");
        }
        Ok(Token::new(secret))
    }

    pub(crate) fn admits(&self, headers: &HeaderMap) -> bool {
        let header = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        header.and_then(|value| value.split_once(' ')).is_some_and(|(scheme, shown)| {
            scheme.eq_ignore_ascii_case("bearer")
                && self.0.ct_eq(&Token::new(shown.trim()).0).into()
        })
    }
}
