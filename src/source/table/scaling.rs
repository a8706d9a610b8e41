//! Conceptual scaling: from a column of values to attributes.

use super::cells::Cells;
use super::marks::{Mark, mark};
use super::numbers::{is_number, read_numbers};
use super::sheet::Field;
use super::{Options, TableError};
use crate::model::{Message, Remedy, Scale};

/// Up to so many distinct numbers each get a threshold. More are cut at their quartiles.
const FEW: usize = 5;

impl Field {
    /// Whether it has three or more distinct numbers, and a word in just one row.
    pub(super) fn has_one_slip(&self) -> bool {
        let is_word =
            Vec::from_iter(self.values.iter().map(|own| mark(own).is_none() && !is_number(own)));
        self.rows.iter().filter(|&&own| is_word[own as usize]).count() == 1
            && self.values.iter().filter(|own| is_number(own)).count() >= 3
    }
}

/// A row, and what is wrong with it.
type Fault = (usize, Message);

pub(super) fn check_columns(options: &Options, headings: &[String]) -> Result<(), TableError> {
    let unknown =
        options.scales.iter().filter(|own| !headings.iter().any(|heading| own.names(heading)));
    match unknown.filter_map(|own| own.column.as_ref()).next() {
        Some(name) => Err(TableError::new(format!(
            "no column of values is headed {name:?}. Scale one of: {}",
            headings[..headings.len().min(20)].join(", ")
        ))),
        None => Ok(()),
    }
}

/// Adds the attributes of a column. Returns its scale if that has thresholds.
pub(super) fn scale(
    field: &Field,
    heading: &str,
    options: &Options,
    cells: &mut Cells,
) -> Result<Option<Scale>, Fault> {
    let named = options.scales.iter().rfind(|own| own.names(heading));
    let chosen = named.or_else(|| options.scales.iter().rfind(|own| own.column.is_none()));
    let scale = chosen.map_or(Scale::Interordinal, |own| own.scale);
    let is_known =
        |value: &str| !matches!(mark(value), Some(Mark::Blank | Mark::Unknown)) && value != "-";
    let known = Vec::from_iter(field.values.iter().filter(|own| is_known(own)));
    // A few words among many numbers are slips, and no reason to give each number an attribute.
    let words = known.iter().filter(|own| !is_number(own)).count();
    let is_measured =
        !field.is_marks() && known.len() > 1 && (words * FEW < known.len() || field.has_one_slip());
    if scale == Scale::Nominal || !is_measured && named.is_none() {
        return nominal(field, heading, cells).map(|()| None);
    }
    let numbers = read_numbers(&field.values, is_known).map_err(|(place, problem)| {
        let row = field.rows.iter().position(|&own| own as usize == place).unwrap_or(0);
        let problem = format!("{:?} in the column {heading:?} {problem}", field.values[place]);
        (row, Remedy::ScaleNominally(heading.into()).after(problem))
    })?;
    let values = Vec::from_iter(field.rows.iter().map(|&own| numbers[own as usize]));
    let given = chosen.map(|own| own.thresholds.clone()).filter(|own| !own.is_empty());
    let mut thresholds = given.unwrap_or_else(|| cuts(values.iter().flatten().copied().collect()));
    thresholds.sort_by(f64::total_cmp);
    thresholds.dedup();
    for (sign, is_above) in
        [("<", false), (">=", true)].into_iter().skip(usize::from(scale == Scale::Ordinal))
    {
        for &threshold in &thresholds {
            let column = cells.add_attribute(&format!("{heading}{sign}{}", threshold + 0.0));
            for (value, row) in values.iter().zip(0..) {
                match value.map(|own| (own >= threshold) == is_above) {
                    Some(true) => cells.set(row, column),
                    Some(false) => {}
                    None => cells.set_unknown(row, column),
                }
            }
        }
    }
    Ok(Some(scale))
}

/// Thresholds that the values themselves give. Each has some value below it.
fn cuts(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    let distinct = Vec::from_iter(values.chunk_by(|a, b| a == b).map(|own| own[0]));
    if distinct.len() <= FEW {
        return distinct.into_iter().skip(1).collect();
    }
    (1..4).map(|quarter| values[values.len() * quarter / 4].max(distinct[1])).collect()
}

/// An attribute `heading=value` for each value.
fn nominal(field: &Field, heading: &str, cells: &mut Cells) -> Result<(), Fault> {
    let ticks =
        field.values.iter().all(|value| matches!(mark(value), Some(Mark::Yes | Mark::Blank)));
    let mut columns = hashbrown::HashMap::new();
    let mut column = |value: &String| match mark(value) {
        Some(Mark::Blank | Mark::Unknown) => None,
        // A column of ticks is one attribute here too.
        _ if ticks => {
            Some(*columns.entry(String::new()).or_insert_with(|| cells.add_attribute(heading)))
        }
        // Letter case tells one-letter codes apart, but not words.
        known => {
            let key = if value.len() > 1 || known.is_some() {
                value.to_lowercase()
            } else {
                value.clone()
            };
            Some(
                *columns
                    .entry(key)
                    .or_insert_with(|| cells.add_attribute(&format!("{heading}={value}"))),
            )
        }
    };
    let by_value: Vec<_> = field.values.iter().map(&mut column).collect();
    let unknown = field.rows.iter().filter(|&&value| by_value[value as usize].is_none()).count();
    if unknown.saturating_mul(columns.len()) > 100_000_000 {
        return Err((
            0,
            format!("the column {heading:?} has too many values to scale. Group them, or drop it")
                .into(),
        ));
    }
    for (&value, row) in field.rows.iter().zip(0..) {
        match by_value[value as usize] {
            Some(column) => cells.set(row, column),
            None if ticks => {}
            None => columns.values().for_each(|&column| cells.set_unknown(row, column)),
        }
    }
    Ok(())
}
