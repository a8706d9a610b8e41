//! FIMI transactions: a line of attribute numbers for each object.

use super::TableError;
use super::cells::{Cells, check_last_name};
use crate::model::{Draft, Remedy};

pub(super) fn recognise(text: &str) -> bool {
    // Tabs between numbers are as likely a TSV of pairs or of 0 and 1.
    let is_transaction =
        |line: &str| line.trim().bytes().all(|byte| byte.is_ascii_digit() || byte == b' ');
    super::lines(text).take(1000).all(|(_, line)| is_transaction(line))
}

/// A blank line is an object without attributes, but only if the layout was `stated`.
pub(super) fn read(text: &str, stated: bool, draft: &mut Draft) -> Result<(), TableError> {
    let mut cells = Cells::default();
    let mut columns = hashbrown::HashMap::<u32, Vec<u32>>::new();
    for (number, line) in super::lines(text) {
        if line.is_empty() && !stated {
            let problem =
                "a blank line could be an object without attributes. Delete it if it is not";
            return Err(TableError::at(number, Remedy::StateLayout(&["fimi"]).after(problem)));
        }
        let object = cells.add_object(&number.to_string());
        for word in line.split_ascii_whitespace() {
            let invalid =
                |_| TableError::at(number, format!("{word:?} is not an attribute number"));
            let column = columns.entry(word.parse().map_err(invalid)?).or_default();
            if column.last() == Some(&object) && !stated {
                let problem = "a number repeats. Separate a table of 0 and 1 with commas";
                return Err(TableError::at(number, Remedy::StateLayout(&["fimi"]).after(problem)));
            }
            column.push(object);
        }
    }
    let last = text.rsplit(|c: char| c.is_ascii_whitespace()).next().unwrap_or_default();
    if last
        .parse::<u32>()
        .is_ok_and(|last| columns.get(&last).is_some_and(|objects| objects.len() == 1))
    {
        check_last_name(
            text,
            last,
            Vec::from_iter(columns.keys().map(u32::to_string)).iter().map(String::as_str),
        )?;
    }
    let mut columns: Vec<_> = columns.into_iter().collect();
    columns.sort_unstable_by_key(|column| column.0);
    for (attribute, objects) in columns {
        let column = cells.add_attribute(&attribute.to_string());
        objects.into_iter().for_each(|object| cells.set(object, column));
    }
    cells.fill(draft)
}
