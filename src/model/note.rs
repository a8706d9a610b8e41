//! What a reader must know about some data. A note is stored as its cause, not as a sentence.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Attribute, ItemId};

/// A fact about how a snapshot was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    /// A class was applied without a hierarchy, so only its direct instances are in scope.
    NoHierarchy,
    /// So many lines of a dump could not be read.
    SkippedLines(u64),
    /// A dump ended early.
    CutShort,
    /// So many items occurred more than once.
    Repeated(u64),
    /// There were too many literals to keep them unasked.
    NoLiterals,
    /// The endpoint timed out on the property constraints.
    ConstraintsUnknown,
    /// So many listed items do not exist, among them this one.
    UnknownItems(usize, ItemId),
    /// So many listed items are in the other part of the split graph, among them this one.
    InOtherGraph(usize, ItemId),
    /// So many items left the scope during the fetch, among them this one.
    Vanished(usize, ItemId),
    /// The endpoint does not hold the scholarly works of the scope.
    ScholarlyLeftOut,
    /// The endpoint holds scholarly works only.
    ScholarlyOnly,
    /// These attributes were fetched later, at this time and from this address.
    FetchedSeparately(Vec<Attribute>, Timestamp, String),
    /// It holds only the items that fit a description learnt from examples.
    FromExamples,
    /// So many object names were empty or repeated.
    RenamedObjects(usize),
    /// So many attribute names were empty or repeated.
    RenamedAttributes(usize),
    /// How delimited text was read, below so many lines of title.
    ReadAs(Reading, usize),
    /// These columns of a table were taken for notes, and are no attributes.
    NotesLeftOut(Vec<String>),
    /// These columns hold numbers, and were scaled by thresholds.
    Scaled(Vec<(String, Scale)>),
    /// So many rows of a list or of query results name no item.
    RowsWithoutItem(usize),
    /// So many edges of a graph are qualifiers, or otherwise no statements about items.
    OtherEdges(usize),
    /// The data's own credit, or any note of a version 1 snapshot.
    #[serde(untagged)]
    Text(String),
}

/// What delimited text was taken to be.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reading {
    /// Pairs of object and attribute.
    Pairs,
    /// A subject, a predicate and an object in each row.
    Triples,
    /// A query's results, with the items in the column that has this heading.
    Results(String),
    /// A row for each object.
    Rows {
        /// Whether the cells hold values rather than marks.
        many_valued: bool,
        /// Whether the first row is a header.
        headed: bool,
        /// Whether a column names the objects.
        named: bool,
        /// The heading of that column, if it is not the first.
        names_in: Option<String>,
    },
}

/// How a column of values becomes attributes (Ganter and Wille, 1999).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scale {
    /// `age=41`: one for each value.
    Nominal,
    /// `age>=41`: one for each threshold.
    Ordinal,
    /// `age>=41` and `age<41`: two for each threshold.
    Interordinal,
}
