//! Handlers are ordinary tokio tasks, and those that block hold up nothing else.

use mcpgen_runtime::BoxError;
use serde_json::{Value, json};

use crate::load::send_raw;
use crate::support::{assert_has, eventually, text};
use crate::{act, act_params, http, said, stdio};

/// Far longer than a test waits for any answer.
const FOR_EVER_MS: u64 = 600_000;

fn stall(milliseconds: u64) -> Value {
    json!({ "name": "stall", "arguments": { "milliseconds": milliseconds } })
}

/// Each handler blocks on an idle server, which is when tokio alone would stop watching its sockets.
#[test]
fn eight_blocked_handlers_delay_neither_a_quick_call_nor_a_timeout_over_stdio() {
    let mut server = stdio(&[]);
    for _ in 0..8 {
        assert_has(text(&server.call("hasty", json!({ "block": true }))), "timed out after 200ms");
        assert_eq!(said(&server.call("act", act("echo", "through", 0))), "through");
    }
    assert_eq!(said(&server.call("act", act("running", "", 0))), "8");
    assert_has(text(&server.call("hasty", json!({ "block": false }))), "timed out after 200ms");
}

#[test]
fn eight_blocked_handlers_delay_neither_a_quick_call_nor_a_timeout_over_http() {
    let server = http(&[]);
    let _blocked: Vec<_> = (0..7).map(|_| send_raw(&server.address, act_params("block", "", FOR_EVER_MS))).collect();
    assert_has(text(&server.client().call("hasty", json!({ "block": true }))), "timed out after 200ms");
    assert_eq!(said(&server.client().call("act", act("echo", "through", 0))), "through");
}

#[test]
fn a_blocking_policy_serves_hundreds_of_blocked_handlers_and_answers_their_timeouts() {
    let mut server = stdio(&[]);
    assert_eq!(text(&server.request("tools/call", stall(5))), "woke");
    for _ in 0..600 {
        server.send("tools/call", stall(FOR_EVER_MS));
    }
    eventually(|| (said(&server.call("act", act("running", "", 0))) == "600").then_some(()));
    while server.others.len() < 600 {
        let reply = server.read();
        server.others.push(reply);
    }
    server.others.iter().for_each(|reply| assert_has(text(reply), "timed out after 2s"));
}

#[test]
fn a_timeout_is_answered_behind_a_backlog() {
    let mut server = stdio(&[]);
    for _ in 0..1000 {
        server.send("tools/call", act_params("block", "", 1));
    }
    assert_has(text(&server.call("hasty", json!({ "block": false }))), "timed out");
}

#[tokio::test]
async fn a_handler_is_a_task_of_its_own_in_a_test_as_in_a_server() -> Result<(), BoxError> {
    let client = probe::server().client(probe::State::default()).await?;
    let in_test = client.call("act", act("rmcp", "", 0)).await?.structured;
    assert_eq!(in_test["text"], said(&stdio(&[]).call("act", act("rmcp", "", 0))));
    assert_has(in_test["text"].as_str().unwrap(), "true]");
    assert_eq!(client.call("stall", json!({ "milliseconds": 1 })).await?.text, "woke");
    Ok(())
}
