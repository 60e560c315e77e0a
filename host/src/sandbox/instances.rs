//! Fresh instances. Creating one and resetting a used one take longer than most guards' own work,
//! so a long-lived host does both between events, and keeps one ready for each guard. No instance
//! is used twice, and none has access to an event while it is created.
//!
//! A one-shot process makes its instances before it locks the session, and leaves them to its exit.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::thread;
use std::time::Instant;

use wasmtime::component::{Instance, InstancePre};
use wasmtime::{Result, Store, UpdateDeadline};

use super::engine::MAX_IDLE_INSTANCES;
use super::guest::Guest;
use super::patterns::AbandonedSearches;
use super::{Shared, wasi};
use crate::contract::CallLimits;
use crate::sync::Unpoisoned;

/// The most that a guest can hand the host at once: room for the largest text, rewritten.
const MAX_TRANSFER_BYTES: usize = 40 << 20;

/// Creates one guard's instances.
pub struct InstanceFactory {
    pub shared: Arc<Shared>,
    instance: InstancePre<Guest>,
    abandoned: AbandonedSearches,
    ready: Mutex<Option<(FreshInstance, Option<IdleSlot>)>>,
    /// In a one-shot process, the instance that was used last.
    spent: Mutex<Option<Store<Guest>>>,
}

/// An instance that has run nothing but its start-up code, or why that failed.
pub struct FreshInstance {
    pub store: Store<Guest>,
    pub instance: Result<Instance>,
}

impl InstanceFactory {
    pub fn new(shared: Arc<Shared>, instance: InstancePre<Guest>) -> Arc<InstanceFactory> {
        Arc::new(InstanceFactory {
            shared,
            instance,
            abandoned: AbandonedSearches::default(),
            ready: Mutex::default(),
            spent: Mutex::default(),
        })
    }

    /// Makes the next call's instance now, where no recycler does.
    pub fn make_ready(&self, limits: CallLimits) {
        if self.shared.engine.has_spare_instances && self.ready.lock().unpoisoned().is_none() {
            self.keep_ready(limits, None);
        }
    }

    fn keep_ready(&self, limits: CallLimits, slot: Option<IdleSlot>) {
        let _permit = self.shared.engine.permit();
        let fresh = self.instantiate(limits);
        if fresh.instance.is_ok() {
            let _older = self.ready.lock().unpoisoned().replace((fresh, slot));
        }
    }

    pub fn take(&self, limits: CallLimits) -> FreshInstance {
        let ready = self.ready.lock().unpoisoned().take();
        let fitting = ready.filter(|(fresh, _)| fresh.store.data().limits == limits);
        fitting.map_or_else(|| self.instantiate(limits), |(fresh, _)| fresh)
    }

    fn instantiate(&self, limits: CallLimits) -> FreshInstance {
        let guest = Guest {
            shared: self.shared.clone(),
            abandoned: self.abandoned.clone(),
            imports: None,
            load_context: None,
            declared: None,
            limits,
            deadline: Instant::now() + limits.deadline,
            memory_used: 0,
            output: wasi::Output::default(),
            wasi: wasi::Wasi::default(),
        };
        let mut store = Store::new(&self.shared.engine.wasmtime, guest);
        store.limiter(|guest| guest);
        store.set_hostcall_fuel(MAX_TRANSFER_BYTES);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store.data().check_deadline().map(|()| UpdateDeadline::Continue(1))
        });
        let instance = self.instance.instantiate(&mut store);
        FreshInstance { store, instance }
    }

    /// Queues a used instance to be replaced after the event. If the pool has no room, drops it
    /// now.
    pub fn retire(self: &Arc<InstanceFactory>, store: Store<Guest>) {
        if self.shared.engine.has_spare_instances {
            return drop(self.spent.lock().unpoisoned().replace(store));
        }
        let Some(recycler) = &self.shared.recycler else { return };
        let slot = IdleSlot(recycler.idle.clone());
        if recycler.idle.fetch_add(1, Ordering::Relaxed) < MAX_IDLE_INSTANCES {
            recycler.used.lock().unpoisoned().push(UsedInstance {
                factory: Arc::downgrade(self),
                store,
                slot,
            });
        }
    }
}

/// Counts one idle instance against [`MAX_IDLE_INSTANCES`], until it is dropped.
struct IdleSlot(Arc<AtomicUsize>);

impl Drop for IdleSlot {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

struct UsedInstance {
    factory: Weak<InstanceFactory>,
    store: Store<Guest>,
    slot: IdleSlot,
}

impl UsedInstance {
    fn replace(self) {
        let limits = self.store.data().limits;
        drop(self.store);
        if let Some(factory) = self.factory.upgrade() {
            factory.keep_ready(limits, Some(self.slot));
        }
    }
}

pub struct Recycler {
    used: Mutex<Vec<UsedInstance>>,
    idle: Arc<AtomicUsize>,
    worker: mpsc::Sender<Vec<UsedInstance>>,
    /// Whether the thread that serves events does the recycling, in place of the worker.
    is_inline: AtomicBool,
}

impl Recycler {
    /// Starts the worker thread, except on a single core, where it would gain nothing.
    pub fn start() -> Option<Recycler> {
        thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
        let (worker, batches) = mpsc::channel::<Vec<UsedInstance>>();
        let work = move || batches.into_iter().flatten().for_each(UsedInstance::replace);
        thread::Builder::new().name("instances".into()).spawn(work).ok()?;
        Some(Recycler {
            used: Mutex::default(),
            idle: Arc::default(),
            worker,
            is_inline: false.into(),
        })
    }

    /// Hands the retired instances to the worker. Called once for each event, since waking a thread
    /// is not free.
    pub fn wake(&self) {
        if self.is_inline.load(Ordering::Relaxed) {
            return;
        }
        let batch = std::mem::take(&mut *self.used.lock().unpoisoned());
        if !batch.is_empty() {
            let _ = self.worker.send(batch);
        }
    }

    /// Recycles on this thread. After the first call the worker is never woken again, so the caller
    /// must call this after every event.
    pub fn recycle_inline(&self) {
        self.is_inline.store(true, Ordering::Relaxed);
        let batch = std::mem::take(&mut *self.used.lock().unpoisoned());
        batch.into_iter().for_each(UsedInstance::replace);
    }
}
