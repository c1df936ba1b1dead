//! What goes into a tool, what comes out, and what happens when its handler misbehaves.

use serde_json::{Value, json};

use crate::support::{assert_has, eventually, names, text};
use crate::{act, act_params, probe, said, stdio};

#[track_caller]
fn error_text(reply: &Value) -> &str {
    assert_eq!(reply["result"]["isError"], true, "{reply}");
    assert_eq!(reply["result"].get("structuredContent"), None);
    text(reply)
}

#[test]
fn a_result_is_structured_content_and_the_same_as_text() {
    let reply = stdio(&[]).call("act", act("echo", "a \"b\"\n", 0));
    assert_eq!(said(&reply), "a \"b\"\n");
    assert_eq!(serde_json::from_str::<Value>(text(&reply)).unwrap(), reply["result"]["structuredContent"]);
}

#[test]
fn arguments_are_mended_only_as_policy_allows() {
    let mut server = stdio(&[]);
    assert_eq!(said(&server.call("act", json!({ "how": "flood", "amount": "3", "text": null }))), "xxx");
    assert_eq!(said(&server.call("act", json!({ "how": "flood", "amount": 2.0 }))), "xx");
    assert_eq!(said(&server.call("act", json!({ "how": "echo", "text": "5" }))), "5");
    for amount in [json!("five"), json!("-1"), json!(1e30), json!(1.5)] {
        assert_has(
            error_text(&server.call("act", json!({ "how": "echo", "amount": amount }))),
            "Invalid arguments:\n- /amount",
        );
    }
    assert_has(error_text(&server.call("act", json!({ "how": null }))), "/how");
}

#[test]
fn a_refusal_names_every_fault_and_repeats_no_value() {
    let mut server = stdio(&[]);
    let reply =
        server.call("act", json!({ "how": "hunter2", "amont": 1, "text": ["hunter2"], "k".repeat(100_000): 1 }));
    let refusal = error_text(&reply);
    for part in [
        "/how: must be one of",
        "/text: is not of type \"string\"",
        "/amont: is not a known argument; did you mean `amount`?",
    ] {
        assert_has(refusal, part);
    }
    assert!(refusal.len() < 1000 && !refusal.contains("hunter2"), "{refusal}");
    assert!(!server.process.logged("invalid").contains("hunter2"));
}

#[test]
fn errors_for_the_model_and_protocol_errors_stay_apart() {
    let mut server = stdio(&[]);
    assert_eq!(error_text(&server.call("act", act("complain", "no such incident", 0))), "no such incident");
    assert_has(error_text(&server.call("unwritten", json!({}))), "not implemented");
    assert_eq!(server.call("absent", json!({}))["error"]["code"], -32602);
}

#[test]
fn internal_errors_panics_and_bad_output_give_only_a_reference() {
    let mut server = stdio(&[]);
    for (arguments, detail) in [
        (act("leak", "", 0), "hunter2@db"),
        (act("panic", "", 0), "hunter2"),
        (act("echo", "forbidden", 0), "outputSchema"),
    ] {
        let reply = server.call("act", arguments);
        let reference = error_text(&reply).strip_prefix("Internal error. Reference: ").unwrap();
        assert_has(&server.process.logged(reference), detail);
    }
    assert_eq!(said(&server.call("act", act("echo", "still here", 0))), "still here");
}

#[test]
fn nothing_that_a_handler_or_its_child_prints_reaches_stdout() {
    let mut server = stdio(&[]);
    assert_eq!(said(&server.call("act", act("print", "done", 0))), "done");
    for printed in ["printed while starting", "printed by the handler", "printed by a child"] {
        server.process.logged(printed);
    }
}

#[test]
fn hidden_characters_become_visible_in_every_part_of_a_result() {
    let mut server = stdio(&[]);
    let (hidden, shown) = ("\u{1b}[2J\u{202e}x\u{e0041}\u{9b}", r"\u{1b}[2J\u{202e}x\u{e0041}\u{9b}");
    let reply = server.call("act", act("attach", hidden, 0));
    let blocks = &reply["result"]["content"];
    assert_eq!(
        [said(&reply), blocks[1]["name"].as_str().unwrap(), blocks[2]["resource"]["text"].as_str().unwrap()],
        [shown; 3]
    );
    assert_eq!(said(&server.call("act", act("echo", "\u{8}", 0))), r"\u{8}");
    assert_eq!(error_text(&server.call("act", act("complain", hidden, 0))), shown);
    assert_has(error_text(&server.call("act", json!({ "how": "echo", hidden: 1 }))), shown);
    assert_eq!(text(&server.call("exact", json!({ "text": hidden }))), hidden);
}

#[test]
fn ordinary_text_in_any_script_and_all_emoji_pass_unchanged() {
    let scotland = "\u{1f3f4}\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}";
    let ordinary = format!(
        "naïve\t日本語\r\nשלום\u{200f} می\u{200c}خواهم 👩\u{200d}👩\u{200d}👧 ❤\u{fe0f} 1\u{fe0f}\u{20e3} {scotland} \\u{{1b}}"
    );
    assert_eq!(said(&stdio(&[]).call("act", act("echo", &ordinary, 0))), ordinary);
}

#[test]
fn an_oversized_result_is_an_error() {
    let mut server = stdio(&[]);
    assert_eq!(said(&server.call("act", act("flood", "", 9_000))).len(), 9_000);
    assert_has(error_text(&server.call("act", act("flood", "", 10_001))), "the limit is 10000 bytes");
    assert_has(error_text(&server.call("act", act("complain", &"x".repeat(10_001), 0))), "too large");
}

#[test]
fn a_timeout_or_a_cancellation_stops_the_handler() {
    let mut server = stdio(&[]);
    assert_has(error_text(&server.call("hasty", json!({ "block": false }))), "timed out after 200ms");
    let id = server.send("tools/call", act_params("sleep", "", 600_000));
    eventually(|| (said(&server.call("act", act("running", "", 0))) == "1").then_some(()));
    server.write(json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": { "requestId": id } }));
    server.process.logged("cancelled");
    eventually(|| (said(&server.call("act", act("running", "", 0))) == "0").then_some(()));
    assert_eq!(server.others, [Value::Null; 0], "a cancelled request is owed no answer");
}

#[test]
fn calls_in_flight_are_limited() {
    let mut server = stdio(&["--max-in-flight", "2"]);
    for _ in 0..3 {
        server.send("tools/call", act_params("sleep", "", 600_000));
    }
    assert_has(error_text(&server.read()), "busy");
}

#[test]
fn a_rate_limit_says_when_to_retry() {
    let mut server = stdio(&[]);
    (0..20).for_each(|_| assert_eq!(text(&server.call("limited", json!({}))), "admitted"));
    assert_has(error_text(&server.call("limited", json!({}))), "Rate limit of 20/hour reached. Retry in 3");
}

#[test]
fn long_deep_and_broken_lines_do_not_end_the_server() {
    let mut server = stdio(&["--max-request-bytes", "20000"]);
    assert!(server.call("act", act("echo", &"x".repeat(30_000), 0))["error"].is_object());
    server.write(format!(
        r#"{{"jsonrpc":"2.0","id":77,"method":"tools/call","params":{}{}}}"#,
        "[".repeat(5000),
        "]".repeat(5000)
    ));
    server.write("not json");
    assert_eq!(said(&server.call("act", act("echo", "alive", 0))), "alive");
}

#[test]
fn progress_is_sent_only_when_asked_for() {
    let mut server = stdio(&[]);
    server.call("act", act("progress", "", 2));
    let mut params = act_params("progress", "", 2);
    params["_meta"] = json!({ "progressToken": "p" });
    server.request("tools/call", params);
    assert_eq!(
        server.others.iter().map(|report| report["params"]["progress"].as_f64().unwrap()).collect::<Vec<_>>(),
        [1.0, 2.0]
    );
}

#[test]
fn the_audit_line_says_who_did_what_and_holds_no_argument() {
    let mut server = stdio(&["--log-format", "json"]);
    let mut params = act_params("echo", "hunter2", 0);
    params["_meta"] = json!({ "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01" });
    server.request("tools/call", params);
    let line: Value = serde_json::from_str(&server.process.logged("audit")).unwrap();
    let fields = ["caller", "method", "name", "outcome", "trace_id"].map(|key| line[key].as_str().unwrap());
    assert_eq!(fields, ["local", "tools/call", "act", "ok", "0af7651916cd43dd8448eb211c80319c"]);
    assert!(line["duration_us"].is_u64() && !server.process.log().contains("hunter2"));
}

#[test]
fn lists_come_in_pages_with_cache_hints_for_clients_that_know_them() {
    let mut server = stdio(&["--page-size", "4"]);
    let first = server.request("tools/list", json!({}));
    let second = server.request("tools/list", json!({ "cursor": first["result"]["nextCursor"] }));
    assert_eq!(
        [names(&first, "tools"), names(&second, "tools")],
        [&["act", "hasty", "stall", "exact"][..], &["limited", "erase", "administer", "unwritten"]]
    );
    assert_eq!(second["result"].get("nextCursor"), None);
    assert_eq!(
        second["result"]["tools"][0]["inputSchema"],
        json!({ "type": "object", "properties": {}, "additionalProperties": false })
    );
    assert_eq!((&first["result"]["ttlMs"], &first["result"]["cacheScope"]), (&json!(60_000), &json!("private")));
    assert_eq!(server.request("tools/list", json!({ "cursor": "99" }))["error"]["code"], -32602);
}

#[test]
fn every_older_revision_is_served_without_newer_fields() {
    for version in ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"] {
        let mut server = stdio(&[]).handshake(version, json!({}));
        let list = server.request("tools/list", json!({}));
        assert_eq!(list["result"].as_object().unwrap().keys().collect::<Vec<_>>(), ["tools"]);
        let reply = server.call("act", act("echo", "old", 0));
        assert_eq!((text(&reply), reply["result"].get("resultType")), (r#"{"text":"old"}"#, None));
    }
}

#[test]
fn the_terminal_commands_pass_the_same_guards() {
    let run = |arguments: &[&str]| {
        let output = probe(arguments).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(run(&["call", "act", r#"{"how":"print","text":"hi"}"#]), (0, "{\n  \"text\": \"hi\"\n}\n".into()));
    assert_eq!(run(&["call", "act", "{}"]), (1, "Invalid arguments:\n- /how: is required\n".into()));
    assert_eq!(run(&["call", "act", "[]"]).0, 2);
    assert_eq!(run(&["call", "erase", r#"{"text":"all"}"#]), (1, String::new()));
    assert_eq!(run(&["call", "erase", r#"{"text":"all"}"#, "--yes"]), (0, "erased all\n".into()));
    assert_eq!(run(&["call", "administer", "--scopes", "admin"]).0, 1);
    assert_eq!(run(&["read", "probe://notes"]), (0, "line one\nline two\n".into()));
    assert_has(&run(&["list"]).1, "template files://{area}");
}

#[test]
fn a_failed_start_gives_its_reason() {
    let output = probe(&[]).env("PROBE_FAILURE", "DATABASE_URL is not set").output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert_has(&String::from_utf8_lossy(&output.stderr), "the server did not start: DATABASE_URL is not set");
}

#[test]
fn a_log_that_nobody_reads_stalls_nothing() {
    use std::io::{BufRead, BufReader, Write};
    use std::process::Stdio;
    let mut child = probe(&[]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut input, mut answers) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for id in 0..20_000 {
        input
            .write_all(
                format!("{}\n", crate::support::request(id, "tools/call", act_params("echo", "fine", 0))).as_bytes(),
            )
            .unwrap();
        assert_has(&answers.next().unwrap().unwrap(), "fine");
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}
