//! Who sees what, and who may use it.

use serde_json::json;

use crate::support::{assert_has, names, text};
use crate::{ANN, BOB, act, http, http_with_tokens, listen_to, probe, said, stdio};

#[test]
fn without_its_scopes_a_declaration_does_not_exist() {
    let mut server = stdio(&["--scopes", "write"]);
    assert!(!names(&server.request("tools/list", json!({})), "tools").contains(&"administer"));
    assert_eq!(names(&server.request("resources/list", json!({})), "resources"), ["notes", "dot", "unwritten"]);
    assert_eq!(names(&server.request("prompts/list", json!({})), "prompts"), ["brief", "peek"]);
    let completion =
        json!({ "ref": { "type": "ref/prompt", "name": "restricted" }, "argument": { "name": "level", "value": "" } });
    for (method, params) in [
        ("tools/call", json!({ "name": "administer" })),
        ("resources/read", json!({ "uri": "probe://secret" })),
        ("prompts/get", json!({ "name": "restricted" })),
        ("prompts/get", json!({ "name": "peek" })),
        ("completion/complete", completion),
    ] {
        assert_eq!(server.request(method, params.clone())["error"]["code"], -32602, "{method}");
        assert!(stdio(&[]).request(method, params)["result"].is_object(), "{method}");
    }
}

#[test]
fn read_only_serves_only_tools_that_claim_it() {
    let mut server = crate::support::StdioServer::start(probe(&[]).env("MCP_READ_ONLY", "1"));
    assert_eq!(names(&server.request("tools/list", json!({})), "tools"), ["act"]);
    assert_eq!(server.call("limited", json!({}))["error"]["code"], -32602);
}

#[test]
fn an_anonymous_http_caller_has_no_scopes() {
    let server = http(&[]);
    assert_eq!(said(&server.client().call("act", act("identify", "", 0))), "anonymous");
    assert_eq!(server.client().call("administer", json!({}))["error"]["code"], -32602);
}

#[test]
fn listening_beyond_loopback_needs_authentication() {
    let output = probe(&["--http", "0.0.0.0:0"]).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_has(&String::from_utf8_lossy(&output.stderr), "--allow-unauthenticated-network-access");
}

#[test]
fn static_tokens_give_identity_scopes_and_challenges() {
    let server = http_with_tokens(&[]);
    let (ann, bob) = (server.client().bearing(ANN), server.client().bearing(BOB));
    let administer = json!({ "name": "administer" });
    for (client, status, challenge) in [
        (server.client(), 401, r#"Bearer realm="mcp""#),
        (server.client().bearing("guess-0123456789abcdef"), 401, r#"error="invalid_token""#),
        (bob.clone(), 403, r#"error="insufficient_scope", scope="admin write""#),
    ] {
        let response = client.request("tools/call", administer.clone());
        assert_eq!(response.status, status);
        assert_has(response.header("www-authenticate"), challenge);
    }
    assert_eq!(text(&ann.call("administer", json!({}))), "administered");
    assert_eq!(said(&bob.call("act", act("identify", "", 0))), "token:bob");
    let accepted = |client: &crate::support::Http| {
        client.request("subscriptions/listen", listen_to(&["probe://secret"])).message().to_string()
    };
    assert!(accepted(&ann).contains("probe://secret") && !accepted(&bob).contains("probe://secret"));
    assert_has(&server.process.logged("forbidden"), "token:bob");
    assert!(!server.process.log().contains("0123456789abcdef"));
}

#[test]
fn weak_or_empty_token_lists_stop_the_server_without_being_quoted() {
    for tokens in ["", "ann hunter2 admin"] {
        let output = probe(&["--http", "127.0.0.1:0"]).env("MCP_TOKENS", tokens).output().unwrap();
        assert!(!output.status.success() && !String::from_utf8_lossy(&output.stderr).contains("hunter2"));
    }
}

#[test]
fn each_caller_has_a_rate_limit_of_their_own() {
    let server = http_with_tokens(&[]);
    for client in [server.client().bearing(ANN), server.client().bearing(BOB)] {
        assert_eq!((0..25).filter(|_| text(&client.call("limited", json!({}))) == "admitted").count(), 20);
    }
}

#[test]
fn a_session_belongs_to_the_caller_who_opened_it() {
    let server = http_with_tokens(&[]);
    let session = server.client().bearing(ANN).session();
    let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
    for (method, body) in [("POST", ping.to_string()), ("GET", String::new()), ("DELETE", String::new())] {
        assert_eq!(session.bearing(BOB).try_send(method, "/mcp", &body).unwrap().status, 404);
    }
    assert_eq!(session.post(ping).message()["result"], json!({}));
}

#[test]
fn one_caller_cannot_take_every_slot() {
    let server = http_with_tokens(&["--max-in-flight", "2"]);
    let mut streams = [ANN, ANN, BOB]
        .map(|token| server.client().bearing(token).request("subscriptions/listen", listen_to(&["probe://notes"])));
    streams.iter_mut().for_each(|stream| drop(stream.message()));
    assert_has(text(&streams[1].message()), "busy");
    server.client().bearing(BOB).call("act", act("touch", "probe://notes", 0));
    assert_eq!(streams[2].message()["params"]["uri"], "probe://notes");
}
