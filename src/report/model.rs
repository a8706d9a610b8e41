//! The one shape that every report has, whatever its format.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value};

use super::{csv, json, text};
use crate::analysis::{RuleSet, Worklist};
use crate::model::{Item, Snapshot, SnapshotError, View};

/// The formats that a report can take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Format {
    /// For reading
    #[default]
    Text,
    /// For programs
    Json,
    /// The main table, for spreadsheets
    Csv,
}

impl Format {
    /// The format that a file name's extension suggests.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "csv" => Some(Self::Csv),
            _ => None,
        }
    }
}

/// A report could not be written in full.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The destination failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The format cannot express it.
    #[error("{0}")]
    Unsuitable(String),
    /// The labels are damaged.
    #[error(transparent)]
    Snapshot(#[from] SnapshotError),
}

impl From<serde_json::Error> for WriteError {
    fn from(error: serde_json::Error) -> Self {
        Self::Io(error.into())
    }
}

/// Findings about a snapshot, ready to be written in any [`Format`].
#[derive(Debug)]
pub struct Report<'a> {
    pub(super) title: String,
    pub(super) snapshot: &'a Snapshot,
    /// What the reader must know, beyond the snapshot's provenance.
    pub(super) notes: Vec<String>,
    /// The facts of the tables and notes, for JSON.
    pub(super) fields: Map<String, Value>,
    pub(super) sections: Vec<Section<'a>>,
}

#[derive(Debug)]
pub(super) struct Section<'a> {
    pub heading: String,
    pub body: Body<'a>,
}

/// Rules and worklists can be millions of rows long, so they are rendered as they are written.
#[derive(Debug)]
pub(super) enum Body<'a> {
    Rules(Rules<'a>),
    Worklist(&'a View, &'a Worklist),
    Table(Table),
}

#[derive(Debug)]
pub(super) struct Rules<'a> {
    /// Its field in JSON.
    pub key: &'static str,
    pub view: &'a View,
    pub set: &'a RuleSet,
    /// The answer that accepted each rule, or nothing.
    pub answers: &'a [usize],
}

#[derive(Debug)]
pub(super) struct Table {
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug)]
pub(super) enum Cell {
    Text(String),
    Count(u64),
    Share(Option<f64>),
    Item(Item),
}

impl<'a> Report<'a> {
    pub(super) fn new(title: impl Into<String>, snapshot: &'a Snapshot) -> Self {
        Self {
            title: title.into(),
            snapshot,
            notes: Vec::new(),
            fields: Map::new(),
            sections: Vec::new(),
        }
    }

    /// Adds something that the reader must know.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// The provenance and the notes, as sentences.
    pub fn preamble(&self) -> Vec<String> {
        [super::words::Words(self.snapshot).provenance(), self.notes.clone()].concat()
    }

    pub(super) fn field(&mut self, name: &str, value: impl Serialize) {
        self.fields
            .insert(name.into(), serde_json::to_value(value).expect("findings are plain data"));
    }

    /// Makes each field of `value` a field of the report.
    pub(super) fn fields(&mut self, value: impl Serialize) {
        if let Ok(Value::Object(fields)) = serde_json::to_value(value) {
            self.fields.extend(fields);
        }
    }

    pub(super) fn section(&mut self, heading: impl Into<String>, body: Body<'a>) {
        self.sections.push(Section { heading: heading.into(), body });
    }

    /// Adds a table, unless it has no rows.
    pub(super) fn table(
        &mut self,
        heading: &str,
        columns: &'static [&'static str],
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) {
        let rows: Vec<_> = rows.into_iter().collect();
        if !rows.is_empty() {
            self.section(heading, Body::Table(Table { columns, rows }));
        }
    }

    /// Writes the report. Text is wrapped at `width`, if one is given.
    pub fn write(
        &self,
        out: &mut dyn Write,
        format: Format,
        width: Option<usize>,
    ) -> Result<(), WriteError> {
        match format {
            Format::Text => text::write(self, out, width),
            Format::Json => json::write(self, out),
            Format::Csv => csv::write(self, out),
        }
    }
}
