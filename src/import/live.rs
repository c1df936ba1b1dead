//! Asks a running server for all that it declares.
//!
//! This works on plain JSON: rmcp's typed client would drop unknown fields and fail on invalid
//! declarations, and an import has to show both.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Value, json};

use super::http::Http;
use super::stdio::Stdio;
use crate::runtime::declaration::Kind;

pub(super) const CURRENT: &str = "2026-07-28";
const LAST_HANDSHAKE: &str = "2025-11-25";
pub(super) const MAX_MESSAGE_BYTES: usize = 64 << 20;
const METHOD_NOT_FOUND: i64 = -32601;
/// Shorter values, such as `true` or `v1`, are not credentials, and would match all over.
const MIN_SECRET_LENGTH: usize = 8;

pub enum Source {
    Command(Vec<String>),
    /// A URL, and headers as `Name: value`.
    Url(String, Vec<String>),
}

impl Source {
    /// What the user gave to reach the server and would not want in a spec.
    pub fn secrets(&self) -> Vec<String> {
        // By the last word, so that `--auth-mode` and `GIT_AUTHOR_NAME` are not taken for secrets.
        let is_sensitive = |name: &str| {
            let endings = ["token", "key", "secret", "password", "auth", "authorization", "cookie", "credentials"];
            endings.iter().any(|ending| name.trim().to_lowercase().ends_with(ending))
        };
        let (mut pairs, words): (Vec<(String, String)>, Vec<&String>) = match self {
            Self::Command(words) => {
                let flags = words
                    .windows(2)
                    .filter(|pair| pair[0].starts_with('-') && !pair[0].contains('='))
                    .map(|pair| (pair[0].clone(), pair[1].clone()));
                let assignments = words
                    .iter()
                    .filter_map(|word| word.split_once('='))
                    .map(|(name, value)| (name.into(), value.into()));
                let environment = std::env::vars_os()
                    .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
                (flags.chain(assignments).chain(environment).collect(), words.iter().collect())
            }
            Self::Url(url, headers) => (Vec::new(), headers.iter().chain([url]).collect()),
        };
        let headers = words.iter().filter_map(|word| word.split_once(':'));
        pairs.extend(
            headers.map(|(name, value)| (name.into(), value.split_whitespace().last().unwrap_or_default().into())),
        );
        let values: Vec<String> = pairs.iter().map(|(_, value)| value.clone()).collect();
        for url in words.into_iter().chain(&values).filter_map(|word| reqwest::Url::parse(word).ok()) {
            pairs.extend(
                url.query_pairs()
                    .into_owned()
                    .chain(url.password().map(|password| ("password".into(), password.into()))),
            );
        }
        pairs
            .into_iter()
            .filter(|(name, value)| is_sensitive(name) && value.len() >= MIN_SECRET_LENGTH)
            .map(|(_, value)| value)
            .collect()
    }
}

/// The server's `serverInfo`, `instructions` and lists, in one object.
pub fn fetch(source: &Source, timeout: Duration) -> Result<Value> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let fetched = runtime.block_on(async { tokio::time::timeout(timeout, declarations(source)).await });
    fetched.map_err(|_| anyhow!("the server did not answer within {timeout:?}; allow more with --timeout"))?
}

async fn declarations(source: &Source) -> Result<Value> {
    let mut session = Session::open(source)?;
    let about = match session.request("server/discover", json!({})).await {
        Ok(Ok(about)) if about["supportedVersions"].as_array().is_some_and(|all| all.contains(&CURRENT.into())) => {
            about
        }
        // Some older servers end, or hang, on a request that they do not know.
        refused => {
            if refused.is_err() {
                session = Session::open(source)?;
            }
            session.handshake().await?
        }
    };
    let info = about.get("serverInfo").unwrap_or(&about["_meta"]["io.modelcontextprotocol/serverInfo"]);
    let mut document = json!({ "serverInfo": info, "instructions": about["instructions"] });
    for kind in Kind::ALL {
        let capability = crate::model::handler_group(kind);
        let is_offered = about["capabilities"].get(capability).is_some();
        document[kind.list_key()] = if is_offered { session.list(kind).await? } else { Vec::new() }.into();
    }
    session.close().await;
    Ok(document)
}

enum Transport {
    Stdio(Stdio),
    Http(Http),
}

struct Session {
    transport: Transport,
    version: String,
    last_id: u64,
}

impl Session {
    fn open(source: &Source) -> Result<Self> {
        let transport = match source {
            Source::Command(words) => Transport::Stdio(Stdio::start(words)?),
            Source::Url(url, headers) => Transport::Http(Http::new(url, headers)?),
        };
        Ok(Self { transport, version: CURRENT.into(), last_id: 0 })
    }

    async fn send(&mut self, message: Value) -> Result<Value> {
        match &mut self.transport {
            Transport::Stdio(stdio) => stdio.send(&message).await,
            Transport::Http(http) => http.send(&message, &self.version).await,
        }
    }

    /// The result, or the server's JSON-RPC error.
    async fn request(&mut self, method: &str, mut params: Value) -> Result<Result<Value, Value>> {
        self.last_id += 1;
        if self.version == CURRENT {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": CURRENT,
                "io.modelcontextprotocol/clientCapabilities": {},
                "io.modelcontextprotocol/clientInfo": client_info(),
            });
        }
        let reply =
            self.send(json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params })).await?;
        Ok(reply.get("result").filter(|result| result.is_object()).cloned().ok_or_else(|| reply["error"].clone()))
    }

    async fn handshake(&mut self) -> Result<Value> {
        self.version = LAST_HANDSHAKE.into();
        let params = json!({ "protocolVersion": LAST_HANDSHAKE, "capabilities": {}, "clientInfo": client_info() });
        let about = self
            .request("initialize", params)
            .await?
            .map_err(|error| anyhow!("the server refused `initialize`: {}", error["message"]))?;
        self.version = about["protocolVersion"].as_str().unwrap_or(LAST_HANDSHAKE).into();
        self.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).await?;
        Ok(about)
    }

    async fn list(&mut self, kind: Kind) -> Result<Vec<Value>> {
        let (mut entries, mut params, mut cursors, mut size) = (Vec::new(), json!({}), HashSet::new(), 0);
        loop {
            let mut page = match self.request(kind.list_method(), params).await? {
                Ok(page) => page,
                Err(error) if error["code"] == METHOD_NOT_FOUND => return Ok(entries),
                Err(error) => bail!("the server refused `{}`: {}", kind.list_method(), error["message"]),
            };
            size += page.to_string().len();
            ensure!(
                size <= MAX_MESSAGE_BYTES,
                "the server's {} come to more than {} MiB",
                kind.list_key(),
                MAX_MESSAGE_BYTES >> 20
            );
            entries.append(
                page[kind.list_key()]
                    .as_array_mut()
                    .with_context(|| format!("`{}` gave no list", kind.list_method()))?,
            );
            let Some(cursor) = page["nextCursor"].as_str() else { return Ok(entries) };
            ensure!(cursors.insert(cursor.to_owned()), "the pages of `{}` run in a circle", kind.list_method());
            params = json!({ "cursor": cursor });
        }
    }

    async fn close(self) {
        match self.transport {
            Transport::Stdio(stdio) => stdio.close().await,
            Transport::Http(http) => http.close(&self.version).await,
        }
    }
}

fn client_info() -> Value {
    json!({ "name": "mcpgen", "version": env!("CARGO_PKG_VERSION") })
}

/// Whether `message` answers `request`.
pub(super) fn answers(message: &Value, request: &Value) -> bool {
    message.get("method").is_none()
        && (message["id"] == request["id"] || (message["id"].is_null() && message["error"].is_object()))
}
