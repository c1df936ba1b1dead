//! JSON-RPC as lines on a pair of streams, for stdio and for the in-process client.

use std::io;
use std::sync::Arc;

use futures::future::BoxFuture;
use futures::stream::{BoxStream, StreamExt};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::{RoleServer, ServerInitializeError};
use rmcp::transport::Transport;
use rmcp::{ErrorData, ServiceExt};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use super::boxed::BoxedTransport;
use crate::api::error::BoxError;
use crate::protocol::{ConnectionService, decode, encode};

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const READ_BUFFER_BYTES: usize = 64 * 1024;

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// Serves until the input ends and every answer is written, or until the output breaks.
pub async fn serve(
    service: ConnectionService,
    input: Reader,
    output: Writer,
    max_line_bytes: usize,
) -> Result<(), BoxError> {
    let output = Arc::new(Output { writer: Mutex::new(output), broken: CancellationToken::new() });
    let input = Input { reader: BufReader::with_capacity(READ_BUFFER_BYTES, input), max_line_bytes };
    // rmcp drops a `receive` that is under way whenever something else happens. A stream keeps its place.
    let messages = futures::stream::unfold((input, output.clone()), async |(mut input, output)| {
        Some((input.next_message(&output).await?, (input, output)))
    });
    let lines = Lines { messages: messages.fuse().boxed(), output: output.clone() };
    let serving = async {
        match service.serve(BoxedTransport::new(lines)).await {
            Ok(running) => Ok(running.waiting().await.map(drop)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(BoxError::from(error)),
        }
    };
    let served = output.broken.run_until_cancelled(serving).await;
    served.unwrap_or_else(|| Err("cannot write to the client".into()))
}

struct Input {
    reader: BufReader<Reader>,
    max_line_bytes: usize,
}

impl Input {
    /// The next message, or `None` at the end. A line that holds no message is refused on the way.
    async fn next_message(&mut self, output: &Output) -> Option<ClientJsonRpcMessage> {
        loop {
            let line = self.read_piece().await?;
            let is_too_long = self.is_cut_short(&line);
            let text = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii();
            let error = if is_too_long {
                self.skip_rest_of_line().await;
                ErrorData::invalid_request(format!("The message is larger than {} bytes", self.max_line_bytes), None)
            } else if text.is_empty() {
                continue;
            } else {
                match decode::message(text) {
                    Ok(message) => return Some(message),
                    Err(error) => error,
                }
            };
            let salvaged = decode::salvage(text);
            if salvaged.is_response {
                // The server's own request, which this was to answer, must not be left waiting.
                return Some(JsonRpcMessage::error(error, salvaged.id));
            }
            output.write(encode::message("", &JsonRpcMessage::error(error, salvaged.id), "\n")).await.ok()?;
        }
    }

    /// Reads to the end of a line or to the limit, whichever comes first.
    async fn read_piece(&mut self) -> Option<Vec<u8>> {
        let mut piece = Vec::new();
        let read = (&mut self.reader).take(self.max_line_bytes as u64).read_until(b'\n', &mut piece).await;
        read.is_ok_and(|bytes| bytes > 0).then_some(piece)
    }

    fn is_cut_short(&self, piece: &[u8]) -> bool {
        piece.len() == self.max_line_bytes && !piece.ends_with(b"\n")
    }

    async fn skip_rest_of_line(&mut self) {
        while self.read_piece().await.is_some_and(|piece| self.is_cut_short(&piece)) {}
    }
}

struct Output {
    writer: Mutex<Writer>,
    broken: CancellationToken,
}

impl Output {
    async fn write(&self, line: Vec<u8>) -> io::Result<()> {
        let mut writer = self.writer.lock().await;
        let written = async {
            writer.write_all(&line).await?;
            writer.flush().await
        };
        written.await.inspect_err(|_| self.broken.cancel())
    }
}

struct Lines {
    messages: BoxStream<'static, ClientJsonRpcMessage>,
    output: Arc<Output>,
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (output, line) = (self.output.clone(), encode::message("", &message, "\n"));
        let write = async move { output.write(line).await };
        let write: BoxFuture<'static, _> = if let JsonRpcMessage::Notification(_) = message {
            // rmcp drops this future if the call is cancelled, and half a line would spoil the next one.
            let task = tokio::spawn(write);
            Box::pin(async move { task.await? })
        } else {
            Box::pin(write)
        };
        write
    }

    fn receive(&mut self) -> impl Future<Output = Option<ClientJsonRpcMessage>> + Send {
        self.messages.next()
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
