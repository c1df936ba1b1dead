//! Clients for real server processes. They share no code with the runtime.
#![allow(dead_code, reason = "each test crate uses a part")]

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

pub const CURRENT: &str = "2026-07-28";
pub const PATIENCE: Duration = Duration::from_secs(20);

/// Waits until `found` gives something.
#[track_caller]
pub fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = found() {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

/// The text of a reply's first block, or its error message.
pub fn text(reply: &Value) -> &str {
    reply["result"]["content"][0]["text"].as_str().or(reply["error"]["message"].as_str()).unwrap_or_default()
}

pub fn names<'a>(reply: &'a Value, list: &str) -> Vec<&'a str> {
    reply["result"][list].as_array().unwrap().iter().map(|entry| entry["name"].as_str().unwrap()).collect()
}

/// A request at 2026-07-28, from a client that can ask the person unless `params` says otherwise.
pub fn request(id: u64, method: &str, mut params: Value) -> Value {
    params["_meta"]["io.modelcontextprotocol/protocolVersion"] = CURRENT.into();
    let capabilities = &mut params["_meta"]["io.modelcontextprotocol/clientCapabilities"];
    if capabilities.is_null() {
        *capabilities = json!({ "elicitation": {} });
    }
    json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
}

pub fn initialize(version: &str, capabilities: Value) -> Value {
    let params = json!({ "protocolVersion": version, "capabilities": capabilities, "clientInfo": { "name": "test", "version": "1" } });
    json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params })
}

/// A child that is killed when dropped, with its log.
pub struct Process {
    pub child: Child,
    log: Arc<Mutex<String>>,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
        let (stderr, log) = (BufReader::new(child.stderr.take().unwrap()), Arc::<Mutex<String>>::default());
        let written = log.clone();
        std::thread::spawn(move || {
            for line in stderr.lines().map_while(Result::ok) {
                let mut log = written.lock().unwrap();
                if log.len() < 8 << 20 {
                    *log += &(line + "\n");
                }
            }
        });
        Self { child, log }
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// The first line of the log that holds `part`, once there is one.
    #[track_caller]
    pub fn logged(&self, part: &str) -> String {
        eventually(|| self.log().lines().find(|line| line.contains(part)).map(str::to_owned))
    }

    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh").args(["-c", &format!("kill -{name} {}", self.child.id())]).status().unwrap().success()
        );
    }

    pub fn exited_well(&mut self) -> bool {
        eventually(|| self.child.try_wait().unwrap()).success()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub struct StdioServer {
    pub process: Process,
    input: ChildStdin,
    lines: Receiver<String>,
    is_legacy: bool,
    last_id: u64,
    /// What arrived while an answer was awaited.
    pub others: Vec<Value>,
}

impl StdioServer {
    pub fn start(command: &mut Command) -> Self {
        let mut process = Process::start(command.stdin(Stdio::piped()).stdout(Stdio::piped()));
        let (input, output) = (process.child.stdin.take().unwrap(), process.child.stdout.take().unwrap());
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { process, input, lines, is_legacy: false, last_id: 0, others: Vec::new() }
    }

    pub fn handshake(mut self, version: &str, capabilities: Value) -> Self {
        self.is_legacy = true;
        self.write(initialize(version, capabilities));
        assert_eq!(self.read()["result"]["protocolVersion"], version);
        self.write(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        self
    }

    pub fn write(&mut self, line: impl std::fmt::Display) {
        self.input.write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// The next line, which must be JSON.
    pub fn read(&mut self) -> Value {
        let line =
            self.lines.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no answer; the log:\n{}", self.process.log()));
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("stdout holds {line:?}"))
    }

    /// Sends a request, and returns its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.write(if self.is_legacy {
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params })
        } else {
            request(id, method, params)
        });
        id
    }

    pub fn answer(&mut self, id: u64) -> Value {
        loop {
            match self.read() {
                reply if reply["id"] == id && reply.get("method").is_none() => return reply,
                other => self.others.push(other),
            }
        }
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.answer(id)
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }
}

pub struct HttpServer {
    pub process: Process,
    pub address: String,
}

impl HttpServer {
    pub fn start(command: &mut Command) -> Self {
        Self::start_at(command, "127.0.0.1:0")
    }

    pub fn start_at(command: &mut Command, address: &str) -> Self {
        let process = Process::start(command.args(["--http", address]).stdin(Stdio::null()));
        let address =
            process.logged("listening on").split("http://").nth(1).unwrap().split('/').next().unwrap().to_owned();
        Self { process, address }
    }

    pub fn client(&self) -> Http {
        Http::new(&self.address)
    }
}

#[derive(Clone)]
pub struct Http {
    agent: ureq::Agent,
    address: String,
    headers: Vec<(String, String)>,
}

pub struct Response {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    body: BufReader<ureq::BodyReader<'static>>,
}

impl Http {
    pub fn new(address: &str) -> Self {
        let config =
            ureq::Agent::config_builder().http_status_as_error(false).proxy(None).timeout_global(Some(PATIENCE * 3));
        Self { agent: config.build().into(), address: address.into(), headers: Vec::new() }
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        let others = self.headers.iter().filter(|(known, _)| known != name).cloned();
        Self { headers: others.chain([(name.into(), value.into())]).collect(), ..self.clone() }
    }

    pub fn bearing(&self, token: &str) -> Self {
        self.with("authorization", &format!("Bearer {token}"))
    }

    pub fn try_send(&self, method: &str, path: &str, body: &str) -> Result<Response, ureq::Error> {
        let mut request = ureq::http::Request::builder().method(method).uri(format!("http://{}{path}", self.address));
        request =
            request.header("content-type", "application/json").header("accept", "application/json, text/event-stream");
        let request = self.headers.iter().fold(request, |request, (name, value)| request.header(name, value));
        let response =
            if body.is_empty() { self.agent.run(request.body(())?) } else { self.agent.run(request.body(body)?) };
        let (head, body) = response?.into_parts();
        Ok(Response { status: head.status.as_u16(), headers: head.headers, body: BufReader::new(body.into_reader()) })
    }

    pub fn get(&self, path: &str) -> Response {
        self.try_send("GET", path, "").unwrap()
    }

    pub fn post(&self, body: impl ToString) -> Response {
        self.try_send("POST", "/mcp", &body.to_string()).unwrap()
    }

    pub fn try_request(&self, method: &str, params: Value) -> Result<Response, ureq::Error> {
        let client = self.with("mcp-protocol-version", CURRENT).with("mcp-method", method);
        let client = params["name"]
            .as_str()
            .or(params["uri"].as_str())
            .map_or(client.clone(), |name| client.with("mcp-name", name));
        client.try_send("POST", "/mcp", &request(1, method, params).to_string())
    }

    pub fn request(&self, method: &str, params: Value) -> Response {
        self.try_request(method, params).unwrap()
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({ "name": tool, "arguments": arguments })).message()
    }

    /// A client inside a new session at 2025-11-25.
    pub fn session(&self) -> Self {
        let opened = self.post(initialize("2025-11-25", json!({})));
        let client =
            self.with("mcp-session-id", opened.header("mcp-session-id")).with("mcp-protocol-version", "2025-11-25");
        assert_eq!(client.post(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).status, 202);
        client
    }
}

impl Response {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn text(&mut self) -> String {
        let mut text = String::new();
        self.body.read_to_string(&mut text).unwrap();
        text
    }

    /// The body as JSON, or the next message of an event stream.
    pub fn message(&mut self) -> Value {
        if !self.header("content-type").starts_with("text/event-stream") {
            let text = self.text();
            return serde_json::from_str(&text).unwrap_or_else(|_| panic!("{}: {text}", self.status));
        }
        let mut lines = (&mut self.body).lines().map(Result::unwrap);
        lines.find_map(|line| serde_json::from_str(line.strip_prefix("data:")?).ok()).expect("the stream ended")
    }
}
