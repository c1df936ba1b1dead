//! A bounded load of mixed calls on loopback. PROBE_CALLS sets how many.

use std::io::Write;
use std::net::TcpStream;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::{Value, json};

use crate::support::{CURRENT, Http, Process, assert_has, eventually, request, text};
use crate::{act, act_params, http, said, stdio};

const FLAGS: [&str; 2] = ["--max-request-bytes", "20000"];
/// How much the resident set may grow after the first quarter of a run.
const SLACK_KIB: u64 = 8 * 1024;

fn calls() -> u64 {
    std::env::var("PROBE_CALLS").map_or(8_000, |calls| calls.parse().unwrap())
}

/// Sends a call, and leaves the connection to the caller.
pub fn send_raw(address: &str, params: Value) -> TcpStream {
    let body = request(1, "tools/call", params).to_string();
    let headers = format!(
        "content-type: application/json\r\naccept: application/json, text/event-stream\r\nmcp-protocol-version: {CURRENT}\r\nmcp-method: tools/call\r\nmcp-name: act"
    );
    let mut stream = TcpStream::connect(address).unwrap();
    stream
        .write_all(
            format!(
                "POST /mcp HTTP/1.1\r\nhost: localhost\r\n{headers}\r\ncontent-length: {}\r\n\r\n{body}",
                body.len()
            )
            .as_bytes(),
        )
        .unwrap();
    stream
}

fn resident_kib(process: &Process) -> u64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.child.id())).expect("cannot read /proc");
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
    resident.expect("/proc gives no resident size").parse().unwrap()
}

fn assert_flat(transport: &str, samples: &[u64]) {
    println!("{transport}: {} calls, resident KiB after each quarter: {samples:?}", calls());
    assert!(samples[3] <= samples[0] + SLACK_KIB, "{samples:?}");
}

/// Makes the `number`th of the calls that both transports share, and checks its answer.
fn ordinary(number: u64, mut call: impl FnMut(Value) -> Value) {
    let own = number.to_string();
    match number % 7 {
        0 => assert_has(text(&call(json!({ "how": own }))), "Invalid arguments"),
        1 => assert_has(text(&call(act("panic", "", 0))), "Internal error. Reference:"),
        2 => assert_has(text(&call(act("flood", "", 20_000))), "too large"),
        3 => assert_eq!(text(&call(act("complain", &own, 0))), own),
        _ => assert_eq!(said(&call(act("echo", &own, 0))), own),
    }
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "memory is read from /proc")]
fn over_http_every_answer_is_right_and_memory_stays_flat() {
    let server = http(&FLAGS);
    let next = AtomicU64::new(0);
    let work = |client: Http, end: u64| {
        for number in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|number| *number < end)
        {
            match number % 100 {
                0 => drop(send_raw(&server.address, act_params("sleep", "", 600_000))),
                1 => {
                    let mut refused = client.request("tools/call", act_params("echo", &"x".repeat(30_000), 0));
                    assert_eq!((refused.status, refused.text().is_empty()), (413, false));
                }
                _ => ordinary(number, |arguments| client.call("act", arguments)),
            }
        }
    };
    let quarter = |quarter| {
        std::thread::scope(|scope| {
            (0..16).for_each(|_| drop(scope.spawn(|| work(server.client(), calls() * quarter / 4))))
        });
        resident_kib(&server.process)
    };
    assert_flat("http", &[1, 2, 3, 4].map(quarter));
    eventually(|| (said(&server.client().call("act", act("running", "", 0))) == "0").then_some(()));
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "memory is read from /proc")]
fn over_stdio_every_answer_is_right_and_memory_stays_flat() {
    let mut server = stdio(&FLAGS);
    let quarter = |quarter| {
        for number in calls() * quarter / 4..calls() * (quarter + 1) / 4 {
            match number % 100 {
                0..5 => {
                    let id = server.send("tools/call", act_params("sleep", "", 600_000));
                    server.write(
                        json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }),
                    );
                }
                5 => assert!(server.call("act", act("echo", &"x".repeat(30_000), 0))["error"].is_object()),
                _ => ordinary(number, |arguments| server.call("act", arguments)),
            }
        }
        resident_kib(&server.process)
    };
    assert_flat("stdio", &[0, 1, 2, 3].map(quarter));
    eventually(|| (said(&server.call("act", act("running", "", 0))) == "0").then_some(()));
    assert_eq!(server.others, [Value::Null; 0]);
}
