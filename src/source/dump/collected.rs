//! Where the facts of all dumps are gathered. Whatever grows with a dump goes to a spill in turns.

use std::collections::BTreeMap;
use std::io;
use std::sync::atomic::Ordering::Relaxed;

use hashbrown::HashMap;
use roaring::RoaringBitmap;

use super::facts::{Facts, Key};
use super::wanted::Wanted;
use crate::model::{
    Attribute, Column, Draft, Overflow, Parcel, PropertyId, Spill, Statements, bitmap, link,
};

/// What a run of bytes belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shelf {
    /// Item keys, in no order. Bitmaps would be rebuilt over and over.
    Set(Key),
    Links(PropertyId),
    Literals(PropertyId),
}

/// What all dumps have said so far. The order of arrival never shows in the result.
pub(super) struct Collected<'a> {
    wanted: &'a Wanted<'a>,
    pub rest: Facts,
    /// What has come since the last turn.
    shelves: HashMap<Shelf, Vec<u8>>,
    /// What came before.
    packed: HashMap<Shelf, Vec<Parcel>>,
    /// How many bytes have come since the last turn.
    held: usize,
    spill: Option<Spill>,
    items: RoaringBitmap,
    /// The items since the last turn.
    new_items: Vec<u32>,
    /// The columns that need no spill: those of item lists, and qualified and classified ones.
    pub columns: BTreeMap<Attribute, Column>,
    pub has_lists: bool,
    /// Whether some item list had no values.
    pub lacks_values: bool,
    pub is_cut: bool,
    /// Whether some file showed no ranks, so that deprecated statements may be missing.
    pub lacks_ranks: bool,
}

impl<'a> Collected<'a> {
    pub fn new(wanted: &'a Wanted<'a>) -> Self {
        let (rest, shelves, packed, held, spill, items, new_items, columns) = Default::default();
        let (has_lists, lacks_values, is_cut, lacks_ranks) = Default::default();
        Self {
            wanted,
            rest,
            shelves,
            packed,
            held,
            spill,
            items,
            new_items,
            columns,
            has_lists,
            lacks_values,
            is_cut,
            lacks_ranks,
        }
    }

    #[inline]
    fn shelve(&mut self, shelf: Shelf, bytes: &[u8]) {
        self.shelves.entry(shelf).or_default().extend_from_slice(bytes);
        self.held += bytes.len();
    }

    fn add_item(&mut self, item: u32) {
        if self.new_items.last() != Some(&item) {
            self.new_items.push(item);
            self.held += 4;
        }
    }

    /// Moves everything out of `facts`. It fails if the disk is full.
    pub fn absorb(&mut self, facts: &mut Facts) -> io::Result<()> {
        for (key, item) in facts.cells.drain(..) {
            if matches!(key, Key::Item | Key::Has(_) | Key::NoValue(_)) {
                self.add_item(item);
            }
            if key != Key::Item {
                self.shelve(Shelf::Set(key), &item.to_le_bytes());
            }
        }
        for (property, link) in facts.links.drain(..) {
            self.add_item((link >> 32) as u32);
            self.shelve(Shelf::Links(property), &link.to_le_bytes());
        }
        let (literals, mut start) = (facts.literal_ends.len(), 0);
        for (property, end) in facts.literal_ends.drain(..) {
            self.shelve(
                Shelf::Literals(property),
                &facts.literals.0.as_bytes()[std::mem::replace(&mut start, end)..end],
            );
        }
        facts.literals.0.clear();
        for (property, mut part) in facts.kept.drain() {
            let whole = self.rest.kept.entry(property).or_default();
            whole.precise.append(&mut part.precise);
            whole.deprecated.append(&part.deprecated);
            whole.remarks.append(&mut part.remarks);
        }
        for (attribute, item) in facts.qualified.drain(..) {
            self.columns.entry(attribute).or_default().has.insert(item);
        }
        if let Some((item, rank, text)) = facts.latest_label.take() {
            facts.labels.push_ranked(item.0, rank, &text);
        }
        self.held += facts.labels.loose_size();
        let nodes = self.rest.statements.len();
        self.rest.append(facts);
        // A statement node takes the memory of several literals.
        let details = literals + 4 * (self.rest.statements.len() - nodes);
        self.wanted.details.fetch_add(details, Relaxed);
        if self.held > self.wanted.import.memory { self.take_turn() } else { Ok(()) }
    }

    /// Makes all that has come ready to be read back.
    pub fn pack(&mut self) {
        for (shelf, bytes) in self.shelves.drain() {
            self.packed.entry(shelf).or_default().push(Parcel::Memory(bytes));
        }
    }

    fn take_turn(&mut self) -> io::Result<()> {
        self.pack();
        let spill = match &self.spill {
            Some(spill) => spill,
            None => self.spill.insert(Spill::new(&self.wanted.import.scratch)?),
        };
        spill.take(self.packed.values_mut().filter_map(|own| own.last_mut()))?;
        self.rest.labels.spill(spill)?;
        self.items |= bitmap(std::mem::take(&mut self.new_items));
        self.held = 0;
        Ok(())
    }

    /// Takes an item list, and leaves in `facts` what a dump would say too.
    pub fn absorb_list(&mut self, mut list: Draft, facts: &mut Facts) -> Result<(), String> {
        if list.names.is_some() && !list.items.is_empty() {
            return Err("its items are not Q-ids, so it needs no import. Use it as DATA".into());
        }
        self.has_lists = true;
        self.lacks_values |= !list.reach.whole && !list.items.is_empty();
        self.items |= list.items;
        facts.labels.append(&mut list.labels);
        facts.hierarchy.extend(list.hierarchy.into_iter().flatten());
        for (property, own) in
            list.statements.into_iter().filter(|own| self.wanted.needs_links(own.0))
        {
            facts.links.extend(own.links().map(|own| (property, link(own.0, Some(own.1)))));
        }
        for (attribute, column) in list.columns {
            let keys = self
                .keys(&attribute)
                .filter(|_| self.wanted.import.wikibase.always_records(&attribute));
            let Some([has, no_value]) = keys else {
                self.columns.entry(attribute).or_default().merge(column);
                continue;
            };
            for (key, items) in [(has, column.has), (no_value, column.no_value)] {
                facts.cells.extend(
                    key.into_iter().flat_map(|key| items.iter().map(move |item| (key, item))),
                );
            }
        }
        Ok(())
    }

    /// The sets of the items that have `attribute`, and of those that have "no value" for it.
    fn keys(&self, attribute: &Attribute) -> Option<[Option<Key>; 2]> {
        match (attribute, self.wanted.richer.binary_search(attribute)) {
            (_, Ok(index)) => {
                Some([Key::Richer(index as u32), Key::RicherNoValue(index as u32)].map(Some))
            }
            (&Attribute::Property(own), _) => Some([Key::Has(own), Key::NoValue(own)].map(Some)),
            (&Attribute::Value(_, class), _)
                if self.wanted.import.wikibase.always_records(attribute) =>
            {
                Some([Some(Key::Type(class)), None])
            }
            _ => None,
        }
    }

    pub fn take_items(&mut self) -> RoaringBitmap {
        std::mem::take(&mut self.items) | bitmap(std::mem::take(&mut self.new_items))
    }

    /// The attributes that some set is for.
    pub fn attributes(&self) -> impl Iterator<Item = Attribute> {
        self.packed.keys().filter_map(|shelf| match *shelf {
            Shelf::Set(Key::Has(own) | Key::NoValue(own)) | Shelf::Links(own) => {
                Some(Attribute::Property(own))
            }
            Shelf::Set(Key::Type(class)) => {
                Some(Attribute::Value(self.wanted.import.wikibase.instance_of, class))
            }
            _ => None,
        })
    }

    fn parcels(&self, shelf: Shelf) -> &[Parcel] {
        self.packed.get(&shelf).map_or(&[], Vec::as_slice)
    }

    fn numbers<T, const N: usize>(
        &self,
        shelf: Shelf,
        decode: impl Fn([u8; N]) -> T,
    ) -> io::Result<Vec<T>> {
        let mut all =
            Vec::with_capacity(self.parcels(shelf).iter().map(Parcel::len).sum::<usize>() / N);
        for parcel in self.parcels(shelf) {
            all.extend(parcel.read()?.as_chunks().0.iter().map(|own| decode(*own)));
        }
        Ok(all)
    }

    /// The statements of `property` whose value is an item, as [`crate::model::link`] makes them.
    pub fn links(&self, property: PropertyId) -> io::Result<Vec<u64>> {
        self.numbers(Shelf::Links(property), u64::from_le_bytes)
    }
}

impl Overflow for Collected<'_> {
    fn fill_column(&self, attribute: &Attribute, column: &mut Column) -> io::Result<()> {
        if let &Attribute::Property(own) = attribute {
            let mut items = Vec::new();
            for parcel in self.parcels(Shelf::Links(own)) {
                let links = parcel.read()?;
                let runs = links.as_chunks::<8>().0.chunk_by(|a, b| a[4..] == b[4..]);
                items.extend(runs.map(|own| (u64::from_le_bytes(own[0]) >> 32) as u32));
            }
            column.has |= bitmap(items);
        }
        for (key, is_no_value) in
            self.keys(attribute).into_iter().flatten().flatten().zip([false, true])
        {
            *column.part(is_no_value) |= bitmap(self.numbers(Shelf::Set(key), u32::from_le_bytes)?);
        }
        Ok(())
    }

    fn fill_statements(&self, property: PropertyId, own: &mut Statements) -> io::Result<Vec<u64>> {
        if let Some(literals) = &mut own.literals {
            for parcel in self.parcels(Shelf::Literals(property)) {
                literals.0 += str::from_utf8(&parcel.read()?).map_err(io::Error::other)?;
            }
            if let Some(kept) = self.rest.kept.get(&property).filter(|own| !own.precise.is_empty())
            {
                *literals = literals.with_precisions(&kept.precise);
            }
        }
        if own.best.is_some() { self.links(property) } else { Ok(Vec::new()) }
    }

    fn size(&self, property: PropertyId) -> usize {
        [Shelf::Links(property), Shelf::Literals(property)]
            .into_iter()
            .flat_map(|own| self.parcels(own))
            .map(Parcel::len)
            .sum()
    }
}

impl Facts {
    /// Takes over what is not shelved, and joins the parts of RDF nodes.
    fn append(&mut self, other: &mut Self) {
        self.labels.append(&mut other.labels);
        self.terms.append(&mut other.terms);
        self.identifiers.append(&mut other.identifiers);
        self.hierarchy.append(&mut other.hierarchy);
        self.waived.append(&mut other.waived);
        self.redirects.append(&mut other.redirects);
        self.constraints.append(&mut other.constraints);
        self.constraint_kinds.append(&mut other.constraint_kinds);
        for (node, part) in other.times.drain() {
            let whole = self.times.entry(node).or_default();
            (whole.date, whole.precision) =
                (whole.date.or(part.date), whole.precision.or(part.precision));
            whole.is_julian |= part.is_julian;
        }
        self.inferences.extend(other.inferences.drain());
        for (node, part) in
            other.statements.drain().filter(|(node, _)| !other.dismissed.contains(node))
        {
            let whole = self.statements.entry(node).or_default();
            (whole.of, whole.value) =
                (whole.of.take().or(part.of), whole.value.take().or(part.value));
            whole.nodes.extend(part.nodes);
            whole.is_best |= part.is_best;
            whole.is_deprecated |= part.is_deprecated;
            whole.qualifiers.extend(part.qualifiers);
        }
        for (page, part) in other.pages.drain().filter(|(page, _)| !other.dismissed.contains(page))
        {
            let whole = self.pages.entry(page).or_default();
            *whole = (whole.0.or(part.0), whole.1.or(part.1));
        }
        other.dismissed.clear();
        self.is_full |= other.is_full;
        self.has_ranks |= other.has_ranks;
        self.is_simplified |= other.is_simplified;
        self.entities += std::mem::take(&mut other.entities);
        self.skipped += std::mem::take(&mut other.skipped);
    }
}
