//! The server's log, on stderr.

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::runtime::log_writer::{self, LogWriter};
use crate::runtime::options::{LogFormat, Options};

/// Starts logging, unless the program has set up `tracing` itself.
pub fn start(options: &Options) -> std::io::Result<()> {
    log_writer::start()?;
    let layer = tracing_subscriber::fmt::layer().with_writer(|| LogWriter).log_internal_errors(false);
    let layer = match options.log_format {
        LogFormat::Text => layer.boxed(),
        LogFormat::Json => layer.json().flatten_event(true).boxed(),
    };
    // rmcp's own lines repeat what clients sent, so they stay off unless `--log` names rmcp.
    let filter = Targets::new().with_target("rmcp", LevelFilter::OFF);
    let audit = options.log.default_level().filter(|level| *level == LevelFilter::OFF).unwrap_or(LevelFilter::INFO);
    let filter = filter.with_target("audit", audit).with_targets(&options.log);
    let filter = filter.with_default(options.log.default_level().unwrap_or(tracing::Level::INFO.into()));
    if tracing_subscriber::registry().with(layer).with(filter).try_init().is_ok() {
        std::panic::set_hook(Box::new(|panic| {
            let backtrace = std::backtrace::Backtrace::capture();
            let captured = backtrace.status() == std::backtrace::BacktraceStatus::Captured;
            let backtrace = captured.then(|| tracing::field::display(&backtrace));
            tracing::error!(error = panic.to_string(), backtrace, "panic");
        }));
    }
    Ok(())
}

/// Call this before the process ends.
pub fn finish() {
    let _ = std::io::Write::flush(&mut LogWriter);
}
