//! The back end for several replicas. Sessions are locked with advisory locks, which the server
//! frees when a replica dies.
//!
//! Every wait has a deadline, so that a hung server means degraded mode, not a hung agent.

mod queue;
mod tls;

use std::borrow::Cow;
use std::collections::HashMap;
use std::pin::pin;
use std::sync::{Arc, LazyLock, Mutex};
use std::task::{self, Poll, Wake};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use sha2::{Digest, Sha256};
use tokio::task::AbortHandle;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Config, Statement};

use self::queue::{Queue, Request};
use self::tls::TlsFiles;
use super::sql::{Cell, Connection, Dialect, Later, Param, Row, params};
use super::wait::{self, Busy};
use crate::sync::Unpoisoned;

/// Longer than the server's own limits below, and shorter than any adapter's deadline.
const TIMEOUT: Duration = Duration::from_secs(4);

/// The keepalives free the locks of a replica whose machine vanished. The server's usual compression
/// takes longer for a large record than all the rest of an event, so a quicker one is used if it is
/// there.
const SESSION_SETTINGS: &str = "
    SET lock_timeout = '3s'; SET statement_timeout = '3500ms';
    SET idle_in_transaction_session_timeout = '10s';
    SET default_transaction_isolation = 'read committed';
    SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 2; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 10000;
    SELECT set_config(name, 'lz4', false) FROM pg_settings
    WHERE name = 'default_toast_compression' AND 'lz4' = ANY (enumvals)";

/// Drives the sockets. It has a thread of its own, so that a library user may call the store from
/// inside another executor.
static EXECUTOR: LazyLock<std::io::Result<tokio::runtime::Runtime>> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()
});

pub struct Server {
    config: Config,
    tls: TlsFiles,
    breaker: CircuitBreaker,
}

impl Server {
    /// Only reads the URL. No error quotes it, since it may hold a password.
    pub fn new(url: &str) -> Result<Server> {
        const FORM: &str = "the store's URL must look like postgres://USER@HOST/DATABASE";
        ensure!(url.starts_with("postgres://") || url.starts_with("postgresql://"), FORM);
        let (address, query) = url.split_once('?').unwrap_or((url, ""));
        let mut options = Vec::new();
        let mut tls = TlsFiles::default();
        for option in query.split('&').filter(|option| !option.is_empty()) {
            let (name, value) =
                url::form_urlencoded::parse(option.as_bytes()).next().context(FORM)?;
            match (&*name, &*value) {
                ("sslrootcert", file) => tls.sslrootcert = Some(file.into()),
                ("sslcert", file) => tls.sslcert = Some(file.into()),
                ("sslkey", file) => tls.sslkey = Some(file.into()),
                // Here `require` checks the certificate and the host name, so it is as strict.
                ("sslmode", "verify-ca" | "verify-full") => options.push("sslmode=require"),
                // The two differ only in which kind of connection is tried first.
                ("sslmode", "allow") => options.push("sslmode=prefer"),
                ("gssencmode", "disable" | "prefer") => {}
                ("gssencmode", _) => {
                    bail!("hookgate has no GSSAPI encryption; use sslmode instead")
                }
                ("sslpassword", _) => bail!("hookgate takes no sslpassword; decrypt the sslkey"),
                _ => options.push(option),
            }
        }
        ensure!(tls.sslkey.is_none() || tls.sslcert.is_some(), "sslkey needs an sslcert");
        let mut config: Config =
            format!("{address}?{}", options.join("&")).parse().context(FORM)?;
        ensure!(!config.get_hosts().is_empty(), FORM);
        if !options.iter().any(|option| option.starts_with("sslmode=")) {
            let is_local = config.get_hosts().iter().all(is_local)
                && tls.sslrootcert.is_none()
                && tls.sslcert.is_none();
            config.ssl_mode(if is_local { SslMode::Disable } else { SslMode::Require });
        }
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        if config.get_application_name().is_none() {
            config.application_name("hookgate");
        }
        if config.get_connect_timeout().is_none() {
            // This is for each host, so that there is time to try a second one in the URL.
            config.connect_timeout(TIMEOUT / 2);
        }
        Ok(Server { config, tls, breaker: CircuitBreaker::default() })
    }

    /// Takes the lock called `name` if it is free. It is held until the result is dropped.
    pub fn try_lock(&self, name: &str) -> Result<Option<Box<dyn Send>>> {
        let mut connection = self.connect()?;
        let sql = "SELECT 1 WHERE pg_try_advisory_lock(?1)";
        let is_taken = !connection.query(sql, params![lock_key(name)])?.is_empty();
        Ok(if is_taken { Some(Box::new(connection)) } else { None })
    }

    pub fn connect(&self) -> Result<Box<dyn Connection>> {
        self.breaker.check()?;
        let executor = EXECUTOR.as_ref().map_err(|error| anyhow!("cannot start: {error}"))?;
        let _context = executor.enter();
        let started = Instant::now();
        let connected = wait(self.config.connect(self.tls.connector(self.config.get_ssl_mode())?));
        let was_slow = started.elapsed() >= TIMEOUT / 2;
        self.breaker.set_open(was_slow && !matches!(connected, Some(Ok(_))));
        let (client, socket) = connected.context(NO_ANSWER)?.map_err(explain)?;
        let mut task = SocketTask {
            executor,
            socket: executor.spawn(socket).abort_handle(),
            breaker: self.breaker.clone(),
        };
        task.wait(client.batch_execute(SESSION_SETTINGS))?;
        let (statements, queue, locks) = Default::default();
        Ok(Box::new(Postgres { client: Arc::new(client), task, statements, queue, locks }))
    }
}

/// Adds the cure to an error about the server's certificate.
fn explain(error: tokio_postgres::Error) -> anyhow::Error {
    let error = anyhow!(error);
    if error.root_cause().to_string().contains("invalid peer certificate") {
        return error.context(
            "it needs a current certificate for this host, named or vouched for by sslrootcert",
        );
    }
    error
}

fn is_local(host: &Host) -> bool {
    let Host::Tcp(name) = host else { return true };
    name == "localhost" || name.parse().is_ok_and(|ip: std::net::IpAddr| ip.is_loopback())
}

const NO_ANSWER: &str = "the server does not answer";

/// After a timeout, events fail at once, and only one at a time tries the server again. Without
/// this, every event would wait for its own timeout. It holds the time of the next try.
#[derive(Clone, Default)]
struct CircuitBreaker(Arc<Mutex<Option<Instant>>>);

impl CircuitBreaker {
    fn set_open(&self, is_open: bool) {
        *self.0.lock().unpoisoned() = is_open.then(|| Instant::now() + TIMEOUT / 2);
    }

    fn check(&self) -> Result<()> {
        if let Some(next_try) = &mut *self.0.lock().unpoisoned() {
            ensure!(Instant::now() >= *next_try, NO_ANSWER);
            *next_try = Instant::now() + TIMEOUT;
        }
        Ok(())
    }
}

/// Blocks this thread on `future`, for [`TIMEOUT`] at most.
fn wait<T>(future: impl Future<Output = T>) -> Option<T> {
    struct Unpark(Thread);
    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
    let waker = Arc::new(Unpark(thread::current())).into();
    let mut future = pin!(future);
    let deadline = Instant::now() + TIMEOUT;
    loop {
        if let Poll::Ready(value) = future.as_mut().poll(&mut task::Context::from_waker(&waker)) {
            return Some(value);
        }
        thread::park_timeout(deadline.checked_duration_since(Instant::now())?);
    }
}

/// The task that owns the socket. Ending it closes the socket, even to a server that is hung.
struct SocketTask {
    executor: &'static tokio::runtime::Runtime,
    socket: AbortHandle,
    breaker: CircuitBreaker,
}

impl SocketTask {
    fn wait<T, E>(&mut self, request: impl Future<Output = Result<T, E>>) -> Result<T>
    where
        anyhow::Error: From<E>,
    {
        let Some(answer) = wait(request) else {
            self.socket.abort();
            self.breaker.set_open(true);
            bail!(NO_ANSWER);
        };
        Ok(answer?)
    }

    /// Sends a request that nobody waits for. If it fails, the connection is closed.
    fn detach(&self, mut request: Request) -> Result<()> {
        if let Poll::Ready(result) = queue::start(&mut request) {
            return result;
        }
        let socket = self.socket.clone();
        self.executor.spawn(async move { request.await.inspect_err(|_| socket.abort()) });
        Ok(())
    }
}

impl Drop for SocketTask {
    fn drop(&mut self) {
        self.socket.abort();
    }
}

struct Postgres {
    client: Arc<Client>,
    task: SocketTask,
    statements: HashMap<String, Statement>,
    queue: Queue,
    locks: Vec<i64>,
}

fn lock_key(name: &str) -> i64 {
    let digest = Sha256::digest(format!("hookgate {name}"));
    i64::from_le_bytes(std::array::from_fn(|at| digest[at]))
}

impl Postgres {
    fn prepare(&mut self, sql: &str, params: &[Param]) -> Result<Statement> {
        if let Some(statement) = self.statements.get(sql) {
            return Ok(statement.clone());
        }
        self.flush()?;
        // The server cannot infer the type of a parameter that the statement does not use.
        let type_of = |param: &Param| match param {
            Param::Null => Type::UNKNOWN,
            Param::Int(_) => Type::INT8,
            Param::Text(_) => Type::TEXT,
        };
        let types: Vec<Type> = params.iter().map(type_of).collect();
        let statement =
            self.task.wait(self.client.prepare_typed(&sql.replace('?', "$"), &types))?;
        self.statements.insert(sql.into(), statement.clone());
        Ok(statement)
    }

    /// A query that is sent when it is first polled.
    fn request(
        &mut self,
        sql: &str,
        params: &[Param],
    ) -> Result<impl Future<Output = Result<Vec<Row>>> + Send + use<>> {
        let (client, statement) = (self.client.clone(), self.prepare(sql, params)?);
        let params = Vec::from_iter(params.iter().map(Cell::from));
        Ok(async move {
            let params = Vec::from_iter(params.iter().map(|param| param as &(dyn ToSql + Sync)));
            client.query(&statement, &params).await?.iter().map(row).collect()
        })
    }

    fn flush(&mut self) -> Result<()> {
        std::mem::take(&mut self.queue).run(|request| self.task.wait(request))
    }

    /// Takes a lock. What `then` sends runs right after that, in the same round trip.
    fn lock_then<T>(&mut self, name: &str, then: impl Fn(&mut Self) -> Result<T>) -> Result<T> {
        let key = lock_key(name);
        let start = Instant::now();
        loop {
            let locked = self.send("SELECT pg_advisory_lock(?1)", params![key])?;
            let result = then(self);
            if locked.rows().is_ok() {
                self.locks.push(key);
                return result;
            }
            let error = result.as_ref().err().and_then(anyhow::Error::downcast_ref);
            if error.and_then(tokio_postgres::Error::code) != Some(&SqlState::LOCK_NOT_AVAILABLE) {
                return result;
            }
            ensure!(!wait::left(start).is_zero(), Busy);
        }
    }
}

impl Connection for Postgres {
    fn query(&mut self, sql: &str, params: &[Param]) -> Result<Vec<Row>> {
        let rows = self.send(sql, params)?;
        self.flush()?;
        rows.into_rows()
    }

    fn execute(&mut self, sql: &str, params: &[Param]) -> Result<u64> {
        let (client, statement) = (self.client.clone(), self.prepare(sql, params)?);
        let params = Vec::from_iter(params.iter().map(Cell::from));
        let changed = self.queue.push(async move {
            let count = client.execute_raw(&statement, params).await?;
            Ok(vec![Row(vec![Cell::Int(count as i64)])])
        });
        self.flush()?;
        Ok(changed.rows()?[0].int(0) as u64)
    }

    fn send(&mut self, sql: &str, params: &[Param]) -> Result<Later> {
        let request = self.request(sql, params)?;
        Ok(self.queue.push(request))
    }

    fn insert(&mut self, sql: &str, params: &[Param]) -> Result<Later> {
        self.send(&format!("{sql} RETURNING id"), params)
    }

    fn begin(&mut self) -> Result<()> {
        self.send("BEGIN", &[]).map(drop)
    }

    fn roll_back(&mut self) -> Result<()> {
        self.queue = Queue::default();
        self.execute("ROLLBACK", &[]).map(drop)
    }

    fn lock(&mut self, name: &str) -> Result<()> {
        self.lock_then(name, Self::flush)
    }

    fn lock_and_query(&mut self, name: &str, sql: &str, params: &[Param]) -> Result<Vec<Row>> {
        self.lock_then(name, |connection| connection.query(sql, params))
    }

    fn unlock(&mut self) -> Result<()> {
        let Some(key) = self.locks.pop() else { return Ok(()) };
        self.flush()?;
        let request = self.request("SELECT pg_advisory_unlock(?1)", params![key])?;
        self.task.detach(Box::pin(async { request.await.map(drop) }))
    }

    fn holds_lock(&self) -> bool {
        !self.locks.is_empty()
    }

    fn dialect(&self) -> Dialect {
        Dialect {
            serial: "BIGINT GENERATED BY DEFAULT AS IDENTITY PRIMARY KEY",
            clustered: "",
            reuses_ids: false,
        }
    }
}

fn row(found: &tokio_postgres::Row) -> Result<Row> {
    (0..found.len()).map(|at| cell(found, at)).collect::<Result<_>>().map(Row)
}

fn cell(row: &tokio_postgres::Row, at: usize) -> Result<Cell> {
    let cell = match *row.columns()[at].type_() {
        Type::VOID | Type::BOOL => None,
        Type::INT8 => row.try_get::<_, Option<i64>>(at)?.map(Cell::Int),
        Type::INT4 => row.try_get::<_, Option<i32>>(at)?.map(|value| Cell::Int(value.into())),
        _ => row.try_get::<_, Option<&str>>(at)?.map(|text| Cell::Text(unescape(text))),
    };
    Ok(cell.unwrap_or(Cell::Null))
}

/// PostgreSQL's text cannot hold NUL, and an agent's ids and values can.
fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains('\0') && !text.contains('\u{1}') {
        return text.into();
    }
    text.replace('\u{1}', "\u{1}1").replace('\0', "\u{1}0").into()
}

fn unescape(text: &str) -> String {
    if !text.contains('\u{1}') {
        return text.into();
    }
    text.replace("\u{1}0", "\0").replace("\u{1}1", "\u{1}")
}

impl ToSql for Cell {
    fn to_sql(
        &self,
        kind: &Type,
        out: &mut bytes::BytesMut,
    ) -> Result<IsNull, Box<dyn std::error::Error + Sync + Send>> {
        match self {
            Cell::Null => Ok(IsNull::Yes),
            Cell::Int(value) => value.to_sql_checked(kind, out),
            Cell::Text(text) => escape(text).to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tls_is_required_unless_the_server_is_local_or_the_url_says_otherwise() {
        for (url, mode) in [
            ("postgres://me@localhost/db", SslMode::Disable),
            ("postgres://me@[::1]:5433/db", SslMode::Disable),
            ("postgres://me@localhost,db.example/db", SslMode::Require),
            ("postgresql://me@db.example/db?sslmode=disable", SslMode::Disable),
            ("postgres://me@db.example/db?sslmode=allow&gssencmode=disable", SslMode::Prefer),
            ("postgres://me@localhost/db?sslcert=me.pem", SslMode::Require),
            ("postgres://me@localhost/db?sslmode=verify-full&sslrootcert=ca.pem", SslMode::Require),
        ] {
            assert_eq!(Server::new(url).unwrap().config.get_ssl_mode(), mode, "{url}");
        }
    }

    #[test]
    fn a_bad_url_is_refused_without_quoting_its_password() {
        for url in ["mysql://me:hunter2@h/db", "postgres://me:hunter2@h:port/db", "postgres:///db"]
        {
            let error = format!("{:#}", Server::new(url).err().unwrap());
            assert!(
                error.contains("postgres://USER@HOST") && !error.contains("hunter2"),
                "{error}"
            );
        }
    }

    #[test]
    fn escaping_nul_loses_nothing() {
        for text in ["plain", "a\0b", "\u{1}0", "\u{1}\0\u{1}1", "\u{0}1"] {
            assert!(!escape(text).contains('\0'));
            assert_eq!(unescape(&escape(text)), text);
        }
    }
}
