//! A client of one endpoint, and which of its earlier replies it may use again.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::Duration;

use bytes::Bytes;
use jiff::Timestamp;
use reqwest::Url;
use tokio::sync::OnceCell;

use super::cache::EXPIRY;
use super::gate::Gate;
use super::query::{Sparql, fill};
use super::{DiskCache, Endpoint, Error, Event, reply};
use crate::model::lock;

/// An endpoint that has answered this lately is not pinged.
const LATELY: Duration = Duration::from_secs(300);

/// How far to trust the cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Freshness {
    /// Use replies up to a day old for counts and names. Data is always asked for anew.
    #[default]
    Recent,
    /// Use replies of any age, and send nothing.
    Offline,
    /// Ask again for everything.
    Fresh,
}

/// How to talk to an endpoint.
#[derive(Clone, Default)]
pub struct Connection {
    /// The user's email address or page, for the User-Agent.
    pub contact: Option<String>,
    /// Where replies are kept between runs.
    pub cache: Option<DiskCache>,
    /// How far to trust them.
    pub freshness: Freshness,
    /// Older replies are not used, so that counts never lag behind the data that they go with.
    pub not_before: Option<Timestamp>,
    /// Whether it works ahead, and so must leave a connection free.
    pub is_ahead: bool,
    /// Told of progress.
    pub observer: Option<Arc<dyn Fn(Event) + Send + Sync>>,
}

/// A client of one endpoint. Its methods need a tokio runtime.
pub struct Remote {
    pub(super) endpoint: Endpoint,
    pub(super) connection: Connection,
    pub(super) http: OnceLock<Result<reqwest::Client, Error>>,
    /// Whether another endpoint can take over, so that a long pause is not worth waiting for.
    pub(super) has_fallback: AtomicBool,
    /// Whether starting from the conditions has worked where starting from the classes timed out.
    pub(super) prefers_conditions: AtomicBool,
    /// It is held while a scope is resolved, so that counts side by side ask for its classes once.
    pub(super) resolving: tokio::sync::Mutex<()>,
    memory: moka::future::Cache<u128, (Bytes, Timestamp)>,
    greeted: OnceCell<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    oldest: Option<Timestamp>,
    /// Older replies are not used.
    not_before: Option<Timestamp>,
    /// The replies that have been used.
    used: Vec<u128>,
    timeouts: Vec<u128>,
    written: usize,
}

/// One request. An empty query means that the address says it all.
pub(super) struct Call {
    pub url: Url,
    pub query: String,
}

/// How a call treats a timeout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    /// Send it unless it is known to time out.
    Once,
    /// Send it even so: there is no cheaper way.
    Insist,
    /// Use a cached reply, and otherwise take it that it would time out.
    Presume,
}

impl Call {
    fn key(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128(format!("{} {}", self.url, self.query).as_bytes())
    }
}

impl Remote {
    /// A client that has sent nothing yet.
    pub fn new(endpoint: Endpoint, connection: Connection) -> Self {
        let weight =
            |_: &u128, (body, _): &(Bytes, Timestamp)| body.len().try_into().unwrap_or(u32::MAX);
        let memory = moka::future::Cache::builder()
            .weigher(weight)
            .max_capacity(32 << 20)
            .time_to_live(EXPIRY)
            .build();
        let state = State { not_before: connection.not_before, ..State::default() }.into();
        let (http, has_fallback, prefers_conditions, resolving, greeted) = Default::default();
        Self {
            endpoint,
            connection,
            http,
            has_fallback,
            prefers_conditions,
            resolving,
            memory,
            greeted,
            state,
        }
    }

    /// The endpoint.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    pub(super) fn tell(&self, event: Event) {
        self.connection.observer.iter().for_each(|observer| observer(event.clone()));
    }

    /// When the oldest reply used so far was fetched.
    pub(super) fn oldest(&self) -> Option<Timestamp> {
        self.state().oldest
    }

    /// Runs a job that must see the service's present data. Only if the job with this `name` was
    /// interrupted does it use the replies that it had got by then.
    pub(super) async fn resumable<T>(
        &self,
        name: impl std::fmt::Debug,
        job: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let Some(cache) = self
            .connection
            .cache
            .as_ref()
            .filter(|_| self.connection.freshness != Freshness::Offline)
        else {
            return job.await;
        };
        let key = xxhash_rust::xxh3::xxh3_128(format!("{} {name:?}", self.endpoint.url).as_bytes());
        self.distrust_before(cache.begin(key, now()));
        let result = job.await;
        if !result.as_ref().is_err_and(Error::is_interruption) {
            cache.end(key);
        }
        let mut state = self.state();
        if result.is_err() {
            // The next run tries again what timed out in this one.
            state.timeouts.drain(..).for_each(|key| cache.mark(key, false));
        }
        if let Err(Error::Vanished(..)) = result {
            state.used.drain(..).for_each(|key| cache.remove(key));
        }
        result
    }

    /// Runs a check that no earlier reply may answer, unless nothing may be sent.
    pub(super) async fn afresh<T>(&self, check: impl Future<Output = T>) -> T {
        let usual = self.state().not_before;
        if self.connection.freshness != Freshness::Offline {
            self.distrust_before(now() + Duration::from_millis(1));
        }
        let result = check.await;
        self.state().not_before = usual;
        result
    }

    fn distrust_before(&self, time: Timestamp) {
        let not_before = &mut self.state().not_before;
        *not_before = Some(time).max(*not_before);
    }

    /// A query about the items in scope.
    pub(super) fn call(&self, query: Sparql) -> Result<Call, Error> {
        Ok(Call {
            url: self.endpoint.url.clone(),
            query: query.into_query(&self.endpoint.wikibase)?,
        })
    }

    /// A query about classes or properties, which a scholarly graph does not hold.
    pub(super) fn call_main(&self, query: Sparql) -> Result<Call, Error> {
        let call = self.call(query)?;
        Ok(Call { url: self.endpoint.main.clone().unwrap_or(call.url), ..call })
    }

    fn cached(&self, key: u128) -> Option<(Bytes, Timestamp)> {
        let (body, time) = self.connection.cache.as_ref()?.get(key)?;
        self.accepts(Timestamp::now().duration_since(time).unsigned_abs())
            .then(|| (body.into(), time))
    }

    fn accepts(&self, age: Duration) -> bool {
        match self.connection.freshness {
            Freshness::Recent => age < EXPIRY,
            Freshness::Offline => true,
            Freshness::Fresh => false,
        }
    }

    /// The reply to `call`, as `read` understands it. Only what it understands is cached.
    pub(super) async fn get<T>(
        &self,
        call: &Call,
        effort: Effort,
        read: impl Fn(&[u8]) -> Option<T>,
    ) -> Result<T, Error> {
        let (key, cache) = (call.key(), self.connection.cache.as_ref());
        let stored = self.memory.get(&key).await.or_else(|| self.cached(key));
        let stored = stored.filter(|(_, time)| Some(*time) >= self.state().not_before);
        let (value, body, time) = match stored
            .and_then(|(body, time)| Some((read(&body)?, body, time)))
        {
            Some(hit) => hit,
            None => {
                let known =
                    cache.and_then(|cache| cache.marked(key)).is_some_and(|age| self.accepts(age));
                let offline = self.connection.freshness == Freshness::Offline;
                let result = match effort {
                    Effort::Once if known => Err(Error::TooHeavy("timed out")),
                    Effort::Presume => Err(Error::TooHeavy("timed out")),
                    _ if offline => Err(Error::Offline),
                    _ => self.download(call, &read).await,
                };
                if let Err(Error::TooHeavy(_)) = result
                    && !offline
                {
                    self.state().timeouts.push(key);
                    cache.iter().filter(|_| !known).for_each(|cache| cache.mark(key, true));
                }
                let (value, body) = result?;
                let time = now();
                self.store(key, &body, time);
                (value, body, time)
            }
        };
        self.memory.insert(key, (body, time)).await;
        let mut state = self.state();
        state.used.push(key);
        state.oldest = Some(state.oldest.map_or(time, |oldest| oldest.min(time)));
        Ok(value)
    }

    fn store(&self, key: u128, body: &[u8], time: Timestamp) {
        let Some(cache) = &self.connection.cache else { return };
        cache.put(key, body, time);
        let written = &mut self.state().written;
        if written.is_multiple_of(50) {
            cache.trim();
        }
        *written += 1;
    }

    async fn download<T>(
        &self,
        call: &Call,
        read: &impl Fn(&[u8]) -> Option<T>,
    ) -> Result<(T, Bytes), Error> {
        self.greeted.get_or_try_init(|| self.greet()).await?;
        self.retry(call, read, false).await
    }

    /// Makes a dead address fail in seconds, and one that serves other data before it counts none.
    async fn greet(&self) -> Result<(), Error> {
        if Gate::of(&self.endpoint.public_url()).last_answer().is_none_or(|age| age > LATELY) {
            let call = Call { url: self.endpoint.url.clone(), query: fill!("ping").to_string() };
            self.retry(&call, &reply::boolean, true).await?;
        }
        match self.endpoint.unconfirmed {
            Some(_) => self.confirm_wikibase().await,
            None => Ok(()),
        }
    }
}

/// The time, as precisely as the cache stores it.
fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}
