//! The signed state that carries answers from one round of a call to the next.

use std::time::Duration;

use indexmap::IndexMap;
use rmcp::model::{RequestStateCodec, SealOptions};
use serde_json::json;

use crate::api::error::{BoxError, HandlerError, Outcome};
use crate::pipeline::invocation::{Invocation, Round};
use crate::sync::lock;
use crate::text::digest;

/// How long a person has to answer.
pub const REQUEST_STATE_TTL: Duration = Duration::from_secs(600);
/// The keys of confirmations start with this.
pub const CONFIRMATION_PREFIX: &str = "mcpgen.confirm";
const MIN_KEY_BYTES: usize = 32;

/// Gives the call the answers of its earlier rounds, and the new ones that the client offers.
pub fn restore(signer: &Signer, invocation: &Invocation, round: Round) -> Outcome<()> {
    let answers = &invocation.call.answers;
    if let Some(sealed) = &round.request_state {
        let refusal = "requestState is altered, expired or from another call; start the call again without it";
        let opened = signer.codec.open_json_with(sealed, &signer.binding(invocation));
        lock(answers).accepted = opened.map_err(|_| HandlerError::invalid_params(refusal))?;
    }
    if let Some(mut offered) = round.answers {
        // A confirmation counts only in answer to a question that this server asked about this call.
        if round.request_state.is_none() {
            offered.retain(|key, _| !key.starts_with(CONFIRMATION_PREFIX));
        }
        lock(answers).offered = offered;
    }
    Ok(())
}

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
            let remedy = "try `openssl rand -hex 32`";
            return Err(format!("each signing key needs at least {MIN_KEY_BYTES} characters; {remedy}").into());
        }
        let keyring: IndexMap<_, _> = keys.into_iter().map(|key| (digest(&key)[..8].to_owned(), key)).collect();
        let active = keyring.keys().next().cloned().unwrap_or_default();
        Ok(Self { codec: RequestStateCodec::new_with_keyring(active, keyring)?, server: server.to_owned() })
    }

    /// What state is bound to: this server, caller and declaration, and these arguments.
    pub fn binding(&self, invocation: &Invocation) -> Vec<u8> {
        let (caller, declaration) = (invocation.call.caller.id(), &invocation.entry.declaration);
        let mut call = json!([self.server, caller, declaration.kind, declaration.name(), invocation.arguments()]);
        call.sort_all_objects();
        call.to_string().into_bytes()
    }

    /// The answers that have been accepted so far, signed.
    pub fn seal(&self, invocation: &Invocation) -> Outcome<String> {
        let binding = self.binding(invocation);
        let options = SealOptions::new().associated_data(&binding).ttl(REQUEST_STATE_TTL);
        Ok(self.codec.seal_json_with(&lock(&invocation.call.answers).accepted, &options)?)
    }
}
