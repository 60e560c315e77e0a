//! The review page, and what the command line shares with it.

#[cfg(feature = "server")]
mod access;
pub(crate) mod allowed;
#[cfg(feature = "server")]
mod api;
#[cfg(feature = "server")]
mod audit;
mod builtin_guards;
pub(crate) mod case;
#[cfg(feature = "server")]
mod entries;
#[cfg(feature = "server")]
mod page;
#[cfg(feature = "server")]
mod pending;
#[cfg(feature = "server")]
mod report;
#[cfg(feature = "server")]
mod runs;
#[cfg(feature = "server")]
mod subjects;

#[cfg(feature = "server")]
pub use self::page::serve;
