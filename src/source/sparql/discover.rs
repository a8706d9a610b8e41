//! Asking an endpoint which Wikibase it serves.

use super::batch::words;
use super::error::unless_heavy;
use super::query::{Sparql, fill};
use super::{Error, Remote, reply};
use crate::model::PropertyId;
use crate::source::wikibase::bases;

impl Remote {
    /// The base addresses under which the endpoint has properties. An empty store has none.
    pub async fn bases(&self) -> Result<Vec<String>, Error> {
        let mut found = self.afresh(self.try_words(fill!("bases"))).await?;
        if found.is_empty() {
            found = unless_heavy(self.afresh(self.try_words(fill!("any_predicate"))).await)?
                .unwrap_or_default();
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
                let labels =
                    self.try_words(fill!("property_labels", described = Sparql::fixed(described)));
                found = unless_heavy(self.afresh(labels).await)?.unwrap_or_default();
            }
        }
        let read = |word: &String| {
            word.split_once('/')
                .and_then(|(id, label)| Some((PropertyId::from_id(id)?, reply::decoded(label))))
        };
        Ok(found.iter().filter_map(read).collect())
    }
}
