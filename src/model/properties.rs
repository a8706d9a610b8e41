//! The English label and the datatype of Wikidata's properties, for data that does not bring them.

use std::sync::LazyLock;

use super::PropertyId;

/// Lines of id, datatype and label, by ascending id.
static LINES: LazyLock<Vec<&str>> =
    LazyLock::new(|| include_str!("../../cache/properties.tsv").lines().collect());

/// The datatype and the label.
pub(super) fn look_up(property: PropertyId) -> Option<(&'static str, &'static str)> {
    let id = |line: &&str| PropertyId::from_id(line.split('\t').next()?);
    let line = LINES[LINES.binary_search_by_key(&Some(property), id).ok()?];
    line.split_once('\t')?.1.split_once('\t')
}
