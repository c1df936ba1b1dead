//! Holds the runtime's Streamable HTTP to rmcp's own service, on good requests and on bad ones.
//!
//! Both sides get the same request, and must agree on the status, the kind of body, and each message.
//! Only the wording of errors may differ.

use std::sync::Arc;

use mcpgen_runtime::axum::body::{Body, to_bytes};
use mcpgen_runtime::axum::{Router, http};
use mcpgen_runtime::rmcp::model::*;
use mcpgen_runtime::rmcp::service::{RequestContext, RoleServer};
use mcpgen_runtime::rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use mcpgen_runtime::rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use mcpgen_runtime::rmcp::{ErrorData, ServerHandler};
use mcpgen_runtime::{Caller, Client, Options};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_service::Service;

use crate::act_params;
use crate::support::{CURRENT, initialize, request};

const OLDER: &str = "2025-11-25";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

type Context = RequestContext<RoleServer>;

/// A handler for rmcp's service. It gets its results from the probe over lines, which is not HTTP.
#[derive(Clone)]
struct Reference {
    probe: Arc<Client>,
    config: ServerConfig,
    tools: Vec<Tool>,
}

impl Reference {
    async fn forward<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, ErrorData> {
        match self.probe.request(method, params).await {
            Ok(result) => Ok(serde_json::from_value(result).unwrap()),
            Err(error) if error.message == "Resource not found" => Err(ErrorData::resource_not_found("", None)),
            Err(error) => Err(ErrorData::new(ErrorCode(error.code as i32), error.message, None)),
        }
    }
}

impl ServerHandler for Reference {
    fn get_info(&self) -> ServerConfig {
        self.config.clone()
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.tools.iter().find(|tool| tool.name == name).cloned()
    }

    async fn list_tools(
        &self,
        params: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        self.forward("tools/list", json!(params.unwrap_or_default())).await
    }

    async fn call_tool(&self, params: CallToolRequestParams, context: Context) -> Result<CallToolResponse, ErrorData> {
        if let Some(token) = context.meta.get_progress_token()
            && json!(params.arguments)["how"] == "progress"
        {
            let mut report = ProgressNotificationParam::new(token, 1.0);
            (report.total, report.message) = (Some(1.0), Some("hi".into()));
            context.peer.notify_progress(report).await.unwrap();
        }
        self.forward::<CallToolResult>("tools/call", json!(params)).await.map(Into::into)
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        _: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        self.forward::<ReadResourceResult>("resources/read", json!(params)).await.map(Into::into)
    }

    async fn get_prompt(&self, params: GetPromptRequestParams, _: Context) -> Result<GetPromptResponse, ErrorData> {
        self.forward::<GetPromptResult>("prompts/get", json!(params)).await.map(Into::into)
    }
}

/// The runtime's router, and rmcp's service.
async fn both_sides() -> [Router; 2] {
    let options = Options::from_flags(["--allow-origin", "https://app.example.com"]).unwrap();
    let running = probe::server().start(probe::State::default(), options).await.unwrap();
    let probe = Arc::new(running.client(Caller::new("anonymous", [""; 0])));
    let about = probe.request("server/discover", json!({})).await.unwrap();
    let mut config = ServerConfig::new(serde_json::from_value(about["capabilities"].clone()).unwrap());
    config.server_info = Implementation::new("probe", "1.0.0");
    let tools = serde_json::from_value(probe.request("tools/list", json!({})).await.unwrap()["tools"].take()).unwrap();
    let reference = Reference { probe, config, tools };
    let http = StreamableHttpServerConfig::default()
        .with_json_response(true)
        .with_allowed_origins(["http://localhost:*", "https://app.example.com:443"]);
    let service =
        StreamableHttpService::new(move || Ok(reference.clone()), Arc::new(LocalSessionManager::default()), http);
    [running.router().unwrap(), Router::new().route_service("/mcp", service)]
}

#[derive(Clone, Debug)]
struct Exchange {
    method: &'static str,
    headers: Vec<(&'static str, String)>,
    body: Value,
    /// Sent in place of `body`.
    raw_body: Option<&'static str>,
}

impl Exchange {
    fn post(body: Value) -> Self {
        let headers = [
            ("host", "localhost"),
            ("content-type", "application/json"),
            ("accept", "application/json, text/event-stream"),
        ];
        Self { method: "POST", headers: headers.map(|(name, value)| (name, value.into())).into(), body, raw_body: None }
    }

    fn stateless(method: &str, params: Value) -> Self {
        let mut exchange = Self::post(request(7, method, params.clone()));
        exchange.set("mcp-protocol-version", CURRENT);
        exchange.set("mcp-method", method);
        params["name"].as_str().or(params["uri"].as_str()).into_iter().for_each(|name| exchange.set("mcp-name", name));
        if let Some(milliseconds) = params["arguments"].get("milliseconds") {
            exchange.set("mcp-param-milliseconds", &milliseconds.to_string());
        }
        exchange
    }

    /// `SESSION` stands for each side's own session id.
    fn in_session(method: &str, params: Value) -> Self {
        let mut exchange = Self::post(json!({ "jsonrpc": "2.0", "id": 7, "method": method, "params": params }));
        exchange.set("mcp-protocol-version", OLDER);
        exchange.set("mcp-session-id", "SESSION");
        exchange
    }

    fn remove(&mut self, name: &str) {
        self.headers.retain(|(other, _)| *other != name);
    }

    fn set(&mut self, name: &'static str, value: &str) {
        self.remove(name);
        self.headers.push((name, value.into()));
    }

    fn repeat(&mut self, name: &str) {
        self.headers.extend(self.headers.iter().find(|(other, _)| *other == name).cloned());
    }

    /// Sets the member of the body at `path`, or removes it.
    fn member(&mut self, path: &[&str], value: Option<Value>) {
        let (key, parents) = path.split_last().unwrap();
        let parent = parents.iter().try_fold(&mut self.body, |value, key| value.get_mut(key));
        match (parent.and_then(Value::as_object_mut), value) {
            (Some(members), Some(value)) => drop(members.insert((*key).into(), value)),
            (Some(members), None) => drop(members.shift_remove(*key)),
            (None, _) => {}
        }
    }

    fn version(&mut self, version: &str) {
        self.set("mcp-protocol-version", version);
        self.member(&["params", "_meta", VERSION_KEY], Some(version.into()));
    }

    /// What must agree, and the id of the session that the response opens.
    async fn send(&self, side: &mut Router, session: &str) -> (Value, Option<String>) {
        let request = http::Request::builder().method(self.method).uri("/mcp");
        let request = self
            .headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, value.replace("SESSION", session)));
        let body = self.raw_body.map_or_else(|| self.body.to_string(), str::to_owned);
        let (head, body) = side.call(request.body(Body::from(body)).unwrap()).await.unwrap().into_parts();
        let header = |name| head.headers.get(name).map(|value| value.to_str().unwrap().to_owned());
        let kind = header("content-type").filter(|kind| !kind.starts_with("text/plain"));
        // The stream of a session's GET never ends.
        let bytes = if self.method == "GET" { Default::default() } else { to_bytes(body, 1 << 20).await.unwrap() };
        let lines = std::str::from_utf8(&bytes).unwrap().lines().filter(|_| kind.is_some());
        let lines: Vec<Value> = lines.map(comparable).collect();
        let opened = header("mcp-session-id");
        let seen = json!({ "status": head.status.as_u16(), "type": kind, "allow": header("allow"), "opens": opened.is_some(), "body": lines });
        (seen, opened)
    }
}

/// One line of a body, without the wording of an error.
fn comparable(line: &str) -> Value {
    let Ok(mut message) = serde_json::from_str::<Value>(line.trim_start_matches("data: ")) else { return line.into() };
    if let Some(error) = message.get_mut("error") {
        let is_unsupported_version = error["code"] == ErrorCode::UNSUPPORTED_PROTOCOL_VERSION.0;
        *error = json!({ "code": error["code"], "data": is_unsupported_version.then(|| error["data"].take()) });
    }
    message
}

fn good_requests() -> Vec<Exchange> {
    let mut with_progress = act_params("progress", "hi", 1);
    with_progress["_meta"] = json!({ "progressToken": "p" });
    let mut requests = vec![Exchange::post(initialize(OLDER, json!({})))];
    for (method, params) in [
        ("tools/call", act_params("echo", "a \"b\"\n", 0)),
        ("tools/call", act_params("complain", "no", 0)),
        ("tools/call", with_progress),
        ("tools/call", json!({ "name": "stall", "arguments": { "milliseconds": 0 } })),
        ("tools/call", json!({ "name": "absent" })),
        ("tools/list", json!({})),
        ("resources/read", json!({ "uri": "probe://notes" })),
        ("resources/read", json!({ "uri": "probe://absent" })),
        ("prompts/get", json!({ "name": "brief", "arguments": { "count": "2" } })),
        ("server/discover", json!({})),
        ("ping", json!({})),
        ("made/up", json!({})),
    ] {
        requests.extend([Exchange::stateless(method, params.clone()), Exchange::in_session(method, params)]);
    }
    requests
}

const CHANGES: &[fn(&mut Exchange)] = &[
    |_| {},
    |it| it.method = "GET",
    |it| it.method = "DELETE",
    |it| it.method = "PUT",
    |it| it.remove("host"),
    |it| it.set("host", "evil.example"),
    |it| it.set("host", "LOCALHOST:80"),
    |it| it.set("host", "[::1]:9"),
    |it| it.set("host", "localhost.evil.example"),
    |it| it.set("host", "not a host"),
    |it| it.set("origin", "http://localhost:5173"),
    |it| it.set("origin", "https://app.example.com"),
    |it| it.set("origin", "https://APP.example.com:443"),
    |it| it.set("origin", "http://app.example.com"),
    |it| it.set("origin", "https://app.example.com:8443"),
    |it| it.set("origin", "null"),
    |it| it.set("origin", ""),
    |it| it.remove("accept"),
    |it| it.set("accept", "application/json"),
    |it| it.set("accept", "Text/Event-Stream;q=0.5 , application/json; charset=utf-8"),
    |it| it.set("accept", "application/json;q=0, text/event-stream"),
    |it| it.remove("content-type"),
    |it| it.set("content-type", "text/plain"),
    |it| it.set("content-type", "Application/JSON; charset=utf-8"),
    |it| it.remove("mcp-protocol-version"),
    |it| it.repeat("mcp-protocol-version"),
    |it| it.set("mcp-protocol-version", "2025-06-18"),
    |it| it.set("mcp-protocol-version", CURRENT),
    |it| it.set("mcp-protocol-version", "2099-01-01"),
    |it| it.version("2099-01-01"),
    |it| it.version("1999-01-01"),
    |it| it.version(OLDER),
    |it| it.remove("mcp-method"),
    |it| it.repeat("mcp-method"),
    |it| it.set("mcp-method", "prompts/list"),
    |it| it.remove("mcp-name"),
    |it| it.repeat("mcp-name"),
    |it| it.set("mcp-name", "other"),
    |it| it.set("mcp-name", "=?base64?YWN0?="),
    |it| it.set("mcp-name", "=?base64?!?="),
    |it| it.remove("mcp-param-milliseconds"),
    |it| it.repeat("mcp-param-milliseconds"),
    |it| it.set("mcp-param-milliseconds", "1"),
    |it| it.set("mcp-param-milliseconds", "0.0"),
    |it| it.set("mcp-param-milliseconds", "=?base64?MA==?="),
    |it| it.remove("mcp-session-id"),
    |it| it.repeat("mcp-session-id"),
    |it| it.set("mcp-session-id", "unknown"),
    |it| it.set("last-event-id", "nonsense"),
    |it| it.member(&["id"], None),
    |it| it.member(&["id"], Some(json!("seven \"7\""))),
    |it| it.member(&["id"], Some(json!(7.0))),
    |it| it.member(&["id"], Some(json!(7.5))),
    |it| it.member(&["id"], Some(Value::Null)),
    |it| it.member(&["jsonrpc"], None),
    |it| it.member(&["jsonrpc"], Some(json!("1.0"))),
    |it| it.member(&["method"], None),
    |it| it.member(&["method"], Some(json!(1))),
    |it| it.member(&["result"], Some(json!({}))),
    |it| it.member(&["extra"], Some(json!(1))),
    |it| it.member(&["params"], None),
    |it| it.member(&["params"], Some(Value::Null)),
    |it| it.member(&["params"], Some(json!([]))),
    |it| it.member(&["params"], Some(json!(["act"]))),
    |it| it.member(&["params", "_meta"], None),
    |it| it.member(&["params", "_meta"], Some(json!(1))),
    |it| it.member(&["params", "_meta", VERSION_KEY], None),
    |it| it.member(&["params", "_meta", VERSION_KEY], Some(json!(1))),
    |it| it.member(&["params", "_meta", CAPABILITIES_KEY], None),
    |it| it.member(&["params", "_meta", CAPABILITIES_KEY], Some(json!("all"))),
    |it| it.member(&["params", "name"], None),
    |it| it.member(&["params", "name"], Some(json!(1))),
    |it| it.member(&["params", "arguments"], None),
    |it| it.member(&["params", "arguments"], Some(Value::Null)),
    |it| it.member(&["params", "arguments"], Some(json!([]))),
    |it| it.member(&["params", "cursor"], Some(json!("99"))),
    |it| it.member(&["params", "cursor"], Some(json!(1))),
    |it| it.raw_body = Some(""),
    |it| it.raw_body = Some("{"),
    |it| it.raw_body = Some("[]"),
    |it| it.raw_body = Some(r#"["2.0", 7, "ping"]"#),
    |it| it.raw_body = Some(r#"{"jsonrpc": "2.0", "id": 7, "result": {}}"#),
    |it| it.raw_body = Some(r#"{"jsonrpc": "2.0", "id": 7, "error": {"code": 1, "message": "no"}}"#),
];

#[tokio::test]
async fn http_answers_as_rmcps_own_service_does() {
    let mut sides = both_sides().await;
    let mut cases = Vec::new();
    for (index, good) in good_requests().into_iter().enumerate() {
        for (first, change) in CHANGES.iter().enumerate() {
            let mut changed = good.clone();
            change(&mut changed);
            cases.push(changed.clone());
            // A second change shows which of two faults is reported. Each request gets other pairs.
            CHANGES[(first * 31 + index * 7) % CHANGES.len()](&mut changed);
            cases.push(changed);
        }
    }
    let (mut differences, mut statuses) = (Vec::new(), std::collections::BTreeSet::new());
    for case in &cases {
        let mut seen = Vec::new();
        for side in &mut sides {
            let mut session = None;
            if case.headers.iter().any(|(_, value)| value == "SESSION") {
                session = Exchange::post(initialize(OLDER, json!({}))).send(side, "").await.1;
            }
            seen.push(case.send(side, &session.unwrap_or_default()).await.0);
        }
        statuses.insert(seen[0]["status"].as_u64().unwrap());
        // A call whose arguments are no object and whose headers are wrong too may be refused for either.
        let has_malformed_arguments = case.body["params"].get("arguments").is_some_and(|sent| !sent.is_object());
        let both_refuse = seen.iter().all(|side| side["body"][0]["error"].is_object());
        let has_two_faults = has_malformed_arguments && both_refuse && seen.iter().any(|side| side["status"] == 400);
        if seen[0] != seen[1] && !has_two_faults {
            differences.push(format!(
                "{case:?}\n  ours {:.400}\n  rmcp {:.400}",
                seen[0].to_string(),
                seen[1].to_string()
            ));
        }
    }
    assert!(differences.is_empty(), "{} of {} differ:\n{}", differences.len(), cases.len(), differences.join("\n"));
    assert_eq!(Vec::from_iter(statuses), [200, 202, 400, 403, 404, 405, 406, 415]);
}
