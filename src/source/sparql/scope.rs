//! A scope as the endpoint sees it: redirects followed, subclasses listed, patterns checked.

use std::collections::{BTreeMap, BTreeSet};

use roaring::{MultiOps, RoaringBitmap};

use super::batch::{ids, pairs, words};
use super::client::Effort;
use super::error::unless_heavy;
use super::patterns::{Patterns, direct};
use super::query::{Sparql, fill};
use super::{Error, Event, Graph, Remote, reply};
use crate::model::{Attribute, Draft, ItemId, Note, PropertyId, Remedy, Scope, Wikibase};

/// The most subclasses that a scope may have. Only the very top of Wikidata has more.
const MAX_CLASSES: usize = 500_000;
/// Up to this many classes are listed in a query. More are left to a property path.
const LISTED_CLASSES: usize = 1000;

/// The classes whose direct instances live in the scholarly graph, from
/// `wdqs-subgraph-definitions-v2.yaml` in wikimedia/wikidata-query-rdf.
const SCHOLARLY: [u32; 49] = [
    187685, 580922, 798134, 815382, 1266946, 1348305, 1385450, 1402850, 1414362, 1504425, 1884156,
    1907875, 2782326, 7316896, 7318358, 10885494, 13442814, 15706459, 18918145, 23927052, 30749496,
    45182324, 46629343, 51282711, 51282918, 51282999, 51283053, 51283092, 51283145, 51283181,
    51283199, 51283219, 51283362, 54670950, 58897583, 59387148, 70471362, 82969330, 91901000,
    92998777, 100328456, 106276531, 110716513, 111475835, 111475860, 111476177, 112585758,
    114613919, 118114827,
];
/// So does every item with "publication type of scholarly work".
const PUBLICATION_TYPE: Attribute = Attribute::Property(PropertyId(13046));

/// A scope that is ready for queries.
pub(super) struct Resolved {
    pub scope: Scope,
    /// For each list of classes in the scope, those and all their subclasses, sorted.
    pub classes: Vec<Vec<ItemId>>,
    user: Sparql,
    /// Whether the endpoint holds the class hierarchy, so that a path can follow it.
    paths: bool,
}

impl Resolved {
    /// The scope without any request: its classes are left to paths.
    pub fn unexpanded(scope: &Scope, wikibase: &Wikibase) -> Result<Self, Error> {
        if scope.classes.is_empty()
            && scope.with.is_empty()
            && scope.any_of.is_empty()
            && scope.items.is_none()
            && scope.pattern.is_none()
        {
            return Err(Error::Invalid(Remedy::GiveScope.after("say which items to fetch")));
        }
        let user = scope.pattern.as_deref().map(|pattern| Sparql::user_pattern(pattern, wikibase));
        Ok(Self {
            scope: scope.clone(),
            classes: Vec::new(),
            user: user.transpose()?.unwrap_or_default(),
            paths: true,
        })
    }

    /// Everything but the first list of classes and the list of items, which callers batch.
    pub fn conditions(&self, patterns: &Patterns) -> Result<Sparql, Error> {
        let scope = &self.scope;
        let has = |attribute| patterns.has(attribute);
        let mut parts: Vec<_> =
            (1..scope.classes.len()).map(|list| self.membership(patterns, list)).collect();
        parts.push(patterns.has_all(&scope.with)?);
        parts.push(Sparql::any(scope.any_of.iter().map(has).collect::<Result<Vec<_>, _>>()?));
        parts.push(self.user.clone());
        for attribute in &scope.without {
            parts.push(fill!("patterns/minus", pattern = has(attribute)?));
        }
        if self.admits_bare_ids() {
            parts.push(fill!("patterns/not_redirect"));
        }
        Ok(Sparql::all(parts.into_iter().chain([patterns.is_item()])))
    }

    /// Whether an id can be in scope without a statement of its own.
    fn admits_bare_ids(&self) -> bool {
        let Scope { classes, with, any_of, pattern, .. } = &self.scope;
        let is_incoming = |attribute: &Attribute| matches!(attribute, Attribute::Incoming(_));
        classes.is_empty()
            && (pattern.is_some()
                || with.iter().chain(any_of).flat_map(Attribute::members).any(is_incoming))
    }

    fn membership(&self, patterns: &Patterns, list: usize) -> Sparql {
        match self.classes.get(list) {
            Some(all) if all.len() <= LISTED_CLASSES || !self.paths => patterns.typed(all),
            _ => patterns.instance(&self.scope.classes[list]),
        }
    }

    /// The whole scope as one pattern.
    pub fn pattern(&self, patterns: &Patterns) -> Result<Sparql, Error> {
        let among = self.scope.items.as_deref().map(|items| fill!("patterns/among", items = items));
        let classes = (!self.scope.classes.is_empty()).then(|| self.membership(patterns, 0));
        Ok(Sparql::all(among.into_iter().chain(classes).chain([self.conditions(patterns)?])))
    }

    /// The items of `draft` whose own cells show that they are not in scope.
    pub fn visibly_outside(&self, draft: &Draft) -> RoaringBitmap {
        let having = |test: &dyn Fn(&Attribute) -> bool| {
            draft.columns.iter().filter(|(id, _)| test(id)).map(|(_, column)| &column.has).union()
        };
        let instance_of = draft.provenance.wikibase.as_ref().map(|wikibase| wikibase.instance_of);
        let any = |attributes: &[Attribute]| {
            having(&|id| attributes.iter().any(|own| own.members().contains(id)))
        };
        let mut inside = &draft.items - any(&self.scope.without);
        for classes in &self.classes {
            let is_type = |(property, class)| {
                Some(property) == instance_of && classes.binary_search(&class).is_ok()
            };
            inside &= having(&|id| id.statement().is_some_and(is_type));
        }
        // A range has no column to look at.
        let is_visible = |own: &Attribute| !own.members().iter().any(Attribute::is_derived);
        for attribute in self.scope.with.iter().filter(|own| is_visible(own)) {
            inside &= any(std::slice::from_ref(attribute));
        }
        if !self.scope.any_of.is_empty() && self.scope.any_of.iter().all(is_visible) {
            inside &= any(&self.scope.any_of);
        }
        &draft.items - inside
    }

    /// What a reader must know about this scope on one part of the split graph.
    pub fn split_note(&self, graph: Graph) -> Result<Option<Note>, Error> {
        let scholarly = |class: &ItemId| SCHOLARLY.contains(&class.0);
        let wanted = self.scope.classes.iter().flatten().any(scholarly)
            || self.scope.with.contains(&PUBLICATION_TYPE);
        match graph {
            Graph::Main if wanted => Err(Error::Invalid(
                Remedy::endpoints(&["scholarly", "qlever"])
                    .after("these are scholarly works, which this endpoint does not hold"),
            )),
            Graph::Main if self.classes.iter().all(|classes| classes.iter().any(scholarly)) => {
                Ok(Some(Note::ScholarlyLeftOut))
            }
            Graph::Scholarly => Ok(Some(Note::ScholarlyOnly)),
            _ => Ok(None),
        }
    }
}

impl Remote {
    /// For those of `items` that exist, the id that they have now.
    pub(super) async fn current_ids(
        &self,
        items: &[ItemId],
        main: bool,
    ) -> Result<BTreeMap<ItemId, ItemId>, Error> {
        let call = |items: &[ItemId]| {
            let query = words(fill!("exists", items = items));
            if main { self.call_main(query) } else { self.call(query) }
        };
        let mut current = BTreeMap::new();
        for (item, target) in pairs(&self.batched_words(items, 2000, call).await?) {
            let id = current.entry(item).or_insert(item);
            *id = ItemId::from_id(target).unwrap_or(*id);
        }
        Ok(current)
    }

    pub(super) async fn resolve(&self, scope: &Scope) -> Result<Resolved, Error> {
        let mut resolved = Resolved::unexpanded(scope, &self.endpoint.wikibase)?;
        resolved.paths = self.endpoint.main.is_none();
        for roots in &mut resolved.scope.classes {
            self.tell(Event::Stage("subclasses", None));
            // A class may have no triple of its own in an extract, and still have instances.
            let current = self.current_ids(roots, true).await?;
            roots.iter_mut().for_each(|root| *root = *current.get(root).unwrap_or(root));
            resolved.classes.push(self.subclasses(roots).await?);
        }
        Ok(resolved)
    }

    /// `roots` and all below them: by one path if the service manages, else level by level.
    async fn subclasses(&self, roots: &[ItemId]) -> Result<Vec<ItemId>, Error> {
        let step = direct(self.endpoint.wikibase.subclass_of);
        let below = |classes: &[ItemId], path: Sparql| {
            self.call_main(words(fill!("subclasses", classes = classes, path = path)))
        };
        let mut found: BTreeSet<_> = roots.iter().copied().collect();
        let mut level = roots.to_vec();
        if let Some(all) = unless_heavy(
            self.get(&below(roots, step.clone().repeated())?, Effort::Once, reply::words).await,
        )? {
            found.extend(ids(&all));
            level.clear();
        }
        while !level.is_empty() && found.len() <= MAX_CLASSES {
            level = ids(&self
                .batched_words(&level, 2000, |classes| below(classes, step.clone()))
                .await?);
            level.retain(|&class| found.insert(class));
            level.sort_unstable();
        }
        if found.len() > MAX_CLASSES {
            return Err(Error::Invalid(
                "the class has over 500,000 subclasses. Choose a narrower one".into(),
            ));
        }
        Ok(found.into_iter().collect())
    }

    /// Takes out the items that were deleted, merged or edited out of the scope while they were
    /// fetched. They would seem to lack everything. If there are many, the endpoint is at fault.
    pub(super) async fn drop_vanished(
        &self,
        resolved: &Resolved,
        draft: &mut Draft,
    ) -> Result<(), Error> {
        // Listed backwards, so that the cache keeps this reply apart from the first look at a list.
        let items = Vec::from_iter(draft.items.iter().rev().map(ItemId));
        self.tell(Event::Stage("checking", Some(items.len() as u64)));
        let current = self.afresh(self.current_ids(&items, false)).await?;
        let mut gone: Vec<_> =
            items.iter().copied().filter(|item| current.get(item) != Some(item)).collect();
        if resolved.admits_bare_ids() {
            let members = self.afresh(self.members(resolved, &gone, 2000)).await?;
            gone.retain(|item| members.binary_search_by(|other| item.cmp(other)).is_err());
        }
        let gone = resolved.visibly_outside(draft)
            | RoaringBitmap::from_iter(gone.iter().map(|item| item.0));
        let (count, Some(first)) = (gone.len() as usize, gone.min()) else { return Ok(()) };
        if count > (items.len() / 50).max(5) || 2 * count > items.len() {
            return Err(Error::Vanished(count, items.len()));
        }
        draft.items -= gone;
        draft.provenance.notes.push(Note::Vanished(count, ItemId(first)));
        Ok(())
    }

    /// Those of `candidates` that are in scope, whatever its list of items, in the same order.
    pub(super) async fn members(
        &self,
        resolved: &Resolved,
        candidates: &[ItemId],
        size: usize,
    ) -> Result<Vec<ItemId>, Error> {
        let wikibase = &self.endpoint.wikibase;
        let conditions = resolved.conditions(&Patterns::new(wikibase))?;
        let call = |items: &[ItemId]| {
            self.call(words(match resolved.classes.is_empty() {
                false => fill!(
                    "probe",
                    items = items,
                    instance_of = direct(wikibase.instance_of),
                    pattern = &conditions
                ),
                true => {
                    let pattern =
                        Sparql::all([fill!("patterns/among", items = items), conditions.clone()]);
                    fill!("items", pattern = pattern, limit = items.len())
                }
            }))
        };
        let found = self.batched_words(candidates, size, call).await?;
        let members: BTreeSet<_> = match resolved.classes.first() {
            None => ids(&found).into_iter().collect(),
            Some(classes) => {
                let wanted = |id: &str| {
                    ItemId::from_id(id).is_some_and(|class| classes.binary_search(&class).is_ok())
                };
                pairs(&found).filter(|(_, class)| wanted(class)).map(|(item, _)| item).collect()
            }
        };
        Ok(candidates.iter().copied().filter(|item| members.contains(item)).collect())
    }
}
