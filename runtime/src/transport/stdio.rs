//! The stdio transport.

use std::fs::File;

use filedescriptor::{FileDescriptor, StdioDescriptor};

use super::lines::{self, Reader, Writer};
use crate::api::error::BoxError;
use crate::protocol::ConnectionService;

const NULL_DEVICE: &str = if cfg!(windows) { "NUL" } else { "/dev/null" };

/// Takes stdout for the protocol. Whatever handlers or their child processes print goes to stderr.
pub fn take_stdout() -> Result<File, BoxError> {
    Ok(FileDescriptor::redirect_stdio(&std::io::stderr(), StdioDescriptor::Stdout)?.as_file()?)
}

/// Takes stdin for the protocol, so that a child process cannot swallow requests.
pub fn take_stdin() -> Result<File, BoxError> {
    Ok(FileDescriptor::redirect_stdio(&File::open(NULL_DEVICE)?, StdioDescriptor::Stdin)?.as_file()?)
}

pub async fn serve(
    service: ConnectionService,
    input: File,
    output: File,
    max_line_bytes: usize,
) -> Result<(), BoxError> {
    lines::serve(service, reader(input)?, writer(output)?, max_line_bytes).await
}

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
