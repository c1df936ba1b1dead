//! The one pipeline that every call passes, whichever transport brought it.

use std::sync::Arc;

use rmcp::model::{
    CallToolResult, CompleteResult, ContentBlock, GetPromptResult, InputResponses, PromptMessage, ReadResourceResult,
    ServerConfig,
};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::runtime::ask::Question;
use crate::runtime::audit::{self, Audit};
use crate::runtime::catalog::{Catalog, no_such_resource};
use crate::runtime::completion::{self, Partial};
use crate::runtime::content::{Message, Output};
use crate::runtime::context::{AnyState, Call, lock};
use crate::runtime::declaration::{Fixed, FixedMessage, Kind};
use crate::runtime::entry::Entry;
use crate::runtime::error::{Failure, HandlerError};
use crate::runtime::limiter::{Budget, Limiter};
use crate::runtime::metrics::Metrics;
use crate::runtime::options::Options;
use crate::runtime::policy::Cache;
use crate::runtime::request_state::{PATIENCE, Signer, digest};
use crate::runtime::route::Served;
use crate::runtime::slots::{Slot, Slots};
use crate::runtime::supervise::{Outcome, run, supervised, within};
use crate::runtime::text::shorten;
use crate::runtime::updates::Updates;
use crate::runtime::{finish, fixed};

const CONFIRMATION: &str = "mcpgen.confirm";
/// How often one call of an older client may ask for input.
const MAX_ROUNDS: usize = 16;

pub struct Engine {
    pub config: ServerConfig,
    /// The cache hint for lists.
    pub list_cache: Cache,
    pub catalog: Catalog,
    pub options: Options,
    pub state: AnyState,
    pub updates: Updates,
    pub limiter: Limiter,
    pub signer: Signer,
    pub metrics: Option<Metrics>,
    pub calls: Slots,
    pub subscriptions: Slots,
    /// Cancelled when the server stops accepting, to end subscriptions.
    pub closing: CancellationToken,
}

/// What a client sends back after it was asked for input.
#[derive(Default)]
pub struct Round {
    pub answers: Option<InputResponses>,
    pub state: Option<String>,
}

impl Engine {
    pub async fn call_tool(
        &self,
        call: &Arc<Call>,
        name: &str,
        arguments: Value,
        round: Round,
    ) -> Outcome<CallToolResult> {
        self.audited(call, "tools/call", self.catalog.find(Kind::Tool, name, &call.caller), |served| {
            self.guarded(served, call, arguments, round, |arguments| run(served, call, arguments, finish::tool))
        })
        .await
    }

    pub async fn read_resource(&self, call: &Arc<Call>, uri: &str, round: Round) -> Outcome<ReadResourceResult> {
        let mut variables = Value::Null;
        let found = self.catalog.find_resource(uri, &call.caller).map(|(served, found)| {
            variables = found;
            served
        });
        let read = self.audited(call, "resources/read", found, |served| {
            self.guarded(served, call, variables, round, |variables| {
                let uri = uri.to_owned();
                run(served, call, variables, move |entry, _, output| finish::resource(entry, &uri, output))
            })
        });
        read.await.map_err(|error| if matches!(*error.0, Failure::NotFound) { no_such_resource(uri) } else { error })
    }

    pub async fn get_prompt(
        &self,
        call: &Arc<Call>,
        name: &str,
        arguments: Value,
        round: Round,
    ) -> Outcome<GetPromptResult> {
        self.audited(call, "prompts/get", self.catalog.find(Kind::Prompt, name, &call.caller), |served| {
            self.guarded(served, call, arguments, round, move |arguments| async move {
                match &served.entry.declaration.fixed {
                    Some(Fixed::Messages(messages)) => {
                        finish::prompt(&served.entry, self.fill(&served.entry, call, messages, &arguments).await?)
                    }
                    _ => run(served, call, arguments, |entry, _, output| finish::prompt(entry, output)).await,
                }
            })
        })
        .await
    }

    pub async fn complete(&self, call: &Arc<Call>, kind: Kind, key: &str, partial: Partial) -> Outcome<CompleteResult> {
        self.audited(call, "completion/complete", self.catalog.find(kind, key, &call.caller), |served| async move {
            let _permit = self.enter(served, call, Budget::Completions).await?;
            let values = match completion::from_schema(&served.entry, &partial)? {
                None if served.completer.is_some() => {
                    let (own, own_call) = (served.clone(), call.clone());
                    let suggest =
                        async move { own.completer.as_ref().ok_or("no completer")?(own_call, partial)?.await };
                    supervised(&served.entry, call, suggest).await?
                }
                declared => declared.unwrap_or_default(),
            };
            completion::result(values)
        })
        .await
    }

    async fn audited<'a, T, F: Future<Output = Outcome<T>>>(
        &'a self,
        call: &'a Call,
        method: &'static str,
        found: Outcome<&'a Arc<Served>>,
        serve: impl FnOnce(&'a Arc<Served>) -> F,
    ) -> Outcome<T> {
        let mut audit = Audit::begin(&call.caller, method, audit::traceparent(&call.request), self.metrics.as_ref());
        let result = match found {
            Ok(served) => {
                audit.name = Some(&served.entry.declaration.name);
                serve(served).await.map_err(|error| finish::error(&served.entry, error))
            }
            Err(unknown) => Err(unknown),
        };
        audit.end(result)
    }

    async fn enter(&self, served: &Served, call: &Call, budget: Budget) -> Outcome<Slot> {
        let permit = self.calls.take(&call.caller)?;
        self.limiter.admit(&call.caller, &served.entry.declaration, budget).await?;
        Ok(permit)
    }

    /// Limits, validation and confirmation, then `attempt` for as many rounds as it asks for input.
    async fn guarded<T, F: Future<Output = Outcome<T>>>(
        &self,
        served: &Served,
        call: &Call,
        arguments: Value,
        round: Round,
        attempt: impl Fn(Value) -> F,
    ) -> Outcome<T> {
        let entry = &served.entry;
        let budget = if round.state.is_some() { Budget::LaterRounds } else { Budget::Calls };
        let _permit = self.enter(served, call, budget).await?;
        let arguments = entry.admit(arguments)?;
        let binding = || self.signer.binding(&call.caller, &entry.declaration, &arguments);
        if let Some(sealed) = &round.state {
            lock(&call.dialogue).accepted = self.signer.open(&binding(), sealed)?;
        }
        if let Some(mut answers) = round.answers {
            // A confirmation counts only in answer to a question that this server asked about this call.
            if round.state.is_none() {
                answers.retain(|key, _| !key.starts_with(CONFIRMATION));
            }
            lock(&call.dialogue).offered = answers;
        }
        for _ in 0..MAX_ROUNDS {
            let result = match confirm(entry, call, &arguments, binding) {
                Ok(()) => attempt(arguments.clone()).await,
                Err(unconfirmed) => Err(unconfirmed),
            };
            match result.map_err(|error| *error.0) {
                Err(Failure::InputRequired(required)) if call.is_legacy() => {
                    lock(&call.attachments).clear();
                    Box::pin(within(PATIENCE, call, call.ask_directly(required))).await?;
                }
                Err(Failure::InputRequired(mut required)) => {
                    required.request_state = Some(self.signer.seal(&binding(), &lock(&call.dialogue).accepted)?);
                    return Err(Failure::InputRequired(required).into());
                }
                result => return result.map_err(HandlerError::from),
            }
        }
        Err(HandlerError::message("The client's answers did not fit the questions."))
    }

    /// A fixed prompt's messages. An embedded resource is read as the caller, through its own guards.
    async fn fill(
        &self,
        entry: &Entry,
        call: &Arc<Call>,
        messages: &[FixedMessage],
        arguments: &Value,
    ) -> Outcome<Output> {
        let arguments = entry.with_defaults(arguments);
        let mut filled = Vec::new();
        for message in messages {
            let text = fixed::fill(message, &arguments);
            let content = match message.embeds {
                true => {
                    ContentBlock::resource(self.read_resource(call, &text, Round::default()).await?.contents.remove(0))
                }
                false => ContentBlock::text(text),
            };
            filled.push(Message(PromptMessage::new(message.role.clone(), content)));
        }
        Ok(Output::Messages(filled))
    }
}

fn confirm(entry: &Entry, call: &Call, arguments: &Value, binding: impl Fn() -> Vec<u8>) -> Outcome<()> {
    let declaration = &entry.declaration;
    if !declaration.policy.confirm {
        return Ok(());
    }
    // Each value is cut on its own, so that a long one cannot push another out of sight.
    let shown = arguments.as_object().into_iter().flatten();
    let shown: String =
        shown.map(|(name, value)| format!("\n{}: {}", json!(name), shorten(&value.to_string(), 500))).collect();
    let message = format!("Allow the {} `{}`?{shown}", declaration.kind.name(), declaration.name);
    // A prompt can embed several resources, and each needs a confirmation of its own.
    let key = format!("{CONFIRMATION}.{}", digest(&binding()));
    let [answer] = call.ask_all([(&*key, Question::form(&message, json!({ "type": "object", "properties": {} })))])?;
    if answer["action"] == "accept" { Ok(()) } else { Err(Failure::Declined.into()) }
}
