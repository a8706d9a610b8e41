//! What a name such as `wikidata` stands for: one endpoint, or several of which any will do.

use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{Connection, Endpoint, Error, Event, Remote};
use crate::model::{Message, Wikibase};

/// For so long, an endpoint that refused is tried last.
const SHUNNED: Duration = Duration::from_secs(60 * 60);

/// Clients of endpoints that hold the same data, in the order in which to try them.
pub struct Service(Vec<Remote>);

impl Remote {
    fn refusal_key(&self) -> u128 {
        xxhash_rust::xxh3::xxh3_128(format!("refused {}", self.endpoint.url).as_bytes())
    }

    fn is_shunned(&self) -> bool {
        let since =
            self.connection.cache.as_ref().and_then(|cache| cache.marked(self.refusal_key()));
        since.is_some_and(|age| age < SHUNNED)
    }

    fn shun(&self, is_shunned: bool) {
        self.connection.cache.iter().for_each(|cache| cache.mark(self.refusal_key(), is_shunned));
    }
}

impl Service {
    /// Clients that have sent nothing yet. There must be an endpoint.
    pub fn new(endpoints: Vec<Endpoint>, connection: &Connection) -> Self {
        Self(endpoints.into_iter().map(|own| Remote::new(own, connection.clone())).collect())
    }

    /// A client for whatever sends nothing.
    pub fn first(&self) -> &Remote {
        &self.0[0]
    }

    /// Whose data it serves.
    pub fn wikibase(&self) -> &Wikibase {
        &self.first().endpoint.wikibase
    }

    /// Runs all of `job` on one endpoint. If that refuses or is gone, the job starts again on the
    /// next, since two services are never at quite the same edit.
    pub async fn run<'a, T, F>(&'a self, job: impl Fn(&'a Remote) -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        if let [only] = &self.0[..] {
            return job(only).await;
        }
        let (mut order, mut refusals) = (Vec::from_iter(&self.0), Vec::<(&Remote, Error)>::new());
        order.sort_by_cached_key(|remote| remote.is_shunned());
        for remote in order {
            if let Some((earlier, error)) = refusals.last() {
                let [from, to] = [earlier, &remote].map(|own| own.endpoint.public_url());
                remote.tell(Event::Notice(format!("Trying {to}, since {from} {}.", excuse(error))));
            }
            remote.has_fallback.store(true, Relaxed);
            match job(remote).await {
                Err(Error::Offline) => {}
                Err(error) if error.is_refusal() => {
                    remote.shun(true);
                    refusals.push((remote, error));
                }
                result => {
                    remote.shun(false);
                    return result;
                }
            }
        }
        // With none left to move to, a pause is worth waiting for.
        if let Some((remote, _)) = refusals.iter().rfind(|own| own.1.is_passing()) {
            remote.has_fallback.store(false, Relaxed);
            return job(remote).await.inspect(|_| remote.shun(false));
        }
        let Some((_, last)) = refusals.last() else { return Err(Error::Offline) };
        let each = refusals
            .iter()
            .map(|(remote, error)| format!("{} {}", remote.endpoint.public_url(), excuse(error)));
        Err(Error::Invalid(Message::new(
            format!("no service can be used: {}", Vec::from_iter(each).join(", and ")),
            last.remedy(),
        )))
    }
}

fn excuse(refusal: &Error) -> String {
    match refusal {
        Error::Unreachable { cause, .. } => format!("cannot be reached ({cause})"),
        Error::NotSparql { cause, .. } => format!("does not answer SPARQL ({cause})"),
        Error::Unavailable(cause) => format!("keeps failing ({cause})"),
        Error::Throttled(seconds) => format!("asks for a pause of {seconds} s"),
        Error::NotListed => "admits only listed clients".into(),
        Error::Anonymous => "wants a contact in the User-Agent".into(),
        _ => "refuses access".into(),
    }
}
