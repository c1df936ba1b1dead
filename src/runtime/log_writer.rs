//! Writes the log from a thread of its own, so that no call waits for whoever reads stderr.

use std::io::Write;
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

use crate::runtime::context::lock;

/// After a write, lines gather for this long. A busy server then makes one write for many calls.
const PAUSE: Duration = Duration::from_millis(10);
/// Past this much unwritten log, lines are dropped and counted.
const MAX_BACKLOG_BYTES: usize = 4 << 20;
const EXIT_PATIENCE: Duration = Duration::from_secs(1);

static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog { bytes: Vec::new(), dropped: 0, writing: false });
static CHANGED: Condvar = Condvar::new();

struct Backlog {
    bytes: Vec<u8>,
    dropped: u64,
    writing: bool,
}

/// Each write is one whole line.
pub struct LogWriter;

impl Write for LogWriter {
    fn write(&mut self, line: &[u8]) -> std::io::Result<usize> {
        let mut backlog = lock(&BACKLOG);
        if backlog.bytes.is_empty() {
            CHANGED.notify_all();
        }
        if backlog.bytes.len() < MAX_BACKLOG_BYTES {
            backlog.bytes.extend(line);
        } else {
            backlog.dropped += 1;
        }
        Ok(line.len())
    }

    /// Waits, but not for ever, until the log is written.
    fn flush(&mut self) -> std::io::Result<()> {
        drop(
            CHANGED.wait_timeout_while(lock(&BACKLOG), EXIT_PATIENCE, |backlog| {
                backlog.writing || !backlog.bytes.is_empty()
            }),
        );
        Ok(())
    }
}

pub fn start() -> std::io::Result<()> {
    std::thread::Builder::new().name("mcp-log".into()).spawn(|| {
        loop {
            let mut backlog = CHANGED
                .wait_while(lock(&BACKLOG), |backlog| backlog.bytes.is_empty())
                .unwrap_or_else(PoisonError::into_inner);
            let (bytes, dropped) = (std::mem::take(&mut backlog.bytes), std::mem::take(&mut backlog.dropped));
            backlog.writing = true;
            drop(backlog);
            // There is nowhere to report that stderr is closed.
            let _ = std::io::stderr().write_all(&bytes);
            if dropped > 0 {
                tracing::warn!(dropped, "log lines were dropped, because stderr was not read");
            }
            lock(&BACKLOG).writing = false;
            CHANGED.notify_all();
            std::thread::sleep(PAUSE);
        }
    })?;
    Ok(())
}
