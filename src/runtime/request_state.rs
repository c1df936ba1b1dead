//! The signed state that carries answers from one round of a call to the next.

use std::time::Duration;

use rmcp::model::{InputResponses, RequestStateCodec, SealOptions};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::runtime::caller::Caller;
use crate::runtime::declaration::Declaration;
use crate::runtime::error::{BoxError, HandlerError};

/// How long a person has to answer.
pub const PATIENCE: Duration = Duration::from_secs(600);
const MIN_KEY_BYTES: usize = 32;

pub struct Signer {
    codec: RequestStateCodec,
    server: String,
}

impl Signer {
    /// The first of `keys` signs and all of them verify. Without any, state lasts as long as the process.
    pub fn new(server: &str, keys: Option<&str>) -> Result<Self, BoxError> {
        let keys: Vec<Vec<u8>> = match keys {
            Some(keys) => keys.split([',', '\n']).map(str::trim).filter(|key| !key.is_empty()).map(Vec::from).collect(),
            None => vec![rand::random::<[u8; MIN_KEY_BYTES]>().into()],
        };
        if keys.is_empty() || keys.iter().any(|key| key.len() < MIN_KEY_BYTES) {
            return Err(format!(
                "each signing key needs at least {MIN_KEY_BYTES} characters; try `openssl rand -hex 32`"
            )
            .into());
        }
        let keyring: indexmap::IndexMap<_, _> =
            keys.into_iter().map(|key| (digest(&key)[..8].to_owned(), key)).collect();
        let active = keyring.keys().next().cloned().unwrap_or_default();
        Ok(Self { codec: RequestStateCodec::new_with_keyring(active, keyring)?, server: server.to_owned() })
    }

    /// What state is bound to: this caller making this very call.
    pub fn binding(&self, caller: &Caller, declaration: &Declaration, arguments: &Value) -> Vec<u8> {
        let mut call = json!([self.server, caller.id(), declaration.kind, declaration.name, arguments]);
        call.sort_all_objects();
        call.to_string().into_bytes()
    }

    pub fn seal(&self, binding: &[u8], answers: &InputResponses) -> Result<String, HandlerError> {
        Ok(self.codec.seal_json_with(answers, &SealOptions::new().associated_data(binding).ttl(PATIENCE))?)
    }

    pub fn open(&self, binding: &[u8], sealed: &str) -> Result<InputResponses, HandlerError> {
        let refusal = "requestState is altered, expired or from another call; start the call again without it";
        self.codec.open_json_with(sealed, binding).map_err(|_| HandlerError::invalid_params(refusal))
    }
}

/// SHA-256, in hexadecimal.
pub fn digest(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
