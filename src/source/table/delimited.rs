//! CSV and TSV: cross tables, pairs of object and attribute, and many-valued tables.

use super::cells::{Cells, check_last_name};
use super::marks::{Mark, mark};
use super::sheet::{Field, Sheet};
use super::{Layout, TableError};
use crate::model::{Draft, Note, Reading, Remedy};

impl Field {
    fn is_marks(&self) -> bool {
        self.values.iter().all(|value| mark(value).is_some())
    }

    /// Whether its first value occurs again, which a heading would not.
    fn repeats_first(&self) -> bool {
        self.rows[1..].contains(&self.rows[0])
    }
}

/// Whether a field reads like part of a sentence or of a program, not like a name or a value.
fn is_prose(value: &str) -> bool {
    value.split_whitespace().count() > 3 || value.contains(['{', '}']) || value.contains(": ")
}

pub(super) fn read(
    text: &str,
    layout: Option<Layout>,
    draft: &mut Draft,
) -> Result<(), TableError> {
    let not_a_table = |cause| {
        Err(TableError::new(
            Remedy::StateLayout(&[])
                .after(format!("this is not a table: {cause}. Check that it is the right file")),
        ))
    };
    let start = text.trim_start();
    if layout.is_none()
        && start.starts_with('<')
        && (start.starts_with("<!") || text.contains("</"))
    {
        return not_a_table("it is a web page or other markup");
    }
    let mut sheet = Sheet::read(text)?;
    if let Some((field, &last)) = sheet
        .fields
        .last()
        .filter(|field| !field.is_marks())
        .and_then(|field| Some((field, field.rows.last()?)))
        && field.rows.iter().filter(|&&value| value == last).count() == 1
    {
        check_last_name(
            text,
            &field.values[last as usize],
            field.values[1..].iter().map(String::as_str),
        )?;
    }
    if layout.is_none()
        && sheet.fields.len() > 1
        && sheet.fields[0].value(0).contains('{')
        && !sheet.fields[0].value(0).contains('}')
    {
        return not_a_table("it reads like a program or a stylesheet");
    }
    let is_prose = sheet
        .fields
        .iter()
        .flat_map(|field| field.values.iter().take(50))
        .any(|value| is_prose(value));
    let writes_absence = sheet
        .fields
        .iter()
        .any(|field| field.values.iter().take(50).any(|value| mark(value) == Some(Mark::No)));
    let mut cells = Cells::default();
    let is_pairs = |sheet: &Sheet| match &sheet.fields[..] {
        [objects, attributes] => {
            let marked = attributes.rows[1..]
                .iter()
                .all(|&value| mark(&attributes.values[value as usize]).is_some());
            has_pair_heading(sheet)
                || !marked
                || objects.repeats_first() && attributes.repeats_first()
        }
        _ => false,
    };
    let reading = if layout.map_or_else(|| is_pairs(&sheet), |layout| layout == Layout::Pairs) {
        pairs(&sheet, layout.is_some(), &mut cells)?;
        Reading::Pairs
    } else {
        let mut headings = sheet.take_headings()?;
        let names = headings.as_mut().and_then(|headings| names_first(&mut sheet, headings));
        table(&sheet, headings, layout, names, &mut cells)?
    };
    if layout.is_none() {
        let has_values = !matches!(reading, Reading::Rows { many_valued: false, .. });
        if !cells.has_crosses() && (has_values || !writes_absence) {
            return not_a_table("read as one, no object would have any attribute");
        }
        if has_values && is_prose && !cells.has_shared_attribute() {
            return not_a_table(
                "it reads like running text, and no two of its rows have anything in common",
            );
        }
    }
    draft.provenance.notes.push(Note::ReadAs(reading, sheet.titles));
    cells.fill(draft)
}

/// If one later column of distinct words stands among columns of marks, it names the objects.
/// Moves it to the front, and returns its heading.
fn names_first(sheet: &mut Sheet, headings: &mut [String]) -> Option<String> {
    let worded =
        Vec::from_iter((0..sheet.fields.len()).filter(|&place| !sheet.fields[place].is_marks()));
    let [place @ (1..)] = worded[..] else { return None };
    let (field, rows) = (&sheet.fields[place], sheet.lines.len());
    let words: hashbrown::HashSet<_> =
        (0..rows).map(|row| field.value(row)).filter(|value| mark(value).is_none()).collect();
    let are_names = rows >= 3 && words.len() == rows;
    drop(words);
    are_names.then(|| {
        sheet.fields[..=place].rotate_right(1);
        headings[..=place].rotate_right(1);
        headings[0].clone()
    })
}

fn has_pair_heading(sheet: &Sheet) -> bool {
    let is = |field: &Field, names: &[&str]| {
        names.contains(&field.value(0).to_lowercase().trim_end_matches('s'))
    };
    matches!(&sheet.fields[..], [objects, attributes]
        if is(objects, &["object", "item", "id", "name", "entity", "subject"]) && is(attributes, &["attribute", "property", "feature", "predicate"]))
}

fn pairs(sheet: &Sheet, stated: bool, cells: &mut Cells) -> Result<(), TableError> {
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

/// Reads a cross table or a many-valued one, and says which.
fn table(
    sheet: &Sheet,
    headings: Option<Vec<String>>,
    layout: Option<Layout>,
    names: Option<String>,
    cells: &mut Cells,
) -> Result<Reading, TableError> {
    let (first, rows) = (&sheet.fields[0], sheet.lines.len());
    // Names are nearly all distinct, which the values of an attribute are not.
    let named = names.is_some()
        || headings.as_ref().is_some_and(|headings| headings[0].is_empty())
        || !first.is_marks()
            && (layout == Some(Layout::Cross) || first.values.len() * 4 >= rows * 3);
    let is_total =
        |name: &str| ["total", "totals", "sum", "summe"].contains(&name.to_lowercase().as_str());
    if named && rows > 1 && layout.is_none() {
        if is_total(first.value(rows - 1)) || first.value(rows - 1).is_empty() {
            return Err(TableError::at(
                sheet.lines[rows - 1],
                Remedy::StateLayout(&[])
                    .after("this looks like a row of totals. Delete it if it is no object"),
            ));
        }
        if headings.iter().flat_map(|all| all.last()).any(|last| is_total(last)) {
            return Err(TableError::new(
                Remedy::StateLayout(&[])
                    .after("the last column looks like totals. Delete it if it is no attribute"),
            ));
        }
    }
    let fields = &sheet.fields[usize::from(named)..];
    let heading = |index: usize| {
        headings
            .as_ref()
            .map_or_else(|| (index + 1).to_string(), |all| all[index + usize::from(named)].clone())
    };
    let marks: Vec<Vec<_>> =
        fields.iter().map(|field| field.values.iter().map(|value| mark(value)).collect()).collect();
    let cell = |index: usize, row: usize| marks[index][fields[index].rows[row] as usize];
    let all = || (0..fields.len()).flat_map(|index| (0..rows).map(move |row| (index, row)));
    let strays = || all().filter(|&(index, row)| cell(index, row).is_none());
    let cross = layout.map_or_else(
        || strays().nth(rows / 10 + fields.len().min(rows / 4)).is_none(),
        |layout| layout == Layout::Cross,
    );
    if let Some((index, row)) = strays().next().filter(|_| cross) {
        let value = fields[index].value(row);
        return Err(TableError::at(
            sheet.lines[row],
            Remedy::StateLayout(&["many-valued"])
                .after(format!("{value:?} is not a mark such as 1, 0, x or ?. Correct it")),
        ));
    }
    // Where absence is written out, a blank is not absence, and a blank or short row is no object.
    let explicit = !cross || marks.iter().flatten().any(|&mark| mark == Some(Mark::No));
    let blank =
        (0..rows).find(|&row| (0..fields.len()).all(|index| cell(index, row) == Some(Mark::Blank)));
    if let Some(line) =
        sheet.short.or(blank.map(|row| sheet.lines[row])).filter(|_| explicit && !fields.is_empty())
    {
        return Err(TableError::at(
            line,
            "the row lacks values that the others have. Complete it, or delete it if it is a note",
        ));
    }
    for row in 0..rows {
        cells.add_object(&if named { first.value(row).to_owned() } else { (row + 1).to_string() });
    }
    for (index, field) in fields.iter().enumerate() {
        if !cross {
            scale(field, &heading(index), cells)?;
            continue;
        }
        let column = cells.add_attribute(&heading(index));
        for row in 0..rows {
            match cell(index, row) {
                Some(Mark::Yes) => cells.set(row as u32, column),
                Some(Mark::Unknown) => cells.set_unknown(row as u32, column),
                Some(Mark::Blank) if explicit => cells.set_unknown(row as u32, column),
                _ => {}
            }
        }
    }
    Ok(Reading::Rows { many_valued: !cross, headed: headings.is_some(), named, names_in: names })
}

/// Nominal scaling: an attribute `heading=value` for each value.
fn scale(field: &Field, heading: &str, cells: &mut Cells) -> Result<(), TableError> {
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
        return Err(TableError::new(format!(
            "the column {heading:?} has too many values to scale. Group them, or drop it"
        )));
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
