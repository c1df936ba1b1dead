//! HTTP for rmcp's Streamable HTTP transport. Errors never repeat the URL, a header or a body, any of which
//! may hold credentials.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt};
use http_body_util::{BodyExt, Limited};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use reqwest::{Client, Method, RequestBuilder, Url};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpClientTransportConfig, StreamableHttpError,
    StreamableHttpPostResponse,
};
use sse_stream::{Sse, SseStream};

use super::replies::{MAX_MESSAGE_BYTES, Replies};

const SESSION_ID: &str = "mcp-session-id";
const MAX_REDIRECTS: usize = 5;
const DELETE_TIMEOUT: Duration = Duration::from_secs(1);

type Headers = HashMap<HeaderName, HeaderValue>;
type HttpResult<T> = Result<T, StreamableHttpError<io::Error>>;

#[derive(Clone)]
pub struct Http {
    client: Client,
    replies: Arc<Replies>,
}

pub fn transport(url: &str, headers: &[String], replies: Arc<Replies>) -> Result<StreamableHttpClientTransport<Http>> {
    let header = |text: &String| {
        let (name, value) = text.split_once(':')?;
        Some((HeaderName::try_from(name.trim()).ok()?, HeaderValue::try_from(value.trim()).ok()?))
    };
    let headers =
        headers.iter().map(header).collect::<Option<HeaderMap>>().context("write each header as `Name: value`")?;
    // Another origin must not get the headers.
    let origin = Url::parse(url).context("the URL is not valid")?.origin();
    let redirects = Policy::custom(move |next| {
        if next.url().origin() == origin && next.previous().len() < MAX_REDIRECTS { next.follow() } else { next.stop() }
    });
    let client = Client::builder().default_headers(headers).redirect(redirects).build()?;
    let config = StreamableHttpClientTransportConfig::with_uri(url);
    Ok(StreamableHttpClientTransport::with_client(Http { client, replies }, config))
}

fn limited_body(response: reqwest::Response) -> reqwest::Body {
    reqwest::Body::wrap(Limited::new(reqwest::Body::from(response), MAX_MESSAGE_BYTES))
}

impl Http {
    fn request(&self, method: Method, url: &str, session: Option<Arc<str>>, headers: Headers) -> RequestBuilder {
        let request = self.client.request(method, url).headers(headers.into_iter().collect());
        session.iter().fold(request, |request, session| request.header(SESSION_ID, &**session))
    }

    async fn post(
        &self,
        request: RequestBuilder,
        message: &ClientJsonRpcMessage,
    ) -> Result<StreamableHttpPostResponse> {
        self.replies.note_sent(message);
        let request =
            request.header(CONTENT_TYPE, "application/json").header(ACCEPT, "application/json, text/event-stream");
        let sent = request.body(serde_json::to_vec(message)?).send().await;
        let response = sent.map_err(reqwest::Error::without_url).context("cannot reach the server")?;
        let status = response.status();
        ensure!(
            !matches!(status.as_u16(), 401 | 403),
            "the server answered {status}; pass credentials with --header \"Authorization: Bearer …\""
        );
        if !matches!(message, JsonRpcMessage::Request(_)) {
            return Ok(StreamableHttpPostResponse::Accepted);
        }
        let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
        let session = header(SESSION_ID).map(str::to_owned);
        let is_stream = header("content-type").is_some_and(|kind| kind.starts_with("text/event-stream"));
        let body = limited_body(response);
        let answer = |json: &[u8]| {
            let read = self.replies.read(serde_json::from_slice(json).ok()?);
            let read = read.filter(|read| !matches!(read, JsonRpcMessage::Request(_)))?;
            Some(StreamableHttpPostResponse::Json(read, session.clone()))
        };
        if !is_stream {
            let refusal = || format!("the server answered {status}, and not with JSON-RPC; is this its MCP endpoint?");
            return answer(&body.collect().await?.to_bytes()).with_context(refusal);
        }
        let mut events = SseStream::new(body).boxed();
        while let Some(event) = events.try_next().await? {
            if let Some(answer) = answer(event.data.unwrap_or_default().as_bytes()) {
                return Ok(answer);
            }
        }
        bail!("the server's event stream ended before it answered")
    }
}

impl StreamableHttpClient for Http {
    type Error = io::Error;

    async fn post_message(
        &self,
        url: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _authorization: Option<String>,
        headers: Headers,
    ) -> HttpResult<StreamableHttpPostResponse> {
        self.post(self.request(Method::POST, &url, session, headers), &message).await.map_err(|error| {
            self.replies.state().failure = Some(format!("{error:#}"));
            io::Error::other(error).into()
        })
    }

    async fn delete_session(
        &self,
        url: Arc<str>,
        session: Arc<str>,
        _: Option<String>,
        headers: Headers,
    ) -> HttpResult<()> {
        // If this fails, the session expires by itself.
        let _ = self.request(Method::DELETE, &url, Some(session), headers).timeout(DELETE_TIMEOUT).send().await;
        Ok(())
    }

    /// An import needs no notifications.
    async fn get_stream(
        &self,
        _: Arc<str>,
        _: Option<Arc<str>>,
        _: Option<String>,
        _: Option<String>,
        _: Headers,
    ) -> HttpResult<BoxStream<'static, Result<Sse, SseError>>> {
        Err(StreamableHttpError::ServerDoesNotSupportSse)
    }
}
