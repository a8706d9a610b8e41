//! A snapshot under construction.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::format::{ColumnEntry, Header, StatementsEntry, Writer};
use super::snapshot::File;
use super::storage::Storage;
use super::texts::StoredTexts;
use super::{
    Attribute, Column, Constraint, ConstraintKinds, ItemId, Pairs, PropertyId, Provenance,
    Snapshot, SnapshotError, Statements, Texts, reachable,
};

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
        let attributes = || {
            self.columns
                .iter()
                .map(|(id, _)| id)
                .chain(scope.attributes())
                .flat_map(Attribute::members)
        };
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

impl Snapshot {
    /// An editable copy. Types that none of these items have are left out.
    pub fn to_draft(&self) -> Result<Draft, SnapshotError> {
        let File { bytes, header, labels, names, .. } = &*self.file;
        let read = |entry: &ColumnEntry| Ok((entry.id.clone(), self.read(entry)?));
        let mut columns = header.columns.par_iter().map(read).collect::<Result<Vec<_>, _>>()?;
        columns.retain(|(id, column)| !(self.is_type(id) && column.has.is_empty()));
        let own = |texts: &StoredTexts| {
            let mut own = Texts::default();
            texts
                .scan(bytes, |key, _| self.items().contains(key), |key, text| own.push(key, text))
                .map(|()| own)
        };
        // Only the classes above these items' types can narrow them further.
        let types: Vec<_> = columns
            .iter()
            .filter(|(id, _)| self.is_type(id))
            .filter_map(|(id, _)| id.item())
            .collect();
        let hierarchy = self.hierarchy()?.map(|mut pairs| {
            let mut upwards: Vec<_> = pairs.iter().map(|&(class, sub)| (sub, class)).collect();
            upwards.par_sort_unstable();
            let above = reachable(&upwards, &types);
            pairs.retain(|(_, sub)| above.contains(sub.0));
            pairs
        });
        let mut draft = Draft {
            provenance: self.provenance().clone(),
            items: self.items().clone(),
            columns,
            labels: own(labels)?,
            names: names.as_ref().map(own).transpose()?,
            terms: BTreeMap::new(),
            identifiers: header.identifiers.iter().copied().collect(),
            hierarchy,
            constraints: header.constraints.clone(),
            constraint_kinds: header.constraint_kinds.clone(),
            statements: header
                .statements
                .keys()
                .map(|&property| Ok((property, self.statements(property)?)))
                .collect::<Result<_, _>>()?,
        };
        let (properties, items) = draft.mentioned();
        let ids =
            properties.iter().map(|p| p.to_string()).chain(items.iter().map(|q| q.to_string()));
        draft.terms = ids.filter_map(|id| Some((id.clone(), self.own_term(&id)?))).collect();
        Ok(draft)
    }
}
