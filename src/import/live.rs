//! Asks a running server for all that it declares, through rmcp's client.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use mcpgen_runtime::catalog::Kind;
use rmcp::ServiceError;
use rmcp::model::{ClientRequest, CustomRequest, ErrorCode, Implementation, InitializeRequestParams, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, ClientServiceExt, RoleClient, RunningService};
use serde_json::{Value, json};

use super::http;
use super::replies::{MAX_MESSAGE_BYTES, Replies};
use super::source::Source;
use super::stdio::ChildProcess;

/// The server's `serverInfo`, `instructions` and lists, in one object.
pub fn fetch(source: &Source, timeout: Duration) -> Result<Value> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let fetched = runtime.block_on(async { tokio::time::timeout(timeout, declarations(source)).await });
    fetched.map_err(|_| anyhow!("the server did not answer within {timeout:?}; allow more with --timeout"))?
}

async fn declarations(source: &Source) -> Result<Value> {
    let either = ClientLifecycleMode::Auto { preferred_versions: vec![ProtocolVersion::LATEST], legacy_version: None };
    let mut connection = match Connection::open(source, either).await {
        // Some older servers exit, or answer with an HTTP error, on a request that they do not know.
        Err(_) => Connection::open(source, ClientLifecycleMode::Initialize).await?,
        Ok(connection) => connection,
    };
    let about = connection.replies.state().handshake.take();
    let info = about.get("serverInfo").unwrap_or(&about["_meta"]["io.modelcontextprotocol/serverInfo"]);
    let mut document = json!({ "serverInfo": info, "instructions": about["instructions"] });
    for kind in Kind::ALL {
        let is_offered = about["capabilities"].get(crate::model::handler_group(kind)).is_some();
        document[kind.list_key()] = if is_offered { connection.list(kind).await? } else { Vec::new() }.into();
    }
    connection.client.close().await?;
    Ok(document)
}

struct Connection {
    client: RunningService<RoleClient, InitializeRequestParams>,
    replies: Arc<Replies>,
}

impl Connection {
    async fn open(source: &Source, lifecycle: ClientLifecycleMode) -> Result<Self> {
        let own = Implementation::new("mcpgen", env!("CARGO_PKG_VERSION"));
        let mut identity = InitializeRequestParams::new(Default::default(), own);
        identity.protocol_version = ProtocolVersion::LATEST_WITH_INITIALIZE;
        let replies = Arc::<Replies>::default();
        let client = match source {
            Source::Url(url, headers) => {
                identity.serve_with_lifecycle(http::transport(url, headers, replies.clone())?, lifecycle).await
            }
            Source::Command(words) => {
                identity.serve_with_lifecycle(ChildProcess::start(words, replies.clone())?, lifecycle).await
            }
        };
        match client {
            Ok(client) => Ok(Self { client, replies }),
            Err(ClientInitializeError::JsonRpcError(error)) => {
                bail!("the server refused `initialize`: {}", json!(error.message))
            }
            Err(error) => Err(transport_failure(&replies, error)),
        }
    }

    /// Every page of one list.
    async fn list(&self, kind: Kind) -> Result<Vec<Value>> {
        let (method, key) = (kind.list_method(), kind.list_key());
        let (mut entries, mut params, mut cursors, mut size) = (Vec::new(), json!({}), HashSet::new(), 0);
        loop {
            let request = ClientRequest::CustomRequest(CustomRequest::new(method, Some(params)));
            let mut page = match self.client.send_request(request).await {
                Ok(page) => json!(page),
                Err(ServiceError::McpError(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => return Ok(entries),
                Err(ServiceError::McpError(error)) => bail!("the server refused `{method}`: {}", json!(error.message)),
                Err(error) => return Err(transport_failure(&self.replies, error)),
            };
            size += page.to_string().len();
            ensure!(size <= MAX_MESSAGE_BYTES, "the server's {key} come to more than {} MiB", MAX_MESSAGE_BYTES >> 20);
            entries.append(page[key].as_array_mut().with_context(|| format!("`{method}` gave no list"))?);
            let Some(cursor) = page["nextCursor"].as_str() else { return Ok(entries) };
            ensure!(cursors.insert(cursor.to_owned()), "the pages of `{method}` run in a circle");
            params = json!({ "cursor": cursor });
        }
    }
}

/// The transport's own account is plainer than rmcp's, which names its types.
fn transport_failure(replies: &Replies, error: impl ToString) -> anyhow::Error {
    anyhow!(replies.state().failure.take().unwrap_or_else(|| error.to_string()))
}
