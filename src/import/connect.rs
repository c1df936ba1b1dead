//! Connects rmcp's client to a running server. Errors never repeat the URL or a header, which may hold
//! credentials.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::redirect::Policy;
use rmcp::model::{Implementation, InitializeRequestParams, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, Peer, RoleClient, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use tokio::process::{Child, Command};
use tokio::time::timeout;

use super::source::Source;

pub const MAX_MESSAGE_BYTES: usize = 64 << 20;
/// How long a server has to end its session or its process.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
const MAX_REDIRECTS: usize = 5;

pub struct Connection {
    client: RunningService<RoleClient, InitializeRequestParams>,
    child: Option<Child>,
}

impl Connection {
    /// Tries `server/discover`, and then the handshake of older revisions.
    pub async fn open(source: &Source) -> Result<Self> {
        let either =
            ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
        match Self::open_with(source, either).await {
            // Some older servers exit, or answer with an HTTP error, on a request that they do not know.
            Err(_) => Self::open_with(source, ClientLifecycleMode::Initialize).await,
            opened => opened,
        }
    }

    async fn open_with(source: &Source, lifecycle: ClientLifecycleMode) -> Result<Self> {
        let mut identity =
            InitializeRequestParams::new(Default::default(), Implementation::new("mcpgen", env!("CARGO_PKG_VERSION")));
        identity.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        match source {
            Source::Url(url, headers) => {
                let client = identity.serve_with_lifecycle(http_transport(url, headers)?, lifecycle).await;
                Ok(Self { client: client.map_err(describe_http_failure)?, child: None })
            }
            Source::Command(words) => {
                let mut child = spawn(words)?;
                let (input, output) = child.stdin.take().zip(child.stdout.take()).context("the child has no pipes")?;
                let transport = AsyncRwTransport::new_client(output, input).with_max_line_length(MAX_MESSAGE_BYTES);
                match identity.serve_with_lifecycle(transport, lifecycle).await {
                    Ok(client) => Ok(Self { client, child: Some(child) }),
                    Err(ClientInitializeError::ConnectionClosed(_) | ClientInitializeError::TransportError { .. }) => {
                        Err(anyhow!("the server ended before it answered ({})", child.wait().await?))
                    }
                    Err(error) => Err(describe(&error).context("the server refused the handshake")),
                }
            }
        }
    }

    pub fn peer(&self) -> &Peer<RoleClient> {
        self.client.peer()
    }

    /// Closes the server's input, which also ends a server behind a launcher such as `npx`.
    pub async fn close(mut self) {
        let _ = self.client.close_with_timeout(CLOSE_TIMEOUT).await;
        if let Some(child) = &mut self.child {
            let _ = timeout(CLOSE_TIMEOUT, child.wait()).await;
        }
    }
}

fn spawn(words: &[String]) -> Result<Child> {
    let (program, arguments) = words.split_first().context("give a command after `--`")?;
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
    command.spawn().with_context(|| format!("cannot start `{program}`"))
}

fn http_transport(url: &str, headers: &[String]) -> Result<StreamableHttpClientTransport<reqwest::Client>> {
    let header = |text: &String| {
        let (name, value) = text.split_once(':')?;
        Some((HeaderName::try_from(name.trim()).ok()?, HeaderValue::try_from(value.trim()).ok()?))
    };
    let headers = headers.iter().map(header).collect::<Option<HeaderMap>>();
    // Another origin must not get the headers.
    let origin = reqwest::Url::parse(url).context("the URL is not valid")?.origin();
    let redirects = Policy::custom(move |next| {
        if next.url().origin() == origin && next.previous().len() < MAX_REDIRECTS { next.follow() } else { next.stop() }
    });
    let client = reqwest::Client::builder()
        .default_headers(headers.context("write each header as `Name: value`")?)
        .redirect(redirects)
        .build()?;
    let config = StreamableHttpClientTransportConfig::with_uri(url)
        .max_sse_event_size(MAX_MESSAGE_BYTES)
        .max_json_response_size(MAX_MESSAGE_BYTES);
    Ok(StreamableHttpClientTransport::with_client(client, config))
}

fn describe_http_failure(error: ClientInitializeError) -> anyhow::Error {
    let cause = describe(&error);
    if error.auth_challenge().is_some()
        || ["HTTP 401", "HTTP 403"].iter().any(|status| cause.to_string().contains(status))
    {
        return anyhow!("the server answered 401 or 403; pass credentials with --header \"Authorization: Bearer …\"");
    }
    cause.context("found no MCP server at this URL")
}

/// The innermost cause of one of rmcp's errors. The outer ones name rmcp's types, and the URL.
pub fn describe(error: &(dyn std::error::Error + 'static)) -> anyhow::Error {
    let innermost = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error).to_string();
    anyhow!("{}", innermost.split(" for url (").next().unwrap_or_default())
}
