//! Threads that make a quick handler cheap and a slow one harmless.
//!
//! Waking another thread costs more than most handlers do. So the thread that drives the protocol
//! lets go of it to run a handler, and then takes it up again. A sentry hands the protocol to
//! another thread whenever it finds it unattended, which also spreads busy handlers over the cores.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use async_task::Runnable;
use futures::FutureExt;
use tokio::runtime::{Builder, Handle, Runtime};

use crate::runtime::context::lock;

/// About the longest that a blocking handler holds up other requests.
const TICK: Duration = Duration::from_millis(2);
const MAX_THREADS: usize = 512;
const IDLE_THREAD_LIFE: Duration = Duration::from_secs(10);

thread_local! {
    static POOL: OnceCell<Arc<Pool>> = const { OnceCell::new() };
}

struct Pool {
    protocol: Runtime,
    /// Where handlers' own tasks, timers and sockets live.
    handlers: Handle,
    shift: Mutex<Shift>,
    wake_spare: Condvar,
    wake_sentry: Condvar,
}

#[derive(Default)]
struct Shift {
    jobs: VecDeque<Runnable>,
    /// Whether a thread is driving the protocol.
    attended: bool,
    driver: Option<Waker>,
    /// Requests whose jobs ended while the protocol was unattended.
    answered: Vec<Waker>,
    started_jobs: u64,
    threads: usize,
    spare: usize,
    /// Whether the sentry has found the protocol unattended, so that it comes before the next job.
    overdue: bool,
    sentry_asleep: bool,
    over: bool,
}

/// Runs `work` as a job; dropping the future stops it. Under someone else's runtime it runs in place.
pub async fn run<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    let Some(pool) = POOL.with(|pool| pool.get().cloned()) else { return Box::pin(work).await };
    let own = pool.clone();
    let (job, mut result) = async_task::spawn(work, move |job| own.schedule(job));
    job.schedule();
    std::future::poll_fn(|context| {
        let waker = Arc::new(WhenAttended { pool: pool.clone(), request: context.waker().clone() }).into();
        result.poll_unpin(&mut Context::from_waker(&waker))
    })
    .await
}

/// Waking a task from outside its runtime costs a system call, so that waits for the next driver.
struct WhenAttended {
    pool: Arc<Pool>,
    request: Waker,
}

impl Wake for WhenAttended {
    fn wake(self: Arc<Self>) {
        let mut shift = lock(&self.pool.shift);
        if shift.attended {
            drop(shift);
            self.request.wake_by_ref();
        } else {
            shift.answered.push(self.request.clone());
        }
    }
}

/// Serves until `main` ends. The calling thread is the sentry.
pub fn serve<T: Send + 'static>(
    handlers: Handle,
    main: impl Future<Output = T> + Send + 'static,
) -> std::io::Result<T> {
    let protocol = Builder::new_current_thread().enable_all().build()?;
    let pool = Arc::new(Pool {
        protocol,
        handlers,
        shift: Mutex::default(),
        wake_spare: Condvar::new(),
        wake_sentry: Condvar::new(),
    });
    let (sender, result) = std::sync::mpsc::channel();
    let (main, own) = (pool.protocol.spawn(main), pool.clone());
    pool.protocol.spawn(async move {
        let _ = sender.send(main.await);
        lock(&own.shift).over = true;
        own.wake_sentry.notify_one();
    });
    pool.watch();
    Ok(result.recv().map_err(std::io::Error::other)??)
}

impl Pool {
    fn schedule(&self, job: Runnable) {
        let mut shift = lock(&self.shift);
        shift.jobs.push_back(job);
        let driver = shift.driver.take();
        drop(shift);
        driver.into_iter().for_each(Waker::wake);
    }

    fn watch(self: &Arc<Self>) {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let mut shift = lock(&self.shift);
        let mut started_before = 0;
        while !shift.over {
            let stalled = shift.started_jobs == started_before;
            started_before = shift.started_jobs;
            shift.overdue = !shift.attended;
            if !shift.attended && (stalled || shift.threads - shift.spare < cores) {
                self.send_relief(&mut shift);
            }
            shift.sentry_asleep = shift.attended && stalled;
            shift = match shift.sentry_asleep {
                true => self.wake_sentry.wait(shift).unwrap_or_else(PoisonError::into_inner),
                false => shift,
            };
            // A sentry that was just woken gives the handler that woke it a whole tick.
            shift = self
                .wake_sentry
                .wait_timeout_while(shift, TICK, |shift| !shift.over)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
        }
    }

    fn send_relief(self: &Arc<Self>, shift: &mut Shift) {
        if shift.spare > 0 {
            self.wake_spare.notify_one();
        } else if shift.threads < MAX_THREADS {
            let pool = self.clone();
            let spawned = std::thread::Builder::new().name("mcp-worker".into()).spawn(move || pool.work());
            shift.threads += usize::from(spawned.is_ok());
        }
    }

    fn work(self: Arc<Self>) {
        POOL.with(|pool| drop(pool.set(self.clone())));
        let _handlers = self.handlers.enter();
        let mut shift = lock(&self.shift);
        let mut relieving = true;
        loop {
            relieving |= std::mem::take(&mut shift.overdue);
            let job = if !shift.attended && (relieving || shift.jobs.is_empty()) {
                shift.attended = true;
                drop(shift);
                let job = self.protocol.block_on(self.next_job(relieving));
                shift = lock(&self.shift);
                shift.attended = false;
                if std::mem::take(&mut shift.sentry_asleep) {
                    self.wake_sentry.notify_one();
                }
                Some(job)
            } else {
                shift.jobs.pop_front()
            };
            relieving = job.is_none();
            if let Some(job) = job {
                shift.started_jobs += 1;
                drop(shift);
                job.run();
                shift = lock(&self.shift);
                continue;
            }
            shift.spare += 1;
            let waited;
            (shift, waited) =
                self.wake_spare.wait_timeout(shift, IDLE_THREAD_LIFE).unwrap_or_else(PoisonError::into_inner);
            shift.spare -= 1;
            if waited.timed_out() {
                shift.threads -= 1;
                return;
            }
        }
    }

    /// Drives the protocol until there is a job. A relief first catches up on I/O and timers.
    async fn next_job(&self, relieving: bool) -> Runnable {
        let answered = std::mem::take(&mut lock(&self.shift).answered);
        answered.into_iter().for_each(Waker::wake);
        if relieving {
            tokio::task::yield_now().await;
            tokio::task::yield_now().await;
        }
        std::future::poll_fn(|context| {
            let mut shift = lock(&self.shift);
            // The last thread stays with the protocol, so that timeouts are still answered.
            let is_last = shift.threads >= MAX_THREADS && shift.spare == 0;
            let job = if is_last { None } else { shift.jobs.pop_front() };
            shift.driver = job.is_none().then(|| context.waker().clone());
            job.map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}
