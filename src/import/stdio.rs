//! JSON-RPC with a child process.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::time::timeout;

use super::live::{MAX_MESSAGE_BYTES, answers};

const GRACE: Duration = Duration::from_secs(1);

pub struct Stdio {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Stdio {
    pub fn start(words: &[String]) -> Result<Self> {
        let (program, arguments) = words.split_first().context("give a command after `--`")?;
        let mut command = Command::new(program);
        command
            .args(arguments)
            .stdin(std::process::Stdio::piped())
            .stdout(std::process::Stdio::piped())
            .kill_on_drop(true);
        let mut child = command.spawn().with_context(|| format!("cannot start `{program}`"))?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).context("the child has no pipes")?;
        Ok(Self { child, input, output: BufReader::new(output) })
    }

    /// The answer to a request, or null for a notification.
    pub async fn send(&mut self, message: &Value) -> Result<Value> {
        self.write(message).await;
        if message.get("id").is_none() {
            return Ok(Value::Null);
        }
        // An older server may ignore `server/discover`. Its answer to a ping shows that it is up.
        let ping = json!({ "jsonrpc": "2.0", "id": "is-up", "method": "ping" });
        if message["method"] == "server/discover" {
            self.write(&ping).await;
        }
        let mut is_overdue = false;
        loop {
            let read = if is_overdue { timeout(GRACE, self.read()).await?? } else { self.read().await? };
            is_overdue |= read["id"] == ping["id"] && message["method"] == "server/discover";
            if answers(&read, message) {
                return Ok(read);
            }
            if read["method"] == "ping" {
                self.write(&json!({ "jsonrpc": "2.0", "id": read["id"], "result": {} })).await;
            }
        }
    }

    /// If the server has ended, the next read says so.
    async fn write(&mut self, message: &Value) {
        let _ = self.input.write_all(format!("{message}\n").as_bytes()).await;
    }

    /// The next line. Servers print banners on stdout, and those read as null.
    async fn read(&mut self) -> Result<Value> {
        let mut line = Vec::new();
        if (&mut self.output).take(MAX_MESSAGE_BYTES as u64).read_until(b'\n', &mut line).await? == 0 {
            bail!("the server ended before it answered ({})", self.child.wait().await?);
        }
        ensure!(line.len() < MAX_MESSAGE_BYTES, "the server sent a line of more than {} MiB", MAX_MESSAGE_BYTES >> 20);
        Ok(serde_json::from_slice(&line).unwrap_or_default())
    }

    /// Closes the server's input, which also ends a server behind a launcher such as `npx`.
    pub async fn close(mut self) {
        drop(self.input);
        let _ = timeout(GRACE, self.child.wait()).await;
    }
}
