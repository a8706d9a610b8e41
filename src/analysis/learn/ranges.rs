//! The ranges of dates and quantities that may narrow a rule.

use std::collections::BTreeSet;

use rayon::prelude::*;
use roaring::RoaringBitmap;

use crate::model::{Attribute, PropertyId, Snapshot, SnapshotError, Value};

/// So many properties are tried, those that most of the items have.
const PROPERTIES: usize = 10;
/// The values of each are cut into so many equal parts.
const PARTS: usize = 12;

/// The round bounds near a value, which people would choose: decades, and amounts of one digit.
fn bounds(value: &Value) -> Vec<f64> {
    let (number, unit) = match value {
        Value::Date(date) => (date.year() as f64, 10.0),
        Value::Amount(amount) => match amount.parse::<f64>() {
            Ok(amount) if amount.abs() >= 1.0 => (amount, 10f64.powf(amount.abs().log10().floor())),
            _ => return Vec::new(),
        },
        _ => return Vec::new(),
    };
    let below = (number / unit).floor() * unit;
    vec![below, below + unit]
}

/// Ranges that cut the values of `items` at even steps, and just beside those of `marked` items.
pub fn ranges(
    data: &Snapshot,
    items: &RoaringBitmap,
    marked: &RoaringBitmap,
) -> Result<Vec<Attribute>, SnapshotError> {
    let cuts = |&property: &PropertyId| {
        let statements = data.statements(property)?;
        let all = statements.literals.iter().flat_map(|own| own.iter());
        let all = all
            .take_while(|own| !matches!(own.1, Value::Text(_)))
            .filter(|own| items.contains(own.0.0));
        let mut all =
            Vec::from_iter(all.map(|(item, value)| (bounds(&value), marked.contains(item.0))));
        all.retain(|own| !own.0.is_empty());
        all.sort_by(|a, b| a.0[0].total_cmp(&b.0[0]));
        let even = all.iter().step_by(all.len().div_ceil(PARTS).max(1));
        let chosen = even.chain(all.iter().filter(|own| own.1).take(PARTS)).flat_map(|own| &own.0);
        let written =
            chosen.flat_map(|bound| ["<", ">="].map(|sign| format!("{property}{sign}{bound}")));
        Ok((all.len(), BTreeSet::from_iter(written.filter_map(|own| Attribute::parse(&own)))))
    };
    let properties = Vec::from_iter(data.properties().filter(|&own| data.holds_literals(own)));
    let mut found: Vec<_> = properties.par_iter().map(cuts).collect::<Result<_, _>>()?;
    found.sort_by_key(|own| std::cmp::Reverse(own.0));
    Ok(found.into_iter().take(PROPERTIES).flat_map(|own| own.1).collect())
}
