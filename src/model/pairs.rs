//! The context of value rules: its objects are pairs of an item and a value, and its attributes
//! are paths. It is a snapshot like any other, so that counting and exploring apply as they are.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use roaring::RoaringBitmap;

use super::graph::starting_at;
use super::{
    Attribute, Column, Draft, Item, ItemId, ItemKey, Path, Snapshot, SnapshotError, Value,
};

/// The most pairs that one path may connect. Each takes some 30 bytes while the table is built.
pub(crate) const MAX_PAIRS: usize = 20_000_000;

/// An item's number in the upper half. The lower half is the number of another item, or
/// `LITERAL` plus a position among the literals.
type Pair = u64;
const LITERAL: u64 = 1 << 32;
const SHIFT: u32 = 33;

fn pair(item: ItemId, value: u64) -> Pair {
    u64::from(item.0) << SHIFT | value
}

/// What the keys of a table of pairs stand for.
#[derive(Debug)]
pub(super) struct PairIndex {
    /// The data whose items they are about.
    pub base: Snapshot,
    /// They ascend, and a key is a position among them.
    pairs: Vec<Pair>,
    literals: Vec<Value>,
}

impl PairIndex {
    pub fn get(&self, key: ItemKey) -> (ItemId, Value) {
        let pair = self.pairs[key.0 as usize];
        let literal = || self.literals[pair as u32 as usize].clone();
        let value = if pair & LITERAL == 0 { Value::Item(ItemId(pair as u32)) } else { literal() };
        (ItemId((pair >> SHIFT) as u32), value)
    }

    /// The keys of an item's pairs.
    pub fn of(&self, item: ItemId) -> std::ops::Range<u32> {
        let before = |last: u64| self.pairs.partition_point(|own| own >> SHIFT < last) as u32;
        before(item.0.into())..before(u64::from(item.0) + 1)
    }

    /// The key of the pair with this name.
    pub fn key(&self, name: &str) -> Option<ItemKey> {
        let (item, value) = Item::split(name);
        let (item, value) = (ItemId::from_id(item)?, value?);
        let as_item = ItemId::from_id(value)
            .and_then(|value| self.pairs.binary_search(&pair(item, value.0.into())).ok());
        let mut literals =
            self.of(item).rev().take_while(|&key| self.pairs[key as usize] & LITERAL > 0);
        let as_literal = || literals.find(|&key| self.get(ItemKey(key)).1.to_string() == value);
        as_item.map(|key| key as u32).or_else(as_literal).map(ItemKey)
    }

    /// The pairs of these items.
    pub fn lift(&self, items: &RoaringBitmap) -> RoaringBitmap {
        let (mut keys, mut items) = (Vec::new(), items.iter().peekable());
        for (pair, key) in self.pairs.iter().zip(0..) {
            let own = (pair >> SHIFT) as u32;
            while items.next_if(|&item| item < own).is_some() {}
            match items.peek() {
                Some(&item) => keys.extend((item == own).then_some(key)),
                None => break,
            }
        }
        super::bitmap(keys)
    }

    /// The keys of `pairs`, which ascend.
    fn keys(&self, pairs: &[Pair]) -> RoaringBitmap {
        let mut at = 0;
        let key = |own: &Pair| {
            at += self.pairs[at..].iter().take_while(|other| *other < own).count();
            at as u32
        };
        super::bitmap(pairs.iter().map(key).collect())
    }
}

impl Snapshot {
    /// The table of the pairs that `paths` connect. It also has every attribute of the items.
    pub fn pairs(&self, paths: impl IntoIterator<Item = Path>) -> Result<Self, SnapshotError> {
        let (base, paths) = (self.base(), Vec::from_iter(BTreeSet::from_iter(paths)));
        if let Some(&path) = paths.iter().find(|&&path| !base.holds_path(path)) {
            return Err(SnapshotError::LacksPath(path));
        }
        let own_literals = |path: &Path| {
            let statements = path.property().map(|own| base.statements(own)).transpose()?;
            let all = statements.iter().flat_map(|own| &own.literals).flat_map(|own| own.iter());
            let own = all.filter(|own| base.items().contains(own.0.0));
            Ok(own.map(|(item, value)| (item, value.truthy())).collect())
        };
        let stated: Vec<Vec<_>> = paths.par_iter().map(own_literals).collect::<Result<_, _>>()?;
        let mut literals = Vec::from_iter(stated.iter().flatten().map(|own| own.1.clone()));
        literals.par_sort_unstable();
        literals.dedup();
        let connected = |(&path, stated): (&Path, &Vec<(ItemId, Value)>)| {
            let place = |value| LITERAL + literals.partition_point(|own| own < value) as u64;
            let mut pairs = base.connected(path)?;
            pairs.extend(stated.iter().map(|(item, value)| pair(*item, place(value))));
            pairs.sort();
            pairs.dedup();
            Ok(pairs)
        };
        let lists: Vec<_> =
            paths.par_iter().zip(&stated).map(connected).collect::<Result<_, _>>()?;
        let mut pairs = lists.concat();
        pairs.par_sort_unstable();
        pairs.dedup();
        let index = PairIndex { base: base.clone(), pairs, literals };
        let column = |(&path, list): (&Path, &Vec<Pair>)| {
            let own = path.property().map(|own| base.column(&Attribute::plain(own))).transpose()?;
            let no_value = index.lift(&own.unwrap_or_default().no_value);
            Ok((Attribute::Path(path), Column { has: index.keys(list), no_value }))
        };
        let mut draft = Draft::new(base.provenance().clone());
        draft.columns = paths.par_iter().zip(&lists).map(column).collect::<Result<_, _>>()?;
        draft.items.insert_range(0..index.pairs.len() as u32);
        let mut table = draft.finish();
        table.pairs = Some(Arc::new(index));
        Ok(table)
    }

    /// The pairs of an item and another entity that `path` connects.
    fn connected(&self, path: Path) -> Result<Vec<Pair>, SnapshotError> {
        let mut firsts = self.along(path.first)?;
        firsts.retain(|own| self.items().contains(own.0.0));
        let other = |item, value: ItemId| (item != value).then(|| pair(item, value.0.into()));
        let Some(second) = path.second.map(|hop| self.along(hop)).transpose()? else {
            return Ok(firsts.into_iter().filter_map(|(item, value)| other(item, value)).collect());
        };
        let mut pairs = Vec::new();
        for own in firsts.chunk_by(|a, b| a.0 == b.0) {
            let ends = own.iter().flat_map(|middle| starting_at(&second, middle.1));
            let mut new = Vec::from_iter(ends.filter_map(|end| other(own[0].0, end.1)));
            new.sort();
            new.dedup();
            pairs.append(&mut new);
            if pairs.len() > MAX_PAIRS {
                return Err(SnapshotError::TooManyPairs(path));
            }
        }
        Ok(pairs)
    }

    /// The table that `attributes` are about: the pairs if there is a path among them.
    pub fn table_for<'a>(
        &self,
        attributes: impl IntoIterator<Item = &'a Attribute>,
    ) -> Result<Self, SnapshotError> {
        let paths = Vec::from_iter(attributes.into_iter().filter_map(Attribute::path));
        if paths.is_empty() { Ok(self.base().clone()) } else { self.pairs(paths) }
    }

    /// The data about items: itself, unless it is a table of pairs.
    pub fn base(&self) -> &Self {
        self.pairs.as_ref().map_or(self, |own| &own.base)
    }

    /// The item and the value with this key, in a table of pairs.
    pub(crate) fn pair(&self, key: ItemKey) -> Option<(ItemId, Value)> {
        self.pairs.as_ref().map(|own| own.get(key))
    }

    /// The keys of an item's pairs.
    pub(crate) fn pairs_of(&self, item: ItemId) -> impl Iterator<Item = ItemKey> + use<> {
        self.pairs.as_ref().map_or(0..0, |own| own.of(item)).map(ItemKey)
    }

    /// A value as it is shown to people.
    pub fn shown(&self, value: &Value) -> Result<Item, SnapshotError> {
        value.item().map_or_else(
            || Ok(Item::named(value.to_string())),
            |item| self.base().item(ItemKey(item.0)),
        )
    }
}
