//! A compiled guard, and calling it.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use wasmtime::component::{Component, Instance};
use wasmtime::{Store, Trap};

use super::exports::Exports;
use super::guest::Guest;
use super::instances::{FreshInstance, InstanceFactory};
use super::{Shared, wasi};
use crate::contract::{CONTRACT, CallLimits, Description, LoadContext, Request, Response};
use crate::event::Hook;
use crate::imports::HostImports;

/// For `describe` and `check-settings`, which may compile patterns on a machine busy with builds.
const AT_LOAD: CallLimits = CallLimits { deadline: Duration::from_secs(5), memory_mb: 256 };

/// A call's result, and what the guard printed during it.
pub struct CallResult<T> {
    pub result: Result<T>,
    pub output: String,
}

pub struct CompiledGuard {
    pub description: Description,
    pub hooks: Vec<Hook>,
    /// The interfaces that it imports, with their versions.
    pub imports: Vec<String>,
    pub sha256: String,
    prepared: Prepared,
}

struct Prepared {
    factory: Arc<InstanceFactory>,
    exports: Exports,
    uses_wasi: bool,
}

impl CompiledGuard {
    pub(super) fn new(
        shared: Arc<Shared>,
        component: &Component,
        sha256: String,
        known: Option<Description>,
    ) -> Result<CompiledGuard> {
        let shape = component.component_type();
        let engine = &shared.engine.wasmtime;
        let imports: Vec<String> = shape.imports(engine).map(|(name, _)| name.into()).collect();
        let exported: Vec<&str> = shape.exports(engine).map(|(name, _)| name).collect();
        imports
            .iter()
            .map(String::as_str)
            .chain(exported.iter().copied())
            .try_for_each(check_version)?;
        let uses_wasi = imports.iter().any(|name| name.starts_with("wasi:"));
        let linker = if uses_wasi {
            shared.wasi_linker.get_or_init(|| {
                let mut linker = shared.linker.clone();
                wasi::add_to_linker(&mut linker).expect("WASI links beside the contract");
                linker
            })
        } else {
            &shared.linker
        };
        let instance = linker.instantiate_pre(component).map_err(anyhow::Error::from);
        let instance = instance.context("it imports something that the sandbox does not offer")?;
        let (exports, hooks) = Exports::find(&instance, &exported)?;
        let prepared =
            Prepared { factory: InstanceFactory::new(shared, instance), exports, uses_wasi };
        let description = match known {
            Some(description) => description,
            None => prepared.at_load("describing itself", Exports::describe)?,
        };
        let answers = hooks.contains(&Hook::Command);
        ensure!(
            answers || description.commands.is_empty(),
            "it lists commands, but has no command hook"
        );
        ensure!(
            !answers || !description.commands.is_empty(),
            "it has a command hook, but lists no commands"
        );
        Ok(CompiledGuard { description, hooks, imports, sha256, prepared })
    }

    /// Asks the guard whether it accepts these settings, given as JSON.
    pub fn check_settings(
        &self,
        settings: &str,
        load_context: Option<Arc<LoadContext>>,
    ) -> Result<()> {
        let check = |exports: &Exports, store: &mut Store<Guest>, instance: &_| {
            store.data_mut().load_context = load_context;
            exports.check_settings(store, instance, settings)
        };
        self.prepared.at_load("checking its settings", check)?.map_err(|refusal| anyhow!(refusal))
    }

    /// Fails if the guard cannot even start under this memory cap.
    pub fn check_fits(&self, memory_mb: u32) -> Result<()> {
        let (_, CallResult { result, .. }) =
            self.prepared.run(None, CallLimits { memory_mb, ..AT_LOAD }, |_, _, _| Ok(()));
        result.context("it cannot start; raise its `memory_mb`")
    }

    /// Does now what it can of the next call under these limits.
    pub fn make_ready(&self, limits: CallLimits) {
        // Only `run` knows on which thread a guest may use WASI.
        if !self.prepared.uses_wasi {
            self.prepared.factory.make_ready(limits);
        }
    }

    /// Calls a hook in a fresh instance, which holds `imports` until it ends.
    pub fn call(
        &self,
        imports: Box<HostImports>,
        limits: CallLimits,
        request: Request,
    ) -> (Box<HostImports>, CallResult<Response>) {
        let (imports, result) =
            self.prepared.run(Some(imports), limits, |exports, store, instance| {
                exports.call(store, instance, request)
            });
        (imports.expect("the guest gives its imports back"), result)
    }
}

fn check_version(interface: &str) -> Result<()> {
    let Some((_, version)) =
        interface.strip_prefix("hookgate:guard/").and_then(|rest| rest.split_once('@'))
    else {
        return Ok(());
    };
    let (major, minor) = CONTRACT;
    let mut numbers = version.split('.').map(str::parse::<u32>);
    match (numbers.next(), numbers.next()) {
        (Some(Ok(its_major)), Some(Ok(its_minor))) if its_major == major && its_minor <= minor => {
            Ok(())
        }
        _ => bail!(
            "it was built for contract {version}, and this hookgate has {major}.{minor}; \
             upgrade hookgate"
        ),
    }
}

impl Prepared {
    fn at_load<T: Send>(
        &self,
        doing: &str,
        work: impl FnOnce(&Exports, &mut Store<Guest>, &Instance) -> wasmtime::Result<T> + Send,
    ) -> Result<T> {
        let (_, CallResult { result, output }) = self.run(None, AT_LOAD, work);
        result.map_err(|error| {
            anyhow!("{}", format!("it failed while {doing}: {error}\n{output}").trim_end())
        })
    }

    fn run<T: Send>(
        &self,
        imports: Option<Box<HostImports>>,
        limits: CallLimits,
        work: impl FnOnce(&Exports, &mut Store<Guest>, &Instance) -> wasmtime::Result<T> + Send,
    ) -> (Option<Box<HostImports>>, CallResult<T>) {
        let _permit = self.factory.shared.engine.permit();
        let call = || {
            let FreshInstance { mut store, instance } = self.factory.take(limits);
            store.data_mut().begin(imports);
            let result = instance.and_then(|instance| work(&self.exports, &mut store, &instance));
            let guest = store.data_mut();
            let imports = guest.imports.take();
            let output = guest.output.text();
            // Only a call for an event gets its instance replaced. Calls at load do not recur.
            if imports.is_some() {
                self.factory.retire(store);
            }
            (imports, CallResult { result: result.map_err(explain), output })
        };
        // WASI's streams block on Tokio, which panics if a library user calls us from async code.
        if self.uses_wasi && tokio::runtime::Handle::try_current().is_ok() {
            let joined = std::thread::scope(|scope| scope.spawn(call).join());
            return joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        }
        call()
    }
}

/// The cause of a trap, without the backtrace, which in a stripped guest is only numbers.
fn explain(error: wasmtime::Error) -> anyhow::Error {
    match error.downcast_ref::<Trap>() {
        Some(Trap::UnreachableCodeReached) => anyhow!("it crashed"),
        Some(Trap::StackOverflow) => anyhow!("it overflowed its stack"),
        _ if error.is::<wasmtime_wasi::I32Exit>() => anyhow!("it exited"),
        _ => anyhow!("{}", error.root_cause()),
    }
}
