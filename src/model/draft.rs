//! A snapshot under construction.

use std::collections::{BTreeMap, BTreeSet};

use std::io;

use rayon::prelude::*;
use roaring::RoaringBitmap;
use tempfile::SpooledTempFile;

use super::format::{ColumnEntry, Header, PackedStatements};
use super::section::{Writer, pack_bitmap};
use super::snapshot::File;
use super::texts::StoredTexts;
use super::vocabulary::Vocabulary;
use super::{
    Attribute, Column, Constraint, ConstraintKinds, ItemId, PropertyId, Provenance, Reach,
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
    /// The labels of items, and of the entities that their statements mention.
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
    /// Which statements of other entities are among those.
    pub reach: Reach,
}

/// Cells and statements beyond those of a draft, which are too many to be in memory at once.
pub(crate) trait Overflow: Sync {
    /// Adds to the column of `attribute`.
    fn fill_column(&self, _attribute: &Attribute, _column: &mut Column) -> io::Result<()> {
        Ok(())
    }

    /// Adds to the literals of `property`, and gives its further links, as [`super::link`] makes them.
    fn fill_statements(
        &self,
        _property: PropertyId,
        _own: &mut Statements,
    ) -> io::Result<Vec<u64>> {
        Ok(Vec::new())
    }

    /// How many bytes it holds of `property`.
    fn size(&self, _property: PropertyId) -> usize {
        0
    }
}

impl Overflow for () {}

/// So many bytes of statements are packed side by side, unless one property has more.
const AT_ONCE: usize = 128 << 20;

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
            reach: Reach::default(),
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
            attributes()
                .flat_map(Attribute::properties)
                .chain(self.statements.keys().copied())
                .collect(),
            attributes().filter_map(Attribute::item).chain(classes).collect(),
        )
    }

    /// The keys of the entities that its statements link.
    pub(crate) fn entities(&self) -> RoaringBitmap {
        super::bitmap(self.links().flat_map(|link| [link.1.0, link.2.0]).collect())
    }

    /// Encodes the draft.
    pub fn finish(self) -> Snapshot {
        self.encode(&(), tempfile::spooled_tempfile(usize::MAX))
            .expect("writing to memory succeeds")
    }

    /// Encodes the draft with its `overflow` into `out`, a few columns or properties at a time.
    pub(crate) fn encode(
        mut self,
        overflow: &dyn Overflow,
        out: SpooledTempFile,
    ) -> io::Result<Snapshot> {
        let (_, mentioned) = self.mentioned();
        let mut writer = Writer::new(out)?;
        let is_foreign = self.provenance.wikibase.iter().any(|own| own.is_foreign());
        let vocabulary = is_foreign.then(|| Vocabulary::write(&self, &mut writer)).transpose()?;
        let items = writer.bitmap(&pack_bitmap(self.items.clone()))?;
        let columns = write_columns(self.columns, &self.items, overflow, &mut writer)?;
        let mut mentioned = mentioned.into_iter().filter(|_| self.names.is_none()).peekable();
        let mut others = Texts::default();
        let labels = self.labels.write(&mut writer, |key, label| {
            while let Some(item) = mentioned.next_if(|item| item.0 <= key) {
                self.terms.extend((item.0 == key).then(|| (item.to_string(), label.to_owned())));
            }
            let is_item = self.items.contains(key);
            if !is_item && !self.statements.is_empty() {
                others.push(key, label);
            }
            is_item
        })?;
        let names = self.names.map(|names| names.write(&mut writer, |_, _| true)).transpose()?;
        let content = writer.digest();
        let hierarchy = self.hierarchy.map(|pairs| writer.pairs(pairs)).transpose()?;
        let neighbours = others.write(&mut writer, |_, _| true)?;
        let pack = |(property, mut own)| {
            let links = overflow.fill_statements(property, &mut own)?;
            Ok((
                property,
                PackedStatements::new(own, links, &self.items, self.reach != Reach::default()),
            ))
        };
        let (mut statements, mut waiting) =
            (BTreeMap::new(), self.statements.into_iter().peekable());
        while let Some(first) = waiting.next() {
            let (mut size, mut batch) = (overflow.size(first.0), vec![first]);
            while let Some(next) = waiting.next_if(|own| size + overflow.size(own.0) <= AT_ONCE) {
                size += overflow.size(next.0);
                batch.push(next);
            }
            for (property, packed) in
                batch.into_par_iter().map(pack).collect::<io::Result<Vec<_>>>()?
            {
                statements.insert(property, writer.statements(packed)?);
            }
        }
        let identifiers = self.identifiers.into_iter().collect();
        let Self { provenance, terms, constraints, constraint_kinds, reach, .. } = self;
        let header = Header {
            vocabulary,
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
            reach,
            neighbours,
        };
        Ok(Snapshot::assemble(writer.finish(&header)?, header, self.items))
    }
}

fn write_columns(
    columns: Vec<(Attribute, Column)>,
    items: &RoaringBitmap,
    overflow: &dyn Overflow,
    writer: &mut Writer,
) -> io::Result<Vec<ColumnEntry>> {
    let pack = |(id, mut column)| {
        overflow.fill_column(&id, &mut column)?;
        let Column { mut has, mut no_value } = column;
        has &= items;
        no_value &= items;
        no_value -= &has;
        Ok((id, [has, no_value].map(|own| (own.len(), pack_bitmap(own)))))
    };
    let (mut entries, mut waiting) = (Vec::new(), columns.into_iter());
    while waiting.len() > 0 {
        // A column of all of Wikidata takes up to 17 MB once it is packed.
        let batch = Vec::from_iter(waiting.by_ref().take(64)).into_par_iter().map(pack);
        for (id, [(items, has), (unknown, no_value)]) in batch.collect::<io::Result<Vec<_>>>()? {
            writer.hash(format!("{id} {unknown}").as_bytes());
            let no_value = (unknown > 0).then(|| writer.bitmap(&no_value)).transpose()?;
            entries.push(ColumnEntry { id, items, has: writer.bitmap(&has)?, no_value });
        }
    }
    Ok(entries)
}

impl Snapshot {
    /// An editable copy. Types that none of these items have are left out.
    pub fn to_draft(&self) -> Result<Draft, SnapshotError> {
        let File { bytes, header, labels, names, neighbours, .. } = &*self.file;
        let read = |entry: &ColumnEntry| Ok((entry.id.clone(), self.read(entry)?));
        let mut columns = header.columns.par_iter().map(read).collect::<Result<Vec<_>, _>>()?;
        columns.retain(|(id, column)| !(self.is_type(id) && column.has.is_empty()));
        let among = |texts: &StoredTexts, keys: &RoaringBitmap| {
            let mut own = Texts::default();
            texts
                .scan(bytes, |key, _| keys.contains(key), |key, text| own.push(key, text))
                .map(|()| own)
        };
        // Only the classes above these items' types can narrow them further.
        let types: Vec<_> = columns
            .iter()
            .filter(|(id, _)| self.is_type(id))
            .filter_map(|(id, _)| id.item())
            .collect();
        let mut hierarchy = self.hierarchy()?;
        if let Some(pairs) = hierarchy.as_mut().filter(|_| self.is_narrowed()) {
            let mut upwards: Vec<_> = pairs.iter().map(|&(class, sub)| (sub, class)).collect();
            upwards.par_sort_unstable();
            let above = reachable(&upwards, &types);
            pairs.retain(|(_, sub)| above.contains(sub.0));
        }
        let mut draft = Draft {
            provenance: self.provenance().clone(),
            items: self.items().clone(),
            columns,
            labels: Texts::default(),
            names: names.as_ref().map(|names| among(names, self.items())).transpose()?,
            terms: BTreeMap::new(),
            identifiers: header.identifiers.iter().copied().collect(),
            hierarchy,
            constraints: header.constraints.clone(),
            constraint_kinds: header.constraint_kinds.clone(),
            statements: BTreeMap::new(),
            reach: header.reach.clone(),
        };
        self.copy_statements(&mut draft)?;
        let entities = &draft.entities() | self.items();
        draft.labels = among(labels, &entities)?;
        draft.labels.append(&mut among(neighbours, &entities)?);
        let (properties, items) = draft.mentioned();
        let ids =
            properties.iter().map(|p| p.to_string()).chain(items.iter().map(|q| q.to_string()));
        draft.terms = ids.filter_map(|id| Some((id.clone(), self.own_term(&id)?))).collect();
        Ok(draft)
    }

    /// Part of a whole graph takes only its neighbourhood along.
    fn copy_statements(&self, draft: &mut Draft) -> Result<(), SnapshotError> {
        let is_part = draft.reach.whole && self.is_narrowed();
        let is_kept = |pair: &(ItemId, _)| !is_part || self.items().contains(pair.0.0);
        for (&property, entry) in &self.file.header.statements {
            let mut own = entry.statements(&self.file.bytes, is_kept)?;
            own.literals = own
                .literals
                .map(|all| if is_part { all.among(|key| self.items().contains(key)) } else { all });
            draft.statements.insert(property, own);
        }
        if is_part {
            draft.reach = Reach::default();
            at_once(draft.add_neighbours(self))?;
            for path in self.provenance().requested.iter().filter_map(Attribute::path) {
                at_once(draft.add_path(self, path))?;
            }
            let subjects =
                super::bitmap(draft.links().map(|link| link.1.0).collect()) | self.items();
            let remarks = draft.statements.values_mut().filter_map(|own| own.remarks.as_mut());
            remarks.for_each(|own| own.retain(|remark| subjects.contains(remark.0.0)));
        }
        Ok(())
    }
}

/// Runs work on a snapshot, which has nothing to wait for.
fn at_once<T>(work: impl Future<Output = T>) -> T {
    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    match std::pin::pin!(work).poll(&mut context) {
        std::task::Poll::Ready(result) => result,
        std::task::Poll::Pending => unreachable!("a snapshot is read without waiting"),
    }
}
