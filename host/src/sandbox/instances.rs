//! Fresh instances. Making one and wiping a used one take longer than most guards' own work, so a
//! long-lived host does both between events, and keeps one ready for each guard.
//! An instance is still never used twice, and is always made without sight of an event.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak, mpsc};
use std::thread;
use std::time::Instant;

use wasmtime::component::{Instance, InstancePre};
use wasmtime::{Result, Store, UpdateDeadline};

use super::engine::MAX_IDLE_INSTANCES;
use super::guest::Guest;
use super::patterns::Runaways;
use super::{Shared, wasi};
use crate::contract::CallLimits;
use crate::sync::Unpoisoned;

/// The most that a guest can hand the host at once: room for the largest text, rewritten.
const MAX_TRANSFER_BYTES: usize = 40 << 20;

/// Where one guard's instances come from.
pub struct Template {
    pub shared: Arc<Shared>,
    instance: InstancePre<Guest>,
    runaways: Runaways,
    ready: Mutex<Option<(Fresh, IdleSlot)>>,
}

/// An instance that has run nothing but its start-up code, or why that failed.
pub struct Fresh {
    pub store: Store<Guest>,
    pub instance: Result<Instance>,
}

impl Template {
    pub fn new(shared: Arc<Shared>, instance: InstancePre<Guest>) -> Arc<Template> {
        Arc::new(Template {
            shared,
            instance,
            runaways: Runaways::default(),
            ready: Mutex::default(),
        })
    }

    pub fn take(&self, limits: CallLimits) -> Fresh {
        let ready = self.ready.lock().unpoisoned().take();
        let fitting = ready.filter(|(fresh, _)| fresh.store.data().limits == limits);
        fitting.map_or_else(|| self.instantiate(limits), |(fresh, _)| fresh)
    }

    fn instantiate(&self, limits: CallLimits) -> Fresh {
        let guest = Guest {
            shared: self.shared.clone(),
            runaways: self.runaways.clone(),
            imports: None,
            load_context: None,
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
        Fresh { store, instance }
    }

    /// Takes a used instance off the caller's hands, where there is room to keep it for a moment.
    pub fn retire(self: &Arc<Template>, store: Store<Guest>) {
        let Some(recycler) = &self.shared.recycler else { return };
        let slot = IdleSlot(recycler.idle.clone());
        if recycler.idle.fetch_add(1, Ordering::Relaxed) < MAX_IDLE_INSTANCES {
            recycler.used.lock().unpoisoned().push(Used {
                template: Arc::downgrade(self),
                store,
                slot,
            });
        }
    }
}

/// A place in the pool for an instance that is not running.
struct IdleSlot(Arc<AtomicUsize>);

impl Drop for IdleSlot {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

struct Used {
    template: Weak<Template>,
    store: Store<Guest>,
    slot: IdleSlot,
}

impl Used {
    fn replace(self) {
        let limits = self.store.data().limits;
        drop(self.store);
        let Some(template) = self.template.upgrade() else { return };
        let _permit = template.shared.engine.permit();
        let fresh = template.instantiate(limits);
        if fresh.instance.is_ok() {
            let _older = template.ready.lock().unpoisoned().replace((fresh, self.slot));
        }
    }
}

pub struct Recycler {
    used: Mutex<Vec<Used>>,
    idle: Arc<AtomicUsize>,
    worker: mpsc::Sender<Vec<Used>>,
    /// Whether the thread that serves events has taken the work over.
    is_inline: AtomicBool,
}

impl Recycler {
    /// Nothing on a single core, where the work would only be moved.
    pub fn start() -> Option<Recycler> {
        thread::available_parallelism().ok().filter(|cores| cores.get() > 1)?;
        let (worker, batches) = mpsc::channel::<Vec<Used>>();
        let work = move || batches.into_iter().flatten().for_each(Used::replace);
        thread::Builder::new().name("instances".into()).spawn(work).ok()?;
        Some(Recycler {
            used: Mutex::default(),
            idle: Arc::default(),
            worker,
            is_inline: false.into(),
        })
    }

    /// Starts on the instances retired so far. Once an event, since waking a thread is not free.
    pub fn wake(&self) {
        if self.is_inline.load(Ordering::Relaxed) {
            return;
        }
        let batch = std::mem::take(&mut *self.used.lock().unpoisoned());
        if !batch.is_empty() {
            let _ = self.worker.send(batch);
        }
    }

    /// Does the worker's job on this thread, which must from now on do so after each event.
    pub fn recycle_inline(&self) {
        self.is_inline.store(true, Ordering::Relaxed);
        let batch = std::mem::take(&mut *self.used.lock().unpoisoned());
        batch.into_iter().for_each(Used::replace);
    }
}
