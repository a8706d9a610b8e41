//! What a report is, whatever its format: a title, notes, and sections of rules, entries or cells.

use serde::Serialize;
use serde_json::{Map, Value};

use super::words::Words;
use crate::analysis::{Diagram, Diff, Edit, Exceptions, RuleSet, Worklist};
use crate::model::{AnswerNumber, Item, Message, Remedy, Snapshot, View};

#[derive(Debug)]
pub struct Report {
    pub(super) title: String,
    pub(super) snapshot: Snapshot,
    /// What the reader must know, beyond the snapshot's provenance.
    pub(super) notes: Vec<String>,
    /// The remedies that a front end can add, each with the position of its note.
    remedies: Vec<(usize, Remedy)>,
    /// The facts of the tables and notes, for JSON.
    pub(super) fields: Map<String, Value>,
    pub(super) sections: Vec<Section>,
    /// The table that CSV and data frames get, unless that is the first section.
    pub(super) main_table: Option<Table>,
    /// What stands below a drawing: the provenance and the notes, without any advice.
    pub(super) caption: Vec<String>,
    /// Only JSON lists the items behind each change, as there can be millions.
    pub(super) changes: Option<(View, Diff)>,
    /// For each rule in words, how many broke it at each time.
    pub(super) trends: Vec<Trend>,
    /// Texts that are meant to be pasted. They stand in for the report as wikitext and as a batch.
    pub(super) talk_page: Option<String>,
    pub(super) batch: Option<String>,
    /// The edits of its worklist, once they have been checked.
    pub(super) edits: Vec<Edit>,
    /// The items that its rules do not apply to.
    pub(super) exceptions: Exceptions,
}

pub(super) type Trend = (String, Vec<(jiff::Timestamp, u64)>);

#[derive(Debug)]
pub(super) struct Section {
    pub heading: String,
    pub body: Body,
}

/// Rules and worklists can be millions of rows long, so they are rendered as they are written.
#[derive(Debug)]
pub(super) enum Body {
    Rules(Rules),
    Worklist(View, Worklist),
    Lattice(Diagram),
    Table(Table),
    /// Text to be copied as it is.
    Code(String),
}

#[derive(Debug)]
pub(super) struct Rules {
    /// Its field in JSON.
    pub key: &'static str,
    pub view: View,
    pub set: RuleSet,
    /// The answer that accepted each rule, or nothing.
    pub answers: Vec<AnswerNumber>,
}

#[derive(Debug)]
pub(super) struct Table {
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<Cell>>,
}

/// A run of text, with where it links to.
pub(super) type Span = (String, Option<String>);

#[derive(Clone, Debug)]
pub(super) enum Cell {
    Text(String),
    Count(u64),
    Estimate(Option<f64>),
    Share(Option<f64>),
    Item(Item),
    Spans(Vec<Span>),
}

impl Body {
    pub fn rules(view: &View, set: RuleSet) -> Self {
        Self::Rules(Rules { key: "rules", view: view.clone(), set, answers: Vec::new() })
    }
}

impl Report {
    pub(super) fn new(title: impl Into<String>, snapshot: &Snapshot) -> Self {
        let (notes, remedies, fields, sections, changes, talk_page, batch, exceptions) =
            Default::default();
        Self {
            title: title.into(),
            snapshot: snapshot.clone(),
            notes,
            remedies,
            fields,
            sections,
            changes,
            talk_page,
            batch,
            main_table: None,
            caption: Vec::new(),
            edits: Vec::new(),
            trends: Vec::new(),
            exceptions,
        }
    }

    pub(super) fn words(&self) -> Words<'_> {
        Words(&self.snapshot)
    }

    pub fn note(&mut self, note: impl Into<Message>) {
        let Message { text, remedy } = note.into();
        self.remedies.extend(remedy.map(|remedy| (self.notes.len(), remedy)));
        self.notes.push(text);
    }

    /// Adds the remedies to their notes, as a front end words them.
    pub fn advise(&mut self, word: impl Fn(&Remedy) -> Option<String>) {
        for (place, remedy) in self.remedies.drain(..) {
            self.notes[place] = remedy.after(&self.notes[place]).worded(&word);
        }
    }

    /// Says so if it lists fewer rules than were `found`.
    pub fn out_of(mut self, found: usize) -> Self {
        let listed = self.sections.first().map_or(0, |section| section.body.len());
        if listed < found {
            self.title += &format!(" of {}", super::words::number(found as u64));
            self.note("Only the first rules are listed. They do not entail the others.");
            self.field("total", found);
        }
        self
    }

    /// Keeps these items out of its queries.
    pub fn except(&mut self, exceptions: Exceptions) {
        self.exceptions = exceptions;
    }

    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The provenance and the notes, as sentences.
    pub fn preamble(&self) -> Vec<String> {
        [self.words().provenance(), self.notes.clone()].concat()
    }

    /// Adds a table of one column.
    pub(super) fn lines(
        &mut self,
        heading: &str,
        column: &'static [&'static str; 1],
        lines: impl IntoIterator<Item = String>,
    ) {
        self.table(heading, column, lines.into_iter().map(|line| vec![Cell::Text(line)]));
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

    pub(super) fn section(&mut self, heading: impl Into<String>, body: Body) {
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
}
