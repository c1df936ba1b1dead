//! JWTs from an issuer on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp as now};
use serde_json::{Value, json};

use crate::support::{HttpServer, assert_has, text};
use crate::{act, http, probe, said};

const RESOURCE: &str = "https://mcp.example.com/mcp";

struct Key {
    header: Header,
    private: EncodingKey,
}

impl Key {
    fn new(id: &str) -> Self {
        let pkcs8 =
            EcdsaKeyPair::generate_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, &aws_lc_rs::rand::SystemRandom::new())
                .unwrap();
        Self::with(id, Algorithm::ES256, EncodingKey::from_ec_der(pkcs8.as_ref()))
    }

    fn rsa(id: &str) -> Self {
        let pkcs8 = aws_lc_rs::rsa::KeyPair::generate(aws_lc_rs::rsa::KeySize::Rsa2048).unwrap().as_der().unwrap();
        // For a key of this size, PKCS #8 puts 26 bytes in front of the PKCS #1 form.
        Self::with(id, Algorithm::RS256, EncodingKey::from_rsa_der(&pkcs8.as_ref()[26..]))
    }

    fn with(id: &str, algorithm: Algorithm, private: EncodingKey) -> Self {
        Self { header: Header { kid: Some(id.into()), ..Header::new(algorithm) }, private }
    }

    fn public(&self) -> Value {
        let mut key = json!(Jwk::from_encoding_key(&self.private, self.header.alg).unwrap());
        key["kid"] = json!(self.header.kid);
        key
    }

    fn sign(&self, claims: &Value) -> String {
        jsonwebtoken::encode(&self.header, claims, &self.private).unwrap()
    }
}

#[derive(Default)]
struct Published {
    /// `None` while the issuer is down.
    keys: Option<Vec<Value>>,
    fetches: usize,
}

struct Issuer {
    url: String,
    published: Arc<Mutex<Published>>,
}

impl Issuer {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let issuer =
            Self { url: format!("http://{}/tenant", listener.local_addr().unwrap()), published: Arc::default() };
        let (url, published) = (issuer.url.clone(), issuer.published.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let head: Vec<String> =
                    BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
                let mut published = published.lock().unwrap();
                let Some(keys) = published.keys.clone() else { continue };
                let (status, body) = match head[0].split(' ').nth(1).unwrap() {
                    "/tenant/.well-known/openid-configuration" => {
                        (200, json!({ "issuer": url, "jwks_uri": format!("{url}/keys") }))
                    }
                    "/tenant/keys" => {
                        published.fetches += 1;
                        (200, json!({ "keys": keys }))
                    }
                    _ => (404, Value::Null),
                };
                let _ = write!(&stream, "HTTP/1.1 {status} X\r\nconnection: close\r\n\r\n{body}");
            }
        });
        issuer
    }

    fn publish(&self, keys: &[&Key]) {
        let strange = json!({ "kty": "future", "kid": "strange" });
        self.published.lock().unwrap().keys = Some(keys.iter().map(|key| key.public()).chain([strange]).collect());
    }

    fn server(&self) -> HttpServer {
        http(&["--oauth-issuer", &self.url, "--public-url", RESOURCE])
    }

    /// Good claims, with each of `changes` set or, if null, removed.
    fn claims(&self, changes: Value) -> Value {
        let mut claims =
            json!({ "iss": self.url, "aud": RESOURCE, "sub": "ann", "exp": now() + 600, "scope": "write" });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        claims.as_object_mut().unwrap().retain(|_, claim| !claim.is_null());
        claims
    }
}

fn status(server: &HttpServer, token: &str) -> u16 {
    server.client().bearing(token).request("tools/list", json!({})).status
}

#[test]
fn a_401_leads_to_the_resource_metadata() {
    let issuer = Issuer::start();
    let server = issuer.server();
    let response = server.client().request("tools/list", json!({}));
    let expected = r#"Bearer resource_metadata="https://mcp.example.com/.well-known/oauth-protected-resource/mcp""#;
    assert_eq!((response.status, response.header("www-authenticate")), (401, expected));
    let metadata = server.client().get("/.well-known/oauth-protected-resource/mcp").message();
    assert_eq!(
        [&metadata["resource"], &metadata["authorization_servers"], &metadata["scopes_supported"]],
        [&json!(RESOURCE), &json!([issuer.url]), &json!(["admin", "write"])]
    );
}

#[test]
fn a_good_token_gives_its_subject_and_scopes() {
    let (issuer, key, rsa) = (Issuer::start(), Key::new("one"), Key::rsa("two"));
    issuer.publish(&[&key, &rsa]);
    let server = issuer.server();
    let client = server.client().bearing(&key.sign(&issuer.claims(json!({ "aud": ["other", RESOURCE] }))));
    assert_eq!(said(&client.call("act", act("identify", "", 0))), "oauth:ann");
    let refused = client.request("tools/call", json!({ "name": "administer" }));
    assert_eq!(refused.status, 403);
    assert_has(
        refused.header("www-authenticate"),
        r#"error="insufficient_scope", scope="admin write", resource_metadata="#,
    );
    let stepped_up = rsa.sign(&issuer.claims(json!({ "scope": null, "scp": ["admin", "write"] })));
    assert_eq!(text(&server.client().bearing(&stepped_up).call("administer", json!({}))), "administered");
    assert_eq!(issuer.published.lock().unwrap().fetches, 1);
}

#[test]
fn each_way_to_be_wrong_gets_401() {
    let (issuer, key, rsa) = (Issuer::start(), Key::new("one"), Key::rsa("two"));
    issuer.publish(&[&key, &rsa]);
    let server = issuer.server();
    let good = issuer.claims(json!({}));
    let encoded = |part: Value| URL_SAFE_NO_PAD.encode(part.to_string());
    let signed = key.sign(&good);
    let mut tokens = vec![
        "garbage".to_owned(),
        format!("{}.{}.", encoded(json!({ "alg": "none", "kid": "one" })), encoded(good.clone())),
        signed.replace(signed.split('.').nth(1).unwrap(), &encoded(issuer.claims(json!({ "scope": "admin" })))),
        Key::new("one").sign(&good),
        Key::new("unknown").sign(&good),
        Key::with("one", Algorithm::HS256, EncodingKey::from_secret(key.public().to_string().as_bytes()).unwrap())
            .sign(&good),
        Key::with("two", Algorithm::PS256, rsa.private.clone()).sign(&good),
    ];
    let changes = [
        json!({ "exp": now() - 30 }),
        json!({ "exp": null }),
        json!({ "exp": "never" }),
        json!({ "nbf": now() + 300 }),
        json!({ "iss": "https://evil.example" }),
        json!({ "iss": null }),
        json!({ "aud": "https://other.example.com/mcp" }),
        json!({ "aud": [] }),
        json!({ "aud": 7 }),
        json!({ "aud": null }),
        json!({ "sub": null }),
    ];
    tokens.extend(changes.map(|change| key.sign(&issuer.claims(change))));
    for (index, token) in tokens.iter().enumerate() {
        let response = server.client().bearing(token).request("tools/list", json!({}));
        assert_eq!(response.status, 401, "token {index}");
        assert_has(response.header("www-authenticate"), r#"error="invalid_token""#);
    }
    assert_eq!(server.client().try_send("POST", &format!("/mcp?access_token={signed}"), "{}").unwrap().status, 401);
    assert_eq!(status(&server, &signed), 200);
}

#[test]
fn a_remembered_token_still_expires() {
    let (issuer, key) = (Issuer::start(), Key::new("one"));
    issuer.publish(&[&key]);
    let server = issuer.server();
    let token = key.sign(&issuer.claims(json!({ "exp": now() + 1 })));
    assert_eq!(status(&server, &token), 200);
    crate::support::eventually(|| (status(&server, &token) == 401).then_some(()));
}

#[test]
fn keys_rotate() {
    let (issuer, old, new) = (Issuer::start(), Key::new("old"), Key::new("new"));
    issuer.publish(&[&old]);
    let server = issuer.server();
    let (before, after) = (old.sign(&issuer.claims(json!({}))), new.sign(&issuer.claims(json!({}))));
    assert_eq!(status(&server, &before), 200);
    issuer.publish(&[&new]);
    assert_eq!([status(&server, &after), status(&server, &before)], [200, 401]);
}

#[test]
fn an_issuer_that_is_down_admits_nobody_new_and_spares_known_keys() {
    let (issuer, key) = (Issuer::start(), Key::new("one"));
    let server = issuer.server();
    let token = |key: &Key, subject| key.sign(&issuer.claims(json!({ "sub": subject })));
    assert_eq!(status(&server, &token(&key, "ann")), 503);
    issuer.publish(&[&key]);
    assert_eq!(status(&server, &token(&key, "ann")), 200);
    issuer.published.lock().unwrap().keys = None;
    assert_eq!([status(&server, &token(&Key::new("two"), "bob")), status(&server, &token(&key, "bob"))], [503, 200]);
}

#[test]
fn an_issuer_beyond_loopback_must_use_https() {
    let output = probe(&["--http", "127.0.0.1:0", "--oauth-issuer", "http://issuer.invalid", "--public-url", RESOURCE])
        .output()
        .unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), "must use https");
}
