//! Which endpoint may be contacted, and running requests to it.

use std::sync::Arc;

use super::error::{Error, usage};
use super::settings::App;
use crate::model::{Remedy, Snapshot, Source};
use crate::source::sparql::{Connection, Endpoint, Freshness, Remote};

/// How a reply is needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// The user is waiting for it, and sees progress.
    Awaited,
    /// The same, and it must not come from the cache.
    Fresh,
    /// Nobody is waiting for it.
    Background,
}

fn other_wikibase(endpoint: &Endpoint) -> Result<Remote, Error> {
    usage(
        Remedy::endpoints(&[])
            .after(format!("{} serves another Wikibase than this data", endpoint.public_url())),
    )
}

impl App {
    pub(super) fn remote(
        &self,
        endpoint: Endpoint,
        need: Need,
        not_before: Option<jiff::Timestamp>,
    ) -> Result<Remote, Error> {
        let frontend = Arc::clone(&self.frontend);
        let connection = Connection {
            contact: self.contact(endpoint.is_wikimedia()),
            cache: self.cache(),
            not_before,
            freshness: match need {
                _ if self.options.offline => Freshness::Offline,
                Need::Fresh => Freshness::Fresh,
                _ => Freshness::Recent,
            },
            observer: (need != Need::Background)
                .then(|| Arc::new(move |event| frontend.tell(event)) as _),
        };
        Ok(Remote::new(endpoint, connection)?)
    }

    /// A client for the endpoint that `snapshot` came from.
    ///
    /// A file can come from anyone, so its address counts only if it is Wikimedia's or the user has
    /// chosen it too.
    pub(super) fn remote_for(&self, snapshot: &Snapshot, need: Need) -> Result<Remote, Error> {
        let provenance = snapshot.provenance();
        let (Source::Endpoint { url }, Some(wikibase)) = (&provenance.source, &provenance.wikibase)
        else {
            return usage(
                "this data was not fetched from an endpoint, so none can be asked about it",
            );
        };
        let chosen = self.endpoint()?;
        let endpoint = match self.options.endpoint {
            Some(_) => Some(chosen),
            None => [chosen]
                .into_iter()
                .chain(self.config.endpoints()?.into_iter().map(|named| named.1))
                .chain(Endpoint::presets().map(|named| named.1).filter(Endpoint::is_wikimedia))
                .find(|e| e.public_url() == *url),
        };
        match endpoint {
            Some(endpoint) if endpoint.wikibase == *wikibase => {
                self.remote(endpoint, need, provenance.retrieved)
            }
            Some(endpoint) => other_wikibase(&endpoint),
            None => usage(Remedy::endpoints(&[url]).after(
                "the data's endpoint is not one that you have configured, so it is not contacted",
            )),
        }
    }

    /// Whether `snapshot` came from an endpoint, or the user has named one.
    pub(super) fn has_endpoint(&self, snapshot: &Snapshot) -> bool {
        matches!(snapshot.provenance().source, Source::Endpoint { .. })
            || self.options.endpoint.is_some()
    }

    /// A client that can say more about the items of `snapshot`, wherever that came from.
    pub(super) fn remote_about(&self, snapshot: &Snapshot, need: Need) -> Result<Remote, Error> {
        let (provenance, endpoint) = (snapshot.provenance(), self.endpoint()?);
        match provenance.source {
            Source::Endpoint { .. } => self.remote_for(snapshot, need),
            _ if provenance.wikibase.as_ref() == Some(&endpoint.wikibase) => {
                self.remote(endpoint, need, None)
            }
            _ => other_wikibase(&endpoint),
        }
    }

    /// The runtime for requests, which a server can share.
    pub fn runtime(&self) -> Result<&tokio::runtime::Runtime, Error> {
        if let Some(runtime) = self.runtime.get() {
            return Ok(runtime);
        }
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build();
        let runtime = runtime
            .or_else(|error| usage(format!("cannot start threads for the network: {error}")))?;
        Ok(self.runtime.get_or_init(|| runtime))
    }

    /// Waits for requests, showing their progress.
    pub(super) fn wait<T, E>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, Error>
    where
        Error: From<E>,
    {
        let cancelled = async {
            while !self.frontend.is_cancelled() {
                tokio::time::sleep(std::time::Duration::from_millis(100)).await;
            }
        };
        let result = self.runtime()?.block_on(async {
            tokio::select! {
                result = work => result.map_err(Error::from),
                () = cancelled => Err(Error::Cancelled),
            }
        });
        self.frontend.settle();
        result
    }
}
