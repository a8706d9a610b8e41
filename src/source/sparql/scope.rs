//! A scope as the endpoint sees it: redirects followed, subclasses listed, patterns checked.

use std::collections::{BTreeMap, BTreeSet};

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use roaring::{MultiOps, RoaringBitmap};

use super::batch::{BATCH, ids, pairs, words};
use super::client::Effort;
use super::error::unless_heavy;
use super::patterns::{Patterns, Start, direct};
use super::query::{Sparql, fill};
use super::{Error, Event, Graph, Remote, reply};
use crate::model::{
    Attribute, Draft, ItemId, Note, PropertyId, Provenance, Remedy, Scope, Wikibase,
};

/// The most subclasses that a scope may have. Only the very top of Wikidata has more.
const MAX_CLASSES: usize = 500_000;
/// Up to this many classes are listed in a query. More are left to a property path.
const LISTED_CLASSES: usize = 1000;
/// How many items of a fetch are looked at again at its end.
const SPOT_CHECK: usize = 500;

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
    /// Whether its classes hold no properties or lexemes. Testing for that means reading each id.
    pub only_items: AtomicBool,
}

impl Resolved {
    /// The scope without any request: its classes are left to paths.
    pub fn unexpanded(scope: &Scope, wikibase: &Wikibase, only_items: bool) -> Result<Self, Error> {
        if !scope.classes.is_empty() && wikibase.instance_of == Wikibase::NO_PROPERTY {
            return Err(Error::invalid(
                "no property of this Wikibase is called \"instance of\", so it has no classes. Give instance_of in the config file, or choose items by their attributes",
            ));
        }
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
            only_items: (only_items && !scope.classes.is_empty()).into(),
        })
    }

    /// Everything but the first list of classes and the list of items, which callers batch.
    /// The items must have the attributes `also` too.
    pub fn conditions(&self, patterns: &Patterns, also: &[Attribute]) -> Result<Sparql, Error> {
        let scope = &self.scope;
        let has = |attribute| patterns.has(attribute);
        let mut parts: Vec<_> = (1..scope.classes.len())
            .map(|list| Sparql::any(self.membership(patterns, list, Start::Conditions)))
            .collect();
        parts.push(patterns.has_all(&Attribute::distinct(scope.with.iter().chain(also)))?);
        parts.push(Sparql::any(scope.any_of.iter().map(has).collect::<Result<Vec<_>, _>>()?));
        parts.push(self.user.clone());
        for attribute in &scope.without {
            parts.push(fill!("patterns/minus", pattern = has(attribute)?));
        }
        if self.admits_bare_ids() {
            parts.push(fill!("patterns/not_redirect"));
        }
        Ok(Sparql::all(parts))
    }

    /// The test for being an item, unless the scope implies that.
    pub fn item_filter(&self, patterns: &Patterns) -> Sparql {
        if self.only_items.load(Relaxed) || self.scope.items.is_some() {
            Sparql::default()
        } else {
            patterns.is_item()
        }
    }

    /// Whether an engine has both a list of classes and a condition to start from.
    pub fn has_two_starts(&self, also: &[Attribute]) -> bool {
        let Scope { with, any_of, pattern, items, .. } = &self.scope;
        let has_condition =
            pattern.is_some() || [with, any_of, also].iter().any(|own| !own.is_empty());
        has_condition && items.is_none() && self.classes.first().is_some_and(|all| all.len() > 1)
    }

    /// The scope's list of items in batches, or a single `None` if it has no list.
    pub fn batches(&self) -> Vec<Option<&[ItemId]>> {
        self.scope
            .items
            .as_ref()
            .map_or(vec![None], |items| items.chunks(BATCH).map(Some).collect())
    }

    /// Whether an id can be in scope without a statement of its own.
    fn admits_bare_ids(&self) -> bool {
        let Scope { classes, with, any_of, pattern, .. } = &self.scope;

        classes.is_empty()
            && (pattern.is_some()
                || with
                    .iter()
                    .chain(any_of)
                    .flat_map(Attribute::members)
                    .any(Attribute::is_incoming))
    }

    /// The ways of being in one list of classes.
    fn membership(&self, patterns: &Patterns, list: usize, start: Start) -> Vec<Sparql> {
        match self.classes.get(list) {
            Some(all) if all.len() <= LISTED_CLASSES || !self.paths => {
                vec![patterns.typed(all, start)]
            }
            _ => patterns.instances(&self.scope.classes[list]),
        }
    }

    /// The items in scope that have the attributes `also`. If the scope lists items, `among` is some of those.
    pub fn pattern(
        &self,
        patterns: &Patterns,
        among: Option<&[ItemId]>,
        also: &[Attribute],
        start: Start,
    ) -> Result<Sparql, Error> {
        // Blazegraph would multiply a list of items by a list of classes.
        let start = if among.is_some() { Start::Conditions } else { start };
        let among = among.map(|items| fill!("patterns/among", items = items)).unwrap_or_default();
        let ways = if self.scope.classes.is_empty() {
            vec![Sparql::default()]
        } else {
            self.membership(patterns, 0, start)
        };
        let rest = Sparql::all([self.conditions(patterns, also)?, self.item_filter(patterns)]);
        // The conditions stand in each branch. Beside a UNION, Blazegraph would read them first.
        Ok(Sparql::any(ways.into_iter().map(|way| Sparql::all([among.clone(), way, rest.clone()]))))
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
    /// Tries `ask` from the start that worked last, and after a timeout from the other one. A rare
    /// condition in a large class is found quickly only from the condition, and the reverse.
    pub(super) async fn either_start<T, F>(
        &self,
        has_choice: bool,
        ask: impl Fn(Start) -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let is_turned = has_choice && self.prefers_conditions.load(Relaxed);
        let start = |is_turned| if is_turned { Start::Conditions } else { Start::Classes };
        match ask(start(is_turned)).await {
            Err(Error::TooHeavy(_)) if has_choice => ask(start(!is_turned))
                .await
                .inspect(|_| self.prefers_conditions.store(!is_turned, Relaxed)),
            result => result,
        }
    }

    /// For those of `items` that exist, the id that they have now. It is none if the item is in the other graph.
    pub(super) async fn current_ids(
        &self,
        items: &[ItemId],
        main: bool,
    ) -> Result<BTreeMap<ItemId, Option<ItemId>>, Error> {
        let call = |items: &[ItemId]| {
            let query = words(fill!("exists", items = items));
            if main { self.call_main(query) } else { self.call(query) }
        };
        let mut current = BTreeMap::new();
        for (item, target) in pairs(&self.batched_words(items, BATCH, call).await?) {
            let id = current.entry(item).or_insert(Some(item));
            *id = id.map(|own| ItemId::from_id(target).unwrap_or(own)).filter(|_| target != "~");
        }
        Ok(current)
    }

    /// The scope of data that has been fetched.
    pub(super) async fn resolve_like(&self, like: &Provenance) -> Result<Resolved, Error> {
        self.resolve(&like.scope, like.only_items).await
    }

    pub(super) async fn resolve(&self, scope: &Scope, only_items: bool) -> Result<Resolved, Error> {
        let mut resolved = Resolved::unexpanded(scope, &self.endpoint.wikibase, only_items)?;
        resolved.paths = self.endpoint.main.is_none();
        let _alone = self.resolving.lock().await;
        for roots in &mut resolved.scope.classes {
            self.tell(Event::Stage("subclasses", None));
            resolved.classes.push(self.subclasses(roots).await?);
        }
        Ok(resolved)
    }

    /// The words of `descendants.rq`, unless that is too much for the service.
    async fn descendants(&self, roots: &[ItemId]) -> Result<Option<Vec<String>>, Error> {
        let step = direct(self.endpoint.wikibase.subclass_of);
        let below = |&class: &ItemId| {
            fill!(
                "descendants",
                class = class,
                id = Sparql::text(&class.to_string()),
                subclass_of = &step
            )
        };
        let call = self.call_main(words(Sparql::any(roots.iter().map(below))))?;
        unless_heavy(self.get(&call, Effort::Once, reply::words).await)
    }

    /// `roots` and all below them: by paths if the service manages, else level by level.
    /// A root that is a redirect is replaced by its target.
    async fn subclasses(&self, roots: &mut [ItemId]) -> Result<Vec<ItemId>, Error> {
        let mut below = self.descendants(roots).await?;
        if below.as_ref().is_none_or(|words| pairs(words).next().is_some()) {
            let current = self.current_ids(roots, true).await?;
            // A class may have no triple of its own in an extract, and still have instances.
            roots
                .iter_mut()
                .for_each(|root| *root = current.get(root).copied().flatten().unwrap_or(*root));
            if below.is_some() {
                below = self.descendants(roots).await?;
            }
        }
        let mut level = if below.is_some() { Vec::new() } else { roots.to_vec() };
        let mut found =
            BTreeSet::from_iter(roots.iter().copied().chain(ids(&below.unwrap_or_default())));
        let step = direct(self.endpoint.wikibase.subclass_of);
        let below = |classes: &[ItemId]| {
            self.call_main(words(fill!("subclasses", classes = classes, subclass_of = &step)))
        };
        while !level.is_empty() && found.len() <= MAX_CLASSES {
            level = ids(&self.batched_words(&level, BATCH, below).await?);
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
    ///
    /// If one reply gave all cells of an item, it also showed which were `absent`. A few items then
    /// suffice to show that the endpoint has not lost its data since.
    pub(super) async fn drop_vanished(
        &self,
        resolved: &Resolved,
        draft: &mut Draft,
        absent: Option<RoaringBitmap>,
    ) -> Result<(), Error> {
        // Listed backwards, so that the cache keeps this reply apart from the first look at a list.
        let items = Vec::from_iter(draft.items.iter().rev().map(ItemId));
        let spot =
            Vec::from_iter(items.iter().copied().step_by(items.len().div_ceil(SPOT_CHECK).max(1)));
        let mut gone = match absent {
            Some(absent)
                if items.len() > SPOT_CHECK
                    && self.gone(&spot).await?.iter().all(|own| absent.contains(own.0)) =>
            {
                absent.iter().rev().map(ItemId).collect()
            }
            absent => {
                let later =
                    RoaringBitmap::from_iter(self.gone(&items).await?.iter().map(|own| own.0));
                Vec::from_iter((later | absent.unwrap_or_default()).iter().rev().map(ItemId))
            }
        };
        if resolved.admits_bare_ids() {
            let members = self.afresh(self.members(resolved, &gone, BATCH)).await?;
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

    /// Those of `items` that do not exist under their ids now.
    async fn gone(&self, items: &[ItemId]) -> Result<Vec<ItemId>, Error> {
        self.tell(Event::Stage("checking", Some(items.len() as u64)));
        let current = self.afresh(self.current_ids(items, false)).await?;
        Ok(items.iter().copied().filter(|item| current.get(item) != Some(&Some(*item))).collect())
    }

    /// Those of `candidates` that are in scope, whatever its list of items, in the same order.
    pub(super) async fn members(
        &self,
        resolved: &Resolved,
        candidates: &[ItemId],
        size: usize,
    ) -> Result<Vec<ItemId>, Error> {
        let wikibase = &self.endpoint.wikibase;
        let conditions = resolved.conditions(&Patterns::new(wikibase), &[])?;
        let call = |items: &[ItemId]| {
            self.call(words(match resolved.classes.is_empty() {
                false => fill!(
                    "probe",
                    items = items,
                    instance_of = direct(wikibase.instance_of),
                    pattern = &conditions
                ),
                true => fill!("members", items = items, pattern = &conditions),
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
