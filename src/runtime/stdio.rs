//! The stdio transport.

use std::fs::File;
use std::sync::Arc;

use filedescriptor::{FileDescriptor, StdioDescriptor};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::runtime::caller::Caller;
use crate::runtime::engine::Engine;
use crate::runtime::error::BoxError;
use crate::runtime::protocol::Connection;

const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// Takes stdout for the protocol. Whatever handlers or their child processes print goes to stderr.
pub fn take_stdout() -> Result<File, BoxError> {
    Ok(FileDescriptor::redirect_stdio(&std::io::stderr(), StdioDescriptor::Stdout)?.as_file()?)
}

/// Takes stdin for the protocol, so that a child process cannot swallow requests.
pub fn take_stdin() -> Result<File, BoxError> {
    Ok(FileDescriptor::redirect_stdio(&File::open(NULL_DEVICE)?, StdioDescriptor::Stdin)?.as_file()?)
}

pub async fn serve(engine: Arc<Engine>, input: File, output: File) -> Result<(), BoxError> {
    let caller = engine.options.local_caller();
    serve_lines(engine, caller, reader(input)?, writer(output)?).await
}

pub async fn serve_lines(
    engine: Arc<Engine>,
    caller: Caller,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result<(), BoxError> {
    // Boxed, so that rmcp's loop is compiled once for every kind of stream.
    let streams: (Reader, Writer) = (Box::new(input), Box::new(output));
    let transport =
        AsyncRwTransport::new(streams.0, streams.1).with_max_line_length(engine.options.max_request_bytes.get());
    match Connection::new(engine, Arc::new(caller)).serve(transport).await {
        Ok(running) => Ok(running.waiting().await.map(drop)?),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(error.into()),
    }
}

type Reader = Box<dyn AsyncRead + Send + Unpin>;
type Writer = Box<dyn AsyncWrite + Send + Unpin>;

/// Hosts connect through pipes or sockets. Those can be polled, which spares two thread switches a message.
macro_rules! stream {
    ($name:ident -> $stream:ty, $pipe:ident) => {
        fn $name(file: File) -> std::io::Result<$stream> {
            #[cfg(unix)]
            {
                use std::os::unix::fs::FileTypeExt;
                let kind = file.metadata()?.file_type();
                if kind.is_fifo() {
                    return Ok(Box::new(tokio::net::unix::pipe::$pipe::from_file(file)?));
                }
                if kind.is_socket() {
                    let socket = std::os::unix::net::UnixStream::from(std::os::fd::OwnedFd::from(file));
                    socket.set_nonblocking(true)?;
                    return Ok(Box::new(tokio::net::UnixStream::from_std(socket)?));
                }
            }
            Ok(Box::new(tokio::fs::File::from_std(file)))
        }
    };
}

stream!(reader -> Reader, Receiver);
stream!(writer -> Writer, Sender);
