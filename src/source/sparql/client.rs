//! One request, done politely: caches first, then pacing, bounded retries, and a stop on a ban.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bytes::Bytes;
use jiff::Timestamp;
use reqwest::{Url, header, redirect};
use tokio::sync::{OnceCell, Semaphore};

use super::cache::EXPIRY;
use super::endpoint::public;
use super::pace::Pace;
use super::query::{Sparql, fill};
use super::reply::{self, Failure};
use super::{DiskCache, Endpoint, Error, Event};

/// Requests in flight at once. The service allows five connections from one address.
pub(super) const PARALLEL: usize = 3;
const ATTEMPTS: u32 = 6;
/// Longer queries go by POST, which the service does not cache.
const MAX_GET: usize = 2000;
const MAX_REPLY: usize = 256 << 20;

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
    /// Told of progress.
    pub observer: Option<Arc<dyn Fn(Event) + Send + Sync>>,
}

/// A client of one endpoint. Its methods need a tokio runtime.
pub struct Remote {
    pub(super) endpoint: Endpoint,
    connection: Connection,
    http: reqwest::Client,
    memory: moka::future::Cache<u128, (Bytes, Timestamp)>,
    slots: Semaphore,
    alive: OnceCell<Result<(), Error>>,
    state: Mutex<State>,
}

struct State {
    pace: Pace,
    ban: Option<Error>,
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
    pub fn new(endpoint: Endpoint, connection: Connection) -> Result<Self, Error> {
        let contact =
            connection.contact.as_deref().map(str::trim).filter(|contact| !contact.is_empty());
        // A header is ASCII, and a parenthesis would end the comment.
        let escape = |byte: u8| match byte {
            b' '..=b'~' if !b"()\\".contains(&byte) => char::from(byte).to_string(),
            _ => format!("%{byte:02X}"),
        };
        let comment = contact
            .map(|contact| format!(" ({})", contact.bytes().map(escape).collect::<String>()));
        let same_host = redirect::Policy::custom(|attempt| {
            let home =
                attempt.previous().first().and_then(Url::host_str) == attempt.url().host_str();
            if home && attempt.previous().len() < 5 { attempt.follow() } else { attempt.stop() }
        });
        let http = reqwest::Client::builder()
            .user_agent(format!(
                "implicata/{}{} reqwest/0.13",
                env!("CARGO_PKG_VERSION"),
                comment.unwrap_or_default()
            ))
            .redirect(same_host)
            .connect_timeout(Duration::from_secs(8))
            .build()
            .map_err(|error| {
                Error::invalid(format!(
                    "cannot set up HTTPS: {}. Install the system's root certificates",
                    root_cause(&error)
                ))
            })?;
        let weight =
            |_: &u128, (body, _): &(Bytes, Timestamp)| body.len().try_into().unwrap_or(u32::MAX);
        let memory = moka::future::Cache::builder()
            .weigher(weight)
            .max_capacity(32 << 20)
            .time_to_live(EXPIRY)
            .build();
        let state = State {
            pace: Pace::new(Instant::now()),
            ban: None,
            oldest: None,
            not_before: connection.not_before,
            used: Vec::new(),
            timeouts: Vec::new(),
            written: 0,
        };
        Ok(Self {
            endpoint,
            connection,
            http,
            memory,
            slots: Semaphore::new(PARALLEL),
            alive: OnceCell::new(),
            state: state.into(),
        })
    }

    /// The endpoint.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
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
            state.timeouts.drain(..).for_each(|key| cache.set_timed_out(key, false));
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
        let (value, body, time) =
            match stored.and_then(|(body, time)| Some((read(&body)?, body, time))) {
                Some(hit) => hit,
                None => {
                    let known = cache
                        .and_then(|cache| cache.timed_out(key))
                        .is_some_and(|age| self.accepts(age));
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
                        cache
                            .iter()
                            .filter(|_| !known)
                            .for_each(|cache| cache.set_timed_out(key, true));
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
        let ping = async || {
            let call = Call { url: self.endpoint.url.clone(), query: fill!("ping").to_string() };
            self.retry(&call, &reply::boolean, true).await.map(drop)
        };
        self.alive.get_or_init(ping).await.clone()?;
        self.retry(call, read, false).await
    }

    /// Repeats a request while it fails in passing. A `ping` is trivial, so it gets little time.
    async fn retry<T>(
        &self,
        call: &Call,
        read: &impl Fn(&[u8]) -> Option<T>,
        ping: bool,
    ) -> Result<(T, Bytes), Error> {
        let (limit, patience) = if ping { (9, 18) } else { (75, 300) };
        let deadline = Instant::now() + Duration::from_secs(patience);
        let mut post = call.query.len() > MAX_GET || self.connection.freshness == Freshness::Fresh;
        for attempt in 1.. {
            let (cause, asked) = match self.send(call, post, Duration::from_secs(limit), read).await
            {
                Ok(reply) => return Ok(reply),
                Err(Failure::TooLong) if !std::mem::replace(&mut post, true) => continue,
                Err(Failure::TooLong) => {
                    return Err(Error::TooHeavy("refused a request for its size"));
                }
                Err(Failure::Final(Error::TooHeavy(how))) if ping => {
                    (format!("it {how} on a trivial query"), None)
                }
                Err(Failure::Final(error @ Error::Unreachable { .. }))
                    if !ping && attempt < ATTEMPTS =>
                {
                    (error.to_string(), None)
                }
                Err(Failure::Final(error)) => {
                    if let Error::Banned(_) = error {
                        self.state().ban = Some(error.clone());
                    }
                    return Err(error);
                }
                Err(Failure::Transient(cause, asked)) => (cause, asked),
            };
            // The service rounds its pause down, so a little is always added.
            let pause =
                asked.unwrap_or_default().min(EXPIRY) + Duration::from_millis(125 << attempt);
            if attempt >= ATTEMPTS || Instant::now() + pause > deadline {
                return Err(asked
                    .filter(|asked| !asked.is_zero())
                    .map_or(Error::Unavailable(cause), |asked| Error::Throttled(asked.as_secs())));
            }
            if pause.as_secs() >= 2 {
                self.tell(Event::Notice(format!(
                    "The endpoint failed: {cause}. Trying again in {} s.",
                    pause.as_secs()
                )));
            }
            self.state().pace.pause(Instant::now(), pause);
        }
        unreachable!("the last attempt returns")
    }

    async fn send<T>(
        &self,
        call: &Call,
        post: bool,
        limit: Duration,
        read: &impl Fn(&[u8]) -> Option<T>,
    ) -> Result<(T, Bytes), Failure> {
        let _slot = self.slots.acquire().await;
        loop {
            let wait = self.state().pace.wait(Instant::now());
            if wait.is_zero() {
                break;
            }
            tokio::time::sleep(wait).await;
        }
        if let Some(ban) = self.state().ban.clone() {
            return Err(Failure::Final(ban));
        }
        let (url, form) = (call.url.clone(), [("query", &call.query)]);
        let request = match post {
            _ if call.query.is_empty() => self.http.get(url),
            true => self.http.post(url).form(&form),
            false => self.http.get(url).query(&form),
        };
        let start = Instant::now();
        let exchange = receive(
            request.header(header::ACCEPT, "application/sparql-results+json").timeout(limit),
        )
        .await;
        self.state().pace.spend(Instant::now(), start.elapsed());
        let url = public(&call.url);
        let (status, retry_after, body) = exchange.map_err(|error| match root_cause(&error) {
            cause if error.is_connect() => {
                Failure::Final(Error::Unreachable { url: url.clone(), cause })
            }
            _ if error.is_timeout() => Failure::Final(Error::TooHeavy("timed out")),
            cause => Failure::Transient(format!("the connection broke ({cause})"), None),
        })?;
        if body.len() > MAX_REPLY {
            return Err(Failure::Final(Error::TooHeavy("sent over 256 MB in one reply")));
        }
        match (status == 200).then(|| read(&body)).flatten() {
            Some(value) => Ok((value, body.into())),
            None => Err(reply::classify(&url, &call.query, status, retry_after, &body)),
        }
    }
}

/// The time, as precisely as the cache stores it.
fn now() -> Timestamp {
    Timestamp::from_millisecond(Timestamp::now().as_millisecond()).unwrap_or_default()
}

async fn receive(
    request: reqwest::RequestBuilder,
) -> reqwest::Result<(u16, Option<Duration>, Vec<u8>)> {
    let mut response = request.send().await?;
    let retry_after = response.headers().get(header::RETRY_AFTER).and_then(|value| {
        let value = value.to_str().ok()?.trim();
        let date = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok();
        let until = || date()?.duration_since(Timestamp::now()).try_into().ok();
        value.parse().ok().map(Duration::from_secs).or_else(until)
    });
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await?.filter(|_| body.len() <= MAX_REPLY) {
        body.extend_from_slice(&chunk);
    }
    Ok((response.status().as_u16(), retry_after, body))
}

/// The innermost message. The outer ones repeat the address, query and credentials included.
fn root_cause(error: &reqwest::Error) -> String {
    let first = std::error::Error::source(error);
    std::iter::successors(first, |error| error.source())
        .last()
        .map_or("no reason given".into(), ToString::to_string)
}
