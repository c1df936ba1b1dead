//! A transport for rmcp's client to a child process.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::service::RoleClient;
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::Mutex;
use tokio::time::timeout;

use super::replies::{MAX_MESSAGE_BYTES, Replies};

/// How long a server that is up has to answer `server/discover`, and how long it has to exit.
const GRACE: Duration = Duration::from_secs(1);
/// An older server may ignore `server/discover`. Its answer to a ping with this id shows that it is up.
const PING_ID: &str = "is-up";

pub struct ChildProcess {
    child: Child,
    input: Arc<Mutex<Option<ChildStdin>>>,
    output: BufReader<ChildStdout>,
    /// It is kept here because rmcp may drop a read that is under way.
    line: Vec<u8>,
    is_up: bool,
    replies: Arc<Replies>,
}

impl ChildProcess {
    pub fn start(words: &[String], replies: Arc<Replies>) -> Result<Self> {
        let (program, arguments) = words.split_first().context("give a command after `--`")?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        let mut child = command.spawn().with_context(|| format!("cannot start `{program}`"))?;
        let (input, output) = (child.stdin.take(), child.stdout.take().context("the child has no pipes")?);
        let (input, output) = (Arc::new(Mutex::new(input)), BufReader::new(output));
        Ok(Self { child, input, output, line: Vec::new(), is_up: false, replies })
    }

    fn is_discovering(&self) -> bool {
        self.replies.state().awaited.as_ref().is_some_and(|(_, method)| method == "server/discover")
    }

    /// The next line. Servers print banners on stdout, and those read as null.
    async fn read_line(&mut self) -> Option<Value> {
        let room = (MAX_MESSAGE_BYTES - self.line.len()) as u64;
        let read = (&mut self.output).take(room).read_until(b'\n', &mut self.line).await;
        let failure = match read {
            _ if self.line.len() >= MAX_MESSAGE_BYTES => {
                format!("the server sent a line of more than {} MiB", MAX_MESSAGE_BYTES >> 20)
            }
            Ok(1..) => return Some(serde_json::from_slice(&std::mem::take(&mut self.line)).unwrap_or_default()),
            _ => format!("the server ended before it answered ({})", self.child.wait().await.ok()?),
        };
        self.replies.state().failure = Some(failure);
        None
    }
}

impl Transport<RoleClient> for ChildProcess {
    type Error = io::Error;

    fn send(&mut self, message: ClientJsonRpcMessage) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.replies.note_sent(&message);
        let ping = self.is_discovering().then(|| json!({ "jsonrpc": "2.0", "id": PING_ID, "method": "ping" }));
        let lines: String = std::iter::once(json!(message)).chain(ping).map(|line| format!("{line}\n")).collect();
        let input = self.input.clone();
        async move {
            if let Some(input) = &mut *input.lock().await {
                // If the server has ended, the next read says so.
                let _ = input.write_all(lines.as_bytes()).await;
            }
            Ok(())
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let message = if self.is_up && self.is_discovering() {
                let ignored = json!({ "error": { "code": ErrorCode::METHOD_NOT_FOUND, "message": "no answer" } });
                timeout(GRACE, self.read_line()).await.unwrap_or(Some(ignored))?
            } else {
                self.read_line().await?
            };
            self.is_up |= message["id"] == PING_ID;
            if let Some(message) = self.replies.read(message) {
                return Some(message);
            }
        }
    }

    /// Closes the server's input, which also ends a server behind a launcher such as `npx`.
    async fn close(&mut self) -> io::Result<()> {
        self.input.lock().await.take();
        let _ = timeout(GRACE, self.child.wait()).await;
        Ok(())
    }
}
