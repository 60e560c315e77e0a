//! WASI, so that stock toolchains work, with nothing behind it: no files, sockets or environment,
//! the event's time, and seeded randomness. An empty context is not enough, since a guest could
//! still read the real clock and sleep through its deadline.

use std::convert::Infallible;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use wasmtime::component::{Linker, ResourceTable};
use wasmtime::{Result, bail};
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};
use wasmtime_wasi::{HostMonotonicClock, HostWallClock, WasiCtx, WasiCtxView, WasiView};

use crate::sync::Unpoisoned;

/// The version that `wasmtime-wasi` links. The sandbox tests fail if this falls behind.
const VERSION: &str = "0.2.12";

const MAX_OUTPUT_BYTES: usize = 8 << 10;
const MAX_HANDLES: usize = 1024;

pub fn add_to_linker<T: WasiView>(linker: &mut Linker<T>) -> Result<()> {
    wasmtime_wasi::p2::add_to_linker_sync(linker)?;
    linker.allow_shadowing(true);
    for (interface, function, attempt) in [
        ("clocks/monotonic-clock", "subscribe-duration", "sleep"),
        ("clocks/monotonic-clock", "subscribe-instant", "sleep"),
        ("sockets/tcp-create-socket", "create-tcp-socket", "use the network"),
        ("sockets/udp-create-socket", "create-udp-socket", "use the network"),
        ("sockets/ip-name-lookup", "resolve-addresses", "use the network"),
    ] {
        let mut instance = linker.instance(&format!("wasi:{interface}@{VERSION}"))?;
        instance.func_new(function, move |_, _, _, _| {
            bail!("it tried to {attempt}, which guards cannot")
        })?;
    }
    Ok(())
}

/// Made on first use, since most guards never call WASI.
#[derive(Default)]
pub struct Wasi {
    pub context: Option<Box<WasiCtx>>,
    handles: ResourceTable,
}

impl Wasi {
    /// `time` is the event's, and `output` takes what the guest prints.
    pub fn view(&mut self, time: u64, output: &Output) -> WasiCtxView<'_> {
        let context = self.context.get_or_insert_with(|| {
            let mut context = WasiCtx::builder();
            context.stdout(output.clone()).stderr(output.clone());
            context.wall_clock(FrozenClock(time)).monotonic_clock(FrozenClock(time));
            context
                .secure_random(SeededRandom::new(time))
                .insecure_random(SeededRandom::new(!time));
            context.insecure_random_seed(time.into()).max_random_size(1 << 20);
            context.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
            self.handles.set_max_capacity(MAX_HANDLES);
            Box::new(context.build())
        });
        WasiCtxView { ctx: context, table: &mut self.handles }
    }
}

/// A clock that always gives the event's time, in milliseconds.
struct FrozenClock(u64);

impl HostWallClock for FrozenClock {
    fn resolution(&self) -> Duration {
        Duration::from_millis(1)
    }

    fn now(&self) -> Duration {
        Duration::from_millis(self.0)
    }
}

impl HostMonotonicClock for FrozenClock {
    fn resolution(&self) -> u64 {
        1_000_000
    }

    fn now(&self) -> u64 {
        self.0.saturating_mul(1_000_000)
    }
}

struct SeededRandom(fastrand::Rng);

impl SeededRandom {
    fn new(seed: u64) -> SeededRandom {
        SeededRandom(fastrand::Rng::with_seed(seed))
    }
}

impl rand_core::TryRng for SeededRandom {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(self.0.u32(..))
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.0.u64(..))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.fill(bytes);
        Ok(())
    }
}

/// The last bytes that a guest printed and logged. The end is kept, since a traceback comes last.
#[derive(Clone, Default)]
pub struct Output(Arc<Mutex<Vec<u8>>>);

impl Output {
    pub fn push(&self, bytes: &[u8]) {
        let mut kept = self.0.lock().unpoisoned();
        kept.extend(&bytes[bytes.len().saturating_sub(MAX_OUTPUT_BYTES)..]);
        let excess = kept.len().saturating_sub(MAX_OUTPUT_BYTES);
        kept.drain(..excess);
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.0.lock().unpoisoned()).trim_end().to_owned()
    }
}

impl IsTerminal for Output {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Output {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3, which is not linked, would use this.
    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

#[wasmtime_wasi::async_trait]
impl Pollable for Output {
    async fn ready(&mut self) {}
}

impl OutputStream for Output {
    fn write(&mut self, bytes: bytes::Bytes) -> StreamResult<()> {
        self.push(&bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(64 << 10)
    }
}
