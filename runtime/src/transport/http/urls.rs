//! The server's own address, and the URLs in its options.

use axum::http::Uri;

use crate::api::error::BoxError;

pub const MCP_PATH: &str = "/mcp";
pub const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub fn absolute_url(text: &str) -> Result<Uri, BoxError> {
    let is_usable = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https")) && !text.contains(['"', '#']);
    text.parse().ok().filter(is_usable).ok_or_else(|| format!("`{text}` is not an http or https URL").into())
}

/// A URL's origin and its path, between which a well-known name goes.
pub fn split_origin(url: &str) -> Result<(String, String), BoxError> {
    let url = absolute_url(url)?;
    let origin =
        format!("{}://{}", url.scheme_str().unwrap_or_default(), url.authority().map_or("", |host| host.as_str()));
    Ok((origin, url.path().trim_end_matches('/').to_owned()))
}
