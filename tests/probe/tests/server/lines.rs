//! Over stdio, a broken line spoils nothing else, and a slow reader loses nothing.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::request;
use crate::{act, act_params, probe, said, stdio};

#[test]
fn a_request_with_an_error_member_is_refused_and_not_taken_for_an_answer() {
    let mut server = stdio(&[]);
    server.write(json!({ "error": "x" }));
    assert_eq!(server.read()["error"]["code"], -32600);
    assert_eq!(said(&server.call("act", act("echo", "through", 0))), "through");
}

#[test]
fn a_malformed_notification_gets_no_reply() {
    let mut server = stdio(&[]).handshake("2025-11-25", json!({}));
    server.write(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": 5 }));
    assert_eq!(said(&server.call("act", act("echo", "through", 0))), "through");
    assert_eq!(server.others, Vec::<Value>::new());
}

#[test]
fn replies_that_are_read_long_after_the_input_ended_are_whole() {
    let mut child = probe(&[]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // Together, the replies are more than a pipe holds.
    let long_text = "x".repeat(4000);
    let lines = (1..=20).map(|id| format!("{}\n", request(id, "tools/call", act_params("echo", &long_text, 0))));
    child.stdin.take().unwrap().write_all(lines.collect::<String>().as_bytes()).unwrap();
    // rmcp stops waiting for its writes after five seconds.
    std::thread::sleep(Duration::from_secs(6));
    let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(output.lines().count(), 20);
    for line in output.lines() {
        assert_eq!(said(&serde_json::from_str(line).unwrap()), long_text);
    }
}
