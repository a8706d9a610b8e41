//! A constructor of `Report` for each kind of finding.

mod comparison;
mod constraint;
mod data;
mod exploration;
mod lattice;
mod learning;
mod merge;
mod suggestions;
mod trend;
mod values;

pub use constraint::Texts;
pub use data::LookedAt;
pub use learning::{LikeFields, Likeness};
