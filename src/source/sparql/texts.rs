//! Labels, descriptions and whatever else people want to know about some entities.

use std::collections::BTreeMap;

use super::batch::{BATCH, words};
use super::query::{Sparql, fill};
use super::{Error, Remote, reply};
use crate::model::{ItemId, Languages, PropertyId};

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

/// The codes of these languages and of their fallbacks, for an IN list.
pub(super) fn codes(language: &str) -> Sparql {
    Sparql::commas(Languages::new(language).codes().iter().map(|own| Sparql::text(own)))
}

/// The query for these `predicates` of the entities that match. Without a language it takes any.
pub(super) fn texts_query(
    entities: Sparql,
    predicates: &[&'static str],
    language: Option<&str>,
) -> Sparql {
    let languages = language.map_or(Sparql::fixed("LANG(?text)"), codes);
    let branch = |&own: &&'static str| {
        fill!(
            "patterns/text",
            predicate = Sparql::fixed(own),
            kind = Sparql::text(own),
            languages = &languages
        )
    };
    words(fill!("texts", entities = entities, texts = Sparql::any(predicates.iter().map(branch))))
}

/// The best of some words "language/text". Among equals the order of the texts decides, so that
/// every engine and a dump give the same.
pub(super) fn best<'a>(
    texts: impl Iterator<Item = &'a str>,
    languages: &Languages,
) -> Option<String> {
    let texts = texts
        .filter_map(|word| word.split_once('/'))
        .map(|(own, text)| (own, reply::decoded(text)));
    // Virtuoso makes an empty text for an entity that has none.
    let ranked =
        texts.filter(|own| !own.1.is_empty()).map(|(own, text)| (languages.rank(own, &text), text));
    ranked.max().map(|own| own.1)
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
    pub(super) fn read(said: &[&str], language: &Languages) -> Self {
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
    /// What `predicates` say about each of `entities`, by id. They may be in the `main` graph. One
    /// that has no label in these languages gets one in any other.
    pub(super) async fn texts(
        &self,
        entities: &[Sparql],
        predicates: &[&'static str],
        language: &str,
        main: bool,
    ) -> Result<BTreeMap<String, Details>, Error> {
        let mut found = self.texts_in(entities, predicates, Some(language), main).await?;
        let entity = |id: &String| {
            ItemId::numbered(id)
                .map(Sparql::from)
                .or_else(|| Some(Sparql::property("wd", PropertyId::numbered(id)?)))
        };
        let unlabelled = Vec::from_iter(
            found.iter().filter(|own| own.1.label.is_none()).filter_map(|own| entity(own.0)),
        );
        for (id, any) in self.texts_in(&unlabelled, &[LABEL], None, main).await? {
            found.entry(id).or_default().label = any.label;
        }
        Ok(found)
    }

    /// The same in just these languages, or else in any.
    pub(super) async fn texts_in(
        &self,
        entities: &[Sparql],
        predicates: &[&'static str],
        language: Option<&str>,
        main: bool,
    ) -> Result<BTreeMap<String, Details>, Error> {
        let languages = Languages::new(language.unwrap_or("mul"));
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
            .map(|(id, said)| (id.into(), Details::read(&said, &languages)))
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
