//! A snapshot under construction.

use std::collections::{BTreeMap, BTreeSet};

use roaring::RoaringBitmap;

use super::format::{ColumnEntry, Header, StatementsEntry, Writer};
use super::storage::Storage;
use super::{
    Attribute, Constraint, ConstraintKinds, ItemId, Pairs, PropertyId, Provenance, Snapshot,
    Statements, Texts,
};

/// The items that have an attribute, by key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    /// They have it.
    pub has: RoaringBitmap,
    /// They state "no value" for it, or a table says `?`. Having it takes precedence.
    pub no_value: RoaringBitmap,
}

impl Column {
    /// Adds the items of `other`.
    pub fn merge(&mut self, other: Self) {
        self.has |= other.has;
        self.no_value |= other.no_value;
    }

    /// The items that state "no value", or else those that have the attribute.
    pub(crate) fn part(&mut self, no_value: bool) -> &mut RoaringBitmap {
        if no_value { &mut self.no_value } else { &mut self.has }
    }
}

/// Keys in any order as a set. Sorting them first is far quicker than inserting each.
pub(crate) fn bitmap(mut keys: Vec<u32>) -> RoaringBitmap {
    keys.sort_unstable();
    keys.dedup();
    RoaringBitmap::from_sorted_iter(keys).expect("the keys are sorted")
}

/// What a source collects. An item's key is its Q-number, or its row number if there are `names`.
#[derive(Clone, Debug)]
pub struct Draft {
    /// Where the data came from.
    pub provenance: Provenance,
    /// The keys of all items. Cells of other keys are dropped.
    pub items: RoaringBitmap,
    /// The attributes, in the order in which they are to be listed.
    pub columns: Vec<(Attribute, Column)>,
    /// The labels of items.
    pub labels: Texts,
    /// The names of a table's objects.
    pub names: Option<Texts>,
    /// The labels of the ids that attributes and the scope mention.
    pub terms: BTreeMap<String, String>,
    /// The properties known to be external identifiers.
    pub identifiers: BTreeSet<PropertyId>,
    /// Pairs of a class and a direct subclass, if the hierarchy above the items' types is known.
    pub hierarchy: Option<Vec<(ItemId, ItemId)>>,
    /// The item-requires-statement constraints between its properties.
    pub constraints: Vec<Constraint>,
    /// All constraints of each property whose own statements the source shows.
    pub constraint_kinds: BTreeMap<PropertyId, ConstraintKinds>,
    /// The statements of the properties whose values matter.
    pub statements: BTreeMap<PropertyId, Statements>,
}

impl Draft {
    /// A draft without items.
    pub fn new(provenance: Provenance) -> Self {
        Self {
            provenance,
            items: RoaringBitmap::new(),
            columns: Vec::new(),
            labels: Texts::default(),
            names: None,
            terms: BTreeMap::new(),
            identifiers: BTreeSet::new(),
            hierarchy: None,
            constraints: Vec::new(),
            constraint_kinds: BTreeMap::new(),
            statements: BTreeMap::new(),
        }
    }

    /// The ids whose labels belong in `terms`.
    pub fn mentioned(&self) -> (BTreeSet<PropertyId>, BTreeSet<ItemId>) {
        let scope = &self.provenance.scope;
        let attributes = || self.columns.iter().map(|(id, _)| id).chain(scope.attributes());
        let classes = scope.classes.iter().flatten().copied();
        (
            attributes().flat_map(Attribute::properties).collect(),
            attributes().filter_map(Attribute::item).chain(classes).collect(),
        )
    }

    /// Encodes the draft. Labels of items outside it serve as `terms`, or are dropped.
    pub fn finish(mut self) -> Snapshot {
        let (_, mentioned) = self.mentioned();
        let mut writer = Writer::new();
        let items = writer.bitmap(self.items.clone());
        let mut columns = Vec::new();
        for (id, Column { mut has, mut no_value }) in self.columns {
            has &= &self.items;
            no_value &= &self.items;
            no_value -= &has;
            writer.hash(format!("{id} {}", no_value.len()).as_bytes());
            let no_value = (!no_value.is_empty()).then(|| writer.bitmap(no_value));
            columns.push(ColumnEntry { id, items: has.len(), has: writer.bitmap(has), no_value });
        }
        let mut mentioned = mentioned.into_iter().filter(|_| self.names.is_none()).peekable();
        let labels = self.labels.write(&mut writer, |key, label| {
            while let Some(item) = mentioned.next_if(|item| item.0 <= key) {
                self.terms.extend((item.0 == key).then(|| (item.to_string(), label.to_owned())));
            }
            self.items.contains(key)
        });
        let names = self.names.map(|names| names.write(&mut writer, |_, _| true));
        let content = writer.digest();
        let hierarchy = self.hierarchy.map(|pairs| {
            writer.pairs(pairs.into_iter().map(|(class, sub)| (class, Some(sub))).collect())
        });
        let mut section = |mut pairs: Pairs| {
            pairs.retain(|(item, _)| self.items.contains(item.0));
            writer.pairs(pairs)
        };
        let statements = self.statements.into_iter().map(|(property, own)| {
            let [best, deprecated] = [own.best, own.deprecated].map(|part| part.map(&mut section));
            (property, StatementsEntry { best, deprecated })
        });
        let statements = statements.collect();
        let identifiers = self.identifiers.into_iter().collect();
        let Self { provenance, terms, constraints, constraint_kinds, .. } = self;
        let header = Header {
            provenance,
            content,
            items,
            columns,
            labels,
            names,
            terms,
            identifiers,
            hierarchy,
            constraints,
            constraint_kinds,
            statements,
        };
        Snapshot::assemble(Storage::Memory(writer.finish(&header).into()), header, self.items)
    }
}
