//! The entry point: holds the store and the generation in force, and swaps the latter.

mod acts;
mod failures;
mod fallback;
mod prepare;
pub mod reload;
mod watch;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, RwLock};

use anyhow::Result;

use crate::config::{Config, Sources};
use crate::decision::Decision;
use crate::event::Event;
use crate::generation::archive::{Archive, Record};
use crate::generation::trials::Trials;
use crate::generation::{Generation, Manifest};
use crate::home::Home;
use crate::outcome::Outcome;
use crate::pipeline::{self, HostStatus};
use crate::protocol;
use crate::sandbox::Sandbox;
use crate::store::Store;
use crate::sync::Unpoisoned;

/// Decides events. It can be shared between threads: events of one session run one at a time, and
/// others in parallel. Calls block, so from async code use `spawn_blocking`.
pub struct Runtime {
    /// Where a pause is looked for; missing on scratch state.
    home: Option<Home>,
    serving: Arc<RwLock<Serving>>,
}

#[derive(Clone)]
struct Serving {
    generation: Arc<Generation>,
    store: Arc<Store>,
    /// Why the config on disk is not the one in force.
    refusal: Option<Arc<str>>,
    is_rolled_back: bool,
    trials: Arc<Trials>,
}

impl Serving {
    fn of(record: Record, sandbox: &Sandbox, home: &Home) -> Result<Serving> {
        let store = Arc::new(Store::open(&record.manifest.store, home)?);
        let generation =
            Generation::new(record.manifest, sandbox, Some(Archive::of(home).components()))?;
        Ok(Serving {
            generation: Arc::new(generation),
            store,
            refusal: record.refusal.map(Into::into),
            is_rolled_back: record.is_rolled_back,
            trials: Arc::new(record.trials),
        })
    }
}

impl Runtime {
    /// Compiles and checks the config's guards. State goes to the store that the config names, or
    /// else to the user's own.
    pub fn new(config: Config) -> Result<Runtime> {
        Runtime::in_home(config, &Home::find(None)?)
    }

    /// As [`Runtime::new`], with the state and the cache of `home`.
    pub fn in_home(config: Config, home: &Home) -> Result<Runtime> {
        Runtime::fixed(&config, home, Some(home.clone()), |manifest| {
            Store::open(&manifest.store, home)
        })
    }

    /// As [`Runtime::new`], with state that lives in memory and ends with the runtime.
    pub fn scratch(config: Config) -> Result<Runtime> {
        Runtime::scratch_in(&config, &Home::find(None)?)
    }

    /// As [`Runtime::scratch`], with the cache of `home`.
    pub(crate) fn scratch_in(config: &Config, home: &Home) -> Result<Runtime> {
        Runtime::fixed(config, home, None, |_| Ok(Store::in_memory()))
    }

    /// A runtime on scratch state, with the generation in force for `home`. That may differ from
    /// what its files now say.
    pub(crate) fn scratch_in_force(home: &Home) -> Result<Runtime> {
        let Some(record) = Archive::of(home).current() else {
            return Runtime::scratch(Config::of(home)?);
        };
        let serving = Serving::of(record, &Sandbox::new(&home.cache)?, home)?;
        serving.generation.warm()?;
        Ok(Runtime::serving(
            None,
            Serving {
                store: Arc::new(Store::in_memory()),
                refusal: None,
                trials: Arc::default(),
                ..serving
            },
        ))
    }

    /// The same guards, with state that lives in memory, and never paused.
    pub(crate) fn on_scratch_state(&self) -> Runtime {
        self.on_store(Store::in_memory())
    }

    /// The same guards, with the state of `store`, and never paused.
    pub(crate) fn on_store(&self, store: Store) -> Runtime {
        let serving = self.serving.read().unpoisoned().clone();
        Runtime::serving(None, Serving { store: Arc::new(store), ..serving })
    }

    /// A runtime that never reloads. `locations` has the cache, and `home` is where a pause is
    /// looked for.
    fn fixed(
        config: &Config,
        locations: &Home,
        home: Option<Home>,
        store: impl FnOnce(&Manifest) -> Result<Store>,
    ) -> Result<Runtime> {
        let sandbox = Sandbox::new(&locations.cache)?;
        let mut sources = Sources::default();
        let (config, candidates) = config.resolved(&mut sources)?;
        let manifest =
            prepare::manifest(&config, &candidates, &sources, &sandbox, locations, None)?;
        let store = Arc::new(store(&manifest)?);
        let generation = Arc::new(Generation::new(manifest, &sandbox, None)?);
        Ok(Runtime::serving(
            home,
            Serving {
                generation,
                store,
                refusal: None,
                is_rolled_back: false,
                trials: Arc::default(),
            },
        ))
    }

    /// Follows the config of `home`: a change to it, a bundle or a component is swapped in while
    /// events flow, and a bad change leaves the last good generation serving.
    pub fn watching(home: &Home) -> Result<Runtime> {
        let sandbox = Sandbox::new(&home.cache)?;
        let record = reload::refresh(home, &sandbox, None)?;
        if let Some(refusal) = &record.refusal {
            tracing::warn!(
                "serving the last good generation, because the config was refused: {refusal}"
            );
        }
        if let Some(notice) = record.trials.notice() {
            tracing::warn!("{notice}");
        }
        let serving = Serving::of(record.clone(), &sandbox, home)?;
        serving.generation.warm()?;
        let runtime = Runtime::serving(Some(home.clone()), serving);
        watch::report_missed_taint(Arc::downgrade(&runtime.serving))?;
        watch::spawn(Arc::downgrade(&runtime.serving), home.clone(), sandbox, record)?;
        Ok(runtime)
    }

    /// For a process that answers one event. It loads only the guards that the event needs, and
    /// leaves any slow compile to another process.
    pub(crate) fn one_shot(home: &Home) -> Result<Runtime> {
        let sandbox = Sandbox::one_shot(&home.cache)?;
        let record = reload::refresh_quickly(home, &sandbox)?;
        Ok(Runtime::serving(Some(home.clone()), Serving::of(record, &sandbox, home)?))
    }

    fn serving(home: Option<Home>, serving: Serving) -> Runtime {
        Runtime { home, serving: Arc::new(RwLock::new(serving)) }
    }

    /// Runs the guards on `event`. A failure is part of the outcome, with the safe verdict.
    pub fn dispatch(&self, event: Event) -> Outcome {
        self.decide(event).outcome
    }

    /// As [`Runtime::dispatch`], for an event in JSON. One that cannot be read gets an `error`.
    pub fn dispatch_line(&self, line: &[u8]) -> Outcome {
        self.read(line).map_or_else(|refusal| *refusal, |event| self.dispatch(event))
    }

    /// The event on `line`. A refusal is logged, since a refused reply goes out unchecked.
    pub(crate) fn read(&self, line: &[u8]) -> Result<Event, Box<Outcome>> {
        protocol::parse(line).inspect_err(|refusal| {
            if let Some(event) = protocol::salvage(line) {
                self.decide_or_refuse(event, refusal.error.clone());
            }
        })
    }

    pub(crate) fn decide(&self, event: Event) -> Decision {
        self.decide_or_refuse(event, None)
    }

    /// `unreadable` is the error, if the event's line could not be parsed. A panic becomes a
    /// refusal.
    fn decide_or_refuse(&self, event: Event, unreadable: Option<String>) -> Decision {
        let Serving { generation, store, refusal, is_rolled_back, trials } =
            self.serving.read().unpoisoned().clone();
        let pause = self.home.as_ref().and_then(Home::pause_in_force);
        let status = HostStatus {
            failed_guards: trials.notice(),
            ..HostStatus::new(&generation, pause, refusal, is_rolled_back)
        };
        let hook = event.hook;
        let id = event.id.clone();
        catch_unwind(AssertUnwindSafe(|| {
            let decide = || pipeline::decide(&generation, &store, &status, event, unreadable);
            match self.home.as_ref().filter(|_| !trials.open.is_empty()) {
                Some(home) => failures::counting(home, &trials, &generation, decide),
                None => decide(),
            }
        }))
        .unwrap_or_else(|_| {
            let outcome = Outcome {
                id,
                ..Outcome::refusal(
                    Some(hook),
                    "hookgate hit a bug; its standard error has the details",
                )
            };
            Decision::unjudged(Event::new(hook), outcome, generation.stamp())
        })
    }

    /// Loads every guard now, so that later processes find them compiled.
    pub(crate) fn warm(&self) -> Result<()> {
        self.generation().warm()
    }

    pub(crate) fn generation(&self) -> Arc<Generation> {
        self.serving.read().unpoisoned().generation.clone()
    }

    pub(crate) fn store(&self) -> Arc<Store> {
        self.serving.read().unpoisoned().store.clone()
    }

    /// What to tell the owner of guards that kept failing and were rolled back, if there are any.
    pub(crate) fn failed_guards(&self) -> Option<String> {
        self.serving.read().unpoisoned().trials.notice()
    }

    /// Whether a rollback is in force, of one guard or of a whole generation.
    pub(crate) fn is_rolled_back(&self) -> bool {
        self.failed_guards().is_some() || self.serving.read().unpoisoned().is_rolled_back
    }

    /// Why the config on disk is not the one in force, if it is not.
    pub(crate) fn refusal(&self) -> Option<Arc<str>> {
        self.serving.read().unpoisoned().refusal.clone()
    }
}
