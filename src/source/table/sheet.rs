//! A table as a spreadsheet saves it: finding its separator, its first row and its columns.

use super::TableError;
use super::cells::MAX_ATTRIBUTES;
use super::grid::{Grid, HEADER_REACH, SEPARATORS};
use super::marks::mark;
use crate::model::Numbering;

/// How many rows are looked at to find the shape.
const SAMPLE: usize = 200;
const MAX_CELLS: usize = 500_000_000;

/// A column, as its distinct values and the position among them of each row's.
#[derive(Default)]
pub(super) struct Field {
    pub values: Vec<String>,
    pub rows: Vec<u32>,
}

impl Field {
    pub fn value(&self, row: usize) -> &str {
        &self.values[self.rows[row] as usize]
    }

    pub fn is_marks(&self) -> bool {
        self.values.iter().all(|value| mark(value).is_some())
    }

    /// Whether its first value occurs again, which a heading would not.
    pub fn repeats_first(&self) -> bool {
        self.rows[1..].contains(&self.rows[0])
    }

    fn remove_first(&mut self) -> String {
        let first = self.rows.remove(0);
        if self.rows.contains(&first) {
            return self.values[first as usize].clone();
        }
        self.rows.iter_mut().for_each(|value| *value -= 1);
        self.values.remove(0)
    }
}

/// At least one row and one column, none of them empty.
pub(super) struct Sheet {
    pub fields: Vec<Field>,
    /// The line of each row.
    pub lines: Vec<usize>,
    /// The first line that has fewer fields than the first row.
    pub short: Option<usize>,
    /// How many lines stand above the table.
    pub titles: usize,
}

fn sample(text: &str, separator: u8) -> Result<Vec<Vec<String>>, TableError> {
    let (mut grid, mut rows) = (Grid::new(text, separator), Vec::new());
    let mut fields = 0;
    while let Some(line) =
        grid.next()?.filter(|_| rows.len() < SAMPLE && fields < 4 * MAX_ATTRIBUTES)
    {
        if line.len() > MAX_ATTRIBUTES + 1 {
            return Err(line.error("a table may have a million columns at most. Save it as pairs"));
        }
        fields += line.len();
        rows.push(line.fields());
    }
    Ok(rows)
}

/// How many rows have the most common length above one, and that length.
fn regularity(rows: &[Vec<String>]) -> (usize, usize) {
    let alike = |length| (rows.iter().filter(|row| row.len() == length).count(), length);
    rows.iter().map(Vec::len).filter(|&length| length > 1).map(alike).max().unwrap_or_default()
}

/// How many rows are titles: they fill one cell, or fewer than half as many as a row just below.
fn count_titles(rows: &[Vec<String>], width: usize) -> usize {
    let filled = |row: &Vec<String>| row.iter().filter(|field| !field.is_empty()).count();
    let fullest = rows.iter().take(HEADER_REACH).map(filled).max().unwrap_or(0);
    // A header leaves the corner empty, and R does not even write it.
    let is_header =
        |row: &Vec<String>| row.len() > 1 && row[0].is_empty() && filled(row) + 1 >= fullest;
    let is_title = |row: &Vec<String>| {
        filled(row) <= 1
            || filled(row) * 2 <= fullest
            || row.len() + 1 < width
            || row.len() > width && filled(row) > fullest
    };
    let first = rows
        .iter()
        .take(HEADER_REACH)
        .position(|row| is_header(row) || !is_title(row))
        .unwrap_or(0);
    // A row that is one field short is R's header, unless the next one is plainly the header.
    let heads = |next: &Vec<String>| {
        let recurs =
            |column: usize| rows[first + 2..].iter().any(|row| row.get(column) == next.get(column));
        !next.iter().skip(1).all(|field| mark(field).is_some()) && !(1..next.len()).any(recurs)
    };
    first + usize::from(rows[first].len() + 1 == width && rows.get(first + 1).is_some_and(heads))
}

impl Sheet {
    pub fn read(text: &str) -> Result<Self, TableError> {
        let samples =
            SEPARATORS.into_iter().map(|separator| Ok((separator, sample(text, separator)?)));
        let samples = samples.collect::<Result<Vec<_>, _>>()?;
        let best = samples.iter().rev().max_by_key(|(_, rows)| regularity(rows));
        let Some((separator, rows)) = best.filter(|(_, rows)| regularity(rows).0 > 0) else {
            return Err(TableError::new(
                "this is not a table that implicata knows. Separate its columns with tabs, commas or semicolons",
            ));
        };
        let (width, mut grid) = (regularity(rows).1, Grid::new(text, *separator));
        let titles = count_titles(rows, width);
        let mut first = rows[titles].clone();
        if first.len() + 1 == width {
            first.insert(0, String::new());
        }
        let mut sheet = Self {
            fields: first.iter().map(|_| Field::default()).collect(),
            lines: Vec::new(),
            short: None,
            titles,
        };
        let mut numberings: Vec<_> = first.iter().map(|_| Numbering::default()).collect();
        let mut skipped = 0..titles;
        while let Some(line) = grid.next()? {
            if skipped.next().is_some() {
                continue;
            }
            let is_first = sheet.lines.is_empty();
            if line.filled() > first.len() || line.spans_lines() && line.len() < first.len() {
                return Err(
                    line.error("the row does not fit the first. Check its separators and quotes")
                );
            }
            if sheet.lines.len() * first.len() > MAX_CELLS {
                return Err(
                    line.error("a table may have 500 million cells at most. Save it as pairs")
                );
            }
            sheet.short = sheet
                .short
                .or((!is_first && line.len() < first.len().min(width)).then(|| line.number()));
            sheet.lines.push(line.number());
            for (index, (field, numbering)) in
                sheet.fields.iter_mut().zip(&mut numberings).enumerate()
            {
                let value = if is_first { first[index].as_str().into() } else { line.field(index) };
                let (number, new) = numbering.number(&value);
                field.values.extend(new.then(|| value.into_owned()));
                field.rows.push(number as u32);
            }
        }
        sheet.fields.retain(|field| field.values != [""]);
        Ok(sheet)
    }

    /// Removes the first row and returns it, unless it looks like the others.
    pub fn take_headings(&mut self) -> Result<Option<Vec<String>>, TableError> {
        let like_first =
            |row: usize| self.fields.iter().all(|field| field.rows[row] == field.rows[0]);
        let copies: Vec<_> = (1..self.lines.len()).filter(|&row| like_first(row)).collect();
        let recurs = |field: &&Field| {
            field.rows.iter().filter(|&&value| value == field.rows[0]).count() > 1 + copies.len()
        };
        let distinct =
            self.fields.iter().map(|field| field.value(0)).collect::<hashbrown::HashSet<_>>().len();
        let (recurring, cornered) =
            (self.fields.iter().filter(recurs).count(), self.fields[0].value(0).is_empty());
        if !cornered && (recurring * 2 > self.fields.len() || distinct * 2 <= self.fields.len()) {
            return match self.titles {
                0 => Ok(None),
                // A sparse first row looks just like a title.
                _ => Err(TableError::at(
                    self.lines[0],
                    "the table has no header, so the lines above could be titles or data. Add a header",
                )),
            };
        }
        let in_body = |value: &str| {
            self.fields[1..]
                .iter()
                .any(|field| (1..self.lines.len()).any(|row| field.value(row) == value))
        };
        if !cornered
            && self.fields.len() > 1
            && self.fields[1..]
                .iter()
                .all(|field| mark(field.value(0)).is_some() && in_body(field.value(0)))
        {
            return Err(TableError::at(
                self.lines[0],
                "this could be a header or an object. Add a header, or empty its first cell if it is one",
            ));
        }
        if let Some(&copy) = copies.first() {
            return Err(TableError::at(
                self.lines[copy],
                "the first row occurs again. Delete the repeat, or add a header if there is none",
            ));
        }
        if let Some(column) = self.fields.iter().skip(1).position(|field| field.value(0).is_empty())
        {
            return Err(TableError::at(
                self.lines[0],
                format!(
                    "column {} has no heading. Name it, or delete this line if it is a title",
                    column + 2
                ),
            ));
        }
        self.lines.remove(0);
        Ok(Some(self.fields.iter_mut().map(Field::remove_first).collect()))
    }
}
