//! Explore property implications in Wikidata, and in any formal context.
//!
//! Each module uses only those before it:
//!
//! - [`fca`]: the mathematics, on attribute indices.
//! - [`model`]: ids, attributes, scopes, and the snapshot that holds items × attributes.
//! - [`source`]: snapshots from SPARQL endpoints, dumps and tables.
//! - [`analysis`]: evidence, mined rules, worklists, suggestions and differences.
//! - [`explore`]: the dialogue with an expert.
//! - [`report`]: findings as text and data.
//! - `app`: what front ends share.
//!
//! With `default-features = false` the crate has no network code and no async runtime.

pub mod analysis;
#[cfg(feature = "online")]
pub mod app;
pub mod explore;
pub mod fca;
pub mod model;
pub mod report;
pub mod source;
