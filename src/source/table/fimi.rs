//! FIMI transactions: a line of attribute numbers for each object.

use super::TableError;
use super::cells::Cells;
use crate::model::Draft;

fn is_transaction(line: &str) -> bool {
    line.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_whitespace())
}

pub(super) fn recognise(text: &str) -> bool {
    // Tabs between numbers are as likely a TSV of pairs or of 0 and 1.
    text.lines().take(1000).all(|line| is_transaction(line) && !line.trim().contains('\t'))
}

pub(super) fn read(text: &str, draft: &mut Draft) -> Result<(), TableError> {
    let mut cells = Cells::default();
    let mut columns = hashbrown::HashMap::<u32, Vec<u32>>::new();
    let lines = text.split(if text.contains('\n') { '\n' } else { '\r' });
    let (mut objects, mut blank, mut gap) = (0, 0, 0);
    for (line, number) in lines.zip(1..) {
        if line.trim().is_empty() {
            gap += 1;
            continue;
        }
        blank += std::mem::take(&mut gap) * usize::from(objects > 0);
        objects += 1;
        let object = cells.add_object(itoa::Buffer::new().format(objects));
        let mut zeros = 0;
        for word in line.split_ascii_whitespace() {
            let invalid =
                |_| TableError::at(number, format!("{word:?} is not an attribute number"));
            let attribute = word.parse().map_err(invalid)?;
            zeros += usize::from(attribute == 0);
            let column = columns.entry(attribute).or_default();
            if zeros > 1 || (attribute == 1 && column.last() == Some(&object)) {
                let problem =
                    "a number repeats. If this is a table of 0 and 1, separate it with commas";
                return Err(TableError::at(number, problem));
            }
            column.push(object);
        }
    }
    if blank > 0 {
        draft.provenance.notes.push(format!("{blank} blank lines were not read as objects."));
    }
    let mut columns: Vec<_> = columns.into_iter().collect();
    columns.sort_unstable_by_key(|column| column.0);
    for (attribute, objects) in columns {
        let column = cells.add_attribute(&attribute.to_string());
        objects.into_iter().for_each(|object| cells.set(object, column));
    }
    cells.fill(draft)
}
