//! The server's log, on stderr. A thread of its own writes it, so that no call waits for its reader.

use std::io::{self, BufWriter, Stderr, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::options::{LogFormat, Options};

/// Past this much unwritten log, lines are dropped and counted. tracing-appender counts only lines.
const MAX_BACKLOG_BYTES: usize = 4 << 20;
/// A shorter line counts as this long, so that the limit in bytes is reached before the queue is full.
const MIN_LINE_BYTES: usize = 512;
/// A busy server's lines gather for this long, so that one write serves many calls.
const BATCH_INTERVAL: Duration = Duration::from_millis(10);
/// How long an exiting server waits for someone to read the rest of its log.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

static BACKLOG_BYTES: AtomicUsize = AtomicUsize::new(0);
static DROPPED_LINES: AtomicUsize = AtomicUsize::new(0);

/// Writes the rest of the log when it is dropped.
pub struct Log(Option<WorkerGuard>);

/// Starts logging, unless the program has set up `tracing` itself.
pub fn start(options: &Options) -> Log {
    let stderr = BatchedStderr { buffer: BufWriter::with_capacity(64 * 1024, io::stderr()), last_flush: None };
    let builder = NonBlockingBuilder::default().buffered_lines_limit(MAX_BACKLOG_BYTES / MIN_LINE_BYTES);
    let (queue, guard) = builder.thread_name("mcp-log").finish(stderr);
    let layer =
        tracing_subscriber::fmt::layer().with_writer(move || BoundedQueue(queue.clone())).log_internal_errors(false);
    let layer = match options.log_format {
        LogFormat::Text => layer.boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    if tracing_subscriber::registry().with(layer).with(filter(&options.log)).try_init().is_ok() {
        std::panic::set_hook(Box::new(log_panic));
    }
    Log(Some(guard))
}

fn filter(asked: &Targets) -> Targets {
    let level = asked.default_level().unwrap_or(LevelFilter::INFO);
    Targets::new()
        // rmcp's own lines repeat what clients sent, so they stay off unless `--log` names rmcp.
        .with_target("rmcp", LevelFilter::OFF)
        .with_target("audit", if level == LevelFilter::OFF { level } else { LevelFilter::INFO })
        .with_targets(asked)
        .with_default(level)
}

fn log_panic(panic: &std::panic::PanicHookInfo) {
    let backtrace = std::backtrace::Backtrace::capture();
    let is_captured = backtrace.status() == std::backtrace::BacktraceStatus::Captured;
    let backtrace = is_captured.then(|| tracing::field::display(&backtrace));
    tracing::error!(error = panic.to_string(), backtrace, "panic");
}

impl Drop for Log {
    /// The guard prints when it cannot flush, and that blocks if nobody reads stderr. So it is dropped on
    /// a thread that can be left behind.
    fn drop(&mut self) {
        let (guard, (flushed, done)) = (self.0.take(), mpsc::channel::<()>());
        if std::thread::Builder::new().spawn(move || drop((guard, flushed))).is_ok() {
            let _ = done.recv_timeout(FLUSH_TIMEOUT);
        }
    }
}

/// Each write is one whole line.
struct BoundedQueue(NonBlocking);

impl Write for BoundedQueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let add = |backlog| (backlog < MAX_BACKLOG_BYTES).then(|| backlog + line.len().max(MIN_LINE_BYTES));
        if BACKLOG_BYTES.fetch_update(Ordering::Relaxed, Ordering::Relaxed, add).is_ok() {
            return self.0.write(line);
        }
        DROPPED_LINES.fetch_add(1, Ordering::Relaxed);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// tracing-appender flushes whenever its queue is empty. Waking it for every line would cost a call more
/// than all of its guards do, so after two flushes in quick succession this pauses.
struct BatchedStderr {
    buffer: BufWriter<Stderr>,
    last_flush: Option<Instant>,
}

impl Write for BatchedStderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        BACKLOG_BYTES.fetch_sub(line.len().max(MIN_LINE_BYTES), Ordering::Relaxed);
        self.buffer.write_all(line).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let had_lines = !self.buffer.buffer().is_empty();
        // There is nowhere to report that stderr is closed.
        let _ = self.buffer.flush();
        let dropped = DROPPED_LINES.swap(0, Ordering::Relaxed);
        if dropped > 0 {
            tracing::warn!(dropped, "log lines were dropped, because stderr was not read");
        }
        if had_lines && self.last_flush.is_some_and(|last| last.elapsed() < BATCH_INTERVAL) {
            std::thread::sleep(BATCH_INTERVAL);
        }
        self.last_flush = Some(Instant::now());
        Ok(())
    }
}
