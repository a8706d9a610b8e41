//! Ways to make a snapshot.

mod compression;
pub mod dump;
mod expansion;
mod graph;
mod progress;
mod sample;
mod sites;
#[cfg(feature = "online")]
pub mod sparql;
mod syntax;
pub mod table;
pub(crate) mod wikibase;

pub use expansion::Kind;
pub use progress::Event;
pub use sample::sample;

/// The calendar model of a date whose source has the Julian calendar.
const JULIAN: &str = "http://www.wikidata.org/entity/Q1985786";
