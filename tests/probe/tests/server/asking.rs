//! Confirmations and questions, across rounds and for older clients.

use serde_json::{Value, json};

use crate::support::{assert_has, text};
use crate::{ANN, BOB, act_params, answered, http_with_tokens, said, stdio};

fn erase(what: &str) -> Value {
    json!({ "name": "erase", "arguments": { "text": what } })
}

#[test]
fn a_confirmed_call_runs_and_a_declined_one_does_not() {
    let mut server = stdio(&[]);
    let asked = server.request("tools/call", erase("the logs"));
    assert_has(&asked["result"]["inputRequests"].to_string(), "the logs");
    let mut answer =
        |action| server.request("tools/call", answered(&erase("the logs"), &asked, json!({ "action": action })));
    assert_eq!(text(&answer("accept")), "erased the logs");
    assert_has(text(&answer("decline")), "did not confirm");
}

#[test]
fn state_is_bound_to_its_caller_and_its_call() {
    let server = http_with_tokens(&[]);
    let (ann, bob) = (server.client().bearing(ANN), server.client().bearing(BOB));
    let asked = ann.request("tools/call", erase("one")).message();
    let accepted = |what| answered(&erase(what), &asked, json!({ "action": "accept" }));
    let mut altered = accepted("one");
    altered["requestState"] = format!("{}A", altered["requestState"].as_str().unwrap()).into();
    for (client, retry) in [(&bob, accepted("one")), (&ann, accepted("all")), (&ann, altered)] {
        assert_eq!(client.request("tools/call", retry).message()["error"]["code"], -32602);
    }
    let mut unasked = accepted("one");
    unasked.as_object_mut().unwrap().remove("requestState");
    assert_eq!(ann.request("tools/call", unasked).message()["result"]["resultType"], "input_required");
    assert_eq!(text(&ann.request("tools/call", accepted("one")).message()), "erased one");
}

#[test]
fn a_client_that_cannot_ask_is_refused() {
    let mut call = erase("all");
    call["_meta"] = json!({ "io.modelcontextprotocol/clientCapabilities": {} });
    assert_eq!(stdio(&[]).request("tools/call", call)["error"]["code"], -32021);
    assert_has(
        text(&stdio(&[]).handshake("2025-11-25", json!({})).request("tools/call", erase("all"))),
        "Nothing was done",
    );
}

#[test]
fn an_answer_must_fit_its_form() {
    let (mut server, call) = (stdio(&[]), act_params("ask", "", 0));
    let asked = server.request("tools/call", call.clone());
    let mut answer = |answer| server.request("tools/call", answered(&call, &asked, answer));
    assert_eq!(
        answer(json!({ "action": "accept", "content": { "age": "old" } }))["result"]["resultType"],
        "input_required"
    );
    assert_eq!(said(&answer(json!({ "action": "accept", "content": { "age": 36 } }))), r#"{"age":36}"#);
    assert_eq!(said(&answer(json!({ "action": "cancel" }))), "null");
}

#[test]
fn an_older_client_is_asked_through_elicitation() {
    let mut server = stdio(&[]).handshake("2025-06-18", json!({ "elicitation": {} }));
    for (action, expected) in [("accept", "erased all"), ("decline", "did not confirm")] {
        let id = server.send("tools/call", erase("all"));
        let question = server.read();
        assert_eq!(question["method"], "elicitation/create");
        server.write(json!({ "jsonrpc": "2.0", "id": question["id"], "result": { "action": action } }));
        assert_has(text(&server.answer(id)), expected);
    }
}
