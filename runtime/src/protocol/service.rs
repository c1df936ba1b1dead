//! The entry to the protocol. Every request of every transport comes through [`ConnectionService::answer`].

use std::sync::Arc;

use rmcp::ErrorData;
use rmcp::model::{ClientNotification, ClientRequest, ServerConfig, ServerResult};
use rmcp::service::{NotificationContext, RequestContext, RoleServer, Service};

use super::connection::Connection;
use super::encode;
use super::methods::Methods;
use super::server::McpServer;
use crate::api::caller::Caller;
use crate::api::request::PeerFactory;

/// Serves one connection, or a single stateless request.
pub struct ConnectionService {
    server: Arc<McpServer>,
    /// Who opened the connection.
    caller: Arc<Caller>,
    connection: Arc<Connection>,
}

impl ConnectionService {
    pub fn new(server: Arc<McpServer>, caller: Arc<Caller>) -> Self {
        Self { server, caller, connection: Arc::default() }
    }

    /// Has rmcp dispatch `request` to the [`Methods`], and returns a result for [`encode::message`].
    pub async fn answer(
        &self,
        request: ClientRequest,
        context: RequestContext<RoleServer>,
        peer_factory: Option<PeerFactory>,
    ) -> Result<ServerResult, ErrorData> {
        // In an HTTP session each request brings its own token, which may be newer than the first.
        let caller = context.extensions.get::<Arc<Caller>>().unwrap_or(&self.caller).clone();
        let methods = Methods::new(self.server.clone(), self.connection.clone(), caller, peer_factory);
        let result = methods.handle_request(request, context).await?;
        match methods.into_raw_member() {
            Some(member) => encode::with_raw_member(result, &member),
            None => Ok(result),
        }
    }
}

impl Service<RoleServer> for ConnectionService {
    fn handle_request(
        &self,
        request: ClientRequest,
        context: RequestContext<RoleServer>,
    ) -> impl Future<Output = Result<ServerResult, ErrorData>> + Send + '_ {
        // rmcp moves this future several times, so a small one is quicker.
        Box::pin(self.answer(request, context, None))
    }

    /// rmcp acts on cancellations itself, and no other notification asks anything of this server.
    async fn handle_notification(
        &self,
        _: ClientNotification,
        _: NotificationContext<RoleServer>,
    ) -> Result<(), ErrorData> {
        Ok(())
    }

    fn get_info(&self) -> ServerConfig {
        self.server.config()
    }
}
