//! What replicas share through Redis or Valkey: rate limits and resource updates.

use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use futures::StreamExt;
use redis::aio::{MultiplexedConnection, PubSub};
use redis::{Client, Script};
use tokio::sync::broadcast::Receiver;
use tokio::time::{sleep, timeout};

use crate::api::error::BoxError;
use crate::api::updates::{self, Update, Updates};
use crate::catalog::Rate;
use crate::sync::lock;
use crate::text::digest;

/// The longest that a call waits for the store.
const COMMAND_TIMEOUT: Duration = Duration::from_millis(250);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(2);
const CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// Returns 0 for an admitted call, and otherwise the milliseconds left in the window.
static COUNT: LazyLock<Script> = LazyLock::new(|| {
    Script::new(
        "local used = redis.call('INCR', KEYS[1])
         if used == 1 then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
         if used <= tonumber(ARGV[1]) then return 0 end
         return math.max(1, redis.call('PTTL', KEYS[1]))",
    )
});

pub struct RedisStore {
    client: Client,
    prefix: String,
    /// Tells this replica's own updates from those of others.
    replica: u64,
    /// `None` while the store is down, so that calls do not wait for it.
    connection: Mutex<Option<MultiplexedConnection>>,
}

impl RedisStore {
    /// Connects if the store is up, and keeps reconnecting in the background.
    pub async fn start(url: &str, server: &str, updates: Updates) -> Result<Arc<Self>, BoxError> {
        let client = Client::open(url).map_err(|error| format!("--redis is not a usable URL: {}", error.category()))?;
        let prefix = format!("mcpgen:{server}");
        let store = Arc::new(Self { client, prefix, replica: rand::random(), connection: Mutex::new(None) });
        let outgoing = updates.0.subscribe();
        let first = store.connect().await;
        tokio::spawn(store.clone().stay_connected(first, updates, outgoing));
        Ok(store)
    }

    /// The shared verdict on one call, or `None` when the store gives none in time.
    pub async fn count(&self, key: &str, rate: Rate) -> Option<Result<(), Duration>> {
        let mut connection = lock(&self.connection).clone()?;
        match self.count_on(&mut connection, key, rate).await {
            Ok(0) => Some(Ok(())),
            Ok(wait) => Some(Err(Duration::from_millis(wait))),
            Err(_) => {
                *lock(&self.connection) = None;
                None
            }
        }
    }

    async fn count_on(&self, connection: &mut MultiplexedConnection, key: &str, rate: Rate) -> Result<u64, BoxError> {
        let mut script = COUNT.key(format!("{}:rate:{}", self.prefix, &digest(key.as_bytes())[..32]));
        Ok(timeout(COMMAND_TIMEOUT, script.arg(rate.calls).arg(rate.seconds).invoke_async(connection)).await??)
    }

    /// Counts a call rather than pinging: a store that is full or read-only still answers pings.
    async fn check(&self, connection: &mut MultiplexedConnection) -> Result<(), BoxError> {
        self.count_on(connection, "check", Rate { calls: 1, seconds: 1 }).await.map(drop)
    }

    fn channel(&self) -> String {
        format!("{}:updates", self.prefix)
    }

    async fn connect(&self) -> Result<(MultiplexedConnection, PubSub), BoxError> {
        let connect = async {
            let mut subscription = self.client.get_async_pubsub().await?;
            subscription.subscribe(self.channel()).await?;
            redis::RedisResult::Ok((self.client.get_multiplexed_async_connection().await?, subscription))
        };
        let (mut connection, subscription) = timeout(CONNECT_TIMEOUT, connect).await??;
        self.check(&mut connection).await?;
        *lock(&self.connection) = Some(connection.clone());
        Ok((connection, subscription))
    }

    async fn stay_connected(
        self: Arc<Self>,
        mut link: Result<(MultiplexedConnection, PubSub), BoxError>,
        updates: Updates,
        mut outgoing: Receiver<Update>,
    ) {
        loop {
            let error = match link {
                Ok((connection, subscription)) => {
                    let Err(error) = self.relay(connection, subscription, &updates, &mut outgoing).await;
                    error
                }
                Err(error) => error,
            };
            *lock(&self.connection) = None;
            tracing::warn!(%error, "the shared store is unavailable; this replica enforces its own rate limits");
            link = Err(error);
            while link.is_err() {
                sleep(CHECK_INTERVAL).await;
                link = self.connect().await;
            }
            tracing::info!("the shared store is back");
            // Updates may have been missed in either direction.
            let _ = updates.0.send(Update { uri: None, from_another_replica: false });
        }
    }

    /// Passes updates both ways until the store fails.
    async fn relay(
        &self,
        mut connection: MultiplexedConnection,
        subscription: PubSub,
        updates: &Updates,
        outgoing: &mut Receiver<Update>,
    ) -> Result<std::convert::Infallible, BoxError> {
        let (mut control, mut incoming) = subscription.split();
        let mut checks = tokio::time::interval(CHECK_INTERVAL);
        loop {
            tokio::select! {
                Some(update) = updates::next(outgoing) => if !update.from_another_replica {
                    let mut publish = redis::cmd("PUBLISH");
                    publish.arg(self.channel()).arg(serde_json::to_string(&(self.replica, update.uri))?);
                    timeout(COMMAND_TIMEOUT, publish.exec_async(&mut connection)).await??;
                },
                message = incoming.next() => {
                    let message = message.ok_or("the connection was closed")?;
                    if let Ok((replica, uri)) = serde_json::from_slice::<(u64, _)>(message.get_payload_bytes())
                        && replica != self.replica
                    {
                        let _ = updates.0.send(Update { uri, from_another_replica: true });
                    }
                }
                _ = checks.tick() => {
                    lock(&self.connection).as_ref().ok_or("it did not answer in time")?;
                    self.check(&mut connection).await?;
                    timeout(COMMAND_TIMEOUT, control.ping::<redis::Value>()).await??;
                }
            }
        }
    }
}
