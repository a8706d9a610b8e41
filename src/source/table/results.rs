//! The results of a query. The rows of one item are one item, and it has a column if any of them fills it.

use indexmap::IndexMap;
use serde::Deserialize;

use super::cells::Cells;
use super::sheet::{Field, Sheet};
use super::{Layout, TableError, pairs};
use crate::model::{Attribute, Draft, ItemId, Note, Reading, Wikibase, unbracketed};

pub(super) const TOO_FEW: &str = "the results have no rows, or no column beside the items and their labels. Select more in the query";

/// A cell of JSON results: as SPARQL defines it, or as the query service's plain download has it.
#[derive(Deserialize)]
#[serde(untagged)]
enum Term {
    Text(String),
    Bound { value: String },
    Number(serde_json::Number),
    Unbound(Option<bool>),
}

type Row = IndexMap<String, Term>;

/// Results in JSON as CSV. It is none for any other text.
pub(super) fn from_json(text: &str) -> Result<Option<String>, TableError> {
    #[derive(Deserialize)]
    struct Head {
        vars: Vec<String>,
    }
    #[derive(Deserialize)]
    struct Bindings {
        bindings: Vec<Row>,
    }
    #[derive(Deserialize)]
    struct Results {
        head: Head,
        results: Bindings,
    }
    let (text, damaged) = (text.trim_start(), |error| {
        TableError::new(format!(
            "the results are cut short or damaged ({error}). Run the query again"
        ))
    });
    let start = &text[..text.floor_char_boundary(1 << 12)];
    let (names, rows) = if text.starts_with('{')
        && (start.contains("\"vars\"") || start.contains("\"bindings\""))
    {
        serde_json::from_str::<Results>(text)
            .map(|own| (own.head.vars, own.results.bindings))
            .map_err(damaged)?
    } else if text.starts_with('[')
        && start.contains("://")
        && !start.contains("\"claims\"")
        && !start.contains("\"labels\"")
    {
        let Ok(rows) = serde_json::from_str::<Vec<Row>>(text) else { return Ok(None) };
        (
            Vec::from_iter(indexmap::IndexSet::<_>::from_iter(
                rows.iter().flat_map(Row::keys).cloned(),
            )),
            rows,
        )
    } else {
        return Ok(None);
    };
    let field = |text: &str| format!("\"{}\"", text.replace('"', "\"\""));
    let cell = |term: Option<&Term>| match term {
        Some(Term::Text(own) | Term::Bound { value: own }) => field(own),
        Some(Term::Number(own)) => own.to_string(),
        Some(Term::Unbound(Some(own))) => own.to_string(),
        Some(Term::Unbound(None)) | None => String::new(),
    };
    let body = rows.iter().map(|row| Vec::from_iter(names.iter().map(|name| cell(row.get(name)))));
    let header = Vec::from_iter(names.iter().map(|own| field(own)));
    Ok(Some([header].into_iter().chain(body).map(|row| row.join(",") + "\n").collect()))
}

fn heading(field: &Field) -> &str {
    field.value(0).trim_start_matches(['?', '$'])
}

fn is_link(text: &str) -> bool {
    ["http://", "https://", "wd:"].iter().any(|own| unbracketed(text).starts_with(own))
}

/// The item of a Wikibase that a cell names.
fn entity(text: &str) -> Option<ItemId> {
    ItemId::parse(text).filter(|_| {
        !text.contains("://") || text.contains("/entity/") || text.contains("wikidata.org/")
    })
}

fn label_place(sheet: &Sheet, items: &Field) -> Option<usize> {
    let plain = |field| heading(field).replace([' ', '_'], "").to_lowercase();
    sheet.fields.iter().position(|own| plain(own) == plain(items) + "label")
}

/// The place of the items' column, if `sheet` holds results.
pub(super) fn recognise(
    sheet: &Sheet,
    stated: Option<Layout>,
) -> Result<Option<usize>, TableError> {
    let is_sure = stated == Some(Layout::Results)
        || sheet.fields.iter().all(|own| own.value(0).len() > 1 && own.value(0).starts_with('?'));
    if stated.is_some_and(|own| own != Layout::Results)
        || !is_sure && pairs::has_pair_heading(sheet)
    {
        return Ok(None);
    }
    let all = |field: &Field, test: &dyn Fn(&str) -> bool| {
        let mut filled = field.values[1..].iter().filter(|own| !own.is_empty()).peekable();
        !test(field.value(0))
            && !heading(field).is_empty()
            && filled.peek().is_some()
            && filled.all(|own| test(own))
    };
    let has_entities = |field: &Field| all(field, &|own| entity(own).is_some());
    let position = |test: &dyn Fn(&Field) -> bool| sheet.fields.iter().position(test);
    let place = position(&|own| {
        heading(own).eq_ignore_ascii_case("item") && (has_entities(own) || all(own, &is_link))
    })
    .or_else(|| all(&sheet.fields[0], &is_link).then_some(0))
    .or_else(|| {
        position(&|own| has_entities(own) && (is_sure || label_place(sheet, own).is_some()))
    });
    if is_sure {
        return Ok(place.or(Some(0)));
    }
    // Marks make it a cross table whose objects are items.
    let holds_values = |place: &usize| {
        let mut others = sheet.fields.iter().zip(0..).filter(|own| own.1 != *place);
        others
            .any(|(own, _)| own.values[1..].iter().any(|value| super::marks::mark(value).is_none()))
    };
    Ok(place.filter(holds_values))
}

pub(super) fn read(sheet: &Sheet, place: usize, draft: &mut Draft) -> Result<(), TableError> {
    if let Some(line) = sheet.short {
        return Err(TableError::at(
            line,
            "the row has fewer fields than the header, so the results may be cut short. Run the query again",
        ));
    }
    let (items, labels) = (&sheet.fields[place], label_place(sheet, &sheet.fields[place]));
    let others =
        Vec::from_iter((0..sheet.fields.len()).filter(|&own| own != place && Some(own) != labels));
    if others.is_empty() || sheet.lines.len() < 2 {
        return Err(TableError::new(TOO_FEW));
    }
    let names = || items.values[1..].iter().filter(|own| !own.is_empty());
    let (are_entities, mut cells) = (names().all(|own| entity(own).is_some()), Cells::default());
    let mut key_of = |own: &String| match entity(own).filter(|_| are_entities) {
        _ if own.is_empty() => None,
        Some(item) => Some(item.0),
        None => Some(cells.add_object(unbracketed(own))),
    };
    let keys = Vec::from_iter([None].into_iter().chain(items.values[1..].iter().map(&mut key_of)));
    let columns = Vec::from_iter(
        others
            .iter()
            .map(|&own| (cells.attribute(heading(&sheet.fields[own])), &sheet.fields[own])),
    );
    let mut without_item = 0;
    for row in 1..sheet.lines.len() {
        let Some(key) = keys[items.rows[row] as usize] else {
            without_item += usize::from(items.value(row).is_empty());
            continue;
        };
        draft.items.insert(key);
        if let Some(label) =
            labels.map(|own| sheet.fields[own].value(row)).filter(|own| !own.is_empty())
        {
            // TSV gives a text in quotes, with its language.
            let inner = label.strip_prefix('"').and_then(|own| own.rsplit_once("\"@"));
            draft.labels.push(key, &inner.map_or(label.into(), |own| own.0.replace("\\\"", "\"")));
        }
        columns
            .iter()
            .filter(|own| !own.1.value(row).is_empty())
            .for_each(|own| cells.set(key, own.0));
    }
    draft
        .provenance
        .notes
        .extend((without_item > 0).then_some(Note::RowsWithoutItem(without_item)));
    draft
        .provenance
        .notes
        .push(Note::ReadAs(Reading::Results(heading(items).into()), sheet.titles));
    if !are_entities {
        return cells.fill(draft);
    }
    let base = names()
        .find_map(|own| Some(unbracketed(own).split_once("entity/")?.0))
        .filter(|own| !own.contains("wikidata.org/"));
    if let Some(base) = base {
        let none = Wikibase::NO_PROPERTY;
        draft.provenance.wikibase =
            Some(Wikibase { base: base.into(), instance_of: none, subclass_of: none });
    }
    draft.columns = cells
        .into_columns()?
        .into_iter()
        .map(|(name, column)| (Attribute::from_id(&name), column))
        .collect();
    Ok(())
}
