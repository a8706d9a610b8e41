//! Items × attributes with labels and provenance, immutable and read on demand.

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use hashbrown::HashMap;
use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::format::{ColumnEntry, Header, MAGIC};
use super::pairs::PairIndex;
use super::section::Section;
use super::storage::Storage;
use super::texts::StoredTexts;
use super::{
    Attribute, Column, Constraint, ConstraintKinds, ItemId, ItemKey, Places, PropertyId,
    Provenance, Row, SnapshotError, bitmap,
};

/// Items × attributes, with labels and provenance. Clones share their data.
///
/// Every read checks the part of the file that it touches, and so can fail.
#[derive(Clone, Debug)]
pub struct Snapshot {
    pub(super) file: Arc<File>,
    /// Once narrowed, the snapshot shows only some items of its file.
    narrowed: Option<Arc<(RoaringBitmap, Provenance)>>,
    /// It is set if the objects are pairs of an item and a value.
    pub(super) pairs: Option<Arc<PairIndex>>,
}

#[derive(Debug)]
pub(super) struct File {
    pub bytes: Storage,
    pub header: Header,
    pub items: RoaringBitmap,
    positions: HashMap<Attribute, usize>,
    pub labels: StoredTexts,
    pub names: Option<StoredTexts>,
    pub neighbours: StoredTexts,
    pub keys: OnceLock<Option<HashMap<String, u32>>>,
    /// In a foreign graph, how many predicates and classes have each local name.
    pub local_names: OnceLock<HashMap<String, usize>>,
}

/// An attribute and the number of items that have it.
pub type Coverage<'a> = (&'a Attribute, u64);

impl Snapshot {
    /// Makes the names in the bytes of a snapshot known, so that records which use them can be read
    /// before it is opened. Opening it reports any damage.
    pub(crate) fn learn_names(bytes: &Bytes) {
        _ = Header::locate(&Storage::Memory(bytes.clone()));
    }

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
        Self::from_storage(Storage::File(file, length))
    }

    fn from_storage(bytes: Storage) -> Result<Self, SnapshotError> {
        let (header, moved) = Header::read(&bytes)?;
        let items = header.items.bitmap(&bytes)?;
        let snapshot = Self::assemble(bytes, header, items);
        if moved.is_empty() {
            return Ok(snapshot);
        }
        let mut draft = snapshot.to_draft()?;
        draft.renumber(&moved);
        Ok(draft.finish())
    }

    pub(super) fn assemble(bytes: Storage, header: Header, items: RoaringBitmap) -> Self {
        let positions = header.columns.iter().enumerate().map(|(i, c)| (c.id.clone(), i)).collect();
        let labels = StoredTexts::new(&header.labels);
        let names = header.names.as_deref().map(StoredTexts::new);
        let (neighbours, keys) = (StoredTexts::new(&header.neighbours), OnceLock::new());
        let file = File {
            bytes,
            header,
            items,
            positions,
            labels,
            names,
            neighbours,
            keys,
            local_names: OnceLock::new(),
        };
        Self { file: Arc::new(file), narrowed: None, pairs: None }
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

    /// Writes the same bytes, without holding them all.
    pub fn write_to<E: From<SnapshotError> + From<std::io::Error>>(
        &self,
        out: &mut dyn std::io::Write,
    ) -> Result<(), E> {
        if self.is_narrowed() {
            return self.detached()?.write_to(out);
        }
        let (File { bytes, header, .. }, step) = (&*self.file, 1 << 20);
        for start in (0..bytes.len()).step_by(step) {
            out.write_all(&bytes.read(start, step.min(bytes.len() - start))?)?;
        }
        // Checking afterwards also notices a file that was overwritten meanwhile.
        Ok(header.sections().try_for_each(|section| section.read(bytes).map(drop))?)
    }

    /// The same data restricted to `items`, described by `provenance`.
    pub fn restricted(&self, items: &RoaringBitmap, provenance: Provenance) -> Self {
        let narrowed = Some(Arc::new((items & self.items(), provenance)));
        Self { narrowed, ..self.clone() }
    }

    pub(super) fn is_narrowed(&self) -> bool {
        self.narrowed.is_some()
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

    /// Whether keys are Q-numbers rather than the numbers of a table's rows, or of pairs.
    pub fn holds_entities(&self) -> bool {
        self.file.names.is_none() && self.pairs.is_none()
    }

    /// All attributes.
    pub fn attributes(&self) -> impl Iterator<Item = &Attribute> {
        self.file.header.columns.iter().map(|entry| &entry.id)
    }

    /// Whether `attribute` has a column of its own.
    pub(crate) fn stores(&self, attribute: &Attribute) -> bool {
        self.file.positions.contains_key(attribute)
    }

    /// Whether the snapshot records `attribute`.
    pub fn records(&self, attribute: &Attribute) -> bool {
        if let Some(pairs) = self.pairs.as_ref().filter(|_| attribute.path().is_none()) {
            return pairs.base.records(attribute);
        }
        // A plain property without a column is one that no item has.
        let is_known = |own: &Attribute| {
            self.records(own)
                || matches!(own, Attribute::Property(_))
                    && self.holds_entities()
                    && !self.is_foreign()
        };
        self.stores(attribute)
            || self.can_derive(attribute)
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
        let count = |entry: &ColumnEntry| self.keys_in(entry.has).map(|has| has.len());
        let entries: Vec<_> = entries.collect();
        entries.into_par_iter().map(|entry| Ok((&entry.id, count(entry)?))).collect()
    }

    /// The items that have `attribute`. It is empty if the snapshot does not record it.
    pub fn column(&self, attribute: &Attribute) -> Result<Column, SnapshotError> {
        if let Some(pairs) = self.pairs.as_ref().filter(|_| attribute.path().is_none()) {
            let Column { has, no_value } = pairs.base.column(attribute)?;
            return Ok(Column { has: pairs.lift(&has), no_value: pairs.lift(&no_value) });
        }
        let entry = self.entry(attribute);
        if let Some(members) = self.alternatives(attribute).filter(|_| entry.is_none()) {
            let columns =
                members.iter().map(|own| self.column(own)).collect::<Result<Vec<_>, _>>()?;
            let either = |a: Column, b: Column| Column {
                has: a.has | b.has,
                no_value: a.no_value & b.no_value,
            };
            return Ok(columns.into_iter().reduce(either).unwrap_or_default());
        }
        let mut column = entry.map_or_else(|| self.derive(attribute), |entry| self.read(entry))?;
        // "No value" for P106 also settles P106=Q1, and whatever else needs a P106.
        if let Some(property) = attribute.implied().first().and_then(|p| self.file.positions.get(p))
            && let Some(no_value) = self.file.header.columns[*property].no_value
        {
            column.no_value |= self.keys_in(no_value)? - &column.has;
        }
        Ok(column)
    }

    fn entry(&self, attribute: &Attribute) -> Option<&ColumnEntry> {
        self.file.positions.get(attribute).map(|&place| &self.file.header.columns[place])
    }

    pub(super) fn read(&self, entry: &ColumnEntry) -> Result<Column, SnapshotError> {
        let no_value = entry.no_value.map(|section| self.keys_in(section)).transpose()?;
        Ok(Column { has: self.keys_in(entry.has)?, no_value: no_value.unwrap_or_default() })
    }

    fn keys_in(&self, section: Section) -> Result<RoaringBitmap, SnapshotError> {
        match &self.narrowed {
            Some(narrowed) => section.bitmap_among(&self.file.bytes, &narrowed.0),
            None => section.bitmap(&self.file.bytes),
        }
    }

    /// Visits in order the keys that have `attribute`, which may include some that narrowing left out.
    fn visit(&self, attribute: &Attribute, visit: impl FnMut(u32)) -> Result<(), SnapshotError> {
        match self.entry(attribute) {
            Some(entry) => entry.has.visit(&self.file.bytes, visit),
            None => self.column(attribute).map(|own| own.has.iter().for_each(visit)),
        }
    }

    /// The places of those of some of its items that have `attribute`.
    pub(crate) fn holders_among(
        &self,
        attribute: &Attribute,
        items: &Places,
    ) -> Result<Vec<u32>, SnapshotError> {
        let mut places = Vec::new();
        self.visit(attribute, |key| places.extend(items.get(key))).map(|()| places)
    }

    /// The places of those of some of its items that state "no value" for `attribute`.
    pub(crate) fn without_value_among(
        &self,
        attribute: &Attribute,
        items: &Places,
    ) -> Result<Vec<u32>, SnapshotError> {
        let has_none =
            |own: &Attribute| self.entry(own).is_some_and(|entry| entry.no_value.is_none());
        if has_none(attribute) && attribute.implied().iter().all(has_none) {
            return Ok(Vec::new());
        }
        Ok(self.column(attribute)?.no_value.iter().filter_map(|key| items.get(key)).collect())
    }

    /// How many items have `attribute`, and the keys of those that pass the test which `draw` makes
    /// for that number.
    pub(crate) fn drawn_holders<T: Fn(u32) -> bool>(
        &self,
        attribute: &Attribute,
        draw: impl Fn(u64) -> T,
    ) -> Result<(u64, Vec<u32>), SnapshotError> {
        let Some(entry) = self.entry(attribute).filter(|_| self.narrowed.is_none()) else {
            let holders = self.column(attribute)?.has;
            let is_drawn = draw(holders.len());
            return Ok((holders.len(), holders.iter().filter(|&key| is_drawn(key)).collect()));
        };
        let (is_drawn, mut keys) = (draw(entry.items), Vec::new());
        self.visit(attribute, |key| keys.extend(is_drawn(key).then_some(key)))?;
        Ok((entry.items, keys))
    }

    /// The items that have any of `attributes`. A root class has a hundred thousand types below it.
    pub(crate) fn holders(
        &self,
        attributes: &[&Attribute],
    ) -> Result<RoaringBitmap, SnapshotError> {
        let add = |mut keys: Vec<u32>, attribute: &&Attribute| {
            self.visit(attribute, |key| keys.push(key)).map(|()| keys)
        };
        let keys =
            attributes.par_iter().try_fold(Vec::new, add).collect::<Result<Vec<_>, _>>()?.concat();
        Ok(bitmap(keys) & self.items())
    }

    /// The same data with only these items, whose columns are quick to read.
    pub(crate) fn among(&self, items: &RoaringBitmap) -> Self {
        self.restricted(items, self.provenance().clone())
    }

    /// Everything recorded about the item with this key. It reads every column.
    pub fn row(&self, key: ItemKey) -> Result<Row, SnapshotError> {
        self.row_among(key, self.attributes())
    }

    /// The same with those of `derived` that have no column.
    pub(crate) fn full_row<'a>(
        &self,
        key: ItemKey,
        derived: impl IntoIterator<Item = &'a Attribute> + Clone,
    ) -> Result<Row, SnapshotError> {
        let (ranges, others): (Vec<_>, Vec<_>) =
            derived.into_iter().partition(|own| own.is_derived());
        let others = others.into_iter().filter(|own| !self.stores(own));
        let mut row =
            self.row_among(key, Vec::from_iter(self.attributes()).into_iter().chain(others))?;
        if !ranges.is_empty() {
            row.add_derived(ranges, &self.values_of(ItemId(key.0))?);
        }
        Ok(row)
    }

    pub(crate) fn row_among<'a>(
        &self,
        key: ItemKey,
        attributes: impl Iterator<Item = &'a Attribute>,
    ) -> Result<Row, SnapshotError> {
        let (mut row, alone, attributes) =
            (Row::default(), self.among(&[key.0].into()), Vec::from_iter(attributes));
        let cell = |own: &&Attribute| {
            alone.column(own).map(|own| [own.has, own.no_value].map(|own| own.contains(key.0)))
        };
        let cells: Vec<_> =
            attributes.par_iter().with_min_len(64).map(cell).collect::<Result<_, _>>()?;
        for (attribute, [has, no_value]) in attributes.into_iter().zip(cells) {
            row.has.extend(has.then(|| attribute.clone()));
            row.no_value.extend(no_value.then(|| attribute.clone()));
        }
        Ok(row)
    }

    pub(super) fn built_in(&self, property: PropertyId) -> Option<(&'static str, &'static str)> {
        self.provenance()
            .wikibase
            .as_ref()
            .filter(|own| own.is_wikidata())
            .and_then(|_| super::properties::look_up(property))
    }

    /// Whether `attribute` is a direct type, such as `P31=Q5`.
    pub fn is_type(&self, attribute: &Attribute) -> bool {
        let wikibase = self.provenance().wikibase.as_ref().filter(|_| self.base().holds_entities());
        matches!((attribute, wikibase), (Attribute::Value(p, _), Some(w)) if *p == w.instance_of)
    }

    /// Whether `attribute` links to another database, rather than stating a fact.
    pub fn is_identifier(&self, attribute: &Attribute) -> bool {
        attribute.members().iter().all(|own| {
            matches!(own, Attribute::Property(property) if self.file.header.identifiers.binary_search(property).is_ok() || self.built_in(*property).is_some_and(|known| known.0 == "ExternalId"))
        })
    }

    /// The kind of value that Wikidata's `property` takes, as `cache/properties.tsv` names it.
    pub(crate) fn datatype(&self, property: PropertyId) -> Option<&'static str> {
        self.built_in(property).map(|known| known.0)
    }

    /// The item-requires-statement constraints between its properties, as the source stated them.
    pub fn constraints(&self) -> &[Constraint] {
        &self.file.header.constraints
    }

    /// All constraints of `property`, if the source showed its statements.
    pub fn constraint_kinds(&self, property: PropertyId) -> Option<&ConstraintKinds> {
        self.file.header.constraint_kinds.get(&property)
    }

    /// Sorted pairs of a class and a direct subclass, if the snapshot knows them.
    pub fn hierarchy(&self) -> Result<Option<Vec<(ItemId, ItemId)>>, SnapshotError> {
        let Some(section) = self.file.header.hierarchy else { return Ok(None) };
        let pairs = section.pairs(&self.file.bytes, |_| true)?.into_iter();
        Ok(Some(pairs.filter_map(|(class, sub)| Some((class, sub?))).collect()))
    }
}
