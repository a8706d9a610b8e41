//! Pairs of an object and an attribute, one to a row.

use super::TableError;
use super::cells::Cells;
use super::marks::mark;
use super::numbers::is_number;
use super::sheet::{Field, Sheet};
use crate::model::Remedy;

/// Two columns are pairs, unless the second holds marks or measurements below a heading.
pub(super) fn recognise(sheet: &Sheet) -> bool {
    let [objects, attributes] = &sheet.fields[..] else { return false };
    let body =
        || attributes.rows[1..].iter().map(|&value| attributes.values[value as usize].as_str());
    let is_measured = !is_number(attributes.value(0)) && body().all(is_number);
    has_pair_heading(sheet)
        || !is_measured && !body().all(|value| mark(value).is_some())
        || objects.repeats_first() && attributes.repeats_first()
}

pub(super) fn has_pair_heading(sheet: &Sheet) -> bool {
    let is = |field: &Field, names: &[&str]| {
        names.contains(&field.value(0).to_lowercase().trim_end_matches('s'))
    };
    matches!(&sheet.fields[..], [objects, attributes]
        if is(objects, &["object", "item", "id", "name", "entity", "subject"]) && is(attributes, &["attribute", "property", "feature", "predicate"]))
}

pub(super) fn read(sheet: &Sheet, stated: bool, cells: &mut Cells) -> Result<(), TableError> {
    let [objects, attributes] = &sheet.fields[..] else {
        return Err(TableError::new(format!(
            "pairs need two columns, and this has {}",
            sheet.fields.len()
        )));
    };
    let headed = has_pair_heading(sheet);
    if !(stated || headed || objects.repeats_first() || attributes.repeats_first()) {
        return Err(TableError::at(
            sheet.lines[0],
            Remedy::StateLayout(&["pairs", "many-valued"]).after(
                "this could be a heading or a pair. Head the columns `object` and `attribute`",
            ),
        ));
    }
    let mut rows = vec![None; objects.values.len()];
    for row in usize::from(headed)..sheet.lines.len() {
        // A name alone is an object or attribute without any pair, or else a stray note.
        let (object, attribute) = (objects.value(row), attributes.value(row));
        // Such attributes come first: further down, a blank object is a merged cell.
        let follows_object = row > 1 && !objects.value(row - 1).is_empty();
        if object.is_empty() && (!headed || follows_object) || attribute.is_empty() && !headed {
            return Err(TableError::at(
                sheet.lines[row],
                "half of the pair is missing. Complete or delete the row",
            ));
        }
        let object = (!object.is_empty()).then(|| {
            *rows[objects.rows[row] as usize].get_or_insert_with(|| cells.add_object(object))
        });
        if let (Some(object), Some(attribute)) =
            (object, (!attribute.is_empty()).then(|| cells.attribute(attribute)))
        {
            cells.set(object, attribute);
        }
    }
    Ok(())
}
