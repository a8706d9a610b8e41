//! Item lists: a row for each item, with its attributes' ids in one field.

use std::collections::BTreeMap;

use super::TableError;
use super::cells::Cells;
use super::grid::{Grid, HEADER_REACH, SEPARATORS};
use crate::model::{Attribute, Column, Draft, ItemId, Numbering, Pairs, PropertyId, Statements};

struct Header {
    item: usize,
    attributes: usize,
    label: Option<usize>,
    no_value: Option<usize>,
    values: Option<usize>,
    width: usize,
}

/// The header, and the rows below it.
fn find_header(text: &str) -> Option<(Header, Grid<'_>)> {
    SEPARATORS.into_iter().find_map(|separator| {
        let mut grid = Grid::new(text, separator);
        for _ in 0..HEADER_REACH {
            let names = grid.next().ok()??.fields();
            let column =
                |name: &str| names.iter().position(|field| field.eq_ignore_ascii_case(name));
            if let (Some(item), Some(attributes)) = (column("item"), column("attributes")) {
                let (label, no_value) = (column("label"), column("no_value"));
                return Some((
                    Header {
                        item,
                        attributes,
                        label,
                        no_value,
                        values: column("values"),
                        width: names.len(),
                    },
                    grid,
                ));
            }
        }
        None
    })
}

/// Whether `text` starts like an item list.
pub fn recognise(text: &str) -> bool {
    find_header(text).is_some()
}

/// Where the last line starts, if it may have been cut: no line break or closing quote ends it.
/// Its last id could then be the start of another, and further ids could be lost.
pub(in crate::source) fn unfinished_line(text: &str) -> Option<usize> {
    let start = text.rfind(['\n', '\r'])? + 1;
    let last = text[start..].trim_end();
    let is_closed = last.ends_with('"') && last.matches('"').count().is_multiple_of(2);
    (!last.trim_matches([',', ';', '|', '\t']).is_empty() && !is_closed).then_some(start)
}

pub(super) fn require_ending(text: &str) -> Result<(), TableError> {
    let problem = "the last line is unfinished, so the file may be cut short. Get a whole copy, or end the line with a line break";
    unfinished_line(text)
        .map_or(Ok(()), |_| Err(TableError::at(super::lines(text).count(), problem)))
}

pub(super) fn read(text: &str, draft: &mut Draft) -> Result<(), TableError> {
    let missing = || TableError::new("an item list needs a header with `item` and `attributes`");
    let (header, mut grid) = find_header(text).ok_or_else(missing)?;
    require_ending(text)?;
    let (mut cells, mut objects) = (Cells::default(), Numbering::default());
    // The first row decides whether this is Wikidata or any other domain.
    let mut entities = None;
    let mut links = hashbrown::HashMap::<PropertyId, Pairs>::new();
    while let Some(line) = grid.next()? {
        let (name, ids) = (line.field(header.item), line.field(header.attributes));
        if name.eq_ignore_ascii_case("item") && ids.eq_ignore_ascii_case("attributes") {
            continue;
        }
        let label = header.label.map(|column| line.field(column)).unwrap_or_default();
        if line.filled() > header.width || (line.len() < header.width && line.spans_lines()) {
            return Err(
                line.error("the row does not fit the header. Check its separators and quotes")
            );
        }
        let item = ItemId::parse(&name);
        let key =
            match (*entities.get_or_insert(item.is_some()), item) {
                (true, Some(item)) => item.0,
                (false, _) if !name.is_empty() => match objects.number(&name) {
                    (super::MAX_LINES.., _) => return Err(line.error(
                        "a table may have 25 million objects at most. Take a sample of its rows",
                    )),
                    (_, true) => cells.add_object(&name),
                    (row, false) => row as u32,
                },
                _ => {
                    return Err(line
                        .error(format!("{name:?} is not an item id. Correct or delete the row")));
                }
            };
        draft.items.insert(key);
        if !label.is_empty() {
            draft.labels.push(key, &label);
        }
        for id in ids.split_whitespace() {
            let column = cells.attribute(id);
            cells.set(key, column);
        }
        for id in header.no_value.map(|c| line.field(c)).unwrap_or_default().split_whitespace() {
            let column = cells.attribute(id);
            cells.set_unknown(key, column);
        }
        let values = header.values.filter(|_| entities == Some(true)).map(|own| line.field(own));
        for id in values.unwrap_or_default().split_whitespace() {
            let parts = id
                .split_once('=')
                .and_then(|own| PropertyId::numbered(own.0).zip(ItemId::numbered(own.1)));
            let (property, value) = parts.or_else(|| Attribute::parse(id)?.statement()).ok_or_else(|| {
                line.error(format!("{id:?} is not a statement such as P17=Q183. Correct it, or rename the column `values`"))
            })?;
            links.entry(property).or_default().push((ItemId(key), Some(value)));
        }
    }
    if entities != Some(true) {
        return cells.fill(draft);
    }
    draft.columns = by_attribute(cells.into_columns()?)?;
    if header.values.is_some() {
        add_values(links, draft);
    }
    Ok(())
}

/// A list that gives values gives all that are items, so it is a graph.
fn add_values(mut links: hashbrown::HashMap<PropertyId, Pairs>, draft: &mut Draft) {
    draft.mentioned().0.into_iter().for_each(|own| _ = links.entry(own).or_default());
    let subclasses =
        draft.provenance.wikibase.iter().flat_map(|own| links.get(&own.subclass_of)).flatten();
    draft.hierarchy = Some(subclasses.filter_map(|&(sub, class)| Some((class?, sub))).collect());
    let statements =
        |(property, pairs)| (property, Statements { best: Some(pairs), ..Statements::default() });
    (draft.statements, draft.reach.whole) = (links.into_iter().map(statements).collect(), true);
}

/// Merges the spellings of each id, and gives `P106` to whatever has `P106=Q1`.
fn by_attribute(named: Vec<(String, Column)>) -> Result<Vec<(Attribute, Column)>, TableError> {
    let mut columns = BTreeMap::<Attribute, Column>::new();
    for (name, column) in named {
        let glued = |part: &str| part != name && Attribute::parse(part).is_some();
        if name.split([',', ';', '|']).any(glued) {
            return Err(TableError::new(format!("separate the ids in {name:?} with spaces only")));
        }
        let attribute = Attribute::parse(&name).unwrap_or(Attribute::Named(name));
        columns.entry(attribute).or_default().merge(column);
    }
    let specific =
        columns.iter().flat_map(|(id, c)| id.implied().into_iter().map(|i| (i, c.has.clone())));
    for (implied, has) in specific.collect::<Vec<_>>() {
        columns.entry(implied).and_modify(|column| column.has |= has);
    }
    Ok(columns.into_iter().collect())
}
