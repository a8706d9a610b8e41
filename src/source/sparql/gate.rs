//! What all clients of one address share in a process: its connections, its pace, and a ban.

use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use hashbrown::HashMap;
use tokio::sync::Semaphore;

use super::Error;
use super::pace::Pace;
use crate::model::lock;

/// Requests in flight at once. The service allows five connections from one address.
pub(super) const PARALLEL: usize = 3;

pub(super) struct Gate {
    slots: Arc<Semaphore>,
    /// For work that is done ahead. It leaves a connection free for what someone is waiting for.
    spare_slots: Arc<Semaphore>,
    state: Mutex<State>,
}

struct State {
    pace: Pace,
    /// A ban, and when it ends.
    ban: Option<(Error, Instant)>,
    answered: Option<Instant>,
}

impl Gate {
    pub fn of(url: &str) -> Arc<Self> {
        static GATES: LazyLock<Mutex<HashMap<String, Arc<Gate>>>> = LazyLock::new(Mutex::default);
        let new = || {
            let state = State { pace: Pace::new(Instant::now()), ban: None, answered: None }.into();
            let [slots, spare_slots] =
                [PARALLEL, PARALLEL - 1].map(|count| Semaphore::new(count).into());
            Arc::new(Self { slots, spare_slots, state })
        };
        GATES
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry_ref(url)
            .or_insert_with(new)
            .clone()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Runs `exchange` once a connection is free and the pace allows it. The service works on a
    /// query even if its sender hangs up, so one that was sent keeps its slot and is charged,
    /// whether or not anyone still waits for it.
    pub async fn pass<T: Send + 'static>(
        self: &Arc<Self>,
        is_ahead: bool,
        exchange: impl Future<Output = T> + Send + 'static,
    ) -> Result<T, Error> {
        let spare =
            if is_ahead { Some(self.spare_slots.clone().acquire_owned().await) } else { None };
        let slot = self.slots.clone().acquire_owned().await;
        loop {
            let wait = self.state().pace.wait(Instant::now());
            if wait.is_zero() {
                break;
            }
            tokio::time::sleep(wait).await;
        }
        if let Some((ban, _)) = self.state().ban.clone().filter(|ban| Instant::now() < ban.1) {
            return Err(ban);
        }
        let (gate, start) = (Arc::clone(self), Instant::now());
        let task = tokio::spawn(async move {
            let result = exchange.await;
            gate.state().pace.spend(Instant::now(), start.elapsed());
            drop((slot, spare));
            result
        });
        task.await.map_err(|error| Error::Unavailable(error.to_string()))
    }

    /// Holds back every request, not only the one that was told to wait.
    pub fn pause(&self, time: Duration) {
        self.state().pace.pause(Instant::now(), time);
    }

    /// How much of a pause is left.
    pub fn paused(&self) -> Duration {
        self.state().pace.paused(Instant::now())
    }

    pub fn ban(&self, ban: Error, time: Duration) {
        self.state().ban = Some((ban, Instant::now() + time));
    }

    pub fn note_answer(&self) {
        self.state().answered = Some(Instant::now());
    }

    /// How long ago the address last gave a good reply.
    pub fn last_answer(&self) -> Option<Duration> {
        self.state().answered.map(|time| time.elapsed())
    }
}
