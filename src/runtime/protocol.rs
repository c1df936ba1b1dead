//! MCP's methods, as rmcp dispatches them to the [`Engine`].
#![expect(deprecated, reason = "older clients still use logging/setLevel and resources/subscribe")]

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use futures::FutureExt;
use rmcp::model::*;
use rmcp::service::{RequestContext, RoleServer, SubscriptionContext};
use rmcp::{ErrorData, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::broadcast::Receiver;

use crate::runtime::caller::Caller;
use crate::runtime::catalog::Catalog;
use crate::runtime::completion::Partial;
use crate::runtime::context::{Call, http_extension, lock};
use crate::runtime::declaration::{Identity, Kind};
use crate::runtime::engine::{Engine, Round};
use crate::runtime::entry::{CHECKED, Entry};
use crate::runtime::error::{Failure, HandlerError};
use crate::runtime::finish::cache_hints;
use crate::runtime::sanitize::visible;
use crate::runtime::subscriptions;
use crate::runtime::updates::Update;

type Request = RequestContext<RoleServer>;

/// One client's connection: a stdio process, an HTTP session, or a single stateless request.
pub struct Connection {
    engine: Arc<Engine>,
    /// Who opened the connection. In an HTTP session each request brings its own, newer token.
    caller: Arc<Caller>,
    log_level: Mutex<Option<LoggingLevel>>,
    subscriptions: subscriptions::Session,
    /// Opened before rmcp acknowledges a subscription, so that no update falls in between.
    acknowledged: Mutex<VecDeque<Receiver<Update>>>,
}

/// The answer to `initialize` and `server/discover`.
pub fn server_config(identity: &Identity, catalog: &Catalog) -> ServerConfig {
    let has = |kind| !catalog.all(kind).is_empty();
    let mut resources = catalog.all(Kind::Resource).iter().chain(catalog.all(Kind::Template));
    let subscribe = resources.any(|served| served.entry.declaration.subscribe).then_some(true);
    let capabilities = json!({
        "tools": {},
        "logging": {},
        "resources": (has(Kind::Resource) || has(Kind::Template)).then(|| json!({ "subscribe": subscribe })),
        "prompts": has(Kind::Prompt).then(|| json!({})),
        "completions": (has(Kind::Prompt) || has(Kind::Template)).then(|| json!({})),
    });
    let mut config = ServerConfig::new(serde_json::from_value(capabilities).expect(CHECKED));
    config.server_info = serde_json::from_value(identity.server_info.clone()).expect(CHECKED);
    config.instructions.clone_from(&identity.instructions);
    config
}

impl Connection {
    pub fn new(engine: Arc<Engine>, caller: Arc<Caller>) -> Self {
        Self {
            engine,
            caller,
            log_level: Mutex::default(),
            subscriptions: subscriptions::Session::default(),
            acknowledged: Mutex::default(),
        }
    }

    fn caller(&self, request: &Request) -> Arc<Caller> {
        http_extension::<Arc<Caller>>(request).unwrap_or(&self.caller).clone()
    }

    fn call(&self, request: Request) -> Arc<Call> {
        Arc::new(Call {
            state: self.engine.state.clone(),
            caller: self.caller(&request),
            request,
            updates: self.engine.updates.clone(),
            session_log_level: *lock(&self.log_level),
            dialogue: Mutex::default(),
            attachments: Mutex::default(),
        })
    }
}

/// The four list methods differ only in their types.
macro_rules! list {
    ($method:ident, $kind:ident, $result:ident, $entry:expr) => {
        async fn $method(
            &self,
            params: Option<PaginatedRequestParams>,
            request: Request,
        ) -> Result<$result, ErrorData> {
            let Engine { catalog, list_cache, options, .. } = &*self.engine;
            let cursor = params.and_then(|params| params.cursor);
            let (entries, next) =
                catalog.page(Kind::$kind, &self.caller(&request), cursor.as_deref(), options.page_size.get())?;
            let mut result = $result::with_all_items(entries.into_iter().map($entry).collect());
            result.next_cursor = next;
            (result.ttl_ms, result.cache_scope) = cache_hints(*list_cache, !catalog.scopes.is_empty());
            Ok(result)
        }
    };
}

// The futures are boxed because rmcp moves one that is as large as the largest of them several times a request.
impl ServerHandler for Connection {
    fn get_info(&self) -> ServerConfig {
        self.engine.config.clone()
    }

    list!(list_tools, Tool, ListToolsResult, |entry| entry.as_tool().clone());
    list!(list_resources, Resource, ListResourcesResult, Entry::typed);
    list!(list_resource_templates, Template, ListResourceTemplatesResult, Entry::typed);
    list!(list_prompts, Prompt, ListPromptsResult, Entry::typed);

    /// rmcp asks for this on every HTTP call, only to check `Mcp-Param-*` headers against the body.
    fn get_tool(&self, name: &str) -> Option<Tool> {
        let entry = &self.engine.catalog.get(Kind::Tool, name)?.entry;
        // A complaint about its headers would give a hidden tool away.
        (entry.mirrors_headers() && self.caller.has_all(&entry.declaration.policy.scopes))
            .then(|| entry.as_tool().clone())
    }

    async fn call_tool(&self, params: CallToolRequestParams, request: Request) -> Result<CallToolResponse, ErrorData> {
        let round = Round { answers: params.input_responses, state: params.request_state };
        let arguments = Value::Object(params.arguments.unwrap_or_default());
        match self.engine.call_tool(&self.call(request), &params.name, arguments, round).boxed().await {
            Err(error) if !matches!(*error.0, Failure::Protocol(_) | Failure::InputRequired(_)) => {
                Ok(CallToolResult::error(vec![ContentBlock::text(text_of(&error))]).into())
            }
            result => respond(result, CallToolResponse::InputRequired),
        }
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        request: Request,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let round = Round { answers: params.input_responses, state: params.request_state };
        let result = self.engine.read_resource(&self.call(request), &params.uri, round).boxed().await;
        respond(result, ReadResourceResponse::InputRequired)
    }

    async fn get_prompt(
        &self,
        params: GetPromptRequestParams,
        request: Request,
    ) -> Result<GetPromptResponse, ErrorData> {
        let round = Round { answers: params.input_responses, state: params.request_state };
        let arguments = Value::Object(params.arguments.unwrap_or_default());
        let result = self.engine.get_prompt(&self.call(request), &params.name, arguments, round).boxed().await;
        respond(result, GetPromptResponse::InputRequired)
    }

    async fn complete(&self, params: CompleteRequestParams, request: Request) -> Result<CompleteResult, ErrorData> {
        let (kind, key) = match &params.r#ref {
            Reference::Prompt(prompt) => (Kind::Prompt, &prompt.name),
            Reference::Resource(template) => (Kind::Template, &template.uri),
            _ => return Err(ErrorData::invalid_params("Unknown kind of reference", None)),
        };
        let others = params.context.and_then(|context| context.arguments).unwrap_or_default();
        let partial = Partial { argument: params.argument.name, value: params.argument.value, others };
        self.engine.complete(&self.call(request), kind, key, partial).boxed().await.map_err(protocol_error)
    }

    async fn set_level(&self, params: SetLevelRequestParams, _: Request) -> Result<(), ErrorData> {
        *lock(&self.log_level) = Some(params.level);
        Ok(())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = SubscriptionFilter::default();
        let permitted = |uris: &Vec<String>| subscriptions::permitted(&self.engine, &self.caller, uris);
        accepted.resource_subscriptions = requested.resource_subscriptions.as_ref().map(permitted);
        lock(&self.acknowledged).push_back(self.engine.updates.0.subscribe());
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let caller = self.caller(context.request_context());
        let updates = lock(&self.acknowledged).pop_front().unwrap_or_else(|| self.engine.updates.0.subscribe());
        subscriptions::listen(&self.engine, &caller, context, updates).await.map_err(protocol_error)
    }

    async fn subscribe(&self, params: SubscribeRequestParams, request: Request) -> Result<(), ErrorData> {
        let caller = self.caller(&request);
        subscriptions::check(&self.engine, &caller, &params.uri)
            .and_then(|()| self.subscriptions.subscribe(&self.engine, &caller, params.uri, request.peer))
            .map_err(protocol_error)
    }

    async fn unsubscribe(&self, params: UnsubscribeRequestParams, _: Request) -> Result<(), ErrorData> {
        self.subscriptions.unsubscribe(&params.uri);
        Ok(())
    }
}

fn respond<T, R: From<T>>(result: Result<T, HandlerError>, ask: fn(InputRequiredResult) -> R) -> Result<R, ErrorData> {
    match result.map_err(|error| *error.0) {
        Ok(result) => Ok(result.into()),
        Err(Failure::InputRequired(required)) => Ok(ask(required)),
        Err(failure) => Err(protocol_error(failure.into())),
    }
}

/// A handler's own message has passed its declaration's guards; the rest may quote the client.
fn text_of(error: &HandlerError) -> String {
    match &*error.0 {
        Failure::Message(text) => text.clone(),
        _ => visible(&error.to_string()).into_owned(),
    }
}

fn protocol_error(error: HandlerError) -> ErrorData {
    let text = text_of(&error);
    match *error.0 {
        Failure::Protocol(error) => ErrorData::new(error.code, text, error.data),
        Failure::Message(_) | Failure::NotFound | Failure::InvalidArguments(_) | Failure::Declined => {
            ErrorData::invalid_params(text, None)
        }
        Failure::RateLimited { retry_after, .. } => {
            ErrorData::internal_error(text, Some(json!({ "retryAfterMs": retry_after.as_millis() as u64 })))
        }
        _ => ErrorData::internal_error(text, None),
    }
}
