//! Runs guards as WebAssembly components. Every wasmtime type stays inside this module.
//!
//! Each call gets a fresh instance. That costs tens of microseconds, and in return nothing leaks
//! between runs, a trap ruins nothing, and swapping a guard is replacing one value.

mod bindings;
mod cache;
mod compiled;
mod engine;
mod exports;
mod guest;
mod imports;
mod instances;
mod patterns;
mod wasi;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, bail};
use wasmtime::component::{HasSelf, Linker};

pub use self::compiled::{CallResult, CompiledGuard};
use self::guest::Guest;
use crate::contract::Description;
use crate::text;

struct Shared {
    engine: engine::Engine,
    cache: cache::Cache,
    recycler: Option<instances::Recycler>,
    patterns: patterns::Patterns,
    linker: Linker<Guest>,
    /// Linking WASI takes most of a millisecond, and few guards need it.
    wasi_linker: OnceLock<Linker<Guest>>,
}

/// The engine, its caches and the host's imports. Cheap to clone.
#[derive(Clone)]
pub struct Sandbox(Arc<Shared>);

impl Sandbox {
    /// For a process that handles many events: instances come from a pool.
    pub fn new(cache: &Path) -> Result<Sandbox> {
        Sandbox::build(cache, false)
    }

    /// For a process that handles one event, where setting up a pool costs more than it saves.
    pub fn one_shot(cache: &Path) -> Result<Sandbox> {
        Sandbox::build(cache, true)
    }

    fn build(cache: &Path, is_one_shot: bool) -> Result<Sandbox> {
        let engine = engine::Engine::new(!is_one_shot)?;
        let mut linker = Linker::new(&engine.wasmtime);
        bindings::Guard::add_to_linker::<_, HasSelf<_>>(&mut linker, |guest| guest)?;
        Ok(Sandbox(Arc::new(Shared {
            cache: cache::Cache::new(cache, &engine.wasmtime, is_one_shot),
            recycler: engine.is_pooled.then(instances::Recycler::start).flatten(),
            engine,
            patterns: patterns::Patterns::default(),
            linker,
            wasi_linker: OnceLock::new(),
        })))
    }

    /// Compiles a component, or takes it from the cache, and checks it against the contract.
    pub fn load(&self, bytes: &[u8]) -> Result<CompiledGuard> {
        match bytes {
            [] => bail!("the file is empty"),
            [0, b'a', b's', b'm', _, _, 1, 0, ..] => {}
            [0, b'a', b's', b'm', ..] => {
                bail!(
                    "this is a core WebAssembly module, not a component; \
                     use `hookgate plugin build`"
                )
            }
            _ => bail!("this is not a WebAssembly component"),
        }
        let sha256 = text::sha256(bytes);
        let component = match self.0.cache.read(&sha256) {
            Some(component) => component,
            None => self.0.cache.compile(&sha256, bytes)?,
        };
        CompiledGuard::new(self.0.clone(), &component, sha256, None)
    }

    /// A component that was loaded before, if its compiled code is still cached.
    pub fn load_cached(&self, sha256: &str, description: &Description) -> Option<CompiledGuard> {
        let component = self.0.cache.read(sha256)?;
        CompiledGuard::new(self.0.clone(), &component, sha256.into(), Some(description.clone()))
            .ok()
    }

    /// Call after an event's guards have run, so that their next instances are made ready.
    pub fn recycle(&self) {
        if let Some(recycler) = &self.0.recycler {
            recycler.wake();
        }
    }

    /// As [`Sandbox::recycle`], but on this thread, for a host that serves from only one. That
    /// saves waking another thread, and leaves the instances in this core's cache.
    pub fn recycle_inline(&self) {
        if let Some(recycler) = &self.0.recycler {
            recycler.recycle_inline();
        }
    }

    /// Whether loading this component would be quick.
    pub fn is_cached(&self, sha256: &str) -> bool {
        self.0.cache.path(sha256).exists()
    }
}
