//! What a handler knows about its call, and can do during it.
#![expect(deprecated, reason = "MCP deprecates log notifications, but clients still ask for them")]

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rmcp::model::{ClientCapabilities, LoggingLevel, LoggingMessageNotificationParam, ProgressNotificationParam};
use rmcp::service::{RequestContext, RoleServer};

use crate::runtime::ask::Dialogue;
use crate::runtime::caller::Caller;
use crate::runtime::content::Content;
use crate::runtime::error::HandlerError;
use crate::runtime::sanitize::visible;
use crate::runtime::updates::Updates;

pub(crate) type AnyState = Arc<dyn Any + Send + Sync>;

/// Locks `mutex`. Nothing here leaves data half-changed, so poisoning means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What the HTTP layer attached to a request.
pub(crate) fn http_extension<T: Send + Sync + 'static>(request: &RequestContext<RoleServer>) -> Option<&T> {
    request.extensions.get::<axum::http::request::Parts>()?.extensions.get()
}

/// A handler's first parameter: the server's state, and through `Deref` the [`Call`].
pub struct Context<S> {
    pub state: Arc<S>,
    call: Arc<Call>,
}

impl<S: Send + Sync + 'static> Context<S> {
    pub(crate) fn new(call: Arc<Call>) -> Result<Self, HandlerError> {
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

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LogLevel {
    Debug,
    Info,
    Warning,
    Error,
}

/// One request in progress.
pub struct Call {
    pub(crate) state: AnyState,
    pub(crate) caller: Arc<Caller>,
    pub(crate) request: RequestContext<RoleServer>,
    pub(crate) updates: Updates,
    /// The level that an older client set for its whole session.
    pub(crate) session_log_level: Option<LoggingLevel>,
    pub(crate) dialogue: Mutex<Dialogue>,
    pub(crate) attachments: Mutex<Vec<Content>>,
}

impl Call {
    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// Reports progress, if the client asked for that. `done` must grow from one report to the next.
    pub async fn progress(&self, done: f64, total: Option<f64>, message: Option<&str>) {
        let Some(token) = self.request.meta.get_progress_token() else { return };
        let mut report = ProgressNotificationParam::new(token, done);
        report.total = total;
        report.message = message.map(|message| visible(message).into_owned());
        // A client that has gone needs no report.
        let _ = self.request.peer.notify_progress(report).await;
    }

    /// Sends the client a log message, if it asked for this level. The server's own log is `tracing`.
    pub async fn log(&self, level: LogLevel, message: &str) {
        let level = match level {
            LogLevel::Debug => LoggingLevel::Debug,
            LogLevel::Info => LoggingLevel::Info,
            LogLevel::Warning => LoggingLevel::Warning,
            LogLevel::Error => LoggingLevel::Error,
        };
        let wanted = self.request.meta.log_level().or(self.session_log_level);
        if wanted.is_some_and(|least| level as u8 >= least as u8) {
            let message = LoggingMessageNotificationParam::new(level, visible(message).into());
            let _ = self.request.peer.notify_logging_message(message).await;
        }
    }

    /// Whether the call was cancelled or timed out. The handler is dropped at its next `.await`
    /// anyway; this is for loops that block.
    pub fn is_cancelled(&self) -> bool {
        self.request.ct.is_cancelled()
    }

    /// Completes when the call is over, for work that the handler has spawned.
    pub async fn cancelled(&self) {
        self.request.ct.cancelled().await;
    }

    /// Notifies everyone who subscribed to the resource at `uri`.
    pub fn resource_changed(&self, uri: &str) {
        self.updates.resource_changed(uri);
    }

    /// Adds content, such as an image, to this tool's result.
    pub fn attach(&self, content: impl Into<Content>) {
        lock(&self.attachments).push(content.into());
    }

    pub fn client_capabilities(&self) -> ClientCapabilities {
        self.request.client_capabilities().unwrap_or_default()
    }

    /// rmcp's own context, for anything else.
    pub fn rmcp(&self) -> &RequestContext<RoleServer> {
        &self.request
    }

    /// Whether the client speaks a revision before 2026-07-28.
    pub(crate) fn is_legacy(&self) -> bool {
        self.request.protocol_version().is_none_or(|version| version.has_initialize())
    }
}
