//! A list of items, which can serve as a scope.

use super::sheet::Sheet;
use super::{TableError, results};
use crate::model::{ItemId, id_fields};

/// What PetScan, the query service and people call the column of items.
const HEADINGS: [&str; 5] = ["wikidata", "item", "qid", "q", "wikidata item"];

/// The items of a list.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Listed {
    /// They ascend, and each comes once.
    pub items: Vec<ItemId>,
    /// How many rows have none, as a page without an item does.
    pub without_item: usize,
}

/// The items in a list of ids or URLs, in a query's results, or in a list of pages from PetScan.
pub fn read_ids(text: &str) -> Result<Listed, TableError> {
    let csv = results::from_json(text)?;
    let text = csv.as_deref().unwrap_or(text);
    let mut listed =
        pet_scan_json(text).map(Ok).or_else(|| headed(text)).unwrap_or_else(|| plain(text))?;
    if listed.items.is_empty() {
        return Err(TableError::new("it lists no item. Give one id, such as Q42, on each line"));
    }
    listed.items.sort_unstable();
    listed.items.dedup();
    Ok(listed)
}

fn no_id(line: usize, text: &str) -> TableError {
    TableError::at(line, format!("{:?} holds no item id. Correct or delete it", text.trim()))
}

fn pet_scan_json(text: &str) -> Option<Listed> {
    let json: serde_json::Value = serde_json::from_str(text).ok()?;
    let pages = json.pointer("/*/0/a/*").or(json.get("pages"))?.as_array()?;
    let id = |page: &serde_json::Value| {
        ["/q", "/metadata/wikidata"]
            .iter()
            .find_map(|own| ItemId::parse(page.pointer(own)?.as_str()?))
    };
    let items = Vec::from_iter(pages.iter().filter_map(id));
    Some(Listed { without_item: pages.len() - items.len(), items })
}

/// A table whose header says where the items are. A page's title may look like an id too.
fn headed(text: &str) -> Option<Result<Listed, TableError>> {
    let sheet = Sheet::read(text).ok()?;
    let is_filled =
        |own: &&super::sheet::Field| own.values[1..].iter().any(|own| ItemId::parse(own).is_some());
    let column = |name| {
        sheet
            .fields
            .iter()
            .filter(is_filled)
            .find(|own| own.value(0).trim_start_matches('?').eq_ignore_ascii_case(name))
    };
    let (field, mut listed) = (HEADINGS.into_iter().find_map(column)?, Listed::default());
    // Files that were joined repeat their header.
    for row in (1..sheet.lines.len()).filter(|&row| field.rows[row] > 0) {
        match ItemId::parse(field.value(row)) {
            Some(item) => listed.items.push(item),
            None if sheet.fields[0].value(row).starts_with('#') => {}
            None if field.value(row).is_empty() => listed.without_item += 1,
            None => return Some(Err(no_id(sheet.lines[row], field.value(row)))),
        }
    }
    Some(Ok(listed))
}

/// Ids alone. In a table with further columns, the first id of each row.
fn plain(text: &str) -> Result<Listed, TableError> {
    let (mut items, mut has_header) = (Vec::new(), false);
    for (number, line) in super::lines(text) {
        let ids: Vec<_> = id_fields(line).map(ItemId::parse).collect();
        match ids.iter().flatten().next() {
            _ if ids.is_empty() || line.trim_start().starts_with('#') => {}
            None if items.is_empty() => {
                has_header = ids.len() > 1 && line.contains([',', ';', '\t', '|'])
            }
            None => return Err(no_id(number, line)),
            Some(_) if !has_header && ids.iter().all(Option::is_some) => {
                items.extend(ids.into_iter().flatten())
            }
            Some(&first) => items.push(first),
        }
    }
    Ok(Listed { items, without_item: 0 })
}
