//! The HTTP service, the decision log's commands, and the server behind the review page.

pub mod client;
mod expiry;
mod export;
mod http;
mod log;
pub mod receiver;
mod replicas;
mod review;
mod review_marks;
mod review_pending;
mod users;
