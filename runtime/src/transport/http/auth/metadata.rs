//! The protected resource metadata of RFC 9728, which tells a client where to get a token.

use std::collections::BTreeSet;

use axum::Router;
use axum::routing::get;
use serde_json::json;

use crate::api::error::BoxError;
use crate::protocol::McpServer;
use crate::transport::http::responses::{JSON, with_type};
use crate::transport::http::settings::Settings;
use crate::transport::http::urls::{MCP_PATH, split_origin};

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

pub struct Metadata {
    pub url: String,
    path: String,
    document: String,
}

impl Metadata {
    /// `None` for a server without OAuth.
    pub fn new(server: &McpServer, settings: &Settings) -> Result<Option<Self>, BoxError> {
        let (Some(issuer), Some(resource)) = (&settings.oauth_issuer, &settings.public_url) else { return Ok(None) };
        let (origin, path) = split_origin(resource)?;
        if path.contains(['{', '}', ':', '*']) {
            return Err("the path of --public-url cannot hold `{`, `}`, `:` or `*`".into());
        }
        let mut document = json!({
            "resource": resource,
            "resource_name": server.identity.server_info.name,
            "authorization_servers": [issuer],
            "bearer_methods_supported": ["header"],
        });
        let scopes = &server.pipeline.catalog.scopes;
        if !scopes.is_empty() {
            document["scopes_supported"] = json!(scopes);
        }
        let path = format!("{WELL_KNOWN}{path}");
        Ok(Some(Self { url: format!("{origin}{path}"), path, document: document.to_string() }))
    }

    /// Serves the document at each place where clients look for it.
    pub fn add_routes(&self, router: Router) -> Router {
        let paths = BTreeSet::from([WELL_KNOWN.to_owned(), format!("{WELL_KNOWN}{MCP_PATH}"), self.path.clone()]);
        paths.iter().fold(router, |router, path| {
            let document = self.document.clone();
            router.route(path, get(async move || with_type(JSON, document)))
        })
    }
}
