//! Ways to make a snapshot.

mod compression;
mod sample;
#[cfg(feature = "online")]
pub mod sparql;
pub mod table;

pub use sample::sample;
