//! Asks the person before a declaration with `confirm: true` runs.

use serde_json::{Value, json};

use super::request_state::{CONFIRMATION_PREFIX, Signer};
use crate::api::error::{Failure, Outcome};
use crate::api::question::Question;
use crate::catalog::Declaration;
use crate::pipeline::invocation::Invocation;
use crate::pipeline::rounds::with_answers;
use crate::text::{digest, shorten};

const MAX_SHOWN_CHARACTERS: usize = 500;

pub async fn require(signer: &Signer, invocation: &Invocation<'_>) -> Outcome<()> {
    let declaration = &invocation.entry.declaration;
    let Some(arguments) = invocation.arguments().filter(|_| declaration.policy.confirm) else { return Ok(()) };
    // A prompt can embed several resources, and each needs a confirmation of its own.
    let key = format!("{CONFIRMATION_PREFIX}.{}", digest(&signer.binding(invocation)));
    let question = Question::form(&message(declaration, arguments), json!({ "type": "object", "properties": {} }));
    let ask = || std::future::ready(invocation.call.ask_all([(&*key, question.clone())]));
    let [answer] = Box::pin(with_answers(signer, invocation, ask)).await?;
    if answer["action"] == "accept" { Ok(()) } else { Err(Failure::Declined.into()) }
}

fn message(declaration: &Declaration, arguments: &Value) -> String {
    let mut message = format!("Allow the {} `{}`?", declaration.kind.name(), declaration.name());
    // Each value is cut on its own, so that a long one cannot push another out of sight.
    for (name, value) in arguments.as_object().into_iter().flatten() {
        message += &format!("\n{}: {}", json!(name), shorten(&value.to_string(), MAX_SHOWN_CHARACTERS));
    }
    message
}
