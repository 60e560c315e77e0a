//! Accepts connections until a signal says stop, then lets requests finish.
//!
//! `axum::serve` neither caps connections nor times out a client that never sends its headers.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::time::timeout;

use super::connections::{Authenticated, Connections, Slot};

const MAX_HEADER_BYTES: usize = 64 << 10;
/// Also ends idle connections, so it is longer than the 60 s for which proxies usually keep one.
const HEADER_TIMEOUT: Duration = Duration::from_secs(75);
/// Under the 30 s after which Kubernetes kills a pod.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(25);
const LINGER: Duration = Duration::from_secs(1);

/// A bound socket, not yet answering.
pub(crate) struct Listener(std::net::TcpListener);

impl Listener {
    pub(crate) fn bind(address: SocketAddr) -> anyhow::Result<Self> {
        let socket = std::net::TcpListener::bind(address)
            .with_context(|| format!("cannot listen on {address}"))?;
        socket.set_nonblocking(true)?;
        Ok(Listener(socket))
    }

    /// The address, with the port that the system chose for port 0.
    pub(crate) fn address(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }

    /// Serves until SIGINT or SIGTERM. `ready` runs once those are handled.
    pub(crate) fn serve(self, router: Router, ready: impl FnOnce()) -> anyhow::Result<()> {
        let executor = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let served = executor.block_on(async {
            let listener = TcpListener::from_std(self.0)?;
            let mut stop = pin!(stop_signal()?);
            let mut connections = Connections::new();
            let (stopping, _) = watch::channel(());
            ready();
            loop {
                let next = async {
                    let (stream, _) = listener.accept().await?;
                    std::io::Result::Ok((stream, connections.admit().await))
                };
                let accepted = tokio::select! {
                    next = next => next,
                    () = &mut stop => break,
                };
                match accepted {
                    Ok((stream, slot)) => {
                        let connection = serve_connection(
                            stream,
                            slot.clone(),
                            router.clone(),
                            stopping.subscribe(),
                        );
                        tokio::spawn(async move {
                            tokio::select! {
                                () = connection => {}
                                () = slot.evicted() => {}
                            }
                        });
                    }
                    Err(error) => {
                        tracing::warn!("cannot accept a connection: {error}");
                        tokio::time::sleep(Duration::from_millis(100)).await;
                    }
                }
            }
            drop(listener);
            stopping.send_replace(());
            if timeout(SHUTDOWN_GRACE, stopping.closed()).await.is_err() {
                tracing::warn!("stopping with {} requests unanswered", stopping.receiver_count());
            }
            Ok(())
        });
        executor.shutdown_timeout(LINGER);
        served
    }
}

async fn serve_connection(
    mut stream: TcpStream,
    slot: Arc<Slot>,
    router: Router,
    mut stopping: watch::Receiver<()>,
) {
    // Errors from here on mean that the client has gone, and are not worth logging.
    let _ = stream.set_nodelay(true);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |request| {
        slot.start_request();
        let (slot, response) = (slot.clone(), router.call(request));
        async move {
            response.await.inspect(|response| {
                slot.end_request(response.extensions().get::<Authenticated>().is_some());
            })
        }
    });
    {
        let mut connection = pin!(
            http1::Builder::new()
                .timer(TokioTimer::new())
                .header_read_timeout(HEADER_TIMEOUT)
                .max_buf_size(MAX_HEADER_BYTES)
                .serve_connection(TokioIo::new(&mut stream), service)
        );
        tokio::select! {
            _ = connection.as_mut() => {}
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
            }
        }
    }
    // Closing with unread bytes resets the connection, and the client would lose the response.
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { tokio::signal::ctrl_c().await.unwrap_or_default() })
}
