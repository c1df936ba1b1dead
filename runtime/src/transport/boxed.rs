//! One type for every transport.
//!
//! rmcp's service loop is large and generic over its transport. With one type it is compiled once.

use std::io;

use futures::FutureExt;
use futures::future::BoxFuture;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::RoleServer;
use rmcp::transport::Transport;

pub struct BoxedTransport(Box<dyn DynTransport>);

impl BoxedTransport {
    pub fn new(transport: impl Transport<RoleServer> + 'static) -> Self {
        Self(Box::new(transport))
    }
}

trait DynTransport: Send {
    fn send(&mut self, message: ServerJsonRpcMessage) -> BoxFuture<'static, io::Result<()>>;
    fn receive(&mut self) -> BoxFuture<'_, Option<ClientJsonRpcMessage>>;
    fn close(&mut self) -> BoxFuture<'_, io::Result<()>>;
}

impl<T: Transport<RoleServer> + 'static> DynTransport for T {
    fn send(&mut self, message: ServerJsonRpcMessage) -> BoxFuture<'static, io::Result<()>> {
        Transport::send(self, message).map(|sent| sent.map_err(io::Error::other)).boxed()
    }

    fn receive(&mut self) -> BoxFuture<'_, Option<ClientJsonRpcMessage>> {
        Transport::receive(self).boxed()
    }

    fn close(&mut self) -> BoxFuture<'_, io::Result<()>> {
        Transport::close(self).map(|closed| closed.map_err(io::Error::other)).boxed()
    }
}

impl Transport<RoleServer> for BoxedTransport {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.0.send(message)
    }

    fn receive(&mut self) -> impl Future<Output = Option<ClientJsonRpcMessage>> + Send {
        self.0.receive()
    }

    fn close(&mut self) -> impl Future<Output = io::Result<()>> + Send {
        self.0.close()
    }
}
