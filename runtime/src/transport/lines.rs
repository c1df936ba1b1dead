//! JSON-RPC as lines on a pair of streams, for stdio and for the in-process client.

use std::collections::VecDeque;
use std::io::{self, Cursor};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use futures::stream::{BoxStream, StreamExt};
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, JsonRpcMessage, ServerJsonRpcMessage};
use rmcp::service::{RoleServer, ServerInitializeError};
use rmcp::transport::Transport;
use rmcp::{ErrorData, ServiceExt};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio_util::sync::CancellationToken;

use super::boxed::BoxedTransport;
use crate::api::error::BoxError;
use crate::protocol::{ConnectionService, decode, encode};
use crate::sync::lock;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
const READ_BUFFER_BYTES: usize = 64 * 1024;
/// How much of the end of an oversized line is searched for its id.
const TAIL_BYTES: usize = 256;

pub type Reader = Box<dyn AsyncRead + Send + Unpin>;
pub type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// Serves until the input ends and every answer is written, or until the output breaks.
pub async fn serve(
    service: ConnectionService,
    input: Reader,
    output: Writer,
    max_line_bytes: usize,
) -> Result<(), BoxError> {
    let output = Arc::new(Output {
        queue: Mutex::default(),
        writer: tokio::sync::Mutex::new((output, Cursor::default())),
        has_asked: AtomicBool::new(false),
        broken: CancellationToken::new(),
    });
    let input = Input { reader: BufReader::with_capacity(READ_BUFFER_BYTES, input), max_line_bytes };
    // rmcp drops a `receive` that is under way whenever something else happens. A stream keeps its place.
    let messages = futures::stream::unfold((input, output.clone()), async |(mut input, output)| {
        Some((input.next_message(&output).await?, (input, output)))
    });
    let lines = Lines { messages: messages.fuse().boxed(), output: output.clone() };
    let serving = async {
        match service.serve(BoxedTransport::new(lines)).await {
            Ok(running) => drop(running.waiting().await?),
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(error) => return Err(BoxError::from(error)),
        }
        // rmcp gives up on its writes soon after the input ends, but a slow reader is still owed them.
        Ok(output.flush().await?)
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
    async fn next_message(&mut self, output: &Arc<Output>) -> Option<ClientJsonRpcMessage> {
        loop {
            let line = self.read_piece().await?;
            let text = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii();
            let (error, salvaged) = if self.is_cut_short(&line) {
                let mut salvaged = decode::salvage(text);
                let tail = self.skip_rest_of_line(text).await;
                salvaged.id = salvaged.id.or_else(|| decode::id_at_end(&tail));
                let reason = format!("The message is larger than {} bytes", self.max_line_bytes);
                (ErrorData::invalid_request(reason, None), salvaged)
            } else if text.is_empty() {
                continue;
            } else {
                let error = match decode::message(text) {
                    Ok(message) => return Some(message),
                    Err(error) => error,
                };
                let salvaged = decode::salvage(text);
                if error.code == ErrorCode::INVALID_REQUEST && salvaged.has_method && !salvaged.has_id {
                    // A notification is never answered.
                    continue;
                }
                (error, salvaged)
            };
            if salvaged.is_response() && output.has_asked.load(Ordering::Relaxed) {
                // The server's own request, which this was to answer, must not be left waiting.
                return Some(JsonRpcMessage::error(error, salvaged.id));
            }
            // Reading goes on meanwhile, because a client may write all its requests before it reads.
            tokio::spawn(output.send(&JsonRpcMessage::error(error, salvaged.id)));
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

    /// Returns the last bytes of the line that began with `start`.
    async fn skip_rest_of_line(&mut self, start: &[u8]) -> Vec<u8> {
        let last = |bytes: &[u8]| bytes[bytes.len().saturating_sub(TAIL_BYTES)..].to_vec();
        let mut tail = last(start);
        while let Some(piece) = self.read_piece().await {
            tail = last(&[tail, last(&piece)].concat());
            if !self.is_cut_short(&piece) {
                break;
            }
        }
        tail
    }
}

/// Writes whole lines in order. rmcp drops a write that is under way when its call is cancelled, so what
/// is left to write is kept here, and the next write finishes it.
struct Output {
    queue: Mutex<VecDeque<Vec<u8>>>,
    /// The stream, and the line that is being written to it.
    writer: tokio::sync::Mutex<(Writer, Cursor<Vec<u8>>)>,
    /// Whether the server has ever sent a request, so that a line can be the client's answer.
    has_asked: AtomicBool,
    broken: CancellationToken,
}

impl Output {
    /// Queues `message` at once. The future completes when it has been written.
    fn send(self: &Arc<Self>, message: &ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + use<> {
        self.has_asked.fetch_or(matches!(message, JsonRpcMessage::Request(_)), Ordering::Relaxed);
        let (output, line) = (self.clone(), encode::message("", message, "\n"));
        lock(&self.queue).push_back(line);
        async move { output.flush().await.inspect_err(|_| output.broken.cancel()) }
    }

    async fn flush(&self) -> io::Result<()> {
        let (writer, line) = &mut *self.writer.lock().await;
        loop {
            writer.write_all_buf(line).await?;
            *line = Cursor::new(lock(&self.queue).pop_front().unwrap_or_default());
            if line.get_ref().is_empty() {
                return writer.flush().await;
            }
        }
    }
}

struct Lines {
    messages: BoxStream<'static, ClientJsonRpcMessage>,
    output: Arc<Output>,
}

impl Transport<RoleServer> for Lines {
    type Error = io::Error;

    fn send(&mut self, message: ServerJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(&message)
    }

    fn receive(&mut self) -> impl Future<Output = Option<ClientJsonRpcMessage>> + Send {
        self.messages.next()
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
