//! Write a [hookgate] guard in Rust.
//!
//! A guard is a struct of settings and an `impl` of [`Guard`] with the hooks that it uses. Its
//! name, version and summary are those in its `Cargo.toml`.
//!
//! ```
//! use hookgate_sdk::{Guard, Objection, Permission, ToolCall, guard, ledger, settings};
//!
//! #[settings]
//! #[derive(Default)]
//! struct TestBeforePush {}
//!
//! #[guard]
//! impl Guard for TestBeforePush {
//!     fn before_tool_call(&self, call: &ToolCall) -> Permission {
//!         let tested = || ledger::session().tagged("test").calls().iter().any(|c| c.succeeded());
//!         if call.has_tag("git-push") && !tested() {
//!             return Objection::new("untested", "No test has passed yet.").fix("Run the tests.").ask();
//!         }
//!         Permission::Allow
//!     }
//! }
//!
//! // Outside the sandbox, the host is a test double.
//! let push = ToolCall::new("exec", "send").tagged("git-push");
//! assert!(matches!(TestBeforePush {}.before_tool_call(&push), Permission::Ask(_)));
//! ```
//!
//! Every call gets a fresh instance, so statics do not last: use [`state`]. The host applies the
//! guard's mode, so a guard always gives the verdict that it would enforce.
//!
//! [hookgate]: https://docs.rs/hookgate

#[cfg(all(feature = "arena", any(test, target_family = "wasm")))]
mod arena;
pub mod conversation;
pub mod evidence;
pub mod request;
pub mod research;

#[doc(inline)]
pub use hookgate_lang::*;
#[doc(inline)]
pub use hookgate_sdk_core::*;
pub use hookgate_sdk_macros::{guard, settings};
