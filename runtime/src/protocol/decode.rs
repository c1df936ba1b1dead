//! Reads a client's message into rmcp's types.
//!
//! rmcp's own reader buffers the message and tries each kind of request in turn, which takes a large
//! part of a call's time. This one reads the method first, and then parses the parameters once.

use std::borrow::Cow;

use rmcp::ErrorData;
use rmcp::model::*;
use serde::Deserialize;
use serde::de::{DeserializeOwned, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The members that tell the kinds of JSON-RPC message apart.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[expect(dead_code, reason = "reading it checks it")]
    jsonrpc: JsonRpcVersion2_0,
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<Cow<'a, str>>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "present")]
    result: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "present")]
    error: Option<&'a RawValue>,
}

/// Reads a member as `Some` even when it is null.
fn present<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<&'de RawValue>, D::Error> {
    Deserialize::deserialize(deserializer).map(Some)
}

pub fn message(bytes: &[u8]) -> Result<ClientJsonRpcMessage, ErrorData> {
    let text = std::str::from_utf8(bytes).map_err(serde::de::Error::custom);
    text.and_then(parse_message).map_err(|error| match serde_json::from_slice::<serde_json::Value>(bytes) {
        Ok(_) => ErrorData::invalid_request(format!("Invalid request: {error}"), None),
        Err(error) => ErrorData::parse_error(format!("Parse error: {error}"), None),
    })
}

fn parse_message(text: &str) -> serde_json::Result<ClientJsonRpcMessage> {
    let Envelope { id, method, params, result, error, .. } = parse_object(text)?;
    let id = id.map(|id| serde_json::from_str::<RequestId>(id.get()));
    Ok(match (method, id, result, error) {
        (Some(method), Some(id), None, None) => {
            let request = match known_request(&method, params.map(RawValue::get), text) {
                Some(request) => request,
                None => ClientRequest::CustomRequest(serde_json::from_str(text)?),
            };
            JsonRpcMessage::request(request, id?)
        }
        (Some(_), None, None, None) => JsonRpcMessage::notification(serde_json::from_str(text)?),
        (None, Some(id), Some(result), None) => JsonRpcMessage::response(serde_json::from_str(result.get())?, id?),
        (None, _, None, Some(_)) => JsonRpcMessage::Error(serde_json::from_str(text)?),
        _ => return Err(serde::de::Error::custom("it is not a JSON-RPC request, notification or response")),
    })
}

/// serde would also fill a struct from an array.
fn parse_object<'a, T: Deserialize<'a>>(text: &'a str) -> serde_json::Result<T> {
    if !text.trim_start().starts_with('{') {
        return Err(serde::de::Error::custom("expected an object"));
    }
    serde_json::from_str(text)
}

/// `None` if this server has no such method, or if the parameters do not fit it.
fn known_request(method: &str, params: Option<&str>, whole: &str) -> Option<ClientRequest> {
    use ClientRequest::*;
    Some(match method {
        "tools/call" => CallToolRequest(with_params(params?)?),
        "resources/read" => ReadResourceRequest(with_params(params?)?),
        "prompts/get" => GetPromptRequest(with_params(params?)?),
        "completion/complete" => CompleteRequest(with_params(params?)?),
        "subscriptions/listen" => SubscriptionsListenRequest(with_params(params?)?),
        "resources/subscribe" => SubscribeRequest(with_params(params?)?),
        "resources/unsubscribe" => UnsubscribeRequest(with_params(params?)?),
        "logging/setLevel" => SetLevelRequest(with_params(params?)?),
        "initialize" => InitializeRequest(with_params(params?)?),
        // These may come without parameters, so rmcp's own types read them from the whole message.
        "tools/list" => ListToolsRequest(serde_json::from_str(whole).ok()?),
        "resources/list" => ListResourcesRequest(serde_json::from_str(whole).ok()?),
        "resources/templates/list" => ListResourceTemplatesRequest(serde_json::from_str(whole).ok()?),
        "prompts/list" => ListPromptsRequest(serde_json::from_str(whole).ok()?),
        "server/discover" => DiscoverRequest(serde_json::from_str(whole).ok()?),
        "ping" => PingRequest(serde_json::from_str(whole).ok()?),
        _ => return None,
    })
}

fn with_params<M: Default, P: DeserializeOwned + RequestParamsMeta>(params: &str) -> Option<Request<M, P>> {
    let mut request = Request::<M, P>::new(parse_object(params).ok()?);
    // rmcp looks for `_meta` among the extensions.
    if let Some(meta) = request.params.meta_mut().take() {
        request.extensions.insert(meta);
    }
    Some(request)
}

/// What can be read of a message that is broken or cut short.
#[derive(Default)]
pub struct Salvaged {
    pub id: Option<RequestId>,
    pub has_id: bool,
    pub has_method: bool,
    has_result_or_error: bool,
}

impl Salvaged {
    /// Whether it is the client's answer to one of the server's requests.
    pub fn is_response(&self) -> bool {
        self.has_result_or_error && !self.has_method && self.id.is_some()
    }
}

pub fn salvage(bytes: &[u8]) -> Salvaged {
    let mut salvaged = Salvaged::default();
    // This fails where the message breaks off, and what was read until then is kept.
    let _ = serde_json::Deserializer::from_slice(bytes).deserialize_map(&mut salvaged);
    salvaged
}

/// The id among the last members of a message, where some clients write it.
pub fn id_at_end(tail: &[u8]) -> Option<RequestId> {
    let start = tail.windows(4).rposition(|bytes| bytes == br#""id""#)?;
    // The `id` of an inner object is followed by one brace too many.
    let members: JsonObject = serde_json::from_slice(&[b"{", &tail[start..]].concat()).ok()?;
    RequestId::deserialize(members.get("id")?).ok()
}

impl<'de> Visitor<'de> for &mut Salvaged {
    type Value = ();

    fn expecting(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str("a JSON-RPC message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        while let Some(key) = members.next_key::<String>()? {
            self.has_result_or_error |= key == "result" || key == "error";
            self.has_method |= key == "method";
            if key == "id" {
                self.has_id = true;
                self.id = Some(members.next_value()?);
            } else {
                members.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }
}
