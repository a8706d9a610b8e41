//! Sending one request: bounded retries, pauses that the service asks for, and a stop on a ban.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use bytes::Bytes;
use jiff::Timestamp;
use reqwest::{Url, header, redirect};

use super::cache::EXPIRY;
use super::client::Call;
use super::endpoint::public;
use super::failure::{Failure, classify};
use super::gate::Gate;
use super::{Error, Event, Freshness, Remote};

const ATTEMPTS: u32 = 6;
/// Longer queries go by POST, which the service does not cache.
const MAX_GET: usize = 2000;
const MAX_REPLY: usize = 256 << 20;
/// How long one request is tried for.
const PATIENCE: Duration = Duration::from_secs(300);
/// How long one request is tried for if another endpoint can take over.
const BRIEF: Duration = Duration::from_secs(20);

fn client(contact: Option<&str>) -> Result<reqwest::Client, Error> {
    // A header is ASCII, and a parenthesis would end the comment.
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !b"()\\".contains(&byte) => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let contact = contact.map(str::trim).filter(|contact| !contact.is_empty());
    let comment =
        contact.map(|contact| format!(" ({})", contact.bytes().map(escape).collect::<String>()));
    let same_host = redirect::Policy::custom(|attempt| {
        let home = attempt.previous().first().and_then(Url::host_str) == attempt.url().host_str();
        if home && attempt.previous().len() < 5 { attempt.follow() } else { attempt.stop() }
    });
    reqwest::Client::builder()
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
        })
}

impl Remote {
    /// Repeats a request while it fails in passing. A `ping` is trivial, so it gets little time.
    pub(super) async fn retry<T>(
        &self,
        call: &Call,
        read: &impl Fn(&[u8]) -> Option<T>,
        ping: bool,
    ) -> Result<(T, Bytes), Error> {
        let (gate, limit) =
            (Gate::of(&public(&call.url)), Duration::from_secs(if ping { 9 } else { 75 }));
        let (start, patience) =
            (Instant::now(), if self.has_fallback.load(Relaxed) { BRIEF } else { PATIENCE });
        if gate.paused() > patience {
            return Err(Error::Throttled(gate.paused().as_secs()));
        }
        let mut post = call.query.len() > MAX_GET || self.connection.freshness == Freshness::Fresh;
        for attempt in 1.. {
            let (cause, is_busy, asked) = match self.send(&gate, call, post, limit, read).await {
                Ok(reply) => {
                    gate.note_answer();
                    return Ok(reply);
                }
                Err(Failure::TooLong) if !std::mem::replace(&mut post, true) => continue,
                Err(Failure::TooLong) => {
                    return Err(Error::TooHeavy("refused a request for its size"));
                }
                Err(Failure::Final(Error::TooHeavy(how))) if ping => {
                    (format!("it {how} on a trivial query"), false, None)
                }
                Err(Failure::Final(error @ Error::Unreachable { .. }))
                    if !ping && attempt < ATTEMPTS =>
                {
                    (error.to_string(), false, None)
                }
                Err(Failure::Final(error)) => {
                    if let Error::Banned(until) = &error {
                        gate.ban(
                            error.clone(),
                            until.parse().ok().and_then(time_until).unwrap_or(EXPIRY),
                        );
                    }
                    return Err(error);
                }
                Err(Failure::Transient(cause)) => (cause, false, None),
                Err(Failure::Busy(cause, asked)) => (cause, true, asked),
            };
            // The service rounds its pause down, so a little is always added. If it is busy and
            // names none, the pauses add up to a minute.
            let step = if is_busy && asked.is_none() { 1000 } else { 125 };
            let pause =
                asked.unwrap_or_default().min(EXPIRY) + Duration::from_millis(step << attempt);
            if attempt >= ATTEMPTS
                || start.elapsed() + pause > if ping && !is_busy { 2 * limit } else { patience }
            {
                gate.pause(asked.unwrap_or_default().min(EXPIRY));
                let asked = asked.filter(|asked| !asked.is_zero());
                return Err(asked
                    .map_or(Error::Unavailable(cause), |asked| Error::Throttled(asked.as_secs())));
            }
            if pause.as_secs() >= 2 {
                self.tell(Event::Notice(format!(
                    "The endpoint failed: {cause}. Trying again in {} s.",
                    pause.as_secs()
                )));
            }
            gate.pause(pause);
        }
        unreachable!("the last attempt returns")
    }

    async fn send<T>(
        &self,
        gate: &std::sync::Arc<Gate>,
        call: &Call,
        post: bool,
        limit: Duration,
        read: &impl Fn(&[u8]) -> Option<T>,
    ) -> Result<(T, Bytes), Failure> {
        let http = self.http.get_or_init(|| client(self.connection.contact.as_deref()));
        let (http, url, form) =
            (http.clone().map_err(Failure::Final)?, call.url.clone(), [("query", &call.query)]);
        let request = match post {
            _ if call.query.is_empty() => http.get(url),
            true => http.post(url).form(&form),
            false => http.get(url).query(&form),
        };
        let request =
            request.header(header::ACCEPT, "application/sparql-results+json").timeout(limit);
        let exchange =
            gate.pass(self.connection.is_ahead, receive(request)).await.map_err(Failure::Final)?;
        let url = public(&call.url);
        let (status, retry_after, body) = exchange.map_err(|error| match root_cause(&error) {
            cause if error.is_connect() => {
                Failure::Final(Error::Unreachable { url: url.clone(), cause })
            }
            _ if error.is_timeout() => Failure::Final(Error::TooHeavy("timed out")),
            cause => Failure::Transient(format!("the connection broke ({cause})")),
        })?;
        if body.len() > MAX_REPLY {
            return Err(Failure::Final(Error::TooHeavy("sent over 256 MB in one reply")));
        }
        match (status == 200).then(|| read(&body)).flatten() {
            Some(value) => Ok((value, body.into())),
            None => Err(classify(&url, &call.query, status, retry_after, &body)),
        }
    }
}

fn time_until(time: Timestamp) -> Option<Duration> {
    time.duration_since(Timestamp::now()).try_into().ok()
}

async fn receive(
    request: reqwest::RequestBuilder,
) -> reqwest::Result<(u16, Option<Duration>, Vec<u8>)> {
    let mut response = request.send().await?;
    let retry_after = response.headers().get(header::RETRY_AFTER).and_then(|value| {
        let value = value.to_str().ok()?.trim();
        let date = || jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(value).ok();
        value.parse().ok().map(Duration::from_secs).or_else(|| time_until(date()?))
    });
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await?.filter(|_| body.len() <= MAX_REPLY) {
        body.extend_from_slice(&chunk);
    }
    // Virtuoso may mark a partial result by this header alone.
    let is_partial = response.headers().get("x-sql-state").is_some_and(|state| state == "S1TAT");
    Ok((if is_partial { 206 } else { response.status().as_u16() }, retry_after, body))
}

/// The innermost message. The outer ones repeat the address, query and credentials included.
fn root_cause(error: &reqwest::Error) -> String {
    let first = std::error::Error::source(error);
    std::iter::successors(first, |error| error.source())
        .last()
        .map_or("no reason given".into(), ToString::to_string)
}
