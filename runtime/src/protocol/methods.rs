//! MCP's methods, as rmcp dispatches them.
#![expect(deprecated, reason = "older clients still use logging/setLevel and resources/subscribe")]

use std::sync::{Arc, Mutex, OnceLock};

use rmcp::model::*;
use rmcp::service::{RoleServer, SubscriptionContext};
use rmcp::{ErrorData, ServerHandler};
use serde_json::{Value, json};
use tokio::sync::broadcast::Receiver;

use super::connection::Connection;
use super::encode::RawMember;
use super::server::McpServer;
use super::{lists, results, subscriptions};
use crate::api::caller::Caller;
use crate::api::completion::Partial;
use crate::api::context::Call;
use crate::api::request::{self, PeerFactory};
use crate::api::updates::Update;
use crate::catalog::Kind;
use crate::pipeline::{Round, Target};
use crate::sync::lock;

type Context = rmcp::service::RequestContext<RoleServer>;
type Response<T> = Result<T, ErrorData>;

/// Handles one request.
pub struct Methods {
    server: Arc<McpServer>,
    connection: Arc<Connection>,
    caller: Arc<Caller>,
    peer_factory: Option<PeerFactory>,
    /// The part of the result that is JSON text already.
    raw_member: OnceLock<RawMember>,
    /// Opened before rmcp acknowledges a subscription, so that no update falls in between.
    updates: Mutex<Option<Receiver<Update>>>,
}

impl Methods {
    pub fn new(
        server: Arc<McpServer>,
        connection: Arc<Connection>,
        caller: Arc<Caller>,
        peer_factory: Option<PeerFactory>,
    ) -> Self {
        Self { server, connection, caller, peer_factory, raw_member: OnceLock::new(), updates: Mutex::default() }
    }

    pub(super) fn into_raw_member(self) -> Option<RawMember> {
        self.raw_member.into_inner()
    }

    fn new_call(&self, context: Context) -> Arc<Call> {
        Arc::new(Call {
            state: self.server.state.clone(),
            caller: self.caller.clone(),
            request: request::Request::new(context, self.peer_factory.clone()),
            updates: self.server.updates.clone(),
            session_log_level: *lock(&self.connection.log_level),
            answers: Mutex::default(),
            attachments: Mutex::default(),
        })
    }
}

/// The four list methods differ only in their types.
macro_rules! list {
    ($method:ident, $kind:expr, $result:ident) => {
        async fn $method(&self, params: Option<PaginatedRequestParams>, context: Context) -> Response<$result> {
            let cursor = params.and_then(|params| params.cursor);
            let page = lists::page(&self.server, &self.caller, $kind, cursor.as_deref(), request::is_legacy(&context))?;
            self.raw_member.get_or_init(|| RawMember::Entries($kind, page.entries));
            let mut result = $result::with_all_items(Vec::new());
            result.next_cursor = page.next_cursor;
            let depends_on_caller = !self.server.pipeline.catalog.scopes.is_empty();
            (result.ttl_ms, result.cache_scope) = results::cache_hints(self.server.identity.cache, depends_on_caller);
            Ok(result)
        }
    };
}

impl ServerHandler for Methods {
    fn get_info(&self) -> ServerConfig {
        self.server.config()
    }

    list!(list_tools, Kind::Tool, ListToolsResult);
    list!(list_resources, Kind::Resource, ListResourcesResult);
    list!(list_resource_templates, Kind::Template, ListResourceTemplatesResult);
    list!(list_prompts, Kind::Prompt, ListPromptsResult);

    async fn call_tool(&self, params: CallToolRequestParams, context: Context) -> Response<CallToolResponse> {
        let call = self.new_call(context);
        let target = Target::Tool { name: &params.name, arguments: params.arguments.unwrap_or_default().into() };
        let round = Round { answers: params.input_responses, request_state: params.request_state };
        let answer = self.server.pipeline.run(&call, target, round).await;
        let result = answer.and_then(results::tool).map(|(result, structured)| {
            // Before 2026-07-28, structured content had to be an object. The text block still holds it.
            if let Some(json) = structured.filter(|json| !call.request.is_legacy || json.is_object()) {
                self.raw_member.get_or_init(|| RawMember::StructuredContent(json));
            }
            result
        });
        results::response(result.or_else(results::tool_error), CallToolResponse::InputRequired)
    }

    async fn read_resource(
        &self,
        params: ReadResourceRequestParams,
        context: Context,
    ) -> Response<ReadResourceResponse> {
        let round = Round { answers: params.input_responses, request_state: params.request_state };
        let answer =
            self.server.pipeline.run(&self.new_call(context), Target::Resource { uri: &params.uri }, round).await;
        let result = answer.and_then(|answer| results::resource(answer, &params.uri));
        results::response(result, ReadResourceResponse::InputRequired)
    }

    async fn get_prompt(&self, params: GetPromptRequestParams, context: Context) -> Response<GetPromptResponse> {
        let target = Target::Prompt { name: &params.name, arguments: params.arguments.unwrap_or_default().into() };
        let round = Round { answers: params.input_responses, request_state: params.request_state };
        let answer = self.server.pipeline.run(&self.new_call(context), target, round).await;
        results::response(answer.and_then(results::prompt), GetPromptResponse::InputRequired)
    }

    async fn complete(&self, params: CompleteRequestParams, context: Context) -> Response<CompleteResult> {
        let (kind, key) = match &params.r#ref {
            Reference::Prompt(prompt) => (Kind::Prompt, &prompt.name),
            Reference::Resource(template) => (Kind::Template, &template.uri),
            _ => return Err(ErrorData::invalid_params("Unknown kind of reference", None)),
        };
        let others = params.context.and_then(|context| context.arguments).unwrap_or_default();
        let partial = Partial { argument: params.argument.name, value: params.argument.value, others };
        let target = Target::Completion { kind, key, partial };
        let answer = self.server.pipeline.run(&self.new_call(context), target, Round::default()).await;
        answer.and_then(results::completion).map_err(results::protocol_error)
    }

    async fn set_level(&self, params: SetLevelRequestParams, _: Context) -> Response<()> {
        *lock(&self.connection.log_level) = Some(params.level);
        Ok(())
    }

    fn accepted_subscription_filter(&self, requested: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        let mut accepted = SubscriptionFilter::default();
        let permitted = |uris: &Vec<String>| subscriptions::permitted(&self.server, &self.caller, uris);
        accepted.resource_subscriptions = requested.resource_subscriptions.as_ref().map(permitted);
        *lock(&self.updates) = Some(self.server.updates.0.subscribe());
        Some(accepted)
    }

    async fn listen(&self, context: SubscriptionContext) -> Response<()> {
        let updates = lock(&self.updates).take().unwrap_or_else(|| self.server.updates.0.subscribe());
        let listening = subscriptions::listen(&self.server, &self.caller, context, updates);
        Box::pin(listening).await.map_err(results::protocol_error)
    }

    async fn subscribe(&self, params: SubscribeRequestParams, context: Context) -> Response<()> {
        let subscribed = self.connection.subscriptions.add(&self.server, &self.caller, params.uri, context.peer);
        subscribed.map_err(results::protocol_error)
    }

    async fn unsubscribe(&self, params: UnsubscribeRequestParams, _: Context) -> Response<()> {
        self.connection.subscriptions.remove(&params.uri);
        Ok(())
    }

    /// A request also arrives here when its method is known but its parameters do not fit.
    async fn on_custom_request(&self, request: CustomRequest, _: Context) -> Response<CustomResult> {
        if request.method != CallToolRequestMethod::VALUE {
            return Err(ErrorData::new(ErrorCode::METHOD_NOT_FOUND, request.method, None));
        }
        let params = request.params.unwrap_or(Value::Null).to_string();
        let cause = serde_json::from_str::<CallToolRequestParams>(&params).err();
        let detail = cause.map(|cause| json!({ "detail": cause.to_string() }));
        Err(ErrorData::invalid_params("invalid parameters for tools/call", detail))
    }
}
