//! Wasmtime's settings, and the clock that interrupts guests.

use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use anyhow::Result;
use wasmtime::{Config, Enabled, PoolingAllocationConfig};

use crate::contract::MAX_MEMORY_MB;
use crate::sync::Unpoisoned;

/// Calls that run at once. More wait, as the pool could not hold them.
const MAX_CALLS: usize = 24;
/// The most instances that may be ready or waiting to be reset.
pub const MAX_IDLE_INSTANCES: usize = 24;
pub const MAX_TABLE_ELEMENTS: usize = 100_000;

const TICK: Duration = Duration::from_millis(10);

#[derive(Default)]
struct Activity {
    running: usize,
    /// Whether a call has begun since the last tick.
    is_busy: bool,
    /// How many threads wait on `changed`. Notifying costs a system call even if there are none.
    waiting: usize,
    is_closed: bool,
}

#[derive(Default)]
struct Monitor {
    activity: Mutex<Activity>,
    changed: Condvar,
}

impl Monitor {
    /// Waits while `is_blocked`, then applies `change` and wakes whoever waits.
    fn update<T>(
        &self,
        is_blocked: fn(&mut Activity) -> bool,
        change: impl FnOnce(&mut Activity) -> T,
    ) -> T {
        let mut activity = self.activity.lock().unpoisoned();
        activity.waiting += 1;
        activity = self.changed.wait_while(activity, is_blocked).unpoisoned();
        activity.waiting -= 1;
        let result = change(&mut activity);
        if activity.waiting > 0 {
            self.changed.notify_all();
        }
        result
    }
}

pub struct Engine {
    pub wasmtime: wasmtime::Engine,
    pub is_pooled: bool,
    /// Whether each guard may hold an instance outside a call, though there is no pool.
    pub has_spare_instances: bool,
    monitor: Arc<Monitor>,
}

/// One of the [`MAX_CALLS`] permits to run a call, released on drop.
pub struct Permit<'a>(&'a Monitor);

impl Engine {
    pub fn new(pooled: bool) -> Result<Engine> {
        let mut config = Config::new();
        config.epoch_interruption(true).relaxed_simd_deterministic(true).native_unwind_info(false);
        // A trap is reported without a backtrace, and these would be loaded by every process.
        config.wasm_backtrace_max_frames(None).generate_address_map(false).debug_symbols(false);
        let is_limited = address_space_is_limited();
        if is_limited {
            // Bounds checks in code, in place of 4 GiB of reserved addresses for each memory.
            config.memory_reservation(0).memory_guard_size(64 << 10);
            config.memory_reservation_for_growth(16 << 20);
        }
        let pool = (pooled && !is_limited)
            .then(|| wasmtime::Engine::new(config.clone().allocation_strategy(pool())));
        let is_pooled = matches!(pool, Some(Ok(_)));
        let wasmtime = match pool {
            Some(Ok(engine)) => engine,
            _ => wasmtime::Engine::new(&config)?,
        };
        let monitor = Arc::<Monitor>::default();
        let engine = wasmtime.clone();
        let shared = monitor.clone();
        thread::Builder::new()
            .name("epochs".into())
            .stack_size(64 << 10)
            .spawn(move || tick(&engine, &shared))?;
        Ok(Engine { wasmtime, is_pooled, has_spare_instances: !pooled && !is_limited, monitor })
    }

    pub fn permit(&self) -> Permit<'_> {
        self.monitor.update(
            |activity| activity.running >= MAX_CALLS,
            |activity| {
                activity.running += 1;
                activity.is_busy = true;
            },
        );
        Permit(&self.monitor)
    }
}

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        self.0.update(|_| false, |activity| activity.running -= 1);
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.monitor.update(|_| false, |activity| activity.is_closed = true);
    }
}

/// Ticks only while guests run, so that an idle host never wakes.
fn tick(engine: &wasmtime::Engine, monitor: &Monitor) {
    let is_idle = |now: &mut Activity| now.running == 0 && !now.is_busy && !now.is_closed;
    while monitor.update(is_idle, |now| {
        now.is_busy = false;
        !now.is_closed
    }) {
        thread::sleep(TICK);
        engine.increment_epoch();
    }
}

fn pool() -> PoolingAllocationConfig {
    let calls = (MAX_CALLS + MAX_IDLE_INSTANCES) as u32;
    let mut pool = PoolingAllocationConfig::new();
    // A Python guest has about twenty core instances and a handful of tables.
    pool.total_component_instances(calls).total_core_instances(calls * 128);
    pool.total_memories(calls * 2).total_tables(calls * 16).max_tables_per_module(4);
    pool.max_memory_size((MAX_MEMORY_MB as usize) << 20).table_elements(MAX_TABLE_ELEMENTS);
    pool.max_unused_warm_slots(calls);
    // With the page scan, resetting a slot rewrites just its dirty pages. Without it, keeping
    // memory resident means rewriting all of it, which is slower than faulting it in again.
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        pool.pagemap_scan(Enabled::Auto).linear_memory_keep_resident(1 << 20);
        pool.table_keep_resident(64 << 10);
    }
    pool
}

#[cfg(unix)]
fn address_space_is_limited() -> bool {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is a valid place for the answer.
    let is_known = unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) } == 0;
    is_known && limit.rlim_cur < 1 << 40
}

#[cfg(not(unix))]
fn address_space_is_limited() -> bool {
    false
}
