//! Which endpoints may be contacted, and running requests to them.

use std::sync::Arc;

use super::error::{Error, usage};
use super::settings::App;
use crate::model::{Remedy, Snapshot, Source, Wikibase};
use crate::source::sparql::{self, Connection, Endpoint, Freshness, Remote, Service};

/// How a reply is needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// The user is waiting for it, and sees progress.
    Awaited,
    /// The same, and it must not come from the cache.
    Fresh,
    /// It is shown when it comes, without any progress.
    Background,
    /// It may never be needed.
    Ahead,
}

impl App {
    pub(super) fn service(
        &self,
        endpoints: Vec<Endpoint>,
        need: Need,
        not_before: Option<jiff::Timestamp>,
    ) -> Service {
        let (frontend, is_wikimedia) =
            (Arc::clone(&self.frontend), endpoints.iter().all(Endpoint::is_wikimedia));
        let connection = Connection {
            contact: self.contact(is_wikimedia),
            cache: self.cache(),
            not_before,
            freshness: match need {
                _ if self.options.offline => Freshness::Offline,
                Need::Fresh => Freshness::Fresh,
                _ => Freshness::Recent,
            },
            is_ahead: need == Need::Ahead,
            observer: matches!(need, Need::Awaited | Need::Fresh)
                .then(|| Arc::new(move |event| frontend.tell(event)) as _),
        };
        let is_anonymous = connection.contact.as_ref().is_none_or(|own| own.trim().is_empty());
        if is_wikimedia
            && is_anonymous
            && !self.options.offline
            && self.said_anonymous.set(()).is_ok()
        {
            self.note(Remedy::GiveContact.after("No contact is set. Wikimedia limits or refuses clients that give no email address or user page."));
        }
        Service::new(endpoints, &connection)
    }

    /// Clients for `endpoints` that speak of the data's ids. One whose Wikibase is not known
    /// confirms it before its first query.
    fn service_of(
        &self,
        wikibase: &Wikibase,
        mut endpoints: Vec<Endpoint>,
        need: Need,
        not_before: Option<jiff::Timestamp>,
    ) -> Result<Service, Error> {
        for endpoint in &mut endpoints {
            let fits = match &endpoint.unconfirmed {
                Some(stated) => stated.base.iter().all(|base| *base == wikibase.base),
                None => endpoint.wikibase == *wikibase,
            };
            if !fits {
                return usage(&Error::from(sparql::Error::OtherWikibase(endpoint.public_url())));
            }
            endpoint.wikibase = wikibase.clone();
        }
        Ok(self.service(endpoints, need, not_before))
    }

    /// The service that `snapshot` came from.
    ///
    /// A file can come from anyone, so its address counts only if it is Wikimedia's or the user has
    /// chosen it too. Either of Wikimedia's services stands for both.
    pub(super) fn service_for(&self, snapshot: &Snapshot, need: Need) -> Result<Service, Error> {
        let provenance = snapshot.provenance();
        let (Source::Endpoint { url }, Some(wikibase)) = (&provenance.source, &provenance.wikibase)
        else {
            return usage(
                "this data was not fetched from an endpoint, so none can be asked about it",
            );
        };
        let mut allowed = vec![self.endpoints()?];
        if self.options.endpoint.is_none() {
            for (name, _) in Endpoint::GROUPS {
                allowed.push(self.endpoints_named(name)?);
            }
            allowed.extend(self.config.endpoints()?.into_iter().map(|named| vec![named.1]));
            allowed.extend(
                Endpoint::presets().map(|named| vec![named.1]).filter(|own| own[0].is_wikimedia()),
            );
            allowed.retain(|group| group.iter().any(|own| own.public_url() == *url));
        }
        let Some(mut endpoints) = allowed.into_iter().next() else {
            return usage(Remedy::endpoints(&[url]).after(
                "the data's endpoint is not one that you have configured, so it is not contacted",
            ));
        };
        for endpoint in
            endpoints.iter_mut().filter(|own| own.public_url() == *url && own.unconfirmed.is_some())
        {
            (endpoint.wikibase, endpoint.unconfirmed) = (wikibase.clone(), None);
        }
        self.service_of(wikibase, endpoints, need, provenance.retrieved)
    }

    /// Whether `snapshot` came from an endpoint, or the user has named one.
    pub(super) fn has_endpoint(&self, snapshot: &Snapshot) -> bool {
        matches!(snapshot.provenance().source, Source::Endpoint { .. })
            || self.options.endpoint.is_some()
    }

    /// A service that can say more about the items of `snapshot`, wherever that came from.
    pub(super) fn service_about(&self, snapshot: &Snapshot, need: Need) -> Result<Service, Error> {
        match (&snapshot.provenance().source, &snapshot.provenance().wikibase) {
            (Source::Endpoint { .. }, _) | (_, None) => self.service_for(snapshot, need),
            (_, Some(wikibase)) => self.service_of(wikibase, self.endpoints()?, need, None),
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

    /// Waits for a job on whichever endpoint of `service` works.
    pub(super) fn ask<'a, T, F>(
        &self,
        service: &'a Service,
        job: impl Fn(&'a Remote) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, sparql::Error>>,
    {
        self.wait(service.run(job))
    }

    /// Waits for requests, showing their progress.
    pub(super) fn wait<T>(
        &self,
        work: impl Future<Output = Result<T, sparql::Error>>,
    ) -> Result<T, Error> {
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
