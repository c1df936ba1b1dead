//! JSON-RPC as lines on a pair of streams. rmcp reads them; writing goes through one queue.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use rmcp::ServiceExt;
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, JsonRpcResponse, ServerJsonRpcMessage, ServerResult};
use rmcp::service::{RoleServer, ServerInitializeError};
use rmcp::transport::Transport;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

use crate::runtime::caller::Caller;
use crate::runtime::engine::Engine;
use crate::runtime::error::BoxError;
use crate::runtime::protocol::Connection;
use crate::runtime::splice;

const LINES_A_WRITE: usize = 64;

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// Serves until the input ends and every answer is written.
pub async fn serve(engine: Arc<Engine>, caller: Caller, input: Reader, mut output: Writer) -> Result<(), BoxError> {
    let (queue, mut queued) = unbounded_channel::<Vec<u8>>();
    let limit = engine.options.max_request_bytes.get();
    let reading = AsyncRwTransport::new(input, Queue(queue.clone())).with_max_line_length(limit);
    let serving = async {
        match Connection::new(engine, Arc::new(caller)).serve(Lines { reading, queue: Queue(queue) }).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(BoxError::from(error)),
        }
    };
    let writing = async {
        let mut lines = Vec::new();
        while queued.recv_many(&mut lines, LINES_A_WRITE).await > 0 {
            output.write_all(&lines.concat()).await?;
            output.flush().await?;
            lines.clear();
        }
        Ok(())
    };
    tokio::try_join!(serving, writing).map(drop)
}

struct Lines {
    reading: AsyncRwTransport<RoleServer, Reader, Queue>,
    queue: Queue,
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(line(&message).and_then(|line| self.queue.push(line)))
    }

    fn receive(&mut self) -> impl Future<Output = Option<ClientJsonRpcMessage>> + Send {
        self.reading.receive()
    }

    fn close(&mut self) -> impl Future<Output = io::Result<()>> + Send {
        self.reading.close()
    }
}

fn line(message: &ServerJsonRpcMessage) -> io::Result<Vec<u8>> {
    let pending = match message {
        JsonRpcMessage::Response(JsonRpcResponse { result: ServerResult::CallToolResult(result), .. }) => {
            splice::pending(result)
        }
        _ => None,
    };
    let mut line = Vec::with_capacity(256 + pending.map_or(0, |json| 2 * json.len()));
    serde_json::to_writer(&mut line, message)?;
    line.push(b'\n');
    Ok(pending.and_then(|json| splice::fill(&line, json)).unwrap_or(line))
}

/// Takes whole lines. rmcp's reader writes here when it refuses a line.
struct Queue(UnboundedSender<Vec<u8>>);

impl Queue {
    fn push(&self, line: Vec<u8>) -> io::Result<()> {
        self.0.send(line).map_err(|_| io::ErrorKind::BrokenPipe.into())
    }
}

impl AsyncWrite for Queue {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, line: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(self.push(line.to_vec()).map(|()| line.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
