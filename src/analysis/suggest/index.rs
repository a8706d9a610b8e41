//! The items that suggestions are learnt from, by row and by column.

use std::sync::OnceLock;

use hashbrown::HashMap;
use rayon::prelude::*;

use crate::model::{Attribute, Places, Snapshot, SnapshotError, bitmap};

/// Larger data is sampled down to about this many items.
const ITEMS: u64 = 100_000;

/// Attributes go by their indices, and items by their rows.
#[derive(Debug)]
pub(super) struct Index {
    pub attributes: Vec<Attribute>,
    pub indices: HashMap<Attribute, usize>,
    /// For each attribute, whether it is no type.
    pub is_plain: Vec<bool>,
    /// Inverse document frequency: a rare attribute says more about an item.
    pub weights: Vec<f32>,
    pub columns: Vec<Vec<u32>>,
    pub keys: Vec<u32>,
    pub rows: Vec<Vec<u32>>,
    /// For each row, the total weight of its attributes, and how many of them are plain.
    pub masses: Vec<f32>,
    pub degrees: Vec<f32>,
    /// For an attribute, once needed, how many items share it with each other.
    together: Vec<OnceLock<Vec<u32>>>,
}

impl Index {
    pub fn new(snapshot: &Snapshot) -> Result<Self, SnapshotError> {
        let mut keys = Vec::from_iter(snapshot.items());
        if snapshot.items().len() > ITEMS {
            // No endpoint has to draw the same sample, so the hash may be a quick one.
            let bound = u64::MAX / snapshot.items().len() * ITEMS;
            keys.retain(|key| xxhash_rust::xxh3::xxh3_64(&key.to_le_bytes()) <= bound);
        }
        let attributes = Vec::from_iter(snapshot.attributes().cloned());
        let places = Places::new(&bitmap(keys.clone()));
        let columns = attributes.par_iter().map(|own| snapshot.holders_among(own, &places));
        let columns: Vec<_> = columns.collect::<Result<_, _>>()?;
        let weight =
            |column: &Vec<u32>| ((keys.len() + 1) as f32 / (column.len() as f32 + 0.5)).ln();
        let weights = Vec::from_iter(columns.iter().map(weight));
        let is_plain = Vec::from_iter(attributes.iter().map(|own| !snapshot.is_type(own)));
        let mut rows = vec![Vec::new(); keys.len()];
        for (column, m) in columns.iter().zip(0u32..) {
            column.iter().for_each(|&row| rows[row as usize].push(m));
        }
        let totals = |of: &dyn Fn(usize) -> f32| {
            Vec::from_iter(rows.iter().map(|row| row.iter().map(|&m| of(m as usize)).sum::<f32>()))
        };
        Ok(Self {
            indices: attributes.iter().cloned().zip(0..).collect(),
            masses: totals(&|m| weights[m]),
            degrees: totals(&|m| is_plain[m].into()),
            together: attributes.iter().map(|_| OnceLock::new()).collect(),
            attributes,
            is_plain,
            weights,
            columns,
            keys,
            rows,
        })
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = usize> {
        self.rows[row].iter().map(|&m| m as usize)
    }

    /// For each attribute, how many items have both it and `m`.
    pub fn together(&self, m: usize) -> &[u32] {
        self.together[m].get_or_init(|| {
            let mut counts = vec![0; self.attributes.len()];
            for &row in &self.columns[m] {
                self.row(row as usize).for_each(|other| counts[other] += 1);
            }
            counts
        })
    }

    /// The share that `count` is of the items with `m`, drawn towards 0 where those are few.
    pub fn confidence(&self, m: usize, count: u32) -> f32 {
        count as f32 / (self.columns[m].len() + 2) as f32
    }

    pub fn frequency(&self, m: usize) -> f32 {
        self.columns[m].len() as f32 / self.rows.len() as f32
    }
}
