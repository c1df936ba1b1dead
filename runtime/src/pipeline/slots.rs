//! Limits how many calls or subscriptions are open at once, and keeps one caller from taking them all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::api::caller::Caller;
use crate::api::error::{Failure, HandlerError};
use crate::sync::lock;

pub struct Slots {
    limit: usize,
    taken: Arc<Mutex<Taken>>,
}

#[derive(Default)]
struct Taken {
    total: usize,
    by_caller: HashMap<String, usize>,
}

/// Frees its slot when dropped.
pub struct Slot {
    taken: Arc<Mutex<Taken>>,
    caller: Option<String>,
}

impl Slots {
    pub fn new(limit: usize) -> Self {
        Self { limit, taken: Arc::default() }
    }

    /// An authenticated caller gets half of the slots at most. Without authentication, callers cannot be
    /// told apart, so they share all of them.
    pub fn take(&self, caller: &Caller) -> Result<Slot, HandlerError> {
        let caller = caller.is_authenticated().then(|| caller.id().to_owned());
        let mut taken = lock(&self.taken);
        let own = caller.as_ref().and_then(|caller| taken.by_caller.get(caller));
        if taken.total >= self.limit || own.is_some_and(|own| *own >= self.limit.div_ceil(2)) {
            return Err(Failure::Busy.into());
        }
        taken.total += 1;
        if let Some(caller) = &caller {
            *taken.by_caller.entry(caller.clone()).or_default() += 1;
        }
        Ok(Slot { taken: self.taken.clone(), caller })
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut taken = lock(&self.taken);
        taken.total -= 1;
        if let Some((caller, own @ 2..)) = self.caller.as_ref().and_then(|caller| taken.by_caller.remove_entry(caller))
        {
            taken.by_caller.insert(caller, own - 1);
        }
    }
}
