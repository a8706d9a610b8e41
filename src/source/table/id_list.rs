//! A plain list of items, which can serve as a scope.

use super::TableError;
use crate::model::{ItemId, id_fields};

/// The items in a list of ids or URLs. In a table with further columns, the first id of each row.
pub fn read_ids(text: &str) -> Result<Vec<ItemId>, TableError> {
    let (mut items, mut has_header) = (Vec::new(), false);
    for (number, line) in super::lines(text) {
        let ids: Vec<_> = id_fields(line).map(ItemId::parse).collect();
        match ids.iter().flatten().next() {
            _ if ids.is_empty() || line.trim_start().starts_with('#') => {}
            None if items.is_empty() => {
                has_header = ids.len() > 1 && line.contains([',', ';', '\t', '|'])
            }
            None => {
                return Err(TableError::at(
                    number,
                    format!("{:?} holds no item id. Correct or delete it", line.trim()),
                ));
            }
            Some(_) if !has_header && ids.iter().all(Option::is_some) => {
                items.extend(ids.into_iter().flatten())
            }
            Some(&first) => items.push(first),
        }
    }
    if items.is_empty() {
        return Err(TableError::new("it lists no item. Give one id, such as Q42, on each line"));
    }
    items.sort_unstable();
    items.dedup();
    Ok(items)
}
