//! The built-in sample: real Wikidata that needs no network.

use super::table;
use crate::model::{Provenance, Snapshot, Source};

const ITEMS: &str = include_str!("../../cache/brands.tsv");
const ABOUT: &str = include_str!("../../cache/brands.json");

#[derive(serde::Deserialize)]
struct About {
    retrieved: jiff::Timestamp,
    notes: Vec<crate::model::Note>,
    labels: std::collections::BTreeMap<String, String>,
}

/// The websites and social accounts of 14,165 brands, as Wikidata had them on 2026-11-21.
pub fn sample() -> Snapshot {
    let About { retrieved, notes, labels } =
        serde_json::from_str(ABOUT).expect("the sample's description is well-formed");
    let provenance =
        Provenance { retrieved: Some(retrieved), notes, ..Provenance::new(Source::Sample) };
    let mut draft = table::parse(ITEMS, None, provenance).expect("the sample is well-formed");
    draft.terms = labels;
    draft.finish()
}
