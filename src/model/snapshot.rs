//! Items × attributes with labels and provenance, immutable and read on demand.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use hashbrown::HashMap;
use rayon::prelude::*;
use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize};

use super::format::{ColumnEntry, Header, MAGIC, Section};
use super::storage::Storage;
use super::texts::StoredTexts;
use super::{
    Attribute, Column, Constraint, ConstraintKinds, ItemId, ItemKey, PropertyId, Provenance,
    SnapshotError, Statements,
};

/// Items × attributes, with labels and provenance. Clones share their data.
///
/// Every read checks the part of the file that it touches, and so can fail.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(super) file: Arc<File>,
    /// Once narrowed, the snapshot shows only some items of its file.
    narrowed: Option<Arc<(RoaringBitmap, Provenance)>>,
}

#[derive(Debug)]
pub(super) struct File {
    pub bytes: Storage,
    pub header: Header,
    items: RoaringBitmap,
    positions: HashMap<Attribute, usize>,
    pub labels: StoredTexts,
    pub names: Option<StoredTexts>,
    keys: OnceLock<Option<HashMap<String, u32>>>,
}

/// An item as it is shown to people.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Item {
    /// Its id, or its name in a table.
    #[serde(rename = "item")]
    pub id: String,
    /// Its label, or failing that its id.
    pub label: String,
    /// Its page, if it is an entity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

impl Item {
    pub(crate) fn named(name: String) -> Self {
        Self { id: name.clone(), label: name, url: None }
    }
}

impl std::fmt::Display for Item {
    /// Its label with its id.
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { id, label, .. } = self;
        if label == id { f.write_str(id) } else { write!(f, "{label} ({id})") }
    }
}

/// What is recorded about one item.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// The attributes that it has.
    pub has: Vec<Attribute>,
    /// The attributes for which it states "no value".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub no_value: Vec<Attribute>,
}

impl Row {
    /// Adds those of `attributes` that are alternatives and that the row settles.
    pub(crate) fn add_alternatives<'a>(
        &mut self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) {
        for attribute in attributes.into_iter().filter(|own| own.members().len() > 1) {
            if attribute.members().iter().any(|own| self.has.contains(own)) {
                self.has.push(attribute.clone());
            } else if attribute.members().iter().all(|own| self.no_value.contains(own)) {
                self.no_value.push(attribute.clone());
            }
        }
    }
}

/// An attribute and the number of items that have it.
pub type Coverage<'a> = (&'a Attribute, u64);

impl Snapshot {
    /// Whether `bytes` start like a snapshot file.
    pub fn recognises(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC)
    }

    /// Opens the bytes of a snapshot file.
    pub fn from_bytes(bytes: Bytes) -> Result<Self, SnapshotError> {
        Self::from_storage(Storage::Memory(bytes))
    }

    /// Opens a snapshot file of this length. Its parts are read when they are needed.
    pub fn from_file(file: std::fs::File, length: usize) -> Result<Self, SnapshotError> {
        Self::from_storage(Storage::File(file.into(), length))
    }

    fn from_storage(bytes: Storage) -> Result<Self, SnapshotError> {
        let header = Header::read(&bytes)?;
        let items = header.items.bitmap(&bytes)?;
        Ok(Self::assemble(bytes, header, items))
    }

    pub(super) fn assemble(bytes: Storage, header: Header, items: RoaringBitmap) -> Self {
        let positions = header.columns.iter().enumerate().map(|(i, c)| (c.id.clone(), i)).collect();
        let labels = StoredTexts::new(&header.labels);
        let names = header.names.as_deref().map(StoredTexts::new);
        let file = File { bytes, header, items, positions, labels, names, keys: OnceLock::new() };
        Self { file: Arc::new(file), narrowed: None }
    }

    /// The same data in memory, without the items that narrowing left out.
    pub fn detached(&self) -> Result<Self, SnapshotError> {
        match &self.file.bytes {
            _ if self.narrowed.is_some() => Ok(self.to_draft()?.finish()),
            Storage::Memory(_) => Ok(self.clone()),
            Storage::File(_, length) => {
                let copy = Self::from_bytes(self.file.bytes.read(0, *length)?)?;
                // The file may have been overwritten since it was opened.
                let is_same = copy.content_hash() == self.content_hash();
                if is_same { Ok(copy) } else { Err(SnapshotError::Damaged) }
            }
        }
    }

    /// The bytes of a snapshot file that holds just these items, all of them verified.
    pub fn to_bytes(&self) -> Result<Bytes, SnapshotError> {
        let own = self.detached()?;
        let File { bytes, header, .. } = &*own.file;
        header.sections().try_for_each(|section| section.read(bytes).map(drop))?;
        bytes.read(0, bytes.len())
    }

    /// The same data restricted to `items`, described by `provenance`.
    pub fn restricted(&self, items: &RoaringBitmap, provenance: Provenance) -> Self {
        let narrowed = Some(Arc::new((items & self.items(), provenance)));
        Self { file: Arc::clone(&self.file), narrowed }
    }

    /// Where the data came from.
    pub fn provenance(&self) -> &Provenance {
        self.narrowed.as_ref().map_or(&self.file.header.provenance, |narrowed| &narrowed.1)
    }

    /// A hash of the items, cells and item labels, whatever their source. None once narrowed.
    pub fn content_hash(&self) -> Option<&str> {
        self.narrowed.is_none().then_some(&self.file.header.content)
    }

    /// The keys of the items.
    pub fn items(&self) -> &RoaringBitmap {
        self.narrowed.as_ref().map_or(&self.file.items, |narrowed| &narrowed.0)
    }

    /// The key of each item, in ascending order.
    pub fn keys(&self) -> impl Iterator<Item = ItemKey> {
        self.items().iter().map(ItemKey)
    }

    /// Whether one is a clone of the other.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file)
            && self.narrowed.as_ref().map(Arc::as_ptr) == other.narrowed.as_ref().map(Arc::as_ptr)
    }

    /// Whether keys are Q-numbers rather than a table's row numbers.
    pub fn holds_entities(&self) -> bool {
        self.file.names.is_none()
    }

    /// All attributes.
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.file.header.columns.iter().map(|entry| &entry.id)
    }

    /// Whether the snapshot records `attribute`.
    pub fn records(&self, attribute: &Attribute) -> bool {
        // A plain property without a column is one that no item has.
        let is_known = |own: &Attribute| {
            self.records(own) || matches!(own, Attribute::Property(_)) && self.holds_entities()
        };
        self.file.positions.contains_key(attribute)
            || self.alternatives(attribute).is_some_and(|any| {
                any.iter().all(is_known) && any.iter().any(|own| self.records(own))
            })
    }

    /// The alternatives that `attribute` stands for. In a table, `a|b` does unless it is a column's name.
    pub(crate) fn alternatives(&self, attribute: &Attribute) -> Option<Vec<Attribute>> {
        match attribute {
            Attribute::Any(members) => Some(members.clone()),
            Attribute::Named(name)
                if name.contains('|') && !self.file.positions.contains_key(attribute) =>
            {
                Some(name.split('|').map(Attribute::from_id).collect())
            }
            _ => None,
        }
    }

    /// The attributes that `wanted` accepts, each with the number of items that have it.
    pub fn coverage(
        &self,
        wanted: impl Fn(&Attribute) -> bool + Sync,
    ) -> Result<Vec<Coverage<'_>>, SnapshotError> {
        let entries = self.file.header.columns.iter().filter(|entry| wanted(&entry.id));
        if self.narrowed.is_none() {
            return Ok(entries.map(|entry| (&entry.id, entry.items)).collect());
        }
        let count = |entry: &ColumnEntry| {
            entry.has.bitmap(&self.file.bytes).map(|has| has.intersection_len(self.items()))
        };
        let entries: Vec<_> = entries.collect();
        entries.into_par_iter().map(|entry| Ok((&entry.id, count(entry)?))).collect()
    }

    /// The items that have `attribute`. It is empty if the snapshot does not record it.
    pub fn column(&self, attribute: &Attribute) -> Result<Column, SnapshotError> {
        let entry = self.file.positions.get(attribute).map(|&i| &self.file.header.columns[i]);
        if let Some(members) = self.alternatives(attribute).filter(|_| entry.is_none()) {
            let columns =
                members.iter().map(|own| self.column(own)).collect::<Result<Vec<_>, _>>()?;
            let either = |a: Column, b: Column| Column {
                has: a.has | b.has,
                no_value: a.no_value & b.no_value,
            };
            return Ok(columns.into_iter().reduce(either).unwrap_or_default());
        }
        let mut column = entry.map_or(Ok(Column::default()), |entry| self.read(entry))?;
        // "No value" for P106 also settles P106=Q1, and whatever else needs a P106.
        if let Some(property) = attribute.implied().first().and_then(|p| self.file.positions.get(p))
            && let Some(no_value) = self.file.header.columns[*property].no_value
        {
            column.no_value |= (no_value.bitmap(&self.file.bytes)? & self.items()) - &column.has;
        }
        Ok(column)
    }

    pub(super) fn read(&self, entry: &ColumnEntry) -> Result<Column, SnapshotError> {
        let bytes = &self.file.bytes;
        let no_value = entry.no_value.map(|section| section.bitmap(bytes)).transpose()?;
        let mut column =
            Column { has: entry.has.bitmap(bytes)?, no_value: no_value.unwrap_or_default() };
        if self.narrowed.is_some() {
            column.has &= self.items();
            column.no_value &= self.items();
        }
        Ok(column)
    }

    /// Everything recorded about the item with this key. It reads every column.
    pub fn row(&self, key: ItemKey) -> Result<Row, SnapshotError> {
        self.row_among(key, self.attributes())
    }

    pub(crate) fn row_among<'a>(
        &self,
        key: ItemKey,
        attributes: impl Iterator<Item = &'a Attribute>,
    ) -> Result<Row, SnapshotError> {
        let mut row = Row::default();
        for attribute in attributes {
            let column = self.column(attribute)?;
            row.has.extend(column.has.contains(key.0).then(|| attribute.clone()));
            row.no_value.extend(column.no_value.contains(key.0).then(|| attribute.clone()));
        }
        Ok(row)
    }

    /// The item with this key.
    pub fn item(&self, ItemKey(key): ItemKey) -> Result<Item, SnapshotError> {
        let File { bytes, labels, names, .. } = &*self.file;
        let id = match names {
            Some(names) => names.get(bytes, key)?.ok_or(SnapshotError::Damaged)?.to_owned(),
            None => ItemId(key).to_string(),
        };
        let label = labels.get(bytes, key)?.unwrap_or(&id).to_owned();
        Ok(Item { url: self.page(&id), id, label })
    }

    /// The key of the item with exactly this id or name.
    pub fn key(&self, id: &str) -> Result<Option<ItemKey>, SnapshotError> {
        let key = match &self.file.names {
            None => ItemId::from_id(id).map(|item| item.0),
            Some(names) => {
                let keys = self.file.keys.get_or_init(|| {
                    let mut keys = HashMap::new();
                    names
                        .scan(
                            &self.file.bytes,
                            |_, _| true,
                            |key, name| _ = keys.insert(name.to_owned(), key),
                        )
                        .ok()
                        .map(|()| keys)
                });
                keys.as_ref().ok_or(SnapshotError::Damaged)?.get(id).copied()
            }
        };
        Ok(key.filter(|&key| self.items().contains(key)).map(ItemKey))
    }

    /// The page of the item with this id, if it is an entity.
    pub fn page(&self, id: &str) -> Option<String> {
        Some(self.provenance().wikibase.as_ref()?.page(ItemId::from_id(id)?))
    }

    /// Visits the items whose name in a table, or else whose label, passes `test`.
    pub(super) fn scan_names(
        &self,
        test: impl Fn(u32, &str) -> bool + Sync,
        visit: impl FnMut(u32, &str),
    ) -> Result<(), SnapshotError> {
        let texts = self.file.names.as_ref().unwrap_or(&self.file.labels);
        texts.scan(
            &self.file.bytes,
            |key, text| test(key, text) && self.items().contains(key),
            visit,
        )
    }

    /// The label of an id that attributes or the scope mention, or failing that the id.
    pub fn term(&self, id: String) -> String {
        let built_in = || Some(self.built_in(PropertyId::from_id(&id)?)?.1.to_owned());
        self.own_term(&id).or_else(built_in).unwrap_or(id)
    }

    fn built_in(&self, property: PropertyId) -> Option<(&'static str, &'static str)> {
        self.provenance()
            .wikibase
            .as_ref()
            .filter(|own| own.is_wikidata())
            .and_then(|_| super::properties::look_up(property))
    }

    pub(super) fn own_term(&self, id: &str) -> Option<String> {
        let File { bytes, header, labels, .. } = &*self.file;
        let as_item = || {
            labels
                .get(
                    bytes,
                    ItemId::from_id(id)
                        .filter(|_| self.narrowed.is_some() && self.holds_entities())?
                        .0,
                )
                .ok()?
                .map(str::to_owned)
        };
        header.terms.get(id).cloned().or_else(as_item)
    }

    pub(crate) fn terms(&self) -> &BTreeMap<String, String> {
        &self.file.header.terms
    }

    /// The attribute in words.
    pub fn label(&self, attribute: &Attribute) -> String {
        attribute.describe(&|id| self.term(id))
    }

    pub(crate) fn labels<'a>(
        &self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> Vec<String> {
        attributes.into_iter().map(|attribute| self.label(attribute)).collect()
    }

    /// Whether `attribute` is a direct type, such as `P31=Q5`.
    pub fn is_type(&self, attribute: &Attribute) -> bool {
        let wikibase = self.provenance().wikibase.as_ref().filter(|_| self.holds_entities());
        matches!((attribute, wikibase), (Attribute::Value(p, _), Some(w)) if *p == w.instance_of)
    }

    /// Whether `attribute` links to another database, rather than stating a fact.
    pub fn is_identifier(&self, attribute: &Attribute) -> bool {
        attribute.members().iter().all(|own| {
            matches!(own, Attribute::Property(property) if self.file.header.identifiers.binary_search(property).is_ok() || self.built_in(*property).is_some_and(|known| known.0 == "ExternalId"))
        })
    }

    /// The item-requires-statement constraints between its properties, as the source stated them.
    pub fn constraints(&self) -> &[Constraint] {
        &self.file.header.constraints
    }

    /// All constraints of `property`, if the source showed its statements.
    pub fn constraint_kinds(&self, property: PropertyId) -> Option<&ConstraintKinds> {
        self.file.header.constraint_kinds.get(&property)
    }

    /// Whether it holds the values of all statements of its source, so that no path is cut short.
    pub fn holds_graph(&self) -> bool {
        let (provenance, statements) = (self.provenance(), &self.file.header.statements);
        let is_kept = |own| statements.get(&own).is_some_and(|entry| entry.best.is_some());
        provenance.scope.is_everything()
            && provenance.is_whole()
            && self.holds_entities()
            && self.properties().all(is_kept)
    }

    /// The plain properties among its attributes.
    pub fn properties(&self) -> impl Iterator<Item = PropertyId> {
        self.attributes().filter_map(|own| match own {
            Attribute::Property(property) => Some(*property),
            _ => None,
        })
    }

    /// The sorted statements of `property`, as far as the snapshot records them.
    pub fn statements(&self, property: PropertyId) -> Result<Statements, SnapshotError> {
        let Some(entry) = self.file.header.statements.get(&property) else {
            return Ok(Statements::default());
        };
        let read = |section: Section| {
            let mut pairs = section.pairs(&self.file.bytes)?;
            pairs.retain(|(item, _)| self.items().contains(item.0));
            Ok(pairs)
        };
        Ok(Statements {
            best: entry.best.map(read).transpose()?,
            deprecated: entry.deprecated.map(read).transpose()?,
        })
    }

    /// Sorted pairs of a class and a direct subclass, if the snapshot knows them.
    pub fn hierarchy(&self) -> Result<Option<Vec<(ItemId, ItemId)>>, SnapshotError> {
        let Some(section) = self.file.header.hierarchy else { return Ok(None) };
        let pairs = section.pairs(&self.file.bytes)?.into_iter();
        Ok(Some(pairs.filter_map(|(class, sub)| Some((class, sub?))).collect()))
    }
}
