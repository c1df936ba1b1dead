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
fn a_reply_that_is_read_long_after_the_input_ended_is_whole() {
    let mut child = probe(&[]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    // The reply holds the text twice, which is more than a pipe does.
    let long_text = "x".repeat(50_000);
    let line = request(1, "tools/call", act_params("echo", &long_text, 0));
    writeln!(child.stdin.take().unwrap(), "{line}").unwrap();
    // rmcp stops waiting for its writes after five seconds.
    std::thread::sleep(Duration::from_secs(6));
    let reply: Value = serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(said(&reply), long_text);
}
