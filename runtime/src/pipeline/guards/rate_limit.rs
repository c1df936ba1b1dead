//! Rate limits, for each caller and declaration.

use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};
use std::net::IpAddr;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::api::caller::Caller;
use crate::api::error::{Failure, Outcome};
use crate::catalog::{Declaration, Kind, Rate};
use crate::pipeline::invocation::{Input, Round};
use crate::sync::lock;

/// Callers beyond this many open windows share one window for each declaration.
const MAX_WINDOWS: usize = 100_000;
const SWEEP_INTERVAL: Duration = Duration::from_secs(1);

/// What a request counts towards. Each has the declaration's whole rate, so that answering a
/// question or typing an argument does not use up calls.
#[derive(Clone, Copy, Debug, Hash)]
enum Budget {
    Calls,
    LaterRounds,
    Completions,
}

#[derive(Debug, Hash)]
struct Key<'a> {
    caller: (&'a str, Option<IpAddr>),
    subject: (Kind, &'a str, Budget),
}

/// The key as every replica writes it.
impl std::fmt::Display for Key<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (kind, name, budget) = self.subject;
        write!(out, "{}", serde_json::json!([self.caller, kind, name, budget as u8]))
    }
}

struct Window {
    ends: Instant,
    used: u64,
}

#[derive(Default)]
struct Windows {
    open: HashMap<u64, Window>,
    swept: Option<Instant>,
}

#[derive(Default)]
pub struct RateLimiter {
    windows: Mutex<Windows>,
    hasher: RandomState,
    #[cfg(feature = "redis")]
    pub shared: Option<std::sync::Arc<crate::pipeline::redis_store::RedisStore>>,
}

impl RateLimiter {
    pub async fn admit(
        &self,
        caller: &Caller,
        declaration: &Declaration,
        input: &Input<Value>,
        round: &Round,
    ) -> Outcome<()> {
        let budget = match input {
            Input::Completion(_) => Budget::Completions,
            Input::Arguments(_) if round.request_state.is_some() => Budget::LaterRounds,
            Input::Arguments(_) => Budget::Calls,
        };
        let key =
            Key { caller: (caller.id(), caller.address), subject: (declaration.kind, declaration.name(), budget) };
        let rate = declaration.policy.rate_limit;
        let refusal = |retry_after| Failure::RateLimited { rate: rate.to_string(), retry_after }.into();
        #[cfg(feature = "redis")]
        if let Some(store) = &self.shared
            && let Some(verdict) = Box::pin(store.count(&key.to_string(), rate)).await
        {
            // Counted here too, so that losing the store does not hand out a fresh allowance.
            return verdict.map(|()| self.count(&key, rate, Instant::now()).unwrap_or_default()).map_err(refusal);
        }
        self.count(&key, rate, Instant::now()).map_err(refusal)
    }

    /// Counts one call, or says how long to wait.
    fn count(&self, key: &Key, rate: Rate, now: Instant) -> Result<(), Duration> {
        let mut slot = self.hasher.hash_one(key);
        let mut windows = lock(&self.windows);
        if windows.open.len() >= MAX_WINDOWS && !windows.open.contains_key(&slot) {
            if windows.swept.is_none_or(|swept| now >= swept + SWEEP_INTERVAL) {
                windows.open.retain(|_, window| window.ends > now);
                windows.swept = Some(now);
            }
            if windows.open.len() >= MAX_WINDOWS {
                slot = self.hasher.hash_one(key.subject);
            }
        }
        let window = windows.open.entry(slot).or_insert(Window { ends: now, used: 0 });
        if window.ends <= now {
            *window = Window { ends: now + Duration::from_secs(rate.seconds), used: 0 };
        }
        if window.used >= rate.calls {
            return Err(window.ends - now);
        }
        window.used += 1;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RATE: Rate = Rate { calls: 2, seconds: 60 };

    fn key(caller: &str) -> Key<'_> {
        Key { caller: (caller, None), subject: (Kind::Tool, "search", Budget::Calls) }
    }

    #[test]
    fn a_window_admits_its_calls_and_then_names_the_wait() {
        let (limiter, start) = (RateLimiter::default(), Instant::now());
        let at = |seconds| limiter.count(&key("ann"), RATE, start + Duration::from_secs(seconds));
        assert_eq!([at(0), at(10), at(20), at(60)], [Ok(()), Ok(()), Err(Duration::from_secs(40)), Ok(())]);
    }

    #[test]
    fn a_flood_of_callers_is_bounded_and_frees_nobody() {
        let (limiter, now) = (RateLimiter::default(), Instant::now());
        let admits = |caller: &str| limiter.count(&key(caller), RATE, now).is_ok();
        assert_eq!([admits("ann"), admits("ann"), admits("ann")], [true, true, false]);
        let admitted = (0..2 * MAX_WINDOWS).filter(|caller| admits(&caller.to_string())).count();
        assert_eq!(admitted, MAX_WINDOWS - 1 + 2);
        assert_eq!(lock(&limiter.windows).open.len(), MAX_WINDOWS + 1);
        assert!(!admits("ann"));
    }
}
