//! The HTTP service, the decision log's commands, and the server behind the review page.

pub mod client;
mod expiry;
mod export;
mod http;
mod log;
mod receiver;
mod replicas;
mod review;
mod users;
