//! Just enough of an OTLP receiver to answer as a test says. `tests/teams` checks the encoding.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use crate::support::{eventually, items};

/// From a request's head and body to the status. With none, the receiver hangs.
type Behaviour = Box<dyn Fn(&str) -> Option<u16> + Send>;

struct State {
    behaviour: Behaviour,
    requests: Vec<String>,
    taken: Vec<Value>,
    hanging: Vec<TcpStream>,
}

pub struct Receiver {
    /// An `[export]` table that leads here.
    pub table: String,
    state: Arc<Mutex<State>>,
}

impl Receiver {
    pub fn new() -> Receiver {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let table = format!("\n[export]\nendpoint = 'http://{}'\n", listener.local_addr().unwrap());
        let behaviour: Behaviour = Box::new(|_| Some(200));
        let state = State { behaviour, requests: vec![], taken: vec![], hanging: vec![] };
        let state = Arc::new(Mutex::new(state));
        let shared = state.clone();
        thread::spawn(move || listener.incoming().flatten().for_each(|to| _ = answer(to, &shared)));
        Receiver { table, state }
    }

    /// Also hangs up on the requests that are hanging.
    pub fn answers(&self, behaviour: impl Fn(&str) -> Option<u16> + Send + 'static) {
        let mut state = self.state.lock().unwrap();
        state.behaviour = Box::new(behaviour);
        state.hanging.clear();
    }

    /// Answers the requests that are hanging with 200.
    pub fn release(&self) {
        let mut state = self.state.lock().unwrap();
        state.behaviour = Box::new(|_| Some(200));
        state.hanging.drain(..).for_each(|stream| _ = respond(stream, 200));
    }

    pub fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.clone()
    }

    /// The records of the requests that got a 200, each as its attributes and `body`.
    pub fn records(&self) -> Vec<Value> {
        self.state.lock().unwrap().taken.clone()
    }

    pub fn ids(&self) -> Vec<i64> {
        let id = |record: &Value| record["hookgate.entry.id"].as_str()?.parse().ok();
        self.records().iter().filter_map(id).collect()
    }

    pub fn losses(&self) -> Vec<Value> {
        let losses = self.records().into_iter().filter(|it| it["event.name"] == "hookgate.loss");
        losses.map(|it| json!([it["hookgate.loss.cause"], it["hookgate.loss.count"]])).collect()
    }

    #[track_caller]
    pub fn wait_for_request(&self) {
        eventually("a request comes", || !self.requests().is_empty());
    }
}

fn answer(stream: TcpStream, state: &Mutex<State>) -> Option<()> {
    let (mut reader, mut head) = (BufReader::new(&stream), String::new());
    while reader.read_line(&mut head).ok()? > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "))?;
    let mut body = String::new();
    reader.take(length.parse().ok()?).read_to_string(&mut body).ok()?;
    let request = format!("{head}{body}");
    let mut state = state.lock().unwrap();
    let status = (state.behaviour)(&request);
    state.requests.push(request);
    if status == Some(200) {
        state.taken.extend(records(&serde_json::from_str(&body).ok()?));
    }
    match status {
        Some(status) => respond(stream, status).ok()?,
        None => state.hanging.push(stream),
    }
    Some(())
}

fn respond(mut stream: TcpStream, status: u16) -> std::io::Result<()> {
    write!(stream, "HTTP/1.1 {status} X\r\nContent-Length: 2\r\nConnection: close\r\n\r\n{{}}")
}

fn records(request: &Value) -> Vec<Value> {
    let scopes = items(&request["resourceLogs"]).flat_map(|logs| items(&logs["scopeLogs"]));
    let flatten = |record: &Value| {
        let mut flat = json!({ "body": record["body"]["stringValue"] });
        for pair in items(&record["attributes"]) {
            let value = pair["value"].as_object().unwrap().values().next().unwrap();
            flat[pair["key"].as_str().unwrap()] = value.clone();
        }
        flat
    };
    scopes.flat_map(|scope| items(&scope["logRecords"])).map(flatten).collect()
}
