//! Asks a running server for all that it declares.

use std::collections::HashSet;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use mcpgen_runtime::catalog::Kind;
use rmcp::ServiceError;
use rmcp::model::{ClientRequest, CustomRequest, ErrorCode};
use rmcp::service::{Peer, RoleClient};
use serde_json::{Value, json};

use super::connect::{Connection, MAX_MESSAGE_BYTES, describe};
use super::source::Source;

/// The server's `serverInfo`, `instructions` and lists, in one object.
pub fn fetch(source: &Source, timeout: Duration) -> Result<Value> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let fetched = runtime.block_on(async { tokio::time::timeout(timeout, declarations(source)).await });
    fetched.map_err(|_| anyhow!("the server did not answer within {timeout:?}; allow more with --timeout"))?
}

async fn declarations(source: &Source) -> Result<Value> {
    let connection = Connection::open(source).await?;
    let about = connection.peer().peer_info().context("the server said nothing about itself")?;
    let capabilities = json!(about.capabilities);
    let mut document = json!({ "serverInfo": about.server_info, "instructions": about.instructions });
    for kind in Kind::ALL {
        let is_offered = !capabilities[crate::model::handler_group(kind)].is_null();
        document[kind.list_key()] = if is_offered { list(connection.peer(), kind).await? } else { Vec::new() }.into();
    }
    connection.close().await;
    Ok(document)
}

/// Every page of one list. rmcp's typed methods would fail on an invalid declaration, which an import must show.
async fn list(server: &Peer<RoleClient>, kind: Kind) -> Result<Vec<Value>> {
    let (method, key) = (kind.list_method(), kind.list_key());
    let (mut entries, mut params, mut cursors, mut size) = (Vec::new(), json!({}), HashSet::new(), 0);
    loop {
        let request = ClientRequest::CustomRequest(CustomRequest::new(method, Some(params)));
        let page = match server.send_request(request).await {
            // Going through text keeps a priority of 0.3, which rmcp holds as an `f32`, at 0.3.
            Ok(page) => serde_json::to_string(&page)?,
            Err(ServiceError::McpError(error)) if error.code == ErrorCode::METHOD_NOT_FOUND => return Ok(entries),
            Err(error) => return Err(describe(&error).context(format!("`{method}` failed"))),
        };
        size += page.len();
        ensure!(size <= MAX_MESSAGE_BYTES, "the server's {key} come to more than {} MiB", MAX_MESSAGE_BYTES >> 20);
        let mut page: Value = serde_json::from_str(&page)?;
        let listed = page.get_mut(key).and_then(Value::as_array_mut);
        entries.append(listed.with_context(|| format!("`{method}` gave no list"))?);
        let Some(cursor) = page["nextCursor"].as_str() else { return Ok(entries) };
        ensure!(cursors.insert(cursor.to_owned()), "the pages of `{method}` run in a circle");
        params = json!({ "cursor": cursor });
    }
}
