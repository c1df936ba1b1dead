//! The HTTP transport's own guards.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use mcpgen_runtime::{BoxError, Options, axum};
use serde_json::json;

use crate::support::{Http, PATIENCE, assert_has, eventually};
use crate::{ANN, BOB, act, act_params, http, http_with_tokens, listen_to, said};

#[test]
fn a_foreign_host_or_origin_gets_403_before_anything_else() {
    let server =
        http_with_tokens(&["--public-url", "https://mcp.example.com/mcp", "--allow-origin", "https://app.example.com"]);
    let own = format!("http://{}", server.address);
    for (header, value, status) in [
        ("host", "evil.example", 403),
        ("origin", "https://evil.example", 403),
        ("origin", "http://localhost:1", 403),
        ("origin", "https://app.example.com:8443", 403),
        ("origin", "null", 403),
        ("host", "mcp.example.com", 200),
        ("origin", "https://app.example.com", 200),
        ("origin", &own, 200),
    ] {
        let client = server.client().with(header, value);
        assert_eq!(client.bearing(ANN).request("tools/list", json!({})).status, status, "{value}");
        assert_eq!(client.request("tools/list", json!({})).status, if status == 200 { 401 } else { 403 }, "{value}");
    }
}

#[test]
fn structured_content_arrives_as_json_in_a_stream_and_in_a_session() {
    let (server, tricky) = (http(&[]), r#""structuredContent":{}"#);
    assert_eq!(said(&server.client().call("act", act("attach", tricky, 0))), tricky);
    let mut params = act_params("progress", tricky, 1);
    let older = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params });
    assert_eq!(said(&server.client().session().post(older).message()), tricky);
    params["_meta"] = json!({ "progressToken": 1 });
    let mut stream = server.client().request("tools/call", params);
    assert_eq!(stream.message()["params"]["message"], tricky);
    assert_eq!(said(&stream.message()), tricky);
}

#[test]
fn rmcps_context_reaches_the_client_of_its_own_request_and_no_other() {
    let server = http(&[]);
    std::thread::scope(|scope| {
        for thread in 0..8 {
            let client = server.client();
            scope.spawn(move || {
                for own in (0..25).map(|call| format!("{thread}.{call}")) {
                    let mut stream = client.request("tools/call", act_params("rmcp", &own, 0));
                    assert_eq!(
                        stream.message(),
                        json!({ "jsonrpc": "2.0", "method": "probe/said", "params": { "text": own } })
                    );
                    assert_eq!(said(&stream.message()), r#"[1,"/mcp","2026-07-28",true]"#);
                    assert_eq!(stream.text().trim(), "");
                }
            });
        }
    });
}

#[test]
fn large_and_deep_bodies_are_refused() {
    let server = http(&[]);
    assert_eq!(server.client().request("tools/call", act_params("echo", &"x".repeat(5 << 20), 0)).status, 413);
    let capabilities = json!({ "experimental": { "x": { "y": "z".repeat(100_000) } } });
    assert_eq!(server.client().post(crate::support::initialize("2025-11-25", capabilities)).status, 413);
    assert_eq!(server.client().post("[".repeat(100_000)).status, 400);
}

#[test]
fn slow_senders_are_cut_off() {
    let server = http(&["--read-timeout", "0.3"]);
    for (sent, answer) in
        [("POST /mcp HTT", ""), ("POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-length: 9\r\n\r\n{", "HTTP/1.1 408")]
    {
        let mut stream = TcpStream::connect(&server.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.write_all(sent.as_bytes()).unwrap();
        let mut received = String::new();
        stream.read_to_string(&mut received).unwrap();
        assert!(received.starts_with(answer), "{received}");
    }
}

#[test]
fn sessions_are_bounded_at_the_cost_of_whoever_holds_the_most_and_expire() {
    let alive = |session: &Http| session.post(json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" })).status == 200;
    let server = http_with_tokens(&["--max-sessions", "3"]);
    let ann = server.client().bearing(ANN).session();
    let bobs: Vec<Http> = (0..4).map(|_| server.client().bearing(BOB).session()).collect();
    assert_eq!((alive(&ann), bobs.iter().map(alive).collect::<Vec<_>>()), (true, vec![false, false, true, true]));

    let server = http(&["--session-timeout", "1"]);
    let session = server.client().session();
    std::thread::sleep(Duration::from_secs(2));
    assert!(!alive(&session));
}

#[test]
fn a_dropped_connection_stops_its_handler() {
    let server = http(&[]);
    let running =
        |count| eventually(|| (said(&server.client().call("act", act("running", "", 0))) == count).then_some(()));
    let stream = crate::load::send_raw(&server.address, act_params("sleep", "", 600_000));
    running("1");
    drop(stream);
    running("0");
}

#[cfg(unix)]
#[test]
fn sigterm_fails_readiness_finishes_calls_and_ends_streams() {
    let mut server = http(&["--drain-delay", "1"]);
    let client = server.client();
    assert_eq!([client.get("/healthz").status, client.get("/readyz").status], [200, 200]);
    let mut listening = client.request("subscriptions/listen", listen_to(&["probe://notes"]));
    listening.message();
    let _older_stream = client.session().get("/mcp");
    std::thread::scope(|scope| {
        let slow = scope.spawn(|| client.call("act", act("sleep", "finished", 2500)));
        eventually(|| (said(&client.call("act", act("running", "", 0))) == "1").then_some(()));
        server.process.signal("TERM");
        eventually(|| (client.get("/readyz").status == 503).then_some(()));
        assert_eq!(client.get("/healthz").status, 200);
        assert_eq!(said(&slow.join().unwrap()), "finished");
    });
    assert!(listening.message()["result"].is_object());
    assert!(server.process.exited_well() && !server.process.log().contains("WARN"));
}

#[test]
fn metrics_count_calls_and_refusals_under_labels_from_the_spec() {
    let server = http(&["--metrics", "127.0.0.1:0"]);
    for (tool, arguments) in [("act", act("echo", "", 0)), ("act", json!({})), ("made-up-name", json!({}))] {
        server.client().call(tool, arguments);
    }
    server.client().with("origin", "https://evil.example").request("tools/list", json!({}));
    let line = server.process.logged("metrics at");
    let metrics = Http::new(line.split("http://").nth(1).unwrap().trim_end_matches("/metrics")).get("/metrics").text();
    for sample in [
        r#"mcp_calls_total{method="tools/call",name="act",outcome="ok"} 1"#,
        r#"mcp_refusals_total{reason="invalid"} 1"#,
        r#"mcp_refusals_total{reason="http_403"} 1"#,
        r#"mcp_call_duration_seconds_count{method="tools/call",name="act"} 2"#,
    ] {
        assert_has(&metrics, sample);
    }
    assert!(!metrics.contains("made-up-name") && server.client().get("/metrics").status == 404);
}

#[test]
fn the_service_mounts_in_another_axum_app() -> Result<(), BoxError> {
    let runtime = tokio::runtime::Runtime::new()?;
    let address = runtime.block_on(async {
        let running = probe::server().start(probe::State::default(), Options::from_flags([])?).await?;
        let app = axum::Router::new().route("/", axum::routing::get(async || "home")).merge(running.router()?);
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
        let address = listener.local_addr()?;
        tokio::spawn(axum::serve(listener, app).into_future());
        Ok::<_, BoxError>(address)
    })?;
    let client = Http::new(&address.to_string());
    assert_eq!(client.get("/").text(), "home");
    assert_eq!(said(&client.call("act", act("echo", "mounted", 0))), "mounted");
    assert_eq!(client.with("origin", "https://evil.example").request("tools/list", json!({})).status, 403);
    Ok(())
}
