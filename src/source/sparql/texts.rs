//! Labels, descriptions and whatever else people want to know about some entities.

use std::collections::BTreeMap;

use super::batch::{BATCH, words};
use super::query::{Sparql, fill};
use super::{Error, Remote, reply};
use crate::model::{ItemId, PropertyId};

/// What an endpoint says about one entity.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    /// Its label.
    pub label: Option<String>,
    /// Its description.
    pub description: Option<String>,
    /// For a property of Wikidata, an address in which `$1` stands for a value.
    pub formatter: Option<String>,
    /// Whether it is a property whose values are external identifiers.
    pub is_identifier: bool,
}

/// The predicates that can be asked for.
pub(super) const LABEL: &str = "rdfs:label";
pub(super) const DESCRIPTION: &str = "schema:description";
pub(super) const DATATYPE: &str = "wikibase:propertyType";
const FORMATTER: &str = "wdt:P1630";

/// The query for these `predicates` of the entities that match.
pub(super) fn texts_query(entities: Sparql, predicates: &[&'static str], language: &str) -> Sparql {
    let branch = |&own: &&'static str| {
        fill!(
            "patterns/text",
            predicate = Sparql::fixed(own),
            kind = Sparql::text(own),
            language = Sparql::text(language)
        )
    };
    words(fill!("texts", entities = entities, texts = Sparql::any(predicates.iter().map(branch))))
}

/// The best of some words "language/text": in `language`, else for all languages, else in English.
/// Among equals the order of the texts decides, so that every engine gives the same.
pub(super) fn best<'a>(texts: impl Iterator<Item = &'a str>, language: &str) -> Option<String> {
    let rank = |own: &str| {
        [language, "mul", "en", ""].iter().position(|code| code.eq_ignore_ascii_case(own))
    };
    let ranked = texts
        .filter_map(|word| word.split_once('/'))
        .filter_map(|(own, text)| Some((rank(own)?, reply::decoded(text))));
    // Virtuoso makes an empty text for an entity that has none.
    ranked.filter(|own| !own.1.is_empty()).min().map(|own| own.1)
}

/// Reads a reply to `texts.rq`. For each entity it gives the words "predicate/language/text".
pub(super) fn by_entity(words: &[String]) -> BTreeMap<&str, Vec<&str>> {
    let mut all = BTreeMap::<_, Vec<_>>::new();
    words
        .iter()
        .filter_map(|word| word.split_once('/'))
        .for_each(|(id, rest)| all.entry(id).or_default().push(rest));
    all
}

impl Details {
    pub(super) fn read(said: &[&str], language: &str) -> Self {
        let text = |predicate| {
            best(
                said.iter().filter_map(|own| own.strip_prefix(predicate)?.strip_prefix('/')),
                language,
            )
        };
        Self {
            label: text(LABEL),
            description: text(DESCRIPTION),
            formatter: text(FORMATTER),
            is_identifier: text(DATATYPE).is_some_and(|own| own.ends_with("#ExternalId")),
        }
    }
}

impl Remote {
    /// What `predicates` say about each of `entities`, by id. They may be in the `main` graph.
    pub(super) async fn texts(
        &self,
        entities: &[Sparql],
        predicates: &[&'static str],
        language: &str,
        main: bool,
    ) -> Result<BTreeMap<String, Details>, Error> {
        let call = |entities: &[Sparql]| {
            let query = texts_query(
                fill!("patterns/entities", entities = Sparql::list(entities)),
                predicates,
                language,
            );
            if main { self.call_main(query) } else { self.call(query) }
        };
        let found = self.batched_words(entities, BATCH, call).await?;
        Ok(by_entity(&found)
            .into_iter()
            .map(|(id, said)| (id.into(), Details::read(&said, language)))
            .collect())
    }

    /// The details of these entities, by id.
    pub async fn details(
        &self,
        items: &[ItemId],
        properties: &[PropertyId],
        language: &str,
    ) -> Result<BTreeMap<String, Details>, Error> {
        let properties = properties.iter().map(|&own| Sparql::property("wd", own));
        let entities = Vec::from_iter(items.iter().map(|&own| own.into()).chain(properties));
        let predicates = &[LABEL, DESCRIPTION, FORMATTER]
            [..2 + usize::from(self.endpoint.wikibase.is_wikidata())];
        self.texts(&entities, predicates, language, false).await
    }
}
