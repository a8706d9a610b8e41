//! Ids, attributes, scopes, and the snapshot that holds items × attributes.
//!
//! A source fills a [`Draft`] and finishes it into an immutable [`Snapshot`]. A [`View`] loads
//! some of a snapshot's attributes as a formal context.

mod attribute;
mod column;
mod draft;
mod format;
mod hierarchy;
mod ids;
mod lines;
mod lookup;
mod message;
mod notation;
mod note;
mod numbers;
mod output;
mod path;
mod properties;
mod provenance;
mod rule;
mod scope;
mod snapshot;
mod statements;
mod storage;
mod texts;
mod view;

pub use attribute::Attribute;
pub use column::Column;
pub(crate) use column::bitmap;
pub use draft::Draft;
pub(crate) use hierarchy::reachable;
pub use ids::{ItemId, PropertyId, Wikibase};
pub(crate) use lines::{id_fields, is_formula, lines};
pub use lookup::LookupError;
pub use message::{Message, Remedy};
pub use note::{Note, Reading};
pub use numbers::{AnswerNumber, ItemKey, Position};
pub(crate) use output::{EXPLORATION_MAGIC, OutputError, OutputFile, temporary_in};
pub(crate) use path::{Hop, Route, ValueRule};
pub use provenance::{Population, Provenance, Sampling, Source, SourceFile, draw_sample};
pub(crate) use rule::quoted;
pub use rule::{Constraint, Rule, RuleError, RuleId, split_list};
pub use scope::Scope;
pub use snapshot::{Coverage, Item, Row, Snapshot};
pub use statements::{ConstraintKinds, Pairs, Statements};
pub use storage::SnapshotError;
pub use texts::Texts;
pub use view::{NotLoaded, View};

/// Stores a type as its `Display` form, read back through the given function.
macro_rules! serde_as_text {
    ($type:ty, $parse:expr) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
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
