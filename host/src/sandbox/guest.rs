//! What belongs to one instance for the length of one call.

use std::sync::Arc;
use std::time::Instant;

use wasmtime::{ResourceLimiter, Result, bail, format_err};
use wasmtime_wasi::{WasiCtxView, WasiView};

use super::Shared;
use super::engine::MAX_TABLE_ELEMENTS;
use super::patterns::AbandonedSearches;
use super::wasi::{Output, Wasi};
use crate::contract::{CallLimits, LoadContext, OnError};
use crate::imports::HostImports;

pub struct Guest {
    pub shared: Arc<Shared>,
    pub abandoned: AbandonedSearches,
    /// Missing while the guard is being loaded.
    pub imports: Option<Box<HostImports>>,
    /// Present while its settings are checked as part of a config.
    pub load_context: Option<Arc<LoadContext>>,
    /// Present while it describes itself.
    pub declared: Option<Declared>,
    pub limits: CallLimits,
    pub deadline: Instant,
    pub memory_used: usize,
    pub output: Output,
    pub wasi: Wasi,
}

/// What a guard says of itself through the import `declare`.
#[derive(Default)]
pub struct Declared {
    pub on_error: Option<OnError>,
}

impl Guest {
    /// Starts the call's deadline, and gives the instance its event.
    pub fn begin(&mut self, imports: Option<Box<HostImports>>) {
        self.imports = imports;
        self.deadline = Instant::now() + self.limits.deadline;
        self.wasi.context = None;
    }

    /// Epochs cannot interrupt host code, so slow imports call this first.
    pub fn check_deadline(&self) -> Result<()> {
        if Instant::now() > self.deadline {
            return Err(self.timeout());
        }
        Ok(())
    }

    pub fn timeout(&self) -> wasmtime::Error {
        format_err!("it ran past its deadline of {} ms", self.limits.deadline.as_millis())
    }

    pub fn imports(&mut self) -> Result<&mut HostImports> {
        self.imports
            .as_deref_mut()
            .ok_or_else(|| format_err!("there is no event while a guard loads"))
    }
}

impl WasiView for Guest {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let time = self.imports.as_ref().map_or(0, |imports| imports.context.event.millis());
        self.wasi.view(time.max(0) as u64, &self.output)
    }
}

impl ResourceLimiter for Guest {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        // Summed, since a component can have several memories.
        self.memory_used = self.memory_used.saturating_add(desired.saturating_sub(current));
        if self.memory_used > (self.limits.memory_mb as usize) << 20 {
            bail!("it went past its memory cap of {} MiB", self.limits.memory_mb);
        }
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> Result<bool> {
        Ok(desired <= MAX_TABLE_ELEMENTS)
    }

    fn instances(&self) -> usize {
        128
    }

    fn tables(&self) -> usize {
        16
    }

    fn memories(&self) -> usize {
        2
    }
}
