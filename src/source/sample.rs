//! The built-in sample: real Wikidata that needs no network.

use super::table;
use crate::model::{ItemId, PropertyId, Provenance, Snapshot, Source, Value};

const ITEMS: &str = include_str!("../../cache/brands.tsv");
const USERNAMES: &str = include_str!("../../cache/usernames.tsv");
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
    let mut draft = table::parse(ITEMS, &table::Options::default(), provenance)
        .expect("the sample is well-formed");
    draft.terms = labels;
    let mut rows = USERNAMES.lines().map(|line| line.split('\t'));
    let properties =
        Vec::from_iter(rows.next().into_iter().flatten().filter_map(PropertyId::from_id));
    for mut row in rows {
        let item = row.next().and_then(ItemId::from_id).expect("a row starts with its item");
        for (&property, name) in properties.iter().zip(row.map(Value::text)) {
            let own =
                draft.statements.entry(property).or_default().literals.get_or_insert_default();
            name.iter().for_each(|name| own.push(item, name));
        }
    }
    draft.finish()
}
