//! One page of the tools, resources, templates or prompts that a caller can see.

use std::borrow::Cow;

use rmcp::ErrorData;

use super::server::McpServer;
use crate::api::caller::Caller;
use crate::catalog::{Kind, Listing};
use crate::pipeline::guards::scopes;
use crate::text::json::Json;

pub struct Page {
    /// A JSON array.
    pub entries: Json,
    pub next_cursor: Option<String>,
}

pub fn page(
    server: &McpServer,
    caller: &Caller,
    kind: Kind,
    cursor: Option<&str>,
    is_legacy: bool,
) -> Result<Page, ErrorData> {
    let visible: Vec<_> = scopes::visible(&server.pipeline.catalog, caller, kind).collect();
    let start = cursor.map_or(Some(0), |cursor| cursor.parse().ok().filter(|start| *start < visible.len()));
    let start = start.ok_or_else(|| ErrorData::invalid_params("Invalid cursor", None))?;
    let end = visible.len().min(start.saturating_add(server.page_size));
    let listings = visible[start..end].iter().map(|entry| &entry.declaration.listing);
    let listings = listings.map(|listing| if is_legacy { for_older_client(listing) } else { Cow::Borrowed(listing) });
    let entries = Json::of(&listings.collect::<Vec<_>>());
    Ok(Page {
        entries: entries.map_err(|error| ErrorData::internal_error(error.to_string(), None))?,
        next_cursor: (end < visible.len()).then(|| end.to_string()),
    })
}

/// Before 2026-07-28, a tool's structured result had to be an object.
fn for_older_client(listing: &Listing) -> Cow<'_, Listing> {
    match &listing.output_schema {
        Some(schema) if !schema.has_type_object() => Cow::Owned(Listing { output_schema: None, ..listing.clone() }),
        _ => Cow::Borrowed(listing),
    }
}
