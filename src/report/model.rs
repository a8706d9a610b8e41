//! The one shape that every report has, whatever its format.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::{Map, Value};

use super::grid::Span;
use super::markup::Markup;
use super::{csv, html, json, lattice, shapes, text, wiki};
use crate::analysis::{Diagram, Diff, Exceptions, RuleSet, Worklist};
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
    /// For a repository or a blog
    Markdown,
    /// For a wiki page
    Wikitext,
    /// One file for a browser
    Html,
    /// The rules as SHACL shapes
    Shacl,
    /// The rules as a ShEx EntitySchema
    Shex,
    /// The missing statements whose value an accepted rule gives
    Quickstatements,
    /// Wikitext with a self-updating list of the items against each rule
    Listeria,
    /// A lattice as a drawing
    Svg,
    /// A lattice as a graph for Graphviz
    Dot,
}

impl Format {
    /// The format that a file name's extension suggests.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "csv" => Some(Self::Csv),
            "md" | "markdown" => Some(Self::Markdown),
            "wiki" | "wikitext" => Some(Self::Wikitext),
            "html" | "htm" => Some(Self::Html),
            "shacl" | "ttl" => Some(Self::Shacl),
            "shex" => Some(Self::Shex),
            "svg" => Some(Self::Svg),
            "dot" | "gv" => Some(Self::Dot),
            "qs" | "quickstatements" => Some(Self::Quickstatements),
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
    /// Only JSON lists the items behind each change, as there can be millions.
    pub(super) changes: Option<(&'a View, &'a Diff)>,
    /// What stands in for the whole report in a format, being meant to be pasted.
    pub(super) verbatim: Vec<(Format, String)>,
    /// The items that its rules do not apply to.
    pub(super) exceptions: Exceptions,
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
    Lattice(&'a Diagram<'a>),
    Table(Table),
    /// Text to be copied as it is.
    Code(String),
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
    Spans(Vec<Span>),
}

impl<'a> Report<'a> {
    pub(super) fn new(title: impl Into<String>, snapshot: &'a Snapshot) -> Self {
        Self {
            title: title.into(),
            snapshot,
            notes: Vec::new(),
            fields: Map::new(),
            sections: Vec::new(),
            changes: None,
            verbatim: Vec::new(),
            exceptions: Exceptions::default(),
        }
    }

    /// Adds something that the reader must know.
    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.push(note.into());
    }

    /// What the reader must know, beyond the provenance.
    pub fn notes(&self) -> &[String] {
        &self.notes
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

    /// The report in memory, not wrapped.
    pub fn to_bytes(&self, format: Format) -> Result<Vec<u8>, WriteError> {
        let mut bytes = Vec::new();
        self.write(&mut bytes, format, None)?;
        Ok(bytes)
    }

    /// Writes the report. Text is wrapped at `width`, if one is given.
    pub fn write(
        &self,
        out: &mut dyn Write,
        format: Format,
        width: Option<usize>,
    ) -> Result<(), WriteError> {
        if let Some((_, text)) = self.verbatim.iter().find(|own| own.0 == format) {
            return Ok(writeln!(out, "{text}")?);
        }
        let unsuitable =
            |problem: &str| WriteError::Unsuitable(format!("this format needs {problem}"));
        let first = self.sections.first().map(|section| &section.body);
        let rules = || match first {
            Some(Body::Rules(rules)) => Ok(rules),
            _ => Err(unsuitable("rules. Use it with `mine`, `report`, or `check` and a file")),
        };
        let diagram = || match first {
            Some(Body::Lattice(diagram)) => Ok(diagram),
            _ => Err(unsuitable("a lattice. Use it with `lattice`")),
        };
        match format {
            Format::Svg => lattice::svg::write(diagram()?, &self.preamble(), true, out),
            Format::Dot => lattice::write_dot(diagram()?, &self.preamble(), out),
            Format::Markdown => Markup::Markdown.write(self, out),
            Format::Wikitext => Markup::Wikitext.write(self, out),
            Format::Html => html::write(self, out),
            Format::Shacl => shapes::shacl(self, rules()?, out),
            Format::Shex => shapes::shex(self, rules()?, out),
            Format::Listeria => wiki::listeria(self, rules()?, out),
            Format::Quickstatements => match first {
                Some(Body::Worklist(view, worklist)) => wiki::quickstatements(view, worklist, out),
                _ => Err(unsuitable(
                    "a worklist, or a constraint that a batch can add safely. The text format of `propose` says what to do instead",
                )),
            },
            Format::Text => text::write(self, out, width),
            Format::Json => json::write(self, out),
            Format::Csv => csv::write(self, out),
        }
    }
}
