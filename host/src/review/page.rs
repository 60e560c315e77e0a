//! Serving the page's embedded files, and its API.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Result;
use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::http::{StatusCode, Uri};
use axum::middleware::from_fn_with_state;
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::access::{self, Access};
use super::api;
use crate::home::Home;
use crate::runtime::Runtime;
use crate::server::listener::Listener;
use crate::server::token::Token;
use crate::text;

macro_rules! files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../assets/review/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "index.html",
    "icon.svg",
    "base.css",
    "views.css",
    "app.js",
    "api.js",
    "dom.js",
    "types.js",
    "findings.js",
    "replies.js",
    "runs.js",
    "pending.js",
    "guards.js",
    "marks.js",
    "allowed.js",
    "audit.js",
    "entry.js",
    "input.js",
    "start.js",
    "token.js",
    "visit.js"
];

/// Prints the page's link, with a token made for this run, and serves until it is stopped.
pub fn serve(
    runtime: Arc<Runtime>,
    home: Home,
    address: SocketAddr,
    hosts: Vec<String>,
) -> Result<()> {
    let mut secret = [0; 24];
    getrandom::fill(&mut secret)?;
    let secret = text::hex(&secret);
    let listener = Listener::bind(address)?;
    let mut address = listener.address()?;
    let access = Arc::new(Access::new(Token::new(&secret), address.ip(), hosts));
    if address.ip().is_unspecified() {
        address.set_ip(std::net::Ipv4Addr::LOCALHOST.into());
    }
    let router = Router::new()
        .nest(
            "/api",
            api::router(runtime, home)
                .layer(from_fn_with_state(access.clone(), access::require_token)),
        )
        .fallback(get(file))
        .layer(from_fn_with_state(access, access::require_own_origin));
    // Browsers never send a URL's fragment, so the token reaches no proxy's log.
    listener.serve(router, || println!("http://{address}/#token={secret}"))
}

async fn file(uri: Uri) -> Response {
    let wanted =
        uri.path().strip_prefix('/').filter(|name| !name.is_empty()).unwrap_or("index.html");
    let Some((name, content)) = FILES.iter().find(|(name, _)| *name == wanted) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/html; charset=utf-8",
    };
    ([(CONTENT_TYPE, kind)], *content).into_response()
}
