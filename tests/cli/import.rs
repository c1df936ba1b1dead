//! `mock` and `import`.

use serde_json::{Value, json};

use crate::support::{HttpServer, StdioServer, assert_has, text};
use crate::{INCIDENTS, MCPGEN, Run, Sandbox, model};

fn published(spec: &str) -> Vec<Value> {
    let model = model(spec).unwrap();
    model
        .items
        .iter()
        .map(|item| json!(item.declaration.listing))
        .chain([json!(model.identity.server_info), json!(model.identity.instructions)])
        .collect()
}

fn with_incidents() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("spec.yaml", INCIDENTS);
    sandbox
}

#[test]
fn a_mock_answers_from_examples_behind_the_real_guards() {
    let sandbox = with_incidents();
    let mut server = StdioServer::start(&mut sandbox.command(MCPGEN, "mock spec.yaml"));
    let found = server.call("search_incidents", json!({ "limit": "1", "query": "database" }));
    assert_eq!(found["result"]["structuredContent"]["incidents"][0]["id"], "INC-00042");
    assert_has(text(&server.call("search_incidents", json!({ "query": "other" }))), "no example for these arguments");
    assert_has(text(&server.call("search_incidents", json!({ "query": "" }))), "Invalid arguments");
    assert_has(text(&server.request("resources/read", json!({ "uri": "incidents://open" }))), "no example");
    assert_has(
        &server.request("prompts/get", json!({ "name": "triage", "arguments": { "id": "INC-00001" } })).to_string(),
        "Choose sev1",
    );
}

#[test]
fn what_is_imported_from_a_live_server_is_published_again() {
    let sandbox = with_incidents();
    assert_eq!(
        published(&sandbox.mcpgen("import -- mcpgen mock spec.yaml --page-size 1").passes().stdout),
        published(INCIDENTS)
    );

    let token = "secret-0123456789abcdef";
    sandbox.edit("spec.yaml", "Incident desk", &format!("Desk of {token}"));
    let server = HttpServer::start(
        sandbox
            .command(MCPGEN, "mock spec.yaml --page-size 2")
            .env("MCP_TOKENS", format!("me {token} incidents:write")),
    );
    let import = format!("import http://{}/mcp", server.address);
    sandbox.mcpgen(&import).fails().says("401");
    let run = Run::of(sandbox.command(MCPGEN, &import).args(["--header", &format!("Authorization: Bearer {token}")]))
        .passes();
    assert!(!run.text.contains(token) && !run.stdout.contains(&server.address));
    assert_eq!(published(&run.stdout), published(&INCIDENTS.replace("Incident desk", "Desk of REDACTED")));
}

#[cfg(unix)]
#[test]
fn older_servers_that_refuse_ignore_or_die_on_discovery_are_imported() {
    let sandbox = Sandbox::new();
    for on_discovery in [r#"reply '"error":{"code":-32601,"message":"no"}'"#, ":", "exit 1"] {
        let script = format!(
            r#"echo a banner; reply() {{ echo "{{\"jsonrpc\":\"2.0\",\"id\":$(echo "$line" | cut -d, -f2 | cut -d: -f2),$1}}"; }}
            while read -r line; do case $line in
              *server/discover*) {on_discovery};;
              *'"ping"'*) reply '"result":{{}}';;
              *'"initialize"'*) reply '"result":{{"protocolVersion":"2024-11-05","capabilities":{{"tools":{{}}}},"serverInfo":{{"name":"old","version":"1"}}}}';;
              *tools/list*) reply '"result":{{"tools":[{{"name":"t","inputSchema":{{}}}}]}}';;
            esac; done"#
        );
        sandbox.write("old.sh", script);
        let run =
            sandbox.mcpgen("import -- sh old.sh").passes().says("name: old").says("the declarations have 1 error");
        sandbox.write("spec.yaml", run.stdout);
        sandbox.mcpgen("check spec.yaml").fails().says("must have `type: object`");
    }
    sandbox.mcpgen("import --timeout 1 -- sleep 30").fails().says("did not answer within 1s");
    sandbox.mcpgen("import -- false").fails().says("ended before it answered");
}

#[test]
fn files_are_imported_bare_in_an_envelope_or_as_mcpdesc() {
    let tool = |name: &str| json!({ "name": name, "inputSchema": { "type": "object" } });
    let mut odd = tool("get-user");
    (odd["execution"], odd["policy"], odd["annotations"]) =
        (json!({}), json!({ "sanitize": false }), json!({ "category": "x" }));
    let tools = json!([odd, tool("get_user")]);
    let mut variants = [tools[0].clone(), tool("get_user"), tool("get_user")];
    (variants[1]["protocolVersions"], variants[2]["protocolVersions"]) = (json!(["2025-11-25"]), json!(["2026-07-28"]));
    let sandbox = Sandbox::new();
    for document in [
        json!({ "tools": tools }),
        json!({ "jsonrpc": "2.0", "id": 1, "result": { "tools": tools } }),
        json!({ "mcpdesc": "0.9.0", "info": { "name": "n", "version": "1.10" }, "transports": [{ "env": { "KEY": "hunter2" } }], "tools": variants }),
    ] {
        sandbox.write("list.json", document.to_string());
        let run = sandbox
            .mcpgen("import list.json")
            .passes()
            .says("`tools.execution`")
            .says("`tools.policy`")
            .says("`tools.annotations.category`");
        let imported = model(&run.stdout).unwrap();
        assert_eq!(imported.items.iter().map(|item| &item.module).collect::<Vec<_>>(), ["get_user", "get_user_2"]);
        assert!(imported.items[0].declaration.policy.sanitize && !run.text.contains("hunter2"));
    }
    sandbox.write("list.json", "{}");
    sandbox.mcpgen("import list.json").fails().says("expected a tools/list result");
}

#[test]
fn only_credentials_are_blanked() {
    let words = "server --auth-mode readonly --api-key first-secret --header|Authorization:_Bearer_second-secret db://u:third-secret@localhost";
    let secrets =
        mcpgen::import::source::Source::Command(words.split([' ', '|']).map(|word| word.replace('_', " ")).collect())
            .secrets();
    let found =
        ["readonly", "first-secret", "second-secret", "third-secret"].map(|word| secrets.contains(&word.into()));
    assert_eq!(found, [false, true, true, true]);
}

/// These guards need declarations that the probe server does not have.
#[test]
fn a_mock_withstands_what_one_request_can_do() {
    let sandbox = Sandbox::new();
    sandbox.write("spec.yaml", include_str!("../fixtures/guards.yaml"));
    let mut server = StdioServer::start(&mut sandbox.command(MCPGEN, "mock spec.yaml --scopes none"));
    let deep = (0..40).fold(json!({ "name": 1 }), |inner, _| json!({ "all": [inner] }));
    for arguments in [json!({ "filter": deep }), json!({ "lists": { "k".repeat(50_000): vec![1; 50_000] } })] {
        assert_has(text(&server.call("search", arguments)), "Invalid arguments");
    }
    assert_has(text(&server.call("search", json!({ "filter": { "all": [{ "name": 1 }] } }))), "/filter: fits none");
    for uri in ["d://admin/x", "d://%61dmin/x", "d://admin%2Fx"] {
        assert_eq!(server.request("resources/read", json!({ "uri": uri }))["error"]["code"], -32602, "{uri}");
    }
    let mut get = json!({ "name": "both" });
    for resource in ["`a`", "`b`"] {
        let asked = server.request("prompts/get", get.clone())["result"].take();
        let (key, question) = asked["inputRequests"].as_object().unwrap().iter().next().unwrap();
        assert_has(&question.to_string(), resource);
        (get["inputResponses"], get["requestState"]) =
            (json!({ key: { "action": "accept" } }), asked["requestState"].clone());
    }
    assert_eq!(server.request("prompts/get", get)["result"]["messages"][1]["content"]["resource"]["text"], "two");
}
