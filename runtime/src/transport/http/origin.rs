//! Refuses a foreign `Host` or `Origin`, so that a web page cannot reach a server on the person's machine.

use std::net::SocketAddr;

use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{StatusCode, Uri, header};

use super::responses::Refusal;
use super::settings::Settings;
use super::urls::{LOOPBACK, absolute_url};
use crate::api::error::BoxError;

/// The server's own names, and those that its options add.
pub struct AllowList {
    hosts: Vec<AllowedHost>,
    /// Each with its scheme.
    origins: Vec<(String, AllowedHost)>,
}

struct AllowedHost {
    name: String,
    /// `None` allows any port.
    port: Option<u16>,
}

impl AllowedHost {
    fn new(name: &str, port: Option<u16>) -> Self {
        Self { name: name.trim_matches(['[', ']']).to_owned(), port }
    }

    fn parse(text: &str) -> Self {
        match text.parse::<Authority>() {
            Ok(authority) => Self::new(authority.host(), authority.port_u16()),
            // An IPv6 address without brackets.
            Err(_) => Self::new(text, None),
        }
    }

    fn allows(&self, name: &str, port: Option<u16>) -> bool {
        self.name.eq_ignore_ascii_case(name.trim_matches(['[', ']'])) && (self.port.is_none() || self.port == port)
    }
}

impl AllowList {
    /// `address` is where the server listens, unless it is mounted in another app.
    pub fn new(settings: &Settings, address: Option<SocketAddr>) -> Result<Self, BoxError> {
        let bound = address.filter(|address| !address.ip().is_unspecified()).map(|address| address.to_string());
        let hosts =
            LOOPBACK.into_iter().chain(bound.as_deref()).chain(settings.allow_host.iter().map(|host| host.trim()));
        let mut hosts: Vec<_> = hosts.filter(|host| !host.is_empty()).map(AllowedHost::parse).collect();
        if let Some(url) = &settings.public_url {
            hosts.extend(absolute_url(url)?.host().map(|name| AllowedHost::new(name, None)));
        }
        let own_port = address.map(|address| address.port());
        let mut origins = Vec::from(LOOPBACK.map(|name| ("http".to_owned(), AllowedHost::new(name, own_port))));
        for origin in settings.allow_origin.iter().chain(&settings.public_url) {
            let with_any_port = origin.trim().strip_suffix(":*");
            let url = match with_any_port.and_then(|origin| origin.parse::<Uri>().ok()) {
                Some(url) => url,
                None => absolute_url(origin)?,
            };
            let port = if with_any_port.is_some() { None } else { effective_port(&url) };
            let host = AllowedHost::new(url.host().unwrap_or_default(), port);
            origins.push((url.scheme_str().unwrap_or_default().to_owned(), host));
        }
        Ok(Self { hosts, origins })
    }

    pub fn check(&self, request: &Parts) -> Result<(), Refusal> {
        // HTTP/2 has the host in the URI.
        let host = match request.headers.get(header::HOST) {
            Some(host) => Authority::try_from(host.as_bytes()).ok(),
            None => request.uri.authority().cloned(),
        };
        let host =
            host.ok_or_else(|| Refusal::text(StatusCode::BAD_REQUEST, "the Host header is missing or invalid"))?;
        let (name, port) = (host.host(), host.port_u16());
        if !self.hosts.iter().any(|allowed| allowed.allows(name, port)) {
            return Err(Refusal::text(StatusCode::FORBIDDEN, "the Host header is not allowed"));
        }
        let Some(origin) = request.headers.get(header::ORIGIN) else { return Ok(()) };
        if !Uri::try_from(origin.as_bytes()).is_ok_and(|origin| self.allows_origin(&origin)) {
            return Err(Refusal::text(StatusCode::FORBIDDEN, "the Origin header is not allowed"));
        }
        Ok(())
    }

    fn allows_origin(&self, origin: &Uri) -> bool {
        let (Some(scheme), Some(name)) = (origin.scheme_str(), origin.host()) else { return false };
        let port = effective_port(origin);
        self.origins.iter().any(|(allowed, host)| allowed.eq_ignore_ascii_case(scheme) && host.allows(name, port))
    }
}

/// A browser leaves the scheme's default port out of an origin.
fn effective_port(url: &Uri) -> Option<u16> {
    url.port_u16().or(match url.scheme_str() {
        Some("http") => Some(80),
        Some("https") => Some(443),
        _ => None,
    })
}
