//! Asking an endpoint which Wikibase it serves.

use super::batch::words;
use super::error::unless_heavy;
use super::query::{Sparql, fill};
use super::{Error, Event, Remote, reply};
use crate::model::PropertyId;
use crate::source::wikibase::bases;

impl Remote {
    /// No earlier reply will do, since an address may serve other data today.
    async fn look_up(&self, pattern: Sparql) -> Result<Vec<String>, Error> {
        self.afresh(self.insist(&self.call(words(pattern))?, reply::words)).await
    }
    /// The base addresses under which the endpoint has properties. An empty store has none.
    pub async fn bases(&self) -> Result<Vec<String>, Error> {
        self.tell(Event::Stage("base address", None));
        let mut found = self.look_up(fill!("bases")).await?;
        if found.is_empty() {
            found = unless_heavy(self.look_up(fill!("any_predicate")).await)?.unwrap_or_default();
        }
        Ok(bases(&found.join(" ")))
    }

    /// Fails if the endpoint has statements, and none under the base address that is assumed.
    pub(super) async fn confirm_wikibase(&self) -> Result<(), Error> {
        let (found, _) =
            self.retry(&self.call(words(fill!("bases")))?, &reply::words, false).await?;
        match bases(&found.join(" ")) {
            all if all.is_empty() || all.contains(&self.endpoint.wikibase.base) => Ok(()),
            _ => Err(Error::OtherWikibase(self.endpoint.public_url())),
        }
    }

    /// The labels of all properties, in every language.
    pub async fn property_labels(&self) -> Result<Vec<(PropertyId, String)>, Error> {
        let mut found = Vec::new();
        // An extract may label its properties and not describe them.
        for described in ["?property wikibase:directClaim ?predicate .", ""] {
            if found.is_empty() {
                found = self
                    .look_up(fill!("property_labels", described = Sparql::fixed(described)))
                    .await?;
            }
        }
        let read = |word: &String| {
            word.split_once('/')
                .and_then(|(id, label)| Some((PropertyId::from_id(id)?, reply::decoded(label))))
        };
        Ok(found.iter().filter_map(read).collect())
    }
}
