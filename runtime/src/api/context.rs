//! What a handler knows about its call, and can do during it.
#![expect(deprecated, reason = "MCP deprecates log notifications, but clients still ask for them")]

use std::any::Any;
use std::sync::{Arc, Mutex};

use rmcp::model::{ClientCapabilities, LoggingLevel, LoggingMessageNotificationParam, ProgressNotificationParam};
use rmcp::service::{RequestContext, RoleServer};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::caller::Caller;
use super::content::Content;
use super::error::{HandlerError, Outcome};
use super::question::{Answers, Question};
use super::request::Request;
use super::updates::Updates;
use crate::sync::lock;
use crate::text::sanitize::escape_hidden;

/// A server's `State`, with its type erased.
pub(crate) type AnyState = Arc<dyn Any + Send + Sync>;

/// A handler's first parameter: the server's state, and through `Deref` the [`Call`].
///
/// ```
/// # use mcpgen_runtime::Context;
/// struct State {
///     files: Vec<String>,
/// }
///
/// async fn index_files(cx: Context<State>) {
///     let total = cx.state.files.len() as f64;
///     for (file, done) in cx.state.files.iter().zip(1..) {
///         cx.progress(f64::from(done), Some(total), Some(file)).await;
///     }
///     cx.resource_changed("index://status");
/// }
/// ```
pub struct Context<S> {
    /// What `State::start` returned. All calls share it.
    pub state: Arc<S>,
    call: Arc<Call>,
}

impl<S: Send + Sync + 'static> Context<S> {
    pub(crate) fn new(call: Arc<Call>) -> Outcome<Self> {
        let state = call.state.clone().downcast().map_err(|_| "this server was started without its state")?;
        Ok(Self { state, call })
    }
}

impl<S> Clone for Context<S> {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), call: self.call.clone() }
    }
}

impl<S> std::ops::Deref for Context<S> {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.call
    }
}

/// The level of a message for [`Call::log`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LogLevel {
    /// Detail that helps to find a fault.
    Debug,
    /// An ordinary event.
    Info,
    /// Something that may need attention.
    Warning,
    /// Something that failed.
    Error,
}

/// One call in progress. A handler reaches it through its [`Context`].
pub struct Call {
    pub(crate) state: AnyState,
    pub(crate) caller: Arc<Caller>,
    pub(crate) request: Request,
    pub(crate) updates: Updates,
    /// The level that an older client set for its whole session.
    pub(crate) session_log_level: Option<LoggingLevel>,
    pub(crate) answers: Mutex<Answers>,
    pub(crate) attachments: Mutex<Vec<Content>>,
}

impl Call {
    /// Who is calling.
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Reports progress, if the client asked for that. `done` must grow from one report to the next.
    pub async fn progress(&self, done: f64, total: Option<f64>, message: Option<&str>) {
        let Some(token) = self.request.context.meta.get_progress_token() else { return };
        let mut report = ProgressNotificationParam::new(token, done);
        report.total = total;
        report.message = message.map(|message| escape_hidden(message).into_owned());
        // Sending fails only if the client has gone, and then it needs no report.
        let _ = self.rmcp().peer.notify_progress(report).await;
    }

    /// Sends the client a log message, if it asked for this level. The server's own log is `tracing`.
    pub async fn log(&self, level: LogLevel, message: &str) {
        let level = match level {
            LogLevel::Debug => LoggingLevel::Debug,
            LogLevel::Info => LoggingLevel::Info,
            LogLevel::Warning => LoggingLevel::Warning,
            LogLevel::Error => LoggingLevel::Error,
        };
        let wanted = self.request.context.meta.log_level().or(self.session_log_level);
        if wanted.is_some_and(|least| level as u8 >= least as u8) {
            let message = LoggingMessageNotificationParam::new(level, escape_hidden(message).into());
            let _ = self.rmcp().peer.notify_logging_message(message).await;
        }
    }

    /// Whether the call was cancelled or timed out. The handler is dropped at its next `.await`
    /// anyway; this is for loops that block.
    pub fn is_cancelled(&self) -> bool {
        self.request.context.ct.is_cancelled()
    }

    /// Completes when the call is over, for work that the handler has spawned.
    pub async fn cancelled(&self) {
        self.request.context.ct.cancelled().await;
    }

    /// Notifies everyone who subscribed to the resource at `uri`.
    pub fn resource_changed(&self, uri: &str) {
        self.updates.resource_changed(uri);
    }

    /// Adds content, such as an image, to this tool's result.
    pub fn attach(&self, content: impl Into<Content>) {
        lock(&self.attachments).push(content.into());
    }

    /// Asks the person to fill in a form, and returns `None` if they decline.
    ///
    /// A question that has no answer yet ends the handler through `?`. The handler runs again from
    /// its start once the answer arrives, so ask before any side effect. `key` tells this question
    /// from the handler's others.
    ///
    /// ```
    /// # use mcpgen_runtime::{Context, ToolError, json, serde_json::Value};
    /// fn owner(cx: &Context<()>) -> Result<Value, ToolError> {
    ///     let form = json!({ "type": "object", "properties": { "team": { "type": "string" } } });
    ///     let answer = cx.ask("team", "Which team owns this?", form)?;
    ///     answer.ok_or_else(|| ToolError::message("The person declined."))
    /// }
    /// ```
    pub fn ask<T: DeserializeOwned>(&self, key: &str, message: &str, schema: Value) -> Result<Option<T>, HandlerError> {
        let [mut answer] = self.ask_all([(key, Question::form(message, schema))])?;
        if answer["action"] != "accept" {
            return Ok(None);
        }
        Ok(Some(serde_json::from_value(answer["content"].take())?))
    }

    /// Asks several questions in one round, and returns the client's results as MCP defines them.
    pub fn ask_all<const N: usize>(&self, questions: [(&str, Question); N]) -> Result<[Value; N], HandlerError> {
        let mut answers = lock(&self.answers);
        answers.require(&questions, &self.request)?;
        Ok(questions.map(|(key, _)| answers.accepted[key].clone()))
    }

    /// Whether the client has said that it can answer `question`.
    pub fn can_ask(&self, question: &Question) -> bool {
        question.is_supported_by(self.client_capabilities())
    }

    /// What the client has said that it supports.
    pub fn client_capabilities(&self) -> ClientCapabilities {
        self.request.context.client_capabilities().unwrap_or_default()
    }

    /// rmcp's own context, for anything else.
    pub fn rmcp(&self) -> &RequestContext<RoleServer> {
        self.request.connected()
    }
}
