//! Gets the answers that a step of the pipeline asks for, in the way that the client's revision has.

use rmcp::model::{InputRequest, InputRequiredResult, ServerRequest};
use serde_json::json;

use super::guards::request_state::{REQUEST_STATE_TTL, Signer};
use super::guards::timeout::within;
use super::invocation::Invocation;
use crate::api::context::Call;
use crate::api::error::{Failure, HandlerError, Outcome};
use crate::sync::lock;

/// How many times one step may ask an older client for input.
const MAX_ROUNDS: usize = 16;

/// Runs `step`, which may fail for want of answers.
///
/// A client at 2026-07-28 gets the questions as the result of its request, and sends the request again.
/// An older client is asked while its request waits, and then `step` runs again.
pub async fn with_answers<T, F: Future<Output = Outcome<T>>>(
    signer: &Signer,
    invocation: &Invocation<'_>,
    step: impl Fn() -> F,
) -> Outcome<T> {
    let call = invocation.call;
    for _ in 0..MAX_ROUNDS {
        match step().await.map_err(|error| *error.0) {
            Err(Failure::InputRequired(required)) if call.request.is_legacy => {
                lock(&call.attachments).clear();
                Box::pin(within(REQUEST_STATE_TTL, call, ask_older_client(call, required))).await?;
            }
            Err(Failure::InputRequired(mut required)) => {
                required.request_state = Some(signer.seal(invocation)?);
                return Err(Failure::InputRequired(required).into());
            }
            result => return result.map_err(HandlerError::from),
        }
    }
    Err(HandlerError::message("The client's answers did not fit the questions."))
}

async fn ask_older_client(call: &Call, required: InputRequiredResult) -> Outcome<()> {
    for (key, question) in required.input_requests.into_iter().flatten() {
        let request = match question {
            InputRequest::CreateMessage(request) => ServerRequest::CreateMessageRequest(request),
            InputRequest::Elicitation(request) => ServerRequest::ElicitRequest(request),
            InputRequest::ListRoots(request) => ServerRequest::ListRootsRequest(request),
            _ => return Err("this kind of question cannot be put to an older client".into()),
        };
        let answer = call.rmcp().peer.send_request(request).await;
        let answer = answer.map_err(|_| HandlerError::message("The client gave no answer, so nothing was done."))?;
        lock(&call.answers).offered.insert(key, json!(answer));
    }
    Ok(())
}
