//! What a user can say about a table, and how large one may be.

use crate::model::Scale;

/// The most bytes that a table may have once unpacked. Larger data belongs in a snapshot.
pub const MAX_BYTES: u64 = 2 << 30;

/// The most lines that a table may have, unless it is an item list. Each costs some 50 bytes.
pub(super) const MAX_LINES: usize = 25_000_000;

/// The layouts that a table can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// Burmeister .cxt
    Cxt,
    /// ConExp XML
    Cex,
    /// FIMI: one line of attribute numbers for each object
    Fimi,
    /// Item list: the columns item, label and attributes
    Items,
    /// CSV cross table: a column for each attribute, marked 1, x, yes or true
    Cross,
    /// CSV of object and attribute pairs
    Pairs,
    /// CSV with any values, each of which becomes an attribute
    ManyValued,
    /// A row of subject, predicate and object for each statement
    Triples,
    /// A query's results: rows of an item, and columns that it has or not
    Results,
}

/// What the user says about a table.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Its layout, if its content does not show that.
    pub layout: Option<Layout>,
    /// The sheet of a workbook that has several.
    pub sheet: Option<String>,
    /// How its columns of numbers are scaled. By default it is interordinally.
    pub scales: Vec<Scaling>,
}

impl From<Option<Layout>> for Options {
    fn from(layout: Option<Layout>) -> Self {
        Self { layout, ..Self::default() }
    }
}

/// A scale that the user has chosen.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Scaling {
    /// The column's heading. Without one it is for all columns of numbers.
    pub column: Option<String>,
    /// The scale.
    pub scale: Scale,
    /// Its thresholds, unless the data is to give them.
    pub thresholds: Vec<f64>,
}

impl std::str::FromStr for Scaling {
    type Err = &'static str;

    /// Reads `ordinal`, `age=ordinal` or `age=ordinal:18,65`.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (column, rest) =
            text.rsplit_once('=').map_or((None, text), |own| (Some(own.0.trim().into()), own.1));
        let (name, list) = rest.split_once(':').unwrap_or((rest, ""));
        let scale = match name.trim() {
            "nominal" if list.is_empty() => Scale::Nominal,
            "ordinal" => Scale::Ordinal,
            "interordinal" => Scale::Interordinal,
            _ => return Err("give nominal, ordinal or interordinal, as in 'age=ordinal:18,65'"),
        };
        let number = |own: &str| own.trim().parse().ok().filter(|own: &f64| own.is_finite());
        let thresholds = list.split_terminator(',').map(number).collect::<Option<_>>();
        Ok(Self {
            column,
            scale,
            thresholds: thresholds.ok_or("thresholds are numbers, as in 'age=ordinal:18,65'")?,
        })
    }
}

impl TryFrom<String> for Scaling {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl Scaling {
    pub(super) fn names(&self, heading: &str) -> bool {
        self.column.as_ref().is_some_and(|own| own.to_lowercase() == heading.to_lowercase())
    }
}
