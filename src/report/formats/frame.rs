//! A report's first table by column, as a data frame holds it.

use rayon::prelude::*;

use super::error::WriteError;
use super::main_table::{self, Row, Sink};
use super::rows::Names;
use crate::fca::AttributeSet;
use crate::model;
use crate::report::document::Report;

/// Some rows of one column. Only the field for its kind is filled.
#[derive(Default)]
pub struct Column {
    /// A text stands here once for all the rows in a run that have it.
    pub(crate) texts: model::Names,
    pub run_lengths: Vec<i64>,
    pub counts: Vec<i64>,
    /// What is unknown is not a number.
    pub decimals: Vec<f64>,
    pub flags: Vec<bool>,
}

/// A stretch of rows.
#[derive(Default)]
pub struct Stretch {
    pub columns: Vec<Column>,
    next: usize,
}

#[derive(Default)]
pub struct Frame {
    pub headings: Vec<String>,
    pub stretches: Vec<Stretch>,
}

impl Stretch {
    fn column(&mut self) -> &mut Column {
        self.next += 1;
        &mut self.columns[self.next - 1]
    }
}

impl Row for Stretch {
    fn name(text: &str) -> String {
        text.into()
    }

    fn text(&mut self, text: &str) {
        let Column { texts, run_lengths, .. } = self.column();
        // Comparing two empty texts hands `memcmp` a dangling pointer, which is very slow with AVX-512.
        let is_same = |last: &str| last.len() == text.len() && (text.is_empty() || last == text);
        match run_lengths.last_mut().filter(|_| is_same(texts.get(texts.len() as u32 - 1))) {
            Some(length) => *length += 1,
            None => {
                texts.push(text);
                run_lengths.push(1);
            }
        }
    }

    fn set(&mut self, names: &Names, set: &AttributeSet) {
        self.text(&Vec::from_iter(set.iter().map(|m| names.get(m))).join(", "))
    }

    fn count(&mut self, count: u64) {
        self.column().counts.push(count as i64)
    }

    fn decimal(&mut self, value: Option<f64>) {
        self.column().decimals.push(value.unwrap_or(f64::NAN))
    }

    fn flag(&mut self, is_set: bool) {
        self.column().flags.push(is_set)
    }
}

impl Sink for Frame {
    type Row = Stretch;

    fn fill(
        &mut self,
        columns: &str,
        rows: usize,
        row: impl Fn(&mut Stretch, usize) -> Result<(), WriteError> + Sync,
    ) -> Result<(), WriteError> {
        const LENGTH: usize = 1 << 14;
        self.headings = columns.split(',').map(str::to_owned).collect();
        let stretch = |start: usize| {
            let mut own = Stretch {
                columns: self.headings.iter().map(|_| Column::default()).collect(),
                next: 0,
            };
            for index in (start..rows).take(LENGTH) {
                own.next = 0;
                row(&mut own, index)?;
            }
            Ok(own)
        };
        self.stretches = (0..rows)
            .into_par_iter()
            .step_by(LENGTH)
            .map(stretch)
            .collect::<Result<_, WriteError>>()?;
        Ok(())
    }
}

impl Report {
    pub fn frame(&self) -> Result<Frame, WriteError> {
        let mut frame = Frame::default();
        main_table::pour(self, &mut frame).map(|()| frame)
    }

    /// As HTML, with only the first `rows` of each table.
    pub fn preview(&self, rows: usize) -> Result<Vec<u8>, WriteError> {
        let mut bytes = Vec::new();
        super::html::write(self, rows, &mut bytes).map(|()| bytes)
    }

    /// How many rows its first table has.
    pub fn rows(&self) -> usize {
        let first = || self.sections.first().map_or(0, |own| own.body.len());
        self.changes.as_ref().map_or_else(first, |own| own.1.rules.len())
    }
}
