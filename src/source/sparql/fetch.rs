//! Snapshots from an endpoint: a new one, a wider one, or the same one again.

use roaring::RoaringBitmap;

use super::batch::{BATCH, listing};
use super::columns::{Columns, Plain};
use super::patterns::{Patterns, Start};
use super::query::{Sparql, fill};
use super::sampling::Wanted;
use super::scope::Resolved;
use super::texts::{DATATYPE, LABEL, texts_query};
use super::{Error, Event, Graph, Kind, Remote};
use crate::model::{
    Attribute, Draft, ItemId, Note, PropertyId, Provenance, Remedy, Sampling, Scope, Snapshot,
    Source,
};

/// The most items that one fetch takes. Beyond it the service's budget makes it a matter of hours.
pub(super) const MAX_ITEMS: usize = 1_000_000;
/// The most attributes that a fetch may be asked for.
const MAX_ATTRIBUTES: usize = 2_000;

/// What to fetch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// The items. With no positive condition, those that have any of the attributes.
    pub scope: Scope,
    /// Attributes to record beside every plain property and direct type.
    pub attributes: Vec<Attribute>,
    /// Properties whose frequent richer attributes are recorded too.
    pub expand: Vec<PropertyId>,
    /// Which of those.
    pub kinds: Vec<Kind>,
    /// The most items to take. By default 5,000 of a scope that has over 20,000.
    pub sample: Option<usize>,
    /// The seed of the sample.
    pub seed: u64,
    /// The language of labels.
    pub language: String,
    /// Whether to keep all values of statements, or none. By default it keeps those that are items,
    /// and for up to 100,000 items also short literals and the statements around them.
    pub values: Option<bool>,
}

impl Request {
    /// A request for `scope` with every default.
    pub fn new(scope: Scope) -> Self {
        Self {
            scope,
            attributes: Vec::new(),
            expand: Vec::new(),
            kinds: Kind::ALL.into(),
            sample: None,
            seed: 0,
            language: "en".into(),
            values: None,
        }
    }
}

impl Remote {
    /// The request's full scope, and the attributes known before any expansion.
    fn prepare(&self, request: &Request) -> Result<(Scope, Vec<Attribute>), Error> {
        let mut attributes = request.attributes.clone();
        attributes.extend(request.expand.iter().flat_map(|&p| self.directions(p, &request.kinds)));
        let mut scope = request.scope.clone();
        if (Scope { without: Vec::new(), ..scope.clone() }).is_everything() {
            scope.any_of = attributes.iter().filter(|own| own.path().is_none()).cloned().collect();
        }
        if let Some(path) = scope.attributes().find_map(Attribute::path) {
            return Err(Error::invalid(format!("{path} has ?v, so it can stand only in a rule")));
        }
        let listed = scope.items.as_ref().map_or(0, Vec::len);
        if request.sample == Some(0)
            || request.sample.unwrap_or(0).max(listed) > MAX_ITEMS
            || attributes.len() > MAX_ATTRIBUTES
        {
            return Err(Error::Invalid("a fetch takes 1 to 1,000,000 items and up to 2,000 named attributes. Ask for fewer".into()));
        }
        // Fails now on what would otherwise fail after the slow part.
        self.cells_query(&[], &self.richer(attributes.iter().chain(scope.attributes()))?)?;
        Ok((scope, attributes))
    }

    /// The queries of a fetch, each with its purpose. Q1 stands for ids that earlier replies give.
    pub fn plan(&self, request: &Request) -> Result<Vec<(&'static str, String)>, Error> {
        let (scope, attributes) = self.prepare(request)?;
        let (wikibase, some) = (&self.endpoint.wikibase, [ItemId(1)]);
        let pattern = Resolved::unexpanded(&scope, wikibase, true)?.pattern(
            &Patterns::new(wikibase),
            scope.items.as_deref(),
            &[],
            Start::Classes,
        )?;
        let mut queries = vec![
            (
                "The items in scope. A large scope is sampled by further queries",
                listing(&pattern, super::sampling::LISTED + 1),
            ),
            (
                "Their properties, types and labels, in batches",
                self.properties_query(&some, &request.language),
            ),
        ];
        queries.extend(
            request
                .expand
                .iter()
                .map(|&p| ("What a property's statements hold", self.expand_query(&some, p))),
        );
        for group in self.richer(&attributes)?.chunks(8) {
            queries.push(("Richer attributes, in batches", self.cells_query(&some, group)?));
        }
        let property =
            fill!("patterns/entities", entities = Sparql::property("wd", wikibase.instance_of));
        queries.push((
            "The labels of the properties",
            texts_query(property, &[LABEL, DATATYPE], Some(&request.language)),
        ));
        queries
            .into_iter()
            .map(|(purpose, query)| Ok((purpose, query.into_query(wikibase)?)))
            .collect()
    }

    /// Fetches a snapshot: all that was asked for, or an error.
    pub async fn fetch(&self, request: &Request) -> Result<Snapshot, Error> {
        self.resumable(request, self.fetch_new(request)).await
    }

    async fn fetch_new(&self, request: &Request) -> Result<Snapshot, Error> {
        let (scope, mut requested) = self.prepare(request)?;
        Resolved::unexpanded(&scope, &self.endpoint.wikibase, true)?
            .split_note(self.endpoint.graph)?;
        // The listing shows if the classes hold more than items.
        let mut resolved = self.resolve(&scope, true).await?;
        let mut notes = Vec::from_iter(resolved.split_note(self.endpoint.graph)?);
        let wanted = Wanted { sample: request.sample, seed: request.seed };
        let (mut items, sampling) = match &scope.items {
            None => self.choose(&resolved, wanted).await?,
            Some(listed) => {
                let (current, [gone, elsewhere]) = self.follow(listed).await?;
                if let Some(first) = elsewhere.first().filter(|_| current.is_empty()) {
                    let cause = format!(
                        "the listed items, such as {first}, are in the other part of Wikidata's split graph"
                    );
                    let other = if self.endpoint.graph == Graph::Scholarly {
                        "wikidata"
                    } else {
                        "scholarly"
                    };
                    return Err(Error::Invalid(Remedy::endpoints(&[other, "qlever"]).after(cause)));
                }
                notes.extend(gone.first().map(|&first| Note::UnknownItems(gone.len(), first)));
                notes.extend(
                    elsewhere.first().map(|&first| Note::InOtherGraph(elsewhere.len(), first)),
                );
                let members = self.members(&resolved, &current, BATCH).await?;
                resolved.scope.items = Some(current);
                wanted.out_of(members)
            }
        };
        if items.is_empty() {
            let roots: Vec<_> = resolved.scope.classes.concat();
            let known = self.current_ids(&roots, true).await?;
            return Err(roots
                .into_iter()
                .find(|root| !known.contains_key(root))
                .map_or(Error::EmptyScope, Error::UnknownItem));
        }
        items.sort_unstable();
        for &property in &request.expand {
            requested.extend(self.expand(&items, property, &request.kinds).await?);
        }
        requested.sort();
        requested.dedup();
        let provenance = Provenance {
            scope: resolved.scope.clone(),
            requested,
            sampling,
            only_items: resolved.only_items.load(std::sync::atomic::Ordering::Relaxed),
            language: request.language.clone(),
            notes,
            ..Provenance::new(Source::Blank)
        };
        self.complete(&resolved, &items, provenance, request.values).await
    }

    /// The current ids of `listed`, sorted. With them come those that do not exist, and those of the other graph.
    async fn follow(&self, listed: &[ItemId]) -> Result<(Vec<ItemId>, [Vec<ItemId>; 2]), Error> {
        self.tell(Event::Stage("listed items", Some(listed.len() as u64)));
        let current = self.current_ids(listed, false).await?;
        let ids = std::collections::BTreeSet::from_iter(current.values().flatten().copied());
        let those = |found| {
            listed.iter().copied().filter(|item| current.get(item).copied() == found).collect()
        };
        Ok((ids.into_iter().collect(), [None, Some(None)].map(those)))
    }

    /// The cells and labels of `items`. If one reply gave all of an item's, it also tells which items were absent.
    pub(super) async fn describe(
        &self,
        items: &[ItemId],
        provenance: Provenance,
    ) -> Result<(Draft, Option<RoaringBitmap>), Error> {
        let attributes: Vec<_> =
            provenance.requested.iter().chain(provenance.scope.attributes()).cloned().collect();
        let Plain { mut columns, labels, absent } = self.plain(items, &provenance.language).await?;
        self.add_columns(&mut columns, items, &attributes).await?;
        let is_plain = attributes
            .iter()
            .flat_map(Attribute::members)
            .all(|own| self.endpoint.wikibase.always_records(own));
        let mut draft = Draft::new(provenance);
        labels.iter().for_each(|(item, label)| draft.labels.push(item.0, label));
        draft.items = items.iter().map(|item| item.0).collect();
        draft.columns = columns.into_iter().collect();
        self.add_statements(&mut draft, &attributes).await?;

        draft.provenance.source = Source::Endpoint { url: self.endpoint.public_url() };
        draft.provenance.wikibase = Some(self.endpoint.wikibase.clone());
        draft.provenance.retrieved = self.oldest();
        Ok((draft, is_plain.then_some(absent)))
    }

    async fn complete(
        &self,
        resolved: &Resolved,
        items: &[ItemId],
        provenance: Provenance,
        values: Option<bool>,
    ) -> Result<Snapshot, Error> {
        let (mut draft, absent) = self.describe(items, provenance).await?;
        self.add_graph(&mut draft, values).await?;
        self.add_terms(&mut draft).await?;
        self.add_hierarchy(&mut draft).await?;
        self.add_constraints(&mut draft).await?;
        self.drop_vanished(resolved, &mut draft, absent.filter(|_| values == Some(false))).await?;
        draft.provenance.retrieved = self.oldest();
        Ok(draft.finish())
    }

    /// Those of `items` that are in the scope of `like`, under their current ids and with its
    /// attributes.
    pub async fn fetch_items(
        &self,
        like: &Provenance,
        items: &[ItemId],
    ) -> Result<Snapshot, Error> {
        let job = async {
            let resolved = self.resolve_like(like).await?;
            let members = self.still_in_scope(&resolved, like, items).await?;
            let (mut draft, _) = self.describe(&members, like.clone()).await?;
            self.add_values(&mut draft, true).await?;
            draft.items -= resolved.visibly_outside(&draft);
            Ok(draft.finish())
        };
        self.resumable(items, job).await
    }

    pub(super) async fn still_in_scope(
        &self,
        resolved: &Resolved,
        like: &Provenance,
        items: &[ItemId],
    ) -> Result<Vec<ItemId>, Error> {
        let (mut current, _) = self.follow(items).await?;
        if let Some(listed) = &like.scope.items {
            current.retain(|item| listed.contains(item) || !items.contains(item));
        }
        self.members(resolved, &current, BATCH).await
    }

    /// `old` as it is now, with a column for each of `attributes` too. A whole scope is listed
    /// anew; a sample keeps its items, less those that have left the scope.
    pub async fn fetch_again(
        &self,
        old: &Snapshot,
        attributes: &[Attribute],
    ) -> Result<Snapshot, Error> {
        let mut provenance = old.provenance().clone();
        provenance
            .notes
            .retain(|note| !matches!(note, Note::NoLiterals | Note::FetchedSeparately(..)));
        let values =
            if old.holds_values() { old.holds_neighbours().then_some(true) } else { Some(false) };
        let new = if provenance.sampling == Sampling::Whole {
            let request = Request {
                attributes: provenance.requested.clone(),
                sample: Some((old.items().len() as usize * 4).clamp(20_000, MAX_ITEMS)),
                language: provenance.language,
                values,
                ..Request::new(provenance.scope)
            };
            self.fetch(&request).await?
        } else {
            let items: Vec<_> = old.items().iter().map(ItemId).collect();
            let job = async {
                let resolved = self.resolve_like(&provenance).await?;
                let members = self.still_in_scope(&resolved, &provenance, &items).await?;
                if members.is_empty() {
                    return Err(Error::EmptyScope);
                }
                self.complete(&resolved, &members, provenance, values).await
            };
            self.resumable(&items, job).await?
        };
        self.widen(&new, attributes).await
    }

    /// `snapshot` with a column for each of `attributes` that it lacks.
    pub async fn widen(
        &self,
        snapshot: &Snapshot,
        attributes: &[Attribute],
    ) -> Result<Snapshot, Error> {
        let new: Vec<_> =
            attributes.iter().filter(|attribute| !snapshot.records(attribute)).cloned().collect();
        if new.is_empty() {
            return Ok(snapshot.clone());
        }
        let mut draft = snapshot.to_draft()?;
        let items: Vec<_> = draft.items.iter().map(ItemId).collect();
        let mut columns: Columns = std::mem::take(&mut draft.columns).into_iter().collect();
        let job = async {
            let resolved = self.resolve_like(snapshot.provenance()).await?;
            self.add_columns(&mut columns, &items, &new).await?;
            draft.columns = columns.into_iter().collect();
            self.add_statements(&mut draft, &new).await?;
            self.add_terms(&mut draft).await?;
            self.drop_vanished(&resolved, &mut draft, None).await
        };
        self.resumable((&items, &new), job).await?;
        if !new.iter().all(|own| self.endpoint.wikibase.always_records(own)) {
            let (time, url) = (self.oldest().unwrap_or_default(), self.endpoint.public_url());
            draft.provenance.notes.push(Note::FetchedSeparately(new.clone(), time, url));
        }
        draft.provenance.requested.extend(new);
        Ok(draft.finish())
    }
}
