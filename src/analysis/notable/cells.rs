//! The cells of a sketch's items, by row and by column.

use rayon::prelude::*;

use crate::analysis::numeric::sorted_by_key;
use crate::fca::ObjectSet;
use crate::model::places_in;

/// The rows of a block, which is few enough for a processor's cache.
const BLOCK: usize = 1 << 15;

/// The rows that hold one cell.
#[derive(Debug)]
enum Holders {
    Many(ObjectSet),
    Few(Vec<u32>),
}

/// A sparse table. A cell is a number, which the sketch gives its meaning.
#[derive(Debug)]
pub(super) struct Cells {
    /// For each block, where each of its rows starts, and their cells. Each row ascends.
    blocks: Vec<(Vec<usize>, Vec<u32>)>,
    columns: Vec<Holders>,
}

impl Cells {
    /// `columns` gives for each cell the rows that hold it, in order. A cell that `is_hot` is looked up most.
    pub fn new(rows: usize, columns: Vec<Vec<u32>>, is_hot: impl Fn(usize) -> bool + Sync) -> Self {
        let block = |block: usize| {
            let (first, mut held) = (block * BLOCK, Vec::new());
            for (column, cell) in columns.iter().zip(0u32..) {
                let rest = &column[column.partition_point(|&row| (row as usize) < first)..];
                let within = rest
                    .iter()
                    .map(|row| row - first as u32)
                    .take_while(|&row| (row as usize) < BLOCK);
                held.extend(within.map(|row| (row, cell)));
            }
            sorted_by_key(BLOCK.min(rows - first), held.iter().copied())
        };
        let blocks = (0..rows.div_ceil(BLOCK)).into_par_iter().map(block).collect();
        let holders = |(cell, column): (usize, Vec<u32>)| {
            if column.is_empty() || column.len() * 128 < rows && !is_hot(cell) {
                return Holders::Few(column);
            }
            let mut set = ObjectSet::empty(rows);
            column.iter().for_each(|&row| set.insert(row as usize));
            Holders::Many(set)
        };
        Self { blocks, columns: columns.into_par_iter().enumerate().map(holders).collect() }
    }

    pub fn row(&self, row: u32) -> &[u32] {
        let ((starts, cells), row) = (&self.blocks[row as usize / BLOCK], row as usize % BLOCK);
        &cells[starts[row]..starts[row + 1]]
    }

    /// Those of `rows` that hold `cell`. They ascend.
    pub fn holding(&self, rows: &[u32], cell: usize) -> Vec<u32> {
        match &self.columns[cell] {
            Holders::Many(set) => {
                rows.iter().copied().filter(|&row| set.contains(row as usize)).collect()
            }
            Holders::Few(holders) => {
                let (fewer, more) = if rows.len() < holders.len() {
                    (rows, &holders[..])
                } else {
                    (&holders[..], rows)
                };
                let mut found = Vec::new();
                places_in(more, fewer.iter().copied(), |place| found.push(more[place]));
                found
            }
        }
    }
}
