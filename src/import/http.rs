//! JSON-RPC over Streamable HTTP. Errors never repeat the URL or a header, which may hold credentials.

use anyhow::{Context, Result, anyhow, bail, ensure};
use futures::{StreamExt, TryStreamExt};
use http_body_util::{BodyExt, Limited};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Url};
use serde_json::Value;

use super::live::{CURRENT, MAX_MESSAGE_BYTES, answers};

const SESSION: &str = "mcp-session-id";

pub struct Http {
    client: Client,
    url: Url,
    session: Option<HeaderValue>,
}

impl Http {
    pub fn new(url: &str, headers: &[String]) -> Result<Self> {
        let url = Url::parse(url).context("the URL is not valid")?;
        let header = |text: &String| {
            let (name, value) = text.split_once(':')?;
            Some((HeaderName::try_from(name.trim()).ok()?, HeaderValue::try_from(value.trim()).ok()?))
        };
        let headers: Option<HeaderMap> = headers.iter().map(header).collect();
        // Another origin must not get the headers.
        let origin = url.origin();
        let redirects = Policy::custom(move |next| {
            if next.url().origin() == origin && next.previous().len() < 5 { next.follow() } else { next.stop() }
        });
        let client = Client::builder()
            .default_headers(headers.context("write each header as `Name: value`")?)
            .redirect(redirects)
            .build()?;
        Ok(Self { client, url, session: None })
    }

    fn request(&self, method: Method, version: &str) -> RequestBuilder {
        let request = self.client.request(method, self.url.clone()).header("mcp-protocol-version", version);
        self.session.iter().fold(request, |request, session| request.header(SESSION, session))
    }

    /// The answer to a request, or null for a notification.
    pub async fn send(&mut self, message: &Value, version: &str) -> Result<Value> {
        let mut request = self.request(Method::POST, version).header(CONTENT_TYPE, "application/json");
        if version == CURRENT {
            request = request.header("mcp-method", message["method"].as_str().unwrap_or_default());
        }
        let sent = request.header(ACCEPT, "application/json, text/event-stream").body(message.to_string()).send().await;
        let response = sent.map_err(reqwest::Error::without_url).context("cannot reach the server")?;
        let status = response.status();
        ensure!(
            !matches!(status.as_u16(), 401 | 403),
            "the server answered {status}; pass credentials with --header \"Authorization: Bearer …\""
        );
        if message["method"] == "initialize" {
            self.session = response.headers().get(SESSION).cloned();
        }
        if message.get("id").is_none() {
            return Ok(Value::Null);
        }
        let is_stream =
            response.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
        let body = Limited::new(reqwest::Body::from(response), MAX_MESSAGE_BYTES).map_err(std::io::Error::other);
        if !is_stream {
            let reply = serde_json::from_slice(&body.collect().await?.to_bytes())
                .ok()
                .filter(|reply: &Value| reply["jsonrpc"] == "2.0");
            return reply.ok_or_else(|| {
                anyhow!("the server answered {status}, and not with JSON-RPC; is this its MCP endpoint?")
            });
        }
        let mut events = sse_stream::SseStream::new(body).boxed();
        while let Some(event) = events.try_next().await? {
            let reply = serde_json::from_str(&event.data.unwrap_or_default()).unwrap_or_default();
            if answers(&reply, message) {
                return Ok(reply);
            }
        }
        bail!("the server's event stream ended before it answered")
    }

    pub async fn close(self, version: &str) {
        if self.session.is_some() {
            // The session would expire by itself.
            let _ = self.request(Method::DELETE, version).timeout(std::time::Duration::from_secs(1)).send().await;
        }
    }
}
