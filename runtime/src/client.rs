//! An in-process client, for tests and for the `list` and `call` subcommands.

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::sync::Mutex;

use crate::catalog::Kind;
use crate::protocol::ConnectionService;
use crate::transport::lines;

/// How often one request is sent again with answers.
const MAX_ROUNDS: usize = 16;

type Answerer = Box<dyn Fn(&Value) -> Option<Value> + Send + Sync>;

/// Speaks MCP 2026-07-28 to a server in the same process.
///
/// ```
/// # use mcpgen_runtime::{BoxError, Server, json};
/// async fn greets_by_name(server: Server<()>) -> Result<(), BoxError> {
///     let client = server.client(()).await?;
///     let result = client.call("greet", json!({ "name": "Ada" })).await?;
///     assert_eq!(result.structured["greeting"], "Hello, Ada!");
///     Ok(())
/// }
/// ```
pub struct Client {
    /// The connection, and the id of the last request on it.
    stream: Mutex<(BufReader<DuplexStream>, u64)>,
    answerer: Option<Answerer>,
}

/// A JSON-RPC error.
#[derive(Clone, Debug, PartialEq)]
pub struct RpcError {
    /// Such as -32602 for an unknown name.
    pub code: i64,
    /// What went wrong.
    pub message: String,
}

/// What a tool answered.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolResult {
    /// Whether the result has `isError`.
    pub is_error: bool,
    /// Every text block, one a line.
    pub text: String,
    /// The structured content, or null.
    pub structured: Value,
    /// The whole result.
    pub json: Value,
}

impl Client {
    pub(crate) fn connect(service: ConnectionService, max_request_bytes: usize) -> Self {
        let (near, far) = tokio::io::duplex(1 << 16);
        let (input, output) = tokio::io::split(far);
        tokio::spawn(lines::serve(service, Box::new(input), Box::new(output), max_request_bytes));
        Self { stream: Mutex::new((BufReader::new(near), 0)), answerer: None }
    }

    /// Answers in the person's place. `answer` gets each form's parameters, and returns its content or `None` to decline.
    pub fn answering(self, answer: impl Fn(&Value) -> Option<Value> + Send + Sync + 'static) -> Self {
        Self { answerer: Some(Box::new(answer)), ..self }
    }

    /// Accepts every confirmation.
    pub fn confirming(self) -> Self {
        self.answering(|_| Some(json!({})))
    }

    /// Calls a tool. A refusal by a guard is a result with `is_error`, as it is for a model.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<ToolResult, RpcError> {
        let json = self.request("tools/call", json!({ "name": tool, "arguments": arguments })).await?;
        let texts: Vec<_> =
            json["content"].as_array().into_iter().flatten().filter_map(|block| block["text"].as_str()).collect();
        Ok(ToolResult {
            is_error: json["isError"] == true,
            text: texts.join("\n"),
            structured: json["structuredContent"].clone(),
            json,
        })
    }

    /// The resource's contents: `uri`, `mimeType`, and `text` or `blob`.
    pub async fn read(&self, uri: &str) -> Result<Value, RpcError> {
        Ok(self.request("resources/read", json!({ "uri": uri })).await?["contents"][0].take())
    }

    /// The prompt's messages.
    pub async fn prompt(&self, name: &str, arguments: Value) -> Result<Value, RpcError> {
        Ok(self.request("prompts/get", json!({ "name": name, "arguments": arguments })).await?["messages"].take())
    }

    /// Every page of one list.
    pub(crate) async fn list(&self, kind: Kind) -> Result<Vec<Value>, RpcError> {
        let (mut entries, mut params) = (Vec::new(), json!({}));
        loop {
            let mut page = self.request(kind.list_method(), params).await?;
            entries.append(page[kind.list_key()].as_array_mut().unwrap_or(&mut Vec::new()));
            match page.get("nextCursor") {
                Some(cursor) => params = json!({ "cursor": cursor }),
                None => return Ok(entries),
            }
        }
    }

    /// The result of any request. `params` is an object.
    pub async fn request(&self, method: &str, mut params: Value) -> Result<Value, RpcError> {
        params["_meta"]["io.modelcontextprotocol/protocolVersion"] = "2026-07-28".into();
        params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
            if self.answerer.is_some() { json!({ "elicitation": {} }) } else { json!({}) };
        for _ in 0..MAX_ROUNDS {
            let mut reply =
                self.exchange(method, &params).await.map_err(|error| RpcError::internal(&error.to_string()))?;
            if let Some(code) = reply["error"]["code"].as_i64() {
                return Err(RpcError { code, message: reply["error"]["message"].as_str().unwrap_or_default().into() });
            }
            let result = reply["result"].take();
            let (Some(questions), Some(answerer)) = (result["inputRequests"].as_object(), &self.answerer) else {
                return Ok(result);
            };
            let answer = |question: &Value| match answerer(&question["params"]) {
                Some(content) => json!({ "action": "accept", "content": content }),
                None => json!({ "action": "decline" }),
            };
            params["inputResponses"] =
                questions.iter().map(|(key, question)| (key.clone(), answer(question))).collect();
            params["requestState"] = result["requestState"].clone();
        }
        Err(RpcError::internal("the server keeps asking; the answers do not fit its forms"))
    }

    async fn exchange(&self, method: &str, params: &Value) -> std::io::Result<Value> {
        let (stream, id) = &mut *self.stream.lock().await;
        *id += 1;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        stream.write_all(format!("{request}\n").as_bytes()).await?;
        loop {
            let mut line = String::new();
            stream.read_line(&mut line).await?;
            let reply: Value = serde_json::from_str(&line)?;
            if reply["id"] == *id || (reply["id"].is_null() && reply["error"].is_object()) {
                return Ok(reply);
            }
        }
    }
}

impl RpcError {
    fn internal(message: &str) -> Self {
        Self { code: -32603, message: message.into() }
    }
}

impl std::fmt::Display for RpcError {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} ({})", self.message, self.code)
    }
}

impl std::error::Error for RpcError {}
