//! The values of statements: items, and short literals.

use std::fmt::{self, Write};

use super::{Date, ItemId, serde_as_text};

/// What a statement says about its item.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Value {
    /// Another item.
    Item(ItemId),
    /// A string or an external identifier.
    Text(Box<str>),
    /// A point in time.
    Date(Date),
    /// A quantity, without its unit.
    Amount(Box<str>),
}

impl Value {
    /// The most characters of a text that is kept.
    pub const LONGEST: usize = 100;

    /// A text, if it is short enough.
    pub fn text(text: &str) -> Option<Self> {
        let fits = !text.is_empty()
            && (text.len() <= Self::LONGEST || text.chars().count() <= Self::LONGEST);
        (fits && !text.contains(char::is_control)).then(|| Self::Text(text.into()))
    }

    /// The item or the text that a pair's name gives as its value.
    pub(crate) fn named(name: &str) -> Option<Self> {
        ItemId::from_id(name).map(Self::Item).or_else(|| Self::text(name))
    }

    /// A number, in one form however it was written.
    pub fn amount(number: &str) -> Option<Self> {
        let number = number.parse::<f64>().ok().filter(|number| number.is_finite())?;
        Some(Self::Amount((number + 0.0).to_string().into()))
    }

    /// An RDF literal without a language. `datatype` is empty for a plain one.
    pub(crate) fn from_rdf(text: &str, datatype: &str) -> Option<Self> {
        match datatype.strip_prefix("http://www.w3.org/2001/XMLSchema#").unwrap_or(datatype) {
            "" | "string" => Self::text(text),
            "dateTime" => Date::from_rdf(text).map(Self::Date),
            "date" | "gYear" | "gYearMonth" => Date::parse(text).map(Self::Date),
            "decimal" | "double" | "float" | "int" | "long" | "short" => Self::amount(text),
            other if other.ends_with("nteger") => Self::amount(text),
            _ => None,
        }
    }

    /// The item, if it is one.
    pub fn item(&self) -> Option<ItemId> {
        if let Self::Item(item) = self { Some(*item) } else { None }
    }

    /// The value as `wdt:` shows it, which is how rules compare values.
    pub(crate) fn truthy(self) -> Self {
        if let Self::Date(date) = self { Self::Date(date.truthy()) } else { self }
    }

    /// The form in which it is stored: a letter for its kind, and then all of it.
    pub(crate) fn tagged(&self) -> String {
        match self {
            Self::Item(item) => {
                item.name().map_or_else(|| item.to_string(), |name| format!("I{name}"))
            }
            Self::Text(text) => format!("S{text}"),
            Self::Date(date) => format!("T{date}/{}", date.precision()),
            Self::Amount(amount) => format!("N{amount}"),
        }
    }

    pub(crate) fn from_tagged(tagged: &str) -> Option<Self> {
        match tagged.split_at_checked(1)? {
            ("S", text) => Self::text(text),
            ("I", name) => ItemId::from_id(name).map(Self::Item),
            ("N", amount) => Self::amount(amount),
            ("T", date) => {
                let (date, precision) = date.split_once('/')?;
                Some(Self::Date(Date::parse(date)?.with_precision(precision.parse().ok()?)))
            }
            _ => ItemId::from_id(tagged).map(Self::Item),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Item(item) => item.fmt(f),
            Self::Text(text) | Self::Amount(text) => f.write_str(text),
            Self::Date(date) => date.fmt(f),
        }
    }
}

serde_as_text!(Value, Value::from_tagged, Value::tagged);

/// Items with their values, a line each. A line is parsed only when it is read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Values(pub(crate) String);

impl Values {
    /// Adds one value of an item.
    pub fn push(&mut self, item: ItemId, value: &Value) {
        self.0 += itoa::Buffer::new().format(item.0);
        // Most are texts, which need no copy.
        match value {
            Value::Text(text) => self.0.extend([" S", text, "\n"]),
            Value::Amount(amount) => self.0.extend([" N", amount, "\n"]),
            other => _ = writeln!(self.0, " {}", other.tagged()),
        }
    }

    /// Adds all of `other`.
    pub fn append(&mut self, other: &Self) {
        self.0 += &other.0;
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each item and value, in the order in which they were added.
    pub fn iter(&self) -> impl Iterator<Item = (ItemId, Value)> {
        self.0.lines().filter_map(|line| {
            let (item, value) = line.split_once(' ')?;
            Some((ItemId(item.parse().ok()?), Value::from_tagged(value)?))
        })
    }

    /// The same in order, each once.
    pub fn sorted(&self) -> Vec<(ItemId, Value)> {
        let mut all = Vec::from_iter(self.iter());
        all.sort_unstable();
        all.dedup();
        all
    }

    /// The values of the items that `is_kept` accepts. Equal sets give equal text.
    pub(crate) fn among(&self, is_kept: impl Fn(u32) -> bool) -> Self {
        let numbered = self.0.split_inclusive('\n').filter_map(|line| {
            Some((line.split_once(' ')?.0.parse().ok().filter(|&item| is_kept(item))?, line))
        });
        let mut lines: Vec<(u32, &str)> = numbered.collect();
        lines.sort();
        lines.dedup();
        Self(lines.into_iter().map(|own| own.1).collect())
    }

    /// Gives dates the precision that the source states beside them.
    pub(crate) fn with_precisions(&self, stated: &[(ItemId, Date)]) -> Self {
        let mut precise = hashbrown::HashMap::<_, Vec<_>>::new();
        for &(item, date) in stated {
            precise.entry((item, Value::Date(date.truthy()))).or_default().push(date);
        }
        let each = |own: (ItemId, Value)| match precise.get(&own) {
            Some(dates) => dates.iter().map(|&date| (own.0, Value::Date(date))).collect(),
            None => vec![own],
        };
        self.iter().flat_map(each).collect()
    }
}

impl FromIterator<(ItemId, Value)> for Values {
    fn from_iter<I: IntoIterator<Item = (ItemId, Value)>>(pairs: I) -> Self {
        let mut values = Self::default();
        pairs.into_iter().for_each(|(item, value)| values.push(item, &value));
        values
    }
}
