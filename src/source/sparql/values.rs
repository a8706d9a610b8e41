//! The values of statements: the items' own, and those around them that paths need.

use std::collections::{BTreeMap, BTreeSet};

use super::batch::{pairs, words};
use super::patterns::direct;
use super::query::{Sparql, fill};
use super::{Error, Event, Graph, Remote};
use crate::model::{
    Attribute, Date, Draft, ItemId, LinkSource, Links, Note, Pairs, PropertyId, Remark, Snapshot,
    Statements, Step, Value, Values, bitmap,
};

/// Unless values are asked for, more items than this come without literals and without neighbours.
const DETAILED: u64 = 100_000;

fn word(variable: &'static str) -> Sparql {
    fill!("patterns/word", v = Sparql::fixed(variable), longest = Value::LONGEST)
}

/// Reads what `patterns/word.rq` writes.
fn value(word: &str) -> Option<Value> {
    match word.split_at_checked(1)? {
        ("S", text) => Value::text(&super::reply::decoded(text)),
        ("T", timestamp) => Date::from_rdf(timestamp).map(Value::Date),
        _ => Value::from_tagged(word),
    }
}

impl Remote {
    /// The statements that `items` have for `property`, or for all properties. "No value" counts
    /// as a value that is no item. With them come those of a property that no item has.
    async fn own_statements(
        &self,
        items: &[ItemId],
        property: Option<PropertyId>,
        literals: bool,
    ) -> Result<(BTreeMap<PropertyId, Statements>, Statements), Error> {
        self.tell(Event::Stage("values", Some(items.len() as u64)));
        let term =
            |prefix, any| property.map_or(Sparql::fixed(any), |own| Sparql::property(prefix, own));
        let call = |items: &[ItemId]| {
            self.call(words(fill!(
                "values",
                items = items,
                direct = term("wdt", "?direct"),
                no_value = term("wdno", "?class"),
                statement = term("p", "?claim"),
                statement_value = term("ps", "?main"),
                value_node = term("psv", "?precise"),
                literals = Sparql::fixed(if literals { "true" } else { "false" }),
                value = word("?value"),
            )))
        };
        let found =
            self.batched_words(items, if property.is_some() { 1000 } else { 500 }, call).await?;
        let none = Statements {
            best: Some(Pairs::new()),
            literals: literals.then(Values::default),
            deprecated: found.iter().any(|word| word == "ranks").then(Values::default),
            remarks: None,
        };
        let (mut all, mut precise) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (item, rest) in pairs(&found) {
            let [property, sign, text] = Vec::from_iter(rest.splitn(3, '/'))[..] else { continue };
            let Some(property) = PropertyId::from_id(property) else { continue };
            let own = all.entry(property).or_insert_with(|| none.clone());
            match (sign, value(text)) {
                ("=", value @ (None | Some(Value::Item(_)))) => {
                    own.best.get_or_insert_default().push((item, value.and_then(|own| own.item())))
                }
                ("=", Some(value)) => {
                    own.literals.iter_mut().for_each(|own| own.push(item, &value))
                }
                ("-", Some(value)) => {
                    own.deprecated.iter_mut().for_each(|own| own.push(item, &value))
                }
                (precision, Some(Value::Date(date))) => {
                    let date = precision.parse().map(|own| (item, date.with_precision(own)));
                    precise.entry(property).or_default().extend(date)
                }
                _ => {}
            }
        }
        for (property, own) in &mut all {
            own.best.iter_mut().for_each(|pairs| pairs.sort_unstable());
            if let Some((literals, dates)) = own.literals.as_mut().zip(precise.get(property)) {
                *literals = literals.with_precisions(dates);
            }
        }
        Ok((all, none))
    }

    /// The statements that `items` have for `property`.
    pub async fn statements(
        &self,
        items: &[ItemId],
        property: PropertyId,
    ) -> Result<Statements, Error> {
        let (mut all, none) = self.own_statements(items, Some(property), true).await?;
        Ok(all.remove(&property).unwrap_or(none))
    }

    /// For each of `items` its properties, each with its value if that is an item.
    pub async fn profiles(
        &self,
        items: &[ItemId],
    ) -> Result<BTreeMap<ItemId, Vec<(PropertyId, Option<ItemId>)>>, Error> {
        let mut profiles = BTreeMap::<_, Vec<_>>::new();
        for (property, own) in self.own_statements(items, None, true).await?.0 {
            let literals = own.literals.iter().flat_map(Values::iter).map(|own| (own.0, None));
            for (item, value) in own.best.iter().flatten().copied().chain(literals) {
                profiles.entry(item).or_default().push((property, value));
            }
        }
        Ok(profiles)
    }

    /// What an inference must know about the statements that `items` have for `property`.
    pub async fn remarks(
        &self,
        items: &[ItemId],
        property: PropertyId,
    ) -> Result<Vec<(ItemId, Value, Remark)>, Error> {
        self.tell(Event::Stage("qualifiers", Some(items.len() as u64)));
        let qualifier = |own: PropertyId| {
            let [qualifier, node] = ["pq", "pqv"].map(|prefix| Sparql::property(prefix, own));
            fill!(
                "patterns/remark",
                qualifier = qualifier,
                qualifier_node = node,
                id = Sparql::text(&own.to_string()),
                detail = word("?detail")
            )
        };
        let call = |items: &[ItemId]| {
            self.call(words(fill!(
                "remarks",
                items = items,
                statement = Sparql::property("p", property),
                statement_value = Sparql::property("ps", property),
                qualifiers = Sparql::any(Remark::MUTUAL.map(qualifier)),
                value = word("?value"),
            )))
        };
        let remark = |(item, rest): (ItemId, &str)| {
            let (main, remark) = match Vec::from_iter(rest.split('/'))[..] {
                [main, qualifier, detail, precision] => {
                    let detail = match (value(detail), precision.parse()) {
                        (Some(Value::Date(date)), Ok(own)) => {
                            Some(Value::Date(date.with_precision(own)))
                        }
                        (other, _) => other,
                    };
                    (main, Remark::Qualifier(PropertyId::from_id(qualifier)?, detail))
                }
                [main, _] => (main, Remark::Inferred),
                _ => return None,
            };
            Some((item, value(main)?, remark))
        };
        let found = self.batched_words(items, 1000, call).await?;
        Ok(Vec::from_iter(BTreeSet::from_iter(pairs(&found).filter_map(remark))))
    }

    /// Records the statements that `attributes` need.
    pub(super) async fn add_statements(
        &self,
        draft: &mut Draft,
        attributes: &[Attribute],
    ) -> Result<(), Error> {
        let (items, before) = (Vec::from_iter(draft.items.iter().map(ItemId)), draft.entities());
        let members = attributes.iter().flat_map(Attribute::members);
        for property in BTreeSet::from_iter(members.flat_map(Attribute::valued)) {
            if draft.statements.get(&property).is_none_or(|own| own.literals.is_none()) {
                replace_own(draft, property, self.statements(&items, property).await?);
            }
        }
        let paths = Vec::from_iter(attributes.iter().filter_map(Attribute::path));
        for &path in &paths {
            if !draft.reach.covers(path) && !draft.add_path(self, path).await? {
                return Err(Error::invalid(format!(
                    "{path} leads through a hub, to over a million statements. Narrow the scope"
                )));
            }
        }
        let new = draft.entities() - before - &draft.items;
        if paths.is_empty() { Ok(()) } else { self.add_labels(draft, new).await }
    }

    /// Records all statements of the draft's items.
    pub(super) async fn add_values(&self, draft: &mut Draft, literals: bool) -> Result<(), Error> {
        let items = Vec::from_iter(draft.items.iter().map(ItemId));
        let (mut all, none) = self.own_statements(&items, None, literals).await?;
        for property in draft.columns.iter().filter_map(|column| column.0.stated()) {
            all.entry(property).or_insert_with(|| none.clone());
        }
        all.into_iter().for_each(|(property, own)| replace_own(draft, property, own));
        Ok(())
    }

    /// The same with what lies around the items, as far as `values` asks: see [`super::Request`].
    pub(super) async fn add_graph(
        &self,
        draft: &mut Draft,
        values: Option<bool>,
    ) -> Result<(), Error> {
        let is_detailed = values.unwrap_or(draft.items.len() <= DETAILED);
        if values == Some(false) {
            return Ok(());
        }
        self.add_values(draft, is_detailed).await?;
        if !is_detailed {
            draft.provenance.notes.push(Note::NoLiterals);
            return Ok(());
        }
        let mut shown = draft.entities();
        // The neighbours of scholarly works lie in the other graph.
        if self.endpoint.graph != Graph::Scholarly {
            draft.add_neighbours(self).await?;
        }
        // What only a second hop leads to is most of the entities, and is seldom shown.
        shown |= bitmap(draft.links().map(|link| link.1.0).collect());
        self.add_labels(draft, shown - &draft.items).await
    }

    /// `snapshot` with the values of its items' statements, and with what lies around them if
    /// `neighbours` are wanted.
    pub async fn with_values(
        &self,
        snapshot: &Snapshot,
        neighbours: bool,
    ) -> Result<Snapshot, Error> {
        let mut draft = snapshot.to_draft()?;
        if neighbours {
            self.add_graph(&mut draft, Some(true)).await?;
            self.add_terms(&mut draft).await?;
        } else {
            self.add_values(&mut draft, false).await?;
            let values = draft.entities() - &draft.items;
            self.add_labels(&mut draft, values).await?;
        }
        let (time, url) = (self.oldest().unwrap_or_default(), self.endpoint.public_url());
        draft.provenance.notes.retain(|note| *note != Note::NoLiterals);
        draft.provenance.notes.push(Note::FetchedSeparately(Vec::new(), time, url));
        Ok(draft.finish())
    }

    async fn links<U: Sync>(
        &self,
        units: &[U],
        size: usize,
        branches: impl Fn(&[U]) -> Vec<Sparql> + Sync,
    ) -> Result<Links, Error> {
        self.tell(Event::Stage("neighbours", Some(units.len() as u64)));
        let call =
            |units: &[U]| self.call(words(fill!("links", branches = Sparql::any(branches(units)))));
        let mut links = Links::new();
        for (item, rest) in pairs(&self.batched_words(units, size, call).await?) {
            let link = rest
                .split_once('/')
                .and_then(|own| PropertyId::from_id(own.0).zip(ItemId::from_id(own.1)));
            let (property, value) = link.ok_or(Error::Incomplete)?;
            links.entry(property).or_default().push((item, Some(value)));
        }
        Ok(links)
    }
}

/// Puts the items' statements of `property` in place of those that the draft had.
fn replace_own(draft: &mut Draft, property: PropertyId, mut own: Statements) {
    let earlier = draft.statements.remove(&property).unwrap_or_default();
    let others = earlier.best.into_iter().flatten().filter(|pair| !draft.items.contains(pair.0.0));
    own.best = Some(
        own.best.into_iter().flatten().filter(|pair| pair.1.is_some()).chain(others).collect(),
    );
    own.literals = own.literals.or(earlier.literals);
    draft.statements.insert(property, own);
}

fn branch(end: &'static str, entities: &[ItemId], direct: Sparql, limit: usize) -> Sparql {
    fill!(
        "patterns/link",
        end = Sparql::fixed(end),
        entities = entities,
        direct = direct,
        limit = limit
    )
}

impl LinkSource for Remote {
    type Error = Error;

    async fn leaving(&self, entities: &[ItemId]) -> Result<Links, Error> {
        // No reply can be as long as this limit.
        let all = |own: &[ItemId]| vec![branch("?item", own, Sparql::fixed("?predicate"), 1 << 30)];
        self.links(entities, 1000, all).await
    }

    async fn take(&self, steps: &[Step]) -> Result<Vec<Pairs>, Error> {
        let units = Vec::from_iter(
            steps.iter().flat_map(|step| step.from.chunks(1000).map(move |own| (step, own))),
        );
        let each = |&(step, from): &(&Step, &[ItemId])| {
            let end = step.hop.orient(("?item", "?value")).0;
            branch(end, from, direct(step.hop.property), step.limit + 1)
        };
        let mut links = self.links(&units, 12, |units| units.iter().map(each).collect()).await?;
        Ok(steps.iter().map(|step| links.remove(&step.hop.property).unwrap_or_default()).collect())
    }
}
