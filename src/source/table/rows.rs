//! A row for each object: cross tables and many-valued tables.

use super::cells::Cells;
use super::marks::{Mark, mark};
use super::numbers::is_number;
use super::sheet::{Field, Sheet};
use super::{Layout, Options, TableError, scaling};
use crate::model::{Note, Reading, Remedy};

const NOTE_HEADINGS: &str = "note comment remark annotation notiz notizen anmerkung anmerkungen bemerkung bemerkungen kommentar commentaire remarque nota comentario";
const ID_HEADINGS: &str = "id no no. nr nr. # number index key code name object item";

fn announces_notes(heading: &str) -> bool {
    NOTE_HEADINGS.split(' ').any(|own| own == heading.to_lowercase().trim_end_matches('s'))
}

impl Field {
    fn is_numbers(&self) -> bool {
        !self.is_marks()
            && self.values.iter().all(|value| is_number(value) || mark(value).is_some())
    }

    /// Whether it counts its rows, from 0 or from 1.
    fn is_count(&self) -> bool {
        let counts_from =
            |first| (0..self.rows.len()).all(|row| self.value(row).parse() == Ok(row + first));
        counts_from(0) || counts_from(1)
    }

    /// Whether it holds free text: by its heading, or as phrases that few rows have or that are long.
    fn is_notes(&self, heading: &str) -> bool {
        let texts = || self.values.iter().filter(|value| !value.is_empty());
        let words = |value: &&String| value.split_whitespace().count();
        let filled = (0..self.rows.len()).filter(|&row| !self.value(row).is_empty()).count();
        let is_free = texts().count() == filled
            && texts().all(|value| mark(value).is_none() && !is_number(value));
        let is_phrased = match filled < self.rows.len() {
            true => texts().any(|own| words(&own) > 1),
            false => texts().filter(|own| words(own) > 3).count() * 2 > filled,
        };
        // A column of dates or codes that never repeat would give each row an attribute of its own.
        let is_unique = filled >= 20 && filled == self.rows.len();
        announces_notes(heading) && texts().all(|own| mark(own).is_none() && !is_number(own))
            || is_free && (is_phrased || is_unique)
    }
}

/// Removes the columns of notes, and returns their headings. The first may hold long names.
fn take_notes(sheet: &mut Sheet, headings: &mut Vec<String>, options: &Options) -> Vec<String> {
    let is_first_named = !sheet.fields[0].is_marks();
    let places = Vec::from_iter((0..headings.len()).filter(|&place| {
        let field = &sheet.fields[place];
        if place == 0 {
            return headings.len() > 1
                && announces_notes(&headings[0])
                && field.values.iter().any(String::is_empty)
                && field.is_notes(&headings[0]);
        }
        // Where the first column holds marks, a later one without a blank may name the objects.
        field.is_notes(&headings[place])
            && !options.scales.iter().any(|scale| scale.names(&headings[place]))
            && (is_first_named || field.values.iter().any(String::is_empty))
    }));
    let mut taken = Vec::from_iter(
        places
            .into_iter()
            .rev()
            .map(|place| (sheet.fields.remove(place), headings.remove(place)).1),
    );
    taken.reverse();
    taken
}

/// Removes the row numbers that pandas and R write first, if the next column names the objects.
fn drop_row_numbers(sheet: &mut Sheet, headings: &mut Vec<String>) {
    if headings.len() > 2
        && headings[0].is_empty()
        && sheet.fields[0].is_count()
        && is_named(&sheet.fields[1..], Some(&headings[1]), None)
    {
        sheet.fields.remove(0);
        headings.remove(0);
    }
}

/// If one later column of mostly distinct words stands among columns of marks, it names the objects.
/// Moves it to the front, and returns its heading.
fn names_first(sheet: &mut Sheet, headings: &mut [String]) -> Option<String> {
    let worded =
        Vec::from_iter((0..sheet.fields.len()).filter(|&place| !sheet.fields[place].is_marks()));
    let [place @ (1..)] = worded[..] else { return None };
    let (field, rows) = (&sheet.fields[place], sheet.lines.len());
    let words = field.values.iter().filter(|value| mark(value).is_none()).count();
    (rows >= 3 && words == field.values.len() && words * 2 > rows && !field.is_numbers()).then(
        || {
            sheet.fields[..=place].rotate_right(1);
            headings[..=place].rotate_right(1);
            headings[0].clone()
        },
    )
}

/// Whether the first column names the objects. Names are nearly all distinct, which the values of
/// an attribute are not. Numbers are measurements, unless they are plainly ids.
fn is_named(fields: &[Field], heading: Option<&str>, layout: Option<Layout>) -> bool {
    let (first, rows) = (&fields[0], fields[0].rows.len());
    let is_id = |heading: String| {
        ID_HEADINGS.split(' ').any(|own| own == heading)
            || heading.ends_with(" id")
            || heading.ends_with("_id")
    };
    let is_distinct = first.values.len() * 4 >= rows * 3;
    match heading {
        Some("") => true,
        _ if first.is_marks() => false,
        _ if layout == Some(Layout::Cross) => true,
        _ if first.is_numbers() || first.has_one_slip() => {
            first.is_count() || is_distinct && heading.map(str::to_lowercase).is_some_and(is_id)
        }
        _ => {
            is_distinct || first.values.len() * 2 > rows && fields[1..].iter().all(Field::is_marks)
        }
    }
}

fn refuse_totals(sheet: &Sheet, headings: Option<&[String]>) -> Result<(), TableError> {
    let (first, rows) = (&sheet.fields[0], sheet.lines.len());
    let is_total =
        |name: &str| ["total", "totals", "sum", "summe"].contains(&name.to_lowercase().as_str());
    if is_total(first.value(rows - 1)) || first.value(rows - 1).is_empty() {
        let problem = "this looks like a row of totals. Delete it if it is no object";
        return Err(TableError::at(sheet.lines[rows - 1], Remedy::StateLayout(&[]).after(problem)));
    }
    if headings.and_then(<[_]>::last).is_some_and(|last| is_total(last)) {
        let problem = "the last column looks like totals. Delete it if it is no attribute";
        return Err(TableError::new(Remedy::StateLayout(&[]).after(problem)));
    }
    Ok(())
}

/// Refuses a first row that has no number in any column of numbers, as a row of units has none.
fn refuse_units(sheet: &Sheet) -> Result<(), TableError> {
    let has_numbers_below = |field: &&Field| {
        let (numbers, others): (Vec<_>, Vec<_>) =
            field.values.iter().enumerate().partition(|own| is_number(own.1));
        numbers.len() >= 3
            && others
                .iter()
                .all(|&(place, value)| place == field.rows[0] as usize || mark(value).is_some())
    };
    let tops =
        Vec::from_iter(sheet.fields.iter().filter(has_numbers_below).map(|own| own.value(0)));
    let is_nameless = ["", "-"].contains(&sheet.fields[0].value(0));
    let is_unit = |top: &&str| mark(top).is_none() && !is_number(top);
    if tops.len() + usize::from(is_nameless) > 1 && tops.iter().all(is_unit) {
        let problem =
            "this looks like a row of units. Delete it, or move the units into the headings";
        return Err(TableError::at(sheet.lines[0], problem));
    }
    Ok(())
}

/// Reads a cross table or a many-valued one, and says which.
pub(super) fn read(
    sheet: &mut Sheet,
    options: &Options,
    cells: &mut Cells,
    notes: &mut Vec<Note>,
) -> Result<Reading, TableError> {
    let (layout, mut headings) = (options.layout, sheet.take_headings()?);
    if let Some(headings) = headings.as_mut().filter(|_| !sheet.lines.is_empty()) {
        refuse_units(sheet)?;
        drop_row_numbers(sheet, headings);
    }
    let left_out = headings.as_mut().map(|headings| take_notes(sheet, headings, options));
    notes.extend(left_out.filter(|own| !own.is_empty()).map(Note::NotesLeftOut));
    let names_in = headings.as_mut().and_then(|headings| names_first(sheet, headings));
    let (first, rows) = (&sheet.fields[0], sheet.lines.len());
    let named = names_in.is_some()
        || is_named(&sheet.fields, headings.as_ref().map(|all| all[0].as_str()), layout);
    if named && rows > 1 && layout.is_none() {
        refuse_totals(sheet, headings.as_deref())?;
    }
    let fields = &sheet.fields[usize::from(named)..];
    let heading = |index: usize| {
        headings
            .as_ref()
            .map_or_else(|| (index + 1).to_string(), |all| all[index + usize::from(named)].clone())
    };
    scaling::check_columns(options, &Vec::from_iter((0..fields.len()).map(heading)))?;
    let marks: Vec<Vec<_>> =
        fields.iter().map(|field| field.values.iter().map(|value| mark(value)).collect()).collect();
    let cell = |index: usize, row: usize| marks[index][fields[index].rows[row] as usize];
    let all = || (0..fields.len()).flat_map(|index| (0..rows).map(move |row| (index, row)));
    let strays = || all().filter(|&(index, row)| cell(index, row).is_none());
    let cross = layout.map_or_else(
        || {
            options.scales.is_empty()
                && strays().nth(rows / 10 + fields.len().min(rows / 4)).is_none()
        },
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
    let mut scaled = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        if !cross {
            scaled.extend(
                scaling::scale(field, &heading(index), options, cells)
                    .map_err(|(row, problem)| TableError::at(sheet.lines[row], problem))?
                    .map(|scale| (heading(index), scale)),
            );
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
    notes.extend((!scaled.is_empty()).then_some(Note::Scaled(scaled)));
    Ok(Reading::Rows { many_valued: !cross, headed: headings.is_some(), named, names_in })
}
