//! The tokio runtime that a server runs on.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};

use super::options::Options;

/// Workers beyond one for each core, so that this many handlers can block and delay nothing else.
const SPARE_WORKERS: usize = 8;
/// tokio's default, which is left for files and for handlers' own `spawn_blocking`.
const OTHER_BLOCKING_THREADS: usize = 512;
/// About the longest that a blocked handler can keep sockets and timers waiting.
const WATCHDOG_INTERVAL: Duration = Duration::from_millis(5);
/// tokio makes a system call whenever a new timer is the earliest one. With this one always running, the
/// timeout of a call seldom is.
const HEARTBEAT_INTERVAL: Duration = Duration::from_secs(5);

/// An ordinary multi-threaded runtime, and a watchdog beside it.
///
/// In a quiet tokio runtime, one worker waits for sockets and timers and the others sleep. That worker
/// runs the task that an event wakes. If the task blocks, nobody waits for further events, however many
/// workers are free. So while any worker is busy, the watchdog spawns an empty task now and then. That
/// wakes a free worker, which takes over the waiting.
pub fn new_runtime(options: &Options) -> std::io::Result<Runtime> {
    let workers = thread::available_parallelism().map_or(1, usize::from) + SPARE_WORKERS;
    let busy_workers = Arc::new(AtomicUsize::new(workers));
    let (worker_woke, wakings) = std::sync::mpsc::sync_channel(1);
    let (on_park, on_unpark) = (busy_workers.clone(), busy_workers.clone());
    let runtime = Builder::new_multi_thread()
        .enable_all()
        .worker_threads(workers)
        .max_blocking_threads(options.max_in_flight.get().saturating_add(OTHER_BLOCKING_THREADS).min(1 << 16))
        .on_thread_park(move || {
            on_park.fetch_sub(1, Ordering::Relaxed);
        })
        .on_thread_unpark(move || {
            on_unpark.fetch_add(1, Ordering::Relaxed);
            let _ = worker_woke.try_send(());
        })
        .build()?;
    let heartbeat = runtime.spawn(async {
        loop {
            tokio::time::sleep(HEARTBEAT_INTERVAL).await;
        }
    });
    let handle = runtime.handle().clone();
    thread::Builder::new().name("mcp-watchdog".into()).spawn(move || {
        // The heartbeat ends when the runtime shuts down.
        while !heartbeat.is_finished() {
            thread::sleep(WATCHDOG_INTERVAL);
            if busy_workers.load(Ordering::Relaxed) > 0 {
                handle.spawn(async {});
            } else {
                let _ = wakings.recv_timeout(HEARTBEAT_INTERVAL);
            }
        }
    })?;
    Ok(runtime)
}
