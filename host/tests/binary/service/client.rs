//! A hookgate that listens on a free port, and just enough HTTP to talk to it.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command};

use serde_json::Value;

use crate::support::{Home, eventually};

/// Dropping it is `kill -9`.
pub struct Site {
    pub child: Child,
    pub address: String,
    pub token: String,
}

pub struct Reply {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Reply {
    pub fn read(mut stream: TcpStream) -> Reply {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Reply { status: head[9..12].parse().unwrap(), head: head.into(), body: body.into() }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_else(|_| panic!("{}\n{}", self.head, self.body))
    }
}

impl Site {
    pub fn service(home: &Home) -> Site {
        let mut command = home.command(&["serve", "--http", "127.0.0.1:0"]);
        command.env("HOOKGATE_TOKEN", "open-sesame\n");
        Site::start(command)
    }

    pub fn review(home: &Home) -> Site {
        Site::start(home.command(&[
            "review",
            "--listen",
            "127.0.0.1:0",
            "--allow-host",
            "desk.example",
        ]))
    }

    pub fn start(mut command: Command) -> Site {
        let output = tempfile::NamedTempFile::new().unwrap();
        let file = output.reopen().unwrap();
        let child = command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap();
        let mut site = Site { child, address: String::new(), token: String::new() };
        eventually("it listens", || {
            let printed = fs::read_to_string(output.path()).unwrap();
            assert!(site.child.try_wait().unwrap().is_none(), "{printed}");
            let link = printed.split_once("http://").and_then(|(_, rest)| rest.split_once('\n'));
            let Some((link, _)) = link else { return false };
            let (address, token) = link.split_once("/#token=").unwrap_or((link, "open-sesame"));
            (site.address, site.token) = (address.into(), token.into());
            true
        });
        site
    }

    /// Sends a request's head. `headers` replace the usual ones, and an empty value leaves one out.
    pub fn open(&self, request: &str, headers: &[(&str, &str)]) -> TcpStream {
        let bearer = format!("Bearer {}", self.token);
        let usual = [
            ("Host", self.address.as_str()),
            ("Authorization", &bearer),
            ("Content-Type", "application/json"),
            ("Connection", "close"),
        ];
        let kept = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let lines = kept.chain(headers).filter(|(_, value)| !value.is_empty());
        let lines: String = lines.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(format!("{request} HTTP/1.1\r\n{lines}\r\n").as_bytes()).unwrap();
        stream
    }

    pub fn request(&self, request: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        let length = body.len().to_string();
        let mut stream = self.open(request, &[headers, &[("Content-Length", &length)]].concat());
        stream.write_all(body.as_bytes()).unwrap();
        Reply::read(stream)
    }

    pub fn get(&self, path: &str) -> Reply {
        self.request(&format!("GET {path}"), &[], "")
    }

    pub fn post(&self, path: &str, body: &Value) -> Reply {
        self.request(&format!("POST {path}"), &[], &body.to_string())
    }

    /// An event that must be served without an error.
    #[track_caller]
    pub fn send(&self, event: &Value) -> Value {
        let reply = self.post("/v1/hooks", event);
        assert!(
            reply.status == 200 && reply.json().get("error").is_none(),
            "{event} gave {}",
            reply.body
        );
        reply.json()
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
