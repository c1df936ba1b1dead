//! A generated server as a process, watched through clients that share no code with it.

mod access;
mod asking;
mod differential;
mod http;
mod lines;
mod load;
mod oauth;
mod replicas;
mod resources;
mod scheduling;
#[path = "../../../support/mod.rs"]
mod support;
mod tools;

use std::process::Command;

use serde_json::{Value, json};
use support::{HttpServer, StdioServer};

const ANN: &str = "ann-0123456789abcdef";
const BOB: &str = "bob-0123456789abcdef";

fn probe(flags: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_probe"));
    command.args(flags).env_remove("RUST_BACKTRACE");
    command
}

fn stdio(flags: &[&str]) -> StdioServer {
    StdioServer::start(&mut probe(flags))
}

fn http(flags: &[&str]) -> HttpServer {
    HttpServer::start(&mut probe(flags))
}

/// Ann has every scope, and Bob only `write`.
fn http_with_tokens(flags: &[&str]) -> HttpServer {
    HttpServer::start(probe(flags).env("MCP_TOKENS", format!("ann {ANN} admin write; bob {BOB} write")))
}

fn act(how: &str, text: &str, amount: u64) -> Value {
    json!({ "how": how, "text": text, "amount": amount })
}

fn act_params(how: &str, text: &str, amount: u64) -> Value {
    json!({ "name": "act", "arguments": act(how, text, amount) })
}

/// The `text` of `act`'s structured result.
#[track_caller]
fn said(reply: &Value) -> &str {
    reply["result"]["structuredContent"]["text"].as_str().unwrap_or_else(|| panic!("no result in {reply}"))
}

/// The second round of `call`, in which the person gives `action` to what `asked` asks.
fn answered(call: &Value, asked: &Value, action: Value) -> Value {
    let mut retry = call.clone();
    let questions = asked["result"]["inputRequests"].as_object().unwrap_or_else(|| panic!("no question in {asked}"));
    retry["inputResponses"] = questions.keys().map(|key| (key.clone(), action.clone())).collect();
    retry["requestState"] = asked["result"]["requestState"].clone();
    retry
}

fn listen_to(uris: &[&str]) -> Value {
    json!({ "notifications": { "resourceSubscriptions": uris } })
}
