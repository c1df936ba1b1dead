//! An OAuth issuer's signing keys: found, cached, and fetched again when they rotate.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use serde_json::Value;

use super::token::TokenDigest;
use crate::api::caller::Caller;
use crate::api::error::{BoxError, with_causes};
use crate::sync::lock;
use crate::transport::http::urls::{LOOPBACK, absolute_url, split_origin};

/// How soon a withdrawn key stops working.
const REFRESH_AFTER: Duration = Duration::from_secs(300);
/// How long known keys last while the issuer is down.
const MAX_AGE: Duration = Duration::from_secs(24 * 3600);
/// Tokens with made-up key ids cause no more than one fetch in this time.
const MIN_FETCH_INTERVAL: Duration = Duration::from_secs(1);
const FETCH_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: usize = 1 << 20;

pub struct KeySet {
    pub keys: Vec<Jwk>,
    /// Tokens that these keys have verified. They are forgotten with the keys.
    pub verified: Mutex<HashMap<TokenDigest, Arc<Caller>>>,
    fetched: Instant,
}

pub struct Issuer {
    pub url: String,
    jwks_url: Option<String>,
    client: reqwest::Client,
    current: Mutex<Option<Arc<KeySet>>>,
    /// When the last fetch ended, and whether it succeeded. Held during a fetch.
    last_fetch: Arc<tokio::sync::Mutex<Option<(Instant, bool)>>>,
}

impl Issuer {
    pub fn new(url: &str, jwks_url: Option<&str>) -> Result<Arc<Self>, BoxError> {
        [url].into_iter().chain(jwks_url).try_for_each(require_tls)?;
        let client =
            reqwest::Client::builder().timeout(FETCH_TIMEOUT).redirect(reqwest::redirect::Policy::none()).build()?;
        let jwks_url = jwks_url.map(str::to_owned);
        Ok(Arc::new(Self {
            url: url.to_owned(),
            jwks_url,
            client,
            current: Mutex::default(),
            last_fetch: Arc::default(),
        }))
    }

    /// The cached keys, fetched again first if they are stale. No call waits for an issuer that is known to be down.
    pub async fn cached(self: &Arc<Self>) -> Option<Arc<KeySet>> {
        let keys = lock(&self.current).clone().filter(|keys| keys.fetched.elapsed() < MAX_AGE)?;
        let due =
            self.last_fetch.try_lock().ok().and_then(|last| *last).filter(|_| keys.fetched.elapsed() > REFRESH_AFTER);
        match due {
            Some((_, true)) => return self.refresh().await.or(Some(keys)),
            Some((ended, false)) if ended.elapsed() >= MIN_FETCH_INTERVAL => drop(self.refresh()),
            _ => {}
        }
        Some(keys)
    }

    /// The newest keys, or `None` if the issuer is unavailable. The fetch outlives a dropped request.
    pub fn refresh(self: &Arc<Self>) -> impl Future<Output = Option<Arc<KeySet>>> + use<> {
        let (issuer, asked) = (self.clone(), Instant::now());
        let task = tokio::spawn(async move {
            let mut last = issuer.last_fetch.lock().await;
            // A fetch that ended while this one waited its turn is new enough.
            if last.is_none_or(|(ended, _)| ended < asked) {
                if let Some((ended, _)) = *last {
                    tokio::time::sleep_until((ended + MIN_FETCH_INTERVAL).into()).await;
                }
                let fetched = issuer.fetch().await.map(|keys| *lock(&issuer.current) = Some(Arc::new(keys)));
                if let (Err(error), None | Some((_, true))) = (&fetched, *last) {
                    tracing::warn!(
                        issuer = issuer.url,
                        error = with_causes(&**error),
                        "cannot fetch the issuer's keys"
                    );
                }
                *last = Some((Instant::now(), fetched.is_ok()));
            }
            lock(&issuer.current).clone().filter(|_| matches!(*last, Some((_, true))))
        });
        async move { task.await.ok()? }
    }

    async fn fetch(&self) -> Result<KeySet, BoxError> {
        let jwks_url = match &self.jwks_url {
            Some(url) => url.clone(),
            None => self.discover().await?,
        };
        let document = self.get(&jwks_url).await?;
        // A key of an unknown kind must not spoil the others.
        let keys = document["keys"].as_array().ok_or("the JWKS has no `keys`")?.iter();
        let keys = keys.filter_map(|key| serde_json::from_value::<Jwk>(key.clone()).ok());
        let keys =
            keys.filter(|key| matches!(key.common.public_key_use, None | Some(PublicKeyUse::Signature))).collect();
        Ok(KeySet { keys, verified: Mutex::default(), fetched: Instant::now() })
    }

    /// The JWKS's URL, from RFC 8414 or OpenID Connect metadata.
    async fn discover(&self) -> Result<String, BoxError> {
        let (origin, path) = split_origin(&self.url)?;
        let mut metadata = self.get(&format!("{origin}/.well-known/oauth-authorization-server{path}")).await;
        for url in [
            format!("{origin}/.well-known/openid-configuration{path}"),
            format!("{origin}{path}/.well-known/openid-configuration"),
        ] {
            if metadata.as_ref().map_or(true, |metadata| metadata.get("jwks_uri").is_none()) {
                metadata = self.get(&url).await;
            }
        }
        let metadata = metadata?;
        if metadata["issuer"] != self.url {
            return Err(format!("the metadata is that of the issuer {}", metadata["issuer"]).into());
        }
        let jwks_url = metadata["jwks_uri"].as_str().ok_or("the metadata has no `jwks_uri`")?;
        require_tls(jwks_url)?;
        Ok(jwks_url.to_owned())
    }

    async fn get(&self, url: &str) -> Result<Value, BoxError> {
        let mut response = self.client.get(url).send().await?.error_for_status()?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend(chunk);
            if body.len() > MAX_DOCUMENT_BYTES {
                return Err(format!("{url} is larger than {MAX_DOCUMENT_BYTES} bytes").into());
            }
        }
        Ok(serde_json::from_slice(&body)?)
    }
}

fn require_tls(text: &str) -> Result<(), BoxError> {
    let url = absolute_url(text)?;
    let safe = url.scheme_str() == Some("https") || url.host().is_some_and(|host| LOOPBACK.contains(&host));
    if safe { Ok(()) } else { Err(format!("{text} must use https, since keys are fetched from it").into()) }
}
