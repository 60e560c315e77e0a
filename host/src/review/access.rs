//! Who may use the page. It shows text that attackers wrote, and it can approve actions.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{HOST, ORIGIN};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::server::token::Token;

const HEADERS: &[(&str, &str)] = &[
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
         require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub(super) struct Access {
    token: Token,
    bound: IpAddr,
    names: Vec<String>,
}

impl Access {
    pub(super) fn new(token: Token, bound: IpAddr, mut names: Vec<String>) -> Self {
        names.push("localhost".into());
        Access { token, bound, names }
    }

    /// Checks the `Host` header, against DNS rebinding. Any port will do, so that tunnels work.
    fn is_own_host(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host();
        let is_own = |ip: IpAddr| ip.is_loopback() || ip == self.bound;
        name.trim_matches(['[', ']']).parse().is_ok_and(is_own)
            || self.names.iter().any(|allowed| allowed.eq_ignore_ascii_case(name))
    }

    fn refusal(&self, headers: &HeaderMap) -> Option<&'static str> {
        let host = headers.get(HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        if !self.is_own_host(host) {
            return Some(
                "This page is not served under that name. If it is yours, pass --allow-host.",
            );
        }
        let is_own = |origin: &HeaderValue| {
            ["http", "https"].iter().any(|scheme| *origin == format!("{scheme}://{host}"))
        };
        (!headers.get(ORIGIN).is_none_or(is_own)).then_some("Other sites may not use this page.")
    }
}

pub(super) async fn require_own_origin(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match access.refusal(request.headers()) {
        Some(refusal) => (StatusCode::FORBIDDEN, refusal).into_response(),
        None => next.run(request).await,
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(*name, HeaderValue::from_static(value));
    }
    response
}

pub(super) async fn require_token(
    State(access): State<Arc<Access>>,
    request: Request,
    next: Next,
) -> Response {
    if access.token.admits(request.headers()) {
        return next.run(request).await;
    }
    let advice = "Open the link that `hookgate review` printed: it holds this run's token.";
    (StatusCode::UNAUTHORIZED, advice).into_response()
}
