use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};

use super::client::{Reply, Site};
use crate::support::{BINARY, Home, eventually, field};

fn claim() -> Value {
    json!({ "id": 7, "hook": "message_sending", "text": "Acme Cloud cannot do this." })
}

#[test]
fn http_gives_the_outcome_that_stdio_gives_and_counts_it() {
    let home = Home::new("");
    let site = Site::service(&home);
    assert_eq!(site.send(&claim()), home.serve().send(claim()));
    site.send(&json!({ "hook": "before_tool_call", "tool": "exec", "source": "external_content" }));

    let metrics = site.get("/metrics").body;
    for line in [
        r#"hookgate_events_total{hook="message_sending",verdict="allow"} 1"#,
        r#"hookgate_plugin_calls_total{plugin="content-gate",mode="enforce",verdict="deny"} 1"#,
        r#"hookgate_findings_total{plugin="external-claims",rule="unsourced-claim"} 1"#,
        r#"hookgate_plugin_duration_seconds_bucket{plugin="certainty",le="+Inf"} 1"#,
        "hookgate_queued_events 0",
    ] {
        assert!(metrics.lines().any(|found| found == line), "no {line} in\n{metrics}");
    }
}

#[test]
fn nothing_but_health_is_served_without_the_token() {
    let home = Home::new("");
    let unset = home.run(&["serve", "--http", "127.0.0.1:0"]);
    assert!(unset.code == 2 && unset.stderr.contains("HOOKGATE_TOKEN"), "{}", unset.stderr);

    let site = Site::service(&home);
    for shown in ["", "Bearer", "Bearer open-sesam", "Bearer open-sesame2", "Basic open-sesame"] {
        for request in ["POST /v1/hooks", "GET /metrics", "GET /other"] {
            let reply = site.request(request, &[("Authorization", shown)], &claim().to_string());
            assert_eq!(
                (reply.status, field(&reply.json(), "verdict")),
                (401, "deny"),
                "{request} {shown}"
            );
        }
    }
    assert_eq!(home.ok(&["log", "--json"]), "");
    let health = site.request("GET /healthz", &[("Authorization", "")], "");
    assert_eq!(health.json(), json!({ "status": "ok" }));
}

#[test]
fn a_bad_or_oversized_body_is_denied_by_its_cause() {
    let home = Home::new("");
    let site = Site::service(&home);
    let announced = site.open("POST /v1/hooks", &[("Content-Length", "99999999999")]);
    let mut chunked = site.open("POST /v1/hooks", &[("Transfer-Encoding", "chunked")]);
    for size in [16 << 20, 1] {
        chunked.write_all(format!("{size:x}\r\n{}\r\n", " ".repeat(size)).as_bytes()).unwrap();
    }
    for (reply, status, cause) in [
        (Reply::read(announced), 413, "16 MiB"),
        (Reply::read(chunked), 413, "16 MiB"),
        (site.request("POST /v1/hooks", &[], "{\"hook\":"), 400, "not JSON"),
        (site.post("/v1/hooks", &json!({ "hook": "lunch" })), 400, "unknown hook"),
    ] {
        assert_eq!((reply.status, field(&reply.json(), "verdict")), (status, "deny"));
        assert!(field(&reply.json(), "error").contains(cause), "{}", reply.body);
    }
    assert_eq!(site.send(&claim())["id"], 7);
}

#[test]
fn idle_connections_make_way_and_leave_files_for_the_store() {
    let home = Home::new("");
    let mut command = home.program("sh");
    command.args(["-c", "ulimit -n 200 && exec \"$0\" serve --http 127.0.0.1:0", BINARY]);
    command.env("HOOKGATE_TOKEN", "open-sesame");
    let site = Site::start(command);
    let body = claim().to_string();
    let mut slow = site.open("POST /v1/hooks", &[("Content-Length", &body.len().to_string())]);
    let idle = Vec::from_iter((0..120).map(|_| TcpStream::connect(&site.address).unwrap()));

    assert_eq!(site.get("/healthz").json()["status"], "ok");
    assert_eq!(
        site.send(&json!({ "hook": "run_end", "session": "s" })),
        json!({ "verdict": "allow" })
    );
    // The oldest was closed long before its timeout, and the request in hand was not.
    idle[0].set_nonblocking(true).unwrap();
    assert_eq!(idle[0].peek(&mut [0]).unwrap(), 0);
    slow.write_all(body.as_bytes()).unwrap();
    assert_eq!(Reply::read(slow).json()["id"], 7);
}

#[cfg(target_os = "linux")]
#[test]
fn a_low_limit_on_open_files_is_raised() {
    let home = Home::new("");
    let mut command = home.program("sh");
    command.args(["-c", "ulimit -Sn 128 && exec \"$0\" serve --http 127.0.0.1:0", BINARY]);
    command.env("HOOKGATE_TOKEN", "open-sesame");
    let site = Site::start(command);
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", site.child.id())).unwrap();
    let line = limits.lines().find(|line| line.starts_with("Max open files")).unwrap();
    assert!(line.split_whitespace().nth(3).unwrap().parse::<u32>().unwrap() > 768, "{line}");
}

#[cfg(unix)]
#[test]
fn sigterm_lets_a_request_in_hand_finish() {
    let home = Home::new("");
    let mut site = Site::service(&home);
    let body = claim().to_string();
    let mut stream = site.open("POST /v1/hooks", &[("Content-Length", &body.len().to_string())]);
    eventually("the request is queued", || site.get("/metrics").body.contains("queued_events 1"));

    let signal = home.program("sh").args(["-c", &format!("kill {}", site.child.id())]).status();
    assert!(signal.unwrap().success());
    eventually("it stops accepting", || TcpStream::connect(&site.address).is_err());
    stream.write_all(body.as_bytes()).unwrap();
    assert_eq!(Reply::read(stream).json()["findings"][0]["rule"], "unsourced-claim");
    assert!(site.child.wait().unwrap().success());
}
