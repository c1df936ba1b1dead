//! Hands a server's replies to rmcp's client without losing anything of them.
//!
//! rmcp's own transports read each result into its types. That would drop unknown fields, and refuse
//! the loose handshakes that real servers send. An import has to show the first and get past the second.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::ErrorData;
use rmcp::model::*;
use serde::Deserialize;
use serde_json::Value;

pub const MAX_MESSAGE_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Replies(Mutex<State>);

#[derive(Default)]
pub struct State {
    /// The id and the method of the request that has no answer yet. An import sends one at a time.
    pub awaited: Option<(RequestId, String)>,
    /// The result of `server/discover` or `initialize`, as it was sent.
    pub handshake: Value,
    /// Why the transport failed, in words that hold no URL, header or body.
    pub failure: Option<String>,
}

impl Replies {
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn note_sent(&self, message: &ClientJsonRpcMessage) {
        if let JsonRpcMessage::Request(sent) = message {
            self.state().awaited = Some((sent.id.clone(), sent.request.method().to_owned()));
        }
    }

    /// `message` for rmcp, if it is the awaited answer or a request of the server's.
    pub fn read(&self, mut message: Value) -> Option<ServerJsonRpcMessage> {
        if message.get("method").is_some() {
            return serde_json::from_value(message).ok().filter(|read| matches!(read, JsonRpcMessage::Request(_)));
        }
        let mut state = self.state();
        // A server that cannot read a request refuses it without an id.
        let is_refusal = message["id"].is_null() && message["error"].is_object();
        let (id, method) =
            state.awaited.take_if(|(id, _)| is_refusal || message["id"] == id.clone().into_json_value())?;
        let Some(result) = message.get_mut("result").filter(|result| result.is_object()).map(Value::take) else {
            let error = ErrorData::deserialize(&message["error"]);
            return Some(JsonRpcMessage::error(
                error.unwrap_or_else(|_| ErrorData::internal_error("no result", None)),
                Some(id),
            ));
        };
        let for_rmcp = match &*method {
            "server/discover" => {
                let versions = Vec::deserialize(&result["supportedVersions"]).unwrap_or_default();
                ServerResult::DiscoverResult(DiscoverResult::from_server_info(versions, ServerConfig::default()))
            }
            "initialize" => {
                let mut config = ServerConfig::default();
                let known =
                    ProtocolVersion::KNOWN_VERSIONS.iter().find(|known| result["protocolVersion"] == known.as_str());
                config.protocol_version = known.cloned().unwrap_or(ProtocolVersion::LATEST_WITH_INITIALIZE);
                ServerResult::InitializeResult(config)
            }
            _ => return Some(JsonRpcMessage::response(ServerResult::CustomResult(CustomResult(result)), id)),
        };
        state.handshake = result;
        Some(JsonRpcMessage::response(for_rmcp, id))
    }
}
