//! Resources, templates, prompts, completions and subscriptions.

use serde_json::{Value, json};

use crate::support::{StdioServer, assert_has, text};
use crate::{act, listen_to, stdio};

fn read(server: &mut StdioServer, uri: &str) -> Value {
    server.request("resources/read", json!({ "uri": uri }))
}

#[test]
fn fixed_files_are_served_as_text_or_bytes() {
    let mut server = stdio(&[]);
    let notes = read(&mut server, "probe://notes");
    assert_eq!(
        notes["result"]["contents"],
        json!([{ "uri": "probe://notes", "mimeType": "text/plain", "text": "line one\nline two\n" }])
    );
    assert_eq!(notes["result"]["cacheScope"], "public");
    assert_eq!(read(&mut server, "probe://dot")["result"]["contents"][0]["blob"], "iVBORw0KAP8=");
    assert_eq!(read(&mut server, "probe://secret")["result"]["cacheScope"], "private");
}

#[test]
fn variables_arrive_decoded_and_typed() {
    let mut server = stdio(&[]);
    for (uri, expected) in [
        ("files://docs/ops/failover", json!({ "area": "docs", "path": "ops/failover", "depth": 1 })),
        (
            "files://logs/a%20b..c?tag=x&depth=3&tag=%C3%A9",
            json!({ "area": "logs", "path": "a b..c", "depth": 3, "tag": ["x", "é"] }),
        ),
    ] {
        let reply = read(&mut server, uri);
        assert_eq!(
            serde_json::from_str::<Value>(reply["result"]["contents"][0]["text"].as_str().unwrap()).unwrap(),
            expected
        );
    }
}

#[test]
fn bad_uris_and_traversal_in_any_encoding_are_refused() {
    let mut server = stdio(&[]);
    let climbing = [
        "../x",
        "a/../../x",
        "..%2Fx",
        "%2e%2e/x",
        "%252e%252e%252fx",
        "..%5Cx",
        "%c0%ae%c0%ae/x",
        "%25c0%25ae%25c0%25ae/x",
        "%EF%BC%8E%EF%BC%8E/x",
        "/etc/passwd",
        "%2Fetc",
        "C:%5Cx",
        "a%00",
        "..;/x",
        "a?tag=../x",
    ];
    let wrong = [
        "files://other/a",
        "files://docs/a?depth=0",
        "files://docs/a?depht=2",
        "files://docs/a?depth=1&depth=2",
        "files://docs/missing",
        "probe://absent",
    ];
    for uri in climbing.map(|path| format!("files://docs/{path}")).into_iter().chain(wrong.map(String::from)) {
        assert_eq!(read(&mut server, &uri)["error"]["code"], -32602, "{uri}");
    }
}

#[test]
fn an_unwritten_resource_says_so() {
    let reply = read(&mut stdio(&[]), "probe://unwritten");
    assert_eq!(reply["error"]["code"], -32603);
    assert_has(text(&reply), "not implemented");
}

#[test]
fn a_fixed_prompt_fills_in_checked_arguments_once() {
    let mut server = stdio(&[]);
    let mut get = |arguments| server.request("prompts/get", json!({ "name": "brief", "arguments": arguments }));
    let messages = &get(json!({ "count": "3", "topic": "{{ tone }}" }))["result"]["messages"];
    assert_eq!(messages[0]["content"]["text"], r#"3 dry lines on {{ tone }}. Keep {{ this }} and {{ "that": 1 }}."#);
    assert_eq!(
        (&messages[1]["role"], &messages[1]["content"]["resource"]["text"]),
        (&json!("assistant"), &json!("line one\nline two\n"))
    );
    for wrong in [
        json!({}),
        json!({ "count": "10" }),
        json!({ "count": "1", "tone": "loud" }),
        json!({ "count": "1", "topik": "x" }),
    ] {
        assert_eq!(get(wrong)["error"]["code"], -32602);
    }
}

#[test]
fn enums_complete_by_themselves() {
    let reference = json!({ "type": "ref/resource", "uri": "files://{area}/{+path}{?depth,tag*}" });
    let reply = stdio(&[])
        .request("completion/complete", json!({ "ref": reference, "argument": { "name": "area", "value": "D" } }));
    assert_eq!(reply["result"]["completion"]["values"], json!(["docs", "drafts"]));
}

#[test]
fn a_listener_hears_of_what_it_may_subscribe_to() {
    let mut server = stdio(&["--scopes", "write"]);
    server
        .send("subscriptions/listen", listen_to(&["probe://notes", "probe://dot", "probe://secret", "files://docs/a"]));
    assert_eq!(
        server.read()["params"]["notifications"]["resourceSubscriptions"],
        json!(["probe://notes", "files://docs/a"])
    );
    for uri in ["probe://secret", "files://docs/b", "files://docs/a"] {
        server.call("act", act("touch", uri, 0));
    }
    let update = server.others.pop().unwrap_or_else(|| server.read());
    assert_eq!((&update["params"]["uri"], server.others.len()), (&json!("files://docs/a"), 0));
}

#[test]
fn an_older_client_subscribes_and_unsubscribes() {
    let mut server = stdio(&[]).handshake("2025-06-18", json!({}));
    for (method, uri) in
        [("subscribe", "probe://notes"), ("subscribe", "probe://secret"), ("unsubscribe", "probe://secret")]
    {
        assert_eq!(server.request(&format!("resources/{method}"), json!({ "uri": uri }))["result"], json!({}));
    }
    for uri in ["probe://secret", "probe://notes"] {
        server.call("act", act("touch", uri, 0));
    }
    let update = server.others.pop().unwrap_or_else(|| server.read());
    assert_eq!((&update["params"]["uri"], server.others.len()), (&json!("probe://notes"), 0));
}
