//! Ids, attributes, scopes, and the snapshot that holds items × attributes.
//!
//! A source fills a [`Draft`] and finishes it into an immutable [`Snapshot`]. A [`View`] loads
//! some of a snapshot's attributes as a formal context.

mod attribute;
mod column;
mod date;
mod draft;
mod format;
mod graph;
mod hierarchy;
mod ids;
mod item;
mod labels;
mod languages;
mod lines;
mod lock;
mod lookup;
mod message;
mod needle;
mod neighbourhood;
mod notation;
mod note;
mod numbering;
mod numbers;
mod output;
mod pairs;
mod path;
mod places;
mod properties;
mod provenance;
mod range;
mod rule;
mod rule_file;
mod scope;
mod section;
mod serialized;
mod snapshot;
mod spill;
mod statements;
mod storage;
mod symbols;
mod texts;
mod value;
mod value_kind;
mod view;
mod vocabulary;

pub use attribute::Attribute;
pub use column::Column;
pub(crate) use column::bitmap;
pub use date::Date;
pub use draft::Draft;
pub(crate) use draft::Overflow;
pub(crate) use graph::starting_at;
pub(crate) use hierarchy::reachable;
pub use ids::{ItemId, PropertyId, Wikibase};
pub use item::{Item, Row};
pub(crate) use languages::Languages;
pub(crate) use lines::{id_fields, is_formula, lines};
pub(crate) use lock::lock;
pub use lookup::LookupError;
pub use message::{Message, Remedy};
pub(crate) use needle::Needle;
pub use neighbourhood::Reach;
pub(crate) use neighbourhood::{LinkSource, Links, Step};
pub use note::{Note, Reading, Scale};
pub(crate) use numbering::{Names, Numbering};
pub use numbers::{AnswerNumber, ItemKey, Position};
pub(crate) use output::{EXPLORATION_MAGIC, OutputError, OutputFile, temporary_in};
pub use path::{Hop, Path};
pub(crate) use places::{Places, places_in};
pub use provenance::{Population, Provenance, Sampling, Source, SourceFile, draw_sample};
pub use range::Range;
pub(crate) use rule::quoted;
pub use rule::{Constraint, Rule, RuleError, RuleId, split_list};
pub use scope::Scope;
pub(crate) use section::link;
pub use snapshot::{Coverage, Snapshot};
pub(crate) use spill::{Parcel, Spill};
pub use statements::{ConstraintKinds, Pairs, Remark, Statements};
pub use storage::SnapshotError;
pub(crate) use symbols::{local_name, unbracketed};
pub use texts::Texts;
pub use value::{Value, Values};
pub(crate) use value_kind::ValueKind;
pub use view::{NotLoaded, View};

/// Stores a type as text, by default its `Display` form, read back through the given function.
macro_rules! serde_as_text {
    ($type:ty, $parse:expr) => {
        serde_as_text!($type, $parse, std::convert::identity);
    };
    ($type:ty, $parse:expr, $write:expr) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(&$write(self))
            }
        }

        impl schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                String::json_schema(generator)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                let text = String::deserialize(source)?;
                $parse(&text)
                    .ok_or_else(|| serde::de::Error::custom(format!("{text:?} is not a valid id")))
            }
        }
    };
}
use serde_as_text;
