//! Snapshots and counts from a SPARQL endpoint.
//!
//! A [`Remote`] sends the templates in `queries/` to one [`Endpoint`], and a [`Service`] chooses
//! among several. Replies are checked for completeness before they are cached or used, so a failure
//! never looks like a smaller result.

mod batch;
mod cache;
mod client;
mod columns;
mod constraints;
mod count;
mod discover;
mod endpoint;
mod error;
mod expand;
mod failure;
mod fetch;
mod gaps;
mod gate;
mod links;
mod pace;
mod patterns;
mod query;
mod reply;
mod sampling;
mod scope;
mod search;
mod service;
mod texts;
mod transport;
mod values;

use super::Event;
pub use super::Kind;
pub use cache::{CacheUsage, DiskCache};
pub use client::{Connection, Freshness, Remote};
pub use count::Tally;
pub use endpoint::{Endpoint, Graph, Stated};
pub use error::Error;
pub use fetch::Request;
pub use links::{query_link, refuting_query, selecting_query};
pub use search::Candidate;
pub use service::Service;
pub use texts::Details;
