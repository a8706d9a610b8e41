//! From a name to the entities that might be meant.

use std::collections::BTreeSet;

use oxrdf::Literal;

use super::batch::words;
use super::client::Call;
use super::query::{Sparql, fill};
use super::texts::{DESCRIPTION, Details, LABEL, by_entity, texts_query};
use super::{Error, Remote, reply};
use crate::model::{ItemId, PropertyId};

/// An entity that a name might mean.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
pub struct Candidate {
    /// Its id.
    pub id: String,
    /// Its label.
    pub label: String,
    /// Its description, or nothing.
    pub description: String,
    /// Whether the name is one of its labels or aliases, rather than the start of one.
    pub exact: bool,
}

impl Candidate {
    /// The one candidate that `name` clearly means: by label if any has it, else by alias.
    pub fn sole<'a>(candidates: &'a [Self], name: &str) -> Option<&'a Self> {
        let labelled = |candidate: &&Self| candidate.label.to_lowercase() == name.to_lowercase();
        let mut best: Vec<_> = candidates.iter().filter(labelled).collect();
        if best.is_empty() {
            best.extend(candidates.iter().filter(|candidate| candidate.exact));
        }
        best.pop().filter(|_| best.is_empty())
    }
}

impl Remote {
    /// The properties, or else the items, that `name` might mean, the likeliest first.
    pub async fn search(
        &self,
        name: &str,
        property: bool,
        language: &str,
    ) -> Result<Vec<Candidate>, Error> {
        let Some(mut url) = self.endpoint.api.clone() else {
            return self.search_labels(name, property, language).await;
        };
        let kind = if property { "property" } else { "item" };
        // The wiki takes one language, and applies its fallbacks itself.
        let language = language.split(',').next().unwrap_or(language);
        url.query_pairs_mut().extend_pairs([
            ("action", "wbsearchentities"),
            ("format", "json"),
            ("type", kind),
            ("language", language),
            ("uselang", language),
            ("limit", "10"),
            ("search", name),
        ]);
        self.insist(&Call { url, query: String::new() }, |body| hits(body, name)).await
    }

    /// The label of an item or a property, or else its id. There is none if it does not exist.
    pub async fn identify(&self, id: &str, language: &str) -> Result<Option<String>, Error> {
        let (entity, predicate) = match (ItemId::from_id(id), PropertyId::from_id(id)) {
            (Some(item), _) => (item.into(), item.into()),
            (_, Some(own)) => (Sparql::property("wd", own), Sparql::property("wdt", own)),
            _ => return Ok(None),
        };
        let details = self.texts(std::slice::from_ref(&entity), &[LABEL], language, true).await?;
        if let Some(label) = details.into_values().find_map(|own| own.label) {
            return Ok(Some(label));
        }
        let call =
            self.call_main(words(fill!("mentioned", entity = entity, predicate = predicate)))?;
        Ok(self.insist(&call, reply::words).await?.first().map(|_| id.into()))
    }

    async fn search_labels(
        &self,
        name: &str,
        property: bool,
        language: &str,
    ) -> Result<Vec<Candidate>, Error> {
        let lower = name.to_lowercase();
        let capital: String = lower
            .chars()
            .take(1)
            .flat_map(char::to_uppercase)
            .chain(lower.chars().skip(1))
            .collect();
        let languages = crate::model::Languages::new(language);
        let spellings = BTreeSet::from([name, &lower, &capital]).into_iter().flat_map(|text| {
            languages.codes().iter().filter_map(move |language| {
                Literal::new_language_tagged_literal(text, language).ok()
            })
        });
        let named = Sparql::any(spellings.map(|own| fill!("patterns/named", name = own)));
        let call = self.call_main(texts_query(named, &[LABEL, DESCRIPTION], Some(language)))?;
        let candidate = |(id, said): (&str, Vec<&str>)| {
            let Details { label, description, .. } = Details::read(&said, &languages);
            // The label that matched says more than the one in the user's language.
            let labels = said
                .iter()
                .filter(|own| own.starts_with(LABEL))
                .filter_map(|own| own.rsplit('/').next());
            let label =
                labels.map(reply::decoded).find(|own| own.to_lowercase() == lower).or(label);
            Candidate {
                id: id.into(),
                label: label.unwrap_or_default(),
                description: description.unwrap_or_default(),
                exact: true,
            }
        };
        let words = self.insist(&call, reply::words).await?;
        let entities = by_entity(&words)
            .into_iter()
            .filter(|own| own.0.starts_with(if property { 'P' } else { 'Q' }));
        let mut found = Vec::from_iter(entities.map(candidate));
        // Older entities tend to be the better known.
        found.sort_by_key(|candidate| candidate.id.len());
        found.truncate(50);
        Ok(found)
    }
}

fn hits(body: &[u8], name: &str) -> Option<Vec<Candidate>> {
    let reply = reply::api(body)?;
    let candidate = |hit: &serde_json::Value| {
        let text = |pointer| {
            hit.pointer(pointer).and_then(|value| value.as_str()).unwrap_or_default().to_owned()
        };
        let exact = text("/match/text").to_lowercase() == name.to_lowercase();
        Candidate {
            id: text("/id"),
            label: text("/label"),
            description: text("/description"),
            exact,
        }
    };
    Some(reply["search"].as_array()?.iter().map(candidate).collect())
}
